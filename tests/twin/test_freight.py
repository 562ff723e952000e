"""Distances, modes and rates, against hand counts."""

import math

import numpy as np
import pytest
from support import assert_counts, build, faults, kpis, orders, outcome

import twin

KM = 6371 * math.radians(4) * 1.2
ROAD = {
    "settings": "setting,value; horizon,20",
    "sites": "site,kind,latitude,longitude; DC,warehouse,45,5; C,customer,49,5",
    "products": "product,weight,load; P,10,2",
    "inventory": "site,product,policy,initial; DC,*,none,100000",
    "lanes": "origin,destination,mode,distance; DC,C,truck,100",
    "modes": "mode; truck",
    "orders": orders((1, "P", 5)),
}
BANDS = "mode,from_weight,per_kg,minimum; truck,,0.5,60; truck,1000,0.3,"


def warnings(base, **changes):
    return [str(warning) for warning in build(base, **changes).warnings]


def test_shipments_pay_the_minimum_their_band_the_next_bands_least_weight_and_a_full_truck():
    found = outcome(
        ROAD,
        lanes="origin,destination,mode; DC,C,LTL; DC,C,FTL",
        modes="mode,speed,emissions_per_tonne_km,max_weight,emissions_per_km; LTL,400,0.1,,; FTL,800,,20000,0.9",
        rates="mode,per_kg,minimum,from_weight,per_km; LTL,0.5,60,,; LTL,0.3,,1000,; FTL,,,,2",
        orders=orders((1, "P", 5), (3, "P", 40), (5, "P", 80), (7, "P", 500)),
    )
    assert_counts(
        found.kpis,
        transport_cost=60 + 200 + 300 + 2 * KM,
        emissions=0.1 * 1.25 * KM + 0.9 * KM,
        in_transit=(125 * KM / 400 + 500 * KM / 800) / 20,
    )
    lanes = found.lanes.set_index("mode").select_dtypes("number").astype(float)
    assert len(lanes) == 2
    assert_counts(lanes.loc["LTL"].rename(None), units=125, shipments=3, transport_cost=560, tonne_km=1.25 * KM)
    assert_counts(lanes.loc["FTL"].rename(None), tonnes=5, shipments=1, emissions=0.9 * KM)


@pytest.mark.parametrize(
    ("lane", "mode", "km", "days"),
    [
        ("truck,,", "500,", KM, KM / 500),
        ("truck,,", "500,1.5", KM * 1.25, KM * 1.25 / 500),
        ("truck,1000,", "500,1.5", 1000, 2),
        ("truck,1000,7", "500,", 1000, 7),
        ("truck,,", ",", KM, 0),
        ("pickup,,", "500,3", KM, 0),
        ("truck,100 mi,", "50 km/h,", 160.9344, 160.9344 / 1200),
        ("truck,1200 mi,", "25 mph,", 1931.2128, 2),
    ],
)
def test_distance_and_time(lane, mode, km, days):
    lanes = f"origin,destination,mode,distance,transit_time; DC,C,{lane}"
    model = build(ROAD, lanes=lanes, modes=f"mode,speed,circuity; truck,{mode}")
    assert model.network.routes.distance.tolist() == pytest.approx([km])
    assert twin.Simulation(model).run().kpis.in_transit == pytest.approx(5 * days / 20)


def test_the_great_circle_goes_the_short_way_round_and_needs_both_sites():
    def distance(customer):
        sites = f"site,kind,latitude,longitude; DC,warehouse,0,179; C,customer,{customer}"
        return build(ROAD, sites=sites, lanes="origin,destination; DC,C", modes="").network.routes.distance[0]

    assert distance("0,-179") == pytest.approx(1.2 * 6371 * math.radians(2))
    assert distance("0,-1") == pytest.approx(1.2 * 6371 * math.pi)
    assert math.isnan(distance(","))


@pytest.mark.parametrize(
    ("column", "cell", "cost"),
    [
        ("per_shipment", 7, 7),
        ("per_km", 7, 700),
        ("per_kg", 7, 350),
        ("per_kg_km", 7, 35000),
        ("per_load", 7, 70),
        ("per_load_km", 7, 7000),
        ("minimum", 7, 7),
        ("per_km", "1.609344/mi", 100),
        ("per_kg", "40 /t", 2),
        ("per_kg", "0.45359237/lb", 50),
        ("per_kg_km", "2/t/km", 10),
    ],
)
def test_each_rate_comes_on_top_of_the_lanes_own_costs(column, cell, cost):
    lanes = "origin,destination,mode,distance,unit_cost,shipment_cost; DC,C,truck,100,1,3"
    model = build(ROAD, lanes=lanes, rates=f"mode,{column}; truck,{cell}")
    assert twin.Simulation(model).run().kpis.transport_cost == pytest.approx(cost + 5 + 3)
    tariffs = model.network.tariffs()
    assert (tariffs.fixed_charge + 5 * tariffs.linear_rate).tolist() == pytest.approx([cost + 5 + 3])


@pytest.mark.parametrize(("cell", "kg"), [("2 t", 2000), ("10lb", 4.5359237), ("250 g", 0.25), ("1e3", 1000)])
def test_weights_carry_units(cell, kg):
    assert build(ROAD, products=f"product,weight; P,{cell}").network.products.weight[0] == pytest.approx(kg)


@pytest.mark.parametrize(
    ("units", "cost"), [(1, 60), (12, 60), (40, 200), (60, 300), (99, 300), (100, 300), (150, 450)]
)
def test_weight_breaks_are_the_same_in_the_simulation_and_in_the_tariffs(units, cost):
    model = build(ROAD, rates=BANDS, orders=orders((1, "P", units)))
    assert twin.Simulation(model).run().kpis.transport_cost == pytest.approx(cost)
    tariffs = model.network.tariffs()
    assert tariffs.fixed_charge[0] + units * tariffs.linear_rate[0] == pytest.approx(cost)


@pytest.mark.parametrize(("km", "cost"), [(99, 20), (100, 100), (5000, 100)])
def test_a_lane_has_only_the_bands_of_its_distance(km, cost):
    rates = "mode,from_distance,from_weight,per_kg; truck,0,0,1; truck,0,40,0.4; truck,100,0,2"
    lanes = f"origin,destination,mode,distance; DC,C,truck,{km}"
    assert kpis(ROAD, rates=rates, lanes=lanes).transport_cost == pytest.approx(cost)


@pytest.mark.parametrize(("limits", "units", "vehicles"), [("1000,", 100, 1), ("1000,", 101, 2), ("1000,50", 101, 5)])
def test_a_shipment_fills_as_many_vehicles_as_its_weight_and_load_need(limits, units, vehicles):
    found = outcome(
        ROAD,
        modes=f"mode,max_weight,capacity,emissions_per_km; truck,{limits},0.5",
        rates="mode,per_km; truck,2",
        lanes="origin,destination,mode,distance,shipment_cost; DC,C,truck,100,30",
        orders=orders((1, "P", units)),
    )
    assert_counts(found.kpis, transport_cost=230 * vehicles, emissions=50 * vehicles)
    assert found.lanes.shipments.tolist() == [vehicles]


def test_each_vehicle_has_its_own_band_and_minimum():
    model = build(ROAD, modes="mode,max_weight; truck,2 t", rates=BANDS, orders=orders((1, "P", 405)))
    assert twin.Simulation(model).run().kpis.transport_cost == pytest.approx(600 + 600 + 60)
    assert 405 * model.network.tariffs().linear_rate[0] == pytest.approx(1260)


def test_products_reach_a_break_together_and_share_the_cost_by_weight():
    model = build(
        ROAD,
        products="product,weight,load; P,10,1; Q,30,1",
        rates=BANDS,
        modes="mode,emissions_per_km,emissions_per_tonne_km,max_weight; truck,1,2,1500",
        orders=orders((1, "P", 50), (1, "Q", 50)),
    )
    found = twin.Simulation(model, trace=True).run()
    assert found.customers.outbound_cost.tolist() == pytest.approx([700 / 4, 700 * 3 / 4, 0])
    assert found.events[["cost", "emissions"]].sum().tolist() == pytest.approx([450 + 250, 200 + 400])
    assert found.days.transport_cost.sum() == pytest.approx(700)


def test_a_fleets_vehicle_leaves_when_it_is_heavy_enough():
    found = outcome(
        ROAD,
        modes="mode,max_weight,speed; truck,20,100",
        rates="mode,per_shipment; truck,9",
        fleets="fleet,vehicles,capacity; vans,1,100",
        lanes="origin,destination,mode,distance,fleet; DC,C,truck,100,vans",
    )
    # Two, two and one unit, each after a round trip of two days.
    assert_counts(found.kpis, transport_cost=27, wait=4, fill_rate=0.4)


def test_a_load_that_waits_for_min_load_is_rated_whole():
    lanes = "origin,destination,mode,distance,min_load,max_wait; DC,C,truck,100,200,9"
    assert kpis(ROAD, lanes=lanes, rates=BANDS, orders=orders((1, "P", 50), (2, "P", 50))).transport_cost == 300


def test_a_surcharge_on_a_mode_multiplies_its_rates_while_it_lasts():
    fuel = "disruption,target,effect,factor,start,duration; fuel,truck,cost,1.5,2,2"
    found = kpis(ROAD, rates=BANDS, disruptions=fuel, orders=orders((1, "P", 40), (3, "P", 40), (5, "P", 40)))
    assert found.transport_cost == pytest.approx(200 + 300 + 200)


def test_the_warm_up_is_left_out():
    found = kpis(
        ROAD,
        settings="setting,value; horizon,20; warmup,2",
        modes="mode,max_weight,emissions_per_km; truck,100,1",
        rates="mode,per_shipment; truck,9",
        orders=orders((1, "P", 50), (3, "P", 20)),
    )
    assert_counts(found, transport_cost=18, emissions=200)


def test_scaling_a_blank_scales_what_the_mode_made_of_it():
    model = build(ROAD, modes="mode,speed; truck,50")
    slower = model.edited({"table": "lanes", "scale": {"transit_time": 3}})
    faster = model.edited({"table": "modes", "scale": {"speed": 2}})
    assert np.append(slower.network.routes.mean_lead_time, faster.network.routes.mean_lead_time).tolist() == [6, 1]


NOWHERE = {"sites": "site,kind; DC,warehouse; C,customer", "lanes": "origin,destination,mode; DC,C,truck"}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rates": BANDS + "; truck,1 t,0.2,"}, ["rates", "row 4", "overlaps that of row 3"]),
        ({"rates": "mode,from_weight,per_kg; truck,50,1"}, ["rates", "row 2", "less than 50 kg"]),
        ({"rates": "mode,from_distance,per_km; truck,200,1"}, ["rates", "row 2", "100 km of DC>C"]),
        ({"rates": "mode,per_km; truk,1"}, ["rates", "row 2", "Did you mean 'truck'"]),
        ({"lanes": "origin,destination,mode; DC,C,Truk"}, ["lanes", "row 2", "Did you mean 'truck'"]),
        (NOWHERE | {"modes": "mode,speed; truck,500"}, ["lanes", "row 2", "speed", "'DC' has no coordinates"]),
        (NOWHERE | {"rates": "mode,per_km; truck,1"}, ["lanes", "row 2", "for its rates"]),
        (NOWHERE | {"modes": "mode,emissions_per_km; truck,1"}, ["lanes", "row 2", "for its emissions"]),
        ({"products": "product; P", "rates": BANDS}, ["products", "row 2", "rated by weight"]),
        ({"products": "product,weight; P,3 mi"}, ["products", "row 2", "Use kg, g, t, lb, oz or cwt"]),
        ({"modes": "mode; truck; truck"}, ["modes", "row 3", "also in row 2"]),
        ({"disruptions": "disruption,target; cut,DC>C by truk"}, ["row 2", "Did you mean 'truck'"]),
    ],
)
def test_bad_freight_gets_one_fault_that_names_its_row(changes, words):
    (fault,) = faults(ROAD, **changes)
    assert all(word in fault for word in words), fault


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"modes": "mode; truck; barge"}, "no lane in use has this mode"),
        ({"rates": "mode,from_distance,per_km; truck,0,1; truck,500,1"}, "such a distance"),
        ({"modes": "mode,max_weight; truck,500", "rates": BANDS}, "above the mode's max_weight"),
        ({"modes": "mode,max_weight; truck,5"}, "more than a vehicle"),
        ({"modes": "mode,max_weight; truck,5", "products": "product; P"}, "It counts as 0"),
    ],
)
def test_what_has_no_effect_gets_a_warning(changes, words):
    (warning,) = warnings(ROAD, **changes)
    assert words in warning


def test_a_mode_needs_no_distance_that_it_does_not_use():
    lanes = "origin,destination,mode,transit_time; DC,C,truck,2"
    found = kpis(ROAD | NOWHERE, lanes=lanes, modes="mode,speed; truck,500", rates=BANDS)
    assert_counts(found, transport_cost=60, in_transit=0.5)
