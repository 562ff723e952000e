"""The Model page's grid in a real Chromium."""

import re

import pandas as pd
from browsing import choose, field, go, overflow, press, says, second_tab, served, settle
from playwright.sync_api import expect
from support import SHOP, write

import twin

FAULTY = re.compile(r"\bfault\b")


def row(page, number):
    return page.locator(f".ag-row[row-id$=' {number}']")


def cell(page, number, title):
    return row(page, number).locator(f"[col-id$='.{title}']")


def type_in(page, target, text):
    target.dblclick()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    settle(page)


def delete(page, number):
    row(page, number).locator("input[type=checkbox]").click()
    expect(page.locator(".ag-row-selected").first).to_be_visible()
    press(page, "Delete ticked")


def test_a_fault_is_mended_on_a_phone_and_saved_only_on_request(browser, tmp_path):
    write(tmp_path, SHOP, demand="customer,product,quantity,remark; C,P,lots,mine")
    before = (tmp_path / "demand.csv").read_text()
    with served(browser, tmp_path, width=390) as page:
        says(page, "The model has faults")
        go(page, "Model")
        expect(cell(page, 2, "quantity")).to_have_class(FAULTY)
        type_in(page, cell(page, 2, "quantity"), "2,125")
        says(page, "could be 2.125 or 2125")
        expect(cell(page, 2, "quantity")).to_have_text("lots")
        type_in(page, cell(page, 2, "quantity"), "7")
        says(page, "has no faults")
        expect(cell(page, 2, "quantity")).not_to_have_class(FAULTY)
        press(page, "Add row")
        type_in(page, cell(page, 3, "customer"), "X")
        says(page, "faults to mend")
        delete(page, 3)
        says(page, "has no faults")
        press(page, "Undo")
        expect(cell(page, 3, "customer")).to_have_text("X")
        press(page, "Redo")
        choose(page, "table", "Sites, 3 rows")
        expect(cell(page, 3, "site")).to_have_text("DC")
        assert not overflow(page) and (tmp_path / "demand.csv").read_text() == before
        press(page, "Save")
        says(page, "The previous version is in")
    assert pd.read_csv(tmp_path / "demand.csv").to_numpy().tolist() == [["C", "P", 7, "mine"]]
    assert [file.read_text() for file in tmp_path.glob("previous-versions/*/*")] == [before]


def test_typing_ticks_pastes_and_tabs_do_only_what_was_asked(browser, tmp_path):
    write(tmp_path, SHOP, products="product,price; P,1; " + "; ".join(f"Q{number},1" for number in range(250)))
    with served(browser, tmp_path, "/model?table=products") as page:
        other = second_tab(page)
        other.locator(".tables a", has_text="Sites").click()
        field(other, "find").fill("DC")
        says(other, "1 of 3 rows")
        page.bring_to_front()
        for left in (250, 249):
            delete(page, 3)
            says(page, f"{left} rows")
            expect(page.locator(".ag-row-selected")).to_have_count(0)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate("navigator.clipboard.writeText('5\\r\\n6\\r\\n')")
        cell(page, 3, "price").click()
        page.keyboard.press("ControlOrMeta+V")
        press(page, "Apply")
        expect(cell(page, 4, "price")).to_have_text("6")
        expect(cell(other, 3, "site")).to_have_text("DC")

        # Neither the cell nor the text is confirmed with Enter.
        press(page, "2")
        cell(page, 202, "price").click()
        page.keyboard.type("77", delay=100)
        page.locator(".tables a", has_text="Scenarios").click(delay=200)
        settle(page)
        page.locator("#yaml").fill("scenarios: {typed: {}}")
        type_in(other, cell(other, 3, "kind"), "Depot")
        says(page, "1 fault to mend")
        press(other, "Undo")
        says(page, "has no faults")
        other.close()
        press(page, "Save")
        says(page, "Saved.")
        page.go_back()
        expect(cell(page, 202, "price")).to_have_text("77")
        settle(page)
        asked = []
        page.on("request", lambda request: asked.append(request))
        page.wait_for_timeout(1000)
        assert not asked
    model = twin.load(tmp_path)
    products = model.tables["products"]
    assert model.scenarios[1:] == ["typed"]
    assert products[:3].to_numpy().tolist() == [["P", "1"], ["Q2", "5"], ["Q3", "6"]]
    assert (len(products), products.price[200]) == (249, "77")
