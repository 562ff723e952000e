"""Factors that change in steps over time."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.faults import Findings
from twin.network.calendars import midnight
from twin.network.selectors import Selectors
from twin.tables import Array, Rows, Settings


@dataclass(frozen=True, eq=False)
class Profile:
    """A factor that changes in steps. Two profiles multiply with `*`.

    Attributes:
        ends: The tick at which each step ends. The last is NEVER.
        factors: The factor during each step.
    """

    ends: Array
    factors: Array

    def at(self, moments: Array) -> Array:
        """The factor at each of these ticks."""
        step = np.searchsorted(self.ends[:-1], moments, side="right")
        return np.asarray(self.factors[step])

    def __mul__(self, other: "Profile") -> "Profile":
        ends = np.union1d(self.ends, other.ends)
        factors = self.at(ends - 1) * other.at(ends - 1)
        changes = np.append(factors[1:] != factors[:-1], True)
        return Profile(ends[changes], factors[changes])


FLAT = Profile(np.array([NEVER]), np.ones(1))

_Factors = dict[float, float]
"""By weekday from Monday as 0, by month from January as 1, or by the day that a step starts."""


def profile_at(profiles: list[Profile], number: int) -> Profile:
    """One of the `profiles`, or FLAT for the number -1."""
    return profiles[number] if number >= 0 else FLAT


def read_profiles(
    rows: Rows, settings: Settings, days: float, selectors: Selectors
) -> dict[str, Profile]:
    """Each profile over so many `days`, in order of name."""
    return _read(rows, "factor", settings, np.arange(int(days) + 3), selectors.findings)


def read_price_profiles(rows: Rows, settings: Settings, since: float) -> dict[str, Profile]:
    """The factors on price of the profiles that have any, from the day `since` to the horizon."""
    rows = rows[np.isin(rows.profile, rows.profile[rows.price != 1])]
    if not len(rows):
        return {}
    day = np.arange(int(since) - 1, int(settings.horizon) + 3)
    # `read_profiles` has reported the faults of these rows.
    return _read(rows, "price", settings, day, Findings())


def _read(
    rows: Rows, column: str, settings: Settings, day: Array, findings: Findings
) -> dict[str, Profile]:
    is_readable = np.array([when is not None for when in rows.when], bool)
    rows = rows[is_readable & (rows.profile != "")]

    weekday, month = _weekdays_and_months(settings.start.date(), day)
    day_ends = np.append(midnight(settings) + DAY * day[1:], NEVER)

    profiles = {}
    for name in np.unique(rows.profile):
        given = _given_factors(rows[rows.profile == name], column, findings)
        by_weekday = _factors_at(given["weekday"], weekday)
        by_month = _factors_at(given["month"], month)
        seasons = Profile(day_ends, by_weekday * by_month)
        profiles[name] = seasons * _stepped(given["step"])
    return profiles


def _weekdays_and_months(start: dt.date, day: Array) -> tuple[Array, Array]:
    weekday = (day + start.weekday()) % 7
    dates = np.datetime64(start) + day
    months_since_1970 = dates.astype("datetime64[M]").astype(int)
    return weekday, months_since_1970 % 12 + 1


def _given_factors(rows: Rows, column: str, findings: Findings) -> dict[str, _Factors]:
    """One profile's factors of each kind."""
    given: dict[str, _Factors] = {"weekday": {}, "month": {}, "step": {}}
    for row, name, (kind, when), factor in rows.each("profile", "when", column):
        keys = _weekdays(when) if kind == "weekday" else [when]
        if given[kind].keys() & keys:
            problem = f"{name!r} has another factor for this {kind}"
            findings.fault("profiles", row, "when", problem, "Keep one of them")
        given[kind] |= dict.fromkeys(keys, factor)
    return given


def _weekdays(bits: int) -> list[int]:
    return [weekday for weekday in range(7) if bits >> weekday & 1]


def _factors_at(given: _Factors, weekdays_or_months: Array) -> Array:
    factors = np.array([given.get(key, 1) for key in range(13)])
    return np.asarray(factors[weekdays_or_months])


def _stepped(given: _Factors) -> Profile:
    starts = sorted(given)
    factors = [given[start] for start in starts]
    return Profile(ticks([*starts, np.inf]), np.array([1, *factors]))
