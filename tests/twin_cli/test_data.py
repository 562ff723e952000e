import json

import numpy as np
import pandas as pd
from support import write
from typer.testing import CliRunner

from twin_cli import app


def twin(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def test_fit_spells_a_cell_and_draws_it(tmp_path):
    values = np.random.default_rng(1).lognormal(1, 0.8, 600).round(3)
    pd.DataFrame({"Days": [*values, "n/a"], "Vendor": ["<b>A", "B", "C"] * 200 + ["A"]}).to_csv(
        file := tmp_path / "past.csv", index=False
    )
    found = json.loads(twin("fit", file, "--column", "days", "--by", "vendor", "--json").stdout)
    assert (
        found["distribution"].startswith("lognormal(mean=3.")
        and sum(found["left_out"].values()) == 1
        and len(found["groups"]) == 3
    )
    shown = twin(
        "fit",
        file,
        "--column",
        "days",
        "--by",
        "vendor",
        "--plot",
        tmp_path / "fit.html",
        "--out",
        tmp_path / "fits.csv",
    ).stdout
    assert found["distribution"] in shown and "&lt;b&gt;A" in (tmp_path / "fit.html").read_text(encoding="utf-8")
    assert len(pd.read_csv(tmp_path / "fits.csv")) == 3
    refused = twin("fit", file, "--column", "days", "--out", file)
    assert refused.exit_code == 2 and "exists already" in refused.stderr


def test_from_sales_to_a_model_that_is_validated_and_synced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    past = pd.DataFrame(
        {"date": pd.date_range("2026-01-05", periods=280), "Tea": np.random.default_rng(2).poisson(9, 280)}
    )
    past.to_csv("sales.csv", index=False)
    past.resample("7D", on="date").sum().rename(columns={"Tea": "demand"}).to_csv("actual.csv")
    assert "1 series over 140 days" in twin("demand", "sales.csv", "--until", "2026-05-25", "--out", "chain").stdout
    assert twin("demand", "sales.csv", "--out", "chain").exit_code == 2
    assert "blocks of 35 days" in twin("inputs", "chain").stdout
    assert "in the 90% band" in twin("validate", "chain", "--actual", "actual.csv", "--out", "checked").stdout
    found = json.loads(twin("validate", "chain", "--actual", "actual.csv", "--json").stdout)["validation"][0]
    assert (found["periods"], found["actual"]) == (20, past.Tea[140:].sum() / 20)
    assert (
        "could be off by"
        in twin("uncertainty", "chain", "--samples", 8, "--kpi", "ordered_units", "--out", "doubt").stdout
    )
    assert [twin("report", each).exit_code for each in ("checked", "doubt")] == [0, 0]
    write(tmp_path / "today", {"stock": "site,product,quantity; Warehouse,Tea,40"})
    assert "Tea at Warehouse" in twin("sync", "chain", "today", "--date", "2026-06-01").stdout
    again = json.loads(twin("sync", "chain", "today", "--date", "2026-06-01", "--json").stdout)
    assert not again["new"] and twin("run", again["folder"], "-n", 2).exit_code == 0


def test_every_reader_takes_a_columns_title_and_tells_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    days = pd.date_range("2026-01-05", periods=30).strftime("%Y-%m-%d")
    pd.DataFrame({"Tag": [*days, "Total"], "Stk": [*[4, 6] * 15, 150], "x": [*range(30), ""]}).to_csv(
        "a.csv", index=False
    )

    def found(*arguments):
        return json.loads(twin(*arguments, "--json").stdout)

    fitted = found("fit", "a.csv", "--column", "n=Stk")
    assert round(fitted["mean"], 6) == 5 and fitted["left_out_shares"] == {"it is a total": {"rows": 1 / 31}}
    assert found("demand", "a.csv", "--column", "quantity=Stk", "--out", "m")["series"][0]["mean"] == 5
    regressed = found("analyze", "regress", "a.csv", "y ~ x", "--column", "y=Stk", "--family", "linear")
    assert regressed["statistics"]["rows"] == 30 and "it is a total (3.2% of the rows)" in regressed["warnings"][0]
    write(tmp_path / "snap", {"stock": "Werk,Item,Frei; Warehouse,Product,41"})
    synced = found("sync", "m", "snap", "--date", "2026-02-04", "--column", "site=Werk", "--column", "quantity=Frei")
    assert {"what": "total", "name": "stock", "after": 41}.items() <= synced["changes"][0].items()
    pd.DataFrame({"Tag": pd.date_range("2026-02-04", periods=9), "Stk": 5}).to_csv("real.csv", index=False)
    titles = ("--column", "date=Tag", "--column", "demand=Stk")
    assert found("validate", "m", "--actual", "real.csv", "-n", 40, *titles)["validation"][0]["actual"] == 5
