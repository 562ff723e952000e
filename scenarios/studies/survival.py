"""The times to survive and to recover, with their intervals, from what is known of short days."""

import math
from dataclasses import dataclass

import numpy as np

from scenarios.statistics.estimates import Array, Estimate
from scenarios.studies.short_days import WEEK, ShortDays, any_product, weeks_with

CLEAR_DAYS = 28
"""A chain has recovered once so many days in a row are clear. A shorter lull often doesn't last."""
TIGHT_SHARE = 0.25
"""An interval is tight if both ends lie within this share of the time, or within the days below."""
TIGHT_SURVIVAL_DAYS = 3
TIGHT_RECOVERY_DAYS = 7


@dataclass(frozen=True)
class Timeline:
    """An outage's moments, in days since the midnight with which the run's first day begins.

    Attributes:
        shutdown: When the outage begins.
        reopening: When it ends.
        whole_days: How many days are over when the run ends.
        reach: The days that goods take to cross the chain.
    """

    shutdown: float
    reopening: float
    whole_days: int
    reach: float

    @property
    def first_day(self) -> int:
        """That of the shutdown."""
        return math.floor(round(self.shutdown, 9))

    @property
    def reopening_day(self) -> int:
        """That of the reopening."""
        return math.floor(round(self.reopening, 9))

    @property
    def ends_too_soon(self) -> bool:
        """Whether a gap in the flow of goods may still be on its way when the run ends."""
        return self.reopening_day + self.reach + WEEK > self.whole_days


@dataclass(frozen=True)
class Times:
    """How long a chain holds out. A time that doesn't come within the run is infinite.

    Attributes:
        survive: The days from the shutdown to the first short day.
        recover: The days from the reopening until no day is short for four weeks, after that day.
        relapses: Whether it is surely short again later.
    """

    survive: Estimate
    recover: Estimate
    relapses: bool

    @property
    def is_shortage_in_doubt(self) -> bool:
        """Whether some day may be short, though none surely is."""
        return math.isfinite(self.survive.low) and math.isinf(self.survive.high)

    @property
    def is_tight(self) -> bool:
        """Whether both are known well enough."""
        return _is_tight(self.survive, TIGHT_SURVIVAL_DAYS) and self.is_recovery_tight

    @property
    def is_recovery_tight(self) -> bool:
        """Whether the time to recover is."""
        return _is_tight(self.recover, TIGHT_RECOVERY_DAYS)


def _is_tight(time: Estimate, days: float) -> bool:
    """Whether the ends of its interval lie close to a time, or agree that it never comes."""
    if math.isinf(time.high):
        return math.isinf(time.low)
    furthest = max(time.value - time.low, time.high - time.value)
    return furthest <= max(days, TIGHT_SHARE * time.value)


def measure_times(short: ShortDays, timeline: Timeline) -> Times:
    """More short days only hasten the first, and put off a recovery. That gives the ends."""
    estimated = any_product(short.estimated)
    onset = Estimate(_first(estimated), _first(short.possible), _first(short.surely_by))
    survive = Estimate(*(max(day - timeline.shutdown, 0.0) for day in onset))

    # With no short day there is nothing to recover from, unless it may be yet to come.
    unharmed = math.inf if timeline.ends_too_soon else 0.0
    if math.isinf(onset.low):
        return Times(survive, Estimate(unharmed, unharmed, unharmed), relapses=False)

    possible_weeks = weeks_with(short.possible)
    if math.isinf(onset.high):
        last_possible = np.flatnonzero(short.possible)[-1]
        low = 0.0
        high = max(_recovery(possible_weeks, last_possible, timeline), unharmed)
    else:
        low = _recovery(short.sure_weeks, onset.low, timeline)
        high = _recovery(possible_weeks, onset.high, timeline)
    value = unharmed
    if estimated.any():
        value = _recovery(weeks_with(estimated), onset.value, timeline)
    relapses = _relapses(short, timeline.reopening + high)
    return Times(survive, Estimate(value, low, high), relapses)


def _first(days: Array) -> float:
    return float(days.argmax()) if days.any() else math.inf


def _recovery(short_weeks: Array, onset: float, timeline: Timeline) -> float:
    """The days from the reopening until no week is marked for `CLEAR_DAYS`, from `onset` on.

    Near the end of the run the weeks that are left must do, if there is a whole one.
    """
    earliest = max(timeline.reopening_day, int(onset))
    whole_weeks = max(timeline.whole_days - WEEK + 1, 0)
    so_far = np.append(0, short_weeks[earliest:whole_weeks].cumsum())
    starts = np.arange(len(so_far) - 1)
    ends = np.minimum(starts + CLEAR_DAYS - WEEK + 1, len(starts))
    day = earliest + _first(so_far[ends] == so_far[starts])
    return max(day - timeline.reopening, 0.0)


def _relapses(short: ShortDays, recovered_by: float) -> bool:
    is_later = np.arange(len(short.sure_weeks)) > recovered_by
    return bool((short.sure_weeks & any_product(short.estimated) & is_later).any())
