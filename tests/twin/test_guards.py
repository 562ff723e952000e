"""Models that could only mislead, or never end, are refused."""

import pytest
from support import PLANT, SHOP, build, faults, frames, kpis, write

import scenarios
import twin
from twin import toolkit
from twin.kernel import engine

DEMAND = {"demand": "customer,product,quantity; C,*,10"}
TWO_PRODUCTS = SHOP | DEMAND | {
    "products": "product; A; B",
    "supply": "supplier,product; S,*",
    "inventory": "site,product,policy; DC,*,on_demand",
    "fleets": "fleet,vehicles; V,unlimited",
}  # fmt: skip
LANES = (
    "origin,destination,product,fleet,min_load,max_wait,mode,transit_time,return_time,shipment_cost; DC,C,*,,,,,,,; "
)


def test_a_customers_route_has_its_lanes_multiple():
    model = build(SHOP, **DEMAND, lanes="origin,destination,multiple; S,DC,; DC,C,6")
    routes = model.network.routes
    assert routes.multiple[routes.to_customer].tolist() == [6]
    assert not model.warnings


@pytest.mark.parametrize(
    ("one", "other", "column"),
    [
        ("V,,,,1,,1", "V,,,,30,,1000", "transit_time"),
        ("V,,,,1,,1", "V,,,,1,,2", "shipment_cost"),
        ("V,,,,1,,1", "V,,,,1,3,1", "return_time"),
        (",5,2,,1,,", ",5,2,,exponential(1),,", "transit_time"),
        ("V,,,,1,,1", "V,,,,24 h,1,1", None),
        ("V,,,,exponential(1),,", "V,,,,exponential(1.0),,", None),
        (",5,2,,1,1,", ",5,2,,1,2,", None),
        ("V,,,road,1,,1", "V,,,sea,30,,1000", None),
        (",,,,1,,1", ",,,,30,,1000", None),
    ],
)
@pytest.mark.parametrize("products", ["AB", "BA"])
def test_rows_that_share_vehicles_must_agree(one, other, column, products):
    found = faults(TWO_PRODUCTS, lanes=f"{LANES}S,DC,{products[0]},{one}; S,DC,{products[1]},{other}")
    assert len(found) == bool(column)
    assert not column or (f"row 4, column {column}" in found[0] and "whose row 3" in found[0])


def test_a_history_may_not_give_the_products_of_one_vehicle_their_own_times():
    lanes = LANES + "S,DC,*,V,,,,fit(trips.days),,"
    days = [f"{product},{scale * (1 + step % 5)}" for product, scale in (("A", 1), ("B", 9)) for step in range(30)]
    (fault,) = faults(TWO_PRODUCTS, lanes=lanes, trips="product,days; " + "; ".join(days))
    assert "'B' shares vehicles on S>DC with 'A', but the history" in fault
    assert not faults(TWO_PRODUCTS, lanes=lanes, trips="days; " + "; ".join(day[2:] for day in days))


def test_vehicles_keep_their_order_if_any_of_their_products_must():
    lanes = "origin,destination,product,fleet,overtaking; DC,C,*,,; S,DC,A,V,yes; S,DC,B,V,no"
    routes = build(TWO_PRODUCTS, lanes=lanes).network.routes
    assert routes.overtaking.tolist() == routes.to_customer.tolist()


def test_a_model_that_an_earlier_release_ran_can_be_read_but_not_run(tmp_path):
    folder = write(tmp_path / "m", TWO_PRODUCTS, lanes=f"{LANES}S,DC,A,V,,,,1,,; S,DC,B,V,,,,30,,")
    model = toolkit.load_as_run(folder).edited({"table": "products", "set": {"price": 2}})
    assert len(model.network.stocks) == 2
    with pytest.raises(twin.ModelError, match="shares vehicles"):
        twin.Simulation(model)


CALENDARS = (
    "calendar,start,end,first,last,closed; day,06:00,14:00,,,; night,14:00,23:00,,,; noon,12:00,15:00,,,; "
    "early,,,,9,; late,,,10,,; future,,,20,,; shut,,,,,; shut,,,-5,40,yes; slip,,,,,; slip,,,0,,yes"
)


def staffed(line, crew):
    return {"lines": f"line,site,calendar,crew; L,F,{line},K", "crews": f"crew,size,calendar; K,1,{crew}"}


def shipping(site, lane, customer=""):
    return {
        "sites": f"site,kind,calendar; F,factory,{site}; C,customer,{customer}",
        "lanes": f"origin,destination,calendar; F,C,{lane}",
    }


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (staffed("day", "night"), "lines, row 2, column calendar: 'day' is never open while the crew 'K' works"),
        (staffed("early", "late"), "never open while the crew"),
        (shipping("day", "night"), "lanes, row 2, column calendar: 'night' is never open while the origin 'F' is"),
        (staffed("future", ""), "lines, row 2, column calendar: 'future' is never open in the run"),
        (staffed("day", "future"), "crews, row 2"),
        (staffed("slip", ""), "'slip' is never open"),
        (shipping("future", ""), "sites, row 2"),
        (shipping("", "", "future"), "sites, row 3"),
        (shipping("", "future"), "lanes, row 2"),
        (staffed("day", "noon"), None),
        (staffed("shut", "day"), None),
        (shipping("", "day", "night"), None),
        (shipping("night", "") | staffed("day", ""), None),
        ({"lines": "line,site,calendar; L,F,; M,F,future", "routings": "line,product; L,P; M,P"}, None),
    ],
)
def test_calendars_that_must_meet_do(tables, message):
    found = faults(PLANT, **DEMAND, **tables, calendars=CALENDARS)
    assert len(found) == bool(message)
    assert not message or message in found[0]


def test_a_scenario_may_close_a_line_but_not_part_it_from_its_crew():
    model = build(PLANT, **DEMAND, **staffed("day", "day"), calendars=CALENDARS)
    closed = model.edited({"table": "lines", "set": {"calendar": "future"}})
    assert twin.Simulation(closed).run().kpis.produced_units == 0
    with pytest.raises(twin.ModelError, match="never open while the crew"):
        model.edited({"table": "lines", "set": {"calendar": "night"}})


VAN = SHOP | {"fleets": "fleet,vehicles,capacity; V,1,0.001", "lanes": "origin,destination,fleet; S,DC,V; DC,C,"}
HUGE = {"demand": "customer,product,quantity; C,P,1e9"}
SMALL_BATCHES = PLANT | {"routings": "line,product,max_batch; L,P,0.001"}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (VAN | HUGE, "lanes, row 2, column fleet: this makes over 100,000,000 trips"),
        (VAN | HUGE | {"lanes": "origin,destination,fleet; S,DC,; DC,C,V"}, "lanes, row 3, column fleet"),
        (VAN | {"orders": "date,customer,product,quantity; -1,C,P,1e9"}, "trips"),
        (VAN | DEMAND | {"inventory": "site,product,policy,order_up_to,initial; DC,P,base_stock,1e9,0"}, "trips"),
        (VAN | DEMAND | {"supply": "supplier,product,min_order; S,P,1e9"}, "trips"),
        (VAN | DEMAND | {"supply": "supplier,product,multiple; S,P,1e9"}, "trips"),
        (VAN | {"plan": "product,start,quantity,origin,destination; P,1,1e9,S,DC"}, "trips"),
        (SMALL_BATCHES | HUGE, "jobs"),
        (SMALL_BATCHES | {"plan": "product,start,quantity,line; P,1,1e9,L"}, "jobs"),
        (SHOP | {"disruptions": "disruption,target,every,duration,probability; x,S,1e-9,5,1e-9"}, "Make it rarer"),
        (
            SHOP | {"disruptions": "disruption,target,every,duration; " + "; ".join(f"x{n},S,1e-4,2e-4" for n in range(40))},
            "2,000,000 changes",
        ),
        (
            SHOP | {"settings": "setting,value; horizon,365000", "calendars": "calendar; " + "; ".join(f"c{n}" for n in range(60))},
            "20,000,000 days",
        ),
        (
            TWO_PRODUCTS | {"products": "product; " + "; ".join(f"P{n}" for n in range(60)), "demand": "customer,product,interval; C,*,1e-7"},
            "demand, row 2, column interval: a replication needs over 10,000,000,000 events",
        ),
    ],
)  # fmt: skip
def test_what_needs_too_many_events_is_refused_at_its_row(tables, message):
    (fault,) = faults(tables)
    assert message in fault


def test_a_fleet_that_has_no_time_for_all_its_trips_is_merely_too_small():
    lanes = "origin,destination,fleet,transit_time; S,DC,V,1; DC,C,,"
    assert kpis(VAN, **HUGE, lanes=lanes).fill_rate == 0


SURGE = VAN | DEMAND | {"disruptions": "disruption,target,effect,factor,start; x,C,demand,1e9,10"}


def test_a_run_that_starts_to_spin_is_stopped(monkeypatch):
    monkeypatch.setattr(engine, "MAX_BURST", 500_000)
    assert kpis(SURGE, disruptions="").shipped_units > 0
    with pytest.raises(twin.InputError, match="On day 10, a replication needs more events"):
        kpis(SURGE)


def test_a_run_is_stopped_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(engine, "MAX_BYTES", 5_000_000)
    lanes = "origin,destination,fleet,transit_time; S,DC,V,1; DC,C,,"
    with pytest.raises(twin.InputError, match="more than it has memory for"):
        kpis(SURGE, fleets="fleet,vehicles,capacity; V,unlimited,1", lanes=lanes)


def outage(**cells):
    return {"table": "disruptions", "add": {"disruption": "x", "target": "DC", **cells}}


@pytest.mark.parametrize(
    ("cells", "can_occur"),
    [
        ({"start": 20}, False),
        ({"start": 19.9}, True),
        ({"start": "2031-01-01"}, False),
        ({"start": "uniform(20, 30)"}, False),
        ({"start": "uniform(19, 30)"}, True),
        ({"start": "normal(100, 5)"}, False),
        ({"start": -10, "duration": 10}, False),
        ({"start": -10, "duration": 10.1}, True),
        ({"start": -10, "duration": 10, "ramp": 2}, True),
        ({"start": -10, "duration": "uniform(1, 9)"}, False),
        ({"start": -10, "duration": "exponential(5)"}, True),
        ({"start": -10}, True),
        ({"start": -1, "effect": "stock", "duration": 9}, False),
        ({"start": 0, "effect": "stock"}, True),
        ({"start": 0, "duration": 0}, True),
        ({"every": 20, "duration": 1}, False),
        ({"every": "exponential(900)", "duration": 1}, True),
        ({"start": -40, "duration": 5, "every": 55}, False),
        ({"start": -40, "duration": 5, "every": 54}, True),
        ({"start": -62, "duration": 5, "every": 55}, True),
    ],
)
def test_a_scenario_is_refused_if_its_disruption_cannot_occur(cells, can_occur):
    model = build(SHOP, **DEMAND)
    if can_occur:
        assert not model.edited(outage(**cells)).warnings
    else:
        with pytest.raises(twin.ModelError, match="can't occur"):
            model.edited(outage(**cells))


def test_a_models_own_past_is_history():
    header = "disruption,target,start,duration; "
    assert "starts after the horizon" in faults(SHOP, disruptions=header + "x,S,20,5")[0]
    model = build(SHOP, **DEMAND, disruptions=header + "old,S,-30,5; new,S,3,5")
    assert "'old' is over" in str(*model.warnings)
    model.edited({"table": "disruptions", "scale": {"duration": 2}})
    model.edited({"table": "settings", "set": {"horizon": 2}})
    with pytest.raises(twin.ModelError, match="'old' is over"):
        model.edited({"table": "disruptions", "where": {"disruption": "old"}, "scale": {"duration": 2}})


def test_a_lever_may_not_move_a_disruption_out_of_the_run():
    tables = frames(SHOP, **DEMAND, disruptions="disruption,target,start,duration; x,S,3,5")
    model = twin.load(tables, {"levers": {"when": {"table": "disruptions", "set": "start", "range": [0, 50]}}})
    for study in (model.check_scenarios, lambda: scenarios.sweep(model)):
        with pytest.raises(twin.ModelError, match="can't occur"):
            study()


def test_a_scenario_that_is_over_is_left_out_unless_it_is_asked_for():
    named = {"past": {"edits": [outage(start=-30, duration=5)]}, "ahead": {"edits": [outage(start=3, duration=5)]}}
    model = twin.load(frames(SHOP, **DEMAND), {"scenarios": named})
    assert "'x' is over" in str(*model.check_scenarios())
    results = scenarios.compare(model, 2)
    assert results.scenarios == ["baseline", "ahead"]
    assert results.manifest["warnings"][0].startswith("past is left out")
    with pytest.raises(twin.ModelError, match="'x' is over"):
        scenarios.compare(model, 2, scenario="past")
