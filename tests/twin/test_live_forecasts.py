"""Forecasts that learn and err within a run, and how a run reports on them."""

import math

import numpy as np
import pandas as pd
import pytest
from support import SHOP, assert_counts, assert_theory, build, faults, frames, kpis, orders

import scenarios
import twin

STORE = SHOP | {
    "settings": "setting,value; horizon,42",
    "products": "product,whole; P,no",
    "lanes": "origin,destination,transit_time; S,DC,2; DC,C,",
    "inventory": "site,product,policy,initial; DC,P,mrp,1000",
}
COVER = "site,product,policy,cover,review_period; DC,P,days_of_cover,5,1"


def demand(**cells):
    cells = {"quantity": 10} | cells
    return f"customer,product,{','.join(cells)}; C,P," + ",".join(f'"{cell}"' for cell in cells.values())


def expected(model, day, replication=0):
    """What is expected on each of the next days, after that day's orders."""
    simulation = twin.Simulation(model, replication=replication)
    simulation.env.run(until=simulation.env.timeout(day))
    return simulation.mrp_table().set_index("day").gross_requirements[1:]


def surge(start, factor):
    return f"disruption,target,effect,factor,start; more,C,demand,{factor},{start}"


@pytest.mark.parametrize(("day", "level"), [(1, 12), (3, 16), (5, 20), (9, 20)])
def test_a_moving_average_starts_from_the_mean(day, level):
    model = build(STORE, demand=demand(forecasting="moving_average(5)"), disruptions=surge(0, 2))
    assert expected(model, day).to_numpy() == pytest.approx(level)


@pytest.mark.parametrize("day", [1, 4, 20])
def test_smoothing_closes_the_gap_exponentially(day):
    model = build(STORE, demand=demand(forecasting="smoothing(1 w)"), disruptions=surge(0, 2))
    assert expected(model, day).to_numpy() == pytest.approx(20 - 10 * math.exp(-day / 7))


def test_the_window_leaves_out_its_first_moment_and_counts_lost_orders():
    model = build(
        STORE,
        supply="supplier,product,lead_time; S,P,99",
        inventory="site,product,policy,initial; DC,P,mrp,0",
        demand=demand(quantity=0, patience=0, forecasting="moving_average(4)"),
        orders=orders((6, "P", 100), (6.5, "P", 8), (10, "P", 12)),
    )
    assert expected(model, 10).to_numpy() == pytest.approx(20 / 4)


@pytest.mark.parametrize("method", ["moving_average(3)", "smoothing(3)"])
def test_the_profile_is_divided_out_and_put_back(method):
    profiles = "profile,when,factor; week,Sat Sun,0; week,Fri,3"
    model = build(STORE, demand=demand(forecasting=method, profile="week"), profiles=profiles)
    assert expected(model, 6)[:7].tolist() == pytest.approx([10, 10, 10, 10, 30, 0, 0])


@pytest.mark.parametrize("method", ["moving_average(6)", "smoothing(6)"])
def test_a_learnt_level_has_no_bias_under_random_orders(method):
    model = build(STORE, demand=demand(interval="exponential(0.5)", forecasting=method), disruptions=surge(0, 1.5))
    levels = pd.Series([expected(model, 30.4, number).iloc[0] for number in range(50)])
    assert abs(levels.mean() - 30) < 4 * levels.sem() < 5


def test_bias_raises_the_stock_and_not_the_demand():
    tables = {"demand": demand(forecast_error=1.2), "settings": "setting,value; horizon,100; warmup,20"}
    assert_counts(kpis(STORE, **tables, inventory=COVER), on_hand=40, ordered_units=800)
    # It expects 24 over its lead time, and 20 come.
    assert_counts(kpis(STORE, **tables, inventory="site,product,policy; DC,P,mrp"), on_hand=4)


def test_an_error_holds_for_a_week_and_is_drawn_again_each_monday():
    model = build(STORE, demand=demand(forecast_error="gamma(1, 0.3)"))
    first = expected(model, 1)
    assert first.loc[14:20].round(6).nunique() == 1
    assert first[14] != first[21]
    assert expected(model, 6)[14] == pytest.approx(first[14])
    assert expected(model, 7)[14] != pytest.approx(first[14])


def test_known_orders_consume_the_forecast_as_it_is_believed():
    model = build(STORE, demand=demand(consumed="yes", forecast_error=2), orders=orders((9, "P", 100), (16, "P", 200)))
    weeks = expected(model, 1).groupby(lambda day: day // 7).sum()
    assert weeks[[1, 2, 3]].tolist() == pytest.approx([140, 200, 140])


@pytest.mark.parametrize("interval", [1, 3.5, "exponential(1)"])
def test_days_of_cover_reads_a_live_forecast_as_it_does_a_fixed_one(interval):
    def run(error):
        return kpis(
            STORE,
            inventory=COVER,
            demand=demand(interval=interval, consumed="yes", forecast_error=error),
            orders=orders((9, "P", 30), (16, "P", 200)),
            forecast="customer,product,date,quantity; C,P,14,70; C,P,21,140",
        )

    assert run("uniform(1.4999999, 1.5000001)").on_hand == pytest.approx(run(1.5).on_hand, rel=1e-5)


def test_the_bullwhip_of_a_moving_average():
    """Chen, Drezner, Ryan and Simchi-Levi (2000), with L = 4 and p = 5, by the day and by the week."""
    model = build(
        STORE,
        settings="setting,value; horizon,1428; warmup,28",
        lanes="origin,destination,transit_time; S,DC,4; DC,C,",
        inventory="site,product,policy,cover,safety_stock,review_period; DC,P,days_of_cover,4,10,1",
        demand=demand(quantity="normal(100, 10)", forecasting="moving_average(5)"),
    )
    deviation = 10 * math.sqrt(4 + 4**2 / 5)
    z = 10 / deviation
    backlog = deviation * (math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / math.sqrt(2)) / 2)
    assert_theory(model, backlog=backlog, on_hand=backlog + 10)

    results = scenarios.run(model, 60)
    tier = results.bullwhip_by_tier().loc["baseline", 1]
    assert tier.bullwhip == pytest.approx((7 + 2 * 0.8 * 5 + 0.8**2 * 10) / 7, rel=0.03)
    assert tier.demand_cv == pytest.approx(0.1 / math.sqrt(7), rel=0.03)
    accuracy = results.forecast_accuracy().loc["baseline"]
    assert accuracy.wape == pytest.approx(10 * math.sqrt((7 + 49 / 5) * 2 / math.pi) / 700, rel=0.03)
    assert abs(accuracy.bias) < 0.001


def test_accuracy_is_stored_with_the_results(tmp_path):
    model = build(STORE, demand=demand(first=0, forecast_error=1.2), orders=orders((9, "P", 80)))
    other = {"edits": [{"table": "inventory", "set": {"policy": "on_demand"}}]}
    scenarios.compare(model.with_scenarios({"other": other}), replications=2, out=tmp_path)
    found = scenarios.Results.open(tmp_path).forecast_accuracy("product")
    assert list(found.index) == [("baseline", "P")]
    assert_counts(
        found.iloc[0].rename(None).rename_axis(None), actual_units=500, forecast_units=584, wape=0.168, bias=0.168
    )
    with pytest.raises(twin.InputError, match="mrp or days_of_cover"):
        scenarios.Results.open(tmp_path).only("other").bullwhip_by_tier()


def placed_before(day, model):
    events = twin.Simulation(model, trace=True).run().events
    own = events.query("event == 'stock_order'")
    return own[own.time < day][["time", "quantity"]].to_numpy().tolist(), own.quantity.sum()


@pytest.mark.parametrize(
    ("policy", "method"), [("mrp", "known"), ("mrp", "moving_average(5)"), ("days_of_cover", "smoothing(5)")]
)
def test_no_order_depends_on_what_is_still_to_come(policy, method):
    def model(**changes):
        cells = demand(
            quantity="gamma(10, 5)", due_in=1, consumed="yes", forecasting=method, forecast_error="gamma(1, 0.2)"
        )
        inventory = f"site,product,policy,cover,safety_stock,review_period; DC,P,{policy},3,40,1"
        return build(STORE, demand=cells, inventory=inventory, orders=orders((23, "P", 30)), **changes)

    def replay(later, due):
        rows = [f"{day},C,P,{9 + day % 4},{day + 6}" for day in range(21)]
        rows += [f"{day},C,P,{later},{day + due}" for day in range(21, 42)]
        return {"replay": "date,customer,product,quantity,due; " + "; ".join(rows)}

    for one, other in (
        (replay(10, 6), replay(90, 0)),
        ({}, {"disruptions": surge(21, 5)}),
        ({}, {"disruptions": "disruption,target,effect,factor,start; fire,DC,stock,0,21"}),
    ):
        before, in_all = placed_before(21, model(**one))
        other_before, other_in_all = placed_before(21, model(**other))
        assert before and before == other_before
        assert in_all != other_in_all


@pytest.mark.parametrize(
    "changes",
    [
        {"supply": 'supplier,product,lead_time; S,P,"uniform(9, 21)"'},
        {"lanes": 'origin,destination,transit_time; S,DC,"uniform(9, 21)"; DC,C,'},
        {
            "supply": 'supplier,product,lead_time,delay; S,P,"uniform(12, 24)","uniform(0, 9)"',
            "pipeline": "origin,destination,product,quantity,placed,arrives; S,DC,P,8,-1,; S,DC,P,5,,12",
        },
    ],
)
def test_no_order_depends_on_a_time_that_is_drawn_but_not_yet_seen(changes):
    model = build(STORE | changes, inventory="site,product,policy,initial; DC,P,mrp,30", demand=demand(patience=0))
    runs = [twin.Simulation(model, replication=number, trace=True).run().events for number in range(4)]
    early = [events.query("event == 'stock_order' and time < 9").quantity.round(6).tolist() for events in runs]
    assert early[0] and all(each == early[0] for each in early)
    assert len({events.query("event == 'received'").time.min() for events in runs}) == 4


def test_the_error_is_fitted_without_the_noise_of_demand():
    random = np.random.default_rng(1)
    mean = np.tile(np.linspace(2, 10, 50), 40)
    past = pd.DataFrame({"product": "P", "plan": mean * random.gamma(25, 1.1 / 25, 2000), "sold": random.poisson(mean)})
    tables = frames(STORE, demand=demand(forecast_error="fit(past.plan / past.sold)"))
    (error,) = twin.load(tables | {"past": past}).network.demand.forecast_error
    draws = error.draw(random, 100_000)
    assert draws.mean() == pytest.approx(1.1, abs=0.03)
    assert draws.std() == pytest.approx(0.22, abs=0.03)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"forecasting": "moving average"}, "needs the time"),
        ({"forecasting": "smothing(7)"}, "smoothing"),
        ({"forecasting": "smoothing(0)"}, "between an hour"),
        ({"forecast_error": "normal(0, 0.2)"}, "not above 0"),
        ({"quantity": "fit(past.a / past.b)"}, "only forecast_error"),
    ],
)
def test_faults(cells, message):
    assert message in faults(STORE, demand=demand(**cells))[0]


def test_warnings():
    assert "20% of the demand" in str(build(STORE, demand=demand(forecast_error=0.2)).warnings)
    learning = demand(forecasting="smoothing(7)")
    assert "reads a forecast" in str(build(SHOP, demand=learning).warnings)
    forecast = "customer,product,date,quantity; C,P,0,70"
    assert "ignore its rows" in str(build(STORE, demand=learning, forecast=forecast).warnings)
