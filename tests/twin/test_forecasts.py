"""Forecasts of synthetic histories, held against the laws that made them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twin
from twin.forecasting import Law, Sampler

WEEKS = pd.date_range("2023-01-02", periods=156, freq="7D")


def model_of(units, in_stock=True, dates=WEEKS, horizon=91, **changes):
    """`units` has a column for each product."""
    units = np.reshape(units, (len(dates), -1))
    names = [f"P{number:03}" for number in range(units.shape[1])]
    sales = pd.DataFrame(
        {
            "date": dates.repeat(len(names)),
            "product": names * len(dates),
            "quantity": units.ravel(),
            "in_stock": np.broadcast_to(in_stock, units.shape).ravel(),
        }
    )
    tables = twin.starter_tables(twin.read_demand(sales))
    tables["settings"].loc[1, "value"] = horizon
    for name, columns in changes.items():
        tables[name] = tables[name].assign(**columns) if name in tables else pd.DataFrame(columns)
    return twin.load(tables)


def forecast_of(model, column="mean", **options):
    """By period and product."""
    periods = twin.forecast(model, backtests=0, **options).periods
    return periods.pivot(index="date", columns="product", values=column).to_numpy()


def simulated(model, replications):
    """By replication, day and product."""
    days = twin.replicate(model, range(replications), daily_by="product")["days"]
    return np.reshape(days["due_units"], (replications, -1, len(model.network.products)))


@pytest.mark.parametrize(("mean", "chance", "shape", "lot"), [(0.4, 0.3, 0.5, 1), (40, 0.8, 3, 12), (7, 0.6, 2, 0)])
def test_a_laws_draws_quantiles_and_chances_agree(mean, chance, shape, lot):
    law = Law(*(np.array([each], float) for each in (mean, chance, shape, lot)))
    draws = Sampler(law).draw(*np.random.default_rng(0).random((2, 200_000)))
    assert draws.mean() == pytest.approx(mean, rel=0.01)
    assert not lot or not (draws % lot).any()
    for share in (0.1, 0.5, 0.77, 0.97):
        quantile = law.quantile(share)
        assert quantile == pytest.approx(np.quantile(draws, share, method="inverted_cdf"), rel=0.05)
        assert law.at_most(quantile) == pytest.approx((draws <= quantile).mean(), abs=0.01)


@pytest.mark.parametrize("rate", [0.15, 2, 40])
def test_poisson_demand_gets_its_mean_and_its_quantiles(rate):
    units = np.random.default_rng(1).poisson(rate, (156, 60))
    found = twin.forecast(model_of(units), backtests=2, quantiles=[0.5, 0.9])
    assert found.periods["mean"].mean() == pytest.approx(units.mean(), rel=0.03)
    for share in (0.5, 0.9):
        exact = stats.poisson.ppf(share, rate)
        assert found.periods[f"p{share * 100:g}"].median() == pytest.approx(exact, rel=0.04)
    assert found.scores["coverage"] == pytest.approx(0.9, abs=0.03)
    assert found.scores["wape"] < 1.05 * found.scores["naive_wape"]


def test_forecast_and_simulation_follow_a_level_that_has_moved():
    rates = np.where(np.arange(156)[:, None] < np.arange(110, 140, 3), 20, 60)
    model = model_of(np.random.default_rng(2).poisson(rates))
    expected = forecast_of(model)
    assert expected.mean() == pytest.approx(60, rel=0.05)
    drawn = simulated(model, 60)
    assert not (drawn % 1).any()
    assert drawn.sum(axis=1).mean(axis=0) == pytest.approx(expected.sum(axis=0), rel=0.03)
    assert model.expected_demand().sum().to_numpy() == pytest.approx(expected.sum(axis=0), rel=0.01)
    weekly = drawn.reshape(60, 13, 7, -1).sum(axis=2)
    in_band = (weekly >= forecast_of(model, "p5")) & (weekly <= forecast_of(model, "p95"))
    assert in_band.mean() == pytest.approx(0.91, abs=0.03)


def test_cases_stay_whole_where_the_level_has_moved():
    cases = np.random.default_rng(3).poisson(np.repeat([3, 9, 2, 7], 39))
    assert not (simulated(model_of(12 * cases), 3) % 12).any()


@pytest.mark.parametrize("shelf", [18, 22])
def test_a_week_that_sold_out_counts_as_the_least_that_was_wanted(shelf):
    wanted = np.random.default_rng(4).poisson(20, (156, 10))
    sold = wanted.clip(0, shelf)
    sold[40:60] = 0
    in_stock = (sold == wanted) & (sold < shelf)
    found = twin.forecast(model_of(sold, in_stock), backtests=0)
    assert found.periods["mean"].mean() == pytest.approx(20, rel=0.04)
    assert found.periods.p95.mean() == pytest.approx(stats.poisson.ppf(0.95, 20), rel=0.12)
    assert (found.history.wanted.dropna() >= found.history.quantity[found.history.wanted.notna()]).all()
    assert forecast_of(model_of(sold)).mean() < found.periods["mean"].mean() - 0.5


@pytest.mark.parametrize(("title", "yes", "no"), [("In Stock", "Y", "n"), ("stockout", "0", "1"), ("OOS", "", "x")])
def test_stock_flags_may_be_spelt_in_other_ways(title, yes, no):
    sales = pd.DataFrame({"date": WEEKS[:10], "quantity": [5] * 8 + [0, 2], title: [yes] * 8 + [no] * 2})
    history = twin.read_demand(sales)
    assert history.sold_out[:, 0].tolist() == [False] * 8 + [True] * 2
    assert np.isnan(history.units[8, 0])
    assert twin.read_demand(history.as_table()).sold_out.tolist() == history.sold_out.tolist()


def test_a_flag_that_is_unclear_names_its_row_and_a_count_of_stock_is_no_flag():
    sales = pd.DataFrame({"date": WEEKS[:10], "quantity": 5, "in_stock": ["yes"] * 9 + ["mostly"]})
    with pytest.raises(twin.InputError, match="row 11, column in_stock: 'mostly' is neither yes nor no"):
        twin.read_demand(sales)
    assert twin.read_demand(sales.assign(in_stock=range(10))).sold_out is None


def test_a_new_product_borrows_the_season_and_the_level_of_its_group():
    is_peak = WEEKS.isocalendar().week.isin([5, 6]).to_numpy()
    is_toy = np.arange(40) < 20
    rates = np.where(is_toy, 30 * np.where(is_peak, 3, 1)[:, None], 5)
    in_stock = np.ones(rates.shape, bool)
    in_stock[:146, [0, 39]] = False
    in_stock[:, [1, 38]] = False
    sold = np.random.default_rng(5).poisson(rates) * in_stock
    expected = forecast_of(model_of(sold, in_stock, products={"range": np.where(is_toy, "toys", "tools")}))
    peak, rest = expected[4:6].mean(axis=0), expected[8:].mean(axis=0)
    assert rest[[0, 1, 38, 39]] == pytest.approx([30, 30, 5, 5], rel=0.25)
    assert (peak / rest)[[0, 1, 38, 39]] == pytest.approx([3, 3, 1, 1], rel=0.2)


def test_a_backtest_and_a_run_within_the_history_learn_no_later_level():
    units = np.random.default_rng(6).poisson(np.where(np.arange(156) < 150, 20, 200))
    model = model_of(units)
    assert twin.forecast(model, backtests=1).scores["bias"] == pytest.approx(-0.9, abs=0.02)
    earlier = model.edited({"table": "settings", "set": {"start": f"{WEEKS[140]:%F}"}})
    assert forecast_of(earlier).mean() == pytest.approx(20, rel=0.15)


def test_one_row_out_of_stock_launches_a_product_unless_it_has_been_on_sale():
    rows = [(week, name, 50, "") for week in WEEKS for name in "AB"]
    rows += [(WEEKS[-1], "New", 0, "no"), (WEEKS[0], "Dud", 0, "yes"), (WEEKS[-1], "Dud", 0, "no")]
    history = twin.read_demand(pd.DataFrame(rows, columns=["date", "product", "quantity", "in_stock"]))
    assert forecast_of(twin.load(twin.starter_tables(history)))[0] == pytest.approx([50, 50, 0, 50], abs=3)


def test_a_short_forecast_is_applied_to_the_whole_run():
    found = twin.forecast(model_of(np.full(156, 5)), horizon="4 w", backtests=0)
    assert (len(found.periods), len(found.table)) == (4, 13)


def test_a_forecast_may_look_past_the_models_horizon():
    assert forecast_of(model_of(np.full(156, 5)), horizon="60 w")[:, 0].tolist() == [5] * 60


def test_no_forecast_depends_on_the_order_of_the_series():
    units = np.random.default_rng(7).poisson(np.linspace([1, 30, 5, 0], [9, 3, 5, 2], 156))
    assert forecast_of(model_of(units[:, ::-1]))[:, ::-1] == pytest.approx(forecast_of(model_of(units)))


@pytest.mark.parametrize("frequency", ["D", "7D", "MS"])
def test_an_applied_forecast_has_the_rows_factor_and_profile_and_is_what_planners_expect(frequency):
    dates = pd.date_range("2023-01-01", periods=24, freq=frequency)
    model = model_of(
        np.full(24, 10),
        dates=dates,
        demand={"quantity": "2 * resample(sales.quantity)", "profile": "deal"},
        profiles={"profile": ["deal"], "when": [28], "factor": [3]},
    )
    fits = []
    found = twin.forecast(model, progress=lambda done, planned: fits.append((done, planned)))
    assert found.table.quantity.iloc[[0, -1]].tolist() == [20, 60] and fits[-1][0] == fits[-1][1] == len(fits)
    assert found.periods.p5.tolist() == pytest.approx(found.periods["mean"].tolist())
    applied = found.apply().network
    assert applied.forecast.quantity.tolist() == found.table.quantity.tolist() and applied.forecast.date[0] == 0
    assert found.table.quantity.sum() == twin.Simulation(model).run().kpis.ordered_units


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        ({"table": "demand", "set": {"quantity": 5}}, {}, "No demand has a history"),
        ({"table": "settings", "set": {"start": "2020-01-01"}}, {}, "under 8 periods before the model's start"),
        (None, {"quantiles": [95]}, "between 0 and 1"),
        (None, {"horizon": 0}, "more than 0"),
    ],
)
def test_what_cannot_be_forecast_is_refused(edit, options, message):
    model = model_of(np.full(156, 5))
    with pytest.raises(twin.InputError, match=message):
        twin.forecast(model.edited(edit) if edit else model, **options)


@pytest.mark.parametrize("seed", range(30))
def test_any_history_gets_a_sound_forecast(seed):
    dice = np.random.default_rng(seed)
    dates = pd.date_range("2023-01-01", periods=dice.choice([8, 9, 30, 110]), freq=dice.choice(["D", "7D", "MS"]))
    shape = (len(dates), dice.integers(1, 5))
    units = dice.gamma(0.3, 10.0 ** dice.integers(-3, 9, shape[1]), shape) * (dice.random(shape) < dice.random())
    units = units.round() if seed % 2 else units
    units[0, 0] += 1
    model = model_of(units, dice.random(shape) > dice.choice([0, 0.3, 0.95]), dates)
    periods = twin.forecast(model).periods
    assert periods["mean"].between(0, 100 * units.max()).all()
    assert (periods.filter(regex=r"^p\d").diff(axis=1).iloc[:, 1:] >= 0).all(axis=None)
    assert np.isfinite(twin.Simulation(model).run().kpis.ordered_units)
