"""Every effect and timing of a disruption."""

import pytest
from support import LONG_RUN, PLANT, SHOP, assert_counts, assert_theory, build, kpis, outcome

DAILY = SHOP | {
    "demand": "customer,product,quantity,patience; C,P,10,0",
    "inventory": "site,product,policy,initial; DC,*,none,1000",
}
BACKUP = SHOP | {
    "sites": "site,kind; S,supplier; Spare,supplier; DC,warehouse; C,customer",
    "supply": "supplier,product,lead_time,unit_cost; S,P,3,1; Spare,P,1,10",
    "orders": "date,customer,product,quantity; 1,C,P,5",
}
ONE_JOB = PLANT | {"orders": "date,customer,product,quantity; 0,C,P,6"}


def event(*rows, columns="target,start,duration"):
    return f"disruption,{columns}; " + "; ".join(f"e{number},{row}" for number, row in enumerate(rows))


@pytest.mark.parametrize("target", ["DC", "DC>C", "kind=warehouse", "site:DC", "lane: *>C"])
def test_demand_on_what_is_shut_still_counts(target):
    assert_counts(kpis(DAILY, disruptions=event(f"{target},3,4")), lost_units=40, ordered_units=190)


def test_a_disruption_can_be_of_one_product():
    tables = {"products": "product; P; Q", "demand": "customer,product,patience; C,*,0"}
    found = outcome(DAILY, **tables, disruptions=event("DC,Q,3,4", columns="target,product,start,duration"))
    assert found.stocks.lost_units.tolist() == [0, 4]


@pytest.mark.parametrize(
    ("rows", "wait"),
    [
        (["F,0,2,3,"], 9),
        (["line:L,0.5,2,4,"], 8),
        (["L,0.5,2,4,", "F,0.5,2,4,"], 9),
        (["L,2,0,,"], 3),
        (["F,0,2,3,3"], 9 + 1.5),
    ],
)
def test_work_pauses_or_slows_and_resumes(rows, wait):
    found = kpis(ONE_JOB, disruptions=event(*rows, columns="target,factor,start,duration,ramp"))
    assert found.wait == pytest.approx(wait)


def test_a_weakened_crew_or_fleet_does_less_at_once():
    two = {
        "lines": "line,site,machines,crew; L,F,2,hands",
        "crews": "crew,size; hands,2",
        "routings": "line,product,unit_time,max_batch; L,P,1,3",
    }
    assert kpis(ONE_JOB, **two, disruptions=event("hands,0.5,1", columns="target,factor,start")).wait == 5
    vans = {"fleets": "fleet,vehicles,capacity; vans,3,2", "lanes": "origin,destination,fleet,transit_time; F,C,vans,1"}
    assert kpis(ONE_JOB, **vans, disruptions=event("vans,0.4,0", columns="target,factor,start")).wait == 6 + 4


def test_goods_wait_at_the_gate_of_a_shut_site():
    lanes = "origin,destination,transit_time; S,DC,2; DC,C,"
    found = kpis(SHOP, lanes=lanes, orders="date,customer,product,quantity; 0,C,P,10", disruptions=event("DC,1,6"))
    assert_counts(found, wait=7, in_transit=70 / 20, on_hand=0)


@pytest.mark.parametrize(
    ("switch_after", "start", "wait", "cost"),
    [(0, 0, 1, 50), (0, 2, 2, 50), (4, 2, 6, 50), (9, 2, 3 + 8, 5), ("never", 0, 7 + 3, 5), (0, 4.5, 3, 5)],
)
def test_orders_move_on_once_their_source_has_been_shut_long_enough(switch_after, start, wait, cost):
    lanes = f"origin,destination,priority,switch_after; S,DC,1,{switch_after}; Spare,DC,2,; DC,C,,"
    assert_counts(
        kpis(BACKUP, lanes=lanes, disruptions=event(f"S,{start},8")), wait=wait, purchase_cost=cost, on_hand=0
    )


def test_the_other_lanes_of_a_priority_take_a_shut_ones_share():
    lanes = "origin,destination,share; S,DC,9; Spare,DC,1; DC,C,"
    assert kpis(BACKUP, lanes=lanes, disruptions=event("S>DC,0,8")).purchase_cost == 50


def test_a_waiting_customer_moves_to_a_backup_that_reopens():
    found = kpis(
        SHOP,
        sites="site,kind; S,supplier; DC,warehouse; Far,warehouse; C,customer",
        lanes="origin,destination,priority; DC,C,1; Far,C,2",
        inventory="site,product,policy,initial; *,P,none,9",
        orders="date,customer,product,quantity; 1,C,P,5",
        disruptions=event("DC,0,15", "Far,0,4"),
    )
    assert_counts(found, wait=3, backlog=15 / 20)


def test_a_fire_is_one_event_that_burns_stock_and_shuts_the_site():
    found = kpis(
        DAILY,
        supply="supplier,product,unit_cost; S,P,2",
        disruptions="disruption,target,effect,factor,start,duration; fire,DC,stock,0.1,10.5,2; fire,DC,,,,",
    )
    assert_counts(found, destroyed_units=810, lost_units=20, total_cost=2 * (810 + 170))


def test_time_stretches_only_what_is_drawn_meanwhile():
    tables = {
        "lanes": "origin,destination,transit_time; S,DC,1; DC,C,",
        "orders": "date,customer,product,quantity; 1,C,P,5; 2,C,P,5; 9,C,P,5",
    }
    found = kpis(BACKUP, **tables, disruptions=event("S,time,2,1.5,3", columns="target,effect,factor,start,duration"))
    assert_counts(found, in_transit=5 * (2 + 1 + 1) / 20, wait=((3 + 2) + (6 + 1) + (3 + 1)) / 3)


def test_demand_scales_steady_quantities_known_orders_and_random_rates():
    surge = event("C,demand,3,5,4", columns="target,effect,factor,start,duration")
    assert (
        kpis(DAILY, disruptions=surge, orders="date,customer,product,quantity; 6,C,P,1").ordered_units == 190 + 80 + 3
    )
    assert_theory(
        build(SHOP, demand="customer,product,interval; C,P,exponential(0.05)", disruptions=surge), orders=20 * (20 + 8)
    )


def test_cost_scales_all_that_a_site_charges_meanwhile():
    found = kpis(
        DAILY,
        sites="site,kind,fixed_cost,handling_cost; S,supplier,,; DC,warehouse,7,1; C,customer,,",
        supply="supplier,product,unit_cost; S,P,3",
        lanes="origin,destination,unit_cost; S,DC,; DC,C,2",
        inventory="site,product,policy,order_up_to,holding_cost; DC,P,base_stock,50,0.1",
        disruptions=event(
            "DC,cost,2,5,4", "S,cost,3,5,1", "DC>C,cost,0,10,1", columns="target,effect,factor,start,duration"
        ),
    )
    assert_counts(found, fixed_cost=7 * 24, holding_cost=5 * 24, transport_cost=230 + 2 * 180, purchase_cost=3 * 210)


@pytest.mark.parametrize(("probability", "open_share"), [(1, 20 / 25), (0.5, 40 / 45)])
def test_a_recurring_outage_takes_its_long_run_share_of_time(probability, open_share):
    model = build(
        SHOP,
        settings=LONG_RUN,
        inventory="site,product,policy,initial; DC,P,none,1e6",
        demand="customer,product,interval,patience; C,P,exponential(0.5),0",
        disruptions=event(
            f'DC,exponential(20),"gamma(5, 2)",{probability}', columns="target,every,duration,probability"
        ),
    )
    assert_theory(model, fill_rate=open_share)


def test_a_random_start():
    model = build(DAILY, disruptions=event('DC,"uniform(4, 10)",'))
    assert_theory(model, lost_units=10 * (19.5 - 7))
