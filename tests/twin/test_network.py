"""The Network's declared tables, and what planners derive from them."""

import inspect
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from support import SHOP, build

import twin
from twin.kernel import codes
from twin.network import DemandGraph, NetworkTable, Routes
from twin.schema import POLICIES

MIXED = SHOP | {
    "sites": "site,kind,handling_cost,region; S,supplier,0,north; DC,warehouse,0.5,south; C,customer,0,south",
    "products": "product,load; P,2",
    "supply": "supplier,product,unit_cost; S,P,7",
    "fleets": "fleet,vehicles,capacity; trucks,1,40",
    "lanes": "origin,destination,priority,fleet,unit_cost,shipment_cost; S,DC,1,trucks,1,100; DC,C,1,,2,30; S,C,2,,3,0",
    "demand": "customer,product,quantity,price; C,P,4,9",
}
OPTIONAL = {"resampler", "own_profile", "series", "series_factor"}


def test_a_misspelt_column_is_a_mypy_error(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from twin.network.tables import Routes\n"
        "def read(routes: Routes) -> None:\n"
        "    routes[routes.usual].sorted_by('buyer').unit_cost\n"
        "    routes[routes.usual].sorted_by('buyer').unit_cots\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", script]
    report = subprocess.run(command, cwd=Path(twin.__file__).parents[1], capture_output=True, text=True, check=False)
    (error,) = [line for line in report.stdout.splitlines() if ": error:" in line]
    assert '"Routes" has no attribute "unit_cots"' in error


@pytest.mark.parametrize("model", [twin.example, lambda: build(MIXED)])
def test_every_table_has_the_columns_and_types_that_it_declares(model):
    network = model().network
    for field in fields(network):
        table = getattr(network, field.name)
        if not isinstance(table, NetworkTable):
            continue
        assert type(table) in (field.type, *get_args(field.type))
        assert table.declared - OPTIONAL <= table.columns.keys(), field.name
        assert table.has_attributes or table.columns.keys() <= table.declared, field.name
        for parent in type(table).__mro__:
            for name, annotation in inspect.get_annotations(parent).items():
                if name in table.columns:
                    (dtype,) = get_args(get_args(annotation)[1])
                    assert table.columns[name].dtype == dtype, (field.name, name)


def test_every_column_of_the_schema_is_declared_in_the_network():
    network = build(MIXED).network
    renamed = {"supply": "supplies", "lanes": "routes", "inventory": "stocks", "bom": "needs", "replay": "orders"}
    for name in twin.TABLES.keys() - {"settings", "calendars", "profiles", "stock", "disruptions", "duties"}:
        table = getattr(network, renamed.get(name, name))
        assert twin.TABLES[name].columns.keys() <= table.declared, name


def test_an_undeclared_column_cannot_be_set():
    routes = build(MIXED).network.routes
    with pytest.raises(TypeError, match="Routes declares no column unit_cots"):
        routes.with_columns(unit_cots=routes.unit_cost)


def test_attributes_are_reached_by_name():
    sites = build(MIXED).network.sites
    assert sites[sites.kind == "supplier"].columns["region"].tolist() == ["north"]


def test_routes_know_their_ends():
    network = build(MIXED).network
    routes = network.routes  # S>DC, DC>C, S>C
    assert routes.from_supplier.tolist() == [True, False, True]
    assert routes.usual.tolist() == [True, True, False]
    assert routes.source_stock.tolist() == [-1, 0, -1]
    assert routes.buyer_stock.tolist() == [0, -1, -1]
    assert routes.of_supply(network.supplies.unit_cost, 0).tolist() == [7, 0, 7]
    assert routes.of_demand(network.demand.price, 0).tolist() == [0, 9, 9]
    assert Routes.of(routes[routes.to_customer]).supply.tolist() == [-1, 0]


def test_a_shared_shipment_is_spread_over_a_full_vehicle():
    tariffs = build(MIXED).network.tariffs()
    assert tariffs.per_unit.tolist() == [1, 2.5, 3]
    assert tariffs.linear_rate.tolist() == [1 + 100 * 2 / 40, 2.5, 3]
    assert tariffs.fixed_charge.tolist() == [0, 30, 0]
    assert tariffs.scaled(np.full(3, 2.0), np.full(3, 4.0)).per_unit.tolist() == [2, 6, 6]


def test_demand_passes_upstream_each_lag_earlier():
    arcs = np.array([0, 1]), np.array([1, 2]), np.array([2.0, 3.0])
    assert DemandGraph(*arcs).explode(np.array([1.0, 1, 0])).tolist() == [1, 3, 9]
    direct = np.array([[0.0, 1, 5], [0, 0, 0], [0, 0, 0]])
    gross = DemandGraph(*arcs, lags=np.array([1, 1])).explode(direct)
    assert gross.tolist() == [[0, 1, 5], [2, 10, 0], [30, 0, 0]]


@pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)
def test_each_policy_has_its_columns_and_a_review(policy):
    assert policy.review.upper() in codes.PolicyCode.__members__
    assert {*policy.top_level, *policy.levels} <= set(policy.columns) <= set(twin.TABLES["inventory"].columns)


@pytest.mark.parametrize(
    ("row", "top_level", "lowered", "doubled"),
    [
        ("base_stock,,10,,,", 10, {"order_up_to": 0}, {"order_up_to": 20}),
        ("min_max,5,20,,,", 20, {"reorder_point": -7, "order_up_to": 8}, {"reorder_point": 25, "order_up_to": 40}),
        ("reorder_quantity,5,,8,,", 13, {"reorder_point": -7}, {"reorder_point": 18}),
        ("days_of_cover,,,,2,6", 14, {"cover": 0, "safety_stock": 2}, {"cover": 4, "safety_stock": 12}),
        ("on_demand,,,,,", 0, {}, {}),
    ],
)
def test_levels_move_as_their_policy_declares(row, top_level, lowered, doubled):
    header = "site,product,policy,reorder_point,order_up_to,order_quantity,cover,safety_stock"
    stocks = build(MIXED, inventory=f"{header}; DC,P,{row}").network.stocks
    assert stocks.mean_top_levels().tolist() == [top_level]
    assert stocks.shifted_levels(np.array([-12.0])) == [lowered]
    policy = POLICIES[stocks.policy[0]]
    assert policy.doubled({column: stocks.columns[column][0] for column in policy.columns}) == doubled
