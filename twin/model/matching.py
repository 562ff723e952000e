"""Finds the rows that an edit's `where` picks."""

import fnmatch
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import Distribution
from twin.faults import CellError, Findings
from twin.model.scenarios import Edit
from twin.network import Network
from twin.schema import TABLES, Column, Kind
from twin.tables import Array, Habits, read_cell

_SPECIAL = frozenset("*?=")
"""What makes a pattern more than a name."""


class RowMatcher:
    """Compares cells with patterns by what they mean in the `network`, not by their spelling."""

    def __init__(self, network: Network, findings: Findings) -> None:
        self._selectors = network.selectors
        self._habits = Habits(network.settings.start)
        self._findings = findings

    def rows(self, edit: Edit, cells: pd.DataFrame) -> pd.Index:
        """The rows of the edit's table that it picks. Raises CellError if there are none."""
        matches = np.ones(len(cells), bool)
        could_match = np.ones(len(cells), bool)
        for name, patterns in edit.where.items():
            column = TABLES[edit.table].columns.get(name, Column(name, Kind.TEXT, ""))
            fits, covers = self._compare(column, cells[name], patterns)
            matches &= fits
            could_match &= fits | covers
        # Such a row applies to what the edit names, and to more.
        wider_rows = cells.index[could_match & ~matches]
        if not matches.any():
            raise _no_match(edit, cells, wider_rows)
        if len(wider_rows) and edit.action == "scale":
            self._warn_of_unscaled(edit, wider_rows[0])
        return cells.index[matches]

    def are_same(self, column: Column | None, one: str, other: str) -> bool:
        """Whether two cells mean the same, as `1 w` and `7` do."""
        if column and one and other:
            with suppress(CellError):
                return self._meaning(column, one) == self._meaning(column, other)
        return one == other

    def _meaning(self, column: Column, text: str) -> object:
        value = read_cell(column, text, self._habits)
        return value.law if isinstance(value, Distribution) else value

    def _compare(
        self, column: Column, texts: pd.Series, patterns: Sequence[str]
    ) -> tuple[Array, Array]:
        """Whether each cell fits one of the patterns, and whether it is a selector covering one."""
        fitting = []
        covering = []
        # A tuned model's scenario has an edit for each stock, so plain names need to be quick.
        are_names = column.kind is Kind.NAME and _SPECIAL.isdisjoint("".join(patterns))
        for text in texts.unique():
            cell = text or column.default
            if are_names:
                fits = cell in patterns
            else:
                fits = any(self._fits(column, cell, pattern) for pattern in patterns)
            if fits:
                fitting.append(text)
            elif self._covers(column, cell, patterns):
                covering.append(text)
        return texts.isin(fitting).to_numpy(), texts.isin(covering).to_numpy()

    def _fits(self, column: Column, text: str, pattern: str) -> bool:
        # A bracket is part of a name, and opens no set of characters.
        escaped = pattern.replace("[", "[[]")
        if text == pattern or fnmatch.fnmatchcase(text, escaped):
            return True
        is_filter = column.takes_selectors and "=" in pattern
        if is_filter and text in self._selected(column, pattern):
            return True
        return self.are_same(column, text, pattern)

    def _covers(self, column: Column, text: str, patterns: Sequence[str]) -> bool:
        is_selector = column.takes_selectors and (text == "*" or "=" in text)
        names = self._selected(column, text) if is_selector else []
        return any(fnmatch.filter(names, pattern) for pattern in patterns)

    def _selected(self, column: Column, selector: str) -> list[str]:
        return list(self._selectors.as_written(column.names, selector))

    def _warn_of_unscaled(self, edit: Edit, row: int) -> None:
        problem = (
            f"row {row} of {edit.table} has a selector that covers some of the same, "
            "and isn't scaled"
        )
        self._findings.warn(edit.file, edit.line, None, problem, "Match it too, if it should be")


def _no_match(edit: Edit, cells: pd.DataFrame, wider_rows: pd.Index) -> CellError:
    problem = f"{edit.table} has no row"
    conditions = [f"{name} is {' or '.join(patterns)}" for name, patterns in edit.where.items()]
    if conditions:
        problem += f" where {', '.join(conditions)}"
    if len(wider_rows):
        remedy = f"Row {wider_rows[0]} covers it with a selector: match that, or add a row"
        return CellError(problem, remedy)
    return CellError(problem, _suggest_cell(edit, cells))


def _suggest_cell(edit: Edit, cells: pd.DataFrame) -> str:
    for name, patterns in edit.where.items():
        texts = list(cells[name].unique())
        unknown = [pattern for pattern in patterns if pattern not in texts]
        for pattern in unknown:
            if nearest := spelling.nearest(pattern, texts):
                return f"Did you mean {nearest!r}?"
    return "Check where"
