"""Sequential covering: finds the subgroup with the most evidence, takes it out, and looks again."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from analytics.subgroups.conditions import Feature
from analytics.subgroups.cubes import ColumnSet, Cubes
from analytics.subgroups.evidence import (
    LEAST_ROWS,
    DesignEffect,
    Means,
    design_effect,
    design_effects_by_period,
    gap,
    log_p,
    mix_score,
    rate_score,
    statistics,
)

# The three levels add up to the chance of any finding in pure noise.
RATE_LEVEL = 0.03
MIX_LEVEL = 0.01
OVERALL_LEVEL = 0.01
ONE_PERIOD_PENALTY = np.log(10)
"""Added to a log p that takes its noise from one period, since that is a further test."""
SHORTLIST = 12
NEEDED_Z = 3.0
"""By which a condition must matter, to stay in a description."""
TIME = "time"
"""The name of the clusters that are stretches of time."""

Description = tuple[tuple[int, int], ...]
"""The place of each feature, with that of its condition."""
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives a Z, from the sums of a group and those of the rows that it is among."""


@dataclass(frozen=True)
class Subgroup:
    """A group of rows that accounts for some of the change.

    Attributes:
        kind: What changed: its share of the rows, its own mean, or the mean of all that are left.
        description: Its conditions.
        rows: By row, whether it meets them and no earlier subgroup took it.
        part: How much of the change it accounts for, in the KPI's unit.
        score: Its Z, allowing for clusters.
        p_value: With Bonferroni's correction for the whole search.
    """

    kind: Literal["mix", "rate", "everywhere"]
    description: Description
    rows: np.ndarray
    part: float
    score: float
    p_value: float


class _Candidate(NamedTuple):
    description: Description
    score: float
    freedom: float


class _Test(NamedTuple):
    """Tests compare by their log p, so the least is the most significant."""

    log_p: float
    score: float


class _Finding(NamedTuple):
    description: Description
    rows: np.ndarray
    score: float
    p_value: float


def _t_test(score: float, freedom: float, effect: DesignEffect, penalty: float = 0.0) -> _Test:
    deflated = score / effect.ratio**0.5
    freedom = min(freedom, effect.freedom)
    return _Test(log_p(deflated, freedom) + penalty, deflated)


def _best_candidate(columns: ColumnSet, sums: np.ndarray, scores: np.ndarray) -> _Candidate:
    """The conditions on these `columns` with the highest of the `scores`."""
    place = np.unravel_index(np.nanargmax(scores), scores.shape)
    row_counts = [of_period[place] for of_period in sums[0]]
    fewest = min(count for count in row_counts if count >= LEAST_ROWS)
    description = tuple(zip(columns, map(int, place), strict=True))
    return _Candidate(description, scores[place], freedom=2 * fewest - 2)


class SubgroupSearch:
    """One search, which takes out each subgroup as it finds it. Ask for mixes first, then rates.

    Args:
        features: The columns to search.
        values: By row, the KPI.
        weights: By row, its weight, if rows have any.
        is_after: By row, whether it is in the second period.
        clusters: For each way in which rows may move together, the number of each row's cluster.
        depth: The most conditions in a description.

    Attributes:
        cubes: What sums the subgroups.
        tried: The number of subgroups that were scored.
    """

    def __init__(
        self,
        features: Sequence[Feature],
        values: np.ndarray,
        weights: np.ndarray | None,
        is_after: np.ndarray,
        clusters: Mapping[str, np.ndarray],
        depth: int,
    ) -> None:
        self.cubes = Cubes(features, depth)
        self.tried = 0
        self._features = features
        self._weights = weights
        self._is_after = is_after
        self._period = is_after.astype(np.intp)
        self._clusters = clusters
        self._clusters_that_matter: set[str] = set()
        self._is_left = np.ones(len(values), bool)
        self._set_values(values - values.mean())
        self._weight_after = Means.of(self._whole).weight[1]

    def mixes(self, least_part: float, most: int) -> Iterator[Subgroup]:
        """Groups whose share changed. Each one's difference in level is taken out of the KPI."""
        seen: set[Description] = set()
        for _ in range(most):
            found = self._best(mix_score, MIX_LEVEL)
            if found is None or found.description in seen:
                return
            description, rows, score, p_value = found
            seen.add(description)
            group = self._means(rows)
            rest = self._means(~rows)
            difference = gap(group, rest)
            share_before, share_after = group.weight / (group.weight + rest.weight)
            part = float((share_after - share_before) * difference)
            if abs(part) < least_part:
                return
            yield Subgroup("mix", description, rows, part, score, p_value)
            self._set_values(self._values - difference * rows)

    def rates(self, most: int) -> Iterator[Subgroup]:
        """Groups whose own mean changed. Each one's rows are taken out."""
        for _ in range(most):
            found = self._best(rate_score, RATE_LEVEL)
            if found is None:
                return
            description, rows, score, p_value = found
            yield Subgroup("rate", description, rows, self._part(rows), score, p_value)
            self._take_out(rows)

    def everywhere(self, dates_tried: int) -> Subgroup | None:
        """A change in all the rows that are left, corrected for the choice of its date."""
        whole = Means.of(self._whole)
        error = np.sqrt(whole.squared_errors(whole).sum())
        score = float(np.abs(whole.change) / error)
        freedom = whole.rows.sum() - 2
        if not log_p(score, freedom) <= np.log(OVERALL_LEVEL):
            return None
        # A short side has too few clusters to show their effect, so all rows count alike.
        rows = self._is_left
        deviations = self._values - whole.mean[self._period]
        residuals = self._weighted(deviations) * rows
        on_change = residuals / whole.weight[self._period]
        test = self._clustered_test(score, freedom, residuals, on_change)
        p_value = float(np.exp(test.log_p) * dates_tried)
        rounding = 1e-9 * np.abs(self._values).max()
        is_real = p_value <= OVERALL_LEVEL and abs(whole.change) > rounding
        if not is_real:
            return None
        return Subgroup("everywhere", (), rows, self._part(rows), test.score, p_value)

    def _set_values(self, values: np.ndarray) -> None:
        self._values = values
        self._statistics = statistics(values, self._weights)
        self._sums = self.cubes.sums(self._is_after, self._statistics, slice(None))
        self._whole = self._total(self._is_left)

    def _take_out(self, rows: np.ndarray) -> None:
        taken = self.cubes.sums(self._is_after, self._statistics, np.flatnonzero(rows))
        for columns, cube in taken.items():
            self._sums[columns] = self._sums[columns] - cube
        self._is_left = self._is_left & ~rows
        self._whole = self._whole - self._total(rows)

    def _total(self, rows: np.ndarray) -> np.ndarray:
        """The sums over a mask of `rows`, by statistic and period."""
        places = slice(None) if rows.all() else np.flatnonzero(rows)
        period = self._period[places]
        totals = []
        for statistic in self._statistics:
            addends = None if statistic is None else statistic[places]
            totals.append(np.bincount(period, addends, 2))
        return np.array(totals, float)

    def _means(self, rows: np.ndarray) -> Means:
        return Means.of(self._total(rows))

    def _part(self, rows: np.ndarray) -> float:
        """The change in their mean, times their share after it."""
        means = self._means(rows)
        return float(means.change * means.weight[1] / self._weight_after)

    def _rows(self, description: Description) -> np.ndarray:
        rows = self._is_left.copy()
        for feature, condition in description:
            rows &= self._features[feature].rows(condition)
        return rows

    def _best(self, score: Score, level: float) -> _Finding | None:
        """The first on the shortlist that stays significant once simplified and clustered."""
        candidates, penalties = self._candidates(score)

        def corrected_log_p(candidate: _Candidate) -> float:
            depth = len(candidate.description)
            return log_p(candidate.score, candidate.freedom) + penalties[depth]

        for candidate in sorted(candidates, key=corrected_log_p)[:SHORTLIST]:
            if corrected_log_p(candidate) > np.log(level):
                break
            description = self._simplest(candidate.description, score)
            rows = self._rows(description)
            test = self._test(rows, score, candidate.freedom)
            corrected = test.log_p + penalties[len(description)]
            if corrected <= np.log(level):
                return _Finding(description, rows, test.score, float(np.exp(corrected)))
        return None

    def _candidates(self, score: Score) -> tuple[list[_Candidate], dict[int, float]]:
        """The best of each set of columns; and by depth, the log of Bonferroni's correction.

        Each depth gets an equal part of the level, which its subgroups then share.
        """
        candidates = []
        scored_by_depth: Counter[int] = Counter()
        for columns, cube in self._sums.items():
            sums = self.cubes.by_condition(columns, cube)
            scores = score(sums, self._whole)
            scored = int(np.isfinite(scores).sum())
            if scored:
                scored_by_depth[len(columns)] += scored
                candidates.append(_best_candidate(columns, sums, scores))
        self.tried = max(self.tried, scored_by_depth.total())
        penalties = {
            depth: float(np.log(count * len(scored_by_depth)))
            for depth, count in scored_by_depth.items()
        }
        return candidates, penalties

    def _simplest(self, description: Description, score: Score) -> Description:
        """Drops each condition that keeps out only rows which behave like those within."""
        if len(description) == 1:
            return description
        narrow = self._total(self._rows(description))
        least_score = score(narrow, self._whole) - 1
        for place in range(len(description)):
            shorter = description[:place] + description[place + 1 :]
            wide = self._total(self._rows(shorter))
            is_needed = score(narrow, wide) >= NEEDED_Z
            if not is_needed and score(wide, self._whole) >= least_score:
                return self._simplest(shorter, score)
        return description

    def _test(self, rows: np.ndarray, score: Score, freedom: float) -> _Test:
        z = float(score(self._total(rows), self._whole))
        if score is mix_score:
            return self._clustered_test(z, freedom, self._influence_on_share(rows))
        influence = self._influence_on_change(rows)
        return self._clustered_test(z, freedom, influence, on_change=influence)

    def _clustered_test(
        self,
        score: float,
        freedom: float,
        influence: np.ndarray,
        on_change: np.ndarray | None = None,
    ) -> _Test:
        """The least significant of the plain t-test and one for each kind of cluster that matters.

        Clusters that have mattered to one subgroup count for all that follow. Given each row's
        influence `on_change` in a mean, stretches of time may be judged by the calmer period.
        """
        tests = [_t_test(score, freedom, DesignEffect())]
        for name, cluster in self._clusters.items():
            effect = design_effect(influence, cluster)
            if effect.is_significant:
                self._clusters_that_matter.add(name)
            if name not in self._clusters_that_matter:
                continue
            test = _t_test(score, freedom, effect)
            if name == TIME and on_change is not None:
                for effect in design_effects_by_period(on_change, cluster, self._period):
                    test = min(test, _t_test(score, freedom, effect, ONE_PERIOD_PENALTY))
            tests.append(test)
        return max(tests)

    def _weighted(self, by_row: np.ndarray) -> np.ndarray:
        if self._weights is None:
            return by_row
        return np.asarray(by_row * self._weights)

    def _influence_on_change(self, rows: np.ndarray) -> np.ndarray:
        """Each row's part in the error of the change in those `rows`, less that in the rest."""
        sums = self._total(rows)
        group = Means.of(sums)
        rest = Means.of(self._whole - sums)
        # Four cells: the rest before and after, and then the group before and after.
        cell = self._period + 2 * rows
        means = np.append(rest.mean, group.mean)
        weights = np.append(rest.weight, group.weight)
        contrast = np.array([1, -1, -1, 1]) / weights
        residuals = self._weighted(self._values - means[cell])
        return np.asarray(residuals * contrast[cell] * self._is_left)

    def _influence_on_share(self, rows: np.ndarray) -> np.ndarray:
        """Each row's part in the error of the change in the share of those `rows`."""
        whole = Means.of(self._whole)
        share = self._means(rows).weight / whole.weight
        contrast = np.array([-1, 1]) / whole.weight
        residuals = rows - share[self._period]
        return self._weighted(residuals * contrast[self._period])
