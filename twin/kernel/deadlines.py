"""What happens to a customer's open order when it falls due, and when patience runs out."""

from twin.kernel.agenda import schedule
from twin.kernel.codes import Cause, Due, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.completion import begin_leaving, holdup_of, note_holdup_of_order, ships_complete
from twin.kernel.fulfilment import (
    change_backlog,
    end_part,
    last_chance,
    min_life_of,
    record_lost,
    record_missed,
    schedule_deadline,
)
from twin.kernel.quantities import unreserved
from twin.kernel.reasons import reason_at
from twin.kernel.records import State
from twin.kernel.rerouting import withdraw
from twin.kernel.stocks import usable_units
from twin.kernel.storage import NONE


@inlined
def _reason(state: State, index: int) -> int:
    """If lots that are too old for its customer would fill most of an order, their age did it."""
    order = state.orders[index]
    source = state.stocks[state.routes[order.route].source]
    if order.has_conditions and source.supply == NONE and order.stage == Stage.AT_SOURCE:
        usable = usable_units(state, source, min_life_of(state, order))
        if usable < order.units and 2 * (unreserved(source) - usable) >= order.units:
            return reason_at(Cause.EXPIRY, source.number)
    return holdup_of(state, index)


@compiled
def _fall_due(state: State, index: int) -> None:
    order = state.orders[index]
    if order.overdue:
        return
    change_backlog(state, order, -order.units)
    order.overdue = True
    change_backlog(state, order, order.units)
    line = state.order_lines[order.line]
    record_missed(state, state.routes[order.route], line, order.units, _reason(state, index))


@inlined
def pass_due_moment(state: State, index: int) -> None:
    """The due moment has come for a part that is still open."""
    _fall_due(state, index)
    schedule_deadline(state, index)


@compiled
def lose(state: State, index: int) -> None:
    """The customer gives up what is still open of a part."""
    order = state.orders[index]
    line = state.order_lines[order.line]
    route = state.routes[order.route]
    _fall_due(state, index)
    record_lost(state, route, line, withdraw(state, index))
    end_part(state, line)


@inlined
def _first_to_lapse(state: State, index: int) -> int:
    """The first order in the part's queue, if its patience ends now too. Else the part itself."""
    order = state.orders[index]
    first = state.stocks[state.routes[order.route].source].first_order
    if first == NONE or order.stage != Stage.AT_SOURCE:
        return index
    ahead = state.orders[first]
    if ahead.units == 0 or ahead.line == NONE:
        return index
    has_lapsed = last_chance(state, state.order_lines[ahead.line]) <= state.clock.now
    return first if has_lapsed else index


@compiled
def end_patience(state: State, index: int) -> None:
    """Orders are lost in their turns, since each may let the next ship. A complete one all is."""
    order = state.orders[index]
    first = _first_to_lapse(state, index)
    if first != index:
        schedule(state, state.clock.now, Phase.PATIENCE, 0, Due.PATIENCE_END, index, order.stamp)
    if ships_complete(state, first):
        whole = state.customer_orders[state.order_lines[state.orders[first].line].order]
        note_holdup_of_order(state, whole, first)
        begin_leaving(state, whole, True)
    else:
        lose(state, first)
