"""Shuffles, cut-offs and drift."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

import analytics
import twin


def loans(rows=4000, seed=1):
    dice = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": dice.normal(size=rows), "job": dice.choice(["a", "b", None], rows), "day": np.arange(rows)}
    )
    return frame.assign(bad=np.where(frame.x + dice.normal(size=rows) > 1, "yes", "no"))


@pytest.mark.parametrize("model", [None, "tree"])
def test_a_real_signal_beats_its_shuffles_and_noise_does_not(model):
    real = analytics.shuffle_target(loans(600), "bad ~ x + job", model, shuffles=19)
    assert real.p_value == 1 / 20
    assert model is None or (real.shuffles.training < real.shuffles.validated).all()
    noise = [
        analytics.shuffle_target(loans(300, seed), "bad ~ job + day", model, shuffles=19).p_value for seed in range(10)
    ]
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


def test_a_slight_but_certain_effect_is_not_called_luck():
    dice = np.random.default_rng(0)
    rows = pd.DataFrame(dice.normal(size=(1500, 4)), columns=[*"abcd"])
    rows["cost"] = dice.gamma(2, np.exp(0.12 * rows.a) / 2)
    fitted = analytics.advise(rows, "cost ~ .").regression
    assert fitted.family == "gamma" and fitted.coefficients.p_value[1] < 1e-8
    found = analytics.shuffle_target(rows, "cost", shuffles=39)
    assert found.headline.startswith("The gamma regression beats") and found.p_value == 1 / 40


def test_the_regression_that_is_tested_is_the_one_that_is_fitted():
    dice = np.random.default_rng(1)
    rows = pd.DataFrame({"km": dice.uniform(1, 900, 200), "mode": dice.choice(["air", "sea"], 200)})
    rows["cost"] = 1e6 * (0.12 * np.log(rows.km) + dice.normal(size=200))
    fitted = analytics.regress(rows, "cost ~ log(km) * mode")
    found = analytics.shuffle_target(rows, "cost ~ log(km) * mode", family="linear", shuffles=19)
    assert found.deviance == pytest.approx(1 - fitted.statistics["r_squared"])
    assert found.training == pytest.approx(np.sqrt(np.mean((rows.cost - fitted.predict(rows)) ** 2)))
    with pytest.raises(twin.InputError, match="A cox regression can't be tested"):
        analytics.shuffle_target(rows, "cost", family="cox")


def test_a_tree_stands_in_where_no_regression_fits_and_says_so():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))).add_prefix("x")
    found = analytics.shuffle_target(rows, "x0", shuffles=19)
    assert found.model == "tree model" and "no regression can be fitted" in found.notes[-1]
