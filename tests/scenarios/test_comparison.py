"""Intervals cover the truth, and verdicts are no bolder than the data."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import SHOP, build, newsvendor

import scenarios
import twin
from scenarios.statistics import comparison, estimates

DEMAND = stats.gamma((100 / 30) ** 2, scale=30**2 / 100)
PROFIT = twin.KPIS["profit"]


def lost(stock):
    return DEMAND.expect(lambda units: units - stock, lb=stock)


def test_intervals_cover_the_truth_in_95_of_100_experiments():
    model, covered = newsvendor(), []
    truth = {
        ("ordered_units", "mean"): 100,
        ("ordered_units", "p50"): DEMAND.median(),
        ("ordered_units", "var"): DEMAND.ppf(0.05),
        ("ordered_units", "cvar"): DEMAND.expect(ub=DEMAND.ppf(0.05), conditional=True),
        ("lost_units", "mean"): lost(110),
        ("lost_units", "var"): DEMAND.ppf(0.95) - 110,
        ("lost_units", "cvar"): DEMAND.expect(lb=DEMAND.ppf(0.95), conditional=True) - 110,
        ("fill_rate", "miss_probability"): DEMAND.sf(110 / 0.9),
    }
    gain = lost(120) - lost(110)
    for seed in range(250):
        results = scenarios.compare(model, 100, scenario="more", seed=seed, detail=(), workers=1)
        risk = results.risk("ordered_units", "lost_units", targets={"fill_rate": "90%"})
        found = [(risk.loc["baseline", *key], value) for key, value in truth.items()]
        found.append((estimates.mean(np.diff(results.matrix("lost_units"))), gain))
        covered.append([each.low <= value <= each.high for each, value in found])
    assert all(0.92 <= share <= 0.98 for share in np.mean(covered, axis=0)), np.mean(covered, axis=0)


def test_a_scenario_that_changes_nothing_differs_by_exactly_0():
    results = scenarios.compare(newsvendor(), 50, scenario="same")
    changes = results.differences()
    assert (changes[["difference", "low", "high"]].dropna() == 0).all(axis=None) and not changes.clear.any()
    assert results.ranking().p_best.tolist() == [0.5, 0.5]
    assert results.verdict() == "Too close to call: baseline and same have the same profit in every replication."


def test_the_ranking_goes_by_what_is_better():
    results = scenarios.compare(newsvendor(), 200)
    for kpi in ("profit", "lost_units"):
        ranking = results.ranking(kpi)
        assert ranking.index.tolist() == ["more", "baseline", "same", "less"]
        assert ranking.contender.tolist() == [True, False, False, False] and ranking.p_best.iloc[0] > 0.999
    assert results.verdict().startswith("more is best for profit: it beats the next, baseline, by ")
    change = results.differences().loc["more", "lost_units"]
    lost_units = results.matrix("lost_units")
    assert change.pairing_gain == pytest.approx(
        lost_units[["baseline", "more"]].var().sum() / (lost_units.more - lost_units.baseline).var()
    )


def test_the_chance_of_being_best_is_students_for_two():
    matrix = pd.DataFrame(np.random.default_rng(1).normal(size=(12, 2)), columns=["a", "b"])
    exact = stats.ttest_rel(matrix.a, matrix.b, alternative="less").pvalue
    assert comparison.ranking(matrix, PROFIT, 0.95).p_best["a"] == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("count", [2, 10])
def test_among_equals_a_winner_or_a_clear_difference_is_rare(count, monkeypatch):
    monkeypatch.setattr(comparison, "DRAWS", 10)
    random = np.random.default_rng(count)
    matrices = [pd.DataFrame(random.normal(size=(20, count))) for _ in range(300)]
    assert np.mean([comparison.ranking(matrix, PROFIT, 0.95).contender.sum() == 1 for matrix in matrices]) < 0.075
    assert np.mean([any(row[3] for row in comparison.differences(matrix).values()) for matrix in matrices]) < 0.075


def test_a_close_call_and_a_single_replication_are_not_called():
    matrix = pd.DataFrame({"a": [1, 3, 2, 4.5], "b": [2, 2, 3, 3.0], "c": [-9, -7, -8, -6.1]})
    assert comparison.verdict(matrix, PROFIT).startswith(
        "Too close to call between a and b on profit. a leads b by 0.125 ± 2.09"
    )
    assert "one replication" in comparison.verdict(matrix[:1], PROFIT)
    assert "nothing to compare" in comparison.verdict(matrix.assign(b=np.nan, c=np.nan), PROFIT)


def test_cost_is_not_the_judge_where_failing_customers_is_free():
    model = build(SHOP, demand="customer,product,patience; C,P,0", supply="supplier,product,unit_cost; S,P,2")
    assert scenarios.compare(model, 2).objective().name == "fill_rate"
    assert (
        scenarios.compare(model.edited({"table": "demand", "set": {"lost_cost": 5}}), 2).objective().name
        == "total_cost"
    )


def test_totals_over_different_horizons_get_no_verdict():
    model = newsvendor(scenarios={"long": {"edits": [{"table": "settings", "set": {"horizon": 9}}]}})
    assert scenarios.compare(model, 5).verdict().startswith("No verdict")


def test_tails_by_hand():
    values = np.arange(1.0, 101)
    assert estimates.tail_mean(values, 0.95).value == pytest.approx(98)
    assert estimates.tail_mean(values[:10], 0.75).value == pytest.approx((10 + 9 + 0.5 * 8) / 2.5)
    assert np.isnan([estimates.quantile(values, 0.99).high, estimates.tail_mean(values, 0.99).low]).all()
    wilson = stats.binomtest(3, 40).proportion_ci(method="wilson")
    np.testing.assert_allclose(estimates.chance(3, 40), [0.075, *wilson])


def test_the_shortage_forecast_is_the_newsvendors():
    (row,) = scenarios.run(newsvendor(), 4000).shortage_forecast().itertuples()
    assert (row.product, row.site, row.week) == ("P", "DC", pd.Timestamp("2027-01-04"))
    assert row.probability_low < DEMAND.sf(110) < row.probability_high
    assert row.expected_units_low < lost(110) < row.expected_units_high
    assert row.units_if_short == pytest.approx(row.expected_units / row.probability)


def test_the_shortage_forecast_counts_calendar_weeks_after_the_warm_up():
    model = build(
        SHOP,
        settings="setting,value; start,2027-01-07; horizon,20; warmup,2",
        inventory="site,product,policy,initial; DC,P,none,0",
        demand="customer,product,quantity,patience; C,P,10,0",
    )
    forecast = scenarios.run(model, 2).shortage_forecast()
    assert list(zip(forecast.week.dt.day, forecast.expected_units, strict=True)) == [
        (11, 70),
        (18, 70),
        (4, 20),
        (25, 20),
    ]
    assert scenarios.run(build(SHOP), 2).shortage_forecast().empty


def test_the_examples_remedies_are_ranked():
    results = scenarios.compare(
        twin.example(), 10, scenario=["flexible-machine", "weekends", "third-shift"], detail=False
    )
    assert results.verdict().startswith("weekends is best for profit")
    assert results.ranking().index[-1] == "baseline" and results.differences().xs("fill_rate", level="kpi").clear.all()
