"""Adds snapshots' rows to a history, each once, however the exports overlap."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import Findings, ModelError
from twin.fitting import TITLES, find_role
from twin.network import Input
from twin.options import option
from twin.syncing.comparing import group_numbers, is_in, is_paired
from twin.syncing.plain import numbers_of, spell_dates, spell_numbers
from twin.tables import Array, Records, Sheet, Sieve, describe_left_out, drop_cancelled

_ORDER_NUMBER = re.compile(r"(.*_)?(id|no\.?|nr\.?|number|#)|order|po|document|invoice")
_PLAIN_DATE = r"(19|20)\d\d-"


def _each_once(titles: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, titles)))


class Merger:
    """Merges exports into one history.

    Attributes:
        name: The history's.
        own: The model's own rows.
        amounts: The titles of the columns of numbers that the model's cells use.
        ends: Those of the dates at which a fitted time ends.
        dates: Those of all the dates that matter: starts, then ends, then a plain date.
        keys: The key, such as `supplier`, that each column of names stands for.
    """

    def __init__(self, name: str, own: Sheet, inputs: Sequence[Input], findings: Findings) -> None:
        self.name = name
        self.own = own
        self._findings = findings
        records = Records(own)
        timed = [each.reference for each in inputs if each.reference.since]
        others = [each.reference for each in inputs if not each.reference.since]
        amounts = [cell.column for cell in others] + [cell.actual for cell in others if cell.actual]
        self.amounts = _each_once(map(records.title, amounts))
        self.ends = _each_once(records.title(cell.column) for cell in timed)
        starts = [records.title(cell.since) for cell in timed]
        dates = _each_once([*starts, *self.ends, records.find(*TITLES["date"])])
        self.dates = [title for title in dates if title not in self.amounts]
        self.keys = {title: key for each in inputs for key, title in each.titles.items()}

    @property
    def needed(self) -> list[str]:
        """The titles of the columns that an export must have."""
        return [*self.amounts, *self.dates, *self.keys]

    def received(self, records: Records) -> pd.DataFrame:
        """A snapshot's `records` as plain rows."""
        records = self._with_own_keys(records)
        sieve = records.sieve()
        is_record = sieve.kept.copy()
        drop_cancelled(records, sieve)
        self._report(sieve)
        return self._without_cancelled(self._plain(records)[is_record], ~sieve.kept[is_record])

    def merged(self, earlier: Sequence[pd.DataFrame], latest: pd.DataFrame | None) -> Sheet:
        """The history's own rows, with those `received` from `earlier` and `latest` snapshots."""
        exports = [each for each in (*earlier, latest) if each is not None and len(each)]
        if not exports:
            return self.own
        records = Records(self.own)
        rows = self._plain(records)[records.sieve().kept]
        for export in exports:
            new = export.reindex(columns=rows.columns, fill_value="")
            rows = self._add(rows, new, is_latest=export is latest).reset_index(drop=True)
        rows = self._completed(rows)
        return Sheet(self.own.file, rows.set_axis(range(2, len(rows) + 2)))

    def _warn(self, problem: str, remedy: str) -> None:
        self._findings.warn(f"the snapshot's {self.name}", None, None, problem, remedy)

    def _report(self, sieve: Sieve) -> None:
        sieve.refuse_most()
        if sieve.left_out:
            problem = f"rows are left out: {describe_left_out(sieve.left_out)}"
            self._warn(problem, "The rest are used")

    def _lacks(self, records: Records, title: str) -> ModelError:
        naming = option("columns", {f"{self.name}.{title}": "TITLE"})
        problem = f"there is no column {title!r}"
        return records.fault(None, problem, f"Add it, or name it with {naming}")

    def _with_own_keys(self, records: Records) -> Records:
        """An export's Vendor is the history's supplier."""
        for title, key in self.keys.items():
            theirs = None if records.find(title) else find_role(records, key)
            if theirs:
                records = records.with_cells(records.sheet.cells.rename(columns={theirs: title}))
        return records

    def _without_cancelled(self, rows: pd.DataFrame, is_cancelled: Array) -> pd.DataFrame:
        return rows[~is_cancelled]

    def _plain(self, records: Records) -> pd.DataFrame:
        """Under the history's own titles, with numbers and dates spelt one way."""
        for title in self.needed:
            if not records.find(title):
                raise self._lacks(records, title)
        cells: dict[str, Array | str] = {}
        for title in self.own.cells:
            cells[title] = records.texts(title) if records.find(title) else ""
        for title in self.amounts:
            reading = records.numbers(title, are_times=True)
            cells[title] = spell_numbers(reading.values, reading.texts)
        for title, reading in zip(self.dates, records.dates(*self.dates), strict=True):
            cells[title] = spell_dates(reading)
        return pd.DataFrame(cells, range(len(records)), dtype=object)

    def _completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """All the `rows`, once the last export is in."""
        return rows

    def _order_numbers(self, old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
        """The titles of the columns that number orders, and don't just count an export's rows."""
        others = [title for title in old if title not in self.needed]
        titles = [title for title in others if _ORDER_NUMBER.fullmatch(spelling.keyword(title))]
        filled = [title for title in titles if (new[title] != "").any()]
        return [title for title in filled if not self._counts_rows(old, new, title)]

    def _counts_rows(self, old: pd.DataFrame, new: pd.DataFrame, title: str) -> bool:
        numbers = numbers_of(new[title])
        if numbers[0] not in (0, 1) or not (np.diff(numbers) == 1).all():
            return False
        # An export of everything starts from the first true number too, and then the rows agree.
        telling = [*self.keys, *self.dates[:1]]
        shared = old[old[title].isin(new[title])]
        agreeing = is_in(shared, new, [title, *telling]).sum()
        return not telling or agreeing <= 0.9 * len(shared)

    def _add(self, old: pd.DataFrame, new: pd.DataFrame, is_latest: bool) -> pd.DataFrame:
        """The `old` rows with the `new`. Only an export that `is_latest` is warned about."""
        numbers = self._order_numbers(old, new)
        for title in numbers:
            if spelling.keyword(title) == "id" and (new[title] != "").all():
                return self._add_by_id(old, new, title)
        if self.dates or numbers:
            return self._add_by_content(old, new, numbers, is_latest)
        return self._add_undated(old, new)

    def _add_by_id(self, old: pd.DataFrame, new: pd.DataFrame, title: str) -> pd.DataFrame:
        # One id may cover an order's several lines, of which an export has only some.
        is_unique = new[title].is_unique and old[title][old[title] != ""].is_unique
        identity = [title] if is_unique else [title, *self.keys]
        return pd.concat([old[~is_in(old, new, identity)], new])

    def _add_by_content(
        self, old: pd.DataFrame, new: pd.DataFrame, numbers: list[str], is_latest: bool
    ) -> pd.DataFrame:
        """Equal rows count once, and a closed order replaces its open row."""
        is_near = np.ones(len(old), bool)
        if self.dates:
            is_near = old[self.dates[0]].isin(new[self.dates[0]].unique()).to_numpy()
        near = old[is_near]
        new = new[~is_paired(new, near, [*self.needed, *numbers])]
        starts = [title for title in self.dates if title not in self.ends]
        order = [*self.keys, *starts, *numbers]
        for end in self.ends:
            is_open = ~near[end].astype("str").str.match(_PLAIN_DATE).to_numpy()
            has_closed = is_open.copy()
            has_closed[is_open] = is_paired(near[is_open], new[new[end] != ""], order)
            near = near[~has_closed]
        repeats = is_in(new, near, order).sum() if is_latest and numbers else 0
        if repeats:
            problem = f"{repeats:,} rows have the {numbers[0]} of an earlier row, but other values"
            remedy = "Both count, as two deliveries; if they are corrections, give the rows an id"
            self._warn(problem, remedy)
        return pd.concat([old[~is_near], near, new])

    def _add_undated(self, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
        """Rows are added, unless they repeat the whole history or its end."""
        before, after = group_numbers(self.needed, old, new)
        if np.array_equal(after[: len(before)], before):
            return new
        if np.array_equal(before[-len(after) :], after):
            return old
        return pd.concat([old, new])
