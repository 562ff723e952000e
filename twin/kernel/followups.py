"""What the present event has left to do.

Reviews and lines are *tasks*, each with a fixed turn: the reviews from the customers upstream, then the lines, which so
see every job of the moment. A tree of bits holds the turns that wait. Word 1 is its root, and bit b of word n stands
for word 32n + b, or from `first_leaf` on for a turn.
"""

from twin.kernel.addresses import lowest_bit
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import State

FAN_BITS = 5
_BIT = (1 << FAN_BITS) - 1


@inlined
def call_to_serve(state: State, index: int) -> None:
    if not state.stocks[index].to_serve:
        state.stocks[index].to_serve = True
        state.servings[state.clock.servings] = index
        state.clock.servings += 1


@compiled
def call_to_site(state: State, index: int) -> None:
    """Sites share the stocks' list, as negative numbers."""
    if not state.sites[index].to_serve:
        state.sites[index].to_serve = True
        state.servings[state.clock.servings] = ~index
        state.clock.servings += 1


@compiled
def notify(state: State, alert: int, subject: int) -> None:
    notice = state.notices[state.clock.notices]
    notice.alert, notice.subject = alert, subject
    state.clock.notices += 1


@compiled
def call_to_review(state: State, index: int) -> None:
    stock = state.stocks[index]
    if not stock.to_review:
        stock.to_review = True
        _add_task(state, stock.rank)


@compiled
def call_to_start(state: State, line: int) -> None:
    """Lines that share a crew are looked at together, under the first of them."""
    state.lines[line].asked = False
    index = state.lines[line].leader
    if not state.lines[index].to_start:
        state.lines[index].to_start = True
        _add_task(state, state.counts.stocks + index)


@inlined
def call_to_recheck(state: State, index: int) -> None:
    user = state.users[index]
    if not user.to_recheck:
        line = state.lines[user.line]
        user.to_recheck, user.next_to_recheck, line.first_to_recheck = (
            True,
            line.first_to_recheck,
            index,
        )


@inlined
def _add_task(state: State, turn: int) -> None:
    clock = state.clock
    clock.first_task = turn if clock.tasks == 0 else min(turn, clock.first_task)
    clock.tasks += 1
    node, before = int(clock.first_leaf + turn), 0
    while node > 1 and before == 0:
        before = state.tasks[node >> FAN_BITS]
        state.tasks[node >> FAN_BITS] = before | 1 << (node & _BIT)
        node >>= FAN_BITS


@inlined
def drop_first_task(state: State) -> None:
    clock = state.clock
    clock.tasks -= 1
    node, left = int(clock.first_leaf + clock.first_task), 0
    while node > 1 and left == 0:
        node >>= FAN_BITS
        left = state.tasks[node] = state.tasks[node] & (state.tasks[node] - 1)
    while left != 0 and node < clock.first_leaf:
        node = (node << FAN_BITS) + lowest_bit(state.tasks[node])
    clock.first_task = node - clock.first_leaf
