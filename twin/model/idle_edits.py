"""Finds the edits that write only cells which the simulation never reads."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError
from twin.model.scenarios import Edit
from twin.network import Network, NetworkTable, modes_in_use, rates_in_use
from twin.schema import POLICIES, REVIEW_COLUMNS
from twin.tables import Array, Sheet

_POLICY_COLUMNS = set(REVIEW_COLUMNS).union(*(policy.columns for policy in POLICIES.values()))
"""The columns of `inventory` that only some policies read."""


class Writing(NamedTuple):
    """An `edit` that sets or scales, and the `rows` that it matched."""

    edit: Edit
    rows: pd.Index


class Outcome(NamedTuple):
    """The `sheets` that edits have made, and the network `before` and `after` them.

    If the model `has_processes`, any column may be read.
    """

    sheets: Mapping[str, Sheet]
    before: Network
    after: Network
    has_processes: bool


def idle_edits(writings: Sequence[Writing], outcome: Outcome) -> Iterator[tuple[Edit, CellError]]:
    """Each of the edits that can have no effect, and why."""
    rows_in_use: dict[str, Array] = {}
    for edit, rows in writings:
        if edit.table not in rows_in_use:
            rows_in_use[edit.table] = _rows_in_use(edit.table, outcome)
        in_use = rows_in_use[edit.table]
        reasons = [_why_idle(edit, name, rows, in_use, outcome) for name in edit.cells]
        if reasons and reasons[0] and all(reasons):
            yield edit, reasons[0]


def _resolved(network: Network) -> dict[str, list[NetworkTable]]:
    """What has become of the tables in which a row may apply to nothing."""
    return {
        "inventory": [network.stocks, network.later_policies],
        "supply": [network.supplies],
        "lanes": [network.routes],
        "modes": [modes_in_use(network)],
        "rates": [rates_in_use(network)],
        "lines": [network.lines],
        "routings": [network.routings],
        "demand": [network.demand],
    }


def _rows_in_use(table: str, outcome: Outcome) -> Array:
    """Before the edits or after them, since taking a row out of use is an effect."""
    before = _resolved(outcome.before)
    if table not in before:
        return np.asarray(outcome.sheets[table].cells.index)
    parts = before[table] + _resolved(outcome.after)[table]
    return np.unique(np.concatenate([part.row for part in parts]))


def _why_idle(
    edit: Edit, column: str, rows: pd.Index, in_use: Array, outcome: Outcome
) -> CellError | None:
    table = edit.table
    cells = outcome.sheets[table].cells
    remaining = rows[rows.isin(cells.index)]
    # Any of a stock's dated rows may give its `initial`, even one that is never in force.
    if remaining.empty or (column == "initial" and "first" in cells):
        return None
    used = remaining[remaining.isin(in_use)]
    if used.empty:
        problem = f"its rows of {table} are unused, or more precise rows override them"
        return CellError(problem, "Match other rows, or remove it")
    depends_on_policy = table == "inventory" and column in _POLICY_COLUMNS
    may_be_unread = depends_on_policy and not outcome.has_processes
    if may_be_unread and (reason := _why_unread(column, used, outcome.after)):
        return reason
    if _scales_nothing(edit, column, cells.loc[used, column]):
        problem = f"{column} is blank or 0 in all its rows of {table} that are in use"
        return CellError(problem, "Use set, or remove it")
    return None


def _scales_nothing(edit: Edit, column: str, scaled: pd.Series) -> bool:
    """A factor below 1 may have made the zeros itself, by rounding."""
    if edit.action != "scale":
        return False
    nothing = ["", "0"] if spelling.number(edit.cells[column]) >= 1 else [""]
    return bool(scaled.isin(nothing).all())


def _why_unread(column: str, rows: pd.Index, network: Network) -> CellError | None:
    names: set[str] = set()
    for policies in (network.stocks.without_steps(), network.later_policies):
        names.update(policies.policy[np.isin(policies.row, rows)])
    if not names or any(POLICIES[name].reads(column) for name in names):
        return None
    problem = f"its stocks have the policy {' or '.join(sorted(names))}, which ignores {column}"
    return CellError(problem, "Choose other stocks or another column, or remove it")
