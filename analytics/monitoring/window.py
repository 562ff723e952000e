"""The last few observations and the state before them, which is all that scoring needs.

A shock in the window leaves no trace before it, so generalised least squares on the window alone
gives exactly de Jong and Penzer's statistics for the whole series.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from analytics.monitoring.shocks import OUTLIER, SHIFT, Shock, ShockTests
from analytics.monitoring.structure import Structure

DIFFUSE = 1e6
"""The variance that lets a level start afresh."""


@lru_cache(8)
def _covariances(structure: Structure, parameters: bytes) -> tuple[np.ndarray, np.ndarray]:
    return structure.covariances(np.frombuffer(parameters))


@lru_cache(8)
def _traces(length: int, count: int) -> np.ndarray:
    """By value, what each outlier and then each shift adds to it, in `count` series."""
    outliers = np.eye(length)
    shifts = np.tri(length)
    return np.kron(np.hstack([outliers, shifts]), np.eye(count))


@dataclass(frozen=True)
class Window:
    """Some steps that the Kalman filter has yet to take in. All is in standard units.

    Attributes:
        structure: The shape of the model.
        parameters: Its variances, as `Structure.covariances` takes them.
        first: The step of the first row.
        state: As predicted for that step, from those before it.
        covariance: That of the state.
        values: By step and series. NaN is missing.
        regressors: By step and regressor.
    """

    structure: Structure
    parameters: np.ndarray
    first: int
    state: np.ndarray
    covariance: np.ndarray
    values: np.ndarray
    regressors: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """The step of each row."""
        return self.first + np.arange(len(self.values))

    @property
    def last(self) -> int:
        """The step of the last row."""
        return self.first + len(self.values) - 1

    @property
    def _covariances(self) -> tuple[np.ndarray, np.ndarray]:
        return _covariances(self.structure, self.parameters.tobytes())

    def _first_loadings(self) -> np.ndarray:
        """By series and state."""
        loadings = self.structure.loadings(self.steps[:1], self.regressors[:1])
        return np.asarray(loadings[0])

    def extended(self, values: np.ndarray, regressors: np.ndarray) -> "Window":
        """With one or more rows added at the end."""
        return replace(
            self,
            values=np.vstack([self.values, values]),
            regressors=np.vstack([self.regressors, regressors]),
        )

    def rolled(self, shocks: Iterable[Shock] = ()) -> "Window":
        """Without its first row, which one step of the Kalman filter takes into the state."""
        _, disturbance = self._covariances
        transition = self.structure.transition
        state, covariance = self._filtered(shocks)
        covariance = transition @ covariance @ transition.T + disturbance
        return Window(
            structure=self.structure,
            parameters=self.parameters,
            first=self.first + 1,
            state=transition @ state,
            covariance=(covariance + covariance.T) / 2,
            values=self.values[1:],
            regressors=self.regressors[1:],
        )

    def _filtered(self, shocks: Iterable[Shock]) -> tuple[np.ndarray, np.ndarray]:
        """Kalman's update of the state and its covariance, by the first row.

        An outlier in that row is passed over, and a shifted level starts afresh.
        """
        is_used = ~np.isnan(self.values[0])
        covariance = self.covariance.copy()
        for shock in shocks:
            if shock.step != self.first:
                continue
            if shock.kind == SHIFT:
                covariance[shock.series, shock.series] += DIFFUSE
            else:
                is_used[shock.series] = False
        noise, _ = self._covariances
        noise = noise[np.ix_(is_used, is_used)]
        loadings = self._first_loadings()[is_used]
        innovation = self.values[0, is_used] - loadings @ self.state
        with_state = loadings @ covariance
        innovation_variance = with_state @ loadings.T + noise
        gain = np.linalg.solve(innovation_variance, with_state).T
        state = self.state + gain @ innovation
        return state, covariance - gain @ loadings @ covariance

    def prediction(self) -> tuple[np.ndarray, np.ndarray]:
        """For the first row, each series' mean and sd."""
        noise, _ = self._covariances
        loadings = self._first_loadings()
        variance = loadings @ self.covariance @ loadings.T + noise
        return loadings @ self.state, np.sqrt(np.diag(variance))

    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of all its values, flattened, as predicted before any of them."""
        noise, disturbance = self._covariances
        transition = self.structure.transition
        all_loadings = self.structure.loadings(self.steps, self.regressors)
        length, count = self.values.shape
        mean = np.zeros((length, count))
        # By step and series, twice. Only the steps up to each are filled in.
        joint = np.zeros((length, count, length, count))
        state = self.state
        covariance = self.covariance
        # The present state's covariance with each value so far.
        with_values = np.zeros((len(state), 0))
        for place, loadings in enumerate(all_loadings):
            with_values = np.hstack([with_values, covariance @ loadings.T])
            mean[place] = loadings @ state
            with_earlier = loadings @ with_values
            joint[place, :, : place + 1] = with_earlier.reshape(count, -1, count)
            state = transition @ state
            covariance = transition @ covariance @ transition.T + disturbance
            with_values = transition @ with_values
        lower = np.tril(joint.reshape(length * count, -1))
        symmetric = lower + np.tril(lower, -1).T
        return mean.ravel(), symmetric + np.kron(np.eye(length), noise)

    def tests(self) -> ShockTests:
        """Its residuals and each shock's trace, whitened by the values' Cholesky factor."""
        from scipy.linalg import solve_triangular

        length, count = self.values.shape
        values = self.values.ravel()
        is_seen = ~np.isnan(values)
        mean, covariance = self._moments()
        both = np.column_stack([values - mean, _traces(length, count)])
        both = both[is_seen]
        if is_seen.any():
            factor = np.linalg.cholesky(covariance[np.ix_(is_seen, is_seen)])
            both = solve_triangular(factor, both, lower=True)
        # A shift can't be dated to a step without a value.
        traces = both[:, 1:] * np.tile(is_seen, 2)
        identities = product((OUTLIER, SHIFT), self.steps.tolist(), range(count))
        candidates = [Shock(*each) for each in identities]
        return ShockTests(both[:, 0], traces, candidates)
