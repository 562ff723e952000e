"""The stock and the supply that a run starts with."""

from twin.kernel import policies
from twin.kernel.agenda import next_id
from twin.kernel.codes import Cause, TraceEvent
from twin.kernel.compiler import inlined
from twin.kernel.lots import fresh_lot, shelve_lots
from twin.kernel.quantities import note_size
from twin.kernel.reasons import reason_at
from twin.kernel.receipts import schedule_receipt
from twin.kernel.records import State, StockState
from twin.kernel.stocks import set_on_hand
from twin.kernel.storage import NONE
from twin.kernel.trace import log, log_order
from twin.kernel.transport import send_goods


@inlined
def open_stock(state: State, stock: StockState) -> None:
    units = stock.position
    if units > 0:
        set_on_hand(state, stock, units)
        note_size(stock, units)
        shelve_lots(state, stock, fresh_lot(state, stock, units))
        log(state, TraceEvent.OPENING_STOCK, stock.number, units, 0)
    stock.reason = reason_at(Cause.POLICY, stock.number)
    policies.set_trigger(stock)


@inlined
def send_pipeline(state: State, stock: StockState, units: float, arrival: int) -> None:
    order_id = next_id(state)
    receipt = schedule_receipt(state, stock, units, order_id, arrival, NONE, float(arrival))
    lot = fresh_lot(state, stock, units)
    send_goods(state, stock.number, receipt, units, lot, arrival)
    log_order(state, TraceEvent.PIPELINE, stock.number, NONE, units, order_id, arrival, 0)
