"""Finds the sites or products that a name, a filter or `*` stands for."""

import datetime as dt

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError
from twin.network.tables import Bools, Ints, Texts
from twin.schema import TABLES, Kind
from twin.tables import Array, Habits, Rows, read_cell


class Catalogue:
    """The sites, or the products.

    Attributes:
        table: Which of the two.
        rows: As they were written, in order of name.
        names: Their names.
    """

    def __init__(self, table: str, rows: Rows, names: Texts) -> None:
        self.table = table
        self.rows = rows
        self.names = names
        self._index = pd.Index(names, dtype=object)
        self._factorized: dict[str, tuple[Ints, Array]] = {}

    def part(self, chosen: Bools) -> "Catalogue":
        """The catalogue of those in a mask."""
        if chosen.all():
            return self
        return Catalogue(self.table, self.rows[chosen], self.names[chosen])

    def positions(self, texts: Texts) -> Ints:
        """The position of each text that is a name, and -1 for any other."""
        return np.asarray(self._index.get_indexer(pd.Index(texts, dtype=object)))

    def of_kind(self, kinds: tuple[str, ...]) -> Bools:
        """A mask of the sites of these kinds; of everything, if no kinds are given."""
        if not kinds:
            return np.ones(len(self.rows), bool)
        codes, distinct = self._codes("kind")
        # A site whose kind couldn't be read has had its fault, and passes for any.
        return np.isin(distinct, (*kinds, ""))[codes]

    def match(self, text: str, kinds: tuple[str, ...] = ()) -> Bools:
        """A mask of what `*` or a filter such as `region=north` picks, among these `kinds`.

        Raises:
            CellError: If it picks nothing. It has no remedy if the text is meant as a name.
        """
        allowed = self.of_kind(kinds)
        if text == "*":
            return allowed
        attribute, equals, wanted = text.partition("=")
        if not equals:
            raise CellError(f"{spelling.quote(text)} is not in {self.table}", "")

        column = self._column(attribute.strip())
        matches = self._equal_to(column, wanted.strip())
        if not (matches & allowed).any():
            what = " or ".join(kinds) or self.table.removesuffix("s")
            others = sorted(set(map(str, self.rows.columns[column][~matches])))
            remedy = spelling.suggest(wanted.strip(), others, "Correct the filter")
            raise CellError(f"no {what} has {spelling.quote(text)}", remedy)
        return matches & allowed

    def _column(self, attribute: str) -> str:
        column = spelling.keyword(attribute)
        if column not in self.rows.columns:
            remedy = spelling.suggest(attribute, self.rows.columns)
            raise CellError(f"{self.table} has no column {attribute!r}", remedy)
        return column

    def _equal_to(self, column: str, wanted: str) -> Bools:
        """Numbers and flags compare by value, and texts in any letter case."""
        declared = TABLES[self.table].columns.get(column)
        if declared and declared.kind is Kind.FLAG:
            flag = read_cell(declared, wanted, Habits(dt.datetime.min))
            return np.asarray(self.rows.columns[column] == flag)
        is_numeric = self.rows.columns[column].dtype == float
        value = spelling.readings(wanted).get(".") if is_numeric else wanted.casefold()
        codes, distinct = self._codes(column)
        return np.asarray((distinct == value)[codes])

    def _codes(self, column: str) -> tuple[Ints, Array]:
        """A column as codes and distinct values, which is worked out once for all its filters."""
        if column not in self._factorized:
            cells = self.rows.columns[column]
            if cells.dtype != float:
                cells = np.array([str(cell).casefold() for cell in cells], object)
            self._factorized[column] = pd.factorize(cells, use_na_sentinel=False)
        return self._factorized[column]
