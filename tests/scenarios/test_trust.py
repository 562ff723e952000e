"""Input uncertainty against theory, and validation against twins that are right and wrong."""

import numpy as np
import pandas as pd
import pytest
from support import SHOP, build, frames

import scenarios
import twin


def test_the_share_owed_to_data_is_that_of_a_sample_mean():
    """A total of 60 draws varies by 60 s²; and its mean, fitted to n values, by 60² s² ÷ n."""
    dice, sizes = np.random.default_rng(1), {"P": 30, "Q": 600}
    past = pd.DataFrame(
        [(name, value) for name, n in sizes.items() for value in dice.gamma(25, 1, n)], columns=["product", "x"]
    )
    tables = frames(
        SHOP,
        settings="setting,value; horizon,60.5",
        products="product; P; Q",
        supply="supplier,product; S,*",
        inventory="site,product,policy; DC,*,on_demand",
        demand="customer,product,quantity; C,*,empirical(past.x)",
    )
    found = scenarios.input_uncertainty(twin.load(tables | {"past": past}), 100, 2, workers=1).uncertainty.query(
        "kpi == 'ordered_units'"
    )
    variances = past.groupby("product").x.var(ddof=0)
    by_data = 60**2 * variances / pd.Series(sizes)
    assert found.input.str[-1].tolist() == ["s", "P", "Q"]
    assert found.data_sd.tolist() == pytest.approx(np.sqrt([by_data.sum(), *by_data]), rel=0.2)
    assert found.share_low.iloc[0] < by_data.sum() / (by_data.sum() + 60 * variances.sum()) < found.share_high.iloc[0]


def test_a_bootstrap_changes_the_draws_but_not_what_policies_expect():
    model = build(
        SHOP,
        inventory="site,product,policy,cover; DC,P,days_of_cover,5",
        demand="customer,product,quantity; C,P,fit(past.x)",
        past="x; 1.5; 2; 4; 7; 3.2; 9",
    )
    other = model.original.after(model.bootstrapped(1).steps)
    assert (other.network.curves == model.network.curves).all() and other.digest != model.digest
    assert twin.Simulation(other).run().kpis.ordered_units != twin.Simulation(model).run().kpis.ordered_units
    with pytest.raises(twin.InputError, match="No cell of the model uses a history"):
        scenarios.input_uncertainty(build(SHOP))


def shop(lead_time="gamma(6, 3)", quantity="gamma(10, 5)"):
    return build(
        SHOP,
        settings="setting,value; horizon,371; warmup,7",
        supply=f'supplier,product,lead_time; S,P,"{lead_time}"',
        inventory="site,product,policy,cover; DC,P,days_of_cover,8",
        demand=f'customer,product,quantity; C,P,"{quantity}"',
    )


def reality(model, seed):
    """Its orders, and its KPIs by week."""
    ran = twin.Simulation(model, seed).run().days
    weeks = ran.resample("7D", on="date").agg({"due_units": "sum", "missed_units": "sum", "on_hand": "mean"})
    orders = pd.DataFrame({"date": ran.date, "customer": "C", "product": "P", "quantity": ran.due_units})
    return orders, weeks.assign(fill_rate=1 - weeks.pop("missed_units") / weeks.due_units).reset_index()


def judged(model, actual, **options):
    return scenarios.validate(model, actual, 60, workers=1, **options).validation.set_index("kpi")


def test_a_true_twin_agrees_and_its_intervals_cover():
    found = pd.concat(judged(shop(), reality(shop(), seed)[1]) for seed in range(1, 21))
    assert (found.verdict == "agrees").mean() > 0.85 and (found.periods == 52).all()
    assert found.coverage[["due_units", "on_hand"]].mean() == pytest.approx(0.9, abs=0.025)


def test_a_replay_has_the_recorded_demand_and_exposes_a_wrong_lead_time():
    orders, actual = reality(shop(), 1)
    found = judged(shop("gamma(4, 2)"), actual, orders=orders)
    assert found.verdict.to_dict() == {"due_units": "agrees", "on_hand": "too high", "fill_rate": "too high"}
    assert found.bias.due_units == pytest.approx(0, abs=1e-9) and found.bias_low.on_hand > 0
    assert (shop().replaying(orders).network.curves == shop().network.curves).all()


def test_too_little_randomness_shows_as_too_narrow():
    actual = reality(shop(), 2)[1][["date"]].assign(demand=[50, 90] * 26 + [50])
    assert judged(shop(quantity="gamma(10, 2)"), actual).verdict.due_units == "too narrow"


def test_figures_of_the_whole_run_and_faulty_ones():
    assert judged(shop(), {"KPI": ["Fill rate", "orders"], "Value": ["5%", 364]}).verdict.tolist() == [
        "too high",
        "agrees",
    ]
    for actual, message in (
        ({"fill_rate": [95]}, "row 2, column fill_rate: '95' is above 1"),
        ({"colour": [1]}, "no column is a KPI"),
        ({"date": ["2020-01-06", "2020-01-13"], "on_hand": [1, 2]}, "starts before the run"),
        ({"date": ["2027-02-01", "2027-03-01"], "product": "X", "on_hand": [1, 2]}, "no stock for 'X'"),
    ):
        with pytest.raises(twin.InputError, match=message):
            judged(shop(), actual)


@pytest.mark.parametrize(
    "dates",
    [
        ["2027-04-01", "2027-07-01", "2027-10-01", "2028-01-01"],
        ["2027-02-15", "2027-03-15", "2027-04-15", "2027-05-15"],
        ["2027-02-01", "2027-03-01", "2027-03-29", "2027-05-03", "2027-05-31", "2027-06-28"],
    ],
)
def test_quarters_and_uneven_periods_keep_their_lengths(dates):
    actual = {"Period": dates[:-1], "demand": 10 * np.diff(pd.DatetimeIndex(dates)) / pd.Timedelta(days=1)}
    assert judged(shop(quantity=10), actual).bias.due_units == pytest.approx(0)


def test_a_date_under_week_ending_closes_its_week():
    surge = {"table": "disruptions", "add": {"disruption": "x", "target": "C", "effect": "demand", "factor": 2}}
    surge["add"] |= {"start": "2027-03-07 12:00", "duration": 7}
    actual = {"Week ending": ["2027-03-07", "2027-03-14", "2027-03-21"], "demand": [70, 140, 70]}
    assert judged(shop(quantity=10).edited(surge), actual).bias.due_units == pytest.approx(0)


def test_the_twin_says_from_when_to_recalibrate():
    slower = {
        "table": "disruptions",
        "add": {"disruption": "x", "target": "S", "effect": "time", "factor": 2, "start": "2027-08-02"},
    }
    found = judged(shop(), reality(shop().edited(slower), 1)[1])
    assert pd.isna(found.departs.due_units) and abs(found.departs.on_hand - pd.Timestamp("2027-08-09")) <= pd.Timedelta(
        days=14
    )
