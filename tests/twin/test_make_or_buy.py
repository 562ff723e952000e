"""A site's routings rank with its lanes."""

import pytest
from support import assert_counts, build, faults, orders, outcome

import optimizer
import scenarios
import twin

WORKS = {
    "settings": "setting,value; horizon,30",
    "sites": "site,kind; F,factory; C,customer; S,supplier",
    "products": "product,price; P,9",
    "supply": "supplier,product,unit_cost; S,P,3",
    "lanes": "origin,destination; F,C; S,F",
    "inventory": "site,product,policy; F,*,on_demand",
    "lines": "line,site; L,F",
    "routings": "line,product,unit_time,unit_cost; L,P,0.05,1",
    "demand": "customer,product,interval,quantity; C,P,1,10",
}
WITH_MATERIAL = {
    "products": "product,price; P,9; M,",
    "supply": "supplier,product,unit_cost; S,P,3; S,M,0",
    "bom": "product,component,quantity; P,M,2",
}
TWO_LINES = {"lines": "line,site; L,F; K,F"}


def outage(target="L", start=10.75, duration=10, product=""):
    return f"disruption,target,start,duration,product; repair,{target},{start},{duration},{product}"


def made_and_bought(**changes):
    found = outcome(WORKS, **changes).kpis
    return found.produced_units, found.purchase_cost / 3


def shared(lines, lane, **cells):
    columns = ",".join(["line,product,unit_time,unit_cost,priority,share", *cells])
    return {
        "routings": f"{columns}; " + ",".join(map(str, ["L,P,0.05,1,1", lines, *cells.values()])),
        "lanes": f"origin,destination,share; F,C,; S,F,{lane}",
    }


def traced(**changes):
    return twin.Simulation(build(WORKS, **changes), trace=True).run()


def test_a_site_makes_first_buys_while_its_line_is_shut_and_can_share():
    assert not build(WORKS).warnings
    assert made_and_bought() == (290, 0)
    assert made_and_bought(disruptions=outage()) == (190, 100)
    assert made_and_bought(**shared(1, 1)) == (145, 145)


@pytest.mark.parametrize(("lines", "lane", "made"), [("", "", 145), ("70%", "30%", 203), (0, 1, 0), (1, 0, 290)])
def test_each_side_gets_its_share(lines, lane, made):
    assert made_and_bought(**shared(lines, lane)) == (made, 290 - made)


def test_whole_parts_come_to_their_shares_over_the_run():
    assert made_and_bought(**shared(1, 2), demand="customer,product,quantity,last; C,P,1,27") == (9, 18)


@pytest.mark.parametrize("limit", [{"min_batch": 10}, {"multiple": 10}])
def test_an_order_whose_part_would_be_raised_goes_whole_to_one_side(limit):
    found = traced(**shared(7, 3, **limit), demand="customer,product,quantity,last; C,P,10,20")
    assert set(found.events.query("event in ('production_order', 'stock_order')").quantity) == {10}
    assert_counts(found.kpis, produced_units=140, purchase_cost=180)


def test_lines_of_equal_priority_are_one_source():
    routings = "line,product,unit_time,priority,share; L,P,0.05,1,1; K,P,0.05,1,1"
    changes = shared(1, 1) | TWO_LINES | {"routings": routings}
    assert made_and_bought(**changes) == (145, 145)
    assert made_and_bought(**changes, disruptions=outage()) == (145, 145)


def test_a_backup_line_goes_before_or_after_the_lane_by_its_priority():
    for priority, by_backup in ((0.5, 100), (2, 0)):
        routings = f"line,product,unit_time,priority; L,P,0.05,; K,P,0.05,{priority}"
        found = outcome(WORKS, **TWO_LINES, routings=routings, disruptions=outage())
        assert found.lines.set_index("line").produced_units.to_dict() == {"K": by_backup, "L": 190}
        assert found.kpis.purchase_cost == 3 * (100 - by_backup)


def test_a_site_that_buys_first_makes_while_its_supplier_is_shut():
    routings = "line,product,unit_time,priority; L,P,0.05,2"
    assert made_and_bought(routings=routings) == (0, 290)
    assert made_and_bought(routings=routings, disruptions=outage("S")) == (100, 190)
    # The orders of days 9 and 10 are in work when the supplier shuts, and those from day 28 at the end.
    supply = "supplier,product,unit_cost,lead_time; S,P,3,2"
    assert made_and_bought(routings=routings, supply=supply, disruptions=outage("S")) == (120, 150)


@pytest.mark.parametrize(
    "changes",
    [
        {"disruptions": outage(product="P")},
        {"disruptions": outage("hands"), "lines": "line,site,crew; L,F,hands", "crews": "crew,size; hands,1"},
    ],
)
def test_any_disruption_that_stops_the_line_reroutes(changes):
    assert made_and_bought(**changes) == (190, 100)


@pytest.mark.parametrize(
    "changes",
    [
        {"disruptions": outage("F")},
        {"disruptions": outage("F", product="P")},
        {"disruptions": "disruption,target,start,duration,factor; slow,L,10,10,0.1"},
        {"lines": "line,site,time_between_failures,repair_time; L,F,2,5"},
        {"lines": "line,site,calendar; L,F,week", "calendars": "calendar,days; week,Mon-Thu"},
    ],
)
def test_a_shut_site_a_slow_line_repairs_and_closed_hours_never_reroute(changes):
    assert made_and_bought(**changes)[1] == 0


def test_waiting_jobs_move_and_free_their_components_while_a_running_one_stays():
    simulation = twin.Simulation(
        build(
            WORKS | WITH_MATERIAL,
            inventory="site,product,policy,initial; F,P,on_demand,; F,M,none,100",
            routings="line,product,unit_time,max_batch; L,P,0.1,10",
            demand="",
            orders=orders((1, "P", 30)),
            disruptions=outage(start=1.5),
        ),
        trace=True,
    )
    found = simulation.run()
    assert_counts(found.kpis, produced_units=10, purchase_cost=60, shipped_units=30)
    assert simulation.stock("F", "M").position == 80
    moves = found.events.query("event in ('withdrawn', 'rerouted')")
    assert list(zip(moves.time, moves.quantity, strict=True)) == [(1.5, 20), (1.5, 20)]
    assert twin.flow_times(found.events).query("kind == 'production'").days.tolist() == [11]


@pytest.mark.parametrize(("line_back", "supplier_back", "made"), [(8, 12, 10), (12, 8, 0)])
@pytest.mark.parametrize("priority", [0, 2])
def test_with_all_sources_shut_an_order_goes_to_the_first_that_opens(priority, line_back, supplier_back, made):
    found = traced(
        routings=f"line,product,priority; L,P,{priority}",
        demand="",
        orders=orders((5, "P", 10)),
        disruptions=f"disruption,target,start,duration; a,L,0,{line_back}; b,S,0,{supplier_back}",
    )
    assert (found.kpis.produced_units, found.kpis.wait) == (made, 3)


def test_jobs_move_when_their_site_opens_and_their_line_does_not():
    disruptions = "disruption,target,start,duration; a,F,0,8; b,L,0,20"
    found = outcome(WORKS, demand="", orders=orders((5, "P", 10)), disruptions=disruptions)
    assert_counts(found.kpis, purchase_cost=30, wait=3)


def test_a_planned_job_stays_with_its_line():
    plan = "product,start,quantity,line; P,12,10,L"
    inventory = "site,product,policy; F,P,plan"
    assert made_and_bought(plan=plan, inventory=inventory, disruptions=outage()) == (10, 0)


@pytest.mark.parametrize(("machines", "max_queue", "made"), [(1, 0, 20), (1, 3.9, 20), (1, 4, 30), (2, 2, 40)])
def test_orders_are_bought_while_more_than_max_queue_waits(machines, max_queue, made):
    # Each job takes four days. Those that are running don't wait.
    assert made_and_bought(
        lines=f"line,site,machines; L,F,{machines}",
        routings=f"line,product,unit_time,max_queue; L,P,0.4,{max_queue}",
        demand="customer,product,interval,quantity,last; C,P,0.5,10,3",
    ) == (made, 60 - made)


def test_the_work_of_other_products_fills_the_queue():
    assert made_and_bought(
        products="product; P; Q",
        routings="line,product,unit_time,max_batch,max_queue; L,P,0.1,,2; L,Q,1,1,",
        demand="",
        orders=orders((0, "Q", 9), (5.5, "P", 7), (6.5, "P", 10)),
    ) == (9 + 10, 7)


def test_what_max_output_leaves_is_bought():
    made, bought = made_and_bought(
        sites="site,kind,max_output; F,factory,5; C,customer,; S,supplier,",
        routings="line,product,max_queue; L,P,0",
        demand="customer,product,quantity,first; C,P,10,0",
    )
    # From day 2 on, every other order finds five units that wait for the next day.
    assert (made, bought) == (30 * 5, 14 * 10)


def test_a_ceiling_holds_when_a_job_moves_to_a_lane_with_a_multiple():
    simulation = twin.Simulation(
        build(
            WORKS,
            inventory="site,product,policy,order_up_to,max_stock,initial; F,P,base_stock,30,30,0",
            supply="supplier,product,multiple; S,P,8",
            routings="line,product,unit_time,max_batch; L,P,1,10",
            demand="",
            disruptions=outage(start=1, duration=50),
        )
    )
    simulation.run()
    assert (simulation.stock("F", "P").on_hand, simulation.stock("F", "P").position) == (16, 26)


def test_an_order_that_cannot_wait_is_served_by_whichever_source_takes_no_time():
    found = outcome(WORKS, demand="customer,product,quantity,patience; C,P,10,0", disruptions=outage())
    assert_counts(found.kpis, shipped_units=100, lost_units=190, produced_units=0)


@pytest.mark.parametrize(
    ("cause", "changes"),
    [
        ("disruption", {"disruptions": outage()}),
        ("line_capacity", {"routings": "line,product,unit_time,max_queue; L,P,0.15,0"}),
    ],
)
def test_the_time_that_buying_adds_is_blamed_on_what_passed_the_line_over(cause, changes):
    found = outcome(
        WORKS | {"supply": "supplier,product,lead_time; S,P,9"},
        inventory="site,product,policy,order_up_to; F,P,base_stock,30",
        **changes,
    ).shortages
    assert found.query("cause == @cause and line == 'L'").units.sum() > 0.9 * found.units.sum() > 0


def test_expected_demand_and_value_follow_the_shares():
    model = build(
        WORKS | WITH_MATERIAL | shared(1, 3),
        sites="site,kind; F,factory; C,customer; S,supplier; DC,warehouse",
        lanes="origin,destination,product,share; F,C,,; DC,F,P,3; S,F,M,; S,DC,,",
        inventory="site,product,policy; *,*,on_demand",
    )
    simulation = twin.Simulation(model)
    assert simulation.stock("F", "M").daily_demand == 2.5 * 2
    assert simulation.stock("DC", "P").daily_demand == 7.5
    assert build(WORKS | shared(1, 3)).network.products.value == [0.25 * 1 + 0.75 * 3]
    assert build(WORKS).network.products.value == [1]


def test_the_modes_of_a_lane_count_as_one_source_and_the_cheapest_carries_the_goods():
    found = outcome(
        WORKS,
        routings="line,product,priority; L,P,1",
        lanes="origin,destination,mode,unit_cost; F,C,,; S,F,air,5; S,F,sea,1",
    )
    assert_counts(found.kpis, produced_units=145, purchase_cost=3 * 145, transport_cost=145)


def test_sourcing_picks_among_the_lanes_for_what_is_bought():
    found = outcome(
        WORKS,
        sites=WORKS["sites"] + "; T,supplier",
        supply="supplier,product,unit_cost; S,P,3; T,P,2",
        lanes="origin,destination,priority; F,C,; S,F,1; T,F,2",
        inventory="site,product,policy,sourcing; F,P,on_demand,cheapest",
        disruptions=outage(),
    )
    assert_counts(found.kpis, produced_units=190, purchase_cost=2 * 100)


STEPS = WITH_MATERIAL | TWO_LINES | {"routings": "line,product,step,unit_time; L,P,1,0.02; K,P,2,0.02"}


@pytest.mark.parametrize("line", "LK")
def test_a_site_buys_while_any_step_is_shut(line):
    assert made_and_bought(**STEPS, disruptions=outage(line)) == (190, 100)


@pytest.mark.parametrize(("line", "processed"), [("L", 10), ("K", 20)])
def test_an_order_in_steps_is_given_up_as_far_as_it_has_not_begun(line, processed):
    # At 2.5 the first step has ended one batch if it takes a day; and has begun one if it takes two.
    unit_time = {"L": 0.2, "K": 0.1}[line]
    routings = f"line,product,step,unit_time,max_batch; L,P,1,{unit_time},10; K,P,2,0.1,10"
    simulation = twin.Simulation(
        build(
            WORKS | STEPS,
            routings=routings,
            inventory="site,product,policy,initial; F,P,on_demand,; F,M,none,100",
            demand="",
            orders=orders((1, "P", 10), (1.1, "P", 10), (1.2, "P", 10), (1.3, "P", 10)),
            disruptions=outage(line, start=2.5),
        )
    )
    found = simulation.run()
    assert_counts(found.kpis, produced_units=10, purchase_cost=90, shipped_units=40)
    assert found.lines.set_index("line").processed_units["L"] == processed
    assert simulation.stock("F", "M").position == 100 - 2 * processed


def test_a_step_has_backup_lines_of_its_own():
    routings = "line,product,step,unit_time,priority; L,P,1,0.02,; J,P,1,0.02,0.5; K,P,2,0.02,"
    found = outcome(WORKS | STEPS, lines="line,site; L,F; K,F; J,F", routings=routings, disruptions=outage())
    assert found.lines.set_index("line").processed_units.to_dict() == {"J": 100, "K": 290, "L": 190}


PLANTS = {
    "sites": "site,kind; F,factory; G,factory; C,customer",
    "supply": "",
    "lanes": "origin,destination; F,C; F,G; G,F",
    "lines": "line,site; L,F; K,G",
    "routings": "line,product,unit_time; L,P,0.05; K,P,0.05",
    "inventory": "site,product,policy,order_up_to; F,P,on_demand,; G,P,base_stock,15",
}


def test_two_plants_back_each_other_up():
    for disruptions, lent in (("", 0), (outage(), 100)):
        found = outcome(WORKS | PLANTS, disruptions=disruptions)
        assert found.lines.set_index("line").produced_units.to_dict() == {"K": lent, "L": 290 - lent}


def test_waiting_jobs_borrow_and_nothing_goes_round_when_both_plants_are_shut():
    found = outcome(
        WORKS | PLANTS,
        inventory="site,product,policy,order_up_to; *,P,base_stock,15",
        disruptions="disruption,target,start; a,L,10.75; b,K,10.75",
    )
    assert_counts(found.kpis, produced_units=100, shipped_units=130)
    assert found.lanes.query("destination != 'C'").units.sum() == 15


@pytest.mark.parametrize(
    ("changes", "place", "words"),
    [
        (shared("", 1), "routings, row 2", "lanes of this priority have a share"),
        (shared(1, ""), "lanes, row 3", "routings of this priority have a share"),
        (shared(0, 0), "routings, row 2", "share of 0"),
        (shared("70%", 30), "lanes, row 3", "percentage"),
        (
            shared(1, 1) | TWO_LINES | {"routings": "line,product,priority,share; L,P,1,1; K,P,1,2"},
            "routings, row 2",
            "one source",
        ),
        ({"routings": "line,product,priority; L,P,first"}, "routings, row 2", "priority"),
        ({"routings": "line,product,max_queue; L,P,-1"}, "routings, row 2", "max_queue"),
    ],
)
def test_bad_input_is_a_fault_at_its_row(changes, place, words):
    (fault,) = faults(WORKS, **changes)
    assert place in fault and words in fault


@pytest.mark.parametrize("column", ["share", "max_queue"])
def test_a_cell_with_nothing_to_choose_gets_a_warning(column):
    (warning,) = build(
        WORKS, supply="", lanes="origin,destination; F,C", routings=f"line,product,{column}; L,P,1"
    ).warnings
    assert f"routings, row 2, column {column}" in str(warning)


def test_a_stress_test_names_a_supplier_without_limit_that_carries_an_outage():
    found = scenarios.stress(build(WORKS), duration=5, shut="lines", replications=2)
    assert found.stress.unlimited_backups.tolist() == ["S"]


def test_the_planner_buys_what_its_line_has_no_time_for_and_says_how_it_chooses():
    model = build(
        WORKS,
        routings="line,product,unit_time,unit_cost; L,P,0.2,1",
        demand="customer,product,quantity,first,patience; C,P,10,0,0",
    )
    plan = optimizer.plan(model, 5)
    assert (plan.costs["production_cost"], plan.costs["purchase_cost"]) == pytest.approx((150, 450))
    assert any("by cost and capacity" in warning for warning in plan.warnings)
