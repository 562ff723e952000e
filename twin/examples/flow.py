"""The example's flow, with synthetic exports for it to read."""

from pathlib import Path

import numpy as np
import pandas as pd

from twin.distributions import means
from twin.files import write_folder
from twin.model import Model
from twin.network import Network

_FLOW = Path(__file__).with_name("flow.yaml")
RECEIPTS = 30
"""For each supplier and material."""
_LEAD_TIME_SHAPE = 25
"""Of a gamma distribution whose sd is a fifth of its mean."""


def write_flow(model: Model, folder: Path) -> None:
    """Writes flow.yaml, past receipts and a snapshot of stock into a new or empty `folder`."""
    random = np.random.default_rng(0)
    stock = _counted_stock(model.network, random).to_csv(index=False)
    receipts = _receipts(model.network, random).to_csv(index=False)
    write_folder(folder, {_FLOW.name: _FLOW.read_bytes(), "receipts.csv": receipts.encode()})
    write_folder(folder / "snapshot", {"stock.csv": stock.encode()})


def _counted_stock(network: Network, random: np.random.Generator) -> pd.DataFrame:
    stocks = network.stocks.without_steps()
    drift = random.uniform(0.8, 1.2, len(stocks))
    columns = {
        "site": network.sites.site[stocks.site],
        "product": network.products.product[stocks.product],
        "quantity": (stocks.initial * drift).round(),
    }
    return pd.DataFrame(columns)


def _receipts(network: Network, random: np.random.Generator) -> pd.DataFrame:
    supplies = network.supplies
    mean_days = means(supplies.lead_time).repeat(RECEIPTS)
    days = random.gamma(_LEAD_TIME_SHAPE, mean_days / _LEAD_TIME_SHAPE)
    columns = {
        "supplier": network.sites.site[supplies.supplier].repeat(RECEIPTS),
        "product": network.products.product[supplies.product].repeat(RECEIPTS),
        "days": days.round(1),
    }
    return pd.DataFrame(columns)
