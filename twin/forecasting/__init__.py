"""From a history of demand to a distribution for each series and period to come.

A `Forecaster` fills in lost sales (`censoring`), finds the `seasonality`, smooths the `levels`,
and learns `lessons` from the forecasts that those would have given. The answer is a `Law`.
"""

from twin.forecasting.backtest import BAND, Scores, backtest, stretches
from twin.forecasting.forecaster import Forecaster
from twin.forecasting.laws import Law, Sampler
from twin.forecasting.relations import groupings_of

__all__ = [
    "BAND",
    "Forecaster",
    "Law",
    "Sampler",
    "Scores",
    "backtest",
    "groupings_of",
    "stretches",
]
