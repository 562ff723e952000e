"""Chooses the mode of a shipment: the cheapest that is in time, or else the fastest.

The goods of a route that chooses gather on a dock of its own. When the moment's orders are in, they
move to the dock of their mode, and leave as that lane's rules allow. A set of modes has a bit for
each, in the order of their routes, which is the same for all the products on a dock.
"""

from twin.clock import NEVER
from twin.kernel.calendars import next_open_tick
from twin.kernel.codes import Cause
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import append, following, release, remove
from twin.kernel.docks import add_to_dock, call_to_load, change_route
from twin.kernel.purchases import is_of_pipeline
from twin.kernel.quantities import TOLERANCE, fits, round_up
from twin.kernel.rates import price_of, vehicles_for
from twin.kernel.reasons import on_lane, reason
from twin.kernel.receipts import note_holdup
from twin.kernel.records import OpenOrder, Route, State
from twin.kernel.shipments import shipment_of
from twin.kernel.storage import NONE
from twin.kernel.streams import whole_ticks
from twin.kernel.tariffs import carriage_cost, departure_cost
from twin.kernel.ties import draw_for


@inlined
def _mode_of(state: State, order: OpenOrder, mode: int) -> Route:
    """The route of an order's product by the mode at this place in its choice."""
    return state.routes[state.freight[order.route].first_mode + mode]


@inlined
def _mode_count(state: State, order: OpenOrder) -> int:
    freight = state.freight[order.route]
    return freight.end_mode - freight.first_mode


@inlined
def _suits(state: State, route: Route, units: float) -> bool:
    """Whether a mode has vehicles that hold a unit, and takes so many as they are."""
    fleet = state.lanes[route.lane].fleet
    has_vehicles = fleet == NONE or state.fleets[fleet].vehicles >= 1
    is_multiple = fits(round_up(units, route.multiple), units)
    return has_vehicles and is_multiple and not state.freight[route.number].is_oversized


@compiled
def _usable_modes(state: State, order: OpenOrder) -> int:
    """The set of those that aren't passed over, and that suit the order if any does."""
    usable = 0
    suitable = 0
    for mode in range(_mode_count(state, order)):
        route = _mode_of(state, order, mode)
        if not route.bypassed:
            usable |= 1 << mode
            suitable |= 1 << mode if _suits(state, route, order.units) else 0
    return suitable if suitable else usable


@inlined
def _size_of(modes: int) -> int:
    size = 0
    while modes:
        size += modes & 1
        modes >>= 1
    return size


@compiled
def _narrowest_modes(state: State, ring: int) -> int:
    """The orders with the least choice go first, so that the others may join them."""
    narrowest = _usable_modes(state, state.orders[ring])
    index = following(state.orders, ring, ring)
    while index != NONE:
        modes = _usable_modes(state, state.orders[index])
        if (_size_of(modes), modes) < (_size_of(narrowest), narrowest):
            narrowest = modes
        index = following(state.orders, ring, index)
    return narrowest


@inlined
def _deadline(state: State, order: OpenOrder) -> int:
    """An order of the pipeline was promised for a date, by its usual mode."""
    if order.line != NONE:
        return state.order_lines[order.line].deadline
    if is_of_pipeline(state, order):
        return state.clock.now + whole_ticks(state.routes[order.route].mean_transit)
    return NEVER


@inlined
def _departure(state: State, route: Route, load: float) -> int:
    """When a further load would leave by a mode, at the latest. A vehicle's return isn't known."""
    lane = state.lanes[route.lane]
    tick = state.clock.now
    if lane.fleet != NONE:
        fleet = state.fleets[lane.fleet]
        may_join = lane.departed == tick and fits(load, lane.room)
        if fleet.away.amount + 1 > fleet.vehicles and not may_join:
            return NEVER
    if not fits(lane.min_load, lane.load + load):
        has_waited = lane.first_docked != NONE
        since = state.orders[lane.first_docked].since if has_waited else tick
        tick = max(tick, min(since + lane.max_wait, NEVER - 1))
    return next_open_tick(state, state.calendars[lane.calendar], tick)


@compiled
def _cost(
    state: State, route: Route, weight: float, load: float, factor: float, each: float
) -> float:
    """Of a shipment without its units' own costs, if `each` vehicle costs so much to set off."""
    freight = state.freight[route.number]
    vehicles = vehicles_for(freight, weight, load)
    return factor * price_of(state, freight, weight, load, vehicles) + vehicles * each


@inlined
def _added_cost(
    state: State, route: Route, weight: float, load: float, factor: float, each: float
) -> float:
    """Goods pay only what they add to those that wait for the mode, or have left this moment."""
    lane = state.lanes[route.lane]
    shipment = shipment_of(state, route)
    has_left = shipment.departed == state.clock.now
    weight_before = lane.weight
    load_before = lane.load
    if has_left and shipment.is_rated:
        weight_before += state.payloads[route.company].weight
        load_before += state.payloads[route.company].load
    cost = _cost(state, route, weight_before + weight, load_before + load, factor, each)
    if has_left or lane.load + lane.weight > 0:
        cost -= _cost(state, route, weight_before, load_before, factor, each)
    return cost


@compiled
def _offer(state: State, ring: int, modes: int, mode: int) -> tuple[bool, float, int]:
    """Whether a mode would be late for the orders with these `modes`; its cost; and its arrival."""
    weight = 0.0
    load = 0.0
    for_units = 0.0
    each = 0.0
    factor = 0.0
    transit = 0
    latest_departure = NEVER
    route = _mode_of(state, state.orders[ring], mode)
    index = ring
    while index != NONE:
        order = state.orders[index]
        if _usable_modes(state, order) == modes:
            route = _mode_of(state, order, mode)
            freight = state.freight[route.number]
            weight += order.units * freight.weight
            load += order.units * state.stocks[route.source].load
            for_units += carriage_cost(route, order.units)
            each = max(each, departure_cost(route))
            factor = max(factor, freight.factor)
            time = whole_ticks(route.mean_transit * route.slowdown)
            transit = max(transit, time)
            deadline = _deadline(state, order)
            if deadline < NEVER:
                latest_departure = min(latest_departure, deadline - time)
        index = following(state.orders, ring, index)
    departure = _departure(state, route, load)
    cost = for_units + _added_cost(state, route, weight, load, factor, each)
    return departure > latest_departure, cost, min(departure + transit, NEVER)


@inlined
def _is_better(
    offer: tuple[bool, float, int], other: tuple[bool, float, int], on_tie: bool
) -> bool:
    is_late, cost, arrival = offer
    is_other_late, other_cost, other_arrival = other
    costs_differ = abs(cost - other_cost) > TOLERANCE * abs(cost)
    if is_late != is_other_late:
        return is_other_late
    if arrival != other_arrival and (is_late or not costs_differ):
        return arrival < other_arrival
    return cost < other_cost if costs_differ else on_tie


@compiled
def _best_mode(state: State, ring: int, modes: int) -> int:
    first = state.orders[ring]
    best = NONE
    best_offer = (True, 0.0, 0)
    best_draw = 0
    for mode in range(_mode_count(state, first)):
        if not modes >> mode & 1:
            continue
        offer = _offer(state, ring, modes, mode)
        draw = draw_for(state, state.lanes[_mode_of(state, first, mode).lane].names)
        if best == NONE or _is_better(offer, best_offer, draw < best_draw):
            best = mode
            best_offer = offer
            best_draw = draw
    return best


@inlined
def _note_choice(state: State, order: OpenOrder, route: Route) -> None:
    """Waiting for a shut mode, or taking a slower one in its place, is the disruption's doing."""
    chooser = state.routes[order.route]
    receipt = state.receipts[order.receipt]
    now = state.clock.now
    why = reason(Cause.DISRUPTION, route.source, on_lane(route.lane))
    note_holdup(receipt, why, float(now - order.since))
    if receipt.since == order.since:
        receipt.since = now
    slower_by = route.mean_transit - chooser.mean_transit
    is_detour = False
    for mode in range(_mode_count(state, order)):
        is_detour |= _mode_of(state, order, mode).bypassed
    if is_detour and slower_by > 0:
        note_holdup(receipt, why, slower_by)
    elif receipt.parts == 1:
        receipt.expected += slower_by


@compiled
def _move_to_dock(state: State, index: int, route: Route) -> None:
    order = state.orders[index]
    if order.line == NONE:
        _note_choice(state, order, route)
    order.since = state.clock.now
    add_to_dock(state, state.routes[order.route], -order.units)
    change_route(state, order, route.number)
    add_to_dock(state, route, order.units)
    lane = state.lanes[route.lane]
    lane.first_docked = append(state.orders, lane.first_docked, index)
    call_to_load(state, route.lane)


@inlined
def _without_withdrawn(state: State, ring: int) -> int:
    kept = NONE
    while ring != NONE:
        index = ring
        ring = remove(state.orders, ring, index)
        if state.orders[index].units == 0:
            release(state.orders, index)
        else:
            kept = append(state.orders, kept, index)
    return kept


@compiled
def choose_modes(state: State, number: int) -> None:
    """Gives all the goods on a dock their modes. Those whose mode is shut wait to choose again."""
    dock = state.lanes[number]
    dock.to_load = False
    ring = _without_withdrawn(state, dock.first_docked)
    dock.first_docked = NONE
    while ring != NONE:
        modes = _narrowest_modes(state, ring)
        mode = _best_mode(state, ring, modes)
        rest = NONE
        while ring != NONE:
            index = ring
            ring = remove(state.orders, ring, index)
            order = state.orders[index]
            route = _mode_of(state, order, mode)
            if _usable_modes(state, order) != modes:
                rest = append(state.orders, rest, index)
            elif route.shut:
                dock.first_docked = append(state.orders, dock.first_docked, index)
            else:
                _move_to_dock(state, index, route)
        ring = rest


@inlined
def chooser_of(state: State, route: Route) -> Route:
    """The route that chooses among this mode and its like."""
    return state.routes[state.freight[route.number].chooser]


@compiled
def state_of_modes(state: State, chooser: Route) -> tuple[bool, bool]:
    """Whether all of a route's modes are shut, and whether all are passed over."""
    freight = state.freight[chooser.number]
    are_shut = True
    are_bypassed = True
    for index in range(freight.first_mode, freight.end_mode):
        are_shut &= state.routes[index].shut
        are_bypassed &= state.routes[index].bypassed
    return are_shut, are_bypassed
