"""Simulating what was applied gives the figures that the result promised."""

import json

import pandas as pd
import pytest
from support import PLANT, SHOP, frames, write
from typer.testing import CliRunner

import optimizer
import scenarios
import twin
from twin_cli import app

CHAIN = PLANT | {
    "settings": "setting,value; horizon,28",
    "products": "product,price; P,10; Q,6",
    "inventory": "site,product,policy,order_up_to,holding_cost,note; F,*,base_stock,12,0.05,mine",
    "routings": "line,product,unit_time,setup_cost,max_batch; L,*,0.05,2,50",
    "demand": "customer,product,interval,patience; C,*,exponential(0.125),0",
}
SCENARIOS = """\
# Mine
scenarios:
  busy:
    cost: {per_day: 1}
    edits:
      - {table: demand, scale: {interval: 0.8}}
      - {table: lines, set: {machines: 1}}
      - {table: products, add: {product: R, price: 3}}
  cheaper: {cost: {per_day: 0.01}, edits: [{table: routings, scale: {setup_cost: 0.5}}]}
levers:
  level: {table: inventory, scale: order_up_to, range: [1.5, 3], step: 0.5}
"""
STUDIES = {
    "plan": (lambda model: optimizer.closed_loop(model, 7, rounds=1, replications=3), "best plan"),
    "recommend": (lambda model: optimizer.recommend(model, 3, prices={"machine": 0.1}), None),
    "tune": (lambda model: optimizer.tune(model, 3), "tuned"),
    "tune stock": (lambda model: optimizer.tune_stock(model, 0.9, 3), "tuned"),
    "sweep": (lambda model: scenarios.sweep(model, points=3, replications=3), None),
}


@pytest.fixture
def chain(tmp_path):
    (write(tmp_path / "chain", CHAIN) / "scenarios.yaml").write_text(SCENARIOS)
    return tmp_path / "chain"


def promised(results, name):
    if "recommendation" in results.manifest["findings"]:
        name = results.recommendation.actions[0]
    return results.summary().loc[name or results.ranking().index[0], "mean"]


def assert_gives(folder, scenario, figures, replications=3):
    simulated = scenarios.run(twin.load(folder).scenario(scenario), replications=replications).summary()["mean"]
    pd.testing.assert_series_equal(simulated.droplevel(0), figures, rtol=1e-9)


@pytest.mark.parametrize("under", ["baseline", "busy"])
@pytest.mark.parametrize("study", STUDIES)
def test_what_is_applied_simulates_as_promised(chain, study, under):
    run, name = STUDIES[study]
    results = run(twin.load(chain).scenario(under))
    added = optimizer.apply(results, chain, as_scenario=True)
    assert added.changed == ["scenarios.yaml"]
    assert_gives(chain, added.scenario, promised(results, name))
    lines = iter((chain / "scenarios.yaml").read_text().splitlines())
    assert all(line in lines for line in SCENARIOS.splitlines())

    again = optimizer.apply(results, chain)
    if under == "busy" or study == "recommend":
        assert (again.scenario, again.changed) == (added.scenario, [])
        return
    assert_gives(chain, "baseline", promised(results, name))
    assert pd.read_csv(chain / "inventory.csv").note[0] == "mine"
    assert "12" in (again.previous / "inventory.csv").read_text()
    with pytest.raises(twin.InputError, match="another version of the model"):
        optimizer.apply(results, chain)


def test_a_recommendation_on_top_of_another_takes_no_action_twice(chain):
    first = optimizer.recommend(twin.load(chain), 3, prices={"machine": 0.1})
    assert "cheaper" in first.recommendation.actions[0]
    name = optimizer.apply(first, chain).scenario
    model = twin.load(chain).scenario(name)
    second = optimizer.recommend(model, 3, prices={"machine": 0.1})
    assert "cheaper" not in set(second.actions.actions) and second.actions.actions.is_unique


def test_a_lever_on_planned_stocks_says_why_it_does_nothing(chain):
    applied = optimizer.apply(STUDIES["plan"][0](twin.load(chain)), chain)
    why = "in level, an edit does nothing: its stocks have the policy plan, which ignores order_up_to"
    assert any(why in each for each in applied.warnings)
    for study in (optimizer.tune, scenarios.tornado, scenarios.sweep, scenarios.surrogate):
        with pytest.raises(twin.InputError, match=why):
            study(twin.load(chain))


def test_a_lever_still_works_on_tuned_stock(chain):
    assert not optimizer.apply(optimizer.tune_stock(twin.load(chain), 0.9, 3), chain).warnings
    model = twin.load(chain)
    doubled = model.edited(model.levers["level"].at(2))
    assert (doubled.network.stocks.order_up_to == 2 * model.network.stocks.order_up_to).all()


def test_a_table_with_decimal_commas_keeps_its_meaning(chain):
    (chain / "inventory.csv").write_text("Site;Product;Policy;Order up to;Holding cost\nF;*;base_stock;12;0,125\n")
    results = optimizer.tune(twin.load(chain), 3)
    optimizer.apply(results, chain)
    assert_gives(chain, "baseline", promised(results, "tuned"))


def test_the_terminal_applies_saved_results_and_saved_plans(chain, tmp_path):
    def command(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    command("run", chain, "-n", 1, "--out", tmp_path / "run")
    assert "choose nothing" in command("apply", tmp_path / "run", chain).stderr
    command("tune", chain, "-n", 3, "--budget", 5000, "--tail", "--out", tmp_path / "tuned")
    done = json.loads(command("apply", tmp_path / "tuned", chain, "--as-scenario", "--json").stdout)
    assert_gives(chain, done["scenario"], promised(scenarios.Results.open(tmp_path / "tuned"), "tuned"))

    command("plan", chain, "--bucket", 7, "--out", tmp_path / "plan")
    (tmp_path / "plan/plan.csv").write_text("product,start,quantity,line\nP,0,5,L\n")
    assert "Changed inventory, plan" in command("apply", tmp_path / "plan", chain).stdout
    assert twin.Simulation(twin.load(chain)).run().kpis["produced_units"] == 5


def hauled():
    """Each truck costs 10 a day for 20 days, and earns far more."""
    tables = frames(
        SHOP,
        products="product,price; P,100",
        fleets="fleet,vehicles,capacity,daily_cost; T,1,1,10",
        lanes="origin,destination,fleet,transit_time; S,DC,T,0.5; DC,C,,",
        inventory="site,product,policy,order_up_to,initial; DC,P,base_stock,30,0",
        demand="customer,product,interval,patience; C,P,0.05,0",
    )
    return twin.load(tables, {"levers": {"trucks": {"table": "fleets", "set": "vehicles", "range": [1, 8]}}})


@pytest.mark.parametrize(("budget", "trucks"), [(None, 8), (599, 3), (600, 4), (0, 1)])
def test_levers_are_tuned_within_the_budget_even_if_that_misses_a_target(budget, trucks):
    results = optimizer.tune(hauled(), 2, budget=budget, targets={"fill_rate": 0.9})
    assert results.levers.value[0] == trucks
    assert results.outlay["mean"][0] == pytest.approx(200 * (trucks - 1))


def test_holding_more_stock_counts_against_the_budget(chain):
    model = twin.load(chain)
    free = optimizer.tune(model, 4, kpi="fill_rate")
    outlay = free.gains.set_index("kpi").change["holding_cost"]
    assert outlay > 0 and free.outlay["mean"][0] == pytest.approx(outlay)
    with pytest.raises(twin.InputError, match="within the budget"):
        optimizer.tune(model, 4, kpi="fill_rate", budget=0)
