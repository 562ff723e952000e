"""The example's flow, with synthetic exports for it to read."""

from pathlib import Path

import numpy as np
import pandas as pd

from twin.distributions import means
from twin.files import write_folder
from twin.model import Model

_FLOW = Path(__file__).with_name("flow.yaml")
RECEIPTS = 30


def write_flow(model: Model, folder: Path) -> None:
    network, random = model.network, np.random.default_rng(0)
    stocks, supplies = network.stocks, network.supplies
    stock = {
        "site": network.sites.site[stocks.site],
        "product": network.products.product[stocks.product],
    }
    stock["quantity"] = (stocks.initial * random.uniform(0.8, 1.2, len(stocks))).round()
    receipts = {
        "supplier": network.sites.site[supplies.supplier],
        "product": network.products.product[supplies.product],
    }
    receipts = {name: each.repeat(RECEIPTS) for name, each in receipts.items()}
    receipts["days"] = random.gamma(25, means(supplies.lead_time).repeat(RECEIPTS) / 25).round(1)
    write_folder(
        folder,
        {
            _FLOW.name: _FLOW.read_bytes(),
            "receipts.csv": pd.DataFrame(receipts).to_csv(index=False).encode(),
        },
    )
    write_folder(
        folder / "snapshot", {"stock.csv": pd.DataFrame(stock).to_csv(index=False).encode()}
    )
