"""The Inputs page: the model's fits, validation, input uncertainty and warm-up."""

import io

import pandas as pd
import pytest
from agreement import on_page, terminal
from support import SHOP, write
from visitor import Visitor

FITTED = SHOP | {
    "settings": "setting,value; horizon,28",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,5",
    "supply": "supplier,product,lead_time; S,P,fit(receipts.days)",
    "demand": "customer,product,quantity; C,P,resample(sales.units)",
    "receipts": "days; 1.5; 2.25; 2; 3.5; 2.75; 4; 1.75",
    "sales": "date,units; " + "; ".join(f"2026-12-{day:02},{day % 5}" for day in range(1, 32)),
}


@pytest.fixture
def user(tmp_path):
    return Visitor(write(tmp_path / "chain", FITTED), "/inputs")


def test_each_input_is_shown_over_its_data_with_its_uncertainty(user):
    assert "2 inputs of the model come from its histories" in user.text and "Q-Q plot" in user.text
    user.choose("Input", "demand.quantity = resample(sales.units): all")
    assert "Runs draw blocks" in user.text
    assert user.download("Past demand").observed.tolist() == [day % 5 for day in range(1, 32)]
    user.fill("Resamples", 8).press("Measure input uncertainty").wait()
    assert "Limited data explains" in user.text and "samples 8" in user.text


def test_the_terminal_and_the_page_agree(user, tmp_path):
    shown = on_page(user.draw())
    printed = " ".join(terminal("inputs", tmp_path / "chain").stdout.split())
    inputs = [each for each in shown.findings if " = " in each]
    assert len(inputs) == 2 and all(said in printed for said in [*shown.headlines, *inputs])
    assert all(cell in printed for cell in user.download("Input").distribution)


def test_validation_takes_uploads_with_their_own_titles_and_sheets(user):
    user.press("Validate", fails=True)
    assert "“Real KPIs”" in user.notice
    orders = pd.DataFrame({"date": pd.date_range("2027-01-04", periods=28), "customer": "C", "product": "P", "Stk": 2})
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        orders.assign(Stk=9).to_excel(writer, sheet_name="Plan", index=False)
        orders.to_excel(writer, sheet_name="Real", index=False)
    user.press("Upload", {"real.csv": "date,Absatz\n2027-01-04,14\n2027-01-11,14\n2027-01-18,14\n"})
    user.press("Upload", {"orders.xlsx": book.getvalue()}, nth=1)
    user.choose("Sheet", "Real").fill("orders.orders.quantity-column", "Stk").choose("Absatz holds", "Demand")
    user.fill("validation-replications", 40).press("Validate").wait()
    assert "The twin agrees with what happened" in user.text
    verdicts = user.download("Against what happened")
    assert verdicts[["kpi", "actual", "simulated"]].to_numpy().tolist() == [["due_units", 14, 14]]
    assert "real.csv" in verdicts.attrs["asked"] and "Real" in verdicts.attrs["asked"]


def test_a_warm_up_is_suggested_and_set(tmp_path):
    tables = {
        "settings": "setting,value; horizon,364",
        "inventory": "site,product,policy,order_up_to,initial; DC,P,base_stock,5,60",
        "demand": "customer,product,quantity; C,P,1",
    }
    user = Visitor(write(tmp_path / "chain", SHOP | tables), "/inputs")
    assert user.links("Fit an export") and not user.buttons("Measure input uncertainty")
    user.fill("warmup-replications", 5).press("Suggest a warm-up").wait()
    assert "Warm-up study of chain, baseline: 5 replications" in user.text
    user.press("Set this warm-up").press("Apply")
    # The 55 units too many last 55 days, and levels are judged by the week.
    assert user.workspace.model().network.settings.warmup == pytest.approx(55, abs=8)
    assert not user.buttons("Set this warm-up")
