"""Reports and downloads say what was asked, and show what the page does."""

import html
import io
import re

import openpyxl
import pandas as pd
import pytest
from support import SHOP, write
from visitor import Visitor

import optimizer
import scenarios
import twin

# One unit is ordered on each of 20 days, and nothing replaces the stock.
SHOP_OF_TEN = SHOP | {
    "settings": "setting,value; horizon,21; name,Shop",
    "inventory": "site,product,policy,initial; DC,P,custom,10",
    "demand": "customer,product; C,P",
}
SCENARIOS = """
scenarios:
  more: {edits: [{table: inventory, set: {initial: 15}}]}
"""


@pytest.fixture
def shop(tmp_path):
    (write(tmp_path, SHOP_OF_TEN) / "scenarios.yaml").write_text(SCENARIOS)
    scenarios.compare(twin.load(tmp_path), replications=2, workers=1, out=tmp_path / "compared")
    return Visitor(tmp_path)


def report_of(visitor, label="Report"):
    body = visitor.fetch(visitor.links(label)[0]).decode().partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_the_report_is_of_the_scenario_that_is_chosen(shop):
    assert "In baseline, the chain ships 50.00%" in report_of(shop)
    report = report_of(shop.choose("Scenario", "more"))
    assert "In more, the chain ships 75.00%" in report and "In baseline" not in report
    assert "showing more" in report and "In inventory, set initial to 15." in report


def test_a_report_of_outdated_results_says_so(shop):
    assert "outdated" not in report_of(shop)
    editor = shop.workspace.editor
    editor.apply("Edit", editor.opened.edited(lambda draft: draft.with_scenarios(SCENARIOS.replace("15", "16"))))
    assert "aren't for the open model" in shop.text
    assert "These results are outdated" in report_of(shop)


def test_a_download_says_what_was_asked_in_its_name_and_in_each_row(shop):
    shop.choose("Scenario", "more")
    asked = "Comparison of Shop, baseline, more: 2 replications, seed 0; showing more."
    assert asked in shop.text
    for title in ("Every KPI", "Fill rate over time", "Shortages to expect"):
        assert shop.download(title).attrs["asked"] == asked
    with shop.client.get(shop.links("Download")[0]) as response:
        assert "Risk_in_fill_rate_Comparison_of_Shop_baseline_more.csv" in response.headers["Content-Disposition"]


def test_the_workbook_and_the_tables_of_a_study_name_its_scenario(shop, tmp_path):
    model = twin.load(tmp_path).scenario("more")
    scenarios.stress(model, duration=3, replications=2, workers=1, out=tmp_path / "stressed")
    book = openpyxl.load_workbook(io.BytesIO(shop.fetch("/download/results?run=stressed")))
    assert book["asked"]["A2"].value.startswith("Stress test of Shop, more: ")
    table = pd.read_csv(io.BytesIO(shop.fetch("/download/results?run=stressed&table=stress")))
    assert table.asked.str.startswith("Stress test of Shop, more: ").all()


def test_the_report_of_a_comparison_has_the_pages_kpi_and_reference(shop):
    shop.open("/scenarios").choose("Judged by", "Backlog").choose("Against", "more")
    for text in (shop.text, report_of(shop)):
        assert "Service and cost against more" in text and "Mean backlog" in text
        assert "reference more" in text and "judged by backlog" in text


def test_results_are_reopened_and_put_in_one_report(shop, tmp_path):
    scenarios.stress(twin.load(tmp_path).scenario("more"), duration=3, replications=2, workers=1, out=tmp_path / "out")
    report = report_of(shop.open("/results"), "Download the report")
    assert 0 < report.index("Comparison of Shop, baseline, more") < report.index("Stress test of Shop, more")
    assert "Comparison of" not in report_of(shop.fill("Results", ["out"]), "Download the report")
    assert shop.links("Open") == ["/stress?stress-results=out", "/scenarios?results=compared"]


def test_one_report_of_several_results_judges_the_comparison_as_its_page_does(shop, tmp_path):
    scenarios.stress(twin.load(tmp_path), 2, 1, 2, workers=1, out=tmp_path / "stress")
    shop.open("/scenarios").fill("judged-by", "backlog").fill("against", "more").open("/results")
    report = report_of(shop, "Download the report")
    assert "more is best for backlog" in report and "Service and cost against more" in report


def test_a_verdict_on_money_says_when_it_rewards_lateness(tmp_path):
    tables = {
        "products": "product,price; P,10",
        "inventory": "site,product,policy,order_up_to,holding_cost; DC,P,base_stock,5,1",
        "supply": "supplier,product,lead_time; S,P,1",
        "demand": "customer,product; C,P",
    }
    outage = {"table": "disruptions", "add": {"disruption": "x", "target": "S", "start": 2.5, "duration": 10}}
    model = twin.load(write(tmp_path, SHOP, **tables), {"scenarios": {"outage": {"edits": [outage]}}})
    verdict = scenarios.compare(model, 2, workers=1).verdict()
    assert verdict.startswith("outage is best for profit") and "and baseline 100.00%, and late orders cost" in verdict
    charged = model.edited({"table": "demand", "set": {"backorder_cost": 0.01}})
    assert "But" not in scenarios.compare(charged, 2, workers=1).verdict()


def test_a_recommendation_names_what_would_do_better_if_it_had_a_price(tmp_path):
    tables = {
        "products": "product,price; P,10",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,3",
        "supply": "supplier,product,lead_time; S,P,6",
        "demand": "customer,product,patience; C,P,0",
    }
    optimizer.recommend(twin.load(write(tmp_path, SHOP, **tables)), 4, workers=1, out=tmp_path / "out")
    text = Visitor(tmp_path, "/actions").text
    assert "Nothing is chosen yet. twice the stock at DC would give a fill rate of" in text and "Do nothing" not in text


def test_a_cost_that_may_mean_thousands_is_asked_about(shop):
    shop.open("/scenarios").press("Name and cost").fill("One-off cost", "1.500").press("Update", fails=True)
    assert shop.notice == "1.500 could be 1.5 or 1500. Type which."
