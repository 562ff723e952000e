"""Places a stock's order with its lines, its routes or both."""

from twin.kernel.backlogs import is_line_full
from twin.kernel.batches import is_unraised
from twin.kernel.codes import Cause, Lottery, Standing, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.handovers import earlier_step
from twin.kernel.line_groups import best_group, follows_step, is_made, made_portion, standing_of
from twin.kernel.lottery import draw_fraction, draw_place, made_product
from twin.kernel.production import draw_planner, make, mean_run_time
from twin.kernel.quantities import TOLERANCE, plus
from twin.kernel.quotas import end_of_priority, first_usable, suits
from twin.kernel.reasons import reason, reason_at
from twin.kernel.receipts import note_holdup
from twin.kernel.records import LineGroup, State, StockState
from twin.kernel.rounding import whole_down, whole_up
from twin.kernel.sourcing import buy, usual_route
from twin.kernel.storage import NONE


@inlined
def make_or_buy(
    state: State,
    stock: StockState,
    wanted: float,
    order_id: int,
    due: int,
    placed: int,
    event: int,
    lent: float,
) -> None:
    """Orders `wanted` good units for a stock, as of the tick `placed`, by no lateral route.

    `lent` of the units replace what the stock has lent.
    """
    if not is_made(stock):
        buy(state, stock, wanted, order_id, due, placed, event, lent)
    elif made_product(state, stock).has_choice:
        _choose(state, stock, wanted, order_id, due, placed, event, lent)
    else:
        group = state.routings[stock.first_routing].group
        make(state, group, wanted, order_id, due, TraceEvent.PRODUCTION_ORDER, 0.0, 0.0)


@compiled
def _choose(
    state: State,
    stock: StockState,
    wanted: float,
    order_id: int,
    due: int,
    placed: int,
    event: int,
    lent: float,
) -> None:
    why, usual_time = _why_not_as_usual(state, stock, wanted)
    group = best_group(state, stock)[0]
    ranking, portion = made_portion(state, stock)
    quota = state.groups[ranking]
    is_shared = 0 < portion < 1
    made = wanted * portion
    if is_shared:
        wanted = whole_up(wanted) if stock.whole else wanted
        made = _part_to_make(state, stock, group, wanted, portion, quota.deficit)
    bought = plus(wanted, -made)

    before = stock.position
    if bought > 0:
        buy(state, stock, bought, order_id, due, placed, event, min(lent, bought))
    after_buying = stock.position
    if made > 0:
        is_rerouted = event == TraceEvent.REROUTED
        as_job = TraceEvent.REROUTED if is_rerouted else TraceEvent.PRODUCTION_ORDER
        replaced = wanted if is_rerouted else 0.0
        make(state, group, made, order_id, due, as_job, replaced, max(lent - bought, 0.0))
    if is_shared:
        # What the parts were raised or cut to counts towards the shares.
        quota.deficit += portion * (stock.position - before) - (stock.position - after_buying)
    if why != NONE:
        _note_detour(state, stock, order_id, placed + usual_time, why)


@inlined
def _part_to_make(
    state: State, stock: StockState, group: int, wanted: float, portion: float, deficit: float
) -> float:
    """Splits an order as routes do, if both parts suit; or gives it whole to one side."""
    exact = wanted * portion
    made = whole_down(exact) if stock.whole else exact
    if made < exact and _lines_have_more_claim(state, stock, deficit, exact - made, 1.0):
        made += 1
    planner = state.routings[draw_planner(state, stock, state.groups[group])]
    if is_unraised(planner, made) and _suits_routes(state, stock, wanted - made):
        return made
    return wanted if _lines_have_more_claim(state, stock, deficit, exact, wanted) else 0.0


@compiled
def _lines_have_more_claim(
    state: State, stock: StockState, deficit: float, due_to_lines: float, units: float
) -> bool:
    """Whether they would be further below their share than the routes, after so many more units."""
    lead = deficit + due_to_lines - units / 2
    if abs(lead) > TOLERANCE * max(units, 1.0):
        return lead > 0
    return draw_fraction(state, stock, Lottery.MAKE_OR_BUY) < 0.5


@inlined
def _suits_routes(state: State, stock: StockState, good: float) -> bool:
    """Any of those of the best priority may get it all."""
    first = first_usable(state, stock.first_route, stock.end_route)
    for index in range(first, end_of_priority(state, first, stock.end_route)):
        route = state.routes[index]
        if route.share > 0 and not route.bypassed and not suits(route, good, stock.whole):
            return False
    return True


@inlined
def _why_not_as_usual(state: State, stock: StockState, wanted: float) -> tuple[int, float]:
    """Why an order passes over its first choice, or NONE; and the time that it would take there."""
    usual = state.groups[made_product(state, stock).first_group]
    if usual.usual_share > 0:
        why = _why_passed_over(state, stock)
        if why != NONE:
            routing = state.routings[draw_planner(state, stock, usual)]
            return why, mean_run_time(state, routing, wanted / routing.mean_yield)
    if usual.usual_share < 1 and stock.first_route < stock.end_route:
        route = usual_route(state, stock)
        if route.bypassed:
            return reason_at(Cause.DISRUPTION, route.source), route.mean_lead_time
    return NONE, 0.0


@inlined
def _why_passed_over(state: State, stock: StockState) -> int:
    """What keeps an order from the first group of one of the stock's steps, or NONE."""
    while True:
        group = state.groups[made_product(state, stock).first_group]
        standing = standing_of(state, group)
        if standing != Standing.OPEN:
            return _reason_on_group(state, stock, group, standing)
        if not follows_step(state, stock):
            return NONE
        stock = earlier_step(state, stock)


@inlined
def _reason_on_group(state: State, stock: StockState, group: LineGroup, standing: int) -> int:
    place = draw_place(state, stock, Lottery.BLAMED_LINE, group.end_routing - group.first_routing)
    routing = state.routings[group.first_routing + place]
    cause = Cause.DISRUPTION.value
    if standing == Standing.FULL:
        is_own = routing.limit == NONE or is_line_full(state, routing)
        cause = Cause.LINE_CAPACITY.value if is_own else Cause.MAX_OUTPUT.value
    return reason(cause, stock.number, routing.line)


@inlined
def _note_detour(state: State, stock: StockState, order_id: int, usually: float, why: int) -> None:
    """The order's new supply is expected when it would `usually` have come, and late for `why`."""
    now = state.clock.now
    index = stock.first_receipt
    while index != NONE:
        index = state.receipts[index].previous
        receipt = state.receipts[index]
        if receipt.id != order_id or receipt.placed != now:
            return
        if receipt.expected > usually + 1:
            note_holdup(receipt, why, receipt.expected - usually)
            receipt.expected = usually
        if index == stock.first_receipt:
            return
