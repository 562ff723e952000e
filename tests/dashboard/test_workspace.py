"""The user's files, and which results go with them."""

import time

import pandas as pd
import pytest
from support import SHOP, frames, write

import scenarios
import twin
from dashboard.workspace import Task, Workspace, scenario_file
from twin.model.outline import Written

BUYING = SHOP | {"demand": "customer,product,quantity; C,P,3"}


def edit(editor, table, column, text):
    cells = editor.draft.table(table).assign(**{column: text})
    editor.apply("Edit", editor.opened.edited(lambda draft: draft.with_table(table, cells)))


def write_scenarios(editor, text):
    editor.apply("Edit", editor.opened.edited(lambda draft: draft.with_scenarios(text)))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_saving_changes_only_the_edited_file_and_keeps_its_way_of_writing_numbers(tmp_path):
    (write(tmp_path, BUYING) / "supply.csv").write_text("supplier;product;unit_cost;capacity\nS;P;1,5;1.200\n")
    editor, before = Workspace(tmp_path).editor, contents(tmp_path)
    edit(editor, "supply", "lead_time", "2,5")
    assert contents(tmp_path) == before
    editor.save()
    supply = twin.load(tmp_path).network.supplies
    assert (supply.unit_cost[0], supply.capacity[0], supply.lead_time[0].mean) == (1.5, 1200, 2.5)
    assert {name for name, content in contents(tmp_path).items() if content != before[name]} == {"supply.csv"}


def test_a_save_that_fails_changes_nothing(tmp_path, monkeypatch):
    editor, before = Workspace(write(tmp_path, BUYING)).editor, contents(tmp_path)
    edit(editor, "supply", "lead_time", "2")
    edit(editor, "demand", "quantity", "9")

    def full(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr("shutil.copymode", full)
    with pytest.raises(OSError, match="No space"):
        editor.save()
    assert contents(tmp_path) == before and editor.is_unsaved


def test_files_edited_meanwhile_are_followed_and_never_written_over(tmp_path):
    editor = Workspace(write(tmp_path, BUYING)).editor
    write(tmp_path, {"demand": "customer,product,quantity; C,P,44"})
    assert editor.draft.table("demand").quantity[0] == "44"
    edit(editor, "demand", "quantity", "5")
    write(tmp_path, {"demand": "customer,product,quantity; C,P,666"})
    assert "has changed meanwhile" in editor.save()
    assert [twin.load(folder).tables["demand"].quantity[0] for folder in (tmp_path, editor.source)] == ["666", "5"]


def test_a_workbook_is_never_written_over(tmp_path):
    scenarios.export_frames(frames(BUYING), book := tmp_path / "chain.xlsx")
    editor, before = Workspace(book).editor, book.read_bytes()
    write_scenarios(editor, "scenarios: {dear: {cost: {per_day: 1}}}")
    editor.save()
    assert twin.load(book).scenarios == ["baseline", "dear"]
    edit(editor, "demand", "quantity", "5")
    assert "new folder chain" in editor.save()
    assert book.read_bytes() == before and twin.load(tmp_path / "chain").scenarios == ["baseline", "dear"]


def test_the_scenario_file_keeps_its_comments_and_meanings():
    text = "# Ours\nscenarios:\n  late:  # the usual\n    edits:\n      - {table: calendars, add: {calendar: x, end: 16:00, closed: no}}\n  007: {}\n"
    added = scenario_file.with_edit(text, "late", {"table": "products", "add": {"product": "007", "price": "1.50"}})
    added = scenario_file.with_terms(added, "late", [], {"once": "20"})
    model = twin.load(frames(BUYING), Written("scenarios.yaml", added)).scenario("late")
    assert "# Ours" in added and "# the usual" in added and "once: 20" in added
    assert model.tables["calendars"].end[0] == "16:00" and model.tables["products"]["product"][1] == "007"
    assert twin.load(frames(BUYING), Written("scenarios.yaml", scenario_file.without(added, "late"))).scenarios == [
        "baseline",
        "007",
    ]


def test_adding_to_a_scenario_keeps_its_costs_and_includes():
    text = "scenarios: {a: {}, b: {}, c: {include: a, cost: {once: 5, per_day: 1}}}"
    added = scenario_file.with_terms(text, "c", ["a", "b"], {"per_day": "3"})
    assert "include: [a, b], cost: {once: 5, per_day: 3}" in added


def test_another_models_results_are_not_shown_as_this_ones(tmp_path):
    scenarios.run(twin.load(frames(BUYING, sites=SHOP["sites"] + "; X,customer")), 1, out=tmp_path / "other")
    assert Workspace(write(tmp_path, BUYING)).showing() is None


def test_results_of_another_version_of_the_model_are_marked(tmp_path):
    (write(tmp_path, BUYING) / "scenarios.yaml").write_text(
        "scenarios: {a: {include: b}, b: {cost: {per_day: 1}}, c: {}}"
    )
    scenarios.compare(twin.load(tmp_path), 2, scenario="a", out=tmp_path / "out")
    workspace = Workspace(tmp_path)
    editor, run = workspace.editor, workspace.showing()
    for old, new, is_stale in (("c: {}", "d: {}", False), ("per_day: 1", "per_day: 2", True)):
        write_scenarios(editor, editor.draft.scenarios.replace(old, new))
        assert workspace.is_stale(run) == is_stale
    editor.discard()
    edit(editor, "demand", "quantity", "5")
    assert workspace.is_stale(workspace.showing())


def finish(workspace, request):
    workspace.start(request)
    while workspace.process.is_running:
        time.sleep(0.05)
    return workspace.process


def test_a_job_runs_the_unsaved_model_and_no_code_from_its_folder(tmp_path, monkeypatch):
    (write(tmp_path, BUYING) / "pandas.py").write_text("raise SystemExit(7)")
    monkeypatch.chdir(tmp_path)
    workspace = Workspace(tmp_path)
    edit(workspace.editor, "demand", "quantity", "5")
    assert not finish(workspace, Task("The run", "run", {"replications": 2})).error
    run = workspace.showing()
    assert pd.read_parquet(tmp_path / run.name / "kpis.parquet").ordered_units.tolist() == [
        95,
        95,
    ] and not workspace.is_stale(run)
    assert "more than 0" in finish(workspace, Task("The test", "stress", {"duration": 0})).error
