"""Opening stock and supply with dates of expiry, and the cost of throwing them away."""

import pytest
from support import SHOP, assert_counts, build, kpis, outcome

import twin

STORE = SHOP | {
    "products": "product,shelf_life; P,30",
    "inventory": "site,product,policy; DC,P,none",
    "demand": "customer,product,quantity,patience; C,P,10,0",
    "stock": "site,product,quantity,expires; DC,P,100,12.5; DC,P,50,3.5",
}
IDLE = STORE | {"demand": "customer,product,quantity; C,P,0"}


def expiries(base, **changes):
    events = twin.Simulation(build(base, **changes), trace=True).run().events
    return events.query("event == 'expired'")[["time", "quantity"]].values.tolist()


@pytest.mark.parametrize("life", ["30", "forever"])
def test_the_lot_that_expires_first_goes_first(life):
    assert_counts(kpis(STORE, products=f"product,shelf_life; P,{life}"), shipped_units=120, expired_units=30)


def test_undated_units_of_a_product_that_keeps_never_expire():
    found = kpis(
        STORE,
        products="product; P",
        stock="site,product,quantity,expires; DC,P,50,3.5; DC,P,45,",
        pipeline="destination,product,quantity,arrives; DC,P,20,2",
    )
    assert_counts(found, shipped_units=30 + 45 + 20, expired_units=20)


def test_a_blank_date_is_a_full_shelf_life_from_the_start():
    found = expiries(
        IDLE,
        products="product,shelf_life; P,9",
        stock="site,product,quantity,expires; DC,P,1,; DC,P,2,15",
        pipeline="origin,destination,product,quantity,arrives,expires; ,DC,P,4,5,; S,DC,P,8,5,7; ,DC,P,16,6,3",
    )
    assert found == [[6, 16], [7, 8], [9, 5], [15, 2]]


@pytest.mark.parametrize("expires", [-4, 0])
def test_what_has_expired_at_the_start_serves_nobody(expires):
    model = build(
        IDLE,
        sites="site,kind; S,supplier; DC,warehouse; Shop,warehouse; C,customer",
        lanes="origin,destination; DC,C; DC,Shop",
        inventory="site,product,policy; DC,P,none; Shop,P,none",
        stock=f"site,product,quantity,expires; DC,P,100,{expires}; DC,P,3,",
        orders="date,customer,product,quantity; -1,C,P,2",
        pipeline="origin,destination,product,quantity,arrives,shipped,order; DC,Shop,P,50,0,no,T",
    )
    assert twin.Position.opening(model.network).on_hand.tolist() == [3, 0]
    found = twin.Simulation(model).run()
    assert_counts(found.kpis, expired_units=100, backlog=0)
    assert found.pipeline.received_units.item() == 1


@pytest.mark.parametrize(
    ("initial", "whole", "lots"), [(30, "no", [10, 20]), (300, "no", [100, 200]), (10, "yes", [3, 7]), (0, "no", [])]
)
def test_an_initial_is_shared_among_the_counted_lots(initial, whole, lots):
    found = expiries(
        IDLE, products=f"product,whole; P,{whole}", inventory=f"site,product,policy,initial; DC,P,none,{initial}"
    )
    assert [units for _, units in found] == pytest.approx(lots)


def test_a_transfer_takes_its_dates_from_its_origin():
    found = outcome(
        IDLE,
        sites="site,kind; S,supplier; DC,warehouse; Shop,warehouse; C,customer",
        lanes="origin,destination; DC,C; DC,Shop",
        inventory="site,product,policy; DC,P,none; Shop,P,none",
        pipeline="origin,destination,product,quantity,arrives; DC,Shop,P,60,2",
    )
    assert found.stocks.expired_units.tolist() == [90, 60]
    assert found.days.on_hand[[2, 3, 12]].tolist() == [150, 100, 0]


@pytest.mark.parametrize(("warmup", "cost"), [(0, 20 * 2 + 10 * 2), (5, 10 * 2)])
def test_disposal_is_a_holding_cost_in_every_table(warmup, cost):
    model = build(STORE, settings=f"setting,value; horizon,20; warmup,{warmup}", products="product,disposal_cost; P,2")
    found = twin.Simulation(model, trace=True).run()
    assert_counts(found.kpis, holding_cost=cost, total_cost=cost)
    assert found.stocks.holding_cost.sum() == cost
    assert found.days.holding_cost[found.days.holding_cost > 0].to_dict() == {3: 40, 12: 20}
    assert found.events.query("event == 'expired'").cost.tolist() == [40, 20]
