"""Keeps the jobs that are short of a component, and finds the first that the stock now covers.

Each line has a tree for each of its components, with a leaf for each routing that uses it. Node 1
is the root, and node n has the children 2n and 2n + 1. So a receipt costs a few steps, however many
products wait for it.
"""

from twin.kernel.causes import as_component
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import set_level
from twin.kernel.quantities import covers
from twin.kernel.records import ComponentShortage, ComponentUser, Routing, State
from twin.kernel.storage import NONE


@inlined
def _is_earlier(one: ComponentShortage, other: ComponentShortage) -> bool:
    if other.routing == NONE:
        return True
    return one.routing != NONE and (one.key, one.serial) < (other.key, other.serial)


@compiled
def _pass_up(state: State, user: ComponentUser, node: int) -> None:
    """Brings the nodes above one that has changed up to date."""
    while node > 1:
        one = state.shortages[user.tree + node]
        sibling = state.shortages[user.tree + (node ^ 1)]
        node >>= 1
        parent = user.tree + node
        state.shortages[parent] = one if _is_earlier(one, sibling) else sibling
        if one.routing != NONE and sibling.routing != NONE:
            state.shortages[parent].least_units = min(one.least_units, sibling.least_units)


@compiled
def note_shortage(state: State, index: int, units: float) -> None:
    """The routing's next job needs so many units of the component that it has just checked."""
    routing = state.routings[index]
    use = state.uses[routing.first_use + routing.checked]
    user = state.users[use.user]
    shortage = state.shortages[user.tree + use.leaf]
    shortage.routing = index
    shortage.key = routing.key
    shortage.serial = routing.serial
    shortage.units = units
    shortage.least_units = units
    _pass_up(state, user, use.leaf)
    routing.short_of = user.component
    state.lines[routing.line].shortages += 1
    state.stocks[user.component].awaited += 1
    set_level(routing.starved, state.clock.now, 1.0)


@compiled
def clear_shortage(state: State, routing: Routing) -> None:
    """The routing waits for its component no longer."""
    use = state.uses[routing.first_use + routing.checked]
    line = state.lines[routing.line]
    user = state.users[use.user]
    component = state.stocks[routing.short_of]
    state.shortages[user.tree + use.leaf].routing = NONE
    _pass_up(state, user, use.leaf)
    routing.short_of = NONE
    line.shortages -= 1
    component.awaited -= 1
    routing.starved_by = line.starved_by = as_component(component.reason, component.number)
    set_level(routing.starved, state.clock.now, 0.0)


@compiled
def first_covered(state: State, user: ComponentUser) -> int:
    """The routing whose turn comes first, of those whose need the stock covers; else NONE."""
    stock = state.stocks[user.component]
    best = state.shortages[user.tree]  # Node 0 is always empty.
    node = 1
    while node > 0:
        shortage = state.shortages[user.tree + node]
        has_covered = shortage.routing != NONE and covers(stock, shortage.least_units)
        if has_covered and _is_earlier(shortage, best):
            if not covers(stock, shortage.units):
                node *= 2
                continue
            best = shortage
        node = _next_branch(node)
    return best.routing


@inlined
def _next_branch(node: int) -> int:
    """Where a walk through the tree goes on, leaving out what is under the node; 0 at its end."""
    while node & 1:
        node >>= 1
    return node + 1 if node > 0 else 0
