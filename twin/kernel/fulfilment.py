"""Follows a waiting customer order to its end: shipped in time, shipped late or lost."""

from twin.clock import NEVER
from twin.kernel.agenda import next_id, schedule
from twin.kernel.causes import blame, holdup_on_route
from twin.kernel.codes import Due, Phase, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, release
from twin.kernel.levels import add_to_level, day_of, today
from twin.kernel.quantities import plus
from twin.kernel.records import CustomerOrder, Miss, OpenOrder, Route, State, StockState
from twin.kernel.storage import NONE
from twin.kernel.trace import log_order


@inlined
def new_customer_order(state: State, index: int, placed: int, due: int, bundle: int) -> int:
    """Starts the record of an order. It counts as one open part, until the caller closes that."""
    clock = state.clock
    demand = state.demand[index]
    number = claim(state.customer_orders)
    sale = state.customer_orders[number]
    sale.id = next_id(state)
    sale.demand = index
    sale.bundle = bundle
    sale.placed = placed
    sale.due = due
    sale.open_parts = 1
    sale.travelling = 0
    sale.late = False
    sale.lost = False
    sale.deadline = NEVER if demand.deliver_in == NEVER else placed + demand.deliver_in
    sale.patience = demand.patience
    sale.counted = clock.now >= clock.warmup and due < clock.horizon
    sale.judged = sale.counted and (sale.deadline == NEVER or sale.deadline < clock.horizon)
    if sale.counted:
        demand.orders += 1
    if sale.judged:
        if bundle != NONE:
            state.bundles[bundle].unjudged -= 1
        if bundle == NONE or state.bundles[bundle].unjudged == 0:
            demand.judged += 1
    return number


@compiled
def change_backlog(state: State, order: OpenOrder, units: float) -> None:
    """Adds units of a customer's order to its source's backlog, or takes them off."""
    route = state.routes[order.route]
    now = state.clock.now
    source = state.stocks[route.source]
    day = today(state, source.series)
    add_to_level(source.backlog, now, units)
    day.backlog = plus(day.backlog, units)
    if order.overdue:
        add_to_level(source.backorder_cost, now, units * route.backorder_cost)
        add_to_level(day.backorder_cost, now, units * route.backorder_cost)
    else:
        source.not_yet_due = plus(source.not_yet_due, units)


@compiled
def schedule_deadline(state: State, index: int) -> None:
    """Schedules a part's due moment, or the end of its patience.

    Patience ends in the earlier phase, since an order that is lost may let another ship in time.
    """
    order = state.orders[index]
    sale = state.customer_orders[order.customer_order]
    source = state.routes[order.route].source
    if order.overdue or sale.patience == 0:
        tick = sale.due + sale.patience
        phase = Phase.PATIENCE
        kind = Due.PATIENCE_END
    else:
        tick = sale.due
        phase = Phase.OVERDUE
        kind = Due.ORDER_DUE
    schedule(state, max(tick, state.clock.now), phase, source, kind, index, order.serial)


@compiled
def record_ordered(state: State, route: Route, sale: CustomerOrder, units: float) -> None:
    """Counts units as ordered over the route, on the day that they are due."""
    day_of(state, sale.due, state.stocks[route.source].series).due_units += units
    if sale.counted:
        route.ordered += units


@compiled
def record_shipped(state: State, order: OpenOrder, units: float) -> None:
    """Call this once `units` have been taken off the order."""
    route = state.routes[order.route]
    sale = state.customer_orders[order.customer_order]
    sale.late |= order.overdue and sale.deadline == NEVER
    if sale.counted:
        route.delivered += units
        route.filled += 0.0 if order.overdue else units
    change_backlog(state, order, -units)
    if order.units == 0:
        close_part(state, order.customer_order)


@compiled
def record_missed(state: State, route: Route, sale: CustomerOrder, units: float, why: int) -> None:
    """Counts units that didn't ship by their due moment, and books them to their causes."""
    source = state.stocks[route.source]
    today(state, source.series).missed_units += units
    _todays_miss(state, source).units += units
    log_order(state, TraceEvent.MISSED_DUE, route.source, route.number, units, sale.id, sale.due, 0)
    if sale.counted:
        blame(state, why, units, sale.patience < NEVER)


@inlined
def _todays_miss(state: State, source: StockState) -> Miss:
    clock = state.clock
    if source.last_miss == NONE or state.misses[source.last_miss].day != clock.day:
        source.last_miss = clock.misses
        clock.misses += 1
        miss = state.misses[source.last_miss]
        miss.stock = source.number
        miss.day = clock.day
        miss.units = 0.0
    return state.misses[source.last_miss]


@compiled
def record_lost(state: State, route: Route, sale: CustomerOrder, units: float) -> None:
    """Counts units that the customer has given up."""
    source = state.stocks[route.source]
    day = today(state, source.series)
    sale.lost = True
    route.all_lost += units
    source.all_lost += units
    day.lost_units += units
    day.lost_cost += units * route.lost_cost
    if sale.counted:
        route.lost += units
    log_order(state, TraceEvent.LOST, route.source, route.number, units, sale.id, sale.due, 0)


@compiled
def close_part(state: State, index: int) -> None:
    """One part of a customer order has wholly shipped, been lost or moved to another route."""
    sale = state.customer_orders[index]
    sale.open_parts -= 1
    if sale.open_parts == 0 and sale.counted and not sale.lost:
        demand = state.demand[sale.demand]
        demand.completed += 1
        demand.wait += state.clock.now - sale.placed
    _close_if_done(state, index)


@compiled
def record_delivered(state: State, index: int) -> None:
    """One shipment of a customer order has been let in."""
    sale = state.customer_orders[index]
    sale.late |= state.clock.now > sale.deadline
    sale.travelling -= 1
    _close_if_done(state, index)


@inlined
def _close_if_done(state: State, index: int) -> None:
    sale = state.customer_orders[index]
    if sale.open_parts != 0:
        return
    is_delivered = sale.travelling == 0
    # Without a deadline for delivery, the order is judged as soon as it has all shipped.
    if sale.judged and (is_delivered or sale.deadline == NEVER):
        sale.judged = False
        if not (sale.late or sale.lost):
            _count_in_full(state, sale)
    if is_delivered:
        release(state.customer_orders, index)


@inlined
def _count_in_full(state: State, sale: CustomerOrder) -> None:
    """An order of several lines counts once, with its last line."""
    if sale.bundle != NONE:
        state.bundles[sale.bundle].unmet -= 1
    if sale.bundle == NONE or state.bundles[sale.bundle].unmet == 0:
        state.demand[sale.demand].in_full += 1


@compiled
def fall_due(state: State, order: OpenOrder) -> None:
    """The due moment has come for a part that is still open."""
    route = state.routes[order.route]
    change_backlog(state, order, -order.units)
    order.overdue = True
    change_backlog(state, order, order.units)
    why = holdup_on_route(state, route, order.stage)
    record_missed(state, route, state.customer_orders[order.customer_order], order.units, why)
