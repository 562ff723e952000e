"""How a production order is cut into batches."""

import numpy as np

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import TOLERANCE, headroom, round_down, round_up
from twin.kernel.records import Routing, State, WaitingJob
from twin.kernel.rounding import whole_down, whole_up


@inlined
def _units_to_start(routing: Routing, wanted: float) -> float:
    units = wanted / routing.mean_yield
    return round_up(whole_up(units) if routing.whole else units, routing.multiple)


@compiled
def planned_units(routing: Routing, wanted: float) -> float:
    """The units to start for `wanted` good ones: full batches, and at least `min_batch` more."""
    units = _units_to_start(routing, wanted)
    in_full_batches = 0.0
    if units > routing.max_batch:
        in_full_batches = round_down(units, routing.max_batch)
    remainder = units - in_full_batches
    if remainder > TOLERANCE * units:
        return in_full_batches + max(remainder, routing.min_batch)
    return in_full_batches


@inlined
def is_unraised(routing: Routing, wanted: float) -> bool:
    """Whether the units for `wanted` good ones meet the routing's batch limits as they are."""
    units = wanted / routing.mean_yield
    units = whole_up(units) if routing.whole else units
    return planned_units(routing, wanted) <= units * (1 + TOLERANCE)


@compiled
def wanted_within(routing: Routing, wanted: float, room: float) -> float:
    """The good units wanted; or fewer, if the batches for them would overfill the room."""
    most = room / routing.mean_yield
    if planned_units(routing, wanted) <= most * (1 + TOLERANCE):
        return wanted
    units = round_down(whole_down(most) if routing.whole else most, routing.multiple)
    in_full_batches = round_down(units, routing.max_batch) if units > routing.max_batch else 0.0
    if units - in_full_batches < routing.min_batch * (1 - TOLERANCE):
        units = in_full_batches
    return units * routing.mean_yield


@inlined
def _first_batch(routing: Routing, wanted: float) -> float:
    units = min(_units_to_start(routing, wanted), routing.max_batch)
    return max(units, routing.min_batch)


@inlined
def room_for(state: State, job: WaitingJob) -> float:
    """The good units that a job could come to, without taking the position above `max_stock`."""
    planning = state.routings[job.routing]
    return headroom(state.stocks[planning.stock]) + job.planned * planning.mean_yield


@inlined
def next_batch(state: State, index: int, job: WaitingJob) -> float:
    """The units that a routing would start next for the job; 0 if it must leave that to another."""
    routing = state.routings[index]
    if job.routing == index or state.stocks[routing.stock].max_stock == np.inf:
        return _first_batch(routing, job.wanted)
    return _batch_within(state, routing, job)


@compiled
def _batch_within(state: State, routing: Routing, job: WaitingJob) -> float:
    """The job fits under `max_stock` as it was planned, but this routing may size it otherwise."""
    wanted = wanted_within(routing, job.wanted, room_for(state, job))
    if wanted > 0:
        return _first_batch(routing, wanted)
    planners_line = state.lines[state.routings[job.routing].line]
    return 0.0 if planners_line.open_share > 0 else _first_batch(routing, job.wanted)


@inlined
def _time_per_good_unit(routing: Routing, job: WaitingJob) -> float:
    per_unit = routing.mean_batch_time / _first_batch(routing, job.wanted) + routing.mean_unit_time
    return per_unit / routing.mean_yield


@inlined
def lag_behind_fastest(state: State, routing: Routing, job: WaitingJob) -> float:
    """The share of the routing's time on the job that its group's fastest would save."""
    group = state.groups[routing.group]
    own = _time_per_good_unit(routing, job)
    least = own
    for index in range(group.first_routing, group.end_routing):
        least = min(least, _time_per_good_unit(state.routings[index], job))
    return 1 - least / own if least < own else 0.0
