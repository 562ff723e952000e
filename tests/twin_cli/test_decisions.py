import json
import shutil

import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from support import PLANT, write
from typer.testing import CliRunner

from dashboard.pages import PAGES
from dashboard.workspace import Workspace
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
        (["tune", "--stock", "--target", "fill_rate=0.9"], "levels", "top level", "/actions", "Tuned stock levels"),
    ],
)
def test_each_decision_is_shown_saved_and_reported(chain, arguments, key, words, page, shown):
    assert words in twin(*arguments, chain, "-n", 6, "--out", chain / "out").stdout
    assert json.loads(twin(*arguments, chain, "-n", 6, "--out", chain / "out", "--json").stdout)[key]
    assert shown in to_json_plotly(PAGES[page].layout(Workspace(chain)))
    assert (
        twin("report", chain / "out").exit_code == twin("export", chain / "out", chain / "out/all.xlsx").exit_code == 0
    )
