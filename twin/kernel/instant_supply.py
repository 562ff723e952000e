"""Serves orders that can't wait from supply that takes no time.

Such an order enters its stock's position only as far as the goods can be had at this very moment.
Otherwise the stock would reorder what was never sold.
"""

import numpy as np

from twin.kernel.agenda import next_serial
from twin.kernel.availability import spare_units
from twin.kernel.codes import Sourcing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue
from twin.kernel.laterals import may_ask
from twin.kernel.line_groups import best_group, is_made, made_portion
from twin.kernel.machines import can_add_work
from twin.kernel.output_limits import output_left
from twin.kernel.policies import orders_now
from twin.kernel.quantities import free_units, part_of, plus
from twin.kernel.queues import leave_queue
from twin.kernel.records import OpenOrder, Route, Routing, State, StockState
from twin.kernel.sourcing import usual_routes
from twin.kernel.stocks import owe
from twin.kernel.storage import NONE
from twin.kernel.trace import id_of
from twin.kernel.transport import is_open


@inlined
def _leaves_at_once(state: State, route: Route) -> bool:
    lane = state.lanes[route.lane]
    if lane.max_wait > 0 or not state.calendars[lane.calendar].is_open:
        return False
    if lane.fleet == NONE:
        return True
    fleet = state.fleets[lane.fleet]
    return fleet.away.amount + 1 <= fleet.vehicles


@compiled
def _is_instant_route(state: State, route: Route) -> bool:
    source = state.stocks[route.source]
    if route.mean_lead_time > 0 or route.shut or not is_open(state, source):
        return False
    if source.supply != NONE and state.supplies[source.supply].unit_time > 0:
        return False
    return _leaves_at_once(state, route) and not state.sites[source.site].exhausted


@inlined
def _is_instant_routing(state: State, routing: Routing) -> bool:
    line = state.lines[routing.line]
    setup = 0.0 if routing.setup == NONE else state.setups[routing.setup].mean_time
    time = setup + routing.mean_batch_time + routing.mean_unit_time + routing.hold
    is_free = line.idle_machines >= 1 and can_add_work(state, line)
    return time == 0 and routing.speed > 0 and is_free


@inlined
def _makes_at_once(state: State, stock: StockState) -> bool:
    """Any line of its group may take the job, so all must take no time."""
    group = state.groups[best_group(state, stock)[0]]
    for index in range(group.first_routing, group.end_routing):
        if not _is_instant_routing(state, state.routings[index]):
            return False
    return True


@inlined
def _made_at_once(state: State, stock: StockState, search: int) -> tuple[float, int]:
    if not _makes_at_once(state, stock):
        return 0.0, NONE
    units = np.inf
    if state.routings[stock.first_routing].limit != NONE:
        limit = state.limits[state.routings[stock.first_routing].limit]
        units = plus(output_left(limit), -limit.waiting)
    for index in range(stock.first_need, stock.end_need):
        need = state.needs[index]
        component = state.stocks[need.component]
        if component.surveyed != search:
            return 0.0, need.component
        units = min(units, component.obtainable / need.quantity)
    return units, NONE


@inlined
def _bought_at_once(state: State, stock: StockState, search: int) -> tuple[float, int]:
    if stock.first_route == stock.end_route or not is_open(state, stock):
        return 0.0, NONE
    units = np.inf
    first, end = usual_routes(state, stock.first_route, stock.end_route)
    for index in range(first, end):
        route = state.routes[index]
        source = state.stocks[route.source]
        if route.portion > 0 and not _is_instant_route(state, route):
            return 0.0, NONE
        if route.portion == 0 or source.supply != NONE:
            continue
        if source.surveyed != search:
            return 0.0, route.source
        units = min(units, source.obtainable / route.portion)
    return units, NONE


@compiled
def _borrowed_at_once(state: State, stock: StockState) -> float:
    """Any lateral route that has some to spare may be asked, so all those must take no time."""
    units = 0.0
    adds_up = stock.sourcing != Sourcing.AVAILABLE and stock.sourcing != Sourcing.MOST_STOCK
    for index in range(stock.end_route, stock.end_lateral):
        route = state.routes[index]
        spare = spare_units(state, route)
        if spare <= 0 or route.shut or not may_ask(state, stock, route):
            continue
        if not (is_open(state, stock) and _is_instant_route(state, route)):
            return 0.0
        units = units + spare if adds_up else max(units, spare)
    return units


@compiled
def _supplied_at_once(state: State, stock: StockState, search: int) -> tuple[float, int]:
    """The units that can come at once; or a stock that must be surveyed before that is known."""
    portion = made_portion(state, stock)[1] if is_made(stock) else 0.0
    units = np.inf
    if portion > 0:
        made, unsurveyed = _made_at_once(state, stock, search)
        if unsurveyed != NONE:
            return 0.0, unsurveyed
        units = made / portion
    if portion < 1:
        bought, unsurveyed = _bought_at_once(state, stock, search)
        if unsurveyed != NONE:
            return 0.0, unsurveyed
        units = min(units, bought / (1 - portion))
    return units, NONE


@compiled
def _obtainable(state: State, first: StockState) -> float:
    """What a stock that is ordering could ship at this moment. Its sources are surveyed first."""
    search = next_serial(state)
    first.surveyed_for = NONE
    index = first.number
    while index != NONE:
        stock = state.stocks[index]
        supplied = 0.0
        unsurveyed = NONE
        if index == first.number or orders_now(state, stock):
            supplied, unsurveyed = _supplied_at_once(state, stock, search)
            if stock.on_cycle:
                supplied = max(supplied, _borrowed_at_once(state, stock))
        if unsurveyed == NONE:
            stock.obtainable = max(free_units(stock) + supplied, 0.0)
            stock.surveyed = search
            index = stock.surveyed_for
        else:
            state.stocks[unsurveyed].surveyed_for = index
            index = unsurveyed
    return first.obtainable


@inlined
def _owe_within(state: State, stock: StockState, order: OpenOrder, obtainable: float) -> float:
    """Owes as much of an order as could ship. Returns the units."""
    if order.units == 0 or order.unowed == 0:
        return 0.0
    units = part_of(stock, state.routes[order.route], order.unowed, obtainable)
    if units > 0:
        order.unowed -= units
        owe(state, stock, units, id_of(state, order), state.clock.now)
    return units


@compiled
def owe_what_can_come(state: State, stock: StockState) -> None:
    """Before a review: owes the waiting orders, in their turns, what can be had at once."""
    obtainable = _obtainable(state, stock)
    if obtainable == 0:
        return
    queue = NONE
    while stock.first_order != NONE:
        index = leave_queue(state, stock)
        obtainable -= _owe_within(state, stock, state.orders[index], obtainable)
        queue = enqueue(state.orders, queue, index)
    stock.first_order = queue


@inlined
def owe_at_once(state: State, stock: StockState, order: OpenOrder) -> None:
    """As `owe_what_can_come`, for one order."""
    if stock.supplied_at_once and order.unowed > 0:
        _owe_within(state, stock, order, _obtainable(state, stock))
