"""A finding says no more than its figures do, and an order can be followed by its number."""

import json

import numpy as np
import pandas as pd
import pytest
from support import SHOP, build, frames, write
from typer.testing import CliRunner
from visitor import Visitor

import dashboard
import scenarios
import twin
from dashboard import figures, words
from dashboard.views import Focus, customers, overview, stress
from twin_cli import app

# The 10 in stock fill S1. S2 waits for the purchase 41, which comes two days late, on day 5.
BOOK = SHOP | {
    "settings": "setting,value; horizon,20; start,2027-03-01; currency,GBP",
    "products": "product,price; P,10; Q,10",
    "supply": "supplier,product,lead_time,delay; S,P,9,2; S,Q,9,0",
    "inventory": "site,product,policy,initial; DC,P,none,10; DC,Q,none,1",
    "demand": "customer,product,quantity,fine; C,*,0,25",
    "orders": "order,date,due,customer,product,quantity; S1,1,1,C,P,10; S2,2,2,C,P,5; S2,2,2,C,Q,1; "
    "S3,8,9,C,P,50; S4,9,30,C,P,50",
    "pipeline": "order,origin,destination,product,quantity,arrives; 41,S,DC,P,5,3; 42,S,DC,Q,1,6.5; 43,S,DC,Q,1,40",
}
SALES = [
    ["S3", "C", "10 Mar 2027", "0%", "Not in the run"],
    ["S2", "C", "3 Mar 2027", "0%", "6 Mar 2027"],
    ["S1", "C", "2 Mar 2027", "100%", "2 Mar 2027"],
    ["S4", "C", "31 Mar 2027", "–", "Not in the run"],
]
PURCHASES = [
    ["41", "S", "DC", "4 Mar 2027", "0%", "6 Mar 2027"],
    ["42", "S", "DC", "7 Mar 2027", "100%", "7 Mar 2027"],
    ["43", "S", "DC", "10 Apr 2027", "–", "Not in the run"],
]


@pytest.fixture(scope="module")
def book():
    return scenarios.run(build(BOOK), 3, workers=1)


def views_of(digest, **focus):
    return {view.title: view for view in customers.findings(digest, Focus(**focus)).views}


def test_orders_are_listed_by_number_in_dates_and_worst_first(book):
    views = views_of(dashboard.Digest(book))
    assert views["Sales orders"].listing.rows == SALES
    assert views["Open purchases"].listing.rows == PURCHASES
    assert views["Sales orders"].finding.startswith("2 of 4 orders are late in some runs. The worst is S3")
    assert views_of(dashboard.Digest(book), top=1)["Sales orders"].listing.rows == SALES[:1]


def test_the_share_on_time_and_the_usual_date_follow_the_delay(monkeypatch):
    monkeypatch.setattr(scenarios.reader, "WINDOW_ROWS", 100)
    model = build(BOOK, supply='supplier,product,lead_time,delay; S,*,9,"uniform(0, 5)"')
    found = scenarios.run(model, 400, workers=1).open_purchases().set_index("order").loc["41"]
    assert found.on_time == pytest.approx(1 / 5, abs=0.06)
    assert found.arrived == pd.Timestamp("2027-03-06")


def test_the_workbook_report_and_command_have_the_orders(book, tmp_path):
    book.export(tmp_path / "all.xlsx")
    sheets = pd.read_excel(tmp_path / "all.xlsx", None, engine="openpyxl")
    assert sheets["sales_orders"].order.tolist() == ["S3", "S2", "S1", "S4"]
    assert sheets["open_purchases"].promised[0] == pd.Timestamp("2027-03-04")
    text = dashboard.report(book, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The worst is S3" in text and "Fines come to" in text
    (folder := tmp_path / "model").mkdir()
    write(folder, BOOK)
    command = ["customers", str(folder), "-n", "2", "--workers", "1"]
    assert "Usually arrives" in CliRunner().invoke(app, command, catch_exceptions=False).stdout
    printed = json.loads(CliRunner().invoke(app, [*command, "--json"], catch_exceptions=False).stdout)
    assert [row["on_time"] for row in printed["sales_orders"]] == [0, 0, 1, None]


def test_a_model_without_numbered_orders_lists_none():
    results = scenarios.run(build(SHOP, demand="customer,product,first; C,P,0"), 2, workers=1)
    assert results.sales_orders().empty and results.open_purchases().empty
    assert not {"Sales orders", "Open purchases"} & set(views_of(dashboard.Digest(results)))


def test_fines_are_shown_apart(book):
    money = views_of(dashboard.Digest(book))["Cost to serve"]
    cells = dict(zip(money.listing.headings, money.listing.rows[0], strict=True))
    assert float(cells["Fines"]) == 2 * 25 and "Shortage" not in cells
    assert "Fines come to 50 GBP in a mean run, all of it for C." in money.finding


@pytest.mark.parametrize(
    ("margin", "error", "finding"),
    [
        (-8.085, 24, "None clearly loses money, but 1 may: C has a margin of -8.09 ± 24.00 GBP."),
        (8, 24, "None clearly loses money, but 1 may"),
        (-8.087, 2, "C loses money: 8.09 GBP"),
        (-8, np.nan, "C loses money: 8 GBP"),
        (8, 2, "None loses money."),
    ],
)
def test_a_loss_is_claimed_only_if_it_is_clear(book, margin, error, finding):
    digest = dashboard.Digest(book)
    digest.customers("baseline").loc["C", ["margin", "margin_low", "margin_high"]] = [
        margin,
        margin - error,
        margin + error,
    ]
    assert views_of(digest)["Cost to serve"].finding.startswith(finding)


def test_money_never_has_three_decimals():
    spelt = [words.amount("profit", value) for value in (8.087, 0.1234, 56, 1234.5678)]
    assert spelt == ["8.09", "0.12", "56", "1,235"]
    assert words.change("profit", 0.1234, 0.1, 0.2) == "+0.12 ± 0.05"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a comparison against `other`."""
    path = tmp_path_factory.mktemp("chain")
    write(path, BOOK)
    other = {"edits": [{"table": "settings", "set": {"name": "Other"}}]}
    (path / "scenarios.yaml").write_text(json.dumps({"scenarios": {"other": other}}))
    scenarios.compare(twin.load(path), 2, reference="other", scenario=["baseline"], workers=1, out=path / "out")
    return path


def test_harm_is_told_by_a_change_that_is_clear(folder):
    digest = dashboard.Digest(scenarios.Results.open(folder / "out"))
    changes = digest.customer_differences()
    for name, change, error in (("fill_rate", -0.0578, 0.062), ("otif", -0.09, 0.02)):
        columns = [name, f"{name}_low", f"{name}_high", f"{name}_clear"]
        changes.loc[("baseline", "C"), columns] = [change, change - error, change + error, error < -change]
    [view] = customers.harm(digest, Focus())
    assert view.finding.endswith("C most: on time in full -9.00 ± 2.00 points.")
    assert view.listing.rows[0][1:3] == ["-5.78 ± 6.20 points *", "-9.00 ± 2.00 points"]


def test_the_pages_keep_the_reference_and_name_the_scenario(folder, book):
    user = Visitor(folder, "/scenarios")
    assert user.value("Against") == "other"
    digest = user.workspace.archive.digest(user.workspace.showing())
    assert overview.findings(digest, Focus()).headline.startswith("In other, the chain ships")
    assert overview.findings(dashboard.Digest(book), Focus()).headline.startswith("The chain ships")


def test_a_steady_median_does_not_hide_the_bad_runs(book):
    digest = dashboard.Digest(book)
    series = digest.tables("baseline")["series"]
    series[["p5", "p50"]] = 1.0
    assert overview.over_time(digest, Focus())[0].views[0].finding == "The fill rate stays near 100.0% throughout."
    series.loc[series.query("measure == 'fill_rate'").index[0], "p5"] = 0.1
    assert "In bad runs it falls to 10.0%" in overview.over_time(digest, Focus())[0].views[0].finding


@pytest.fixture
def unharmed():
    tables = frames(
        SHOP,
        settings="setting,value; horizon,70",
        demand="customer,product,first; C,P,0.5",
        inventory="site,product,policy,initial; DC,P,none,70",
    )
    return scenarios.stress(twin.load(tables), 2, 1, 2, shut="suppliers", workers=1)


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        ({}, "The chain rides out"),
        ({"in_doubt": True}, "but 1 of 1 is in doubt."),
        ({"time_to_survive": 3.0}, "but losing S makes some days short."),
        ({"unfilled_units": 9, "unfilled_units_low": -20, "unfilled_units_high": 38}, "No outage clearly adds"),
        ({"unfilled_units": 9, "unfilled_units_low": 8, "unfilled_units_high": 10}, "hurts most: 9 more units"),
    ],
)
def test_the_headline_of_a_stress_test_keeps_its_doubts(unharmed, changes, headline):
    unharmed.stress = unharmed.stress.assign(**changes)
    assert headline in stress.findings(dashboard.Digest(unharmed), Focus()).headline


def test_a_recovery_that_is_not_seen_stands_at_no_number_of_days(unharmed):
    outage = unharmed.stress.assign(
        time_to_survive=14, time_to_recover=np.nan, time_to_recover_high=np.nan, recovered=False
    )
    figure = figures.survival_against_recovery(pd.concat([outage, unharmed.stress], ignore_index=True))
    never_short, unrecovered = figure.data
    for axis, place in ((figure.layout.yaxis, unrecovered.y[0]), (figure.layout.xaxis, never_short.x[0])):
        assert (axis.tickvals[-1], axis.ticktext[-1]) == (place, "Not seen")
