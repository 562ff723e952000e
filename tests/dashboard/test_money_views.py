"""The findings on money and emissions, against hand counts."""

import json
from pathlib import Path

import pytest
from downloading import faults_of
from support import PLANT, SHOP, build, frames, write
from typer.testing import CliRunner

import dashboard
import scenarios
import twin
from dashboard.views import Focus, comparison, money, overview
from twin_cli import app

IMPORTER = SHOP | {
    "settings": "setting,value; horizon,30; currency,EUR; receivables,0",
    "sites": "site,kind; S,supplier; DC,warehouse; C,customer; D,customer",
    "products": "product,price; P,7",
    "supply": "supplier,product,unit_cost; S,P,4",
    "lanes": "origin,destination,mode,unit_cost,emissions; S,DC,sea,0.5,2; DC,C,road,0,1; DC,D,road,1,3",
    "duties": "origin,destination,rate; S,DC,0.25",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,100",
    "demand": "customer,product,quantity,payment_terms; C,P,8,10; D,P,2,10",
}
"""On each of the days 1 to 29 it pays 57, and sells for 70 that come ten days later."""


def found_in(model):
    findings = money.findings(dashboard.Digest(scenarios.run(model, replications=2, workers=1)), Focus())
    return findings, {view.title: view for view in findings.views}


def test_the_findings_are_those_counted_by_hand():
    findings, views = found_in(build(IMPORTER))
    assert findings.headline == "The chain uses 323 EUR of cash, and ties up 971.7 EUR in working capital."
    assert views["Cash over time"].finding == "At its lowest, cash is 570 EUR below the start."
    assert views["Cash over time"].data.p50.tolist()[9:13] == pytest.approx([-513, -570, -557, -544])
    assert "between 400 EUR and a peak of 1,100 EUR, on 14 Jan 2027" in views["Working capital over time"].finding
    assert views["Cost to serve by customer"].data.cost_a_unit.to_dict() == pytest.approx({"C": 5.5, "D": 6.5})
    assert views["Cost to serve by lane"].data.cost.to_dict() == {"S > DC (sea)": 435, "DC > D (road)": 58}
    assert views["Emissions by mode"].data.emissions.to_dict() == {"sea": 580, "road": 406}
    assert views["Emissions by site"].data.emissions.to_dict() == {"S": 580, "DC": 406}
    assert views["Emissions by lane"].data.emissions.tolist() == [580, 232, 174]
    assert all(view.figure for view in findings.views[:-1])
    assert not [fault for view in findings.views for fault in faults_of(view)]


def test_what_lines_emit_is_a_mode_of_its_own_and_counts_at_their_site():
    model = build(PLANT, routings="line,product,emissions; L,P,2", demand="customer,product; C,P")
    findings, views = found_in(model)
    assert findings.headline == "No cash flows, and none is tied up."
    assert views["Emissions by mode"].data.emissions.to_dict() == {"Production": 38}
    assert views["Emissions by site"].data.production.to_dict() == {"F": 38}
    assert "Emissions by lane" not in views


def test_a_comparison_shows_service_profit_cash_and_emissions():
    edits = [
        {"table": "duties", "set": {"rate": 0.5}},
        {"table": "demand", "set": {"payment_terms": 0}},
        {"table": "lanes", "scale": {"emissions": 2}},
    ]
    model = twin.load(frames(IMPORTER), {"scenarios": {"tariff": {"edits": edits}}})
    digest = dashboard.Digest(scenarios.compare(model, replications=2, workers=1))
    row = comparison.findings(digest, Focus()).views[-1].data.loc["tariff"].filter(regex="change$")
    changes = {"fill_rate": 0, "otif": 0, "total_cost": 290, "profit": -290, "cash_flow": 700 - 290, "emissions": 986}
    changes["working_capital"] = -70 * (20 * 10 + 45) / 30
    assert row.to_dict() == pytest.approx({f"{kpi}_change": change for kpi, change in changes.items()})


def test_results_that_measured_no_cash_say_so_and_show_the_rest():
    digest = dashboard.Digest(scenarios.Results.open(Path(__file__).parents[1] / "released/0.1.0/results"))
    findings = money.findings(digest, Focus())
    assert "didn't measure cash" in findings.headline
    assert "Cash over time" not in [view.title for view in findings.views]
    [costs] = [view for view in overview.findings(digest, Focus()).views if view.title == "Cost breakdown"]
    assert "duty_cost" not in costs.data.index and "Duty cost" not in costs.figure.layout.yaxis.ticktext
    with pytest.raises(twin.InputError, match="didn't measure"):
        scenarios.weeks.weekly_kpi(digest.results, "cash_flow")


def test_the_command_gives_its_tables_as_json(tmp_path):
    done = CliRunner().invoke(app, ["money", str(write(tmp_path, IMPORTER)), "-n", "2", "--workers", "1", "--json"])
    document = json.loads(done.stdout)
    assert document["kpis"]["baseline"]["cash_flow"]["mean"] == pytest.approx(19 * 70 - 29 * 57)
    assert sum(lane["duty_cost"] for lane in document["lanes"]) == pytest.approx(290)
    assert [row["p50"] for row in document["course"] if row["measure"] == "cash"][-1] == pytest.approx(-323)
