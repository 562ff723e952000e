"""Saved results are judged as they were asked, and a slip names its option."""

import json

import pytest
from support import SHOP, write
from typer.testing import CliRunner

import scenarios
from twin_cli import app

TABLES = {
    "products": "product,price,holding_cost; P,1,500",
    "supply": "supplier,product,lead_time; S,P,3",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,10",
    "demand": "customer,product,quantity; C,P,10",
}


def twin(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def chain(tmp_path):
    more = {"edits": [{"table": "inventory", "set": {"order_up_to": 900}}]}
    (write(tmp_path / "chain", SHOP, **TABLES) / "scenarios.yaml").write_text(json.dumps({"scenarios": {"more": more}}))
    return tmp_path / "chain"


def test_the_report_judges_by_the_kpi_that_was_asked(chain, tmp_path):
    out, report = tmp_path / "out", tmp_path / "report.html"
    for options, verdict in (
        (["--kpi", "fill_rate"], "more is best for fill rate"),
        ([], "more is best for profit"),
    ):
        assert verdict in twin("compare", chain, "-n", 3, "--out", out, *options).stdout
        assert scenarios.Results.open(out).request.options.get("judged_by", []) == options[1:]
        assert twin("report", out, "--out", report).exit_code == 0
        assert verdict in report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "words", ["plan --bucket", "plan --bucket 7 --safety-time", "stress --duration 3 --start", "stress --duration"]
)
def test_an_option_that_cannot_be_read_is_named(chain, words):
    command, *options = words.split()
    assert f"For {options[-1]}, 'soon'" in twin(command, chain, *options, "soon").stderr
