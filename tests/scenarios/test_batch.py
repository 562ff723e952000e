import numpy as np
import pandas as pd
import pytest
from networks import random_network
from scipy import stats
from support import SHOP, build, newsvendor

import scenarios
import twin


@pytest.fixture(scope="module")
def model():
    return twin.load(random_network(5))


def test_a_replication_in_a_batch_is_that_simulation(model):
    batch = scenarios.run(model, replications=6, seed=4).kpis
    alone = twin.Simulation(model, seed=4, replication=5).run().kpis
    np.testing.assert_array_equal(batch.loc[5, list(twin.KPIS)].to_numpy(float), alone)


def test_the_detail_adds_up_to_the_kpis(model):
    results = scenarios.run(model, replications=4)
    for table in (results.stocks, results.lanes, results.lines):
        for column in set(table) & {
            "on_hand",
            "backlog",
            "ordered_units",
            "lost_units",
            "purchase_cost",
            "produced_units",
        }:
            np.testing.assert_allclose(table.groupby("replication")[column].sum(), results.kpis[column])


def test_the_summary_has_students_interval_and_percentiles(model):
    results = scenarios.run(model, replications=12)
    profit = results.kpis.profit
    interval = stats.t.interval(0.95, 11, profit.mean(), profit.sem())
    expected = [profit.mean(), *interval, *profit.quantile([0.05, 0.5, 0.95])]
    np.testing.assert_allclose(results.summary().loc["baseline", "profit"], expected)


def test_the_misses_add_up_to_the_daily_series(model):
    results = scenarios.run(model, replications=4, daily_by=["site", "product"])
    keys = ["replication", "day", "site", "product"]
    by_day, misses = (
        frame.astype({"site": str, "product": str}).set_index(keys) for frame in (results.days, results.misses)
    )
    assert len(misses) > 20
    pd.testing.assert_series_equal(
        misses.units.sort_index(), by_day.missed_units[lambda units: units > 0].sort_index(), check_names=False
    )


def test_progress_counts_every_scenario(model):
    told = []
    scenarios.compare(newsvendor(), 9, progress=lambda *counts: told.append(counts))
    assert told == sorted(told) and (told[0], told[-1]) == ((0, 36), (36, 36))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"replications": 0}, "replications is 0"),
        ({"replications": 2.5}, "whole number"),
        ({"workers": 0}, "workers is 0"),
        ({"scenario": "mores"}, "Did you mean 'more'"),
        ({"detail": ["day"]}, "Did you mean 'days'"),
        ({"precision": {"fillrate": 0.1}}, "Did you mean 'fill_rate'"),
        ({"precision": {"fill_rate": 0}}, "more than 0"),
        ({"precision": {"utilization": 0.1}}, "blank in every replication"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(twin.InputError, match=message):
        scenarios.run(newsvendor(), **options)


@pytest.mark.parametrize(("precision", "margin"), [(1, 1), ("0.8%", 0.8)])
def test_it_replicates_until_precise_and_not_much_longer(precision, margin):
    results = scenarios.run(newsvendor(), precision={"ordered_units": precision})
    mean, low, high = results.summary().loc["baseline", "ordered_units"].iloc[:3]
    assert (high - low) / 2 <= margin * (mean / 100 if "%" in str(precision) else 1)
    assert results.replications == pytest.approx((1.96 * 30 / margin) ** 2, rel=0.25)


def test_the_precision_of_a_comparison_is_that_of_its_differences():
    results = scenarios.compare(newsvendor(), scenario="more", precision={"lost_units": 0.3})
    difference, alone = results.differences().loc["more", "lost_units"], results.summary().loc["baseline", "lost_units"]
    assert difference.high - difference.low <= 0.6 < alone.high - alone.low


def test_precision_waits_for_a_rare_disruption_and_says_when_it_is_cut_short():
    rare = build(SHOP, demand="customer,product; C,P", disruptions="disruption,target,probability; flood,S,0.02")
    assert scenarios.run(rare, precision={"fill_rate": 0.05}).replications == 1500
    assert "about 1,500" in scenarios.run(rare, 40, precision={"fill_rate": 0.05}).manifest["warnings"][0]


def test_the_warm_up_is_when_the_opening_stock_has_run_down():
    tables = {
        "inventory": "site,product,policy,order_up_to,initial; DC,P,base_stock,50,750",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
        "supply": "supplier,product,lead_time; S,P,2",
    }
    shop = SHOP | tables | {"settings": "setting,value; horizon,365"}
    assert 70 <= scenarios.warmup(build(shop)).warmup.days.max() <= 91
    overloaded = scenarios.warmup(build(shop, supply="supplier,product,capacity; S,P,5")).warmup
    assert overloaded.set_index("level").days.isna().backlog


def test_noise_is_not_taken_for_a_long_warm_up():
    tables = {
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,35",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
        "supply": "supplier,product,lead_time; S,P,2",
        "settings": "",
    }
    assert {scenarios.warmup(build(SHOP | tables), seed=seed).warmup.days.max(skipna=False) for seed in range(20)} <= {
        0,
        7,
    }


@pytest.mark.parametrize(("capacity", "drifts"), [(8, True), (20, False)])
def test_a_run_that_has_not_settled_says_so(capacity, drifts):
    tables = {
        "supply": f"supplier,product,capacity; S,P,{capacity}",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
    }
    warnings = scenarios.run(build(SHOP, settings="setting,value; warmup,30", **tables), 10).manifest["warnings"]
    assert ["backlog drifts" in warning for warning in warnings] == [True] * drifts
    hiccup = "disruption,target,start,duration; hiccup,S,5,1 h"
    warnings = scenarios.run(build(SHOP, settings="", **tables, disruptions=hiccup), 10).manifest["warnings"]
    assert ["backlog grows" in warning for warning in warnings] == [True] * drifts
