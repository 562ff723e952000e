"""Shuffles, cut-offs and drift."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

import analytics


def loans(rows=4000, seed=1):
    dice = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": dice.normal(size=rows), "job": dice.choice(["a", "b", None], rows), "day": np.arange(rows)}
    )
    return frame.assign(bad=np.where(frame.x + dice.normal(size=rows) > 1, "yes", "no"))


def test_a_real_signal_beats_its_shuffles_and_noise_does_not():
    real = analytics.shuffle_target(loans(600), "bad ~ x + job", shuffles=19)
    assert real.p_value == 1 / 20 and (real.shuffles.training < real.shuffles.validated).all()
    noise = [analytics.shuffle_target(loans(300, seed), "bad ~ job + day", shuffles=19).p_value for seed in range(10)]
    assert noise.count(0.05) <= 2 and np.mean(noise) > 0.3


def test_blocks_keep_two_unrelated_series_from_seeming_related():
    def significant(block):
        pairs = lfilter([1], [1, -0.9], np.random.default_rng(2).normal(size=(14, 2, 400)))
        return sum(
            analytics.shuffle_target({"x": x, "y": y}, "y", Ridge(), 19, block=block).p_value <= 0.05 for x, y in pairs
        )

    assert significant(40) <= 2 < 5 <= significant(1)


def test_cutoffs_by_hand_and_by_theory():
    found = analytics.assess([1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.2, 0.1])
    assert (found.auc, found.ks) == pytest.approx((5 / 6, 2 / 3))
    assert found.best[["cutoff", "true_yes", "false_yes", "false_no", "true_no", "lift"]].tolist() == pytest.approx(
        [0.7, 2, 1, 0, 2, 5 / 3]
    )
    actual = np.arange(40_000) % 2
    found = analytics.assess(actual, actual + np.random.default_rng(3).normal(size=40_000))
    assert (found.auc, found.ks) == pytest.approx((stats.norm.cdf(0.5**0.5), 2 * stats.norm.cdf(0.5) - 1), abs=0.01)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows, late: rows, ""),
        (lambda rows, late: rows.assign(x=rows.x.where(~late, -rows.x)), "Its AUC has fallen"),
        (lambda rows, late: rows.assign(job=rows.job.where(~late, "new")), "job has drifted"),
    ],
)
def test_the_rule_for_rebuilding(change, reason):
    rows = loans()
    found = analytics.classify(change(rows, rows.day > 3400), "bad", "linear", time="day")
    assert found.rebuild.startswith(reason) and bool(found.rebuild) == bool(reason) and found.periods.time.min() == 2800


def test_a_partition_is_balanced_or_keeps_groups_whole():
    rows = loans()
    assert (analytics.classify(rows, "bad ~ x + job", "tree").balance.drift == "none").all()
    is_test = analytics.partition(rows.bad, rows.day // 100)
    assert not set(rows.day[is_test] // 100) & set(rows.day[~is_test] // 100) and is_test.mean() == 0.3


def wandering(seed):
    dice = np.random.default_rng(seed)
    walks = pd.DataFrame(dice.normal(size=(400, 3)).cumsum(axis=0), columns=[*"abc"])
    return walks.assign(date=pd.date_range("2027-01-01", periods=400))


def test_by_default_unrelated_series_dont_seem_related():
    found = [analytics.shuffle_target(wandering(seed), "a", shuffles=19) for seed in range(8)]
    assert sum(each.p_value <= 0.05 for each in found) <= 2 and all(each.block > 20 for each in found)
    rows = wandering(0).assign(a=np.random.default_rng(0).normal(size=400))
    assert analytics.shuffle_target(rows, "a", shuffles=19).block == 1


def test_by_default_dated_rows_are_tested_on_the_latest():
    rows = wandering(1).assign(a=lambda rows: rows.a.diff() > 0)
    assert analytics.classify(rows.sample(frac=1, random_state=0), "a", "linear").periods.time[0] == rows.date[280]
