"""Exports of orders, sales and stock movements give the demand that they mean, or a question."""

import re

import numpy as np
import pandas as pd
import pytest
from support import SHOP, frames

import twin

DAYS = pd.date_range("2026-03-02", periods=20)
STEADY = pd.DataFrame({"date": DAYS, "product": "A", "quantity": 10})
TWO = pd.DataFrame(
    {
        "date": DAYS.repeat(2),
        "product": ["A", "B"] * 20,
        "quantity": [10, 4] * 20,
        "price": 50,
        "sales": [500, 200] * 20,
    }
)


def means(source, **options):
    history = twin.read_demand(source, **options)
    return dict(zip(history.labels.tolist(), np.nanmean(history.units, axis=0).tolist(), strict=True))


def with_rows(*rows):
    return pd.concat([STEADY, pd.DataFrame([(DAYS[day], "A", units) for day, units in rows], columns=STEADY.columns)])


@pytest.mark.parametrize(
    "titles",
    [
        "ORDERDATE PRODUCTCODE QUANTITYORDERED PRICEEACH SALES",
        "InvoiceDate StockCode Quantity UnitPrice Amount",
        "day item_no units_sold units_in_stock demand_value",
    ],
)
def test_money_is_never_the_quantity(titles):
    assert means(TWO.set_axis(titles.split(), axis=1)) == {"A": 10, "B": 4}


@pytest.mark.parametrize(
    ("table", "question", "answer"),
    [
        (TWO.rename(columns={"quantity": "n"}), "plainly the quantity", {"quantity": "n"}),
        (
            TWO.rename(columns={"product": "Bezeichnung"}),
            "the product could be Bezeichnung",
            {"columns": {"Product": "Bezeichnung"}},
        ),
        (
            TWO.set_axis(["Datum", "Artikel", "Anzahl", "Preis", "Umsatz"], axis=1),
            "plainly the quantity",
            {"columns": {"product": "Artikel", "quantity": "Anzahl"}},
        ),
        (TWO.assign(n=TWO.quantity, quantity="$500"), "this is money", {"quantity": "n"}),
        (pd.DataFrame({"date": DAYS, "A": 10, "B": 4, "Revenue": 700}), "pass over Revenue", {"skip": ["Revenue"]}),
    ],
)
def test_where_a_guess_could_be_wrong_it_asks(table, question, answer):
    with pytest.raises(twin.InputError, match=question):
        twin.read_demand(table)
    assert means(table, **answer) == {"A": 10, "B": 4}


@pytest.mark.parametrize(
    ("rows", "extra", "reason"),
    [
        ([(8, 5000), (8, -5000)], 0, "reversal"),
        ([(3, 5000), (15, -5000)], 0, "reversal"),
        ([(8, 5000), (9, -4980)], 20, "reduced"),
        ([(8, -3)], 0, "return"),
    ],
)
def test_a_negative_row_undoes_its_order_or_is_a_return(rows, extra, reason):
    history = twin.read_demand(with_rows(*rows))
    assert history.units.sum() == 200 + extra and reason in next(iter(history.left_out))


def test_a_cancelled_order_is_no_demand_and_its_share_is_told():
    history = twin.read_demand(with_rows((8, 800)).assign(Status=["Shipped"] * 20 + ["CANCELLED"]))
    assert history.units.sum() == 200
    assert list(history.left_out.shares.values()) == [{"rows": 1 / 21, "units": 0.8}]


def test_a_ledger_of_movements(tmp_path):
    issues = [f"000123;{day:%d.%m.%Y};601;1.200,000-" for day in DAYS]
    rows = ["Material;Posting Date;Movement Type;Quantity", *issues, "000123;06.03.2026;101;12.000,000"]
    (file := tmp_path / "moves.csv").write_text("\n".join(rows))
    assert means(file) == {"000123": 1200}
    lot_for_lot = pd.concat([STEADY.assign(quantity=-10), STEADY])
    with pytest.raises(twin.InputError, match="sign='positive' or sign='negative'"):
        twin.read_demand(lot_for_lot)
    assert means(lot_for_lot, sign="negative") == {"A": 10}


@pytest.mark.parametrize(
    ("sales", "by_option", "in_model"),
    [
        (STEADY.rename(columns={"date": "sent"}).assign(paid=DAYS), "Name it with `date`.", "Call that column date."),
        (STEADY.assign(date="soon").rename(columns={"date": "x"}), "Name it with `date`.", "Call that column date."),
        (
            pd.concat([STEADY.assign(quantity=-10), STEADY]),
            "with sign='positive' or sign='negative'.",
            "Keep only the rows that are demand.",
        ),
    ],
)
def test_a_history_inside_a_model_is_offered_no_option(sales, by_option, in_model):
    with pytest.raises(twin.InputError, match=re.escape(by_option) + "$"):
        twin.read_demand(sales)
    tables = frames(SHOP | {"demand": "customer,product,quantity; C,P,resample(sales.quantity)"})
    with pytest.raises(twin.ModelError, match=re.escape(in_model) + "$"):
        twin.load(tables | {"sales": sales.assign(product="P")})


def test_most_units_without_a_date_is_no_answer():
    with pytest.raises(
        twin.InputError, match=r"most of the units.*date is blank \(4\.8% of the rows, 96\.2% of the units\)"
    ):
        twin.read_demand(pd.concat([STEADY, pd.DataFrame({"product": ["A"], "quantity": 5000})]))


def test_a_till_has_a_row_for_each_unit_and_no_header(tmp_path):
    rows = [f"{day:%Y-%m-%d},09:00:00,{number},Bun" for number, day in enumerate(DAYS.repeat(2))]
    (file := tmp_path / "till.csv").write_text("\n".join(rows))
    with pytest.raises(twin.InputError, match=r"no header.*count=True"):
        twin.read_demand(file)
    assert means(file, date="A", product="D", count=True) == {"Bun": 2}
    with pytest.raises(twin.InputError, match="count=True"):
        twin.read_demand({"date": DAYS.repeat(2), "receipt": range(40)})


QUARTERS = pd.date_range("2023-01-01", periods=12, freq="QS")


@pytest.mark.parametrize(
    "dates",
    [
        {"date": QUARTERS},
        {"date": QUARTERS + pd.offsets.QuarterEnd()},
        {"quarter": QUARTERS.to_period("Q").astype(str)},
        {"Year": QUARTERS.year, "Quarter": QUARTERS.quarter},
        {"Year": QUARTERS.year, "Qtr": [f"Q{each}" for each in QUARTERS.quarter]},
    ],
)
def test_quarters_are_spread_over_their_months(dates):
    history = twin.read_demand(pd.DataFrame(dates | {"quantity": 900}))
    assert history.units.ravel().tolist() == [300] * 36 and history.end == pd.Timestamp("2026-01-01")
    assert history.summary().pattern.tolist() == ["smooth"]
    assert twin.load(twin.starter_tables(history)).inputs()["mean"].tolist() == [300]


MONTHS = pd.date_range("2025-01-01", periods=24, freq="MS")
WEEKS = pd.date_range("2025-12-29", periods=60, freq="7D")


@pytest.mark.parametrize(
    ("dates", "starts"),
    [
        ({"year": MONTHS.year, "month": MONTHS.month}, MONTHS),
        ({"Month": MONTHS.strftime("%B"), "Year": MONTHS.year}, MONTHS),
        ({"period": MONTHS.strftime("%Y%m")}, MONTHS),
        ({"year": WEEKS.strftime("%G"), "week": WEEKS.strftime("%V")}, WEEKS),
        ({"period": WEEKS.strftime("%G-%V")}, WEEKS),
        ({"x": WEEKS.strftime("%G-W%V")}, WEEKS),
        ({"year": DAYS.year, "month": DAYS.month, "day": DAYS.day}, DAYS),
    ],
)
def test_periods_in_any_usual_spelling(dates, starts):
    history = twin.read_demand(pd.DataFrame(dates | {"quantity": 7}))
    assert history.days.tolist() == (starts - pd.Timestamp(0)).days.tolist() and (history.units == 7).all()


def test_the_last_of_a_steady_rhythm_stands_for_as_long_as_the_others():
    assert means({"date": WEEKS[::4], "quantity": 100}) == {"the series": 25}


def test_a_wide_files_totals_go_and_its_names_stay():
    wide = pd.DataFrame({"date": DAYS, "A": 10, "Paste Total": 4, "B": 3, "Total units": 17})
    assert means(wide) == {"A": 10, "B": 3, "Paste Total": 4}
    across = wide.set_index("date").T.rename_axis("item").rename(columns=lambda day: f"{day:%Y-%m-%d}")
    assert means(across) == {"A": 10, "B": 3, "Paste Total": 4}
    measures = pd.concat([across[:1].assign(measure="sales"), across[:1].assign(measure="forecast")]).set_index(
        "measure", append=True
    )
    with pytest.raises(twin.InputError, match=re.escape("several rows, which differ in measure")):
        twin.read_demand(measures)


@pytest.mark.parametrize("cell", ["", "#N/A"])
def test_a_quantity_that_is_missing_is_told_and_is_no_zero(cell):
    history = twin.read_demand(STEADY.assign(quantity=[*[10] * 9, cell, *[10] * 10]))
    assert np.nanmean(history.units) == 10 and len(history.left_out) + len(history.notes) == 1


@pytest.mark.parametrize(
    ("title", "usual", "odd"),
    [("Cancelled", "N", "Y"), ("Order Status", "Shipped", "CANCELLED BY CUSTOMER"), ("Type", "Sale", "Return")],
)
def test_a_row_that_says_that_it_is_no_sale_is_none(title, usual, odd):
    assert means(with_rows((8, 100)).assign(**{title: [usual] * 20 + [odd]})) == {"A": 10}


def test_cases_are_not_added_to_units():
    with pytest.raises(twin.InputError, match="A is counted in EA and CS"):
        twin.read_demand(with_rows((8, 1)).assign(UoM=["EA"] * 20 + ["CS"]))


def test_a_pivot_tables_subtotals_count_once():
    months = ["Jan 25", "Feb 25", "Mrz 25", "Q1 2025", "Apr 25", "Mai 25", "Jun 25", "Q2 2025", "Jul 25", "Aug 25"]
    sizes = {"Acme": 3, "A": 1, "B": 2, "Bolt": 9, "A ": 4, "B ": 5, "Grand Total": 12}
    rows = [[name, *(size * (3 if "Q" in month else 1) for month in months)] for name, size in sizes.items()]
    pivot = pd.DataFrame(rows, columns=["Row Labels", *months])
    assert means(pivot) == {"A": 5, "B": 7}
    with pytest.raises(twin.InputError, match="column Mag 25: this title stands among dates"):
        twin.read_demand(pivot.rename(columns={"Mai 25": "Mag 25"}))


def test_a_sold_to_party_is_a_customer_and_closed_weekends_are_no_gaps():
    days = pd.bdate_range("2026-01-05", periods=40)
    rows = pd.DataFrame({"date": days.repeat(2), "Sold-to party": ["A", "B"] * 40, "Material": "P", "Qty": 5})
    summary = twin.read_demand(rows).summary()
    assert summary.customer.tolist() == ["A", "B"] and summary.pattern.tolist() == ["smooth", "smooth"]
