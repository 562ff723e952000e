"""Has a stock wait at its site: for that to open, or for the next day's throughput."""

from twin.kernel.agenda import next_serial, schedule
from twin.kernel.codes import Cause, Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue
from twin.kernel.reasons import reason_at
from twin.kernel.records import Route, State, StockState
from twin.kernel.storage import NONE
from twin.kernel.throughput import throughput_cause, within_throughput


@compiled
def _stall(state: State, stock: StockState, cause: int) -> None:
    """For throughput, the stock waits in the turn of its first order."""
    stock.reason = reason_at(cause, stock.number)
    if stock.stalled:
        return
    site = state.sites[stock.site]
    stock.stalled = True
    if stock.regulated:
        first = state.orders[stock.first_order]
        stock.serial = first.serial
        stock.draw = first.draw
    else:
        # All will be served at once, and a queue is quickest if each newcomer goes first.
        stock.serial = -next_serial(state)
    site.first_stalled = enqueue(state.stocks, site.first_stalled, stock.number)


@compiled
def wait_for_tomorrow(state: State, stock: StockState) -> None:
    """The stock's first order is more than its site may still ship today, so no more leaves."""
    site = state.sites[stock.site]
    _stall(state, stock, throughput_cause(state, stock))
    if not site.exhausted:
        site.exhausted = True
        midnight = state.clock.day_end
        schedule(state, midnight, Phase.CALENDAR, 0, Due.NEW_THROUGHPUT, stock.site, 0)


@inlined
def use_throughput(state: State, stock: StockState, route: Route, wanted: float) -> float:
    """Returns the units that may leave today. If some may not, the stock waits for tomorrow."""
    units = within_throughput(state, stock, route, wanted)
    state.sites[stock.site].used += units * stock.load
    if units < wanted:
        wait_for_tomorrow(state, stock)
    return units


@inlined
def wait_for_opening(state: State, stock: StockState) -> None:
    """Has the goods at the stock's gate, and its orders, wait for its site to open."""
    if stock.first_at_gate != NONE and not stock.gated:
        site = state.sites[stock.site]
        stock.gated = True
        stock.next_gated = site.first_gated
        site.first_gated = stock.number
    if stock.first_order != NONE:
        _stall(state, stock, Cause.TRANSPORT if stock.supply == NONE else Cause.SUPPLIER)
