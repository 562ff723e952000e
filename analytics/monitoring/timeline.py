"""The even steps on which a series lies."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, spell_time

_EPOCH = np.datetime64("1970-01-01")
YEAR = 365.25
_IN_A_YEAR = {"months": 12, "weeks of the year": 52}
"""Steps of uneven length, which keep to the calendar."""


@dataclass(frozen=True)
class Timeline:
    """Steps of `length` in a `unit`, such as months, days or plain numbers, from an `origin` in that unit.

    Working days are those that `week` marks, from Monday.
    """

    unit: str
    length: float
    origin: float
    week: str = "1111111"

    @classmethod
    def of(cls, times: pd.Series) -> "Timeline":
        """The steps that fit some distinct `times`."""
        found = cls("days" if is_date(times) else "numbers", 1, 0)._laid_over(times)
        gaps = np.diff(np.sort(found._counts(times)))
        is_even = np.allclose(gaps / found.length, np.round(gaps / found.length), rtol=0, atol=1e-3)
        if found.unit == "days" and gaps.min() >= 25 and not is_even:
            monthly = cls("months", 1, 0)
            # Every fourth week with one day late, say, has two rows in some month.
            if len(set(monthly._counts(times))) == len(times):
                return monthly._laid_over(times)
        # Some calendars begin their weeks anew each 1 January, and make the 52nd longer.
        if (
            found.unit == "days"
            and not is_even
            and times.dt.day_of_year.isin(range(1, 365, 7)).all()
        ):
            return cls("weeks of the year", 1, 0)._laid_over(times)
        if (
            found.unit == "days"
            and found.length == 1
            and len(used := set(times.dt.day_of_week)) < 7
        ):
            return cls(
                "working days", 1, 0, "".join(str(int(day in used)) for day in range(7))
            )._laid_over(times)
        return found

    def _laid_over(self, times: pd.Series) -> "Timeline":
        counts = np.sort(self._counts(times))
        gaps = np.diff(counts)
        # The commonest gap, whatever its unit, and with its rounding averaged out.
        kinds = pd.Series(gaps / np.median(gaps)).round(4)
        return replace(
            self, length=float(gaps[kinds == kinds.mode()[0]].mean()), origin=float(counts[0])
        )

    def _counts(self, times: pd.Series) -> np.ndarray:
        if is_date(times) != (self.unit != "numbers"):
            raise twin.InputError(
                f"The times must be {'numbers' if self.unit == 'numbers' else 'dates'}, as in the fit."
            )
        if self.unit == "working days":
            days = times.to_numpy("datetime64[D]")
            return np.asarray(
                np.busday_count(_EPOCH, days, self.week) - 0.5 * ~np.is_busday(days, self.week)
            )
        if self.unit == "months":
            return np.asarray(times.to_numpy("datetime64[M]").astype(float))
        if self.unit == "weeks of the year":
            return np.asarray(52 * times.dt.year + (times.dt.day_of_year - 1) / 7, float)
        return np.asarray(
            (times - pd.Timestamp(0)) / pd.Timedelta(days=1) if self.unit == "days" else times,
            float,
        )

    def steps(self, times: pd.Series) -> np.ndarray:
        steps = (self._counts(times) - self.origin) / self.length
        if (
            is_odd := (np.abs(steps - steps.round()) > 0.3)
            | pd.Series(steps.round()).duplicated().to_numpy()
        ).any():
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
        if self.unit == "weeks of the year":
            year, week = divmod(round(count), 52)
            return pd.Timestamp(year, 1, 1) + pd.Timedelta(weeks=week)
        return (
            (pd.Timestamp(0) + pd.Timedelta(days=count)).round("min")
            if self.unit == "days"
            else count
        )

    def _season(self) -> float:
        """In steps: a day for parts of one, a week for days, and a year for weeks and longer."""
        if self.unit == "numbers":
            return 0.0
        if self.unit == "working days":
            season = float(self.week.count("1"))
        elif self.unit in _IN_A_YEAR:
            season = _IN_A_YEAR[self.unit] / self.length
        elif self.length < 1:
            season = round(1 / self.length, 2)
        else:
            season = (7 if self.length < 7 else YEAR) / self.length
        return season if season >= 2 else 0.0

    def usual_season(self, steps: int) -> float:
        """If there are two of it, and enough steps besides to fit it."""
        season = self._season()
        has_two = steps + 1 >= int(2 * season)
        return season if has_two and steps >= min(season, 13) + 15 else 0.0
