"""Pays suppliers. A purchase of the pipeline is paid for already, and is refunded if it moves."""

from twin.clock import NEVER
from twin.kernel.capital import buy_on_credit, own_off_hand
from twin.kernel.codes import TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import today
from twin.kernel.lots import dated_lot, fresh_lot
from twin.kernel.quantities import plus, take_rejects
from twin.kernel.records import OpenOrder, PipelineRow, State, StockState
from twin.kernel.storage import NONE
from twin.kernel.trace import id_of, log_transport


@compiled
def _book_purchase(
    state: State, order: OpenOrder, units: float, price: float, shipment: int
) -> None:
    route = state.routes[order.route]
    cost = units * price
    route.purchase_cost += cost
    today(state, state.stocks[route.source].series).purchase_cost += cost
    order_id = id_of(state, order)
    log_transport(
        state,
        TraceEvent.PURCHASED,
        route.source,
        order.route,
        units,
        order_id,
        shipment,
        cost,
        NEVER,
    )


@inlined
def pay(state: State, order: OpenOrder, units: float, shipment: int) -> None:
    """Books the purchase of units, good or not."""
    route = state.routes[order.route]
    price = state.supplies[state.stocks[route.source].supply].unit_cost
    _book_purchase(state, order, units, price, shipment)
    if state.clock.has_terms:
        buy_on_credit(state, route, units * price)


@inlined
def is_of_pipeline(state: State, order: OpenOrder) -> bool:
    """Whether the order was open at the start, and is still with its first source."""
    return order.receipt != NONE and state.receipts[order.receipt].pipeline_row != NONE


@inlined
def take_off_pipeline(state: State, order: OpenOrder, units: float) -> PipelineRow:
    """Notes that units of an order of the pipeline wait at its origin no longer."""
    row = state.pipeline[state.receipts[order.receipt].pipeline_row]
    row.at_origin = plus(row.at_origin, -units)
    if row.outlet != NONE:
        own_off_hand(state, state.stocks[row.stock], -units)
    return row


@inlined
def hand_over(
    state: State, outlet: StockState, order: OpenOrder, units: float, shipment: int
) -> int:
    """The supplier ships good units. Pays for them unless that is done, and returns their lot."""
    if is_of_pipeline(state, order):
        row = take_off_pipeline(state, order, units)
        if row.is_dated:
            return dated_lot(state, outlet, units, row.expires)
    else:
        pay(state, order, units + take_rejects(outlet, order, units), shipment)
    return fresh_lot(state, outlet, units)


@compiled
def cancel_open_order(state: State, order: OpenOrder, units: float) -> None:
    """Units of the pipeline are ordered elsewhere, so a supplier gives back what it was paid."""
    row = take_off_pipeline(state, order, units)
    if row.outlet != NONE:
        _book_purchase(state, order, -units, row.unit_price, 0)
