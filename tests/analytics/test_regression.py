"""Each family and method recovers what was planted."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.spatial import KDTree
from scipy.special import expit

import analytics
import twin

N = 1500
PLANTED = {"a": 0.5, "kind[y]": -0.7}


def planted(family):
    dice = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "a": dice.normal(size=N),
            "kind": dice.choice(["x", "y"], N),
            "g": np.arange(N) // 10,
            "z": dice.normal(size=N),
        }
    )
    rows[["east", "north"]], noise, own, options = (
        dice.random((N, 2)),
        dice.normal(size=N),
        dice.normal(size=N // 10)[rows.g],
        {},
    )
    rows["a"] += {"panel": own, "instrumental": rows.z + noise}.get(family, 0)
    level = 1 + 0.5 * rows.a - 0.7 * (rows.kind == "y")
    if family.startswith("spatial"):
        near, links = KDTree(rows[["east", "north"]]).query(rows[["east", "north"]], 6)[1][:, 1:], np.eye(N)
        links[np.arange(N)[:, None], near] -= 0.5 / 5
        y = np.linalg.solve(links, level + noise) if family == "spatial_lag" else level + np.linalg.solve(links, noise)
        return rows.assign(y=y), {"coordinates": ["east", "north"]}
    match family:
        case "logistic" | "bayesian_logistic":
            y = dice.random(N) < expit(level)
        case "poisson" | "negative_binomial":
            y = dice.poisson(np.exp(level) * (dice.gamma(2, 0.5, N) if family != "poisson" else 1))
        case "gamma":
            y = dice.gamma(3, np.exp(level) / 3)
        case "cox":
            y = dice.exponential(np.exp(-level))
            rows["ended"], y, options = y < 0.8, y.clip(max=0.8), {"event": "ended"}
        case "panel" | "mixed":
            y, options = level + own + noise, {"group": "g"}
        case _:
            y, options = (
                level + noise,
                {"instrumental": {"endogenous": ["a"], "instruments": ["z"]}, "quantile": {"quantile": 0.9}}.get(
                    family, {}
                ),
            )
    return rows.assign(y=y), options


@pytest.mark.parametrize("family", [name for name in analytics.FAMILIES if name not in ("additive", "var", "markov")])
def test_planted_coefficients_lie_in_their_intervals(family):
    rows, options = planted(family)
    found = analytics.regress(rows, "y ~ a + kind", family, **options)
    table = found.coefficients.set_index("term")
    assert ((table.estimate[list(PLANTED)] - list(PLANTED.values())).abs() < 3 * table.se[list(PLANTED)]).all()
    assert table.se[list(PLANTED)].max() < 0.15 and not found.notes
    if family.startswith("spatial"):
        assert table.estimate.iloc[-1] == pytest.approx(0.5, abs=0.08)
    if family in ("linear", "poisson", "logistic"):
        assert found.predict(rows).mean() == pytest.approx(rows.y.mean())
    if family == "quantile":
        assert (rows.y < found.predict(rows)).mean() == pytest.approx(0.9, abs=0.01)


def test_a_spline_follows_a_curve():
    dice = np.random.default_rng(2)
    x = dice.uniform(0, 6, N)
    found = analytics.regress({"x": x, "y": np.sin(x) + dice.normal(0, 0.3, N)}, "y ~ x", "additive")
    assert found.predict({"x": [1, 3, 5]}).tolist() == pytest.approx(np.sin([1, 3, 5]), abs=0.08)


def test_granger_tests_find_which_series_leads():
    dice = np.random.default_rng(3)
    lead = lfilter([1], [1, -0.5], dice.normal(size=N))
    found = analytics.regress(
        {"orders": lead, "output": 0.6 * np.roll(lead, 2) + dice.normal(size=N)}, "output ~ orders", "var"
    )
    tests = found.tables["granger"].set_index("cause").p_value
    assert (
        found.estimates["orders, lag 2"] == pytest.approx(0.6, abs=0.08) and tests.orders < 1e-9 and tests.output > 0.01
    )


def test_markov_switching_finds_the_regimes():
    dice = np.random.default_rng(4)
    is_high = (dice.random(600) < 0.04).cumsum() % 2
    found = analytics.regress({"y": 10 + 4 * is_high + dice.normal(size=600)}, "y ~ 1", "markov")
    assert found.estimates.tolist() == pytest.approx([10, 14], abs=0.2)
    assert ((found.tables["regimes"].chance_of_regime_2 > 0.5) == is_high).mean() > 0.98


@pytest.mark.parametrize("method", analytics.METHODS)
def test_selection_keeps_the_terms_that_matter(method):
    dice = np.random.default_rng(5)
    rows = pd.DataFrame(dice.normal(size=(400, 12)) * np.arange(1, 13)).add_prefix("x")
    found = analytics.select(
        rows.assign(y=3 + 2 * rows.x0 - 0.5 * rows.x3 + 0.1 * rows.x9 + dice.normal(size=400)), "y ~ .", method
    )
    kept = found.estimates[["intercept", "x0", "x3", "x9"]]
    assert (
        kept.tolist() == pytest.approx([3, 2, -0.5, 0.1], rel=0.1)
        and (found.estimates.drop(kept.index).abs() < 0.04).all()
    )
    assert len(found.coefficients) <= 5 or method in ("lasso", "components", "averaging")


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson", "negative_binomial", "gamma"])
def test_the_adviser_proposes_the_family_and_finds_no_fault_in_it(family):
    advice = analytics.advise(planted(family)[0], "y ~ a + kind")
    assert advice.family == family and advice.checks.holds.all()


@pytest.mark.parametrize(
    ("assumption", "spoil"),
    [
        ("linearity", lambda x, noise: 0.3 * x**2 + noise),
        ("independence", lambda x, noise: lfilter([1], [1, -0.5], noise)),
        ("constant variance", lambda x, noise: noise * (1 + 0.3 * np.tanh(x))),
        ("normality", lambda x, noise: -np.exp(0.5 * noise)),
    ],
)
def test_the_adviser_names_the_assumption_that_is_broken(assumption, spoil):
    x, noise = np.random.default_rng(6).normal(size=(2, N))
    checks = analytics.advise({"x": x, "y": x + spoil(x, noise)}, "y ~ x").checks
    assert checks.assumption[~checks.holds].tolist() == [assumption] and checks.advice[~checks.holds].iloc[0]


ROWS = planted("linear")[0][:60].assign(
    **{"Unit cost": lambda rows: rows.east, "twice": lambda rows: 2 * rows.a, "n": [1, 2, 3] * 20}
)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("Y ~ a * kind - 1", "a; kind[x]; kind[y]; a:kind[y]"),
        ("y ~ 0 + kind + log(`unit cost`) + C(n)", "kind[x]; kind[y]; log(Unit cost); n[2]; n[3]"),
        ("y ~ a:kind", "intercept; a:kind[x]; a:kind[y]"),
        ("y ~ . - g - east - north - z - Unit cost - n", "intercept; a; kind[y]"),
    ],
)
def test_formulas(formula, terms):
    assert "; ".join(analytics.regress(ROWS, formula).coefficients.term) == terms


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("y ~ __import__('os').getcwd()", "linear", "There is no column"),
        ("y", "linear", "Write the formula like"),
        ("log(a) ~ z", "linear", "log(a) can't be taken of -"),
        ("y ~ a", "logistic", "needs a response of 0 or 1"),
        ("y ~ a", "panel", "needs `group`"),
        ("y ~ a", "liner", "Did you mean 'linear'?"),
    ],
)
def test_what_is_wrong_is_named(formula, family, message):
    with pytest.raises(twin.InputError, match=re.escape(message)):
        analytics.regress(ROWS, formula, family)


@given(st.lists(st.sampled_from(["a", "kind", "n", "y", "C(", "s(", "log(", *")+-*:.`~01 "]), max_size=9).map("".join))
@settings(max_examples=400)
def test_any_formula_is_fitted_or_refused(text):
    with suppress(twin.InputError):
        assert analytics.regress(ROWS, f"y ~ {text}").coefficients.estimate.notna().all()


def test_the_coefficients_of_a_log_or_logit_link_come_as_ratios():
    rows = pd.DataFrame({"mode": ["air", "sea"] * 40, "cost": [1, 3, 3, 9] * 20, "late": [0, 1, 0, 1, 0, 1, 1, 0] * 10})
    gamma = analytics.regress(rows, "cost ~ mode", "gamma")
    assert gamma.multiplied == "mean" and gamma.ratios.ratio.tolist() == pytest.approx([2, 3])
    logistic = analytics.regress(rows, "late ~ mode", "logistic")
    assert logistic.multiplied == "odds" and logistic.ratios.ratio.tolist() == pytest.approx([1 / 3, 9], rel=1e-4)
    assert analytics.regress(rows, "cost ~ mode").ratios.empty
