"""Changes single stocks, whatever selectors their rows use."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import twin


def numbered_rows(model: twin.Model, table: str) -> pd.DataFrame:
    """By the row numbers that the Network refers to."""
    return model.tables[table].set_axis(model.sheets[table].cells.index)


def filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {column: cell for column, cell in row.items() if cell != ""}


def restocked(model: twin.Model, changes: Mapping[int, Mapping[str, object]]) -> pd.DataFrame:
    """The inventory table with other cells for some stocks, by number. Each keeps its opening stock."""
    network = model.network
    table = numbered_rows(model, "inventory").to_dict("index")
    own, replaced = [], set()
    rows = {
        (stock, row)
        for each in (network.stocks, network.later_policies)
        for row, stock in each.each("stock")
    }
    for stock, row in sorted(pair for pair in rows if pair[0] in changes):
        names = {
            "site": network.sites.site[network.stocks.site[stock]],
            "product": network.products.product[network.stocks.product[stock]],
        }
        if names.items() <= table[row].items():
            replaced.add(row)
        cells = {"initial": network.stocks.initial[stock]} | dict(changes[stock])
        own.append(
            table[row]
            | names
            | {
                name: f"{cell:.12g}" if isinstance(cell, float) else cell
                for name, cell in cells.items()
            }
        )
    return pd.DataFrame(
        [cells for row, cells in table.items() if row not in replaced] + own, dtype=object
    ).fillna("")


def replacement_edits(model: twin.Model, name: str, table: pd.DataFrame) -> list[dict[str, Any]]:
    """The edits that put a table in place of the model's."""
    rows = list(map(filled, table.to_dict("records")))
    removal = (
        [{"table": name, "remove": True}]
        if name in model.sheets and len(model.sheets[name].cells)
        else []
    )
    return removal + ([{"table": name, "add": rows}] if rows else [])
