"""Replicates until the means are known well enough."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import twin
from scenarios.batch import Batch
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.workers import Variant
from twin import toolkit

FEWEST = 30
"""Fewer replications, or fewer that see a rare disruption, may agree by luck and stop the run too
soon.
"""
MOST = 100_000


@dataclass(frozen=True)
class Goal:
    """The widest 95% margin allowed; if `relative`, as a share of the mean."""

    kpi: twin.Kpi
    margin: float
    relative: bool

    def excess(self, results: Results, paired: bool) -> float:
        """The widest margin ÷ the one allowed.

        If `paired`, the margins are of differences from the first scenario.
        """
        columns = results.matrix(self.kpi.name).to_numpy().T
        if paired and len(columns) > 1:
            found = [
                (estimates.mean(gaps(each, columns[0])), estimates.mean(columns[0]))
                for each in columns[1:]
            ]
        else:
            found = [(estimate, estimate) for estimate in map(estimates.mean, columns)]
        if all(math.isnan(estimate.value) for estimate, _ in found):
            raise twin.InputError(
                f"{self.kpi.name} is blank in every replication, so it has no precision."
            )
        allowed = [self.margin * (abs(level.value) if self.relative else 1) for _, level in found]
        ratios = [
            each.margin / max(room, 1e-300) for (each, _), room in zip(found, allowed, strict=True)
        ]
        return float(estimates.known(ratios).max(initial=0))


def read_goals(precision: Mapping[str, float | str]) -> list[Goal]:
    """`1%` is of the mean, except for a share, where it is one point."""
    goals = []
    for name, written in precision.items():
        kpi = twin.find_kpi(name)
        margin = toolkit.read_number(written)
        if margin <= 0:
            raise twin.InputError(f"The precision of {kpi.name} is {written}. Give more than 0.")
        goals.append(Goal(kpi, margin, str(written).strip().endswith("%") and kpi.unit != "share"))
    return goals


def _rarest(model: twin.Model) -> float:
    """Roughly, the least chance that a replication has of seeing a disruption."""
    horizon = model.network.settings.horizon
    chances = [1.0]
    for disruption in model.disruptions:
        start = disruption.start
        if disruption.every:
            occasions = horizon / max(disruption.every.mean, 1e-9) + (1 if start else 0)
        elif start and start.shape is not None:
            occasions = min(horizon / start.mean, 1)
        else:
            occasions = 1
        chances.append(disruption.probability * occasions)
    return min(chance for chance in chances if chance > 0)


def replicate_until(
    batch: Batch, variants: Sequence[Variant], goals: list[Goal], most: int, paired: bool
) -> Results:
    """Each count follows from the replications before it, so a resumed run stops at the same."""
    fewest = math.ceil(FEWEST / min(_rarest(batch.model(variant)) for variant in variants))
    count = min(fewest, most)
    while True:
        results = batch.simulate(variants, count, last=count == most)
        excess, goal = max(
            ((goal.excess(results, paired), goal) for goal in goals), key=lambda pair: pair[0]
        )
        needed = max(math.ceil(1.05 * count * min(excess, 1e6) ** 2), count + 10)
        if count == most and (excess > 1 or count < fewest):
            enough = max(needed, fewest) if excess > 1 else fewest
            batch.warnings.append(
                f"The limit of {most:,} replications came before the precision of "
                f"{goal.kpi.name} was assured. That would take about {enough:,}."
            )
        if count < most and excess > 1:
            count = min(needed, 10 * count, most)
        elif count < batch.most_saved():
            count = min(batch.most_saved(), most)
        else:
            return results
