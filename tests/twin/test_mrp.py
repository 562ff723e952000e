"""The policy `mrp`, against counts by hand."""

import numpy as np
import pandas as pd
import pytest
from networks import random_network
from support import SHOP, assert_counts, assert_theory, build, faults, frames, kpis, orders, outcome, write

import twin

STORE = SHOP | {
    "supply": "supplier,product,lead_time; S,P,3",
    "inventory": "site,product,policy,initial; DC,P,mrp,0",
    "orders": orders((10, "P", 100), (12, "P", 400), (15, "P", 50)),
}
CHAIN = STORE | {
    "sites": "site,kind; S,supplier; F,factory; DC,warehouse; C,customer",
    "products": "product; P; Part",
    "supply": "supplier,product,lead_time,unit_cost; S,Part,3,1",
    "lanes": "origin,destination,transit_time; S,F,; F,DC,2; DC,C,",
    "inventory": "site,product,policy,initial; DC,P,mrp,0; F,P,mrp,0; F,Part,mrp,0",
    "lines": "line,site,machines; L,F,unlimited",
    "routings": "line,product,batch_time; L,P,1",
    "bom": "product,component,quantity; P,Part,2",
}
STEADY = {"orders": "", "demand": "customer,product,quantity,first; C,P,10,10"}


def store(initial=0, **cells):
    return f"site,product,policy,initial,{','.join(cells)}; DC,P,mrp,{initial},{','.join(map(str, cells.values()))}"


def placed(base, product="P", **changes):
    """The units that are ordered from the supplier, by day."""
    events = twin.Simulation(build(base, **changes), trace=True).run().events
    own = events[(events.event == "stock_order") & (events["product"] == product) & (events.site == "S")]
    return own.groupby("time").quantity.sum().round(6).to_dict()


def test_each_level_orders_its_lead_time_ahead_and_holds_nothing():
    assert_counts(kpis(CHAIN), fill_rate=1, on_hand=0, in_transit=55, purchase_cost=1100)
    assert placed(CHAIN, "Part") == {4: 200, 6: 800, 9: 100}


@pytest.mark.parametrize(
    ("inventory", "expected"),
    [
        (store(cover=""), {7: 100, 9: 400, 12: 50}),
        (store(120, cover=""), {9: 380, 12: 50}),
        (store(safety_time=2), {5: 100, 7: 400, 10: 50}),
        (store(safety_stock=30), {0: 30, 7: 100, 9: 400, 12: 50}),
        (store(order_quantity=300), {7: 300, 9: 300}),
        (store(cover=2), {7: 100, 9: 400, 12: 50}),
        (store(cover=3), {7: 500, 12: 50}),
        (store(lead_time=5), {5: 100, 7: 400, 10: 50}),
        (store(lead_time=1), {9: 100, 11: 400, 14: 50}),
        (store(lead_time=3.25), {6: 100, 8: 400, 11: 50}),
        (store(lead_time=3.25, review_period="6 h"), {6.75: 100, 8.75: 400, 11.75: 50}),
        (store(review_period=5), {5: 500, 10: 50}),
        (store(review_period=5, first_review=2), {7: 500, 12: 50}),
        (store(first_review=11), {11: 500, 12: 50}),
        (store(max_stock=300), {7: 100, 9: 200, 10: 100, 12: 150}),
    ],
)
def test_the_orders_of_one_stock(inventory, expected):
    assert placed(STORE, inventory=inventory) == expected


@pytest.mark.parametrize(
    ("arrives", "expected"), [(2, {9: 350}), (10, {9: 350}), (11, {7: 100, 9: 250}), (14, {7: 100, 9: 400})]
)
def test_open_supply_counts_from_its_date(arrives, expected):
    two = orders((10, "P", 100), (12, "P", 400))
    assert placed(STORE, orders=two, pipeline=f"destination,product,quantity,arrives; DC,P,150,{arrives}") == expected


def test_nothing_is_ordered_for_what_open_supply_covers_as_soon():
    early = {"orders": orders((1, "P", 40))}
    assert placed(STORE, **early, pipeline="destination,product,quantity,arrives; DC,P,40,3") == {}
    assert placed(STORE, **early, pipeline="destination,product,quantity,arrives; DC,P,40,4") == {0: 40}


@pytest.mark.parametrize(("patience", "units"), [(0, 10), (1, 20), (2, 30), ("forever", 30)])
def test_nothing_is_ordered_for_demand_that_will_be_lost_by_then(patience, units):
    found = placed(STORE, orders="", demand=f"customer,product,quantity,patience; C,P,10,{patience}")
    assert (found[0], found[1]) == (units, 10)


@pytest.mark.parametrize(("due", "ordered"), [(2, 0), (3, 60), (15, 60)])
def test_a_booked_order_is_given_up_only_if_it_is_due_before_a_new_order_could_come(due, ordered):
    booked = f"date,customer,product,quantity,due; -1,C,P,60,{due}"
    found = placed(STORE, orders=booked, demand="customer,product,quantity,patience; C,P,1,0")
    assert found[0] == 1 + ordered


def test_only_the_impatient_customers_demand_is_lost():
    tables = {
        "sites": SHOP["sites"] + "; D,customer",
        "lanes": SHOP["lanes"] + "; DC,D",
        "demand": "customer,product,quantity,patience; C,P,10,0; D,P,1,",
    }
    assert placed(STORE, orders="", **tables)[0] == 10 + 3


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"inventory": "site,product,policy,initial,review_period; *,*,mrp,0,3.5"},
        {"inventory": "site,product,policy,initial,review_period; DC,P,mrp,0,7; F,*,mrp,0,1"},
        {"inventory": "site,product,policy,initial,review_period; DC,P,mrp,0,1; F,P,mrp,0,4; F,Part,mrp,0,3"},
        {"inventory": "site,product,policy,initial; DC,P,mrp,0; F,P,on_demand,0; F,Part,mrp,0"},
        {"inventory": "site,product,policy,initial; DC,P,mrp,0; F,*,on_demand,0"},
        {"routings": "line,product,step,batch_time,yield; L,P,1,1,0.5; L,P,2,2,0.5"},
        {"routings": "line,product,batch_time,min_batch,multiple,hold; L,P,1,70,35,1"},
        {"lanes": "origin,destination,transit_time,multiple; S,F,0.3,; F,DC,1.4,48; DC,C,,"},
        {"supply": "supplier,product,lead_time,min_order,yield; S,Part,3 wd,90,0.5"},
        {"lanes": "origin,destination,mode,transit_time,unit_cost; S,F,,,; F,DC,sea,4,1; F,DC,air,1,9; DC,C,,,"},
        {
            "supply": "supplier,product,lead_time; S,Part,3; S,P,6",
            "routings": "line,product,batch_time,priority,share; L,P,1,1,3",
            "lanes": "origin,destination,transit_time,share; S,F,,1; F,DC,2,; DC,C,,",
            "products": "product,whole; P,no; Part,no",
        },
    ],
)
def test_a_known_promotion_is_met_in_full(changes):
    found = kpis(
        CHAIN | changes,
        settings="setting,value; horizon,70",
        orders="",
        demand="customer,product,quantity,first,patience,profile; C,P,10,20,0,sale",
        profiles="profile,when,factor; sale,40,6; sale,45,1",
    )
    assert_counts(found, fill_rate=1, ordered_units=750)


def test_a_lead_time_in_working_days_is_planned_by_the_calendar():
    # The run starts on a Monday. What is ordered from Saturday on is ready when Wednesday begins.
    tables = {
        "supply": "supplier,product,lead_time; S,P,2 wd",
        "orders": orders((7, "P", 1), (8, "P", 2), (9, "P", 4), (11, "P", 8)),
    }
    assert placed(STORE, **tables) == {3: 1, 4: 2, 7: 4, 9: 8}
    table = twin.mrp_table(build(STORE, **tables))
    assert table.planned_receipts.tolist() == table.gross_requirements.tolist()


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("base_stock,30,30,,,,0", dict.fromkeys(range(7, 20), 20)),
        ("min_max,30,30,0,,,0", {9: 60, 12: 60, 15: 60, 18: 60}),
        ("base_stock,30,30,,,,5", {7: 20, 12: 100, 17: 100}),
        ("days_of_cover,0,,,,2,1", dict.fromkeys(range(5, 20), 20)),
        ("fixed,0,,,7,,5", {0: 14, 2: 14, 7: 14, 12: 14, 17: 14}),
    ],
)
def test_it_foresees_the_orders_of_other_policies(row, expected):
    header = "site,product,policy,initial,order_up_to,reorder_point,order_quantity,cover,review_period"
    sites = "site,kind; S,supplier; DC,factory; C,customer"
    inventory = f"{header}; DC,P,{row}; DC,Part,mrp,0,,,,,"
    changes = {"sites": sites, "lanes": SHOP["lanes"], "lines": "line,site,machines; L,DC,unlimited"}
    assert placed(CHAIN | STEADY | changes, "Part", inventory=inventory) == expected


def test_it_supplies_the_plan():
    inventory = "site,product,policy,initial; DC,P,plan,0; F,P,plan,0; F,Part,mrp,0"
    plan = "product,start,quantity,line,origin,destination; P,7,60,L,,; P,8,60,,F,DC"
    assert placed(CHAIN, "Part", inventory=inventory, plan=plan) == {4: 120}


@pytest.mark.parametrize("start", [0, 5])
def test_what_the_plan_brings_is_not_ordered_again(start):
    plan = f"product,start,quantity,origin,destination; P,{start},300,S,DC"
    assert_counts(kpis(STORE, plan=plan, products="product,value; P,1"), fill_rate=1)
    table = twin.mrp_table(build(STORE, plan=plan))
    assert table.scheduled_receipts[start + 3] == 300 and table.planned_orders.sum() == 250
    assert not build(STORE, plan=plan).warnings


def test_an_open_transfer_is_needed_when_it_is_to_leave():
    pipeline = "origin,destination,product,quantity,arrives; F,DC,P,100,10"
    assert placed(CHAIN, "Part", orders=orders((10, "P", 100)), pipeline=pipeline) == {4: 200}


def test_a_dated_row_takes_over_with_its_own_times():
    inventory = "site,product,policy,initial,safety_time,first; DC,P,none,0,,; DC,P,mrp,,,2; DC,P,mrp,,2,9"
    assert placed(STORE, inventory=inventory) == {7: 100, 9: 400, 10: 50}


def test_orders_are_needed_when_due_unless_they_would_hold_up_sooner_ones():
    booked = "date,customer,product,quantity,due; -2,C,P,100,10; -1,C,P,50,15; 1,C,P,7,12"
    assert placed(STORE, orders=booked) == {7: 100, 9: 57}
    waiting = "customer,product,quantity,earliest; C,P,0,0"
    assert placed(STORE, orders=booked, demand=waiting) == {7: 100, 9: 7, 12: 50}
    assert kpis(STORE, orders=booked).fill_rate == 1


def test_demand_with_enough_notice_is_bought_to_order():
    demand = 'customer,product,interval,quantity,due_in,earliest; C,P,1,"gamma(10, 5)",5,0'
    assert_counts(kpis(STORE, orders="", demand=demand), fill_rate=1, on_hand=0)


def test_what_will_expire_unused_is_replaced_in_time():
    stock = "site,product,quantity,expires; DC,P,130,12; DC,P,300,13; DC,P,20,40"
    assert placed(STORE, inventory=store("", cover=""), stock=stock) == {9: 80, 12: 50}


def test_a_shortage_is_put_down_to_the_supplier_that_was_shut():
    found = outcome(CHAIN, disruptions="disruption,target,start,duration; strike,S,5,6")
    assert set(found.shortages.query("units > 0").cause) == {"disruption"}


def test_a_synced_version_plans_from_the_snapshot(tmp_path):
    snapshot = {
        "stock": "site,product,quantity; DC,P,30",
        "pipeline": "destination,product,quantity,arrives; DC,P,50,2027-01-11",
    }
    chain = write(tmp_path / "chain", STORE, inventory=store("", safety_time=1))
    model = twin.load(twin.sync(chain, frames(snapshot), "2027-01-09").folder)
    table = twin.mrp_table(model).query("planned_orders > 0")
    assert table.set_index("day").planned_orders.to_dict() == {1: 20, 3: 400, 6: 50}


def test_known_orders_consume_the_forecast():
    forecast = "customer,product,date,quantity; C,P,0,0; C,P,7,140; C,P,14,70; C,P,21,0"
    table = twin.mrp_table(build(STORE, settings="setting,value; horizon,28", forecast=forecast))
    assert table.groupby(table.day // 7).gross_requirements.sum().round(6).tolist() == [0, 500, 70, 0]


def test_with_random_demand_it_is_the_textbook_order_up_to_policy():
    # Mean stock less backlog is the safety stock, and half of the demand between two reviews.
    model = build(
        STORE,
        settings="setting,value; horizon,1020; warmup,20",
        products="product,whole; P,no",
        supply="supplier,product,lead_time; S,P,2.4",
        inventory=store(safety_stock=40, review_period=2.5),
        orders="",
        demand="customer,product,interval; C,P,exponential(0.25)",
    )
    assert_theory(model, on_hand=40 + 4 * 2.5 / 2)


def test_a_jobs_lead_time_is_for_one_of_mean_size_in_the_lines_hours():
    model = build(
        CHAIN,
        settings="setting,value; horizon,22",
        orders=orders((10, "P", 100), (15, "P", 300)),
        lines="line,site,calendar; L,F,days",
        calendars="calendar,start,end; days,06:00,18:00",
        routings="line,product,unit_time,setup_time,hold; L,P,0.01,0.5,1",
    )
    assert model.network.stocks.lead_time == pytest.approx([2, (0.5 + 2) * 2 + 1, 3])


def test_a_blank_initial_lasts_until_its_own_orders_come():
    demand = "customer,product,quantity,patience; C,P,10,0"
    model = build(CHAIN, orders="", demand=demand, inventory="site,product,policy,safety_stock; *,*,mrp,5")
    assert model.network.stocks.initial.tolist() == [35, 25, 85]
    assert twin.Simulation(model).run().kpis.fill_rate == 1


def test_the_table_at_the_start_and_later():
    model = build(CHAIN)
    table = twin.mrp_table(model, "F", "Part").set_index("day")
    assert table.gross_requirements[table.gross_requirements > 0].to_dict() == {7: 200, 9: 800, 12: 100}
    assert table.planned_orders[table.planned_orders > 0].to_dict() == {4: 200, 6: 800, 9: 100}
    assert len(table) == 20 and not table.projected_stock.any()

    later = twin.mrp_table(model, "F", "Part", day=7, days=3)
    figures = ["opening", "gross_requirements", "scheduled_receipts", "planned_orders", "projected_stock"]
    assert later[figures].to_numpy().tolist() == [[200, 200, 0, 0, 0], [0, 0, 0, 0, 0], [0, 800, 800, 100, 0]]


def test_a_source_shows_none_of_its_buyers_losses():
    model = build(CHAIN, orders="", demand="customer,product,quantity,patience; C,P,10,0")
    lost = twin.mrp_table(model).groupby("site").lost.sum()
    assert lost.F == 0 < lost.DC


def test_the_table_shows_what_will_be_lost():
    table = twin.mrp_table(build(STORE, orders="", demand="customer,product,quantity,patience; C,P,10,0"), days=5)
    assert table.lost.tolist() == [0, 10, 10, 0, 0]
    assert not table.projected_stock.any()


def test_without_surprises_the_run_follows_the_first_table():
    inventory = "site,product,policy,initial,order_quantity,cover,review_period; DC,P,mrp,60,25,,1; F,P,mrp,90,,5,2; F,Part,mrp,0,150,,3"
    tables = {"inventory": inventory, "settings": "setting,value; horizon,60", "demand": STEADY["demand"]}
    table = twin.mrp_table(build(CHAIN, **tables), "F", "Part", days=60).query("planned_orders > 0")
    assert table.set_index("day").planned_orders.to_dict() == placed(CHAIN, "Part", **tables)


@pytest.mark.parametrize("seed", range(4))
def test_looking_at_the_table_changes_nothing(seed):
    model = twin.load(random_network(seed)).edited(
        {"table": "inventory", "where": {"site": "F"}, "set": {"policy": "mrp"}},
        {"table": "demand", "set": {"forecasting": "smoothing(3)"}},
    )
    simulation = twin.Simulation(model)
    simulation.env.run(until=3.3)
    table = simulation.mrp_table()
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    pd.testing.assert_series_equal(simulation.run().kpis, twin.Simulation(model).run().kpis, check_exact=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"site": "DC", "product": "Part"}, "No stock has that site and product"),
        ({"site": "Dc1"}, "Dc1"),
        ({"site": "F", "product": "P"}, "P at F doesn't have the policy mrp"),
        ({"day": 20}, "before the horizon"),
        ({"days": 0}, "whole number"),
    ],
)
def test_a_table_that_cannot_be_made(arguments, message):
    model = build(CHAIN, inventory=CHAIN["inventory"].replace("F,P,mrp", "F,P,on_demand"))
    with pytest.raises(twin.InputError, match=message):
        twin.mrp_table(model, **arguments)


def test_faults_and_warnings():
    assert "at most once an hour" in faults(STORE, inventory=store(review_period="1 min"))[0]
    endless = {"settings": "setting,value; horizon,9000", "inventory": store(review_period="1 h", lead_time=99999)}
    assert "steps of mrp" in faults(STORE, **endless)[0]
    assert "could never be filled" in faults(STORE, inventory=store(order_quantity=9, max_stock=5))[0]
    assert "takes 3 days" in str(build(STORE, inventory=store(lead_time=1)).warnings)
    idle = "site,product,policy,lead_time; DC,P,on_demand,3"
    assert "only the policy mrp" in str(build(STORE, inventory=idle).warnings)
