"""Designs over levers, on a model whose revenue is price × quantity × a random count of orders."""

import numpy as np
import pytest
from support import SHOP, frames

import scenarios
import twin
from scenarios.studies.sensitivity import sobol_indices

LEVERS = {
    "price": {"table": "products", "set": "price", "range": [1, 5]},
    "size": {"table": "demand", "scale": "quantity", "range": [1, 2]},
    "idle": {"table": "lanes", "where": {"origin": "S"}, "set": "priority", "range": [1, 3], "step": 1},
}


def shop(interval="1", **levers):
    tables = frames(
        SHOP,
        settings="setting,value; horizon,10.5",
        products="product,price,whole; P,2,no",
        demand=f"customer,product,interval; C,P,{interval}",
    )
    return twin.load(tables, {"levers": levers or LEVERS})


def test_a_grid_has_every_combination():
    points = scenarios.sweep(shop(), "grid", 4, 2).points
    assert len(points) == 4 * 4 * 3 and set(points.idle) == {1, 2, 3}
    np.testing.assert_allclose(points.revenue, 10 * points.price * points["size"])


@pytest.mark.parametrize("design", ["Latin hypercube", "sobol"])
def test_a_space_filling_design_has_a_point_in_every_slice(design):
    points = scenarios.sweep(shop(), design, 16, 1).points
    assert sorted((points.price - 1) // 0.25) == list(range(16))
    assert points.idle.value_counts().between(4, 7).all()


def test_a_tornado_is_paired_and_tells_noise_from_effect():
    results = scenarios.tornado(shop("exponential(1)"), 50)
    orders = results.matrix("orders").baseline.mean()
    revenue = results.tornado.query("kpi == 'revenue'")
    assert revenue[["lever", "clear"]].to_numpy().tolist() == [["price", True], ["size", True], ["idle", False]]
    np.testing.assert_allclose(
        revenue[["at_min", "at_max", "swing"]], orders * np.array([[-1, 3, 4], [0, 2, 2], [0, 0, 0]])
    )


def test_sobol_indices_are_those_of_the_mean_however_noisy_a_replication():
    found = scenarios.sobol(shop("exponential(3)"), 64, 4).sobol.query("kpi == 'revenue'").set_index("lever")
    price, size, both = 16 / 12 * 1.5**2, 3**2 / 12, 16 / 12 / 12
    whole = price + size + both
    for lever, alone in (("price", price), ("size", size)):
        row = found.loc[lever]
        assert row.first_order_low <= alone / whole <= row.first_order_high
        assert row.total_low <= (alone + both) / whole <= row.total_high
    assert found.total["idle"] == 0
    noise = (whole + 4.5**2) / 3.5
    assert found.noise["price"] == pytest.approx(noise / (noise + whole), abs=0.1)


def test_sobol_indices_of_ishigami_under_noise_that_pairing_does_not_cancel():
    random = np.random.default_rng(0)
    one, other = random.uniform(-np.pi, np.pi, (2, 100_000, 3))
    x = np.stack([one, other, *(np.where(np.arange(3) == place, other, one) for place in range(3))], axis=1)
    mean = np.sin(x[..., 0]) * (1 + 0.1 * x[..., 2] ** 4) + 7 * np.sin(x[..., 1]) ** 2
    found = sobol_indices(mean[..., None] + random.normal(0, 4, (*mean.shape, 2)))
    np.testing.assert_allclose(found["first_order"], [0.3139, 0.4424, 0], atol=0.03)
    np.testing.assert_allclose(found["total"], [0.5576, 0.4424, 0.2437], atol=0.03)
    assert np.isnan(sobol_indices(random.normal(size=(64, 5, 2)))["total"]).all()


def test_a_lever_on_a_count_moves_in_whole_steps():
    model = twin.example().original
    lever = twin.load(
        model.tables, {"levers": {"trucks": {"table": "fleets", "set": "vehicles", "range": [2, 5]}}}
    ).levers["trucks"]
    assert [lever.snap(value) for value in (0, 2.4, 4.6, 9)] == [2, 2, 5, 5]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (shop(), {"levers": "prize"}, "Did you mean 'price'"),
        (shop(), {"design": "random"}, "grid, lhs, sobol"),
        (shop(), {"points": 1000}, "number of points"),
        (shop(price={"table": "products", "set": "price", "range": [-1, 5]}), {}, "column price"),
        (
            shop(far={"table": "lanes", "where": {"origin": "X"}, "set": "priority", "range": [1, 5]}),
            {},
            "no row where origin is X",
        ),
        (twin.load(frames(SHOP)), {}, "no levers"),
        (
            shop(
                end={"table": "settings", "set": "horizon", "range": [6, 20]},
                skip={"table": "settings", "set": "warmup", "range": [0, 8]},
            ),
            {},
            "At end = 6, skip = 8",
        ),
    ],
)
def test_bad_levers_and_designs_are_named(model, options, message):
    with pytest.raises(twin.InputError, match=message):
        scenarios.sweep(model, **options)
