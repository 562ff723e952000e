"""Goods that wait on a lane's dock for a full load, a vehicle or a departure time.

Loading comes at the end of the present phase, so that what is ordered together travels together.
"""

from twin.clock import NEVER
from twin.kernel.agenda import LAST_STOCK, next_stamp, schedule
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, dequeue, enqueue, release, remove
from twin.kernel.followups import call_to_revisit
from twin.kernel.fulfilment import change_backlog, min_life_of, open_part, schedule_deadline
from twin.kernel.levels import set_level
from twin.kernel.listing import delist, enlist
from twin.kernel.lookahead import fetch_for_order
from twin.kernel.quantities import (
    TOLERANCE,
    covers,
    fits,
    part_on_vehicle,
    part_to_undock,
    plus,
    slack,
    take_rejects,
    take_unowed,
)
from twin.kernel.queues import join_queue
from twin.kernel.receipts import leave_source
from twin.kernel.records import Fleet, LaneState, OpenOrder, Route, State, StockState
from twin.kernel.shipments import arrival_of, board, set_off, shipment_of
from twin.kernel.standing import give_back_share
from twin.kernel.stocks import fresh_units, offer_stock
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.throughput import within_throughput
from twin.kernel.ties import draw_for, mixed, turn_for
from twin.kernel.trace import log_transport
from twin.kernel.transport import ship


@compiled
def call_to_load(state: State, index: int) -> None:
    """Has the lane look at its dock at the end of the present phase.

    Lanes look in a drawn order, since they may compete for a vehicle or for throughput.
    """
    lane = state.lanes[index]
    if not lane.to_load:
        lane.to_load = True
        turn = LAST_STOCK - turn_for(state, mixed(lane.names, lane.looks))
        lane.looks += 1
        phase = Phase.PROCESS if lane.looks_last else Phase.OPENING
        schedule(state, state.clock.now, phase, turn, Due.LOADING, index, 0)


@inlined
def add_to_dock(state: State, route: Route, units: float) -> None:
    """Counts units as on the route's dock, or as off it if they are negative."""
    lane = state.lanes[route.lane]
    lane.load = plus(lane.load, units * state.stocks[route.source].load)
    if lane.is_weighed:
        lane.weight = plus(lane.weight, units * state.freight[route.number].weight)


@inlined
def change_route(state: State, order: OpenOrder, number: int) -> None:
    """Moves an order between a route that chooses and one of its modes."""
    if order.line != NONE:
        change_backlog(state, order, -order.units)
    order.route = number
    if order.line != NONE:
        change_backlog(state, order, order.units)


@compiled
def reserve(state: State, order: OpenOrder, units: float) -> None:
    """Sets units aside for an order on the dock, or frees them if `units` is negative."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    source.reserved = plus(source.reserved, units)
    add_to_dock(state, route, units)
    if min_life_of(state, order) > 0:
        source.reserved_fresh = plus(source.reserved_fresh, units)


@compiled
def _split_off(state: State, whole: int, units: float, stage: int) -> int:
    """The units go on as an order of their own, with the same turn."""
    order = state.orders[whole]
    index = claim(state.orders)
    state.orders[index] = order
    part = state.orders[index]
    source = state.stocks[state.routes[order.route].source]
    part.rejects = take_rejects(source, order, units)
    part.unowed = take_unowed(order, units)
    part.units = units
    part.stage = stage
    part.since = state.clock.now
    part.stamp = next_stamp(state)
    part.dormant = False
    give_back_share(state, source, part)
    order.units -= units
    if order.units == 0:
        delist(state, whole)
    enlist(state, index)
    if order.line != NONE:
        if order.units > 0:
            open_part(state, state.order_lines[order.line])
        schedule_deadline(state, index)
    return index


@compiled
def put_on_dock(state: State, whole: int, units: float, why: int) -> None:
    """Moves units of an order, which has waited for the reason `why`, to its lane's dock."""
    order = state.orders[whole]
    index = _split_off(state, whole, units, Stage.ON_DOCK)
    if order.line == NONE:
        leave_source(state, order, Stage.ON_DOCK, why)
    number = state.routes[order.route].lane
    lane = state.lanes[number]
    lane.first_docked = append(state.orders, lane.first_docked, index)
    reserve(state, order, units)
    call_to_load(state, number)


@compiled
def _undock(state: State, index: int, units: float) -> None:
    """Sends units of an order back to their source's queue. Only a part needs a new row."""
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    lane = state.lanes[route.lane]
    reserve(state, order, -units)
    if units < order.units:
        index = _split_off(state, index, units, Stage.AT_SOURCE)
        if order.line == NONE:
            state.receipts[order.receipt].parts += 1
    else:
        lane.first_docked = remove(state.orders, lane.first_docked, index)
        delist(state, index)
        order.stage = Stage.AT_SOURCE
        enlist(state, index)
    if route.is_mode:
        _undo_choice(state, index)
    join_queue(state, source, index)
    offer_stock(state, source)
    call_to_load(state, route.lane)
    if order.is_loan:
        call_to_revisit(state, state.routes[state.orders[index].route])


@compiled
def _undo_choice(state: State, index: int) -> None:
    """An order that leaves a mode's dock chooses anew, unless it was placed on that mode."""
    order = state.orders[index]
    if order.line != NONE or state.receipts[order.receipt].way != order.route:
        delist(state, index)
        change_route(state, order, state.freight[order.route].chooser)
        enlist(state, index)


@compiled
def undock_route(state: State, route: Route) -> None:
    """Sends the orders of a route that has shut back from the dock."""
    source = state.stocks[route.source]
    index = source.first_docked
    if index == NONE or not route.docked:
        return
    last = state.orders[index].previous_listed
    while index != NONE:
        order = state.orders[index]
        following = NONE if index == last else order.next_listed
        if order.route == route.number:
            _undock(state, index, order.units)
        index = following


@compiled
def undock_what_is_lost(state: State, stock: StockState) -> None:
    """Sends the latest orders back from the dock, until the stock has the goods for the rest."""
    while stock.first_docked != NONE and not covers(stock, 0.0):
        index = state.orders[stock.first_docked].previous_listed
        order = state.orders[index]
        _undock(state, index, part_to_undock(stock, state.routes[order.route], order.units))


@inlined
def _has_aged(state: State, order: OpenOrder) -> bool:
    """Whether an order's goods have grown too old on the dock for its customer."""
    min_life = min_life_of(state, order)
    source = state.stocks[state.routes[order.route].source]
    if min_life == 0 or source.first_lot == NONE:
        return False
    return fresh_units(state, source, min_life) < order.units - slack(source, order.units)


@compiled
def _first_to_load(state: State, lane: LaneState) -> int:
    """Clears the front of the dock of orders that are withdrawn, or whose goods have aged."""
    while lane.first_docked != NONE:
        index = lane.first_docked
        order = state.orders[index]
        if order.units == 0:
            lane.first_docked = remove(state.orders, index, index)
            release(state.orders, index)
        elif _has_aged(state, order):
            _undock(state, index, order.units)
        else:
            return index
    lane.load = 0.0
    lane.weight = 0.0
    lane.send_now = False
    lane.throttled = False
    return NONE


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
        schedule(state, tick, phase, 0, Due.WAIT_END, number, tick)


@inlined
def _can_join(state: State, lane: LaneState) -> bool:
    """Whether some of the dock's first order fits on a load that has left at this very moment."""
    if lane.departed != state.clock.now or not state.calendars[lane.calendar].is_open:
        return False
    first = _first_to_load(state, lane)
    return first != NONE and _units_to_load(state, lane, state.orders[first]) > 0


@compiled
def try_to_load(state: State, number: int) -> None:
    """Begins a shipment if the lane has a load ready. With a fleet, it queues for a vehicle."""
    lane = state.lanes[number]
    lane.to_load = False
    if _can_join(state, lane):
        _begin_loading(state, number, False)
        return
    ready = _is_ready(state, number)
    if lane.fleet == NONE:
        if ready:
            _empty_vehicle(lane)
            _begin_loading(state, number, False)
        return
    fleet = state.fleets[lane.fleet]
    if ready and not lane.queued:
        lane.queued = True
        lane.key = float(state.orders[lane.first_docked].since)
        lane.draw = draw_for(state, mixed(lane.names, -lane.looks))
        fleet.first_lane = enqueue(state.lanes, fleet.first_lane, number)
    if fleet.first_lane != NONE and fleet.away.amount + 1 <= fleet.vehicles:
        _give_out_vehicle(state, fleet)


@inlined
def _empty_vehicle(lane: LaneState) -> None:
    lane.room = lane.capacity
    lane.weight_room = lane.max_weight


@inlined
def _give_out_vehicle(state: State, fleet: Fleet) -> None:
    first = fleet.first_lane
    fleet.first_lane = dequeue(state.lanes, first)
    state.lanes[first].queued = False
    if _is_ready(state, first):
        set_level(fleet.away, state.clock.now, fleet.away.amount + 1)
        _empty_vehicle(state.lanes[first])
        _begin_loading(state, first, True)
    offer_vehicle(state, fleet)


@inlined
def offer_vehicle(state: State, fleet: Fleet) -> None:
    """Has the lane that has waited longest for the fleet try again."""
    if fleet.first_lane != NONE:
        call_to_load(state, fleet.first_lane)


@compiled
def _begin_loading(state: State, number: int, takes_vehicle: bool) -> None:
    loading = state.loading
    loading.lane = number
    loading.takes_vehicle = takes_vehicle
    loading.slowest = NONE
    state.lanes[number].departed = state.clock.now


@inlined
def _depart(state: State, route: Route) -> None:
    """Starts a shipment from the dock. Its own cost has a row of the trace to itself."""
    set_off(state, route)
    cost = board(state, route)
    shipment = shipment_of(state, route).id
    arrival = arrival_of(state, route)
    log_transport(
        state, TraceEvent.VEHICLE_LEFT, route.source, route.number, 0.0, 0, shipment, cost, arrival
    )


@inlined
def _schedule_return(state: State, fleet: Fleet, route: Route) -> None:
    """A vehicle is as slow as the slowest of its goods."""
    shipment = shipment_of(state, route)
    way_back = shipment.transit if route.return_time == NONE else draw(state, route.return_time)
    back = arrival_of(state, route) + whole_ticks(way_back * route.slowdown)
    fleet.disrupted |= route.slowdown > 1
    schedule(state, back, Phase.WORK, route.source, Due.VEHICLE_BACK, route.number, shipment.id)


@compiled
def load_next(state: State) -> None:
    """Puts the dock's first order on the vehicle, which leaves if it can take no other."""
    loading = state.loading
    lane = state.lanes[loading.lane]
    index = _first_to_load(state, lane)
    if index != NONE and _load(state, lane, index):
        return
    if loading.takes_vehicle:
        _schedule_return(state, state.fleets[lane.fleet], state.routes[loading.slowest])
    call_to_load(state, loading.lane)
    loading.lane = NONE


@inlined
def _load(state: State, lane: LaneState, index: int) -> bool:
    """Loads what it can of an order, and returns whether that was all of it."""
    loading = state.loading
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    fetch_for_order(state, order.next)
    units = _units_to_load(state, lane, order)
    if units == 0:
        return False
    is_all = units >= order.units
    is_first = loading.slowest == NONE
    has_left = shipment_of(state, route).departed == state.clock.now
    if not has_left or (is_first and loading.takes_vehicle):
        _depart(state, route)
    if is_first or route.slowdown > state.routes[loading.slowest].slowdown:
        loading.slowest = route.number
    load = units * source.load
    lane.room = plus(lane.room, -load)
    if lane.is_weighed:
        lane.weight_room = plus(lane.weight_room, -units * state.freight[route.number].weight)
    state.sites[source.site].used += load
    reserve(state, order, -units)
    ship(state, index, units, holdup_on_route(state, route, order.stage))
    return is_all


@compiled
def _units_to_load(state: State, lane: LaneState, order: OpenOrder) -> float:
    """As many as the origin's throughput and the vehicle's room allow."""
    route = state.routes[order.route]
    source = state.stocks[route.source]
    units = within_throughput(state, source, route, order.units)
    weight = state.freight[route.number].weight if lane.is_weighed else 0.0
    if fits(units * source.load, lane.room) and fits(units * weight, lane.weight_room):
        return units
    room = lane.room / source.load if source.load > 0 else units
    if weight > 0:
        room = min(room, lane.weight_room / weight)
    is_empty = lane.room == lane.capacity and lane.weight_room == lane.max_weight
    return part_on_vehicle(source, route, room, is_empty)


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
