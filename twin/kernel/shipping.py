"""Serves the orders that wait at a stock, within its site's hours and throughput."""

from twin.clock import NEVER
from twin.kernel.agenda import schedule
from twin.kernel.codes import Cause, Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, release
from twin.kernel.docks import put_on_dock
from twin.kernel.followups import call_to_serve, call_to_site
from twin.kernel.lookahead import fetch_for_order, fetch_for_stock
from twin.kernel.quantities import part_in_stock
from twin.kernel.reasons import reason_at
from twin.kernel.records import Route, SiteState, State, StockState
from twin.kernel.sourcing import reroute
from twin.kernel.storage import NONE
from twin.kernel.suppliers import resume_first_paused
from twin.kernel.throughput import throughput_cause, within_throughput
from twin.kernel.transport import let_in, ship_alone


@compiled
def _stall(state: State, stock: StockState, cause: int) -> None:
    """The stock waits at its site, in the turn of its first order."""
    stock.reason = reason_at(cause, stock.number)
    if not stock.stalled:
        site = state.sites[stock.site]
        stock.stalled = True
        stock.serial = state.orders[stock.first_order].serial
        site.first_stalled = enqueue(state.stocks, site.first_stalled, stock.number)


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
        stock = state.stocks[site.first_stalled]
        site.first_stalled = dequeue(state.stocks, stock.number)
        stock.stalled = False
        if site.first_stalled != NONE:
            fetch_for_stock(state, site.first_stalled)
    else:
        return
    call_to_site(state, index)
    call_to_serve(state, stock.number)


@compiled
def renew_throughput(state: State, index: int) -> None:
    """The site may ship again, on a new day or at a new throughput."""
    state.sites[index].exhausted = False
    call_to_site(state, index)


@inlined
def _use_throughput(
    state: State, site: SiteState, stock: StockState, route: Route, wanted: float
) -> float:
    """Returns the units that may leave today. If some may not, the stock waits for tomorrow."""
    units = within_throughput(state, stock, route, wanted)
    site.used += units * stock.load
    if units < wanted:
        _stall(state, stock, throughput_cause(state, stock))
        if not site.exhausted:
            site.exhausted = True
            midnight = state.clock.day_end
            schedule(state, midnight, Phase.CALENDAR, 0, Due.NEW_THROUGHPUT, stock.site, 0)
    return units


@compiled
def _catch_up(state: State, stock: StockState) -> bool:
    """Takes in one thing that was held while the site was shut or closed, if there is one."""
    if stock.first_at_gate != NONE:
        let_in(state, stock)
        return True
    if stock.supply != NONE and state.supplies[stock.supply].first_paused != NONE:
        resume_first_paused(state, state.supplies[stock.supply])
        return True
    return False


@inlined
def _wait_for_opening(state: State, stock: StockState) -> None:
    if stock.first_at_gate != NONE and not stock.gated:
        site = state.sites[stock.site]
        stock.gated = True
        stock.next_gated = site.first_gated
        site.first_gated = stock.number
    if stock.first_order != NONE:
        _stall(state, stock, Cause.TRANSPORT if stock.supply == NONE else Cause.SUPPLIER)


@inlined
def _must_take_turns(state: State, stock: StockState) -> bool:
    """Whether other stocks wait for the same site's throughput."""
    if not stock.regulated:
        return False
    site = state.sites[stock.site]
    return site.first_stalled != NONE and site.throughput < NEVER


@compiled
def serve(state: State, stock: StockState) -> None:
    """Ships what it can of the first waiting order, and comes back for the next."""
    if stock.shut:
        return
    closed = not state.calendars[stock.calendar].is_open
    may_catch_up = stock.supply != NONE or (stock.first_at_gate != NONE and not closed)
    if may_catch_up and _catch_up(state, stock):
        call_to_serve(state, stock.number)
    elif closed:
        _wait_for_opening(state, stock)
    elif stock.first_order != NONE:
        has_left = _serve_first(state, stock)
        if not has_left or stock.first_order == NONE:
            return
        if _must_take_turns(state, stock):
            _stall(state, stock, throughput_cause(state, stock))
            call_to_site(state, stock.site)
        else:
            call_to_serve(state, stock.number)


@inlined
def _serve_first(state: State, stock: StockState) -> bool:
    """Returns whether the order has left the queue."""
    index = stock.first_order
    order = state.orders[index]
    route = state.routes[order.route]
    fetch_for_order(state, index)
    fetch_for_order(state, order.child)
    if route.shut and order.units > 0:
        # An order for a lane that is shut stands aside, so as not to hold up the other lanes.
        stock.first_order = dequeue(state.orders, index)
        if reroute(state, order):
            release(state.orders, index)
        else:
            route.first_parked = enqueue(state.orders, route.first_parked, index)
        return True
    units = part_in_stock(stock, route, order.units)
    why = stock.reason
    if units > 0 and stock.regulated and not route.docked:
        units = _use_throughput(state, state.sites[stock.site], stock, route, units)
    if units > 0:
        if route.docked:
            put_on_dock(state, order, units, why)
        else:
            ship_alone(state, order, units, why)
    if order.units > 0:
        return False
    stock.first_order = dequeue(state.orders, index)
    release(state.orders, index)
    return True
