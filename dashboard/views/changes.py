"""What a change does to a model, in words and row by row."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

import twin
from dashboard import words
from dashboard.differences import ROW, TableDifference, compare
from dashboard.views.view import Listing, View
from twin import toolkit

MOST_ROWS = 10
MOST_LINES = 40
MOST_NAMES = 5
MOST_LETTERS = 200
_SCENARIOS = toolkit.SCENARIO_FILES[0]


class Change(NamedTuple):
    """What happens to one table, or to the scenarios.

    Attributes:
        subject: What is changed, in words.
        summary: What happens to it, in a sentence.
        views: The rows or lines that go, come and change.
    """

    subject: str
    summary: str
    views: Sequence[View]


def changes(before: toolkit.Draft, after: toolkit.Draft) -> list[Change]:
    """One for each part that differs `before` and `after`, in the order of a model's tables."""
    differing = before.differences(after)
    ordered = dict.fromkeys([*twin.TABLES, *sorted(differing - {_SCENARIOS})])
    found = [_of_table(name, before, after) for name in ordered if name in differing]
    if _SCENARIOS in differing:
        found.append(_of_scenarios(before.scenarios, after.scenarios))
    return found


def contents(draft: toolkit.Draft) -> str:
    """The tables of a `draft` with their numbers of rows, in a sentence."""
    held = [f"{name} ({len(sheet.cells):,})" for name, sheet in draft.sheets.items()]
    scenarios = f" It has a {_SCENARIOS}." if draft.scenarios else ""
    return f"Its tables, with their rows: {', '.join(held)}.{scenarios}"


def new_faults(before: Sequence[twin.Fault], after: Sequence[twin.Fault]) -> list[twin.Fault]:
    """Those `after` that weren't there `before`. One that has only moved isn't new."""
    unmoved = set(before) & set(after)
    movable = Counter(_without_row(fault) for fault in before if fault not in unmoved)
    found = []
    for fault in after:
        if fault in unmoved:
            continue
        if movable[_without_row(fault)]:
            movable[_without_row(fault)] -= 1
        else:
            found.append(fault)
    return found


def _without_row(fault: twin.Fault) -> tuple[str, str | None, str]:
    return fault.file, fault.column, fault.problem


def _of_table(name: str, before: toolkit.Draft, after: toolkit.Draft) -> Change:
    found = compare(name, before.plain_table(name), after.plain_table(name))
    if name not in before.sheets:
        summary = f"A new table of {words.count(len(found.added), 'row')}."
    elif name not in after.sheets:
        summary = f"The table is removed, with its {words.count(len(found.removed), 'row')}."
    else:
        summary = _sentence(list(_clauses(found)), "Its cells are only written in another way.")
    views = [
        _rows_view(f"Cells changed in {name}", found.changed),
        _rows_view(f"Rows added to {name}", found.added),
        _rows_view(f"Rows removed from {name}", found.removed),
    ]
    subject = words.label(name) if name in twin.TABLES else name
    return Change(subject, summary, [view for view in views if view])


def _clauses(found: TableDifference) -> Iterator[str]:
    if len(found.changed):
        rows = words.count(found.changed.index.nunique(), "row")
        yield f"changes {_listed(found.changed.column.unique().tolist())} in {rows}"
    if len(found.added):
        yield f"adds {words.count(len(found.added), 'row')}"
    if len(found.removed):
        yield f"removes {words.count(len(found.removed), 'row')}"
    for old, new in found.renamed_columns.items():
        yield f"renames the column {old} to {new}"
    for verb, titles in (("adds", found.added_columns), ("removes", found.removed_columns)):
        if titles:
            yield f"{verb} the {'column' if len(titles) == 1 else 'columns'} {_listed(titles)}"
    if found.is_reordered:
        yield "puts the rows in another order"


def _sentence(clauses: Sequence[str], otherwise: str) -> str:
    return f"{words.capitalised('; '.join(clauses))}." if clauses else otherwise


def _listed(names: Sequence[str]) -> str:
    shown = list(names[:MOST_NAMES])
    if len(names) > MOST_NAMES:
        shown.append(f"{len(names) - MOST_NAMES:,} more")
    return words.joined([", ".join(shown[:-1]), shown[-1]], " and ")


def _rows_view(title: str, rows: pd.DataFrame, most: int = MOST_ROWS) -> View | None:
    """Nothing, if there are no `rows`. Columns that are blank throughout are left out."""
    if not len(rows):
        return None
    is_shown = (rows != "").any() | rows.columns.isin(["old", "new"])
    data = rows.loc[:, is_shown].reset_index(allow_duplicates=True)
    headings = ["Row" if column == ROW else words.label(column) for column in data]
    shown = [list(map(_shortened, row)) for row in data.head(most).to_numpy()]
    listing = Listing(headings, shown, len(headings), len(data))
    return View(title, "", listing=listing, data=data, wide=True)


def _shortened(cell: object) -> str:
    text = str(cell)
    return text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]}…"


def _of_scenarios(old: str, new: str) -> Change:
    try:
        clauses = list(_scenario_clauses(_sections(old), _sections(new)))
        summary = _sentence(clauses, "Only comments, order or layout change.")
    except twin.InputError:
        summary = "Changes the text."
    view = _rows_view(f"Lines of {_SCENARIOS}", _changed_lines(old, new), MOST_LINES)
    return Change("Scenarios", summary, [view] if view else [])


def _sections(text: str) -> dict[str, object]:
    """Raises InputError if the `text` has none."""
    document = toolkit.read_plain(toolkit.Written(_SCENARIOS, text)) or {}
    if not isinstance(document, dict):
        raise twin.InputError(f"{_SCENARIOS} has no sections.")
    return {toolkit.keyword(name): section for name, section in document.items()}


def _scenario_clauses(old: dict[str, object], new: dict[str, object]) -> Iterator[str]:
    for section in dict.fromkeys([*new, *old]):
        before = old.get(section) or {}
        after = new.get(section) or {}
        if not (isinstance(before, dict) and isinstance(after, dict)):
            if before != after:
                yield f"changes the {section}"
            continue
        names_by_verb = {
            "adds": [name for name in after if name not in before],
            "changes": [name for name in after if name in before and before[name] != after[name]],
            "removes": [name for name in before if name not in after],
        }
        for verb, names in names_by_verb.items():
            if names:
                noun = section.removesuffix("s") if len(names) == 1 else section
                yield f"{verb} the {noun} {_listed(names)}"


def _changed_lines(old: str, new: str) -> pd.DataFrame:
    """Each `line` that is removed, by its old number, or added, by its new one."""
    before = old.splitlines()
    after = new.splitlines()
    lines = []
    for kind, *span in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            lines += [(place + 1, "removed", before[place]) for place in range(*span[:2])]
            lines += [(place + 1, "added", after[place]) for place in range(*span[2:])]
    return pd.DataFrame(lines, columns=["line", "change", "text"]).set_index("line")
