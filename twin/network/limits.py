"""Refuses what is too large to simulate."""

import numpy as np

from twin.clock import DAY
from twin.distributions import means
from twin.faults import Findings
from twin.network.arrays import lookup
from twin.network.network import Network
from twin.network.tables import Floats, PolicyRows

MAX_EVENTS = 10**10
"""The most orders, reviews, jobs or failures that one row may ask of one replication."""
MAX_STOCKS = (1 << 24) - 1


def check_size(network: Network, findings: Findings) -> None:
    """Reports a model with too many stocks, and each row that makes too many events."""
    count = len(network.stocks) + len(network.supplies) + len(network.demand)
    if count > MAX_STOCKS:
        size = f"there are {count:,} stocks, supplies and demands"
        problem = f"{size}, and the limit is {MAX_STOCKS:,}"
        findings.fault("inventory", None, None, problem, "Group products, or split the model")

    horizon = network.settings.horizon
    later = network.later_policies
    failures = horizon / means(network.lines.time_between_failures)
    most = min(MAX_EVENTS, horizon * DAY)
    for table, column, what, rows, counts in (
        ("demand", "interval", "orders", network.demand, _most_orders(network)),
        (
            "inventory",
            "review_period",
            "reviews",
            network.stocks,
            _reviews(network.stocks, horizon),
        ),
        ("inventory", "review_period", "reviews", later, _reviews(later, horizon)),
        ("routings", "max_batch", "jobs", network.routings, _jobs(network)),
        ("lines", "time_between_failures", "failures", network.lines, failures),
    ):
        problem = f"this makes over {MAX_EVENTS:,} {what} in a replication"
        for row in np.unique(rows.row[counts > most]):
            findings.fault(table, row, column, problem, "Raise it")


def _most_orders(network: Network) -> Floats:
    """Each demand's random orders, if its profile were always at its peak."""
    demand = network.demand
    peaks = np.array([profile.factors.max() for profile in network.profiles])
    peak = lookup(peaks, demand.profile, 1)
    first = np.nan_to_num(demand.first)
    last = np.fmin(demand.last, network.settings.horizon)
    orders = (last - first) * peak / means(demand.interval)
    return np.where(demand.random, orders, 0)


def _reviews(rows: PolicyRows, horizon: float) -> Floats:
    is_periodic = rows.review_period > 0
    return horizon / np.where(is_periodic, rows.review_period, np.inf)


def _jobs(network: Network) -> Floats:
    """Each routing's jobs, if it made all that its stock needs."""
    stocks = network.stocks
    needed = stocks.demand_rate * network.settings.horizon + np.nan_to_num(stocks.top_level)
    return needed[network.routings.stock] / network.routings.max_batch
