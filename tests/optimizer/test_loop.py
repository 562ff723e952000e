"""Plans that learn from the simulation, and the planner inside it."""

import pandas as pd
import pytest
from support import PLANT, build

import optimizer
import scenarios
import twin

TWO_PLANTS = PLANT | {
    "settings": "setting,value; horizon,84",
    "sites": "site,kind; F,factory; G,factory; DC,warehouse; C,customer",
    "products": "product,price; P,10; Q,12",
    "lanes": "origin,destination,transit_time; kind=factory,DC,1; DC,C,",
    "inventory": "site,product,policy,holding_cost,initial; kind=factory,*,plan,0.01,; DC,*,plan,0.01,150",
    "lines": "line,site; L,F; M,G",
    "routings": "line,product,unit_time,setup_time,setup_cost,unit_cost; L,*,0.02,2 h,30,2; M,*,0.02,2 h,30,3",
    "demand": "customer,product,interval,quantity,patience; C,*,exponential(0.5),5,0",
}
OUTAGE = {"table": "disruptions", "add": {"disruption": "fire", "target": "F", "start": 24, "duration": 40}}


def test_the_loop_halves_the_unfilled_units_at_no_less_profit():
    results = optimizer.closed_loop(build(TWO_PLANTS), 7, rounds=4, replications=40, workers=1)
    gains = results.gains.set_index("kpi")
    assert 1 - gains.after.fill_rate < (1 - gains.before.fill_rate) / 2 and gains.change_low.profit > 0
    assert "gains_over_model" not in results.manifest["findings"]
    assert results.rounds.promised_fill_rate[0] == 1 > results.rounds.simulated_fill_rate[0]


def test_a_plan_is_held_against_the_policies_it_would_replace():
    model = build(TWO_PLANTS, inventory="site,product,policy,order_up_to; *,*,base_stock,20")
    gains = optimizer.closed_loop(model, 14, rounds=1, replications=4, workers=1).gains_over_model.set_index("kpi")
    assert gains.before.profit == pytest.approx(scenarios.run(model, 4).kpis.profit.mean())
    assert gains.change.profit == pytest.approx(gains.after.profit - gains.before.profit)


def test_in_an_outage_replanning_beats_the_fixed_plan():
    model = build(TWO_PLANTS)
    fixed = model.edited(*optimizer.plan(model, 7, safety_time=7, gap=0.01).edits, OUTAGE)
    rolling = model.edited(OUTAGE).with_scenarios(
        {"rolling": {"processes": {"planner": {"every": 7, "safety_time": 7}}}}
    )
    one, other = (
        scenarios.run(each, 3, workers=1, processes=given).kpis
        for each, given in ((fixed, None), (rolling.scenario("rolling"), {"planner": optimizer.planner}))
    )
    assert (other.fill_rate > one.fill_rate + 0.1).all() and (other.profit > one.profit).all()


def plans(model, **settings):
    sim, log = twin.Simulation(model, seed=3), []
    sim.env.process(optimizer.planner(sim, log=log, horizon=35, **settings))
    return log, sim.run().kpis


@pytest.mark.parametrize(
    "future",
    [
        OUTAGE,
        {
            "table": "disruptions",
            "add": {"disruption": "rush", "target": "C", "effect": "demand", "factor": 3, "start": 24},
        },
    ],
)
def test_a_future_disruption_cannot_change_an_earlier_plan(future):
    model = build(TWO_PLANTS, settings="setting,value; horizon,49")
    calm, hit = plans(model)[0], plans(model.edited(future))[0]
    for one, other in zip(calm[:4], hit[:4], strict=True):
        pd.testing.assert_frame_equal(one, other)
    assert not all(one.equals(other) for one, other in zip(calm[4:], hit[4:], strict=True))


def test_the_planner_does_not_see_a_lead_time_that_has_been_drawn():
    model, seen = (
        build(
            TWO_PLANTS,
            lanes="origin,destination,transit_time; kind=factory,DC,exponential(9); DC,C,",
            pipeline="destination,product,quantity,arrives; F,P,50,0",
        ),
        set(),
    )
    for seed in range(4):
        sim = twin.Simulation(model, seed)
        sim.env.run(until=0.001)
        sim.stock("DC", "P").order(20, "F")
        seen.add(tuple(sim.position().receipts.arrives.round(3)))
    assert seen == {(9.001,)}


def test_what_is_frozen_is_not_planned_again():
    model = build(
        TWO_PLANTS, settings="setting,value; horizon,49", demand="customer,product,quantity,patience; C,*,10,0"
    )
    log, kpis = plans(model, frozen=14, safety_time=7)
    assert all(rows.start.min() >= 7 * (number + 1) - 1 for number, rows in enumerate(log) if number and len(rows))
    assert kpis.fill_rate == 1 and kpis.produced_units == pytest.approx(2 * (480 - 150))
