"""Writes what a program has made into a draft, and leaves the rest as the user has it."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from twin import spelling
from twin.model.draft import SCENARIOS, Draft
from twin.model.outline import Written, read_plain
from twin.model.splicing import rewritten
from twin.schema import TABLES
from twin.tables import FIRST_ROW, plain_cells
from twin.tables.headers import renamed


def earlier_rows(table: str, before: pd.DataFrame, after: pd.DataFrame) -> dict[int, int]:
    """Tells which rows of a table were there before it was edited.

    Args:
        table: Its name. Rows are known by its key, or by their numbers if it has none.
        before: Its cells, by their row numbers.
        after: The same once it is edited.

    Returns:
        For the number of each such row in `after`, its number in `before`.
    """
    numbers = dict(zip(_identities(table, before), before.index, strict=True))
    later = zip(_identities(table, after), after.index, strict=True)
    return {number: numbers[identity] for identity, number in later if identity in numbers}


def _identities(table: str, cells: pd.DataFrame) -> list[Hashable]:
    key = list(TABLES[table].key)
    if not key:
        return list(cells.index)
    keys = cells.reindex(columns=key, fill_value="")
    repeat = keys.groupby(key).cumcount()
    return list(zip(keys.itertuples(index=False, name=None), repeat, strict=True))


def with_cells(draft: Draft, table: str, wanted: pd.DataFrame) -> Draft:
    """Changes one of a draft's tables as little as it can.

    The user's own columns and titles stay.

    Args:
        draft: One without faults.
        table: The name of the table, which it need not have.
        wanted: The cells as a variant of its model has them, by their row numbers.

    Returns:
        The draft whose model has those cells.
    """
    if table not in draft.model.sheets:
        return draft.with_plain_table(table, wanted)
    sheet = draft.model.sheets[table]
    present = plain_cells(table, sheet)
    earlier = earlier_rows(table, present, wanted)
    numbers = [earlier.get(number, -1) for number in wanted.index]

    written = draft.sheets[table].cells
    places = [number - FIRST_ROW for number in numbers]
    cells = written.reindex(places, fill_value="").set_axis(wanted.index)
    titles = _titles(table, written)
    for name in wanted:
        cells[titles.get(name, name)] = wanted[name]
    return draft.with_plain_table(table, cells)


def with_entries(draft: Draft, section: str, entries: Mapping[str, Any]) -> Draft:
    """Declares scenarios or levers. The other lines of the file stay as they were typed.

    Args:
        draft: One whose scenario file can be read.
        section: `scenarios` or `levers`.
        entries: Each by its name, as it is written in the file; or None, to remove it.

    Returns:
        The draft that has them, in place of any of the same names.
    """
    file = Written(SCENARIOS, draft.scenarios)
    document: Any = read_plain(file) or {}
    key = next((key for key in document if spelling.keyword(key) == section), section)
    declared = {**(document.get(key) or {}), **entries}
    document[key] = {name: each for name, each in declared.items() if each is not None}
    return draft.with_scenarios(rewritten(file, document))


def _titles(table: str, written: pd.DataFrame) -> dict[str, str]:
    """The user's title for each column."""
    titles = list(written)
    names = map(spelling.keyword, renamed(TABLES[table], titles))
    return dict(zip(names, titles, strict=True))
