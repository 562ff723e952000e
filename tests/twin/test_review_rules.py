"""The policy `fixed`, the first review, and the ceiling on a position."""

import pytest
from support import PLANT, SHOP, build, faults, kpis

import twin

STEADY = SHOP | {"demand": "customer,product,quantity; C,P,10", "supply": "supplier,product,lead_time; S,P,1"}


def placed(base, **changes):
    events = twin.Simulation(build(base, **changes), trace=True).run().events
    orders = events[events.event.isin(["stock_order", "production_order"])]
    return list(zip(orders.time, orders.quantity, strict=True))


def stock(site="DC", **cells):
    return f"site,product,{','.join(cells)}; {site},P,{','.join(map(str, cells.values()))}"


def test_fixed_orders_the_same_at_each_review_from_the_first_on():
    inventory = stock(policy="fixed", order_quantity=65, review_period="1 w", first_review="2027-01-06")
    assert placed(STEADY, inventory=inventory) == [(2, 65), (9, 65), (16, 65)]


def test_a_rhythm_from_before_the_start_goes_on():
    inventory = stock(policy="fixed", order_quantity=65, review_period=7, first_review=-10)
    assert [time for time, _ in placed(STEADY, inventory=inventory)] == [4, 11, 18]


def test_continuous_review_waits_for_its_first_look():
    inventory = stock(policy="base_stock", order_up_to=100, first_review=17.5)
    assert placed(STEADY, inventory=inventory) == [(17.5, 170), (18, 10), (19, 10)]


def test_a_dated_row_brings_its_own_rhythm():
    columns = "site,product,policy,order_quantity,review_period,first_review,first"
    inventory = f"{columns}; DC,P,fixed,1,7,0,; DC,P,fixed,2,7,3,8"
    assert placed(STEADY, inventory=inventory) == [(0, 1), (7, 1), (10, 2), (17, 2)]


@pytest.mark.parametrize(
    ("cells", "supply", "expected"),
    [
        ({"policy": "fixed", "order_quantity": 90}, {}, [(0, 60), (7, 70), (14, 70)]),
        ({"policy": "base_stock", "order_up_to": 150}, {}, [(0, 60), (7, 70), (14, 70)]),
        ({"policy": "base_stock", "order_up_to": 100}, {"multiple": 25}, [(0, 50), (7, 75), (14, 75)]),
        ({"policy": "base_stock", "order_up_to": 100}, {"min_order": 80}, [(7, 130)]),
        ({"policy": "base_stock", "order_up_to": 100}, {"yield": 0.5}, [(0, 120), (7, 140), (14, 140)]),
        ({"policy": "reorder_quantity", "reorder_point": 90, "order_quantity": 40}, {}, [(0, 40), (7, 80), (14, 80)]),
    ],
)
def test_no_order_takes_the_position_above_the_ceiling(cells, supply, expected):
    inventory = stock(**cells, review_period=7, max_stock=100, initial=40)
    terms = f"supplier,product{''.join(f',{name}' for name in supply)}; S,P{''.join(f',{each}' for each in supply.values())}"
    assert placed(STEADY, inventory=inventory, supply=terms) == expected


def test_an_order_at_the_ceiling_is_rerouted_whole():
    tables = {
        "sites": SHOP["sites"] + "; T,supplier",
        "supply": "supplier,product,lead_time,unit_cost; S,P,5,0; T,P,1,1",
        "lanes": "origin,destination,priority; S,DC,1; T,DC,2; DC,C,",
        "inventory": stock(policy="base_stock", order_up_to=100, max_stock=100, initial=40),
        "disruptions": "disruption,target,start; fire,S,2",
    }
    assert kpis(SHOP, **tables).purchase_cost == 60


def test_a_job_is_cut_to_the_batches_that_fit():
    inventory = stock("F", policy="base_stock", order_up_to=100, review_period=7, max_stock=100, initial=40)
    routings = "line,product,min_batch,max_batch; L,P,20,25"
    found = placed(PLANT, inventory=inventory, routings=routings, demand=STEADY["demand"])
    # The room is 60, 80 and 75: two full batches, three, and three.
    assert found == [(0, 50), (7, 75), (14, 75)]


def test_a_blank_opening_stock_keeps_under_the_ceiling():
    model = build(STEADY, inventory=stock(policy="base_stock", order_up_to=150, max_stock=100))
    assert model.opening_stock() == {("DC", "P"): 100}


def test_fixed_needs_a_period():
    (fault,) = faults(STEADY, inventory=stock(policy="fixed", order_quantity=5))
    assert "row 2, column review_period" in fault
