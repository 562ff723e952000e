import json

import numpy as np
import pandas as pd
import pytest
from networks import random_network
from scipy import stats
from support import SHOP, build

import scenarios
import twin


@pytest.fixture(scope="module")
def model():
    return twin.load(random_network(5))


def test_a_replication_in_a_batch_is_that_simulation(model):
    batch = scenarios.run(model, replications=6, seed=4).kpis
    alone = twin.Simulation(model, seed=4, replication=5).run().kpis
    np.testing.assert_array_equal(batch.loc[5, list(twin.KPIS)].to_numpy(float), alone)


def test_the_detail_adds_up_to_the_kpis(model):
    results = scenarios.run(model, replications=4)
    for table in (results.stocks, results.lanes, results.lines):
        for column in set(table) & {
            "on_hand",
            "backlog",
            "ordered_units",
            "lost_units",
            "purchase_cost",
            "produced_units",
        }:
            np.testing.assert_allclose(table.groupby("replication")[column].sum(), results.kpis[column])


def test_the_summary_has_students_interval_and_percentiles(model):
    results = scenarios.run(model, replications=12)
    profit = results.kpis.profit
    interval = stats.t.interval(0.95, 11, profit.mean(), profit.sem())
    expected = [profit.mean(), *interval, *profit.quantile([0.05, 0.5, 0.95])]
    np.testing.assert_allclose(results.summary().loc["baseline", "profit"], expected)


def test_saved_results_open_whole(model, tmp_path):
    done = []
    scenarios.run(model, replications=9, out=tmp_path, progress=done.append)
    assert done == sorted(done) and done[-1] == 9
    saved, kept = scenarios.Results.open(tmp_path), scenarios.run(model, replications=9)
    for name in saved.manifest["tables"]:
        pd.testing.assert_frame_equal(getattr(saved, name), getattr(kept, name))


def test_results_are_replaced_only_by_a_run_that_repeats_them(model, tmp_path):
    scenarios.run(model, replications=3, out=tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for other in ({"seed": 1}, {"replications": 2}, {"model": twin.load(random_network(6))}):
        with pytest.raises(twin.InputError, match="another run"):
            scenarios.run(**{"model": model, "replications": 3, "out": tmp_path} | other)

    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scenarios.run(model, replications=50, out=tmp_path, progress=interrupt)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert len(scenarios.run(model, replications=5, out=tmp_path).kpis) == 5


def test_results_never_land_among_a_models_tables(model, tmp_path):
    (tmp_path / "lanes.parquet").write_text("mine")
    with pytest.raises(twin.InputError, match="other tables"):
        scenarios.run(model, replications=1, out=tmp_path)


def test_results_from_a_later_release_are_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 999}))
    with pytest.raises(twin.InputError, match="newer"):
        scenarios.Results.open(tmp_path)


@pytest.mark.parametrize(("capacity", "drifts"), [(8, True), (20, False)])
def test_a_run_that_has_not_settled_says_so(capacity, drifts):
    tables = {
        "supply": f"supplier,product,capacity; S,P,{capacity}",
        "demand": "customer,product,interval; C,P,exponential(0.1)",
    }
    warnings = scenarios.run(build(SHOP, settings="setting,value; warmup,30", **tables), 10).manifest["warnings"]
    assert ["backlog drifts" in warning for warning in warnings] == [True] * drifts
