"""The state-space model of several series: a level for each, a trend, a season and regressors.

    values[t]    = loadings[t] @ state[t] + noise
    state[t + 1] = transition @ state[t] + disturbance

Only the levels and slopes are disturbed. The season's harmonics and the regressors have fixed
coefficients, which are part of the state so that the Kalman filter keeps learning them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

MOST_HARMONICS = 6
MOST_STATES = 400
VAGUE = 1e4
"""The first state's variance, in variances of the series about its fixed fit."""
SLOPE_UNIT = 0.01
"""Of a slope's sd, so that all parameters are near 1."""


@dataclass(frozen=True)
class Structure:
    """The shape of the model.

    The state is by component (level, any slope, cosines, sines, regressors), and within that by
    series.

    Attributes:
        series: How many there are.
        regressors: How many there are.
        season: Its length in steps, or 0 for none.
        has_trend: Whether each level has a slope.
        rank: The number of common shocks that move the levels.
    """

    series: int
    regressors: int
    season: float
    has_trend: bool
    rank: int

    def loadings(self, steps: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        """By step, series and state. The `regressors` are by step and regressor."""
        count = len(steps)
        angles = np.outer(steps, self._frequencies)
        # The sine with a period of two steps is 0 at every step.
        has_nyquist = 2 * angles.shape[1] == self.season
        sine_angles = angles[:, :-1] if has_nyquist else angles
        by_component = np.hstack(
            [
                np.ones((count, 1)),
                np.zeros((count, int(self.has_trend))),
                np.cos(angles),
                np.sin(sine_angles),
                regressors,
            ]
        )
        # By step, series, component, and the series that the component belongs to.
        is_own = np.eye(self.series)[:, None, :]
        loadings = by_component[:, None, :, None] * is_own
        return loadings.reshape(count, self.series, -1)

    @cached_property
    def _frequencies(self) -> np.ndarray:
        harmonics = min(self.season // 2, MOST_HARMONICS)
        return 2 * np.pi * np.arange(1, harmonics + 1) / (self.season or 1)

    @cached_property
    def size(self) -> int:
        """The length of the state."""
        regressors = np.zeros((1, self.regressors))
        return int(self.loadings(np.zeros(1), regressors).shape[2])

    @cached_property
    def transition(self) -> np.ndarray:
        """Each component stays as it is, but that a level gains its slope."""
        of_one_series = np.eye(self.size // self.series)
        if self.has_trend:
            of_one_series[0, 1] = 1
        return np.asarray(np.kron(of_one_series, np.eye(self.series)))

    def covariances(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """That of the noise, by series; and that of the disturbance, by state.

        The `parameters` are the lower triangle of the noise's Cholesky factor, that of the levels'
        loadings on the common shocks, and then any slopes' sds.
        """
        count = self.series
        noise_cells = np.tril_indices(count)
        level_cells = np.tril_indices(count, m=self.rank)
        noise_end = len(noise_cells[0])
        level_end = noise_end + len(level_cells[0])

        noise_factor = np.zeros((count, count))
        noise_factor[noise_cells] = parameters[:noise_end]
        noise = noise_factor @ noise_factor.T + 1e-8 * np.eye(count)

        level_factor = np.zeros((count, self.rank))
        level_factor[level_cells] = parameters[noise_end:level_end]
        slope_sds = SLOPE_UNIT * parameters[level_end:]
        slopes = count + np.arange(len(slope_sds))
        disturbance = np.zeros((self.size, self.size))
        disturbance[:count, :count] = level_factor @ level_factor.T
        disturbance[slopes, slopes] = slope_sds**2
        return noise, disturbance

    def with_plain_noise(self, parameters: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
        """The `parameters`, but that the chosen series have noise of sd 1, and nothing else."""
        rows, columns = np.tril_indices(self.series)
        level_rows, _ = np.tril_indices(self.series, m=self.rank)
        slope_rows = np.arange(self.series if self.has_trend else 0)
        series_of = np.concatenate([rows, level_rows, slope_rows])
        plain = np.zeros(len(parameters))
        plain[: len(rows)] = rows == columns
        return np.where(is_chosen[series_of], plain, parameters)

    def first_guess(self) -> np.ndarray:
        """Parameters for the search to start from: mostly noise, and levels that hardly move."""
        rows, columns = np.tril_indices(self.series)
        noise = 0.6 * (rows == columns)
        rows, columns = np.tril_indices(self.series, m=self.rank)
        levels = 0.05 + 0.1 * (rows == columns)
        slopes = np.full(self.series if self.has_trend else 0, 0.3)
        return np.concatenate([noise, levels, slopes])


def fixed_part(structure: Structure, regressors: np.ndarray) -> np.ndarray:
    """By step and component, what a series' first state adds to it if nothing wanders.

    A slope is per whole span, so that its column is of the others' size.
    """
    steps = np.arange(len(regressors))
    columns = structure.loadings(steps, regressors)[:, 0, :: structure.series]
    if structure.has_trend:
        columns[:, 1] = steps / len(steps)
    return columns


def _vague_start(
    structure: Structure, values: np.ndarray, regressors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first state by least squares, with a covariance so wide that the rows alone decide.

    An exact diffuse start must tell a long season's waves apart in its first few steps, and
    rounding defeats it.
    """
    columns = fixed_part(structure, regressors)
    state = np.zeros((columns.shape[1], structure.series))
    sds = np.zeros(state.shape)
    for place, series in enumerate(values.T):
        is_seen = ~np.isnan(series)
        terms = columns[is_seen]
        seen = series[is_seen]
        state[:, place] = np.linalg.lstsq(terms, seen, rcond=1e-6)[0]
        residuals = seen - terms @ state[:, place]
        sds[:, place] = max(residuals.std(), 1e-3)
    if structure.has_trend:
        state[1] /= len(values)
    return state.ravel(), VAGUE * np.diag(sds.ravel() ** 2)


def estimate(structure: Structure, values: np.ndarray, regressors: np.ndarray) -> Any:
    """statsmodels' Kalman filter, with the parameters of maximum likelihood.

    The `values` are by step and series, and their changes have an sd near 1.
    """
    from statsmodels.tsa.statespace.mlemodel import MLEModel

    # The likelihood of a constant has no maximum, so its noise is set and not estimated.
    is_constant = np.nanstd(values, axis=0) < 1e-6

    class StateSpace(MLEModel):  # type: ignore[misc]
        def update(self, params: np.ndarray, **options: object) -> None:
            parameters = super().update(params, **options)
            parameters = structure.with_plain_noise(parameters, is_constant)
            self["obs_cov"], self["state_cov"] = structure.covariances(parameters)

    loadings = structure.loadings(np.arange(len(values)), regressors)
    model = StateSpace(values, structure.size)
    model.initialize_known(*_vague_start(structure, values, regressors))
    model["design"] = np.moveaxis(loadings, 0, -1)
    model["transition"] = structure.transition
    model["selection"] = np.eye(structure.size)
    best = structure.first_guess()
    if not is_constant.all():
        best = model.fit(
            best, disp=False, maxiter=200, optim_complex_step=False, return_params=True
        )
    return model.filter(structure.with_plain_noise(best, is_constant), cov_type="none")
