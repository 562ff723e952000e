"""The rules of customers' orders, on cases that can be counted by hand."""

import numpy as np
import pytest
from support import PLANT, SHOP, assert_counts, assert_theory, build, faults, kpis, outcome

import scenarios
import twin

TWO_PRODUCTS = {"products": "product,price; A,2; B,4", "supply": "supplier,product; S,*"}
TWO_CUSTOMERS = {
    "sites": "site,kind; S,supplier; DC,warehouse; C,customer; D,customer",
    "lanes": "origin,destination,transit_time; S,DC,1; DC,*,",
}
LINES = "date,customer,product,quantity"
WEEKDAYS = {
    "sites": "site,kind,calendar; S,supplier,; DC,warehouse,open; C,customer,",
    "inventory": "site,product,policy,initial; DC,P,none,0",
    "orders": f"{LINES}; 5,C,P,10",
}


def stocked(**units):
    return "site,product,policy,initial; " + "; ".join(f"DC,{name},none,{count}" for name, count in units.items())


def arriving(*rows):
    return "destination,product,quantity,arrives; " + "; ".join(f"DC,{row}" for row in rows)


def shipments(base, **changes):
    events = twin.Simulation(build(base, **changes), trace=True).run().events
    shipped = events[(events.event == "shipped") & (events.site == "DC")]
    return sorted(zip(shipped.time, shipped.destination, shipped["product"], shipped.quantity, strict=True))


# Due dates.


@pytest.mark.parametrize(
    ("calendar", "last_chance"),
    [
        ("days; open,Mon-Fri", 8),
        ("days,start,end; open,Mon-Fri,06:00,18:00", 7.7),
        ("first,last,closed; open,,,; open,5,5,yes", 7),
    ],
)
def test_a_due_moment_in_closed_hours_moves_by_no_more_than_a_day_of_opening(calendar, last_chance):
    tables = WEEKDAYS | {"calendars": f"calendar,{calendar}"}
    assert kpis(SHOP, **tables, pipeline=arriving(f"P,10,{last_chance}")).fill_rate == 1
    assert kpis(SHOP, **tables, pipeline=arriving(f"P,10,{last_chance + 0.1}")).fill_rate == 0


def test_an_order_does_not_ship_before_its_earliest_and_holds_up_no_other():
    found = shipments(
        SHOP,
        **TWO_CUSTOMERS,
        inventory=stocked(P=10),
        demand="customer,product,quantity,due_in,earliest; C,P,0,6,2; D,P,0,0,",
        orders=f"{LINES}; 1,C,P,8; 2,D,P,5",
    )
    assert found == [(2, "D", "P", 5), (5, "C", "P", 5)]


# One moment.


@pytest.mark.parametrize(("first", "second", "revenue"), [(1, 2, 10), (2, 1, 30)])
def test_the_orders_of_one_moment_are_ranked_together(first, second, revenue):
    found = kpis(
        SHOP,
        **TWO_CUSTOMERS,
        inventory="site,product,policy,initial,allocation; DC,P,none,10,priority",
        demand=f"customer,product,quantity,price,priority; C,P,10,1,{first}; D,P,10,3,{second}",
    )
    assert found.revenue == revenue


def test_the_opening_backlog_is_ranked_together_or_else_goes_by_age():
    backlog = f"{LINES},due,price; 2027-01-01,C,P,10,15,1; 2027-01-02,C,P,10,2,3"
    for allocation, revenue in [("due_date", 30), ("first_come", 10)]:
        inventory = f"site,product,policy,initial,allocation; DC,P,none,10,{allocation}"
        assert_counts(kpis(SHOP, inventory=inventory, orders=backlog), revenue=revenue, orders=2)


def test_a_line_has_its_own_priority_and_price():
    found = kpis(
        SHOP,
        inventory="site,product,policy,initial,allocation; DC,P,none,15,priority",
        demand="customer,product,quantity,price,priority; C,P,0,2,5",
        orders=f"{LINES},order,priority,price; 1,C,P,10,usual,,; 1,C,P,10,rush,0,7",
    )
    assert_counts(found, revenue=10 * 7 + 5 * 2, otif=0.5)


@pytest.mark.parametrize("review_period", [0, 1])
@pytest.mark.parametrize(("priority", "sold"), [(0, 10), (2, 0)])
def test_a_site_and_a_customer_that_order_at_one_moment_are_ranked_together(review_period, priority, sold):
    found = outcome(
        SHOP,
        sites="site,kind; S,supplier; DC,warehouse; Store,warehouse; C,customer; D,customer",
        lanes="origin,destination,transit_time; DC,Store,1; DC,C,; Store,D,",
        inventory="site,product,policy,initial,order_up_to,review_period,allocation;"
        f"DC,P,none,10,,,priority; Store,P,base_stock,10,10,{review_period},",
        demand=f"customer,product,quantity,priority,price; C,P,0,{priority},1",
        orders=f"{LINES}; 1,C,P,10; 1,D,P,10",
    )
    assert found.kpis.revenue == sold


LOST_SALES = "customer,product,quantity,patience; C,P,10,0"
BEHIND_A_HUB = {
    "sites": "site,kind; S,supplier; Hub,warehouse; DC,warehouse; C,customer",
    "lanes": "origin,destination,transit_time; S,Hub,100; Hub,DC,; DC,C,",
    "inventory": "site,product,policy,initial,order_up_to; DC,P,on_demand,,; Hub,P,base_stock,25,25",
    "supply": "supplier,product,unit_cost; S,P,1",
}


def test_an_order_with_no_patience_is_served_by_supply_that_takes_no_time():
    assert_counts(kpis(SHOP, demand=LOST_SALES), fill_rate=1, on_hand=0)
    assert_counts(kpis(PLANT, demand=LOST_SALES, routings="line,product; L,P"), fill_rate=1, produced_units=190)


def test_what_such_supply_lacks_is_lost_and_never_reordered():
    assert_counts(kpis(SHOP, **BEHIND_A_HUB, demand=LOST_SALES), shipped_units=25, purchase_cost=25)


def test_such_supply_serves_nothing_while_its_way_is_shut():
    found = kpis(
        SHOP,
        demand=LOST_SALES,
        supply="supplier,product,unit_cost; S,P,1",
        disruptions="disruption,target,start,duration; cut,S>DC,4.5,5",
    )
    assert_counts(found, lost_units=50, purchase_cost=140, on_hand=0)


# No name matters.


def mean_of(kpi, model, replications=200):
    return scenarios.run(model, replications, workers=1).kpis[kpi]


def assert_even(values, low, high):
    """Half go each way, within four standard errors."""
    assert set(values.round(6)) == {low, high}
    assert abs((values.round(6) == high).mean() - 0.5) < 2 / len(values) ** 0.5


def test_like_customers_share_a_scarce_stock_from_day_to_day():
    model = build(
        SHOP,
        **TWO_CUSTOMERS,
        settings="setting,value; horizon,400.5",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,1",
        demand="customer,product,patience,price; C,P,0,0; D,P,0,1",
    )
    wins = mean_of("revenue", model)
    assert wins.mean() == pytest.approx(200, abs=4 * 10 / 200**0.5)
    assert wins.std() == pytest.approx(10, rel=0.2)


def test_an_order_keeps_its_draw():
    model = build(
        SHOP,
        **TWO_CUSTOMERS,
        inventory=stocked(P=0),
        pipeline=arriving(*(f"P,1,{day}" for day in range(2, 7))),
        orders=f"{LINES},price; 1,C,P,5,0; 1,D,P,5,1",
    )
    assert_even(mean_of("revenue", model), 0, 5)


TWO_STORES = {
    "sites": "site,kind; S,supplier; DC,warehouse; A,warehouse; B,warehouse; C,customer; D,customer",
    "orders": f"{LINES},price; 1,C,P,10,0; 1,D,P,10,1",
    "settings": "setting,value; horizon,2.5",
}
STORES = "site,product,policy,initial,sourcing; DC,P,none,10,; A,P,on_demand,,{0}; B,P,on_demand,,{0}"
TO_STORES = "origin,destination,transit_time,priority; DC,A,{0},; DC,B,{0},; A,C,,; B,D,,"
TWO_LINES = {**TWO_PRODUCTS, "inventory": stocked(A=10, B=10), "orders": f"{LINES},price; 1,C,A,10,0; 1,C,B,10,1"}
SHORT_RUN = "setting,value; horizon,1.5"
CONTESTS = {
    "stores": TWO_STORES | {"inventory": STORES.format(""), "lanes": TO_STORES.format(1)},
    "stores that choose": TWO_STORES
    | {"inventory": STORES.format("available"), "lanes": TO_STORES.format(1) + "; S,A,9,2; S,B,9,2"},
    "stores supplied at once": TWO_STORES
    | {"inventory": STORES.format(""), "lanes": TO_STORES.format(0), "demand": "customer,product,quantity,patience; *,P,0,0"},
    "a supplier's capacity": TWO_STORES
    | {
        "inventory": "site,product,policy; A,P,on_demand; B,P,on_demand",
        "lanes": "origin,destination; S,A; S,B; A,C; B,D",
        "supply": "supplier,product,capacity; S,P,10",
    },
    "customers that choose": TWO_STORES
    | {
        "inventory": stocked(P=10),
        "lanes": "origin,destination,priority; DC,C,1; DC,D,1; S,C,2; S,D,2",
        "supply": "supplier,product,lead_time; S,P,9",
        "demand": "customer,product,quantity,sourcing; *,P,0,available",
    },
    "throughput": TWO_LINES
    | {"settings": SHORT_RUN, "sites": "site,kind,throughput; S,supplier,; DC,warehouse,10; C,customer,"},
    "room on a vehicle": TWO_LINES
    | {
        "settings": SHORT_RUN,
        "fleets": "fleet,vehicles,capacity; van,1,10",
        "lanes": "origin,destination,fleet,transit_time; DC,C,van,1",
    },
    "a vehicle": TWO_STORES
    | {
        "inventory": stocked(P=20),
        "fleets": "fleet,vehicles; van,1",
        "lanes": "origin,destination,fleet,transit_time; DC,C,van,1; DC,D,van,1",
    },
    "like lanes": TWO_STORES
    | {
        "inventory": "site,product,policy,initial; A,P,none,10; B,P,none,0",
        "lanes": "origin,destination,multiple; A,D,10; B,D,10",
        "orders": f"{LINES},price; 1,D,P,10,1",
    },
}  # fmt: skip


@pytest.mark.parametrize("contest", CONTESTS)
def test_of_two_like_claims_each_wins_half_the_time(contest):
    assert_even(mean_of("revenue", build(SHOP, **CONTESTS[contest])), 0, 10)


def test_orders_that_lapse_together_are_lost_in_their_turns():
    """Whichever is first in the queue, the large one can't ship, and the small one can."""
    model = build(
        SHOP,
        sites=TWO_CUSTOMERS["sites"],
        lanes="origin,destination,partial; DC,*,no",
        inventory=stocked(P=5),
        demand="customer,product,quantity,patience; *,P,0,1",
        orders=f"{LINES}; 1,C,P,3; 1,D,P,9",
    )
    assert set(mean_of("shipped_units", model, 30)) == {3}


# Whole units and shares.

TWO_SUPPLIERS = {
    "sites": "site,kind; Far,supplier; Near,supplier; DC,warehouse; C,customer",
    "lanes": "origin,destination,share; Far,DC,70; Near,DC,30; DC,C,",
    "supply": "supplier,product; *,P",
}


def purchases(**changes):
    events = twin.Simulation(build(SHOP, **TWO_SUPPLIERS | changes), trace=True).run().events
    bought = events[events.event == "stock_order"]
    return bought.pivot_table("quantity", "time", "origin", "sum", fill_value=0, observed=True)


def test_whole_parts_round_down_and_the_rest_goes_to_the_lane_furthest_below():
    assert purchases(orders=f"{LINES}; 1,C,P,31").to_numpy().tolist() == [[22, 9]]
    in_bulk = purchases(orders=f"{LINES}; 1,C,P,31", products="product,whole; P,no")
    np.testing.assert_allclose(in_bulk, [[21.7, 9.3]])


@pytest.mark.parametrize(
    ("quantity", "terms", "size"), [(1, "0,", 1), (500, "500,", 500), (50, "0,10", 50), (3, "8,", 8)]
)
def test_orders_that_cannot_be_split_go_whole_and_keep_the_shares(quantity, terms, size):
    bought = purchases(
        settings="setting,value; horizon,200.5",
        demand=f"customer,product,quantity; C,P,{quantity}",
        supply=f"supplier,product,min_order,multiple; *,P,{terms}",
    )
    assert set(bought.to_numpy().ravel()) == {0, size}
    so_far = bought.cumsum()
    assert (so_far.Far - 0.7 * so_far.sum(axis=1)).abs().max() < size


def test_an_order_is_split_if_every_part_suits_as_it_is():
    bought = purchases(orders=f"{LINES}; 1,C,P,100", supply="supplier,product,min_order,multiple; *,P,30,10")
    assert bought.to_numpy().tolist() == [[70, 30]]


def test_yields_losses_and_scaled_demand_round_without_bias():
    model = build(
        SHOP,
        settings=SHORT_RUN,
        products="product,price; P,1; Q,1",
        supply="supplier,product,yield; S,Q,0.75",
        lanes="origin,destination; S,DC; DC,C",
        inventory="site,product,policy,initial; DC,P,none,5; DC,Q,plan,0",
        plan="product,start,quantity,origin,destination; Q,0,3,S,DC",
        demand="customer,product,quantity,profile; C,P,1,low; C,Q,9,",
        profiles="profile,when,factor; low,0,0.3",
        disruptions="disruption,target,product,effect,factor,start; fire,DC,P,stock,0.5,0.5",
    )
    assert_theory(model, destroyed_units=2.5, ordered_units=9.3, shipped_units=0.3 + 2.25)


def test_a_customers_order_is_raised_to_its_lanes_multiple():
    tables = {"lanes": "origin,destination,multiple; DC,C,6", "orders": f"{LINES}; 1,C,P,13"}
    assert_counts(kpis(SHOP, **tables, inventory=stocked(P=17)), ordered_units=18, shipped_units=12)


def test_a_whole_unit_that_is_larger_than_a_vehicle_travels_alone():
    found = shipments(
        SHOP,
        products="product,load; P,3",
        inventory=stocked(P=2),
        fleets="fleet,vehicles,capacity; van,1,2",
        lanes="origin,destination,fleet,transit_time; DC,C,van,1",
        orders=f"{LINES}; 1,C,P,2",
    )
    assert found == [(1, "C", "P", 1), (3, "C", "P", 1)]


# One order, and one shipment.


def test_the_lines_of_one_moment_are_one_order_unless_their_references_differ():
    listed = f"{LINES},order; 1,C,A,1,; 1,C,B,99,; 1,C,A,1,x; 1,C,B,1,y; 2,C,A,1,; 3,C,A,1,x"
    found = kpis(SHOP, **TWO_PRODUCTS, inventory=stocked(A=9, B=0), orders=listed)
    assert_counts(found, orders=4, order_lines=6, otif=2 / 4, line_fill_rate=4 / 6, wait=(2 + 0) / 2)


def test_otif_is_the_chance_that_every_line_is_filled():
    model = build(
        SHOP,
        settings="setting,value; horizon,700",
        products="product; A; B; E",
        supply="supplier,product,lead_time; S,*,0.5",
        inventory="site,product,policy,order_up_to; DC,*,base_stock,1",
        demand='customer,product,patience,quantity; C,*,0,"discrete(1: 0.8, 2: 0.2)"',
    )
    assert_theory(model, line_fill_rate=0.8, otif=0.8**3, orders=699, order_lines=3 * 699)


def test_what_leaves_together_is_one_shipment_whose_cost_goes_by_load():
    tables = {
        "products": "product,load; A,1; B,2",
        "lanes": 'origin,destination,shipment_cost,transit_time; DC,C,90,"uniform(1, 9)"',
        "inventory": stocked(A=0, B=10),
        # The backlog of A leaves when its goods come in, before B is ordered.
        "pipeline": arriving("A,10,2"),
        "orders": f"{LINES}; 1,C,A,10; 2,C,B,10",
    }
    found = twin.Simulation(build(SHOP, **tables, supply=""), trace=True, daily_by="product").run()
    shipped = found.events[found.events.event == "shipped"]
    assert shipped.shipment.nunique() == shipped.arrives.nunique() == found.lanes.shipments.sum() == 1
    assert found.days.groupby("product", observed=True).transport_cost.sum().tolist() == pytest.approx([30, 60])
    fleet = {"lanes": "origin,destination,shipment_cost,fleet; DC,C,90,van", "supply": ""}
    for capacity, cost in [(30, 90), (20, 180)]:
        found = kpis(SHOP, **tables | fleet, fleets=f"fleet,vehicles,capacity; van,9,{capacity}")
        assert_counts(found, transport_cost=cost)


def test_two_rows_of_a_lane_are_two_shipments():
    lanes = "origin,destination,product,shipment_cost; DC,C,A,5; DC,C,B,7"
    assert_counts(kpis(SHOP, **TWO_LINES, lanes=lanes), transport_cost=12)


def test_references_and_orders_reach_every_row_of_the_trace():
    listed = f"{LINES},order; 1,C,A,1,SO-1; 1,C,B,5,SO-1; 2,C,A,1,"
    model = build(SHOP, **TWO_PRODUCTS, inventory=stocked(A=9, B=2), orders=listed)
    events = twin.Simulation(model, trace=True).run().events
    named = events[events.reference == "SO-1"]
    assert sorted(named.event) == ["customer_order", "customer_order", "missed_due", "shipped", "shipped"]
    assert (named.customer_order.nunique(), named.order.nunique(), events.customer_order.nunique()) == (1, 2, 2)


# Fines and complete orders.

ONE_LATE_LINE = TWO_PRODUCTS | {
    "lanes": "origin,destination,shipment_cost; DC,*,50",
    "inventory": stocked(A=10, B=0),
    "pipeline": arriving("B,5,4"),
    "orders": f"{LINES}; 1,C,A,10; 1,C,B,5",
}


def terms(**cells):
    return f"customer,product,quantity,{','.join(cells)}; C,*,0,{','.join(map(str, cells.values()))}"


def test_an_order_that_misses_is_fined_once_on_its_whole_value():
    found = outcome(SHOP, **ONE_LATE_LINE, demand=terms(fine=7, fine_share=0.05))
    assert_counts(found.kpis, shortage_cost=7 + 0.05 * 40, otif=0, transport_cost=100)
    assert found.days.shortage_cost[1] == pytest.approx(9)
    assert kpis(SHOP, **ONE_LATE_LINE, demand=terms(fine=7, due_in=3)).shortage_cost == 0


@pytest.mark.parametrize(("transit", "fine"), [(2, 0), (2.5, 7), (99, 7)])
def test_a_late_delivery_is_fined_even_if_the_run_ends_first(transit, fine):
    tables = ONE_LATE_LINE | {"lanes": f"origin,destination,transit_time; DC,C,{transit}"}
    assert_counts(kpis(SHOP, **tables, demand=terms(fine=7, deliver_in=5)), shortage_cost=fine, otif=fine == 0)


@pytest.mark.parametrize(("due", "in_stock", "otif"), [(10, 9, 1), (10, 10, 1), (10, 10.5, 0), (4, 3, 1), (4, 3.5, 0)])
def test_an_order_booked_beyond_its_terms_deadline_has_their_time_for_the_way(due, in_stock, otif):
    found = kpis(
        SHOP,
        lanes="origin,destination,transit_time; DC,C,1",
        inventory=stocked(P=0),
        pipeline=arriving(f"P,1,{in_stock}"),
        demand=terms(due_in=2, deliver_in=3),
        orders=f"{LINES},due; 1,C,P,1,{due}",
    )
    assert found.otif == otif


def test_a_complete_order_leaves_as_one_and_blames_the_line_that_held_it():
    found = outcome(SHOP, **ONE_LATE_LINE, demand=terms(ship_complete="yes"))
    assert_counts(found.kpis, fill_rate=0, transport_cost=50, wait=3)
    assert found.shortages.groupby("product", observed=True).units.sum().to_dict() == {"B": 15}


def test_a_complete_order_reserves_nothing_and_holds_up_no_other():
    tables = ONE_LATE_LINE | {
        "sites": TWO_CUSTOMERS["sites"],
        "orders": f"{LINES}; 1,C,A,10; 1,C,B,5; 2,D,A,4; 5,D,B,1",
        "pipeline": arriving("B,6,4", "A,4,6"),
    }
    found = shipments(SHOP, **tables, demand=terms(ship_complete="yes"))
    assert found == [(2, "D", "A", 4), (5, "D", "B", 1), (6, "C", "A", 10), (6, "C", "B", 5)]


@pytest.mark.parametrize("contested", "AB")
def test_a_complete_order_keeps_its_turn_at_every_stock(contested):
    tables = ONE_LATE_LINE | {
        "sites": TWO_CUSTOMERS["sites"],
        "inventory": stocked(A=0, B=0),
        "pipeline": arriving("A,5,4", "B,5,4"),
        "demand": terms(ship_complete="yes"),
    }
    for other_date, served in [(0.5, {"D"}), (2, {"C"})]:
        listed = f"{LINES}; 1,C,A,5; 1,C,B,5; {other_date},D,{contested},5"
        assert {customer for _, customer, _, _ in shipments(SHOP, **tables | {"orders": listed})} == served


@pytest.mark.parametrize("patience", [0, 1])
def test_a_complete_order_is_lost_whole(patience):
    found = kpis(SHOP, **ONE_LATE_LINE, demand=terms(ship_complete="yes", patience=patience))
    assert_counts(found, lost_units=15, shipped_units=0, backlog=15 * patience / 20)


def test_two_lines_of_one_product_must_both_be_there():
    tables = ONE_LATE_LINE | {"orders": f"{LINES}; 1,C,A,6; 1,C,A,7", "pipeline": arriving("A,3,4")}
    assert shipments(SHOP, **tables, demand=terms(ship_complete="yes")) == [(4, "C", "A", 6), (4, "C", "A", 7)]


def test_a_complete_order_waits_for_a_day_with_throughput_for_all_of_it():
    tables = ONE_LATE_LINE | {
        "sites": "site,kind,throughput; S,supplier,; DC,warehouse,20; C,customer,; D,customer,",
        "inventory": stocked(A=20, B=5),
        "orders": f"{LINES}; 1,D,A,8; 1.5,C,A,10; 1.5,C,B,5",
    }
    found = shipments(SHOP, **tables, demand=terms(ship_complete="yes"))
    assert found == [(1, "D", "A", 8), (2, "C", "A", 10), (2, "C", "B", 5)]


# Fair shares and shelf life.


def shares(stock, wanted, priorities=(1, 1, 1), **changes):
    rows = [f"1,{name},P,{units},{priority}" for name, units, priority in zip("CDE", wanted, priorities, strict=True)]
    tables = {
        "sites": "site,kind; S,supplier; DC,warehouse; C,customer; D,customer; E,customer",
        "lanes": "origin,destination; DC,*",
        "inventory": f"site,product,policy,initial,allocation; DC,P,none,{stock},fair_share",
        "orders": f"{LINES},priority; " + "; ".join(rows),
    }
    found = shipments(SHOP, **tables | changes)
    return [sum(units for _, customer, _, units in found if customer == name) for name in "CDE"]


def test_the_best_priority_shares_first_and_then_the_next():
    assert shares(80, (60, 40, 20), (2, 2, 1)) == [36, 24, 20]
    assert shares(15, (60, 40, 20), (1, 2, 1), products="product,whole; P,no") == pytest.approx([11.25, 0, 3.75])


def test_a_sliver_is_not_cut_finer():
    loose = {"products": "product,whole; P,no"}
    assert shares(0.03, (60, 40, 20), (1, 1, 1), **loose) == pytest.approx([0.03, 0, 0])
    assert shares(0.6, (60, 40, 20), (1, 1, 1), **loose) == pytest.approx([0.3, 0.2, 0.1])


def test_the_units_that_rounding_leaves_go_to_the_largest_remainders():
    # The exact shares are 4.7, 3.4 and 1.9.
    assert shares(10, (47, 34, 19)) == [5, 3, 2]
    assert shares(70, (60, 30, 10), lanes="origin,destination,multiple; DC,*,10") == [40, 20, 10]


def test_a_later_receipt_is_shared_by_what_each_still_lacks():
    listed = f"{LINES}; 1,C,P,30; 2,D,P,10; 3,E,P,20"
    assert shares(20, (0, 0, 0), orders=listed, pipeline=arriving("P,20,4")) == [25, 5, 10]


def test_a_customer_takes_only_lots_with_enough_life_and_leaves_the_rest_to_others():
    found = shipments(
        SHOP,
        **TWO_CUSTOMERS,
        products="product,shelf_life; P,10",
        inventory="site,product,policy,initial; DC,P,plan,10",
        plan="product,start,quantity,origin,destination; P,7,6,S,DC",
        demand="customer,product,quantity,min_life; C,P,0,5",
        orders=f"{LINES}; 5,C,P,1; 6,C,P,8; 7,D,P,2; 9,D,P,7",
    )
    assert found == [(5, "C", "P", 1), (7, "D", "P", 2), (8, "C", "P", 6), (9, "D", "P", 7)]


def test_goods_that_grow_too_old_on_the_dock_stay():
    found = kpis(
        SHOP,
        products="product,shelf_life; P,10",
        inventory=stocked(P=10),
        calendars="calendar,days; ferry,Sun",
        lanes="origin,destination,calendar; DC,C,ferry",
        demand="customer,product,quantity,min_life; C,P,0,5",
        orders=f"{LINES}; 1,C,P,4",
    )
    assert_counts(found, shipped_units=0, expired_units=10)


def causes(base, **changes):
    return outcome(base, **changes).shortages.groupby("cause", observed=True).units.sum().to_dict()


def test_stock_that_is_too_old_for_its_customer_is_blamed_on_expiry():
    tables = {"products": "product,shelf_life; P,10", "inventory": stocked(P=10), "orders": f"{LINES}; 6,C,P,4"}
    assert causes(SHOP, **tables, demand=terms(min_life=5)) == {"expiry": 4}


@pytest.mark.parametrize("shut", ["Far", "Near"])
def test_the_queue_at_a_supplier_that_stands_in_is_blamed_on_the_disruption(shut):
    found = causes(
        SHOP,
        sites=TWO_SUPPLIERS["sites"],
        lanes="origin,destination; Far,DC; Near,DC; DC,C",
        supply="supplier,product,capacity; *,P,6",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,20",
        demand="customer,product,quantity; C,P,10",
        disruptions=f"disruption,target,start; fire,{shut},2",
    )
    assert max(found, key=found.get) == "disruption" and "supplier" not in found


def test_a_purchase_that_has_not_shipped_is_fresh_when_it_does():
    found = kpis(
        SHOP,
        products="product,shelf_life; P,5",
        inventory=stocked(P=0),
        pipeline="origin,destination,product,quantity,arrives; S,DC,P,10,8",
        orders=f"{LINES}; 12,C,P,4",
    )
    assert_counts(found, shipped_units=4, expired_units=6)


# Slips.


@pytest.mark.parametrize(
    ("tables", "remedy"),
    [
        ({"demand": terms(min_life="75%")}, "in days"),
        ({"demand": terms(fine="3%")}, "under fine_share"),
        ({"demand": terms(fine_share=3)}, "add a % sign"),
        (TWO_SUPPLIERS | {"lanes": "origin,destination,share; Far,DC,70%; Near,DC,30; DC,C,"}, "Add a % sign"),
    ],
)
def test_a_percentage_in_the_wrong_place_is_a_fault(tables, remedy):
    (fault,) = faults(SHOP, **tables)
    assert remedy in fault


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ({"stock": "site,product,quantity,expires; DC,P,5,2026-01-10"}, "has expired by the start"),
        ({"stock": "site,product,quantity,expires; DC,P,5,2028-01-10"}, "longer than its shelf_life"),
        ({"orders": f"{LINES}; 2026-12-01,C,P,5"}, "patience has run out"),
    ],
)
def test_what_is_over_or_too_far_off_at_the_start_is_warned_of(tables, problem):
    model = build(SHOP, **tables, products="product,shelf_life; P,21", demand=terms(patience=3))
    assert any(problem in str(warning) for warning in model.warnings)


# Time in proportion.


def events_and_steps(**changes):
    """The kernel counts its steps, which are the work that events set off."""
    simulation = twin.Simulation(build(SHOP, **changes))
    return simulation.run().event_count, simulation._engine.clock["steps"]


def test_an_expiry_looks_only_at_the_orders_of_its_own_stock():
    events, steps = events_and_steps(
        settings="setting,value; horizon,100",
        products="product,shelf_life; " + "; ".join(f"P{number},3" for number in range(100)),
        supply="supplier,product,lead_time; S,*,2",
        calendars="calendar,days; mondays,Mon",
        lanes="origin,destination,calendar; S,DC,; DC,C,mondays",
        inventory="site,product,policy,order_up_to; DC,*,base_stock,10",
        demand="customer,product,interval; C,*,exponential(0.3)",
    )
    assert steps < 50 * events


@pytest.mark.parametrize(("backup", "target"), [("", "S"), ("; T,DC,2", "S>DC")])
def test_an_outage_looks_only_at_the_orders_that_it_can_move(backup, target):
    events, steps = events_and_steps(
        settings="setting,value; horizon,36500",
        sites="site,kind; S,supplier; T,supplier; DC,warehouse; C,customer",
        supply="supplier,product,lead_time,capacity; *,P,2,5",
        lanes="origin,destination,priority; S,DC,; DC,C," + backup,
        demand="customer,product,quantity; C,P,10",
        disruptions=f"disruption,target,every,duration; out,{target},3,1",
    )
    assert steps < 50 * events
