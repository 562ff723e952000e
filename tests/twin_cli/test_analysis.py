import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import scenarios
from twin import example
from twin_cli import app

DELAY = {"disruption": "delay", "target": "Supplier-1", "effect": "time", "factor": 5, "start": "2028-03-06"}


def twin(*arguments):
    found = CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)
    assert found.exit_code == 0, found.stderr
    return json.loads(found.stdout) if "--json" in arguments else found.stdout


@pytest.fixture(scope="module")
def delayed():
    return example().with_scenarios(
        {"late": {"include": "third-shift", "edits": [{"table": "disruptions", "add": DELAY}]}}
    )


@pytest.mark.parametrize(("seed", "replications"), [(0, 4), (1, 1), (3, 1)])
def test_a_supplier_delay_is_dated_and_its_products_are_named(delayed, tmp_path, seed, replications):
    scenarios.run(delayed, replications, seed=seed, scenario="late", out=tmp_path)
    shifts = [each for each in twin("monitor", tmp_path, "--json")["shocks"] if each["kind"] == "level shift"]
    # The example's own random outages make small ones.
    shift = next(each for each in shifts if abs(each["z"]) > 20)
    # Juice's base is held for 30 days, and the juice itself for two weeks more.
    assert "2028-04-03" <= shift["time"] <= "2028-05-01" and shift["z"] < 0
    assert twin("explain", tmp_path, "--json")["subgroups"][0]["conditions"] == {"family": "Juice"}


def test_two_scenarios_are_explained_and_shortages_are_foreseen(delayed, tmp_path):
    scenarios.run(delayed, 4, scenario=["third-shift", "late"], out=tmp_path / "out", detail=False)
    assert "where family = Juice" in twin("explain", tmp_path / "out", "--plot", tmp_path / "why.html")
    warning = twin("classify", tmp_path / "out", "--scenario", "late", "--json")
    assert warning["auc"] > 0.85 and not warning["rebuild"]


def test_each_command_on_a_file_as_people_save_it(tmp_path):
    dice, days = np.random.default_rng(1), pd.date_range("2027-01-01", periods=120)
    rows = pd.DataFrame({"Date": days.repeat(10), "Mode": ["air", "sea"] * 600, "Weight": dice.gamma(3, 1, 1200)})
    rows["Cost"] = rows.Weight + 12 * (rows.Mode == "sea") * (rows.Date >= "2027-04-01") + dice.normal(size=1200)
    saved = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}
    rows.assign(Late=np.where(rows.Cost > 4, "yes", "no")).to_csv(file := tmp_path / "rows.csv", index=False, **saved)
    plot = "--plot", tmp_path / "plot.html"
    assert twin("explain", file, "--kpi", "cost", "--by", "mode", "--change", "2027-04-01", "--json")["subgroups"][0][
        "conditions"
    ] == {"Mode": "sea"}
    assert "yes or no" in twin("regress", file, "late ~ weight + mode", *plot)
    assert twin("regress", file, "cost ~ weight", "--select", "scad", "--json")["coefficients"][1][
        "estimate"
    ] == pytest.approx(1, abs=0.2)
    assert "beats shuffled" in twin("shuffle", file, "--target", "late ~ weight", "--shuffles", 19, *plot)
    assert "AUC" in twin("classify", file, "--target", "late ~ weight + mode", "--time", "date", *plot)
    daily, store = rows.groupby("Date").Cost.mean(), tmp_path / "store.json"
    daily[:85].to_csv(file, **saved)
    assert "Nothing is flagged" in twin("monitor", file, "--kpi", "cost", "--until", "2027-03-20", "--store", store)
    daily[:96].to_csv(file, **saved)
    assert twin("score", store, file, *plot).startswith("Cost shifted up at 2027-04-01")
    assert not twin("score", store, "--accept", "2027-04-01", "--json")["shocks"]
    assert twin("forecast", store, "--json")["forecast"][0]["expected"] == pytest.approx(9, abs=2)
