"""Has a stock borrow over its lateral routes, which give only what their sources can spare.

A *loan* leaves its source, or goes on the dock, as it is placed, so it never waits in a queue. What
a stock has lent it never borrows back, nor do those on its cycle that it reorders from. So only
demand sets off loans, and goods can't go round for ever.
"""

from twin.kernel.availability import (
    is_available,
    offer_of,
    spare_units,
    stop_weighing,
    take_offers,
)
from twin.kernel.codes import Cause, Sourcing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import release
from twin.kernel.docks import put_on_dock
from twin.kernel.line_groups import makes_before
from twin.kernel.merits import best_route, seeks_best
from twin.kernel.quantities import SMALLEST_ORDER, headroom, plus
from twin.kernel.queues import set_key
from twin.kernel.quotas import end_of_priority, first_usable, next_part
from twin.kernel.reasons import reason_at
from twin.kernel.records import Route, State, StockState
from twin.kernel.sourcing import new_stock_order, note_lateness, usual_route
from twin.kernel.stocks import note_loss, owe
from twin.kernel.storage import NONE
from twin.kernel.transport import ship


@inlined
def _comes_before(stock: StockState, route: Route, lateral: Route) -> bool:
    """Whether one of the stock's other routes is asked before a lateral one."""
    is_ahead = route.priority < lateral.priority or seeks_best(stock.sourcing)
    return is_ahead and not route.bypassed


@compiled
def may_ask(state: State, stock: StockState, lateral: Route) -> bool:
    """Whether an order may get past the sources before this one. No supplier or line runs out."""
    if makes_before(state, stock, lateral.priority):
        return False
    takes_first_usable = stock.sourcing == Sourcing.PRIORITY or stock.sourcing >= Sourcing.CLOSEST
    for index in range(stock.first_route, stock.end_route):
        route = state.routes[index]
        is_purchase = state.stocks[route.source].supply != NONE
        ends_search = takes_first_usable or (is_purchase and route.priority < lateral.priority)
        if ends_search and _comes_before(stock, route, lateral):
            return False
    return True


@inlined
def _left_for(state: State, stock: StockState, lateral: Route, wanted: float) -> tuple[float, bool]:
    """What the routes before a lateral one leave to it, and whether it must give all or nothing."""
    only_whole = False
    for index in range(stock.first_route, stock.end_route):
        route = state.routes[index]
        if wanted == 0 or not _comes_before(stock, route, lateral):
            continue
        if stock.sourcing == Sourcing.SPLIT:
            units = offer_of(state, route, wanted, wanted + route.multiple)
            state.stocks[route.source].wanted += units
            wanted = plus(wanted, -units)
        elif _is_preferred(state, stock, route, lateral, wanted):
            wanted = 0.0
        else:
            only_whole = True
    stop_weighing(state, stock.first_route, stock.end_route)
    return wanted, only_whole


@inlined
def _is_preferred(
    state: State, stock: StockState, route: Route, lateral: Route, wanted: float
) -> bool:
    if stock.sourcing == Sourcing.AVAILABLE:
        return is_available(state, route, wanted)
    lead = spare_units(state, lateral) - spare_units(state, route)
    return not route.shut and lead < SMALLEST_ORDER


@inlined
def _lenders(state: State, stock: StockState) -> tuple[int, int]:
    """The span of the lateral routes that an order may take."""
    if stock.sourcing != Sourcing.MOST_STOCK:
        return stock.end_route, stock.end_lateral
    route = best_route(state, stock.end_route, stock.end_lateral, stock.sourcing)
    return (0, 0) if route == NONE else (route, route + 1)


@compiled
def find_loans(
    state: State, stock: StockState, units: float, lent: float, replaced: float
) -> float:
    """Sets what is `offered` on each of the stock's lateral routes, and returns the sum.

    Args:
        state: The replication.
        stock: The stock that orders.
        units: The good units of its order.
        lent: Those of them that replace loans. Not even a multiple may raise a loan into them.
        replaced: The units of its position that the order is to take the place of.
    """
    wanted = plus(units, -lent)
    room = headroom(stock) + replaced
    if lent > 0:
        room = min(room, wanted)
    first, end = _lenders(state, stock)
    found = 0.0
    left = wanted
    start = first_usable(state, first, end)
    while start < end and left >= SMALLEST_ORDER and may_ask(state, stock, state.routes[start]):
        stop = end_of_priority(state, start, end)
        asked, only_whole = _left_for(state, stock, state.routes[start], left)
        found += take_offers(state, start, stop, asked, room - found, only_whole)
        left = plus(wanted, -found)
        start = first_usable(state, stop, end)
    stop_weighing(state, first, end)
    stock.has_stranded |= left > 0
    return found


@inlined
def decline_loans(state: State, stock: StockState) -> None:
    """Forgets what `find_loans` found."""
    for index in range(stock.end_route, stock.end_lateral):
        state.routes[index].offered = 0.0


@compiled
def take_loans(
    state: State, stock: StockState, order_id: int, due: int, placed: int, event: int
) -> None:
    """Orders what `find_loans` found, as of the tick `placed`."""
    for index in range(stock.end_route, stock.end_lateral):
        state.routes[index].part = state.routes[index].offered
    decline_loans(state, stock)
    usual = usual_route(state, stock)
    index = next_part(state, stock.end_route, stock.end_lateral)
    while index != NONE:
        route = state.routes[index]
        loan = new_stock_order(state, route, route.part, order_id, due, placed, event)
        route.part = 0.0
        note_lateness(state, state.receipts[state.orders[loan].receipt], usual, route, placed)
        _lend(state, loan, usual, order_id, due)
        index = next_part(state, stock.end_route, stock.end_lateral)


@inlined
def _lend(state: State, index: int, usual: Route, order_id: int, due: int) -> None:
    order = state.orders[index]
    route = state.routes[order.route]
    source = state.stocks[route.source]
    order.is_loan = True
    set_key(state, source, order)
    owe(state, source, order.units, order_id, due)
    if usual.bypassed:
        # If the source runs short for it, that is the disruption's doing.
        note_loss(state, source, order.units, reason_at(Cause.DISRUPTION, usual.source))
    why = reason_at(Cause.POLICY, source.number)
    if route.docked:
        put_on_dock(state, index, order.units, why)
    else:
        ship(state, index, order.units, why)
    release(state.orders, index)
