"""All that the calendar does to demand."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.fitting import Seasons
from twin.forecasting.past import Past
from twin.forecasting.year import YearlyPattern, find_pattern
from twin.tables import Array


@dataclass(frozen=True)
class Seasonality:
    """The product of three sets of factors.

    Attributes:
        shared: What a series has in common with those related to it.
        own: Its weekdays, months and trend, beyond that.
        peaks: Its own weeks of the year, beyond both.
        in_past: All three in each period of the history. No year sets its own weeks.
    """

    shared: YearlyPattern
    own: Seasons
    peaks: YearlyPattern
    in_past: Array

    @classmethod
    def of(cls, past: Past, alone: Seasons) -> Self:
        """Finds them in the `past`, given the seasons that each series has if taken `alone`."""
        weekdays = alone.weekdays_at(past.middles)
        shared = find_pattern(past, weekdays, _repeated_first(past.groupings))
        own = alone
        if (shared.factors != 1).any():
            own = Seasons.of(past.middles, past.units / shared.at(past.middles), past.period)
        own_in_past = own.at(past.middles)
        each_alone = np.arange(past.units.shape[1])
        peaks = find_pattern(past, shared.at(past.middles) * own_in_past, (each_alone,))
        return cls(shared, own, peaks, shared.held_out * own_in_past * peaks.held_out)

    def at(self, middles: Array) -> Array:
        """The factors of the periods with those `middles`."""
        return np.asarray(self.shared.at(middles) * self.own.at(middles) * self.peaks.at(middles))


def _repeated_first(groupings: tuple[Array, ...]) -> tuple[Array, ...]:
    """The level hides part of a broad season, which a second look recovers."""
    return groupings[:1] + groupings
