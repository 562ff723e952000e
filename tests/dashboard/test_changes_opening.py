"""The Start page: opening, uploading, mending and downloading a model."""

import re
from urllib.parse import quote

import pytest
from support import SHOP, csv_text, workbook, write
from visitor import Visitor

import scenarios
import twin
from dashboard.pages import PAGES

BUYING = SHOP | {"demand": "customer,product,quantity; C,P,3"}
TABLES = {f"{name}.csv": csv_text(text) for name, text in BUYING.items()}
EXPORT = "Sales report\nBeleg;Datum;Menge\n1;01.02.2024;3,5\n2;02.02.2024;4\n"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "root", {})


@pytest.fixture
def visitor(root):
    return Visitor(root, "/start")


def book(folder, name, **sheets):
    return {name: workbook(folder / "book.xlsx", **sheets).read_bytes()}


def ordered(visitor):
    return visitor.workspace.editor.draft.table("demand").quantity[0]


def test_the_example_replaces_an_unsaved_model_only_when_asked_twice_and_undo_brings_it_back(visitor):
    editor = visitor.workspace.editor
    assert "upload is open, and ready to run" in visitor.press("Upload a model", TABLES).text
    assert "upload isn't saved" in visitor.press("Open the example").preview and editor.title == "upload"
    assert not visitor.press("Cancel").preview and editor.title == "upload"
    assert "example is open" in visitor.press("Open the example").press("Apply").text
    assert ordered(visitor.press("Undo")) == "3"


def test_a_discarded_upload_comes_back(visitor):
    assert "Start with a model" in visitor.press("Upload a model", TABLES).press("Discard").text
    assert ordered(visitor.press("Undo")) == "3"


def test_a_workbook_of_the_same_name_is_the_next_version_with_the_same_scenarios_and_folder(visitor, root, tmp_path):
    first = book(tmp_path, "My bakery v1.2.xlsx", **BUYING, stock="site,product,quantity; DC,P,5")
    visitor.press("Upload a model", first)
    visitor.press("Update from files", {"mine.yaml": "scenarios: {calm: {}}", "receipts.csv": "days\n1\n"})
    visitor.press("Apply").press("Save")
    second = book(tmp_path, "My bakery v1.2.xlsx", **BUYING | {"demand": "customer,product,quantity; C,P,4"})
    shown = visitor.press("Upload a model", second).preview
    assert "2 C, P quantity 3 4" in shown and "Stock: The table is removed" in shown
    visitor.press("Apply").press("Save")
    (folder,) = root.iterdir()
    saved = twin.load(folder)
    assert folder.name == "My bakery v1.2" and (folder / "receipts.csv").exists()
    assert saved.scenarios == ["baseline", "calm"] and saved.tables["demand"].quantity[0] == "4"
    assert "stock" not in saved.tables


def test_a_workbook_of_one_table_updates_only_that(visitor, tmp_path):
    visitor.press("Upload a model", TABLES)
    visitor.press("Update from files", book(tmp_path, "new.xlsx", Demand="customer,product,quantity; C,P,7"))
    assert ordered(visitor.press("Apply")) == "7" and visitor.workspace.editor.opened.changed == {"demand"}


def test_the_downloaded_workbook_has_the_models_name_and_is_the_same_model(tmp_path):
    folder = write(tmp_path / "Bäckerei v1.2", BUYING, receipts="days; 1.5; 2")
    (folder / "supply.csv").write_text("supplier;product;unit_cost;lead_time\nS;P;1,1250;empirical(receipts.days)\n")
    visitor = Visitor(folder, "/start")
    with visitor.client.get(visitor.links("Download workbook")[0]) as response:
        assert quote("Bäckerei v1.2.xlsx") in response.headers["Content-Disposition"]
        (tmp_path / "again.xlsx").write_bytes(content := response.data)
    supply = twin.load(tmp_path / "again.xlsx").network.supplies
    assert (supply.unit_cost[0], supply.lead_time[0].mean) == (1.125, 1.75)
    assert "Cells changed" not in visitor.press("Upload a model", {"Bäckerei v1.2.xlsx": content}).preview


def test_an_export_named_orders_that_lands_in_the_models_folder_is_set_aside_at_a_click(tmp_path):
    visitor = Visitor(write(tmp_path, BUYING), "/start")
    (tmp_path / "orders.csv").write_text(EXPORT)
    assert "orders.csv is read as the model's orders" in visitor.text and "comma" not in visitor.text
    for path in PAGES:
        assert not re.search("can't be shown|hold commas", Visitor(visitor, path).text), path
    assert "ready to run" in visitor.press("Set orders aside").press("Apply").text
    visitor.press("Save")
    assert "orders" not in twin.load(tmp_path).tables


def test_the_folders_models_are_listed_without_its_exports_and_results(root):
    write(root / "chain", BUYING)
    workbook(root / "bakery.xlsx", Site=SHOP["sites"])
    workbook(root / "sales.xlsx", Orders="day,units; 1,2")
    (root / "broken.xlsx").write_text("no workbook")
    scenarios.run(twin.load(root / "chain"), 1, out=root / "results")
    assert not Visitor(root / "results").workspace.editor.is_open
    visitor = Visitor(root, "/start")
    assert "2 models. bakery.xlsx Open chain Open" in visitor.text
    assert "chain Open now" in visitor.press("Open", nth=1).text and ordered(visitor) == "3"


def test_a_sales_history_is_kept_and_taken_to_the_demand_page(visitor, root):
    history = "date,product,quantity\n" + "".join(f"2024-03-{day:02},Rye,{day % 4 + 1}\n" for day in range(1, 29))
    visitor.press("Upload a sales history", {"sales.csv": history})
    assert (visitor.path, visitor.choices["demand"]) == ("/demand", ["uploads/sales.csv"])
    assert (root / "uploads/sales.csv").read_text() == history
