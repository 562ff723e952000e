"""A table of the user's own, such as an export of past orders, read a column at a time.

Unlike a model's table it may be untidy: what can't be read is left out and counted. What is ambiguous never is.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypedDict

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import AmbiguityError, CellError, Fault, InputError, ModelError
from twin.schema import Table
from twin.tables import cells, dates, periods, stamps, totals
from twin.tables.rows import Array
from twin.tables.sheets import Sheet
from twin.tables.sieve import TOTAL, Reading, Sieve
from twin.tables.sources import TableSource, read_sheet

_UNGROUPED = r"-?(?:\d{1,15}|(?:0|\d{4,15})\.\d+|\d{1,15}\.(?:\d{1,2}|\d{4,}))"
"""Numbers that no decimal mark makes ambiguous."""
_ROUNDED_CODE = r"\d[.,]\d{1,5}E\+(?:1[1-9]|2\d)"
"""What a spreadsheet leaves of a barcode."""
_LABEL_COLUMNS = 6
_AMOUNT_COLUMNS = 40


class Spelling(TypedDict, total=False):
    """How to read a file, where it doesn't show that itself.

    `sheet` picks from a workbook. `day_first` and `decimal` settle dates and numbers that could be read two ways.
    `columns` gives the file's title for a name, such as `{"quantity": "Shipped"}`.
    """

    sheet: str | None
    day_first: bool | None
    decimal: str | None
    columns: Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class Records:
    """`day_first` and `decimal` settle what a column's own cells don't. Faults raise InputError."""

    sheet: Sheet
    day_first: bool | None = None
    decimal: str | None = None
    has_options: bool = False
    """Whether the user could have given those two."""

    @classmethod
    def read(
        cls,
        source: TableSource,
        expected: Iterable[str | None] = (),
        sheet: str | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> "Records":
        """Reads a file or DataFrame. `expected` titles help to find its header; the rest are as in `Spelling`."""
        if decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is {decimal!r}. Give . or a comma.")
        named = dict(columns or {})
        table = replace(
            Table.free("", (spelling.keyword(each) for each in expected if each)), named=named
        )
        records = cls(read_sheet(source, table, sheet), day_first, decimal, has_options=True)
        if not len(records):
            raise records.fault(None, "it has no rows under a header", "Check the file")
        for title in named.values():
            if spelling.keyword(title) not in records.sheet.written:
                raise records.lacks(title)
        return records

    def __len__(self) -> int:
        return len(self.sheet.cells)

    @cached_property
    def titles(self) -> list[str]:
        return list(self.sheet.cells)

    @cached_property
    def _by_keyword(self) -> dict[str, str]:
        return {spelling.keyword(title): title for title in reversed(self.titles)}

    def with_cells(self, table: pd.DataFrame) -> "Records":
        """The same file and options, with another `table` of texts."""
        return replace(self, sheet=replace(self.sheet, cells=table))

    def fault(
        self, column: str | None, problem: str, remedy: str, row: int | None = None
    ) -> ModelError:
        return ModelError([Fault(self.sheet.file, row, column, problem, remedy)])

    def lacks(self, name: str) -> ModelError:
        """The fault of having no column of that `name`."""
        listed = ", ".join(self.titles[:40])
        if not self.sheet.has_header:
            remedy = f"Add one, or call its columns {listed}"
            return self.fault(None, f"there is no header, and so no column {name!r}", remedy)
        return self.fault(
            None,
            f"there is no column {name!r}",
            spelling.suggest(name, self.titles, f"It has {listed}"),
        )

    def find(self, *names: str) -> str | None:
        """The title of the first of these columns that it has."""
        found = (
            name if name in self.sheet.cells else self._by_keyword.get(spelling.keyword(name))
            for name in names
        )
        return next(filter(None, found), None)

    def title(self, name: str) -> str:
        if (title := self.find(name)) is None:
            raise self.lacks(name)
        return title

    def sieve(self) -> Sieve:
        """Without the rows of totals, and those that repeat the header."""
        sieve = Sieve(len(self), self.sheet.file)
        sieve.rows_above = self.sheet.rows_above
        sieve.drop(self._headers, "the row repeats the header", is_meant=True)
        sieve.drop(self._totals, TOTAL, is_meant=True)
        return sieve

    @cached_property
    def _headers(self) -> Array:
        found = np.full(len(self), self.sheet.has_header and bool(self.titles))
        own = [
            title
            for title in self.titles[:_LABEL_COLUMNS]
            if spelling.keyword(title) in self.sheet.written
        ]
        for title in own:
            found[found] = self.texts(title)[found] == title
        return np.asarray(found & bool(own))

    @cached_property
    def _totals(self) -> Array:
        leading = [self.texts(title) for title in self.titles[:_LABEL_COLUMNS]]
        labels = np.full(len(self), "", object)
        names = labels
        is_misplaced = np.zeros(len(self), bool)
        for column in reversed(leading):
            if (is_label := totals.are_labels(column)).any():
                labels[is_label] = column[is_label]
                names = column
                others = column[~is_label & (column != "")][:20]
                is_misplaced |= is_label & (len(others) > 0 and all(map(dates.is_date, others)))
        if len(self) > 2 and not (labels[-1] or leading[0][-1]) and self._is_bare_sum():
            labels[-1] = "total of the table"
        if not labels.any():
            return np.zeros(len(self), bool)
        is_plain = labels == ""
        blanks = [column == "" for column in leading]
        has_gap = np.any([is_blank & ~is_blank[is_plain].any() for is_blank in blanks], axis=0)
        candidates = totals.Candidates(
            labels, names, self._amounts(~is_plain), has_gap | is_misplaced
        )
        try:
            return np.asarray(candidates.totals() | is_misplaced)
        except AmbiguityError as error:
            raise self.fault(
                None, error.problem, error.remedy, int(self.sheet.cells.index[-1])
            ) from None

    def _is_bare_sum(self) -> bool:
        """Whether the last row has nothing but numbers."""
        return all(spelling.readings(text) for text in self.sheet.cells.iloc[-1] if text)

    def _amounts(self, rows: Array) -> Array:
        """The columns in which the last of those `rows` has a number. Sums agree under either decimal mark."""
        cells = self.sheet.cells.iloc[np.flatnonzero(rows)[-1]]
        titles = [title for title, text in cells.items() if spelling.readings(text)][
            -_AMOUNT_COLUMNS:
        ]
        columns = [
            self._numbers([str(title)], spelling.number, self.decimal or ".")[1] for title in titles
        ]
        return np.reshape(columns, (len(titles), len(self))).T

    def texts(self, name: str) -> Array:
        return np.asarray(self.sheet.cells[self.title(name)].to_numpy())

    def names(self, name: str) -> Array:
        """The texts of a column that tells products, customers or the like apart."""
        texts = self.texts(name)
        distinct = pd.Series(pd.unique(texts), dtype="str")
        if len(rounded := distinct[distinct.str.fullmatch(_ROUNDED_CODE)]):
            problem = f"{rounded.iloc[0]!r} is a code whose last digits a spreadsheet has cut off"
            row = int(self.sheet.cells.index[(texts == rounded.iloc[0]).argmax()])
            raise self.fault(
                self.title(name), problem, "Export it again, with that column as text", row
            )
        return texts

    def numbers(self, *names: str, are_times: bool = False) -> Reading:
        """Of one column, or of several one after another. Times may have units, and come back in days."""
        texts, values = self._numbers(
            names, spelling.duration if are_times else spelling.number, None
        )
        return Reading(
            self.title(names[0]) if len(names) == 1 else "a cell", "a number", texts, values
        )

    def _numbers(
        self, names: Sequence[str], read: Callable[[str, str | None], float], fallback: str | None
    ) -> tuple[Array, Array]:
        texts = np.concatenate([self.texts(name) for name in names])
        codes, distinct = pd.factorize(texts)
        written = pd.Series(distinct, dtype="str")
        is_exact = pd.Index(distinct, dtype=object).isin(self.sheet.exact)
        is_plain = written.str.fullmatch(_UNGROUPED).to_numpy() | is_exact
        values = np.full(len(distinct), np.nan)
        values[is_plain] = written[is_plain].astype(float)
        others = [text for text in distinct[~is_plain] if text]
        shown = [
            *others,
            *written[is_plain & ~is_exact & written.str.contains(".", regex=False)][:1],
        ]
        implied = None if any("," in text for text in others) else self.sheet.mark
        mark = cells.decimal_mark(shown, None) or self.decimal or implied or fallback
        values[~is_plain] = self._each(
            distinct[~is_plain], lambda text: read(text, mark), names, "--decimal . or ,"
        )
        return texts, values[codes]

    def dates(self, *names: str, are_certain: bool = True) -> list[Reading]:
        """Each column settles its own order of day and month, or failing that the others do.

        In columns that `are_certain` to hold dates, numbers such as a spreadsheet's, or 202701, are read too.
        """
        texts = [self.texts(name) for name in names]
        columns = [stamps.Stamps.split(column) for column in texts]
        own = [dates.day_first(column.days) for column in columns]
        shared = (
            dates.day_first(np.concatenate([column.days for column in columns]))
            if None in own
            else None
        )
        readings = []
        for name, written, column, shown in zip(names, texts, columns, own, strict=True):
            order = next(
                (each for each in (shown, self.day_first, shared) if each is not None), None
            )
            values = (
                self._days(self.title(name), column.days, order, are_certain)[column.day]
                + column.time
            )
            offsets = None if np.isnan(column.offset).all() else column.offset
            readings.append(Reading(self.title(name), "a date", written, values, offsets))
        return readings

    def _days(self, title: str, texts: Array, day_first: bool | None, takes_numbers: bool) -> Array:
        try:
            dates.check_spellings(texts, self.day_first)
            starts = periods.period_starts(texts.tolist(), title, takes_numbers)
        except AmbiguityError as error:
            raise self.fault(title, error.problem, error.remedy) from None
        days = np.array(list(map(stamps.checked_days, starts)), float)
        others = np.isnan(days)
        read = partial(stamps.read_day, day_first=day_first, takes_serials=takes_numbers)
        days[others] = self._each(texts[others], read, [title], "--day-first or --month-first")
        return days

    def _each(
        self, texts: Array, read: Callable[[str], float], names: Sequence[str], option: str
    ) -> Array:
        values = np.full(len(texts), np.nan)
        for place, text in enumerate(texts):
            try:
                values[place] = read(text) if 0 < len(text) < 100 else np.nan
            except AmbiguityError as error:
                table = self.sheet.cells[list(map(self.title, names))]
                found = np.argwhere(
                    table.map(lambda cell, text=text: cell.startswith(text)).to_numpy()
                )
                row, column = (
                    (int(table.index[found[0, 0]]), table.columns[found[0, 1]])
                    if len(found)
                    else (0, None)
                )
                remedy = f"Say which, with {option}" if self.has_options else error.remedy
                raise self.fault(column, error.problem, remedy, row or None) from None
            except CellError:
                pass
        return values

    def share_of_dates(self, name: str, rows: Array | slice) -> float:
        """Of a column's filled cells in those `rows`, the share that plainly are dates."""
        sample = self.sheet.cells[[self.title(name)]].iloc[rows]
        sample = sample[sample.iloc[:, 0] != ""]
        if sample.empty:
            return 0.0
        (reading,) = replace(self.with_cells(sample), day_first=True).dates(name, are_certain=False)
        return float(np.isfinite(reading.values).mean())
