"""Places a stock's orders, whether its policy, the plan or a process asks for them."""

from twin.clock import NEVER
from twin.kernel.agenda import next_id
from twin.kernel.codes import TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.laterals import find_loans, take_loans
from twin.kernel.make_or_buy import make_or_buy
from twin.kernel.production import make_on_line
from twin.kernel.quantities import plus
from twin.kernel.records import Route, State, StockState
from twin.kernel.sourcing import order_on_route


@inlined
def _need_by(state: State, stock: StockState) -> int:
    """When supply ordered now is due: with the first waiting order, or when stock runs out."""
    if stock.need_by < NEVER:
        return stock.need_by
    horizon = float(state.clock.horizon)
    cover = horizon
    if stock.demand_rate > 0:
        cover = max(stock.position, 0.0) / stock.demand_rate
    return state.clock.now + int(min(cover, horizon))


@inlined
def _begin_order(state: State, stock: StockState) -> tuple[int, int]:
    """Counts a new order. Returns its id, and when it is due."""
    due = _need_by(state, stock)
    stock.need_by = NEVER
    stock.replenishments += 1
    state.clock.events += 1
    return next_id(state), due


@inlined
def replenish(state: State, stock: StockState, wanted: float) -> None:
    """Orders `wanted` good units from the stock's sources."""
    order_id, due = _begin_order(state, stock)
    before = stock.position
    lent = 0.0
    if stock.on_cycle:
        wanted, lent = _borrow_first(state, stock, wanted, order_id, due)
    if wanted != 0:
        now = state.clock.now
        make_or_buy(state, stock, wanted, order_id, due, now, TraceEvent.STOCK_ORDER, lent)
    stock.ordered += stock.position - before


@compiled
def _borrow_first(
    state: State, stock: StockState, wanted: float, order_id: int, due: int
) -> tuple[float, float]:
    """Returns what lateral routes leave of an order, and how much of that replaces loans."""
    lent = min(stock.lent, wanted)
    stock.lent = 0.0
    borrowed = find_loans(state, stock, wanted, lent, 0.0)
    take_loans(state, stock, order_id, due, state.clock.now, TraceEvent.STOCK_ORDER)
    return plus(wanted, -borrowed), lent


@inlined
def replenish_on_route(state: State, route: Route, units: float) -> None:
    """Orders units, good or not, over one route."""
    stock = state.stocks[route.stock]
    order_id, due = _begin_order(state, stock)
    now = state.clock.now
    before = stock.position
    order_on_route(state, route, units, order_id, due, now, TraceEvent.STOCK_ORDER, 0.0)
    stock.ordered += stock.position - before


@inlined
def replenish_on_line(state: State, index: int, units: float, owed_already: float) -> None:
    """Has a routing start so many units. The components of `owed_already` of them are counted."""
    routing = state.routings[index]
    stock = state.stocks[routing.stock]
    order_id, _ = _begin_order(state, stock)
    before = stock.position
    make_on_line(state, index, units, order_id, state.clock.now, owed_already)
    stock.ordered += stock.position - before
