"""What the example's customers order, and how it reaches them."""

import math

from twin.examples.production import FinishedGood
from twin.examples.sites import Location, Row, SalesChannel, Tables

CASES_A_TRUCK = 2000
_CHANCE_OF_A_LINE = 0.4
"""That a customer's order has a line for any one product."""
_WEEKDAYS = {"Mon-Fri": 1.3, "Sat": 0.5, "Sun": 0}
_GROWTH = {
    "2027-03-01": 1.08,
    "2027-04-01": 1.18,
    "2027-05-01": 1.3,
    "2027-06-01": 1.42,
    "2027-07-01": 1.52,
    "2028-04-01": 1.42,
    "2028-06-01": 1.25,
    "2028-07-01": 1.1,
}
_PROFILES = {
    "steady": _WEEKDAYS | {"Jul": 1.06, "Dec": 1.06},
    "growing": _WEEKDAYS | _GROWTH,
}
_INBOUND_LANE: Row = {
    "origin": "kind=supplier",
    "destination": "kind=factory",
    "transit_time": 1,
    "shipment_cost": 400,
}


def demand_tables(goods: list[FinishedGood], channels: list[SalesChannel]) -> Tables:
    """`demand` and `profiles`. `channels` has that of each customer."""
    volume = sum(channel.order_size / channel.interval for channel in channels)
    distinct = dict.fromkeys(channels)
    demand = [_demand_row(good, channel, volume) for good in goods for channel in distinct]
    profiles: list[Row] = [
        {"profile": name, "when": when, "factor": factor}
        for name, factors in _PROFILES.items()
        for when, factor in factors.items()
    ]
    return {"demand": demand, "profiles": profiles}


def _demand_row(good: FinishedGood, channel: SalesChannel, volume: float) -> Row:
    """`volume` is what all customers order a day, in the unit of a channel's `order_size`."""
    cases = good.cases_a_day * channel.order_size / volume
    mean = f"{cases:.4g}"
    sd = float(mean) / 2
    return {
        "customer": f"channel={channel.name}",
        "product": good.name,
        "order": "regular",
        "interval": f"exponential(mean={channel.interval * _CHANCE_OF_A_LINE:g})",
        "probability": _CHANCE_OF_A_LINE,
        "quantity": f"gamma(mean={mean}, sd={sd:.6g})",
        "profile": "growing" if good.plant == "Plant-B" else "steady",
        "due_in": 1,
        "patience": channel.patience,
        "price": round(good.price * channel.price_factor, 2),
        "lost_cost": 1,
        "fine_share": channel.fine_share,
    }


def transport_tables(
    goods: list[FinishedGood], plants: list[Location], warehouse_of: dict[Location, Location]
) -> Tables:
    """`lanes` and `fleets`. Each plant has trucks of its own, which go to every warehouse."""
    warehouses = dict.fromkeys(warehouse_of.values())
    lanes = [_INBOUND_LANE]
    for plant in plants:
        lanes += [_trunk_lane(plant, warehouse) for warehouse in warehouses]
    for customer, warehouse in warehouse_of.items():
        lanes.append(_delivery_lane(warehouse, customer))
    fleets = [_fleet_row(plant, goods, len(warehouses)) for plant in plants]
    return {"lanes": lanes, "fleets": fleets}


def _fleet_of(plant: Location) -> str:
    return f"{plant.name}-trucks"


def _fleet_row(plant: Location, goods: list[FinishedGood], warehouse_count: int) -> Row:
    cases_a_day = sum(good.cases_a_day for good in goods if good.plant == plant.name)
    truckloads = cases_a_day / CASES_A_TRUCK
    return {
        "fleet": _fleet_of(plant),
        "vehicles": 2 * warehouse_count + math.ceil(3 * truckloads),
        "capacity": CASES_A_TRUCK,
        "daily_cost": 60,
    }


def _road(origin: Location, destination: Location) -> Row:
    hours = round(3 + origin.km_to(destination) / 55)
    return {
        "origin": origin.name,
        "destination": destination.name,
        "transit_time": f"lognormal(mean={hours}, sd={hours / 4:g}) h",
    }


def _trunk_lane(plant: Location, warehouse: Location) -> Row:
    km = plant.km_to(warehouse)
    return {
        **_road(plant, warehouse),
        "fleet": _fleet_of(plant),
        "min_load": 0.8 * CASES_A_TRUCK,
        "max_wait": 2,
        "shipment_cost": round(100 + 1.2 * km),
        "product": f"plant={plant.name}",
        "emissions": round(km / 2500, 3),
    }


def _delivery_lane(warehouse: Location, customer: Location) -> Row:
    km = warehouse.km_to(customer)
    return {**_road(warehouse, customer), "unit_cost": round(0.2 + km / 1000, 2)}
