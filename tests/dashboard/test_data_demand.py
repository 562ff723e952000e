"""The Demand page, and the way from an empty folder to a model with fitted lead times."""

import pandas as pd
import pytest
from agreement import assert_prints, on_page, terminal
from browsing import choose, go, overflow, press, says, served, upload
from support import SHOP, write
from test_data_fit import MEANS, means, receipts
from visitor import Visitor

import twin

START = "Start a model with it"
ADD = "Add it to the open model"


def sales(**units):
    return pd.DataFrame({"date": pd.date_range("2026-11-02", periods=56), **units}).to_csv(index=False)


def demand_by_product(model):
    inputs = model.inputs()
    inputs = inputs[inputs.input.str.startswith("demand")]
    return dict(zip(inputs.group, inputs["mean"], strict=True))


def test_a_model_starts_with_the_file_whose_answer_is_shown(tmp_path):
    (tmp_path / "jam.csv").write_text(sales(Jam=3, Rum=1))
    user = Visitor(tmp_path, "/start").press("Upload a sales history", {"tea.csv": sales(Tea=8, Gin=2)})
    assert user.path == "/demand" and "2 series over 56 days" in user.text
    shown = user.href
    user.fill("File", "jam.csv")
    assert not user.buttons(START)
    user.open(shown).open("/demand?demand=jam.csv")
    assert not user.buttons(START) and "2 series" not in user.text
    user.open(shown).press(START).press("Apply")
    assert user.path == "/model"
    assert demand_by_product(user.workspace.model()) == {"Market / Tea": 8, "Market / Gin": 2}


def test_the_terminal_and_the_page_agree(tmp_path):
    user = Visitor(tmp_path, "/start").press("Upload a sales history", {"sales.csv": sales(Gin=2, Tea=8)})
    shown = on_page(user.draw())
    shown.findings.remove("A new model has one supplier and one warehouse, to build your own chain around.")
    assert_prints(terminal("demand", tmp_path / "uploads/sales.csv"), shown)
    assert shown.cells[0] == "Tea" and user.download("Patterns")["mean"].tolist() == [8, 2]


def test_a_question_is_answered_on_the_page_and_for_that_file_only(tmp_path):
    for name, cell in (("a", "1.200"), ("b", "2.500")):
        rows = [f"2027-01-{day:02}\t{cell}" for day in range(1, 21)]
        (tmp_path / f"{name}.tsv").write_text("\n".join(["date\tAbsatz\n2027-01-21\tlost", *rows]))
    user = Visitor(tmp_path, "/demand").fill("File", "a.tsv").press("Read as demand", fails=True)
    assert "could be 1.2 or 1200" in user.notice and "--" not in user.notice
    user.choose("demand.decimal", "Comma").fill("demand.quantity-column", "Absatz").press("Read as demand")
    assert all(said in user.text for said in ("quantity = Absatz", "(4.8% of the rows)", " 1,200 "))
    user.fill("File", "b.tsv").press("Read as demand", fails=True)
    assert "could be 2.5 or 2500" in user.notice
    assert not user.value("demand.quantity-column") and not user.buttons(START)


def test_a_history_joins_the_open_model_on_its_terms_and_is_saved(tmp_path):
    tables = {
        "products": "product; Tea; Jam",
        "supply": "supplier,product; S,*",
        "inventory": "site,product,policy; DC,*,on_demand",
        "demand": "customer,product,quantity,interval,patience; C,*,70,7,3",
    }
    user = Visitor(write(tmp_path / "chain", SHOP | tables), "/demand")
    user.press("Upload", {"sales.csv": sales(TEA=8, Gin=2)}).press("Read as demand").press(ADD)
    assert "the model lacks the product: Gin." in user.preview
    before = user.workspace.editor.draft
    user.press("Apply").press("Undo")
    assert not user.workspace.editor.draft.differences(before)
    user.press("Redo").press("Save")

    model = twin.load(tmp_path / "chain")
    assert demand_by_product(model) == {"C / TEA": 8}
    rows = pd.read_csv(tmp_path / "chain/demand.csv", dtype=str, keep_default_na=False)
    assert rows.to_numpy().tolist() == [["C", "*", "70", "7", "3"], ["C", "Tea", "resample(sales.quantity)", "", "3"]]


def test_only_the_series_that_nothing_supplies_are_left_out(tmp_path):
    tables = {
        "products": "product,price,shelf; P,5,yes; Q,5,yes; Box,5,no",
        "supply": "supplier,product; S,*",
        "inventory": "site,product,policy; DC,P,on_demand; DC,Q,on_demand",
        "demand": "customer,product,quantity,order,fine_share; C,shelf=yes,1,regular,0.1",
    }
    user = Visitor(write(tmp_path / "chain", SHOP | tables), "/demand")
    user.press("Upload", {"sales.csv": sales(P=8, Box=2)}).press("Read as demand").press(ADD)
    assert "nothing can supply them: C / Box." in user.preview
    assert demand_by_product(user.press("Apply").workspace.model()) == {"C / P": 8}


def test_a_history_of_other_products_is_refused(tmp_path):
    user = Visitor(write(tmp_path / "chain", SHOP), "/demand")
    user.press("Upload", {"sales.csv": sales(Rum=8, Gin=2)}).press("Read as demand").press(ADD, fails=True)
    assert "The model has none of the series" in user.notice


def test_from_an_empty_folder_and_two_exports_to_fitted_lead_times(browser, tmp_path):
    with served(browser, tmp_path, width=390) as page:
        upload(page, "Upload a sales history", {"sales.csv": sales(Tea=8, Jam=2)})
        says(page, "2 series over 56 days")
        press(page, START)
        press(page, "Apply")
        go(page, "Fit")
        upload(page, "Upload", {"receipts.csv": receipts().query("Vendor != 'Gone'").to_csv(index=False)})
        choose(page, "fit.column", "Received")
        choose(page, "fit.since", "Ordered")
        choose(page, "fit.by", "SKU")
        page.keyboard.press("Escape")
        press(page, "Fit")
        says(page, "120 values in 2 groups")
        assert overflow(page) == 0
        press(page, "Put it in the model")
        press(page, "Apply")
        press(page, "Save")
        go(page, "Inputs")
        says(page, "4 inputs of the model come from its histories")
    model = twin.load(tmp_path / "sales-chain")
    assert sorted(means(model)) == pytest.approx([MEANS.ACME, MEANS.Bolt], rel=0.01)
