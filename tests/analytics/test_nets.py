"""Nets against functions that are known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analytics
import twin
from analytics import Training
from analytics.neural import layers, steps


def table(count, seed):
    dice = np.random.default_rng(seed)
    rows = pd.DataFrame({"x": dice.uniform(-2, 2, count), "mode": dice.choice(["air", "sea"], count)})
    rows["weight"] = np.where(dice.random(count) < 0.2, np.nan, dice.lognormal(8, 2, count))
    truth = 1000 + 100 * (rows.x**2 + (rows["mode"] == "sea") * rows.x + rows.weight.isna())
    return rows.assign(y=truth + dice.normal(0, 20, count)), truth


@pytest.fixture(scope="module")
def net():
    return analytics.train_net(table(1000, 0)[0], "y")


def test_the_defaults_learn_curves_labels_and_blanks_down_to_the_noise(net):
    rows, truth = table(500, 1)
    assert (net.predict(rows) - truth).std() < 10
    assert 19 < net.error < 24
    assert net.curve.validation.iloc[0] > 2 * net.curve.validation.min()


def test_a_saved_net_predicts_alike_without_jax(net, tmp_path):
    net.save(file := tmp_path / "net.json")
    rows = table(3, 2)[0].assign(mode=["air", "rail", None])
    rows.rename(columns=str.upper).to_csv(tmp_path / "rows.csv", index=False)
    script = "import analytics, sys; print(*analytics.Net.open(sys.argv[1]).predict(sys.argv[2])); assert 'jax' not in sys.modules"
    said = subprocess.check_output([sys.executable, "-c", script, file, tmp_path / "rows.csv"], text=True)
    assert list(map(float, said.split())) == pytest.approx(net.predict(rows).tolist())
    with pytest.raises(twin.InputError, match="is no net"):
        net.save(tmp_path / "rows.csv")
    file.write_text(file.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(twin.InputError, match="newer"):
        analytics.Net.open(file)


def test_early_stopping_keeps_the_weights_from_before_it_learnt_the_noise():
    rows = table(200, 3)[0].assign(y=np.random.default_rng(0).normal(size=200))
    found = analytics.train_net(rows, "y", Training(l1=0, patience=40))
    assert found.curve.validation.iloc[-1] > 1.2 * found.curve.validation.min()
    assert found.error < 1.06 * found.guess
    assert len(analytics.train_net(rows, "y", Training(l1=0, patience=3)).curve) < 10


@pytest.mark.parametrize("restraint", [{"l1": 1e5}, {"l2": 1e5}])
def test_a_heavy_penalty_leaves_the_mean(restraint):
    rows = table(1000, 0)[0]
    assert analytics.train_net(rows, "y", Training(**restraint)).predict(rows).std() < 0.05 * rows.y.std()


def test_dropout_and_batch_normalisation_give_calibrated_chances_row_by_row():
    rows, truth = table(2000, 4)
    chance = 1 / (1 + np.exp(-(truth - 1150) / 60))
    rows["y"] = np.where(np.random.default_rng(1).random(2000) < chance, "yes", "no")
    found = analytics.train_net(rows, "y", Training("24, batch norm, relu, dropout 0.1", "xavier", schedule="linear"))
    assert (found.predict(rows) - chance).abs().mean() < 0.05
    assert found.predict(rows[:1])[0] == pytest.approx(found.predict(rows)[0], 1e-4)


def test_tuning_mends_a_bad_setting():
    rows = table(1000, 0)[0]
    found = analytics.train_net(rows, "y", Training(l1=1000, steps=250), trials=2)
    assert found.training.l1 <= 10
    assert found.error < 0.4 * found.guess


def test_the_first_weights_and_the_rates_are_as_published():
    for written, variance in (([400, "relu"], 2 / 100), ([400, "tanh"], 2 / 500)):
        weights = layers.initial(layers.read_layers(written), 100, 1, np.random.default_rng(0))
        assert weights["dense 0"].var() == pytest.approx(variance, 0.03)
    middles = [steps.rates(name, 1, 100)[50] for name in ("cosine", "exponential", "constant")]
    assert middles == pytest.approx([0.505, 0.1, 1], 1e-4)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from(["dropout ", "0.5", "64", ",", "relu", "²", "-1"])).map("".join))
def test_any_text_is_layers_or_a_clear_error(text):
    try:
        found = layers.read_layers(text)
    except twin.InputError:
        return
    assert all(0 <= each.size <= layers.MOST_UNITS for each in found)
