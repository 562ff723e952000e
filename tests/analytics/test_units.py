"""No answer depends on the unit of a column, or on where its zero lies."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from scipy.special import expit

import analytics
import twin

N = 200
FACTORS = (1e9, 1e-9)
OPTIONS = {
    "cox": {"event": "ended"},
    "panel": {"group": "g"},
    "mixed": {"group": "g"},
    "instrumental": {"endogenous": ["a"], "instruments": ["z"]},
    "spatial_lag": {"coordinates": ["east", "north"]},
    "spatial_error": {"coordinates": ["east", "north"]},
    "var": {"lags": 2},
}
COUNTED = ("logistic", "bayesian_logistic", "poisson", "negative_binomial")
FORMULA = "y ~ a + b * kind + square(b)"


def table(family="linear"):
    """Amounts are multiples of 2^-20, so that adding 1e9 to them rounds nothing."""
    dice = np.random.default_rng(1)
    rows = pd.DataFrame(dice.normal(size=(N, 6)), columns=["a", "b", "z", "east", "north", "noise"])
    rows = rows.assign(a=rows.a + rows.z, kind=dice.choice(["u", "v"], N), g=np.arange(N) // 10)
    level = 0.5 + 0.4 * rows.a + 0.3 * rows.b - 0.2 * rows.b**2 + 0.4 * dice.normal(size=N)[rows.g]
    if family in ("logistic", "bayesian_logistic"):
        y = dice.random(N) < expit(level)
    elif family in COUNTED:
        y = dice.poisson(np.exp(level))
    elif family in ("gamma", "cox"):
        y = dice.gamma(3, np.exp(level))
    else:
        y = level + rows.noise + 6 * (family == "markov") * (rows.g % 4 < 2)
    rows = rows.assign(y=y, ended=dice.random(N) < 0.8)
    amounts = rows.select_dtypes(float)
    return rows.assign(**((amounts * 2**20).round() / 2**20))


def fitted(rows, way, formula=FORMULA):
    if way in analytics.METHODS:
        return analytics.select(rows, formula, way)
    return analytics.regress(rows, formula, way, **OPTIONS.get(way, {}))


def growth(term, column, way):
    """The power of a column's factor by which a coefficient grows."""
    name = term.split(",")[0]
    if column == "y":
        return int(way not in (*COUNTED, "gamma", "cox") and name != "y" and not name.startswith("neighbours"))
    return -2 if name == f"square({column})" else -name.split(":").count(column)


@pytest.mark.parametrize("way", [*analytics.FAMILIES, *analytics.METHODS])
def test_each_family_and_method_gives_the_same_answer_in_any_unit(way):
    rows = table(way)
    usual = fitted(rows, way)
    changes = [["a"], ["b"], ["y"], *([["ended"]] if way == "cox" else [])]
    changes += [each for name, each in OPTIONS.get(way, {}).items() if name in ("instruments", "coordinates")]
    for columns in changes:
        for factor in FACTORS:
            scaled = rows.assign(**(rows[columns] * factor))
            found = fitted(scaled, way)
            assert found.coefficients.term.tolist() == usual.coefficients.term.tolist()
            assert [note for note in found.notes if not note.endswith(f" {factor:g}.")] == usual.notes
            ratios = [factor ** growth(term, columns[0], way) for term in usual.coefficients.term]
            back = found.coefficients[["estimate", "low", "high"]].div(ratios, axis=0)
            back["p_value"] = found.coefficients.p_value
            if way in ("gamma", "poisson", "negative_binomial") and columns == ["y"]:
                back.iloc[0] = [*(back.iloc[0, :3] - np.log(factor)), usual.coefficients.p_value[0]]
            pd.testing.assert_frame_equal(back, usual.coefficients[back.columns], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("way", [*analytics.FAMILIES, *analytics.METHODS])
def test_a_large_offset_changes_no_slope(way):
    rows = table(way)
    moved = rows.assign(**(rows[["a", "b", "z", "east"]] + 1e9))
    if way not in (*COUNTED, "gamma", "cox"):
        moved["y"] += 1e9
    # A prior or penalty on a square, or a model without the term below it, is another one after a shift.
    is_plain = way in analytics.METHODS or analytics.FAMILIES[way].keeps_terms_apart
    formula = "y ~ a + b + kind" if is_plain else FORMULA
    usual, found = (fitted(each, way, formula).coefficients.set_index("term") for each in (rows, moved))
    assert found.index.tolist() == usual.index.tolist()
    unmoved = ~usual.index.str.match("intercept" if is_plain else r"intercept|(b|kind\[v\])(,|$)|s\(")
    pd.testing.assert_frame_equal(found[unmoved], usual[unmoved], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("formula", [FORMULA, "y ~ square(b) + a:b + b + a", "y ~ kind + a:kind", "y ~ s(b) * kind"])
def test_predictions_keep_their_precision_beside_an_offset(formula):
    rows = table()
    moved = rows.assign(**(rows[["a", "b"]] + 1e9))
    usual, found = (analytics.regress(each, formula).predict(each) for each in (rows, moved))
    assert found.tolist() == pytest.approx(usual.tolist(), abs=1e-4)


def test_results_come_back_as_statsmodels_gives_them_for_tame_columns():
    rows = table().assign(a=lambda own: 3 * own.a + 5, b=lambda own: own.b + 2, y=lambda own: 7 * own.y + 40)
    x = sm.add_constant(rows[["a", "b"]].assign(square=rows.b**2))
    plain = {
        "linear": sm.OLS(rows.y, x).fit(cov_type="HC3"),
        "gamma": sm.GLM(rows.y, x, sm.families.Gamma(sm.families.links.Log())).fit(),
        "mixed": sm.MixedLM(rows.y, x, rows.g).fit(method="powell"),
    }
    for family, fit in plain.items():
        found = fitted(rows, family, "y ~ a + b + square(b)")
        assert found.estimates.tolist() == pytest.approx(fit.params[:4].tolist(), 1e-3)
        assert found.coefficients.se.tolist() == pytest.approx(fit.bse[:4].tolist(), 1e-3)
        assert found.statistics["log_likelihood"] == pytest.approx(fit.llf)
    fit = sm.tsa.VAR(rows[["y", "a"]]).fit(2)
    found = fitted(rows, "var", "y ~ a")
    assert found.estimates.tolist() == pytest.approx(fit.params.y.tolist())
    assert found.coefficients.se.tolist() == pytest.approx(fit.stderr.y.tolist())
    assert found.statistics["log_likelihood"] == pytest.approx(fit.llf)


def test_a_median_regression_is_not_led_by_a_vast_column_or_a_wild_response():
    dice = np.random.default_rng(2)
    rows = pd.DataFrame({"order_value": dice.uniform(1e8, 1e10, 400), "distance": dice.normal(size=400)})
    rows["delay"] = rows.distance + dice.normal(0, 0.3, 400)
    rows.loc[0, "delay"] = 1e12
    found = analytics.regress(rows, "delay ~ order_value + distance", "quantile").coefficients.set_index("term")
    assert found.low.distance < 1 < found.high.distance < 1.1
    assert found.p_value.order_value > 0.05


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1e9, 0), (1e-9, 0), (1, 1e9)])
def test_only_repeated_terms_are_left_out(factor, offset):
    rows = table()
    rows = rows.assign(a=rows.a / 3, total=rows.a / 3 + rows.b, flat=np.where(rows.a > 0, 0.1 + 0.2, 0.3), none=0)
    rows["a"] = rows.a * factor + offset
    found = analytics.regress(rows, "y ~ none + a + b + total + flat + square(a)")
    assert found.coefficients.term.tolist() == ["intercept", "a", "b", "square(a)"]


def test_a_label_with_one_row_leaves_the_errors_finite():
    rows = table().assign(kind=["w", *["u"] * (N - 1)])
    usual, found = (analytics.regress(rows.assign(a=rows.a * each), "y ~ a + kind") for each in (1, 1e9))
    assert found.coefficients.p_value.tolist() == pytest.approx(usual.coefficients.p_value.tolist())
    assert found.coefficients.se.iloc[-1] == pytest.approx(1.1, abs=0.2)


@pytest.mark.parametrize("family", ["gamma", "poisson", "negative_binomial"])
@pytest.mark.parametrize("factor", FACTORS)
def test_a_category_takes_up_the_unit_where_there_is_no_intercept(family, factor):
    rows = table(family)
    usual, found = (fitted(rows.assign(y=rows.y * each), family, "y ~ a + kind - 1") for each in (1, factor))
    assert (found.estimates - usual.estimates).tolist() == pytest.approx([0, np.log(factor), np.log(factor)], abs=1e-6)


def test_counts_in_dozens_are_predicted_in_pieces():
    rows = pd.DataFrame({"kind": ["u", "v"] * 3, "y": [0, 24, 12, 36, 24, 48]})
    found = analytics.regress(rows, "y ~ kind", "poisson")
    assert found.predict(rows[:2]).tolist() == pytest.approx([12, 36])
    assert found.notes == ["y is counted in steps of 12."]
    with pytest.raises(twin.InputError, match="counts"):
        analytics.regress(table(), "square(y) ~ kind", "poisson")


@pytest.mark.parametrize("mean", [2.5, 250])
def test_a_rounded_measurement_is_not_taken_for_a_count(mean):
    rows = table().assign(y=lambda own: ((1 + 0.2 * own.noise) * 25).round() * mean / 25)
    assert analytics.advise(rows, "y ~ a").family == "linear"


def test_coordinates_in_two_units_are_refused():
    with pytest.raises(twin.InputError, match="one unit"):
        fitted(table().assign(east=lambda rows: rows.east * 1e9), "spatial_lag")


@pytest.mark.parametrize("family", ["linear", "gamma", "logistic"])
@pytest.mark.parametrize("formula", ["y ~ a + b", FORMULA])
def test_the_advice_is_the_same_in_any_unit(family, formula):
    rows = table(family)
    usual = analytics.advise(rows, formula)
    changes = [rows[[name]] * factor for name in ("b", "y") for factor in FACTORS]
    for change in [*changes, rows[["a", "y"] if family == "linear" else ["a"]] + 1e9]:
        found = analytics.advise(rows.assign(**change), formula)
        assert found.family == usual.family == family
        pd.testing.assert_frame_equal(found.checks, usual.checks, rtol=1e-3)


CHANGES = [lambda each: each * 1e9, lambda each: each * 1e-9, lambda each: each + 1e9]


@pytest.mark.parametrize("change", CHANGES)
def test_a_monitor_flags_the_same_in_any_unit(change):
    rows = table()[:120].assign(t=np.arange(120.0))
    rows["y"] = rows.a + lfilter([1], [1, -0.3], rows.noise) + 8 * (rows.t >= 100)
    usual, found = (
        analytics.monitor(each, "y", "t", regressors=["a"])[1].shocks
        for each in (rows, rows.assign(**change(rows[["y", "a", "t"]])))
    )
    assert found.time.tolist() == pytest.approx(change(usual.time).tolist(), rel=1e-12, abs=0)
    assert found.z.tolist() == pytest.approx(usual.z.tolist(), 1e-3)
    assert 100 in usual.time.tolist()


@pytest.mark.parametrize("change", CHANGES)
def test_an_explanation_is_the_same_in_any_unit(change):
    dice = np.random.default_rng(3)
    rows = pd.DataFrame({"t": np.arange(3000) // 30, "size": dice.uniform(0, 6, 3000)})
    rows["y"] = dice.normal(size=3000) + 3 * ((rows.t >= 60) & (rows["size"] > 4))
    usual, found = (analytics.explain(each, "y", "t") for each in (rows, rows.assign(**change(rows[["y", "size"]]))))
    assert found.change == usual.change == 60
    assert found.subgroups.rows.tolist() == usual.subgroups.rows.tolist()
    assert found.subgroups.z.tolist() == pytest.approx(usual.subgroups.z.tolist(), 1e-4)


@pytest.mark.parametrize("model", ["tree", "boosting", "linear"])
def test_learners_learn_the_same_in_any_unit(model):
    rows = table("logistic")[["a", "b", "y"]]
    usual = analytics.classify(rows, "y", model).test.auc
    for change in CHANGES:
        found = analytics.classify(rows.assign(**change(rows[["a", "b"]])), "y", model)
        assert found.test.auc == pytest.approx(usual, abs=0.01)


@pytest.mark.parametrize("model", ["tree", "linear"])
def test_a_tiny_target_beats_its_shuffles(model):
    rows = table()[["a", "y"]].assign(y=lambda own: own.y + 3 * own.a)
    usual, found = (analytics.shuffle_target(rows * each, "y", model, 19) for each in (1, 1e-13))
    assert found.p_value == 0.05
    assert found.validated * 1e13 == pytest.approx(usual.validated, 0.02)
