"""Undo, Redo and Save, against what is in the files."""

import shutil

import pandas as pd
import pytest
from support import SHOP, frames, write

import scenarios
import twin
from dashboard.workspace import ModelEditor, OpenModel, steps
from dashboard.workspace.root import Root

BUYING = SHOP | {"demand": "customer,product,quantity; C,P,3"}
RECEIPTS = pd.DataFrame({"days": [1.5, 2, 2.125]})


@pytest.fixture
def editor(tmp_path):
    return ModelEditor(Root(write(tmp_path, BUYING)), ".")


def step(editor, edit, label="Edit"):
    return editor.apply(label, editor.opened.edited(edit))


def order(editor, quantity):
    cells = editor.draft.table("demand").assign(quantity=quantity)
    return step(editor, lambda draft: draft.with_table("demand", cells), f"Order {quantity}")


def ordered(editor):
    return editor.draft.table("demand").quantity[0]


def saved_order(folder):
    return twin.load(folder).tables["demand"].quantity[0]


def folders(root):
    return sorted(each.name for each in root.iterdir() if each.is_dir())


def test_steps_are_undone_and_redone_in_order_and_a_new_one_ends_the_redoing(editor):
    order(editor, "4")
    order(editor, "5")
    assert not order(editor, "5")
    assert (editor.undo(), editor.undo(), ordered(editor)) == ("Order 5", "Order 4", "3")
    assert (editor.undo_label, editor.redo_label, editor.is_unsaved) == ("", "Order 4", False)
    assert (editor.redo(), ordered(editor), editor.is_unsaved) == ("Order 4", "4", True)
    order(editor, "3")
    assert not editor.is_unsaved
    with pytest.raises(twin.InputError, match="nothing to redo"):
        editor.redo()


def test_discarding_can_be_undone(editor):
    order(editor, "4")
    editor.discard()
    assert (ordered(editor), editor.is_unsaved) == ("3", False)
    editor.undo()
    assert (ordered(editor), editor.is_unsaved) == ("4", True)


def test_what_is_unsaved_is_what_differs_from_the_files_now(editor, tmp_path):
    order(editor, "4")
    editor.save()
    editor.undo()
    assert (ordered(editor), editor.opened.changed, saved_order(tmp_path)) == ("3", {"demand"}, "4")
    editor.redo()
    assert not editor.is_unsaved
    editor.undo()
    editor.save()
    assert (saved_order(tmp_path), folders(tmp_path)) == ("3", ["previous-versions"])


def test_what_a_saved_step_added_goes_again_and_is_kept(editor, tmp_path):
    step(editor, lambda draft: draft.with_plain_table("receipts", RECEIPTS).with_scenarios("scenarios: {a: {}}"))
    editor.save()
    assert pd.read_csv(tmp_path / "receipts.csv").days.tolist() == [1.5, 2, 2.125]
    editor.undo()
    editor.save()
    assert not (tmp_path / "receipts.csv").exists() and twin.load(tmp_path).scenarios == ["baseline"]
    assert {file.name for file in tmp_path.glob("previous-versions/*/*")} == {"receipts.csv", "scenarios.yaml"}


def test_a_history_copied_in_among_unsaved_edits_stays_through_save_and_undo(editor, tmp_path):
    order(editor, "4")
    revision = editor.revision
    write(tmp_path, {"receipts": "days; 1; 3"})
    assert editor.revision > revision and editor.opened.changed == {"demand"}
    editor.save()
    editor.undo()
    editor.save()
    assert editor.source == tmp_path and editor.draft.table("receipts").days.tolist() == ["1", "3"]


def test_undo_never_leads_to_writing_over_a_table_that_changed_meanwhile(editor, tmp_path):
    order(editor, "4")
    editor.save()
    write(tmp_path, {"demand": "customer,product,quantity; C,P,666"})
    editor.undo()
    assert "has changed meanwhile" in editor.save()
    assert (saved_order(tmp_path), saved_order(editor.source)) == ("666", "3")


def test_an_upload_gets_one_folder_with_its_whole_name(tmp_path):
    scenarios.export_frames(frames(BUYING), book := tmp_path / "My bakery v1.2.xlsx")
    editor = ModelEditor(Root(root := write(tmp_path / "root", {})))
    editor.apply("Upload", OpenModel.from_files({book.name: book.read_bytes()}))
    order(editor, "4")
    for action in (editor.save, editor.undo, editor.save, editor.redo, editor.save):
        action()
    assert folders(root) == ["My bakery v1.2"] and saved_order(editor.source) == "4"
    assert editor.opened.stem == "My bakery v1.2"


def test_undo_returns_to_the_unsaved_model_that_another_replaced(editor, tmp_path):
    order(editor, "4")
    write(tmp_path / "other", BUYING)
    editor.apply("Open other", OpenModel.read(Root(tmp_path), "other"))
    order(editor, "9")
    editor.save()
    editor.undo()
    editor.undo()
    assert (editor.source, ordered(editor), editor.opened.changed) == (tmp_path, "4", {"demand"})


def test_files_that_break_or_go_are_told_of_and_lose_nothing(tmp_path):
    editor = ModelEditor(Root(tmp_path), write(tmp_path / "chain", BUYING).name)
    order(editor, "4")
    (tmp_path / "chain/sites.csv").write_bytes(b"")
    assert "the file is empty" in str(editor.draft.faults[0])
    write(tmp_path / "chain", {"sites": SHOP["sites"]})
    assert not editor.draft.faults
    revision = editor.revision
    shutil.rmtree(tmp_path / "chain")
    assert editor.revision > revision
    editor.save()
    assert saved_order(editor.source) == "4"


def test_the_oldest_steps_make_room(editor, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 3)
    for quantity in "45678":
        order(editor, quantity)
    assert [each.label for each in editor.steps.done] == ["Order 6", "Order 7", "Order 8"]
    monkeypatch.setattr(steps, "MOST_CELLS", 1)
    order(editor, "9")
    assert [each.label for each in editor.steps.done] == ["Order 9"]


@pytest.mark.parametrize("name", ["", "../up", "My Sales", ".hidden"])
def test_a_new_table_needs_a_name_that_a_file_and_a_cell_can_have(editor, name):
    with pytest.raises(twin.InputError, match="can't name a table"):
        editor.draft.with_plain_table(name, RECEIPTS)
