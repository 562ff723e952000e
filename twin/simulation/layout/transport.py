"""Routes, lanes, fleets and supplies."""

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.kernel import NONE, records, table
from twin.network import Network
from twin.simulation.layout.fields import Tables
from twin.simulation.layout.streams import Streams
from twin.tables import Array


def lay_out_transport(network: Network, streams: Streams, inlet: Array) -> Tables:
    routes = network.routes
    lanes = network.lanes
    supplies = network.supplies
    fleets = network.fleets
    count = len(network.stocks)
    sites = network.sites
    products = network.products
    lane_names = (
        sites.site[routes.origin],
        sites.site[routes.destination],
        products.product[routes.product],
        routes.mode,
    )
    supply_names = sites.site[supplies.supplier], products.product[supplies.product]
    stock = np.append(np.arange(count), inlet)[routes.buyer]
    plain = (routes.share == 1) & (routes.source < count) & (stock == NONE) & ~routes.docked
    plain &= np.isinf(sites.throughput[routes.origin]) & np.isinf(
        products.shelf_life[routes.product]
    )

    def term(name: str) -> Array:
        return np.asarray(np.append(np.zeros(count), network.demand.columns[name])[routes.buyer])

    return {
        "routes": table(
            records.Route,
            len(routes),
            number=np.arange(len(routes)),
            stock=stock,
            transit=streams.add("lanes.transit_time", routes.transit_time, *lane_names, scale=DAY),
            return_time=streams.add(
                "lanes.return_time", routes.return_time, *lane_names, scale=DAY
            ),
            mean_transit=means(routes.transit_time) * DAY,
            mean_lead_time=routes.mean_lead_time * DAY,
            switch_after=ticks(routes.switch_after),
            instant=(means(routes.transit_time) == 0) & routes.overtaking,
            plain=plain,
            direct=plain,
            unit_cost=routes.unit_cost + sites.handling_cost[routes.origin],
            price=term("price"),
            lost_cost=term("lost_cost"),
            backorder_cost=term("backorder_cost") / DAY,
            **routes.pick(
                "source",
                "lane",
                "overtaking",
                "partial",
                "docked",
                "priority",
                "share",
                "multiple",
                "shipment_cost",
            ),
        ),
        "lanes": table(
            records.LaneState,
            len(lanes),
            max_wait=ticks(lanes.max_wait),
            **lanes.pick("min_load", "calendar", "fleet", "shared"),
        ),
        "fleets": table(records.Fleet, len(fleets), **fleets.pick("vehicles", "capacity")),
        "loading": table(records.Loading, 1),
        "supplies": table(
            records.Supply,
            len(supplies),
            outlet=count + np.arange(len(supplies)),
            unit_time=DAY / supplies.capacity,
            mean_yield=means(supplies.columns["yield"]),
            mean_lead_time=means(supplies.lead_time) * DAY,
            good_share=streams.add("supply.yield", supplies.columns["yield"], *supply_names),
            lead_time=streams.add("supply.lead_time", supplies.lead_time, *supply_names, scale=DAY),
            **supplies.pick("unit_cost", "min_order"),
        ),
    }
