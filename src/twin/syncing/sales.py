"""Adds snapshots' rows to a history of demand. An export changes only what it has rows for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from twin.faults import Findings
from twin.fitting import MONTH, DemandHistory, blank_notes, find_periods, is_ledger, listed, read_entries, with_dates
from twin.network import Input
from twin.syncing.merging import Merger, among, iso, joined, plain_numbers
from twin.tables import Array, Records, Sheet, Sieve, as_dates

_FEWEST_ISSUES = 5
"""Fewer negative rows could as well be returns."""
_IMPLAUSIBLE = 1e-3
_UNITS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}


def _days(dates: pd.Series) -> Array:
    """Of plain dates; NaN where there is none."""
    days = pd.to_datetime(dates.astype("str").str[:10], format="%Y-%m-%d", errors="coerce")
    return np.asarray((days - pd.Timestamp(0)) / pd.Timedelta(days=1), float)


def _amounts(texts: pd.Series) -> Array:
    return np.asarray(pd.to_numeric(texts, errors="coerce").to_numpy(float))


class SalesMerger(Merger):
    """For a `history` that is resampled. `sign` is that of demand in the snapshot, if the user has said."""

    def __init__(
        self,
        name: str,
        own: Sheet,
        inputs: Sequence[Input],
        findings: Findings,
        history: DemandHistory,
        sign: str | None,
    ) -> None:
        records, self._date = with_dates(Records(own))
        super().__init__(name, records.sheet, inputs, findings)
        self._history = history
        self._sign = sign
        self._quantity = records.title(history.titles["quantity"])
        self.dates = list(dict.fromkeys([*(each for each in self.dates if each in self.ends), self._date]))
        self._is_ledger = is_ledger(records.numbers(self._quantity).values)

    def received(self, records: Records) -> pd.DataFrame:
        """From any layout that `read_demand` takes, with the history's own sign."""
        if all(map(records.find, (*self.numbers, *self.dates, *self.keys))):
            rows = super().received(records)
            for problem, remedy in blank_notes(_amounts(rows[self._quantity]), Sieve(len(rows))):
                self.warn(problem, remedy)
        else:
            rows = self.plain(Records(replace(records.sheet, cells=self._as_long(records), mark=".")))
        units = _amounts(rows[self._quantity])
        is_negative = self._sign == "negative" if self._sign else is_ledger(units)
        if is_negative == self._is_ledger or not len(rows):
            return rows
        if not self._sign and (np.abs(units) > 0).sum() < _FEWEST_ISSUES:
            problem = "its few rows have the other sign than the history's demand"
            raise records.fault(None, problem, "Say which demand has here, with --sign positive or --sign negative")
        flipped = rows.assign(**{self._quantity: plain_numbers(0 - units, rows[self._quantity].to_numpy())})
        if not is_negative:
            return flipped
        sieve = Sieve(len(rows))
        sieve.weigh(units)
        sieve.drop(units > 0, "the quantity is positive, as a receipt is", is_meant=True)
        self.report(sieve)
        return flipped[sieve.kept]

    def _as_long(self, records: Records) -> pd.DataFrame:
        """A key that has one name in the history may be left out."""
        own = {"date": self._date, "quantity": self._quantity} | {key: title for title, key in self.keys.items()}
        entries = read_entries(records, {role: records.find(title) for role, title in own.items()})
        self.report(entries.sieve)
        for problem, remedy in entries.notes:
            self.warn(problem, remedy)
        cells = {self._date: iso(entries.days), self._quantity: plain_numbers(entries.units, "")}
        for title, key in self.keys.items():
            if key not in entries.keys and self.own.cells[title].nunique() > 1:
                raise records.fault(
                    None, f"there is no column {title!r}", f"Name it with --column {self.name}.{title}=TITLE"
                )
            cells[title] = entries.keys.get(key, np.full(len(entries.days), self.own.cells[title].iloc[0], object))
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
            (months if spans == 1 else months + spans).astype("datetime64[D]").astype(float) - (spans > 1)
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
            raise records.fault(None, f"the history is by the {unit}, and these rows aren't", f"Give whole {unit}s")

    def add(self, old: pd.DataFrame, new: pd.DataFrame, is_latest: bool) -> pd.DataFrame:
        """A series' rows for a period replace its old ones. Order numbers and times of day tell rows apart further."""
        new = new.reset_index(drop=True)
        numbering = self.numbering(old, new)
        has_times = all((each[self._date].astype("str").str.len() > 10).mean() > 0.9 for each in (old, new))
        was, now = (self._cells(each, numbering, has_times) for each in (old, new))
        demand = _amounts(new[self._quantity]) * (-1 if self._is_ledger else 1)
        # Neither a reversal nor a blank says what else there was.
        is_added = ~now.isin(now[demand >= 0]).to_numpy() & now.isin(was).to_numpy()
        is_late = np.zeros(len(new), bool)
        if self._history.period == 1 and not (numbering or has_times):
            is_late = self._stand_alone(old, new) & now.isin(was).to_numpy() & ~is_added
        is_known = among(new, old, [*self.keys, self._date, self._quantity, *numbering])
        is_replaced = was.isin(now[~is_added & ~is_late]).to_numpy()
        if is_latest:
            self._tell_changes(old[is_replaced], new[now.isin(was[is_replaced])], new[is_late & ~is_known])
        return pd.concat([old[~is_replaced], new[~((is_added | is_late) & is_known)]])

    def _cells(self, rows: pd.DataFrame, numbering: Sequence[str], has_times: bool) -> pd.Series:
        dates = rows[self._date].astype("str")
        return joined(rows, [*self.keys, *numbering]) + (dates if has_times and not numbering else dates.str[:10])

    def _stand_alone(self, old: pd.DataFrame, new: pd.DataFrame) -> Array:
        """The `new` rows of an earlier day whose neighbours the export lacks: lines that were booked late."""
        days = _days(new[self._date])
        known = np.unique(np.append(_days(old[self._date]), days))
        known = known[~np.isnan(known)]
        is_given = np.concatenate([[False], np.isin(known, days), [True]])
        alone = known[~is_given[:-2] & ~is_given[2:]]
        return np.isin(days, alone[alone < np.nanmax(_days(old[self._date]))])

    def _tell_changes(self, replaced: pd.DataFrame, replacing: pd.DataFrame, late: pd.DataFrame) -> None:
        before, after = (
            pd.Series(_amounts(rows[self._quantity]), self._cells(rows, (), False)).groupby(level=0).sum()
            for rows in (replaced, replacing)
        )
        fallen = before[np.abs(after.reindex(before.index, fill_value=0)) < np.abs(before) * (1 - 1e-9)]
        if len(fallen):
            was, now = abs(fallen.sum()), abs(after.reindex(fallen.index).sum())
            problem = f"it lowers {len(fallen):,} periods of the history from {was:,.6g} units to {now:,.6g}"
            self.warn(problem, "Export whole periods, if that is no correction")
        if len(late):
            problem = f"{len(late):,} rows stand alone on earlier days, such as {late[self._date].iloc[0]}"
            self.warn(problem, "They are added to those days; to replace a day, export its neighbours too")

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A series that the exports passed over gets blank rows, so that it doesn't seem to have stopped selling."""
        days = _days(rows[self._date])
        dated = rows[~np.isnan(days)]
        periods = self._periods_of(days[~np.isnan(days)])
        own_end = self._periods_of(self._history.days[-1:])[0]
        blanks, names = [], []
        for places in pd.Series(periods).groupby(joined(dated, list(self.keys)).to_numpy()).indices.values():
            if len(silent := _implausible_silence(np.unique(periods[places]), own_end, periods.max())):
                key = dated.iloc[places[0]][list(self.keys)].to_dict()
                blanks.append(pd.DataFrame({self._date: iso(self._dates_of(silent))} | key, dtype=object))
                names.append(" / ".join(key.values()) or "the series")
        if not blanks:
            return rows
        problem = f"no export has rows for {listed(names)} in {sum(map(len, blanks)):,} periods, far more than usual"
        self.warn(problem, "Those count as unrecorded; export them, with a quantity of 0 if nothing was sold")
        return pd.concat([rows, *blanks]).fillna("")


def _implausible_silence(present: Array, own_end: int, end: int) -> Array:
    """The periods after `own_end` in runs without a row that are longer than a series' past makes likely."""
    past = present[present <= own_end]
    if len(past) < 2:
        return np.array([], int)
    chance = (len(past) + 1) / (own_end - past[0] + 3)
    longest = max(np.diff(past, append=own_end + 1).max() - 1, np.log(_IMPLAUSIBLE) / np.log1p(-chance))
    edges = np.concatenate([[own_end], present[present > own_end], [end + 1]])
    runs = [np.arange(one + 1, other) for one, other in pairwise(edges) if other - one - 1 > longest]
    return np.concatenate([np.array([], int), *runs])
