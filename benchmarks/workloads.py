"""Synthetic models of different shapes, as tables."""

import random

import pandas as pd


def frames(**tables):
    return {name: pd.DataFrame(rows[1:], columns=rows[0].split()) for name, rows in tables.items()}


def tree(warehouses, stores_each):
    """The workload of peers.py."""
    depots = [f"D{number}" for number in range(warehouses)]
    stores = {f"{depot}-R{number}": depot for depot in depots for number in range(stores_each)}
    return frames(
        sites=[
            "site kind",
            ("S", "supplier"),
            *((site, "warehouse") for site in [*depots, *stores]),
            *((f"{store}-C", "customer") for store in stores),
        ],
        products=["product", ("P",)],
        supply=["supplier product", ("S", "P")],
        lanes=[
            "origin destination transit_time partial",
            *(("S", depot, "gamma(mean=7, sd=2.333333333)", "") for depot in depots),
            *((depot, store, "gamma(mean=2, sd=1)", "no") for store, depot in stores.items()),
            *((store, f"{store}-C", "", "") for store in stores),
        ],
        inventory=[
            "site product policy reorder_point order_up_to holding_cost",
            *(
                (depot, "P", "min_max", 45 * stores_each, 100 * stores_each, 0.1)
                for depot in depots
            ),
            *((store, "P", "min_max", 20, 60, 0.1) for store in stores),
        ],
        demand=[
            "customer product interval patience",
            *((f"{store}-C", "P", "exponential(mean=0.2)", 0) for store in stores),
        ],
    )


def overloaded_line(products):
    """One machine makes every product to order from one shared component, and falls ever further behind."""
    return frames(
        sites=["site kind", ("S", "supplier"), ("F", "factory"), ("C", "customer")],
        products=[
            "product type",
            ("Resin", "material"),
            *((f"P{number}", "good") for number in range(products)),
        ],
        supply=["supplier product lead_time", ("S", "Resin", "gamma(3, 1)")],
        lanes=["origin destination", ("S", "F"), ("F", "C")],
        inventory=["site product policy allocation", ("F", "*", "on_demand", "due_date")],
        bom=["product component quantity", ("type=good", "Resin", 1)],
        lines=["line site", ("L", "F")],
        routings=["line product unit_time", ("L", "type=good", f"exponential({1.5 / products})")],
        demand=["customer product interval due_in", ("C", "type=good", "exponential(1)", 5)],
    )


def starved_component(products):
    """As above, but the line is quick and it is the shared component that runs short."""
    tables = overloaded_line(products)
    tables["supply"]["capacity"] = products / 1.5
    tables["routings"]["unit_time"] = 0.1 / products
    return tables


def lot_sizing(products, lines, weeks):
    """Each product has two lines to choose from. With a setup a fortnight, they are about 85% full."""
    dice, names = random.Random(products), [f"P{number}" for number in range(products)]
    rates = {name: dice.uniform(40, 160) for name in names}
    work = 0.72 * 7 * lines / sum(rates.values())
    return frames(
        settings=["setting value", ("horizon", 7 * weeks)],
        sites=["site kind", ("F", "factory"), ("C", "customer")],
        products=["product", *zip(names, strict=True)],
        lanes=["origin destination", ("F", "C")],
        lines=["line site", *((f"L{number}", "F") for number in range(lines))],
        routings=[
            "line product unit_time setup_time setup_cost unit_cost",
            *(
                (
                    f"L{(number + step) % lines}",
                    name,
                    work,
                    dice.uniform(0.5, 1.5) * 1.8 * lines / products,
                    dice.choice([200, 400, 600, 800]),
                    0.2 * bool(step),
                )
                for number, name in enumerate(names)
                for step in (0, dice.randrange(1, lines))
            ),
        ],
        inventory=[
            "site product policy initial holding_cost",
            *(
                ("F", name, "plan", round(rates[name] * dice.uniform(0, 2)), dice.randint(1, 5) / 7)
                for name in names
            ),
        ],
        demand=["customer product quantity backorder_cost", ("C", "*", 0, 100)],
        orders=[
            "date customer product quantity",
            *(
                (7 * week + 6.9, "C", name, round(rates[name] * dice.uniform(0.4, 1.6)))
                for name in names
                for week in range(weeks)
            ),
        ],
    )
