"""The times to survive and to recover don't depend on the replications, and their intervals hold them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import SHOP, build

import scenarios
from scenarios.studies.short_days import ExtraMisses
from scenarios.studies.survival import Timeline, measure_times

POISSON = SHOP | {
    "settings": "setting,value; horizon,90",
    "lanes": "origin,destination,transit_time; S,DC,2; DC,C,",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,30",
    "demand": "customer,product,interval,patience; C,P,exponential(0.5),0",
}
DAYS = np.arange(200)
TIMELINE = Timeline(shutdown=20, reopening=48, whole_days=200, reach=5)
CURVES = {
    "sharp": np.interp(DAYS, [25, 35, 48, 60], [0, 1, 1, 0]),
    "shallow": np.interp(DAYS, [25, 55, 120], [0, 0.15, 0]),
    "hovers below": np.interp(DAYS, [25, 30, 70, 75, 85, 90], [0, 0.046, 0.046, 0.3, 0.3, 0]),
    "hovers above": np.interp(DAYS, [25, 30, 50, 55, 120, 125], [0, 0.4, 0.4, 0.054, 0.054, 0]),
    "harmless": np.zeros(len(DAYS)),
}
"""The share of each product's demand that an outage makes miss."""


def ends(row, name):
    """With what never comes as infinite."""
    return np.nan_to_num([row[f"{name}_low"], row[name], row[f"{name}_high"]], nan=np.inf)


def poisson_survival():
    """With 30 units and no supply, the misses by day t are what a Poisson(2t) demand has above 30."""
    demand = np.arange(200)
    missed = [stats.poisson.pmf(demand, 2 * day) @ (demand - 30).clip(0) for day in range(30)]
    return np.argmax(np.diff(missed) > 0.05 * 2)


@pytest.mark.parametrize("replications", [None, 10])
def test_the_intervals_hold_the_times_of_poisson_demand(replications):
    model = build(POISSON)
    held = []
    for seed in range(20):
        row = scenarios.stress(model, 30, 10, replications, shut="S", seed=seed, workers=1).stress.iloc[0]
        survive = ends(row, "time_to_survive")
        recover = ends(row, "time_to_recover")
        assert sorted(survive) == list(survive) and sorted(recover) == list(recover)
        assert row.tight == (replications is None)
        held.append([survive[0] <= poisson_survival() <= survive[2], recover[0] <= 2 <= recover[2]])
    assert (np.sum(held, axis=0) >= 18).all()


def lumpy_times(curve, counts, seed):
    """Four products have an order of 20 every other day, but none on Sundays.

    From the shutdown on, 3% of the orders miss by chance, and not the same ones as in the twin.
    """
    rng = np.random.default_rng(seed)
    orders = np.where(DAYS % 7 == 6, 0, 0.5 * 7 / 6)[:, None] * np.ones(4)
    demand = np.full(orders.shape, 10.0)
    truth = ExtraMisses(demand, 20)
    truth.add(20 * (orders * curve[:, None])[None])
    misses = ExtraMisses(demand, 20)
    by_chance = 0.03 * orders * (DAYS >= 20)[:, None]
    found = []
    for more in np.diff([0, *counts]):
        size = (more, *orders.shape)
        misses.add(20.0 * (rng.poisson(orders * curve[:, None] + by_chance, size) - rng.poisson(by_chance, size)))
        found.append(measure_times(misses.bounded(), TIMELINE))
    return measure_times(truth.exact(), TIMELINE), found


@pytest.mark.parametrize("curve", CURVES)
def test_more_replications_narrow_the_intervals_around_the_same_times(curve):
    runs = [lumpy_times(CURVES[curve], [10, 100, 500], seed) for seed in range(20)]
    for name in ("survive", "recover"):
        truth = getattr(runs[0][0], name).value
        value, low, high = np.transpose([[getattr(times, name) for times in found] for _, found in runs])
        assert ((low <= value) & (value <= high)).all()
        assert (((low <= truth) & (truth <= high)).sum(axis=1) >= 18).all()
        widths = np.median(high.clip(max=200) - low.clip(max=200), axis=1)
        assert widths[0] >= widths[1] >= widths[2] and widths[0] > widths[2]


@pytest.mark.parametrize("replications", [1, 2, 30])
def test_what_few_replications_leave_in_doubt_is_no_recovery_in_0_days(replications):
    row = scenarios.stress(build(POISSON), 2, 10, replications, shut="S").stress.iloc[0]
    assert row.unfilled_units == 0 and row.replications == replications
    assert row.in_doubt and not row.recovered and not row.tight and np.isnan(row.time_to_recover)


def test_enough_replications_show_that_an_outage_is_survived():
    row = scenarios.stress(build(POISSON), 2, 10, shut="S").stress.iloc[0]
    assert np.isinf(ends(row, "time_to_survive")).all() and not ends(row, "time_to_recover").any()
    assert row.recovered and row.tight and not row.in_doubt and row.replications == 100


def test_a_lull_between_two_missed_orders_is_no_recovery():
    """Orders come every ten days. The 30 units meet three of them, and the next goods come on day 65."""
    changes = {
        "settings": "setting,value; horizon,150",
        "lanes": "origin,destination,transit_time; S,DC,20; DC,C,",
        "demand": "customer,product,first,interval,quantity,patience; C,P,0,10,10,0",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,30",
    }
    results = scenarios.stress(build(POISSON, **changes), 40, 5, 1, shut="S")
    assert results.service_curves.query("short").day.tolist() == [40, 50, 60]
    assert results.stress[["time_to_survive", "time_to_recover"]].iloc[0].tolist() == [35, 16]


def two_outages(**options):
    """A shutdown of 2 days is plainly harmless, and one of 11 is on the edge."""
    return scenarios.stress(build(POISSON), [2, 11], 10, shut="S", workers=1, **options)


def test_only_the_outages_that_need_them_get_more_replications(tmp_path):
    told = []
    two_outages(out=tmp_path, progress=lambda done, planned: told.append((done, planned)))
    results = scenarios.Results.open(tmp_path)
    counts = results.stress.set_index("duration").replications
    assert counts[2] == results.replications == 100 < counts[11]
    assert results.kpis.groupby("scenario").size().tolist() == [counts[11], 100, counts[11]]
    assert told == sorted(told) and told[-1] == (len(results.kpis), len(results.kpis))
    assert len(results.replay(counts[11] - 1, results.scenarios[-1]).kpis) == 1
    fixed = two_outages(replications=counts[11])
    pd.testing.assert_series_equal(results.stress.iloc[0], fixed.stress.iloc[0])


def test_a_study_that_is_cut_off_in_a_later_round_resumes_and_can_be_extended(tmp_path):
    def stop(done, planned):
        if done > 400:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        two_outages(out=tmp_path, progress=stop)
    pd.testing.assert_frame_equal(two_outages(out=tmp_path).stress, two_outages().stress)
    assert (two_outages(out=tmp_path, replications=1100).stress.replications == 1100).all()
    assert two_outages(out=tmp_path).replications == 1100


def test_the_interval_of_the_shortest_outage_holds_that_of_theory():
    """Shut for d days, the DC loses its 2d of the 180 units that are ordered: over 9.5% from d = 9."""
    model = build(POISSON)
    rows = pd.concat(
        scenarios.reverse_stress(model, {"fill_rate": 0.905}, 10, 8, shut="DC", seed=seed, workers=1).reverse_stress
        for seed in range(10)
    )
    assert rows.duration.between(rows.duration_low, rows.duration_high).all()
    assert ((rows.duration_low <= 9) & (rows.duration_high >= 9)).sum() >= 9
    assert (rows.duration_low < rows.duration_high).any()
