import pytest

import scenarios
import twin


@pytest.fixture(scope="module")
def results():
    model = twin.example("distribution")
    assert not model.warnings and not model.check_scenarios()
    return scenarios.run(model, replications=6, workers=1, scenario=model.scenarios)


@pytest.fixture(scope="module")
def change(results):
    means = results.kpis.groupby("scenario").mean()
    return means - means.loc["baseline"]


def test_it_ships_by_sea_and_by_both_kinds_of_truck_and_flies_only_in_the_strike(results):
    lanes = results.lanes.groupby(["scenario", "mode"])[["units", "lateral_units"]].sum()
    assert (lanes.units["baseline"][["sea", "LTL", "FTL"]] > 0).all() and lanes.units["baseline", "air"] == 0
    assert lanes.units["port-strike", "air"] > 0 and lanes.lateral_units["baseline"].sum() > 0


def test_a_tariff_costs_its_duty_in_profit_and_cash_and_changes_nothing_else(change):
    tariff = change.loc["tariff"]
    assert tariff.duty_cost > 1e6
    assert [tariff.profit, tariff.cash_flow] == pytest.approx([-tariff.duty_cost] * 2)
    assert tariff.fill_rate == tariff.emissions == 0


def test_air_freight_saves_some_sales_in_a_strike_and_emits_more(change):
    flown, waited = change.loc["port-strike"], change.loc["port-strike-without-air"]
    assert 0 < flown.lost_units < waited.lost_units and flown.emissions > 0 > waited.emissions
    assert flown.shortage_cost > 0


def test_closing_a_warehouse_trades_its_rent_for_freight_and_its_closing_cost(change):
    closed = change.loc["close-warehouse"]
    assert closed.fixed_cost == pytest.approx(-900 * 364) and closed.action_cost == pytest.approx(200_000)
    assert closed.transport_cost > 0 and closed.emissions > 0


def test_its_copy_is_the_same_model(tmp_path):
    copy = twin.load(twin.copy_example(tmp_path / "copy", "Distribution"))
    assert copy.digest == twin.example("distribution").digest and "tariff" in copy.scenarios


def test_an_unknown_example_and_a_size_that_it_lacks_are_refused():
    with pytest.raises(twin.InputError, match="Did you mean 'distribution'"):
        twin.example("distribtion")
    with pytest.raises(twin.InputError, match="one size"):
        twin.example("distribution", products=3)


def test_a_scenario_is_warned_of_an_idle_mode_only_if_it_edits_the_modes():
    model = twin.example("distribution")
    assert not model.edited({"table": "lanes", "where": {"mode": "air"}, "remove": True}).warnings
    (warning,) = model.edited({"table": "modes", "add": {"mode": "barge"}}).warnings
    assert "no lane in use has this mode" in warning.problem


def test_results_are_not_taken_for_a_model(tmp_path):
    scenarios.run(twin.example("distribution"), replications=1, workers=1, out=tmp_path / "results")
    with pytest.raises(twin.InputError, match="holds results, not a model"):
        twin.load(tmp_path / "results")
    assert twin.load(tmp_path / "results/model-as-run").name == "Synthetic appliance importer"
