"""Estimates what was wanted in periods that sold out."""

from dataclasses import replace

import numpy as np
from scipy import special

from twin.fitting import ratio
from twin.forecasting.arithmetic import evenly_scattered, sums_around
from twin.forecasting.past import Past
from twin.tables import Array

_ROUNDS = 20
_HALF_LIFE_DAYS = 45
_FEWEST_PERIODS = 6
_HIGHEST_SHARE = 1 - 1e-9


def with_lost_sales(past: Past, sold_out: Array, factors: Array) -> Past:
    """Replaces the sales of periods that `sold_out` by demands that are at least as high.

    They are spread evenly over the upper tail of a gamma distribution around the level of the time.
    That is fitted to them in turn, which is the EM algorithm. `factors` are the seasons.
    """
    series = np.flatnonzero((sold_out & past.is_recorded).any(axis=0))
    units = past.filled[:, series]
    is_recorded = past.is_recorded[:, series]
    exposure = factors[:, series] * is_recorded
    cells = np.nonzero(sold_out[:, series] & (exposure > 0))
    column = cells[1]
    sold = units[cells]
    is_whole = past.lots[series][column] > 0
    least = sold - 0.5 * is_whole
    spacing = evenly_scattered(sold_out[:, series].cumsum(axis=0)[cells])

    half_life = max(_HALF_LIFE_DAYS / past.period, _FEWEST_PERIODS)
    others_exposure = sums_around(exposure, half_life) - exposure
    # Where nearly all periods sell out, nothing bounds the demand; so this does.
    most = 3 * units.max(axis=0)[column]
    for _ in range(_ROUNDS):
        mean = exposure * ratio(sums_around(units, half_life) - units, others_exposure)
        noise = ratio(((units - mean) ** 2).sum(axis=0), mean.sum(axis=0), 1)
        scale = noise[column].clip(1e-9)
        shape = (mean[cells] / scale).clip(1e-3)
        below = special.gammainc(shape, least / scale)
        share = np.minimum(below + (1 - below) * spacing, _HIGHEST_SHARE)
        units[cells] = (special.gammaincinv(shape, share) * scale).clip(sold, most)

    lot = past.lots[series][column]
    units[cells] = np.where(is_whole, np.round(ratio(units[cells], lot)) * lot, units[cells])
    wanted = past.units.copy()
    wanted[:, series] = np.where(is_recorded, units, np.nan)
    return replace(past, units=wanted)
