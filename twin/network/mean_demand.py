"""What customers should order, known orders aside: the forecast, or else the mean of `demand`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from twin.clock import DAY, MAX_DAYS, ticks
from twin.distributions import means
from twin.network.arrays import groups, lookup, members
from twin.network.cadences import OrderPattern
from twin.network.profiles import Profile, profile_at
from twin.network.tables import Bools, Demands, Floats, Forecasts, Ints


@dataclass(frozen=True)
class ForecastSteps:
    """A forecast as steps: from each `date` on, a `demand` is `rate` units a day.

    `takes_over` is the date of each demand's first step, or infinity.
    """

    demand: Ints
    date: Floats
    rate: Floats
    takes_over: Floats

    @classmethod
    def of(cls, forecast: Forecasts, demand_count: int, horizon: float) -> Self:
        forecast = forecast[forecast.demand >= 0]
        takes_over = np.full(demand_count, np.inf)
        np.minimum.at(takes_over, forecast.demand, forecast.date)
        period = _periods(forecast.date, _has_previous(forecast.demand), horizon)
        return cls(forecast.demand, forecast.date, forecast.quantity / period, takes_over)

    @property
    def change(self) -> Floats:
        """How much each step raises its demand's rate."""
        return self.rate - self._previous_rate

    @property
    def _previous_rate(self) -> Floats:
        return np.where(_has_previous(self.demand), np.roll(self.rate, 1), 0)

    def between(self, rows: Ints, start: Floats, end: Floats) -> Floats:
        """The units of each of these rows of demand between its two times, in days from 0 on."""
        if not len(self.demand):
            return np.zeros(len(rows))
        return self._until(rows, end) - self._until(rows, start)

    def _until(self, rows: Ints, days: Floats) -> Floats:
        begins = self.date.clip(0)
        in_previous_step = self._previous_rate * np.diff(begins, prepend=0)
        so_far = pd.Series(in_previous_step).groupby(self.demand).cumsum().to_numpy()
        # Complex numbers sort by their real part first, so one search finds demand and date.
        step = np.searchsorted(self.demand + 1j * begins, rows + 1j * days, side="right") - 1
        has_begun = lookup(self.demand, step, -1) == rows
        return np.where(has_begun, so_far[step] + self.rate[step] * (days - begins[step]), 0)


def _has_previous(demand: Ints) -> Bools:
    return np.asarray(np.diff(demand, prepend=-1) == 0)


def _periods(dates: Floats, has_previous: Bools, horizon: float) -> Floats:
    """The days that each row of a forecast is spread over; infinity where there are none."""
    since_previous = np.diff(dates, prepend=0)
    until_next = np.roll(since_previous, -1)
    has_next = np.roll(has_previous, -1)
    # A last row's period is as long as the one before, and a lone row's lasts to the horizon.
    if_last = np.where(has_previous, since_previous, horizon - dates)
    period = np.where(has_next, until_next, if_last)
    return np.where(period > 0, period, np.inf)


class MeanDemand:
    """Each row's random orders until its forecast takes over, and then that.

    Attributes:
        demand: The rows.
        profiles: What their `volume_profile` refers to.
        forecast: As steps.
        beat: Each row's interval if that is steady, and else 0.
        pattern: Numbers the rows whose random orders are spread alike.
    """

    def __init__(
        self, demand: Demands, profiles: list[Profile], forecast: Forecasts, horizon: float
    ) -> None:
        self.demand = demand
        self.profiles = profiles
        self.forecast = ForecastSteps.of(forecast, len(demand), horizon)
        self.beat = np.where(demand.steady, means(demand.interval), 0)
        # An order at the very moment that the forecast takes over is a part of that.
        before_forecast = self.forecast.takes_over - (self.beat > 0) / DAY
        self._last = np.fmin(demand.last, before_forecast)
        self.pattern = groups(demand.volume_profile, self.beat, demand.first, self._last)

    def pattern_of(self, row: int) -> OrderPattern:
        """How a row's random orders are spread over time."""
        demand = self.demand
        profile = profile_at(self.profiles, demand.volume_profile[row])
        return OrderPattern.of(profile, self.beat[row], demand.first[row], self._last[row])

    def between(self, rows: Ints, start: Ints, end: Ints) -> Floats:
        """The units that each of these rows orders from its tick `start` until before its `end`."""
        days = np.zeros(len(rows))
        for alike in members(self.pattern[rows]):
            pattern = self.pattern_of(rows[alike[0]])
            at_start, at_end = pattern.days_before(np.stack([start[alike], end[alike]]))
            days[alike] = at_end - at_start
        forecast = self.forecast.between(rows, start / DAY, end / DAY)
        return np.asarray(self.demand.rate[rows] * days + forecast)

    @property
    def begins(self) -> Ints:
        """The tick before which each row expects nothing. A blank `first` sets no such limit."""
        begins = np.minimum(self.demand.first, self.forecast.takes_over)
        return ticks(np.nan_to_num(begins, nan=-MAX_DAYS))
