"""Adds snapshots' rows to a history, each once, however the exports overlap."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from twin import spelling
from twin.fitting import MONTH, TITLES, date_column, read_entries
from twin.network import Input
from twin.tables import Array, Records, Sheet, as_dates

_NUMBERING = re.compile(r"(.*_)?(id|no\.?|nr\.?|number|#)|order|po|document")


def _iso(days: Array) -> Array:
    stamps = pd.Series(np.datetime_as_string(as_dates(days)), dtype="str")
    return np.asarray(stamps.str.removesuffix("T00:00:00").to_numpy(object))


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    """Rows that are alike are told apart by their turn."""
    if rows.empty or others.empty:
        return np.zeros(len(rows), bool)
    own, theirs = (each[list(columns)].astype("str").apply(lambda cells: cells.str.lower()) for each in (rows, others))
    own, theirs = (each.assign(**{" turn": each.groupby(list(columns)).cumcount()}) for each in (own, theirs))
    return np.asarray(pd.MultiIndex.from_frame(own).isin(pd.MultiIndex.from_frame(theirs)))


class Merger:
    """For one of a model's histories, as the `inputs` use it."""

    def __init__(self, own: Sheet, inputs: Sequence[Input]) -> None:
        self._own, records, cells = own, Records(own), [each.reference for each in inputs]
        self._demand = next((each.resampler.history for each in inputs if each.resampler), None)
        self._ends = [records.title(cell.column) for cell in cells if cell.since]
        self._numbers = list(dict.fromkeys(records.title(cell.column) for cell in cells if not cell.since))
        dates = [*(records.title(cell.since) for cell in cells if cell.since), *self._ends]
        dates += [date_column(records)] if self._demand else [records.find(*TITLES["date"]) or ""]
        self._dates = [each for each in dict.fromkeys(dates) if each and each not in self._numbers]
        self._keys = {title: key for each in inputs for key, title in each.titles.items()}
        self._id = records.find("id")

    def plain(self, sheet: Sheet) -> pd.DataFrame:
        """Under the history's own titles, with numbers and dates spelt one way. What is unreadable stays as it is."""
        records, needed = Records(sheet, sheet.day_first), [*self._numbers, *self._dates, *self._keys]
        if self._demand and not all(map(records.find, needed)):
            records = Records(replace(sheet, cells=self._as_long(records), mark="."))
        cells = {each: records.texts(each) if each in needed or records.find(each) else "" for each in self._own.cells}
        for title in self._numbers:
            reading = records.numbers(title, are_times=True)
            cells[title] = np.where(
                np.isnan(reading.values), reading.texts, [f"{each:.15g}" for each in reading.values]
            )
        for title, reading in zip(self._dates, records.dates(*self._dates) if self._dates else (), strict=True):
            days = (
                self._period_starts(records, reading.values)
                if self._demand and title == self._dates[-1]
                else reading.values
            )
            cells[title] = np.where(np.isnan(days), reading.texts, _iso(days))
        return pd.DataFrame(cells, range(len(records)), dtype=object)

    def _as_long(self, records: Records) -> pd.DataFrame:
        """From any layout that `read_demand` takes. A key that has one name in the history may be left out."""
        entries = read_entries(records, {})
        cells = {self._dates[-1]: _iso(entries.days)}
        cells[self._numbers[0]] = np.array([f"{each:.15g}" * (each == each) for each in entries.units.tolist()], object)
        for title, key in self._keys.items():
            if key not in entries.keys and self._own.cells[title].nunique() > 1:
                raise records.fault(None, f"there is no column {title!r}", "Add it")
            cells[title] = entries.keys.get(key, np.full(len(entries.days), self._own.cells[title].iloc[0], object))
        return pd.DataFrame(cells, dtype=object)[entries.sieve.kept]

    def _period_starts(self, records: Records, days: Array) -> Array:
        assert self._demand
        period, first, distinct = self._demand.period, self._demand.days[0], np.unique(np.floor(days[~np.isnan(days)]))
        if period == 1:
            return days
        stamps = pd.DatetimeIndex(as_dates(distinct))
        is_whole = (stamps.day == 1) | stamps.is_month_end if period == MONTH else (distinct - first) % 7 == 0
        if not (np.diff(distinct).min() >= 0.55 * period if len(distinct) > 1 else is_whole.all()):
            unit = "month" if period == MONTH else "week"
            raise records.fault(None, f"the history is by the {unit}, and these rows aren't", f"Give whole {unit}s")
        if period == MONTH:
            return np.asarray(
                np.where(
                    np.isnan(days), days, as_dates(days).astype("datetime64[M]").astype("datetime64[D]").astype(float)
                )
            )
        return np.asarray(first + 7 * np.round((np.floor(days) - first) / 7))

    def merged(self, later: Sequence[pd.DataFrame]) -> Sheet:
        """The history's own rows, and then each snapshot's plain ones."""
        if not (later := [each for each in later if len(each)]):
            return self._own
        rows = self.plain(self._own)
        for new in later:
            rows = self._add(rows, new.reindex(columns=rows.columns, fill_value=""))
        return Sheet(self._own.file, rows.set_axis(range(2, len(rows) + 2)))

    def _add(self, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
        if self._demand:
            was, now = (each[self._dates[-1]].astype("str").str[:10] for each in (old, new))
            now = now[now.str.fullmatch(r"\d{4}-\d\d-\d\d")]
            return pd.concat([old[~was.between(now.min(), now.max())] if len(now) else old, new])
        if self._id and (new[self._id] != "").all():
            return pd.concat([old[~old[self._id].isin(new[self._id])], new])
        numbering = [each for each in old if _NUMBERING.fullmatch(spelling.keyword(each)) and (new[each] != "").any()]
        place = list(dict.fromkeys([*self._keys, *self._dates, *numbering]))
        if not (self._dates or numbering):
            before, after = (each[[*place, *self._numbers]].to_numpy().tolist() for each in (old, new))
            return (
                new
                if after[: len(before)] == before
                else old
                if before[-len(after) :] == after
                else pd.concat([old, new])
            )
        # Only rows from the export's first date on can be in it.
        is_near = (
            old[self._dates[0]].astype("str") >= new[self._dates[0]].min() if self._dates else old.index == old.index
        )
        near, old = old[is_near], old[~is_near]
        new = new[~_among(new, near, list(dict.fromkeys([*place, *self._numbers])))]
        for end in self._ends:
            was_open = ~near[end].astype("str").str.match(r"(19|20)\d\d-").to_numpy()
            was_open[was_open] = _among(
                near[was_open], new[new[end] != ""], [each for each in place if each not in self._ends]
            )
            near = near[~was_open]
        return pd.concat([old, near, new])
