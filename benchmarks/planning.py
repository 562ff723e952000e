"""Times the planner beside the textbook big-M model, on one-line instances with a bucket of a day."""

import math
import tempfile
import time

import highspy
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import workloads

import optimizer
import twin

OPTIMA = {"g53": 74_634, "g57": 136_509, "g62": 61_746, "g69": 130_596, "g72": 287_929}
SECONDS = 30
NEAR = 1.005
ORDERS = 21


def big_m(network, goal):
    """The seconds until HiGHS has a plan that costs `goal` or less."""
    started, routings, days = (
        time.perf_counter(),
        network.routings,
        range(int(network.settings.horizon)),
    )
    items, unit, setup = (
        range(len(routings)),
        twin.means(routings.unit_time),
        twin.means(routings.setup_time),
    )
    demand = np.zeros((len(network.products), len(days)))
    np.add.at(
        demand, (network.orders.product, network.orders.date.astype(int)), network.orders.quantity
    )
    demand, holding = demand[routings.product], network.stocks.holding_cost[routings.stock]
    model = pyo.ConcreteModel()
    model.make, model.hold = (pyo.Var(items, days, within=pyo.NonNegativeReals) for _ in range(2))
    model.setup, model.rules = pyo.Var(items, days, within=pyo.Binary), pyo.ConstraintList()
    for day in days:
        for item in items:
            before = model.hold[item, day - 1] if day else 0
            model.rules.add(
                before + model.make[item, day] - model.hold[item, day] == demand[item, day]
            )
            most = min(demand[item, day:].sum(), (1 - setup[item]) / unit[item])
            model.rules.add(model.make[item, day] <= most * model.setup[item, day])
        model.rules.add(
            sum(
                unit[item] * model.make[item, day] + setup[item] * model.setup[item, day]
                for item in items
            )
            <= 1
        )
    costs = (
        routings.setup_cost[item] * model.setup[item, day] + holding[item] * model.hold[item, day]
        for item in items
        for day in days
    )
    model.cost = pyo.Objective(expr=sum(costs))
    highs = highspy.Highs()
    for option in {
        "output_flag": False,
        "threads": 1,
        "time_limit": float(SECONDS),
        "objective_target": goal,
    }.items():
        highs.setOptionValue(*option)
    with tempfile.TemporaryDirectory() as folder:
        highs.readModel(model.write(f"{folder}/plain.lp")[0])
    highs.run()
    return (
        time.perf_counter() - started
        if highs.getInfo().objective_function_value <= goal
        else math.inf
    )


def ours(model, goal):
    """The seconds until we have one."""

    def watch(seconds, cost, bound):
        if cost <= goal:
            raise StopIteration(seconds)

    try:
        optimizer.plan(model, 1, SECONDS, watch=watch)
    except StopIteration as reached:
        return reached.value
    return math.inf


def reordered(folder, seed):
    """Products are kept in the order of their names, which changes the path of either search."""
    tables = {file.stem: pd.read_csv(file, dtype=str) for file in folder.glob("*.csv")}
    names = tables["products"]["product"]
    swaps = dict(zip(names, names.sample(frac=1, random_state=seed), strict=True))
    return twin.load({name: frame.replace({"product": swaps}) for name, frame in tables.items()})


def rows(folder):
    optimizer.plan(twin.load(workloads.lot_sizing(2, 2, 2)), 7)
    for name, optimum in OPTIMA.items() if folder else ():
        plan, goal = optimizer.plan(twin.load(folder / name), 1, SECONDS), NEAR * optimum
        models = [reordered(folder / name, seed) for seed in range(ORDERS)]
        own, plain = np.median(
            [(ours(model, goal), big_m(model.network, goal)) for model in models], axis=0
        )
        yield (
            name,
            f"{plan.cost / optimum - 1:z.3%}",
            f"{plan.gap:.2%}",
            f"{own:.2f}",
            f"{plain:.2f} ({plain / own:.1f}x)",
        )
    started = time.perf_counter()
    plan = optimizer.plan(twin.load(workloads.lot_sizing(200, 10, 26)), 7, 120, gap=0.02)
    yield (
        f"200 products, 10 lines, 26 weeks, in {time.perf_counter() - started:.0f} s",
        "",
        f"{plan.gap:.2%}",
        "",
        "",
    )


def loops():
    """Every chain has its weekends, without which capacity is short for a year."""
    chains = {
        "the example": {},
        "8 products, 2 warehouses": {"products": 8, "customers": 12, "warehouses": 2, "seed": 5},
        "45 products, 3 plants": {
            "products": 45,
            "customers": 25,
            "warehouses": 2,
            "factories": 3,
            "seed": 9,
        },
    }
    for name, sizes in chains.items():
        started = time.perf_counter()
        results = optimizer.closed_loop(twin.example(**sizes).scenario("weekends"), 7, gap=0.01)
        taken, gains = time.perf_counter() - started, results.gains.set_index("kpi")
        unfilled = (f"{1 - gains.loc['fill_rate', each]:.2%}" for each in ("before", "after"))
        yield (
            name,
            *unfilled,
            f"{gains.change_low.profit:,.0f} to {gains.change_high.profit:,.0f}",
            f"{taken:.0f}",
        )
