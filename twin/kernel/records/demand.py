"""Customer demand, and the cycles of review."""

from twin.kernel.storage import NONE, Index, Record


class DemandTerms(Record):
    """One customer's orders for one product.

    Attributes:
        quantity: The stream of its orders' units.
        step: The DemandStep now in force on its quantity, or NONE.
        prompt: The orders that shipped at once. Each stands for one of each of the next four.
        orders: The other orders that count.
        completed: Of those, the ones that wholly shipped.
        judged: The orders that OTIF counts.
        in_full: Of those, the ones that were on time and in full.
        moves_due: Whether one of its sources keeps hours, which may move a due moment.
        wait: The sum of the completed orders' ticks until they had shipped.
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


class DemandStep(Record):
    """A demand factor, which holds from the end of the step before."""

    end: int
    factor: float


class ListedOrder(Record):
    """A row of the orders table."""

    placed: int
    due: int
    units: float
    demand: Index
    bundle: Index


class Bundle(Record):
    """OpenOrder lines that are one order for OTIF."""

    unjudged: Index
    unmet: Index


class ReviewCycle(Record):
    """The stocks that share a review period."""

    period: int
    first_stock: Index
    end_stock: Index
