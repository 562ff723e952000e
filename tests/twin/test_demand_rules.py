"""Profiles, forecasts, days of cover and dated policies."""

import pytest
from support import PLANT, SHOP, assert_counts, assert_theory, build, kpis, outcome

import scenarios

PROFILE = "profile,when,factor; p,Sat Sun,0; p,Mon,2; p,February,3; p,2027-01-18,0.5"
# January has 2 weeks at 1 and 2 at 0.5, and February 2 at 1.5; a week is worth 6 days.
PROFILE_DAYS = 6 * (2 + 1 + 3)
COVER = "site,product,policy,cover,safety_stock,review_period; DC,P,days_of_cover,3,5,1"


def test_a_profile_scales_the_quantity_of_steady_orders():
    found = kpis(
        SHOP,
        settings="setting,value; horizon,42",
        profiles=PROFILE,
        demand="customer,product,quantity,first,profile; C,P,10,0,p",
    )
    assert_counts(found, ordered_units=10 * PROFILE_DAYS, orders=30)


def test_a_profile_scales_the_rate_of_random_orders():
    model = build(
        SHOP,
        settings="setting,value; horizon,42",
        profiles=PROFILE,
        demand="customer,product,interval,profile; C,P,exponential(0.1),p",
    )
    assert_theory(model, orders=10 * PROFILE_DAYS, ordered_units=10 * PROFILE_DAYS)
    days = scenarios.run(model, 5).days
    assert days.due_units[days.date.dt.day_of_week >= 5].sum() == 0


def levels(**changes):
    return outcome(SHOP, **{"inventory": COVER} | changes).days.on_hand.tolist()


def test_days_of_cover_holds_the_demand_of_the_days_to_come():
    profiles = "profile,when,factor; p,5,2"
    assert levels(profiles=profiles, demand="customer,product,quantity,profile; C,P,10,p")[:6] == [
        35,
        35,
        45,
        55,
        65,
        65,
    ]


def test_days_of_cover_sees_known_orders_coming():
    assert levels(orders="date,customer,product,quantity; 5,C,P,40")[:7] == [5, 5, 45, 45, 45, 5, 5]


def test_a_forecast_is_the_total_until_its_next_row_and_replaces_the_demand():
    forecast = "customer,product,date,quantity; C,P,0,80; C,P,4,120"
    found = levels(forecast=forecast, demand="customer,product,quantity; C,P,10")
    assert found[:5] + found[-1:] == [65, 65, 75, 85, 95, 95]


def test_expected_demand_passes_up_through_shares_boms_and_yield():
    stocks = outcome(
        PLANT,
        sites="site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
        products="product; P; M",
        supply="supplier,product; S,M",
        lanes="origin,destination,share; S,F,; F,DC,; DC,C,1; F,C,3",
        bom="product,component,quantity; P,M,3",
        routings="line,product,yield; L,P,0.5",
        inventory="site,product,policy,cover; *,*,days_of_cover,2",
        demand="customer,product,quantity; C,P,8",
    ).stocks
    assert stocks.on_hand.tolist() == pytest.approx([2 * 2, 2 * 8 * 3 / 0.5, 2 * 8])


def test_a_dated_row_takes_over_at_its_moment():
    found = outcome(
        SHOP,
        inventory="site,product,policy,order_up_to,review_period,holding_cost,first; DC,P,base_stock,10,,1,; DC,P,base_stock,30,,2,5; DC,P,base_stock,50,4,2,9",
    )
    assert found.days.on_hand.tolist() == [10] * 5 + [30] * 7 + [50] * 8
    assert found.kpis.holding_cost == pytest.approx(10 * 5 + 2 * (30 * 7 + 50 * 8))


def test_days_of_cover_expects_a_weekly_order_at_its_own_days_factor():
    found = kpis(
        SHOP,
        supply="supplier,product,lead_time; S,P,2",
        inventory="site,product,policy,cover; DC,P,days_of_cover,7",
        profiles="profile,when,factor; p,Tue-Sun,0",
        demand="customer,product,interval,quantity,profile; C,P,7,70,p",
    )
    assert_counts(found, fill_rate=1, on_hand=70 * 16 / 20)
