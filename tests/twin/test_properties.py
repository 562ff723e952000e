"""What must hold on any network."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import random_network
from support import SHOP, build

import scenarios
import twin
from twin.kpis import COSTS
from twin.simulation.layout import workspace

seeds = st.integers(0, 10**6)


@given(seeds)
@settings(max_examples=150)
def test_units_are_conserved_and_the_kpis_add_up(seed):
    # Every run makes the conservation check; the next test shows that the check bites.
    kpis = scenarios.run(twin.load(random_network(seed)), replications=3, workers=1).kpis
    assert (kpis.shipped_units + kpis.lost_units <= kpis.ordered_units * (1 + 1e-9)).all()
    assert (kpis.fill_rate * kpis.ordered_units <= kpis.shipped_units * (1 + 1e-9)).all()
    assert (kpis[["fill_rate", "otif", "utilization"]].fillna(0) <= 1).all(axis=None)
    signed = ["stock_change_cost", "total_cost", "profit", "cash_flow", "working_capital", "cash_to_cash"]
    assert (kpis.drop(columns=["scenario", *signed]).fillna(0) >= 0).all(axis=None)
    np.testing.assert_allclose(kpis[list(COSTS)].sum(axis=1), kpis.total_cost)


def test_a_unit_that_vanishes_fails_the_run():
    simulation = twin.Simulation(build(SHOP, inventory="site,product,policy,initial; DC,P,none,100"))
    simulation._engine["stocks"]["on_hand"]["amount"][0] -= 1
    with pytest.raises(twin.ConservationError, match="'P'"):
        simulation.run()


@given(seeds)
@settings(max_examples=40)
def test_stock_is_never_negative_and_stepping_changes_nothing(seed):
    model = twin.load(random_network(seed))
    simulation = twin.Simulation(model)
    while (upcoming := simulation.env.peek()) < simulation.env.horizon:
        simulation.env.step()
        assert simulation.env.now == upcoming
        assert simulation._engine["stocks"]["on_hand"]["amount"].min() >= 0
    pd.testing.assert_series_equal(simulation.run().kpis, twin.Simulation(model).run().kpis, check_exact=True)


@given(seeds)
@settings(max_examples=60)
def test_the_order_of_rows_columns_and_tables_changes_nothing(seed):
    tables = random_network(seed)
    shuffled = {
        name: frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        for name, frame in reversed(tables.items())
    }
    one, other = (scenarios.run(twin.load(source), replications=2, workers=1) for source in (tables, shuffled))
    for name in one.manifest["tables"]:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


@given(seeds)
@settings(max_examples=25)
def test_the_number_of_workers_changes_nothing(seed):
    model = twin.load(random_network(seed))
    one, other = (scenarios.run(model, replications=15, seed=seed, workers=workers) for workers in (1, 4))
    for name in one.manifest["tables"]:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def test_fetching_ahead_as_large_networks_do_changes_nothing(monkeypatch):
    def runs():
        return pd.DataFrame([twin.Simulation(twin.load(random_network(seed))).run().kpis for seed in range(20)])

    plain = runs()
    monkeypatch.setattr(workspace, "ROUTES_IN_CACHE", 0)
    pd.testing.assert_frame_equal(runs(), plain, check_exact=True)


def test_compiled_and_uncompiled_runs_agree():
    script = (
        "import sys, pandas, twin, networks\n"
        "twin.simulation.layout.workspace.ROUTES_IN_CACHE = 0\n"
        "runs = [twin.Simulation(twin.load(networks.random_network(seed, 20))).run().kpis for seed in range(30)]\n"
        "pandas.DataFrame(runs).to_csv(sys.stdout, index=False)"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    compiled = pd.DataFrame([twin.Simulation(twin.load(random_network(seed, 20))).run().kpis for seed in range(30)])
    uncompiled = pd.read_csv(io.StringIO(done.stdout), dtype=object).astype(float)
    pd.testing.assert_frame_equal(uncompiled, compiled, check_exact=True)


@given(seeds)
@settings(max_examples=20)
def test_adding_a_warehouse_changes_no_customers_orders(seed):
    tables = random_network(seed)
    # An order is raised to the multiple of whichever lane takes it.
    tables["lanes"]["multiple"] = ""
    more = {
        "sites": {"site": "A-new", "kind": "warehouse"},
        "inventory": {"site": "A-new", "product": "G0", "policy": "base_stock", "order_up_to": 9, "initial": 0},
        "lanes": {"origin": "F", "destination": "A-new", "transit_time": "gamma(1, 1)"},
    }
    larger = tables | {name: pd.concat([tables[name], pd.DataFrame([row])]) for name, row in more.items()}
    one, other = (twin.Simulation(twin.load(source), seed).run().kpis for source in (tables, larger))
    assert (one.orders, one.ordered_units) == (other.orders, pytest.approx(other.ordered_units, rel=1e-12))


def test_streams_seeds_and_replications_are_independent():
    model = build(
        SHOP,
        sites="site,kind; A,warehouse; B,warehouse; CA,customer; CB,customer",
        supply="",
        lanes="origin,destination; A,CA; B,CB",
        inventory="site,product,policy,initial; *,P,none,1000",
        demand="customer,product,interval; *,P,exponential(0.5)",
    )
    runs = [scenarios.run(model, 2000, seed=seed).stocks.ordered_units.to_numpy().reshape(-1, 2) for seed in (1, 2)]
    counts = np.hstack([*runs, np.roll(runs[0], 1, axis=0)])
    assert np.abs(np.corrcoef(counts.T) - np.eye(6)).max() < 4 / 2000**0.5
    np.testing.assert_allclose(counts.var(axis=0), 40, rtol=4 * (2 / 2000) ** 0.5)
