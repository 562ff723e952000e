"""What a run is held against: another scenario, or the real state that it starts from."""

import json

import pandas as pd
import pytest
from support import SHOP, build, write
from typer.testing import CliRunner

import dashboard
import scenarios
import twin
from dashboard.studies import STUDIES
from twin_cli import app

# 10 a day sell at 1 from a stock of 30. In the strike's 6 days, sales beyond the stock are lost.
STRIKE = {"table": "disruptions", "add": {"disruption": "strike", "target": "S", "start": 4.5, "duration": 6}}
DEEPER = {"table": "inventory", "set": {"order_up_to": 50}}
NAMED = {
    "strike": {"edits": [STRIKE]},
    "buffered": {"include": "strike", "edits": [DEEPER]},
    "deeper": {"edits": [DEEPER]},
}


@pytest.fixture
def chain(tmp_path):
    folder = write(
        tmp_path / "chain",
        SHOP,
        products="product,price; P,1",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,30",
        demand="customer,product,quantity,patience; C,P,10,0",
    )
    (folder / "scenarios.yaml").write_text(json.dumps({"scenarios": NAMED}), encoding="utf-8")
    return folder


def test_a_remedy_is_held_against_its_disruption(chain, tmp_path):
    scenarios.compare(twin.load(chain), 2, scenario="buffered", reference="strike", out=tmp_path / "out")
    results = scenarios.Results.open(tmp_path / "out")
    assert (results.reference, results.request.options["reference"]) == ("strike", "strike")
    assert results.scenarios == ["strike", "buffered"]
    assert results.differences().difference["buffered", "revenue"] == 20
    assert not results.manifest["warnings"]
    found = STUDIES["compare"].findings(dashboard.Digest(results))
    said = " ".join([found.headline, found.request, *(f"{view.title} {view.finding}" for view in found.views)])
    assert "buffered changes the profit by +20.00 against strike." in said
    assert "baseline" not in said


def test_a_remedy_that_is_spared_the_disruption_gets_a_warning(chain):
    results = scenarios.compare(twin.load(chain), 2, reference="strike")
    assert results.scenarios == ["strike", "baseline", "buffered", "deeper"]
    assert results.differences().difference["baseline", "revenue"] == 30
    (warning,) = results.manifest["warnings"]
    assert warning.startswith("deeper is spared")


def test_saved_results_take_another_reference_and_stay_as_they_are(chain, tmp_path):
    def twin_command(*words):
        return CliRunner().invoke(app, list(map(str, words)))

    out = tmp_path / "out"
    document = json.loads(
        twin_command("compare", chain, "-n", 2, "--reference", "deeper", "--out", out, "--json").stdout
    )
    assert document["reference"] == document["request"]["options"]["reference"] == "deeper"
    saved = (out / "manifest.json").read_bytes()
    assert twin_command("export", out, tmp_path / "csv", "--reference", "strike").exit_code == 0
    differences = pd.read_csv(tmp_path / "csv/differences.csv").set_index(["scenario", "kpi"])
    assert differences.loc[("buffered", "revenue"), ["difference", "reference"]].tolist() == [20, "strike"]
    assert twin_command("report", out, "--reference", "strike").exit_code == 0
    assert "Against strike" in (out / "report.html").read_text(encoding="utf-8")
    assert "Did you mean 'strike'" in twin_command("report", out, "--reference", "strik").stderr
    assert (out / "manifest.json").read_bytes() == saved


@pytest.mark.parametrize("is_counted", [False, True])
def test_a_start_from_the_real_state_is_never_told_to_warm_up(is_counted):
    """A stock of 600 runs down by 10 a day to its level of 50."""
    model = build(
        SHOP,
        settings="setting,value; horizon,140",
        inventory=f"site,product,policy,order_up_to,initial; DC,P,base_stock,50,{'' if is_counted else 600}",
        stock="site,product,quantity; DC,P,600" if is_counted else "",
        demand="customer,product,quantity; C,P,10",
    )
    assert any("warm-up" in text for text in scenarios.run(model, 2).manifest["warnings"]) != is_counted
    study = scenarios.warmup(model, 2)
    assert study.warmup.settles_after.max() == 56
    assert study.warmup.days.max() == (0 if is_counted else 56)
    headline = STUDIES["warm-up"].findings(dashboard.Digest(study)).headline
    assert headline.startswith("It needs no warm-up" if is_counted else "Set warmup to 56")
