"""Advice, forecasts and the MRP table, in the terminal and on their pages."""

import io
import json

import pandas as pd
import pytest
from support import SHOP, write
from typer.testing import CliRunner
from visitor import Visitor

import twin
from twin_cli import app

STORE = SHOP | {
    "settings": "setting,value; horizon,70; name,Store",
    "products": "product; =P; Q",
    "supply": "supplier,product,lead_time; S,*,3",
    "inventory": "site,product,policy,review_period,holding_cost,initial; DC,*,mrp,7,1,25",
    "demand": "customer,product,quantity,first,backorder_cost; C,*,10,0.5,100",
}
"""Each product sells 10 a day. It has 25, and needs 100 until the next review's order comes."""
WEEKS = pd.date_range(end="2026-12-28", periods=40, freq="7D")
SOLD = STORE | {
    "products": "product; P",
    "demand": "customer,product,quantity,backorder_cost; C,P,resample(sales.quantity),100",
    "sales": "date,quantity; " + "; ".join(f"{week:%Y-%m-%d},{68 + 4 * (n % 2)}" for n, week in enumerate(WEEKS)),
}


def run(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done


def test_advice_is_saved_for_an_erp_and_goes_in_the_model(tmp_path):
    folder = write(tmp_path / "store", STORE)
    printed = run("advise", folder, "-n", 2, "--out", tmp_path / "today", "--plot", tmp_path / "today.html").stdout
    assert "Place 2 purchases on 4 Jan 2027." in printed
    assert "25 on hand, for a demand of 100 until 14 Jan." in (tmp_path / "today.html").read_text(encoding="utf-8")
    saved = pd.read_csv(tmp_path / "today/advice.csv")
    assert list(saved)[:8] == ["action", "order", "origin", "destination", "product", "quantity", "date", "gain"]
    assert saved.quantity.tolist() == [75, 75] and set(saved.date) == {"2027-01-04"}
    assert not saved["product"].str.startswith("=").any()

    document = json.loads(run("advise", folder, "-n", 2, "--json", "--apply").stdout)
    assert [row["quantity"] for row in document["advice"]] == [75, 75]
    assert twin.load(folder).network.plan.quantity.tolist() == [75, 75]
    assert twin.load(folder).tables["plan"].start[0] == "2027-01-04"
    assert "The next review is on 11 Jan 2027." in run("advise", folder, "-n", 2, "--out", tmp_path / "today").stdout
    assert pd.read_csv(tmp_path / "today/advice.csv").empty


def test_the_advice_page_shows_downloads_and_applies_it(tmp_path):
    visitor = Visitor(write(tmp_path, STORE), "/advice")
    visitor.fill("Replications", 2).fill("Least fill rate", "90%").press("Advise")
    assert "fill rate 0.9" in visitor.text and "for a target of 90%" in visitor.text
    saved = pd.read_csv(io.BytesIO(visitor.fetch(visitor.links("Download for an ERP")[0])))
    assert saved.quantity.tolist() == [68, 68] and "asked" not in saved
    visitor.fill("Stock", "Q at DC")
    assert visitor.download("Q at DC")["mean"][:4].tolist() == [15, 5, -5, 53]
    visitor.press("Put it in the model").press("Apply")
    assert visitor.workspace.model().network.plan.quantity.tolist() == [68, 68]
    assert "before the model's last change" in visitor.text and not visitor.buttons("Put it in the model")


def test_a_forecast_is_saved_as_the_models_table(tmp_path):
    folder = write(tmp_path / "shop", SOLD)
    printed = run("forecast", folder, "--horizon", "20 w", "--product", "P", "--out", tmp_path / "next").stdout
    assert "1 series forecast from 2027-01-04" in printed and "P for C: Expect" in printed
    saved = pd.read_csv(tmp_path / "next/forecast.csv")
    assert list(saved) == ["customer", "product", "date", "quantity"] and len(saved) >= 20
    assert saved.quantity.tolist() == pytest.approx([70] * len(saved), abs=3)

    document = json.loads(run("forecast", folder, "--quantile", 0.98, "--backtests", 0, "--json", "--apply").stdout)
    assert document["scores"]["wape"] is None and document["forecast"][0]["p98"] > 70
    assert len(twin.load(folder).network.forecast) == len(document["forecast"])


def test_the_forecast_page_makes_the_models_table(tmp_path):
    visitor = Visitor(write(tmp_path, SOLD), "/forecast").press("Forecast")
    means = visitor.download("P for C")["mean"]
    visitor.press("Make it the model's forecast").press("Apply")
    assert visitor.workspace.model().network.forecast.quantity == pytest.approx(means.to_numpy())
    assert "No demand has a history" in Visitor(write(tmp_path / "other", STORE), "/forecast").text


def test_the_terminal_and_the_page_show_the_mrp_table(tmp_path):
    folder = write(tmp_path / "store", STORE)
    planned = twin.mrp_table(twin.load(folder), "DC", "Q")
    sentence = f"Q at DC orders {planned.planned_orders[0]:g} on 4 Jan 2027. It runs short on 6 Jan 2027."
    assert sentence in run("mrp", folder, "--product", "Q").stdout
    assert "2 of 2 stocks order on 11 Jan 2027" in run("mrp", folder, "--day", "2027-01-11", "--out", tmp_path).stdout
    assert pd.read_csv(tmp_path / "mrp.csv").day.min() == 7

    visitor = Visitor(folder, "/mrp").press("Show the plan").fill("Stock", "Q at DC")
    assert sentence in visitor.text
    assert visitor.download("Q at DC").projected_stock.tolist() == planned.projected_stock.tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("advise --target otif=0.9", "The only target here is the fill rate"),
        ("advise --site Dc2", "There is no site 'Dc2'"),
        ("advise --out advice.csv", "--out names a folder"),
        ("forecast", "No demand has a history"),
        ("forecast --quantile 95", "--quantile"),
        ("mrp --day 500", "--day"),
    ],
)
def test_bad_input_is_named(tmp_path, arguments, message):
    command, *options = arguments.split()
    assert message in run(command, write(tmp_path, STORE), *options, status=2).stderr
