"""Random synthetic networks that use every rule of the engine."""

import random

import pandas as pd


def random_network(seed, horizon=40):
    dice = random.Random(seed)
    pick = lambda *options: dice.choice(options)  # noqa: E731
    materials = [f"M{number}" for number in range(pick(1, 2, 3))]
    goods = [f"G{number}" for number in range(pick(1, 2, 3))]
    depots = [f"D{number}" for number in range(pick(1, 2, 3))]
    customers = [f"C{number}" for number in range(pick(1, 2, 4))]

    def time():
        return pick(0, 1, 0.25, "gamma(1.5, 1)", "uniform(0, 3)", "discrete(0: 0.5, 2: 0.5)")

    def good_share():
        return pick(1, 1, 0.9, "uniform(0.7, 1)", "discrete(0: 0.1, 1: 0.9)")

    def lane(origin, destination, **terms):
        flags = {"partial": pick("yes", "yes", "no"), "overtaking": pick("yes", "no")}
        costs = {"unit_cost": pick(0, 0.1), "shipment_cost": pick(0, 3)}
        return {"origin": origin, "destination": destination, "transit_time": time(), **flags, **costs, **terms}

    def stock(site, product):
        level = dice.uniform(5, 60)
        return {
            "site": site,
            "product": product,
            "policy": pick("base_stock", "min_max", "reorder_quantity", "on_demand"),
            "reorder_point": level / 3,
            "order_up_to": level,
            "order_quantity": level / 2,
            "review_period": pick(0, 0, 1, 3.5),
            "allocation": pick("first_come", "priority", "due_date"),
        }

    kinds = {"supplier": ["S0", "S1"], "factory": ["F"], "warehouse": depots, "customer": customers}
    lanes = [lane("S0", "F", share=2), lane("S1", "F", share=1, priority=pick(1, 2))]
    lanes += [lane(pick("F", *depots[:place]), depot) for place, depot in enumerate(depots)]
    for customer in customers:
        lanes += [lane(origin, customer, priority=pick(1, 2)) for origin in dice.sample(["F", *depots], pick(1, 2))]
    tables = {
        "settings": [
            {"setting": "horizon", "value": horizon},
            {"setting": "warmup", "value": pick(0, 5.5)},
            {"setting": "holding_rate", "value": 0.2},
        ],
        "sites": [{"site": site, "kind": kind} for kind, sites in kinds.items() for site in sites],
        "products": [{"product": product, "price": 30} for product in materials + goods],
        "supply": [
            {
                "supplier": supplier,
                "product": material,
                "lead_time": time(),
                "capacity": pick("unlimited", 40),
                "unit_cost": pick(1, 2.5),
                "min_order": pick(0, 7),
                "multiple": pick("", 0.3, 5),
                "yield": good_share(),
            }
            for supplier in kinds["supplier"]
            for material in materials
        ],
        "lanes": lanes,
        "inventory": [stock("F", product) for product in materials]
        + [stock(site, product) for site in ["F", *depots] for product in goods],
        "bom": [
            {"product": product, "component": component, "quantity": pick(1, 0.1, 2)}
            for place, product in enumerate(goods)
            for component in dice.sample(materials + goods[:place], pick(1, min(2, len(materials))))
        ],
        "lines": [{"line": line, "site": "F", "machines": pick(1, 2, "unlimited"), "hourly_cost": 1} for line in "AB"],
        "routings": [
            {
                "line": line,
                "product": product,
                "unit_time": pick(0, 0.02, "exponential(0.02)"),
                "batch_time": pick(0, 0.1),
                "setup_time": pick(0, "uniform(0, 0.2)"),
                "setup_cost": pick(0, 5),
                "yield": good_share(),
                "min_batch": pick(0, 4),
                "max_batch": pick("unlimited", 6, 15),
            }
            for product in goods
            for line in pick("A", "B", "AB")
        ],
        "demand": [
            {
                "customer": customer,
                "product": product,
                "interval": pick(1, "exponential(1)"),
                "quantity": pick(0.1, 3, "poisson(3)", "gamma(2, 4)"),
                "due_in": pick(0, 0, 2),
                "patience": pick(0, 1.5, "forever"),
                "priority": pick(0, 1, 2),
                "lost_cost": 2,
                "backorder_cost": 0.5,
            }
            for customer in customers
            for product in goods
        ],
        "orders": [{"date": day, "customer": "C0", "product": "G0", "quantity": 9.7} for day in (-2, -1, 3, 17.5)],
        "pipeline": [{"destination": "F", "product": "M0", "quantity": 12, "arrives": day} for day in (0, 7)],
    }
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}
