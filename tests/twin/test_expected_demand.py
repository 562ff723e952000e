"""Lines that come together, their probability, consumption by known orders, and multiples."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import SHOP, assert_theory, build, faults, frames, kpis, orders, write

import optimizer
import scenarios
import twin

STORE = SHOP | {
    "settings": "setting,value; start,2027-01-04; horizon,28",
    "products": "product,whole; P,no; Q,no",
    "supply": "supplier,product; S,*",
    "inventory": "site,product,policy,order_up_to; DC,*,base_stock,10000",
}
THURSDAY = "setting,value; start,2027-01-07; horizon,25"
CASES = "origin,destination,multiple; S,DC,; DC,C,12"
TOGETHER = "customer,product,interval,quantity,order,profile; C,P,exponential(0.5),1,a,{}; C,Q,exponential(0.5),1,a,{}"
CONSUMED = "customer,product,quantity,first,consumed; C,P,10,0.5,yes"
DOUBLE = "profile,when,factor; double,0,2"


def lines(model, seed=0):
    """The units ordered, with a row for each moment and a column for each product."""
    events = twin.Simulation(model, seed, trace=True).run().events
    placed = events[events.event == "customer_order"]
    return placed.pivot_table("quantity", "time", "product", aggfunc="sum", observed=True)


def due(model, edges=(0, 7, 14, 21, 28)):
    """What a planner expects."""
    everything = sparse.csr_array(np.ones((1, len(model.network.demand))))
    return model.expected_due(everything, np.array(edges, float))[0].tolist()


def with_sales(days=70, **changes):
    sales = pd.DataFrame({"date": pd.date_range("2026-01-05", periods=days).astype(str), "units": 10})
    history = pd.concat([sales.assign(product="P"), sales.assign(product="Q")])
    return twin.load(frames(STORE, **changes) | {"sales": history})


# Lines that come together.


def test_rows_with_one_label_order_at_the_same_moments_and_others_dont():
    assert lines(build(STORE, demand=TOGETHER.format("", ""))).notna().all(axis=None)
    apart = "customer,product,interval,order; C,P,exponential(0.5),a; C,Q,exponential(0.5),b"
    assert (lines(build(STORE, demand=apart)).count(axis=1) == 1).all()


def test_the_moments_of_an_order_dont_depend_on_its_products():
    one = build(STORE, demand="customer,product,interval,order; C,Q,exponential(0.5),a")
    assert lines(one).index.equals(lines(build(STORE, demand=TOGETHER.format("", ""))).index)


def test_a_profile_is_on_the_rate_only_if_all_the_lines_share_it():
    plain = lines(build(STORE, demand=TOGETHER.format("", "")))
    shared = lines(build(STORE, demand=TOGETHER.format("double", "double"), profiles=DOUBLE))
    assert (shared == 1).all(axis=None) and shared.index[:20].tolist() == pytest.approx(plain.index[:20] / 2)
    own = lines(build(STORE, demand=TOGETHER.format("double", ""), profiles=DOUBLE))
    assert own.equals(plain * [2, 1])


@pytest.mark.parametrize(("product", "sizes", "pace"), [("P", [3, 1], 2), ("*", [1, 1], 6)])
def test_so_is_a_surge(product, sizes, pace):
    plain = lines(build(STORE, demand=TOGETHER.format("", "")))
    surge = f"disruption,target,product,effect,factor; rush,C,{product},demand,3"
    found = lines(build(STORE, demand=TOGETHER.format("double", "double"), profiles=DOUBLE, disruptions=surge))
    assert (found == sizes).all(axis=None) and found.index[:20].tolist() == pytest.approx(plain.index[:20] / pace)


def test_a_resampled_line_comes_with_a_steady_one():
    demand = "customer,product,quantity,first,order; C,P,resample(sales.units),0.3,a; C,Q,4,0.3,a"
    found = lines(with_sales(demand=demand))
    assert len(found) == 28 and (found == [10, 4]).all(axis=None)


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        (("2,", "3,"), "interval"),
        (("exponential(2),", "2,"), "interval"),
        (("2,1", "2,"), "first"),
        (("2,2", "2,"), None),
    ],
)
def test_the_lines_of_an_order_need_the_same_moments(cells, column):
    found = faults(STORE, demand="customer,product,interval,first,order; C,P,{},a; C,Q,{},a".format(*cells))
    assert [f"row 3, column {column}: 'P' and 'Q'" in each for each in found] == [True] * bool(column)


# Probability.


def test_a_line_is_expected_with_its_probability():
    model = build(STORE, demand="customer,product,quantity,first,probability; C,P,10,0.5,0.3; C,Q,10,0.5,0")
    assert due(model) == pytest.approx([21] * 4)
    assert model.network.stocks.demand_rate.tolist() == pytest.approx([3, 0])


def test_a_line_comes_with_its_probability_and_shifts_no_other_draw():
    demand = 'customer,product,interval,quantity,order,probability; C,*,exponential(0.5),"gamma(9, 3)",a,{}'
    model = build(STORE, demand=demand.format(0.3))
    assert_theory(model, order_lines=2 * 56 * 0.3, orders=56 * (1 - 0.7**2), ordered_units=2 * 56 * 0.3 * 9)
    some = lines(model).stack().dropna()
    assert some.equals(lines(build(STORE, demand=demand.format(1))).stack()[some.index])
    assert kpis(STORE, demand=demand.format(0)).orders == 0


def test_a_resampled_line_comes_with_its_probability_whatever_the_others_do():
    demand = "customer,product,quantity,probability; C,P,resample(sales.units),0.3; C,Q,resample(sales.units),{}"
    model = with_sales(demand=demand.format(0.5))
    assert_theory(model, ordered_units=280 * 0.8)
    assert lines(model).P.dropna().equals(lines(with_sales(demand=demand.format(1))).P.dropna())


# Consumption. Each case has the model's changes, and the units due in each week from Monday to Sunday.

BOOK = "date,customer,product,quantity,due; "
TERMS = "customer,product,quantity,first,due_in,consumed; "
WEEKS = {
    "the greater of the two": ({"orders": orders((2, "P", 70), (9, "P", 100), (16, "P", 35))}, [70, 100, 70, 70]),
    "by the week that an order is due": ({"orders": BOOK + "-3,C,P,100,8; 1,C,P,90,27"}, [70, 100, 70, 90]),
    "from Monday at midnight": ({"orders": orders((7, "P", 100))}, [70, 100, 70, 70]),
    "a short first week": ({"settings": THURSDAY, "orders": orders((1, "P", 30), (4, "P", 80))}, [40, 80, 70, 70]),
    "with due_in": (
        {"demand": TERMS + "C,P,10,0.5,3,yes", "orders": orders((1, "P", 30), (5, "P", 75))},
        [40, 75, 70, 70],
    ),
    "a backlog of the usual orders": (
        {"demand": TERMS + "C,P,10,-20.5,3,yes", "orders": orders((-2.5, "P", 10), (-1.5, "P", 10), (-0.5, "P", 10))},
        [70, 70, 70, 70],
    ),
    "a backlog above them": ({"demand": TERMS + "C,P,10,-20.5,3,yes", "orders": orders((-1, "P", 50))}, [70] * 4),
    "a profile": (
        {
            "demand": "customer,product,quantity,first,profile,consumed; C,P,10,0.5,p,yes",
            "profiles": "profile,when,factor; p,Sat Sun,0; p,14,2",
            "orders": orders((5, "P", 20), (8, "P", 60), (15, "P", 60)),
        },
        [50, 60, 100, 100],
    ),
}


def weeks_of(model):
    return (np.arange(5) * 7 - model.network.settings.start.weekday()).clip(0)


@pytest.mark.parametrize(("changes", "units"), WEEKS.values(), ids=WEEKS)
def test_customers_order_the_greater_of_demand_and_known_orders_and_planners_expect_it(changes, units):
    model = build(STORE, **{"demand": CONSUMED} | changes)
    assert due(model, weeks_of(model)) == pytest.approx(units)
    daily = twin.Simulation(model).run().days.due_units
    assert np.add.reduceat(daily.to_numpy(), weeks_of(model)[:-1]) == pytest.approx(units)
    assert sum(due(model, np.arange(0, weeks_of(model)[-1] + 0.1, 0.5))) == pytest.approx(sum(units))


def test_an_overdue_order_replaces_nothing():
    model = build(STORE, settings=THURSDAY, demand=CONSUMED, orders=orders((-1, "P", 25)))
    assert due(model, [0, 4, 11]) == pytest.approx([65, 70])


def test_a_later_plan_expects_only_what_is_left_of_the_week():
    model = build(STORE, demand=CONSUMED, orders=orders((1, "P", 35)))
    assert due(model, [3, 7, 14]) == pytest.approx([20, 70])


def test_no_plan_expects_the_steady_orders_from_before_the_start():
    assert due(build(STORE, demand="customer,product,quantity,first; C,P,10,-99.5")) == pytest.approx([70] * 4)


def test_known_orders_consume_a_forecast_from_its_first_date_on():
    tables = {
        "demand": "customer,product,quantity,first; C,P,5,0.5",
        "forecast": "customer,product,date,quantity; C,P,7,70; C,P,14,140",
        "orders": orders((2, "P", 8), (9, "P", 35), (17, "P", 300)),
    }
    model = build(STORE, **tables)
    assert due(model) == pytest.approx([43, 70, 300, 140])
    assert due(model, [7, 9, 10, 14]) == pytest.approx([10, 40, 20])
    covering = build(STORE, inventory="site,product,policy,cover; DC,P,days_of_cover,3", **tables)
    assert np.diff(covering.network.curves[0, 7:29:7]) == pytest.approx([70, 300, 140])


def test_policies_expect_it_too_and_never_see_a_replay():
    tables = {
        "inventory": "site,product,policy,cover; DC,P,days_of_cover,7",
        "demand": "customer,product,quantity,consumed; C,P,10,yes",
        "orders": orders((2, "P", 30), (9, "P", 100)),
    }
    for model in (build(STORE, **tables), build(STORE, replay=orders((3, "P", 999), (27, "P", 1)), **tables)):
        # The orders of a week come on its days 0 to 6, and the first week has none on day 0.
        assert model.network.curves[0, [6, 13, 20]] == pytest.approx([60, 160, 230])
        assert model.expected_demand().P.sum() == pytest.approx(310)
        assert model.network.stocks.demand_rate[0] == pytest.approx((280 * 170 / 270 + 130) / 28)


def test_random_orders_are_consumed_and_a_surge_multiplies_the_greater():
    tables = {
        "demand": "customer,product,interval,consumed; C,P,exponential(0.1),yes",
        "orders": orders((2, "P", 35), (9, "P", 100)),
    }
    assert_theory(build(STORE, **tables), ordered_units=310)
    surge = "disruption,target,effect,factor; rush,C,demand,2"
    assert_theory(build(STORE, disruptions=surge, **tables), ordered_units=620)


@pytest.mark.parametrize("quantity", ["10", "resample(sales.units)"])
def test_raising_what_is_left_to_a_multiple_doesnt_undo_the_consumption(quantity):
    demand = f"customer,product,quantity,first,consumed; C,P,{quantity},0.5,yes"
    found = lines(with_sales(demand=demand, orders=orders((2, "P", 30), (9, "P", 48)), lanes=CASES)).P
    assert (found % 12 == 0).all() and found.sum() == 28 * 12


def test_after_a_sync_booked_orders_count_once(tmp_path):
    demand = "customer,product,quantity,first,due_in,consumed; C,P,10,0.5,2,; C,Q,10,0.5,2,no"
    folder = write(tmp_path / "chain", STORE, demand=demand, inventory="site,product,policy; DC,*,plan")
    snapshot = {
        "stock": "site,product,quantity; DC,P,0",
        "orders": BOOK + "2027-01-30,C,P,20,2027-02-02; 2027-01-20,C,P,50,2027-02-10; 2027-01-20,C,Q,50,2027-02-10",
    }
    synced = twin.sync(folder, frames(snapshot), "2027-02-01")
    assert ["demand", "rows consumed by known orders", 0, 1] in synced.changes.to_numpy().tolist()
    model = twin.load(synced.folder)
    plan = optimizer.plan(model, 7, fill_rate=1)
    assert plan.rows.groupby("product").quantity.sum().tolist() == pytest.approx([280, 260 + 50])
    actual = pd.DataFrame(
        {"date": pd.date_range("2027-02-01", periods=4, freq="7D"), "due_units": [120, 190, 140, 140]}
    )
    assert scenarios.validate(model, actual, 40).validation.bias.tolist() == pytest.approx([0])


def test_resampled_demand_is_consumed():
    demand = "customer,product,quantity,consumed; C,P,resample(sales.units),yes; C,Q,resample(sales.units),no"
    booked = orders((2, "P", 35), (9, "P", 100), (9, "Q", 100))
    assert lines(with_sales(demand=demand, orders=booked)).sum().tolist() == pytest.approx([310, 380])


def test_a_history_of_months_is_consumed_by_the_month():
    sales = pd.DataFrame({"date": pd.date_range("2026-01-01", periods=12, freq="MS").astype(str), "units": 300})
    tables = frames(
        STORE,
        settings="setting,value; start,2027-01-01; horizon,59",
        demand="customer,product,quantity,consumed; C,P,resample(sales.units),yes",
        orders=orders((3, "P", 100), (25, "P", 50), (35, "P", 400)),
    )
    model = twin.load(tables | {"sales": sales})
    assert due(model, [0, 31, 59]) == pytest.approx([300, 400])
    assert lines(model).P.sum() == pytest.approx(700)


# Multiples.


def test_constant_orders_are_expected_as_they_are_raised():
    model = build(
        STORE,
        lanes=CASES,
        demand="customer,product,quantity,first,profile; C,P,10,0.5,p",
        profiles="profile,when,factor; p,Mon,1.5; p,Fri,0.1; p,Sat Sun,0",
        orders=orders((9, "P", 13)),
    )
    assert due(model, range(8)) == pytest.approx([24, 12, 12, 12, 12, 0, 0])
    assert due(model) == pytest.approx([72, 96, 72, 72])
    assert model.expected_demand().P.sum() == pytest.approx(4 * 72 + 24) == lines(model).P.sum()


@pytest.mark.parametrize(
    ("quantity", "whole", "mean"),
    [
        ("exponential(10)", "no", 12 / (1 - math.exp(-1.2))),
        ('"discrete(0: 0.2, 5: 0.4, 13: 0.4)"', "yes", 0.4 * 12 + 0.4 * 24),
        ("12.25", "yes", 0.75 * 12 + 0.25 * 24),
        ("12.25", "no", 24),
    ],
)
def test_random_orders_are_too(quantity, whole, mean):
    demand = f"customer,product,quantity; C,P,{quantity}"
    model = build(STORE, lanes=CASES, products=f"product,whole; P,{whole}", demand=demand)
    assert model.network.stocks.demand_rate[0] == pytest.approx(mean, rel=0.002)


def test_policies_expect_whole_units_of_a_listed_order():
    cover = "site,product,policy,cover; DC,P,days_of_cover,7"
    model = build(STORE, products="product,whole; P,yes", inventory=cover, orders=orders((1, "P", 0.2), (2, "P", 0.2)))
    assert model.network.stocks.initial[0] == 2


def test_a_plan_values_an_order_at_its_own_price():
    tables = {
        "products": "product,price; P,1",
        "supply": "supplier,product,unit_cost; S,P,5",
        "inventory": "site,product,policy; DC,P,plan",
        "demand": "customer,product,quantity,patience; C,P,0,0",
    }
    for price, bought in (("", 0), (9, 10)):
        model = build(STORE, orders=f"date,customer,product,quantity,price; 8,C,P,10,{price}", **tables)
        assert optimizer.plan(model, 7).rows.quantity.sum() == bought


# Terms of the order.


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("exponential(1),,a", "exponential(1),,a", True),
        ("1,,a", "1,,b", False),
        ("1,,a", "1,,", False),
        ("2,,", "3,,", True),
        ("2,0,", "2,1,", False),
        ("5,,", "6,,", False),
        ("7,-6,", "4,-1,", True),
        ("exponential(1),,", "exponential(1),,", False),
        ("exponential(1),4,", "2,,", True),
        ("exponential(1),3,", "2,,", False),
        ('"discrete(2: 0.5, 4: 0.5)",,', "3,,", True),
        ('"discrete(2: 0.5, 4: 0.5)",,', "2,1,", False),
    ],
)
def test_random_lines_that_can_be_on_one_order_must_agree(one, other, meet):
    found = faults(STORE, demand=f"customer,product,interval,first,order,fine; C,P,{one},; C,Q,{other},5")
    assert ["row 3, column fine: 'Q' and 'P' can be on one order" in each for each in found] == [True] * meet


@pytest.mark.parametrize("table", ["orders", "replay"])
@pytest.mark.parametrize(
    ("one", "other", "meet"), [("1,", "1,", True), ("1,", "2,", False), ("1,a", "1,b", False), ("1,a", "2,a", True)]
)
def test_so_must_listed_lines(table, one, other, meet):
    listed = {table: f"date,order,customer,product,quantity; {one},C,P,1; {other},C,Q,1"}
    found = faults(STORE, demand="customer,product,quantity,ship_complete; C,P,0,yes; C,Q,0,", **listed)
    assert ["row 2, column ship_complete" in each for each in found] == [True] * meet


def test_the_default_terms_of_a_listed_line_count():
    demand = "customer,product,fine_share; C,P,0.1"
    (found,) = faults(STORE, demand=demand, orders=orders((3, "Q", 1)))
    assert found.endswith("Add a row for 'Q' with a quantity of 0 and the same fine_share.")
    assert not faults(STORE, demand=demand, orders=orders((3.5, "Q", 1)))


@pytest.mark.parametrize(
    ("demand", "words"),
    [
        ("min_life; C,*,11", "column min_life: 'P' keeps for only 10 days"),
        ("due_in,earliest,deliver_in; C,P,5,1,3", "column earliest: an order may not ship until"),
        ("order; C,P,a; C,Q,A", "column order: an earlier row spells"),
    ],
)
def test_terms_that_cant_be_met_are_faults(demand, words):
    (found,) = faults(STORE, products="product,shelf_life; P,10; Q,", demand=f"customer,product,{demand}")
    assert words in found
