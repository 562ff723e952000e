"""Serves the orders that wait at a stock, within its site's hours and throughput."""

from twin.clock import NEVER
from twin.kernel.agenda import schedule
from twin.kernel.codes import Cause, Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, release
from twin.kernel.docks import put_on_dock
from twin.kernel.followups import call_to_serve, call_to_site
from twin.kernel.levels import round_down
from twin.kernel.lookahead import fetch_for_order, fetch_for_stock
from twin.kernel.promises import note_holdup
from twin.kernel.records import Route, Site, State, Stock
from twin.kernel.sourcing import reroute
from twin.kernel.stocks import covers, reason, slack, unreserved
from twin.kernel.storage import NONE
from twin.kernel.suppliers import resume_lead_time
from twin.kernel.throughput import throughput_cause, within_throughput
from twin.kernel.transport import let_in, ship_alone


@inlined
def in_stock(stock: Stock, route: Route, units: float) -> float:
    """How much of an order the stock could give."""
    if covers(stock, units):
        return units
    part = round_down(unreserved(stock), route.multiple)
    return part if route.partial and part > slack(stock, 0.0) else 0.0


@compiled
def _stall(state: State, stock: Stock, cause: int) -> None:
    """The stock waits at its site, in the turn of its first order."""
    stock.reason = reason(cause, stock.number, NONE)
    if not stock.stalled:
        site = state.sites[stock.site]
        stock.stalled, stock.serial = True, state.orders[stock.first_order].serial
        site.first_stalled = enqueue(state.stocks, site.first_stalled, stock.number)


@compiled
def wake_site(state: State, index: int) -> None:
    """Lets in what is at the gate; then lets the stock that has waited longest go on, and comes back for the next."""
    site = state.sites[index]
    if not state.calendars[site.calendar].is_open:
        return
    if site.first_gated != NONE:
        stock = state.stocks[site.first_gated]
        site.first_gated, stock.gated = stock.next_gated, False
    elif site.first_stalled != NONE and not site.exhausted:
        stock = state.stocks[site.first_stalled]
        site.first_stalled, stock.stalled = dequeue(state.stocks, stock.number), False
        if site.first_stalled != NONE:
            fetch_for_stock(state, site.first_stalled)
    else:
        return
    call_to_site(state, index)
    call_to_serve(state, stock.number)


@compiled
def renew_throughput(state: State, index: int) -> None:
    state.sites[index].exhausted = False
    call_to_site(state, index)


@inlined
def _use_throughput(state: State, site: Site, stock: Stock, route: Route, wanted: float) -> float:
    units = within_throughput(state, stock, route, wanted)
    site.used += units * stock.load
    if units < wanted:
        _stall(state, stock, throughput_cause(state, stock))
        if not site.exhausted:
            site.exhausted = True
            schedule(
                state,
                state.clock.day_end,
                Phase.CALENDAR.value,
                0,
                Due.NEW_THROUGHPUT.value,
                stock.site,
                0,
            )
    return units


@compiled
def _catch_up(state: State, stock: Stock) -> bool:
    """Takes in one thing that was held while the site was shut or closed, if there is one."""
    if stock.first_at_gate != NONE:
        let_in(state, stock)
        return True
    if stock.supply != NONE and state.supplies[stock.supply].first_paused != NONE:
        supply = state.supplies[stock.supply]
        index = supply.first_paused
        order = state.orders[index]
        supply.first_paused = order.next
        if order.units > 0 and order.promise != NONE:
            promise = state.promises[order.promise]
            delay = (
                state.clock.now
                + order.since
                - promise.expected
                + state.routes[order.route].mean_transit
            )
            note_holdup(promise, reason(Cause.DISRUPTION.value, stock.number, NONE), delay)
        resume_lead_time(state, supply, index)
        return True
    return False


@compiled
def serve(state: State, stock: Stock) -> None:
    """Ships what it can of the first waiting order, and comes back for the next."""
    if stock.shut:
        return
    closed = not state.calendars[stock.calendar].is_open
    if (stock.supply != NONE or (stock.first_at_gate != NONE and not closed)) and _catch_up(
        state, stock
    ):
        call_to_serve(state, stock.number)
    elif closed:
        if stock.first_at_gate != NONE and not stock.gated:
            site = state.sites[stock.site]
            stock.gated, stock.next_gated, site.first_gated = True, site.first_gated, stock.number
        if stock.first_order != NONE:
            _stall(
                state,
                stock,
                Cause.TRANSPORT.value if stock.supply == NONE else Cause.SUPPLIER.value,
            )
    elif stock.first_order != NONE and _serve_first(state, stock) and stock.first_order != NONE:
        if (
            stock.regulated
            and state.sites[stock.site].first_stalled != NONE
            and state.sites[stock.site].throughput < NEVER
        ):
            _stall(state, stock, throughput_cause(state, stock))
            call_to_site(state, stock.site)
        else:
            call_to_serve(state, stock.number)


@inlined
def _serve_first(state: State, stock: Stock) -> bool:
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
    units, why = in_stock(stock, route, order.units), stock.reason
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
