"""The results by customer, against hand counts and against the KPIs."""

import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import random_network
from support import PLANT, SHOP, assert_counts, build, frames, outcome

import scenarios
import twin

TWO = SHOP | {
    "settings": "setting,value; horizon,10",
    "sites": "site,kind,region,channel; S,supplier,,; DC,warehouse,north,; A,customer,north,shop; B,customer,south,web",
    "lanes": "origin,destination; S,DC; DC,A; DC,B",
    "orders": "date,customer,product,quantity; 1,A,P,30; 2,B,P,10",
}
UPSTREAM = ["purchase_cost", "production_cost", "stock_change_cost", "holding_cost", "fixed_cost"]


def by_customer(found):
    rows = found.customers.astype({"customer": "str", "product": "str"}).fillna({"customer": "none", "product": ""})
    return rows.set_index(rows.customer + rows["product"]).drop(columns=["customer", "product"]).astype(float).T


def costs(base, **changes):
    return by_customer(outcome(base, **changes)).rename_axis(columns=None)


def assert_row(found, **expected):
    assert_counts(found.rename(None), **expected)


def test_own_costs_are_exact_and_upstream_costs_follow_the_units():
    found = costs(
        TWO,
        sites="site,kind,fixed_cost,handling_cost; S,supplier,,; DC,warehouse,8,0.5; Idle,warehouse,3,; "
        "A,customer,,; B,customer,1,",
        products="product,price; P,10",
        supply="supplier,product,unit_cost; S,P,4",
        lanes="origin,destination,unit_cost,shipment_cost; S,DC,1,20; DC,A,2,0; DC,B,0,7",
    )
    # Two inbound shipments and 40 units cost 80, and A takes three quarters of the units.
    assert_row(found.AP, purchase_cost=120, inbound_cost=60, fixed_cost=60, outbound_cost=75, margin=300 - 315)
    assert_row(found.BP, purchase_cost=40, inbound_cost=20, fixed_cost=20 + 10, outbound_cost=12, margin=100 - 102)
    assert_row(found.none, fixed_cost=30, cost_to_serve=30, margin=-30, ordered_units=0)


def test_goods_from_stock_cost_their_value_and_a_stock_that_nobody_draws_on_is_nobodys():
    found = costs(
        TWO,
        products="product,value; P,4; Q,1",
        inventory="site,product,policy,initial,holding_cost; DC,P,none,100,0.1; DC,Q,none,50,0.2",
    )
    holding = 0.1 * (100 + 70 + 8 * 60)
    assert_row(found.AP, stock_change_cost=120, holding_cost=0.75 * holding)
    assert_row(found.BP, stock_change_cost=40, holding_cost=0.25 * holding)
    assert_row(found.none, holding_cost=100, cost_to_serve=100)


def test_what_a_disruption_destroys_and_what_an_action_costs_is_nobodys():
    tables = frames(TWO, products="product,value; P,4", inventory="site,product,policy,initial; DC,P,none,100")
    burnt = {"disruption": "fire", "target": "DC", "start": 5, "effect": "stock", "factor": 0.5}
    fire = {"cost": {"once": 500}, "edits": [{"table": "disruptions", "add": burnt}]}
    model = twin.load(tables, {"scenarios": {"fire": fire}}).scenario("fire")
    found = by_customer(twin.Simulation(model).run())
    assert_row(found.AP, cost_to_serve=120)
    assert_row(found.none, stock_change_cost=30 * 4, action_cost=500, cost_to_serve=620)


def test_components_follow_the_bill_and_lines_and_crews_the_machine_time():
    found = costs(
        PLANT,
        sites="site,kind; S,supplier; F,factory; A,customer; B,customer",
        products="product; P; Q; M",
        supply="supplier,product,unit_cost; S,M,2",
        bom="product,component,quantity; P,M,1; Q,M,3",
        lanes="origin,destination; S,F; F,A; F,B",
        crews="crew,size,hourly_cost; Day,1,1; Spare,1,2",
        lines="line,site,hourly_cost,crew; L,F,10,Day",
        routings="line,product,unit_time,unit_cost; L,P,0.3,1; L,Q,0.1,5",
        orders="date,customer,product,quantity; 1,A,P,10; 6,B,Q,10",
    )
    assert_row(found.AP, purchase_cost=20, production_cost=10 + 3 * 240 + 0.75 * 480)
    assert_row(found.BQ, purchase_cost=60, production_cost=50 + 1 * 240 + 0.25 * 480)
    assert_row(found.none, production_cost=960)


def test_a_fleet_goes_by_load_and_time_on_the_road():
    found = costs(
        TWO,
        fleets="fleet,vehicles,capacity,daily_cost; Vans,2,100,6; Spare,1,100,1",
        lanes="origin,destination,transit_time,fleet; S,DC,0,; DC,A,1,Vans; DC,B,3,Vans",
    )
    assert found.loc["outbound_cost"].tolist() == pytest.approx([60, 60, 0])
    assert_row(found.none, cost_to_serve=10)


def test_costs_follow_the_lane_that_was_really_taken():
    tables = frames(
        TWO,
        sites="site,kind; Near,warehouse; Far,warehouse; A,customer; B,customer",
        supply="",
        lanes="origin,destination,priority; Near,A,1; Near,B,1; Far,B,2",
        inventory="site,product,policy,initial,holding_cost; Near,P,none,30,0; Far,P,none,10,1",
        demand="customer,product,quantity,sourcing; *,P,0,available",
    )
    found = by_customer(twin.Simulation(twin.load(tables)).run())
    assert found.loc["holding_cost"].tolist() == [0, 20, 0]


SHORT = TWO | {
    "products": "product,price; P,10; Q,1",
    "inventory": "site,product,policy,initial; DC,P,none,35; DC,Q,none,100",
    "demand": "customer,product,quantity,patience,lost_cost,backorder_cost,fine; *,*,0,2,3,0.5,100",
    "orders": "order,date,customer,product,quantity; "
    "a1,1,A,P,30; a1,1,A,Q,1; b1,2,B,P,10; b1,2,B,Q,2; ,3,B,Q,4; b2,9,B,P,1; b3,11,B,P,1",
}


def test_service_counts_units_lines_and_orders():
    found = costs(SHORT)
    assert_row(found.AP, fill_rate=1, order_lines=1, orders=0.5, otif=1, wait=0, revenue=300, shortage_cost=0)
    assert_row(found.BQ, fill_rate=1, line_fill_rate=1, order_lines=2, orders=1.5, otif=1 / 1.5, fines=50)
    assert_row(found.BP, ordered_units=11, on_time_units=5, shipped_units=5, lost_units=5, line_fill_rate=0)
    assert_row(found.BP, fines=150, shortage_cost=150 + 5 * 3 + 0.5 * (5 * 2 + 1))


def test_each_known_line_says_what_became_of_it():
    found = outcome(SHORT).known_orders.astype({"customer": "str", "product": "str"})
    expected = [
        ["a1", "A", "P", 1, 30, 30, 30, 0, 1],
        ["a1", "A", "Q", 1, 1, 1, 1, 0, 1],
        ["b1", "B", "P", 2, 10, 5, 5, 5, 2],
        ["b1", "B", "Q", 2, 2, 2, 2, 0, 2],
        ["b2", "B", "P", 9, 1, 0, 0, 0, np.nan],
    ]
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, columns=found.columns), check_dtype=False)


@pytest.mark.parametrize(("lead_time", "left"), [(3, 5), (30, np.nan)])
def test_a_known_line_has_left_when_its_last_unit_has(lead_time, left):
    found = outcome(
        TWO,
        supply=f"supplier,product,lead_time; S,P,{lead_time}",
        inventory="site,product,policy,initial; DC,P,on_demand,4",
        orders="order,date,customer,product,quantity; x,2,B,P,10",
    )
    assert_row(found.known_orders.iloc[0, 3:].astype(float), on_time_units=4, last_shipped=left)


def test_a_copy_of_an_outcome_has_every_table():
    found = outcome(SHORT)
    assert "customers" in dir(found)
    assert len(copy.deepcopy(found).known_orders) == 5


def test_only_the_tables_that_are_wanted_are_made():
    assert "customers" not in twin.replicate(build(TWO), [0], wanted=())
    assert "customers" in twin.replicate(build(TWO), [0])


@given(st.integers(0, 10**6))
@settings(max_examples=100)
def test_the_customers_and_their_days_add_up_to_the_kpis(seed):
    tables = random_network(seed)
    if seed % 2:
        tables["settings"] = tables["settings"].query("setting != 'warmup'")
    model = twin.load(tables)
    results = scenarios.run(model, 2, workers=1, daily_by=["customer", "site"][: 1 + seed % 3])
    kpis = results.kpis
    rows = results.customers
    sums = rows.assign(waited=rows.wait * rows.completed_orders).groupby("replication").sum(numeric_only=True)
    same = ["ordered_units", "shipped_units", "lost_units", "order_lines", "orders", "revenue"]
    same += [*UPSTREAM, "shortage_cost", "action_cost"]
    found = sums[same].assign(
        transport_cost=sums.inbound_cost + sums.outbound_cost,
        total_cost=sums.cost_to_serve,
        profit=sums.margin,
        fill_rate=sums.on_time_units / sums.ordered_units,
        line_fill_rate=sums.on_time_lines / sums.order_lines,
        otif=sums.otif_orders / sums.judged_orders,
        wait=sums.waited / sums.completed_orders,
    )
    np.testing.assert_allclose(found, kpis[found.columns], rtol=1e-9, atol=1e-6)
    assert (rows[["holding_cost", "fixed_cost", "inbound_cost", "outbound_cost"]] > -1e-6).all(axis=None)

    if model.network.settings.warmup == 0:
        days = results.days.assign(on_time_lines=lambda days: days.line_fill_rate * days.due_lines)
        totals = ["revenue", "transport_cost", "shortage_cost", "fixed_cost", "holding_cost", "purchase_cost"]
        np.testing.assert_allclose(days.groupby("replication")[totals].sum(), kpis[totals], rtol=1e-9, atol=1e-6)
        daily = {"due_units": "ordered_units", "due_lines": "order_lines", "transport_cost": "outbound_cost"}
        daily |= {name: name for name in ("revenue", "shortage_cost", "on_time_lines")}
        if model.network.fleets.daily_cost.any():
            del daily["transport_cost"]
        of_days, of_rows = (table.astype({"customer": "str"}).groupby("customer") for table in (days, rows))
        expected = of_rows[list(daily.values())].sum()
        np.testing.assert_allclose(of_days[list(daily)].sum().loc[expected.index], expected, rtol=1e-9, atol=1e-6)


def due_by(name, **changes):
    days = twin.Simulation(build(TWO, **changes), daily_by=name).run().days
    return days.groupby(days.columns[2], observed=True).due_units.sum().to_dict()


def test_the_days_split_by_customers_and_their_attributes():
    assert due_by("customer") == {"A": 30, "B": 10}
    assert due_by("channel") == due_by("customer_channel") == {"shop": 30, "web": 10}
    assert due_by("Customer region") == {"north": 30, "south": 10}


def test_an_attribute_that_shipping_sites_or_products_have_keeps_its_meaning():
    assert due_by("region") == {"north": 40}
    assert due_by("customer", products="product,customer; P,own-label") == {"own-label": 40}


def test_a_customers_attribute_that_is_unknown_gets_a_suggestion():
    with pytest.raises(twin.InputError, match="customer_region"):
        due_by("customer_regio")


def test_a_customers_series_has_no_machines():
    model = build(PLANT, orders="date,customer,product,quantity; 1,C,P,5")
    days = twin.Simulation(model, daily_by="customer").run().days
    assert days.groupby(days.customer.notna()).scheduled_hours.sum().to_dict() == {False: 480, True: 0}
