"""The even steps on which a series lies."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, spell_time

_EPOCH = np.datetime64("1970-01-01")
_SEASONS = {("months", 1): 12.0, ("months", 3): 4.0, ("days", 1): 7.0, ("days", 7): 365.25 / 7, ("days", 1 / 24): 24.0}


@dataclass(frozen=True)
class Timeline:
    """Steps of `length` months, days or plain numbers, from an `origin` that counts those from 1970 or from 0.

    Working days are those that `week` marks, from Monday.
    """

    unit: str
    length: float
    origin: float
    week: str = "1111111"

    @classmethod
    def of(cls, times: pd.Series) -> "Timeline":
        is_monthly = (
            is_date(times)
            and times.sort_values().diff().min() >= pd.Timedelta(days=25)
            and times.dt.day_of_week.nunique() > 1
        )
        found = cls("months" if is_monthly else "days" if is_date(times) else "numbers", 1, 0)._laid_over(times)
        if found.unit == "days" and found.length == 1 and len(used := set(times.dt.day_of_week)) < 7:
            return cls("working days", 1, 0, "".join(str(int(day in used)) for day in range(7)))._laid_over(times)
        return found

    def _laid_over(self, times: pd.Series) -> "Timeline":
        counts = np.sort(self._counts(times))
        return replace(self, length=float(pd.Series(np.diff(counts).round(9)).mode()[0]), origin=float(counts[0]))

    def _counts(self, times: pd.Series) -> np.ndarray:
        if is_date(times) != (self.unit != "numbers"):
            raise twin.InputError(
                f"The times must be {'numbers' if self.unit == 'numbers' else 'dates'}, as in the fit."
            )
        if self.unit == "working days":
            days = times.to_numpy("datetime64[D]")
            return np.asarray(np.busday_count(_EPOCH, days, self.week) - 0.5 * ~np.is_busday(days, self.week))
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
        if self.unit == "working days":
            return pd.Timestamp(np.busday_offset(_EPOCH, round(count), "forward", self.week))
        if self.unit == "months":
            return pd.Timestamp(np.datetime64(round(count), "M").astype("datetime64[s]"))
        return (pd.Timestamp(0) + pd.Timedelta(days=count)).round("min") if self.unit == "days" else count

    def usual_season(self, steps: int) -> float:
        """If there are two of it, and enough steps besides to fit it."""
        season = next(
            (
                each
                for (unit, length), each in _SEASONS.items()
                if unit == self.unit and np.isclose(length, self.length)
            ),
            float(self.week.count("1")) * (self.unit == "working days"),
        )
        return season if steps >= max(2 * season, min(season, 13) + 15) else 0.0
