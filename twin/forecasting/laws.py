"""The distribution of a period's demand: a chance of any, and a gamma distribution of its size."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from twin.fitting import ratio
from twin.forecasting.arithmetic import evenly_scattered
from twin.tables import Array

SHAPES = np.geomspace(0.05, 20_000, 128)
"""Draws take the nearest of these shapes, whose spreads are 5% apart."""
_CELLS = 512
_TINY = 1e-12


@dataclass(frozen=True)
class Law:
    """Distributions of demand, as arrays that broadcast together.

    A sale of whole units is one lot, plus a gamma draw that is rounded to lots by chance.

    Attributes:
        mean: Of the demand, with the periods that have none.
        chance: That there is any.
        shape: Of the gamma distribution.
        lot: What demand is a multiple of, or 0.
    """

    mean: Array
    chance: Array
    shape: Array
    lot: Array

    @property
    def excess(self) -> Array:
        """The mean of the gamma draw."""
        return np.asarray((ratio(self.mean, self.chance) - self.lot).clip(0))

    def take(self, rows: Array, series: Array) -> "Law":
        """Of a law by period and series, those at these `rows` and `series`."""
        cells = (rows, series)
        return Law(self.mean[cells], self.chance[cells], self.shape[cells], self.lot[series])

    def at_most(self, units: Array) -> Array:
        """The chance that demand is no more than so many `units`."""
        lot = np.where(self.lot > 0, self.lot, 1)
        beyond_first = np.floor(units / lot + 1e-9) * lot - lot
        rounded = (self._shortfall(beyond_first + lot) - self._shortfall(beyond_first)) / lot
        exact = special.gammainc(self.shape, units.clip(0) / self._scale)
        of_sale = np.where(self.lot > 0, rounded, exact).clip(0, 1)
        return np.asarray((units >= 0) * (1 - self.chance + self.chance * of_sale))

    def quantile(self, share: Array | float) -> Array:
        """The least demand that isn't exceeded in such a `share` of periods."""
        of_sale = self._among_sales(share)
        excess = special.gammaincinv(self.shape, of_sale) * self.excess / self.shape
        lots = np.ceil(ratio(excess, self.lot)).clip(1) * self.lot
        rounded = np.where(self.at_most(lots) >= share, lots, lots + self.lot)
        return np.asarray(np.where(self.lot > 0, rounded, excess) * (of_sale > 0))

    def _among_sales(self, share: Array | float) -> Array:
        return np.asarray((1 - ratio(1 - share, self.chance, 1)).clip(0))

    @property
    def _scale(self) -> Array:
        return np.asarray(self.excess / self.shape + _TINY)

    def _shortfall(self, units: Array) -> Array:
        """By how much the gamma draw falls short of so many `units`, on average."""
        units = units.clip(0)
        scaled = units / self._scale
        below = special.gammainc(self.shape, scaled)
        return np.asarray(units * below - self.excess * special.gammainc(self.shape + 1, scaled))


class Sampler:
    """Draws from a `law` by looking its quantiles up. The draws have exactly its mean."""

    def __init__(self, law: Law) -> None:
        steps = np.log(law.shape / SHAPES[0]) / np.log(SHAPES[1] / SHAPES[0])
        nearest = steps.round().clip(0, len(SHAPES) - 1).astype(int)
        self._first_cell = nearest * _CELLS
        self._table = np.zeros((len(SHAPES), _CELLS))
        for number in np.unique(nearest).tolist():
            self._table[number] = _cell_means(number)
        self._no_sale = 1 - law.chance
        self._cells_a_share = ratio(_CELLS, law.chance)
        self._lot = law.lot
        self._step = np.where(law.lot > 0, law.lot, 1)
        self._excess = law.excess / self._step

    def draw(self, shares: Array, chances: Array) -> Array:
        """The demand at those `shares` of the distributions. Uniform `chances` round it to lots."""
        above = shares - self._no_sale
        cell = (above * self._cells_a_share).clip(0, _CELLS - 1).astype(int)
        excess = self._table.take(self._first_cell + cell) * self._excess
        sale = np.where(self._lot > 0, (np.floor(excess + chances) + 1) * self._step, excess)
        return np.asarray(sale * (above >= 0))

    def spread(self) -> Array:
        """Equally likely draws that stand for a single distribution."""
        steps = np.arange(2 * _CELLS) + 0.5
        return self.draw(steps / len(steps), evenly_scattered(steps))


@cache
def _cell_means(number: int) -> Array:
    """For one of the SHAPES, the means of equally likely parts of a gamma draw of mean 1."""
    shape = SHAPES[number]
    edges = special.gammaincinv(shape, np.linspace(0, 1, _CELLS + 1))
    return np.asarray(np.diff(special.gammainc(shape + 1, edges)) * _CELLS)
