"""Searches the levers with response surfaces, in a region that shrinks.

A *point* has a value for each lever. Its *shares* say how far along each lever's range it lies.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer.goal import SearchGoal
from optimizer.outlays import OUTLAY, outlays

ROUNDS = 9
SHRINK = 0.6
SHRINK_WHILE_MOVING = 0.9
"""For a round whose best point lies at the edge of its region."""
FINALISTS = 6
CANDIDATES = 4096
"""The points at which a fitted surface is read."""
PREDICTED_PLACES = (1, 8, 64)
"""The candidates that are then simulated: the best, and two others in case the surface is wrong."""
MOST_WITH_CROSS_TERMS = 5
"""A surface over more levers has none, since they would need too many points."""

Point = tuple[float, ...]
_Tried = dict[Point, pd.DataFrame]
"""The KPIs of each point, by replication."""


class _Region(NamedTuple):
    """A box, in shares."""

    centre: np.ndarray
    radius: float

    def local(self, shares: np.ndarray) -> np.ndarray:
        """The shares in coordinates that run from -1 to 1 across the box."""
        return np.asarray((shares - self.centre) / self.radius)

    def around(self, best: np.ndarray, is_first: bool) -> "_Region":
        """The next round's region. It shrinks less while the search is on the move."""
        distance = np.abs(best - self.centre).max()
        is_at_edge = distance > 0.85 * self.radius
        shrink = SHRINK_WHILE_MOVING if is_at_edge and not is_first else SHRINK
        return _Region(best, self.radius * shrink)


def _pairs(count: int) -> list[tuple[int, int]]:
    """The levers whose products are terms of a surface over so many."""
    levers = range(count)
    if count > MOST_WITH_CROSS_TERMS:
        return [(lever, lever) for lever in levers]
    return list(itertools.combinations_with_replacement(levers, 2))


def _quadratic_terms(points: np.ndarray) -> np.ndarray:
    by_lever = points.T
    terms = [np.ones(len(points)), *by_lever]
    for one, other in _pairs(len(by_lever)):
        terms.append(by_lever[one] * by_lever[other])
    return np.column_stack(terms)


def _points_a_round(levers: int) -> int:
    """Half as many again as a surface has terms, and a few more."""
    terms = 1 + levers + len(_pairs(levers))
    return int(1.5 * terms) + 4


class _LeverRanges:
    """Converts between points and shares."""

    def __init__(self, levers: Iterable[twin.Lever]) -> None:
        self._levers = list(levers)
        self._low = np.array([lever.low for lever in self._levers])
        high = np.array([lever.snap(lever.high) for lever in self._levers])
        self._span = np.where(high > self._low, high - self._low, 1)

    def shares(self, points: Point | Sequence[Point]) -> np.ndarray:
        """Those of a point, or a row for each of several."""
        above_low = np.array(points) - self._low
        return np.asarray(above_low / self._span)

    def points(self, shares: np.ndarray) -> list[Point]:
        """The distinct points that are nearest the shares, on the levers' steps."""
        values = self._low + shares * self._span
        points = map(self._snapped, values.tolist())
        return list(dict.fromkeys(points))

    def _snapped(self, values: list[float]) -> Point:
        return tuple(map(twin.Lever.snap, self._levers, values))

    def neighbours(self, point: Point) -> list[Point]:
        """Those one step of one lever away."""
        sizes = [lever.step or 0 for lever in self._levers]
        up = np.diag(sizes) / self._span
        steps = np.vstack([up, -up])
        return self.points(self.shares(point) + steps)


def _worst_to_best(
    merits: np.ndarray, slacks: Iterable[np.ndarray], money_left: np.ndarray | float = 0
) -> np.ndarray:
    """Orders many points as `SearchGoal.rank` does. `slacks` has a row for each target."""
    feasibility = np.zeros(len(merits))
    for slack in slacks:
        feasibility += np.minimum(slack, 0)
    affordability = np.minimum(money_left, np.zeros(len(merits)))
    return np.lexsort([merits, feasibility, affordability])


class LeverSearch:
    """One search for the best values of some levers.

    Attributes:
        history: For each round, its best point and that point's KPI.
    """

    def __init__(
        self,
        sampler: scenarios.Sampler,
        levers: Mapping[str, twin.Lever],
        goal: SearchGoal,
        seed: int,
    ) -> None:
        self._sampler = sampler
        self._baseline = scenarios.Variant("as it is")
        self._levers = levers
        self._goal = goal
        self._random = np.random.default_rng(seed % 2**64)
        self._ranges = _LeverRanges(levers.values())
        middle = np.full(len(levers), 0.5)
        self._everywhere = _Region(middle, radius=0.5)
        self._points_a_round = _points_a_round(len(levers))
        self.history: list[dict[str, float]] = []

    def edits(self, point: Point) -> list[Mapping[str, object]]:
        """Those that set the levers to a point."""
        levers = self._levers.values()
        return [lever.at(value) for lever, value in zip(levers, point, strict=True)]

    def by_simulation(self, replications: int) -> Point:
        """The best point found. Later rounds look closer, and so with more replications."""
        full_samples = FINALISTS + 3 * self._points_a_round + 4 * len(self._levers)
        self._sampler.planned = replications * full_samples
        region = self._everywhere
        leaders: list[Point] = []
        for number in range(ROUNDS):
            share = 0.75 ** (ROUNDS - number)
            count = max(round(replications * share), 2)
            best = self._best_in(region, leaders[-1:], count)
            leaders.append(best)
            region = region.around(self._ranges.shares(best), is_first=number == 0)
        latest_first = list(dict.fromkeys(reversed(leaders)))
        best = self._climb(latest_first[:FINALISTS], replications)
        self._require_affordable(best, replications)
        return best

    def _require_affordable(self, best: Point, replications: int) -> None:
        kpis = self._simulate([best], replications)[best]
        if self._goal.money_left(kpis) < 0:
            raise twin.InputError(
                "No values of the levers were found within the budget: the cheapest lay out "
                f"{kpis[OUTLAY].mean():,.0f}. Raise the budget, or widen their ranges."
            )

    def _best_in(self, region: _Region, leader: list[Point], replications: int) -> Point:
        """One round: the best of the leader, a fresh sample, and what a surface predicts."""
        # The first round has no leader, and the whole range to cover.
        count = self._points_a_round if leader else 2 * self._points_a_round
        fresh = self._ranges.points(self._sample(region, count))
        tried = self._simulate(leader + fresh, replications)
        if not tried:
            raise twin.InputError(
                "No values of the levers make a sound model. A sweep of them shows why."
            )
        tried |= self._simulate(self._predicted(tried, region), replications)
        best = self._best_of(tried)
        self._record(best, tried[best])
        return best

    def _predicted(self, tried: _Tried, region: _Region) -> list[Point]:
        """Where quadratic surfaces, fitted to the merit and to each slack, are best."""
        coefficients = self._fit(tried, region)
        if coefficients is None:
            return []
        candidates = self._candidates(region)
        predicted = _quadratic_terms(region.local(candidates)) @ coefficients
        merits, money_left, *slacks = predicted.T
        order = _worst_to_best(merits, slacks, money_left)
        chosen = [order[-place] for place in PREDICTED_PLACES]
        return self._ranges.points(candidates[chosen])

    def _fit(self, tried: _Tried, region: _Region) -> np.ndarray | None:
        """The surfaces' coefficients: a column for the merit, the money left and each slack."""
        outcomes = np.array([self._outcomes(kpis) for kpis in tried.values()])
        is_known = np.isfinite(outcomes).all(axis=1)
        if not is_known.any():
            return None
        shares = self._ranges.shares(list(tried))
        terms = _quadratic_terms(region.local(shares[is_known]))
        coefficients, *_ = np.linalg.lstsq(terms, outcomes[is_known])
        return np.asarray(coefficients)

    def _outcomes(self, kpis: pd.DataFrame) -> list[float]:
        slacks = self._goal.slacks(kpis)
        return [self._goal.merit(kpis), self._goal.money_left(kpis), *slacks.values()]

    def _candidates(self, region: _Region) -> np.ndarray:
        """The best of a quadratic is often on the edge, so a copy of the sample is pushed there."""
        inside = self._sample(region, CANDIDATES)
        stretched = region.centre + 1.5 * (inside - region.centre)
        outer = stretched.clip(inside.min(axis=0), inside.max(axis=0))
        return np.vstack([inside, outer.round(3)])

    def by_surrogate(self, surrogate: scenarios.Surrogate, replications: int) -> Point:
        """The best point found, with only the finalists simulated.

        The surrogate's error in the targets at each finalist is allowed for in finding the next.
        """
        self._sampler.planned = replications * FINALISTS
        goal = self._goal
        finalists: list[Point] = []
        errors = np.zeros(len(goal.targets))
        for number in range(1, FINALISTS + 1):
            point, predicted = self._surrogates_best(surrogate, errors)
            finalists.append(point)
            (kpis,) = self._sampler.kpis([self._variant(point)], range(replications))
            self._record(point, kpis)
            if not goal.targets:
                break
            simulated = np.array(list(goal.slacks(kpis).values()))
            errors += (simulated - predicted - errors) / np.sqrt(number)
        return self._climb(finalists, replications)

    def _surrogates_best(
        self, surrogate: scenarios.Surrogate, errors: np.ndarray
    ) -> tuple[Point, np.ndarray]:
        """The point, once `errors` are added to the slacks; and its slacks as predicted."""
        centre = self._everywhere.centre
        for radius in 0.5 * SHRINK ** np.arange(ROUNDS):
            sample = self._sample(_Region(centre, radius), CANDIDATES // 4)
            points = self._ranges.points(np.vstack([centre, sample]))
            merits, slacks = self._ask(surrogate, points)
            best = _worst_to_best(merits, slacks + errors[:, None])[-1]
            centre = self._ranges.shares(points[best])
        return points[best], slacks[:, best]

    def _ask(
        self, surrogate: scenarios.Surrogate, points: list[Point]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each point's merit, and a row of slacks for each target."""
        goal = self._goal
        settings = pd.DataFrame(points, columns=list(self._levers))
        means = surrogate.means(settings, goal.kpi_names)
        merits = goal.kpi.sign * means[goal.kpi.name].to_numpy()
        slacks = [goal.slack(name, means[name].to_numpy()) for name in goal.targets]
        return merits, np.reshape(slacks, (-1, len(points)))

    def _climb(self, finalists: list[Point], replications: int) -> Point:
        """From the best finalist, steps to better neighbours for as long as there are any."""
        tried = self._simulate(finalists, replications)
        best = self._best_of(tried)
        for _ in range(ROUNDS):
            neighbours = self._ranges.neighbours(best)
            tried |= self._simulate(neighbours, replications)
            before = best
            best = self._best_of(tried)
            if best == before:
                break
        return best

    def _sample(self, region: _Region, count: int) -> np.ndarray:
        """The shares of a Latin hypercube, in the part of the region within the levers' ranges."""
        from scipy.stats import qmc

        low = (region.centre - region.radius).clip(0)
        high = (region.centre + region.radius).clip(max=1)
        hypercube = qmc.LatinHypercube(len(low), rng=self._random)
        return np.asarray(low + (high - low) * hypercube.random(count))

    def _variant(self, point: Point) -> scenarios.Variant:
        return scenarios.Variant.edited(f"levers at {point}", *self.edits(point))

    def _simulate(self, points: Sequence[Point], replications: int) -> _Tried:
        """Leaves out those that make no sound model, such as a reorder point above its top."""
        sound = {}
        for point in dict.fromkeys(points):
            variant = self._variant(point)
            if self._sampler.is_sound(variant):
                sound[point] = variant
        samples = self._sampler.kpis(list(sound.values()), range(replications))
        if self._goal.budget is not None:
            samples = list(map(self._with_outlay, sound.values(), samples))
        return dict(zip(sound, samples, strict=True))

    def _with_outlay(self, variant: scenarios.Variant, kpis: pd.DataFrame) -> pd.DataFrame:
        sampler = self._sampler
        (baseline,) = sampler.kpis([self._baseline], range(len(kpis)))
        before = sampler.model(self._baseline)
        added = outlays(before, sampler.model(variant), baseline.holding_cost, kpis.holding_cost)
        return kpis.assign(**{OUTLAY: added})

    def _best_of(self, tried: _Tried) -> Point:
        return max(tried, key=lambda point: self._goal.rank(tried[point]))

    def _record(self, point: Point, kpis: pd.DataFrame) -> None:
        kpi = self._goal.kpi
        value = kpi.sign * self._goal.merit(kpis)
        row = {"round": len(self.history) + 1, kpi.name: value}
        row.update(zip(self._levers, point, strict=True))
        self.history.append(row)
