"""Routings in several steps, against hand counts and queueing theory."""

from itertools import islice

import numpy as np
import pytest
from networks import random_network
from support import PLANT, assert_counts, assert_theory, build, faults, kpis, orders, outcome

import scenarios
import twin

SERIES = PLANT | {
    "lines": "line,site; Grind,F; Paint,F; Dry,F",
    "routings": "line,product,step,unit_time; Grind,P,10,0.1; Paint,P,20,0.2; Dry,P,30,0.3",
    "orders": orders((1, "P", 10)),
}
WITH_PARTS = SERIES | {
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product; P; Steel; Lacquer",
    "supply": "supplier,product,lead_time,unit_cost; S,Steel,0,4; S,Lacquer,0,1",
    "lanes": "origin,destination; S,F; F,C",
    "bom": "product,component,quantity,step; P,Steel,1,; P,Lacquer,2,20",
}


def trace(base, **changes):
    return twin.Simulation(build(base, **changes), trace=True).run().events


def jobs(base, **changes):
    """The line, day and units of each start."""
    started = trace(base, **changes).query("event == 'job_started'")
    return list(zip(started.line, started.time.round(6), started.quantity.round(6), strict=True))


def test_three_steps_in_series_are_a_jackson_network():
    model = build(
        SERIES,
        settings="setting,value; horizon,1100; warmup,100",
        routings="""line,product,step,unit_time,unit_cost; Grind,P,1,exponential(0.3),5; Paint,P,2,exponential(0.2),5;
            Dry,P,3,exponential(0.25),5""",
        demand="customer,product,interval; C,P,exponential(0.5)",
        orders="",
    )
    wait = sum(1 / (1 / mean - 2) for mean in (0.3, 0.2, 0.25))
    assert_theory(model, wait=wait, utilization=0.5, production_cost=30_000, produced_units=2000)


def test_steps_run_in_order_and_only_the_last_produces():
    assert jobs(SERIES) == [("Grind", 1, 10), ("Paint", 2, 10), ("Dry", 4, 10)]
    found = outcome(SERIES)
    assert_counts(found.kpis, wait=6, produced_units=10, on_hand=0)
    assert found.days.produced_units.sum() == 10
    lines = found.lines.set_index("line")
    assert lines.produced_units.to_dict() == {"Dry": 10, "Grind": 0, "Paint": 0}
    assert (lines.processed_units == 10).all()


def test_a_component_is_taken_by_its_step():
    consumed = trace(WITH_PARTS).query("event == 'consumed'")
    assert consumed[["product", "time", "quantity"]].to_numpy().tolist() == [["Steel", 1, 10], ["Lacquer", 2, 20]]
    # The lacquer comes on day 4, and grinding doesn't wait for it.
    late = "supplier,product,lead_time; S,Steel,0; S,Lacquer,3"
    assert jobs(WITH_PARTS, supply=late) == [("Grind", 1, 10), ("Paint", 4, 10), ("Dry", 6, 10)]


def test_rows_of_one_step_are_alternatives():
    routings = "line,product,step,unit_time,max_batch; Grind,P,1,0.2,5; Paint,P,1,0.2,5; Dry,P,2,0.1,"
    assert sorted(jobs(SERIES, routings=routings)) == [("Dry", 2, 10), ("Grind", 1, 5), ("Paint", 1, 5)]


def test_a_step_makes_enough_for_whichever_line_takes_its_output():
    routings = "line,product,step,batch_time,yield; Grind,P,1,1,; Paint,P,2,1,; Dry,P,2,1,0.5"
    assert jobs(SERIES, routings=routings, disruptions="disruption,target; out,Paint") == [
        ("Grind", 1, 20),
        ("Dry", 2, 20),
    ]


def test_a_line_that_comes_twice_sets_up_for_each_step():
    routings = (
        """line,product,step,batch_time,setup_time,setup_cost; Dry,P,1,1,0.5,7; Paint,P,2,1,,; Dry,P,3,2,0.25,4"""
    )
    assert jobs(SERIES, routings=routings) == [("Dry", 1, 10), ("Paint", 2.5, 10), ("Dry", 3.5, 10)]
    assert_counts(kpis(SERIES, routings=routings), wait=4.75, production_cost=11)
    changeovers = "line,from,to,time,cost; Dry,P,P,1,30"
    assert_counts(kpis(SERIES, routings=routings, changeovers=changeovers), wait=5.5, production_cost=37)


def test_each_step_has_its_own_yield_hold_and_costs():
    routings = """line,product,step,unit_time,yield,hold,unit_cost,emissions; Grind,P,1,0.1,0.5,2,1,1;
        Paint,P,2,0.1,0.8,1,10,2"""
    # 10 good units take 12.5 at Paint and 25 at Grind.
    changes = {"routings": routings, "products": "product,whole; P,no"}
    assert jobs(SERIES, **changes) == [("Grind", 1, 25), ("Paint", 5.5, 12.5)]
    assert_counts(kpis(SERIES, **changes), wait=6.75, production_cost=150, emissions=50, produced_units=10, on_hand=0.5)


def test_small_batches_let_steps_overlap():
    routings = "line,product,step,unit_time,max_batch; Grind,P,1,0.2,5; Paint,P,2,0.2,5"
    started = sorted(jobs(SERIES, routings=routings))
    assert started == [("Grind", 1, 5), ("Grind", 2, 5), ("Paint", 2, 5), ("Paint", 3, 5)]


LEFT_OVER = WITH_PARTS | {
    "settings": "setting,value; horizon,20; holding_rate,365%",
    "routings": "line,product,step,batch_time,min_batch,unit_cost; Grind,P,10,1,30,6; Paint,P,20,1,,3",
}
"""Thirty are ground by day 2, at 4 + 6 each. Ten of them go on at once."""


def test_work_in_progress_is_owned_and_valued_but_not_on_hand():
    tiny_shed = "site,kind,storage,overflow_cost; S,supplier,,; F,factory,1,100; C,customer,,"
    found = outcome(LEFT_OVER, sites=tiny_shed, products="product,shelf_life; P,2; Steel,; Lacquer,")
    # The lacquer is on hand for a day, 19 of it beyond the shed.
    holding = 20 * 18 * 10 * 0.01 + 20 * 0.01 + 19 * 100
    assert_counts(found.kpis, on_hand=1, stock_change_cost=-200, holding_cost=holding, expired_units=0)
    assert found.days.on_hand.max() == 20 == found.days.on_hand.sum()
    assert found.days.holding_cost.sum() == pytest.approx(holding)
    assert found.stocks.set_index("product").work_in_progress.to_dict() == {"Lacquer": 0, "P": 18, "Steel": 0}
    assert found.lines.set_index("line").work_in_progress.to_dict() == {"Dry": 0, "Grind": 0, "Paint": 18}
    assert found.customers.cost_to_serve.sum() == pytest.approx(found.kpis.total_cost)


def test_the_stock_value_counts_each_step_at_its_cost_so_far():
    # Day 1: 30 of steel and 20 of lacquer. Day 2: 30 ground and the lacquer. Then 20 ground.
    assert_counts(kpis(LEFT_OVER), stock_value=(120 + 20 + 300 + 20 + 17 * 200) / 20)


def test_work_in_progress_bears_a_given_holding_cost_by_its_value():
    inventory = "site,product,policy,holding_cost; F,*,on_demand,0; F,P,on_demand,3"
    # A ground unit is worth 10 of the finished 15.
    assert_counts(kpis(LEFT_OVER, inventory=inventory), holding_cost=20 * 18 * 2)


def test_a_product_is_worth_what_all_its_steps_cost():
    routings = "line,product,step,yield,unit_cost; Grind,P,10,0.5,6; Paint,P,20,0.8,3"
    products = build(WITH_PARTS, routings=routings).network.products
    assert products.value[products.product == "P"] == pytest.approx(((4 + 6) / 0.5 + 2 + 3) / 0.8)


def test_what_is_left_between_steps_serves_the_next_order():
    assert jobs(LEFT_OVER, orders=orders((1, "P", 10), (9, "P", 15))) == [
        ("Grind", 1, 30),
        ("Paint", 2, 10),
        ("Paint", 9, 15),
    ]


def test_a_job_goes_on_with_what_is_good():
    routings = """line,product,step,batch_time,yield; Grind,P,1,1,"uniform(0.6, 1)"; Paint,P,2,1,; Dry,P,3,1,"""
    inventory = "site,product,policy,reorder_point,order_quantity,initial; F,P,reorder_quantity,0,80,0"
    model = build(SERIES, routings=routings, inventory=inventory, orders="", products="product,whole; P,no")
    shortfalls = 0
    for seed in range(8):
        events = twin.Simulation(model, seed, trace=True).run().events
        finished = events[events.event.isin(["step_finished", "job_finished"])]
        ground, *later = finished.quantity
        assert finished.time.tolist() == [1, 2, 3]
        assert later == pytest.approx([min(ground, 80)] * 2)
        shortfalls += ground < 80
    assert shortfalls


def test_a_batch_that_is_lost_whole_is_made_again():
    routings = """line,product,step,batch_time,yield; Grind,P,1,1,"discrete(0: 0.5, 1: 0.5)"; Paint,P,2,1,"""
    # Each try takes a day, and half succeed.
    assert_theory(
        build(
            SERIES,
            routings=routings,
            orders=orders(*((day, "P", 2) for day in range(0, 600, 20))),
            settings="setting,value; horizon,620",
            products="product,whole; P,no",
            disruptions="disruption,target,effect,start,every,duration; sweep,F,stock,19,19,1",
        ),
        wait=3,
        shipped_units=60,
    )


def test_a_disruption_of_the_product_reaches_its_steps():
    stop = "disruption,target,product,start,duration; stop,F,P,1.5,2"
    assert jobs(SERIES, disruptions=stop) == [("Grind", 1, 10), ("Paint", 4, 10), ("Dry", 6, 10)]
    dear = "disruption,target,product,effect,factor; dear,F,P,cost,2"
    assert_counts(kpis(LEFT_OVER, disruptions=dear), production_cost=2 * (30 * 6 + 10 * 3))
    fire = "disruption,target,product,effect,factor,start; fire,F,P,stock,0.25,5"
    found = outcome(LEFT_OVER, disruptions=fire)
    assert_counts(found.kpis, destroyed_units=15, stock_change_cost=-50)
    assert found.stocks.set_index("product").destroyed_units["P"] == 15


def test_a_step_has_its_own_multiple_and_by_products_and_only_the_last_counts_as_output():
    changes = {
        "sites": "site,kind,max_output; S,supplier,; F,factory,12; C,customer,",
        "products": "product; P; Steel; Lacquer; Dust",
        "routings": "line,product,step,batch_time,multiple; Grind,P,10,0.25,8; Paint,P,20,0.25,6",
        "bom": WITH_PARTS["bom"] + "; P,Dust,-1,10; P,Dust,-0.5,20",
    }
    assert jobs(WITH_PARTS, **changes) == [("Grind", 1, 16), ("Paint", 1.25, 12)]
    found = outcome(WITH_PARTS, **changes)
    assert_counts(found.kpis, wait=0.5, produced_units=12)
    assert found.stocks.set_index("product").closing_on_hand["Dust"] == 16 + 6


def test_no_job_waits_for_units_that_no_earlier_step_is_making():
    networks = (random_network(seed) for seed in range(200))
    for tables in islice((tables for tables in networks if "step" in tables["routings"]), 12):
        sim = twin.Simulation(twin.load(tables))
        between = np.flatnonzero(sim.model.network.stocks.in_progress)
        for day in range(1, 40, 6):
            sim.env.run(until=day + 0.01)
            assert (sim._engine["stocks"]["position"][between] > -1e-6).all()


def test_the_trace_has_one_order_with_a_job_for_each_step():
    events = trace(WITH_PARTS)
    (order,) = events.query("event == 'production_order'").order
    started = events.query("event == 'job_started'")
    assert started.step.tolist() == [10, 20, 30]
    assert (started.order == order).all()
    assert (events.query("event == 'stock_order'").parent == order).all()
    assert events.query("event == 'received' and product == 'P'").time.tolist() == [7]
    assert twin.flow_times(events).query("kind == 'production'").days.tolist() == [6]


def test_a_process_sees_one_stock_and_each_jobs_step():
    model = build(LEFT_OVER, lines="line,site,sequencing; Grind,F,custom; Paint,F,")
    assert model.sizes()["stocks"] == len(model.opening_stock()) == 3
    sim = twin.Simulation(model)
    assert [stock.product for stock in sim.stocks()] == list(sim.site("F").stocks) == ["Lacquer", "P", "Steel"]
    grind = sim.line("Grind")
    sim.env.run(until=grind.dispatch())
    (job,) = grind.ready_jobs
    assert (job.product, job.step, job.quantity) == ("P", 10, 30)
    grind.start(job)
    sim.env.run(until=2.5)
    stock = sim.site("F").stocks["P"]
    assert (stock.on_hand, stock.work_in_progress, stock.on_order) == (0, 20, 10)
    with pytest.raises(twin.InputError, match="no step 20 on Grind"):
        stock.order(5, "Grind", step=20)


# Shortages.

BUSY = PLANT | {
    "settings": "setting,value; horizon,400",
    "lines": SERIES["lines"],
    "inventory": "site,product,policy,order_up_to; F,P,base_stock,8",
    "demand": "customer,product,interval; C,P,exponential(0.5)",
}


def routings_with(**times):
    times = dict.fromkeys(["Grind", "Paint", "Dry"], 0.35) | times
    rows = [f"{line},P,{step},{time},1" for step, (line, time) in enumerate(times.items(), 1)]
    return "; ".join(["line,product,step,unit_time,max_batch", *rows])


def blame(**changes):
    """Each cause's and line's share of the units missed."""
    found = outcome(BUSY, **changes).shortages
    assert set(found["product"]) == {"P"}
    units = found.groupby([found.cause.astype(str), found.line.astype(object).fillna("")]).units.sum()
    return units / units.sum()


@pytest.mark.parametrize("line", ["Grind", "Paint", "Dry"])
def test_the_slowest_step_is_blamed(line):
    assert blame(routings=routings_with(**{line: 0.49}))["line_capacity", line] > 0.8


@pytest.mark.parametrize("line", ["Grind", "Paint", "Dry"])
def test_the_step_that_is_stopped_is_blamed(line):
    changes = {"routings": routings_with(), "demand": "customer,product,interval; C,P,0.5"}
    stop = f"disruption,target,start,duration; stop,{line},20,15"
    assert blame(**changes, disruptions=stop)["disruption", line] > 0.8


def test_lines_of_different_steps_are_separate_bottlenecks_however_alike():
    model = build(BUSY, routings=routings_with(Grind="exponential(0.45)", Paint="exponential(0.45)", Dry=0.01))
    found = scenarios.bottlenecks(model, replications=4, workers=1).bottlenecks
    assert set(found.query("kind == 'line'").name) == {"Grind", "Paint"}


def test_the_ordinary_time_of_all_steps_is_the_policys_to_allow_for():
    inventory = "site,product,policy,order_up_to; F,P,base_stock,1"
    found = blame(routings=routings_with(), inventory=inventory, demand="customer,product,interval; C,P,0.5")
    assert found.to_dict() == {("policy", ""): 1}


# Faults.


def numbered(*steps):
    return "; ".join(["line,product,step", *(f"Grind,P,{step}" for step in steps)])


@pytest.mark.parametrize("steps", [(1, 2, 3), (10, 20, 30), (10, 20, 25, 30), (5, 10, 20), (2, 4, 6), (20, 30), (7,)])
def test_usual_numberings_have_no_gap(steps):
    assert len(jobs(SERIES, routings=numbered(*steps))) == len(steps)


@pytest.mark.parametrize("steps", [(1, 2, 4), (10, 20, 40), ("", 2, 20), (1, 2, 3, 5)])
def test_a_gap_in_steps_is_a_fault_at_the_row_after_it(steps):
    (fault,) = faults(SERIES, routings=numbered(*steps))
    assert f"row {len(steps) + 1}, column step" in fault
    assert f"jump from {steps[-2]} to {steps[-1]}" in fault


def test_a_site_that_lacks_a_step_is_a_fault():
    changes = {
        "sites": "site,kind; F,factory; G,factory; C,customer",
        "lines": "line,site; Grind,*; Paint,F; Dry,*",
        "inventory": "site,product,policy; *,P,on_demand",
    }
    assert not faults(SERIES, **changes)
    (fault,) = faults(SERIES, **changes, lanes="origin,destination; *,C")
    assert "row 2, column step" in fault
    assert "'G' has no step 20 of 'P', which row 3 gives 'F'" in fault


def test_a_bom_step_that_no_routing_has_is_a_fault():
    (fault,) = faults(WITH_PARTS, bom="product,component,quantity,step; P,Steel,1,; P,Lacquer,2,2")
    assert "row 3, column step" in fault
    assert "'P' has no step 2 at 'F'" in fault
    warnings = build(WITH_PARTS, bom="product,component,quantity,step; P,Steel,1,; *,Lacquer,2,2").warnings
    assert any("has no step 2" in warning.problem for warning in warnings)


@pytest.mark.parametrize("step", [0, -1, 1.5, "first"])
def test_a_step_is_a_whole_number_from_one(step):
    (fault,) = faults(SERIES, routings=numbered(step))
    assert "row 2, column step" in fault


def test_a_line_and_step_given_twice_is_a_fault():
    (fault,) = faults(SERIES, routings=numbered(1, 2, 2))
    assert "row 4" in fault
    assert "row 3" in fault


# Plans.

PLANNED = SERIES | {"inventory": "site,product,policy; F,P,plan", "orders": orders((15, "P", 10))}


def test_a_planned_last_step_has_the_earlier_ones_start_in_time():
    plan = "product,start,quantity,line; P,9,10,Dry"
    assert jobs(PLANNED, plan=plan) == [("Grind", 6, 10), ("Paint", 7, 10), ("Dry", 9, 10)]


def test_a_plan_may_date_each_step():
    routings = "line,product,step,unit_time; Dry,P,1,0.1; Paint,P,2,0.1; Dry,P,3,0.1"
    plan = "product,start,quantity,line,step; P,2,10,Dry,1; P,5,10,Paint,; P,9,10,Dry,"
    assert jobs(PLANNED, routings=routings, plan=plan) == [("Dry", 2, 10), ("Paint", 5, 10), ("Dry", 9, 10)]
    (fault,) = faults(PLANNED, routings=routings, plan="product,start,quantity,line,step; P,2,10,Dry,2")
    assert "can't make step 2 of 'P'" in fault


def test_a_plan_that_finishes_nothing_gets_a_warning():
    (warning,) = build(PLANNED, plan="product,start,quantity,line; P,2,10,Grind").warnings
    assert (warning.row, warning.problem) == (2, "no job of the plan runs the last step of P at F")


def test_a_history_is_fitted_by_step():
    routings = "line,product,step,batch_time; Dry,P,1,empirical(log.days); Dry,P,2,empirical(log.days)"
    log = "line,step,days; Dry,1,2; Dry,1,2; Dry,2,3; Dry,2,3"
    assert_counts(kpis(SERIES, routings=routings, log=log), wait=5)
    assert jobs(SERIES, routings=routings, log=log) == [("Dry", 1, 10), ("Dry", 3, 10)]
