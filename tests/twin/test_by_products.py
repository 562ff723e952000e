"""A negative quantity in the BOM comes out of a job."""

import pytest
from support import assert_counts, build, faults, orders, outcome

import optimizer
import twin

MILL = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind; S,supplier; F,factory; C,customer; Farm,customer",
    "products": "product,value,price; Flour,,10; Wheat,,; Bran,1,3",
    "supply": "supplier,product,unit_cost; S,Wheat,2",
    "lanes": "origin,destination; S,F; F,C; F,Farm",
    "inventory": "site,product,policy; F,*,on_demand",
    "lines": "line,site; L,F",
    "routings": "line,product,batch_time,unit_cost; L,*,2,1",
    "bom": "product,component,quantity; Flour,Wheat,2; Flour,Bran,-0.5",
    "orders": orders((1, "Flour", 10)),
}


def values(model):
    return dict(zip(model.network.products.product, model.network.products.value, strict=True))


def test_a_by_product_is_in_the_position_while_its_job_runs_and_on_hand_at_its_end():
    simulation = twin.Simulation(build(MILL), trace=True)
    bran = simulation.stock("F", "Bran")
    readings = []
    for day in (0.5, 2, 3.5):
        simulation.env.run(until=day)
        readings.append((bran.position, bran.on_hand))
    assert readings == [(0, 0), (5, 0), (5, 5)]
    found = simulation.run()
    assert found.kpis.produced_units == 10
    rows = found.events.query("product == 'Bran'")
    assert list(zip(rows.event, rows.time, strict=True)) == [("by_product", 1), ("received", 3), ("closed", 3)]
    assert twin.flow_times(found.events).query("kind == 'production'").days.tolist() == [2]


def test_it_goes_by_the_units_started():
    found = outcome(MILL, routings="line,product,yield; L,Flour,0.5")
    assert found.stocks.set_index("product").closing_on_hand.Bran == 10


def test_making_creates_no_value():
    model = build(
        MILL, orders="", inventory="site,product,policy,order_up_to,initial; F,Flour,base_stock,10,0; F,*,on_demand,,"
    )
    assert values(model) == {"Flour": 2 * 2 + 1 - 0.5, "Wheat": 2, "Bran": 1}
    assert_counts(twin.Simulation(model).run().kpis, purchase_cost=40, production_cost=10, total_cost=0)


def test_a_by_product_that_is_sold_takes_its_value_along_as_its_cost():
    found = outcome(MILL, orders=MILL["orders"] + "; 5,Farm,Bran,8")
    assert_counts(found.kpis, shipped_units=15, revenue=115, total_cost=50)
    assert found.customers.set_index("customer").cost_to_serve[["C", "Farm"]].tolist() == [45, 5]


def test_scrap_that_expires_costs_its_disposal():
    found = outcome(MILL, products="product,shelf_life,disposal_cost; Flour,,; Wheat,,; Bran,1,4")
    assert_counts(found.kpis, expired_units=5, holding_cost=20, total_cost=70)


def test_scrap_without_a_stock_is_thrown_away_with_a_warning():
    model = build(MILL, inventory="site,product,policy; F,Flour,on_demand; F,Wheat,on_demand")
    (warning,) = [str(each) for each in model.warnings if "bom" in str(each)]
    assert "row 3" in warning and "thrown away" in warning
    assert twin.Simulation(model).run().kpis.shipped_units == 10


def test_a_level_for_what_cannot_be_ordered_gets_a_warning_and_orders_nothing():
    inventory = "site,product,policy,order_up_to,first; F,*,on_demand,,; F,Bran,base_stock,50,; F,Bran,base_stock,70,9"
    model = build(MILL, inventory=inventory)
    assert any("only as a by-product" in str(warning) for warning in model.warnings)
    assert twin.Simulation(model).run().stocks.set_index("product").closing_on_hand.Bran == 5


RECOVERY = MILL | {
    "bom": "product,component,quantity; Flour,Wheat,2; Flour,Wheat,-1.5",
    "routings": "line,product,batch_time; L,Flour,0.5",
    "orders": "",
    "demand": "customer,product,quantity; C,Flour,10",
}


def test_what_is_recovered_goes_back_in_and_only_the_loss_is_bought():
    model = build(RECOVERY)
    # The first of 19 jobs needs all of its 20 units, and the last leaves 15.
    assert_counts(twin.Simulation(model).run().kpis, purchase_cost=2 * (20 + 18 * 5), total_cost=2 * 19 * 5)
    assert values(model)["Flour"] == 1


def test_only_the_loss_is_expected_upstream():
    model = build(
        RECOVERY,
        sites="site,kind; S,supplier; DC,warehouse; F,factory; C,customer",
        lanes="origin,destination; S,DC; DC,F; F,C",
        inventory="site,product,policy,cover; F,*,on_demand,; DC,Wheat,days_of_cover,4",
    )
    simulation = twin.Simulation(model)
    simulation.env.run(until=0.1)
    assert simulation.stock("F", "Wheat").daily_demand == 20
    assert simulation.stock("DC", "Wheat").daily_demand == pytest.approx(5)
    assert simulation.stock("DC", "Wheat").on_hand == pytest.approx(20)


def test_a_by_product_may_be_made_into_a_component_of_its_own_source():
    model = build(
        MILL,
        products="product; Flour; Wheat; Bran",
        supply="supplier,product,unit_cost; S,Bran,2",
        bom="product,component,quantity; Flour,Wheat,1; Wheat,Bran,1; Flour,Bran,-0.25",
        orders=orders((1, "Flour", 8), (10, "Flour", 8)),
    )
    assert values(model) == {"Bran": 2, "Wheat": 3, "Flour": 3.5}
    assert_counts(twin.Simulation(model).run().kpis, shipped_units=16, purchase_cost=2 * (8 + 6))


def test_two_products_that_give_each_other_share_their_cost():
    model = build(
        MILL,
        products="product; Flour; Wheat; Bran",
        bom="product,component,quantity; Flour,Wheat,1; Bran,Wheat,1; Flour,Bran,-0.5; Bran,Flour,-0.5",
        orders=orders((1, "Flour", 8), (10, "Bran", 8)),
    )
    # Each costs 3, less half of the other.
    assert values(model) == pytest.approx({"Flour": 2, "Bran": 2, "Wheat": 2})
    assert twin.Simulation(model).run().kpis.produced_units == 8 + 4


def test_a_whole_by_product_is_rounded_without_bias():
    found = outcome(
        RECOVERY,
        bom="product,component,quantity; Flour,Bran,-0.03",
        products="product,whole; Flour,; Wheat,; Bran,yes",
        settings="setting,value; horizon,21",
    )
    assert found.stocks.set_index("product").closing_on_hand.Bran == 6


def test_a_late_by_product_is_blamed_on_what_holds_its_job():
    found = outcome(
        MILL,
        orders=MILL["orders"] + "; 6,Farm,Bran,5",
        disruptions="disruption,target,start,duration; stop,L,2,9",
    )
    assert found.shortages.groupby("cause", observed=True).units.sum().disruption == 5


def test_slips_are_named():
    (fault,) = faults(MILL, bom=MILL["bom"] + "; Flour,Flour,-0.1")
    assert "row 4" in fault and "its own by-product" in fault
    model = build(MILL, products="product,value; Flour,; Wheat,; Bran,20")
    assert values(model)["Flour"] == 0
    assert any("row 3" in str(warning) and "worth more" in str(warning) for warning in model.warnings)


def test_the_planner_warns_of_by_products_and_refuses_to_starve_their_users():
    assert any("by-products" in warning for warning in optimizer.plan(build(RECOVERY), 5).warnings)
    with pytest.raises(twin.InputError, match="Bran at F"):
        optimizer.plan(build(MILL, bom=MILL["bom"] + "; Flour,Bran,0.1"), 5)


@pytest.mark.parametrize(("step", "day"), [("", 3), (2, 6)])
def test_it_comes_at_the_end_of_its_step(step, day):
    model = build(
        MILL,
        routings="line,product,step,batch_time; L,Flour,1,2; L,Flour,2,3",
        bom=f"product,component,quantity,step; Flour,Wheat,2,; Flour,Bran,-0.5,{step}",
    )
    found = twin.Simulation(model, trace=True).run()
    assert found.events.query("product == 'Bran' and event == 'received'").time.tolist() == [day]
    assert (values(model)["Flour"], found.kpis.total_cost) == (3.5, 35)
