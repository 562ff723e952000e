"""Routes, lanes, fleets and supplies."""

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.kernel import NONE, records, table
from twin.network import Network, Tariffs
from twin.simulation.layout.fields import Tables
from twin.simulation.layout.stocks import outlets
from twin.simulation.layout.streams import Streams
from twin.tables import Array


def tariff_fields(tariffs: Tariffs) -> Tables:
    """The fields of the kernel's routes from which `twin.kernel.tariffs` charges."""
    return {"unit_cost": tariffs.per_unit, "shipment_cost": tariffs.per_shipment}


def lay_out_transport(network: Network, streams: Streams, inlet: Array) -> Tables:
    """The tables of transport and supply, given each demand's inlet."""
    lanes = network.lanes
    fleets = network.fleets
    lane_rows = table(
        records.LaneState,
        len(lanes),
        min_load=lanes.min_load,
        max_wait=ticks(lanes.max_wait),
        calendar=lanes.calendar,
        fleet=lanes.fleet,
        shared=lanes.shared,
    )
    fleet_rows = table(
        records.Fleet, len(fleets), vehicles=fleets.vehicles, capacity=fleets.capacity
    )
    return {
        "routes": _routes(network, streams, inlet),
        "lanes": lane_rows,
        "fleets": fleet_rows,
        "loading": table(records.Loading, 1),
        "supplies": _supplies(network, streams),
    }


def _is_plain(network: Network, receiving_stock: Array) -> Array:
    """Whether a customer order on each route needs no record, so long as the stock is there."""
    routes = network.routes
    takes_whole_orders = routes.share == 1
    is_unfollowed = receiving_stock == NONE
    leaves_at_once = ~routes.docked & np.isinf(network.sites.throughput[routes.origin])
    keeps = np.isinf(network.products.shelf_life[routes.product])
    return np.asarray(
        routes.from_stock & takes_whole_orders & is_unfollowed & leaves_at_once & keeps
    )


def _routes(network: Network, streams: Streams, inlet: Array) -> Array:
    routes = network.routes
    demand = network.demand
    sites = network.sites.site
    product = network.products.product[routes.product]
    names = (sites[routes.origin], sites[routes.destination], product, routes.mode)
    receiving_stock = np.where(routes.to_stock, routes.buyer_stock, routes.of_demand(inlet, NONE))
    is_plain = _is_plain(network, receiving_stock)
    mean_transit = means(routes.transit_time)
    return table(
        records.Route,
        len(routes),
        number=np.arange(len(routes)),
        source=routes.source,
        stock=receiving_stock,
        lane=routes.lane,
        priority=routes.priority,
        share=routes.share,
        multiple=routes.multiple,
        partial=routes.partial,
        docked=routes.docked,
        overtaking=routes.overtaking,
        plain=is_plain,
        direct=is_plain,
        instant=(mean_transit == 0) & routes.overtaking,
        transit=streams.add("lanes.transit_time", routes.transit_time, *names, scale=DAY),
        return_time=streams.add("lanes.return_time", routes.return_time, *names, scale=DAY),
        mean_transit=mean_transit * DAY,
        mean_lead_time=routes.mean_lead_time * DAY,
        switch_after=ticks(routes.switch_after),
        price=routes.of_demand(demand.price, 0),
        lost_cost=routes.of_demand(demand.lost_cost, 0),
        backorder_cost=routes.of_demand(demand.backorder_cost, 0) / DAY,
        **tariff_fields(network.tariffs()),
    )


def _supplies(network: Network, streams: Streams) -> Array:
    supplies = network.supplies
    names = (network.sites.site[supplies.supplier], network.products.product[supplies.product])
    return table(
        records.Supply,
        len(supplies),
        outlet=outlets(network),
        unit_cost=supplies.unit_cost,
        min_order=supplies.min_order,
        unit_time=DAY / supplies.capacity,
        mean_yield=means(supplies.good_share),
        mean_lead_time=means(supplies.lead_time) * DAY,
        good_share=streams.add("supply.yield", supplies.good_share, *names),
        lead_time=streams.add("supply.lead_time", supplies.lead_time, *names, scale=DAY),
    )
