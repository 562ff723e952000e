"""Rates, the size of vehicles, and the docks and modes of the routes that choose one."""

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.kernel import NONE, records, table
from twin.network import Network, Routes, first_of_each, lookup, mask_of, shares_by_weight, spans
from twin.simulation.layout.fields import Tables, span
from twin.tables import Array


def is_weighed(routes: Routes) -> Array:
    """Whether the size of each route's shipments is kept, for a price or for a choice of mode."""
    return np.asarray((routes.is_rated | routes.is_mode) & ~routes.chooses)


def route_span(routes: Routes, buyers: Array) -> Tables:
    """Each buyer's `first_route` and `end_route`, which leave out the modes that are chosen."""
    first, end = spans(routes.buyer, buyers)
    first_mode, end_mode = spans(routes.buyer[routes.is_mode], buyers)
    return {"first_route": first, "end_route": end - (end_mode - first_mode)}


def lay_out_freight(network: Network, company: Array) -> Tables:
    """The shipments, given each route's `company`, and the tables that only freight fills."""
    count = company.max(initial=0) + 1
    is_rated = mask_of(company[is_weighed(network.routes)], count)
    names = table(records.Band, 0).dtype.names or ()
    bands = {name: network.rates.columns[name] for name in names}
    return {
        "shipments": table(records.Shipment, count, is_rated=is_rated),
        "payloads": table(records.Payload, count if is_rated.any() else 0),
        "freight": _freight(network) if is_rated.any() else table(records.Freight, 0),
        "bands": table(records.Band, len(network.rates), **bands),
    }


def _freight(network: Network) -> Array:
    routes = network.routes
    rows = table(
        records.Freight,
        len(routes),
        weight=network.products.weight[routes.product],
        distance=np.nan_to_num(routes.distance),
        max_weight=routes.vehicle_weight,
        capacity=routes.vehicle_load,
        by_weight=shares_by_weight(routes, network.rates),
        is_oversized=routes.are_oversized(network.products),
        **span("band", network.rates.zone, routes.zone),
    )
    modes = np.flatnonzero(routes.is_mode)
    choice = routes.choice[modes]
    choosers = np.flatnonzero(routes.chooses)
    choosers = choosers[np.argsort(routes.choice[choosers])]
    rows["chooser"][modes] = choosers[choice]
    rows["first_mode"][choosers] = modes[first_of_each(choice)]
    rows["end_mode"][choosers] = rows["first_mode"][choosers] + np.bincount(choice)
    return rows


def dock_fields(network: Network) -> Tables:
    """What each dock's goods wait for. Where they choose a mode, that is the moment's last order.

    But if a mode takes no time, they choose at once, so as to arrive as they would by it alone.
    """
    docks = network.docks
    routes = network.routes
    chooses = docks.chooses
    fleet = np.where(chooses, NONE, docks.fleet)
    modes = routes[routes.is_mode]
    is_instant = means(modes.transit_time) == 0
    may_wait = ~is_instant | modes.shared
    count = routes.choice.max(initial=-1) + 1
    has_instant_mode = lookup(mask_of(modes.choice[is_instant], count), docks.choice, False)
    has_slow_mode = lookup(mask_of(modes.choice[may_wait], count), docks.choice, False)
    return {
        "min_load": docks.min_load,
        # A wait of one tick tells an order with no patience not to count on the goods.
        "max_wait": np.where(chooses, has_slow_mode, ticks(docks.max_wait)),
        "calendar": docks.calendar,
        "fleet": fleet,
        "capacity": np.where(fleet >= 0, docks.vehicle_load, np.inf),
        "max_weight": np.where(fleet >= 0, docks.vehicle_weight, np.inf),
        "chooses": chooses,
        "looks_last": chooses & ~has_instant_mode,
        "is_weighed": mask_of(routes.dock[is_weighed(routes)], len(docks)),
    }
