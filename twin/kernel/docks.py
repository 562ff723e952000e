"""Goods that wait on a lane's dock for a full load, a vehicle or a departure time.

Loading comes at the end of the present phase, so that what is ordered together travels together.
"""

import numpy as np

from twin.clock import NEVER
from twin.kernel.agenda import LAST_STOCK, next_id, schedule
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Due, Happening, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, claim, dequeue, enqueue, release, remove
from twin.kernel.levels import TOLERANCE, plus, round_down, set_level
from twin.kernel.lookahead import fetch_for_order
from twin.kernel.promises import leave_source
from twin.kernel.records import Fleet, Lane, Order, State
from twin.kernel.stocks import covers, join_queue, offer_stock, slack, unreserved
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.throughput import within_throughput
from twin.kernel.tickets import keep_time
from twin.kernel.trace import log_transport
from twin.kernel.transport import set_off, ship


@compiled
def call_to_load(state: State, index: int) -> None:
    if not state.lanes[index].to_load:
        state.lanes[index].to_load = True
        schedule(
            state, state.clock.now, Phase.OPENING.value, LAST_STOCK, Due.LOADING.value, index, 0
        )


@compiled
def reserve(state: State, order: Order, units: float) -> None:
    route = state.routes[order.route]
    source, lane = state.stocks[route.source], state.lanes[route.lane]
    source.reserved = plus(source.reserved, units)
    lane.load = plus(lane.load, units * source.load)


@compiled
def _split_off(state: State, order: Order, units: float, stage: int) -> int:
    """The units go on as an order of their own, with the same turn."""
    index = claim(state.orders)
    part = state.orders[index]
    part.route, part.promise, part.ticket, part.overdue = (
        order.route,
        order.promise,
        order.ticket,
        order.overdue,
    )
    part.key, part.serial, part.paid_share, part.owed = (
        order.key,
        order.serial,
        order.paid_share,
        order.owed,
    )
    part.units, part.stage, part.since = units, stage, state.clock.now
    order.units -= units
    if order.ticket != NONE:
        state.tickets[order.ticket].open_parts += order.units > 0
        keep_time(state, index)
    return index


@compiled
def put_on_dock(state: State, order: Order, units: float, why: int) -> None:
    index, number = (
        _split_off(state, order, units, Stage.ON_DOCK.value),
        state.routes[order.route].lane,
    )
    if order.ticket == NONE:
        leave_source(state, order, Stage.ON_DOCK.value, why)
    state.lanes[number].first_docked = append(state.orders, state.lanes[number].first_docked, index)
    reserve(state, order, units)
    call_to_load(state, number)


@compiled
def _undock(state: State, order: Order, units: float) -> None:
    route = state.routes[order.route]
    index = _split_off(state, order, units, Stage.AT_SOURCE.value)
    if order.ticket == NONE:
        state.promises[order.promise].parts += order.units > 0
    reserve(state, order, -units)
    join_queue(state, state.stocks[route.source], index)
    offer_stock(state, state.stocks[route.source])
    call_to_load(state, route.lane)


@compiled
def undock_what_cannot_go(state: State, order: Order) -> None:
    """Orders go back from the dock when their route shuts, or their goods expire or are destroyed."""
    if order.units == 0 or order.stage != Stage.ON_DOCK:
        return
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if route.shut:
        _undock(state, order, order.units)
    elif not covers(source, 0.0):
        gone = -unreserved(source)
        _undock(
            state,
            order,
            gone if route.partial and gone < order.units - slack(source, gone) else order.units,
        )


@compiled
def _first_to_load(state: State, lane: Lane) -> int:
    """Clears the front of the dock of orders that are withdrawn."""
    while lane.first_docked != NONE and state.orders[lane.first_docked].units == 0:
        index = lane.first_docked
        lane.first_docked = remove(state.orders, index, index)
        release(state.orders, index)
    if lane.first_docked == NONE:
        lane.load, lane.send_now, lane.throttled = 0.0, False, False
    return lane.first_docked


@compiled
def _is_ready(state: State, number: int) -> bool:
    lane = state.lanes[number]
    first = _first_to_load(state, lane)
    if first == NONE:
        return False
    order = state.orders[first]
    route = state.routes[order.route]
    # A wait ends late in its moment, so that the load takes along whatever comes then.
    deadline, phase = order.since + lane.max_wait, Phase.PROCESS.value
    if lane.load >= lane.min_load * (1 - TOLERANCE) or deadline <= state.clock.now or lane.send_now:
        if within_throughput(state, state.stocks[route.source], route, order.units) > 0:
            return state.calendars[lane.calendar].is_open
        deadline, phase, lane.throttled = state.clock.day_end, Phase.DISRUPTION.value, True
    if deadline != lane.deadline:
        lane.deadline = deadline
        schedule(state, deadline, phase, LAST_STOCK, Due.WAIT_END.value, number, deadline)
    return False


@compiled
def try_to_load(state: State, number: int) -> None:
    lane = state.lanes[number]
    lane.to_load = False
    ready = _is_ready(state, number)
    if lane.fleet == NONE:
        if ready:
            _begin_loading(state, number, np.inf)
        return
    fleet = state.fleets[lane.fleet]
    if ready and not lane.queued:
        lane.queued, lane.key, lane.serial = (
            True,
            float(state.orders[lane.first_docked].since),
            number,
        )
        fleet.first_lane = enqueue(state.lanes, fleet.first_lane, number)
    if fleet.first_lane != NONE and fleet.away.amount + 1 <= fleet.vehicles:
        first = fleet.first_lane
        fleet.first_lane = dequeue(state.lanes, first)
        state.lanes[first].queued = False
        if _is_ready(state, first):
            set_level(fleet.away, state.clock.now, fleet.away.amount + 1)
            _begin_loading(state, first, fleet.capacity)
        offer_vehicle(state, fleet)


@inlined
def offer_vehicle(state: State, fleet: Fleet) -> None:
    if fleet.first_lane != NONE:
        call_to_load(state, fleet.first_lane)


@compiled
def _begin_loading(state: State, number: int, room: float) -> None:
    """The shipment's times and its own cost are those of the first product on it."""
    lane, loading, now = state.lanes[number], state.loading, state.clock.now
    route = state.routes[state.orders[lane.first_docked].route]
    loading.lane, loading.room, loading.shipment = number, room, next_id(state)
    loading.transit, loading.arrival = set_off(state, state.stocks[route.source], route)
    left = Happening.VEHICLE_LEFT.value
    log_transport(
        state,
        left,
        route.source,
        route.number,
        0.0,
        0,
        loading.shipment,
        route.shipment_cost,
        loading.arrival,
    )
    if lane.fleet != NONE:
        fleet = state.fleets[lane.fleet]
        fleet.disrupted |= route.slowdown > 1
        way_back = loading.transit if route.return_time == NONE else draw(state, route.return_time)
        back = max(loading.arrival, now) + whole_ticks(way_back * route.slowdown)
        schedule(
            state,
            back,
            Phase.WORK.value,
            route.source,
            Due.VEHICLE_BACK.value,
            route.number,
            loading.shipment,
        )


@compiled
def load_next(state: State) -> None:
    """Puts one order on the vehicle. One that may not ship in part is split only if no vehicle could take it whole."""
    loading = state.loading
    lane = state.lanes[loading.lane]
    index = _first_to_load(state, lane)
    done = index == NONE or not lane.shared
    if index != NONE:
        order = state.orders[index]
        route = state.routes[order.route]
        source = state.stocks[route.source]
        fetch_for_order(state, order.next)
        units = within_throughput(state, source, route, order.units)
        if units * source.load > loading.room * (1 + TOLERANCE):
            is_empty, units = (
                loading.room == state.fleets[lane.fleet].capacity,
                loading.room / source.load,
            )
            packs = round_down(units, route.multiple) if route.partial else 0.0
            units = units if is_empty and packs == 0 else packs
        done |= units < order.units
        if units > 0:
            loading.room = plus(loading.room, -units * source.load)
            state.sites[source.site].used += units * source.load
            reserve(state, order, -units)
            why = holdup_on_route(state, route, order.stage)
            ship(state, order, units, why, loading.shipment, 0.0, loading.transit, loading.arrival)
    if done:
        call_to_load(state, loading.lane)
        loading.lane = NONE


@compiled
def vehicle_back(state: State, number: int, shipment: int) -> None:
    route = state.routes[number]
    fleet = state.fleets[state.lanes[route.lane].fleet]
    set_level(fleet.away, state.clock.now, fleet.away.amount - 1)
    fleet.disrupted = (
        fleet.weakened or route.slowdown > 1 or (fleet.disrupted and fleet.first_lane != NONE)
    )
    log_transport(
        state, Happening.VEHICLE_BACK.value, route.source, number, 0.0, 0, shipment, 0.0, NEVER
    )
    offer_vehicle(state, fleet)
