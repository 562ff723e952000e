"""Customer demand, and the cycles of review."""

import math

from twin.clock import NEVER
from twin.kernel.records.basics import Queued, Rounding
from twin.kernel.storage import NONE, Index, Record


class DemandTerms(Record):
    """One customer's orders for one product.

    An order of n lines counts as 1/n of an order for each of them.

    Attributes:
        quantity: The stream of its lines' units.
        step: The DemandStep now in force on its quantity, or NONE.
        is_as_drawn: Whether nothing but a `step` can change the units that are drawn.
        inclusion: A stream of 0 and 1, which says whether an order has the line; or NONE.
        week: Its present step in the table `consumption`, or NONE.
        moves_due: Whether one of its sources keeps hours, which may move a due moment.
        goes_by_stock: Whether its `sourcing` looks at what several origins have.
        multiple: What its lines are raised to a multiple of, if that is the same on every route.
        prompt_lines: The lines that shipped at once, with all the rest of their order.
        prompt_orders: Their orders. Each stands for one of `orders` and of the next three.
        lines: The other lines that count.
        missed_lines: Of those, the ones that hadn't wholly shipped when due.
        orders: The other orders that count.
        completed: Of those, the ones that wholly shipped.
        judged: The orders that OTIF counts.
        in_full: Of those, the ones that were on time and in full.
        wait: The sum of the completed orders' ticks until they had shipped.
        fines: Its lines' part of the fines so far.
        week_rounding: Keeps what known orders leave of its lines to their multiple.
        price_step: The row of `price_steps` that was last in force on its price, or NONE.
        learner: The Forecaster that learns from its orders, or NONE.
        notice: From when a line may ship until MRP must have its units, unless it is due sooner.
    """

    first_route: Index
    first_source: Index
    quantity: Index
    step: Index = NONE
    is_as_drawn: bool
    whole: bool
    moves_due: bool
    goes_by_stock: bool
    ship_complete: bool
    due_in: int
    prompt_lines: int
    prompt_orders: float
    end_route: Index
    basket: Index
    priority: float

    patience: int
    deliver_in: int
    earliest: int
    min_life: int
    fine: float
    fine_share: float
    lines: int
    orders: float

    judged: float
    completed: float
    in_full: float
    wait: float
    missed_lines: int

    inclusion: Index = NONE
    week: Index = NONE
    sourcing: Index
    multiple: float
    rounding: Rounding
    fines: float
    week_rounding: Rounding
    price_step: Index = NONE
    learner: Index = NONE
    notice: int


class Cadence(Record):
    """When a row of random demand next orders. `step` follows the factor on its rate."""

    next: int
    last: int
    interval: Index
    demand: Index
    step: Index = NONE
    undated: bool


class DemandStep(Record):
    """A demand factor, which holds from the end of the step before.

    Attributes:
        volume: Its length times its factor.
    """

    end: int
    factor: float
    volume: float


class ListedOrder(Record):
    """A line that is known before the run. A NaN or a NONE leaves a field to its terms.

    Attributes:
        needed: When MRP must have its units.
        known: Its KnownLine, if it has a reference.
        salt: Its place among the lines of one date on the same terms, so that each has its draws.
        is_resampled: Whether it was drawn from a history, and so is random demand.
    """

    placed: int
    due: int
    needed: int = NONE
    units: float
    priority: float = math.nan
    price: float = math.nan
    demand: Index
    basket: Index = NONE
    known: Index = NONE
    salt: Index
    is_resampled: bool


class KnownLine(Record):
    """What has become of a line that has a reference.

    Attributes:
        due: When it was due to ship, after any move out of closed hours.
        filled: The units that had shipped by then.
        last_shipped: When its latest units left.
    """

    due: int = NEVER
    ordered: float
    filled: float
    shipped: float
    lost: float
    last_shipped: int = NEVER


class Basket(Record):
    """Gathers the lines that are one order: a customer's under one label, or one reference.

    Attributes:
        last_placed: When its last line comes, if its lines have several dates.
        id: The number by which the trace knows the order.
        lines: Those of the present moment.
        to_place: Of those, the ones that haven't been placed yet.
        order: The CustomerOrder that its lines go on, or NONE.
        is_prompt: Whether the whole order ships at once, and so needs no record.
    """

    last_placed: int = NONE
    id: int
    lines: Index
    to_place: Index
    order: Index = NONE
    is_prompt: bool


class IncomingLine(Queued):
    """A line that a customer orders at the present moment.

    Attributes:
        salt: Tells its draws from those of other lines on the same terms.
        is_prompt: Whether it can ship at once, whatever else is ordered at this moment.
    """

    demand: Index
    units: float
    placed: int
    due: int
    needed: int
    priority: float
    price: float
    basket: Index
    known: Index
    salt: Index
    is_prompt: bool


class ReviewCycle(Record):
    """The stocks that share a review period, and the tick of its `first` round."""

    period: int
    first: int
    first_stock: Index
    end_stock: Index
