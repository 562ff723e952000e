"""Sites, products, and the costs that run with the clock."""

from twin.network.tables.base import Bools, Floats, Ints, NetworkTable, Texts


class Sites(NetworkTable, attributes=True):
    """The places of the chain, in order of name. `columns` also has the user's attributes."""

    site: Texts
    """Its name."""
    kind: Texts
    """Supplier, factory, warehouse or customer."""
    latitude: Floats
    """Degrees north."""
    longitude: Floats
    """Degrees east."""
    calendar: Ints
    """When it ships and receives, in `Network.calendars`."""
    storage: Floats
    """The load it has room for."""
    overflow_cost: Floats
    """For a load a day above `storage`."""
    throughput: Floats
    """The load it can ship in a day."""
    max_output: Floats
    """The good units that its lines can make in a day."""
    min_output: Floats
    """The least of those that a plan makes."""
    fixed_cost: Floats
    """For a day."""
    handling_cost: Floats
    """For a unit shipped."""
    receiving_cost: Floats
    """For a unit received."""
    status: Texts
    """Open or optional, since the others are left out."""
    opening_cost: Floats
    """For a scenario that opens it."""
    closing_cost: Floats
    """For a scenario that closes it."""


class Products(NetworkTable, attributes=True):
    """All that is bought, made or sold, in order of name. `columns` also has the attributes."""

    product: Texts
    """Its name."""
    value: Floats
    """Of a unit in stock: as given, or else its rolled-up cost."""
    price: Floats
    """Of a unit sold."""
    load: Floats
    """The room that a unit takes."""
    weight: Floats
    """Of a unit, in kg."""
    shelf_life: Floats
    """How long a unit keeps. It is finite, if very long, for any product with a dated lot."""
    disposal_cost: Floats
    """For a unit that expires."""
    whole: Bools
    """Whether it comes only in whole units."""
    whole_if_blank: Floats
    """What a blank `whole` stands for: 1, 0, or NaN while nothing is ordered of it."""


class Overheads(NetworkTable):
    """Costs that run whatever happens: `rate` times an `accrual`, towards a `kpi`."""

    kpi: Texts
    """The cost that it counts towards."""
    rate: Floats
    """For a unit of the accrual."""
    accrual: Ints
    """What it builds up with, in `Network.accruals`."""
    site: Ints
    """The site that it belongs to, or -1."""
    fleet: Ints
    """The fleet that it belongs to, or -1."""
    crew: Ints
    """The crew that it belongs to, or -1."""
    line: Ints
    """The line that it belongs to, or -1."""
