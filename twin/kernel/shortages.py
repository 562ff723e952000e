"""Keeps the jobs that are short of a component, and finds the first that the stock now covers.

Each line has a tree for each of its components, with a leaf for each routing that uses it. Node 1
is the root, and node n has the children 2n and 2n + 1. So a receipt costs a few steps, however many
products wait for it.
"""

from twin.kernel.codes import Lottery
from twin.kernel.compiler import compiled, inlined
from twin.kernel.component_causes import end_of_wait, mark_short_components, need_of_branch
from twin.kernel.components import has_enough
from twin.kernel.handovers import earlier_step
from twin.kernel.levels import set_level
from twin.kernel.lottery import draw_place, made_product
from twin.kernel.reasons import COMPONENTS_SHORT, reason_at
from twin.kernel.records import ComponentShortage, ComponentUser, MadeProduct, Routing, State
from twin.kernel.storage import NONE


@inlined
def _is_earlier(one: ComponentShortage, other: ComponentShortage) -> bool:
    if other.routing == NONE:
        return True
    if one.routing == NONE:
        return False
    return (one.key, one.serial, one.draw) < (other.key, other.serial, other.draw)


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
def check_components(state: State, index: int) -> bool:
    """Whether the routing's next batch has all its components. If not, it waits for a drawn one.

    The last to come of n is then found in about log n looks. A job whose units are still at an
    earlier step waits for those first. It hasn't reached the line, and so doesn't starve it.
    """
    routing = state.routings[index]
    stock = state.stocks[routing.stock]
    if routing.after_step and not has_enough(earlier_step(state, stock), routing.next_units):
        routing.awaited = 0
        _note_shortage(state, index, routing.next_units)
        return False
    count = mark_short_components(state, stock, routing.next_units)
    if count == 0:
        return True
    branch = draw_place(state, stock, Lottery.AWAITED_COMPONENT, count)
    need = need_of_branch(state, reason_at(COMPONENTS_SHORT, stock.number), branch)
    routing.awaited = need - stock.first_need
    _note_shortage(state, index, routing.next_units * state.needs[need].quantity)
    state.lines[routing.line].shortages += 1
    _count_routings_short(state, state.made[routing.made], 1)
    made_product(state, stock).short_batch = routing.next_units
    return False


@inlined
def _note_shortage(state: State, index: int, units: float) -> None:
    """The routing's next job needs so many units of the component that it awaits."""
    routing = state.routings[index]
    use = state.uses[routing.first_use + routing.awaited]
    user = state.users[use.user]
    shortage = state.shortages[user.tree + use.leaf]
    shortage.routing = index
    shortage.key = routing.key
    shortage.serial = routing.serial
    shortage.draw = routing.draw
    shortage.units = units
    shortage.least_units = units
    _pass_up(state, user, use.leaf)
    routing.short_of = user.component
    state.stocks[user.component].awaited += 1


@inlined
def _count_routings_short(state: State, made: MadeProduct, change: int) -> None:
    made.routings_short += change
    set_level(made.starved, state.clock.now, 1.0 if made.routings_short > 0 else 0.0)


@compiled
def clear_shortage(state: State, routing: Routing) -> None:
    """The routing waits for its component no longer."""
    use = state.uses[routing.first_use + routing.awaited]
    line = state.lines[routing.line]
    user = state.users[use.user]
    component = state.stocks[routing.short_of]
    state.shortages[user.tree + use.leaf].routing = NONE
    _pass_up(state, user, use.leaf)
    routing.short_of = NONE
    component.awaited -= 1
    if routing.after_step and routing.awaited == 0:
        return
    line.shortages -= 1
    stock = state.stocks[routing.stock]
    made = state.made[routing.made]
    made.starved_by = end_of_wait(state, stock, stock.first_need + routing.awaited)
    line.starved_by = made.starved_by
    _count_routings_short(state, made, -1)


@compiled
def first_covered(state: State, user: ComponentUser) -> int:
    """The routing whose turn comes first, of those whose need the stock covers; else NONE."""
    stock = state.stocks[user.component]
    best = state.shortages[user.tree]  # Node 0 is always empty.
    node = 1
    while node > 0:
        shortage = state.shortages[user.tree + node]
        has_covered = shortage.routing != NONE and has_enough(stock, shortage.least_units)
        if has_covered and _is_earlier(shortage, best):
            if not has_enough(stock, shortage.units):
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
