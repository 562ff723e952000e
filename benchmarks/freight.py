"""Times loading a distribution network whose lanes are a few selector rows, with modes and rates."""

import numpy as np
import pandas as pd
from measure import timed

import twin

WAREHOUSES = 20
CUSTOMERS = (5_000, 50_000)


def tables(customers):
    """Every warehouse may serve every customer, by LTL or by full truck."""
    dice = np.random.default_rng(0)
    kinds = ["supplier"] + ["warehouse"] * WAREHOUSES + ["customer"] * customers
    sites = {
        "site": [f"{kind}-{number}" for number, kind in enumerate(kinds)],
        "kind": kinds,
        "latitude": dice.uniform(30, 48, len(kinds)).round(4),
        "longitude": dice.uniform(-120, -75, len(kinds)).round(4),
    }
    lanes = {
        "origin": ["kind=supplier", "kind=warehouse", "kind=warehouse"],
        "destination": ["kind=warehouse", "kind=customer", "kind=customer"],
        "mode": ["FTL", "LTL", "FTL"],
    }
    rates = [
        {"mode": "LTL", "from_distance": km, "from_weight": kg, "per_kg": rate * (1 + km / 900)}
        for km in (0, 250, 500, 1000, 2000)
        for kg, rate in ((0, 0.5), (250, 0.42), (500, 0.36), (1000, 0.3), (2500, 0.24))
    ]
    columns = {
        "sites": sites,
        "products": {"product": ["P"], "weight": [20]},
        "supply": {"supplier": ["*"], "product": ["P"]},
        "lanes": lanes,
        "modes": {"mode": ["LTL", "FTL"], "speed": [500, 900], "max_weight": [5000, 20000]},
        "rates": [*rates, {"mode": "FTL", "per_km": 1.6, "minimum": 400}],
        "inventory": {"site": ["*"], "product": ["P"], "policy": ["on_demand"]},
        "demand": {"customer": ["*"], "product": ["P"], "interval": [7], "quantity": [60]},
    }
    return {name: pd.DataFrame(cells) for name, cells in columns.items()}


def rows():
    twin.load(tables(10))
    for customers in CUSTOMERS:
        model, seconds = timed(twin.load, tables(customers))
        yield f"{customers:,}", f"{len(model.network.lanes):,}", f"{seconds:.1f} s"
