"""Plans, tuned levels and proposals in whole units, against hand counts and their own simulation."""

import numpy as np
import pandas as pd
import pytest
from networks import random_network
from support import PLANT, SHOP, build, orders

import optimizer
import twin
from optimizer.actions.proposals import propose
from optimizer.planning.columns import PlanColumns
from optimizer.planning.milp import build_milp
from optimizer.planning.optimise import pose

CHAIRS = PLANT | {
    "settings": "setting,value; horizon,28",
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product,whole; Chair,yes; Leg,; Glue,",
    "supply": "supplier,product,unit_cost; S,Leg,1; S,Glue,10",
    "lanes": "origin,destination; S,F; F,C",
    "inventory": "site,product,policy,holding_cost; F,*,plan,0.1",
    "bom": "product,component,quantity; Chair,Leg,4; Chair,Glue,0.1",
    "routings": "line,product,unit_time,unit_cost; L,Chair,0.001,2",
    "demand": "customer,product,quantity,first,backorder_cost; C,Chair,4.5,0.5,100",
}
LINE = PLANT | {
    "settings": "setting,value; horizon,5",
    "inventory": "site,product,policy,holding_cost; F,*,plan,1",
    "demand": "customer,product,quantity,backorder_cost; C,*,0,1000",
}


def quantities(plan, product):
    return plan.rows.quantity[plan.rows["product"] == product].tolist()


def simulated(plan):
    return twin.Simulation(plan.problem.model.edited(*plan.edits)).run().kpis


def test_cumulative_output_is_rounded_and_components_follow():
    plan = optimizer.plan(build(CHAIRS), 7)
    assert quantities(plan, "Chair") == [32, 31, 32, 31]
    assert quantities(plan, "Leg") == [128, 124, 128, 124]
    assert quantities(plan, "Glue") == pytest.approx([3.2, 3.1, 3.2, 3.1])
    # Half a chair is left at the close of two weeks.
    assert plan.cost == pytest.approx(126 * (2 + 4 + 1) + 2 * 0.5 * 7 * 0.1)
    assert plan.promised["fill_rate"] == 1 and plan.promised["produced_units"] == 126
    assert plan.gap == pytest.approx(0.7 / plan.cost) and not plan.warnings


def test_a_slow_mover_is_made_when_its_next_unit_falls_due_and_pays_only_those_setups():
    model = build(
        CHAIRS,
        demand="customer,product,quantity,first,backorder_cost; C,Chair,0.1,0.5,100",
        routings="line,product,setup_cost; L,Chair,0.001",
    )
    plan = optimizer.plan(model, 1)
    jobs = plan.rows.query("line == 'L'")
    assert jobs.start.tolist() == pytest.approx([0, 10, 20], abs=1e-6) and set(jobs.quantity) == {1}
    assert plan.costs["setup_cost"] == pytest.approx(0.003) and plan.promised["fill_rate"] == 1


def test_a_parent_is_rounded_down_where_no_more_components_can_come():
    model = build(
        CHAIRS,
        supply="supplier,product,lead_time; S,Leg,99; S,Glue,0",
        inventory="site,product,policy,initial,holding_cost; F,*,plan,0,0.1; F,Leg,plan,126,0.1",
    )
    plan = optimizer.plan(model, 7)
    assert quantities(plan, "Chair") == [31]
    assert plan.promised["produced_units"] == simulated(plan).produced_units == 31


def test_a_component_bought_by_the_case_gets_a_further_case():
    model = build(CHAIRS, supply="supplier,product,multiple; S,Leg,126; S,Glue,")
    plan = optimizer.plan(model, 7)
    assert quantities(plan, "Chair") == [32, 31, 32, 31] and quantities(plan, "Leg")[0] == 252


@pytest.mark.parametrize("setup_cost", [0, 50])
def test_a_unit_that_full_buckets_have_no_room_for_is_made_earlier(setup_cost):
    model = build(
        LINE, routings=f"line,product,unit_time,setup_cost; L,P,0.03,{setup_cost}", orders=orders((3.999, "P", 100))
    )
    plan = optimizer.plan(model, 1)
    assert quantities(plan, "P") == [1, 33, 33, 33]
    assert plan.cost == pytest.approx(4 * setup_cost + 1 + 34 + 67)
    assert plan.promised["fill_rate"] == simulated(plan).fill_rate == 1


def test_machines_side_by_side_each_make_whole_units_within_the_bucket():
    tables = {"lines": "line,site,machines; L,F,3", "routings": "line,product,unit_time; L,P,0.06"}
    plan = optimizer.plan(build(LINE | tables, orders=orders((1.999, "P", 50))), 1)
    assert quantities(plan, "P") == [2, 16, 16, 16] and simulated(plan).fill_rate == 1


def test_a_lot_is_split_into_whole_jobs():
    model = build(LINE, routings="line,product,max_batch; L,P,40", orders=orders((0.5, "P", 100)))
    assert quantities(optimizer.plan(model, 1), "P") == [34, 33, 33]


def test_a_bucket_that_whole_units_fill_badly_is_named():
    wanted = orders(*((day + 0.999, "P", 2) for day in range(5)))
    plan = optimizer.plan(build(LINE, routings="line,product,unit_time; L,P,0.6", orders=wanted), 1)
    assert quantities(plan, "P") == [1] * 5
    assert any("Lengthen the bucket" in warning for warning in plan.warnings)


def test_a_floor_that_only_fractions_could_reach_is_named():
    wanted = orders(*((day + 0.999, "P", 40) for day in range(5)))
    terms = "customer,product,quantity,patience; C,P,0,0"
    model = build(LINE, routings="line,product,unit_time,unit_cost; L,P,0.03,1", orders=wanted, demand=terms)
    plan = optimizer.plan(model, 1, fill_rate=0.83)
    assert plan.promised["fill_rate"] == pytest.approx(33 / 40) and "and not 83" in plan.warnings[-1]


@pytest.mark.parametrize("seed", range(4))
def test_a_fixed_yield_leaves_no_due_unit_short(seed):
    model = build(
        CHAIRS,
        supply="supplier,product,yield; S,Leg,0.93; S,Glue,1",
        routings="line,product,unit_time,yield; L,Chair,0.001,0.9",
        demand="customer,product,quantity,backorder_cost; C,Chair,0,100",
        orders=orders(*((day + 0.9, "Chair", 7 + day) for day in range(28))),
    )
    plan = optimizer.plan(model, 1)
    kpis = twin.Simulation(model.edited(*plan.edits), seed=seed).run().kpis
    assert plan.promised["fill_rate"] == kpis.fill_rate == 1


def test_whole_units_add_no_integer_to_the_milp():
    milp = build_milp(pose(build(CHAIRS), 7, None, 0))
    assert not PlanColumns(milp).program.is_integer.any()


def test_the_rolling_planner_releases_whole_units():
    log = []
    model = build(CHAIRS, demand="customer,product,quantity,backorder_cost; C,Chair,poisson(4.5),100")
    sim = twin.Simulation(model)
    sim.env.process(optimizer.planner(sim, every=7, log=log))
    sim.run()
    released = pd.concat(log).query("product != 'Glue'").quantity
    assert len(released) >= 8 and (released % 1 == 0).all()


@pytest.mark.parametrize("seed", range(8))
def test_any_network_of_whole_products_gets_a_whole_plan_within_its_capacity(seed):
    model = twin.load(random_network(seed)).edited(
        {"table": "products", "set": {"whole": "yes"}},
        {"table": "demand", "set": {"backorder_cost": 50, "lost_cost": 500}},
        {"table": "inventory", "set": {"policy": "plan", "reorder_point": "", "order_up_to": "", "order_quantity": "", "cover": ""}},
        {"table": "plan", "remove": True},
    )  # fmt: skip
    plan = optimizer.plan(model, 5, 1, gap=0.05)
    assert (plan.rows.quantity % 1 == 0).all() and (plan.rows.quantity > 0).all()
    assert not (plan.load.planned_hours > plan.load.available_hours + 1e-4).any()


@pytest.mark.parametrize(
    ("terms", "words"), [("fine", "fines"), ("ship_complete", "ship complete"), ("min_life", "min_life")]
)
def test_terms_that_the_plan_leaves_out_are_named_where_they_matter(terms, words):
    tables = {
        "products": "product,shelf_life; P,9",
        "routings": "line,product,unit_time; L,P,0.1",
        "demand": f"customer,product,quantity,backorder_cost,{terms}; C,P,0,9,1",
    }
    short, served = (optimizer.plan(build(LINE | tables, orders=orders((0.999, "P", units))), 1) for units in (20, 10))
    assert words in short.warnings[0] and bool(served.warnings) == (terms == "min_life")


SLOW_SHOP = SHOP | {
    "settings": "setting,value; horizon,200",
    "supply": "supplier,product,lead_time; S,P,6",
    "inventory": "site,product,policy,reorder_point,order_up_to,holding_cost; DC,P,min_max,1.3,3.4,1",
    "demand": "customer,product,interval; C,P,exponential(2)",
}


def test_tuned_levels_are_whole():
    results = optimizer.tune_stock(build(SLOW_SHOP), 0.9, replications=4, workers=1)
    levels = results.inventory[["reorder_point", "order_up_to"]].astype(float).iloc[0]
    assert (levels % 1 == 0).all() and results.levels.after[0] == levels.order_up_to > 4


def test_twice_the_stock_is_whole():
    shortages = pd.DataFrame({"kind": ["stock"], "name": "DC", "product": "P", "units": 9.0})
    model = build(SLOW_SHOP)
    (proposal,) = propose(model, shortages)
    stocks = model.edited(*proposal.edits).network.stocks
    assert np.append(stocks.reorder_point, stocks.order_up_to).tolist() == [4, 7]
