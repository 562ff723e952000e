"""The commands that train nets."""

import json

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from twin_cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_causal_reads_a_file_as_saved_and_overwrites_nothing(tmp_path):
    dice = np.random.default_rng(0)
    risk = dice.normal(size=1000)
    rushed = dice.random(1000) < 1 / (1 + np.exp(-risk))
    rows = pd.DataFrame(
        {"Risk": risk, "Rushed": np.where(rushed, "Yes", "no"), "Delay": 3 * risk - rushed + dice.normal(size=1000)}
    )
    rows = rows.assign(Rule=risk > 0).round(4)
    (file := tmp_path / "orders.csv").write_text("Orders\n\n" + rows.to_csv(sep=";", decimal=",", index=False))
    command = "analyze", "causal", file, "--outcome", "delay", "--treatment", "rushed", "--model", "linear"
    found = json.loads(run(*command, "--rule", "rule", "--out", tmp_path / "effects.csv", "--json").stdout)
    assert abs(found["ate"] + 1) < 3 * found["ate_se"] < 0.3 and found["naive"] > 1
    assert abs(found["values"][0]["estimate"] + 0.5) < 0.3
    assert len(pd.read_csv(tmp_path / "effects.csv").effect) == 1000
    for refused in (run(*command, "--out", file), run("analyze", "synthesize", file, "--out", file)):
        assert refused.exit_code == 2 and "exists already" in refused.stderr


def test_causal_gives_no_headline_without_overlap(tmp_path):
    dice = np.random.default_rng(0)
    x = dice.gamma(2, 9, 2700)
    t = dice.random(2700) < 1 / (1 + np.exp(0.6 * x - 1.5))
    pd.DataFrame({"x": x, "t": t, "y": x + 2 * t}).to_csv(file := tmp_path / "table.csv", index=False)
    refused = run("analyze", "causal", file, "--outcome", "y", "--treatment", "t", "--trim", "--model", "linear")
    assert refused.exit_code == 2 and not refused.stdout
    assert "don't overlap" in refused.stderr and "--trim" not in refused.stderr


def test_synthesize_writes_no_address_or_account_that_few_rows_hold(tmp_path):
    dice = np.random.default_rng(0)
    who = np.concatenate([np.repeat([0, 1], 30), np.repeat(range(2, 30), 5)])
    accounts = dice.integers(10**7, 10**8, 30)
    rows = pd.DataFrame({"email": [f"p{each}@example.org" for each in who], "account": accounts[who]})
    rows.assign(spent=dice.gamma(2, 50, 200).round(2)).to_csv(file := tmp_path / "table.csv", index=False)
    said = run("analyze", "synthesize", file, "--steps", 50, "--out", tmp_path / "new.csv").output
    everything = said + (tmp_path / "new.csv").read_text(encoding="utf-8")
    assert "p0@example.org" in everything and str(accounts[0]) in everything
    for each in range(2, 30):
        assert f"p{each}@" not in everything and str(accounts[each]) not in everything


def test_a_net_says_what_it_left_out_or_took_as_blank(tmp_path):
    rows = pd.DataFrame({"load": np.random.default_rng(0).gamma(2, 5, 200).round(2)})
    rows["hours"] = (2 * rows.load).where(rows.index >= 30)
    rows["load"] = rows.load.astype("str").mask(rows.index == 50, "see the invoice")
    rows.to_csv(file := tmp_path / "loads.csv", index=False)
    net = tmp_path / "net.json"
    notes = json.loads(run("analyze", "net", file, "--target", "hours", "--out", net, "--json").stdout)["warnings"]
    assert "load" in notes[0] and notes[-1].startswith("30 of 200 rows (15.0%) are left out")
    assert notes[0] in run("analyze", "predict", net, file).stderr
    rows.assign(hours=rows.hours.where(rows.index > 100)).to_csv(file, index=False)
    assert "101 of 200 rows" in run("analyze", "net", file, "--target", "hours").stderr
