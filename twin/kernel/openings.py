"""The stock and the supply that a run starts with."""

from twin.kernel import policies
from twin.kernel.agenda import schedule
from twin.kernel.capital import own_off_hand
from twin.kernel.codes import Cause, Due, Phase, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.listing import delist, enlist
from twin.kernel.lots import dated_lot, shelve_lots
from twin.kernel.quantities import note_size
from twin.kernel.queues import set_key
from twin.kernel.reasons import on_lane, reason, reason_at
from twin.kernel.receipts import note_holdup, schedule_receipt
from twin.kernel.records import PipelineRow, ScheduledReceipt, State, StockState
from twin.kernel.sourcing import new_open_order
from twin.kernel.stocks import set_on_hand
from twin.kernel.storage import NONE
from twin.kernel.ties import draw_for, mixed, turn_for
from twin.kernel.trace import label, log, log_order
from twin.kernel.transport import send_goods


@inlined
def open_stock(state: State, stock: StockState) -> None:
    units = stock.position
    if units > 0:
        set_on_hand(state, stock, units)
        note_size(stock, units)
        log(state, TraceEvent.OPENING_STOCK, stock.number, units, 0)
    stock.reason = reason_at(Cause.POLICY, stock.number)
    policies.set_trigger(stock)


@inlined
def shelve_opening_lot(state: State, stock: StockState, units: float, expires: int) -> None:
    """Dates some of the opening stock. What has expired already goes before anything ships."""
    shelve_lots(state, stock, dated_lot(state, stock, units, expires))


@compiled
def open_supply(state: State, number: int) -> None:
    """Has a stock expect a row of the pipeline, which is on the road or still at its origin."""
    row = state.pipeline[number]
    stock = state.stocks[row.stock]
    order_id = number + 1
    index = schedule_receipt(
        state, stock, row.units, order_id, row.promised, row.route, float(row.promised)
    )
    receipt = state.receipts[index]
    receipt.pipeline_row = number
    _note_delay(state, row, receipt)
    arrival = row.promised + row.delay
    log_order(state, TraceEvent.PIPELINE, row.stock, row.route, row.units, order_id, arrival, 0)
    label(state, 0, row.reference)
    if row.shipped or row.outlet != NONE:
        own_off_hand(state, stock, row.units)
    if row.shipped:
        lot = dated_lot(state, stock, row.units, row.expires)
        names = mixed(stock.names, number)
        goods = send_goods(
            state, row.stock, index, row.units, lot, row.wait, turn_for(state, names)
        )
        goods.route = row.route
        if row.landing != NONE:
            goods.customs_value = state.landings[row.landing].customs_value
    else:
        _leave_with_origin(state, number, index)


@inlined
def _note_delay(state: State, row: PipelineRow, receipt: ScheduledReceipt) -> None:
    """What comes later than promised is the doing of its supplier, or else of transport."""
    if row.outlet != NONE:
        note_holdup(receipt, reason_at(Cause.SUPPLIER, row.outlet), float(row.delay))
    elif row.route != NONE:
        route = state.routes[row.route]
        why = reason(Cause.TRANSPORT, route.source, on_lane(route.lane))
        note_holdup(receipt, why, float(row.delay))


@inlined
def _leave_with_origin(state: State, number: int, receipt: int) -> None:
    """Its wait begins with an event, by when the disruptions of the start are in force."""
    row = state.pipeline[number]
    route = state.routes[row.route]
    source = state.stocks[route.source]
    row.at_origin = row.units
    draw = draw_for(state, mixed(route.names, number))
    index = new_open_order(state, route, row.units, row.placed, draw)
    order = state.orders[index]
    order.receipt = receipt
    set_key(state, source, order)
    delist(state, index)
    order.stage = Stage.LEAD_TIME
    state.receipts[receipt].stage = Stage.LEAD_TIME
    enlist(state, index)
    if source.supply != NONE:
        schedule(state, 0, Phase.WORK, route.source, Due.OPEN_ORDER, index, 0)
        return
    # Not `owe`, which would have the origin reviewed before the run has begun.
    note_size(source, row.units)
    source.position -= row.units
    # With the first reviews, so that a transfer that is ready is ranked with the opening backlog.
    schedule(state, 0, Phase.REVIEW, route.source, Due.OPEN_ORDER, index, 0)
