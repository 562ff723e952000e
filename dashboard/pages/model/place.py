"""Where in the model a browser tab is, as its address has it."""

from collections.abc import Mapping
from functools import lru_cache

import pandas as pd

import twin
from dashboard import words
from dashboard.frame import Tab, link
from twin import toolkit

PATH = "/model"
TABLE = "table"
SEARCH = "find"
PAGE = "page"
ROW = "row"
COLUMN = "column"
TOOL = "tool"
OF_A_TABLE = (SEARCH, PAGE, ROW, COLUMN, TOOL)
"""The keys that mean nothing in another table."""
SCENARIOS = toolkit.SCENARIO_FILES[0]
NEW_HISTORY = "new history"
"""These two stand for no table. No history can have either name."""
PAGE_ROWS = 200

Seen = Mapping[str, Mapping[str, str]]
"""Some cells as a browser showed them, by the number of their row and their column."""


def histories(draft: toolkit.Draft) -> list[str]:
    """The names of all the user's own tables."""
    return sorted(draft.sheets.keys() - twin.TABLES.keys())


def names(draft: toolkit.Draft) -> list[str]:
    """All that can be on show."""
    return [*twin.TABLES, SCENARIOS, *histories(draft), NEW_HISTORY]


def label(name: str) -> str:
    """What the page calls one of the `names`."""
    if name in twin.TABLES:
        return words.label(name)
    return {SCENARIOS: "Scenarios", NEW_HISTORY: "Add a history"}.get(name, name)


def name(tab: Tab) -> str:
    """That of the table on show: the one chosen, or else the first with a fault."""
    chosen = tab.get(TABLE)
    # These are always there, so a panel needn't follow the model for them.
    if chosen in (*twin.TABLES, SCENARIOS, NEW_HISTORY):
        return chosen
    known = names(tab.draft)
    if chosen in known:
        return chosen
    return next((fault.file for fault in tab.draft.faults if fault.file in known), "sites")


@lru_cache(4)
def table(draft: toolkit.Draft, name: str) -> toolkit.DraftTable:
    """The one of that `name`. Panels share it, and what it has worked out."""
    return toolkit.DraftTable(draft, name)


def checked(draft: toolkit.Draft, name: str, seen: Seen | None = None) -> toolkit.DraftTable:
    """The `table`, unless it has gone, or the rows `seen` have moved. Then raises InputError."""
    if name not in twin.TABLES and name not in draft.sheets:
        raise twin.InputError(f"The model has no history {name} any more.")
    cells = table(draft, name).cells
    for number, texts in (seen or {}).items():
        row = index(number)
        if row not in cells.index or not texts.items() <= cells.loc[row].to_dict().items():
            raise twin.InputError(
                f"Row {number} of {name} has changed meanwhile. Here it is again; repeat the edit."
            )
    return table(draft, name)


@lru_cache(4)
def found(table: toolkit.DraftTable, search: str) -> pd.Index:
    """The rows of the `table` that a `search` leaves on show."""
    return table.rows_with(search)


def index(number: str | int) -> int:
    """That of the row which a spreadsheet gives that `number`."""
    return int(number) - toolkit.FIRST_ROW


def choices(name: str, row: int | None = None, column: str | None = None) -> dict[str, str]:
    """What shows the whole table of that `name`, at the `row` of that number and a `column`."""
    chosen = {TABLE: name, ROW: str(row or ""), COLUMN: column or ""}
    return dict.fromkeys(OF_A_TABLE, "") | chosen


def link_to(name: str, row: int | None = None, column: str | None = None) -> str:
    """The address of those `choices`."""
    return link(PATH, choices(name, row, column))
