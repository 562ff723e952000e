"""Keeps the jobs that lack a component, and finds the first of them that the stock now covers.

Each line has a tree for each of its components, with a leaf for each routing that uses it. Node 1 is the root, and node
n has the children 2n and 2n + 1. So a receipt costs a few steps, however many products wait for it.
"""

from twin.kernel.causes import as_component
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import set_level
from twin.kernel.records import Lack, Routing, State, User
from twin.kernel.stocks import covers
from twin.kernel.storage import NONE


@inlined
def _is_earlier(one: Lack, other: Lack) -> bool:
    return other.routing == NONE or (
        one.routing != NONE and (one.key, one.serial) < (other.key, other.serial)
    )


@compiled
def _pass_up(state: State, user: User, node: int) -> None:
    while node > 1:
        one, other = state.lacks[user.tree + node], state.lacks[user.tree + (node ^ 1)]
        node >>= 1
        state.lacks[user.tree + node] = one if _is_earlier(one, other) else other
        if one.routing != NONE and other.routing != NONE:
            state.lacks[user.tree + node].least_units = min(one.least_units, other.least_units)


@compiled
def note_lack(state: State, index: int, units: float) -> None:
    """The routing's next job lacks so many units of the component that it has just checked."""
    routing = state.routings[index]
    use = state.uses[routing.first_use + routing.checked]
    user = state.users[use.user]
    lack = state.lacks[user.tree + use.leaf]
    lack.routing, lack.key, lack.serial, lack.units, lack.least_units = (
        index,
        routing.key,
        routing.serial,
        units,
        units,
    )
    _pass_up(state, user, use.leaf)
    routing.lacking = user.component
    state.lines[routing.line].lacks += 1
    state.stocks[user.component].awaited += 1
    set_level(routing.starved, state.clock.now, 1.0)


@compiled
def clear_lack(state: State, routing: Routing) -> None:
    use, line = state.uses[routing.first_use + routing.checked], state.lines[routing.line]
    user, component = state.users[use.user], state.stocks[routing.lacking]
    state.lacks[user.tree + use.leaf].routing = NONE
    _pass_up(state, user, use.leaf)
    routing.lacking = NONE
    line.lacks -= 1
    component.awaited -= 1
    routing.starved_by = line.starved_by = as_component(component.reason, component.number)
    set_level(routing.starved, state.clock.now, 0.0)


@compiled
def first_covered(state: State, user: User) -> int:
    """The routing whose turn comes first, of those whose lack the stock covers; NONE if there is none."""
    # Node 0 is always empty.
    stock, best, node = state.stocks[user.component], 0, 1
    while node > 0:
        lack = state.lacks[user.tree + node]
        if (
            lack.routing != NONE
            and covers(stock, lack.least_units)
            and _is_earlier(lack, state.lacks[user.tree + best])
        ):
            if not covers(stock, lack.units):
                node *= 2
                continue
            best = node
        while node & 1:
            node >>= 1
        node += node > 0
    return state.lacks[user.tree + best].routing
