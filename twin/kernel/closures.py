"""Shuts routes and opens them again. One that chooses a mode is shut while all its modes are."""

from twin.kernel.agenda import next_serial, schedule
from twin.kernel.codes import Cause, Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.docks import call_to_load, undock_route
from twin.kernel.followups import call_to_revisit, call_to_serve
from twin.kernel.modes import chooser_of, state_of_modes
from twin.kernel.queues import rejoin_queue
from twin.kernel.reasons import on_lane, reason
from twin.kernel.records import Route, State
from twin.kernel.rerouting import revisit_other_routes
from twin.kernel.storage import NONE


@compiled
def set_route_shut(state: State, route: Route, shut: bool) -> None:
    """Shuts a route that carries goods, or opens it."""
    if shut == route.shut:
        return
    _set_shut(state, route, shut)
    if shut and route.switch_after == 0:
        _pass_over(state, route)
    elif shut:
        tick = state.clock.now + route.switch_after
        stamp = route.shut_stamp
        schedule(state, tick, Phase.DISRUPTION, route.source, Due.SWITCH, route.number, stamp)
    if route.is_mode:
        _follow_modes(state, chooser_of(state, route))


@compiled
def bypass(state: State, route: Route) -> None:
    """A route has been shut for its `switch_after`."""
    _pass_over(state, route)
    if route.is_mode:
        _follow_modes(state, chooser_of(state, route))


@compiled
def _pass_over(state: State, route: Route) -> None:
    """From now on orders pass the route over, and those that wait on it look for another."""
    route.bypassed = True
    state.clock.bypassed += 1
    call_to_revisit(state, route)


@compiled
def _follow_modes(state: State, chooser: Route) -> None:
    are_shut, are_bypassed = state_of_modes(state, chooser)
    if are_shut != chooser.shut:
        _set_shut(state, chooser, are_shut)
    if are_bypassed and not chooser.bypassed:
        _pass_over(state, chooser)
    if state.lanes[chooser.lane].first_docked != NONE:
        call_to_load(state, chooser.lane)


@compiled
def _set_shut(state: State, route: Route, shut: bool) -> None:
    route.shut = shut
    route.direct = route.plain and not shut
    route.shut_stamp = next_serial(state)
    if shut:
        undock_route(state, route)
        _let_others_pass(state, route)
    else:
        _reopen(state, route)


@inlined
def _let_others_pass(state: State, route: Route) -> None:
    """An order that has held up its source's queue does so no longer."""
    first = state.stocks[route.source].first_order
    if first != NONE and state.orders[first].route == route.number:
        call_to_serve(state, route.source)


@inlined
def _reopen(state: State, route: Route) -> None:
    """The orders that stood aside go back into their source's queue."""
    if route.bypassed:
        route.bypassed = False
        state.clock.bypassed -= 1
    revisit_other_routes(state, route)
    if route.first_parked != NONE:
        source = state.stocks[route.source]
        source.reason = reason(Cause.DISRUPTION, route.source, on_lane(route.lane))
        rejoin_queue(state, source, route.first_parked)
        route.first_parked = NONE
