"""Random synthetic networks that use every rule of the engine."""

import random
from functools import partial

import pandas as pd

ALLOCATIONS = ["first_come", "priority", "due_date", "fair_share"]
SOURCING = ["priority", "available", "split", "most_stock", "closest", "cheapest"]
RANDOM_YIELDS = {"yield": [1, 0.9, "uniform(0.7, 1)", "discrete(0: 0.1, 1: 0.9)"]}


def random_network(seed, horizon=40, physical=True, terms=True):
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
    if physical:
        add_the_physical_world(tables, dice)
    if physical and terms:
        add_the_terms_of_orders(tables, dice)
        add_open_supply_and_lots(tables, dice)
        add_sourcing(tables, random.Random(f"sourcing {seed}"), depots, time=[0, 0, 1, "uniform(0, 2)"])
        add_money(tables, random.Random(f"money {seed}"))
        add_ways_of_making(tables, random.Random(f"making {seed}"))
        add_steps(tables, random.Random(f"steps {seed}"), unit_time=[0, 0.01, "exponential(0.01)"], **RANDOM_YIELDS)
        add_freight(tables, random.Random(f"freight {seed}"))
        add_working_days_and_limits(tables, random.Random(f"working days {seed}"))
        add_forecasts(tables, random.Random(f"forecasts {seed}"), errors=[1, 1.2, "gamma(1, 0.3)"])
    return as_frames(tables)


def as_frames(tables):
    return {name: pd.DataFrame(rows) for name, rows in tables.items() if rows}


def fill_some(dice, rows, chance, **options):
    """Gives some rows the same choice from each column's options, so that columns which go together do."""
    for row in rows:
        if dice.random() < chance:
            choice = dice.randrange(60)
            row.update({column: values[choice % len(values)] for column, values in options.items()})


def add_steps(tables, dice, **options):
    """In some networks, the routings of some products become the last of two or three steps."""
    if dice.random() < 0.6:
        return
    lines = [row["line"] for row in tables["lines"]]
    options |= {"setup_time": [0, 0.125], "unit_cost": [0, 2], "hold": [0, 0, 0.5], "min_batch": [0, 0, 5]}
    options |= {"max_batch": ["", 8], "multiple": ["", "", 2]}
    for product in sorted({row["product"] for row in tables["routings"]}):
        *earlier, last = dice.choice([[1], [1, 2], [10, 20, 30]])
        for row in tables["routings"]:
            if row["product"] == product:
                row["step"] = last
        for row in tables["bom"]:
            if row["product"] == product:
                row["step"] = dice.choice(["", *earlier, last])
        for step in earlier:
            for line in dice.sample(lines, dice.choice([1, 1, 2])):
                cells = {column: dice.choice(values) for column, values in options.items()}
                tables["routings"].append({"line": line, "product": product, "step": step, **cells})


def add_the_terms_of_orders(tables, dice):
    sometimes = partial(fill_some, dice)
    sometimes(tables["products"], 0.4, whole=["yes"])
    sometimes(tables["inventory"], 0.25, allocation=["fair_share"])
    sometimes([row for row in tables["demand"] if row.get("deliver_in") != 1], 0.2, earliest=[0, 0.5])
    perishable = {row["product"] for row in tables["products"] if "shelf_life" in row}
    sometimes([row for row in tables["demand"] if row["product"] in perishable], 0.5, min_life=[0.5, 1.5])
    for customer in sorted({row["customer"] for row in tables["demand"]}):
        lines = [row for row in tables["demand"] if row["customer"] == customer]
        if dice.random() < 0.4:
            sometimes(lines, 1, order=["basket"], interval=[lines[0]["interval"]], probability=[1, 0.7])
        sometimes(lines, 1, ship_complete=[dice.choice(["no", "no", "yes"])])
        sometimes(lines, 1, fine=[dice.choice([0, 3])], fine_share=[dice.choice([0, 0.1])])
    sometimes(tables["demand"], 0.4, consumed=["yes"])


def add_money(tables, dice):
    """Half of the networks have none of it."""
    if dice.random() < 0.5:
        return
    sometimes = partial(fill_some, dice)
    sometimes([row for row in tables["sites"] if row["kind"] != "supplier"], 0.3, receiving_cost=[0.2, 1])
    sometimes(tables["supply"], 0.6, payment_terms=[0.5, 7, 12.25, 90])
    sometimes(tables["demand"], 0.6, payment_terms=[0.5, 7, 12.25, 90])
    sometimes(tables.get("profiles", []), 0.6, price=[0.8, 1.5])
    balances = [{"setting": name, "value": dice.choice([0, 300])} for name in ("receivables", "payables")]
    tables["settings"] += balances
    duties = [
        {"origin": "*", "destination": "*", "rate": 0.1, "first": 3, "duty": "surcharge"},
        {"origin": "S0", "destination": "F", "rate": 0.25, "per_unit": 0.5, "last": 9.5},
        {"origin": "S0", "destination": "F", "rate": 0.5, "first": 6},
        {"origin": "F", "destination": "*", "product": "G0", "per_unit": 2},
    ]
    tables["duties"] = dice.sample(duties, dice.choice([0, 2, 4]))


def add_open_supply_and_lots(tables, dice):
    perishable = {row["product"] for row in tables["products"] if "shelf_life" in row}
    routes = [(row["supplier"], "F", row["product"]) for row in tables["supply"]]
    transfers = [lane for lane in tables["lanes"] if lane["destination"].startswith("D")]
    routes += [(lane["origin"], lane["destination"], "G0") for lane in transfers]
    for origin, destination, product in dice.sample(routes, dice.choice([0, 1, 3])):
        route = {"origin": origin, "destination": destination, "product": product}
        dates = {"placed": -2, "arrives": dice.choice(["", -1, 1, 4]), "shipped": dice.choice(["", "yes", "no"])}
        expires = dice.choice(["", 5]) if product in perishable else ""
        tables["pipeline"].append(
            route | dates | {"quantity": 8, "order": dice.choice(["PO0", "PO1"]), "expires": expires}
        )
    fill_some(dice, tables["supply"], 0.3, delay=[1, "exponential(2)"])
    if dice.random() < 0.3:
        stocks = sorted({(row["site"], row["product"]) for row in tables["inventory"]})
        tables["stock"] = [
            {"site": site, "product": product, "quantity": 9, "expires": expires if product in perishable else ""}
            for site, product in stocks
            for expires in (1, dice.choice(["", 2]))
        ]


def add_sourcing(tables, dice, depots, time):
    if dice.random() < 0.4:
        fill_some(dice, tables["demand"], 0.6, sourcing=SOURCING)
        fill_some(dice, tables["inventory"], 0.6, sourcing=SOURCING)
    add_lateral_lanes(tables, dice, depots, time)
    if any(row.get("sourcing") == "closest" for row in tables["demand"] + tables["inventory"]):
        fill_some(dice, [lane for lane in tables["lanes"] if "distance" not in lane], 1, distance=[50, 50, 120])


def add_lateral_lanes(tables, dice, depots, time):
    """A ring of backup lanes, and an outage of the lanes that they back up."""
    if dice.random() < 0.6:
        return
    ring = depots if len(depots) > 1 and dice.random() < 0.6 else ["F", *depots]
    arcs = set(zip(ring, ring[1:] + ring[:1], strict=True))
    if dice.random() < 0.5:
        arcs |= {(destination, origin) for origin, destination in arcs}
    known = {(lane["origin"], lane["destination"]) for lane in tables["lanes"]}
    backups = [
        {"origin": origin, "destination": destination, "transit_time": dice.choice(time), "unit_cost": 0.3}
        for origin, destination in sorted(arcs - known)
    ]
    fill_some(dice, backups, 1, priority=[3, 3, 4])
    fill_some(dice, backups, 0.2, multiple=[2, 5])
    fill_some(dice, backups, 0.2, partial=["no"])
    fill_some(dice, backups, 0.2, min_load=[8], max_wait=[1])
    tables["lanes"] += backups
    fill_some(dice, tables["inventory"], 0.4, reserve=[2, 7.5])
    inbound = [f"{origin}>{destination}" for origin, destination in sorted(known) if destination in ring]
    cut = inbound if dice.random() < 0.5 else [dice.choice(inbound)]
    timing = {"start": 4, "duration": dice.choice([3, 9])}
    tables["disruptions"] += [{"disruption": f"cut {lane}", "target": lane} | timing for lane in cut]


def add_ways_of_making(tables, dice):
    """Batch multiples, a limit on the factory's output, and by-products that are scrap, components or goods."""
    use_rule(dice, 0.25, tables["routings"], multiple=[2, 3])
    use_rule(dice, 0.25, [row for row in tables["sites"] if row["site"] == "F"], max_output=[7, 20])
    if dice.random() < 0.3:
        tables["products"].append({"product": "W9", "value": dice.choice([0, 0.5])})
        tables["inventory"].append(
            {"site": "F", "product": "W9", "policy": "on_demand", "reorder_point": 1, "order_up_to": 2}
        )
        made = sorted({row["product"] for row in tables["routings"]})
        tables["bom"] += [
            {"product": product, "component": component, "quantity": dice.choice([-0.05, -0.3])}
            for product in made
            for component in ["W9", dice.choice(["M0", *made])]
            if component != product
        ]
    add_make_or_buy(tables, dice)


def add_make_or_buy(tables, dice):
    """Backup lines, a supplier of the goods, limits on the queues, and an outage of the lines."""
    routings = tables["routings"]
    if dice.random() < 0.25:
        fill_some(dice, routings, 0.4, priority=[2])
    if dice.random() < 0.3:
        made = sorted({row["product"] for row in routings})
        tables["sites"].append({"site": "S9", "kind": "supplier"})
        terms = {"lead_time": dice.choice([0, 1]), "unit_cost": 6, "min_order": dice.choice([0, 5])}
        tables["supply"] += [{"supplier": "S9", "product": product, **terms} for product in made]
        tables["lanes"].append(
            {"origin": "S9", "destination": "F", "distance": 50, "priority": dice.choice([-1, 0, 1, 1.5])}
        )
        tables["disruptions"].append({"disruption": "no goods", "target": "S9", "start": 5, "duration": 4})
    use_rule(dice, 0.25, routings, max_queue=[0, 0.5])
    if dice.random() < 0.4:
        line = dice.choice(routings)["line"]
        tables["disruptions"].append({"disruption": "no line", "target": f"line:{line}", "start": 3, "duration": 4})


def add_freight(tables, dice, is_tied=False):
    """In a third of the networks: rated modes, often with others to choose from, which may shut."""
    if dice.random() > 1 / 3:
        return
    for row in tables["products"]:
        row["weight"] = dice.choice([1, 2, 7])
    tables["modes"] = [
        {"mode": "R2", "speed": 100, "emissions_per_tonne_km": 0.1, "max_weight": dice.choice(["", 6, 30])},
        {"mode": "R3", "speed": 200, "emissions_per_km": 0.01, "capacity": dice.choice(["", 20])},
        {"mode": "R4", "speed": 100},
    ]
    tables["rates"] = [
        {"mode": "R2", "per_kg": 0.5, "minimum": 2},
        {"mode": "R2", "from_weight": 5, "per_kg": 0.3},
        {"mode": "R3", "per_km": 0.01, "per_load": 0.1},
        {"mode": "R3", "from_distance": 150, "per_shipment": 2},
    ]
    lanes = tables["lanes"]
    ends = [(lane["origin"], lane["destination"]) for lane in lanes]
    chosen = [lane for lane, own in zip(lanes, ends, strict=True) if ends.count(own) == 1 and dice.random() < 0.6]
    for lane in chosen:
        lane.update(mode="R2", distance=dice.choice([0, 100, 200]))
        kept = {name: lane[name] for name in ("origin", "destination", "priority", "share", "distance") if name in lane}
        for mode in dice.choice([[], ["R3"], ["R3"], ["R3", "R4"]]):
            other = dice.choice([lane, kept, kept]) | {"mode": mode, "switch_after": dice.choice([0, 0, 1])}
            lanes.append(other | {"unit_cost": 0.6 * (mode == "R4")})
    for number, lane in enumerate(dice.sample(chosen, min(len(chosen), dice.choice([0, 1, 3])))):
        timing = {"start": dice.choice([3, 4])} if is_tied else {"every": "exponential(6)"}
        target = dice.choice([f"{lane['origin']}>{lane['destination']} by R2", "mode:R2"])
        effect = dice.choice([{}, {}, {"effect": "cost", "factor": 3}])
        tables["disruptions"].append(
            {"disruption": f"E{9 - number}", "target": target, "duration": 3} | timing | effect
        )


def add_working_days_and_limits(tables, dice):
    use_rule(dice, 0.15, tables["lanes"], min_flow=[0, 2], max_flow=[9, ""])
    use_rule(dice, 0.15, [row for row in tables["sites"] if row["site"] == "F"], min_output=[3])
    for row in tables["supply"]:
        if dice.random() < 0.25:
            row["lead_time"] = f"{row['lead_time']} wd"


def add_forecasts(tables, dice, errors):
    levelled = [row for row in tables["inventory"] if row["policy"] in ("base_stock", "min_max", "days_of_cover")]
    use_rule(
        dice,
        0.4,
        levelled,
        policy=["mrp"],
        lead_time=["", "", 2.5],
        safety_time=[0, 0, 1, 0.5],
        safety_stock=[0, 4],
        cover=["", 3, "", 1.5, ""],
        review_period=["", "", 0.5, 7, 2.5, 1],
    )
    use_rule(dice, 0.3, tables["demand"], forecasting=["moving_average(5)", "smoothing(7)", "moving_average(36 h)"])
    use_rule(dice, 0.3, tables["demand"], forecast_error=errors)


def add_the_physical_world(tables, dice):
    sometimes = partial(fill_some, dice)
    tables["calendars"] = [
        {"calendar": "days", "days": "Mon-Fri", "start": "08:00", "end": "17:00"},
        {"calendar": "nights", "start": "14:00", "end": "06:00"},
        {"calendar": "nights", "first": 9, "last": 10, "closed": "yes"},
    ]
    tables["fleets"] = [{"fleet": "vans", "vehicles": dice.choice([1, 3]), "capacity": 25, "daily_cost": 2}]
    tables["crews"] = [
        {"crew": "hands", "size": dice.choice([2, 3]), "calendar": dice.choice(["", "days"]), "hourly_cost": 0.1}
    ]
    tables["profiles"] = [
        {"profile": "week", "when": when, "factor": factor} for when, factor in (("Sun", 0), ("Mon", 2), (20, 1.5))
    ]
    sites, lanes, lines, inventory = (tables[name] for name in ("sites", "lanes", "lines", "inventory"))
    sometimes(sites, 0.2, calendar=["days", "nights"])
    sometimes(sites, 0.15, throughput=[6, 30])
    sometimes(sites, 0.3, storage=[10, 40], overflow_cost=[0.3], handling_cost=[0.1], fixed_cost=[4])
    sometimes(tables["products"], 0.3, shelf_life=[2, 9.5], load=[1, 0.5, 3])
    sometimes(lanes, 0.25, fleet=["vans"], return_time=["", 0, "uniform(0, 1)"])
    sometimes(lanes, 0.2, min_load=[8, 20], max_wait=[0, 1, 2.5])
    sometimes(lanes, 0.15, calendar=["days", "nights"])
    sometimes(lanes, 0.3, switch_after=[1, "never"], multiple=["", 2, 0.7], emissions=[0.2])
    sometimes(lines, 0.4, calendar=["days", "nights"])
    sometimes(lines, 0.4, crew=["hands"], crew_size=[1, 2])
    sometimes(lines, 0.4, time_between_failures=[0.5, "exponential(1)"], repair_time=[0, 0.3, "gamma(1, 1)"])
    sometimes(lines, 0.5, sequencing=["due_date", "least_changeover"])
    sometimes(tables["routings"], 0.3, hold=[0.5], emissions=[1])
    sometimes(inventory, 0.2, policy=["days_of_cover"], cover=[2.5, 6], safety_stock=[3])
    sometimes(inventory, 0.2, sourcing=["available"])
    inventory.append(
        dice.choice(inventory)
        | {"first": 15, "policy": dice.choice(["none", "base_stock"]), "review_period": 2, "holding_cost": 1}
    )
    sometimes(tables["demand"], 0.3, profile=["week"])
    sometimes(tables["demand"], 0.3, deliver_in=[1, 4], sourcing=["available", "priority"])
    sometimes(tables["orders"], 0.6, order=["one", "two"])
    tables["changeovers"] = [{"line": "A", "from": "G0", "to": "*", "time": "uniform(0, 0.5)", "cost": 3}]
    made = tables["routings"][0]
    tables["plan"] = [
        {"product": made["product"], "start": 6, "quantity": 11, "line": made["line"]},
        {"product": "M0", "start": 2, "quantity": 11, "origin": "S1", "destination": "F"},
    ]
    targets = [site["site"] for site in sites if site["site"] in ("S0", "F", "D0", "C0")] + [
        "line:A",
        "hands",
        "vans",
        "S0>F",
    ]
    effects = [{"target": target} for target in targets] + [
        {"target": "F", "product": "G0"},
        {"target": "hands", "factor": 0.5},
        {"target": "vans", "factor": 0.5},
        {"target": "F", "effect": "stock", "factor": 0.3},
        {"target": "*", "effect": "cost", "factor": 2},
        {"target": "C0", "effect": "demand", "factor": 2.5},
    ]
    made["batch_time"], tables["supply"][0]["lead_time"] = 0.1, "gamma(1.5, 1)"
    effects += [{"target": "F", "factor": 0.4}, {"target": "S0", "effect": "time", "factor": 3}]
    tables["disruptions"] = [
        effect
        | {
            "disruption": f"E{number}",
            "every": "exponential(9)",
            "duration": dice.choice([2, "gamma(3, 2)"]),
            "ramp": dice.choice([0, 1.5]),
        }
        for number, effect in enumerate(dice.sample(effects, dice.choice([0, 1, 4])))
    ]


def tied_network(seed, horizon=12):
    """A network in which nearly everything happens on whole days, and little is enough for all who want it.

    Each rule is either left out or used widely, so that the rules which are there decide the results.
    """
    dice = random.Random(seed)
    pick = lambda *options: dice.choice(options)  # noqa: E731
    materials, goods, depots, customers = ["M0", "M1"], ["G0", "G1", "G2"], ["D0", "D1"], ["C0", "C1", "C2"]
    kinds = {"supplier": ["S0", "S1"], "factory": ["F"], "warehouse": depots, "customer": customers}
    is_made = pick(True, True, False)
    bought = materials if is_made else goods
    stocks = [(site, product) for site in ["F", *depots] for product in goods]
    stocks += [("F", product) for product in materials if is_made]
    pairs = [("S0", "F"), ("S1", "F"), ("F", "D0"), ("F", "D1")]
    sources = pick([["D0"]], [depots], [["D0"], ["D1"], depots], [["F"], ["D0"]], [["F", *depots]])
    pairs += [(origin, customer) for customer in customers for origin in pick(*sources)]
    if not is_made and pick(True, False):
        pairs += [("S0", depot) for depot in depots]
    transit, level, size = pick(0, 1), pick(4, 9, 20), pick(2, 3)
    tables = {
        "settings": [{"setting": "horizon", "value": horizon}, {"setting": "holding_rate", "value": 0.2}],
        "sites": [{"site": site, "kind": kind} for kind, sites in kinds.items() for site in sites],
        "products": [{"product": product, "price": pick(20, 30)} for product in dict.fromkeys(bought + goods)],
        "supply": [
            {"supplier": supplier, "product": product, "lead_time": pick(0, 1, 1, 2), "unit_cost": pick(1, 2)}
            for supplier in kinds["supplier"]
            for product in bought
        ],
        "lanes": [
            {"origin": origin, "destination": destination, "transit_time": transit, "shipment_cost": 3}
            for origin, destination in pairs
        ],
        "inventory": [
            {"site": site, "product": product, "policy": "base_stock", "order_up_to": level} for site, product in stocks
        ],
        "demand": [
            {"customer": customer, "product": product, "quantity": size, "lost_cost": 2, "backorder_cost": 0.5}
            for customer in customers
            for product in goods
        ],
        "calendars": [{"calendar": "K0", "days": "Mon-Fri"}, {"calendar": "K1", "days": "Mon Wed Thu"}],
    }
    if is_made:
        add_tied_production(tables, dice, materials, goods)
    add_tied_logistics(tables, dice)
    add_tied_orders(tables, dice)
    add_tied_disruptions(tables, dice)
    add_sourcing(tables, random.Random(f"sourcing {seed}"), depots, time=[transit])
    add_money(tables, random.Random(f"money {seed}"))
    if is_made:
        add_ways_of_making(tables, random.Random(f"making {seed}"))
        add_steps(tables, random.Random(f"steps {seed}"), batch_time=[0, 0.25, 0.5], **{"yield": [1, 1, 0.75]})
    add_freight(tables, random.Random(f"freight {seed}"), is_tied=True)
    add_working_days_and_limits(tables, random.Random(f"working days {seed}"))
    add_forecasts(tables, random.Random(f"forecasts {seed}"), errors=[1, 1.25])
    return as_frames(tables)


def use_rule(dice, chance, rows, **options):
    """Leaves a rule out, or else gives it to half of the rows or to them all."""
    if dice.random() < chance:
        fill_some(dice, rows, dice.choice([0.5, 1]), **options)


def add_tied_production(tables, dice, materials, goods):
    perhaps = partial(use_rule, dice)
    batch_time, machines = dice.choice([0, 0.25, 0.5, 1]), dice.choice([1, 2])
    lines = tables["lines"] = [{"line": line, "site": "F", "machines": machines} for line in ("L0", "L1")]
    routings = tables["routings"] = [
        {"line": line["line"], "product": product, "batch_time": batch_time}
        for product in goods
        for line in dice.choice([lines, lines, lines[:1], lines[1:]])
    ]
    tables["bom"] = [
        {"product": product, "component": component, "quantity": 1}
        for product in goods
        for component in dice.sample(materials, dice.choice([1, 2]))
    ]
    tables["crews"] = [{"crew": crew, "size": dice.choice([1, 2])} for crew in ("W0", "W1")]
    perhaps(0.4, lines, crew=["W0", "W0", "W1"])
    perhaps(0.5, lines, sequencing=["due_date", "due_date", "least_changeover"])
    perhaps(0.3, lines, time_between_failures=[1, 1.75], repair_time=[1])
    perhaps(0.2, lines, calendar=["K0", "K1"])
    perhaps(0.4, routings, setup_time=[0.25], setup_cost=[5])
    perhaps(0.4, routings, max_batch=[4, 6], min_batch=[0, 4])
    perhaps(0.2, routings, hold=[1])
    perhaps(0.2, routings, **{"yield": [0.75]})
    perhaps(0.2, routings, batch_time=[0.5, 1])


def add_tied_logistics(tables, dice):
    perhaps = partial(use_rule, dice)
    sites, lanes, inventory, supply = (tables[name] for name in ("sites", "lanes", "inventory", "supply"))
    tables["fleets"] = [{"fleet": fleet, "vehicles": dice.choice([2, 5]), "capacity": 8} for fleet in ("V0", "V1")]
    perhaps(0.3, sites[:5], throughput=[9, 16])
    perhaps(0.25, sites, calendar=["K0", "K0", "K1"])
    perhaps(0.25, tables["products"], shelf_life=[3, 5])
    perhaps(0.2, tables["products"], whole=["no"])
    perhaps(0.4, supply, capacity=[2, 6])
    perhaps(0.2, supply, min_order=[5], **{"yield": [1, 0.75]})
    perhaps(0.3, lanes, fleet=["V0", "V0", "V1"])
    perhaps(0.2, lanes, min_load=[8], max_wait=[0, 1])
    perhaps(0.3, lanes, partial=["no"])
    perhaps(0.3, lanes, transit_time=[0, 1, 2])
    perhaps(0.3, lanes, priority=[1, 2], switch_after=[0, 0, 1])
    perhaps(0.1, lanes, multiple=[2])
    perhaps(0.1, lanes, calendar=["K0", "K1"])
    perhaps(0.3, lanes, overtaking=["no"])
    chosen = dice.choice(lanes[2:])
    if dice.random() < 0.3:
        lanes.append(chosen | {"mode": "R1", "transit_time": 3})
        chosen["mode"] = "R0"
    if dice.random() < 0.4 and not chosen.keys() & {"fleet", "min_load"}:
        lanes.append(chosen | {"product": "G1", "transit_time": 2})
    perhaps(0.6, inventory, allocation=dice.choice([["priority"], ["due_date"], ["fair_share"], ALLOCATIONS]))
    perhaps(0.3, inventory, review_period=[1, 2])
    perhaps(0.3, inventory, policy=["min_max", "on_demand"], reorder_point=[1])
    perhaps(0.3, inventory, sourcing=["available"])
    tables["pipeline"] = [
        {"origin": "F", "destination": depot, "product": "G0", "quantity": 6, "arrives": 3, "order": reference}
        for depot, reference in dice.choice([[], [("D0", "PO0"), ("D1", "PO1")]])
    ]


def add_tied_orders(tables, dice):
    perhaps = partial(use_rule, dice)
    demand = tables["demand"]
    perishable = {row["product"] for row in tables["products"] if "shelf_life" in row}
    perhaps(0.3, demand, quantity=[1, 2, 5])
    perhaps(0.5, demand, due_in=[0, 1, 3])
    perhaps(0.6, demand, patience=dice.choice([[0], [1], [0, 1, 2]]))
    perhaps(0.4, demand, priority=[0, 1, 2])
    perhaps(0.3, demand, sourcing=["available"])
    perhaps(0.15, demand, earliest=[0, 1])
    perhaps(0.15, demand, deliver_in=[4])
    perhaps(0.5, [row for row in demand if row["product"] in perishable], min_life=[1, 2])
    perhaps(0.2, demand, order=["B0", "B1"], probability=[1, 1, 0.7])
    complete_share = dice.choice([0, 0, 0.5, 1])
    for customer in ("C0", "C1", "C2"):
        terms = {"ship_complete": ["yes" if dice.random() < complete_share else "no"], "fine": [dice.choice([0, 3])]}
        fill_some(dice, [row for row in demand if row["customer"] == customer], 1, **terms)
    tables["orders"] = [
        {"date": date, "customer": customer, "product": product, "quantity": dice.choice([2, 5]), "order": reference}
        for date, references in dice.choice([[], [(-1, ["SO0", "SO1"]), (2, ["SO2", "SO3"])]])
        for reference in references
        for customer in ("C0", "C1")
        for product in ("G0", "G1")
    ]


def add_tied_disruptions(tables, dice):
    effects = [{"target": target} for target in ("S0", "F", "D0", "D1", "F>D0", "S0>F")]
    effects += [{"target": "D0", "effect": "stock", "factor": 0.5}, {"target": "C0", "effect": "demand", "factor": 1.5}]
    effects += [
        {"target": line["line"]} for line in tables.get("lines", []) if line["line"] == tables["routings"][0]["line"]
    ]
    tables["disruptions"] = [
        effect | {"disruption": f"E{number}", "start": dice.choice([3, 5]), "duration": 2}
        for number, effect in enumerate(dice.sample(effects, dice.choice([0, 0, 1, 3])))
    ]
