"""Charges goods their duty and the receiving cost, as they are let in."""

from twin.clock import NEVER
from twin.kernel.codes import TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import today
from twin.kernel.purchases import is_of_pipeline
from twin.kernel.records import Goods, Landing, OpenOrder, Route, State
from twin.kernel.storage import NONE
from twin.kernel.trace import id_of, log_transport


@inlined
def pays_on_arrival(state: State, route: Route) -> bool:
    """Whether goods on the route do."""
    return state.clock.has_landings and route.landing != NONE


@compiled
def customs_value(state: State, order: OpenOrder) -> float:
    """Of a unit that ships now. A disruption may have changed the price of what is bought now."""
    route = state.routes[order.route]
    supply = state.stocks[route.source].supply
    if supply == NONE or is_of_pipeline(state, order):
        return state.landings[route.landing].customs_value
    return state.supplies[supply].unit_cost


@inlined
def _first_period_after(state: State, landing: Landing, tick: int) -> int:
    index = landing.next_duty
    while index < landing.end_duty and state.duties[index].end <= tick:
        index += 1
    return index


@inlined
def duty_at(state: State, landing: Landing, value: float, tick: int) -> float:
    """What a unit of this value pays if it arrives at a tick, from now on."""
    landing.next_duty = _first_period_after(state, landing, state.clock.now)
    index = _first_period_after(state, landing, tick)
    if index == landing.end_duty:
        return 0.0
    duty = state.duties[index]
    return duty.rate * value + duty.per_unit if duty.start <= tick else 0.0


@compiled
def _charge(
    state: State, landing: Landing, units: float, value: float, order_id: int, shipment: int
) -> None:
    duty = units * duty_at(state, landing, value, state.clock.now)
    receiving = units * landing.receiving_rate * landing.cost_factor
    landing.duty_cost += duty
    landing.receiving_cost += receiving
    day = today(state, landing.series)
    day.duty_cost += duty
    day.transport_cost += receiving

    stock = landing.stock
    route = landing.route
    if duty > 0:
        event = TraceEvent.DUTY_CHARGED
        log_transport(state, event, stock, route, units, order_id, shipment, duty, NEVER)
    if receiving > 0:
        event = TraceEvent.RECEIVING_CHARGED
        log_transport(state, event, stock, route, units, order_id, shipment, receiving, NEVER)


@compiled
def charge_at_once(state: State, order: OpenOrder, units: float, shipment: int) -> None:
    """Charges units that arrive as they leave."""
    landing = state.landings[state.routes[order.route].landing]
    _charge(state, landing, units, customs_value(state, order), id_of(state, order), shipment)


@compiled
def charge_goods(state: State, goods: Goods) -> None:
    """Charges goods that have travelled, if their way in pays anything."""
    if goods.line == NONE:
        order_id = state.receipts[goods.receipt].id
    else:
        order_id = state.order_lines[goods.line].id
    if goods.route == NONE:
        index = state.pipeline[state.receipts[goods.receipt].pipeline_row].landing
    else:
        index = state.routes[goods.route].landing
    if index != NONE:
        landing = state.landings[index]
        _charge(state, landing, goods.units, goods.customs_value, order_id, goods.shipment)
