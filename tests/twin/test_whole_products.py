"""Which products come in whole units, and what the Network makes of their amounts."""

import numpy as np
import pandas as pd
import pytest
from support import PLANT, SHOP, build, faults, frames, orders, write

import twin
from twin import toolkit

ASSEMBLY = PLANT | {
    "sites": "site,kind; S,supplier; F,factory; C,customer",
    "products": "product; Chair; Frame; Glue; Leg; Resin",
    "supply": "supplier,product; S,Leg; S,Resin",
    "lanes": "origin,destination,product; S,F,*; F,C,Chair",
    "routings": "line,product; L,Chair; L,Frame; L,Glue",
    "bom": "product,component,quantity; Chair,Frame,1; Frame,Leg,4; Chair,Glue,0.2; Glue,Resin,5",
    "demand": "customer,product,quantity; C,Chair,3",
}
STEADY = SHOP | {"demand": "customer,product,quantity; C,P,3"}


def whole(model):
    products = model.network.products
    return set(products.product[products.whole])


def demand(quantity):
    return f'customer,product,quantity; C,P,"{quantity}"'


@pytest.mark.parametrize(
    ("quantity", "is_whole"),
    [
        ("3", True),
        ("3.0000000001", True),
        ("poisson(2.5)", True),
        ("12 * negative_binomial(5, 4)", True),
        ("discrete(2: 0.5, 7: 0.5)", True),
        ("2.5", False),
        ("0.5 * poisson(4)", False),
        ("discrete(2: 0.5, 7.5: 0.5)", False),
        ("gamma(5, 1)", False),
    ],
)
def test_a_product_is_whole_if_every_draw_of_its_demand_is(quantity, is_whole):
    assert bool(whole(build(SHOP, demand=demand(quantity)))) == is_whole


@pytest.mark.parametrize("table", ["orders", "replay"])
def test_one_listed_fraction_makes_a_product_bulk(table):
    assert whole(build(STEADY, **{table: orders((1, "P", 4), (19, "P", 2))}))
    assert not whole(build(STEADY, **{table: orders((1, "P", 4), (19, "P", 2.5))}))


@pytest.mark.parametrize("method", ["fit", "empirical", "resample"])
def test_a_history_is_whole_product_by_product_whatever_is_fitted_to_it(method):
    days = pd.date_range("2026-01-01", periods=200)
    units = np.random.default_rng(1).gamma(4, 5000, len(days))
    pieces = pd.DataFrame({"date": days, "product": "P", "quantity": units.round()})
    bulk = pd.DataFrame({"date": days, "product": "Q", "quantity": units})
    tables = frames(
        SHOP,
        products="product; P; Q",
        supply="supplier,product; S,*",
        inventory="site,product,policy; DC,*,on_demand",
        demand=f"customer,product,quantity; C,*,{method}(sales.quantity)",
    )
    assert whole(twin.load(tables | {"sales": pd.concat([pieces, bulk])})) == {"P"}


def test_a_component_is_whole_if_whole_parents_take_whole_numbers_of_it():
    assert whole(build(ASSEMBLY)) == {"Chair", "Frame", "Leg"}
    given = "product,whole; Chair,; Frame,no; Glue,yes; Leg,; Resin,"
    assert whole(build(ASSEMBLY, products=given)) == {"Chair", "Glue", "Resin"}


def test_a_product_that_nobody_orders_is_bulk_until_a_scenario_orders_it_whole():
    model = build(SHOP)
    launch = {"table": "demand", "add": {"customer": "C", "product": "P", "quantity": 2}}
    assert not whole(model) and whole(model.edited(launch))


def test_a_blank_is_settled_before_a_scenarios_edits():
    model = build(STEADY)
    more = model.edited({"table": "demand", "scale": {"quantity": 1.1}})
    assert whole(more) and not more.warnings
    assert whole(more.edited({"table": "supply", "set": {"lead_time": 2}}))
    assert whole(model.after(more.steps))
    assert whole(more.replaying(frames({"replay": orders((19, "P", 2))})["replay"]))

    bulk = more.edited({"table": "products", "set": {"whole": "no"}})
    assert not whole(bulk) and whole(bulk.edited({"table": "products", "set": {"whole": ""}}))
    rounder = build(SHOP, demand=demand(2.5)).edited({"table": "demand", "scale": {"quantity": 2}})
    assert not whole(rounder)


def test_what_the_model_works_out_is_rounded_without_a_warning():
    model = build(
        STEADY,
        inventory="site,product,policy,order_up_to; DC,P,base_stock,12.2",
        supply="supplier,product,min_order; S,P,7.5",
    )
    network = model.network
    assert (network.stocks.initial[0], network.supplies.min_order[0]) == (13, 8)
    assert network.routes.multiple.tolist() == [1, 1] and not model.warnings


@pytest.mark.parametrize(("least", "most", "batches"), [(2.2, 7.9, (3, 7)), (0, 0.5, (0, 1)), (2.2, 2.8, (3, 3))])
def test_batches_are_whole(least, most, batches):
    given = f"line,product,min_batch,max_batch; L,P,{least},{most}"
    routings = build(PLANT, demand=demand(3), routings=given).network.routings
    assert (routings.min_batch[0], routings.max_batch[0]) == batches


@pytest.mark.parametrize(("given", "multiple"), [(2.5, 5), (0.25, 1), (0.333333333333, 1), (12, 12)])
def test_a_multiple_becomes_its_least_whole_multiple(given, multiple):
    routes = build(STEADY, supply=f"supplier,product,multiple; S,P,{given}").network.routes
    assert routes.multiple[routes.to_stock] == [multiple]


def test_typed_fractions_are_rounded_up_with_one_warning_a_table():
    model = build(
        SHOP,
        products="product,whole; P,yes",
        inventory="site,product,policy,initial; DC,P,on_demand,4.5",
        orders=orders((1, "P", 2.5), (2, "P", 0.1), (3, "P", 7.0000000001)),
        pipeline="destination,product,quantity,arrives; DC,P,1.5,2",
        plan="product,start,quantity,origin,destination; P,1,31.5,S,DC",
    )
    network = model.network
    assert network.orders.quantity.tolist() == [3, 1, 7]
    assert (network.stocks.initial[0], network.pipeline.quantity[0], network.plan.quantity[0]) == (5, 2, 32)
    assert len(model.warnings) == 4
    assert any("2.5 counts as 3, and 2 rows in all" in each.problem for each in model.warnings)


def test_a_planned_job_needs_the_components_of_its_rounded_quantity():
    model = build(ASSEMBLY, plan="product,start,quantity,line; Frame,1,2.5,L")
    assert model.network.planned_needs.units.tolist() == [12]


@pytest.mark.parametrize(("factor", "total"), [(1.1, 110), (0.25, 25)])
def test_scaling_listed_orders_scales_their_total(factor, total):
    model = build(SHOP, orders=orders(*((number / 10, "P", 1) for number in range(100))))
    quantity = model.edited({"table": "orders", "scale": {"quantity": factor}}).network.orders.quantity
    assert quantity.sum() == total and set(quantity) <= {1, 2}


@pytest.mark.parametrize(("quantity", "multiple"), [(3, 13), (2.5, 13.2)])
def test_a_scaled_case_holds_whole_units(quantity, multiple):
    model = build(SHOP, demand=demand(quantity), supply="supplier,product,multiple; S,P,12")
    routes = model.edited({"table": "supply", "scale": {"multiple": 1.1}}).network.routes
    assert routes.multiple[routes.to_stock] == pytest.approx([multiple])


@pytest.mark.parametrize(("quantity", "level"), [(3, 7), (2.5, 7.3)])
def test_a_lever_sets_whole_units_of_a_whole_product(quantity, level):
    tables = frames(SHOP, demand=demand(quantity), inventory="site,product,policy,order_up_to; DC,*,base_stock,5")
    levers = {
        "level": {"table": "inventory", "where": {"site": "DC"}, "set": "order_up_to", "range": [0.5, 20]},
        "time": {"table": "supply", "set": "lead_time", "range": [0, 20]},
    }
    model = twin.load(tables, {"levers": levers})
    assert [lever.snap(7.3) for lever in model.levers.values()] == [level, 7.3]


@pytest.mark.parametrize(("column", "cell"), [("whole", "grain"), ("disposal_cost", "high")])
def test_an_attribute_with_the_name_of_a_new_column_must_be_renamed(column, cell):
    (fault,) = faults(STEADY, products=f"product,{column}; P,{cell}")
    assert cell in fault and "rename the column" in fault


def test_every_column_that_the_first_release_took_for_an_attribute_says_so():
    first = {
        "sites": "site kind latitude longitude calendar storage overflow_cost throughput fixed_cost handling_cost",
        "products": "product value price load shelf_life",
    }
    for table, names in first.items():
        assert [column.name for column in twin.TABLES[table].declared if not column.was_attribute] == names.split()


def test_filters_and_edits_read_a_flag_by_its_meaning():
    model = build(
        STEADY,
        products="product,whole; P,Yes; Q,no; R,",
        supply="supplier,product; S,whole=true",
    )
    assert model.network.supplies.product.tolist() == [0]
    for given, name in (("y", "P"), ("false", "Q"), ("", "R")):
        products = model.edited({"table": "products", "where": {"whole": given}, "set": {"price": 1}}).network.products
        assert products.product[products.price > 0].tolist() == [name]
    assert model.edited({"table": "products", "set": {"wholesale": 4}}).tables["products"].wholesale[0] == "4"


def test_a_blank_flag_stays_blank_through_a_draft(tmp_path):
    folder = write(tmp_path / "model", STEADY, products="product,whole; P,; Q,no")
    draft = toolkit.Draft.open(folder)
    draft.with_table("products", draft.table("products").assign(price="2")).save(folder)
    model = twin.load(folder)
    assert model.tables["products"].whole.tolist() == ["", "no"] and whole(model) == {"P"}
    typed = frames(STEADY) | {"products": pd.DataFrame({"product": ["P", "Q", "R"], "whole": [None, True, False]})}
    assert whole(twin.load(typed)) == {"P", "Q"}


def test_a_fine_or_an_orders_own_price_makes_failing_customers_cost_money():
    assert build(SHOP, demand="customer,product,fine; C,P,50").objective == "total_cost"
    assert build(SHOP, orders="date,customer,product,quantity,price; 1,C,P,2,9").objective == "profit"
