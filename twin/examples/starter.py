"""The smallest chain around a history of demand: a supplier, a warehouse, and the customers."""

import math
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
    """Makes the smallest model around a history: one supplier, one warehouse, and its customers.

    It runs for a year from where the history ends, with demand resampled from that. The lead time
    is 7 days, and the safety stocks would have covered 95% of past lead times.

    Args:
        history: From `twin.read_demand`.

    Returns:
        The tables by name, as `twin.load` takes them. `sales` is the history.
    """
    history = history.named(customer="Market", product="Product")
    cover = LEAD_TIME + history.period
    safety_stocks = _safety_stocks(history, cover)
    customers = history.names.customer.unique().tolist()
    tables = {
        "settings": {
            "setting": ["start", "horizon"],
            "value": [as_text(history.end), 365],
        },
        "sites": {
            "site": ["Supplier", "Warehouse", *customers],
            "kind": ["supplier", "warehouse", *("customer" for _ in customers)],
        },
        "products": {"product": safety_stocks.index},
        "supply": {"supplier": ["Supplier"], "product": "*", "lead_time": LEAD_TIME},
        "lanes": {
            "origin": ["Supplier", "Warehouse"],
            "destination": ["Warehouse", "kind=customer"],
        },
        "inventory": {
            "site": "Warehouse",
            "product": safety_stocks.index,
            "policy": "days_of_cover",
            "cover": round(cover),
            "safety_stock": safety_stocks.to_numpy(),
        },
        "demand": {"customer": ["*"], "product": "*", "quantity": "resample(sales.quantity)"},
        "sales": history.as_table(),
    }
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def _demand_by_product(history: DemandHistory) -> pd.DataFrame:
    """A row for each period. Series that have ended count for nothing."""
    by_series = pd.DataFrame(history.units * ~history.is_discontinued)
    products = history.names["product"].to_numpy()
    return by_series.T.groupby(products).sum(min_count=1).T


def _safety_stocks(history: DemandHistory, cover: float) -> pd.Series:
    """By product: how far the demand over `cover` days may rise above its mean."""
    by_product = _demand_by_product(history)
    periods = min(math.ceil(cover / history.period), len(by_product))
    needs = by_product.rolling(periods).sum()
    excess = needs.quantile(SAFE_SHARE) - needs.mean()
    return np.ceil(excess.fillna(0).clip(0)).astype(int)


def write_starter(history: DemandHistory, folder: str | os.PathLike[str]) -> Path:
    """Writes the model of `twin.starter_tables` as CSV files.

    Args:
        history: From `twin.read_demand`.
        folder: A new or empty one.

    Returns:
        The folder, for `twin.load`.

    Raises:
        InputError: The folder holds something, or the history's names make no valid model.
    """
    tables = starter_tables(history)
    # Nothing is written unless it loads.
    load(tables)
    files = {}
    for name, table in tables.items():
        text = table.to_csv(index=False, float_format="%.12g")
        files[f"{name}.csv"] = text.encode("utf-8-sig")
    write_folder(Path(folder), files)
    return Path(folder)
