"""Customers over many replications: their means, what scenarios do to them, and what is said."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from scipy import stats
from support import PLANT, SHOP, build, frames, write
from typer.testing import CliRunner
from visitor import Visitor

import dashboard
import scenarios
import twin
from dashboard.views import Focus, customers
from twin_cli import app

CHAIN = SHOP | {
    "settings": "setting,value; horizon,56; currency,EUR",
    "sites": "site,kind,channel,fixed_cost; S,supplier,,; DC,warehouse,,; Far,warehouse,,; Idle,warehouse,,1; "
    "A,customer,shop,; B,customer,shop,; C,customer,web,; D,customer,,",
    "products": "product,price,family; P,10,tea",
    "supply": "supplier,product,lead_time,unit_cost; S,P,2,4",
    "lanes": "origin,destination,unit_cost; S,DC,0; S,Far,0; DC,A,1; DC,B,1; DC,D,1; Far,C,9",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,30; Far,P,base_stock,3",
    "demand": "customer,product,interval,patience; *,P,exponential(1),1",
}
SCENARIOS = {
    "lean": {"edits": [{"table": "inventory", "where": {"site": "Far"}, "set": {"order_up_to": 1}}]},
    "same": {"edits": [{"table": "settings", "set": {"name": "The same"}}]},
}


@pytest.fixture(scope="module")
def compared():
    return scenarios.compare(twin.load(frames(CHAIN), {"scenarios": SCENARIOS}), 12, workers=1)


def test_means_and_intervals_are_students_however_the_table_is_read(compared, monkeypatch):
    monkeypatch.setattr(scenarios.customers, "WINDOW_ROWS", 25)
    found = compared.by_customer().loc["baseline", "C"]
    rows = compared.customers.query("scenario == 'baseline' and customer == 'C'")
    for name in ("fill_rate", "otif", "wait", "margin"):
        interval = stats.ttest_1samp(rows[name], 0).confidence_interval()
        assert found[[name, f"{name}_low", f"{name}_high"]].tolist() == pytest.approx([rows[name].mean(), *interval])


def test_groups_add_up_to_the_kpis(compared):
    summary = compared.summary().loc["baseline", "mean"]
    found = compared.by_customer(["Channel", "family"]).loc["baseline"]
    nobody = scenarios.NO_CUSTOMER
    assert found.index.tolist() == [("shop", "tea"), ("web", "tea"), ("(blank)", "tea"), (nobody, nobody)]
    assert found.margin.sum() == pytest.approx(summary.profit)
    assert found.loc[nobody, nobody][["margin_low", "margin_high"]].tolist() == [-56, -56]
    whole = compared.by_customer("product").loc["baseline", "P"]
    for name in ("fill_rate", "line_fill_rate", "otif", "wait"):
        assert whole[name] == pytest.approx(summary[name])


def test_an_unknown_attribute_is_refused(compared):
    with pytest.raises(twin.InputError, match="Did you mean 'channel'"):
        compared.by_customer("chanel")


def test_a_scenario_hurts_only_the_customers_that_it_touches(compared):
    found = compared.customer_differences()
    assert found.index[found.fill_rate_clear].tolist() == [("lean", "C")]
    rates = compared.customers.query("customer == 'C'").pivot(index="replication", columns="scenario").fill_rate
    interval = stats.ttest_rel(rates.lean, rates.baseline).confidence_interval()
    assert found.loc["lean", "C"][["fill_rate_low", "fill_rate_high"]].tolist() == pytest.approx(list(interval))
    assert compared.only("lean").customer_differences().empty


def test_chance_alone_hurts_none_of_many_customers():
    many = "site,kind; DC,warehouse; " + "; ".join(f"C{number},customer" for number in range(200))
    model = build(
        SHOP,
        sites=many,
        products="product,price; P,1",
        supply="",
        lanes="origin,destination; DC,kind=customer",
        inventory="site,product,policy,initial; DC,P,none,1e6",
        demand="customer,product,interval; *,P,exponential(1)",
    )
    variants = [scenarios.Variant("one"), scenarios.Variant("other", first=100)]
    with scenarios.Batch(model, {"kind": "run"}, ["customers"], workers=1) as batch:
        found = batch.simulate(variants, 20).customer_differences()
    assert (found.margin_high < 0).any() and not found.margin_clear.any()


def test_a_customer_that_a_scenario_adds_brings_all_its_revenue():
    tables = frames(CHAIN, demand="customer,product,first; A,P,0")
    won = {"edits": [{"table": "demand", "add": [{"customer": "B", "product": "P", "first": 0}]}]}
    results = scenarios.compare(twin.load(tables, {"scenarios": {"won": won}}), 2, workers=1)
    found = results.customer_differences().loc["won"]
    assert found.revenue.to_dict() == {"A": 0, "B": 560, scenarios.NO_CUSTOMER: 0}
    assert np.isnan(found.fill_rate["B"])


def test_the_findings_name_who_is_served_worst_loses_money_and_is_hurt(compared):
    digest = dashboard.Digest(compared)
    found = customers.findings(digest, Focus())
    _, money, harm, hurt = found.views
    assert found.headline.startswith("C is served worst")
    assert money.finding.startswith("C loses money") and "No customer caused a further 56 EUR" in money.finding
    assert [row[:2] for row in harm.listing.rows] == [["lean", "C"]]
    assert "lean hurts 1 customer, and C most: fill rate -" in hurt.finding
    assert all(to_json_plotly(view.figure) for view in found.views)
    assert customers.findings(digest, Focus(by="channel")).headline.startswith("Channel web is served worst")


def test_a_report_and_a_workbook_have_the_customers(compared, tmp_path):
    text = dashboard.report(compared, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Customers in baseline, by channel" in text and "Whom lean hurts" in text
    compared.export(tmp_path / "all.xlsx")
    sheets = pd.read_excel(tmp_path / "all.xlsx", ["by_customer", "customer_differences"], engine="openpyxl")
    assert [len(sheet) for sheet in sheets.values()] == [15, 10]


def test_the_command_and_the_pages(tmp_path):
    write(tmp_path, CHAIN)
    (tmp_path / "scenarios.yaml").write_text(json.dumps({"scenarios": SCENARIOS}))
    words = ["customers", str(tmp_path), "-n", "8", "--workers", "1", "--by", "channel", "--json"]
    words += ["--scenario", "baseline", "--scenario", "lean", "--out", str(tmp_path / "out")]
    printed = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    assert [row["channel"] for row in printed["differences"] if row["fill_rate_clear"]] == ["web"]
    for _ in ("worked out", "recalled"):
        assert "Channel web is served worst" in Visitor(tmp_path, "/customers").text
        assert "Whom lean hurts" in Visitor(tmp_path, "/scenarios").text


def test_results_of_the_first_release_say_that_they_have_no_customers_or_lines():
    results = scenarios.Results.open(Path(__file__).parents[1] / "released/0.1.0/results")
    with pytest.raises(twin.InputError, match="no customers table"):
        results.by_customer()
    with pytest.raises(twin.InputError, match="didn't count lines"):
        scenarios.explain(results, "line_fill_rate")


def test_a_split_by_customer_leaves_a_factorys_utilisation_as_it_is():
    model = build(PLANT, routings="line,product,unit_time; L,P,0.25", demand="customer,product,first; C,P,0")
    digest = dashboard.Digest(scenarios.run(model, 2, daily_by=["factory", "customer"]))
    assert digest.tables("baseline")["series"].query("measure == 'utilization'").p50.mean() == pytest.approx(0.25)


def test_the_line_fill_rate_can_be_explained(compared):
    found = scenarios.explain(compared, "line_fill_rate", scenario="lean")
    assert "Far" in str(found)


def test_actual_line_fill_rates_are_checked_by_week_and_customer():
    dates = ["2027-01-11", "2027-01-18"]
    actual = pd.DataFrame({"date": dates, "customer": "A", "line_fill_rate": "100%", "order_lines": 7})
    model = build(CHAIN, demand="customer,product,first; *,P,0.5")
    found = scenarios.validate(model, actual, 40, workers=1).validation.set_index("kpi")
    assert found.simulated.to_dict() == {"line_fill_rate": 1, "due_lines": 7}
    with pytest.raises(twin.InputError, match="above 1"):
        scenarios.validate(model, pd.DataFrame({"line_fill_rate": [97]}), 40)
