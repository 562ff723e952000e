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
from scenarios.statistics.estimates import Estimate
from scenarios.statistics.risk import read_targets, shortfall
from scenarios.studies.outages import Outage, list_outages, read_start

USUAL_TRIES = 8


@dataclass
class _DurationSearch:
    """Narrows down the shortest outage that misses a target. Longer ones are taken to be worse.

    Attributes:
        longest: The days to the horizon.
        tried: The shortfall from the target, for each duration in whole days.
        widths: Of the bracket around the answer, round by round.
    """

    longest: int
    tried: dict[int, float]
    widths: list[int] = field(default_factory=list)

    @property
    def breaking(self) -> int | None:
        """The shortest duration so far that misses the target."""
        return min((days for days, gap in self.tried.items() if gap > 0), default=None)

    def next_duration(self) -> int | None:
        """What to try next; None once the answer is known."""
        breaking = self.breaking
        if breaking is None:
            return None if self.longest in self.tried else self.longest
        if breaking == 0:
            return None
        holding = max(days for days in self.tried if days < breaking)
        width = breaking - holding
        self.widths.append(width)
        if width == 1:
            return None
        # Interpolation is quickest where the loss grows evenly. Halving takes over if it stalls.
        has_stalled = len(self.widths) > 2 and width > self.widths[-3] / 2
        guess = self._interpolated()
        if has_stalled or not holding <= guess <= breaking:
            guess = holding + width / 2
        days = max(math.ceil(guess), holding + 1)
        return min(days, breaking - 1)

    def _interpolated(self) -> float:
        """Where the line through the two tries nearest the target meets it."""
        by_nearness = sorted(self.tried, key=lambda days: abs(self.tried[days]))
        nearest, second = by_nearness[:2]
        gap = self.tried[nearest]
        rise = self.tried[second] - gap
        if rise == 0:
            return math.nan
        return nearest - gap * (second - nearest) / rise


class _Searches:
    """Three that share their tries: for the KPI's mean, and for each end of its interval."""

    def __init__(self, longest: int, usual: Estimate) -> None:
        self.longest = longest
        self.mean = _DurationSearch(longest, {})
        self._soonest = _DurationSearch(longest, {})
        self._latest = _DurationSearch(longest, {})
        self.record(0, usual)

    def record(self, days: int, gap: Estimate) -> None:
        """Notes the shortfall from the target after an outage of so many days."""
        self.mean.tried[days] = gap.value
        self._soonest.tried[days] = gap.high
        self._latest.tried[days] = gap.low

    def next_duration(self) -> int | None:
        """What to try next; None once all three answers are known."""
        searches = (self.mean, self._soonest, self._latest)
        return next(filter(None, (search.next_duration() for search in searches)), None)

    def duration(self) -> Estimate:
        """The shortest outage that misses the target. Each figure is blank if none does."""
        found = (search.breaking for search in (self.mean, self._soonest, self._latest))
        return Estimate(*(math.nan if days is None else float(days) for days in found))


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
    """Finds the fewest whole days of each outage after which a KPI's mean misses a target.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        target: One KPI and its target, such as {"fill_rate": 0.95}.
        start: When each outage begins, as a day or a date; by default, at the end of the warm-up.
        replications: How many of each outage that is tried.
        shut: Any of sites, suppliers, factories, warehouses, lines, lanes and pairs; a column of
            sites, such as region; or targets as the disruptions table has them. Join targets
            with ` + ` to shut them together.
        options: Those of every study.

    Returns:
        Results with the finding `reverse_stress`, most fragile first: what is shut (`target`),
        the `duration` from `duration_low` to `duration_high`, and the KPI's mean then. A duration
        is blank if the target holds to the horizon.

    Raises:
        InputError: If the target is missed with nothing shut.
    """
    targets = read_targets(target)
    if len(targets) != 1:
        raise twin.InputError("A reverse stress test needs one target, such as fill_rate=0.95.")
    ((name, goal),) = targets.items()
    kpi = twin.KPIS[name]
    begins = read_start(model, start)
    outages = list_outages(model, shut)
    study = {
        "kind": "reverse stress",
        "start": begins,
        "target": targets,
        "replications": int(replications),
        "targets": [outage.name for outage in outages],
    }
    with Batch(model, study, **options) as batch:
        ahead = USUAL_TRIES * len(outages) * replications
        matrix = batch.simulate([batch.baseline], replications, ahead).matrix(name)
        usual = matrix.iloc[:, 0]
        _check_usually_met(usual.mean(), kpi, goal, bool(options.get("out")))
        lone_margin = math.inf if replications == 1 and batch.is_random() else 0
        usual_gap = _gap(usual, kpi, goal, lone_margin)
        longest = math.ceil(model.network.settings.horizon - begins)
        searches = {outage: _Searches(longest, usual_gap) for outage in outages}

        rounds_left = USUAL_TRIES
        while tries := _next_tries(searches):
            rounds_left = max(rounds_left - 1, 0)
            variants = [outage.variant(model, begins, days) for outage, days in tries.items()]
            ahead = rounds_left * len(tries) * replications
            matrix = batch.simulate(variants, replications, ahead).matrix(name)
            for (outage, days), variant in zip(tries.items(), variants, strict=True):
                gap = _gap(matrix[variant.name], kpi, goal, lone_margin)
                searches[outage].record(days, gap)
        return batch.finish(reverse_stress=_finding(model, begins, searches, matrix, name))


def _gap(values: pd.Series, kpi: twin.Kpi, goal: float, lone_margin: float) -> Estimate:
    """The mean shortfall from the target. A KPI that is always blank misses it.

    One replication has no margin of its own, and takes `lone_margin`.
    """
    gap = estimates.mean(shortfall(values.to_numpy(), kpi, goal))
    if math.isnan(gap.value):
        return Estimate(math.inf, math.inf, math.inf)
    if math.isnan(gap.margin):
        return Estimate(gap.value, gap.value - lone_margin, gap.value + lone_margin)
    return gap


def _check_usually_met(mean: float, kpi: twin.Kpi, goal: float, is_saved: bool) -> None:
    """Raises InputError unless the target is met with nothing shut."""
    if shortfall(mean, kpi, goal) <= 0:
        return
    remedy = "Give an easier one, and a new folder." if is_saved else "Give an easier one."
    raise twin.InputError(
        f"The mean {kpi.name} is {kpi.spell(mean) or 'blank'} with nothing shut, "
        f"so it misses the target of {kpi.spell(goal)} anyway. {remedy}"
    )


def _next_tries(searches: Mapping[Outage, _Searches]) -> dict[Outage, int]:
    durations = {outage: search.next_duration() for outage, search in searches.items()}
    return {outage: days for outage, days in durations.items() if days}


def _finding(
    model: twin.Model,
    start: float,
    searches: Mapping[Outage, _Searches],
    matrix: pd.DataFrame,
    kpi: str,
) -> pd.DataFrame:
    rows = []
    for outage, search in searches.items():
        scenario = outage.variant(model, start, search.mean.breaking or search.longest).name
        rows.append(
            {
                "target": outage.name,
                **search.duration().named("duration"),
                **estimates.mean(matrix[scenario]).named(kpi),
                "scenario": scenario,
            }
        )
    return pd.DataFrame(rows).sort_values("duration", kind="stable", ignore_index=True)
