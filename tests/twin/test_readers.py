"""A table means the same from every kind of source, and typed columns are never made text."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import analytics
import twin
from dashboard.fields import as_field
from twin import toolkit
from twin.tables import Records, Texts, as_text
from twin_cli import app

TYPED = pd.DataFrame(
    {
        "name": ["007", "Total Foods", None],
        "units": [1.125, np.nan, 3],
        "count": pd.array([1, 2, None], "Int64"),
        "when": pd.to_datetime(["2027-01-04 06:30", None, "2027-02-01 00:00"]),
        "wait": pd.to_timedelta([36, None, 6], "h"),
    }
)


@pytest.fixture(params=["frame", "csv", "xlsx", "parquet"])
def source(request, tmp_path):
    file = tmp_path / f"past.{request.param}"
    if request.param == "frame":
        return TYPED
    if request.param == "xlsx":
        TYPED.assign(wait=["36 h", None, "6 h"]).to_excel(file, index=False)
    else:
        getattr(TYPED, f"to_{request.param}")(file, index=False)
    return file


def test_every_kind_of_source_reads_alike(source):
    records = Records.read(source)
    assert records.texts("name").tolist() == ["007", "Total Foods", ""]
    np.testing.assert_equal(records.numbers("units", "count").values, [1.125, np.nan, 3, 1, 2, np.nan])
    np.testing.assert_equal(records.numbers("wait", are_times=True).values, [1.5, np.nan, 0.25])
    np.testing.assert_equal(toolkit.as_dates(records.dates("when")[0].values), TYPED.when.to_numpy("datetime64[s]"))
    assert twin.fit(source, "units").left_out == {"units is blank": 1}


def test_typed_columns_are_not_turned_into_text(tmp_path, monkeypatch):
    rows = pd.DataFrame({"a": pd.date_range("2027-01-01", periods=3000, freq="h"), "x": np.arange(3000) / 7})
    rows.assign(b=rows.a + pd.Timedelta(days=2)).to_parquet(file := tmp_path / "past.parquet")
    spelt = []
    monkeypatch.setattr("twin.tables.sheets.as_text", lambda cell: spelt.append(cell) or as_text(cell))
    assert twin.fit(file, "b", since="a").distribution == "2"
    assert not spelt
    assert analytics.as_frame(file).x.tolist() == rows.x.tolist()


@pytest.mark.parametrize(
    "column",
    [
        *(TYPED[name] for name in TYPED),
        TYPED.units.astype("float32"),
        TYPED.when.dt.tz_localize("Europe/Berlin"),
        TYPED.name.astype("category"),
        pd.Series([True, False]),
        pd.Series([1, True, 1.0, "1", None, [1], Decimal("1.50"), dt.date(2027, 1, 4)], dtype=object),
    ],
)
def test_a_column_is_spelt_as_its_cells_are(column):
    assert Texts.of(column).cells.tolist() == [as_text(cell) for cell in column]


def test_a_question_names_the_argument_the_flag_or_the_field(tmp_path):
    (file := tmp_path / "past.csv").write_text("a,b\n01/02/2027,05/02/2027\n")
    with pytest.raises(twin.InputError, match="with day_first=True or day_first=False"):
        twin.fit(file, "b", since="a")
    shown = CliRunner().invoke(app, ["fit", str(file), "--column", "b", "--since", "a"])
    assert "with --day-first or --month-first" in shown.stderr
    with toolkit.spelling_options(as_field), pytest.raises(twin.InputError, match="Day first"):
        twin.fit(file, "b", since="a")
