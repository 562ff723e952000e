"""Divides an order among the routes of one priority, so that over a run each gets its share."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import TOLERANCE, order_size
from twin.kernel.records import Route, State
from twin.kernel.rounding import whole_down, whole_up
from twin.kernel.storage import NONE
from twin.kernel.ties import draw_for


@inlined
def first_usable(state: State, first: int, end: int) -> int:
    """The first of a buyer's routes that isn't bypassed, or `end`."""
    while first < end and state.routes[first].bypassed:
        first += 1
    return first


@inlined
def end_of_priority(state: State, first: int, end: int) -> int:
    """Where the routes end that have the priority of the `first`."""
    stop = first
    while stop < end and state.routes[stop].priority == state.routes[first].priority:
        stop += 1
    return stop


@inlined
def set_portions(state: State, first: int, end: int, must_wait: bool) -> None:
    """Sets the `portion` of each route in a span: by `share`, or evenly if none has one.

    A bypassed route gets nothing, unless the order `must_wait` because all routes are bypassed.
    """
    shares = 0.0
    usable = 0.0
    for index in range(first, end):
        route = state.routes[index]
        route.portion = 1.0 if must_wait or not route.bypassed else 0.0
        route.part = 0.0
        shares += route.portion * route.share
        usable += route.portion
    for index in range(first, end):
        route = state.routes[index]
        route.portion *= route.share / shares if shares > 0 else 1 / usable


@compiled
def has_more_claim(state: State, route: Route, other: Route, units: float) -> bool:
    """Whether a route would be further below its share than another, after so many more units."""
    deficit = route.deficit + units * route.portion
    others = other.deficit + units * other.portion
    if abs(deficit - others) > TOLERANCE * max(units, abs(deficit), 1.0):
        return deficit > others
    return draw_for(state, route.names) < draw_for(state, other.names)


@compiled
def _furthest_below(state: State, first: int, end: int, units: float) -> int:
    best = NONE
    for index in range(first, end):
        route = state.routes[index]
        if route.portion == 0:
            continue
        if best == NONE or has_more_claim(state, route, state.routes[best], units):
            best = index
    return best


@compiled
def give_whole(state: State, first: int, end: int, taker: int, units: float) -> None:
    """Gives one route of a span all the units. What it raises them to counts towards its share."""
    route = state.routes[taker]
    good = order_size(route, units / route.mean_yield) * route.mean_yield
    for index in range(first, end):
        other = state.routes[index]
        other.deficit += good * other.portion
    route.deficit -= good
    route.part = units


@inlined
def suits(route: Route, part: float, is_whole: bool) -> bool:
    """Whether a part of an order meets the route's minimum and its multiple as it is."""
    units = part / route.mean_yield
    if is_whole:
        units = whole_up(units)
    return units == 0 or order_size(route, units) <= units * (1 + TOLERANCE)


@inlined
def _split(state: State, first: int, end: int, units: float, is_whole: bool) -> None:
    """Whole parts round down, and each unit left goes to the route furthest below its share."""
    left = units
    for index in range(first, end):
        route = state.routes[index]
        exact = units * route.portion
        route.part = whole_down(exact) if is_whole else exact
        route.deficit += exact - route.part
        left -= route.part
    while is_whole and left >= 1:
        route = state.routes[_furthest_below(state, first, end, 0.0)]
        route.part += 1
        route.deficit -= 1
        left -= 1


@inlined
def _undo_split(state: State, first: int, end: int, units: float) -> None:
    for index in range(first, end):
        route = state.routes[index]
        route.deficit -= units * route.portion - route.part
        route.part = 0.0


@compiled
def divide(state: State, first: int, end: int, units: float, may_split: bool) -> None:
    """Sets the `part` of each route in a span that has its portions."""
    is_whole = state.stocks[state.routes[first].source].whole
    if may_split:
        to_split = whole_up(units) if is_whole else units
        _split(state, first, end, to_split, is_whole)
        all_suit = True
        for index in range(first, end):
            all_suit &= suits(state.routes[index], state.routes[index].part, is_whole)
        if all_suit:
            return
        _undo_split(state, first, end, to_split)
    give_whole(state, first, end, _furthest_below(state, first, end, units), units)


@inlined
def next_part(state: State, first: int, end: int) -> int:
    """A route of the span whose `part` is still to place, or NONE. They come in a drawn order."""
    best = NONE
    for index in range(first, end):
        route = state.routes[index]
        if route.part == 0:
            continue
        if best == NONE or draw_for(state, route.names) < draw_for(state, state.routes[best].names):
            best = index
    return best
