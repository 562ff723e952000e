"""Factors that change in steps over time."""

from dataclasses import dataclass

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.network.calendars import midnight
from twin.network.selectors import Selectors
from twin.tables import Array, Rows, Settings


@dataclass(frozen=True, eq=False)
class Profile:
    """Each factor holds until its tick in `ends`, the last of which is NEVER."""

    ends: Array
    factors: Array

    def at(self, moments: Array) -> Array:
        return np.asarray(self.factors[np.searchsorted(self.ends[:-1], moments, side="right")])

    def __mul__(self, other: "Profile") -> "Profile":
        ends = np.union1d(self.ends, other.ends)
        factors = self.at(ends - 1) * other.at(ends - 1)
        changes = np.append(factors[1:] != factors[:-1], True)
        return Profile(ends[changes], factors[changes])


FLAT = Profile(np.array([NEVER]), np.ones(1))


def read_profiles(
    rows: Rows, settings: Settings, days: float, selectors: Selectors
) -> dict[str, Profile]:
    """Each profile, in order of name, over so many days."""
    rows = rows[(rows.profile != "") & np.array([when is not None for when in rows.when], bool)]
    day = np.arange(int(days) + 3)
    weekday = (day + settings.start.weekday()) % 7
    month = (np.datetime64(settings.start.date()) + day).astype("datetime64[M]").astype(
        int
    ) % 12 + 1
    day_ends = np.append(midnight(settings) + DAY * day[1:], NEVER)
    profiles = {}
    for name in np.unique(rows.profile):
        given: dict[str, dict[float, float]] = {"weekday": {}, "month": {}, "step": {}}
        for row, (kind, when), factor in rows[rows.profile == name].each("when", "factor"):
            for key in (
                [number for number in range(7) if when >> number & 1]
                if kind == "weekday"
                else [when]
            ):
                if key in given[kind]:
                    problem = f"{name!r} has another factor for this {kind}"
                    selectors.findings.fault("profiles", row, "when", problem, "Keep one of them")
                given[kind][key] = factor
        by_weekday, by_month = (
            np.array([given[kind].get(key, 1) for key in range(13)])
            for kind in ("weekday", "month")
        )
        steps = sorted(given["step"].items())
        stepped = Profile(
            ticks([*(when for when, _ in steps), np.inf]),
            np.array([1, *(factor for _, factor in steps)]),
        )
        profiles[name] = Profile(day_ends, by_weekday[weekday] * by_month[month]) * stepped
    return profiles
