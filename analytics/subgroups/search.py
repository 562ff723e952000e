"""Finds the subgroup with the most evidence, takes it out, and looks again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analytics.subgroups.conditions import Feature
from analytics.subgroups.cubes import Cubes
from analytics.subgroups.evidence import (
    LEAST_ROWS,
    Means,
    calm_clustering,
    clustering,
    gap,
    log_p,
    mix_score,
    rate_score,
    statistics,
)

RATE_LEVEL, MIX_LEVEL, OVERALL_LEVEL = 0.03, 0.01, 0.01
"""They add up to the chance of any finding in pure noise."""
CALM_COST = np.log(10)
"""Added to a log p that takes its noise from one period, since that is a further try."""
SHORTLIST = 12
NEEDED = 3.0
"""Z by which a condition must matter, to stay in a description."""
Description = tuple[tuple[int, int], ...]
"""Each feature, and its condition."""
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Find:
    """`rows` are those that no earlier find took. `p_value` allows for the whole search."""

    description: Description
    rows: np.ndarray
    score: float
    p_value: float


class Search:
    def __init__(
        self,
        features: Sequence[Feature],
        values: np.ndarray,
        weights: np.ndarray | None,
        is_after: np.ndarray,
        clusters: Mapping[str, np.ndarray],
        depth: int,
    ) -> None:
        self._features, self._weights, self._is_after, self._clusters = (
            features,
            weights,
            is_after,
            clusters,
        )
        self.cubes, self.left, self.tried = Cubes(features, depth), np.ones(len(values), bool), 0
        self._period = is_after.astype(np.intp)
        self._matters = dict.fromkeys(clusters, False)
        self._set(values - values.mean())

    def _set(self, values: np.ndarray) -> None:
        self.values, self._statistics = values, statistics(values, self._weights)
        self._sums, self._whole = (
            self.cubes.sums(self._is_after, self._statistics, slice(None)),
            self.total(self.left),
        )

    def total(self, rows: np.ndarray) -> np.ndarray:
        places = slice(None) if rows.all() else np.flatnonzero(rows)
        period = self._period[places]
        return np.array(
            [
                np.bincount(period, None if each is None else each[places], 2)
                for each in self._statistics
            ],
            float,
        )

    def _rows(self, description: Description) -> np.ndarray:
        return np.asarray(
            np.logical_and.reduce([self.left, *(self._features[f].rows(c) for f, c in description)])
        )

    def _ranked(
        self, score: Score
    ) -> tuple[list[tuple[float, float, Description]], dict[int, float]]:
        """The best of each set of columns, by corrected log p; and for each depth, the log of its correction."""
        best, counts = [], dict[int, int]()
        for columns, cube in self._sums.items():
            scores = score(sums := self.cubes.by_condition(columns, cube), self._whole)
            if count := int(np.isfinite(scores).sum()):
                counts[len(columns)] = counts.get(len(columns), 0) + count
                place = np.unravel_index(np.nanargmax(scores), scores.shape)
                freedom = 2 * min(each[place] for each in sums[0] if each[place] >= LEAST_ROWS) - 2
                best.append(
                    (scores[place], freedom, tuple(zip(columns, map(int, place), strict=True)))
                )
        self.tried = max(self.tried, sum(counts.values()))
        costs = {depth: float(np.log(count * len(counts))) for depth, count in counts.items()}
        return sorted(best, key=lambda each: log_p(*each[:2]) + costs[len(each[2])]), costs

    def _simplest(self, description: Description, score: Score) -> Description:
        """A condition goes if the rows that it keeps out behave like those within."""
        own = self.total(self._rows(description))
        for place in range(len(description)) if len(description) > 1 else ():
            wider = self.total(
                self._rows(shorter := description[:place] + description[place + 1 :])
            )
            if (
                not score(own, wider) >= NEEDED
                and score(wider, self._whole) >= score(own, self._whole) - 1
            ):
                return self._simplest(shorter, score)
        return description

    def _misses(self, expected: np.ndarray, cell: np.ndarray) -> np.ndarray:
        misses = self.values - expected.ravel()[cell]
        return np.asarray(misses if self._weights is None else misses * self._weights)

    def _influence(self, rows: np.ndarray) -> np.ndarray:
        """Each row's part in the error of those rows' change, less that of the others left."""
        own = self.total(rows)
        sides, cell = [Means.of(each) for each in (self._whole - own, own)], self._period + 2 * rows
        factors = np.array([[1, -1], [-1, 1]]) / [each.weight for each in sides]
        return np.asarray(
            self._misses(np.array([each.mean for each in sides]), cell)
            * factors.ravel()[cell]
            * self.left
        )

    def _allowing_for_clusters(
        self, score: float, freedom: float, influence: np.ndarray, of_change: np.ndarray | None
    ) -> tuple[float, float]:
        """The log p and the Z. Clusters that have mattered to one subgroup count for all that follow."""

        def tested(ratio: float, own: float, cost: float = 0.0) -> tuple[float, float]:
            return log_p(score / ratio**0.5, min(freedom, own)) + cost, score / ratio**0.5

        found = [tested(1, freedom)]
        for name, cluster in self._clusters.items():
            ratio, own, is_clear = clustering(influence, cluster)
            self._matters[name] |= is_clear
            if self._matters[name]:
                calm = (
                    []
                    if name != "time" or of_change is None
                    else calm_clustering(of_change, cluster, self._period)
                )
                found.append(
                    min([tested(ratio, own), *(tested(*each, CALM_COST) for each in calm)])
                )
        return max(found)

    def _best(self, score: Score, level: float) -> Find | None:
        ranked, costs = self._ranked(score)
        for strength, freedom, description in ranked[:SHORTLIST]:
            if log_p(strength, freedom) + costs[len(description)] > np.log(level):
                break
            rows = self._rows(description := self._simplest(description, score))
            strength = float(score(self.total(rows), self._whole))
            of_change = self._influence(rows) if score is rate_score else None
            influence = self._share_influence(rows) if of_change is None else of_change
            chance, strength = self._allowing_for_clusters(strength, freedom, influence, of_change)
            if (chance := chance + costs[len(description)]) <= np.log(level):
                return Find(description, rows, strength, float(np.exp(chance)))
        return None

    def _share_influence(self, rows: np.ndarray) -> np.ndarray:
        whole, period = Means.of(self._whole), self._period
        misses = (rows - (Means.of(self.total(rows)).weight / whole.weight)[period]) * (
            np.array([-1, 1]) / whole.weight
        )[period]
        return np.asarray(misses if self._weights is None else misses * self._weights)

    def mixes(self, least: float, most: int) -> Iterator[tuple[Find, float]]:
        """With each one's part in the change, if that is `least` or more. Its difference in level is then taken out."""
        seen = set[Description]()
        for _ in range(most):
            if (find := self._best(mix_score, MIX_LEVEL)) is None or find.description in seen:
                return
            seen.add(find.description)
            own, rest = (Means.of(self.total(rows)) for rows in (find.rows, ~find.rows))
            apart = gap(own, rest)
            if (
                abs(part := float(np.diff(own.weight / (own.weight + rest.weight))[0] * apart))
                < least
            ):
                return
            yield find, part
            self._set(self.values - apart * find.rows)

    def rates(self, most: int) -> Iterator[Find]:
        for _ in range(most):
            if (find := self._best(rate_score, RATE_LEVEL)) is None:
                return
            yield find
            for columns, cube in self.cubes.sums(
                self._is_after, self._statistics, np.flatnonzero(find.rows)
            ).items():
                self._sums[columns] = self._sums[columns] - cube
            self.left, self._whole = self.left & ~find.rows, self._whole - self.total(find.rows)

    def everywhere(self, tests: int) -> Find | None:
        """A change in all the rows that are left. So many `tests` went into choosing its date."""
        whole = Means.of(self._whole)
        score = float(np.abs(whole.change) / np.sqrt(whole.errors(whole).sum()))
        if not log_p(score, whole.rows.sum() - 2) <= np.log(OVERALL_LEVEL):
            return None
        # A short side has too few clusters to show their effect, so all rows count alike.
        misses = self._misses(whole.mean, self._period) * self.left
        chance, score = self._allowing_for_clusters(
            score, whole.rows.sum() - 2, misses, misses / whole.weight[self._period]
        )
        is_clear = (
            np.exp(chance) * tests <= OVERALL_LEVEL
            and abs(whole.change) > 1e-9 * np.abs(self.values).max()
        )
        return Find((), self.left, score, float(np.exp(chance) * tests)) if is_clear else None
