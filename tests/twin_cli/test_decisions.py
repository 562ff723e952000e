import json
import shutil

import pandas as pd
import pytest
from support import PLANT, write
from typer.testing import CliRunner
from visitor import Visitor

from twin_cli import app

CHAIN = PLANT | {
    "settings": "setting,value; horizon,42",
    "products": "product,price; P,10",
    "inventory": "site,product,policy,order_up_to,holding_cost; F,P,base_stock,12,0.05",
    "routings": "line,product,unit_time,setup_cost,max_batch; L,P,0.09,20,50",
    "demand": "customer,product,interval,patience; C,P,exponential(0.1),0",
}
SCENARIOS = """
scenarios:
  faster: {cost: {per_day: 0.01}, edits: [{table: routings, scale: {setup_cost: 0.5}}]}
levers:
  level: {table: inventory, set: order_up_to, range: [5, 90], step: 5}
"""


def twin(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture
def chain(tmp_path):
    (write(tmp_path / "chain", CHAIN) / "scenarios.yaml").write_text(SCENARIOS)
    return tmp_path / "chain"


def test_a_plan_goes_into_the_model_and_runs(chain, tmp_path):
    assert "holds a model" in twin("plan", chain, "--bucket", 7, "--out", chain).stderr
    found = json.loads(twin("plan", chain, "--bucket", "1 w", "--out", tmp_path / "out", "--json").stdout)
    assert (found["status"], found["gap"], found["cost"]) == ("optimal", 0, pytest.approx(6 * 20))
    for name in ("plan.csv", "inventory.csv"):
        shutil.copy(tmp_path / "out" / name, chain)
    (chain / "scenarios.yaml").unlink()
    ran = twin("run", chain, "-n", 2, "--json")
    assert json.loads(ran.stdout)["kpis"]["baseline"]["produced_units"]["mean"] == pytest.approx(
        pd.read_csv(chain / "plan.csv").quantity.sum()
    )
    assert "warning" not in ran.stderr


@pytest.mark.parametrize(
    ("arguments", "key", "words", "page", "shown"),
    [
        (["plan", "--bucket", 7, "--rounds", 3], "rounds", "(chosen)", "/plan", "The schedule, by the hour"),
        (["recommend"], "recommendation", "Do this: faster", "/actions", "Profit against service"),
        (["tune"], "levers", "level", "/actions", "Tuned levers"),
        (["tune", "--stock", "--target", "fill_rate=0.9"], "levels", "Top level", "/actions", "Tuned stock levels"),
    ],
)
def test_each_decision_is_shown_saved_and_reported(chain, arguments, key, words, page, shown):
    assert words in twin(*arguments, chain, "-n", 6, "--out", chain / "out").stdout
    assert json.loads(twin(*arguments, chain, "-n", 6, "--out", chain / "out", "--json").stdout)[key]
    assert shown in Visitor(chain, page).text
    assert (
        twin("report", chain / "out").exit_code == twin("export", chain / "out", chain / "out/all.xlsx").exit_code == 0
    )


@pytest.mark.parametrize("options", [[], ["--rounds", 1, "-n", 2]])
def test_a_saved_plan_is_compared_under_the_scenario_it_was_made_for(chain, tmp_path, options):
    twin("plan", chain, "--bucket", 7, "--scenario", "faster", "--out", tmp_path / "plan", *options)
    kpis = json.loads(twin("compare", chain, "--plan", tmp_path / "plan", "-n", 2, "--json").stdout)["kpis"]
    planned = pd.read_csv(tmp_path / "plan/plan.csv").quantity.sum()
    assert list(kpis) == ["baseline", "faster", "plan"] and kpis["plan"]["produced_units"]["mean"] == pytest.approx(
        planned
    )
    assert kpis["plan"]["action_cost"]["mean"] == pytest.approx(0.42)


def test_tuned_levers_are_given_as_a_scenario_and_studies_share_a_report(chain, tmp_path):
    shown = twin("tune", chain, "-n", 4, "--out", tmp_path / "tuned").stdout
    (chain / "scenarios.yaml").write_text(shown[shown.index("scenarios:\n") : shown.index("Saved in")])
    found = json.loads(twin("run", chain, "--scenario", "tuned", "-n", 4, "--out", tmp_path / "run", "--json").stdout)
    assert found["kpis"]["tuned"]["profit"]["mean"] == pytest.approx(
        pd.read_parquet(tmp_path / "tuned/gains.parquet").after[0]
    )
    assert "ends in .html" in twin("report", tmp_path / "run", "--out", tmp_path / "both.pdf").stderr
    twin("report", tmp_path / "run", tmp_path / "tuned", "--out", tmp_path / "both.html")
    assert all(each in (tmp_path / "both.html").read_text() for each in ("Overview of tuned", "Tuned levers"))


def test_a_saved_plan_that_is_damaged_or_outdated_is_refused(chain, tmp_path):
    twin("plan", chain, "--bucket", 7, "--out", (out := tmp_path / "plan"))
    (out / "plan.csv").write_text("product,start,quantity,line\nP,0,5,L\nP,7,many,L\n")
    assert "plan.csv, row 3, column quantity" in twin("run", chain, "--plan", out).stderr
    (out / "plan.csv").unlink()
    assert "plan.csv: there is no such file" in twin("run", chain, "--plan", out).stderr
    write(chain, {"inventory": CHAIN["inventory"].replace("0.05", "5")})
    assert "inventory table has changed" in twin("run", chain, "--plan", out).stderr


def test_tuned_stock_runs_as_a_plan(chain, tmp_path):
    found = json.loads(twin("tune", chain, "--stock", "-n", 4, "--out", tmp_path / "out", "--json").stdout)
    kpis = json.loads(twin("run", chain, "--plan", tmp_path / "out", "-n", 4, "--json").stdout)["kpis"]["plan"]
    assert all(kpis[row["kpi"]]["mean"] == pytest.approx(row["after"]) for row in found["gains"])
