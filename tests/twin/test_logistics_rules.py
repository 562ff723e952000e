"""Fleets, consolidation, hours, throughput, storage, shelf life and sourcing, on cases that can be counted by hand."""

import numpy as np
import pytest
from support import LONG_RUN, SHOP, assert_counts, assert_theory, build, kpis, orders, outcome

STOCKED = SHOP | {"inventory": "site,product,policy,initial; DC,*,none,1000", "supply": "supplier,product; S,*"}
OFFICE = "calendar,days,start,end; office,Mon-Fri,09:00,15:00"


def test_vehicles_are_the_servers_of_an_m_m_c_queue():
    counts = np.arange(200)
    loads = np.cumprod(np.append(1, 1.5 * 0.9 / np.minimum(counts[1:], 2)))
    loads /= loads.sum()
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand=f"customer,product,interval; C,P,exponential({1 / 1.5})",
        fleets="fleet,vehicles,capacity; vans,2,1",
        lanes="origin,destination,transit_time,fleet,return_time; S,DC,exponential(0.9),vans,0; DC,C,,,",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,3",
    )
    assert_theory(model, fill_rate=loads[:3].sum(), backlog=loads @ (counts - 3).clip(0))


@pytest.mark.parametrize(("way_back", "round_trip"), [("", 4), (1, 3)])
def test_a_vehicle_takes_what_fits_and_is_away_for_both_ways(way_back, round_trip):
    found = outcome(
        STOCKED,
        products="product,load; P,2",
        fleets="fleet,vehicles,capacity,daily_cost; van,1,20,5",
        lanes=f"origin,destination,transit_time,fleet,return_time,shipment_cost,emissions; DC,C,2,van,{way_back},100,0.2",
        orders=orders((1, "P", 25)),
    )
    assert_counts(
        found.kpis, wait=2 * round_trip, fill_rate=0.4, transport_cost=300 + 100, in_transit=50 / 20, emissions=5
    )
    assert found.fleets.utilization[0] == pytest.approx(3 * round_trip / 20)


def test_products_that_are_ordered_together_share_a_vehicle():
    lanes = "origin,destination,transit_time,fleet,shipment_cost; DC,C,1,vans,1"
    found = kpis(
        STOCKED, products="product; P; Q", fleets="fleet,vehicles; vans,9", lanes=lanes, demand="customer,product; C,*"
    )
    assert_counts(found, transport_cost=19, fill_rate=1)


@pytest.mark.parametrize(("max_wait", "waits"), [("forever", [2, 1, 0]), (1.5, [1.5, 0.5])])
def test_goods_wait_for_a_load_or_until_the_oldest_has_waited_enough(max_wait, waits):
    lanes = f"origin,destination,min_load,max_wait,shipment_cost; DC,C,25,{max_wait},1"
    found = kpis(STOCKED, lanes=lanes, demand="customer,product,quantity,last; C,P,10,12")
    assert_counts(found, wait=np.mean(waits), transport_cost=12 / len(waits))


def test_goods_on_the_dock_go_back_when_the_customer_gives_up():
    found = kpis(
        SHOP,
        inventory="site,product,policy,initial; DC,P,none,10",
        lanes="origin,destination,min_load,max_wait; DC,C,10,forever",
        demand="customer,product,quantity,patience; C,P,0,2",
        orders=orders((1, "P", 4), (5, "P", 10)),
    )
    assert_counts(found, lost_units=4, shipped_units=10, on_hand=10 * 5 / 20)


def test_a_departure_calendar_holds_only_its_own_lane():
    found = kpis(
        STOCKED,
        sites="site,kind; S,supplier; DC,warehouse; B,customer; C,customer",
        calendars="calendar,days; ferry,Thu",
        lanes="origin,destination,calendar,shipment_cost; DC,B,ferry,1; DC,C,,",
        orders="date,customer,product,quantity; 0,B,P,1; 1,B,P,1; 1,C,P,1",
    )
    assert_counts(found, wait=(3 + 2 + 0) / 3, transport_cost=1)


def test_a_due_moment_in_closed_hours_moves_to_the_end_of_the_next_open_period():
    def found(arrives):
        return kpis(
            SHOP,
            sites="site,kind,calendar; S,supplier,; DC,warehouse,office; C,customer,",
            calendars=OFFICE,
            inventory="site,product,policy; DC,P,none",
            demand="customer,product,quantity,patience; C,P,0,0",
            orders=orders((5, "P", 1)),
            pipeline=f"destination,product,quantity,arrives; DC,P,1,{arrives}",
        )

    assert_counts(found("2027-01-10 00:00"), fill_rate=1, wait=2 + 9 / 24, in_transit=(7 + 9 / 24) / 20)
    assert_counts(found("2027-01-11 14:59"), fill_rate=1)
    assert_counts(found("2027-01-11 15:00"), fill_rate=0, lost_units=1)


def test_throughput_limits_each_days_shipping_first_come_first_served():
    found = kpis(
        STOCKED,
        sites="site,kind,throughput; S,supplier,; DC,warehouse,10; C,customer,",
        products="product,load; P,1; Q,2",
        orders=orders((0.5, "Q", 8), (0.6, "P", 9), (0.7, "Q", 1)),
    )
    assert_counts(found, fill_rate=5 / 18, wait=(0.5 + 1.4 + 1.3) / 3)


def test_an_order_that_must_go_whole_uses_up_the_days_after():
    found = kpis(
        STOCKED,
        sites="site,kind,throughput; S,supplier,; DC,warehouse,10; C,customer,",
        lanes="origin,destination,partial; DC,C,no",
        orders=orders((0, "P", 25), (0.5, "P", 5)),
    )
    assert_counts(found, wait=(0 + 1.5) / 2)


def test_stock_above_storage_is_charged_not_refused():
    found = outcome(
        STOCKED,
        sites="site,kind,storage,overflow_cost; S,supplier,,; DC,warehouse,2500,0.1; C,customer,,",
        products="product,load; P,1; Q,2",
        demand="customer,product,first; C,*,19.9",
        orders=orders((4, "Q", 100), (6, "P", 900)),
    )
    assert_counts(found.kpis, holding_cost=0.1 * (500 * 4 + 300 * 2), fill_rate=1)
    assert found.sites.overflow[0] == pytest.approx(2600 / 20)


def test_the_oldest_unit_goes_first_and_shelf_life_runs_from_the_supplier():
    found = kpis(
        SHOP,
        products="product,shelf_life; P,6",
        supply="supplier,product,lead_time,unit_cost; S,P,1,2",
        lanes="origin,destination,transit_time; S,DC,2; DC,C,",
        inventory="site,product,policy,initial; DC,P,plan,10",
        plan="product,start,quantity,origin,destination; P,1,10,S,DC",
        orders=orders((5, "P", 7), (7, "P", 4)),
    )
    # 3 of the opening stock expire on day 6; 6 of the purchase, which left on day 2, on day 8.
    assert_counts(found, expired_units=9, on_hand=(10 * 4 + 20 + 13 + 10 + 6) / 20, stock_change_cost=20)


def test_goods_that_expire_on_the_way_are_never_shipped():
    lanes = "origin,destination,transit_time; S,DC,3; DC,C,"
    found = kpis(SHOP, products="product,shelf_life; P,2", lanes=lanes, orders=orders((0, "P", 5)))
    assert_counts(found, shipped_units=0, expired_units=5 * 6)


def test_a_lane_and_its_supplier_both_get_their_multiple():
    tables = {
        "supply": "supplier,product,unit_cost,multiple; S,P,1,4",
        "lanes": "origin,destination,multiple; S,DC,6; DC,C,",
    }
    assert kpis(SHOP, **tables, orders=orders((0, "P", 13))).purchase_cost == 24


@pytest.mark.parametrize(("sourcing", "fill_rate"), [("priority", 0.5), ("available", 1)])
def test_available_prefers_the_first_source_that_has_the_stock(sourcing, fill_rate):
    found = kpis(
        SHOP,
        sites="site,kind; S,supplier; DC,warehouse; Far,warehouse; C,customer",
        lanes="origin,destination,priority,unit_cost; DC,C,1,; Far,C,2,1",
        inventory="site,product,policy,initial; *,P,none,5",
        demand=f"customer,product,last,sourcing; C,P,10,{sourcing}",
    )
    assert_counts(found, fill_rate=fill_rate, transport_cost=10 * fill_rate - 5)


def test_otif_counts_delivery_by_the_deadline_within_the_customers_hours():
    found = kpis(
        STOCKED,
        sites="site,kind,calendar; S,supplier,; DC,warehouse,; C,customer,office",
        calendars=OFFICE,
        lanes="origin,destination,transit_time; DC,C,1",
        demand="customer,product,quantity,deliver_in; C,P,0,2",
        orders=orders((0, "P", 1), (4, "P", 1), (7, "P", 1), (18.5, "P", 1)),
    )
    assert_counts(found, otif=2 / 3, fill_rate=1, orders=4)


def test_lines_that_share_an_order_are_one_for_otif():
    listed = "date,customer,product,quantity,order; 1,C,P,1,a; 1,C,Q,2000,a; 2,C,P,1,b; 2,C,P,1,b; 3,C,P,1,"
    assert_counts(
        kpis(STOCKED, products="product; P; Q", orders=listed),
        otif=2 / 3,
        orders=3,
        order_lines=5,
        line_fill_rate=4 / 5,
    )


@pytest.mark.parametrize("lines", ["1,C,P,0,a; 1,C,P,2000,a", "1,C,P,2000,a; 1,C,P,0,a"])
def test_a_line_of_no_units_is_no_part_of_its_order(lines):
    assert kpis(STOCKED, orders=f"date,customer,product,quantity,order; 0,C,P,1,; {lines}").otif == 0.5


def test_a_sale_that_is_lost_on_the_dock_is_not_replenished():
    found = kpis(
        SHOP,
        inventory="site,product,policy,order_up_to; DC,P,base_stock,60",
        supply="supplier,product,unit_cost; S,P,1",
        lanes="origin,destination,min_load,max_wait; S,DC,,; DC,C,50,9",
        demand="customer,product,quantity,patience; C,P,0,0",
        orders=orders((1, "P", 10), (2, "P", 55)),
    )
    assert_counts(found, lost_units=10, purchase_cost=55, on_hand=60)


def test_goods_that_expire_on_the_dock_leave_the_load():
    found = kpis(
        SHOP,
        products="product,shelf_life; P,4",
        inventory="site,product,policy,initial; DC,P,plan,15",
        lanes="origin,destination,min_load,max_wait; S,DC,,; DC,C,20,forever",
        plan="product,start,quantity,origin,destination; P,5,5,S,DC; P,7,15,S,DC",
        orders=orders((1, "P", 20)),
    )
    assert_counts(found, expired_units=15, shipped_units=20, wait=6)


def test_throughput_limits_what_departs_from_a_dock():
    days = outcome(
        STOCKED,
        sites="site,kind,throughput; S,supplier,; DC,warehouse,10; C,customer,",
        calendars="calendar,days; late,Thu-Fri",
        lanes="origin,destination,calendar; DC,C,late",
        orders=orders((0, "P", 25)),
    ).days
    assert days.query("shipped_units > 0").shipped_units.to_dict() == {3: 10, 4: 10, 10: 5}


def test_goods_at_the_gate_do_not_wait_for_outbound_throughput():
    days = outcome(
        SHOP,
        sites="site,kind,throughput,calendar; S,supplier,,; DC,warehouse,10,office; C,customer,,",
        calendars=OFFICE,
        products="product; P; Q",
        inventory="site,product,policy,initial; DC,P,none,90; DC,Q,none,0",
        pipeline="destination,product,quantity,arrives; DC,Q,50,0.9",
        orders=orders((0, "P", 90), (0.8, "Q", 1)),
    ).days
    assert days.on_hand[:2].tolist() == [80, 120]


def test_an_order_that_goes_where_the_stock_is_takes_that_sites_hours():
    found = kpis(
        SHOP,
        sites="site,kind,calendar; S,supplier,; DC,warehouse,; Far,warehouse,office; C,customer,",
        calendars=OFFICE,
        lanes="origin,destination,priority; DC,C,1; Far,C,2",
        inventory="site,product,policy,initial; DC,P,none,0; Far,P,none,9",
        demand="customer,product,quantity,patience,sourcing; C,P,0,0,available",
        orders=orders((5, "P", 9)),
    )
    assert_counts(found, fill_rate=1, wait=2 + 9 / 24)
