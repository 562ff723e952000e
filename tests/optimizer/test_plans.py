"""Plans against hand counts, Wagner and Whitin's recursion, and their own simulation."""

import itertools
import math

import highspy
import numpy as np
import pandas as pd
import pytest
from networks import random_network
from support import PLANT, SHOP, build, orders

import optimizer
import twin

LATE = "customer,product,quantity,backorder_cost; C,*,0,1000"
MAKING = PLANT | {
    "settings": "setting,value; horizon,8",
    "inventory": "site,product,policy,holding_cost; F,*,plan,1",
    "routings": "line,product,unit_time,setup_cost; L,*,0.001,100",
    "demand": LATE,
}
BUYING = SHOP | {
    "settings": "setting,value; horizon,8",
    "inventory": "site,product,policy,holding_cost; DC,P,plan,1",
    "demand": LATE,
}
WANTED = [20, 50, 10, 50, 50, 10, 20, 40]


def daily(amounts, product="P"):
    return [(day + 0.99, product, units) for day, units in enumerate(amounts) if units]


def simulated(plan):
    return twin.Simulation(plan.problem.model.edited(*plan.edits)).run().kpis


def wagner_whitin(demand, setup):
    best = [0]
    for last in range(len(demand)):
        lots = (
            best[first] + setup + sum((day - first) * demand[day] for day in range(first, last + 1))
            for first in range(last + 1)
        )
        best.append(min(lots))
    return best[-1]


@pytest.mark.parametrize("seed", range(4))
def test_one_product_gets_wagner_and_whitins_cost(seed):
    demand = np.random.default_rng(seed).integers(5, 90, 8).tolist()
    made = optimizer.plan(build(MAKING, orders=orders(*daily(demand))), 1)
    bought = optimizer.plan(
        build(BUYING, lanes="origin,destination,shipment_cost; S,DC,100; DC,C,", orders=orders(*daily(demand))), 1
    )
    for plan in (made, bought):
        assert (plan.status, plan.cost) == ("optimal", pytest.approx(wagner_whitin(demand, 100)))
        assert simulated(plan).fill_rate == 1


def test_two_products_on_a_tight_line_match_enumeration():
    from scipy.optimize import linprog

    demand, room, setup = np.array([[30, 20, 40, 35], [10, 45, 30, 40]]), 100, 15
    best = math.inf
    for choice in itertools.product([0, 1], repeat=8):
        is_made, so_far = np.reshape(choice, (2, 4)), np.kron(np.eye(2), np.tril(np.ones((4, 4))))
        limits = np.append(-demand.cumsum(axis=1), room - setup * is_made.sum(axis=0))
        found = linprog(
            so_far.sum(axis=0),
            np.vstack([-so_far, np.tile(np.eye(4), 2)]),
            limits,
            bounds=[(0, room * each) for each in choice],
        )
        best = min(best, found.fun - demand.cumsum(axis=1).sum() + 60 * sum(choice) if found.success else math.inf)
    tables = {
        "settings": "setting,value; horizon,4",
        "products": "product; P; Q",
        "routings": "line,product,unit_time,setup_time,setup_cost; L,*,0.01,0.15,60",
    }
    assert optimizer.plan(
        build(MAKING | tables, orders=orders(*daily(demand[0]), *daily(demand[1], "Q"))), 1
    ).cost == pytest.approx(best)


def test_without_randomness_a_plan_keeps_its_promise():
    tables = {
        "settings": "setting,value; horizon,42",
        "sites": "site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
        "products": "product; P; Q; Frame; Tube",
        "supply": "supplier,product,lead_time,unit_cost,multiple,yield; S,Tube,3,2,50,0.8",
        "lanes": "origin,destination,transit_time,unit_cost; S,F,1,0.1; F,DC,2,0.5; DC,C,,0.25",
        "inventory": "site,product,policy,holding_cost; F,*,plan,0.01; DC,P,plan,0.02; DC,Q,plan,0.02",
        "bom": "product,component,quantity; P,Frame,1; Q,Frame,2; Frame,Tube,3",
        "calendars": "calendar,days,start,end; days,Mon-Fri,08:00,16:00",
        "lines": "line,site,calendar,hourly_cost; Weld,F,days,10; Pack,F,,0",
        "routings": "line,product,unit_time,setup_time,unit_cost,yield,max_batch; Weld,Frame,2 min,0,1,0.9,120; Pack,P,1 min,1 h,2,1,; Pack,Q,1 min,1 h,3,1,",
        "orders": orders(*((day + 0.99, product, 40 + day) for day in range(12, 42, 2) for product in "PQ")),
    }
    plan = optimizer.plan(build(MAKING | tables), 1, gap=0.01)
    kpis = simulated(plan)
    assert plan.promised["fill_rate"] == kpis.fill_rate == 1
    assert kpis.produced_units == pytest.approx(plan.promised["produced_units"])
    for name in ("purchase_cost", "production_cost", "transport_cost"):
        assert kpis[name] == pytest.approx(plan.costs[name])
    jobs = plan.table.query("line == 'Weld'").assign(
        start=lambda rows: pd.to_datetime(rows.start), end=lambda rows: pd.to_datetime(rows.end)
    )
    assert jobs.start.dt.hour.between(8, 15).all() and (jobs.start.dt.day_of_week < 5).all()
    assert (jobs.start[1:].to_numpy() >= jobs.end[:-1].to_numpy()).all() and jobs.quantity.astype(float).max() <= 120


@pytest.mark.parametrize(
    "changes",
    [
        {"routings": "line,product,unit_time; L,P,0.03"},
        {"routings": "line,product,min_batch; L,P,60"},
        {
            "lines": "line,site,machines,crew; L,F,9,K",
            "crews": "crew,size; K,1",
            "routings": "line,product,unit_time; L,P,0.025",
        },
        {"lines": "line,site,machines; L,F,3", "routings": "line,product,unit_time; L,P,0.05"},
        {"routings": "line,product,batch_time,max_batch; L,P,0.45,20"},
    ],
)
def test_limits_on_a_line_are_respected(changes):
    plan = optimizer.plan(build(MAKING | changes, orders=orders(*daily([0, *WANTED[:6]]))), 1)
    kpis = simulated(plan)
    assert plan.promised["fill_rate"] == 1 and kpis.shipped_units == pytest.approx(190) and kpis.wait <= 0.011


def test_safety_stock_holds_to_the_very_end_and_lead_times_are_kept():
    tables = {
        "inventory": "site,product,policy,holding_cost,safety_stock,initial; DC,P,plan,1,15,85",
        "supply": "supplier,product,lead_time,unit_cost; S,P,1.5,7",
    }
    plan = optimizer.plan(build(BUYING | tables, orders=orders(*daily(WANTED))), 1)
    assert plan.rows.start.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5] and plan.rows.quantity.tolist() == pytest.approx(
        WANTED[2:]
    )
    assert plan.cost == pytest.approx(7 * 180 + 65 + 7 * 15) and not plan.warnings


def test_a_safety_time_brings_supply_forward():
    plan = optimizer.plan(build(BUYING, orders=orders((5.5, "P", 10))), 1, safety_time=2)
    assert plan.rows.start.tolist() == [3]


def test_short_capacity_goes_to_the_dearer_shortage():
    tables = {
        "products": "product,price; P,5; Q,9",
        "routings": "line,product,unit_time; L,*,0.1",
        "demand": "customer,product,quantity,patience,first; C,*,8,0,0.999",
    }
    plan = optimizer.plan(build(MAKING | tables), 1)
    assert plan.rows.groupby("product").quantity.sum().to_dict() == pytest.approx({"P": 16, "Q": 64})
    assert plan.costs["shortage_cost"] == pytest.approx(5 * 48)


def test_the_plan_follows_the_forecast_and_profiles():
    tables = {
        "demand": "customer,product,interval,backorder_cost,profile; C,P,exponential(0.1),1000,up",
        "profiles": "profile,when,factor; up,2,3",
        "forecast": "customer,product,date,quantity; C,P,4,14; C,P,6,100",
    }
    assert optimizer.plan(build(BUYING | tables), 1).rows.quantity.tolist() == pytest.approx(
        [10, 10, 30, 30, 7, 7, 50, 50]
    )


def test_changeovers_set_the_sequence():
    tables = {
        "settings": "setting,value; horizon,1",
        "products": "product; A; B; D",
        "routings": "line,product,unit_time,setup_time; L,*,0.001,0.2",
        "changeovers": "line,from,to,time; L,A,D,0.01; L,D,B,0.01",
        "orders": orders(*((0.99, product, 10) for product in "ABD")),
    }
    assert optimizer.plan(build(MAKING | tables), 1).rows["product"].tolist() == ["A", "D", "B"]


def test_free_shortage_needs_a_floor_and_a_floor_out_of_reach_is_explained():
    model = build(
        MAKING,
        demand="customer,product,quantity,patience; C,P,10,0",
        routings="line,product,unit_time,unit_cost; L,P,0.2,1",
    )
    with pytest.raises(twin.InputError, match="costs nothing"):
        optimizer.plan(model, 1)
    assert optimizer.plan(model, 1, fill_rate=0.4).promised["fill_rate"] == pytest.approx(0.4)
    with pytest.raises(twin.InputError, match=r"the best found has 57.14%. L is full in 8 of 8 buckets"):
        optimizer.plan(model, 1, fill_rate="90%")


IN_STEPS = MAKING | {
    "lines": "line,site; L,F; K,F",
    "routings": """line,product,step,unit_time,setup_cost,unit_cost,yield; L,P,1,0.0001,60,1,0.5; K,P,2,0.0001,30,,;
        L,P,3,0.0001,10,,""",
    "orders": orders(*daily(WANTED)),
}


def test_steps_that_add_no_value_are_planned_as_one():
    plan = optimizer.plan(build(IN_STEPS), 1, gap=0)
    assert plan.cost == pytest.approx(wagner_whitin(WANTED, 100) + 2 * sum(WANTED))
    assert plan.table.step.tolist()[:3] == ["1", "2", "3"]
    assert len(plan.inventory) == 1
    kpis = simulated(plan)
    assert kpis.produced_units == pytest.approx(plan.promised["produced_units"]) == sum(WANTED)
    assert kpis.fill_rate == 1


def test_the_rolling_planner_releases_each_step_once():
    sim = twin.Simulation(build(IN_STEPS))
    log = []
    sim.env.process(optimizer.planner(sim, every=2, bucket=1, log=log))
    found = sim.run()
    assert (found.kpis.fill_rate, found.lines.jobs.sum()) == (1, sum(map(len, log)))


@pytest.mark.parametrize("seed", range(12))
def test_any_network_gets_a_plan_that_runs(seed):
    model = twin.load(random_network(seed)).edited(
        {"table": "demand", "set": {"backorder_cost": 50, "lost_cost": 500}}, {"table": "plan", "remove": True}
    )
    plan = optimizer.plan(model, 5, 2, gap=0.05)
    assert 0 <= plan.promised["fill_rate"] <= 1 and plan.gap >= 0 and simulated(plan).orders > 0


def test_a_plan_and_the_users_own_solver_dont_hinder_each_other():
    def solve_on_two_threads():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 2)
        return highs.minimize(highs.addVariable(0, 1))

    model = build(PLANT, products="product,price; P,9", demand="customer,product,quantity; C,P,0.5")
    assert solve_on_two_threads() == highspy.HighsStatus.kOk
    assert optimizer.plan(model, 5).status == "optimal"
    assert solve_on_two_threads() == highspy.HighsStatus.kOk
