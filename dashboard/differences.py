"""How one version of a table differs from another: in its columns, rows and cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

import twin

ROW = "row number"
"""As a spreadsheet counts: the first under the header is 2."""
_FIRST_ROW = 2
_UNPAIRED = -1

_Places = npt.NDArray[np.intp]


@dataclass(frozen=True)
class TableDifference:
    """What turns the old version of a table into the new.

    Attributes:
        added: The new rows, indexed by their `ROW` in the new version.
        removed: The rows that go, indexed by their `ROW` in the old version.
        changed: Each cell that changes, indexed by its `ROW` in the new version: `which` row it is
            by that row's names, its `column`, and its `old` and `new` text.
        renamed_columns: The new title of each column that has only been renamed, by its old one.
        added_columns: The titles of the new columns.
        removed_columns: Those of the columns that go.
        is_reordered: Whether the rows that stay change places.
    """

    added: pd.DataFrame
    removed: pd.DataFrame
    changed: pd.DataFrame
    renamed_columns: Mapping[str, str]
    added_columns: Sequence[str]
    removed_columns: Sequence[str]
    is_reordered: bool


def compare(name: str, old: pd.DataFrame, new: pd.DataFrame) -> TableDifference:
    """Pairs the rows of two versions of a table, and finds what differs.

    Where all rows keep their names, they pair in order. Otherwise equal rows pair first, then those
    with the same names, and then those that stand in the same place and differ in one cell.

    Args:
        name: The table's, or a history's.
        old: Its cells as text, before.
        new: And after.
    """
    renamed = _renamed_columns(old, new)
    old = old.rename(columns=renamed)
    columns = list(dict.fromkeys([*new, *old]))
    before = _numbered(old, columns)
    after = _numbered(new, columns)
    names = [column for column in _naming_columns(name) if column in columns]
    partners = _partners(before, after, names)
    is_paired = partners != _UNPAIRED
    kept = partners[is_paired]
    return TableDifference(
        added=after[~is_paired],
        removed=before.drop(index=before.index[kept]),
        changed=_changed_cells(before.iloc[kept], after[is_paired], names),
        renamed_columns=renamed,
        added_columns=[column for column in new if column not in old],
        removed_columns=[column for column in old if column not in new],
        is_reordered=bool((np.diff(kept) < 0).any()),
    )


def _renamed_columns(old: pd.DataFrame, new: pd.DataFrame) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for gone in old.columns.difference(new.columns, sort=False):
        for come in new.columns.difference([*old, *renamed.values()], sort=False):
            if np.array_equal(old[gone], new[come]):
                renamed[gone] = come
                break
    return renamed


def _numbered(cells: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    rows = pd.RangeIndex(_FIRST_ROW, _FIRST_ROW + len(cells), name=ROW)
    return cells.reindex(columns=columns, fill_value="").astype(object).set_axis(rows)


def _naming_columns(name: str) -> Sequence[str]:
    """Those that say what a row is about."""
    if name not in twin.TABLES:
        return ()
    table = twin.TABLES[name]
    required = [each.name for each in table.declared if each.required]
    return table.key or [column for column in required if column not in ("quantity", "factor")]


def _partners(before: pd.DataFrame, after: pd.DataFrame, names: list[str]) -> _Places:
    """For each row `after`, the place of the row `before` that it stems from, if one does."""
    if names and np.array_equal(before[names], after[names]):
        return np.arange(len(after))
    partners = np.full(len(after), _UNPAIRED, np.intp)
    is_free = np.ones(len(before), bool)
    for columns in filter(None, [list(before), names]):
        old = np.flatnonzero(is_free)
        new = np.flatnonzero(partners == _UNPAIRED)
        among_old, among_new = _equal_rows(before[columns].iloc[old], after[columns].iloc[new])
        partners[new[among_new]] = old[among_old]
        is_free[old[among_old]] = False
    places = np.intersect1d(np.flatnonzero(is_free), np.flatnonzero(partners == _UNPAIRED))
    differs = before.iloc[places].to_numpy() != after.iloc[places].to_numpy()
    retyped = places[differs.sum(axis=1) == 1]
    partners[retyped] = retyped
    return partners


def _equal_rows(old: pd.DataFrame, new: pd.DataFrame) -> tuple[_Places, _Places]:
    """Their places in each. Rows that are repeated pair in their order."""
    both = pd.concat([old, new], ignore_index=True)
    kinds = both.groupby(list(both), sort=False).ngroup()
    sides = (kinds.iloc[: len(old)], kinds.iloc[len(old) :])
    old_tags, new_tags = (side * len(both) + side.groupby(side).cumcount() for side in sides)
    _, among_old, among_new = np.intersect1d(
        old_tags, new_tags, assume_unique=True, return_indices=True
    )
    return among_old, among_new


def _changed_cells(before: pd.DataFrame, after: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    old = before.to_numpy()
    new = after.to_numpy()
    rows, columns = (old != new).nonzero()
    named = before[names].to_numpy()[rows].tolist()
    cells = {
        "which": [", ".join(filter(None, each)) for each in named],
        "column": after.columns.to_numpy()[columns],
        "old": old[rows, columns],
        "new": new[rows, columns],
    }
    return pd.DataFrame(cells, index=after.index[rows], dtype=object)
