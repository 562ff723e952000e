"""Ships what a stock can of the first order in its queue."""

from twin.kernel.codes import Allocation
from twin.kernel.compiler import compiled, inlined
from twin.kernel.completion import (
    begin_leaving,
    first_not_ready,
    first_past_throughput,
    leave_to_holdup,
    move_on,
    next_to_leave,
    ships_complete,
    throttling_site,
)
from twin.kernel.containers import enqueue, release
from twin.kernel.deadlines import lose
from twin.kernel.docks import put_on_dock
from twin.kernel.fair_share import share_out
from twin.kernel.followups import call_to_review, call_to_serve
from twin.kernel.fulfilment import min_life_of
from twin.kernel.lookahead import fetch_for_queue
from twin.kernel.policies import orders_now
from twin.kernel.quantities import part_of, slack, unreserved
from twin.kernel.queues import leave_queue, wait_aside
from twin.kernel.records import State, StockState
from twin.kernel.short_lines import stop_waiting
from twin.kernel.stalling import use_throughput, wait_for_tomorrow
from twin.kernel.standing import give_back_share, must_stand_aside, stand_aside
from twin.kernel.stocks import usable_units
from twin.kernel.storage import NONE
from twin.kernel.transport import ship


@inlined
def _dispatch(state: State, index: int, units: float, why: int) -> None:
    if state.routes[state.orders[index].route].docked:
        put_on_dock(state, index, units, why)
    else:
        ship(state, index, units, why)


@inlined
def _is_to_be_shared(state: State, stock: StockState) -> bool:
    """Whether several orders wait for a fair share, and there is something to give them."""
    if stock.allocation != Allocation.FAIR_SHARE:
        return False
    first = state.orders[stock.first_order]
    if first.allotted > 0 or first.child == NONE or must_stand_aside(state, first):
        return False
    return unreserved(stock) > slack(stock, 0.0) and not ships_complete(state, stock.first_order)


@compiled
def serve_first(state: State, stock: StockState) -> bool:
    """Returns whether the queue has moved on, so that the next order may be served."""
    if _is_to_be_shared(state, stock):
        share_out(state, stock)
    index = stock.first_order
    order = state.orders[index]
    fetch_for_queue(state, index)
    if must_stand_aside(state, order):
        stand_aside(state, stock, leave_queue(state, stock))
        return True
    if ships_complete(state, index):
        return _serve_complete(state, stock, index)
    if order.allotted > 0:
        return _serve_share(state, stock, index)
    usable = usable_units(state, stock, min_life_of(state, order))
    is_choosy = usable < unreserved(stock)
    _ship_part(state, stock, index, order.units, usable)
    if order.units == 0:
        release(state.orders, leave_queue(state, stock))
        return True
    if order.unowed > 0:
        return _lose_unless_supplied(state, stock, index)
    if is_choosy and not stock.stalled:
        # The others may take the lots that are too old for this one.
        wait_aside(state, stock, leave_queue(state, stock))
        return True
    return False


@inlined
def _ship_part(state: State, stock: StockState, index: int, wanted: float, usable: float) -> float:
    """Ships as much as stock and throughput allow. Returns the units that throughput held back."""
    route = state.routes[state.orders[index].route]
    in_stock = part_of(stock, route, wanted, usable)
    why = stock.reason
    units = in_stock
    if units > 0 and stock.regulated and not route.docked:
        units = use_throughput(state, stock, route, in_stock)
    if units > 0:
        _dispatch(state, index, units, why)
    return in_stock - units


@inlined
def _lose_unless_supplied(state: State, stock: StockState, index: int) -> bool:
    """What can't wait is lost now, unless the stock's review may yet bring it at once."""
    if stock.supplied_at_once and orders_now(state, stock):
        call_to_review(state, stock.number)
        return False
    if state.orders[index].unowed < state.orders[index].units:
        return False
    lose(state, index)
    return True


@compiled
def _serve_share(state: State, stock: StockState, index: int) -> bool:
    """The order then goes back to its own turn, unless its share waits for throughput."""
    order = state.orders[index]
    share = min(order.allotted, order.units)
    usable = usable_units(state, stock, min_life_of(state, order))
    held_back = _ship_part(state, stock, index, share, usable)
    if held_back > 0 and order.unowed == 0:
        order.allotted = held_back
        return False
    leave_queue(state, stock)
    if order.units == 0:
        release(state.orders, index)
    elif held_back > 0:
        order.dormant = True
        lose(state, index)
    else:
        give_back_share(state, stock, order)
        stock.first_order = enqueue(state.orders, stock.first_order, index)
    return True


@compiled
def _serve_complete(state: State, stock: StockState, index: int) -> bool:
    whole = state.customer_orders[state.order_lines[state.orders[index].line].order]
    site = throttling_site(state, state.orders[index])
    if site != NONE and state.sites[site].exhausted:
        # Without a look at the order, which each of its lines would otherwise take.
        wait_for_tomorrow(state, stock)
        return False
    holdup, lacks_goods = first_not_ready(state, whole)
    if holdup == NONE:
        holdup = first_past_throughput(state, whole)
        if holdup != NONE and throttling_site(state, state.orders[holdup]) == site:
            wait_for_tomorrow(state, stock)
            return False
    if holdup == NONE:
        begin_leaving(state, whole, False)
        return True
    leave_to_holdup(state, leave_queue(state, stock), holdup, lacks_goods)
    return True


@compiled
def take_next_of_complete(state: State) -> None:
    """Ships, or loses, one more line of the complete order that is leaving."""
    index = next_to_leave(state)
    if index != NONE and state.clock.loses_complete:
        lose(state, index)
    elif index != NONE:
        _ship_line(state, index)
    move_on(state)


@inlined
def _ship_line(state: State, index: int) -> None:
    """The whole order was found to fit within the throughput."""
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    if order.is_short:
        stop_waiting(state, source, index)
    if not route.docked:
        state.sites[source.site].used += order.units * source.load
    _dispatch(state, index, order.units, source.reason)
    if order.dormant:
        release(state.orders, index)
    else:
        call_to_serve(state, source.number)
