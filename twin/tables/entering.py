"""Puts new cells in a table, in its notation.

A table's cells settle one another's decimal mark and order of day and month. So a new cell could be
misread, or change what the old ones mean. Here neither can happen.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from twin import spelling
from twin.faults import AmbiguityError, Fault, ModelError
from twin.schema import TABLES
from twin.tables import cells, dates
from twin.tables.notation import YEAR_FIRST, Notation, WrittenTable
from twin.tables.respelling import has_two_readings, is_unsettled, numbers_in, with_mark, with_order
from twin.tables.typed import NUMERIC

FIRST_ROW = 2
"""As a spreadsheet numbers the row under the header."""


@dataclass(frozen=True)
class Entry:
    """New cells. Its methods raise ModelError for the first that could be read two ways.

    Attributes:
        before: The table without them.
        after: The table with them, as they were entered.
        rows: Theirs, by column.
    """

    before: WrittenTable
    after: WrittenTable
    rows: Mapping[str, pd.Index]

    def as_typed(self, trusted_mark: Callable[[str], str | None]) -> WrittenTable:
        """What is spelt as the table spells it is read so. `trusted_mark` gives a column's mark."""
        table = self.after
        for title, texts in self._columns():
            written = {
                row: self._typed(row, title, text, trusted_mark) for row, text in texts.items()
            }
            table = table.with_cells(title, pd.Series(written, dtype=object))
        return table

    def _typed(
        self, row: int, title: str, text: str, trusted_mark: Callable[[str], str | None]
    ) -> str:
        habits = self.before.habits(title)
        doubtful = list(filter(has_two_readings, numbers_in(text)))
        mark = trusted_mark(title) if doubtful else None
        has_own_mark = mark is not None and all(mark in number for number in doubtful)
        has_own_sign = text.lstrip("0123456789")[:1] == self.before.date_sign(title)
        notation = Notation(
            mark if has_own_mark else None, habits.day_first if has_own_sign else None
        )
        try:
            return self._speller(title, notation).respelt(text)
        except AmbiguityError as error:
            remedy = _ways_to_write(text, habits.mark) if doubtful else error.remedy
            raise self._refusal(row, title, error.problem, remedy) from None

    def as_pasted(self, told: Notation) -> WrittenTable:
        """They come from elsewhere, so they settle one another, or else the user has `told`."""
        notation = self._shown(told)
        table = self.after
        for title, texts in self._columns():
            speller = self._speller(title, notation)
            written = {}
            for row, text in texts.drop_duplicates().items():
                try:
                    written[text] = speller.respelt(text)
                except AmbiguityError as error:
                    answer = "decimal" if spelling.readings(error.text or "") else "day_first"
                    remedy = f"{cells.say_which(answer)}, and paste it again"
                    raise self._refusal(row, title, error.problem, remedy) from None
            table = table.with_cells(title, texts.map(written))
        return table

    def _columns(self) -> Iterator[tuple[str, pd.Series]]:
        """Those that may be numbers or dates."""
        for title, rows in self.rows.items():
            if title in self.after.columns:
                texts = self.after.texts(title)
                yield title, texts[texts.index.isin(rows)]

    def _shown(self, otherwise: Notation) -> Notation:
        numbers: set[str] = set()
        days: set[str] = set()
        for title, texts in self._columns():
            numbers.update(number for text in texts.unique() for number in numbers_in(text))
            if title in self.after.dated:
                days.update(texts)
        decimal = cells.decimal_mark(numbers, None) or otherwise.decimal
        day_first = dates.day_first(days)
        return Notation(decimal, otherwise.day_first if day_first is None else day_first)

    def _speller(self, title: str, notation: Notation) -> "_Speller":
        form = self.before.date_form(title) if title in self.after.dated else ""
        has_numbers = self.after.columns[title].kind in NUMERIC
        return _Speller(notation, form, has_numbers, self.before.habits(title).mark)

    def _refusal(self, row: int, title: str, problem: str, remedy: str) -> ModelError:
        return ModelError([Fault(self.after.name, row + FIRST_ROW, title, problem, remedy)])


@dataclass(frozen=True)
class _Speller:
    """Takes cells in a `notation` to a column's `date_form`, and its `mark` if it `has_numbers`."""

    notation: Notation
    date_form: str
    has_numbers: bool
    mark: str | None

    def respelt(self, text: str) -> str:
        if self.date_form:
            text = with_order(text, self.notation.day_first, self.date_form)
        if not self.has_numbers:
            return text
        numbers = numbers_in(text)
        read = cells.decimal_mark(numbers, None) or self.notation.decimal
        for number in filter(has_two_readings, numbers):
            # Without a mark this raises, with both readings.
            spelling.number(number, read)
        return _in_table(text, read or self.mark or ".", self.mark)


def _in_table(text: str, read: str, mark: str | None) -> str:
    """A cell with the decimal mark `read`, as a table with that `mark` would read it."""
    # The table's mark doesn't settle a distribution's arguments, unless it is the usual one.
    is_pinned = mark is None or ("(" in text and (mark == "," or ";" in text))
    return with_mark(text, read, mark or read, is_pinned)


def _ways_to_write(text: str, mark: str | None) -> str:
    if mark == ",":
        ways = [_in_table(text, read, mark) for read in ".,"]
        return f"This table has decimal commas: write {' or '.join(ways)}"
    ways = [with_mark(text, read, mark or read, is_pinned=True) for read in ".,"]
    return f"Write {' or '.join(ways)}"


def keeping_meanings(
    before: WrittenTable, after: WrittenTable, titles: Collection[str]
) -> WrittenTable:
    """The table `after` an edit, respelt where that would else change how other cells are read.

    Args:
        before: The table before the edit.
        after: The table after it. Its new cells are in the notation of the old.
        titles: The columns whose cells may have changed.

    Raises:
        ModelError: If it would settle, by the way, a doubt that the user hasn't.
    """
    table = after
    for title in _affected(before, after, titles):
        old = before.habits(title)
        new = after.habits(title)
        if new.mark != old.mark:
            _refuse_settling(after, title, before.unsettled_numbers(title))
            column = after.columns[title]
            texts = [t for t in after.turning_on_mark(title) if not is_unsettled(column, t, old)]
            table = _pinned(table, title, texts, old.mark or ".")
        if new.day_first != old.day_first:
            _refuse_settling(after, title, before.unsettled_dates(title))
            if old.day_first is not None and after.turning_on_order(title):
                table = _with_year_first(table, title, old.day_first)
    return table


def _affected(before: WrittenTable, after: WrittenTable, titles: Collection[str]) -> list[str]:
    """A history's columns of dates settle one another, and its other columns only themselves."""
    if after.name in TABLES:
        return list(after.columns)
    moves_dates = not set(titles).isdisjoint([*before.dated, *after.dated])
    reached = {*titles, *after.dated} if moves_dates else set(titles)
    return [title for title in after.columns if title in reached and title in before.columns]


def _refuse_settling(after: WrittenTable, title: str, unsettled: Iterable[str]) -> None:
    left = set(after.texts(title))
    if text := next((text for text in unsettled if text in left), ""):
        problem = f"{spelling.quote(text)} could be read two ways, and this edit would pick one"
        remedy = "First say which is meant"
        raise ModelError([Fault(after.name, None, title, problem, remedy)])


def _pinned(table: WrittenTable, title: str, texts: Collection[str], mark: str) -> WrittenTable:
    return table.changed(title, texts, partial(with_mark, read=mark, write=mark, is_pinned=True))


def _with_year_first(table: WrittenTable, title: str, day_first: bool) -> WrittenTable:
    """All of the column, since a mix would look like a spreadsheet's misreading."""
    change = partial(with_order, read=day_first, form=YEAR_FIRST)
    return table.changed(title, table.texts(title).unique(), change)


def settled(table: WrittenTable, title: str, told: Notation) -> WrittenTable:
    """The `table` with one reading, the one `told`, for the cells under a `title` that had two.

    In a model's table that goes for all the columns, since they share their notation.
    """
    result = table
    for each in table.columns if table.name in TABLES else [title]:
        if told.decimal:
            result = _pinned(result, each, list(table.unsettled_numbers(each)), told.decimal)
        if told.day_first is not None and table.unsettled_dates(each):
            result = _with_year_first(result, each, told.day_first)
    return result
