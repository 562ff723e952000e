"""Uploads and the preview, in Chromium.

The workbooks in libreoffice/ were saved by LibreOffice, with `soffice --headless --convert-to`. Their sites are on a
sheet called Site, under a title; a remark stands beside the products; and the price (2 x 1.25) and the daily
demand (1 + 2) are formulas.
"""

from pathlib import Path

import pytest
from browsing import button, overflow, press, says, served, settle, upload
from playwright.sync_api import expect
from support import SHOP, workbook, write

import twin

SAVED_BY_LIBREOFFICE = Path(__file__).with_name("libreoffice")


def book(folder, price):
    return workbook(folder / "book.xlsx", **SHOP | {"products": f"product,price; P,{price}"}).read_bytes()


@pytest.mark.parametrize("name", ["bakery.xlsx", "bakery.ods"])
def test_a_workbook_saved_by_libreoffice_is_uploaded_mended_and_saved(browser, tmp_path, name):
    with served(browser, tmp_path) as page:
        upload(page, "Upload a model", {name: (SAVED_BY_LIBREOFFICE / name).read_bytes()})
        for repair in ("Use site as sites", "Move the remarks in products to notes"):
            press(page, repair)
            press(page, "Apply")
        says(page, "bakery is open, and ready to run")
        press(page, "Save")
    model = twin.load(tmp_path / "bakery")
    assert model.tables["sites"].site.tolist() == ["Mill", "Bäckerei", "Café"]
    # An order of 3 at 2.50 on each day but the first.
    assert twin.Simulation(model).run().kpis["revenue"] == 19 * 3 * 2.5
    assert "ask Ann" in (tmp_path / "bakery/notes.csv").read_text("utf-8")


def test_each_upload_is_sent_once_and_one_that_is_cancelled_never_comes_back(browser, tmp_path):
    root = write(tmp_path / "root", {})
    with served(browser, root, width=390) as page:
        actions = []
        page.on("request", lambda asked: asked.url.endswith("/action") and actions.append(asked))
        dialog = page.get_by_role("dialog")
        upload(page, "Upload a model", {"My bakery v1.2.xlsx": book(tmp_path, 1)})
        upload(page, "Upload a model", {"other.xlsx": book(tmp_path, 2)})
        expect(dialog).to_contain_text("My bakery v1.2 isn't saved")
        expect(button(page, "Apply")).to_be_in_viewport(ratio=1)
        assert overflow(page) == 0
        page.keyboard.press("Escape")
        expect(dialog).to_have_count(0)
        press(page, "Save")
        upload(page, "Upload a model", {"My bakery v1.2.xlsx": book(tmp_path, 3)})
        expect(dialog).to_contain_text("Changes price in 1 row")
        press(page, "Apply")
        press(page, "Save")
        page.wait_for_timeout(500)
        settle(page)
        expect(page.locator(".model-name")).to_have_text("My bakery v1.2")
        # Three uploads, Escape, Apply and two Saves.
        assert len(actions) == 7
    (folder,) = root.iterdir()
    assert folder.name == "My bakery v1.2" and twin.load(folder).tables["products"].price[0] == "3"


def test_a_broken_upload_names_the_cause(browser, tmp_path, monkeypatch):
    monkeypatch.setattr("dashboard.frame.status.MAX_REQUEST", 2_000_000)
    with served(browser, tmp_path) as page:
        for files, cause in (
            ({"chain.xlsx": b"not a workbook"}, "chain.xlsx: the workbook can't be read"),
            ({"plan.py": b"print(1)"}, "plan.py is not a workbook"),
            ({"huge.xlsx": bytes(3_000_000)}, "an upload may have 2 MB"),
            ({"sites.csv": b"site,kind\nS,suplier\n", "products.csv": b"product\nP\n"}, "upload is open, and has"),
        ):
            upload(page, "Upload a model", files)
            says(page, cause)
        page.get_by_role("link", name="See the faults").click()
        says(page, "Did you mean 'supplier'")
        expect(page.locator(".ag-cell.fault[col-id='sites.kind']")).to_have_text("suplier")
    assert not list(tmp_path.iterdir())
