import json

import pandas as pd
import pytest
from support import SHOP, write
from typer.testing import CliRunner

from twin_cli import app

NOISY = {
    "settings": "setting,value; horizon,100",
    "products": "product,price; P,3",
    "supply": "supplier,product,lead_time; S,P,2",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,22",
    "demand": "customer,product,interval,patience; C,P,exponential(0.1),0",
}
SCENARIOS = """
scenarios:
  more: {edits: [{table: inventory, scale: {order_up_to: 2}}]}
levers:
  stock: {table: inventory, scale: order_up_to, range: [0.5, 2]}
"""
COMMANDS = [
    (["run", "--target", "fill_rate=88%"], "risk", "Chance of missing 88.00%"),
    (["compare", "--target", "profit=2700"], "verdict", "more is best for profit"),
    (["shortages"], "shortages", "week of"),
    (["bottlenecks"], "bottlenecks", "The main limit is stock at DC"),
    (["stress", "--duration", "2 w", "--duration", "3", "--start", "20"], "stress", "Survives"),
    (["stress", "--target", "fill_rate=0.7"], "reverse_stress", "past 70.00%"),
    (["sweep", "--points", "3"], "points", "best profit first"),
    (["sensitivity"], "tornado", "0.5 to 2"),
    (["sensitivity", "--method", "sobol", "--points", "16"], "sobol", "With interactions"),
    (["warmup"], "warmup", "Stock on hand"),
]


def twin(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def chain(tmp_path, tables):
    folder = write(tmp_path / "chain", SHOP, **tables)
    (folder / "scenarios.yaml").write_text(SCENARIOS)
    return folder


@pytest.mark.parametrize(
    ("arguments", "key", "words"), COMMANDS, ids=lambda each: each if isinstance(each, str) else ""
)
def test_each_study_is_shown_saved_and_exported(tmp_path, arguments, key, words):
    command = *arguments, chain(tmp_path, NOISY), "-n", 6, "--out", tmp_path / "out"
    assert words in twin(*command).stdout
    assert json.loads(twin(*command, "--json").stdout)[key] is not None
    assert twin("export", tmp_path / "out", tmp_path / "book.xlsx").exit_code == 0
    assert len(pd.read_excel(tmp_path / "book.xlsx", "kpis", engine="openpyxl")) == len(
        pd.read_parquet(tmp_path / "out/kpis.parquet")
    )
    assert twin("report", tmp_path / "out").exit_code == 0
    assert 'data-figure="' in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    replayed = json.loads(twin("replay", tmp_path / "out", "--out", tmp_path / "worst", "--json").stdout)
    assert set(pd.read_parquet(tmp_path / "worst/events.parquet").replication) == {replayed["replication"]}


@pytest.mark.parametrize("arguments", [each[0] for each in COMMANDS], ids=" ".join)
@pytest.mark.parametrize("demand", ["", "customer,product; C,P"], ids=["no demand", "never short"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_model_in_which_nothing_happens_breaks_no_study(tmp_path, arguments, demand, count):
    command = *arguments, chain(tmp_path, NOISY | {"demand": demand}), "-n", count
    for done in (twin(*command), twin(*command, "--json")):
        assert (done.exit_code, "error:" in done.stderr) in ((0, False), (2, True))
        assert "nan" not in done.stdout.lower().replace("unan", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stress"], "either --duration"),
        (["run", "--precision", "0.1"], "KPI=VALUE"),
        (["run", "--target", "fill_rate=95"], "such as 0.95 or 95%"),
        (["compare", "--kpi", "proffit"], "Did you mean 'profit'"),
        (["compare", "--level", "95"], "such as 0.95"),
        (["export", "out.xlsx"], "holds no results"),
    ],
)
def test_bad_options_exit_with_2(tmp_path, arguments, message):
    done = twin(arguments[0], chain(tmp_path, NOISY), *arguments[1:])
    assert done.exit_code == 2 and message in done.stderr
