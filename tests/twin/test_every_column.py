"""No column of the schema is ignored: changing any one cell changes what a run gives."""

import pandas as pd
import pytest
from support import build, frames

import twin
from twin.schema import SETTINGS, TABLES

WORLD = {
    "settings": "setting,value; horizon,40; holding_rate,0.2",
    "sites": "site,kind,storage,overflow_cost; S,supplier,,; T,supplier,,; F,factory,50,1; G,factory,,; DC,warehouse,,; C,customer,,; D,customer,,",
    "products": "product,shelf_life; P,; Q,; M,; N,5",
    "supply": "supplier,product,lead_time,unit_cost; S,M,2,1; T,M,1,3; S,N,1,2; T,N,1,2",
    "lanes": """origin,destination,product,mode,transit_time,priority,share,fleet,min_load,max_wait; S,F,,,"uniform(0, 6)",,1,,,; T,F,,,1,,1,,,;
        F,DC,,,1,,,vans,12,2; F,DC,,air,0.5,2,,,,; G,DC,P,,1,3,,,,; DC,C,,,1,,,,,; F,C,,,3,2,,,,; DC,D,,,0,,,,,""",
    "duties": "origin,destination,rate; S,F,0.1; kind=supplier,F,0.05",
    "fleets": "fleet,vehicles,capacity; vans,1,15; lorries,5,50",
    "inventory": """site,product,policy,initial,reorder_point,order_up_to,order_quantity,cover,allocation; DC,P,min_max,,8,22,,,priority;
        DC,Q,days_of_cover,,,,,2,; F,P,reorder_quantity,,3,,11,,; F,Q,on_demand,,,,,,; F,M,base_stock,,,60,,,; F,N,base_stock,,,30,,,; G,P,none,99,,,,,""",
    "bom": "product,component,quantity; P,M,2; Q,N,1",
    "lines": "line,site,crew,time_between_failures,repair_time,calendar; L,F,hands,3,0.5,long; K,F,hands,,,",
    "routings": "line,product,unit_time,setup_time,max_batch; L,P,0.1,0.1,9; L,Q,0.1,0.1,; K,Q,0.9,,2",
    "changeovers": "line,from,to,time,cost; L,P,Q,0.3,4",
    "crews": "crew,size,calendar; hands,2,long; others,1,",
    "calendars": "calendar,start,end; long,04:00,22:00; short,09:00,12:00; long,05:00,06:00",
    "plan": "product,start,quantity,line,origin,destination; Q,5,3,L,,; P,9,4,,F,DC; P,12,4,,F,DC",
    "demand": "customer,product,interval,quantity,patience,profile,priority; C,P,exponential(0.5),2,1,week,; D,P,1,1,,,2; C,Q,1,2,,,; D,Q,2,1,,,",
    "profiles": "profile,when,factor; week,Mon,2; week,Fri,0.5; other,Sat,3",
    "forecast": "customer,product,date,quantity; C,Q,10,200",
    "orders": "date,customer,product,quantity,order; 3,D,Q,1,a; 20,D,P,50,b",
    "pipeline": "origin,destination,product,quantity,arrives,placed; ,DC,P,5,4,; S,F,M,9,,-1; S,F,M,30,8,",
    "disruptions": "disruption,target,start,duration,factor; cut,F>DC,15,4,; slow,L,25,3,0.5",
}
CHANGES = {
    "sites": {"kind": (4, "factory"), "calendar": (4, "short"), "storage": (2, 10), "overflow_cost": (2, 2), "throughput": (4, 3), "fixed_cost": 1, "handling_cost": 1,
              "status": (1, "closed"), "max_output": (2, 3)},
    "products": {"value": 1, "price": 1, "load": 2, "shelf_life": 2, "disposal_cost": (3, 1), "whole": (1, "no")},
    "supply": {"lead_time": 9, "delay": 5, "capacity": 1, "unit_cost": 9, "min_order": 50, "multiple": 7, "yield": 0.5},
    "lanes": {
        "origin": (7, "F"), "destination": (1, "G"), "product": (0, "M"), "mode": (0, "rail"), "transit_time": 9, "priority": 2, "share": 5,
        "switch_after": (2, "never"), "multiple": 7, "partial": (5, "no"), "overtaking": "no", "fleet": (2, "lorries"), "return_time": (2, 5),
        "min_load": (2, 1), "max_wait": (2, 0.1), "calendar": "short", "unit_cost": 1, "shipment_cost": 1, "emissions": 1,
    },
    "duties": {"origin": "T", "destination": "DC", "product": "M", "rate": 0.5, "per_unit": 1, "first": 20, "last": 20, "duty": "x"},
    "fleets": {"vehicles": 4, "capacity": 40, "daily_cost": 1},
    "inventory": {
        "policy": "base_stock", "initial": 0, "reorder_point": 15, "order_up_to": 40, "order_quantity": (2, 30), "cover": (1, 9),
        "safety_stock": (1, 9), "review_period": 5, "first_review": 9, "max_stock": 12, "sourcing": "available", "allocation": "due_date", "holding_cost": 1, "first": 9,
    },
    "bom": {"product": (1, "P"), "component": "N", "quantity": 3, "site": "G"},
    "lines": {
        "site": (1, "G"), "machines": 2, "calendar": "short", "crew": (1, "others"), "crew_size": 2, "time_between_failures": 1, "repair_time": 2,
        "sequencing": "least_changeover", "hourly_cost": 1,
    },
    "routings": {
        "line": "K", "product": (2, "P"), "unit_time": 0.2, "batch_time": 1, "setup_time": 1, "setup_cost": 1, "unit_cost": 1, "yield": 0.5,
        "min_batch": 8, "max_batch": 3, "multiple": 4, "priority": (2, 1), "hold": 2, "emissions": 1,
    },
    "changeovers": {"line": "K", "from": "Q", "to": "P", "time": 2, "cost": 9},
    "crews": {"size": 1, "calendar": "short", "hourly_cost": 1},
    "calendars": {"calendar": "short", "days": "Mon", "start": "09:00", "end": "12:00", "first": 9, "last": 9, "closed": (2, "yes"), "hourly_cost": 1},
    "plan": {"product": "P", "start": 9, "quantity": 30, "line": "K", "origin": (1, "G"), "mode": (1, "air")},
    "demand": {
        "order": (1, "a"), "probability": 0.5, "consumed": (1, "yes"),
        "interval": 3, "quantity": 5, "first": 9, "last": 9, "profile": "other", "due_in": 3, "patience": 0, "deliver_in": 0.5, "priority": 3,
        "sourcing": "available", "price": 1, "lost_cost": 1, "backorder_cost": 1,
    },
    "profiles": {"profile": "other", "when": "Tue", "factor": 5},
    "forecast": {"customer": "D", "product": "P", "date": 30, "quantity": 5},
    "orders": {"date": 9, "customer": "C", "product": "P", "quantity": 9, "due": (1, 39), "order": "b", "priority": (1, -1), "price": 1},
    "replay": {"date": 9, "customer": "C", "product": "P", "quantity": 9, "due": (1, 39), "order": "b", "priority": (1, -1), "price": 1},
    "stock": {"site": "F", "product": "Q", "quantity": 1, "expires": 0},
    "pipeline": {"destination": "F", "product": "Q", "quantity": 9, "arrives": 9, "origin": "F", "placed": (1, -30), "shipped": (2, "yes"), "expires": 1},
    "disruptions": {
        "target": "S", "product": "P", "effect": (1, "time"), "factor": (1, 0.1), "start": 5, "duration": 9, "every": 5, "probability": 0, "ramp": (1, 5),
    },
}  # fmt: skip
NAMING = {
    "sites": "site", "products": "product", "supply": "supplier product", "fleets": "fleet", "inventory": "site product", "lines": "line",
    "crews": "crew", "plan": "destination", "demand": "customer product", "settings": "setting value",
}  # fmt: skip
"""A wrong name in these is a fault, which shows that they are read."""
OF_WHOLE_ORDERS = {"ship_complete": "yes", "fine": 1, "fine_share": 0.1, "earliest": 0, "min_life": 25}
"""Terms of `demand` that are set in all its rows."""
OF_MONEY = {
    ("sites", "receiving_cost"),
    ("supply", "payment_terms"),
    ("demand", "payment_terms"),
    ("profiles", "price"),
}
"""Columns that are set in all the rows of their table."""
FREIGHT = {
    "products": "product,weight; P,2; Q,2; M,2; N,2",
    "lanes": "origin,destination,mode,distance; S,F,road,300; F,DC,,; G,DC,,; DC,C,,; DC,D,,",
    "modes": "mode,speed; road,100; rail,",
    "rates": "mode,from_weight,from_distance,per_kg; road,0,0,1; road,3,0,0.9; road,0,500,5",
}
OF_FREIGHT = {
    ("products", "weight"): (2, 3), ("lanes", "distance"): 200, ("modes", "mode"): None, ("modes", "circuity"): None,
    ("modes", "speed"): 50, ("modes", "capacity"): 2, ("modes", "max_weight"): 2, ("modes", "emissions_per_km"): 1,
    ("modes", "emissions_per_tonne_km"): 1, ("rates", "mode"): None, ("rates", "from_weight"): (1, 999), ("rates", "from_distance"): (2, 100),
    **{("rates", column): (1, 99) for column in ("per_shipment", "per_km", "per_kg", "per_kg_km", "per_load", "per_load_km", "minimum")},
}  # fmt: skip
"""Changes to the world with FREIGHT. Those without one are in test_freight.py."""
OF_MRP = {
    ("inventory", "lead_time"): 5, ("inventory", "safety_time"): 2, ("inventory", "safety_stock"): 9, ("inventory", "order_quantity"): 30,
    ("inventory", "cover"): 9, ("inventory", "review_period"): 5, ("inventory", "first_review"): 9, ("inventory", "max_stock"): 3,
    ("demand", "forecasting"): "smoothing(3)", ("demand", "forecast_error"): "gamma(1, 0.5)",
}  # fmt: skip
"""Changes to the world in which the first stock has the policy mrp."""
OTHERWISE = {
    *OF_MRP,
    *(("demand", column) for column in OF_WHOLE_ORDERS),
    *OF_FREIGHT,
    *((table, "step") for table in ("routings", "bom", "plan")),  # In test_steps.py.
    *(("routings", column) for column in ("share", "max_queue")),  # In test_make_or_buy.py.
    ("inventory", "reserve"),  # In test_laterals.py.
    *OF_MONEY,
    ("sites", "opening_cost"),
    ("sites", "closing_cost"),
    *(("lanes", "min_flow"), ("lanes", "max_flow"), ("sites", "min_output")),  # In test_plan_limits.py.
    ("sites", "latitude"),
    ("sites", "longitude"),
    ("pipeline", "order"),
    ("plan", "end"),
    ("disruptions", "disruption"),
}


def world(table):
    """Two tables take the place of others, and so are there only for their own cases."""
    own = {"replay": WORLD["orders"] + "; 20,C,P,50,c", "stock": "site,product,quantity; DC,P,30"}
    return WORLD | {name: rows for name, rows in own.items() if name == table}


def results(model):
    found = twin.Simulation(model, daily_by="kind").run()
    return pd.concat([found.kpis, pd.Series({"kinds": found.days.query("kind == 'factory'").on_hand.sum()})])


def changed(table, column, change, base=None):
    row, cell = change if isinstance(change, tuple) else (0, change)
    tables = frames(base or world(table))
    tables[table] = tables[table].reindex(columns=list({*tables[table], column}), fill_value="").astype(object)
    tables[table].loc[row, column] = cell
    return tables


def test_every_column_is_listed_here():
    listed = {(table, column) for table, columns in CHANGES.items() for column in columns}
    listed |= {(table, column) for table, columns in NAMING.items() for column in columns.split()}
    assert listed | OTHERWISE == {(table.name, column) for table in TABLES.values() for column in table.columns}


@pytest.mark.parametrize(
    ("table", "column"), [(table, column) for table, columns in CHANGES.items() for column in columns]
)
def test_a_change_of_cell_changes_the_results(table, column):
    assert not results(twin.load(changed(table, column, CHANGES[table][column]))).equals(results(build(world(table))))


@pytest.mark.parametrize(
    ("table", "column"), [(table, column) for table, columns in NAMING.items() for column in columns.split()]
)
def test_a_wrong_name_is_a_fault(table, column):
    with pytest.raises(twin.ModelError):
        twin.load(changed(table, column, (int(table == "plan"), "wrong")))


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("start", "2027-01-06"),
        ("horizon", 30),
        ("warmup", 9),
        ("holding_rate", 0.5),
        ("receivables", 9),
        ("payables", 9),
    ],
)
def test_a_change_of_setting_changes_the_results(setting, value):
    assert not results(build(WORLD).edited({"table": "settings", "set": {setting: value}})).equals(
        results(build(WORLD))
    )


@pytest.mark.parametrize(("table", "column"), [key for key, change in OF_FREIGHT.items() if change])
def test_a_change_of_freight_changes_the_results(table, column):
    base = WORLD | FREIGHT | {"plan": "", "pipeline": ""}
    tables = changed(table, column, OF_FREIGHT[table, column], base)
    assert not results(twin.load(tables)).equals(results(build(base)))


def test_the_columns_that_only_describe():
    assert set(SETTINGS.columns) - {"start", "horizon", "warmup", "holding_rate", "receivables", "payables"} == {
        "name",
        "currency",
    }
    settings = build(WORLD, settings="setting,value; name,Mine; currency,EUR").network.settings
    assert (settings.name, settings.currency) == ("Mine", "EUR")
    for column in ("latitude", "longitude"):
        assert twin.load(changed("sites", column, (2, 48.5))).network.sites.columns[column][3] == 48.5
    with pytest.raises(twin.ModelError, match="column origin"):
        twin.load(changed("pipeline", "origin", "wrong"))
    assert twin.Simulation(twin.load(changed("pipeline", "order", "PO-1"))).run().pipeline.order.tolist() == ["PO-1"]
    with pytest.raises(twin.ModelError, match="another start"):
        twin.load(changed("disruptions", "disruption", "slow"))


@pytest.mark.parametrize("column", OF_WHOLE_ORDERS)
def test_a_change_of_terms_changes_the_results(column):
    model = build(WORLD).edited(
        {"table": "products", "where": {"product": "P"}, "set": {"shelf_life": 30, "price": 2}},
        {"table": "demand", "set": {"due_in": 1}},
    )
    assert not results(model.edited({"table": "demand", "set": {column: OF_WHOLE_ORDERS[column]}})).equals(
        results(model)
    )


@pytest.mark.parametrize(("table", "column"), sorted(OF_MONEY))
def test_a_change_of_money_changes_the_results(table, column):
    model = build(WORLD).edited({"table": "products", "set": {"price": 2}})
    assert not results(model.edited({"table": table, "set": {column: 3}})).equals(results(model))


@pytest.mark.parametrize(("table", "column"), OF_MRP)
def test_a_change_under_mrp_changes_the_results(table, column):
    base = WORLD | {"inventory": WORLD["inventory"].replace("DC,P,min_max", "DC,P,mrp")}
    assert not results(twin.load(changed(table, column, OF_MRP[table, column], base))).equals(results(build(base)))
