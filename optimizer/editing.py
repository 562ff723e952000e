"""Writes decisions as changes to a model's tables, and as scenarios."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import twin
from twin import toolkit

Edit = Mapping[str, Any]
"""One edit of a scenario, as `Model.edited` takes it."""
Cells = Mapping[str, object]
"""Of one row, by column."""


def numbered_rows(model: twin.Model, table: str) -> pd.DataFrame:
    """A table as it was written, by the row numbers that the Network refers to."""
    return model.tables[table].set_axis(model.sheets[table].cells.index)


def without_blanks(row: Cells) -> dict[str, object]:
    """The cells that hold something."""
    return {column: cell for column, cell in row.items() if cell != ""}


def whole_levels(cells: Cells) -> dict[str, object]:
    """Cells of `inventory`, with each level as the whole number that it acts as on whole stock."""
    rounding = {
        "reorder_point": toolkit.rounded_down,
        "order_up_to": toolkit.rounded_up,
        "safety_stock": toolkit.rounded_up,
    }
    rounded = dict(cells)
    for column, round_level in rounding.items():
        level = cells.get(column)
        if isinstance(level, float):
            rounded[column] = float(round_level(level))
    return rounded


def changed_inventory(model: twin.Model, changes: Mapping[int, Cells]) -> pd.DataFrame:
    """The `inventory` table with other cells for some stocks, whatever selectors its rows use.

    Args:
        model: Whose table to change.
        changes: The new cells of each stock, by its number.

    Returns:
        The table, in which each of those stocks has rows of its own, and keeps its opening stock.
    """
    network = model.network
    stocks = network.stocks
    written = numbered_rows(model, "inventory").to_dict("index")
    kept = dict(written)
    added = []
    for stock, number in _inventory_rows(network):
        if stock not in changes:
            continue
        names = {
            "site": network.sites.site[stocks.site[stock]],
            "product": network.products.product[stocks.product[stock]],
        }
        row = written[number]
        cells = _spelt({"initial": stocks.initial[stock], **changes[stock]})
        is_for_this_stock_only = names.items() <= row.items()
        if is_for_this_stock_only:
            kept[number] = row | cells
        else:
            added.append(row | names | cells)
    return pd.DataFrame([*kept.values(), *added], dtype=object).fillna("")


def _inventory_rows(network: twin.Network) -> list[tuple[int, int]]:
    """Each stock, with the number of each row that gives it a policy, dated or not."""
    pairs = set()
    for policies in (network.stocks, network.later_policies):
        pairs |= {(stock, row) for row, stock in policies.each("stock")}
    return sorted(pairs)


def _spelt(cells: Cells) -> Cells:
    return {
        column: f"{cell:.12g}" if isinstance(cell, float) else cell
        for column, cell in cells.items()
    }


def replacement_edits(model: twin.Model, name: str, table: pd.DataFrame) -> list[Edit]:
    """The edits that put a table in place of the model's table of that name."""
    edits: list[Edit] = []
    if name in model.sheets and len(model.sheets[name].cells):
        edits.append({"table": name, "remove": True})
    if rows := table.to_dict("records"):
        edits.append({"table": name, "add": [without_blanks(row) for row in rows]})
    return edits


def changed_tables(one: twin.Model, other: twin.Model) -> list[str]:
    """The names of the tables whose cells differ. A blank column is as good as none."""
    return [
        name
        for name in twin.TABLES
        if one.table_digests.get(name) != other.table_digests.get(name)
        and _filled_rows(one, name) != _filled_rows(other, name)
    ]


def _filled_rows(model: twin.Model, table: str) -> list[Cells]:
    if table not in model.sheets:
        return []
    return list(map(without_blanks, model.tables[table].to_dict("records")))


def applied_scenarios(model: twin.Model) -> list[str]:
    """The scenarios of its file that the model is under, which a new one must include."""
    named = [step["name"] for step in model.steps if step.keys() == {"name"}]
    return [name for name in named if name in model.original.scenarios]
