"""The ways to make, buy and move goods, as the planner sees them: at their means.

A `lag` is the number of buckets from a job's start, or an order, to the goods.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

import twin
from optimizer.planning.allowances import Allowances
from twin.toolkit import Bools, DemandGraph, Floats, Ints, NetworkTable, Routes


class MeanRoutings(NetworkTable):
    """The Network's routings, row for row. Their costs include the line's hourly cost."""

    line: Ints
    product: Ints
    stock: Ints
    stage: Ints
    usual_share: Floats
    min_batch: Floats
    max_batch: Floats
    least_job: Floats
    """The `min_batch`, and for a whole product at least one unit."""
    unit_time: Floats
    batch_time: Floats
    setup_time: Floats
    """The mean of the changeovers into the product."""
    unit_cost: Floats
    batch_cost: Floats
    setup_cost: Floats
    good_share: Floats
    """The yield."""
    is_unlimited: Bools
    """Whether the line has unlimited machines and no crew. Its work is then only a lead time."""
    lead_time: Floats
    """The days that output takes beyond the work that counts against the line."""
    lag: Ints


class UsableRoutes(Routes):
    """The routes into stocks that a plan may use.

    `unit_cost` and `shipment_cost` are the tariff's linear rate without duty, and its fixed
    charge. A stock that keeps its own policy uses only its usual lanes, in any amounts and with no
    fixed charge.
    """

    number: Ints
    """Its row in the Network's routes."""
    planned: Bools
    """Whether its buyer is planned."""
    delay: Floats
    """The days that the plan allows beyond the mean lead time."""
    lag: Ints
    good_share: Floats
    """The supplier's yield."""
    capacity: Floats
    """The supplier's units a day."""
    purchase_cost: Floats
    min_order: Floats
    shut_for: Floats
    """The days until it is taken to open again."""


def _whole_buckets(days: np.ndarray, bucket: float) -> np.ndarray:
    """Rounded up."""
    buckets: np.ndarray = np.ceil(days / bucket - 1e-9)
    return buckets.clip(0).astype(int)


def mean_routings(network: twin.Network, bucket: float) -> MeanRoutings:
    """The routings, for buckets of so many days."""
    routings = network.routings
    changeovers = network.changeovers
    lines = network.lines[routings.line]
    unit_time = twin.means(routings.unit_time)
    batch_time = twin.means(routings.batch_time)
    setup_time = _mean_setup(network, twin.means(routings.setup_time), twin.means(changeovers.time))
    setup_cost = _mean_setup(network, routings.setup_cost, changeovers.cost)

    is_unlimited = np.isinf(lines.machines) & (lines.crew < 0)
    least_job = np.maximum(routings.min_batch, network.products.whole[routings.product])
    least_work = least_job * unit_time
    beyond_bucket = np.where(least_work > bucket, least_work, 0)
    job_time = setup_time + batch_time + beyond_bucket
    lead_time = routings.hold + np.where(is_unlimited, job_time, 0)
    daily_cost = 24 * lines.hourly_cost
    return MeanRoutings.of(
        routings,
        least_job=least_job,
        unit_time=unit_time,
        batch_time=batch_time,
        setup_time=setup_time,
        unit_cost=routings.unit_cost + daily_cost * unit_time,
        batch_cost=daily_cost * batch_time,
        setup_cost=setup_cost + daily_cost * setup_time,
        good_share=twin.means(routings.good_share),
        is_unlimited=is_unlimited,
        lead_time=lead_time,
        lag=_whole_buckets(lead_time, bucket),
    )


def _mean_setup(network: twin.Network, usual: np.ndarray, by_changeover: np.ndarray) -> np.ndarray:
    """A time or a cost of each routing, on average over the line's other products before it."""
    line = network.routings.line
    following = network.changeovers.next
    others = np.maximum(np.bincount(line)[line] - 1, 1)
    # A changeover that leaves it blank takes the usual one.
    differences = np.nan_to_num(by_changeover - usual[following])
    total_difference = np.bincount(following, differences, len(usual))
    return np.asarray(usual + total_difference / others)


def usable_routes(
    network: twin.Network,
    position: twin.Position,
    planned_stocks: np.ndarray,
    bucket: float,
    allowances: Allowances,
) -> UsableRoutes:
    """The routes of a plan from that position, for buckets of so many days."""
    routes = network.routes
    supplies = network.supplies
    tariffs = network.tariffs()
    planned = routes.of_buyer_stock(planned_stocks, False)
    lead_time = routes.mean_lead_time + allowances.delay
    # Planned goods must be there in time. Those of a policy come when they come.
    nearest_lag = np.round(lead_time / bucket).astype(int)
    # Rounding the solved plan sees to these, which is far quicker than branching on them.
    is_any_whole_number = network.products.whole[routes.product] & (routes.multiple == 1)
    usual_charge = tariffs.rated_per_order / routes.usual_units
    is_of_first_choice = np.isin(routes.choice, routes.choice[routes.first_choice])
    every_route = UsableRoutes.of(
        routes,
        number=np.arange(len(routes)),
        planned=planned,
        first_choice=routes.first_choice | (routes.is_mode & is_of_first_choice),
        delay=np.broadcast_to(allowances.delay, len(routes)),
        lag=np.where(planned, _whole_buckets(lead_time, bucket), nearest_lag),
        good_share=routes.of_supply(twin.means(supplies.good_share), 1),
        capacity=routes.of_supply(supplies.capacity, np.inf),
        purchase_cost=routes.of_supply(supplies.unit_cost, 0),
        unit_cost=tariffs.linear_rate - tariffs.duty + np.where(planned, 0, usual_charge),
        shipment_cost=np.where(planned, tariffs.fixed_charge, 0),
        min_order=np.where(planned, routes.of_supply(supplies.min_order, 0), 0),
        multiple=np.where(planned & ~is_any_whole_number, routes.multiple, 0),
        shut_for=np.where(position.route_is_shut, allowances.outage, 0),
    )
    # A plan names its modes, so that its goods take the time that it counted on.
    may_be_named = routes.draws & ~routes.lateral & ~routes.chooses
    is_allowed = np.where(planned, may_be_named, routes.usual)
    return every_route[routes.to_stock & is_allowed]


def duty_by_bucket(network: twin.Network, routes: UsableRoutes, edges: np.ndarray) -> np.ndarray:
    """On a unit by each route. Planned goods arrive as a bucket starts, and others at any time."""
    duty = np.zeros((len(routes), len(edges) - 1))
    if len(network.duties):
        for bucket, (start, end) in enumerate(pairwise(edges)):
            at_start = network.duty_between(start, start)[routes.number]
            on_average = network.duty_between(start, end)[routes.number]
            duty[:, bucket] = np.where(routes.planned, at_start, on_average)
    return duty


def departures(
    network: twin.Network, routes: UsableRoutes, edges: np.ndarray, bucket: float
) -> np.ndarray:
    """For each route and bucket of arrival, the bucket to order in; negative if there is none.

    A lead time in working days has no one lag. Where orders of one bucket could be timed for
    several, as for a Friday and its weekend, they are for the first.
    """
    ordered = np.arange(len(edges) - 1) - routes.lag[:, None]
    counts_working_days = routes.of_supply(network.supplies.in_working_days, False)
    for route in np.flatnonzero(routes.planned & counts_working_days):
        arrivals = edges[:-1] - routes.delay[route]
        latest = network.latest_orders(np.full(len(arrivals), routes.number[route]), arrivals)
        buckets = np.floor((latest - edges[0]) / bucket + 1e-9).astype(int)
        is_first = np.diff(buckets, prepend=-1) > 0
        ordered[route] = np.where(is_first, buckets, -1)
    return ordered


def possible_draws(network: twin.Network, routes: UsableRoutes) -> DemandGraph:
    """Which stock may draw on which: through any of the routes, backups too, or as a component."""
    transfers = routes[routes.from_stock]
    needs = network.needs
    return DemandGraph(
        users=np.append(transfers.buyer, needs.stock),
        sources=np.append(transfers.source, needs.component_stock),
        units=np.append(np.ones(len(transfers)), needs.quantity),
    )


def components_by_stock(network: twin.Network) -> dict[int, list[tuple[int, float]]]:
    """For any stock, those of its components, each with the quantity for a unit started."""
    components = defaultdict(list)
    for _, stock, component, quantity in network.needs.each("stock", "component_stock", "quantity"):
        components[stock].append((component, quantity))
    return components
