"""The Model page: each edit is a step, and a tab acts on what it shows."""

import io
import json

import pandas as pd
import pytest
from support import SHOP, write
from visitor import Visitor, components

import twin

PRODUCTS = "product,price; P,1; " + "; ".join(f"Q{number},{number}" for number in range(450))
GERMAN = "date;customer;product;quantity\n25.01.2027;C;P;2,5\n02.02.2027;C;P;1.200\n"


def visit(folder, query="", **tables):
    write(folder, SHOP, **tables)
    return Visitor(folder, f"/model?{query}")


def grid(visitor):
    """What assets/grid.js is given."""
    return next(each["data"] for each in components(visitor.draw()) if each.get("id") == "grid-rows")


def rows(visitor):
    """The cells on show, by the number of their row and their column."""
    shown = grid(visitor)
    titles = [column["title"] for column in shown["columns"]]
    return {
        number: dict(zip(titles, cells, strict=True))
        for number, cells in zip(shown["numbers"], shown["cells"], strict=True)
    }


def column(visitor, title):
    return [cells[title] for cells in rows(visitor).values()]


def edit(visitor, action, numbers, *more, fails=False):
    """Sends an edit of those rows as the tab last drew them."""
    shown = grid(visitor)
    seen = {number: rows(visitor)[number] for number in numbers}
    return visitor.act(shown["actions"][action], shown["table"], seen, *more, fails=fails)


def paste(visitor, number, title, text, fails=False):
    titles = list(rows(visitor)[number])
    return edit(visitor, "paste", [number], titles[titles.index(title) :], text, fails=fails)


def quantities(visitor):
    return visitor.workspace.model().tables["orders"].quantity.astype(float).tolist()


def test_cells_and_rows_are_undone_and_redone_one_by_one(tmp_path):
    visitor = visit(tmp_path, "table=products", products="product,price; P,1; Q,2; R,3")
    edit(visitor, "type", [2], "price", "9")
    edit(visitor, "delete", [3])
    visitor.press("Add row")
    states = [["1", "2", "3"], ["9", "2", "3"], ["9", "3"], ["9", "3", ""]]
    assert column(visitor, "price") == states[-1] and grid(visitor)["focus"]["row"] == 4
    assert [column(visitor.press("Undo"), "price") for _ in range(3)] == states[-2::-1]
    assert [column(visitor.press("Redo"), "price") for _ in range(3)] == states[1:]
    visitor.press("Save")
    assert twin.load(tmp_path).tables["products"].to_numpy().tolist() == [["P", "9"], ["R", "3"]]


def test_many_rows_are_deleted_only_after_a_preview(tmp_path):
    visitor = visit(tmp_path, "table=products", products=PRODUCTS)
    assert edit(visitor, "delete", [], fails=True).notice == "Tick the rows to delete first."
    edit(visitor, "delete", range(3, 23))
    assert "Delete 20 rows of products" in visitor.preview and grid(visitor)["length"] == 451
    assert column(visitor.press("Apply"), "product")[:2] == ["P", "Q20"]


def test_the_table_search_and_page_are_in_the_address(tmp_path):
    visitor = visit(tmp_path, products=PRODUCTS).follow("Products 451").fill("page", 3)
    assert list(rows(Visitor(visitor, visitor.href))) == list(range(402, 453))
    visitor.fill("find", "q44")
    found = ["Q44", *(f"Q44{digit}" for digit in range(10))]
    assert column(Visitor(visitor, visitor.href), "product") == found
    assert "11 of 451 rows with “q44”" in visitor.text
    assert visitor.download("Products")["product"].tolist() == found
    assert column(visitor.follow("Sites 3"), "site") == ["S", "DC", "C"]


def test_two_tabs_each_act_on_their_own_table(tmp_path):
    first = visit(tmp_path, "table=products")
    second = Visitor(first, "/model?table=sites").fill("find", "DC")
    assert column(second, "site") == ["DC"]
    first.press("Add row")
    assert column(first, "product") == ["P", ""] and grid(second)["length"] == 3
    assert column(first.fill("find", "P"), "product") == ["P"] and column(second, "site") == ["DC"]


@pytest.mark.parametrize("call", [("type", "price", "9"), ("delete",), ("paste", ["price"], "9")])
def test_an_edit_of_a_row_that_another_tab_has_moved_is_refused(tmp_path, call):
    first = visit(tmp_path, "table=products", products="product,price; P,1; Q,2; R,3")
    action, seen = grid(first)["actions"][call[0]], {3: rows(first)[3]}
    edit(Visitor(first, first.href), "delete", [3])
    first.act(action, "products", seen, *call[1:], fails=True)
    assert "Row 3 of products has changed meanwhile" in first.notice and column(first, "price") == ["1", "3"]


def test_a_point_typed_among_decimal_commas_is_never_a_thousands_mark(tmp_path):
    (tmp_path / "orders.csv").write_text(GERMAN)
    visitor = visit(tmp_path, "table=orders", settings="setting,value; horizon,90")
    edit(visitor, "type", [3], "quantity", "2.125", fails=True)
    assert "write 2,125 or 2125" in visitor.notice and quantities(visitor) == [2.5, 1200]
    edit(visitor, "type", [3], "quantity", "2,125")
    assert quantities(visitor) == [2.5, 2.125] == visitor.download("Orders").quantity.tolist()


def test_the_user_is_told_when_an_edit_respells_other_cells(tmp_path):
    (tmp_path / "orders.csv").write_text(GERMAN.replace("02.02", "02.03"))
    visitor = visit(tmp_path, "table=orders", settings="setting,value; horizon,90")
    assert edit(visitor, "type", [2], "date", "26.01.2027").notice == ""
    edit(visitor, "type", [2], "date", "2027-02-01")
    assert column(visitor, "date") == ["2027-02-01", "2027-03-02"]
    assert visitor.notice == "To keep their meaning, other cells are now spelt differently, under date."


def test_a_paste_asks_for_its_decimal_mark_in_a_field(tmp_path):
    (tmp_path / "orders.csv").write_text(GERMAN)
    visitor = visit(tmp_path, "table=orders", settings="setting,value; horizon,90")
    paste(visitor, 3, "quantity", "2.125\r\n", fails=True)
    assert "Decimal mark" in visitor.notice and "--" not in visitor.notice
    paste(visitor.choose("Decimal mark", "Point"), 3, "quantity", "2.125\r\n").press("Apply")
    assert quantities(visitor) == [2.5, 2.125]


def test_a_paste_is_one_step_over_the_rows_on_show(tmp_path):
    visitor = visit(tmp_path, "table=products&find=Q", products="product,price; Q1,1; P,2; Q2,3")
    paste(visitor, 2, "product", "Q1\t10\nQ2\t30\nQ3\t50\n")
    assert "Paste 3 rows in products" in visitor.preview and column(visitor, "price") == ["1", "3"]
    visitor.press("Apply").fill("find", "")
    assert column(visitor, "price") == ["10", "2", "30", "50"]
    assert column(visitor.press("Undo"), "price") == ["1", "2", "3"]
    last = list(rows(visitor)[2])[-1]
    assert "Paste it further left" in paste(visitor, 2, last, "1\t2", fails=True).notice


def test_pasted_headings_say_where_the_columns_go(tmp_path):
    visitor = visit(tmp_path, "table=products", products="product,price; P,1").follow("Paste rows")
    visitor.fill("Rows to add", "Price\tProduct\n5\tQ\n").press("Add the rows").press("Apply")
    assert (column(visitor, "product"), column(visitor, "price")) == (["P", "Q"], ["1", "5"])


def test_qty_stays_a_fault_until_it_is_renamed(tmp_path):
    tables = {
        "products": "product; P; Q",
        "supply": "supplier,product; S,*",
        "inventory": "site,product,policy; DC,*,on_demand",
    }
    visitor = visit(tmp_path, demand="customer,product,Qty; C,P,5; C,Q,6", **tables)
    edit(visitor, "type", [2], "quantity", "7")
    assert "has 1 fault to mend" in visitor.text
    visitor.press("Save")
    with pytest.raises(twin.ModelError, match=r"(?i)column qty: this column is unknown\. If it is quantity"):
        twin.load(tmp_path)
    assert [(mark["row"], mark["title"]) for mark in grid(visitor)["marks"] if mark["kind"] == "fault"] == [
        (None, "qty")
    ]
    visitor.press("Rename qty to quantity")
    assert "In 1 row the two columns differ, first in row 2" in visitor.preview
    assert "has no faults" in visitor.press("Apply").text
    assert column(visitor.follow("Demand 2"), "quantity") == ["7", "6"]
    assert column(visitor.press("Undo"), "qty") == ["5", "6"]


def test_columns_are_added_renamed_and_removed(tmp_path):
    def titles():
        return list(visitor.workspace.editor.draft.sheets["sites"].cells)

    visitor = visit(tmp_path, "table=sites", sites="site,kind; S,supplier; DC,warehouse; C,customer")
    visitor.follow("Columns").fill("New column", "Sales area").press("Add column")
    edit(visitor, "type", [4], "sales_area", "north")
    visitor.follow("Columns").fill("Column", "sales_area").fill("New name", "area").press("Rename").press("Apply")
    assert titles() == ["site", "kind", "area"] and column(visitor, "area") == ["", "", "north"]
    visitor.follow("Columns").fill("Column", "area").press("Remove column").press("Apply")
    assert titles() == ["site", "kind"]


def test_a_fault_is_marked_at_its_cell_and_opens_its_page(tmp_path):
    visitor = visit(tmp_path, products=PRODUCTS.replace("Q300,300", "Q300,dear"))
    (fault,) = visitor.workspace.editor.draft.faults
    for tab in (visitor, Visitor(visitor, "/model?table=sites&find=DC").follow(str(fault))):
        assert rows(tab)[303]["price"] == "dear" and grid(tab)["focus"]["row"] == 303
        assert [(mark["row"], mark["title"]) for mark in grid(tab)["marks"] if mark["kind"] == "fault"] == [
            (303, "price")
        ]


def test_a_history_is_added_drawn_from_saved_replaced_and_removed(tmp_path):
    def lead_time():
        return twin.load(tmp_path).network.supplies.lead_time[0].mean

    visitor = visit(tmp_path, supply="supplier,product,lead_time; S,P,1").follow("Add a history")
    visitor.press("Upload a history", {"Past receipts.csv": "Vendor;Days\nA;2,5\nB;3,5\n"}).press("Apply")
    assert column(visitor, "Days") == ["2,5", "3,5"] and "No cell draws from this yet" in visitor.text
    edit(visitor.follow("Supply 1"), "type", [2], "lead_time", "empirical(past_receipts.Days)").press("Save")
    assert lead_time() == pytest.approx(3)
    visitor.follow("past_receipts 2").press("Replace from a file", {"new.csv": "Days\n4.5\n5.5\n"})
    visitor.press("Apply").press("Save")
    assert lead_time() == pytest.approx(5)
    assert "1 new fault" in visitor.press("Remove history").preview
    assert grid(visitor.press("Apply"))["table"] == "supply"
    assert "has no faults" in visitor.press("Undo").text


def test_a_history_takes_no_tables_place_and_may_be_any_sheet(tmp_path):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"units": [1.125, 3]}).to_excel(writer, sheet_name="Orders", index=False)
        pd.DataFrame({"days": [2]}).to_excel(writer, sheet_name="Trips", index=False)
    visitor = visit(tmp_path).follow("Add a history")
    assert "isn't a table" in visitor.press("Upload a history", {"a.pdf": "x"}, fails=True).notice
    visitor.press("Upload a history", {"erp.xlsx": book.getvalue()}).press("Apply")
    assert visitor.links("trips 1") and visitor.download("history_of_orders").units.tolist() == [1.125, 3]


def test_a_cell_with_two_readings_is_settled_by_a_button(tmp_path):
    (tmp_path / "orders.csv").write_text("date;customer;product;quantity\n02/03/2027;C;P;1\n")
    visitor = visit(tmp_path, settings="setting,value; horizon,90")
    visitor.press("Day first").press("Apply")
    assert column(visitor.follow("Orders 1"), "date") == ["2027-03-02"] and "has no faults" in visitor.text


def test_scenarios_are_edited_as_text_and_never_over_anothers_unasked(tmp_path):
    def field():
        found = next(each for each in components(visitor.draw()) if each.get("id") == "yaml-text")
        return found["data"]["action"], found["data"]["text"]

    visitor = visit(tmp_path).follow("Scenarios")
    drawn = field()
    visitor.act(*drawn, json.dumps({"scenarios": {"one": {}}}))
    assert visitor.press("Check every scenario").notice == "The scenarios have no faults."
    visitor.act(*drawn, json.dumps({"scenarios": {"two": {}}}))
    assert "has changed meanwhile" in visitor.preview and visitor.workspace.model().scenarios[1:] == ["one"]
    visitor.press("Cancel").act(*field(), "scenarios:\n  one: [")
    assert "has 1 fault to mend" in visitor.text
    assert visitor.press("Undo").workspace.model().scenarios[1:] == ["one"]


def test_an_empty_folder_offers_the_ways_to_open_a_model(tmp_path):
    visitor = Visitor(tmp_path, "/model")
    assert "Open a model." in visitor.text and "can't be shown" not in visitor.text
    assert grid(visitor.press("Open the example"))["table"] == "sites"


def test_the_start_page_opens_the_importer(tmp_path):
    visitor = Visitor(tmp_path, "/start")
    assert "importer is open" in visitor.press("Open the importer").text
    assert "has 5 scenarios" in visitor.open("/scenarios").text


def test_a_renamed_site_is_renamed_wherever_it_is_named_in_one_step(tmp_path):
    tables = {
        "supply": "supplier,product,lead_time; S,P,fit(receipts.days)",
        "receipts": "Vendor no,remark,days; S,S,2; S,,3; S,,4",
        "disruptions": "disruption,target,start; a,S,5; b,S > DC,6; c,DC,7",
    }
    tmp_path.joinpath("scenarios.yaml").write_text(
        "scenarios:\n  S:  # ours\n    edits: [{table: supply, where: {supplier: S}, set: {unit_cost: 2}}]\n"
    )
    visitor = edit(visit(tmp_path, "table=sites", **tables), "type", [2], "site", "Acme")
    assert visitor.notice == "S is renamed in disruptions, lanes, receipts, scenarios.yaml, supply too."
    draft = visitor.workspace.editor.draft
    assert draft.table("disruptions").target.tolist() == ["Acme", "Acme>DC", "DC"]
    assert draft.table("receipts").iloc[0].tolist() == ["Acme", "S", "2"]
    assert "S:  # ours" in draft.scenarios and draft.model.scenario("S").network.supplies.unit_cost.tolist() == [2]
    assert not visitor.press("Undo").workspace.editor.is_unsaved


def test_a_name_that_another_row_has_is_carried_nowhere(tmp_path):
    visitor = edit(visit(tmp_path, "table=sites"), "type", [2], "site", "DC")
    assert visitor.workspace.editor.opened.changed == {"sites"}


def test_an_unnamed_models_results_outlast_a_change_of_its_products(tmp_path):
    visitor = visit(tmp_path, demand="customer,product; C,P").open("/")
    visitor.fill("Replications", 2).press("Run").wait()
    other = edit(Visitor(visitor, "/model?table=products"), "type", [2], "price", "3")
    assert "aren't for the open model as it is now" in other.open("/").text
