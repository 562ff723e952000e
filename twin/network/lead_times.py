"""The lead times that `mrp` plans by, where a row leaves them blank."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from twin.distributions import means
from twin.network.arrays import greatest, lookup, total
from twin.network.flows import Flows
from twin.network.propagation import DemandGraph, mean_starts, settle
from twin.network.tables import Floats, Ints, Lines, PolicyRows, Routings


class LeadTimes(NamedTuple):
    """For each stock, the mean `days` of its slowest first choice, and that `route` or -1."""

    days: Floats
    route: Ints


def planned_lead_times(flows: Flows, job_sizes: Floats, lines: Lines, hours: Floats) -> LeadTimes:
    """A source that holds nothing adds its own time, and so does each earlier step.

    Args:
        flows: With linked routes.
        job_sizes: The good units of each stock's mean order.
        lines: What the routings refer to.
        hours: The share of the time that each line is open.
    """
    count = len(flows.stocks)
    routes = flows.routes
    numbers = np.flatnonzero(routes.usual & routes.to_stock & (routes.share > 0))
    inbound = routes[numbers]
    routings = flows.routings[flows.routings.usual]
    needs = flows.needs[np.isin(flows.needs.stock, routings.stock)]
    making = _making_times(routings, job_sizes, lines, hours)
    holds_nothing = flows.stocks.policy == "on_demand"

    def by_route(lead_times: Floats) -> Floats:
        waits = np.where(holds_nothing, lead_times, 0)
        return inbound.mean_lead_time + inbound.of_source_stock(waits, 0)

    def one_tier_down(lead_times: Floats) -> Floats:
        waits = np.where(holds_nothing, lead_times, 0)
        made = making + greatest(needs.stock, waits[needs.component_stock], count)
        return np.asarray(np.maximum(made, greatest(inbound.buyer, by_route(lead_times), count)))

    days = settle(one_tier_down, making)
    is_slowest = by_route(days) == days[inbound.buyer]
    route = np.full(count, -1)
    route[inbound.buyer[is_slowest]] = numbers[is_slowest]
    return LeadTimes(days, route)


def _making_times(routings: Routings, job_sizes: Floats, lines: Lines, hours: Floats) -> Floats:
    """For each stock, one step of a mean job on average over its lines, with no wait for others."""
    count = len(job_sizes)
    units = np.maximum(job_sizes[routings.stock] / means(routings.good_share), routings.min_batch)
    batch = np.minimum(units, routings.max_batch)
    batches = np.ceil(units / np.where(batch > 0, batch, 1) - 1e-9)
    machines = total(routings.stock, lines.machines[routings.line], count)[routings.stock]
    rounds = np.ceil(batches / np.maximum(machines, 1)).clip(1)
    unit_work = np.maximum(units / np.minimum(machines, batches).clip(1), batch)
    work = rounds * means(routings.batch_time) + unit_work * means(routings.unit_time)
    work += means(routings.setup_time)
    open_share = hours[routings.line]
    days = work / np.where(open_share > 0, open_share, 1) + routings.hold
    lines_of_stock = np.bincount(routings.stock, minlength=count)
    return total(routings.stock, days, count) / np.maximum(lines_of_stock, 1)


def mean_job_sizes(flows: Flows, rows: PolicyRows, rates: Floats, horizon: float) -> Floats:
    """For each stock, the demand between two of the orders of its row among `rows`, or its lot.

    A stock that is made on demand takes what the largest of its buyers' orders needs of it.
    """
    count = len(flows.stocks)
    graph = DemandGraph.along(flows.routes, flows.needs, mean_starts(flows.routings, count))
    between_lines = 1 / np.maximum(_lines_a_day(flows, graph, horizon), 1 / horizon)
    between_orders = np.fmax(rows.review_period, rows.cover)
    demand = rates[rows.stock] * np.maximum(between_orders, between_lines[rows.stock])
    own = greatest(rows.stock, np.fmax(demand, rows.order_quantity), count)

    passes_on = (graph.users < count) & (flows.stocks.policy == "on_demand")[graph.sources]

    def one_tier_up(sizes: Floats) -> Floats:
        needed = lookup(sizes, graph.users[passes_on], 0) * graph.units[passes_on]
        return np.asarray(np.maximum(own, greatest(graph.sources[passes_on], needed, count)))

    return settle(one_tier_up, own)


def _lines_a_day(flows: Flows, graph: DemandGraph, horizon: float) -> Floats:
    """For each stock, how many customers' lines call on it, directly or through others."""
    demand = flows.demand
    orders = flows.orders
    listed = total(orders.demand, orders.date < horizon, len(demand)) / horizon
    random = np.where(demand.random, demand.probability / means(demand.interval), 0)
    direct = np.append(np.zeros(len(flows.stocks)), listed + random)
    return replace(graph, units=np.ones(len(graph.units))).explode(direct)
