"""The rows that a KPI is the mean of, and where in time they are split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

import twin
from analytics.frames import labels, numbers, times, title
from analytics.omissions import left_out, reading_notes
from analytics.subgroups.evidence import LEAST_ROWS

COURSE_POINTS = 120
LEAST_SHARE = 0.02
"""Of the rows, on each side of a change point."""


@dataclass(frozen=True, eq=False)
class KpiRows:
    """The rows that have a KPI, a time and a weight.

    Attributes:
        frame: Those rows, with every column.
        values: By row, the KPI.
        weights: By row, its weight, if rows have any.
        times: The distinct times, in order; or 0 and 1, for two sides that were named.
        place: By row, the place of its time among those.
        notes: On the rows that are left out.
    """

    frame: pd.DataFrame
    values: np.ndarray
    weights: np.ndarray | None
    times: pd.Index
    place: np.ndarray
    notes: list[str]

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        kpi: str,
        time: str,
        weight: str | None,
        between: Sequence[object] | None,
    ) -> Self:
        """Reads the columns of `frame` that `explain` was given."""
        values = numbers(frame, kpi)
        weights = numbers(frame, weight) if weight else None
        column = frame[title(frame, time)]
        stamps = times(frame, time) if between is None else _side(column, between)

        has_time = stamps.notna().to_numpy()
        is_usable = has_time & ~np.isnan(values)
        # A row on neither side, or of no weight, has no part in the means that were asked for.
        is_asked = has_time | column.isna().to_numpy()
        reason = f"for blanks in {kpi} or {time}"
        if weights is not None:
            is_usable &= weights > 0
            is_asked &= weights != 0
            reason += f", or a blank or negative {weight}"
        is_lost = is_asked & ~is_usable
        notes = reading_notes(frame)
        notes += left_out(int(is_lost.sum()), int(is_asked.sum()), reason)

        if not is_usable.all():
            frame = frame[is_usable]
            values = values[is_usable]
            stamps = stamps[is_usable]
            weights = None if weights is None else weights[is_usable]
        place, distinct = pd.factorize(stamps, sort=True)
        if len(distinct) < 2:
            raise twin.InputError(f"{time} needs rows with {kpi} on both sides of the change.")
        return cls(frame, values, weights, distinct, place, notes)

    def means(
        self, label: np.ndarray, rows: np.ndarray | None = None, count: int = 2
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the total weight for each of `count` labels, in a mask of `rows` or all."""
        chosen = slice(None) if rows is None else np.flatnonzero(rows)
        label = label[chosen]
        addends = self.values[chosen]
        weights = None
        if self.weights is not None:
            weights = self.weights[chosen]
            addends = weights * addends
        weight = np.bincount(label, weights, count)
        return np.bincount(label, addends, count) / weight, weight

    def course(self, groups: Mapping[str, np.ndarray | None]) -> pd.DataFrame:
        """The KPI over time, with a column for each of the `groups` of rows."""
        stride = ceil(len(self.times) / COURSE_POINTS)
        starts = self.times[::stride]
        point = self.place // stride if stride > 1 else self.place
        columns = {"time": starts}
        for name, rows in groups.items():
            columns[name], _ = self.means(point, rows, len(starts))
        return pd.DataFrame(columns)

    def change_point(self) -> int:
        """The place of the first time after the split that best parts the means.

        This is the least-squares change point, where the standardised CUSUM peaks.
        """
        deviations = self.values - self.values.mean()
        if self.weights is not None:
            deviations = self.weights * deviations
        rows, all_rows = self._running_totals(None)
        weight, all_weight = self._running_totals(self.weights)
        total, grand_total = self._running_totals(deviations)
        cusum = total - weight * grand_total / all_weight
        gain = cusum**2 / (weight * (all_weight - weight))
        smaller_side = np.minimum(rows, all_rows - rows)
        is_allowed = smaller_side >= max(LEAST_ROWS, LEAST_SHARE * all_rows)
        return int(np.argmax(gain * is_allowed)) + 1

    def _running_totals(self, addends: np.ndarray | None) -> tuple[np.ndarray, float]:
        """The sum up to each time but the last, and the sum of all."""
        totals = np.bincount(self.place, addends).cumsum()
        return totals[:-1], totals[-1]


def _side(column: pd.Series, between: Sequence[object]) -> pd.Series:
    """By row, 0 or 1 for the first or the second of the values `between`, and else blank."""
    written = labels(column)
    known = written.dropna().unique()
    names = [str(each) for each in between]
    if len(set(names)) != 2 or not set(names) <= set(known):
        raise twin.InputError(
            f"Name two values of {column.name} to compare. It has {', '.join(known[:10])}."
        )
    return written.map({names[0]: 0, names[1]: 1})
