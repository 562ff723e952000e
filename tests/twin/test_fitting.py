"""Fits against the distributions that made their samples, and against SciPy's own."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twin
from twin import distributions

CELLS = [
    *("exponential(5)", "normal(50, 8)", "lognormal(5, 4)", "gamma(5, 2)", "weibull(5, 2)", "burr(9, 5, 0.4)"),
    *("uniform(2, 9)", "triangular(2, 3, 9)", "pert(2, 3, 9)", "poisson(4)", "poisson(200)", "negative_binomial(6, 5)"),
    *("gamma(5, 2, zeros=0.3)", "poisson(6, zeros=0.3)", "negative_binomial(9, 5, zeros=0.4)"),
]
COUNT = 1500


def numbers(cell):
    return [float(each) for each in re.findall(r"[\d.]+(?:e-?\d+)?", cell.partition("(")[2])]


@pytest.mark.parametrize("is_censored", [False, True])
@pytest.mark.parametrize("cell", CELLS)
def test_every_family_is_recovered(cell, is_censored):
    """In 12 samples: the true parameters lie within sampling error of their estimates."""
    dice, law, family = np.random.default_rng(1), distributions.parse(cell), cell.partition("(")[0]
    values = law.draw(dice, 12 * COUNT)
    seen_until = dice.uniform(0, 3 * law.mean, len(values)) if is_censored else np.inf
    seen_until = seen_until if (values % 1).any() else np.floor(seen_until)
    table = {"x": np.minimum(values, seen_until), "open": values > seen_until, "g": np.arange(len(values)) % 12}
    found = twin.fit(table, "x", open_if="open", by="g").groups
    tried = found.candidates
    own = tried[(tried.family == family) & (tried.distribution.str.contains("zeros") == ("zeros" in cell))].set_index(
        "group"
    )
    assert (
        len(own) >= 11
        and (found.table.aic[own.index] <= own.aic + 1e-9)[
            own.fits & ~found.table.family.isin(["poisson", "negative_binomial"])
        ].all()
    )
    assert own.fits.sum() >= 11 and (found.table.family == family).sum() >= 5
    estimates = np.array(list(map(numbers, own.distribution)))
    # The ends of a bounded family can only be approached from within.
    error = 4 * stats.sem(estimates) + 0.01 * law.mean * (family in ("uniform", "triangular", "pert"))
    assert (np.abs(estimates.mean(axis=0) - numbers(cell)) <= error).all()
    assert found.table["mean"].mean() == pytest.approx(law.mean, rel=0.03)


@pytest.mark.parametrize(
    ("family", "law"), [("gamma", stats.gamma), ("weibull", stats.weibull_min), ("lognormal", stats.lognorm)]
)
def test_the_likelihood_is_scipys(family, law):
    values = np.random.default_rng(2).gamma(3, 2, 400)
    data = stats.CensoredData.right_censored(values.clip(max=9), values > 9)
    settings = law.fit(data, floc=0)
    best = law.logpdf(values[values <= 9], *settings).sum() + (values > 9).sum() * law.logsf(9, *settings)
    found = (
        twin.fit({"x": values.clip(max=9), "open": values > 9}, "x", open_if="open")
        .overall.ranking()
        .set_index("family")
    )
    assert found.aic[family] == pytest.approx(4 - 2 * best, abs=1e-3)
    assert found["mean"][family] == pytest.approx(law.mean(*settings), rel=1e-3)


def test_a_large_sample_is_fitted_as_exactly():
    values = np.random.default_rng(3).gamma(3, 2, 50_000)
    shape, _, scale = stats.gamma.fit(values, floc=0)
    found = twin.fit({"x": values}).overall.ranking().set_index("family").loc["gamma"]
    assert [found["mean"], found.sd] == pytest.approx([shape * scale, shape**0.5 * scale], rel=3e-4)


def test_where_nothing_fits_the_values_stand_for_themselves():
    dice = np.random.default_rng(4)
    values = np.append(dice.normal(5, 0.5, 700), dice.normal(30, 2, 300))
    found = twin.fit({"x": values})
    law = distributions.parse(found.distribution)
    assert found.overall.table.family[0] == "empirical" and law.mean == pytest.approx(values.mean(), rel=1e-4)
    assert law.at(np.array([0.3, 0.9])) == pytest.approx(np.quantile(values, [0.3, 0.9]), rel=0.02)
    assert twin.fit({"x": [3, 3, 3]}).distribution == "3"


def test_open_orders_count_and_rows_left_out_are_explained():
    rows = [
        ("2027-01-01", "2027-01-03"), ("2027-01-01", "2027-01-07 12:00"), ("2027-01-06", "9999-12-31"), ("2027-01-05", "2027-01-04"),
        ("unknown", "2027-01-04"), ("", "2027-01-04"),
    ]  # fmt: skip
    found = twin.fit(
        pd.DataFrame(rows, columns=["Ordered", "Delivered"]),
        "delivered",
        since="ordered",
        today="2027-01-10",
    )
    # Kaplan and Meier: a third end at 2 days; the one open at 4 days passes its chance on to 6.5.
    assert found.distribution == "discrete(2: 0.33333, 6.5: 0.66667)"
    assert found.left_out == {
        "Ordered is blank": 1,
        "Ordered is not a date, such as 'unknown'": 1,
        "Delivered is before Ordered": 1,
    }


@pytest.mark.parametrize("spread", [0.1, 1.5])
def test_pooling_brings_thin_groups_nearer_the_truth_whether_peers_are_alike_or_not(spread):
    dice = np.random.default_rng(5)
    means = 10 * np.exp(dice.normal(0, spread, 200))
    table = pd.DataFrame({"g": np.repeat(np.arange(200), 3), "x": dice.gamma(4, np.repeat(means, 3) / 4)})
    found = twin.fit(table, "x", by="g").groups.table.astype({"g": int}).set_index("g").sort_index()
    pooled, alone = (np.log(each / means).std() for each in (found["mean"], table.groupby("g").x.mean()))
    assert found.pooled.all() and pooled < alone * (0.6 if spread < 1 else 1.02)
    assert (found.sd / found["mean"]).median() == pytest.approx(0.5, abs=0.1)


def test_steady_whole_days_are_not_given_a_poissons_spread():
    values = np.random.default_rng(7).normal(30, 1.5, (40, 15)).round()
    found = twin.fit({"x": values.ravel(), "g": np.repeat(np.arange(40), 15)}, "x", by="g")
    assert found.groups.table.sd.max() < 2.5 and twin.fit({"x": values[0]}).overall.table.sd[0] < 2.5


def test_cancelled_and_mistyped_orders_dont_stretch_lead_times_and_too_few_closed_are_refused():
    ordered = pd.date_range("2026-01-01", periods=200)
    rows = pd.DataFrame(
        {"a": [*ordered, ordered[0], pd.Timestamp("2036-01-01")], "b": [*(ordered + pd.Timedelta(days=9)), None, None]}
    )
    found = twin.fit(rows, "b", since="a")
    assert found.distribution == "9" and sum(found.left_out.values()) == 2
    with pytest.raises(twin.InputError, match="only 2 closed"):
        twin.fit({"x": [7, 7.5] + [8] * 38, "open": [0, 0] + [1] * 38}, "x", open_if="open")


def test_a_thin_group_that_is_unlike_its_peers_stays_so():
    values = [*np.random.default_rng(8).gamma(25, 0.4, 3000), 58, 59.5, 60, 61, 62]
    found = twin.fit({"x": values, "g": [*np.arange(3000) // 50, *["sea"] * 5]}, "x", by="g").groups.table
    assert found["mean"].iloc[-1] == pytest.approx(60, rel=0.1)


def test_the_plots_show_the_cell_that_is_simulated():
    found = twin.fit({"x": distributions.parse("gamma(5, 2, zeros=0.2)").draw(np.random.default_rng(6), 5000)}).overall
    bands, quantiles = found.density(), found.quantiles()
    assert (bands.observed - bands.fitted).abs().max() < 0.02 and bands.observed.sum() > 0.99
    assert quantiles.fitted.to_numpy() == pytest.approx(quantiles.observed, abs=0.6)


@pytest.mark.parametrize(
    ("text", "options", "outcome"),
    [
        ("Receipts\n\nid;Days\n1;1,5\n;\n2;1.001,5\n", {}, 501.5),
        ("who,days\nTotal,1\nTotal,3\nTotal,2\n", {}, 2),
        ("who,days\nA,1\nB,3\nGrand total,4\n", {}, 2),
        ("start,days\n46027,46030.5\n", {"since": "start"}, 3.5),
        ("days\n1,5\n2,5\n", {}, 2),
        ('id,days\r1,"$1,001.50"\r2,150%\r', {}, 501.5),
        ("id\tdays\n1\t36 h\n2\t2.5\n", {}, 2),
        (
            "id;days\n1;1.200\n2;1.400\n",
            {},
            "row 2, column days: '1.200' could be 1.2 or 1200. Say which, with decimal='.'",
        ),
        ("id;days\n1;1.200\n2;1.400\n", {"decimal": ","}, 1300),
        ("id,days\n1,1,5\n2,2,5\n", {}, "row 2: a cell stands under no column heading"),
        ("id,day\n1,2\n", {}, "there is no column 'days'. Did you mean 'day'?"),
        ("id,days\n1,x\n", {}, "no row has a value to fit: 1 where days is not a number"),
        (
            "start,days\n01/02/2027,05/02/2027\n",
            {"since": "start"},
            "could be 01 February 2027 or 02 January 2027. Say which, with day_first=True",
        ),
        ("start,days\n01/02/2027,05/02/2027\n", {"since": "start", "day_first": True}, 4),
        ("start,days\n01/02/2027,15/02/2027\n", {"since": "start"}, 14),
        ("start,days\n1/2/27 6:00 PM,2027-01-14T06:00:00\n1/13/27,24-Jan-27 12:00\n", {"since": "start"}, 11.5),
    ],
)
def test_a_file_is_read_as_meant_or_the_doubt_is_named(tmp_path, text, options, outcome):
    (file := tmp_path / "past.csv").write_bytes(text.encode("utf-16"))
    if isinstance(outcome, str):
        with pytest.raises(twin.InputError, match=re.escape(outcome)):
            twin.fit(file, "days", **options)
    else:
        assert twin.fit(file, "days", **options).overall.table["mean"][0] == pytest.approx(outcome)


@pytest.mark.parametrize("age", [0, 3, 9])
def test_one_open_order_leaves_the_check_on_the_spread_on(age):
    days = np.repeat(np.arange(1, 8), [8, 19, 29, 27, 23, 7, 7])
    found = twin.fit({"x": [*days, age], "open": [0] * 120 + [1]}, "x", open_if="open")
    assert found.overall.table.sd[0] == pytest.approx(days.std(), abs=0.1)
