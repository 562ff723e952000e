"""Follows `advise` through a simulation, and sets its cost beside the optimum or the own policy.

Usage: python benchmarks/advice.py [CASE ...]
"""

import sys
import time
from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd

import optimizer
import twin


def as_of_now(model: twin.Model, simulation: twin.Simulation) -> twin.Model:
    """The model as a sync would leave it. What a stock owes comes off its stock and receipts."""
    network = model.network
    now = simulation.env.now
    position = simulation.position()
    stocks = network.stocks
    site = network.sites.site[stocks.site]
    product = network.products.product[stocks.product]
    level = position.on_hand - position.owed
    receipts = position.receipts[np.argsort(position.receipts.arrives, kind="stable")]
    so_far = pd.Series(receipts.units).groupby(receipts.stock).cumsum().to_numpy()
    coming = (so_far + level.clip(max=0)[receipts.stock]).clip(0, receipts.units)
    backlog = -level - np.bincount(receipts.stock, receipts.units, len(stocks))
    routes = network.routes[network.routes.to_customer & network.routes.first_choice]
    customer = dict(zip(routes.source, network.sites.site[routes.destination], strict=True))
    owing = [stock for stock in np.flatnonzero(backlog > 1e-6) if stock in customer]

    tables = model.tables
    settings = tables["settings"].set_index("setting").value.to_dict()
    start = network.settings.start + pd.Timedelta(days=now)
    settings |= {"start": f"{start:%Y-%m-%d %H:%M}", "warmup": 0}
    first_reviews = (
        tables["inventory"].reindex(columns=["first_review"], fill_value="").first_review
    )
    first_reviews = pd.to_numeric(first_reviews).fillna(0)
    pipeline = {
        "destination": site[receipts.stock],
        "product": product[receipts.stock],
        "quantity": coming.round(6),
        "arrives": (receipts.arrives - now).clip(0).round(6),
    }
    orders = {"customer": [customer[each] for each in owing], "product": product[owing]}
    tables |= {
        "settings": pd.DataFrame(settings.items(), columns=["setting", "value"]),
        "inventory": tables["inventory"].assign(initial="", first_review=first_reviews - now),
        "stock": pd.DataFrame(
            {"site": site, "product": product, "quantity": level.clip(0).round(6)}
        ),
        "pipeline": pd.DataFrame(pipeline).query("quantity > 0"),
        "orders": pd.DataFrame(orders).assign(date=-0.001, quantity=backlog[owing].round(6)),
    }
    return twin.load(tables)


def following(model: twin.Model, seed: int = 0, **options: Any) -> pd.Series:
    """The KPIs of one replication, in which the advice places every order at every review."""
    stocks = model.network.stocks
    horizon = model.network.settings.horizon
    rhythms = set(zip(stocks.first_review, stocks.review_period, strict=True))
    reviews = sorted(
        {day for first, period in rhythms for day in np.arange(first, horizon, period)}
    )

    def follow(simulation: twin.Simulation) -> Generator[Any, Any, None]:
        for number, day in enumerate(reviews):
            yield simulation.env.timeout(day - simulation.env.now)
            advice = optimizer.advise(as_of_now(model, simulation), seed=number, **options)
            now = advice.orders[advice.orders.date == advice.model.network.settings.start]
            for row in now.itertuples():
                simulation.stock(row.destination, row.product).order(row.quantity)

    idle = model.edited({"table": "inventory", "set": {"policy": "plan"}})
    return twin.Simulation(idle, seed, processes={"advice": follow}).run().kpis


def _stores(
    products: int, lead_time: int, weeks: int, demand: dict[str, Any], **cells: Any
) -> twin.Model:
    """Like products, whose Poisson demand comes just after each weekly review."""
    tables = {
        "settings": {"setting": ["horizon", "warmup"], "value": [7 * (weeks + 8), 56]},
        "sites": {"site": ["S", "DC", "C"], "kind": ["supplier", "warehouse", "customer"]},
        "products": {"product": [f"P{number}" for number in range(products)]},
        "supply": {"supplier": ["S"], "product": "*", "lead_time": lead_time},
        "lanes": {"origin": ["S", "DC"], "destination": ["DC", "C"]},
        "inventory": {"site": ["DC"], "product": "*", "review_period": 7, "holding_cost": 1 / 7}
        | cells,
        "demand": {"customer": ["C"], "product": "*", "interval": 7, "first": 1e-5} | demand,
    }
    return twin.load({name: pd.DataFrame(columns) for name, columns in tables.items()})


def lost_sales() -> tuple[twin.Model, dict[str, Any]]:
    """Zipkin (2008): the best base-stock level costs 4.64 a week, and the optimum 4.40."""
    demand = {"quantity": "poisson(5)", "patience": 0, "lost_cost": 4}
    return _stores(100, 14, 40, demand, policy="base_stock", order_up_to=16), {}


def fixed_cost() -> tuple[twin.Model, dict[str, Any]]:
    """Veinott and Wagner (1965): the policy (6, 40) is optimal, at 35.02 a week."""
    demand = {"quantity": "poisson(10)", "backorder_cost": 9 / 7}
    model = _stores(100, 0, 40, demand, policy="min_max", reorder_point=6, order_up_to=40)
    products = model.network.products.product
    own = pd.DataFrame(
        {"origin": "S", "destination": "DC", "product": products, "shipment_cost": 64}
    )
    lanes = pd.concat([own, model.tables["lanes"].tail(1)])
    return twin.load(model.tables | {"lanes": lanes}), {}


def _example(days: int) -> twin.Model:
    return twin.example().edited({"table": "settings", "set": {"horizon": days, "warmup": 0}})


def example() -> tuple[twin.Model, dict[str, Any]]:
    """The bundled example, for its first 20 weeks."""
    return _example(140), {"replications": 100}


def example_target() -> tuple[twin.Model, dict[str, Any]]:
    """Likewise, for a fill rate of 95%."""
    return _example(140), {"fill_rate": 0.95, "replications": 100}


def importer() -> tuple[twin.Model, dict[str, Any]]:
    """The second bundled example, for a year after its warm-up."""
    return twin.example("distribution"), {"replications": 100}


CASES = {
    case.__name__: case for case in (lost_sales, fixed_cost, example, example_target, importer)
}
KPIS = [
    "profit",
    "total_cost",
    "holding_cost",
    "shortage_cost",
    "transport_cost",
    "fill_rate",
    "on_hand",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        model, options = CASES[name]()
        began = time.process_time()
        found = {
            "own policy": twin.Simulation(model).run().kpis,
            "advice": following(model, **options),
        }
        print(f"{name}, in {time.process_time() - began:.0f} s of CPU")
        print(pd.DataFrame(found).loc[KPIS].to_string(float_format="{:,.4f}".format))
