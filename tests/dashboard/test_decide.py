"""What-if, Plan and Actions: from a form to a result, and from that into the model."""

import json
import re

import pandas as pd
import pytest
from browsing import choose, expect, field, press, says, served
from downloading import TELLS_TO_LEAVE
from support import PLANT, SHOP, frames, write
from visitor import Visitor

import optimizer
import scenarios
import twin
from dashboard.views import schedules
from dashboard.workspace import Workspace

CHAIN = PLANT | {
    "settings": "setting,value; horizon,28; currency,EUR",
    "products": "product,price; P,10; Q,6",
    "lines": "line,site; L,F; M,F",
    "inventory": "site,product,policy,order_up_to,holding_cost; F,P,base_stock,12,0.05; F,Q,base_stock,12,0.05",
    "routings": "line,product,unit_time,setup_cost,max_batch; L,P,0.05,2,50; M,Q,0.05,2,50",
    "demand": "customer,product,interval,patience; C,*,exponential(0.125),0",
}
SCENARIOS = """\
scenarios:
  busy: {edits: [{table: demand, scale: {interval: 0.8}}]}
  cheaper: {cost: {per_day: 0.01}, edits: [{table: routings, scale: {setup_cost: 0.5}}]}
levers:
  level: {table: inventory, set: order_up_to, range: [5, 45], step: 10}
  speed: {table: routings, scale: unit_time, range: [0.9, 1], step: 0.1}
"""


@pytest.fixture
def chain(tmp_path):
    (write(tmp_path, CHAIN) / "scenarios.yaml").write_text(SCENARIOS)
    return tmp_path


@pytest.fixture
def asked(monkeypatch):
    """The tasks that pages start, which aren't run."""
    tasks = []
    monkeypatch.setattr(Workspace, "start", lambda self, task: tasks.append(task))
    return tasks


def assert_gives(visitor, scenario, gains):
    model = visitor.workspace.model().scenario(scenario)
    means = scenarios.run(model, replications=3).summary()["mean"].droplevel(0)
    assert means[gains.kpi].tolist() == pytest.approx(gains.after.tolist(), rel=1e-9)


def test_levers_are_tuned_on_a_scenario_within_a_budget_and_added_as_a_scenario(chain):
    visitor = Visitor(chain, "/actions").choose("Search for", "Values of levers").fill("Scenario", "busy")
    visitor.choose("Goal", "Fill rate").choose("Mean of", "The worst 5%").fill("Least fill rate", "50%")
    visitor.fill("Budget", "45").fill("Replications", 3).press("Tune levers").wait()

    assert re.search(r"Lever tuning of \S+, busy", visitor.text)
    goal = (
        "the highest mean fill rate in the worst 5% of runs, with the fill rate at least 50.00%, within a budget of 45"
    )
    assert goal in visitor.text and not TELLS_TO_LEAVE.search(visitor.text)
    assert [visitor.value(key) for key in ("goal", "runs", "budget", "under")] == ["fill_rate", "tail", "45", "busy"]
    gains = visitor.download("The gain")
    assert 0 < gains.set_index("kpi").change["holding_cost"] <= 45
    # A level 13 higher holds at most 13 × 2 × 28 × 0.05 = 36 more, and one 23 higher nearly 64.
    assert visitor.download("Tuned levers").value[0] <= 25

    assert not visitor.buttons("Put it in the model")
    visitor.press("Add it as a scenario").press("Apply")
    assert_gives(visitor, "tuned", gains)
    assert "has it already" in visitor.press("Add it as a scenario").notice


def test_tuned_stock_is_previewed_applied_and_undone(chain):
    optimizer.tune_stock(twin.load(chain), 0.9, 3, out=chain / "tuned")
    visitor = Visitor(chain, "/actions")
    assert "the lowest mean holding cost, with the fill rate at least 90.00%" in visitor.text
    gains = visitor.download("The gain")
    assert "Inventory" in visitor.press("Put it in the model").preview
    assert not visitor.workspace.editor.has_changes
    assert_gives(visitor.press("Apply"), "baseline", gains)
    assert not visitor.buttons("Put it in the model")
    assert visitor.press("Undo").buttons("Put it in the model")


def test_chosen_actions_keep_their_cost_as_a_scenario(chain):
    optimizer.recommend(twin.load(chain), 3, budget=100, proposing=False, out=chain / "found")
    visitor = Visitor(chain, "/actions")
    assert "the highest mean profit, with no target, within a budget of 100" in visitor.text
    assert not visitor.buttons("Put it in the model")
    gains = visitor.download("The gain")
    assert_gives(visitor.press("Add it as a scenario").press("Apply"), "recommended", gains)


def test_each_search_is_asked_all_that_its_form_shows_and_nothing_else(chain, asked):
    visitor = Visitor(chain, "/actions").fill("Budget", "lots").fill("Scenario", "busy")
    assert "the field “Budget”" in visitor.press("Recommend", fails=True).notice
    visitor.fill("Budget", "70").fill("Least fill rate", "0.9").fill("Machine", "3").fill("Seed", 5)
    visitor.choose("Another target", "Stock on hand").fill("No worse than", "20").press("Recommend")
    visitor.choose("Search for", "Values of levers").press("Tune levers")
    visitor.choose("Search for", "Stock levels").press("Tune stock")
    assert not {"budget", "goal"} & visitor.fields.keys()

    goal = {"kpi": "profit", "tail": False, "targets": {"fill_rate": "0.9", "on_hand": "20"}, "budget": 70}
    effort = {"replications": 40, "seed": 5}
    assert [task.options for task in asked] == [
        goal | effort | {"actions": [], "proposing": True, "prices": {"machine": "3"}},
        goal | effort | {"levers": ["level", "speed"]},
        effort | {"fill_rate": "0.9"},
    ]
    assert {task.scenario for task in asked} == {"busy"}


def test_a_plan_is_listed_by_week_and_line_and_its_stocks_lever_says_why_it_stops(chain, asked):
    results = optimizer.closed_loop(twin.load(chain), 7, rounds=1, replications=3, fill_rate=0.8, out=chain / "plan")
    visitor = Visitor(chain, "/plan")
    assert "The goal was the least cost, with the fill rate at least 80.00%." in visitor.text
    plan = results.plan.assign(start=pd.to_datetime(results.plan.start), quantity=results.plan.quantity.astype(float))

    week = visitor.choose("Week from", "11 Jan 2027").download("Jobs and orders in the week from 11 Jan 2027")
    expected = plan[plan.start.between("2027-01-11", "2027-01-18", "left")]
    assert 0 < len(week) < len(plan) and week.quantity.tolist() == expected.quantity.tolist()
    jobs = visitor.choose("Week from", "The whole plan").fill("line", "M").download("All jobs and orders of M")
    assert set(jobs["product"]) == {"Q"} and jobs.quantity.tolist() == plan.quantity[plan.line == "M"].tolist()
    assert jobs.attrs["asked"].startswith("Plan of")

    why = "stocks have the policy plan, which ignores order_up_to"
    assert why in visitor.press("Put it in the model").preview
    assert_gives(visitor.press("Apply"), "baseline", results.gains)
    assert why in visitor.open("/what-if").text
    visitor.press("Tornado")
    assert asked[0].options["levers"] == ["speed"]
    assert why in visitor.fill("Levers", ["level"]).press("Tornado", fails=True).notice


def test_a_weeks_views_hold_that_week():
    rows = "product,start,end,quantity,line; P,2027-01-04,2027-01-05,1,L; P,2027-01-10,2027-01-12,2,L"
    rows += "; P,2027-01-11,2027-01-12,4,M; P,2027-01-17 23:00,2027-01-19,8,L; P,2027-01-18,2027-01-19,16,L"
    plan = frames({"plan": rows})["plan"]
    plan[["start", "end"]] = plan[["start", "end"]].map(lambda text: str(pd.Timestamp(text)))
    by_hour, by_day, listed = schedules.schedule(schedules.jobs_of(plan), pd.Timestamp("2027-01-11"))
    assert by_hour.data.quantity.tolist() == [2, 4, 8]
    assert listed.data.quantity.tolist() == [4, 8]
    assert by_day.data.set_index("line_or_lane").sum(axis=1).to_dict() == {"L": 8, "M": 4}


def test_a_lever_is_defined_changed_and_removed_in_a_form(tmp_path):
    visitor = Visitor(write(tmp_path, CHAIN), "/what-if")
    assert not TELLS_TO_LEAVE.search(visitor.text) and "yaml" not in visitor.text
    visitor.fill("Name of the lever", "P: level").choose("In rows where", "Product").fill("Is", ["P"])
    visitor.choose("Columns", "Cover").fill("From", "0,5").fill("To", "2")
    assert "Cover is blank" in visitor.press("Add the lever", fails=True).notice
    visitor.choose("Columns", "Order up to").press("Add the lever").press("Apply")
    model = visitor.workspace.model()
    assert model.edited(model.levers["P: level"].at(2)).network.stocks.order_up_to.tolist() == [24, 12]
    assert "where product is P, multiply order up to by a value from 0.5 to 2" in visitor.text

    visitor.press("Change").fill("Name of the lever", "both").fill("Is", ["P", "Q"]).fill("Step", "0.5")
    (name, lever), *others = visitor.press("Change the lever").press("Apply").workspace.model().levers.items()
    assert (name, lever.edit.where, lever.low, lever.step, others) == ("both", {"product": ("P", "Q")}, 0.5, 0.5, [])
    visitor.press("Define a lever").fill("Name of the lever", "both").choose("Columns", "Order up to")
    assert "already" in visitor.fill("From", 1).fill("To", 2).press("Add the lever", fails=True).notice
    assert not visitor.press("Remove").press("Apply").workspace.model().levers


def test_an_action_is_defined_in_a_form_and_weighed(tmp_path):
    visitor = Visitor(write(tmp_path, CHAIN), "/actions").press("Define an action")
    visitor.fill("Name", "more").fill("Cost a day", "1").choose("Change", "Multiply cells")
    visitor.choose("Columns", "Order up to").fill("Multiply order up to by", "2").press("Add").press("Apply")
    results = optimizer.recommend(visitor.workspace.model(), 1, proposing=False)
    assert results.actions[["actions", "action_cost"]].values.tolist() == [["more", pytest.approx(28)]]


def test_the_best_point_of_a_sweep_can_be_applied(chain):
    scenarios.sweep(twin.load(chain), points=3, replications=3, out=chain / "swept")
    visitor = Visitor(chain, "/what-if")
    best = visitor.download("Sweep").iloc[0]
    visitor.press("Put it in the model").press("Apply")
    assert_gives(visitor, "baseline", pd.DataFrame({"kpi": ["profit"], "after": [best.profit]}))


def test_sliders_move_the_kpis_and_what_is_confirmed_is_applied(browser, tmp_path):
    write(tmp_path, SHOP, inventory="site,product,policy,initial; DC,P,custom,10", demand="customer,product; C,P")
    lever = {"table": "inventory", "set": "initial", "range": [0, 20], "step": 1}
    (tmp_path / "scenarios.yaml").write_text(json.dumps({"levers": {"<b>stock</b>": lever}}))
    with served(browser, tmp_path, "/what-if") as page:
        press(page, "Tornado")
        says(page, "<b>stock</b> matters most: from 0 to 20, the fill rate changes by +100.00 points.")
        press(page, "Learn a surrogate")
        fill_rate = page.locator(".card .value").first
        expect(fill_rate).to_have_text(re.compile(r"^(4[89]|5[012])\.\d\d%"))
        page.get_by_role("slider").press("End")
        expect(fill_rate).to_have_text(re.compile(r"^(>?9[789]|100)\.\d\d%"))
        press(page, "Confirm by simulation")
        says(page, "Simulated at <b>stock</b> 20.")
        page.reload()
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "20")
        assert not page.locator("main b").count()

        press(page, "Put it in the model")
        press(page, "Apply")
        press(page, "Define a lever")
        field(page, "lever-name").fill("mine")
        choose(page, "lever-where-0", "Site")
        # A pattern that is typed counts without Enter.
        field(page, "lever-is-0.").fill("D*")
        field(page, "lever-low").fill("0.5")
        field(page, "lever-high").fill("2")
        field(page, "lever-columns").click(force=True)
        page.get_by_role("option", name="Initial", exact=True).click()
        page.keyboard.press("Escape")
        press(page, "Add the lever")
        press(page, "Apply")
        says(page, "where site is D*, multiply initial by a value from 0.5 to 2")
        press(page, "Save")
    assert twin.load(tmp_path).network.stocks.initial.tolist() == [20]
