"""The even steps on which a series lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, spell_time

_SEASONS = {("months", 1): 12.0, ("months", 3): 4.0, ("days", 1): 7.0, ("days", 7): 365.25 / 7, ("days", 1 / 24): 24.0}


@dataclass(frozen=True)
class Timeline:
    """Steps of `length` months, days or plain numbers, from an `origin` that counts those from 1970 or from 0."""

    unit: str
    length: float
    origin: float

    @classmethod
    def of(cls, times: pd.Series) -> "Timeline":
        is_monthly = (
            is_date(times)
            and times.sort_values().diff().min() >= pd.Timedelta(days=25)
            and times.dt.day_of_week.nunique() > 1
        )
        counts = np.sort(
            cls(unit := "months" if is_monthly else "days" if is_date(times) else "numbers", 1, 0)._counts(times)
        )
        return cls(unit, float(pd.Series(np.diff(counts).round(9)).mode()[0]), float(counts[0]))

    def _counts(self, times: pd.Series) -> np.ndarray:
        if is_date(times) != (self.unit != "numbers"):
            raise twin.InputError(
                f"The times must be {'numbers' if self.unit == 'numbers' else 'dates'}, as in the fit."
            )
        if self.unit == "months":
            return np.asarray(times.to_numpy("datetime64[M]").astype(float))
        return np.asarray((times - pd.Timestamp(0)) / pd.Timedelta(days=1) if self.unit == "days" else times, float)

    def steps(self, times: pd.Series) -> np.ndarray:
        steps = (self._counts(times) - self.origin) / self.length
        if (is_odd := (np.abs(steps - steps.round()) > 0.3) | pd.Series(steps.round()).duplicated().to_numpy()).any():
            odd = spell_time(times.iloc[is_odd.argmax()])
            raise twin.InputError(
                f"Each step of {self.length:g} {self.unit} takes one row, and {odd} is extra or between two."
            )
        return np.asarray(steps.round().astype(int))

    def time(self, step: int) -> Any:
        count = self.origin + step * self.length
        if self.unit == "months":
            return pd.Timestamp(np.datetime64(round(count), "M").astype("datetime64[s]"))
        return (pd.Timestamp(0) + pd.Timedelta(days=count)).round("min") if self.unit == "days" else count

    def usual_season(self, steps: int) -> float:
        """If there are three of it."""
        season = next(
            (
                each
                for (unit, length), each in _SEASONS.items()
                if unit == self.unit and np.isclose(length, self.length)
            ),
            0.0,
        )
        return season if steps >= 3 * season else 0.0
