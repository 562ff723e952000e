"""What goods pay when they arrive."""

from twin.network.tables.base import Floats, Ints, NetworkTable


class Landings(NetworkTable):
    """The ways in that pay a duty or a receiving cost: routes, and pipeline rows without one."""

    route: Ints
    """Its route, or -1."""
    pipeline_row: Ints
    """Its row of the pipeline if it has no route, or else -1."""
    origin: Ints
    """The site where goods leave, or -1 if that isn't known."""
    destination: Ints
    """The site where they arrive."""
    product: Ints
    """What arrives."""
    buyer: Ints
    """Counts through the stocks, and then on through the demand."""
    customs_value: Floats
    """Of a unit: the supplier's usual price, or else the product's value."""
    receiving_cost: Floats
    """For a unit."""


class Duties(NetworkTable):
    """The periods in which a row of `duties` holds for a landing. Named duties overlap."""

    landing: Ints
    """Its row in `Network.landings`."""
    start: Ints
    """Its first tick."""
    end: Ints
    """The tick after its last."""
    rate: Floats
    """A share of the customs value."""
    per_unit: Floats
    """For a unit, on top of that."""
