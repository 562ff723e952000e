"""Finds the shortest outage that breaks a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Unpack

import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics import estimates
from scenarios.statistics.risk import read_targets, shortfall
from scenarios.studies.outages import list_outages, read_start

USUAL_TRIES = 6


@dataclass
class _Search:
    """`tried` has the shortfall from the target for each duration in whole days. It is taken to grow with them."""

    longest: int
    tried: dict[int, float]
    widths: list[int] = field(default_factory=list)

    @property
    def breaking(self) -> int | None:
        return min((days for days, gap in self.tried.items() if gap > 0), default=None)

    def next_duration(self) -> int | None:
        if (breaking := self.breaking) is None:
            return None if self.longest in self.tried else self.longest
        holding = max(days for days in self.tried if days < breaking)
        self.widths.append(width := breaking - holding)
        if width == 1:
            return None
        # Interpolation is quickest where the loss grows evenly; halving takes over where it stalls.
        stalled = len(self.widths) > 2 and width > self.widths[-3] / 2
        (one, below), (other, above) = sorted(self.tried.items(), key=lambda pair: abs(pair[1]))[:2]
        guess = one - below * (other - one) / (above - below) if above != below else math.nan
        if stalled or not holding <= guess <= breaking:
            guess = holding + width / 2
        return min(max(math.ceil(guess), holding + 1), breaking - 1)


@recorded()
def reverse_stress(
    model: twin.Model,
    target: Mapping[str, float | str],
    start: object = None,
    replications: int = REPLICATIONS,
    *,
    shut: str | Sequence[str] = "sites",
    **options: Unpack[Options],
) -> Results:
    """For each of `shut`, the fewest whole days after which a KPI's mean misses `target`, such as {"fill_rate": 0.95}.

    The finding is `reverse_stress`, most fragile first. Its `duration` is blank if the target holds to the horizon.
    """
    if len(targets := read_targets(target)) != 1:
        raise twin.InputError("A reverse stress test needs one target, such as fill_rate=0.95.")
    ((name, goal),) = targets.items()
    kpi, begins, outages = twin.KPIS[name], read_start(model, start), list_outages(model, shut)
    study = {
        "kind": "reverse stress",
        "start": begins,
        "target": targets,
        "replications": int(replications),
    }
    with Batch(model, study | {"targets": [each.name for each in outages]}, **options) as batch:
        usual = batch.simulate(
            [batch.baseline], replications, USUAL_TRIES * len(outages) * replications
        ).matrix(name)
        if not (room := float(shortfall(mean := usual.iloc[:, 0].mean(), kpi, goal))) <= 0:
            raise twin.InputError(
                f"The mean {name} is {kpi.spell(mean) or 'blank'} with nothing shut, so it misses the target of "
                f"{kpi.spell(goal)} anyway. Give an easier one{', and a new folder' * bool(options.get('out'))}."
            )
        longest, matrix = math.ceil(model.network.settings.horizon - begins), usual
        searches = {outage: _Search(longest, {0: room}) for outage in outages}
        rounds = 0
        while tries := {
            outage: days for outage, search in searches.items() if (days := search.next_duration())
        }:
            variants = [outage.variant(model, begins, days) for outage, days in tries.items()]
            ahead = max(USUAL_TRIES - (rounds := rounds + 1), 0) * len(tries) * replications
            matrix = batch.simulate(variants, replications, ahead).matrix(name)
            for (outage, days), variant in zip(tries.items(), variants, strict=True):
                gap = float(shortfall(matrix[variant.name].mean(), kpi, goal))
                searches[outage].tried[days] = math.inf if math.isnan(gap) else gap
        rows = []
        for outage, search in searches.items():
            scenario = outage.variant(model, begins, search.breaking or longest).name
            reached = estimates.mean(matrix[scenario]).named(name)
            rows.append(
                {
                    "target": outage.name,
                    "duration": search.breaking or math.nan,
                    **reached,
                    "scenario": scenario,
                }
            )
        return batch.finish(
            reverse_stress=pd.DataFrame(rows).sort_values(
                "duration", kind="stable", ignore_index=True
            )
        )
