"""Adds snapshots' rows to a history, each once, however the exports overlap."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import Findings
from twin.fitting import TITLES, find_role
from twin.network import Input
from twin.tables import (
    Array,
    Reading,
    Records,
    Sheet,
    Sieve,
    as_dates,
    describe_left_out,
    drop_cancelled,
)

_NUMBERING = re.compile(r"(.*_)?(id|no\.?|nr\.?|number|#)|order|po|document|invoice")


def iso(days: Array) -> Array:
    """Days since 1970 as text."""
    codes, distinct = pd.factorize(days, use_na_sentinel=False)
    stamps = pd.Series(np.datetime_as_string(as_dates(distinct)), dtype="str")
    return np.asarray(stamps.str.removesuffix("T00:00:00").to_numpy(object)[codes])


def plain_numbers(values: Array, otherwise: Array | str) -> Array:
    """The `values` as text, with `otherwise` where they are NaN."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = np.array([f"{each:.15g}" for each in distinct.tolist()], object)
    return np.where(np.isnan(values), otherwise, texts[codes])


def _plain_dates(reading: Reading) -> Array:
    texts = iso(reading.values)
    if reading.offsets is not None:
        for offset in np.unique(reading.offsets[~np.isnan(reading.offsets)]):
            hours, minutes = divmod(round(abs(offset) * 1440), 60)
            rows = reading.offsets == offset
            stamps = np.datetime_as_string(as_dates(reading.values[rows])).astype(object)
            texts[rows] = stamps + f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"
    return np.where(np.isnan(reading.values), reading.texts, texts)


def kinds(columns: Sequence[str], *tables: pd.DataFrame) -> list[Array]:
    """For each of the `tables`, a number for each row that is equal where those `columns` are, in any letter case."""
    numbers = np.zeros(sum(map(len, tables)), int)
    for name in columns:
        codes, distinct = pd.factorize(
            np.concatenate([table[name].to_numpy(object) for table in tables])
        )
        same = pd.factorize(np.array(list(map(spelling.folded, distinct)), object))[0]
        numbers = pd.factorize(numbers * len(distinct) + same[codes])[0]
    return np.split(numbers, np.cumsum([len(table) for table in tables])[:-1])


def is_in(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    """Which of the `rows` agree with any of the `others` in those `columns`."""
    own, theirs = kinds(columns, rows, others)
    return np.isin(own, theirs)


def among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    """As `is_in`, but each of the `others` stands for only one of the `rows`."""
    own, theirs = kinds(columns, rows, others)
    turn = pd.Series(own).groupby(own).cumcount().to_numpy()
    return np.asarray(turn < np.bincount(theirs, minlength=own.max(initial=0) + 1)[own])


class Merger:
    """For the history of that `name`, with the model's `own` rows, as the `inputs` use it. It warns in `findings`."""

    def __init__(self, name: str, own: Sheet, inputs: Sequence[Input], findings: Findings) -> None:
        self.name = name
        self.own = own
        self.findings = findings
        records = Records(own)
        cells = [each.reference for each in inputs]
        self.ends = [records.title(cell.column) for cell in cells if cell.since]
        self.numbers = list(
            dict.fromkeys(records.title(cell.column) for cell in cells if not cell.since)
        )
        dates = [
            *(records.title(cell.since) for cell in cells if cell.since),
            *self.ends,
            records.find(*TITLES["date"]),
        ]
        self.dates = [each for each in dict.fromkeys(dates) if each and each not in self.numbers]
        self.keys = {title: key for each in inputs for key, title in each.titles.items()}

    def warn(self, problem: str, remedy: str) -> None:
        self.findings.warn(f"the snapshot's {self.name}", None, None, problem, remedy)

    def report(self, sieve: Sieve) -> None:
        sieve.refuse_most()
        if left_out := sieve.left_out:
            self.warn(f"rows are left out: {describe_left_out(left_out)}", "The rest are used")

    def received(self, records: Records) -> pd.DataFrame:
        """A snapshot's `records` as plain rows."""
        for title, key in self.keys.items():
            if not records.find(title) and (theirs := find_role(records, key)):
                records = records.with_cells(records.sheet.cells.rename(columns={theirs: title}))
        sieve = records.sieve()
        are_rows = sieve.kept.copy()
        drop_cancelled(records, sieve)
        self.report(sieve)
        return self.without_cancelled(self.plain(records)[are_rows], ~sieve.kept[are_rows])

    def without_cancelled(self, rows: pd.DataFrame, are_cancelled: Array) -> pd.DataFrame:
        return rows[~are_cancelled]

    def plain(self, records: Records) -> pd.DataFrame:
        """Under the history's own titles, with numbers and dates spelt one way. What is unreadable stays as it is."""
        for title in (*self.numbers, *self.dates, *self.keys):
            if not records.find(title):
                remedy = f"Add it, or name it with --column {self.name}.{title}=TITLE"
                raise records.fault(None, f"there is no column {title!r}", remedy)
        cells = {
            title: records.texts(title) if records.find(title) else "" for title in self.own.cells
        }
        for title in self.numbers:
            reading = records.numbers(title, are_times=True)
            cells[title] = plain_numbers(reading.values, reading.texts)
        for title, reading in zip(
            self.dates, records.dates(*self.dates) if self.dates else (), strict=True
        ):
            cells[title] = _plain_dates(reading)
        return pd.DataFrame(cells, range(len(records)), dtype=object)

    def merged(self, earlier: Sequence[pd.DataFrame], latest: pd.DataFrame | None) -> Sheet:
        """The history's own rows, and then the plain ones of the `earlier` snapshots and of the `latest`."""
        exports = [each for each in (*earlier, latest) if each is not None and len(each)]
        if not exports:
            return self.own
        records = Records(self.own)
        rows = self.plain(records)[records.sieve().kept]
        for export in exports:
            new = export.reindex(columns=rows.columns, fill_value="")
            rows = self.add(rows, new, is_latest=export is latest).reset_index(drop=True)
        rows = self.completed(rows)
        return Sheet(self.own.file, rows.set_axis(range(2, len(rows) + 2)))

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """All the `rows`, once the last export is in."""
        return rows

    def numbering(self, old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
        """The columns that number orders. Those that only count an export's rows don't."""
        others = (each for each in old if each not in (*self.keys, *self.dates, *self.numbers))
        titles = [
            each
            for each in others
            if _NUMBERING.fullmatch(spelling.keyword(each)) and (new[each] != "").any()
        ]
        return [title for title in titles if not self._counts_rows(old, new, title)]

    def _counts_rows(self, old: pd.DataFrame, new: pd.DataFrame, title: str) -> bool:
        numbers = pd.to_numeric(new[title], errors="coerce").to_numpy(float)
        if not np.isin(numbers[0], (0, 1)) or not (np.diff(numbers) == 1).all():
            return False
        # An export of everything starts from the first true number too, and then the rows agree.
        place = [*self.keys, *self.dates[:1]]
        shared = old[old[title].isin(new[title])]
        return not (place and is_in(shared, new, [title, *place]).sum() > 0.9 * len(shared))

    def add(self, old: pd.DataFrame, new: pd.DataFrame, is_latest: bool) -> pd.DataFrame:
        """The `old` rows with the `new`. Only an export that `is_latest` is warned about."""
        numbering = self.numbering(old, new)
        ids = [
            title
            for title in numbering
            if spelling.keyword(title) == "id" and (new[title] != "").all()
        ]
        if ids:
            # One id may cover an order's several lines, of which an export has only some.
            is_unique = all(each.loc[each[ids[0]] != "", ids[0]].is_unique for each in (old, new))
            identity = ids if is_unique else [*ids, *self.keys]
            return pd.concat([old[~is_in(old, new, identity)], new])
        place = list(dict.fromkeys([*self.keys, *self.dates, *numbering]))
        if not (self.dates or numbering):
            return self._add_undated(old, new, [*place, *self.numbers])
        is_near = (
            old[self.dates[0]].isin(new[self.dates[0]].unique()).to_numpy()
            if self.dates
            else np.ones(len(old), bool)
        )
        far = old[~is_near]
        old = old[is_near]
        new = new[~among(new, old, [*place, *self.numbers])]
        for end in self.ends:
            was_open = ~old[end].astype("str").str.match(r"(19|20)\d\d-").to_numpy()
            closed = new[new[end] != ""]
            was_open[was_open] = among(
                old[was_open], closed, [each for each in place if each not in self.ends]
            )
            old = old[~was_open]
        order = [each for each in place if each not in self.ends]
        if is_latest and numbering and (again := is_in(new, old, order).sum()):
            problem = f"{again:,} rows have the {numbering[0]} of an earlier row, but other values"
            self.warn(
                problem,
                "Both count, as two deliveries; if they are corrections, give the rows an id",
            )
        return pd.concat([far, old, new])

    def _add_undated(
        self, old: pd.DataFrame, new: pd.DataFrame, columns: Sequence[str]
    ) -> pd.DataFrame:
        before, after = (each.tolist() for each in kinds(columns, old, new))
        if after[: len(before)] == before:
            return new
        return old if before[-len(after) :] == after else pd.concat([old, new])
