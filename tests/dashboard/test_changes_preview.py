"""What the preview says of a change, against hand counts."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHOP, csv_text, frames, write
from visitor import Visitor

import twin
from dashboard.differences import compare
from dashboard.frame import Tab
from dashboard.views import changes

STOCKED = SHOP | {"stock": "site,product,quantity; DC,P,5", "products": "product,price; P,2; Q,3; R,4"}


def cells(text):
    return frames({"table": text})["table"].astype(object)


def rows(frame):
    return frame.reset_index().to_numpy().tolist()


def propose(visitor, edit):
    tab = Tab(visitor.workspace)
    tab.propose("The change", edit)
    visitor.choices |= tab.reply.choices
    return visitor.preview


def replacing(name, text):
    return lambda draft: draft.with_table(name, cells(text))


@pytest.fixture
def visitor(tmp_path):
    return Visitor(write(tmp_path, STOCKED), "/start")


def test_rows_pair_by_their_names_wherever_they_move():
    found = compare("products", cells("product,price; P,2; Q,3; R,4"), cells("product,price; N,9; R,5; Q,3"))
    assert rows(found.added) == [[2, "N", "9"]] and rows(found.removed) == [[2, "P", "2"]]
    assert rows(found.changed) == [[3, "R", "price", "4", "5"]] and found.is_reordered


def test_one_of_two_equal_rows_goes_and_a_retyped_name_is_one_changed_cell():
    found = compare("receipts", cells("po,days; a,1; b,2; b,2; c,3"), cells("po,days; x,1; b,2; c,3"))
    assert rows(found.removed) == [[4, "b", "2"]] and rows(found.changed) == [[2, "", "po", "a", "x"]]
    assert found.added.empty and not found.is_reordered


def test_rows_of_the_same_names_that_all_change_stay_in_their_places():
    old, new = (cells(f"site,product,quantity; DC,P,{units}; DC,P,{units + 1}") for units in (1, 2))
    found = compare("stock", old, new)
    assert found.changed[["old", "new"]].to_numpy().tolist() == [["1", "2"], ["2", "3"]] and not found.is_reordered


TABLES = st.lists(st.tuples(*[st.sampled_from(["", "a", "b"])] * 3), max_size=6).map(
    lambda each: pd.DataFrame(each, columns=["site", "product", "quantity"], dtype=object)
)


@settings(max_examples=60, deadline=None)
@given(TABLES, TABLES, st.sampled_from(["stock", "receipts"]))
def test_taking_back_all_that_is_listed_gives_the_old_rows(old, new, name):
    found = compare(name, old, new)
    undone = new.set_axis(new.index + 2).drop(index=found.added.index)
    for row, cell in found.changed.iterrows():
        assert undone.loc[row, cell.column] == cell.new != cell.old
        undone.loc[row, cell.column] = cell.old
    assert sorted([*undone.to_numpy().tolist(), *found.removed.to_numpy().tolist()]) == sorted(old.to_numpy().tolist())


def test_the_preview_words_lists_and_downloads_a_change_that_only_apply_makes(visitor):
    shown = propose(visitor, replacing("products", "product,price; P,2.5; R,4; N,1; M,1"))
    assert "Products: Changes price in 1 row; adds 2 rows; removes 1 row." in shown
    assert "Row Which Column Old New 2 P price 2 2.5" in shown and "fault" not in shown
    added = visitor.download("Rows added to products")
    assert added.to_numpy().tolist() == [[4, "N", 1], [5, "M", 1]] and "The change" in added.attrs["asked"]
    assert visitor.download("Rows removed from products").to_numpy().tolist() == [[3, "Q", 3]]
    assert not visitor.workspace.editor.has_changes
    assert not visitor.press("Apply").preview and visitor.workspace.editor.undo_label == "The change"


def test_a_renamed_column_changes_no_cell(visitor):
    shown = propose(visitor, replacing("products", "product,value; P,2; Q,3; R,4"))
    assert "Products: Renames the column price to value. Undo" in shown


def test_a_new_decimal_mark_changes_no_cell(tmp_path):
    (write(tmp_path, SHOP) / "products.csv").write_text("product;price\nP;2,5\nQ;1.200\n")
    plain = pd.DataFrame({"product": ["P", "Q"], "price": [2.5, 1.2]})
    shown = propose(Visitor(tmp_path, "/start"), lambda draft: draft.with_plain_table("products", plain))
    assert "Changes price in 1 row." in shown and "3 Q price 1200 1.2" in shown


def test_only_new_faults_are_told_of_though_old_ones_move(tmp_path):
    visitor = Visitor(write(tmp_path, STOCKED, products="product,price; P,2; Q,dear"), "/start")
    shown = propose(visitor, replacing("products", "product,price; N,cheap; P,2; Q,dear"))
    assert "1 new fault." in shown and "row 2, column price" in shown and "'dear'" not in shown
    assert "then has no faults" in propose(visitor, replacing("products", "product; P"))


def test_a_fault_like_an_old_one_is_new_at_its_own_row():
    old, new = (twin.Fault("lanes", row, "time", "it is blank", "Fill it") for row in (5, 2))
    assert changes.new_faults([old], [new, old]) == [new]


@pytest.mark.parametrize("text", ["name,value; horizon,20", "setting,value; horizon,20; horizon,30"])
def test_settings_with_faults_are_previewed_and_downloaded(visitor, text):
    assert "new fault" in propose(visitor, replacing("settings", text))
    assert visitor.press("Apply").fetch(visitor.links("Download workbook")[0])


def test_scenarios_are_named_and_their_lines_listed(visitor):
    propose(visitor, lambda draft: draft.with_scenarios("scenarios:\n  a: {}\n  b: {}\n"))
    visitor.press("Apply")
    shown = propose(visitor, lambda draft: draft.with_scenarios("scenarios:\n  b: {cost: {once: 1}}\n  c: {}\n"))
    assert "Adds the scenario c; changes the scenario b; removes the scenario a." in shown
    lines = visitor.download("Lines of scenarios.yaml")
    assert lines[["line", "change"]].to_numpy().tolist() == [[2, "removed"], [3, "removed"], [2, "added"], [3, "added"]]
    assert "new fault" in propose(visitor, lambda draft: draft.with_scenarios("scenarios: ["))


def test_a_huge_change_shows_its_first_rows_and_downloads_all(visitor):
    history = pd.DataFrame({"days": range(20_000)})
    shown = propose(visitor, lambda draft: draft.with_plain_table("receipts", history))
    assert "A new table of 20,000 rows." in shown and "The first 10 of 20,000 rows." in shown and len(shown) < 500
    assert visitor.download("Rows added to receipts").days.tolist() == list(range(20_000))


def test_a_change_that_another_tab_has_made_impossible_can_still_be_cancelled(tmp_path):
    visitor = Visitor(write(tmp_path, SHOP, site="name; Depot"), "/start").press("Set site aside")
    Visitor(visitor, "/start").press("Set site aside").press("Apply")
    assert "mended already" in visitor.preview and not visitor.buttons("Apply")
    assert not visitor.press("Cancel").preview


def test_another_model_is_summed_up_instead_of_compared(visitor):
    files = {"sites.csv": csv_text("site,kind; X,supplier; Y,customer"), "products.csv": "product\nP\n"}
    shown = visitor.press("Upload a model", files).preview
    assert "sites (2)" in shown and "Rows removed" not in shown
