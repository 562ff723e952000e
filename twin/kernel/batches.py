"""How a production order is cut into batches."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import TOLERANCE, round_down
from twin.kernel.records import Routing, State, WaitingJob
from twin.kernel.rounding import whole_down, whole_up


@inlined
def _units_to_start(routing: Routing, wanted: float) -> float:
    units = wanted / routing.mean_yield
    return whole_up(units) if routing.whole else units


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


@compiled
def wanted_within(routing: Routing, wanted: float, room: float) -> float:
    """The good units wanted; or fewer, if the batches for them would overfill the room."""
    most = room / routing.mean_yield
    if planned_units(routing, wanted) <= most * (1 + TOLERANCE):
        return wanted
    units = whole_down(most) if routing.whole else most
    in_full_batches = round_down(units, routing.max_batch) if units > routing.max_batch else 0.0
    if units - in_full_batches < routing.min_batch * (1 - TOLERANCE):
        units = in_full_batches
    return units * routing.mean_yield


@inlined
def next_batch(routing: Routing, job: WaitingJob) -> float:
    """The units that the routing would start next for the job."""
    units = min(_units_to_start(routing, job.wanted), routing.max_batch)
    return max(units, routing.min_batch)


@inlined
def _time_per_good_unit(routing: Routing, job: WaitingJob) -> float:
    per_unit = routing.mean_batch_time / next_batch(routing, job) + routing.mean_unit_time
    return per_unit / routing.mean_yield


@inlined
def lag_behind_fastest(state: State, routing: Routing, job: WaitingJob) -> float:
    """The share of the routing's time on the job that the product's fastest routing would save."""
    stock = state.stocks[routing.stock]
    own = _time_per_good_unit(routing, job)
    least = own
    for index in range(stock.first_routing, stock.end_routing):
        least = min(least, _time_per_good_unit(state.routings[index], job))
    return 1 - least / own if least < own else 0.0
