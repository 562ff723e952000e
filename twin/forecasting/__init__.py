"""From a history of demand to a distribution for each series and period to come.

A `Forecaster` fills in lost sales (`censoring`), finds the `seasonality`, smooths the `levels`,
and learns `lessons` from the forecasts that those would have given. The answer is a `Law`.
"""

from twin.forecasting.forecaster import Forecaster
from twin.forecasting.laws import Law, Sampler

__all__ = ["Forecaster", "Law", "Sampler"]
