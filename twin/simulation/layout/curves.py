"""Lays out expected demand as the kernel's DemandCurves."""

import numpy as np

from twin.clock import DAY, ticks
from twin.faults import InputError
from twin.kernel import concatenate, records, table
from twin.network import (
    MAX_CURVE_CELLS,
    Floats,
    Ints,
    Outlook,
    first_of_each,
    forecast_by_day,
    groups,
    members,
    sparse_matrix,
    total,
)
from twin.simulation.layout.fields import Tables

SHORTEST_BEAT = DAY // 24
"""Steady orders that come more often are as good as an even flow."""


def check_cells(cells: int) -> None:
    """Raises InputError if so many days of demand are too many to keep."""
    if cells > MAX_CURVE_CELLS:
        raise InputError(
            f"Forecasts and mrp would keep over {MAX_CURVE_CELLS:,} days of expected demand. "
            "Shorten the horizon or the lead times, or use them for fewer products."
        )


class Curves:
    """Collects curves, each for a sum of rows of demand.

    Attributes:
        beat: For each row, the ticks between its orders if they are steady, and else 0.
        begins: For each row, the tick of its first order of the run.
        rhythm: Is equal for the rows that may share a curve.
    """

    def __init__(self, outlook: Outlook, days: int) -> None:
        self._mean = mean = outlook.mean
        self._days = days
        beat = ticks(mean.beat)
        first = ticks(np.where(np.isnan(mean.demand.first), mean.beat, mean.demand.first))
        self.beat = np.where(beat >= SHORTEST_BEAT, beat, 0)
        self._phase = first % np.maximum(self.beat, 1)
        self.begins = np.where(first < 0, self._phase, first)
        self.rhythm = groups(self.beat, self._phase)
        self._curves = [table(records.DemandCurve, 0)]
        self._units = [np.zeros(0)]
        self._count = 0
        self._cells = 0

    def of_patterns(self, rows: Ints) -> Ints:
        """The curve of a unit a day for each of some rows. Those of one pattern share it."""
        pattern = groups(self._mean.pattern[rows])
        examples = rows[first_of_each(pattern)]
        return self._of_means(np.arange(len(examples)), examples, np.ones(len(examples)))[pattern]

    def of_sums(self, sums: Ints, rows: Ints, rates: Floats) -> tuple[Ints, Floats]:
        """For each entry, the curve and the scale of its sum, in which `rows` have these `rates`.

        The rows of a sum must have one rhythm. If they have one pattern too, it needs no curve of
        its own.
        """
        pattern = self._mean.pattern[rows]
        is_mixed = total(sums, pattern != pattern[first_of_each(sums)][sums])[sums] > 0
        curve = np.zeros(len(rows), np.int64)
        curve[is_mixed] = self._of_means(sums[is_mixed], rows[is_mixed], rates[is_mixed])
        curve[~is_mixed] = self.of_patterns(rows[~is_mixed])
        return curve, np.where(is_mixed, 1, total(sums, rates)[sums])

    def _of_means(self, sums: Ints, rows: Ints, rates: Floats) -> Ints:
        curve = np.zeros(len(rows), np.int64)
        for alike in members(self.rhythm[rows]):
            own_rows = rows[alike]
            step = int(self.beat[own_rows[0]]) or DAY
            origin = int(self._phase[own_rows[0]])
            edges = origin + step * np.arange(self._days * DAY // step + 2)
            own_sum = groups(sums[alike])
            pattern = groups(self._mean.pattern[own_rows])
            shape = (own_sum.max() + 1, pattern.max() + 1)
            check_cells(self._cells + max(shape) * len(edges))
            examples = own_rows[first_of_each(pattern)]
            courses = np.array([self._mean.pattern_of(row).days_before(edges) for row in examples])
            so_far = sparse_matrix(rates[alike], own_sum, pattern, shape) @ courses
            is_steady = bool(self.beat[own_rows[0]])
            curve[alike] = self._append(so_far, origin, step, is_steady) + own_sum
        return curve

    def of_forecasts(self, sums: Ints, rows: Ints, factors: Floats) -> Ints:
        """The curve of each entry's sum, of so many times what `forecast` has for the rows."""
        if not len(rows):
            return np.zeros(0, np.int64)
        own_sum = groups(sums)
        shape = (own_sum.max() + 1, len(self._mean.demand))
        check_cells(self._cells + shape[0] * self._days)
        weights = sparse_matrix(factors, own_sum, rows, shape)
        by_day = forecast_by_day(weights, self._mean.forecast, self._days).clip(0)
        so_far = np.pad(by_day.cumsum(axis=1), ((0, 0), (1, 0)))
        return self._append(so_far, 0, DAY, False) + own_sum

    def _append(self, so_far: Floats, origin: int, step: int, is_steady: bool) -> int:
        """Each curve gets its last value twice, to interpolate with. Returns the first's number."""
        count, length = so_far.shape
        curves = table(
            records.DemandCurve,
            count,
            origin=origin,
            step=step,
            first=self._cells + (length + 1) * np.arange(count),
            count=length - 1,
            is_steady=is_steady,
        )
        self._curves.append(curves)
        self._units.append(np.hstack([so_far, so_far[:, -1:]]).ravel())
        self._cells += count * (length + 1)
        self._count += count
        return int(self._count - count)

    def tables(self) -> Tables:
        """All the curves so far."""
        return {
            "demand_curves": concatenate(self._curves),
            "curve_units": np.concatenate(self._units),
        }
