"""Whatever leaves under one row of lanes at one moment is one shipment, with one time and cost."""

from twin.kernel.agenda import next_id, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import LaneState, Route, Shipment, State
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.tariffs import carriage_cost, charge, departure_cost, rerate


@inlined
def shipment_of(state: State, route: Route) -> Shipment:
    """The latest shipment that the route's goods could have been on."""
    return state.shipments[route.company]


@inlined
def set_off(state: State, route: Route) -> None:
    """Starts a shipment, which nothing has been charged for yet."""
    shipment = shipment_of(state, route)
    route.shipments += 1
    shipment.departed = state.clock.now
    shipment.cost = 0.0
    if shipment.is_rated:
        _empty_payload(state, route)
    if not route.instant:
        shipment.transit = draw(state, route.transit)
    if state.clock.tracing:
        shipment.id = next_id(state)


@compiled
def _empty_payload(state: State, route: Route) -> None:
    payload = state.payloads[route.company]
    payload.weight = 0.0
    payload.load = 0.0
    payload.vehicles = 1
    payload.paid = 0.0
    payload.factor = 0.0


@inlined
def _count_collection(state: State, route: Route) -> bool:
    """Counts a shipment if that is all there is to it, and says whether it was."""
    clock = state.clock
    if not route.is_collected or clock.tracing:
        return False
    route.shipments += route.collected_at != clock.now
    route.collected_at = clock.now
    return True


@inlined
def collect(state: State, route: Route, units: float) -> bool:
    """A short cut for `board` and `carry`. Returns whether the route allows it."""
    if not _count_collection(state, route):
        return False
    route.shipped += units
    return True


@inlined
def board(state: State, route: Route) -> float:
    """Joins the shipment of this moment, or starts it. Returns what that adds to its cost.

    Where a disruption makes a shipment dearer for some products, it costs what the dearest does.
    """
    if _count_collection(state, route):
        return 0.0
    shipment = shipment_of(state, route)
    if shipment.departed != state.clock.now:
        set_off(state, route)
    cost = departure_cost(route) - shipment.cost
    if cost <= 0:
        return 0.0
    shipment.cost += cost
    charge(state, route, cost)
    if route.has_company:
        _note_aboard(state, route, 0.0, cost)
    return cost


@inlined
def arrival_of(state: State, route: Route) -> int:
    """When the route's goods on the shipment of this moment will arrive."""
    now = state.clock.now
    if route.instant:
        return now
    arrival = now + whole_ticks(shipment_of(state, route).transit * route.slowdown)
    if not route.overtaking:
        return _without_overtaking(state, state.lanes[route.lane], arrival)
    return arrival


@inlined
def _without_overtaking(state: State, lane: LaneState, arrival: int) -> int:
    """Goods follow all that left before this moment. What leaves with them doesn't hold them up."""
    if lane.last_left != state.clock.now:
        lane.last_left = state.clock.now
        lane.earlier_arrival = lane.last_arrival
    lane.last_arrival = max(arrival, lane.last_arrival)
    return max(arrival, lane.earlier_arrival)


@inlined
def carry(state: State, route: Route, units: float, arrival: int) -> tuple[float, int]:
    """Counts units as shipped, with their cost and their time in transit.

    Returns:
        What they add to the shipment's rates, and to its vehicles.
    """
    clock = state.clock
    route.shipped += units
    charge(state, route, carriage_cost(route, units))
    added = (0.0, 0)
    shipment = shipment_of(state, route)
    if shipment.is_rated:
        added = _carry_rated(state, route, units)
    elif route.has_company and shipment.cost > 0:
        _note_aboard(state, route, units, 0.0)
    if arrival > clock.now:
        measured = min(arrival, clock.horizon) - max(clock.now, clock.warmup)
        route.transit_area += units * max(measured, 0)
    return added


@compiled
def _carry_rated(state: State, route: Route, units: float) -> tuple[float, int]:
    cost, vehicles = rerate(state, route, units)
    route.shipments += vehicles
    charge(state, route, cost)
    if route.has_company:
        _note_aboard(state, route, units, cost)
    return cost, vehicles


@compiled
def _note_aboard(state: State, route: Route, units: float, paid: float) -> None:
    """The first product on a shipment pays for it, until the end of the moment."""
    now = state.clock.now
    shipment = shipment_of(state, route)
    if route.aboard_at != now:
        first = shipment.first_aboard
        has_company = first != NONE and state.routes[first].aboard_at == now
        route.next_aboard = first if has_company else NONE
        route.aboard_at = now
        route.aboard = 0.0
        route.paid = 0.0
        shipment.first_aboard = route.number
    route.aboard += units
    route.paid += paid
    if state.routes[shipment.first_aboard].next_aboard != NONE and not shipment.to_spread:
        shipment.to_spread = True
        state.clock.costs_to_spread += 1
        schedule(state, now, Phase.OVERDUE, route.source, Due.SHARED_COST, route.number, 0)


@inlined
def _load_aboard(state: State, route: Route) -> float:
    """Goods that take no room still bear the cost of a shipment that has no others."""
    if shipment_of(state, route).is_rated and state.freight[route.number].by_weight:
        return route.aboard * state.freight[route.number].weight
    return route.aboard * max(state.stocks[route.source].load, 1e-100)


@compiled
def spread_cost(state: State, shipment: Shipment) -> None:
    """Shares the cost of this moment's shipments among their products, by load or weight."""
    shipment.to_spread = False
    state.clock.costs_to_spread -= 1
    paid = 0.0
    load = 0.0
    index = shipment.first_aboard
    while index != NONE:
        route = state.routes[index]
        paid += route.paid
        load += _load_aboard(state, route)
        index = route.next_aboard
    index = shipment.first_aboard
    while index != NONE:
        route = state.routes[index]
        own_cost = paid * _load_aboard(state, route) / load
        charge(state, route, own_cost - route.paid)
        route.paid = own_cost
        index = route.next_aboard
