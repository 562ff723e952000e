"""Keeps what levers set, and the multiples that scenarios scale, whole for whole products."""

from dataclasses import replace

import numpy as np
import pandas as pd

from twin.faults import CellError, Findings
from twin.model.matching import RowMatcher
from twin.model.scenarios import Lever
from twin.network import Network
from twin.network.whole import products_by_row
from twin.units import rounded_down, rounded_up

_IN_UNITS = {
    "inventory": {
        "initial",
        "reorder_point",
        "order_up_to",
        "order_quantity",
        "safety_stock",
        "max_stock",
        "reserve",
    },
    "supply": {"min_order", "multiple"},
    "lanes": {"multiple"},
    "routings": {"min_batch", "max_batch", "multiple"},
    "plan": {"quantity"},
    "pipeline": {"quantity"},
    "orders": {"quantity"},
}
"""The columns that count a product's units, by table."""


def with_whole_steps(lever: Lever, cells: pd.DataFrame, network: Network) -> Lever:
    """Gives a lever steps of 1, if it has none and sets only units of whole products.

    Args:
        lever: As it was declared.
        cells: Its table's, by their row numbers.
        network: The model's.
    """
    edit = lever.edit
    sets_units = edit.action == "set" and edit.cells.keys() <= _IN_UNITS.get(edit.table, set())
    low = float(rounded_up(lever.low))
    high = float(rounded_down(lever.high))
    if lever.step or not sets_units or low >= high:
        return lever

    matched = cells.reindex(columns=list(edit.where), fill_value="")
    try:
        rows = RowMatcher(network, Findings()).rows(edit, matched)
    except CellError:
        return lever  # It gets its fault when it is used.
    row, product = products_by_row(network, edit.table)
    is_whole = network.products.whole[product[np.isin(row, rows)]]
    if len(is_whole) and is_whole.all():
        return replace(lever, low=low, high=high, step=1.0)
    return lever


def with_whole_multiples(table: str, scaled: pd.Series, network: Network) -> list[str]:
    """Rounds the `scaled` multiples of whole products: cases of 13.2 would be bought by the 66.

    Args:
        table: `supply`, `lanes` or `routings`.
        scaled: The new cells, by their row numbers.
        network: The model before the edit.
    """
    row, product = products_by_row(network, table)
    is_of_whole = scaled.index.isin(row[network.products.whole[product]])
    return [
        str(max(round(float(text)), 1)) if text and is_whole else text
        for text, is_whole in zip(scaled, is_of_whole, strict=True)
    ]
