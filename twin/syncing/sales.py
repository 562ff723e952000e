"""Adds snapshots' rows to a history of demand. An export changes only what it has rows for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from twin.faults import Findings
from twin.fitting import (
    FEWEST_PERIODS,
    MONTH,
    DemandHistory,
    blank_notes,
    find_periods,
    is_ledger,
    listed,
    read_entries,
    with_dates,
)
from twin.network import Input
from twin.syncing.merging import Merger, among, is_in, iso, kinds, plain_numbers
from twin.tables import Array, Records, Sheet, Sieve, as_dates

_FEWEST_ISSUES = 5
"""Fewer negative rows could as well be returns."""
_DAY = " day"
"""No title starts with a space."""
_IMPLAUSIBLE = 1e-3
_UNITS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}


def _days(dates: pd.Series) -> Array:
    """Of plain dates; NaN where there is none."""
    codes, distinct = pd.factorize(dates.to_numpy(object))
    days = pd.to_datetime(
        pd.Series(distinct, dtype="str").str[:10], format="%Y-%m-%d", errors="coerce"
    )
    return np.asarray(((days - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)[codes])


def _amounts(texts: pd.Series) -> Array:
    return np.asarray(pd.to_numeric(texts, errors="coerce").to_numpy(float))


class SalesMerger(Merger):
    """For a `history` that is resampled. `sign` is that of demand in the snapshot, if the user has said.

    `today` is the snapshot's day.
    """

    def __init__(
        self,
        name: str,
        own: Sheet,
        inputs: Sequence[Input],
        findings: Findings,
        history: DemandHistory,
        sign: str | None,
        today: float,
    ) -> None:
        records, self._date = with_dates(Records(own))
        super().__init__(name, records.sheet, inputs, findings)
        self._history = history
        self._sign = sign
        self._today = today
        self._quantity = records.title(history.titles["quantity"])
        self.dates = list(
            dict.fromkeys([*(each for each in self.dates if each in self.ends), self._date])
        )
        self._is_ledger = is_ledger(records.numbers(self._quantity).values)

    def received(self, records: Records) -> pd.DataFrame:
        """From any layout that `read_demand` takes, with the history's own sign."""
        if all(map(records.find, (*self.numbers, *self.dates, *self.keys))):
            rows = super().received(records)
            for problem, remedy in blank_notes(_amounts(rows[self._quantity]), Sieve(len(rows))):
                self.warn(problem, remedy)
        else:
            rows = self.plain(
                Records(replace(records.sheet, cells=self._as_long(records), mark="."))
            )
        rows = self._without_unfinished(rows)
        units = _amounts(rows[self._quantity])
        is_negative = self._sign == "negative" if self._sign else is_ledger(units)
        if is_negative == self._is_ledger or not len(rows):
            return rows
        if not self._sign and (np.abs(units) > 0).sum() < _FEWEST_ISSUES:
            problem = "its few rows have the other sign than the history's demand"
            raise records.fault(
                None, problem, "Say which demand has here, with --sign positive or --sign negative"
            )
        flipped = rows.assign(
            **{self._quantity: plain_numbers(0 - units, rows[self._quantity].to_numpy())}
        )
        if not is_negative:
            return flipped
        sieve = Sieve(len(rows))
        sieve.weigh(units)
        sieve.drop(units > 0, "the quantity is positive, as a receipt is", is_meant=True)
        self.report(sieve)
        return flipped[sieve.kept]

    def without_cancelled(self, rows: pd.DataFrame, are_cancelled: Array) -> pd.DataFrame:
        """They stay as 0, and so replace what was ordered before."""
        return rows.assign(**{self._quantity: rows[self._quantity].mask(are_cancelled, "0")})

    def _as_long(self, records: Records) -> pd.DataFrame:
        """A key that has one name in the history may be left out."""
        own = {"date": self._date, "quantity": self._quantity} | {
            key: title for title, key in self.keys.items()
        }
        entries = read_entries(records, {role: records.find(title) for role, title in own.items()})
        self.report(entries.sieve)
        for problem, remedy in entries.notes:
            self.warn(problem, remedy)
        cells = {self._date: iso(entries.days), self._quantity: plain_numbers(entries.units, "")}
        for title, key in self.keys.items():
            if key not in entries.keys and self.own.cells[title].nunique() > 1:
                raise records.fault(
                    None,
                    f"there is no column {title!r}",
                    f"Name it with --column {self.name}.{title}=TITLE",
                )
            cells[title] = entries.keys.get(
                key, np.full(len(entries.days), self.own.cells[title].iloc[0], object)
            )
        return pd.DataFrame(cells, dtype=object)[entries.sieve.kept]

    def plain(self, records: Records) -> pd.DataFrame:
        """The rows of one week or month get one date."""
        rows = super().plain(records)
        days = _days(rows[self._date])
        if records.sheet is not self.own:
            self._check_rhythm(records, np.unique(days[~np.isnan(days)]))
        if self._history.period > 1:
            dated = ~np.isnan(days)
            rows.loc[dated, self._date] = iso(self._dates_of(self._periods_of(days[dated])))
        return rows

    def _periods_of(self, days: Array) -> Array:
        """Counted from the history's first."""
        first = self._history.days[:1]
        if self._history.period != MONTH:
            return np.asarray(np.round((days - first) / self._history.period).astype(int))
        months = as_dates(days).astype("datetime64[M]") - as_dates(first).astype("datetime64[M]")
        return np.asarray(months.astype(int) // self._history.spans)

    def _dates_of(self, periods: Array) -> Array:
        """The day that stands for each: its first, or the last of a quarter or a year."""
        first, spans = self._history.days[:1], self._history.spans
        if self._history.period != MONTH:
            return np.asarray(first + periods * self._history.period)
        months = as_dates(first).astype("datetime64[M]") + periods * spans
        return np.asarray(
            (months if spans == 1 else months + spans).astype("datetime64[D]").astype(float)
            - (spans > 1)
        )

    def _check_rhythm(self, records: Records, days: Array) -> None:
        history = self._history
        length = history.period * history.spans
        if len(days) > 1:
            is_finer = np.diff(days).min() < 0.55 * length
        elif history.period == MONTH:
            stamps = pd.DatetimeIndex(as_dates(days))
            is_finer = not ((stamps.day == 1) | stamps.is_month_end).all()
        else:
            is_finer = bool(((days - history.days[0]) % history.period).any())
        is_dense = (np.nansum(history.units, axis=1) > 0).mean() > 0.6
        theirs = find_periods(days) if len(days) > 3 else None
        if is_finer or (theirs and is_dense and theirs.length * theirs.spans > length):
            unit = _UNITS[history.spans] if history.period == MONTH else history.unit
            raise records.fault(
                None, f"the history is by the {unit}, and these rows aren't", f"Give whole {unit}s"
            )

    def add(self, old: pd.DataFrame, new: pd.DataFrame, is_latest: bool) -> pd.DataFrame:
        """A series' rows for a period replace its old ones. Order numbers and times of day tell rows apart further."""
        numbering = self.numbering(old, new)
        old_days = _days(old[self._date])
        new_days = _days(new[self._date])
        is_near = np.isin(old_days, new_days)
        near = old[is_near].assign(**{_DAY: old_days[is_near].astype(str)})
        new = new.assign(**{_DAY: new_days.astype(str)})
        has_times = all(
            (each[self._date].map(len) > 10).mean() > 0.9 for each in (near, new) if len(each)
        )
        was, now = kinds(
            [*self.keys, *numbering, self._date if has_times and not numbering else _DAY], near, new
        )
        demand = _amounts(new[self._quantity]) * (-1 if self._is_ledger else 1)
        # Neither a reversal nor a blank says what else there was.
        is_added = ~np.isin(now, now[demand >= 0])
        is_late = np.zeros(len(new), bool)
        if self._history.period == 1 and not (numbering or has_times):
            is_late = _stand_apart(old_days, new_days) & np.isin(now, was) & ~is_added
        is_known = among(new, near, [*self.keys, self._date, self._quantity, *numbering])
        is_replaced = np.isin(was, now[~is_added & ~is_late])
        if is_latest:
            self._tell_changes(
                near[is_replaced], new[np.isin(now, was[is_replaced])], new[is_late & ~is_known]
            )
        far = old[~is_near]
        if numbering:
            far = far[~self._have_moved(far, new[~is_added], numbering)]
        fresh = new[~((is_added | is_late) & is_known)]
        return pd.concat([far, near[~is_replaced][old.columns], fresh[old.columns]])

    def _have_moved(self, far: pd.DataFrame, new: pd.DataFrame, numbering: Sequence[str]) -> Array:
        """The orders that the export has on another day. A number that spans days, as a store's does, is none."""
        identity = [*self.keys, *numbering]
        is_shared = is_in(far, new, identity)
        orders, dated = (kinds(columns, far)[0] for columns in (identity, [*identity, self._date]))
        return np.asarray(is_shared & (orders.max(initial=0) >= 0.9 * dated.max(initial=0)))

    def _tell_changes(
        self, replaced: pd.DataFrame, replacing: pd.DataFrame, late: pd.DataFrame
    ) -> None:
        cells = kinds([*self.keys, _DAY], replaced, replacing)
        before, after = (
            pd.Series(_amounts(rows[self._quantity])).groupby(own).sum().abs()
            for rows, own in zip((replaced, replacing), cells, strict=True)
        )
        fallen = before[after.reindex(before.index, fill_value=0) < before * (1 - 1e-9)]
        if len(fallen):
            was = fallen.sum()
            now = after.reindex(fallen.index).sum()
            problem = f"it lowers {len(fallen):,} periods of the history from {was:,.6g} units to {now:,.6g}"
            self.warn(problem, "Export whole periods, if that is no correction")
        if len(late):
            problem = f"{len(late):,} rows stand apart on earlier days, such as {late[self._date].iloc[0]}"
            self.warn(
                problem,
                "They are added to those days; to replace a day, export all days from then on",
            )

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A series that the exports passed over gets blank rows, so that it doesn't seem to have stopped selling."""
        own_end = self._periods_of(self._history.days[-1:])[0]
        days = _days(rows[self._date])
        dated = rows[~np.isnan(days)]
        periods = self._periods_of(days[~np.isnan(days)])
        # The history's own rows of 0 show that a series does fall silent.
        is_telling = (periods > own_end) | (_amounts(dated[self._quantity]) != 0)
        end = periods.max()
        blanks = []
        names = []
        for places in pd.Series(periods).groupby(kinds(list(self.keys), dated)[0]).indices.values():
            if len(
                silent := _implausible_silence(
                    np.unique(periods[places[is_telling[places]]]), own_end, end
                )
            ):
                key = dated.iloc[places[0]][list(self.keys)].to_dict()
                blanks.append(
                    pd.DataFrame({self._date: iso(self._dates_of(silent))} | key, dtype=object)
                )
                names.append(" / ".join(key.values()) or "the series")
        if not blanks:
            return rows
        problem = (
            f"no export has rows for {listed(names)} in {sum(map(len, blanks)):,} "
            "periods, which is unlike the past"
        )
        self.warn(
            problem,
            "Those count as unrecorded; export them, with a quantity of 0 if nothing was sold",
        )
        return pd.concat([rows, *blanks]).fillna("")

    def _without_unfinished(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The week or month that is still running would pass for a whole one."""
        period = self._history.period
        # A day counts to the nearest start of a week, so three days back is this week's.
        running = self._periods_of(np.array([self._today - 3 if period == 7 else self._today]))
        is_unfinished = _days(rows[self._date]) >= self._dates_of(running)[0]
        if period == 1 or not is_unfinished.any():
            return rows
        problem = f"{is_unfinished.sum():,} rows are of a period that hasn't ended"
        if period == 7 and pd.Timestamp(as_dates(self._history.days)[0]).day_of_week > 3:
            self.warn(f"{problem}, unless their date ends the week", "They count as a whole week")
            return rows
        self.warn(problem, "They are left out: export it again when it has")
        return rows[~is_unfinished]


def _stand_apart(old: Array, new: Array) -> Array:
    """Which of the `new` days are cut off from the export's last ones, or are its one early day: lines booked late."""
    known = np.unique(np.append(old, new))
    known = known[known <= np.nanmax(new, initial=-np.inf)]
    last_lacking = known[~np.isin(known, new)].max(initial=-np.inf)
    is_one_day = (known > last_lacking).sum() == 1
    return np.asarray((new < last_lacking) | (is_one_day & (new < np.nanmax(old))))


def _implausible_silence(present: Array, own_end: int, end: int) -> Array:
    """The periods after `own_end` in runs without a row that are longer than a series' past makes likely."""
    past = present[present <= own_end]
    if len(past) < 2:
        return np.array([], int)
    longest = np.diff(past, append=own_end + 1).max() - 1
    if longest or len(past) < FEWEST_PERIODS:
        chance = (len(past) + 1) / (own_end - past[0] + 3)
        longest = max(longest, np.log(_IMPLAUSIBLE) / np.log1p(-chance))
    edges = np.concatenate([[own_end], present[present > own_end], [end + 1]])
    runs = [
        np.arange(one + 1, other) for one, other in pairwise(edges) if other - one - 1 > longest
    ]
    return np.concatenate([np.array([], int), *runs])
