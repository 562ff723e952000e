"""Calendars, sites and stocks."""

import math

from twin.clock import NEVER
from twin.kernel.records.basics import Gauge, Level, Queued, Rounding
from twin.kernel.storage import NONE, Bits, Index, Record


class Calendar(Record):
    """Opening hours, and the spans of `calendar_users` that follow them.

    `flips` from `first_flip` on are the ticks at which it opens and closes, and end with NEVER.
    """

    is_open: bool
    first_flip: Index
    next_flip: Index
    end_flip: Index
    first_site: Index
    end_site: Index
    first_line: Index
    end_line: Index
    first_lane: Index
    end_lane: Index


class SiteState(Record):
    """A site's limits.

    Attributes:
        used: The load counted against `throughput`, as of the day `used_on`.
        wanted: The load of a complete order, while that is being looked at.
        exhausted: Whether nothing more may leave today.
        weakened: Whether a disruption has lowered its throughput.
        first_stalled: The queue of stocks that wait for it to open, or for throughput.
        first_gated: The chain of stocks with goods waiting at the gate.
        load: What is stored, if `storage` is limited.
    """

    throughput: float
    used: float
    used_on: int
    wanted: float
    exhausted: bool
    weakened: bool
    to_serve: bool
    calendar: Index
    series: Index
    first_stalled: Index = NONE
    first_gated: Index = NONE
    storage: float
    overflow_cost: float
    load: float
    overflow: Level


class StockState(Queued):
    """A product at a site. It queues at its site while that is closed or out of throughput.

    After the real stocks come an outlet without limit for each supply, so that suppliers ship as
    any site does, and an inlet for each demand whose deliveries are followed, so that customers
    receive as any site does.

    Attributes:
        valued_as: Its row in `values`. That takes less of the first cache lines than the value.
        trigger: A fall of the position to this level calls for a review.
        tolerance: The rounding error that its sums may carry.
        reserved: On hand, but on a dock or in quality hold.
        special: Whether it is watched, counts against storage, or is `in_progress`.
        in_progress: Whether it holds goods between two steps, which no user sees as on hand.
        regulated: Whether its site's throughput is limited.
        supply: For an outlet, its row of supplies.
        first_paused: The chain of orders whose lead time stands still, since it is shut.
        last_order: The id of the last order owed, which the trace gives as a parent.
        need_by: When the first order that the position doesn't cover is due.
        reason: Why the orders that it serves now have waited.
        reason_time: When a receipt last gave it that reason, with `reason_draw`.
        awaited: How many routings are short of it.
        wanted: The units of the orders that are being weighed against it; else 0.
        newly_ordered: The units in its queue, if it has yet to look at any of them.
        is_contested: Whether orders may reach it later in a moment than the customers' lines.
        is_backup: Whether that is so while some route is passed over.
        takes_turns: Whether its orders compete with those of other stocks: for throughput, for
            room on a vehicle or as lines of complete orders.
        contending: Whether it is in the queue of such stocks.
        to_serve_in_turn: Whether it waits for its `serving_turn`, or NONE if it needs none.
        review_turn: Its turn among the tasks; or the first of `review_turns` that it draws from.
        supplied_at_once: Whether it has impatient customers, and some supply that takes no time.
        obtainable: What it could ship at once, as found by the search `surveyed`.
        surveyed_for: The stock that this search came from.
        first_aside: The queue of orders that wait for more of it, but hold up no others.
        first_short: The tree of complete orders' lines that want more than it has.
        first_docked: The ring of its orders that are on a dock.
        reserved_fresh: The units of those whose customers want a least shelf life.
        on_cycle: Whether some of its routes are.
        end_lateral: Where its lateral routes end. They start at `end_route`.
        lent: What it has yet to reorder of the units that went to lateral orders: its own, or
            those of stocks on its cycle that it supplies.
        has_stranded: Whether orders of its own may be waiting for something to borrow.
        is_planned: Whether it has `mrp`, or draws on a stock that does.
        names: The digest of its site's and its product's names.
        curve: Where its cumulative expected demand starts in `curves`.
        ordered: The good units that it has ordered so far.
        all_lost: Its lost sales, warm-up included.
        loss: Expired or destroyed units that no supply has yet made good.
        opened: What jobs have left of the last whole unit that they took.
        owed_over: What rounding has added to the whole units that jobs owe.
        holding_correction: What to add to its area × `holding_cost`, for changes of that cost.
    """

    valued_as: Index
    on_hand: Level
    position: float
    trigger: float = -math.inf
    tolerance: float
    reserved: float
    holding_cost: float
    first_order: Index = NONE
    series: Index
    calendar: Index
    number: Index
    special: bool
    shut: bool
    regulated: bool
    to_serve: bool
    to_review: bool
    stalled: bool
    watched: bool
    alerted: bool
    wanted: float
    supply: Index = NONE
    allocation: Index
    site: Index
    first_paused: Index = NONE
    first_at_gate: Index = NONE
    first_lot: Index = NONE
    not_yet_due: float
    last_order: int
    need_by: int = NEVER
    reason: int
    backlog: Level
    newly_ordered: float
    first_aside: Index = NONE
    first_short: Index = NONE
    first_docked: Index = NONE
    serving_turn: Index = NONE
    whole: bool
    is_contested: bool
    is_backup: bool
    takes_turns: bool
    contending: bool
    to_serve_in_turn: bool
    supplied_at_once: bool
    has_complete_orders: bool

    first_route: Index
    end_route: Index
    first_routing: Index
    end_routing: Index
    first_need: Index
    end_need: Index
    first_user: Index
    end_user: Index
    first_receipt: Index = NONE
    next_gated: Index
    gated: bool
    in_progress: bool
    last_blame: Index = NONE
    last_miss: Index = NONE
    awaited: Index

    policy: Index
    review_turn: Index
    review_turns: Index
    on_cycle: bool
    has_stranded: bool
    is_planned: bool
    sourcing: Index
    reorder_point: float
    order_up_to: float
    order_quantity: float
    review_period: int
    first_review: int
    max_stock: float = math.inf
    cover: float
    curve: int = NONE
    demand_rate: float

    on_order: float
    ordered: float
    all_lost: float
    loss: float
    loss_reason: int
    loss_time: int
    reason_time: int
    reason_draw: Index

    load: float
    shelf_life: int = NEVER
    next_expiry: int = NEVER
    replenishments: int
    consumed: float
    opened: float
    owed_over: float
    expired: float
    destroyed: float
    under_way: float
    in_hold: float
    lost_in_hold: float
    holding_correction: float
    reserved_fresh: float
    names: Bits
    rounding: Rounding
    obtainable: float
    surveyed: int
    surveyed_for: Index
    end_lateral: Index
    reserve: float
    lent: float
    disposal_cost: float
    downtime: Level
    on_hand_gauge: Gauge
    position_gauge: Gauge
