"""The edits that a person makes to one table of a draft, as in a spreadsheet."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.model.draft import Draft
from twin.schema import TABLES, Table
from twin.tables import (
    Doubt,
    Entry,
    Guesser,
    Notation,
    Sheet,
    Texts,
    WrittenTable,
    keeping_meanings,
    read_sheet,
    settled,
)


@dataclass(frozen=True, eq=False)
class DraftTable:
    """The table or history of that `name` in a `draft`, which needn't have it yet.

    Rows go by their index in `cells`. Each edit returns a new draft, in which every cell that it
    didn't touch means what it did. All raise InputError.
    """

    draft: Draft
    name: str

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Under its own columns, and then the declared ones that it lacks."""
        return self.draft.table(self.name)

    @property
    def titles(self) -> list[str]:
        """Those of its own columns."""
        return list(self._written.sheet.cells)

    @cached_property
    def _written(self) -> WrittenTable:
        return _written(self.draft, self.name)

    def rows_with(self, search: str) -> pd.Index:
        """The rows that have that `search` in a cell, in any letter case."""
        if not search:
            return self.cells.index
        is_found = np.zeros(len(self.cells), bool)
        for title in self.titles:
            texts = self.cells[title].astype("str")
            is_found |= texts.str.contains(search, case=False, regex=False).to_numpy()
        return self.cells.index[is_found]

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The first number and date in each column that could be read two ways."""
        return list(self._written.doubts())

    @cached_property
    def guesses(self) -> dict[str, list[str]]:
        """The declared columns that each of its unknown ones may stand for."""
        if self.name not in TABLES:
            return {}
        table = TABLES[self.name]
        guesser = Guesser(table, {title: self.cells[title] for title in self.titles})
        unknown = [title for title in self.titles if title not in table.columns]
        return {title: found for title in unknown if (found := guesser.guesses(title))}

    def with_typed(self, row: int, title: str, text: str) -> Draft:
        """With a `text` in a `row`, under a `title`. It is refused if it has two readings."""
        self._check_column(title)
        entry = self._entry(pd.DataFrame({title: [text]}, [row], dtype=object))
        return self._with(entry.as_typed(self._trusted_mark), [title])

    def _trusted_mark(self, title: str) -> str | None:
        """A table that was made here has points, even for a user whose files all have commas."""
        mark = self._written.habits(title).mark
        others = (_written(self.draft, name) for name in TABLES)
        is_foreign = mark == "." and any(other.habits(title).mark == "," for other in others)
        return None if is_foreign else mark

    def with_pasted(self, block: pd.DataFrame, told: Notation) -> Draft:
        """With a `block` of texts under their titles, in rows and columns that may be new.

        Where they don't show their notation, it is the one `told`.
        """
        return self._with(self._entry(block).as_pasted(told), list(block))

    def _entry(self, block: pd.DataFrame) -> Entry:
        rows = self.cells.index.union(block.index)
        titles = list(dict.fromkeys([*self.cells, *block]))
        cells = self.cells.reindex(rows, columns=titles, fill_value="").astype(object)
        for title, texts in block.items():
            cells.loc[block.index, title] = Texts.of(texts).tidied().cells
        rows_by_title = dict.fromkeys(block, block.index)
        return Entry(self._written, self._holding(cells), rows_by_title)

    def with_new_row(self) -> Draft:
        """With a blank row at its end."""
        cells = self.cells.reindex(range(len(self.cells) + 1), fill_value="")
        return self.draft.with_table(self.name, cells)

    def without_rows(self, rows: Collection[int]) -> Draft:
        """Without those `rows`."""
        return self._with(self._holding(self.cells.drop(list(rows))), self.titles)

    def title_for(self, heading: str) -> str:
        """What a column with that `heading` is called. Only a history's keep their spelling."""
        title = spelling.keyword(heading) if self.name in TABLES else heading.strip()
        if not title:
            raise InputError("Give the column a name.")
        alike = (own for own in self.cells if spelling.keyword(own) == spelling.keyword(title))
        return title if title in self.cells else next(alike, title)

    def with_column(self, heading: str) -> Draft:
        """With a blank column under that `heading`."""
        title = self.title_for(heading)
        if title in self.cells:
            raise InputError(f"{self.name} has a column {title} already.")
        return self.draft.with_table(self.name, self.cells.assign(**{title: ""}))

    def with_column_renamed(self, title: str, heading: str) -> Draft:
        """With the column of that `title` under another `heading`.

        If that is a declared column, it keeps the cells that it has, and this one fills its blanks.
        """
        self._check_column(title)
        new_title = self.title_for(heading)
        if new_title == title and self.name not in TABLES:
            new_title = heading.strip()
        if new_title == title:
            raise InputError(f"The column is called {title} already.")
        cells = self.cells.copy()
        if new_title in cells:
            if self.name not in TABLES or new_title not in TABLES[self.name].columns:
                raise InputError(f"{self.name} has a column {new_title} already.")
            kept = cells.pop(new_title)
            cells[title] = kept.where(kept != "", cells[title])
        renamed = cells.rename(columns={title: new_title})
        return self._with(self._holding(renamed), [title, new_title])

    def clashes(self, title: str, heading: str) -> pd.Index:
        """The rows whose cell under `title` would be lost if it were renamed to `heading`."""
        own = self.cells[title]
        kept = self.cells.get(self.title_for(heading), own)
        return self.cells.index[(own != "") & (kept != "") & (own != kept)]

    def without_column(self, title: str) -> Draft:
        """Without the column of that `title`."""
        self._check_column(title)
        return self._with(self._holding(self.cells.drop(columns=title)), [title])

    def settled(self, title: str, told: Notation) -> Draft:
        """With the cells under a `title` that had two readings written as the one `told`."""
        self._check_column(title)
        return self.draft.with_table(self.name, settled(self._written, title, told).sheet.cells)

    def replaced_by(self, file: Path, sheet: str | None = None) -> Draft:
        """With this history as a `file` has it written, or that `sheet` of a workbook."""
        read = read_sheet(file, replace(Table.free(self.name), keeps_all=True), sheet).as_texts()
        with_notation = self.draft.with_parts_of(Draft({self.name: read}), [self.name])
        return with_notation.with_table(self.name, read.cells)

    def _check_column(self, title: str) -> None:
        if title not in self.cells:
            raise InputError(f"{self.name} has no column {title!r}.")

    def _holding(self, cells: pd.DataFrame) -> WrittenTable:
        return _written(self.draft.with_table(self.name, cells), self.name)

    def _with(self, edited: WrittenTable, titles: Collection[str]) -> Draft:
        kept = keeping_meanings(self._written, edited, titles)
        return self.draft.with_table(self.name, kept.sheet.cells)


def _written(draft: Draft, name: str) -> WrittenTable:
    return WrittenTable(name, draft.sheets.get(name) or Sheet(name, pd.DataFrame()))
