"""The rules by which an order picks its lanes, against counts by hand."""

import pytest
from support import SHOP, assert_counts, build, kpis, outcome

import scenarios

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
