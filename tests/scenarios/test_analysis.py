"""Results are watched against their baseline, explained and regressed, in Python and the terminal."""

import json

import numpy as np
import pytest
from two_plants import two_plants
from typer.testing import CliRunner

import scenarios
import twin
from twin_cli import app


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("both") / "results"
    scenarios.run(two_plants(), 10, scenario=["baseline", "fire"], daily_by=["site", "product"], out=out, workers=1)
    return out


@pytest.fixture(scope="module")
def results(folder):
    return scenarios.Results.open(folder)


def terminal(*arguments, fails=False):
    found = CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)
    assert bool(found.exit_code) == fails, found.stderr
    return found


def assert_finds_the_fire(scores):
    (shock,) = scores.shocks.itertuples()
    assert shock.kind == "level shift"
    assert "2027-03-15" <= str(shock.time.date()) <= "2027-03-22" and str(shock.last.date()) in (
        "2027-04-19",
        "2027-04-26",
    )
    # North serves half of the demand.
    assert scores.points.value.min() == pytest.approx(0.5, abs=0.1)
    assert len(scores.points) == 40 and scores.p_value == 1 / 76


def test_a_fire_in_the_first_half_is_flagged_against_the_baseline(results):
    _, scores = scenarios.monitor(results, scenario="fire")
    assert_finds_the_fire(scores)
    assert scores.headline.startswith("Against baseline, fill_rate shifted down at 2027-03")


def test_a_scenario_that_ran_alone_is_held_against_the_chain_without_its_disruption():
    alone = scenarios.run(two_plants(), 1, scenario="fire", workers=1)
    scores = scenarios.watch(alone)
    assert_finds_the_fire(scores)
    assert scores.reference == "the chain without fire"
    assert scenarios.baselines(alone) == ["fire", "baseline"]


def test_a_healthy_chain_with_a_constant_fill_rate_flags_nothing(results):
    monitor, scores = scenarios.monitor(results)
    assert scores.headline == "Nothing is flagged in 40 steps, against baseline."
    assert scores.points[["value", "expected", "low", "high"]].to_numpy() == pytest.approx(1)
    assert monitor.forecast(3).high.tolist() == pytest.approx([1, 1, 1])


def test_a_fit_to_its_own_past_says_what_it_took_as_normal(results):
    _, scores = scenarios.monitor(results, scenario="fire", against=scenarios.OWN_PAST)
    assert "are taken as normal" in scores.basis
    assert len(scores.fitted) + len(scores.points) == 40 and scores.fitted.value.min() < 0.6
    _, scores = scenarios.monitor(results, scenario="fire", until="2027-03-08", window=4)
    assert scores.headline.startswith("fill_rate shifted down at 2027-03")
    with pytest.raises(twin.InputError, match="nothing is fitted"):
        scenarios.monitor(results, scenario="fire", until="2027-03-08", against="baseline")


def test_the_plant_is_named_before_the_range_that_picks_the_same_rows(results):
    found = scenarios.explain(results, scenario="fire")
    (subgroup,) = found.subgroups.itertuples()
    assert subgroup.description == "site = North"
    assert subgroup.equivalents == "plant = North, or range = 1"
    assert subgroup.part == pytest.approx(found.after - found.before) and found.unexplained == 0
    assert (
        scenarios.explain(results, scenario="fire", by=["range", "plant"]).subgroups.description[0] == "plant = North"
    )


def test_a_plain_kpi_is_regressed_on_sites_and_products(results):
    weeks = scenarios.weekly(results, "fire")
    found, _ = scenarios.regress(results, "fill_rate", "linear", scenario="fire")
    served = weeks.dropna(subset="fill_rate")
    assert found.statistics["rows"] == len(served) == 10 * 40 * 4
    # A saturated model gives each product's mean.
    assert found.estimates["intercept"] == pytest.approx(served[served["product"] == "P"].fill_rate.mean())


def test_an_attribute_that_some_products_lack_is_a_label_like_any_other(results):
    found, _ = scenarios.regress(results, "on_hand ~ range", "linear")
    means = scenarios.weekly(results).groupby("range").on_hand.mean()
    assert found.estimates["intercept"] == pytest.approx(means[""])
    assert found.estimates["range[2]"] == pytest.approx(means["2"] - means[""])


def test_errors_are_those_of_whole_replications_or_else_a_note_warns(results):
    found, advice = scenarios.regress(results, "due_units ~ 1")
    means = scenarios.weekly(results).groupby("replication").due_units.mean()
    assert advice.family == "linear" and not found.notes
    assert found.coefficients.se[0] == pytest.approx(means.std() / np.sqrt(10))
    found, _ = scenarios.regress(results, "fill_rate ~ plant", select="stepwise", scenario="fire")
    assert "count here as independent" in found.notes[0]


def test_the_terminal_says_the_same(folder, results):
    watched = terminal("monitor", folder, "--scenario", "fire", "--rate", 0.05)
    assert "Against baseline, fill_rate shifted down" in watched.stdout
    explained = " ".join(terminal("explain", folder, "--scenario", "fire").stdout.split())
    assert "where site = North (the same rows as plant = North, or range = 1)" in explained
    assert "Nothing is unexplained." in explained
    regressed = json.loads(terminal("regress", folder, "fill_rate", "--scenario", "fire", "--json").stdout)
    found, _ = scenarios.regress(results, "fill_rate", scenario="fire")
    assert [each["se"] for each in regressed["coefficients"]] == pytest.approx(found.coefficients.se.tolist())
    assert "nowhere" in terminal("monitor", folder, "--against", "nowhere", fails=True).stderr
