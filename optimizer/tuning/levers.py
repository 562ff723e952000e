"""Searches the levers with response surfaces in a shrinking region."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.files import place_in_file
from optimizer.goal import Goal
from twin import toolkit

ROUNDS = 9
SHRINK = 0.6
FINALISTS = 6
CANDIDATES = 4096
Point = tuple[float, ...]


def _terms(points: np.ndarray) -> np.ndarray:
    """Of a quadratic; without the cross terms where those would need too many points."""
    width = points.shape[1]
    pairs = (
        itertools.combinations_with_replacement(range(width), 2)
        if width <= 5
        else zip(range(width), range(width), strict=True)
    )
    return np.column_stack(
        [np.ones(len(points)), points, *(points[:, one] * points[:, other] for one, other in pairs)]
    )


def _ranked(merits: np.ndarray, *rooms: np.ndarray) -> np.ndarray:
    """From worst to best."""
    return np.lexsort([merits, sum((np.minimum(each, 0) for each in rooms), 0 * merits)])


class _Search:
    def __init__(
        self, sampler: scenarios.Sampler, levers: Mapping[str, twin.Lever], goal: Goal, seed: int
    ) -> None:
        self._sampler, self._levers, self._goal, self._random = (
            sampler,
            levers,
            goal,
            np.random.default_rng(seed % 2**64),
        )
        self._low, high = np.array(
            [(lever.low, lever.snap(lever.high)) for lever in levers.values()]
        ).T
        self._span = np.where(high > self._low, high - self._low, 1)
        self.per_round = int(1.5 * _terms(np.zeros((1, len(levers)))).shape[1]) + 4
        self.history: list[dict[str, float]] = []

    def variant(self, point: Point, name: str = "") -> scenarios.Variant:
        edits = (lever.at(value) for lever, value in zip(self._levers.values(), point, strict=True))
        return scenarios.Variant.edited(name or f"levers at {point}", *edits)

    def _snapped(self, shares: np.ndarray) -> list[Point]:
        values = self._low + shares * self._span
        return list(
            dict.fromkeys(
                tuple(map(twin.Lever.snap, self._levers.values(), row)) for row in values.tolist()
            )
        )

    def _shares(self, points: Sequence[Point]) -> np.ndarray:
        return np.asarray((np.array(points) - self._low) / self._span)

    def _spread(self, centre: np.ndarray, radius: float, count: int) -> np.ndarray:
        from scipy.stats import qmc

        low, high = (centre - radius).clip(0), (centre + radius).clip(max=1)
        return np.asarray(
            low + (high - low) * qmc.LatinHypercube(len(centre), rng=self._random).random(count)
        )

    def _try(self, points: Sequence[Point], count: int) -> dict[Point, pd.DataFrame]:
        """Leaves out those that make no sound model, such as a reorder point above its top level."""
        sound = [
            point for point in dict.fromkeys(points) if self._sampler.is_sound(self.variant(point))
        ]
        return dict(
            zip(
                sound, self._sampler.kpis(list(map(self.variant, sound)), range(count)), strict=True
            )
        )

    def _predicted(
        self, tried: Mapping[Point, pd.DataFrame], centre: np.ndarray, radius: float
    ) -> list[Point]:
        """Where the fitted surfaces are best."""
        outcomes = np.array(
            [[self._goal.merit(kpis), *self._goal.room(kpis).values()] for kpis in tried.values()]
        )
        known = np.isfinite(outcomes).all(axis=1)
        if not known.any():
            return []
        fit = np.linalg.lstsq(
            _terms((self._shares(list(tried))[known] - centre) / radius), outcomes[known]
        )[0]
        shares = self._spread(centre, radius, CANDIDATES)
        # The best of a quadratic is often on the region's edge, which a sample never quite reaches.
        shares = np.vstack(
            [
                shares,
                np.clip(
                    centre + 1.5 * (shares - centre), shares.min(axis=0), shares.max(axis=0)
                ).round(3),
            ]
        )
        return self._snapped(
            shares[_ranked(*(_terms((shares - centre) / radius) @ fit).T)[[-1, -8, -64]]]
        )

    def _note(self, merit: float, point: Point) -> None:
        figures = {"round": len(self.history) + 1, self._goal.kpi.name: self._goal.kpi.sign * merit}
        self.history.append(figures | dict(zip(self._levers, point, strict=True)))

    def run_on(self, surrogate: scenarios.Surrogate, replications: int) -> Point:
        """Each finalist is simulated, and the surrogate's error there in the targets is allowed for in the next."""
        goal, finalists, errors = self._goal, list[Point](), np.zeros(len(self._goal.targets))
        for _ in range(FINALISTS):
            centre = np.full(len(self._low), 0.5)
            for radius in 0.5 * SHRINK ** np.arange(ROUNDS):
                points = self._snapped(
                    np.vstack([centre, self._spread(centre, radius, CANDIDATES // 4)])
                )
                means = surrogate.means(
                    pd.DataFrame(points, columns=list(self._levers)), [goal.kpi.name, *goal.targets]
                )
                rooms = np.reshape(
                    [goal.room_of(name, means[name]) for name in goal.targets], (-1, len(points))
                )
                best = _ranked(
                    goal.kpi.sign * means[goal.kpi.name].to_numpy(), *(rooms + errors[:, None])
                )[-1]
                centre = self._shares([points[best]])[0]
            finalists.append(points[best])
            (kpis,) = self._sampler.kpis([self.variant(points[best])], range(replications))
            errors += (list(goal.room(kpis).values()) - rooms[:, best] - errors) / np.sqrt(
                len(finalists)
            )
            self._note(goal.merit(kpis), points[best])
            if not goal.targets:
                break
        return self._polished(finalists, replications)

    def run(self, replications: int) -> Point:
        """Later rounds look closer, and so with more replications."""
        centre, radius, leaders = np.full(len(self._low), 0.5), 0.5, list[Point]()
        for number in range(ROUNDS):
            count = max(round(replications * 0.75 ** (ROUNDS - number)), 2)
            fresh = self._snapped(
                self._spread(centre, radius, self.per_round * (1 if number else 2))
            )
            if not (tried := self._try([*leaders[-1:], *fresh], count)):
                raise twin.InputError(
                    "No values of the levers make a sound model. `twin sweep` shows why."
                )
            tried |= self._try(self._predicted(tried, centre, radius), count)
            best = max(tried, key=lambda point: self._goal.rank(tried[point]))
            moved = np.abs(self._shares([best])[0] - centre).max() > 0.85 * radius
            centre, radius = (
                self._shares([best])[0],
                radius * (SHRINK if number == 0 or not moved else 0.9),
            )
            leaders.append(best)
            self._note(self._goal.merit(tried[best]), best)
        return self._polished(list(dict.fromkeys(leaders[::-1]))[:FINALISTS], replications)

    def _polished(self, finalists: list[Point], count: int) -> Point:
        """Steps to better neighbours, for as long as there are any."""
        steps = np.diag([(lever.step or 0) for lever in self._levers.values()]) / self._span
        tried, best = self._try(finalists, count), None
        for _ in range(ROUNDS):
            before, best = best, max(tried, key=lambda point: self._goal.rank(tried[point]))
            if best == before:
                break
            tried |= self._try(
                self._snapped(self._shares([best]) + np.vstack([steps, -steps])), count
            )
        return max(tried, key=lambda point: self._goal.rank(tried[point]))


def tune(
    model: twin.Model,
    replications: int = 100,
    *,
    kpi: str | None = None,
    targets: Mapping[str, float | str] | None = None,
    levers: str | Sequence[str] = (),
    surrogate: scenarios.SurrogateSource | None = None,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Finds the values of the levers with the best mean `kpi`, by default profit, whose means meet the `targets`.

    With a `surrogate`, only the finalists are simulated. The findings are `levers`, `gains` over the model as it is in
    so many fresh `replications`, and the `search`.
    """
    surrogate = None if surrogate is None else scenarios.Surrogate.of(model, surrogate)
    goal = Goal.of(model, kpi, targets)
    chosen = scenarios.choose_levers(model, levers or (list(surrogate.levers) if surrogate else ()))
    fixed = (
        [
            name
            for name, each in surrogate.levers.items()
            if name not in chosen and each.edit.action != "scale"
        ]
        if surrogate
        else []
    )
    if fixed:
        raise twin.InputError(
            f"The surrogate needs a value of {fixed[0]}. Tune that lever too, or learn one without it."
        )
    ranges = {name: [each.at(each.low), each.high, each.step] for name, each in chosen.items()}
    study = {
        "kind": "tune",
        "kpi": goal.kpi.name,
        "targets": goal.targets,
        "levers": ranges,
        "replications": int(replications),
    } | ({"surrogate": surrogate.digest} if surrogate else {})
    with evidence.open_batch(model, study, **options) as batch:
        with scenarios.Sampler(model, **options) as sampler:
            search = _Search(sampler, chosen, goal, int(options.get("seed", 0)))
            count = max(replications // 2, 2)
            sampler.planned = count * (
                FINALISTS + (0 if surrogate else 3 * search.per_round + 4 * len(chosen))
            )
            best = search.run_on(surrogate, count) if surrogate else search.run(count)
        results = batch.simulate([batch.baseline, search.variant(best, "tuned")], replications)
        gains = evidence.gains(results, "tuned", [goal.kpi.name, *goal.targets])
        batch.warnings += evidence.unmet(gains, goal.targets)
        batch.warnings += [
            f"{name} is at the end of its range. A wider one may do better."
            for (name, lever), value in zip(chosen.items(), best, strict=True)
            if value in (lever.low, lever.snap(lever.high))
            and value != 0
            and lever.high > lever.low
        ]
        name, bases = place_in_file(model, "tuned")
        edits = [lever.at(float(value)) for lever, value in zip(chosen.values(), best, strict=True)]
        scenario = {"include": bases} if bases else {}
        return batch.finish(
            tuned=pd.DataFrame(
                {"scenarios": [toolkit.as_yaml({"scenarios": {name: scenario | {"edits": edits}}})]}
            ),
            levers=pd.DataFrame({"lever": list(chosen), "value": best}),
            gains=gains,
            search=pd.DataFrame(search.history),
        )
