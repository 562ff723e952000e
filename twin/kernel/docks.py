"""Goods that wait on a lane's dock for a full load, a vehicle or a departure time.

Loading comes at the end of the present phase, so that what is ordered together travels together.
"""

import numpy as np

from twin.clock import NEVER
from twin.kernel.agenda import LAST_STOCK, next_id, schedule
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, dequeue, enqueue, release, remove
from twin.kernel.fulfilment import schedule_deadline
from twin.kernel.levels import set_level
from twin.kernel.lookahead import fetch_for_order
from twin.kernel.quantities import TOLERANCE, covers, fits, part_on_vehicle, part_to_undock, plus
from twin.kernel.receipts import leave_source
from twin.kernel.records import Fleet, LaneState, Loading, OpenOrder, Route, State
from twin.kernel.stocks import join_queue, offer_stock
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.tariffs import departure_cost
from twin.kernel.throughput import within_throughput
from twin.kernel.trace import log_transport
from twin.kernel.transport import set_off, ship


@compiled
def call_to_load(state: State, index: int) -> None:
    """Has the lane look at its dock at the end of the present phase."""
    if not state.lanes[index].to_load:
        state.lanes[index].to_load = True
        schedule(state, state.clock.now, Phase.OPENING, LAST_STOCK, Due.LOADING, index, 0)


@compiled
def reserve(state: State, order: OpenOrder, units: float) -> None:
    """Sets units aside for an order on the dock, or frees them if `units` is negative."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    lane = state.lanes[route.lane]
    source.reserved = plus(source.reserved, units)
    lane.load = plus(lane.load, units * source.load)


@compiled
def _split_off(state: State, order: OpenOrder, units: float, stage: int) -> int:
    """The units go on as an order of their own, with the same turn."""
    index = claim(state.orders)
    part = state.orders[index]
    part.route = order.route
    part.receipt = order.receipt
    part.customer_order = order.customer_order
    part.overdue = order.overdue
    part.key = order.key
    part.serial = order.serial
    part.paid_share = order.paid_share
    part.owed = order.owed
    part.units = units
    part.stage = stage
    part.since = state.clock.now
    order.units -= units
    if order.customer_order != NONE:
        if order.units > 0:
            state.customer_orders[order.customer_order].open_parts += 1
        schedule_deadline(state, index)
    return index


@compiled
def put_on_dock(state: State, order: OpenOrder, units: float, why: int) -> None:
    """Moves units of an order, which has waited for the reason `why`, to its lane's dock."""
    index = _split_off(state, order, units, Stage.ON_DOCK)
    if order.customer_order == NONE:
        leave_source(state, order, Stage.ON_DOCK, why)
    number = state.routes[order.route].lane
    lane = state.lanes[number]
    lane.first_docked = append(state.orders, lane.first_docked, index)
    reserve(state, order, units)
    call_to_load(state, number)


@compiled
def _undock(state: State, order: OpenOrder, units: float) -> None:
    route = state.routes[order.route]
    source = state.stocks[route.source]
    index = _split_off(state, order, units, Stage.AT_SOURCE)
    if order.customer_order == NONE and order.units > 0:
        state.receipts[order.receipt].parts += 1
    reserve(state, order, -units)
    join_queue(state, source, index)
    offer_stock(state, source)
    call_to_load(state, route.lane)


@compiled
def undock_what_cannot_go(state: State, order: OpenOrder) -> None:
    """Sends an order back from the dock if its route has shut, or its goods have been lost."""
    if order.units == 0 or order.stage != Stage.ON_DOCK:
        return
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if route.shut:
        _undock(state, order, order.units)
    elif not covers(source, 0.0):
        _undock(state, order, part_to_undock(source, route, order.units))


@compiled
def _first_to_load(state: State, lane: LaneState) -> int:
    """Clears the front of the dock of orders that are withdrawn."""
    while lane.first_docked != NONE and state.orders[lane.first_docked].units == 0:
        index = lane.first_docked
        lane.first_docked = remove(state.orders, index, index)
        release(state.orders, index)
    if lane.first_docked == NONE:
        lane.load = 0.0
        lane.send_now = False
        lane.throttled = False
    return lane.first_docked


@compiled
def _is_ready(state: State, number: int) -> bool:
    """Whether a load may leave now. If it must wait for a time, schedules another look then."""
    lane = state.lanes[number]
    first = _first_to_load(state, lane)
    if first == NONE:
        return False
    order = state.orders[first]
    deadline = order.since + lane.max_wait
    has_min_load = lane.load >= lane.min_load * (1 - TOLERANCE)
    if not (has_min_load or deadline <= state.clock.now or lane.send_now):
        # A wait ends late in its moment, so that the load takes along whatever comes then.
        _look_again(state, number, deadline, Phase.PROCESS)
        return False
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if within_throughput(state, source, route, order.units) > 0:
        return state.calendars[lane.calendar].is_open
    lane.throttled = True
    _look_again(state, number, state.clock.day_end, Phase.DISRUPTION)
    return False


@inlined
def _look_again(state: State, number: int, tick: int, phase: int) -> None:
    lane = state.lanes[number]
    if tick != lane.deadline:
        lane.deadline = tick
        schedule(state, tick, phase, LAST_STOCK, Due.WAIT_END, number, tick)


@compiled
def try_to_load(state: State, number: int) -> None:
    """Begins a shipment if the lane has a load ready. With a fleet, it queues for a vehicle."""
    lane = state.lanes[number]
    lane.to_load = False
    ready = _is_ready(state, number)
    if lane.fleet == NONE:
        if ready:
            _begin_loading(state, number, np.inf)
        return
    fleet = state.fleets[lane.fleet]
    if ready and not lane.queued:
        lane.queued = True
        lane.key = float(state.orders[lane.first_docked].since)
        lane.serial = number
        fleet.first_lane = enqueue(state.lanes, fleet.first_lane, number)
    if fleet.first_lane != NONE and fleet.away.amount + 1 <= fleet.vehicles:
        _give_out_vehicle(state, fleet)


@inlined
def _give_out_vehicle(state: State, fleet: Fleet) -> None:
    first = fleet.first_lane
    fleet.first_lane = dequeue(state.lanes, first)
    state.lanes[first].queued = False
    if _is_ready(state, first):
        set_level(fleet.away, state.clock.now, fleet.away.amount + 1)
        _begin_loading(state, first, fleet.capacity)
    offer_vehicle(state, fleet)


@inlined
def offer_vehicle(state: State, fleet: Fleet) -> None:
    """Has the lane that has waited longest for the fleet try again."""
    if fleet.first_lane != NONE:
        call_to_load(state, fleet.first_lane)


@compiled
def _begin_loading(state: State, number: int, room: float) -> None:
    """The shipment's times and its own cost are those of the first product on it."""
    lane = state.lanes[number]
    route = state.routes[state.orders[lane.first_docked].route]
    shipment = next_id(state)
    transit, arrival = set_off(state, state.stocks[route.source], route)
    loading = state.loading
    loading.lane = number
    loading.room = room
    loading.shipment = shipment
    loading.transit = transit
    loading.arrival = arrival
    cost = departure_cost(route)
    log_transport(
        state, TraceEvent.VEHICLE_LEFT, route.source, route.number, 0.0, 0, shipment, cost, arrival
    )
    if lane.fleet != NONE:
        state.fleets[lane.fleet].disrupted |= route.slowdown > 1
        _schedule_return(state, route, loading)


@inlined
def _schedule_return(state: State, route: Route, loading: Loading) -> None:
    way_back = loading.transit if route.return_time == NONE else draw(state, route.return_time)
    back = max(loading.arrival, state.clock.now) + whole_ticks(way_back * route.slowdown)
    shipment = loading.shipment
    schedule(state, back, Phase.WORK, route.source, Due.VEHICLE_BACK, route.number, shipment)


@compiled
def load_next(state: State) -> None:
    """Puts the dock's first order on the vehicle, which leaves if it can take no other."""
    loading = state.loading
    lane = state.lanes[loading.lane]
    index = _first_to_load(state, lane)
    went_whole = index != NONE and _load(state, lane, state.orders[index])
    if not (went_whole and lane.shared):
        call_to_load(state, loading.lane)
        loading.lane = NONE


@inlined
def _load(state: State, lane: LaneState, order: OpenOrder) -> bool:
    """Loads what it can of an order, and returns whether that was all of it."""
    loading = state.loading
    route = state.routes[order.route]
    source = state.stocks[route.source]
    fetch_for_order(state, order.next)
    units = _units_to_load(state, lane, route, order.units)
    is_all = units >= order.units
    if units > 0:
        load = units * source.load
        loading.room = plus(loading.room, -load)
        state.sites[source.site].used += load
        reserve(state, order, -units)
        why = holdup_on_route(state, route, order.stage)
        ship(state, order, units, why, loading.shipment, False, loading.transit, loading.arrival)
    return is_all


@inlined
def _units_to_load(state: State, lane: LaneState, route: Route, wanted: float) -> float:
    """As many as the origin's throughput and the vehicle's room allow."""
    source = state.stocks[route.source]
    room = state.loading.room
    units = within_throughput(state, source, route, wanted)
    if fits(units * source.load, room):
        return units
    is_empty = room == state.fleets[lane.fleet].capacity
    return part_on_vehicle(route, room / source.load, is_empty)


@compiled
def vehicle_back(state: State, number: int, shipment: int) -> None:
    """A vehicle has returned from a shipment on a route."""
    route = state.routes[number]
    fleet = state.fleets[state.lanes[route.lane].fleet]
    set_level(fleet.away, state.clock.now, fleet.away.amount - 1)
    is_catching_up = fleet.disrupted and fleet.first_lane != NONE
    fleet.disrupted = fleet.weakened or route.slowdown > 1 or is_catching_up
    log_transport(
        state, TraceEvent.VEHICLE_BACK, route.source, number, 0.0, 0, shipment, 0.0, NEVER
    )
    offer_vehicle(state, fleet)
