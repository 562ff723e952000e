"""Routes, lanes, fleets and supplies."""

import numpy as np
import pandas as pd

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.kernel import NONE, records, table
from twin.network import Network, Routes, Tariffs, groups, total
from twin.simulation.layout.fields import Tables, indices, span
from twin.simulation.layout.freight import dock_fields, is_weighed, lay_out_freight
from twin.simulation.layout.line_groups import has_choice
from twin.simulation.layout.orders import raises_lines
from twin.simulation.layout.stocks import outlets
from twin.simulation.layout.streams import Streams, stream_keys
from twin.simulation.series import DailySeries
from twin.tables import Array


def tariff_fields(tariffs: Tariffs) -> Tables:
    """The fields of the kernel's routes from which `twin.kernel.tariffs` charges."""
    return {"unit_cost": tariffs.per_unit, "shipment_cost": tariffs.per_shipment}


def lay_out_transport(
    network: Network, series: DailySeries, streams: Streams, inlet: Array
) -> Tables:
    """The tables of transport and supply, given each demand's inlet."""
    docks = network.docks
    fleets = network.fleets
    lane_rows = table(
        records.LaneState,
        len(docks),
        names=stream_keys("lanes", *_names(network, docks)),
        **dock_fields(network),
    )
    fleet_rows = table(records.Fleet, len(fleets), vehicles=fleets.vehicles)
    by_supply = np.argsort(network.routes.supply, kind="stable")
    routes = _routes(network, series, streams, inlet)
    may_move = routes["has_alternative"].any() or has_choice(network).any()
    return {
        "routes": routes,
        **lay_out_freight(network, routes["company"]),
        "revisits": table(records.Queued, len(routes) + len(network.routings) if may_move else 0),
        "lanes": lane_rows,
        "fleets": fleet_rows,
        "loading": table(records.Loading, 1),
        "supplies": _supplies(network, streams, network.routes.supply[by_supply]),
        "supply_routes": indices(by_supply),
    }


def _names(network: Network, routes: Routes) -> tuple[Array, Array, Array, Array]:
    sites = network.sites.site
    product = network.products.product[routes.product]
    return sites[routes.origin], sites[routes.destination], product, routes.mode


def _is_plain(network: Network, receiving_stock: Array, has_alternative: Array) -> Array:
    """Whether a customer order on each route needs no record, so long as the stock is there."""
    routes = network.routes
    # With one route, a line is raised to its multiple as it comes in.
    is_raised_later = has_alternative & raises_lines(network, routes)
    is_by_most_stock = routes.of_demand(network.demand.sourcing == "most_stock", False)
    seeks_fullest = has_alternative & is_by_most_stock
    takes_orders_as_they_are = (routes.share == 1) & ~is_raised_later & ~seeks_fullest
    is_unfollowed = receiving_stock == NONE
    is_free_to_leave = ~routes.docked & np.isinf(network.sites.throughput[routes.origin])
    may_be_early = routes.of_demand(np.isnan(network.demand.earliest), True)
    keeps = np.isinf(network.products.shelf_life[routes.product])
    leaves_at_once = routes.from_stock & is_free_to_leave & may_be_early
    return np.asarray(leaves_at_once & takes_orders_as_they_are & is_unfollowed & keeps)


def _companies(routes: Routes) -> Array:
    """Numbers the sets of routes whose goods travel together.

    A fleet or a `min_load` joins all the rows of a lane. Otherwise a row's products travel
    together, unless a history gives them different times.
    """
    time, _ = pd.factorize(routes.transit_time)
    is_own = ~routes.shared
    return groups(routes.dock, routes.row * is_own, time * is_own)


def _routes(network: Network, series: DailySeries, streams: Streams, inlet: Array) -> Array:
    routes = network.routes
    demand = network.demand
    supplies = network.supplies
    names = _names(network, routes)
    receiving_stock = np.where(routes.to_stock, routes.buyer_stock, routes.of_demand(inlet, NONE))
    takers = total(routes.buyer, ~routes.is_mode)[routes.buyer]
    has_alternative = (takers > 1) | routes.lateral | routes.is_mode
    has_alternative |= routes.of_buyer_stock(has_choice(network), False)
    is_plain = _is_plain(network, receiving_stock, has_alternative)
    mean_transit = means(routes.transit_time)
    is_instant = (mean_transit == 0) & routes.overtaking
    company = _companies(routes)
    has_company = np.bincount(company)[company] > 1
    tariffs = network.tariffs()
    is_free = (tariffs.per_unit == 0) & (tariffs.per_shipment == 0) & ~is_weighed(routes)
    return table(
        records.Route,
        len(routes),
        number=np.arange(len(routes)),
        source=routes.source,
        stock=receiving_stock,
        lane=routes.dock,
        chooses=routes.chooses,
        is_mode=routes.is_mode,
        demand=routes.demand,
        company=company,
        has_company=has_company,
        is_collected=is_instant & is_free & ~has_company & ~routes.docked,
        series=series.of_route,
        names=stream_keys("routes", *names),
        has_alternative=has_alternative,
        on_cycle=routes.on_cycle,
        lateral=routes.lateral,
        min_order=routes.of_supply(supplies.min_order, 0) * routes.to_stock,
        mean_yield=routes.of_supply(means(supplies.good_share), 1),
        priority=routes.priority,
        share=routes.share,
        multiple=routes.multiple,
        partial=routes.partial,
        docked=routes.docked,
        overtaking=routes.overtaking,
        plain=is_plain,
        direct=is_plain,
        instant=is_instant,
        transit=streams.add("lanes.transit_time", routes.transit_time, *names, scale=DAY),
        return_time=streams.add("lanes.return_time", routes.return_time, *names, scale=DAY),
        mean_transit=mean_transit * DAY,
        mean_lead_time=routes.mean_lead_time * DAY,
        switch_after=ticks(routes.switch_after),
        price=routes.of_demand(demand.price, 0),
        lost_cost=routes.of_demand(demand.lost_cost, 0),
        backorder_cost=routes.of_demand(demand.backorder_cost, 0) / DAY,
        **tariff_fields(tariffs),
    )


def _supplies(network: Network, streams: Streams, of_sorted_routes: Array) -> Array:
    supplies = network.supplies
    names = (network.sites.site[supplies.supplier], network.products.product[supplies.product])
    rows = table(
        records.Supply,
        len(supplies),
        outlet=outlets(network),
        unit_cost=supplies.unit_cost,
        unit_time=DAY / supplies.capacity,
        mean_yield=means(supplies.good_share),
        mean_lead_time=supplies.mean_lead_time * DAY,
        good_share=streams.add("supply.yield", supplies.good_share, *names),
        lead_time=streams.add("supply.lead_time", supplies.lead_time, *names, scale=DAY),
        **span("route", of_sorted_routes, np.arange(len(supplies))),
    )
    rows["rounding"]["key"] = stream_keys("supply", *names)
    return rows
