"""Carries the new name of a site, product, line, fleet or crew to wherever the old one stands."""

from typing import Any

import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting.roles import TITLES
from twin.model.draft import SCENARIOS, Draft
from twin.model.outline import Written, read_plain
from twin.model.splicing import rewritten
from twin.schema import TABLES

NAMING = {
    "sites": "site",
    "products": "product",
    "lines": "line",
    "fleets": "fleet",
    "crews": "crew",
}
"""The column that names the rows of each of those tables."""


def with_name_changed(draft: Draft, table: str, old: str, new: str) -> Draft:
    """Renames something in the other tables, in the histories, and in the scenarios' edits.

    Args:
        draft: One in which a row of the `table` has just been renamed.
        table: One of `NAMING`.
        old: The name that it had. Nothing changes if another row still has that.
        new: The name that it has now. Nothing changes if another row has that too.

    Returns:
        The draft in which whatever referred to the row still does.
    """
    names = draft.table(table)[NAMING[table]]
    if not (old and new) or (names == old).any() or (names == new).sum() > 1:
        return draft
    renamer = _Renamer(table, old, new)
    for name in [name for name in draft.sheets if name in TABLES or name in draft.histories]:
        cells = draft.sheets[name].cells
        renamed = renamer.in_table(name, cells)
        if not renamed.equals(cells):
            draft = draft.with_table(name, renamed)
    return renamer.in_scenarios(draft)


class _Renamer:
    def __init__(self, table: str, old: str, new: str) -> None:
        self._table = table
        self._old = old
        self._new = new
        naming = NAMING[table]
        columns = [column for each in TABLES.values() for column in each.declared]
        self._columns = {naming, *(column.name for column in columns if column.names == table)}
        # A history goes by the usual words for those columns too.
        self._words = self._columns.union(*(TITLES.get(name, ()) for name in self._columns))
        if table != "products":
            self._columns.add("target")

    def in_table(self, name: str, cells: pd.DataFrame) -> pd.DataFrame:
        if name in TABLES:
            titles = [title for title in cells if title in self._columns]
            titles = [title for title in titles if title in TABLES[name].columns]
        else:
            titles = [title for title in cells if self._words.intersection(spelling.words(title))]
        renamed = cells.copy()
        for title in titles:
            texts = {text: self._in_cell(title, text) for text in cells[title].unique()}
            renamed[title] = cells[title].map(texts).astype(object)
        return renamed

    def _in_cell(self, column: str, text: str) -> str:
        if text == self._old:
            return self._new
        if column != "target":
            return text
        kind = NAMING[self._table]
        if text == f"{kind}:{self._old}":
            return f"{kind}:{self._new}"
        ends = [end.strip() for end in text.split(">")]
        if kind == "site" and len(ends) == 2 and self._old in ends:
            return ">".join(self._new if end == self._old else end for end in ends)
        return text

    def in_scenarios(self, draft: Draft) -> Draft:
        file = Written(SCENARIOS, draft.scenarios)
        try:
            document = read_plain(file)
        except InputError:
            return draft
        renamed = self._in_entry("", document)
        return draft if renamed == document else draft.with_scenarios(rewritten(file, renamed))

    def _in_entry(self, key: str, entry: Any) -> Any:
        if isinstance(entry, dict):
            return {
                name: self._in_entry(spelling.keyword(name), each) for name, each in entry.items()
            }
        if isinstance(entry, list):
            return [self._in_entry(key, each) for each in entry]
        return self._in_cell(key, entry) if key in self._columns and entry else entry
