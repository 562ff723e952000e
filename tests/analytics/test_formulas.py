"""The formula language, expanded by hand."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analytics
import twin
from analytics.regression.formula import Formula

TITLES = ["y", "a", "b", "c", "Weight (kg)", "(net) cost", "lead-time", "2024", "größe", "it's 5%", "in"]
ROWS = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (80, len(TITLES))), columns=TITLES)


def spelt(text, rows=ROWS):
    formula = Formula.read(text, rows)
    terms = [":".join(map(str, term)) for term in formula.terms]
    return "; ".join(["1", *terms] if formula.has_intercept else terms)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("y ~ (a + b) * c", "1; a; b; c; a:c; b:c"),
        ("y~c:(a+b)", "1; c:a; c:b"),
        ("y ~ (a + b) * (a + b)", "1; a; b; a:b"),
        ("y ~ a * b * c - (a:b:c + c:a)", "1; a; b; c; a:b; b:c"),
        ("y ~ ((a) + ( b - a )) - 1", "a; b"),
        ("y ~ -1 + a", "a"),
        ("y ~ a + -1", "a"),
        ("y ~ 0 + a + 1", "1; a"),
        ("y ~ 1", "1"),
        ("y ~ (log(Weight (kg)) + weight (kg)):a", "1; log(Weight (kg)):a; Weight (kg):a"),
        ("y ~ ((net) cost + sqrt(`lead-time`))", "1; (net) cost; sqrt(lead-time)"),
        ("`lead-time` ~ 2024 + größe + it's 5% + in", "1; 2024; größe; it's 5%; in"),
        ("y ~ " + " + ".join(["a"] * 1200), "1; a"),
    ],
    ids=lambda each: each[:40],
)
def test_formulas_expand(text, terms):
    assert spelt(text) == terms


def test_the_dot_can_be_crossed():
    assert spelt("y ~ (. - c) * c", ROWS[["y", "a", "b", "c"]]) == "1; a; b; c; a:c; b:c"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ (a + b * c", "never closed"),
        ("y ~ a + b) * c", "never opened"),
        ("y ~ `a + b", "backtick"),
        ("y ~ (a + d) * c", "no column 'd'"),
        ("y ~ (a + log(d))", "no column 'd'"),
        ("y ~ log(a + b)", "each of one column"),
        ("y ~ exp(a)", "The functions are C, s, log"),
        ("y ~ a**2", "square(x)"),
        ("y ~ a + ()", "missing"),
        ("y ~ lead-time", "`lead-time`"),
        ("y + a ~ b", "one column"),
        ("y ~ (a - 1) * b", "intercept"),
        ("y ~ " + "(" * 2000 + "a" + ")" * 2000, "10 deep"),
        ("y ~ " + "(a + " * 500 + "a" + ")" * 500, "10 deep"),
        ("y ~ " + "*".join("." * 2000), "over 2,000 interactions"),
    ],
    ids=lambda each: each[:40],
)
def test_what_is_wrong_in_a_formula_is_named(text, message):
    with pytest.raises(twin.InputError, match=re.escape(message)):
        Formula.read(text, ROWS)


_PIECES = [*TITLES, "log(", "C(", *"(((()))+++--**::.`~01 {}[]%|^/\\'\"\n"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=14).map("".join))
@settings(max_examples=500, derandomize=True)
def test_any_text_is_read_or_refused(text):
    with suppress(twin.InputError):
        assert set(Formula.read(f"y ~ {text}", ROWS).columns) <= set(TITLES)


def _joined(parts):
    return st.tuples(parts, st.sampled_from("+-*:"), parts).map(lambda each: f"({' '.join(each)})")


@given(st.recursive(st.sampled_from("abc"), _joined, max_leaves=7))
@settings(max_examples=150, derandomize=True)
def test_brackets_mean_what_they_do_to_formulaic(text):
    import formulaic

    theirs = {frozenset(map(str, term.factors)) for term in formulaic.Formula(f"0 + {text}")}
    assert {frozenset(map(str, term)) for term in Formula.read(f"y ~ {text}", ROWS).terms} == theirs


def test_text_among_numbers_is_labels_only_if_that_is_said():
    rows = ROWS[["y", "a"]].assign(sku=["1E2", "100", "7", "A17"] * 20, late=ROWS.y > 1.5)
    assert analytics.regress(rows, "y ~ C(sku)").estimates.index[1:].tolist() == ["sku[1E2]", "sku[7]", "sku[A17]"]
    assert "sku" in analytics.classify(rows, "late ~ a + C(sku)", "linear").balance.input.tolist()
    assert analytics.regress(rows, "y ~ . - sku - late").estimates.index.tolist() == ["intercept", "a"]
    assert spelt("y ~ . + C(sku) + sku:a", rows) == "1; a; sku; late; sku:a"
    weights = rows.assign(sku=["ask Bob", *map(str, ROWS.b[1:])])
    for table, formula, cell in [(rows, "y ~ a * sku", "A17"), (weights, "y ~ .", "ask Bob")]:
        with pytest.raises(twin.InputError, match=rf"has '{cell}'.*C\(sku\)"):
            analytics.regress(table, formula)


def test_a_column_may_be_called_intercept():
    found = analytics.regress({"y": 2 + 3 * ROWS.a, "intercept": ROWS.a}, "y ~ intercept")
    assert found.estimates.tolist() == pytest.approx([2, 3])


def test_minus_zero_is_the_level_zero():
    rows = {"y": [1, 2, 3, 4, 5, 9], "b": [-0.0, 0.0, 0.0, 1, 1, 1]}
    assert analytics.regress(rows, "y ~ C(b)").estimates.to_dict() == pytest.approx({"intercept": 2, "b[1]": 4})
