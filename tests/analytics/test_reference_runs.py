"""One run is held against others of its kind, with the false alarms that were asked for."""

import numpy as np
import pandas as pd
import pytest

import analytics
import twin


def runs(count, seed=0, steps=50):
    """Skewed, and with a memory, so no normal threshold would do."""
    noise = np.random.default_rng(seed).exponential(size=(count, steps + 2))
    return [pd.DataFrame({"cost": np.convolve(each, np.ones(3), "valid")}) for each in noise]


def test_a_run_of_the_same_kind_is_flagged_at_the_rate_that_was_asked_for():
    pool = runs(60 * 31)
    trials = [analytics.score_run(pool[first], pool[first + 1 : first + 31], 0.05) for first in range(0, len(pool), 31)]
    shares = pd.Series([each.points.flagged.mean() for each in trials])
    assert abs(shares.mean() - 0.05) < 3 * shares.sem() < 0.025
    assert sum(each.p_value <= 0.05 for each in trials) <= 7


def test_a_shift_and_an_outlier_are_dated_and_sized():
    watched = pd.DataFrame({"cost": np.full(50, 2.7)})
    watched.loc[10:15, "cost"] += 20
    watched.loc[30, "cost"] += 20
    found = analytics.score_run(watched, runs(40))
    assert found.shocks[["time", "last", "kind"]].to_numpy().tolist() == [[10, 15, "level shift"], [30, 30, "outlier"]]
    assert found.shocks["size"].tolist() == pytest.approx([20, 20], abs=0.6)
    assert found.p_value == 1 / 41


def test_the_band_is_that_of_the_runs():
    others = [pd.DataFrame({"cost": [level, 2 * level]}) for level in range(21)]
    points = analytics.score_run(others[10], others).points
    assert points[["low", "expected", "high"]].to_numpy().tolist() == [[1, 10, 19], [2, 20, 38]]


def test_too_few_runs_and_blank_series_are_refused():
    watched, *others = runs(21)
    with pytest.raises(twin.InputError, match="20 runs to compare with, not 19"):
        analytics.score_run(watched, others[1:])
    with pytest.raises(twin.InputError, match="cost has no value"):
        analytics.score_run(watched * np.nan, others)
