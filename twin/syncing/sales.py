"""Adds snapshots' rows to a history of demand. An export changes only what it has rows for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin.faults import Findings
from twin.fitting import blank_notes, is_ledger, listed, read_entries, with_dates
from twin.network import Input
from twin.options import option
from twin.syncing.comparing import group_numbers, is_in, is_paired
from twin.syncing.merging import Merger
from twin.syncing.plain import days_of, have_times, numbers_of, spell_days, spell_numbers
from twin.syncing.rhythm import Rhythm, implausible_silence
from twin.tables import Array, Records, Sheet, Sieve

_FEWEST_ISSUES = 5
"""Fewer negative rows could as well be returns."""
_DAY = " day"
"""A working column, of each row's day without its time. No title starts with a space."""


class _Overlap(NamedTuple):
    """Masks for an export and the old rows of its days.

    Attributes:
        is_replaced: The old rows that go.
        replaces: The new rows that take their place.
        is_addition: New reversals and blanks, which replace nothing.
        is_late: New rows that were booked late, and replace nothing either.
        is_taken: The new rows that the history gains: all but additions that it has already.
    """

    is_replaced: Array
    replaces: Array
    is_addition: Array
    is_late: Array
    is_taken: Array


class SalesMerger(Merger):
    """For a history that is resampled, with that `rhythm`.

    `sign` is that of demand in the snapshot, if the user has said, and `today` is its day.
    """

    def __init__(
        self,
        name: str,
        own: Sheet,
        inputs: Sequence[Input],
        findings: Findings,
        rhythm: Rhythm,
        sign: str | None,
        today: float,
    ) -> None:
        records, self._date = with_dates(Records(own))
        super().__init__(name, records.sheet, inputs, findings)
        self._rhythm = rhythm
        self._sign = sign
        self._today = today
        self._quantity = records.title(rhythm.history.titles["quantity"])
        self.dates = list(dict.fromkeys([*self.ends, self._date]))
        self._is_ledger = is_ledger(records.numbers(self._quantity).values)

    def received(self, records: Records) -> pd.DataFrame:
        """From any layout that `read_demand` takes, with the history's own sign."""
        if all(map(records.find, self.needed)):
            rows = super().received(records)
            for problem, remedy in blank_notes(self._units(rows), Sieve(len(rows))):
                self._warn(problem, remedy)
        else:
            long = replace(records.sheet, cells=self._as_long(records), mark=".")
            rows = self._plain(Records(long))
        return self._with_own_sign(records, self._without_unfinished(rows))

    def _units(self, rows: pd.DataFrame) -> Array:
        return numbers_of(rows[self._quantity])

    def _without_cancelled(self, rows: pd.DataFrame, is_cancelled: Array) -> pd.DataFrame:
        """They stay as 0, and so replace what was ordered before."""
        return rows.assign(**{self._quantity: rows[self._quantity].mask(is_cancelled, "0")})

    def _as_long(self, records: Records) -> pd.DataFrame:
        titles = {key: records.find(title) for title, key in self.keys.items()}
        titles["date"] = records.find(self._date)
        titles["quantity"] = records.find(self._quantity)
        entries = read_entries(records, titles)
        self._report(entries.sieve)
        for problem, remedy in entries.notes:
            self._warn(problem, remedy)
        cells: dict[str, Array | str] = {
            self._date: spell_days(entries.days),
            self._quantity: spell_numbers(entries.units, ""),
        }
        for title, key in self.keys.items():
            # A key that has one name in the history may be left out.
            own_names = self.own.cells[title].unique()
            if key not in entries.keys and len(own_names) > 1:
                raise self._lacks(records, title)
            cells[title] = entries.keys.get(key, own_names[0])
        return pd.DataFrame(cells, dtype=object)[entries.sieve.kept]

    def _plain(self, records: Records) -> pd.DataFrame:
        """The rows of one week or month get one date."""
        rows = super()._plain(records)
        rhythm = self._rhythm
        days = days_of(rows[self._date])
        is_dated = ~np.isnan(days)
        if records.sheet is not self.own and not rhythm.fits(np.unique(days[is_dated])):
            problem = f"the history is by the {rhythm.unit}, and these rows aren't"
            raise records.fault(None, problem, f"Give whole {rhythm.unit}s")
        if not rhythm.is_daily:
            periods = rhythm.periods_of(days[is_dated])
            rows.loc[is_dated, self._date] = spell_days(rhythm.days_of(periods))
        return rows

    def _without_unfinished(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The week or month that is still running would pass for a whole one."""
        is_unfinished = days_of(rows[self._date]) >= self._rhythm.running(self._today)
        if self._rhythm.is_daily or not is_unfinished.any():
            return rows
        problem = f"{is_unfinished.sum():,} rows are of a period that hasn't ended"
        if self._rhythm.may_date_week_ends:
            self._warn(f"{problem}, unless their date ends the week", "They count as a whole week")
            return rows
        self._warn(problem, "They are left out: export it again when it has")
        return rows[~is_unfinished]

    def _with_own_sign(self, records: Records, rows: pd.DataFrame) -> pd.DataFrame:
        units = self._units(rows)
        is_negative = self._sign == "negative" if self._sign else is_ledger(units)
        if is_negative == self._is_ledger or not len(rows):
            return rows
        if not self._sign and (np.abs(units) > 0).sum() < _FEWEST_ISSUES:
            problem = "its few rows have the other sign than the history's demand"
            choices = f"{option('sign', 'positive')} or {option('sign', 'negative')}"
            raise records.fault(None, problem, f"Say which demand has here, with {choices}")
        sieve = Sieve(len(rows))
        if is_negative:
            sieve.weigh(units)
            sieve.drop(units > 0, "the quantity is positive, as a receipt is", is_meant=True)
            self._report(sieve)
        # Subtracting leaves 0 without a minus.
        flipped = spell_numbers(0 - units, rows[self._quantity].to_numpy())
        return rows.assign(**{self._quantity: flipped})[sieve.kept]

    def _add(self, old: pd.DataFrame, new: pd.DataFrame, is_latest: bool) -> pd.DataFrame:
        """A series' rows for a period replace its old ones, unless they only add to them."""
        numbers = self._order_numbers(old, new)
        old_days = days_of(old[self._date])
        new_days = days_of(new[self._date])
        is_near = np.isin(old_days, new_days)
        near = _with_days(old[is_near], old_days[is_near])
        new = _with_days(new, new_days)

        overlap = self._overlap(near, new, numbers, _stand_apart(old_days, new_days))
        if is_latest:
            self._tell_of_falls(near[overlap.is_replaced], new[overlap.replaces])
            self._tell_of_late_rows(new[overlap.is_late & overlap.is_taken])
        far = self._without_moved(old[~is_near], new[~overlap.is_addition], numbers)
        rows = pd.concat([far, near[~overlap.is_replaced], new[overlap.is_taken]])
        return rows.drop(columns=_DAY)

    def _overlap(
        self, near: pd.DataFrame, new: pd.DataFrame, numbers: list[str], stands_apart: Array
    ) -> _Overlap:
        # A slot is what one export restates whole: a series' day, or an order or time in it.
        finer = numbers or self._times(near, new)
        old_slots, new_slots = group_numbers([*self.keys, _DAY, *finer], near, new)
        has_old_rows = np.isin(new_slots, old_slots)

        # Neither a reversal nor a blank says what else there was.
        sign = -1 if self._is_ledger else 1
        is_demand = sign * self._units(new) >= 0
        is_addition = ~np.isin(new_slots, new_slots[is_demand])
        may_be_late = self._rhythm.is_daily and not finer
        is_late = may_be_late & stands_apart & has_old_rows & ~is_addition
        restates = ~is_addition & ~is_late

        content = [*self.keys, self._date, self._quantity, *numbers]
        return _Overlap(
            is_replaced=np.isin(old_slots, new_slots[restates]),
            replaces=restates & has_old_rows,
            is_addition=is_addition,
            is_late=is_late,
            is_taken=restates | ~is_paired(new, near, content),
        )

    def _times(self, near: pd.DataFrame, new: pd.DataFrame) -> list[str]:
        """The column of dates, if its times of day tell rows apart."""
        are_timed = have_times(near[self._date]) and have_times(new[self._date])
        return [self._date] if are_timed else []

    def _without_moved(
        self, far: pd.DataFrame, new: pd.DataFrame, numbers: Sequence[str]
    ) -> pd.DataFrame:
        """The `far` rows, but for the orders that the `new` have on another day."""
        if not numbers or far.empty:
            return far
        order = [*self.keys, *numbers]
        (orders,) = group_numbers(order, far)
        (dated_orders,) = group_numbers([*order, self._date], far)
        # A number that spans days, as a store's does, is no order's.
        spans_days = orders.max() < 0.9 * dated_orders.max()
        return far if spans_days else far[~is_in(far, new, order)]

    def _tell_of_falls(self, replaced: pd.DataFrame, replacing: pd.DataFrame) -> None:
        old_days, new_days = group_numbers([*self.keys, _DAY], replaced, replacing)
        before = pd.Series(self._units(replaced)).groupby(old_days).sum().abs()
        after = pd.Series(self._units(replacing)).groupby(new_days).sum().abs()
        after = after.reindex(before.index, fill_value=0)
        falls = after < before * (1 - 1e-9)
        if falls.any():
            problem = (
                f"it lowers {falls.sum():,} periods of the history "
                f"from {before[falls].sum():,.6g} units to {after[falls].sum():,.6g}"
            )
            self._warn(problem, "Export whole periods, if that is no correction")

    def _tell_of_late_rows(self, late: pd.DataFrame) -> None:
        if len(late):
            example = late[self._date].iloc[0]
            problem = f"{len(late):,} rows stand apart on earlier days, such as {example}"
            remedy = "They are added to those days; to replace a day, export all days from then on"
            self._warn(problem, remedy)

    def _completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A series that the exports passed over gets blank rows, so as not to seem unsold."""
        blanks = self._blanks(rows)
        if not blanks:
            return rows
        names = [" / ".join(each.iloc[0][list(self.keys)]) or "the series" for each in blanks]
        count = sum(map(len, blanks))
        problem = f"no export has rows for {listed(names)} in {count:,} periods, unlike its past"
        remedy = "Those count as unrecorded; export them, with a quantity of 0 if nothing was sold"
        self._warn(problem, remedy)
        return pd.concat([rows, *blanks]).fillna("")

    def _blanks(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        rhythm = self._rhythm
        last_own = rhythm.last
        days = days_of(rows[self._date])
        rows = rows[~np.isnan(days)]
        periods = rhythm.periods_of(days[~np.isnan(days)])
        last = periods.max()
        # The history's own rows of 0 show that a series does fall silent.
        is_heard = (periods > last_own) | (self._units(rows) != 0)
        (series,) = group_numbers(list(self.keys), rows)
        blanks = []
        for places in pd.Series(periods).groupby(series).indices.values():
            heard = np.unique(periods[places[is_heard[places]]])
            silent = implausible_silence(heard, last_own, last)
            if len(silent):
                names = {title: rows[title].iloc[places[0]] for title in self.keys}
                dates = spell_days(rhythm.days_of(silent))
                blanks.append(pd.DataFrame({self._date: dates} | names, dtype=object))
        return blanks


def _with_days(rows: pd.DataFrame, days: Array) -> pd.DataFrame:
    return rows.assign(**{_DAY: days.astype(str)})


def _stand_apart(old: Array, new: Array) -> Array:
    """Which `new` days were booked late: those before a gap in the export, or its one early day."""
    known = np.unique(np.append(old, new))
    known = known[known <= np.nanmax(new, initial=-np.inf)]
    last_gap = known[~np.isin(known, new)].max(initial=-np.inf)
    is_one_day = (known > last_gap).sum() == 1
    is_early = new < np.nanmax(old)
    return np.asarray((new < last_gap) | (is_one_day & is_early))
