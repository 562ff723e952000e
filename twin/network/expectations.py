"""The demand and the lead times that can be expected without seeing any draw.

Policies ask what will be ordered on each day, and planners what will fall due in each bucket.
Both ask it of sums of demands. `weights` is a sparse matrix with a row for each sum, and a column
for each row of `Network.demand`.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.network.arrays import first_of_each, groups, total
from twin.network.flows import Flows
from twin.network.network import Network
from twin.network.profiles import FLAT, Profile
from twin.network.propagation import (
    DemandGraph,
    SparseMatrix,
    cumulative_lead_times,
    mean_starts,
)
from twin.network.tables import Bools, Demands, Floats, Forecasts, Ints, Orders
from twin.tables import Array

MOST_STEADY_ORDERS = 100_000
"""A steady row with more orders than this counts as an even flow."""


def longest_lead_time(network: Network) -> float:
    """Along the slowest path from any source to a customer, without the wait for capacity."""
    buyers = len(network.stocks) + len(network.demand)
    lead_times = cumulative_lead_times(network.routes, network.routings, network.needs, buyers)
    return float(lead_times.max(initial=0))


def mean_demand_rates(flows: Flows, horizon: float) -> Floats:
    """Each stock's demand a day, before profiles."""
    orders = flows.orders
    in_horizon = np.where(orders.date < horizon, orders.quantity, 0)
    listed = total(orders.demand, in_horizon, len(flows.demand))
    of_customers = flows.demand.rate + listed / horizon
    stock_count = len(flows.stocks)
    direct = np.append(np.zeros(stock_count), of_customers)
    gross = _demand_graph(flows).explode(direct)
    return gross[:stock_count].copy()


def demand_curves(
    flows: Flows, stocks: Ints, profiles: list[Profile], days: int, horizon: float
) -> Floats:
    """For each of `stocks`, the demand expected from time 0 up to and including each whole day."""
    buyers = len(flows.stocks) + len(flows.demand)
    required = _demand_graph(flows).total_requirements(stocks, buyers)
    weights = required[:, len(flows.stocks) :]

    forecast = _ForecastSteps.of(flows.forecast, len(flows.demand), horizon)
    last = np.fmin(flows.demand.last, forecast.takes_over)
    demand = flows.demand.with_columns(last=last)
    orders = forecast.leaves(flows.orders)
    daily = _ordered_by_day(weights, demand, orders, profiles, days)
    daily += _forecast_by_day(weights, forecast, days)
    so_far = daily.clip(0).cumsum(axis=1)
    return np.hstack([np.zeros((len(stocks), 1)), so_far])


def demand_by_product(network: Network) -> Floats:
    """The units that customers should order of each product, on each day."""
    demand = network.demand
    weights = _sparse(
        np.ones(len(demand)),
        rows=demand.product,
        columns=np.arange(len(demand)),
        shape=(len(network.products), len(demand)),
    )
    days = math.ceil(network.settings.horizon)
    return _ordered_by_day(weights, demand, network.orders, network.profiles, days)


def expected_due(network: Network, weights: SparseMatrix, edges: Floats) -> Floats:
    """The units that will fall due in each bucket, of the orders still to be placed.

    Args:
        network: Whose demand, orders and forecast count.
        weights: A row for each sum that is wanted, and a column for each row of the demand.
        edges: The buckets' bounds in days, from now on. If now is 0, the opening backlog counts.

    Returns:
        A row for each row of `weights`, and a column for each bucket.
    """
    demand = network.demand
    forecast = _ForecastSteps.of(network.forecast, len(demand), network.settings.horizon)
    last = np.fmin(demand.last, forecast.takes_over - 1e-9)
    until_forecast = demand.with_columns(last=last)
    due = _random_by_bucket(weights, until_forecast, network.profiles, edges)

    orders = forecast.leaves(network.orders)
    orders = orders[_is_to_come(orders.date, now=edges[0])]
    due_dates = orders.due_dates(demand)
    due += _by_bucket(weights, orders.demand, due_dates, orders.quantity, edges)
    due += _forecast_by_bucket(weights, forecast, demand, edges)
    return due.clip(0)


def _demand_graph(flows: Flows) -> DemandGraph:
    starts = mean_starts(flows.routings, len(flows.stocks))
    return DemandGraph.along(flows.routes, flows.needs, starts)


@dataclass(frozen=True)
class _ForecastSteps:
    """A forecast as steps in the rate: from each `date` on, that of a `demand` is `change` higher.

    `takes_over` is the date of each demand's first step, or infinity.
    """

    demand: Ints
    date: Floats
    change: Floats
    takes_over: Floats

    @classmethod
    def of(cls, forecast: Forecasts, demand_count: int, horizon: float) -> Self:
        forecast = forecast[forecast.demand >= 0]
        takes_over = np.full(demand_count, np.inf)
        np.minimum.at(takes_over, forecast.demand, forecast.date)
        return cls(
            demand=forecast.demand,
            date=forecast.date,
            change=_rate_changes(forecast, horizon),
            takes_over=takes_over,
        )

    def leaves(self, orders: Orders) -> Orders:
        """The orders that come before the forecast takes over."""
        return orders[orders.date < self.takes_over[orders.demand]]


def _rate_changes(forecast: Forecasts, horizon: float) -> Floats:
    """How each row changes its demand's units a day."""
    has_previous = np.diff(forecast.demand, prepend=-1) == 0
    period = _periods(forecast.date, has_previous, horizon)
    rate = forecast.quantity / period
    previous_rate = np.where(has_previous, np.roll(rate, 1), 0)
    return rate - previous_rate


def _periods(dates: Floats, has_previous: Bools, horizon: float) -> Floats:
    """The days that each row of a forecast is spread over; infinity where there are none."""
    since_previous = np.diff(dates, prepend=0)
    until_next = np.roll(since_previous, -1)
    has_next = np.roll(has_previous, -1)
    # A last row's period is as long as the one before, and a lone row's lasts to the horizon.
    if_last = np.where(has_previous, since_previous, horizon - dates)
    period = np.where(has_next, until_next, if_last)
    return np.where(period > 0, period, np.inf)


def _ordered_by_day(
    weights: SparseMatrix, demand: Demands, orders: Orders, profiles: list[Profile], days: int
) -> Floats:
    """The units of random and listed orders that are expected on each day."""
    interval = means(demand.interval)
    # A steady order stands for the interval that leads up to it.
    first = np.where(demand.steady, demand.first - interval, demand.first)
    has_profile = demand.profile >= 0
    beat = np.where(demand.steady & has_profile, interval, 0)

    pattern = groups(demand.profile, beat, first, demand.last)
    factors = []
    for row in first_of_each(pattern):
        profile = _profile(profiles, demand.profile[row])
        factors.append(_daily_factors(profile, beat[row], first[row], demand.last[row], days))
    random = _by_pattern(weights, demand.rate, pattern, factors, days)

    day_placed = (ticks(orders.date) - 1) // DAY
    return random + _by_period(weights, orders.demand, day_placed, orders.quantity, days)


def _daily_factors(profile: Profile, beat: float, first: float, last: float, days: int) -> Floats:
    """The factor in each day. Orders at a steady interval, the `beat`, take that at its end."""
    day = np.arange(days)
    active_share = (np.fmin(day + 1, last) - np.fmax(day, first)).clip(0)
    ordered_at = day + 0.5
    if beat:
        origin = np.nan_to_num(first)
        ordered_at = origin + np.ceil((ordered_at - origin) / beat) * beat
    return np.asarray(active_share * profile.at(ticks(ordered_at)))


def _forecast_by_day(weights: SparseMatrix, forecast: _ForecastSteps, days: int) -> Floats:
    """A step within a day raises that day's total in part, and the next day's by the rest."""
    day, part_gone = np.divmod(forecast.date.clip(0), 1)
    first_part = forecast.change * (1 - part_gone)
    rest = forecast.change * part_gone
    rises = _by_period(weights, forecast.demand, day, first_part, days)
    rises += _by_period(weights, forecast.demand, day + 1, rest, days)
    return rises.cumsum(axis=1)


def _random_by_bucket(
    weights: SparseMatrix, demand: Demands, profiles: list[Profile], edges: Floats
) -> Floats:
    """The units of random orders that are expected to fall due in each bucket."""
    beat = np.where(demand.steady, means(demand.interval), 0)
    first = np.where(np.isnan(demand.first), beat, demand.first)
    pattern = groups(demand.profile, beat, demand.first, demand.last, demand.due_in)
    days_due = []
    for row in first_of_each(pattern):
        ordering = _OrderPattern(
            profile=_profile(profiles, demand.profile[row]),
            beat=beat[row],
            first=first[row],
            last=demand.last[row],
            due_in=demand.due_in[row],
        )
        days_due.append(ordering.days_due(edges))
    return _by_pattern(weights, demand.rate, pattern, days_due, len(edges) - 1)


@dataclass(frozen=True)
class _OrderPattern:
    """When a row of demand orders. `beat` is its interval if that is steady, and else 0."""

    profile: Profile
    beat: float
    first: float
    last: float
    due_in: float

    def days_due(self, edges: Floats) -> Floats:
        """How many days' worth of its mean demand falls due in each bucket."""
        if self.beat and (edges[-1] - self.first) / self.beat < MOST_STEADY_ORDERS:
            return self._order_by_order(edges)
        placed = (edges - self.due_in).clip(max(self.first, edges[0]))
        return np.diff(self.profile.integral(np.minimum(placed, self.last)))

    def _order_by_order(self, edges: Floats) -> Floats:
        count = max((edges[-1] - self.first) // self.beat + 1, 0)
        placed = self.first + self.beat * np.arange(count)
        in_time = ticks(placed) <= ticks(min(self.last, edges[-1]))
        placed = placed[_is_to_come(placed, now=edges[0]) & in_time]
        return _by_bucket(
            _sparse(np.ones(1), np.zeros(1, int), np.zeros(1, int), shape=(1, 1)),
            demands=np.zeros(len(placed), int),
            due=placed + self.due_in,
            units=self.beat * self.profile.at(ticks(placed)),
            edges=edges,
        ).ravel()


def _forecast_by_bucket(
    weights: SparseMatrix, forecast: _ForecastSteps, demand: Demands, edges: Floats
) -> Floats:
    """Each step in the rate adds a ramp to the running total: change × (time − its start)."""
    ordered_from = forecast.date.clip(edges[0])
    starts = ordered_from + demand.due_in[forecast.demand]
    slopes = _by_bucket(weights, forecast.demand, starts, forecast.change, edges)
    offsets = _by_bucket(weights, forecast.demand, starts, forecast.change * starts, edges)
    so_far = slopes.cumsum(axis=1) * edges[1:] - offsets.cumsum(axis=1)
    return np.asarray(np.diff(so_far, axis=1, prepend=0))


def _is_to_come(placed: Floats, now: float) -> Bools:
    """At time 0 nothing has been placed yet, not even the opening backlog."""
    return np.asarray((ticks(placed) > ticks(now)) | (now == 0))


def _profile(profiles: list[Profile], number: int) -> Profile:
    return profiles[number] if number >= 0 else FLAT


def _by_pattern(
    weights: SparseMatrix, rates: Floats, pattern: Ints, courses: list[Floats], periods: int
) -> Floats:
    """Adds up each demand's rate times the course of its pattern over the periods.

    The rates of one pattern are added first, so that the work doesn't grow with rows × periods.
    """
    rate_by_pattern = _sparse(rates, np.arange(len(rates)), pattern, (len(rates), len(courses)))
    stacked = np.reshape(courses, (len(courses), periods))
    return np.asarray((weights @ rate_by_pattern) @ stacked)


def _by_bucket(
    weights: SparseMatrix, demands: Ints, due: Floats, units: Floats, edges: Floats
) -> Floats:
    """Adds up `units` by the bucket that they are due in. What is overdue falls in the first."""
    bucket = np.searchsorted(ticks(edges), ticks(due), side="right") - 1
    return _by_period(weights, demands, bucket.clip(0), units, len(edges) - 1)


def _by_period(
    weights: SparseMatrix, demands: Ints, period: Array, units: Floats, periods: int
) -> Floats:
    """Adds up `units` by period, leaving out those outside the periods."""
    within = (period >= 0) & (period < periods)
    by_demand = _sparse(
        units[within],
        rows=demands[within],
        columns=period[within].astype(int),
        shape=(weights.shape[1], periods),
    )
    return np.asarray((weights @ by_demand).toarray())


def _sparse(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> SparseMatrix:
    # SciPy is slow to import, and many models never need it.
    from scipy import sparse

    return sparse.csr_array((values, (rows, columns)), shape)
