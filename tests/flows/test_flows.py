"""What reruns, what is kept, and what a flow may do."""

import json
import ntpath
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import SHOP, write
from typer.testing import CliRunner

import flows
import scenarios
import twin
from twin_cli import app

STEPS = [
    {
        "name": "big",
        "filter": {"Units": "> 1.2", "mode": ["SEA", "rail"]},
        "inputs": {"a": "orders.csv"},
        "outputs": {"b": "out/big.csv"},
    },
    {"name": "east", "filter": {"region": "east"}, "inputs": {"a": "sites.csv"}, "outputs": {"b": "out/east.csv"}},
    {
        "name": "both",
        "join": {"on": "site"},
        "inputs": {"a": "out/big.csv", "b": "out/east.csv"},
        "outputs": {"c": "out/both.csv"},
    },
]


def written(folder, *steps, name="flow.yaml"):
    (folder / name).write_text(json.dumps({"steps": steps}))
    return folder / name


def ran(file, **options):
    return flows.run(file, **options).query("ran").step.tolist()


@pytest.fixture
def flow(tmp_path):
    (tmp_path / "orders.csv").write_text(
        "Orders\n\nid;site;units;mode\n007;dc;1,5;sea\n008;DC;1;sea\n009;X;3;Rail\n010;DC;9;air\n"
    )
    (tmp_path / "sites.csv").write_text("site,region\nDC,East\nX,West\n")
    file = written(tmp_path, *STEPS)
    assert ran(file) == ["big", "east", "both"]
    return file


def test_filter_and_join_by_hand(flow):
    found = pd.read_csv(flow.parent / "out/both.csv", dtype=str, na_filter=False)
    assert found.to_numpy().tolist() == [["007", "dc", "1.5", "sea", "East"], ["009", "X", "3", "Rail", ""]]


def test_only_the_steps_downstream_rerun_and_lineage_names_the_input(flow):
    other = written(
        flow.parent,
        STEPS[1] | {"name": "later", "inputs": {"a": "out/both.csv"}, "outputs": {"b": "out/last.csv"}},
        name="other.yaml",
    )
    assert ran(other) == ["later"]
    (flow.parent / "orders.csv").touch()
    assert ran(flow) == []
    (flow.parent / "sites.csv").write_text("site,region\nDC,East\nX,East\n")
    assert flows.lineage([flow, other]).reason.tolist() == [
        "",
        "sites.csv changed",
        *["it follows east (sites.csv changed)"] * 2,
    ]
    assert ran(flow) == ["east", "both"]
    (flow.parent / "sites.csv").write_text("site,region\nDC,East\nX,East\nY,West\n")
    assert ran(flow) == ["east"]
    assert ran(written(flow.parent, *STEPS[:2], STEPS[2] | {"join": {"on": "site", "how": "inner"}})) == ["both"]


def test_nothing_is_lost(flow):
    both = flow.parent / "out/both.csv"
    before = both.read_bytes()
    (flow.parent / "sites.csv").write_text("site,region\nDC,East\ndc,East\n")
    with pytest.raises(twin.InputError, match=r"both failed.*dc twice"):
        flows.run(flow)
    assert both.read_bytes() == before
    (flow.parent / "sites.csv").write_text("site,region\nDC,East\n")
    both.write_text("my own edits")
    assert ran(flow) == ["east", "both"]
    assert [file.read_text() for file in flow.parent.glob("previous-versions/*/*")] == ["my own edits"]
    with pytest.raises(twin.InputError, match="didn't make it"):
        flows.run(written(flow.parent, STEPS[0] | {"outputs": {"b": "sites.csv"}}))


def test_code_runs_only_when_allowed_and_again_when_edited(flow):
    (code := flow.parent / "mine.py").write_text("def total(a):\n    return a[['units']].sum().to_frame('sum')\n")
    file = written(
        flow.parent,
        {"name": "sum", "python": "mine.py:total", "inputs": {"a": "orders.csv"}, "outputs": {"b": "out/sum.csv"}},
    )
    with pytest.raises(twin.InputError, match="allow_python=True"):
        flows.run(file)
    assert ran(file, allow_python=True) == ["sum"] and pd.read_csv(flow.parent / "out/sum.csv")["sum"][0] == 14.5
    code.write_text("def total(a):\n    return 1 / 0\n")
    with pytest.raises(twin.InputError, match="ZeroDivisionError"):
        flows.run(file, allow_python=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"twin": "run {a} --process=x.py:f --out {b}"}, "allow_python=True"),
        ({"twin": "run ../model --out {b}"}, "isn't declared"),
        ({"twin": "run {a} --out=/results"}, "isn't declared"),
        ({"twin": "dashboard {a}"}, "no command"),
        ({"twin": "run {aa}"}, "no input or output"),
        ({"outputs": {"b": "../results"}}, "outside"),
        ({"outputs": {"b": "."}}, "is read by"),
    ],
)
def test_a_step_reaches_only_what_it_declares(tmp_path, change, message):
    step = {"name": "run", "twin": "run {a} --out {b}", "inputs": {"a": "model"}, "outputs": {"b": "results"}}
    with pytest.raises(twin.InputError, match=message):
        flows.run(written(tmp_path, step | change))


WORDS = st.sampled_from(
    ["name", "inputs", "outputs", "join", "filter", "gather", "python", "twin", "on", "a", "a.csv", "", "'", "\0"]
)
TREES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3), max_leaves=5
)


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(STEPS), st.dictionaries(WORDS, TREES, max_size=2))
def test_any_document_is_a_flow_or_a_clear_error(tmp_path, step, changes):
    try:
        found = flows.Flow.read(written(tmp_path, step | changes))
    except twin.InputError:
        return
    assert found.steps[0].outputs


def test_the_examples_flow(tmp_path):
    folder = twin.copy_example(tmp_path / "chain", products=3) / "flow"

    def command(*options):
        return json.loads(CliRunner().invoke(app, ["flow", str(folder / "flow.yaml"), "--json", *options]).stdout)[
            "steps"
        ]

    assert all(step["ran"] for step in command()) and (folder / "out/report.html").exists()
    tables = scenarios.Results.open(folder / "out/results").model().tables
    assert len(tables["plan"]) and set(tables["supply"].lead_time) == set(
        pd.read_csv(folder / "out/fits.csv").distribution
    )
    (folder.parent / "fleets.csv").write_text((folder.parent / "fleets.csv").read_text().replace(",60", ",61"))
    assert [step["step"] for step in command("--status") if "../fleets.csv changed" not in step["reason"]] == ["fit"]


def test_cells_pass_through_as_they_are_spelt(tmp_path):
    (tmp_path / "a.csv").write_text(
        text := "sku,change,days,when\n1.10,-1.50,12,25/01/2026\n12E3,+4,11,tbd\nTotal,,n/a,\n"
    )
    flows.run(
        written(
            tmp_path, {"name": "a", "filter": {"days": "> 10"}, "inputs": {"a": "a.csv"}, "outputs": {"b": "b/b.csv"}}
        )
    )
    assert (tmp_path / "b/b.csv").read_text("utf-8-sig").replace('"', "").splitlines() == text.splitlines()[:3]


def test_names_like_formulas_stay_as_they_are_through_a_flow(tmp_path):
    names = ["+Plus", "=A", "-5x", "@b", "'x", "'=A"]
    write(
        tmp_path / "m",
        SHOP,
        products="; ".join(["product", *names]),
        supply="supplier,product; S,*",
        inventory="site,product,policy; DC,*,on_demand",
    )
    pd.DataFrame({"date": 1, "customer": "C", "product": names, "quantity": 5}).to_csv(
        tmp_path / "orders.csv", index=False
    )
    kept = {
        "name": "kept",
        "filter": {"customer": "C"},
        "inputs": {"a": "orders.csv"},
        "outputs": {"b": "out/kept.csv"},
    }
    model = {
        "name": "model",
        "gather": ["base", "orders"],
        "inputs": {"base": "m", "orders": "out/kept.csv"},
        "outputs": {"b": "out/model"},
    }
    flows.run(written(tmp_path, kept, model))
    assert not pd.read_csv(tmp_path / "out/kept.csv")["product"].str.match(" *[=+@-]").any()
    assert twin.load(tmp_path / "out/model").tables["orders"]["product"].tolist() == names


def test_an_output_that_excel_has_open_leaves_every_output_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "both.py").write_text("def both(a): return {'b': a, 'c': a}")
    (tmp_path / "a.csv").write_text("n\n1\n")
    file = written(
        tmp_path,
        {"name": "both", "python": "both.py:both", "inputs": {"a": "a.csv"}, "outputs": {"b": "b.csv", "c": "c.csv"}},
    )
    flows.run(file, allow_python=True)
    (tmp_path / "a.csv").write_text("n\n2\n")
    rename = os.rename

    def refuse(*paths):
        if tmp_path / "c.csv" in map(Path, paths):
            raise PermissionError(13, "Access is denied")
        rename(*paths)

    with monkeypatch.context() as patch, pytest.raises(twin.InputError, match=r"c\.csv can't be written: it is open"):
        patch.setattr(os, "rename", refuse)
        flows.run(file, allow_python=True)
    assert [pd.read_csv(tmp_path / name).n[0] for name in ("b.csv", "c.csv")] == [1, 1]
    assert flows.run(file, allow_python=True).warnings[0] == []
    assert [pd.read_csv(tmp_path / name).n[0] for name in ("b.csv", "c.csv")] == [2, 2]


def test_an_input_may_lie_on_another_drive(flow, monkeypatch):
    relpath = os.path.relpath
    monkeypatch.setattr(
        os.path,
        "relpath",
        lambda path, start: ntpath.relpath("D:/a", "C:/b") if path.name == "orders.csv" else relpath(path, start),
    )
    assert [ran(flow), ran(flow)] == [["big"], []]


def test_a_command_speaks_any_script_where_pipes_are_in_cp1252(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    model = write(
        tmp_path / "m",
        SHOP,
        settings="setting,value; horizon,20; currency,zł",
        demand="customer,product,quantity; C,P,1",
    )
    (model / "чай.txt").write_text("")
    step = {"name": "run", "twin": "run {m} -n 1 --out {out}", "inputs": {"m": "m"}, "outputs": {"out": "out"}}
    assert "чай.txt" in flows.run(written(tmp_path, step)).warnings[0][0]
    assert scenarios.Results.open(tmp_path / "out").manifest["currency"] == "zł"


def test_a_failure_is_told_until_the_step_or_its_inputs_change(flow):
    sites = flow.parent / "sites.csv"
    sites.write_text("site,region\nDC,East\ndc,East\n")
    with pytest.raises(twin.InputError, match="both failed"):
        flows.run(flow)
    steps = flows.lineage(flow)
    assert steps.reason.tolist() == ["", "", "its last run failed"]
    assert "dc twice" in steps.failure[2]
    printed = CliRunner().invoke(app, ["flow", str(flow), "--status"])
    assert "The step both failed." in printed.stdout
    assert "Every step" not in printed.stdout
    assert "dc twice" in printed.stderr

    sites.write_text("site,region\nDC,East\n")
    assert flows.lineage(flow).stale.tolist() == [False, True, True]
    assert ran(flow) == ["east"]
    steps = flows.lineage(flow)
    assert not steps.stale.any()
    assert set(steps.failure) == {""}


def test_unsaved_edits_make_the_steps_that_read_them_stale(flow):
    steps = flows.lineage(flow, unsaved=[flow.parent / "sites.csv", flow.parent / "other.csv"])
    reason = "sites.csv has edits that aren't saved"
    assert steps.reason.tolist() == ["", reason, f"it follows east ({reason})"]
