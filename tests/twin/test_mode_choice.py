"""Each shipment takes the cheapest mode that is in time."""

import pytest
from networks import random_network, tied_network
from support import assert_counts, build, orders, outcome

import optimizer
import scenarios
import twin

PARCELS = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; DC,warehouse; C,customer",
    "products": "product,weight; P,10; Q,10",
    "inventory": "site,product,policy,initial; DC,*,none,1000",
    "lanes": "origin,destination,mode,transit_time; DC,C,parcel,1; DC,C,truck,3",
    "modes": "mode; parcel; truck",
    "rates": "mode,per_kg,per_shipment; parcel,1,; truck,,100",
}
"""The truck is the cheaper above 10 units."""
IMPORTS = {
    "settings": "setting,value; horizon,60",
    "sites": "site,kind; S,supplier; DC,warehouse; C,customer",
    "products": "product; P",
    "supply": "supplier,product,lead_time; S,P,4",
    "lanes": "origin,destination,mode,transit_time,unit_cost; S,DC,sea,20,1; S,DC,air,2,5; DC,C,,0,0",
    "inventory": "site,product,policy; DC,P,on_demand",
    "orders": orders((1, "P", 10)),
}


def carried(base, **changes):
    lanes = outcome(base, **changes).lanes.dropna(subset="mode")
    return {mode: units for mode, units in lanes.groupby("mode", observed=True).units.sum().items() if units}


def shut(target, start=0, duration=30, product=""):
    return f"disruption,target,start,duration,product; cut,{target},{start},{duration},{product}"


def test_the_lines_of_one_moment_choose_together():
    assert carried(PARCELS, orders=orders((1, "P", 6), (1, "Q", 6))) == {"truck": 12}
    assert carried(PARCELS, orders=orders((1, "P", 6), (2, "Q", 6))) == {"parcel": 12}


def test_a_backlog_that_a_receipt_frees_chooses_together_with_the_orders_of_that_moment():
    changes = {
        "inventory": "site,product,policy,initial; DC,P,none,0",
        "pipeline": "destination,product,quantity,arrives; DC,P,50,2",
        "orders": orders((1, "P", 6), (2, "P", 6)),
    }
    assert carried(PARCELS, **changes) == {"truck": 12}


@pytest.mark.parametrize(("deliver_in", "mode", "otif"), [(3, "truck", 1), (2.9, "parcel", 1), (0.5, "parcel", 0)])
def test_the_cheapest_that_is_in_time_or_else_the_fastest(deliver_in, mode, otif):
    changes = {"demand": f"customer,product,quantity,deliver_in; C,P,0,{deliver_in}", "orders": orders((1, "P", 50))}
    assert carried(PARCELS, **changes) == {mode: 50}
    assert outcome(PARCELS, **changes).kpis.otif == otif
    routes = build(PARCELS, **changes).network.routes
    assert routes.mean_lead_time[routes.usual].tolist() == [3 if mode == "truck" else 1]


@pytest.mark.parametrize(
    "changes",
    [
        {"inventory": "site,product,policy,initial; DC,P,none,0", "pipeline": "destination,product,quantity,arrives; DC,P,50,3"},
        {"disruptions": "disruption,target,effect,factor; jam,DC>C by truck,time,2"},
        {
            "lanes": "origin,destination,mode,transit_time,calendar; DC,C,parcel,1,; DC,C,truck,3,weekly",
            "calendars": "calendar,days; weekly,Fri",
        },
        {"lanes": "origin,destination,mode,transit_time,min_load,max_wait; DC,C,parcel,1,,; DC,C,truck,3,99,2"},
    ],
)  # fmt: skip
def test_time_that_is_lost_or_will_be_counts_against_the_deadline(changes):
    base = PARCELS | {"demand": "customer,product,quantity,deliver_in; C,P,0,4", "orders": orders((1, "P", 50))}
    assert carried(base) == {"truck": 50}
    assert carried(base, **changes) == {"parcel": 50}


def test_a_carrier_takes_what_the_own_fleet_is_away_for():
    changes = {
        "lanes": "origin,destination,mode,transit_time,fleet; DC,C,parcel,1,; DC,C,truck,3,own",
        "fleets": "fleet,vehicles; own,1",
        "demand": "customer,product,quantity,deliver_in; C,P,0,4",
        "orders": orders((1, "P", 50), (2, "P", 20), (8, "P", 30)),
    }
    assert carried(PARCELS, **changes) == {"truck": 80, "parcel": 20}


def test_a_share_or_a_priority_leaves_nothing_to_choose():
    base = PARCELS | {"orders": orders((1, "P", 50))}
    shares = "origin,destination,mode,share; DC,C,parcel,1; DC,C,truck,1"
    assert carried(base, lanes=shares) == {"parcel": 25, "truck": 25}
    assert carried(base, lanes="origin,destination,mode,priority; DC,C,parcel,1; DC,C,truck,2") == {"parcel": 50}


def test_an_origin_has_one_share_however_many_modes_it_has_open():
    changes = {
        "sites": "site,kind; DC,warehouse; B,warehouse; C,customer",
        "inventory": "site,product,policy,initial; *,P,none,1000",
        "lanes": "origin,destination,mode; DC,C,parcel; DC,C,truck; B,C,barge",
        "orders": orders((1, "P", 60)),
    }
    assert carried(PARCELS, **changes) == {"truck": 30, "barge": 30}
    assert carried(PARCELS, **changes, disruptions=shut("mode:truck")) == {"parcel": 30, "barge": 30}
    assert carried(PARCELS, **changes, disruptions=shut("DC>C")) == {"barge": 60}


def test_a_mode_takes_neither_a_unit_that_is_too_heavy_nor_what_misses_its_multiple():
    assert carried(PARCELS, modes="mode,max_weight; parcel,9; truck,", orders=orders((1, "P", 1))) == {"truck": 1}
    lanes = "origin,destination,mode,multiple; DC,C,parcel,; DC,C,truck,20"
    assert carried(PARCELS, lanes=lanes, orders=orders((1, "P", 30), (2, "P", 40))) == {"parcel": 30, "truck": 40}


def test_goods_join_a_truck_that_others_need_anyway():
    changes = {"orders": orders((1, "P", 2), (1, "Q", 2)), "disruptions": shut("DC>C by parcel", product="Q")}
    assert carried(PARCELS, **changes) == {"truck": 4}


def test_an_order_with_no_patience_ships_in_time():
    found = outcome(PARCELS, demand="customer,product,quantity,patience; C,P,3,0").kpis
    assert_counts(found, fill_rate=1, lost_units=0, transport_cost=19 * 30)


def test_a_closed_sea_lane_leaves_the_air_lane_open_and_nothing_is_bought_anew():
    assert_counts(outcome(IMPORTS).kpis, wait=24, transport_cost=10)
    assert_counts(outcome(IMPORTS, disruptions=shut("S>DC by sea", start=3)).kpis, wait=6, transport_cost=50)


@pytest.mark.parametrize(("duration", "wait", "cost"), [(5, 7 + 20, 10), (30, 9 + 2, 50)])
def test_goods_wait_for_the_cheaper_mode_until_switch_after(duration, wait, cost):
    lanes = "origin,destination,mode,transit_time,unit_cost,switch_after; S,DC,sea,20,1,7; S,DC,air,2,5,; DC,C,,0,0,"
    assert_counts(
        outcome(IMPORTS, lanes=lanes, disruptions=shut("sea", 3, duration)).kpis, wait=wait, transport_cost=cost
    )


def test_goods_that_wait_for_a_sailing_choose_again_when_it_is_cancelled():
    lanes = "origin,destination,mode,transit_time,unit_cost,calendar; S,DC,sea,20,1,sailing; S,DC,air,2,5,; DC,C,,0,0,"
    base = IMPORTS | {"lanes": lanes, "calendars": "calendar,days; sailing,Thu"}
    assert_counts(outcome(base).kpis, wait=9 + 20)
    assert_counts(outcome(base, disruptions=shut("sea", start=8)).kpis, wait=7 + 2, transport_cost=50)


def test_with_every_mode_shut_goods_take_the_first_that_opens():
    both = "disruption,target,start,duration; a,sea,0,30; b,air,0,10"
    assert_counts(outcome(IMPORTS, disruptions=both).kpis, wait=9 + 2, transport_cost=50)


def test_a_wait_for_a_shut_mode_is_blamed_on_the_disruption():
    lanes = "origin,destination,mode,switch_after; DC,C,parcel,; DC,C,truck,5"
    found = outcome(PARCELS, lanes=lanes, disruptions=shut("truck"), orders=orders((1, "P", 50)))
    assert found.shortages[["cause", "lane", "units"]].to_numpy().tolist() == [["disruption", "DC>C", 50]]


def test_an_order_whose_lane_shuts_holds_up_no_other_from_then_on():
    found = outcome(
        PARCELS,
        sites="site,kind; DC,warehouse; C,customer; D,customer",
        lanes="origin,destination,mode,partial; DC,C,parcel,no; DC,C,truck,no; DC,D,,",
        orders="date,customer,product,quantity; 1,C,P,2000; 2,D,P,5",
        disruptions=shut("DC>C", start=6),
    )
    assert_counts(found.kpis, shipped_units=5, wait=4)


def test_the_cheapest_source_is_the_local_one_while_only_the_air_lane_is_open():
    base = IMPORTS | {
        "sites": IMPORTS["sites"] + "; T,supplier",
        "supply": "supplier,product; *,P",
        "lanes": IMPORTS["lanes"] + "; T,DC,road,1,3",
        "inventory": "site,product,policy,sourcing; DC,P,on_demand,cheapest",
        "orders": orders((1, "P", 10), (35, "P", 4)),
    }
    assert carried(base, disruptions=shut("sea")) == {"road": 10, "sea": 4}


def test_a_plan_and_a_process_may_name_a_mode():
    base = IMPORTS | {"inventory": "site,product,policy; DC,P,plan"}
    plan = "product,start,quantity,origin,destination,mode; P,1,7,S,DC,air; P,1,3,S,DC,"
    assert carried(base, plan=plan) == {"air": 7, "sea": 3}
    simulation = twin.Simulation(build(base))
    simulation.stock("DC", "P").order(7, "S", "air")
    simulation.stock("DC", "P").order(3, "S")
    simulation.env.run(until=10)
    assert [simulation.lane("S", "DC", mode).shipped_units for mode in ("air", "sea")] == [7, 3]


def test_an_open_purchase_keeps_its_promised_date():
    changes = {
        "lanes": "origin,destination,mode,transit_time,unit_cost,shipment_cost; S,DC,sea,20,0,100; S,DC,air,2,5,0; DC,C,,0,0,0",
        "pipeline": "origin,destination,product,quantity,arrives,order; S,DC,P,500,9,PO1",
    }
    assert outcome(IMPORTS, **changes).pipeline.arrived.tolist() == [9]


def test_the_planner_flies_in_what_cannot_come_by_sea_in_time():
    model = build(
        IMPORTS,
        inventory="site,product,policy; DC,P,plan",
        demand="customer,product,quantity,patience,lost_cost; C,P,0,0,100",
        orders=orders((14, "P", 10), (49, "P", 30)),
    )
    plan = optimizer.plan(model, bucket=7)
    assert plan.table.quantity.astype(float).groupby(plan.table["mode"]).sum().to_dict() == {"air": 10, "sea": 30}


def test_a_stress_test_shuts_each_mode():
    model = build(IMPORTS, demand="customer,product,quantity,due_in; C,P,1,25", orders="")
    found = scenarios.stress(model, shut="modes", duration=10, start=5, replications=2)
    assert {"mode:air", "mode:sea"} <= set(found.stress.target)


@pytest.mark.parametrize("seed", range(30))
def test_the_trace_and_the_lanes_agree_on_any_network(seed):
    tables = (tied_network if seed % 2 else random_network)(seed, 20)
    tables["settings"] = tables["settings"].query("setting != 'warmup'")
    found = twin.Simulation(twin.load(tables), trace=True).run()
    assert found.events.emissions.sum() == pytest.approx(found.kpis.emissions)
    shipped = found.events.query("event == 'shipped'").groupby("mode", observed=True).quantity.sum()
    by_lane = found.lanes.query("units > 0").groupby("mode", observed=True).units.sum()
    assert shipped.to_dict() == pytest.approx(by_lane.to_dict())
