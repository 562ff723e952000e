"""Plans keep to the limits of lanes and sites, and runs tell where they don't."""

import random

import numpy as np
import pytest
from support import PLANT, SHOP, build, faults, frames, orders

import optimizer
import scenarios
import twin


def weekly(product, *units):
    return [(7 * week + 6.99, product, each) for week, each in enumerate(units) if each]


TERMS = {
    "settings": "setting,value; horizon,28",
    "products": "product,price; P,10; Q,10",
    "orders": orders(*weekly("P", 100, 100, 100, 100)),
    "demand": "customer,product,quantity,patience,lost_cost; C,*,0,0,5",
}
MAKING = PLANT | TERMS
MAKING["inventory"] = "site,product,policy,holding_cost; F,*,plan,0.01"
MAKING["routings"] = "line,product,unit_time,unit_cost; L,*,0.001,1"
BUYING = SHOP | TERMS
BUYING["sites"] = "site,kind; S,supplier; T,supplier; DC,warehouse; C,customer"
BUYING["supply"] = "supplier,product,unit_cost; S,*,1; T,*,2"
BUYING["inventory"] = "site,product,policy,holding_cost; DC,*,plan,0.01"


def lanes(cheap=",", dear=",", outbound=","):
    return f"origin,destination,min_flow,max_flow; S,DC,{cheap}; T,DC,{dear}; DC,C,{outbound}"


def factory(cells):
    return f"site,kind,min_output,max_output; F,factory,{cells}; C,customer,,"


def planned(base, **changes):
    return optimizer.plan(build(base, **changes), 7)


def by_week(plan, query="quantity > 0"):
    rows = plan.rows.query(query)
    return np.bincount(np.round(rows.counted_by / 7).astype(int) - 1, rows.good_units, 4).tolist()


def run_warnings(model):
    return scenarios.run(model, replications=2, workers=1).manifest["warnings"]


def test_what_the_cheap_lane_cannot_carry_takes_the_dear_one():
    plan = planned(BUYING, lanes=lanes(cheap=",10"))
    assert by_week(plan, "origin == 'S'") == [70] * 4
    assert by_week(plan, "origin == 'T'") == [30] * 4
    assert plan.costs["purchase_cost"] == pytest.approx(4 * (70 + 2 * 30))
    assert plan.warnings == run_warnings(plan.problem.model.edited(*plan.edits)) == []


def test_a_minimum_is_bought_even_beyond_demand_and_at_a_loss():
    dear = "origin,destination,min_flow,shipment_cost; S,DC,,; T,DC,20,5000; DC,C,,"
    plan = planned(BUYING, lanes=dear)
    assert by_week(plan, "origin == 'T'") == [140] * 4
    assert by_week(plan, "origin == 'S'") == [0] * 4
    assert plan.warnings == []


def test_a_limit_covers_the_products_of_its_row_together():
    both = orders(*weekly("P", 60, 60, 60, 60), *weekly("Q", 60, 60, 60, 60))
    assert by_week(planned(BUYING, lanes=lanes(cheap=",10"), orders=both), "origin == 'S'") == [70] * 4
    each = "origin,destination,product,max_flow; S,DC,P,10; S,DC,Q,5; T,DC,,; DC,C,,"
    assert by_week(planned(BUYING, lanes=each, orders=both), "origin == 'S'") == [60 + 35] * 4


def test_a_row_with_a_selector_limits_each_pair_of_sites():
    plan = planned(BUYING, lanes="origin,destination,max_flow; kind=supplier,DC,5; DC,C,")
    assert by_week(plan, "origin == 'S'") == by_week(plan, "origin == 'T'") == [35] * 4


def test_open_orders_count_and_lead_times_excuse():
    plan = planned(
        BUYING,
        lanes=lanes(dear="10,10"),
        supply="supplier,product,unit_cost,lead_time; S,*,1,0; T,*,2,7",
        pipeline="origin,destination,product,quantity,arrives; T,DC,P,50,15",
    )
    assert by_week(plan, "origin == 'T'") == [0, 70, 20, 70]
    assert plan.warnings == []


def test_what_a_policy_orders_on_the_lane_leaves_less_room():
    plan = planned(
        BUYING,
        lanes="origin,destination,product,max_flow,priority; S,DC,,20,1; T,DC,,,2; DC,C,,,",
        inventory="site,product,policy,holding_cost; DC,P,plan,0.01; DC,Q,on_demand,0.01",
        orders=orders(*weekly("P", 100, 100, 100, 100), *weekly("Q", 60, 60, 60, 60)),
    )
    assert by_week(plan, "origin == 'S'") == [80] * 4


def test_a_peak_is_made_ahead_within_max_output():
    plan = planned(MAKING, sites=factory(",20"), orders=orders(*weekly("P", 0, 0, 0, 200), *weekly("Q", 0, 0, 0, 100)))
    assert by_week(plan) == [0, 20, 140, 140]
    assert twin.Simulation(plan.problem.model.edited(*plan.edits)).run().kpis.fill_rate == 1


def test_max_output_is_of_good_units_on_the_days_that_a_line_works():
    plan = planned(
        MAKING,
        sites=factory(",16"),
        lines="line,site,calendar; L,F,week",
        calendars="calendar,days; week,Mon-Fri",
        routings="line,product,unit_time,yield; L,*,0.001,0.8",
    )
    assert by_week(plan) == pytest.approx([80] * 4)
    assert plan.promised["fill_rate"] == pytest.approx(0.8)


def test_only_the_last_step_counts_as_output():
    steps = "line,product,step,unit_time; L,P,1,0.001; L,P,2,0.001"
    plan = planned(MAKING, sites=factory(",10"), routings=steps, products="product,price; P,10")
    assert plan.promised["produced_units"] == 280


def test_min_output_is_made_with_its_components_in_whole_units():
    plan = planned(
        MAKING,
        sites="site,kind,min_output; F,factory,20.5; C,customer,; S,supplier,",
        products="product,price,whole; P,10,yes; M,0,yes",
        demand="customer,product,quantity,patience; C,P,0,0",
        routings="line,product,unit_time,setup_cost,yield; L,P,0.001,900,0.9",
        bom="product,component,quantity; P,M,3",
        supply="supplier,product,unit_cost,min_order; S,M,1,10",
        lanes="origin,destination; S,F; F,C",
    )
    # 143.5 good units a week take 160 started.
    assert plan.rows.query("line == 'L'").quantity.tolist() == [160] * 4
    assert by_week(plan, "origin == 'S'") == [480] * 4
    assert plan.warnings == []


@pytest.mark.parametrize("seed", range(12))
def test_rounding_keeps_to_both_limits(seed):
    dice = random.Random(seed)
    least = round(dice.uniform(2, 6), 2)
    most = round(least + dice.uniform(0.5, 3), 2)
    plan = planned(
        BUYING,
        products="product,price,whole; P,10,yes; Q,10,yes",
        supply=f"supplier,product,unit_cost,yield; S,*,1,{dice.choice([1, 0.93])}; T,*,2,{dice.choice([1, 0.87])}",
        lanes=lanes(cheap=f"{least},{most}", dear=f"{least},{most}"),
        demand=f'customer,product,quantity,patience; C,*,"poisson({dice.uniform(1, 9):.2f})",0',
        orders="",
    )
    assert (plan.rows.quantity % 1 == 0).all()
    for origin in "ST":
        weeks = np.array(by_week(plan, f"origin == '{origin}'"))
        assert ((weeks >= 7 * least - 1e-6) & (weeks <= 7 * most + 1e-6)).all()


def test_a_minimum_that_cannot_be_met_is_named_and_approached():
    plan = planned(BUYING, lanes=lanes(dear="10,"), supply="supplier,product,unit_cost,capacity; S,P,1,; T,P,2,4")
    assert by_week(plan, "origin == 'T'") == [28] * 4
    assert plan.warnings == [
        "The plan can't meet the min_flow of T>DC for P in 4 of 4 buckets, first from day 0. It is 168 units short in all."
    ]
    slow = planned(MAKING, sites=factory("25,"), routings="line,product,unit_time; L,*,0.05")
    (warning,) = slow.warnings
    assert "min_output of F" in warning
    assert "140 units short" in warning


def test_the_plan_says_which_limits_it_has_no_say_in():
    (warning,) = planned(BUYING, lanes=lanes(outbound=",3")).warnings
    assert "decides no order or job of DC>C" in warning
    large = "supplier,product,unit_cost,min_order; S,*,1,80; T,*,2,"
    (warning,) = planned(BUYING, lanes=lanes(cheap=",10"), supply=large).warnings
    assert "more than the max_flow of S>DC allows" in warning


def test_the_rolling_planner_keeps_to_them():
    rolling = {"scenarios": {"rolling": {"processes": {"planner": {"every": 7}}}}}
    model = twin.load(frames(BUYING, lanes=lanes(cheap=",10", dear="5,")), rolling).scenario("rolling")
    found = twin.Simulation(model).run().limits
    assert found.units_a_day.tolist() == pytest.approx([65 / 7, 5])


def test_a_run_tells_which_limits_it_breaks():
    policies = "site,product,policy; DC,*,on_demand"
    model = build(BUYING, inventory=policies, lanes=lanes(cheap=",7", dear="7,8", outbound="15,"))
    over, under = sorted(run_warnings(model), key=lambda text: "below" in text)
    assert "In baseline, S>DC" in over
    assert "carries 7.14286 units a day, above its max_flow of 7." in over
    assert "carries 14.2857 units a day, below its min_flow of 15." in under


def test_a_run_tells_of_a_scenarios_own_minimum():
    edit = {"table": "sites", "where": {"site": "F"}, "set": {"min_output": 15}}
    to_order = {"inventory": "site,product,policy; F,*,on_demand", "demand": ""}
    tables = frames(MAKING | to_order, settings="setting,value; horizon,35")
    model = twin.load(tables, {"scenarios": {"contract": {"edits": [edit]}}})
    warnings = scenarios.compare(model, replications=2, workers=1).manifest["warnings"]
    (warning,) = [each for each in warnings if "min_output" in each]
    assert warning.startswith("In contract, F makes 11.4286 units a day, below its min_output of 15.")


def test_a_minimum_above_its_maximum_is_a_fault():
    (fault,) = faults(BUYING, lanes=lanes(dear="9,8"))
    assert "row 3, column min_flow" in fault
    (fault,) = faults(MAKING, sites=factory("9,8"))
    assert "row 2, column min_output" in fault


def test_a_minimum_where_nothing_is_made_has_no_effect():
    sites = "site,kind,min_output; S,supplier,5; T,supplier,; DC,warehouse,; C,customer,"
    assert [(each.row, each.column) for each in build(BUYING, sites=sites, lanes=lanes()).warnings] == [
        (2, "min_output")
    ]


def test_a_plan_that_passes_max_stock_says_so():
    def warnings(most):
        inventory = f"site,product,policy,holding_cost,max_stock; F,*,plan,0.01,{most}"
        return planned(MAKING, inventory=inventory, routings="line,product,setup_cost; L,*,500").warnings

    (warning,) = warnings(399)
    assert "position of P at F to 400" in warning
    assert warnings(400) == []


@pytest.mark.parametrize(
    ("cells", "words"), [("fixed,50,7,,", "orders a fixed quantity"), ("base_stock,,,9,10", "until its first_review")]
)
def test_a_policy_that_does_not_follow_demand_is_named(cells, words):
    columns = "site,product,policy,order_quantity,review_period,order_up_to,first_review"
    plan = planned(
        MAKING,
        sites="site,kind; F,factory; DC,warehouse; C,customer",
        lanes="origin,destination; F,DC; DC,C",
        inventory=f"{columns}; F,*,plan,,,,; DC,*,{cells}",
    )
    (warning,) = plan.warnings
    assert warning.startswith("P at DC")
    assert words in warning
