"""Multiplies cells as text: numbers, lengths of time and distributions."""

import datetime as dt
import math

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import Distribution, means
from twin.faults import CellError
from twin.model.whole_edits import with_whole_multiples
from twin.network import Network
from twin.schema import SETTINGS, TABLES, Column, Kind
from twin.tables import Habits, read_cell

_DERIVED_COLUMNS = ("initial", "holding_cost", "value", "price")
"""The model works out what a blank in these stands for."""
_DERIVED_OF_LANES = {"transit_time": "speed", "distance": "circuity"}
"""Likewise, each with the column of `modes` that it follows."""


def scaled_cells(
    table: str, rows: pd.DataFrame, name: str, factor: float, network: Network
) -> list[str]:
    """Multiplies one column of some rows. A blank is scaled as what it stands for.

    Args:
        table: The name of the table.
        rows: Its cells in those rows.
        name: The column.
        factor: By how much.
        network: The model before the edit.

    Returns:
        The new cell of each row.

    Raises:
        CellError: The column holds no amounts, or scaling would change nothing.
    """
    column = _column(table, rows, name)
    if not column.is_amount:
        raise CellError(f"{name} isn't an amount, so it can't be scaled", "Use set")
    texts = [
        cell or column.default or _derived(network, table, name, row)
        for row, cell in rows[name].items()
    ]
    scaled = {text: _times(column, text, factor) for text in dict.fromkeys(texts)}
    filled = [text for text in scaled if text]
    is_unchanged = all(scaled[text] == text for text in filled)
    if not filled or (is_unchanged and factor != 1):
        problem = f"{name} is blank, 0 or endless in every row matched, so scaling does nothing"
        raise CellError(problem, "Use set")
    cells = [scaled[text] for text in texts]
    if name == "multiple" and table in ("supply", "lanes", "routings"):
        return with_whole_multiples(table, pd.Series(cells, rows.index), network)
    return cells


def _column(table: str, rows: pd.DataFrame, name: str) -> Column:
    if table == "settings":
        setting = spelling.keyword(rows["setting"].iloc[0])
        return SETTINGS.columns[setting]
    return TABLES[table].columns.get(name, Column(name, Kind.NUMBER, ""))


def _derived(network: Network, table: str, name: str, row: int) -> str:
    """What the model has made of a blank cell that has no fixed default, if that is one number."""
    if table == "lanes" and name in _DERIVED_OF_LANES:
        return _derived_of_lane(network, name, row)
    resolved = {
        "inventory": network.stocks.without_steps(),
        "products": network.products,
        "demand": network.demand,
    }.get(table)
    if resolved is None or name not in _DERIVED_COLUMNS:
        return ""
    values = np.unique(resolved.columns[name][resolved.row == row])
    if len(values) > 1:
        problem = f"{name} is blank in row {row} of {table}, and stands for several numbers"
        raise CellError(problem, "Fill it in")
    return repr(float(values[0])) if len(values) else ""


def _derived_of_lane(network: Network, name: str, row: int) -> str:
    cells = network.routes.columns[name][network.routes.row == row]
    values = np.unique(np.nan_to_num(means(cells) if name == "transit_time" else cells))
    if len(values) > 1:
        problem = f"{name} is blank in row {row} of lanes, and stands for several numbers"
        raise CellError(problem, f"Scale its mode's {_DERIVED_OF_LANES[name]}")
    return repr(float(values[0])) if values.any() else ""


def _times(column: Column, text: str, factor: float) -> str:
    if not text:
        return text
    value = read_cell(column, text, Habits(dt.datetime.min))
    if isinstance(value, Distribution) and "(" in text:
        return _distribution_times(text, factor)
    amount = value.stated_mean if isinstance(value, Distribution) else float(str(value))
    if amount == 0 or math.isinf(amount):
        return text
    scaled = amount * factor
    if column.kind is Kind.COUNT:
        scaled = math.floor(scaled + 0.5)
    if isinstance(value, Distribution) and value.in_working_days:
        return f"{scaled:.15g} {spelling.WORKING_DAYS}"
    return f"{scaled:.15g}"


def _distribution_times(text: str, factor: float) -> str:
    """Writes the factor before it, as in `2 * gamma(5, 1)`, or multiplies the one that is there."""
    own_factor, _, distribution = text.rpartition("*")
    if own_factor:
        factor *= spelling.number(own_factor.strip())
    return f"{factor:.15g} * {distribution.strip()}"
