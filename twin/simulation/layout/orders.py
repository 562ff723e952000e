"""The terms of customer orders, the orders that are listed, and which lines go together."""

import numpy as np

from twin.clock import ticks
from twin.kernel import NONE, records, table
from twin.network import ALWAYS, Network, Orders, Routes, groups, mask_of
from twin.schema import RULES_BY_STOCK
from twin.simulation.layout.fields import Tables, sourcing_codes, starts_of, ticks_or_never
from twin.simulation.layout.freight import route_span
from twin.simulation.layout.streams import stream_keys
from twin.tables import Array

_FEW_LINES = 64


def placed_orders(network: Network) -> Orders:
    """The listed lines that a run places."""
    return network.orders if network.replay is None else network.replay


def known_lines(network: Network) -> Orders:
    """Those of them that have a reference, as the kernel's table `known` has them."""
    orders = placed_orders(network)
    return orders[orders.order != ""]


def raises_lines(network: Network, routes: Routes) -> Array:
    """Whether each route's multiple asks for more than whole units do anyway."""
    is_single_units = network.products.whole[routes.product] & (routes.multiple == 1)
    return np.asarray((routes.multiple > 0) & ~is_single_units)


def lay_out_orders(network: Network) -> Tables:
    """The terms of all orders, and the listed ones."""
    orders = placed_orders(network)
    of_terms, of_lines = np.split(_baskets(network, orders), [len(network.demand)])
    terms = _terms(network, of_terms)
    listed = _listed(orders, terms, of_lines)
    has_reference = orders.order != ""
    count = max(of_terms.max(initial=0), of_lines.max(initial=0)) + 1
    baskets = table(records.Basket, count)
    is_to_come = has_reference & (orders.date < network.settings.horizon)
    np.maximum.at(baskets["last_placed"], of_lines[is_to_come], listed["placed"][is_to_come])
    return {
        "demand": terms,
        "listed": listed,
        "baskets": baskets,
        "known": table(records.KnownLine, int(has_reference.sum())),
        "incoming": table(records.IncomingLine, _FEW_LINES),
    }


def _baskets(network: Network, orders: Orders) -> Array:
    """The basket of each row of demand, and then of each listed line.

    A customer has one for each label and each reference, and one for the lines with neither.
    The opening backlog comes in at one moment, so there the date parts orders too.
    """
    demand = network.demand
    has_reference = orders.order != ""
    backlog_date = np.where(has_reference, 0, orders.date.clip(max=0))
    return groups(
        np.append(demand.customer, orders.customer),
        np.append(np.zeros(len(demand), bool), has_reference),
        np.append(np.zeros(len(demand)), backlog_date),
        np.append(demand.order, orders.order),
    )


def _terms(network: Network, basket: Array) -> Array:
    demand = network.demand
    routes = network.routes
    keeps_hours = network.sites.calendar[routes.origin] != ALWAYS
    own_routes = route_span(routes, len(network.stocks) + np.arange(len(demand)))
    first_route = own_routes["first_route"]
    has_one_route = own_routes["end_route"] == first_route + 1
    is_raised = has_one_route & raises_lines(network, routes)[first_route]
    terms = table(
        records.DemandTerms,
        len(demand),
        basket=basket,
        whole=network.products.whole[demand.product],
        multiple=np.where(is_raised, routes.multiple[first_route], 0),
        due_in=ticks(demand.due_in),
        patience=ticks(demand.patience),
        deliver_in=ticks_or_never(demand.deliver_in),
        earliest=ticks_or_never(demand.earliest),
        min_life=ticks(demand.min_life),
        ship_complete=demand.ship_complete,
        fine=demand.fine,
        fine_share=demand.fine_share,
        priority=demand.priority,
        sourcing=sourcing_codes(demand.sourcing),
        goes_by_stock=np.isin(demand.sourcing, RULES_BY_STOCK) & ~has_one_route,
        moves_due=mask_of(routes.demand[keeps_hours], len(demand)),
        first_source=routes.source[first_route],
        **own_routes,
    )
    names = (network.sites.site[demand.customer], network.products.product[demand.product])
    terms["rounding"]["key"] = stream_keys("demand", *names)
    return terms


def _listed(orders: Orders, terms: Array, basket: Array) -> Array:
    placed = ticks(orders.date)
    by_terms = placed + terms["due_in"][orders.demand]
    as_given = ticks(np.nan_to_num(orders.due))
    has_reference = orders.order != ""
    # The lines are sorted by date and then by their terms.
    alike = groups(orders.date, orders.demand)
    return table(
        records.ListedOrder,
        len(orders),
        # A random line has 0.
        salt=1 + np.arange(len(orders)) - np.searchsorted(alike, alike),
        units=orders.quantity,
        placed=placed,
        due=np.where(np.isnan(orders.due), by_terms, as_given),
        priority=orders.priority,
        price=orders.price,
        demand=orders.demand,
        basket=basket,
        known=np.where(has_reference, starts_of(has_reference), NONE),
    )
