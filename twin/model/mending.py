"""Ways to mend the faults in a draft's layout, which no typing in a cell would."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

from twin.model.draft import Draft
from twin.schema import TABLES
from twin.tables import SET_ASIDE, as_written

NOTES = "notes"
"""The table to which remarks are moved. A model passes over it."""


class Repair(NamedTuple):
    """One way to mend a fault, which loses no cell.

    Attributes:
        problem: What is wrong, in a sentence. Several repairs may answer the same.
        label: What the repair does.
        edit: Does it.
    """

    problem: str
    label: str
    edit: Callable[[Draft], Draft]


def repairs(draft: Draft) -> list[Repair]:
    """Finds what can be mended.

    Args:
        draft: A model that may have faults.

    Returns:
        The repairs of misspelt tables, of exports that have a table's name, and of remarks beside
        a table.
    """
    return [*_for_misnamed(draft), *_for_exports(draft), *_for_remarks(draft)]


def _for_misnamed(draft: Draft) -> Iterator[Repair]:
    for name, meant in draft.misnamed.items():
        problem = f"{draft.stored.get(name, name)} is named almost like the table {meant}."
        if not len(draft.table(meant)):
            rename = partial(Draft.with_table_renamed, name=name, new_name=meant)
            yield Repair(problem, f"Use {name} as {meant}", rename)
        yield Repair(problem, f"Set {name} aside", partial(_set_aside, name=name))


def _for_exports(draft: Draft) -> Iterator[Repair]:
    for name, sheet in draft.sheets.items():
        declared = TABLES[name].declared if name in TABLES else ()
        lacking = [each.name for each in declared if each.required and each.name not in sheet.cells]
        if lacking and any(fault.file == name for fault in draft.faults):
            problem = (
                f"{draft.stored.get(name, name)} is read as the model's {name}, "
                f"but has no column {' or '.join(lacking)}. "
                "Rename its columns, or set it aside if it is no part of the model."
            )
            yield Repair(problem, f"Set {name} aside", partial(_set_aside, name=name))


def _set_aside(draft: Draft, name: str) -> Draft:
    numbered = (f"{name}{SET_ASIDE}_{number}" for number in itertools.count(2))
    names = itertools.chain([name + SET_ASIDE], numbered)
    return draft.with_table_renamed(name, next(each for each in names if each not in draft.sheets))


def _for_remarks(draft: Draft) -> Iterator[Repair]:
    for name, sheet in draft.sheets.items():
        if name not in TABLES and name not in draft.histories:
            continue
        remarks = _remarks(sheet.cells)
        # In a CSV file, that may be the rest of a number such as 2,5, which must not be cut off.
        is_csv = draft.stored.get(name, "").lower().endswith(".csv")
        if len(remarks) and not (is_csv and remarks.remark.str.match(r"\d").any()):
            more = f", as do {len(remarks) - 1:,} more" if len(remarks) > 1 else ""
            first = remarks.iloc[0]
            problem = f"In {name}, row {first.row}, {first.remark!r} stands under no heading{more}."
            move = partial(_move_remarks, name=name)
            yield Repair(problem, f"Move the remarks in {name} to {NOTES}", move)


def _untitled(cells: pd.DataFrame) -> list[str]:
    return [title for title in cells.columns if not as_written(title)]


def _remarks(cells: pd.DataFrame) -> pd.DataFrame:
    """The `row` of each `remark` under no heading."""
    beside = cells[_untitled(cells)].to_numpy()
    rows, columns = (beside != "").nonzero()
    return pd.DataFrame({"row": (rows + 2).astype(str), "remark": beside[rows, columns]})


def _move_remarks(draft: Draft, name: str) -> Draft:
    cells = draft.sheets[name].cells
    remarks = _remarks(cells).assign(table=name)[["table", "row", "remark"]]
    notes = pd.concat([draft.table(NOTES), remarks]).fillna("").astype(object)
    titled = cells.drop(columns=_untitled(cells))
    has_data = (titled != "").any(axis=1)
    return draft.with_table(name, titled[has_data]).with_table(NOTES, notes)
