"""Ranking and selection: spends replications only on the combinations that may still be best."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import scenarios
from optimizer.actions.candidates import NO_ACTION, Combination
from optimizer.goal import Rank, SearchGoal


class _Stage(NamedTuple):
    """Its shares of all the combinations, and of all the replications."""

    combinations: float
    replications: float


SCREENING = 0.06
"""The share of the replications on which every combination is tried."""
LATER_STAGES = (
    _Stage(combinations=0.16, replications=0.3),
    _Stage(combinations=0.04, replications=1.0),
)
FEWEST_KEPT = 4
FEWEST_REPLICATIONS = 3
MOST_COMBINATIONS = 256
"""If there are more, a beam search takes the place of trying them all."""
BEAM = 4
_JUDGED = ("profit", "total_cost", "fill_rate", "action_cost")

IsAllowed = Callable[[Combination], bool]


def _from_0_to_1(columns: np.ndarray) -> np.ndarray:
    span = np.ptp(columns, axis=0)
    above_least = columns - columns.min(axis=0)
    scaled = above_least / np.where(span > 0, span, 1)
    return np.asarray(np.nan_to_num(scaled))


class _TypicalReplications:
    """Orders the baseline's replications so that the first few span them all, rare ones too."""

    def __init__(self, baseline: pd.DataFrame, kpi: str) -> None:
        self._count = len(baseline)
        scaled = _from_0_to_1(baseline[[kpi, "fill_rate"]].to_numpy())
        ranks = baseline[kpi].rank(method="first", na_option="bottom").to_numpy()
        quantiles = ranks / self._count
        self._points = np.column_stack([scaled, quantiles])
        median = int(np.abs(quantiles - 0.5).argmin())
        self._order = self._farthest_first(median)

    def _farthest_first(self, start: int) -> list[int]:
        order = [start]
        distance = np.full(self._count, np.inf)
        while len(order) < self._count:
            distance = np.minimum(distance, self._distances_from(order[-1]))
            order.append(int(distance.argmax()))
        return order

    def _distances_from(self, replication: int) -> np.ndarray:
        offsets = self._points - self._points[replication]
        return np.asarray(np.abs(offsets).sum(axis=1))

    def first(self, share: float) -> list[int]:
        """The numbers of the most typical ones."""
        count = max(round(share * self._count), FEWEST_REPLICATIONS)
        return self._order[:count]

    def nearest(self, share: float) -> np.ndarray:
        """For every replication, the place in `first` of the one most like it."""
        typical = self.first(share)
        if share >= 1:
            return np.argsort(typical)
        distances = [self._distances_from(each) for each in typical]
        return np.asarray(np.argmin(distances, axis=0))


class ActionSelection:
    """Finds the best combination of actions.

    Each action alone gets all the replications. So a combination needs only a few *typical* ones,
    to show how its actions interact. In each other replication they are taken to interact as in the
    nearest typical one, which gives a full sample for any goal.

    Args:
        sampler: Simulates.
        goal: What makes one combination better than another.
        replications: The size of a full sample.
        variant: Gives the model with a combination's actions taken.

    Attributes:
        estimates: The full sample of KPIs of each combination tried so far.
    """

    def __init__(
        self,
        sampler: scenarios.Sampler,
        goal: SearchGoal,
        replications: int,
        variant: Callable[[Combination], scenarios.Variant],
    ) -> None:
        self._sampler = sampler
        self._goal = goal
        self._replications = range(replications)
        self._variant = variant
        self._kpis = list(dict.fromkeys([*_JUDGED, *goal.kpi_names]))
        (self._baseline,) = self._simulate([NO_ACTION], self._replications)
        self._typical = _TypicalReplications(self._baseline, goal.kpi.name)
        self._effects: dict[str, pd.DataFrame] = {}
        self.estimates: dict[Combination, pd.DataFrame] = {}

    def best(self, actions: Sequence[str], is_allowed: IsAllowed) -> Combination:
        """The best of the allowed combinations of those actions. It may be that of none."""
        actions = [action for action in actions if is_allowed(Combination({action}))]
        self._measure_alone(actions)
        combinations = _all_combinations(actions, is_allowed)
        if combinations is None:
            ranked = self._beam_search(actions, is_allowed)
        else:
            ranked = self._ranked(combinations, SCREENING)

        screened = len(ranked)
        for stage in LATER_STAGES:
            count = max(round(stage.combinations * screened), FEWEST_KEPT)
            near_misses = self._near_misses(ranked)[: count // 2]
            ranked = self._ranked(ranked[:count] + near_misses, stage.replications)
        return ranked[0]

    def frontier(self, most: int) -> list[Combination]:
        """Up to `most` that no other beats on both profit and fill rate, most profitable first."""
        means = {combination: kpis.mean() for combination, kpis in self.estimates.items()}
        by_profit = sorted(means, key=lambda combination: -means[combination].profit)
        efficient = by_profit[:1]
        for combination in by_profit[1:]:
            to_beat = means[efficient[-1]].fill_rate + 1e-4
            if means[combination].fill_rate > to_beat:
                efficient.append(combination)
        spread = np.linspace(0, len(efficient) - 1, most)
        places = np.unique(spread.round().astype(int))
        return [efficient[place] for place in places]

    def _simulate(
        self, combinations: Sequence[Combination], replications: Sequence[int]
    ) -> list[pd.DataFrame]:
        variants = [self._variant(each) for each in combinations]
        return [kpis[self._kpis] for kpis in self._sampler.kpis(variants, replications)]

    def _measure_alone(self, actions: Sequence[str]) -> None:
        singles = [Combination({action}) for action in actions]
        samples = self._simulate(singles, self._replications)
        for action, kpis in zip(actions, samples, strict=True):
            self._effects[action] = kpis - self._baseline

    def _ranked(self, combinations: Iterable[Combination], share: float) -> list[Combination]:
        """Estimates each on that share of the replications, and returns them best first."""
        distinct = list(dict.fromkeys(combinations))
        typical = self._typical.first(share)
        nearest = self._typical.nearest(share)
        samples = self._simulate(distinct, typical)
        for combination, kpis in zip(distinct, samples, strict=True):
            self.estimates[combination] = self._full_sample(combination, kpis, typical, nearest)
        # Of equals, the one with fewer actions stays first.
        distinct.sort(key=len)
        return sorted(distinct, key=self._rank, reverse=True)

    def _full_sample(
        self, combination: Combination, kpis: pd.DataFrame, typical: list[int], nearest: np.ndarray
    ) -> pd.DataFrame:
        """From the combination's `kpis` in the typical replications."""
        additive = self._baseline
        for action in sorted(combination):
            additive = additive + self._effects[action]
        interaction = kpis - additive.loc[typical]
        estimate = additive + interaction.to_numpy()[nearest]
        estimate["fill_rate"] = estimate.fill_rate.clip(0, 1)
        return estimate

    def _rank(self, combination: Combination) -> Rank:
        return self._goal.rank(self.estimates[combination])

    def _beam_search(self, actions: Sequence[str], is_allowed: IsAllowed) -> list[Combination]:
        """Adds or drops one action of each of the best few, until those stay the best."""
        ranked = [NO_ACTION]
        expanded: set[Combination] = set()
        while True:
            leaders = [each for each in ranked[:BEAM] if each not in expanded]
            if not leaders:
                return ranked
            expanded.update(leaders)
            neighbours = [leader ^ {action} for leader in leaders for action in actions]
            ranked = self._ranked(filter(is_allowed, ranked + neighbours), SCREENING)

    def _near_misses(self, ranked: Sequence[Combination]) -> list[Combination]:
        """Those with more merit than the leader that seem to miss a target, nearest first."""
        to_beat = self._rank(ranked[0]).merit
        near_misses = []
        for combination in ranked:
            rank = self._rank(combination)
            if rank.feasibility < 0 and rank.merit > to_beat:
                near_misses.append(combination)
        return near_misses


def _all_combinations(actions: Sequence[str], is_allowed: IsAllowed) -> list[Combination] | None:
    """The allowed ones, or None if they are too many."""
    combinations = [NO_ACTION]
    for action in actions:
        larger = [combination | {action} for combination in combinations]
        combinations += filter(is_allowed, larger)
        if len(combinations) > MOST_COMBINATIONS:
            return None
    return combinations
