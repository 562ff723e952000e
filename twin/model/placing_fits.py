"""Puts a fit in a model's rows: as a history that they refer to, or as the fitted numbers."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.model.draft import Draft
from twin.model.draft_table import DraftTable
from twin.model.placing_histories import history_name, with_history
from twin.network.histories import key_titles
from twin.schema import TABLES
from twin.tables import Array, Notation, Records

_UNFIT_FOR_CELLS = re.compile(r"[\s,;()*=]+")


@dataclass(frozen=True)
class FitTarget:
    """Where a fit is to go.

    Attributes:
        table: Such as `supply`.
        column: Such as `lead_time`.
        keys: For each title that the fit is grouped by, in order, the table's key column.
        rows: The `row_names` of those that may take it; by default, all.
        unit: That of the fitted values, such as `h`, if they are times and not in days.
    """

    table: str
    column: str
    keys: Mapping[str, str] = field(default_factory=dict)
    rows: Collection[str] = ()
    unit: str = ""


class PlacedFit(NamedTuple):
    """A model with a fit in its cells.

    Attributes:
        draft: The model.
        groups_left: The groups that no row stands for.
        rows_left: The rows that stand for no group, and stay as they were.
        history: The name of the one that the cells refer to, if they do.
    """

    draft: Draft
    groups_left: list[str]
    rows_left: list[str]
    history: str = ""


def row_names(draft: Draft, table: str) -> list[str]:
    """What each row of the `draft`'s `table` is called, such as `Acme / Flour`."""
    keys = draft.table(table)[list(TABLES[table].naming)]
    return [" / ".join(filter(None, row)) or "(blank)" for row in keys.to_numpy().tolist()]


def shared_names(draft: Draft, table: str, names: Collection[str]) -> dict[str, int]:
    """For each key column of the `draft`'s `table`, how many of the `names` its cells stand for."""
    folded = set(map(spelling.folded, names))
    return {
        key: len(folded.intersection(map(spelling.folded, _names_in(draft, table, key))))
        for key in TABLES[table].naming
    }


def with_fitted_numbers(draft: Draft, fits: pd.DataFrame, target: FitTarget) -> PlacedFit:
    """Writes each group's distribution in the rows that name the group.

    A row with a selector may stand for several groups, and is left.

    Args:
        draft: A model without faults.
        fits: The `table` of some Fits. It has one row if the `target` has no keys.
        target: Where they are to go.

    Raises:
        InputError: If no row matches.
    """
    matching = _Matching(draft, fits, target, takes_selectors=False)
    cells = fits.distribution.tolist()
    by_row = {row: cells[group] for row, (group,) in matching.groups_of_rows.items()}
    return matching.placed(draft, by_row)


def with_fitted_history(
    draft: Draft, fits: pd.DataFrame, target: FitTarget, records: Records, titles: Sequence[str]
) -> PlacedFit:
    """Adds the history that was fitted, and writes `fit(...)` in the rows that match a group.

    Args:
        draft: A model without faults.
        fits: As for `with_fitted_numbers`.
        target: Where they are to go.
        records: The export that was fitted.
        titles: Its column of values; or that of the end dates, and that of the start dates.

    Raises:
        InputError: If no row matches, or the values are also a key.
    """
    for title in titles:
        if title in target.keys:
            raise InputError(f"{title} can't be both the values and the groups of a history.")
    matching = _Matching(draft, fits, target, takes_selectors=True)
    in_cell = {title: _title_for_cell(title, target.table) for title in titles}
    values = list(in_cell.values())
    records = _with_keys_of(draft, target, _renamed(records, in_cell), values)
    name = history_name(draft, records.sheet)
    cell = f"fit({' - '.join(f'{name}.{title}' for title in values)})"
    by_row = dict.fromkeys(matching.groups_of_rows, cell)
    return matching.placed(with_history(draft, name, records), by_row)._replace(history=name)


class _Matching:
    """`groups_of_rows` has the groups that each row stands for, if it stands for any."""

    def __init__(
        self, draft: Draft, fits: pd.DataFrame, target: FitTarget, takes_selectors: bool
    ) -> None:
        self._keys = list(target.keys.values())
        if len(set(self._keys)) < len(self._keys):
            raise InputError(f"Two of {', '.join(target.keys)} stand for one column. Change one.")
        self._draft = draft
        self._target = target
        self._takes_selectors = takes_selectors
        groups = fits.iloc[:, : len(self._keys)].to_numpy(object)
        self._group_names = [" / ".join(group) or "(blank)" for group in groups]
        self._by_name = dict(zip(self._keys, map(_places_by_name, groups.T), strict=True))
        self._known: dict[tuple[str, str], frozenset[int]] = {}

        wanted = set(target.rows)
        named = enumerate(row_names(draft, target.table))
        self._rows = {row: name for row, name in named if name in wanted or not wanted}
        cells = draft.table(target.table)[self._keys].to_numpy().tolist()
        found = {row: self._groups_of(cells[row]) for row in self._rows}
        self.groups_of_rows = {row: groups for row, groups in found.items() if groups}
        if not self.groups_of_rows:
            raise InputError(self._no_match())

    def _groups_of(self, cells: Sequence[str]) -> frozenset[int]:
        by_key = list(map(self._groups_with, self._keys, cells))
        return frozenset.intersection(*by_key) if by_key else frozenset([0])

    def _groups_with(self, key: str, text: str) -> frozenset[int]:
        if (key, text) not in self._known:
            names: Collection[str] = [text] if text else []
            if self._takes_selectors:
                names = _names_for(self._draft, self._target.table, key, text)
            found = [self._by_name[key].get(spelling.folded(name), ()) for name in names]
            self._known[key, text] = frozenset().union(*found)
        return self._known[key, text]

    def _no_match(self) -> str:
        table = self._target.table
        if not self._rows:
            return f"The table {table} has no such rows."
        return (
            f"No row of {table} names one of the groups, such as {self._group_names[0]!r}, as its "
            f"{' and '.join(self._keys)}. Apply one group's fit to the rows that you pick."
        )

    def placed(self, draft: Draft, by_row: Mapping[int, str]) -> PlacedFit:
        """The `draft` with a cell for each of the rows that match."""
        target = self._target
        cells = {row: f"{cell} {target.unit}".strip() for row, cell in by_row.items()}
        block = pd.DataFrame({target.column: cells}, dtype=object)
        used = frozenset().union(*self.groups_of_rows.values())
        return PlacedFit(
            DraftTable(draft, target.table).with_pasted(block, Notation(decimal=".")),
            groups_left=[name for group, name in enumerate(self._group_names) if group not in used],
            rows_left=[name for row, name in self._rows.items() if row not in by_row],
        )


def _places_by_name(names: Array) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(spelling.folded(name), []).append(place)
    return places


def _names_for(draft: Draft, table: str, key: str, text: str) -> list[str]:
    """All that a cell of a key column stands for."""
    column = TABLES[table].columns[key]
    text = text or column.default
    if not (text and column.takes_selectors):
        return [text] if text else []
    selectors = draft.model.network.selectors
    return list(selectors.names[column.names][selectors.pick(column.names, text)])


def _names_in(draft: Draft, table: str, key: str) -> Array:
    texts = draft.table(table)[key].unique()
    names = {name for text in texts for name in _names_for(draft, table, key, text)}
    return np.array(sorted(names), object)


def _title_for_cell(title: str, table: str) -> str:
    """A cell can't refer to `Lead time (days)`, and would take `From` for a key of changeovers."""
    plain = _UNFIT_FOR_CELLS.sub(" ", title).strip()
    is_key = spelling.keyword(plain) in TABLES[table].naming
    return f"{plain} value".strip() if is_key or not plain else plain


def _renamed(records: Records, names: Mapping[str, str]) -> Records:
    """A column that has one of the new `names` already makes way."""
    renaming = {title: name for title, name in names.items() if title != name}
    taken = set(map(spelling.keyword, renaming.values()))
    for title in records.titles:
        if title not in renaming and spelling.keyword(title) in taken:
            renaming[title] = f"{title} (unused)"
    return records.with_cells(records.sheet.cells.rename(columns=renaming))


def _with_keys_of(
    draft: Draft, target: FitTarget, records: Records, values: Collection[str]
) -> Records:
    """A cell groups its history by every key that it finds there, and the fit only by some."""
    names = {key: _names_in(draft, target.table, key) for key in TABLES[target.table].naming}
    while True:
        found = key_titles(records, names, values)
        missed = {title: key for title, key in target.keys.items() if found.get(key) != title}
        others = [title for title in found.values() if title not in target.keys]
        if missed:
            records = _renamed(records, missed)
            keys = {missed.get(title, title): key for title, key in target.keys.items()}
            target = replace(target, keys=keys)
        elif others:
            records = records.with_cells(records.sheet.cells.drop(columns=others))
        else:
            return records
