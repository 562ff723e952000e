"""Customer demand, and the cycles of review."""

from twin.kernel.storage import NONE, Index, Record


class Demand(Record):
    """One customer's orders for one product. `step` follows the factor on its quantity.

    An order that simply ships is `prompt`, which stands for one of `orders`, `completed`, `judged` and `in_full`.
    """

    first_route: Index
    first_source: Index
    quantity: Index
    step: Index = NONE
    due_in: int
    prompt: int
    orders: int
    completed: int
    judged: int
    in_full: int
    moves_due: bool
    prefers_available: bool
    end_route: Index
    wait: float
    patience: int
    deliver_in: int
    priority: float


class Cadence(Record):
    """When a row of random demand next orders. `step` follows the factor on its rate."""

    next: int
    last: int
    interval: Index
    demand: Index
    step: Index = NONE
    undated: bool


class Step(Record):
    """A demand factor, which holds from the end of the step before."""

    end: int
    factor: float


class Listed(Record):
    """A row of the orders table."""

    placed: int
    due: int
    units: float
    demand: Index
    bundle: Index


class Bundle(Record):
    """Order lines that are one order for OTIF."""

    unjudged: Index
    unmet: Index


class Cycle(Record):
    """The stocks that share a review period."""

    period: int
    first_stock: Index
    end_stock: Index
