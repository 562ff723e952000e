"""The surrogate against the newsvendor's exact figures."""

import numpy as np
import pytest
from scipy import stats
from support import newsvendor

import optimizer
import scenarios
import twin

LEVERS = {
    "stock": {"table": "inventory", "set": "initial", "range": [60, 160], "step": 1},
    "demand": {"table": "demand", "scale": "quantity", "range": [0.8, 1.2]},
}
DEMAND = stats.gamma((100 / 30) ** 2, scale=9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scenarios.surrogate(newsvendor(levers=LEVERS), 300, out=(out := tmp_path_factory.mktemp("surrogate")), workers=1)
    return out


def test_means_and_bands_follow_theory(folder):
    found = scenarios.Surrogate(folder)
    for stock, scale in ((70, 1), (110, 1), (150, 1), (100, 0.85), (100, 1.15)):
        answer = found.predict({"stock": stock, "demand": scale}).loc["shipped_units"]
        exact = DEMAND.expect(lambda units, stock=stock, scale=scale: min(scale * units, stock))
        assert answer["mean"] == pytest.approx(exact, abs=7)
        assert answer.p5 == pytest.approx(scale * DEMAND.ppf(0.05), abs=12)
    accuracy = found.accuracy.set_index("kpi")
    assert 0.85 < accuracy.coverage.ordered_units < 0.95
    assert np.isnan(accuracy.r2.orders) and "utilization" not in accuracy.index
    assert 0 <= found.predict({"stock": 160}).p5.fill_rate <= found.predict({"stock": 160}).p95.fill_rate <= 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"stock": 161}, "knows only 60 to 160"),
        ({"stock": np.nan}, "knows only"),
        ({}, "Give the lever stock"),
        ({"stok": 1}, "'stock'"),
    ],
)
def test_it_never_guesses(folder, values, message):
    with pytest.raises(twin.InputError, match=message):
        scenarios.Surrogate(folder).predict(values)


def test_it_knows_when_its_model_has_changed(folder):
    model, wider = newsvendor(levers=LEVERS), LEVERS | {"stock": LEVERS["stock"] | {"range": [60, 170]}}
    dearer = twin.load(model.tables | {"products": model.tables["products"].assign(price="11")}, {"levers": LEVERS})
    for other, cause in (
        (dearer, "products table"),
        (model.scenario("more"), "scenario"),
        (newsvendor(levers=wider), "levers"),
    ):
        with pytest.raises(twin.InputError, match=cause):
            scenarios.confirm(other, folder, {"stock": 100})
    found = scenarios.confirm(model, folder, {"stock": "100"}, 400).confirmation.set_index("kpi").loc["shipped_units"]
    assert found.low < DEMAND.expect(lambda units: min(units, 100)) < found.high


def test_tuning_on_it_finds_the_least_stock_for_a_target(folder):
    found = optimizer.tune(
        newsvendor(levers=LEVERS),
        400,
        kpi="on_hand",
        targets={"lost_units": 10},
        levers="stock",
        surrogate=folder,
        workers=1,
    )
    # The expected shortage is 10 at a stock of 104. The margin of safety adds 3, and luck has a standard deviation of 3.
    assert found.levers.value[0] == pytest.approx(107, abs=9)
