"""The state-space model of several series: a level for each, perhaps a trend, a fixed season and regressors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

MOST_HARMONICS = 6
MOST_STATES = 400
VAGUE = 1e4
"""The first state's variance, in variances of the series about its fixed fit."""


@dataclass(frozen=True)
class Structure:
    """The state is by component (level, slope, then each wave and regressor), and within that by series.

    The levels move by `rank` common shocks.
    """

    series: int
    regressors: int
    season: float
    has_trend: bool
    rank: int

    def loadings(self, steps: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        """By step, series and state."""
        turns = np.outer(steps, self._frequencies)
        sines = turns[:, : -1 if 2 * turns.shape[1] == self.season else None]
        ones = np.ones((len(steps), 1))
        row = np.hstack(
            [
                ones,
                np.zeros((len(steps), int(self.has_trend))),
                np.cos(turns),
                np.sin(sines),
                regressors,
            ]
        )
        return (row[:, None, :, None] * np.eye(self.series)[:, None, :]).reshape(
            len(steps), self.series, -1
        )

    @cached_property
    def _frequencies(self) -> np.ndarray:
        return (
            2 * np.pi * np.arange(1, min(self.season // 2, MOST_HARMONICS) + 1) / (self.season or 1)
        )

    @cached_property
    def size(self) -> int:
        return int(self.loadings(np.zeros(1), np.zeros((1, self.regressors))).shape[2])

    @cached_property
    def transition(self) -> np.ndarray:
        step = np.eye(self.size // self.series)
        step[0, 1:2] = self.has_trend
        return np.asarray(np.kron(step, np.eye(self.series)))

    def covariances(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the noise, and of the state's shocks."""
        count = self.series
        noise, level, shocks = (
            np.zeros((count, count)),
            np.zeros((count, self.rank)),
            np.zeros((self.size, self.size)),
        )
        own, common = np.tril_indices(count), np.tril_indices(count, m=self.rank)
        noise[own], level[common], slope = np.split(
            parameters, np.cumsum([len(own[0]), len(common[0])])
        )
        shocks[:count, :count] = level @ level.T
        shocks[count + np.arange(len(slope)), count + np.arange(len(slope))] = (0.01 * slope) ** 2
        return noise @ noise.T + 1e-8 * np.eye(count), shocks

    def start(self) -> np.ndarray:
        own, common = np.tril_indices(self.series), np.tril_indices(self.series, m=self.rank)
        return np.concatenate(
            [
                0.6 * (own[0] == own[1]),
                0.05 + 0.1 * (common[0] == common[1]),
                [0.3] * self.series * self.has_trend,
            ]
        )


def fixed_part(structure: Structure, regressors: np.ndarray) -> np.ndarray:
    """By step, what each part of a series' first state adds to it if nothing wanders. A slope is per whole span."""
    steps = np.arange(len(regressors))
    columns = structure.loadings(steps, regressors)[:, 0, :: structure.series]
    if structure.has_trend:
        columns[:, 1] = steps / len(steps)
    return columns


def _vague_start(
    structure: Structure, values: np.ndarray, regressors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first state by least squares, with a variance so wide that the rows alone decide.

    An exact diffuse start must tell a long season's waves apart in its first few steps, and rounding defeats it.
    """
    columns = fixed_part(structure, regressors)
    state = np.zeros((columns.shape[1], structure.series))
    sds = np.zeros(state.shape)
    for place, own in enumerate(values.T):
        is_seen = ~np.isnan(own)
        state[:, place] = np.linalg.lstsq(columns[is_seen], own[is_seen], rcond=1e-6)[0]
        misses = own[is_seen] - columns[is_seen] @ state[:, place]
        sds[:, place] = max(misses.std(), 1e-3)
    if structure.has_trend:
        state[1] /= len(values)
    return state.ravel(), VAGUE * np.diag(sds.ravel() ** 2)


def estimate(structure: Structure, values: np.ndarray, regressors: np.ndarray) -> Any:
    """statsmodels' results, by maximum likelihood. The values' steps have an sd near 1."""
    from statsmodels.tsa.statespace.mlemodel import MLEModel

    class Model(MLEModel):  # type: ignore[misc]
        def update(self, params: np.ndarray, **options: Any) -> None:
            self["obs_cov"], self["state_cov"] = structure.covariances(
                super().update(params, **options)
            )

    model = Model(values, structure.size)
    model.initialize_known(*_vague_start(structure, values, regressors))
    model["design"] = structure.loadings(np.arange(len(values)), regressors).transpose(1, 2, 0)
    model["transition"], model["selection"] = structure.transition, np.eye(structure.size)
    best = model.fit(
        structure.start(), disp=False, maxiter=200, optim_complex_step=False, return_params=True
    )
    return model.filter(best, cov_type="none")
