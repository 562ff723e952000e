"""The policy `mrp`: plans from the customers upstream, and places what can't wait.

A stock is planned only when it is reviewed or a source asks, and only as far ahead as that needs.
"""

from twin.kernel.addresses import prefetch, prefetch_whole
from twin.kernel.compiler import compiled
from twin.kernel.expiries import require_what_expires
from twin.kernel.netting import plan_orders
from twin.kernel.records import State, StockState
from twin.kernel.replenishment import replenish
from twin.kernel.requirements import clear, gather_commitments, gather_requirements
from twin.kernel.storage import NONE


@compiled
def review_by_mrp(state: State, stock: StockState) -> None:
    """Places the order that must start before the next review."""
    now = state.clock.now
    schedule = state.schedules[stock.number]
    if state.clock.looks_ahead and stock.number + 1 < state.counts.stocks:
        prefetch_whole(state.schedules[stock.number + 1])
        prefetch(state.receipts[max(state.stocks[stock.number + 1].first_receipt, 0)])
    _plan_buyers(state, stock, now + 1)
    # Planning further changes nothing of the first order, and saves doing it all again.
    reach = schedule.reach if schedule.is_asked_at_reviews else 1
    plan_orders(state, stock, now + 1, now, now + reach)
    schedule.planned_since = now + 1 if schedule.is_asked_at_reviews else NONE
    is_review = schedule.orders > 0 and schedule.first_review == now
    if is_review and state.planned_orders[schedule.first_order] > 0:
        state.planned_orders[schedule.first_order] = 0.0
        stock.need_by = max(schedule.needed_at - schedule.safety_time, now)
        replenish(state, stock, schedule.wanted)


@compiled
def plan_ahead(state: State, stock: StockState, since: int) -> None:
    """Plans the stock's reviews from a tick on, as far as its `reach`, and places nothing."""
    _plan_buyers(state, stock, since)
    # The buyers have left their own losses there.
    clear(state.lost, 0, state.counts.lost)
    plan_orders(state, stock, since, since, state.clock.now + state.schedules[stock.number].reach)


@compiled
def list_requirements(state: State, stock: StockState, since: int) -> None:
    """Fills in its requirements and receipts, by the buckets that Python has set."""
    gather_requirements(state, stock, since)
    gather_commitments(state, stock, since)
    if stock.first_lot != NONE:
        require_what_expires(state, stock)


@compiled
def _plan_buyers(state: State, stock: StockState, since: int) -> None:
    """Plans each stock downstream that isn't up to date, after those that draw on it."""
    index = stock.number
    state.schedules[index].next_buyer = state.schedules[index].first_buyer
    while True:
        schedule = state.schedules[index]
        if schedule.next_buyer < schedule.end_buyer:
            number = state.buyers[schedule.next_buyer].stock
            buyer = state.schedules[number]
            schedule.next_buyer += 1
            if buyer.planned_since != since:
                buyer.asked_by = index
                buyer.next_buyer = buyer.first_buyer
                index = number
        elif index == stock.number:
            return
        else:
            plan_orders(state, state.stocks[index], since, since, state.clock.now + schedule.reach)
            schedule.planned_since = since
            index = schedule.asked_by
