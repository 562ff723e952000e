"""The terminal, the page and the report say the same of each analysis."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from support import SHOP, write
from typer.testing import CliRunner

import logbooks
import twin
from dashboard import fields
from dashboard.app import create_app
from dashboard.pages import inputs, lineage, records
from dashboard.workspace import Workspace
from twin_cli import app


@dataclass
class Said:
    headlines: list = field(default_factory=list)
    findings: list = field(default_factory=list)
    cells: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    def add(self, tag, style, text):
        if not text:
            return
        if style == "headline":
            self.headlines.append(text)
        elif style == "banner":
            self.warnings.append(text)
        elif tag == "h3":
            self.findings.append(text)
        elif tag == "td":
            self.cells.append(text)


def components(tree):
    if isinstance(tree, list):
        for each in tree:
            yield from components(each)
    elif isinstance(tree, dict) and "props" in tree:
        yield tree
        yield from components(tree["props"].get("children"))


def on_page(tree):
    said = Said()
    for each in components(tree):
        text = each["props"].get("children")
        if isinstance(text, list) and len(text) == 1:
            (text,) = text
        if isinstance(text, str):
            said.add(each["type"].lower(), each["props"].get("className"), text)
    return said


class Report(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.said = Said()
        self.element = None, None
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.element = tag, dict(attributes).get("class")

    def handle_endtag(self, tag):
        self.element = None, None

    def handle_data(self, text):
        self.said.add(*self.element, text)


class Pages:
    """Presses a page's buttons, through the dashboard's own callbacks."""

    def __init__(self, folder):
        self.workspace = Workspace(folder)
        self.app = create_app(self.workspace)

    def layout(self, page):
        return json.loads(to_json_plotly(page.layout(self.workspace)))

    def press(self, page, button, typed):
        props = [each["props"] for each in components(self.layout(page))]
        values = {each["id"]: each.get("value") for each in props if "id" in each} | typed
        output, callback = next(each for each in self.app.callback_map.items() if each[1]["inputs"][0]["id"] == button)
        target, _, name = output.partition(".")
        request = {
            "output": output,
            "outputs": {"id": target, "property": name},
            "inputs": [callback["inputs"][0] | {"value": 1}],
            "state": [each | {"value": values[each["id"]]} for each in callback["state"]],
            "changedPropIds": [f"{button}.n_clicks"],
        }
        return self.app.server.test_client().post("/_dash-update-component", json=request).json

    def answer(self, page, button, key, file, typed):
        typed = {f"{key}-{name}": value for name, value in typed.items()}
        reply = self.press(page, button, {f"{key}-source": f"file:{file}:", **typed})
        assert f"{key}-answer" in reply["response"], reply
        return on_page(reply["response"][f"{key}-answer"]["children"])


def terminal(*arguments):
    found = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert found.exit_code == 0, found.stderr
    return found


def assert_prints(printed, said):
    """A long line or cell is folded, so cells are compared word by word."""
    text = " ".join(printed.stdout.split())
    assert said.headlines
    for sentence in (*said.headlines, *said.findings):
        assert sentence in text
    assert set(" ".join(said.cells).split()) <= set(text.split())
    for warning in said.warnings:
        assert warning in printed.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    model = twin.load(twin.copy_example(folder, products=3))
    model = model.edited({"table": "settings", "set": {"horizon": 30}})
    data = folder / "flow"
    logbooks.synthetic_pings(model, 15)[0].to_parquet(data / "pings.parquet")
    logbooks.synthetic_notes(model, 2).to_csv(data / "notes.csv", index=False)

    dice = np.random.default_rng(1)
    days = pd.date_range("2027-01-01", periods=120)
    rows = pd.DataFrame({"date": days.repeat(6), "mode": ["air", "sea"] * 360})
    rows["weight"] = dice.gamma(3, 1, len(rows)).round(3)
    is_dearer = (rows["mode"] == "sea") & (rows.date >= "2027-04-01")
    rows["cost"] = (rows.weight + 12 * is_dearer + dice.normal(size=len(rows))).round(3)
    rows["late"] = np.where(rows.cost > 4, "yes", "no")
    rows.to_csv(data / "rows.csv", index=False)
    rows.groupby("date").cost.mean().to_csv(data / "days.csv")
    sales = pd.DataFrame({"date": days, "Tea": dice.poisson(9, 120), "Jam": dice.poisson(1, 120)})
    sales.to_csv(data / "sales.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def pages(folder):
    return Pages(folder)


# The command, in which FILE is the file; and the page, button, form, file and fields.
CASES = {
    "fit": (
        "fit FILE --column weight --by mode",
        (inputs, "run-fit", "export", "rows.csv", {"column": "weight", "by": "mode"}),
    ),
    "tracks": (
        "records tracks MODEL FILE",
        (records, "run-tracks", "records", "pings.parquet", {}),
    ),
    "incidents": (
        "records incidents MODEL FILE --like storm",
        (records, "run-incidents", "records", "notes.csv", {"like": "storm"}),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_terminal_the_page_and_the_report_agree(case, folder, pages, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, (page, button, key, file, typed) = CASES[case]
    paths = {"FILE": folder / "flow" / file, "MODEL": folder}
    printed = terminal(*(paths.get(word, word) for word in command.split()), "--plot", "plot.html")
    shown = pages.answer(page, button, key, f"flow/{file}", typed)
    if case == "incidents":
        shown.findings.remove("Edit them first, as you see fit.")
    assert shown.cells
    assert_prints(printed, shown)
    assert Report(tmp_path / "plot.html").said == shown


def test_demand_and_flows_agree(folder, pages):
    shown = pages.answer(inputs, "run-demand", "export", "flow/sales.csv", {})
    assert_prints(terminal("demand", folder / "flow/sales.csv"), shown)
    shown = on_page(pages.layout(lineage))
    shown.cells = [cell.replace("flow/", "") for cell in shown.cells]
    assert_prints(terminal("flow", folder / "flow/flow.yaml", "--status"), shown)


def test_inputs_and_a_sync_agree(tmp_path, monkeypatch):
    tables = {
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,5",
        "supply": "supplier,product,lead_time; S,P,fit(receipts.days)",
        "receipts": "days; 1.5; 2.25; 2; 3.5; 2.75; 4; 1.75",
    }
    for place in ("page", "terminal"):
        (tmp_path / place).mkdir()
        write(tmp_path / place / "chain", SHOP | tables)
        write(tmp_path / place / "today", {"stock": "site,product,quantity; DC,P,7"})
    monkeypatch.chdir(tmp_path / "terminal")
    pages = Pages(tmp_path / "page")
    pages.workspace.replace_model(pages.workspace.editor.open, "chain")

    layout = pages.layout(inputs)
    headline, table = layout[1], layout[3]
    assert_prints(terminal("inputs", "chain"), on_page([headline, table]))
    shown = pages.answer(inputs, "run-sync", "sync", "today", {"date": "2027-02-01"})
    printed = terminal("sync", "chain", "today", "--date", "2027-02-01")
    assert shown.headlines == ["Saved as chain-versions/2027-02-01."]
    shown.headlines = [f"Saved as {tmp_path / 'terminal/chain-versions/2027-02-01'}."]
    assert_prints(printed, shown)


def test_the_terminal_loads_neither_plotly_nor_dash(folder):
    code = (
        "import sys\n"
        "from dashboard.views import analysis, demand, fits, inputs, lineage, logbooks, sync\n"
        "import twin\n"
        f"fits.findings(twin.fit({str(folder / 'flow/rows.csv')!r}, 'weight'))\n"
        "assert not {'plotly', 'dash'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_message_names_the_pages_own_field_or_says_that_it_lacks_one(folder, pages):
    reply = pages.press(records, "run-tracks", {"records-source": "file:flow/notes.csv:"})
    (notice,) = reply["sideUpdate"]["notices"]["sendNotifications"]
    assert "“Columns: vehicle=TITLE”" in notice["message"]
    assert reply["sideUpdate"]["records-reading"] == {"open": True}
    assert fields.on_form({"by": "Effects by"})("by", None) == "the field “Effects by”"


@pytest.mark.parametrize("page", [inputs, lineage, records])
def test_no_label_spells_a_flag(pages, page):
    labels = [each["props"].get("label", "") for each in components(pages.layout(page))]
    assert not [label for label in labels if "--" in label]
