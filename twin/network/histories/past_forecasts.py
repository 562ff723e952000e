"""`fit(past.forecast / past.actual)`: the error of past forecasts, without the noise of demand.

A run draws that noise itself, so plain ratios would count it twice, and would show a bias where
there is none. Let each forecast be its period's mean demand × an error e, and each actual that mean
with noise of its own. Then Σf ÷ Σa estimates the mean of e, and Σf² ÷ Σfa the mean of e² over that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from twin.fitting import Observations, Samples
from twin.network.arrays import groups, total
from twin.network.tables import Floats, Ints
from twin.tables import Array, Records, Sieve


@dataclass(frozen=True)
class PastForecasts:
    """Each row's `forecast` and `actual`, and the `sieve` that says which rows count."""

    forecast: Floats
    actual: Floats
    sieve: Sieve

    @classmethod
    def read(cls, records: Records, forecast: str, actual: str) -> Self:
        """From the columns with these titles. Raises ModelError if too few rows can be used."""
        forecasts = Observations.of_column(records, forecast, False)
        sieve = forecasts.sieve
        actuals = sieve.require(records.numbers(actual))
        sieve.drop(actuals < 0, f"{records.title(actual)} is negative")
        sieve.refuse_most()
        return cls(forecasts.values, actuals, sieve)

    def grouped(self, keys: Sequence[Array]) -> tuple[Samples, list[tuple[str, ...]], Array]:
        """As `Observations.grouped`, with values that have each group's mean and spread of e."""
        kept = self.sieve.kept
        group = groups(np.zeros(kept.sum()), *(names[kept] for names in keys))
        forecast = self.forecast[kept]
        actual = self.actual[kept]
        together = total(group, forecast * actual)
        is_known = together > 0
        bias = total(group, forecast) / np.where(is_known, total(group, actual), np.inf)
        square = bias * total(group, forecast**2) / np.where(is_known, together, np.inf)
        spread = np.sqrt((square - bias**2).clip(0))

        values = np.zeros(len(kept))
        values[kept] = _like_gamma(group, bias, spread).round(6)
        # As a value that is still open, a group that shows nothing leaves it to its peers.
        shows_nothing = np.zeros(len(kept), bool)
        shows_nothing[kept] = ~is_known[group]
        return Observations(values, shows_nothing, self.sieve).grouped(keys)


def _like_gamma(group: Ints, mean: Floats, spread: Floats) -> Floats:
    """For each group's members, evenly spaced quantiles, with just that `mean`."""
    from scipy import special

    count = np.bincount(group)[group]
    place = pd.Series(group).groupby(group).cumcount().to_numpy()
    varies = spread > 1e-6 * mean
    shape = np.where(varies, (mean / np.where(varies, spread, 1)) ** 2, 1).clip(0.05)
    values = np.where(varies[group], special.gammaincinv(shape[group], (place + 0.5) / count), 1)
    return np.asarray(mean[group] * values * count / total(group, values)[group])
