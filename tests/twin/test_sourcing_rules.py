"""The rules by which an order picks its lanes, against counts by hand."""

import pytest
from support import SHOP, assert_counts, build, faults, kpis, outcome

import scenarios
import twin

TWO = SHOP | {
    "settings": "setting,value; horizon,1.5",
    "sites": "site,kind; Near,warehouse; Far,warehouse; C,customer",
    "supply": "",
    "lanes": "origin,destination,unit_cost,priority; Near,C,1,; Far,C,3,2",
    "inventory": "site,product,policy,initial; Near,P,none,60; Far,P,none,70",
}
FOR_A_STOCK = TWO | {
    "sites": TWO["sites"] + "; Store,warehouse",
    "lanes": "origin,destination,unit_cost,priority; Near,Store,1,; Far,Store,3,2; Store,C,,",
    "demand": "customer,product,quantity; C,P,100",
}


def ordering(rule, quantity=100, **terms):
    cells = {"customer": "C", "product": "P", "quantity": quantity, "patience": 0, "sourcing": rule} | terms
    return ",".join(cells) + "; " + ",".join(map(str, cells.values()))


def units_from(found):
    return found.lanes.groupby("origin", observed=True).units.sum().to_dict()


@pytest.mark.parametrize(
    ("rule", "filled", "cost"), [("priority", 0.6, 60), ("split", 1, 180), ("most_stock", 0.7, 210)]
)
def test_customers_and_stocks_go_by_the_rule(rule, filled, cost):
    assert_counts(kpis(TWO, demand=ordering(rule)), fill_rate=filled, transport_cost=cost)
    inventory = f"site,product,policy,initial,sourcing; Near,P,none,60,; Far,P,none,70,; Store,P,on_demand,,{rule}"
    assert_counts(kpis(FOR_A_STOCK, inventory=inventory), fill_rate=filled, transport_cost=cost)


def test_a_split_line_is_one_order_and_its_rest_waits_at_the_first():
    found = outcome(
        TWO,
        settings="setting,value; horizon,9",
        demand=ordering("split", 150, patience="forever", last=1.5),
        pipeline="destination,product,quantity,arrives; Far,P,99,3; Near,P,99,5",
    )
    assert units_from(found) == {"Near": 80, "Far": 70}
    assert_counts(found.kpis, orders=1, order_lines=1, fill_rate=130 / 150, wait=4)


def test_lines_of_one_moment_are_not_promised_the_same_units():
    many = {"sites": TWO["sites"] + "; D,customer; E,customer", "lanes": TWO["lanes"].replace(",C,", ",kind=customer,")}
    found = outcome(TWO, **many, demand=ordering("split", 40, customer="*"))
    assert units_from(found) == {"Near": 60, "Far": 60}
    found = outcome(TWO, **many, demand=ordering("most_stock", 25, customer="*"))
    assert units_from(found) == {"Near": 25, "Far": 50}


def test_stock_that_is_owed_to_an_early_order_is_not_promised_again():
    terms = ordering("split", 50, due_in=5, earliest=0, last=2.5)
    found = outcome(TWO, settings="setting,value; horizon,9", demand=terms)
    assert units_from(found) == {"Near": 60, "Far": 40}


def test_a_line_that_ships_complete_is_not_split():
    assert units_from(outcome(TWO, demand=ordering("split", 65, ship_complete="yes"))) == {"Near": 0, "Far": 65}


def test_a_split_keeps_to_multiples_and_passes_over_lots_that_are_too_old():
    lanes = "origin,destination,priority,multiple; Near,C,,25; Far,C,2,"
    assert units_from(outcome(TWO, demand=ordering("split"), lanes=lanes)) == {"Near": 50, "Far": 50}
    found = outcome(
        TWO,
        products="product,shelf_life; P,30",
        inventory="site,product,policy; *,P,none",
        stock="site,product,quantity,expires; Near,P,25,3; Near,P,35,20; Far,P,70,20",
        demand=ordering("split", min_life=5),
    )
    assert units_from(found) == {"Near": 35, "Far": 65}


def test_a_part_is_due_within_the_hours_of_the_site_that_ships_it():
    sites = "site,kind,calendar; Near,warehouse,; Far,warehouse,day; C,customer,"
    found = kpis(TWO, sites=sites, calendars="calendar,start,end; day,06:00,09:00", demand=ordering("split"))
    assert_counts(found, fill_rate=1)


@pytest.mark.parametrize("rule", ["split", "most_stock"])
def test_a_shut_origin_has_nothing(rule):
    found = outcome(TWO, demand=ordering(rule, 50), disruptions="disruption,target,start,duration; fire,Far,0,9")
    assert units_from(found) == {"Near": 50, "Far": 0}


def test_most_stock_draws_both_down_evenly():
    found = outcome(TWO, settings="setting,value; horizon,10.5", demand=ordering("most_stock", 7))
    assert found.stocks.set_index("site").closing_on_hand.to_dict() == {"Near": 32, "Far": 28}


def test_equally_full_origins_go_by_priority_and_then_by_a_draw():
    even = "site,product,policy,initial; *,P,none,60"
    assert units_from(outcome(TWO, inventory=even, demand=ordering("most_stock", 9))) == {"Near": 9, "Far": 0}
    model = build(TWO, inventory=even, demand=ordering("most_stock", 1), lanes=TWO["lanes"].replace(",3,2", ",3,"))
    costs = scenarios.run(model, 200, workers=1).kpis.transport_cost
    assert abs(costs.mean() - 2) < 4 / 200**0.5


ON_THE_MAP = SHOP | {
    "settings": "setting,value; horizon,10.5",
    "sites": """site,kind,latitude,longitude; S,supplier,0,9; East,warehouse,0,3; West,warehouse,0,-2;
        C,customer,0,0; D,customer,0,2""",
    "lanes": "origin,destination,priority; S,kind=warehouse,; East,kind=customer,1; West,kind=customer,2",
    "inventory": "site,product,policy,cover; *,P,days_of_cover,2",
    "demand": "customer,product,quantity,sourcing; C,P,10,closest; D,P,1,closest",
}


def test_closest_goes_by_distance_whatever_the_priority_and_so_does_expected_demand():
    model = build(ON_THE_MAP)
    assert list(model.network.stocks.initial) == [2, 20]
    assert units_from(twin.Simulation(model).run()) == {"S": 110, "East": 10, "West": 100}
    by_road = "origin,destination,distance; S,kind=warehouse,; *,kind=customer,; S,kind=customer,999; West,C,500"
    assert units_from(outcome(ON_THE_MAP, lanes=by_road))["East"] == 110


def test_closest_takes_the_next_while_the_nearest_is_shut():
    found = outcome(ON_THE_MAP, disruptions="disruption,target,start,duration; fire,West,2.5,3")
    assert (units_from(found)["West"], units_from(found)["East"]) == (70, 40)


def test_equally_close_origins_take_whole_orders_in_turn():
    lanes = "origin,destination,distance; S,kind=warehouse,; kind=warehouse,kind=customer,70"
    events = twin.Simulation(build(ON_THE_MAP, lanes=lanes), trace=True).run().events
    orders = events.query("event == 'customer_order' and destination == 'C'")
    assert orders.groupby("origin", observed=True).quantity.agg(list).to_dict() == {"East": [10] * 5, "West": [10] * 5}


def test_closest_needs_distances():
    [fault] = faults(ON_THE_MAP, sites=ON_THE_MAP["sites"].replace("West,warehouse,0,-2", "West,warehouse,,"))
    assert "row 4" in fault and "closest" in fault and "'West' has no coordinates" in fault


IMPORTS = SHOP | {
    "settings": "setting,value; horizon,20.5",
    "sites": "site,kind; Home,supplier; Abroad,supplier; DC,warehouse; C,customer",
    "supply": "supplier,product,unit_cost; Home,P,10; Abroad,P,7",
    "lanes": "origin,destination,transit_time,unit_cost,priority,distance; Home,DC,1,,1,50; Abroad,DC,4,2,2,900; DC,C,,,,",
    "inventory": "site,product,policy,order_up_to,sourcing; DC,P,base_stock,100,cheapest",
    "demand": "customer,product,quantity; C,P,10",
}


@pytest.mark.parametrize(
    ("change", "from_abroad"),
    [
        ({}, 200),
        ({"duties": "origin,destination,rate; Abroad,DC,14%"}, 200),
        ({"duties": "origin,destination,rate; Abroad,DC,15%"}, 0),
        ({"supply": "supplier,product,unit_cost,yield; Home,P,10,; Abroad,P,7,0.8"}, 0),
        ({"sites": "site,kind,handling_cost; Home,supplier,; Abroad,supplier,1.5; DC,warehouse,; C,customer,"}, 0),
        ({"lanes": "origin,destination,shipment_cost; Home,DC,; Abroad,DC,29; DC,C,"}, 200),
        ({"lanes": "origin,destination,shipment_cost; Home,DC,; Abroad,DC,31; DC,C,"}, 0),
        # The orders of days 1 to 8 arrive before the duty, and those from day 14 on after it.
        ({"duties": "origin,destination,rate,first,last; Abroad,DC,50%,12.5,17.5"}, 150),
        ({"duties": "origin,destination,rate,first; Abroad,DC,50%,22.5"}, 180),
        ({"disruptions": "disruption,target,effect,factor,start,duration; dear,Abroad>DC,cost,2,5.5,3"}, 170),
        ({"disruptions": "disruption,target,effect,factor,start,duration; dear,Abroad,cost,2,5.5,4"}, 160),
        ({"disruptions": "disruption,target,start,duration; storm,Abroad>DC,5.5,6"}, 140),
    ],
)
def test_cheapest_goes_by_the_landed_cost_of_the_day(change, from_abroad):
    bought = units_from(outcome(IMPORTS, **change))
    assert (bought["Abroad"], bought["Home"]) == (from_abroad, 200 - from_abroad)


def test_stock_is_valued_at_the_cheapest_source():
    assert build(IMPORTS).network.products.value[0] == 7


@pytest.mark.parametrize(("freight", "from_stock"), [(0.9, 200), (1.1, 0)])
def test_a_customer_weighs_stock_at_its_value_against_a_suppliers_price(freight, from_stock):
    lanes = f"origin,destination,unit_cost; Abroad,DC,; DC,C,{freight}; Home,C,"
    found = outcome(IMPORTS, lanes=lanes, products="product,value; P,9", demand=ordering("cheapest", 10))
    assert units_from(found)["DC"] == from_stock


def test_a_customer_follows_a_change_of_duty():
    lanes = "origin,destination,unit_cost; Abroad,DC,; DC,C,; Home,C,"
    duties = "origin,destination,per_unit,first; DC,C,4,15.5"
    assert units_from(outcome(IMPORTS, lanes=lanes, duties=duties, demand=ordering("cheapest", 10)))["DC"] == 150


def test_dated_rows_change_the_rule():
    inventory = """site,product,policy,order_up_to,sourcing,first; DC,P,base_stock,100,cheapest,;
        DC,P,base_stock,100,closest,5.5; DC,P,base_stock,100,cheapest,8.5; DC,P,base_stock,100,priority,15.5"""
    assert units_from(outcome(IMPORTS, inventory=inventory))["Abroad"] == 50 + 70


def test_lateral_lanes_come_last_and_the_closest_of_them_first():
    found = outcome(
        ON_THE_MAP,
        sites=ON_THE_MAP["sites"] + "; Mid,warehouse,0,1",
        lanes="origin,destination,priority; S,kind=warehouse,; kind=warehouse,kind=warehouse,2; West,C,",
        inventory="site,product,policy,order_up_to,sourcing; *,P,base_stock,50,closest",
        demand="customer,product,quantity; C,P,10",
        disruptions="disruption,target,start,duration; flood,S>West,2.5,3",
    )
    assert found.lanes.query("lateral_units > 0")[["origin", "units"]].to_numpy().tolist() == [["Mid", 30]]
