"""Stocks that back each other up, against counts by hand."""

import numpy as np
import pytest
from networks import random_network, tied_network
from support import SHOP, assert_counts, build, faults, kpis, outcome

import twin
from twin.kernel.codes import Stage

LANES = "origin,destination,transit_time,priority,unit_cost; S,A,1,,; S,B,1,,; A,C,,,; B,A,1,2,2; A,B,1,2,"
PAIR = SHOP | {
    "settings": "setting,value; horizon,60",
    "sites": "site,kind; S,supplier; A,warehouse; B,warehouse; C,customer",
    "lanes": LANES,
    "inventory": "site,product,policy,order_up_to; A,P,base_stock,30; B,P,base_stock,200",
    "demand": "customer,product,quantity; C,P,10",
    "disruptions": "disruption,target,start,duration; flood,S>A,20.5,20",
}
ONE_ORDER = PAIR | {
    "settings": "setting,value; horizon,20",
    "demand": "",
    "orders": "date,customer,product,quantity; 1,C,P,100",
    "inventory": "site,product,policy,order_up_to,review_period; A,P,base_stock,100,; B,P,base_stock,30,99",
    "disruptions": "disruption,target,start,duration; flood,S>A,0,10",
}
"""A orders 100 on day 1. B has 30, and doesn't reorder within the run."""


def traced(base, **changes):
    return twin.Simulation(build(base, **changes), trace=True).run()


def shipments(found, origin, destination):
    rows = found.events.query("event == 'shipped' and origin == @origin and destination == @destination")
    return rows.groupby("time").quantity.sum().to_dict()


def reserving(units):
    return f"site,product,policy,order_up_to,reserve; A,P,base_stock,30,; B,P,base_stock,200,{units}"


def test_a_lateral_order_takes_what_is_above_the_reserve():
    assert_counts(kpis(PAIR), fill_rate=1, transport_cost=20 * 10 * 2)
    assert_counts(kpis(PAIR, inventory=reserving(195)), transport_cost=20 * 5 * 2)
    assert_counts(kpis(PAIR, inventory=reserving(200)), transport_cost=0)
    assert_counts(kpis(PAIR, disruptions=""), transport_cost=0)


def test_a_dated_row_changes_the_reserve():
    inventory = """site,product,policy,order_up_to,reserve,first; A,P,base_stock,30,,; B,P,base_stock,200,,;
        B,P,base_stock,200,196,31"""
    assert_counts(kpis(PAIR, inventory=inventory), transport_cost=(10 * 10 + 10 * 4) * 2)


def test_the_rest_stays_with_the_first_choice():
    found = traced(ONE_ORDER)
    assert shipments(found, "B", "A") == {1: 30}
    assert shipments(found, "S", "A") == {10: 70}


def test_the_rest_goes_to_an_ordinary_backup_that_ranks_later():
    sites = PAIR["sites"] + "; T,supplier"
    found = traced(ONE_ORDER, sites=sites, supply="supplier,product; *,P", lanes=LANES + "; T,A,1,3,")
    assert (shipments(found, "B", "A"), shipments(found, "T", "A")) == ({1: 30}, {1: 70})


@pytest.mark.parametrize(("column", "cell", "lent"), [("partial", "no", {}), ("multiple", 12, {1: 24})])
def test_a_loan_keeps_its_lanes_terms(column, cell, lent):
    lanes = f"origin,destination,priority,{column}; S,A,,; S,B,,; A,C,,; B,A,2,{cell}; A,B,2,"
    assert shipments(traced(ONE_ORDER, lanes=lanes), "B", "A") == lent


def test_a_stock_serves_its_own_customers_of_that_moment_before_it_lends():
    own = {"sites": PAIR["sites"] + "; D,customer", "lanes": LANES + "; B,D,,,"}
    for patience in (0, "forever"):
        terms = f"customer,product,quantity,patience,ship_complete; D,P,0,{patience},yes"
        found = traced(ONE_ORDER, **own, demand=terms, orders=ONE_ORDER["orders"] + "; 1,D,P,18")
        assert (shipments(found, "B", "D"), shipments(found, "B", "A")) == ({1: 18}, {1: 12})


def test_an_order_in_work_is_cut_when_its_supplier_shuts_and_keeps_its_progress():
    late = {"supply": "supplier,product,lead_time,unit_cost; S,P,5,1"}
    found = traced(ONE_ORDER, **late, disruptions="disruption,target,start,duration; fire,S,3,10")
    assert shipments(found, "B", "A") == {3: 30}
    assert shipments(found, "S", "A") == {16: 70}
    assert_counts(found.kpis, purchase_cost=70)


def test_an_order_in_work_at_an_open_supplier_moves_only_when_it_is_ready():
    late = {"supply": "supplier,product,lead_time; S,P,5"}
    found = traced(ONE_ORDER, **late, disruptions="disruption,target,start,duration; flood,S>A,3,10")
    assert (shipments(found, "B", "A"), shipments(found, "S", "A")) == ({6: 30}, {13: 70})


def test_an_order_that_is_cut_takes_less_of_the_suppliers_capacity():
    slow = {"supply": "supplier,product,capacity; S,P,20"}
    found = traced(ONE_ORDER, **slow, disruptions="disruption,target,start,duration; fire,S,2,10")
    # 20 of the 70 were made before the fire.
    assert shipments(found, "S", "A") == {14.5: 70}


def test_an_open_purchase_is_refunded_as_far_as_loans_replace_it():
    found = traced(
        ONE_ORDER,
        supply="supplier,product,unit_cost; S,P,3",
        orders="date,customer,product,quantity; 1,C,P,1",
        pipeline="origin,destination,product,quantity,arrives,shipped; S,A,P,50,5,no",
        disruptions="disruption,target,start,duration; fire,S,2,10",
    )
    assert (shipments(found, "B", "A"), shipments(found, "S", "A")) == ({2: 30}, {14: 20})
    assert_counts(found.kpis, purchase_cost=-90)


@pytest.mark.parametrize(("max_stock", "lent", "bought"), [("", {3: 30}, 80), (105, {}, 100)])
def test_what_is_left_of_an_order_meets_the_suppliers_minimum(max_stock, lent, bought):
    found = traced(
        ONE_ORDER,
        supply="supplier,product,lead_time,min_order; S,P,5,80",
        inventory=f"""site,product,policy,order_up_to,review_period,max_stock; A,P,base_stock,100,,{max_stock};
            B,P,base_stock,30,99,""",
        disruptions="disruption,target,start,duration; fire,S,3,10",
    )
    assert (shipments(found, "B", "A"), shipments(found, "S", "A")) == (lent, {16: bought})


@pytest.mark.parametrize("patience", [0, "forever"])
def test_a_stock_asks_again_for_what_was_left_waiting(patience):
    # B has nothing until day 25.5, and then plenty. A runs out after day 23, and has goods again on day 27.
    found = kpis(
        PAIR,
        demand=f"customer,product,quantity,patience; C,P,10,{patience}",
        inventory="site,product,policy,order_up_to,initial; A,P,base_stock,30,; B,P,base_stock,200,0",
        pipeline="destination,product,quantity,arrives; B,P,200,25.5",
    )
    assert_counts(found, fill_rate=1 - 30 / 590)


def test_a_closed_site_sets_the_loan_aside_and_ships_it_within_its_throughput():
    found = traced(
        ONE_ORDER,
        sites="site,kind,calendar,throughput; S,supplier,,; A,warehouse,,; B,warehouse,day,20; C,customer,,",
        calendars="calendar,start,end; day,06:00,18:00",
    )
    assert shipments(found, "B", "A") == {1.25: 20, 2.25: 10}


@pytest.mark.parametrize("blow", ["B>A,,", "B,stock,0"])
def test_a_loan_that_cannot_leave_the_dock_goes_back_to_the_first_choice(blow):
    found = traced(
        ONE_ORDER,
        lanes="origin,destination,priority,min_load,max_wait,switch_after; S,A,,,,; S,B,,,,; A,C,,,,; B,A,2,50,3,never; A,B,2,,,",
        disruptions=f"disruption,start,duration,target,effect,factor; flood,0,10,S>A,,; blow,2,15,{blow}",
    )
    assert (shipments(found, "B", "A"), shipments(found, "S", "A")) == ({}, {10: 100})


def test_a_sale_that_cannot_wait_is_made_from_a_loan_that_takes_no_time():
    found = kpis(
        ONE_ORDER,
        lanes=LANES.replace("B,A,1", "B,A,0"),
        inventory="site,product,policy,order_up_to,review_period; A,P,on_demand,,; B,P,base_stock,30,99",
        demand="customer,product,quantity,patience; C,P,0,0",
    )
    assert_counts(found, shipped_units=30, lost_units=70, transport_cost=60)


HUB = ONE_ORDER | {
    "sites": "site,kind; H,warehouse; A,warehouse; B,warehouse; C,customer",
    "supply": "",
    "lanes": LANES.replace("S,", "H,"),
    "disruptions": "",
}


@pytest.mark.parametrize(
    ("rule", "at_hub", "at_neighbour", "from_hub", "lent"),
    [
        ("priority", 40, 150, 40, 0),
        ("available", 100, 150, 100, 0),
        ("available", 40, 150, 0, 100),
        ("available", 40, 104, 40, 0),
        ("split", 100, 150, 100, 0),
        ("split", 40, 150, 40, 60),
        ("split", 40, 30, 40, 25),
        ("most_stock", 146, 150, 100, 0),
        ("most_stock", 144, 150, 0, 100),
        ("most_stock", 40, 104, 40, 0),
    ],
)
def test_rules_that_go_by_stock_borrow_when_the_first_choice_is_short(rule, at_hub, at_neighbour, from_hub, lent):
    inventory = f"""site,product,policy,order_up_to,review_period,initial,sourcing,reserve; H,P,none,,,{at_hub},,;
        A,P,base_stock,100,,,{rule},; B,P,base_stock,{at_neighbour},99,,,5"""
    units = outcome(HUB, inventory=inventory).lanes.set_index(["origin", "destination"]).units
    assert (units["H", "A"], units["B", "A"]) == (from_hub, lent)


@pytest.mark.parametrize("rule", ["available", "split", "most_stock"])
def test_an_open_supplier_is_never_out_of_stock(rule):
    inventory = f"site,product,policy,order_up_to,sourcing; A,P,base_stock,30,{rule}; B,P,base_stock,200,{rule}"
    assert_counts(kpis(PAIR, inventory=inventory), transport_cost=400)


def test_an_order_that_waits_at_a_hub_moves_when_that_shuts_and_is_owed_no_longer():
    inventory = "site,product,policy,order_up_to,review_period; H,P,none,,; A,P,base_stock,100,; B,P,base_stock,30,99"
    found = traced(
        HUB,
        inventory=inventory,
        pipeline="destination,product,quantity,arrives; H,P,500,9",
        disruptions="disruption,target,start,duration; fire,H,4,2",
    )
    assert (shipments(found, "B", "A"), shipments(found, "H", "A")) == ({4: 30}, {9: 70})


RING = PAIR | {
    "sites": "site,kind; S,supplier; A,warehouse; B,warehouse; D,warehouse; C,customer",
    "settings": "setting,value; horizon,11",
    "inventory": "site,product,policy,order_up_to; *,P,base_stock,30",
    "disruptions": "disruption,target,start,duration; fire,S,0.5,99",
}


@pytest.mark.parametrize("rule", ["priority", "available", "split", "most_stock"])
@pytest.mark.parametrize(
    ("backups", "sold"), [("B,A,2,1; D,B,2,1; A,D,2,1", 60), ("kind=warehouse,kind=warehouse,2,1", 90)]
)
def test_with_all_first_choices_shut_what_is_lent_is_never_borrowed_back(rule, backups, sold):
    found = kpis(
        RING,
        lanes=f"origin,destination,priority,unit_cost; S,kind=warehouse,,; A,C,,; {backups}",
        inventory=f"site,product,policy,order_up_to,sourcing; *,P,base_stock,30,{rule}",
    )
    assert_counts(found, shipped_units=sold, transport_cost=sold - 30)


def test_a_hub_does_not_borrow_back_what_a_branch_reorders_for_a_loan():
    # A sells 10. H ships them and borrows 10 from B, whose reorder H ships and doesn't borrow again.
    found = outcome(
        RING,
        sites="site,kind; S,supplier; H,warehouse; A,warehouse; B,warehouse; C,customer",
        lanes="origin,destination,priority; S,H,; H,A,; H,B,; B,H,2; A,C,",
        demand="customer,product,quantity,last; C,P,10,1.5",
    )
    units = found.lanes.set_index(["origin", "destination"]).units
    assert (units["H", "A"], units["B", "H"], units["H", "B"]) == (10, 10, 10)


def test_a_multiple_never_raises_a_loan_into_what_replaces_one():
    # H sells 7 and borrows them. A's reorder is raised to 10, and H may borrow only the 3 that adds: under a multiple.
    found = outcome(
        RING,
        sites="site,kind; S,supplier; H,warehouse; A,warehouse; C,customer",
        lanes="origin,destination,priority,multiple; S,H,,; H,A,,5; A,H,2,7; H,C,,",
        demand="customer,product,quantity,last; C,P,7,1.5",
    )
    units = found.lanes.set_index(["origin", "destination"]).units
    assert (units["A", "H"], units["H", "A"]) == (7, 10)


def test_lateral_lanes_of_one_priority_lend_by_share():
    lanes = "origin,destination,priority,share; S,kind=warehouse,,; A,C,,; B,A,2,70; D,A,2,30; A,B,2,; A,D,2,"
    found = outcome(RING, lanes=lanes, disruptions="disruption,target,start,duration; flood,S>A,0.5,99")
    units = found.lanes.set_index(["origin", "destination"]).units
    assert (units["B", "A"], units["D", "A"]) == (70, 30)


def test_a_process_that_names_a_lateral_lane_waits_there_as_any_order_does():
    simulation = twin.Simulation(build(PAIR, inventory=reserving(200), disruptions=""))
    simulation.stock("A", "P").order(250, "B")
    assert_counts(simulation.run().kpis, transport_cost=500)


def test_a_stock_that_runs_short_by_lending_blames_the_disruption():
    found = outcome(
        ONE_ORDER,
        sites=PAIR["sites"] + "; D,customer",
        lanes=LANES + "; B,D,,,",
        orders=ONE_ORDER["orders"] + "; 2,D,P,20",
    )
    assert found.shortages[["cause", "site", "units"]].to_numpy().tolist() == [["disruption", "S", 20]]


def test_the_lanes_and_the_trace_tell_lateral_flows_apart():
    found = traced(PAIR)
    assert found.lanes.query("lateral_units > 0")[["origin", "lateral_units"]].to_numpy().tolist() == [["B", 200]]
    marked = found.events[found.events.lateral]
    assert marked.groupby("event", observed=True).quantity.sum().to_dict() == dict.fromkeys(
        ["stock_order", "shipped", "received"], 200
    )


def test_costs_that_go_round_in_a_circle_all_reach_the_customers():
    # Each sends the other 990 units and its customer 10. So 1 / 1.99 of A's own cost ends with A's customer.
    found = outcome(
        PAIR,
        sites="site,kind,fixed_cost; S,supplier,; A,warehouse,; B,warehouse,; C,customer,; D,customer,",
        lanes="origin,destination,priority,unit_cost; S,A,,1; S,B,,; A,C,,; B,D,,; B,A,2,; A,B,2,",
        inventory="site,product,policy; *,P,plan",
        plan="product,start,quantity,origin,destination; P,0,1010,S,A; P,1,990,A,B; P,2,990,B,A; P,3,10,S,B",
        demand="",
        orders="date,customer,product,quantity; 5,C,P,10; 5,D,P,10",
        disruptions="",
    )
    assert list(found.customers.inbound_cost) == pytest.approx([1010 / 1.99, 1010 * 0.99 / 1.99, 0])


def with_all_waiting_counted(simulation):
    """Each stock's position, as what it has and expects less the orders that wait for it."""
    rows = simulation._engine
    count = len(simulation.model.network.stocks)
    stocks = rows["stocks"][:count]
    orders = rows["orders"][rows["orders"]["units"] > 0]
    owed = np.bincount(rows["routes"]["source"][orders["route"]], orders["units"] - orders["unowed"], count)[:count]
    return stocks["on_hand"]["amount"] + stocks["on_order"] - owed


@pytest.mark.parametrize("seed", range(40))
def test_on_any_network_no_loan_waits_in_a_queue_and_positions_add_up(seed):
    model = twin.load((tied_network if seed % 2 else random_network)(seed, 14))
    simulation = twin.Simulation(model)
    rows = simulation._engine
    is_no_component = ~np.isin(np.arange(len(model.network.stocks)), model.network.needs.component_stock)
    for day in np.arange(0.1, 14, 0.5):
        simulation.env.run(until=day)
        loans = rows["orders"][rows["orders"]["is_loan"] & (rows["orders"]["units"] > 0)]
        assert (loans["stage"] == Stage.ON_DOCK).all()
        gap = with_all_waiting_counted(simulation) - rows["stocks"]["position"][: len(is_no_component)]
        assert np.abs(gap[is_no_component]).max() < 1e-6


def test_only_first_choices_set_tiers_and_pass_demand_on():
    network = build(PAIR).network
    assert list(network.stocks.tier) == [0, 0]
    assert list(network.stocks.demand_rate) == [10, 0]


def test_first_choices_may_not_form_a_cycle():
    [fault] = faults(PAIR, lanes=LANES.replace(",2,", ",1,"))
    assert "a cycle" in fault and "make it a backup" in fault and "row" in fault


def test_a_reserve_without_a_lateral_lane_gets_a_warning():
    assert not build(PAIR, inventory=reserving(5)).warnings
    [warning] = build(PAIR, inventory=reserving(5), lanes=LANES.removesuffix("; A,B,1,2,")).warnings
    assert "row 3" in str(warning) and "reserve has no effect" in str(warning)
