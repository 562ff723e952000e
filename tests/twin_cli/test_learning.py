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
