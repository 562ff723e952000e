"""Exports hold what the table held, in any type and under any name."""

import csv
import datetime as dt
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from support import SHOP, build, frames, newsvendor

import analytics
import scenarios
import twin
from scenarios.export import tables
from twin import toolkit

NAMES = ["+Plus", "=A", "-5x", "@b", "'x", "'=A", "=SUM(1)", " =1+1", "\t=1+1", "<r>x</r>"]
ZONED = pd.Timestamp("2027-01-04 09:00", tz="Europe/Berlin")


def cells(file):
    if file.suffix == ".xlsx":
        return [row[0] for row in openpyxl.load_workbook(file).active.values][1:]
    return [row[0] for row in csv.reader(file.read_text(encoding="utf-8-sig").splitlines())][1:]


@pytest.mark.parametrize(
    ("column", "in_workbook", "in_csv"),
    [
        (pd.to_timedelta(["36 h", None, "-6 h"]), [1.5, None, -0.25], ["1.5", "", "-0.25"]),
        (pd.Series([dt.timedelta(days=2)], dtype=object), [2], ["2"]),
        ([ZONED], ["2027-01-04 09:00:00+01:00"], None),
        ([ZONED, ZONED.tz_convert("Asia/Tokyo")], ["2027-01-04 09:00:00+01:00", "2027-01-04 17:00:00+09:00"], None),
        ([ZONED.tz_localize(None)], [dt.datetime(2027, 1, 4, 9)], ["2027-01-04 09:00:00"]),
        ([dt.time(16)], ["16:00:00"], None),
        ([dt.date(1850, 1, 2)], ["1850-01-02"], None),
        ([Decimal("1.50")], [1.5], ["1.50"]),
        ([123456789012345678], ["123456789012345678"], None),
        ([1, "A"], ["1", "A"], None),
        ([[1, 2]], ["[1, 2]"], None),
        (pd.period_range("2027-01", periods=1, freq="M"), ["2027-01"], None),
        (pd.cut([1], [0, 2]), ["(0, 2]"], None),
        ([True], [True], ["true"]),
    ],
)
def test_every_type_keeps_its_meaning(tmp_path, column, in_workbook, in_csv):
    for file, expected in ((tmp_path / "a.xlsx", in_workbook), (tmp_path / "a.csv", in_csv or in_workbook)):
        scenarios.export_frames({"table": pd.DataFrame({"a": column, "b": 1})}, file)
        assert cells(file) == expected


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_names_like_formulas_are_inert_and_read_back(tmp_path, name):
    scenarios.export_frames({"table": pd.DataFrame({"=name": NAMES, "days": 1})}, file := tmp_path / name)
    assert list(toolkit.Records.read(file, ["days"]).texts("=name")) == [each.strip() for each in NAMES]
    if file.suffix == ".csv":
        assert not any(cell.lstrip(" \t").startswith(tuple("=+-@")) for cell in cells(file))
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(file).active["A"]} == {"s"}


def test_exported_results_are_read_back_with_their_names(tmp_path):
    model = build(
        SHOP,
        products="product; +Plus",
        supply="supplier,product; S,*",
        inventory="site,product,policy; DC,*,on_demand",
        demand="customer,product,quantity; C,+Plus,1",
    )
    [file] = scenarios.run(model, 1).export(tmp_path / "out", ["stocks"])
    assert set(analytics.as_frame(file)["product"]) == {"+Plus"}
    assert not pd.read_csv(file)["product"].str.startswith("+").any()


def test_any_names_become_distinct_sheets(tmp_path):
    names = ["x" * 40, "x" * 41, "x" * 31, "a/b", "a:b", "A_B", "'quoted'", "", "😀" * 20]
    scenarios.export_frames({name: pd.DataFrame({"n": [n]}) for n, name in enumerate(names)}, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [sheet["A2"].value for sheet in book] == list(range(len(names)))
    assert book["x" * 31]["A2"].value == 2 and book["A_B"]["A2"].value == 5


def test_a_model_with_a_long_named_history_loads_from_its_workbook(tmp_path):
    name = "receipts_of_the_northern_warehouse_2026"
    model = frames(SHOP, supply=f"supplier,product,lead_time; S,P,empirical({name.upper()}.end - {name}.start)")
    model[name] = pd.DataFrame({"start": "2026-01-01", "end": ["2026-01-03", "2026-01-05"] * 10})
    scenarios.export_frames(model, tmp_path / "a.xlsx")
    assert twin.load(tmp_path / "a.xlsx").network.supplies.lead_time[0].mean == 3


def test_text_is_never_cut_short(tmp_path):
    with pytest.raises(twin.InputError, match="longer text than a cell holds"):
        scenarios.export_frames({"notes": pd.DataFrame({"note": ["x" * 40_000]})}, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("is_there", [False, True])
def test_no_csv_file_shows_until_all_are_written(tmp_path, monkeypatch, is_there):
    results, out, shown = scenarios.run(newsvendor(), 2), tmp_path / "out", []
    if is_there:
        out.mkdir()
        (out / "mine.txt").write_text("mine")
    write_csv = tables.write_csv
    monkeypatch.setattr(tables, "write_csv", lambda *given: shown.extend(out.glob("*.csv")) or write_csv(*given))
    written = results.export(out)
    assert not shown and set(out.iterdir()) - {out / "mine.txt"} == set(written)
    with pytest.raises(twin.InputError, match="exists already"):
        results.export(out)
