"""Keeps track of which components hold a product's jobs up, so that they share the blame.

While a job waits, those are all that are short. Afterwards, they are those that came last.
"""

from twin.kernel.codes import Cause
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import has_enough
from twin.kernel.reasons import (
    COMPONENTS_LATE,
    COMPONENTS_SHORT,
    SHORT_COMPONENT,
    cause_of,
    reason_at,
    stock_of,
)
from twin.kernel.records import State, StockState
from twin.kernel.storage import NONE


@inlined
def mark_short_components(state: State, stock: StockState, units: float) -> int:
    """Marks and counts those that a batch of `units` lacks. If none, the last marks stay."""
    first_short = stock.first_need
    while first_short < stock.end_need and not _lacks(state, first_short, units):
        first_short += 1
    if first_short == stock.end_need:
        return 0
    count = 0
    for need in range(stock.first_need, stock.end_need):
        is_short = need >= first_short and _lacks(state, need, units)
        state.holdups[need].is_short = is_short
        count += is_short
    return count


@inlined
def _lacks(state: State, need: int, units: float) -> bool:
    component = state.stocks[state.needs[need].component]
    return not has_enough(component, units * state.needs[need].quantity)


@compiled
def end_of_wait(state: State, stock: StockState, awaited: int) -> int:
    """The reason for a wait for the need `awaited`, and for any that have come with it."""
    count = 0
    for need in range(stock.first_need, stock.end_need):
        count += need == awaited or _has_just_come(state, need)
    if count == 1:
        return _why_late(state, awaited)
    for need in range(stock.first_need, stock.end_need):
        came_last = need == awaited or _has_just_come(state, need)
        state.holdups[need].reason = _why_late(state, need) if came_last else NONE
    return reason_at(COMPONENTS_LATE, stock.number)


@inlined
def _has_just_come(state: State, need: int) -> bool:
    component = state.stocks[state.needs[need].component]
    return state.holdups[need].is_short and component.on_hand.since == state.clock.now


@inlined
def _why_late(state: State, need: int) -> int:
    """To the job that waits for it, a component that is stocked too low is a missing component."""
    component = state.stocks[state.needs[need].component]
    if component.reason == reason_at(Cause.POLICY, component.number):
        return reason_at(Cause.COMPONENT, component.number)
    return component.reason


@inlined
def is_fork(why: int) -> bool:
    """Whether the reason stands for some components of its stock."""
    return cause_of(why) == COMPONENTS_SHORT or cause_of(why) == COMPONENTS_LATE


@inlined
def _is_branch(state: State, fork: int, need: int) -> bool:
    if cause_of(fork) == COMPONENTS_SHORT:
        return state.holdups[need].is_short
    return state.holdups[need].reason != NONE


@compiled
def count_branches(state: State, fork: int) -> int:
    """How many components the fork stands for."""
    stock = state.stocks[stock_of(fork)]
    count = 0
    for need in range(stock.first_need, stock.end_need):
        count += _is_branch(state, fork, need)
    return count


@compiled
def need_of_branch(state: State, fork: int, branch: int) -> int:
    """The row of `needs` of one of those components, counted from 0."""
    need = state.stocks[stock_of(fork)].first_need - 1
    while branch >= 0:
        need += 1
        branch -= _is_branch(state, fork, need)
    return need


@inlined
def reason_of_branch(state: State, fork: int, branch: int) -> int:
    """Why that component is short, or was late."""
    need = need_of_branch(state, fork, branch)
    if cause_of(fork) == COMPONENTS_SHORT:
        return reason_at(SHORT_COMPONENT, state.needs[need].component)
    return state.holdups[need].reason
