"""Decides which stock serves an order next, within its site's hours.

Stocks whose orders compete with each other's take turns: the one whose first order is oldest goes
first. So no product gets a site's throughput, or a vehicle's room, for its name.
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue
from twin.kernel.docks import undock_what_is_lost
from twin.kernel.followups import call_to_serve, call_to_site
from twin.kernel.lookahead import fetch_for_stock
from twin.kernel.queues import has_orders
from twin.kernel.records import SiteState, State, StockState
from twin.kernel.serving import serve_first
from twin.kernel.short_lines import recall_short_line
from twin.kernel.stalling import wait_for_opening
from twin.kernel.storage import NONE
from twin.kernel.suppliers import resume_first_paused, take_up_work
from twin.kernel.transport import is_open, let_in


@compiled
def wake_site(state: State, index: int) -> None:
    """Wakes one stock, and comes back: first those with goods at the gate, then the stalled."""
    site = state.sites[index]
    if not state.calendars[site.calendar].is_open:
        return
    if site.first_gated != NONE:
        stock = state.stocks[site.first_gated]
        site.first_gated = stock.next_gated
        stock.gated = False
    elif site.first_stalled != NONE and not site.exhausted:
        stock = _take_first_stalled(state, site)
        if stock.regulated and stock.first_order != NONE:
            # The next is woken in this one's turn, and so only while there is throughput left.
            _contend(state, stock)
            return
    else:
        return
    call_to_site(state, index)
    call_to_serve(state, stock.number)


@inlined
def _take_first_stalled(state: State, site: SiteState) -> StockState:
    stock = state.stocks[site.first_stalled]
    site.first_stalled = dequeue(state.stocks, stock.number)
    stock.stalled = False
    if site.first_stalled != NONE:
        fetch_for_stock(state, site.first_stalled)
    return stock


@compiled
def renew_throughput(state: State, index: int) -> None:
    """The site may ship again, on a new day or at a new throughput."""
    state.sites[index].exhausted = False
    call_to_site(state, index)


@compiled
def _catch_up(state: State, stock: StockState) -> bool:
    """Takes in one thing that was held while the site was shut or closed, if there is one."""
    if stock.supply != NONE:
        take_up_work(state, state.supplies[stock.supply])
    if stock.first_paused != NONE:
        resume_first_paused(state, stock)
    elif stock.supply == NONE:
        let_in(state, stock)
    else:
        return False
    return True


@compiled
def serve(state: State, stock: StockState) -> None:
    """Ships what it can of the first waiting order, and comes back for the next."""
    stock.newly_ordered = 0.0
    if stock.first_docked != NONE:
        undock_what_is_lost(state, stock)
    if stock.shut:
        return
    if stock.first_short != NONE:
        recall_short_line(state, stock)
    closed = not state.calendars[stock.calendar].is_open
    may_let_in = stock.first_at_gate != NONE and not closed
    may_catch_up = stock.supply != NONE or stock.first_paused != NONE or may_let_in
    if may_catch_up and _catch_up(state, stock):
        call_to_serve(state, stock.number)
    elif closed:
        wait_for_opening(state, stock)
    elif stock.first_order == NONE:
        return
    elif stock.takes_turns and _may_have_rival(state, stock):
        _contend(state, stock)
    else:
        _serve_and_come_back(state, stock)


@inlined
def _may_have_rival(state: State, stock: StockState) -> bool:
    """Whether another stock may yet want a turn. Fair shares leave together, whoever does."""
    clock = state.clock
    others_wait = clock.servings + clock.tasks > 0 or clock.first_contender != NONE
    return others_wait and state.orders[stock.first_order].allotted == 0


@inlined
def _serve_and_come_back(state: State, stock: StockState) -> None:
    if serve_first(state, stock) and has_orders(stock):
        call_to_serve(state, stock.number)


@compiled
def _contend(state: State, stock: StockState) -> None:
    """Has the stock queue with the others that take turns."""
    if stock.contending:
        return
    first = state.orders[stock.first_order]
    contender = state.contenders[stock.number]
    # A complete order must find that all who rank before it have been served, at every stock.
    contender.key = first.key if stock.has_complete_orders else 0.0
    contender.serial = first.serial
    contender.draw = first.draw
    stock.contending = True
    clock = state.clock
    clock.first_contender = enqueue(state.contenders, clock.first_contender, stock.number)


@compiled
def serve_contender(state: State) -> None:
    """Gives the first of the stocks that take turns its turn."""
    clock = state.clock
    stock = state.stocks[clock.first_contender]
    clock.first_contender = dequeue(state.contenders, stock.number)
    stock.contending = False
    if stock.first_order != NONE and is_open(state, stock):
        _serve_and_come_back(state, stock)
    else:
        call_to_serve(state, stock.number)
    if stock.regulated and state.sites[stock.site].first_stalled != NONE:
        call_to_site(state, stock.site)
