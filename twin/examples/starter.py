"""The smallest chain around a history of demand: one supplier, one warehouse, and the history's customers."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from twin.files import write_folder
from twin.fitting import DemandHistory
from twin.model import load
from twin.tables import as_text

LEAD_TIME = 7
SAFE_SHARE = 0.95


def starter_tables(history: DemandHistory) -> dict[str, pd.DataFrame]:
    """It starts where the history ends. Its safety stocks would have covered 95% of past lead times."""
    history = history.named(customer="Market", product="Product")
    by_product = (
        pd.DataFrame(history.units * ~history.is_discontinued)
        .T.groupby(history.names["product"].to_numpy())
        .sum(min_count=1)
        .T
    )
    cover = LEAD_TIME + history.period
    needs = by_product.rolling(min(int(np.ceil(cover / history.period)), len(by_product))).sum()
    safety = np.ceil((needs.quantile(SAFE_SHARE) - needs.mean()).fillna(0).clip(0)).astype(int)
    customers = history.names.customer.unique().tolist()
    tables = {
        "settings": {"setting": ["start", "horizon"], "value": [as_text(history.end), 365]},
        "sites": {
            "site": ["Supplier", "Warehouse", *customers],
            "kind": ["supplier", "warehouse"] + ["customer"] * len(customers),
        },
        "products": {"product": safety.index},
        "supply": {"supplier": ["Supplier"], "product": "*", "lead_time": LEAD_TIME},
        "lanes": {
            "origin": ["Supplier", "Warehouse"],
            "destination": ["Warehouse", "kind=customer"],
        },
        "inventory": {"site": "Warehouse", "product": safety.index, "policy": "days_of_cover"}
        | {"cover": round(cover), "safety_stock": safety.to_numpy()},
        "demand": {"customer": ["*"], "product": "*", "quantity": "resample(sales.quantity)"},
    }
    sales = history.as_table()
    return {name: pd.DataFrame(columns) for name, columns in tables.items()} | {"sales": sales}


def write_starter(history: DemandHistory, folder: str | os.PathLike[str]) -> Path:
    """Into a new or empty folder."""
    tables = starter_tables(history)
    load(tables)
    files = {
        f"{name}.csv": each.to_csv(index=False, float_format="%.12g").encode("utf-8-sig")
        for name, each in tables.items()
    }
    write_folder(Path(folder), files)
    return Path(folder)
