"""Refuses what is too large to simulate. The engine stops what only a run can show."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from twin.clock import DAY
from twin.distributions import means
from twin.faults import Findings
from twin.network.arrays import lookup, total
from twin.network.network import Network
from twin.network.tables import Floats, Ints, PolicyRows

MAX_EVENTS = 10**10
"""The most events that all rows together may ask of one replication."""
MAX_PIECES = 10**8
"""The most trips of one route, jobs of one routing or failures of one line."""
BUCKETS_PER_EVENT = 10
"""Netting so many of an `mrp` stock's buckets takes about as long as an event does."""
MAX_STOCKS = (1 << 24) - 1


@dataclass(frozen=True)
class _Events:
    """How many events of one kind each of a table's `rows` makes, and the `most` that one may."""

    table: str
    column: str
    what: str
    rows: Ints
    counts: Floats
    most: int
    remedy: str = "Raise it"


def check_size(network: Network, findings: Findings) -> None:
    """Reports a model with too many stocks, and each row that makes too many events."""
    count = len(network.stocks) + len(network.supplies) + len(network.demand)
    if count > MAX_STOCKS:
        size = f"there are {count:,} stocks, supplies and demands"
        problem = f"{size}, and the limit is {MAX_STOCKS:,}"
        findings.fault("inventory", None, None, problem, "Group products, or split the model")

    # The cells of a row with a fault may be anything.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        kinds = list(_all_events(network))
    ticks_in_run = int(network.settings.horizon * DAY)
    is_within_limits = True
    for kind in kinds:
        most = min(kind.most, ticks_in_run)
        problem = f"this makes over {most:,} {kind.what} in a replication"
        for row in np.unique(kind.rows[kind.counts > most]):
            findings.fault(kind.table, row, kind.column, problem, kind.remedy)
            is_within_limits = False
    if is_within_limits:
        _check_sum(kinds, findings)


def _check_sum(kinds: list[_Events], findings: Findings) -> None:
    """Names the row that makes the most, over all that its selectors pick."""
    if sum(np.nansum(kind.counts) for kind in kinds) <= MAX_EVENTS:
        return
    kind = max(kinds, key=lambda kind: np.nansum(kind.counts))
    by_row = total(kind.rows, np.nan_to_num(kind.counts))
    problem = (
        f"a replication needs over {MAX_EVENTS:,} events, "
        f"and this makes {by_row.max():,.0f} {kind.what}"
    )
    findings.fault(kind.table, int(by_row.argmax()), kind.column, problem, kind.remedy)


def _all_events(network: Network) -> Iterator[_Events]:
    horizon = network.settings.horizon
    orders = _most_orders(network)
    yield _Events("demand", "interval", "orders", network.demand.row, orders, MAX_EVENTS)
    for policies in (network.stocks, network.later_policies):
        reviews = _reviews(policies, horizon)
        yield _Events("inventory", "review_period", "reviews", policies.row, reviews, MAX_EVENTS)
        steps = reviews * _buckets(policies) / BUCKETS_PER_EVENT
        remedy = "Raise it, or shorten lead_time, safety_time or cover"
        what = "steps of mrp"
        yield _Events("inventory", "review_period", what, policies.row, steps, MAX_EVENTS, remedy)

    lines = network.lines
    failures = horizon / means(lines.time_between_failures)
    yield _Events("lines", "time_between_failures", "failures", lines.row, failures, MAX_PIECES)

    needed = _units_needed(network)
    or_else = "or check the quantities that it has to meet"
    jobs = _jobs(network, needed)
    remedy = f"Raise it, {or_else}"
    yield _Events("routings", "max_batch", "jobs", network.routings.row, jobs, MAX_PIECES, remedy)
    if len(network.fleets):
        trips = _trips(network, needed)
        remedy = f"Raise the fleet's capacity, {or_else}"
        yield _Events("lanes", "fleet", "trips", network.routes.row, trips, MAX_PIECES, remedy)


def _most_orders(network: Network) -> Floats:
    """Each demand's random orders, if its profile were always at its peak."""
    demand = network.demand
    peaks = np.array([profile.factors.max() for profile in network.profiles])
    peak = lookup(peaks, demand.profile, 1)
    first = np.nan_to_num(demand.first)
    last = np.fmin(demand.last, network.settings.horizon)
    orders = (last - first).clip(0) * peak / means(demand.interval)
    return np.where(demand.random, orders, 0)


def _reviews(rows: PolicyRows, horizon: float) -> Floats:
    is_periodic = rows.review_period > 0
    return horizon / np.where(is_periodic, rows.review_period, np.inf)


def _buckets(rows: PolicyRows) -> Floats:
    """Those that a review of each `mrp` row nets for itself."""
    days = rows.review_period + rows.lead_time + rows.safety_time + rows.cover
    return np.where(rows.is_mrp, days / np.minimum(rows.review_period, 1), 0)


def _units_needed(network: Network) -> Floats:
    """What each stock takes in over the run: its demand, and what it starts below its level."""
    stocks = network.stocks
    demand = stocks.demand_rate * network.settings.horizon
    needed = demand + np.nan_to_num(stocks.top_level) - stocks.initial
    return np.where(stocks.replenished, needed.clip(0), 0)


def _planned(places: Ints, network: Network, count: int) -> Floats:
    """The units that the plan gives each of `count` routes or routings."""
    is_theirs = places >= 0
    return total(places[is_theirs], network.plan.quantity[is_theirs], count)


def _jobs(network: Network, needed: Floats) -> Floats:
    """Each routing's jobs, if it made all that its stock needs and its line had time for."""
    routings = network.routings
    planned = _planned(network.plan.routing, network, len(routings))
    wanted = np.maximum(needed[routings.stock], planned) / routings.max_batch
    job_time = means(routings.batch_time) + routings.max_batch * means(routings.unit_time)
    machine_days = network.lines.machines[routings.line] * network.settings.horizon
    return np.fmin(wanted, machine_days / job_time)


def _trips(network: Network, needed: Floats) -> Floats:
    """The full vehicles that each route needs, as far as its fleet has time for them."""
    routes = network.routes
    fleets = network.fleets
    by_load = network.products.load[routes.product] / routes.vehicle_load
    by_weight = network.products.weight[routes.product] / routes.vehicle_weight
    wanted = _units_carried(network, needed) * np.maximum(by_load, by_weight) * (routes.fleet >= 0)

    way_out = means(routes.transit_time)
    way_back = means(routes.return_time)
    round_trip = way_out + np.where(np.isnan(way_back), way_out, way_back)
    vehicle_days = lookup(fleets.vehicles, routes.fleet, np.inf) * network.settings.horizon
    return np.fmin(wanted, vehicle_days / round_trip)


def _units_carried(network: Network, needed: Floats) -> Floats:
    """By each route over the run. Even one order is as large as the route's minimum."""
    routes = network.routes
    horizon = network.settings.horizon
    orders = network.orders[network.orders.date < horizon]
    listed = total(orders.demand, orders.quantity, len(network.demand))
    by_buyer = np.append(needed, network.demand.rate * horizon + listed)
    shares = np.where(routes.usual, by_buyer[routes.buyer] * routes.share, 0)
    # Any mode of a choice may come to carry all of it.
    shares = np.where(routes.is_mode, total(routes.choice + 1, shares)[routes.choice + 1], shares)

    smallest_order = np.fmax(routes.multiple, routes.of_supply(network.supplies.min_order, 0))
    ordered = np.where(shares > 0, np.maximum(shares, smallest_order), 0)
    return np.maximum(ordered, _planned(network.plan.route, network, len(routes)))
