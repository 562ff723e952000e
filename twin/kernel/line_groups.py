"""Ranks a stock's groups of lines with each other, and with its routes.

A group is passed over while disruptions have shut all its lines, or those that are left are full.
"""

from twin.kernel.backlogs import is_line_full, is_site_full
from twin.kernel.codes import Standing
from twin.kernel.compiler import compiled, inlined
from twin.kernel.handovers import earlier_step
from twin.kernel.lottery import made_product
from twin.kernel.quantities import TOLERANCE
from twin.kernel.quotas import first_usable
from twin.kernel.records import LineGroup, Routing, State, StockState
from twin.kernel.storage import NONE


@inlined
def is_made(stock: StockState) -> bool:
    """Whether the stock has a routing."""
    return stock.first_routing < stock.end_routing


@inlined
def follows_step(state: State, stock: StockState) -> bool:
    """Whether a stock that is made takes the output of an earlier step."""
    return state.routings[stock.first_routing].after_step


@inlined
def _standing_of_line(state: State, routing: Routing) -> int:
    line = state.lines[routing.line]
    if routing.speed == 0 or line.speed == 0:
        return Standing.SHUT.value
    if line.crew != NONE and line.crew_size > state.crews[line.crew].people * (1 + TOLERANCE):
        return Standing.SHUT.value
    if is_line_full(state, routing) or is_site_full(state, routing):
        return Standing.FULL.value
    return Standing.OPEN.value


@compiled
def standing_of(state: State, group: LineGroup) -> int:
    """The best Standing of its lines that ever open. A shut site could receive nothing instead."""
    if state.stocks[state.routings[group.first_routing].stock].shut:
        return Standing.OPEN.value
    best = NONE
    for index in range(group.first_routing, group.end_routing):
        routing = state.routings[index]
        if state.lines[routing.line].open_share > 0:
            standing = _standing_of_line(state, routing)
            best = standing if best == NONE else min(best, standing)
    return Standing.OPEN.value if best == NONE else best


@compiled
def best_group(state: State, stock: StockState) -> tuple[int, int]:
    """The first of the stock's groups with the best Standing, and that."""
    made = made_product(state, stock)
    chosen = int(made.first_group)
    best = standing_of(state, state.groups[chosen])
    for index in range(made.first_group + 1, made.end_group):
        if best == Standing.OPEN:
            break
        standing = standing_of(state, state.groups[index])
        if standing < best:
            chosen = index
            best = standing
    return chosen, best


@compiled
def rank_of_making(state: State, stock: StockState) -> tuple[int, int]:
    """Of the best group of each step: the one with the worst priority, and the worst Standing."""
    ranking, worst = best_group(state, stock)
    while follows_step(state, stock):
        stock = earlier_step(state, stock)
        index, standing = best_group(state, stock)
        worst = max(worst, standing)
        if state.groups[index].priority > state.groups[ranking].priority:
            ranking = index
    return ranking, worst


@inlined
def can_make(state: State, stock: StockState) -> bool:
    """Whether each of the stock's steps has a line that isn't shut."""
    return is_made(stock) and rank_of_making(state, stock)[1] != Standing.SHUT


@inlined
def can_buy(state: State, stock: StockState) -> bool:
    """Whether the stock has a route that is neither bypassed nor lateral."""
    return first_usable(state, stock.first_route, stock.end_route) < stock.end_route


@inlined
def makes_before(state: State, stock: StockState, priority: float) -> bool:
    """Whether the stock's lines take an order before it gets past this priority."""
    if not is_made(stock):
        return False
    ranking, standing = rank_of_making(state, stock)
    return standing == Standing.OPEN and state.groups[ranking].priority <= priority


@compiled
def made_portion(state: State, stock: StockState) -> tuple[int, float]:
    """The group that ranks against the stock's routes, and the share of an order to make now."""
    ranking, standing = rank_of_making(state, stock)
    if stock.first_route == stock.end_route:
        return ranking, 1.0
    group = state.groups[ranking]
    first = first_usable(state, stock.first_route, stock.end_route)
    if first == stock.end_route:
        waits_for_route = state.routes[stock.first_route].priority < group.priority
        return ranking, 0.0 if standing == Standing.SHUT and waits_for_route else 1.0
    priority = state.routes[first].priority
    if standing != Standing.OPEN or priority < group.priority:
        return ranking, 0.0
    if priority > group.priority:
        return ranking, 1.0
    shares = group.share
    for index in range(first, stock.end_route):
        route = state.routes[index]
        if route.priority == priority and not route.bypassed:
            shares += route.share
    return ranking, group.share / shares if shares > 0 else 0.5
