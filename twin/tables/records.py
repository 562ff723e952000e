"""A table of the user's own, such as an export of past orders, read a column at a time.

Unlike a model's table it may be untidy: what can't be read is left out and counted. What is
ambiguous never is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import AmbiguityError, Fault, ModelError
from twin.schema import Table
from twin.tables import amounts, dates, stamps
from twin.tables.cells import say_which
from twin.tables.formats import TableSource
from twin.tables.gathering import read_sheet
from twin.tables.rows import Array
from twin.tables.sheets import Sheet, Texts, is_typed
from twin.tables.sieve import TOTAL, Reading, Sieve
from twin.tables.total_rows import repeated_headers, total_rows

_ROUNDED_CODE = r"\d[.,]\d{1,5}E\+(?:1[1-9]|2\d)"
"""What a spreadsheet leaves of a barcode."""
_MOST_LISTED = 40


class Spelling(TypedDict, total=False):
    """How to read a file, where it doesn't show that itself.

    Attributes:
        sheet: The title of a workbook's sheet.
        day_first: Whether a date such as 02/03/2027 has the day before the month.
        decimal: The decimal mark, a point or a comma, of a number such as 1.200.
        columns: The file's title for a name, such as `{"quantity": "Shipped"}`.
    """

    sheet: str | None
    day_first: bool | None
    decimal: str | None
    columns: Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class Records:
    """Its methods take a column's title in any letter case, and raise InputError.

    Attributes:
        sheet: The cells.
        day_first: Settles the dates that a column's own cells don't.
        decimal: Settles its numbers likewise.
        can_be_told: Whether the user could have given those two.
        has_options: Whether the user could have named its columns' roles, too.
    """

    sheet: Sheet
    day_first: bool | None = None
    decimal: str | None = None
    can_be_told: bool = False
    has_options: bool = False
    _texts: dict[str, Texts] = field(default_factory=dict, init=False, repr=False)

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
        """Reads a file or DataFrame, the `source`.

        The `expected` titles help to find its header. The rest are as in `Spelling`.
        """
        spelling.check_mark(decimal)
        named = dict(columns or {})
        keywords = map(spelling.keyword, filter(None, expected))
        table = replace(Table.free("", keywords), named=named)
        cells = read_sheet(source, table, sheet)
        records = cls(cells, day_first, decimal, can_be_told=True, has_options=True)
        if not len(records):
            raise records.fault(None, "it has no rows under a header", "Check the file")
        for title in named.values():
            if spelling.keyword(title) not in records.sheet.written:
                raise records.lacks(title)
        return records

    @classmethod
    def of_export(cls, sheet: Sheet) -> "Records":
        """With the options that the `sheet` was `told`."""
        return cls(sheet, sheet.day_first, sheet.decimal, sheet.can_be_told)

    def __len__(self) -> int:
        return len(self.sheet.cells)

    @cached_property
    def titles(self) -> list[str]:
        """Of its columns, in order."""
        return list(self.sheet.cells)

    def with_cells(self, table: pd.DataFrame) -> "Records":
        """The same file and options, with another `table` of cells."""
        return replace(self, sheet=replace(self.sheet, cells=table))

    def fault(
        self, column: str | None, problem: str, remedy: str, row: int | None = None
    ) -> ModelError:
        """An error to raise, that names the file and that `column` and `row`."""
        return ModelError([Fault(self.sheet.file, row, column, problem, remedy)])

    def lacks(self, name: str) -> ModelError:
        """The fault of having no column of that `name`."""
        listed = ", ".join(self.titles[:_MOST_LISTED])
        if self.sheet.has_header:
            remedy = spelling.suggest(name, self.titles, f"It has {listed}")
            return self.fault(None, f"there is no column {name!r}", remedy)
        problem = f"there is no header, and so no column {name!r}"
        return self.fault(None, problem, f"Add one, or call its columns {listed}")

    def find(self, *names: str) -> str | None:
        """The title of the first of these columns that it has."""
        for name in names:
            if name in self.sheet.cells:
                return name
            if title := self._by_keyword.get(spelling.keyword(name)):
                return title
        return None

    def title(self, name: str) -> str:
        """Of the column of that `name`, which must be there."""
        title = self.find(name)
        if title is None:
            raise self.lacks(name)
        return title

    def column(self, name: str) -> pd.Series:
        """The cells as they are: text, or a source's own numbers, times or durations."""
        return self.sheet.cells[self.title(name)]

    def distinct(self, name: str) -> Texts:
        """A column's texts, each once."""
        title = self.title(name)
        if title not in self._texts:
            self._texts[title] = Texts.of(self.sheet.cells[title])
        return self._texts[title]

    def texts(self, name: str) -> Array:
        """Each row's text in a column."""
        column = self.column(name)
        return self.distinct(name).cells if is_typed(column) else np.asarray(column.to_numpy())

    def is_filled(self, name: str) -> Array:
        """A mask of the rows that have something in a column."""
        column = self.column(name)
        return np.asarray(column.notna() if is_typed(column) else column != "")

    def names(self, name: str) -> Array:
        """The texts of a column that tells products, customers or the like apart."""
        texts = self.texts(name)
        is_rounded = self.distinct(name).matching(_ROUNDED_CODE)
        if is_rounded.any():
            place = int(is_rounded.argmax())
            problem = f"{texts[place]!r} is a code whose last digits a spreadsheet has cut off"
            remedy = "Export it again, with that column as text"
            raise self.fault(self.title(name), problem, remedy, self.row_of(place))
        return texts

    def numbers(self, *names: str, are_times: bool = False) -> Reading:
        """Of one column, or of several one after another. Times have any unit, and become days."""
        title = self.title(names[0]) if len(names) == 1 else "a cell"
        columns = [self.column(name) for name in names]
        if all(amounts.are_amounts(column, are_times) for column in columns):
            return _typed_numbers(title, columns)
        if len(names) == 1:
            texts = self.distinct(names[0])
        else:
            texts = Texts.of(np.concatenate([self.texts(name) for name in names]))
        with self._placing_doubt(names, answer="decimal"):
            values = amounts.read_amounts(texts.distinct, self.sheet, self.decimal, are_times)
        return Reading(title, "a number", texts.cells, values[texts.codes])

    def dates(self, *names: str, are_certain: bool = True) -> list[Reading]:
        """Each column settles its own order of day and month, or failing that the others do.

        In columns that `are_certain` to hold dates, numbers such as 46027 or 202701 are read too.
        """
        written = [name for name in names if self.column(name).dtype.kind != "M"]
        split = {name: stamps.Stamps.split(self.distinct(name).distinct) for name in written}
        return [
            self._written_dates(name, split, are_certain)
            if name in split
            else self._typed_dates(name)
            for name in names
        ]

    def share_of_dates(self, name: str, rows: Array | slice) -> float:
        """Of a column's filled cells in those `rows`, the share that plainly are dates."""
        sample = self.with_cells(self.column(name).iloc[rows].to_frame())
        is_filled = sample.is_filled(name)
        if not is_filled.any():
            return 0.0
        (reading,) = replace(sample, day_first=True).dates(name, are_certain=False)
        return float(np.isfinite(reading.values[is_filled]).mean())

    def sieve(self) -> Sieve:
        """Without the rows of totals, and those that repeat the header."""
        sieve = Sieve(len(self), self.sheet.file)
        sieve.rows_above = self.sheet.rows_above
        is_header, is_total = self._extra_rows
        sieve.drop(is_header, "the row repeats the header", is_meant=True)
        sieve.drop(is_total, TOTAL, is_meant=True)
        return sieve

    @cached_property
    def _extra_rows(self) -> tuple[Array, Array]:
        try:
            is_total = total_rows(self.sheet, self.distinct, self.decimal)
        except AmbiguityError as error:
            raise self.fault(None, error.problem, error.remedy, self.row_of(-1)) from None
        return repeated_headers(self.sheet), is_total

    @cached_property
    def _by_keyword(self) -> dict[str, str]:
        return {spelling.keyword(title): title for title in reversed(self.titles)}

    def row_of(self, place: int) -> int:
        """The row of the file that holds the record at that `place`."""
        return int(self.sheet.cells.index[place])

    def _typed_dates(self, name: str) -> Reading:
        column = self.column(name)
        days, offsets = stamps.typed_days(column)
        return Reading(self.title(name), "a date", _stand_ins(column, days), days, offsets)

    def _written_dates(
        self, name: str, split: Mapping[str, stamps.Stamps], takes_numbers: bool
    ) -> Reading:
        own = split[name]
        day_first = dates.day_first(own.days)
        if day_first is None:
            day_first = self.day_first
        if day_first is None:
            day_first = dates.day_first(np.concatenate([each.days for each in split.values()]))
        title = self.title(name)
        with self._placing_doubt([name], answer="day_first"):
            dates.check_spellings(own.days, self.day_first)
            days = stamps.read_days(own.days, title, day_first, takes_numbers)
        codes = self.distinct(name).codes
        values = days[own.day] + own.time
        offsets = None if np.isnan(own.offset).all() else own.offset[codes]
        return Reading(title, "a date", self.texts(name), values[codes], offsets)

    @contextmanager
    def _placing_doubt(self, names: Sequence[str], answer: str) -> Iterator[None]:
        """Names the cell that could be read two ways, and the option that would `answer` that."""
        try:
            yield
        except AmbiguityError as error:
            if error.text is None:
                raise self.fault(self.title(names[0]), error.problem, error.remedy) from None
            remedy = say_which(answer) if self.can_be_told else error.remedy
            title, row = self._first_cell(names, error.text)
            raise self.fault(title, error.problem, remedy, row) from None

    def _first_cell(self, names: Sequence[str], start: str) -> tuple[str | None, int | None]:
        """The column and the row of the first text with that `start`."""
        for name in names:
            starts_so = pd.Series(self.texts(name), dtype="str").str.startswith(start).to_numpy()
            if starts_so.any():
                return self.title(name), self.row_of(int(starts_so.argmax()))
        return None, None


def _typed_numbers(title: str, columns: Sequence[pd.Series]) -> Reading:
    parts = [amounts.typed_amounts(column) for column in columns]
    stand_ins = list(map(_stand_ins, columns, parts))
    return Reading(title, "a number", np.concatenate(stand_ins), np.concatenate(parts))


def _stand_ins(cells: pd.Series, values: Array) -> Array:
    """Texts for typed `cells`, which need only show that they aren't blank.

    Those whose `values` are NaN are spelt out, since a message may quote them.
    """
    texts = np.full(len(cells), "?", object)
    is_unusable = np.isnan(values)
    texts[is_unusable] = Texts.of(cells[is_unusable]).cells
    return texts
