"""The rules of stock, sourcing, shipping and customers, on cases that can be counted by hand."""

import math

import pytest
from support import SHOP, assert_counts, kpis, outcome

DAILY = "customer,product,quantity,patience; C,P,10,0"
TWO_CUSTOMERS = {
    "sites": "site,kind; S,supplier; DC,warehouse; A,customer; B,customer",
    "lanes": "origin,destination; S,DC; DC,*",
}


def test_a_sawtooth_and_all_its_costs():
    # Days 1-29 take 5 each from 60. Orders of 40 go out on days 8, 16 and 24, and arrive three days later.
    levels = [60 - 5 * day + 40 * sum(day >= arrival for arrival in (11, 19, 27)) for day in range(30)]
    found = kpis(
        SHOP,
        settings="setting,value; horizon,30",
        sites="site,kind,fixed_cost,handling_cost; S,supplier,,; DC,warehouse,3,0.2; C,customer,,",
        products="product,price; P,9",
        supply="supplier,product,lead_time,unit_cost; S,P,1,2",
        lanes="origin,destination,transit_time,shipment_cost,unit_cost; S,DC,2,30,0.5; DC,C,,,",
        inventory="site,product,policy,reorder_point,order_quantity,holding_cost; DC,P,reorder_quantity,20,40,0.1",
        demand="customer,product,quantity; C,P,5",
    )
    costs = {
        "purchase_cost": 240,
        "transport_cost": 3 * 30 + 120 * 0.5 + 145 * 0.2,
        "holding_cost": 0.1 * sum(levels),
        "fixed_cost": 90,
        "stock_change_cost": 2 * (60 - 35),
    }
    assert_counts(found, fill_rate=1, otif=1, orders=29, on_hand=sum(levels) / 30, in_transit=3 * 40 * 2 / 30, **costs)
    assert_counts(found, revenue=145 * 9, total_cost=sum(costs.values()), profit=145 * 9 - sum(costs.values()))


def test_receipts_come_before_the_same_moments_orders():
    tables = {"lanes": "origin,destination,transit_time; S,DC,1; DC,C,", "demand": DAILY}
    assert kpis(SHOP, **tables, inventory="site,product,policy,order_up_to; DC,P,base_stock,10").fill_rate == 1


def test_a_hub_is_reviewed_after_its_store():
    # Depot sorts before Store. It gets back two days later what it ships each day, so 20 is just enough.
    found = kpis(
        SHOP,
        sites="site,kind; S,supplier; Depot,warehouse; Store,warehouse; C,customer",
        lanes="origin,destination,transit_time; S,Depot,2; Depot,Store,1; Store,C,",
        inventory="site,product,policy,order_up_to,review_period; Depot,P,base_stock,20,1; Store,P,base_stock,10,1",
        demand=DAILY,
    )
    assert_counts(found, fill_rate=1, on_hand=(30 + 10) / 20)


def test_the_opening_backlog_and_pipeline_count_in_the_position_together():
    found = kpis(
        SHOP,
        supply="supplier,product,lead_time,unit_cost; S,P,8,1",
        inventory="site,product,policy,reorder_point,order_up_to,initial; DC,P,min_max,20,60,0",
        orders="date,customer,product,quantity; 2027-01-01,C,P,15; -1,C,P,5",
        pipeline="destination,product,quantity,arrives; DC,P,25,2027-01-08",
    )
    assert_counts(found, purchase_cost=60 - (25 - 20), wait=(7 + 5) / 2, fill_rate=0, backlog=4, in_transit=5)


def test_shares_split_an_order_and_a_backup_gets_none():
    found = kpis(
        SHOP,
        sites="site,kind; Far,supplier; Near,supplier; Spare,supplier; DC,warehouse; C,customer",
        supply="supplier,product,lead_time,unit_cost; Far,P,6,3; Near,P,0,5; Spare,P,0,99",
        lanes="origin,destination,share,priority; Far,DC,3,; Near,DC,1,; Spare,DC,,2; DC,C,,",
        orders="date,customer,product,quantity; 2,C,P,40",
    )
    assert_counts(found, wait=6, purchase_cost=30 * 3 + 10 * 5, fill_rate=0.25, otif=0, shipped_units=40, on_hand=0)


def test_a_purchase_is_raised_for_yield_then_to_the_minimum_and_the_multiple():
    def bought(quantity):
        supply = "supplier,product,unit_cost,yield,min_order,multiple; S,P,1,0.8,22,5"
        return kpis(SHOP, supply=supply, orders=f"date,customer,product,quantity; 0,C,P,{quantity}")

    assert_counts(bought(4), purchase_cost=25, on_hand=16, stock_change_cost=-16 / 0.8)
    assert_counts(bought(24), purchase_cost=30, on_hand=0)
    assert_counts(bought(25), purchase_cost=35, on_hand=3)


def test_a_supplier_works_through_its_orders_in_turn():
    found = kpis(
        SHOP,
        supply="supplier,product,capacity,lead_time; S,P,10,1",
        orders="date,customer,product,quantity; 0,C,P,30; 1,C,P,20",
    )
    assert_counts(found, wait=((3 + 1) + (5 + 1 - 1)) / 2)


def test_a_supplier_can_ship_straight_to_a_customer_who_may_give_up():
    found = kpis(
        SHOP,
        supply="supplier,product,capacity,unit_cost; S,P,10,1",
        lanes="origin,destination; S,C",
        inventory="",
        demand="customer,product,quantity,patience; C,P,0,3",
        orders="date,customer,product,quantity; 0,C,P,30; 1,C,P,20",
    )
    assert_counts(found, shipped_units=30, lost_units=20, purchase_cost=30)


@pytest.mark.parametrize(("partial", "filled", "wait"), [("yes", 8, (3 + 2) / 2), ("no", 0, (3 + 2) / 2)])
def test_a_later_order_never_passes_an_earlier_one(partial, filled, wait):
    found = kpis(
        SHOP,
        lanes=f"origin,destination,partial; DC,C,{partial}",
        inventory="site,product,policy,initial; DC,P,none,8",
        orders="date,customer,product,quantity; 1,C,P,10; 2,C,P,2",
        pipeline="destination,product,quantity,arrives; DC,P,4,4",
    )
    assert_counts(found, fill_rate=filled / 12, wait=wait)


@pytest.mark.parametrize(("allocation", "revenue"), [("first_come", 1), ("priority", 10), ("due_date", 100)])
def test_allocation_picks_who_gets_the_one_unit(allocation, revenue):
    found = kpis(
        SHOP,
        sites="site,kind; DC,warehouse; A,customer; B,customer; C,customer",
        supply="",
        lanes="origin,destination; DC,*",
        inventory=f"site,product,policy,allocation; DC,P,none,{allocation}",
        demand="customer,product,quantity,priority,due_in,price; A,P,0,2,9,1; B,P,0,1,9,10; C,P,0,3,2,100",
        orders="date,customer,product,quantity; 1,A,P,1; 2,B,P,1; 3,C,P,1",
        pipeline="destination,product,quantity,arrives; DC,P,1,4",
    )
    assert found.revenue == revenue


@pytest.mark.parametrize(("arrives", "filled", "lost"), [(3, 10, 0), (3.5, 4, 0), (6, 4, 0), (6.5, 4, 6)])
def test_an_order_is_filled_until_due_and_lost_after_its_patience(arrives, filled, lost):
    found = kpis(
        SHOP,
        inventory="site,product,policy,initial; DC,P,none,4",
        demand="customer,product,quantity,due_in,patience,lost_cost,backorder_cost; C,P,0,2,3,100,1",
        orders="date,customer,product,quantity; 1,C,P,10",
        pipeline=f"destination,product,quantity,arrives; DC,P,6,{arrives}",
    )
    end = min(arrives, 6)
    assert_counts(found, fill_rate=filled / 10, lost_units=lost, backlog=6 * (end - 1) / 20)
    assert_counts(found, shortage_cost=100 * lost + 6 * (end - 3), otif=filled == 10)


def test_a_lost_order_lets_the_next_one_go():
    found = kpis(
        SHOP,
        lanes="origin,destination,partial; DC,C,no",
        inventory="site,product,policy,initial; DC,P,none,5",
        demand="customer,product,quantity,patience; C,P,0,2",
        orders="date,customer,product,quantity; 1,C,P,10; 2,C,P,5",
    )
    assert_counts(found, lost_units=10, shipped_units=5, wait=1)


def test_an_order_with_no_time_to_wait_lowers_the_position_only_by_what_ships():
    found = kpis(
        SHOP,
        supply="supplier,product,unit_cost,lead_time; S,P,1,0.5",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,4",
        demand=DAILY,
    )
    assert_counts(found, purchase_cost=19 * 4, lost_units=19 * 6, backlog=0)


def test_service_counts_orders_placed_after_the_warm_up_and_due_before_the_end():
    found = kpis(
        SHOP,
        settings="setting,value; horizon,20; warmup,5",
        products="product,price; P,1",
        demand="customer,product,due_in; C,P,3",
        orders="date,customer,product,quantity,due; -1,C,P,100,; 6,C,P,1000,25",
    )
    assert_counts(found, orders=len(range(5, 17)), ordered_units=12, revenue=15 + 1000)


def test_first_and_last_bound_the_demand():
    assert kpis(SHOP, demand="customer,product,interval,first,last; C,P,2,-3,9").orders == len([1, 3, 5, 7, 9])


def test_reorder_quantity_orders_the_least_multiple_that_clears_the_reorder_point():
    found = kpis(
        SHOP,
        supply="supplier,product,unit_cost; S,P,1",
        inventory="site,product,policy,reorder_point,order_quantity; DC,P,reorder_quantity,5,10",
        orders="date,customer,product,quantity; 1,C,P,30",
    )
    assert found.purchase_cost == 30


def test_rounding_dust_causes_neither_a_shortage_nor_an_order():
    tenths = "customer,product,interval,quantity,patience,last; C,P,0.01,0.1,0,10"
    assert kpis(SHOP, inventory="site,product,policy,initial; DC,P,none,100", demand=tenths).otif == 1
    policy = "site,product,policy,reorder_point,order_up_to; DC,P,min_max,0.7,1"
    assert outcome(SHOP, inventory=policy, demand=tenths).stocks.replenishments[0] == 1000 // 3


def test_a_ratio_with_nothing_under_it_is_blank():
    found = kpis(SHOP)
    assert all(math.isnan(found[name]) for name in ("fill_rate", "otif", "wait", "utilization"))


def test_holding_cost_follows_the_rate_and_the_value():
    found = kpis(
        SHOP,
        settings="setting,value; horizon,73; holding_rate,25%",
        products="product,value; P,8",
        inventory="site,product,policy,initial; DC,P,none,100",
    )
    assert_counts(found, holding_cost=100 * 8 * 0.25 / 5)


def test_a_long_backlog_and_a_burst_of_demand_outgrow_the_opening_tables():
    found = kpis(
        SHOP,
        demand="customer,product,interval,first,last; C,P,1 s,3,4",
        supply="supplier,product,lead_time; S,P,5",
        lanes="origin,destination,transit_time; S,DC,2; DC,C,",
    )
    assert_counts(found, orders=86_401, shipped_units=86_401, wait=7)
