"""What a distribution study meets in practice: deadlines, unpriced modes, and American units."""

import pytest
from support import SHOP, build, faults, kpis

TWO_DEPOTS = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; Far,warehouse; Near,warehouse; C,customer",
    "products": "product,value,weight; P,40,10 lb",
    "inventory": "site,product,policy,initial; *,P,none,1000",
    "modes": "mode,speed; LTL,300 mi/d; FTL,550 mi/d",
    "rates": "mode,per_km,per_kg; LTL,,70/cwt; FTL,2.5/mi,",
    "lanes": "origin,destination,mode,distance,unit_cost; Far,C,LTL,2900 mi,; Far,C,FTL,2900 mi,; Near,C,LTL,1200 mi,0.01",
    "demand": "customer,product,quantity,interval,first,deliver_in,sourcing; C,P,40,100,1,7,cheapest",
}


def warnings(base, **changes):
    return " | ".join(map(str, build(base, **changes).warnings))


@pytest.mark.parametrize(("deliver_in", "cost"), [(7, 280.4), (10, 280), (2, 280.4)])
def test_cheapest_prices_the_mode_that_the_deadline_calls_for(deliver_in, cost):
    demand = TWO_DEPOTS["demand"].replace(",7,", f",{deliver_in},")
    assert kpis(TWO_DEPOTS, demand=demand).transport_cost == pytest.approx(cost)


def test_a_mode_without_a_price_may_not_compete_with_rated_ones():
    (fault,) = faults(TWO_DEPOTS, lanes=TWO_DEPOTS["lanes"].replace("Far,C,FTL", "Far,C,Truckload"))
    assert "row 3, column mode: 'Truckload' costs nothing" in fault


def test_a_longitude_without_its_sign_gets_a_warning():
    sites = "site,kind,latitude,longitude; Far,warehouse,39,-120; Near,warehouse,40,-75; C,customer,42,{}; D,customer,41,-74; E,customer,40,-76"
    changes = {"lanes": "origin,destination,mode; *,kind=customer,LTL", "demand": "customer,product; *,P"}
    assert "row 4, column longitude" in warnings(TWO_DEPOTS, sites=sites.format(88), **changes)
    assert "longitude" not in warnings(TWO_DEPOTS, sites=sites.format(-88), **changes)


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ({"demand": "customer,product,sourcing; C,P,nearest"}, "Did you mean 'closest'?"),
        ({"rates": "mode,to_weight,per_kg; LTL,500,1; FTL,500,1"}, "a band ends where the next one starts"),
        ({"lanes": "origin,destination,distance (mi); *,C,300"}, "Its cells are in km unless"),
        ({"rates": "mode,per_kg_km; LTL,0.2/ton/mi; FTL,1"}, "Use /kg/km, /t/km or /lb/mi"),
    ],
)
def test_a_hint_never_changes_the_meaning(changes, hint):
    assert hint in " ".join(faults(TWO_DEPOTS, **changes))


def test_business_days_are_working_days():
    supplies = [f"supplier,product,lead_time; S,P,6 {unit}" for unit in ("wd", "Business days", "d")]
    waits = [kpis(SHOP, supply=each, orders="date,customer,product,quantity; 1,C,P,1").wait for each in supplies]
    assert waits[0] == waits[1] > waits[2] == 6


def test_a_policy_that_is_held_back_all_along_gets_a_warning():
    inventory = "site,product,policy,order_quantity,review_period,first_review,max_stock; DC,P,fixed,300,7,5000,200"
    found = warnings(SHOP, inventory=inventory)
    assert "first_review: this is after the horizon" in found and "Every order is cut" in found
