"""The even steps on which a series lies."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import days_since_1970, is_date, spell_time

# The units, as score stores name them.
NUMBERS = "numbers"
DAYS = "days"
WORKING_DAYS = "working days"
WEEKS_OF_THE_YEAR = "weeks of the year"
MONTHS = "months"

YEAR = 365.25
MOST_STEPS = 200_000
_EPOCH = np.datetime64("1970-01-01")
_IN_A_YEAR = {MONTHS: 12, WEEKS_OF_THE_YEAR: 52}
"""Steps of uneven length, which keep to the calendar."""


@dataclass(frozen=True)
class Timeline:
    """Turns times into the numbers of steps, and back.

    Attributes:
        unit: What times are counted in, such as months, days or plain numbers.
        length: Of a step, in that unit.
        origin: The time of step 0, in that unit.
        week: For working days, a 1 or a 0 for each day from Monday.
    """

    unit: str
    length: float
    origin: float
    week: str = "1111111"

    @classmethod
    def counting(cls, unit: str, week: str = "1111111") -> "Timeline":
        """Single steps of a `unit`, from its zero."""
        return cls(unit, length=1, origin=0, week=week)

    @classmethod
    def of(cls, times: pd.Series) -> "Timeline":
        """The steps that fit some distinct `times`."""
        if not is_date(times):
            return cls.counting(NUMBERS)._laid_over(times)
        daily = cls.counting(DAYS)._laid_over(times)
        gaps = np.diff(np.sort(daily._counts(times)))
        steps = gaps / daily.length
        if not np.allclose(steps, steps.round(), rtol=0, atol=1e-3):
            # Every fourth week with one day late, say, has two rows in some month.
            months = set(cls.counting(MONTHS)._counts(times))
            if gaps.min() >= 25 and len(months) == len(times):
                return cls.counting(MONTHS)._laid_over(times)
            # Some calendars begin their weeks anew each 1 January, and make the 52nd longer.
            if times.dt.day_of_year.isin(range(1, 365, 7)).all():
                return cls.counting(WEEKS_OF_THE_YEAR)._laid_over(times)
        week = _days_used(times)
        if daily.length == 1 and "0" in week:
            return cls.counting(WORKING_DAYS, week)._laid_over(times)
        return daily

    def _laid_over(self, times: pd.Series) -> "Timeline":
        """From the first of the `times`, in their commonest gap, with its rounding averaged out."""
        counts = np.sort(self._counts(times))
        gaps = np.diff(counts)
        relative_gaps = pd.Series(gaps / np.median(gaps)).round(4)
        is_commonest = relative_gaps == relative_gaps.mode()[0]
        length = float(gaps[is_commonest].mean())
        return replace(self, length=length, origin=float(counts[0]))

    def _counts(self, times: pd.Series) -> np.ndarray:
        """The `times` in this unit. A day off lies halfway between two working days."""
        needs_dates = self.unit != NUMBERS
        if is_date(times) != needs_dates:
            kind = "dates" if needs_dates else "numbers"
            raise twin.InputError(f"The times must be {kind}, as in the fit.")
        if self.unit == WORKING_DAYS:
            days = times.to_numpy("datetime64[D]")
            is_day_off = ~np.is_busday(days, self.week)
            return np.asarray(np.busday_count(_EPOCH, days, self.week) - 0.5 * is_day_off)
        if self.unit == MONTHS:
            return np.asarray(times.to_numpy("datetime64[M]").astype(float))
        if self.unit == WEEKS_OF_THE_YEAR:
            week = (times.dt.day_of_year - 1) / 7
            return np.asarray(52 * times.dt.year + week, float)
        if self.unit == DAYS:
            return days_since_1970(times)
        return np.asarray(times, float)

    def steps(self, times: pd.Series) -> np.ndarray:
        """The step of each of the `times`. Raises InputError unless each has one of its own."""
        exact = (self._counts(times) - self.origin) / self.length
        steps = exact.round()
        is_between = np.abs(exact - steps) > 0.3
        is_extra = pd.Series(steps).duplicated().to_numpy()
        is_odd = is_between | is_extra
        if is_odd.any():
            odd = spell_time(times.iloc[is_odd.argmax()])
            raise twin.InputError(
                f"Each step of {self.length:g} {self.unit} takes one row, "
                f"and {odd} is extra or between two."
            )
        return np.asarray(steps.astype(int))

    def time(self, step: int) -> Any:
        """The Timestamp or the number at a `step`."""
        count = self.origin + step * self.length
        if self.unit == WORKING_DAYS:
            day = np.busday_offset(_EPOCH, round(count), "forward", self.week)
            return pd.Timestamp(day)
        if self.unit == MONTHS:
            month = np.datetime64(round(count), "M")
            return pd.Timestamp(month.astype("datetime64[s]"))
        if self.unit == WEEKS_OF_THE_YEAR:
            year, week = divmod(round(count), 52)
            return pd.Timestamp(year, 1, 1) + pd.Timedelta(weeks=week)
        if self.unit == DAYS:
            exact = pd.Timestamp(0) + pd.Timedelta(days=count)
            return exact.round("min")
        return count

    def spell(self, step: int) -> str:
        """The time of a `step`, for a message."""
        return spell_time(self.time(step))

    def _season(self) -> float:
        """In steps: a day for parts of one, a week for days, and a year for weeks and longer."""
        if self.unit == NUMBERS:
            return 0.0
        if self.unit == WORKING_DAYS:
            season = float(self.week.count("1"))
        elif self.unit in _IN_A_YEAR:
            season = _IN_A_YEAR[self.unit] / self.length
        elif self.length < 1:
            season = round(1 / self.length, 2)
        elif self.length < 7:
            season = 7 / self.length
        else:
            season = YEAR / self.length
        return season if season >= 2 else 0.0

    def usual_season(self, last_step: int) -> float:
        """In steps; or 0 unless there are two of it, and enough steps besides to fit it."""
        season = self._season()
        has_two = last_step + 1 >= int(2 * season)
        has_enough = last_step >= min(season, 13) + 15
        return season if has_two and has_enough else 0.0


def _days_used(times: pd.Series) -> str:
    used = set(times.dt.day_of_week)
    return "".join("1" if day in used else "0" for day in range(7))
