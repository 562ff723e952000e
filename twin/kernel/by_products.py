"""What a job gives besides its product: expected from its start, and received at its end."""

from twin.kernel.agenda import next_id
from twin.kernel.codes import Stage, TraceEvent
from twin.kernel.compiler import compiled
from twin.kernel.lots import fresh_lot
from twin.kernel.receipts import fulfil, schedule_receipt
from twin.kernel.records import Machine, Routing, State
from twin.kernel.rounding import scaled
from twin.kernel.storage import NONE
from twin.kernel.trace import log_order


@compiled
def expect_by_products(state: State, routing: Routing, machine: Machine) -> None:
    """Adds the by-products of the job that has just started to their stocks' positions."""
    job = state.receipts[machine.receipt]
    machine.first_by_product = NONE
    # Last first, so that the chain is in the order of the table.
    for place in range(routing.end_by_product - 1, routing.first_by_product - 1, -1):
        by_product = state.by_products[place]
        stock = state.stocks[by_product.stock]
        units = scaled(state, stock.rounding, stock.whole, machine.units, by_product.quantity)
        if units == 0:
            continue
        order_id = next_id(state)
        index = schedule_receipt(
            state, stock, units, order_id, job.due, machine.receipt, machine.work
        )
        receipt = state.receipts[index]
        receipt.stage = Stage.BY_PRODUCT
        receipt.next_by_product = machine.first_by_product
        machine.first_by_product = index
        log_order(
            state, TraceEvent.BY_PRODUCT, stock.number, NONE, units, order_id, job.due, job.id
        )


@compiled
def receive_by_products(state: State, routing: Routing, machine: Machine) -> None:
    """Puts those of the job that is ending into stock."""
    index = machine.first_by_product
    for place in range(routing.first_by_product, routing.end_by_product):
        by_product = state.by_products[place]
        if index == NONE or state.receipts[index].stock != by_product.stock:
            continue
        receipt = state.receipts[index]
        following = receipt.next_by_product
        units = receipt.units
        receipt.reason = state.receipts[machine.receipt].reason
        by_product.produced += units
        lot = fresh_lot(state, state.stocks[receipt.stock], units)
        fulfil(state, index, units, lot, NONE, machine.job)
        index = following
