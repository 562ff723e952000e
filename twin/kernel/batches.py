"""How a production order is cut into batches."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import TOLERANCE, round_down
from twin.kernel.records import Routing, WaitingJob


@compiled
def planned_units(routing: Routing, wanted: float) -> float:
    """The units to start for `wanted` good ones: full batches, and at least `min_batch` more."""
    units = wanted / routing.mean_yield
    in_full_batches = 0.0
    if units > routing.max_batch:
        in_full_batches = round_down(units, routing.max_batch)
    remainder = units - in_full_batches
    if remainder > TOLERANCE * units:
        return in_full_batches + max(remainder, routing.min_batch)
    return in_full_batches


@inlined
def next_batch(routing: Routing, job: WaitingJob) -> float:
    """The units that the routing would start next for the job."""
    units = min(job.wanted / routing.mean_yield, routing.max_batch)
    return max(units, routing.min_batch)
