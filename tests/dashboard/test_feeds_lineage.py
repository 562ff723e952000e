"""Lineage calls nothing up to date while a fault, a failure or an edit says otherwise."""

import json

import pytest
from agreement import assert_prints, on_page, terminal
from support import SHOP, write
from typer.testing import CliRunner
from visitor import Visitor

import scenarios
import twin
from twin_cli import app

STEP = {"name": "pick", "filter": {"quantity": "> 1"}, "inputs": {"a": "../demand.csv"}, "outputs": {"b": "out/b.csv"}}


@pytest.fixture
def chain(tmp_path):
    chain = write(tmp_path / "chain", SHOP, demand="customer,product,quantity; C,P,2")
    (chain / "flow").mkdir()
    (chain / "flow/flow.yaml").write_text(json.dumps([STEP]))
    return chain


def type_quantity(visitor, text):
    editor = visitor.workspace.editor
    cells = editor.draft.table("demand").assign(quantity=text)
    editor.apply("Edit", editor.opened.edited(lambda draft: draft.with_table("demand", cells)))


def test_a_fault_or_an_edit_in_a_cell_makes_steps_and_results_stale(chain):
    scenarios.run(twin.load(chain), replications=1, out=chain / "results")
    visitor = Visitor(chain, "/lineage").press("Run the flow")
    assert "Every step and result is up to date." in visitor.text
    assert "This run" in visitor.text

    type_quantity(visitor, "lots")
    assert "This run" not in visitor.text
    assert "The open model has a fault. The step pick is stale: ../demand.csv has edits" in visitor.text
    assert "'lots'" in visitor.text
    assert visitor.download("Results").because.tolist() == ["the open model has a fault"]
    assert "Save or discard" in visitor.press("Run the flow", fails=True).notice

    type_quantity(visitor, "3")
    assert "The results are stale: the open model differs in demand." in visitor.text
    visitor.press("Undo").press("Undo")
    assert "Every step and result is up to date." in visitor.text


def test_the_page_and_the_terminal_agree(chain):
    visitor = Visitor(chain, "/lineage")
    links = visitor.download("What feeds what")
    assert links.set_index("link").path.to_dict() == {"reads": "demand.csv", "writes": "flow/out/b.csv"}
    shown = on_page(visitor.draw())
    shown.cells = [cell.replace("flow/", "") for cell in shown.cells]
    assert_prints(terminal("flow", chain / "flow/flow.yaml", "--status"), shown)


def test_a_failed_flow_is_told_in_every_tab_as_in_the_terminal(chain):
    visitor = Visitor(chain, "/lineage").press("Run the flow")
    other = Visitor(visitor, "/lineage")
    assert "Every step is up to date." in other.text
    shown = on_page(other.draw())
    shown.cells = [cell.replace("flow/", "") for cell in shown.cells]
    assert_prints(terminal("flow", chain / "flow/flow.yaml", "--status"), shown)
    write(chain, {"demand": "customer,product; C,P"})
    visitor.press("Run the flow", fails=True)
    printed = CliRunner().invoke(app, ["flow", str(chain / "flow/flow.yaml"), "--status"])
    for text in (visitor.text, other.text, Visitor(chain, "/lineage").text, " ".join(printed.output.split())):
        assert "The step pick failed." in text
        assert "1 of 1 are stale." in text
        assert "pick failed its last run failed" in text
        assert "quantity" in text
        assert "Every step" not in text


@pytest.mark.parametrize("file", ["other-flow.yaml", ".flow/flow.yaml.json"])
def test_a_flow_or_record_that_cannot_be_read_is_the_headline(chain, file):
    visitor = Visitor(chain, "/lineage").press("Run the flow")
    (chain / "flow" / file).write_text("[")
    assert "flow.yaml has a fault." in visitor.reload().text
    assert "Every step" not in visitor.text


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (STEP | {"inputs": {"a": "../../outside.csv"}}, "reaches outside"),
        ({"name": "own", "python": "own.py:pick", "outputs": {"b": "b.csv"}, "inputs": STEP["inputs"]}, "runs code"),
    ],
)
def test_a_flow_that_runs_code_or_reaches_outside_is_refused(chain, step, message):
    (chain / "flow/flow.yaml").write_text(json.dumps([step]))
    notice = Visitor(chain, "/lineage").press("Run the flow", fails=True).notice
    assert message in notice
    assert "“" not in notice
