"""Values, prices over time, payment terms, and what goods pay on arrival."""

import numpy as np

from twin.clock import ticks
from twin.kernel import NONE, records, table
from twin.network import FLAT, Network, added_up, lookup, members
from twin.simulation.layout.demand import steps_of
from twin.simulation.layout.fields import Tables, span
from twin.simulation.layout.orders import placed_orders
from twin.simulation.series import DailySeries
from twin.tables import Array


def lay_out_money(network: Network, series: DailySeries, tables: Tables) -> Tables:
    """Its own tables. It fills in the fields of the other `tables` that are about them."""
    values, valued_as = np.unique(network.stocks.value, return_inverse=True)
    tables["stocks"]["valued_as"][: len(valued_as)] = valued_as
    tables["routings"]["materials"] = network.materials
    routes = tables["routes"]
    terms = table(
        records.PaymentTerms,
        len(routes),
        customer=network.routes.of_demand(ticks(network.demand.payment_terms), 0),
        supplier=network.routes.of_supply(ticks(network.supplies.payment_terms), 0),
    )

    price_steps, first_step = steps_of(network.price_profiles)
    tables["demand"]["price_step"] = lookup(first_step, network.demand.price_profile, NONE)
    _price_backlog(network, tables["listed"])
    _link_landings(network, routes, tables["pipeline"])

    clock = tables["clock"]
    clock["has_terms"] = terms["customer"].any() or terms["supplier"].any()
    clock["has_price_steps"] = (tables["demand"]["price_step"] != NONE).any()
    clock["has_landings"] = len(network.landings) > 0
    duties = added_up(network.duties)
    return {
        "values": values,
        "payment_terms": terms,
        "price_steps": price_steps,
        "landings": _landings(network, duties.landing, series, routes),
        "duties": table(
            records.DutyPeriod,
            len(duties),
            start=duties.start,
            end=duties.end,
            rate=duties.rate,
            per_unit=duties.per_unit,
        ),
    }


def _price_backlog(network: Network, listed: Array) -> None:
    """The kernel knows only the price now, and these lines were ordered before the start."""
    orders = placed_orders(network)
    profile = network.demand.price_profile[orders.demand]
    lines = np.flatnonzero((orders.date < 0) & np.isnan(orders.price) & (profile >= 0))
    for places in members(profile[lines]):
        alike = lines[places]
        factors = network.price_profiles[profile[alike[0]]]
        if factors is not FLAT:
            usual = network.demand.price[orders.demand[alike]]
            listed["price"][alike] = usual * factors.at(listed["placed"][alike])


def _link_landings(network: Network, routes: Array, pipeline: Array) -> None:
    landings = network.landings
    numbers = np.arange(len(landings))
    on_route = landings.route >= 0
    routes["landing"][landings.route[on_route]] = numbers[on_route]
    pipeline["landing"] = lookup(routes["landing"], network.pipeline.route, NONE)
    pipeline["landing"][landings.pipeline_row[~on_route]] = numbers[~on_route]


def _landings(network: Network, of_periods: Array, series: DailySeries, routes: Array) -> Array:
    """A stock bears the cost in its own series, and a customer in that of its sales."""
    landings = network.landings
    to_stock = landings.buyer < len(network.stocks)
    of_buyer = lookup(series.of_source, np.where(to_stock, landings.buyer, -1), 0)
    periods = span("duty", of_periods, np.arange(len(landings)))
    return table(
        records.Landing,
        len(landings),
        next_duty=periods["first_duty"],
        end_duty=periods["end_duty"],
        stock=np.where(to_stock, landings.buyer, lookup(routes["stock"], landings.route, NONE)),
        route=landings.route,
        series=np.where(to_stock, of_buyer, lookup(series.of_route, landings.route, 0)),
        customs_value=landings.customs_value,
        receiving_rate=landings.receiving_cost,
    )
