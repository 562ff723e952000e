"""Forecasts the last stretches of a history from what came before each, and scores that."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twin.fitting import FEWEST_PERIODS, DemandHistory, ratio
from twin.forecasting.forecaster import Forecaster
from twin.forecasting.laws import Law
from twin.tables import Array

BAND = (0.05, 0.95)
SCORED_SHARES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
"""The quantiles whose pinball losses are averaged."""
_AHEAD = {"day": 14, "week": 6, "month": 3}


class Scores(NamedTuple):
    """Sums for each series over the periods that it had stock in.

    Attributes:
        periods: How many there were.
        units: The demand.
        forecast: The forecasts' means.
        error: Their absolute errors.
        naive_error: Those of the mean of as many periods before.
        pinball: The loss of the quantiles.
        covered: The periods within the band. A count on its edge is so in part.
    """

    periods: Array
    units: Array
    forecast: Array
    error: Array
    naive_error: Array
    pinball: Array
    covered: Array


def stretches(history: DemandHistory, count: int) -> list[range]:
    """The periods of up to `count` stretches at the end of the `history`, in its later half."""
    length = len(history.days)
    earliest = max(length // 2, FEWEST_PERIODS)
    ahead = min(_AHEAD[history.unit], max(length - earliest, 1))
    starts = range(length - ahead, earliest - 1, -ahead)[:count]
    return [range(start, start + ahead) for start in reversed(starts)]


def backtest(
    history: DemandHistory, groupings: tuple[Array, ...], tested: list[range]
) -> Iterator[Scores]:
    """The scores of each of the `tested` stretches. Nothing is learnt from it or what follows."""
    for stretch in tested:
        before = history.before(stretch.start)
        law = Forecaster(before, groupings).law(np.array(stretch))
        latest = before.units[-len(stretch) :]
        naive = ratio(np.nansum(latest, axis=0), (~np.isnan(latest)).sum(axis=0))
        yield score(law, history.demand_seen[stretch], naive)


def score(law: Law, units: Array, naive: Array) -> Scores:
    """Holds a `law`, and a `naive` forecast, against the `units` that came. NaN isn't scored."""
    is_scored = ~np.isnan(units)
    units = np.nan_to_num(units)
    losses = [pinball(law.quantile(share), units, share) for share in SCORED_SHARES]
    found = Scores(
        periods=is_scored,
        units=units,
        forecast=law.mean,
        error=np.abs(law.mean - units),
        naive_error=np.abs(naive - units),
        pinball=np.mean(losses, axis=0),
        covered=_share_in_band(law, units),
    )
    return Scores(*((each * is_scored).sum(axis=0) for each in found))


def pinball(quantiles: Array, units: Array, share: float) -> Array:
    """What the `quantiles` for a `share` lose, when so many `units` come."""
    return np.asarray(np.maximum(share * (units - quantiles), (1 - share) * (quantiles - units)))


def _share_in_band(law: Law, units: Array) -> Array:
    """The randomised measure of Czado, Gneiting and Held (2009), as its expectation."""
    low, high = BAND
    upto = law.at_most(units)
    below = law.at_most(units - np.where(law.lot > 0, 0.5, 1e-9))
    overlap = (np.minimum(upto, high) - np.maximum(below, low)).clip(0)
    return ratio(overlap, upto - below, (upto >= low) & (upto <= high))
