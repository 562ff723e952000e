"""Guesses which of a table's columns the user meant by a title that it doesn't have."""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from twin import spelling
from twin.faults import AmbiguityError, CellError
from twin.schema import Column, Table
from twin.tables import cells
from twin.tables.rows import Array
from twin.tables.sheets import Texts

SHORT_FORMS = {
    "qty": "quantity",
    "lat": "latitude",
    "lon": "longitude",
    "lng": "longitude",
    "moq": "min_order",
    "from": "origin",
    "to": "destination",
    "sku": "product",
    "vendor": "supplier",
}
_COSTS = ("value", "fixed_cost", "handling_cost", "overflow_cost")
_SAMPLE = 20
_ANY_START = dt.datetime(2027, 1, 1)


@dataclass(frozen=True)
class Guesser:
    """For a source of that `table`, whose columns are `given` by their titles as keywords."""

    table: Table
    given: Mapping[str, "pd.Series | Array"]

    def guesses(self, name: str) -> list[str]:
        """The table's columns that the one of that unknown `name` may stand for."""
        if self.table.has_attributes:
            return self.meant_by_attribute(name)
        meant = self.meant(name)
        return [meant] if meant else []

    def meant(self, name: str, likeness: float = 0.7) -> str | None:
        """The column that `name` misspells; or a lacking one that it holds, as `Qty (kg)` does."""
        if misspelt := spelling.nearest(name, self.table.columns, likeness):
            return misspelt
        words = [SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", name)]
        phrase = f"_{'_'.join(words)}_"
        held = [each for each in sorted(self.table.columns) if f"_{each}_" in phrase]
        return max((each for each in held if self._lacks(each, name)), key=len, default=None)

    def meant_by_attribute(self, name: str) -> list[str]:
        """A cost under another title would silently drop out of the accounts."""
        # The second of two columns with one title is reported as that.
        if name not in self.given:
            return []
        if meant := self.meant(name, 0.8):
            return [meant] if self._lacks(meant, name) else []
        costs = [each for each in _COSTS if each in self.table.columns]
        if "cost" not in name or not all(self._lacks(cost, name) for cost in costs):
            return []
        sample = islice(filter(None, self._texts(name).distinct), _SAMPLE)
        return costs if all(map(spelling.readings, sample)) else []

    def _lacks(self, declared: str, name: str) -> bool:
        """Whether a column is absent, or blank in rows where that of this `name` could fill it."""
        if declared not in self.given:
            return True
        # Exports have many columns that are alike, and the user can say which is meant.
        if self.table.usual or name not in self.given:
            return False
        is_blank = self._texts(declared).cells == ""
        beside = pd.unique(self._texts(name).cells[is_blank])
        column = self.table.columns[declared]
        return any(_could_fill(column, text) for text in islice(filter(None, beside), _SAMPLE))

    def _texts(self, name: str) -> Texts:
        return Texts.of(self.given[name]).tidied()


def _could_fill(column: Column, text: str) -> bool:
    try:
        cells.read(column, text, cells.Habits(_ANY_START))
    except CellError as error:
        return isinstance(error, AmbiguityError)
    return True
