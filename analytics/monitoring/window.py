"""The last few observations and the state before them, which is all that scoring needs.

A shock in the window leaves no trace before it, so generalised least squares on the window alone gives exactly de Jong
and Penzer's statistics for the whole series.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analytics.monitoring.structure import Structure

OUTLIER, SHIFT = "outlier", "level shift"
UNKNOWN = 1e6
"""The variance that makes a size free."""


class Shock(NamedTuple):
    kind: str
    step: int
    series: int
    z: float = np.nan
    size: float = np.nan


@lru_cache(8)
def _covariances(structure: Structure, parameters: bytes) -> tuple[np.ndarray, np.ndarray]:
    return structure.covariances(np.frombuffer(parameters))


@lru_cache(8)
def _traces(length: int, count: int) -> np.ndarray:
    """What each outlier, and then each shift, adds to the values."""
    return np.kron(np.hstack([np.eye(length), np.tri(length)]), np.eye(count))


@dataclass(frozen=True)
class Window:
    """`state` and its `covariance` are as predicted for the step `first`, that of the first row of `values`."""

    structure: Structure
    parameters: np.ndarray
    first: int
    state: np.ndarray
    covariance: np.ndarray
    values: np.ndarray
    regressors: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        return self.first + np.arange(len(self.values))

    @property
    def _covariances(self) -> tuple[np.ndarray, np.ndarray]:
        return _covariances(self.structure, self.parameters.tobytes())

    def extended(self, values: np.ndarray, regressors: np.ndarray) -> "Window":
        return replace(
            self,
            values=np.vstack([self.values, values]),
            regressors=np.vstack([self.regressors, regressors]),
        )

    def rolled(self, shocks: Iterable[Shock]) -> "Window":
        """Kalman's step over the first row. An outlier in it is passed over, and a shifted level starts afresh."""
        (noise, moves), transition = self._covariances, self.structure.transition
        seen, covariance = ~np.isnan(self.values[0]), self.covariance.copy()
        for shock in (each for each in shocks if each.step == self.first):
            seen[shock.series] &= shock.kind == SHIFT
            covariance[shock.series, shock.series] += UNKNOWN * (shock.kind == SHIFT)
        loadings = self.structure.loadings(self.steps[:1], self.regressors[:1])[0, seen]
        gain = np.linalg.solve(
            loadings @ covariance @ loadings.T + noise[np.ix_(seen, seen)], loadings @ covariance
        ).T
        state = transition @ (self.state + gain @ (self.values[0, seen] - loadings @ self.state))
        covariance = transition @ (covariance - gain @ loadings @ covariance) @ transition.T + moves
        covariance = (covariance + covariance.T) / 2
        return Window(
            self.structure,
            self.parameters,
            self.first + 1,
            state,
            covariance,
            self.values[1:],
            self.regressors[1:],
        )

    def prediction(self) -> tuple[np.ndarray, np.ndarray]:
        """For the first row, each series' mean and sd."""
        loadings = self.structure.loadings(self.steps[:1], self.regressors[:1])[0]
        variance = loadings @ self.covariance @ loadings.T + self._covariances[0]
        return loadings @ self.state, np.sqrt(np.diag(variance))

    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of all its values, as seen from before them."""
        (noise, moves), transition = self._covariances, self.structure.transition
        loadings, (length, count) = (
            self.structure.loadings(self.steps, self.regressors),
            self.values.shape,
        )
        mean, joint = np.zeros((length, count)), np.zeros((length, count, length, count))
        state, covariance, earlier = self.state, self.covariance, np.zeros((len(self.state), 0))
        for place, own in enumerate(loadings):
            earlier = np.hstack([earlier, covariance @ own.T])
            mean[place], joint[place, :, : place + 1] = (
                own @ state,
                (own @ earlier).reshape(count, -1, count),
            )
            state, covariance, earlier = (
                transition @ state,
                transition @ covariance @ transition.T + moves,
                transition @ earlier,
            )
        lower = np.tril(joint.reshape(length * count, -1))
        return mean.ravel(), lower + np.tril(lower, -1).T + np.kron(np.eye(length), noise)

    def _whitened(self) -> tuple[np.ndarray, np.ndarray, list[Shock]]:
        """The surprises, and a column for the trace that each possible shock would leave in them."""
        from scipy.linalg import solve_triangular

        (mean, joint), seen, (length, count) = (
            self._moments(),
            ~np.isnan(self.values.ravel()),
            self.values.shape,
        )
        shocks = [
            Shock(kind, int(step), series)
            for kind in (OUTLIER, SHIFT)
            for step in self.steps
            for series in range(count)
        ]
        both = np.column_stack([self.values.ravel() - mean, _traces(length, count)])[seen]
        both = (
            solve_triangular(np.linalg.cholesky(joint[np.ix_(seen, seen)]), both, lower=True)
            if seen.any()
            else both
        )
        # A shift can't be dated to a step without a value.
        return both[:, 0], both[:, 1:] * np.tile(seen, 2), shocks

    def statistics(self) -> list[Shock]:
        """Every shock by itself."""
        surprises, traces, shocks = self._whitened()
        return _tested(surprises, traces, shocks)

    def shocks(self, threshold: float, accepted: Sequence[Shock]) -> list[Shock]:
        """The strongest shock, then the strongest that is left once that is allowed for, and so on."""
        surprises, traces, shocks = self._whitened()
        known, found = (
            [shocks.index(Shock(*each[:3])) for each in accepted if each.step >= self.first],
            list[int](),
        )
        while True:
            scores = np.abs(np.nan_to_num(_scores(*_beside(surprises, traces, known + found))[0]))
            # Of equals, an outlier.
            best = int(
                (scores * (1 - 1e-9 * (np.arange(len(scores)) >= len(scores) // 2))).argmax()
            )
            if not scores[best] > threshold:
                break
            found.append(best)
        others = ([*known, *(each for each in found if each != own)] for own in found)
        return [
            _tested(*_beside(surprises, traces, rest), shocks)[own]
            for own, rest in zip(found, others, strict=True)
        ]

    def threshold(self, rate: float, freedom: float) -> float:
        """The |Z| that the strongest statistic passes so often by chance, with variances of so much `freedom`."""
        traces, random = self._whitened()[1], np.random.default_rng(0)
        traces = traces[:, (sizes := np.linalg.norm(traces, axis=0)) > 0] / sizes[sizes > 0]
        strongest = np.abs(
            random.standard_normal((int(min(200 / rate, 400_000)), len(traces))) @ traces
        ).max(axis=1)
        return float(
            np.quantile(
                strongest / np.sqrt(random.chisquare(freedom, len(strongest)) / freedom), 1 - rate
            )
        )


def _beside(
    surprises: np.ndarray, traces: np.ndarray, known: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    if not known:
        return surprises, traces
    explained = traces[:, known] @ np.linalg.pinv(traces[:, known])
    rest = traces - explained @ traces
    return surprises - explained @ surprises, rest * (
        np.linalg.norm(rest, axis=0) > 1e-6 * np.linalg.norm(traces, axis=0)
    )


def _scores(surprises: np.ndarray, traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each shock's Z, and its size."""
    lengths = np.where((lengths := np.linalg.norm(traces, axis=0)) > 0, lengths, np.nan)
    return surprises @ traces / lengths, surprises @ traces / lengths**2


def _tested(surprises: np.ndarray, traces: np.ndarray, shocks: list[Shock]) -> list[Shock]:
    scores, sizes = (each.tolist() for each in _scores(surprises, traces))
    return [
        Shock(*shock[:3], z, size) for shock, z, size in zip(shocks, scores, sizes, strict=True)
    ]
