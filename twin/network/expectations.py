"""The demand and the lead times that can be expected without seeing any draw.

Policies ask what will be ordered on each day, and planners what will fall due in each bucket.
Both ask it of sums of demands. `weights` is a sparse matrix with a row for each sum, and a column
for each row of `Network.demand`.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from twin.clock import DAY, ticks
from twin.network.arrays import first_of_each, groups, lookup, total, unroll
from twin.network.consumption import Consumption, consume
from twin.network.flows import Flows
from twin.network.mean_demand import ForecastSteps, MeanDemand
from twin.network.network import Network
from twin.network.profiles import Profile, profile_at
from twin.network.propagation import (
    DemandGraph,
    SparseMatrix,
    cumulative_lead_times,
    mean_starts,
)
from twin.network.tables import Demands, Floats, Forecasts, Ints, Orders
from twin.tables import Array, Settings

ROUNDING_ERROR = 1e-9
"""So small a share of the mean demand is nothing, once the rest has been consumed."""


@dataclass(frozen=True)
class Outlook:
    """All that is known of future demand. Its `orders` are raised as they will be when placed."""

    demand: Demands
    profiles: list[Profile]
    orders: Orders
    forecast: Forecasts
    settings: Settings

    @classmethod
    def of(cls, network: Network) -> Self:
        orders = network.raised_orders
        return cls(network.demand, network.profiles, orders, network.forecast, network.settings)

    def without_forecast(self) -> Self:
        """What customers will really do, whatever policies and planners are told."""
        return replace(self, forecast=self.forecast[np.arange(0)])

    def _without_learnt_forecasts(self) -> Self:
        """A row that learns starts from its mean, whatever the table `forecast` has."""
        is_unread = lookup(self.demand.learns, self.forecast.demand, False)
        return replace(self, forecast=self.forecast[~is_unread])

    def as_believed(self) -> Self:
        """What policies expect before the run has taught them anything, bias included."""
        bias = self.demand.bias
        if (bias == 1).all() and not self.demand.learns.any():
            return self
        forecast = self._without_learnt_forecasts().forecast
        quantity = forecast.quantity * lookup(bias, forecast.demand, 1)
        return replace(
            self,
            demand=self.demand.with_columns(rate=self.demand.rate * bias),
            forecast=forecast.with_columns(quantity=quantity),
        )

    def for_forecasters(self) -> Self:
        """What levels and errors are factors on. A row that learns needs some rate."""
        demand = self.demand
        rate = np.where(demand.learns & (demand.rate == 0), 1, demand.rate)
        demand = demand.with_columns(rate=rate, steady=demand.steady & demand.random)
        return replace(self._without_learnt_forecasts(), demand=demand)

    @cached_property
    def mean(self) -> MeanDemand:
        return MeanDemand(self.demand, self.profiles, self.forecast, self.settings.horizon)

    @cached_property
    def consumption(self) -> Consumption:
        return consume(self.mean, self.orders, self.settings)


def consumption_of(network: Network) -> Consumption:
    """How much of the random demand is left to draw, in the weeks that have known orders."""
    return Outlook.of(network).without_forecast().consumption


def longest_lead_time(network: Network) -> float:
    """Along the slowest path from any source to a customer, without the wait for capacity."""
    buyers = len(network.stocks) + len(network.demand)
    lead_times = cumulative_lead_times(network.routes, network.routings, network.needs, buyers)
    return float(lead_times.max(initial=0))


def mean_demand_rates(flows: Flows, outlook: Outlook) -> Floats:
    """Each stock's demand a day, before profiles."""
    gross = _demand_graph(flows, outlook).explode(_direct_rates(flows, outlook))
    return gross[: len(flows.stocks)].copy()


def _direct_rates(flows: Flows | Network, outlook: Outlook) -> Floats:
    """The units that customers order in a day, by stock and then by row of demand."""
    horizon = outlook.settings.horizon
    orders = outlook.orders
    in_horizon = np.where(orders.date < horizon, orders.quantity, 0)
    listed = total(orders.demand, in_horizon, len(flows.demand))
    of_customers = flows.demand.rate * _unconsumed(outlook.without_forecast()) + listed / horizon
    return np.append(np.zeros(len(flows.stocks)), of_customers)


def _unconsumed(outlook: Outlook) -> Floats:
    """The share of each row's mean demand over the run that no known order replaces."""
    shares = np.ones(len(outlook.demand))
    if not outlook.demand.consumed.any():
        return shares
    horizon = ticks(outlook.settings.horizon)
    weeks = outlook.consumption
    in_run = outlook.mean.between(
        weeks.demand, weeks.start.clip(0, horizon), weeks.end.clip(0, horizon)
    )
    replaced = total(weeks.demand, (1 - weeks.left) * in_run, len(shares))
    rows = np.flatnonzero(replaced)
    in_all = outlook.mean.between(rows, np.zeros_like(rows), np.full_like(rows, horizon))
    shares[rows] = 1 - replaced[rows] / in_all
    return shares.clip(0)


def demand_curves(flows: Flows, stocks: Ints, outlook: Outlook, days: int) -> Floats:
    """For each of `stocks`, the demand expected from time 0 up to and including each whole day."""
    weights = requirements_by_row(flows, stocks, outlook)
    so_far = _ordered_by_day(weights, outlook.as_believed(), days).cumsum(axis=1)
    return np.hstack([np.zeros((len(stocks), 1)), so_far])


def requirements_by_row(flows: Flows | Network, stocks: Ints, outlook: Outlook) -> SparseMatrix:
    """How much of each of `stocks` a unit of each row of demand takes."""
    buyers = len(flows.stocks) + len(flows.demand)
    required = _demand_graph(flows, outlook).total_requirements(stocks, buyers)
    return required[:, len(flows.stocks) :]


def covering_requirements(network: Network) -> tuple[Ints, Ints, Floats]:
    """Each stock that ever has `days_of_cover`, each live forecast that it reads, and the units."""
    policies = network.later_policies + network.stocks
    stocks = np.unique(policies.stock[policies.covers_demand])
    required = requirements_by_row(network, stocks, Outlook.of(network)).tocoo()
    is_live = network.demand.has_live_forecast[required.col]
    in_order = np.lexsort((required.col, required.row))
    kept = in_order[is_live[in_order]]
    return stocks[required.row[kept]], required.col[kept].astype(np.int64), required.data[kept]


def demand_by_product(network: Network) -> Floats:
    """The units that customers should order of each product, on each day."""
    demand = network.demand
    weights = sparse_matrix(
        np.ones(len(demand)),
        rows=demand.product,
        columns=np.arange(len(demand)),
        shape=(len(network.products), len(demand)),
    )
    days = math.ceil(network.settings.horizon)
    return _ordered_by_day(weights, Outlook.of(network).without_forecast(), days)


def expected_due(network: Network, weights: SparseMatrix, edges: Floats) -> Floats:
    """The units that will fall due in each bucket, of the orders still to be placed.

    Args:
        network: Whose demand, orders and forecast count.
        weights: A row for each sum that is wanted, and a column for each row of the demand.
        edges: The buckets' bounds in days, from now on. If now is 0, the opening backlog counts.

    Returns:
        A row for each row of `weights`, and a column for each bucket.
    """
    outlook = Outlook.of(network)
    mean = outlook.mean
    from_tick = 0 if edges[0] == 0 else int(ticks(edges[0])) + 1
    due = _random_by_bucket(weights, mean, edges, from_tick)
    due += _forecast_by_bucket(weights, mean.forecast, mean.demand, edges)
    due = _less(due, _consumed_by_bucket(weights, outlook, edges, from_tick))

    orders = orders_to_come(network, edges[0])
    due_dates = orders.due_dates(network.demand)
    return due + _by_bucket(weights, orders.demand, due_dates, orders.quantity, edges)


def orders_to_come(network: Network, now: float) -> Orders:
    """The known orders that are placed after `now`. At time 0 that is all, with the backlog."""
    orders = network.raised_orders
    return orders[(ticks(orders.date) > ticks(now)) | (now == 0)]


def _demand_graph(flows: Flows | Network, outlook: Outlook) -> DemandGraph:
    starts = mean_starts(flows.routings, len(flows.stocks))
    graph = DemandGraph.along(flows.routes, flows.needs, starts)
    if not len(flows.by_products):
        return graph
    return graph.net_of(flows.by_products, starts, _direct_rates(flows, outlook))


def _less(units: Floats, consumed: Floats) -> Floats:
    left = units - consumed
    return np.where(left > ROUNDING_ERROR * consumed, left, 0)


def _ordered_by_day(weights: SparseMatrix, outlook: Outlook, days: int) -> Floats:
    """The units that are expected to be ordered on each day."""
    mean = outlook.mean
    weeks = outlook.consumption
    flow = _EvenFlow(mean, days)
    expected = flow.by_day(weights) + forecast_by_day(weights, mean.forecast, days)
    consumed = flow.consumed_by_day(weights, weeks)
    consumed += _consumed_forecast_by_day(weights, mean.forecast, weeks, days)

    orders = outlook.orders
    day_placed = (ticks(orders.date) - 1) // DAY
    listed = _by_period(weights, orders.demand, day_placed, orders.quantity, days)
    return _less(expected, consumed) + listed


class _EvenFlow:
    """Random demand as policies see it: a steady order is spread over the interval before it."""

    def __init__(self, mean: MeanDemand, days: int) -> None:
        demand = mean.demand
        self._mean = mean
        self._days = days
        self._first = np.nan_to_num(demand.first - mean.beat)
        self._last = np.fmin(demand.last, mean.forecast.takes_over)
        beat = np.where(demand.volume_profile >= 0, mean.beat, 0)
        self._pattern = groups(demand.volume_profile, beat, self._first, self._last)
        self._examples = first_of_each(self._pattern)
        self._factors = np.empty((len(self._examples), days))
        for factors, row in zip(self._factors, self._examples, strict=True):
            profile = profile_at(mean.profiles, demand.volume_profile[row])
            factors[:] = _daily_factors(profile, beat[row], self._first[row], days)

    def by_day(self, weights: SparseMatrix) -> Floats:
        day = np.arange(self._days)
        courses = self._factors.copy()
        for course, row in zip(courses, self._examples, strict=True):
            course *= _overlap(day, self._first[row], self._last[row])
        return _by_pattern(weights, self._mean.demand.rate, self._pattern, courses)

    def consumed_by_day(self, weights: SparseMatrix, weeks: Consumption) -> Floats:
        rows = weeks.demand
        start = np.maximum(self._flow_time(rows, weeks.start), self._first[rows])
        end = np.minimum(self._flow_time(rows, weeks.end), self._last[rows])
        day, week = _days_between(start, end, self._days)
        rate = (1 - weeks.left) * self._mean.demand.rate[rows]
        factors = self._factors[self._pattern[rows][week], day]
        units = rate[week] * factors * _overlap(day, start[week], end[week])
        return _by_period(weights, rows[week], day, units, self._days)

    def _flow_time(self, rows: Ints, moments: Ints) -> Floats:
        """The time in days from which the flow stands for the orders from these ticks on."""
        beat = ticks(self._mean.beat[rows]).clip(1)
        before = moments - 1
        previous_order = before - (before - ticks(self._first[rows])) % beat
        return np.where(beat > 1, previous_order, moments) / DAY


def _daily_factors(profile: Profile, beat: float, origin: float, days: int) -> Floats:
    """The factor in each day. Orders at a steady interval, the `beat`, take that at its end."""
    ordered_at = np.arange(days) + 0.5
    if beat:
        ordered_at = origin + np.ceil((ordered_at - origin) / beat) * beat
    return profile.at(ticks(ordered_at))


def _overlap(day: Ints, start: Floats, end: Floats) -> Floats:
    """The share of each day that lies between two times."""
    return np.asarray((np.minimum(day + 1, end) - np.maximum(day, start)).clip(0))


def _days_between(start: Floats, end: Floats, days: int) -> tuple[Ints, Ints]:
    """Every one of the first so many `days` that each span touches, and the span's position."""
    first_day = np.floor(start).clip(0, days)
    end_day = np.ceil(end).clip(first_day, days)
    return unroll(first_day.astype(int), end_day.astype(int))


def forecast_by_day(weights: SparseMatrix, forecast: ForecastSteps, days: int) -> Floats:
    """A step within a day raises that day's total in part, and the next day's by the rest."""
    day, part_gone = np.divmod(forecast.date.clip(0), 1)
    first_part = forecast.change * (1 - part_gone)
    rest = forecast.change * part_gone
    rises = _by_period(weights, forecast.demand, day, first_part, days)
    rises += _by_period(weights, forecast.demand, day + 1, rest, days)
    return rises.cumsum(axis=1)


def _consumed_forecast_by_day(
    weights: SparseMatrix, forecast: ForecastSteps, weeks: Consumption, days: int
) -> Floats:
    start = np.maximum(weeks.start / DAY, forecast.takes_over[weeks.demand])
    end = weeks.end / DAY
    day, week = _days_between(start, end, days)
    rows = weeks.demand[week]
    units = forecast.between(rows, np.maximum(day, start[week]), end[week].clip(day, day + 1))
    return _by_period(weights, rows, day, (1 - weeks.left[week]) * units.clip(0), days)


def _random_by_bucket(
    weights: SparseMatrix, mean: MeanDemand, edges: Floats, from_tick: int
) -> Floats:
    """Of the random orders from a tick on, the units that should fall due in each bucket."""
    demand = mean.demand
    pattern = groups(mean.pattern, demand.due_in)
    examples = first_of_each(pattern)
    days_due = np.empty((len(examples), len(edges) - 1))
    for course, row in zip(days_due, examples, strict=True):
        placed = (ticks(edges) - ticks(demand.due_in[row])).clip(from_tick)
        course[:] = np.diff(mean.pattern_of(row).days_before(placed))
    return _by_pattern(weights, demand.rate, pattern, days_due)


def _consumed_by_bucket(
    weights: SparseMatrix, outlook: Outlook, edges: Floats, from_tick: int
) -> Floats:
    """Of the mean demand from a tick on, the units in each bucket that known orders replace."""
    weeks = outlook.consumption
    bounds = ticks(edges)
    buckets = len(edges) - 1
    due_in = ticks(outlook.demand.due_in[weeks.demand])
    start = weeks.start.clip(from_tick)
    end = weeks.end.clip(from_tick)
    first_bucket = np.searchsorted(bounds, start + due_in, side="right") - 1
    end_bucket = np.searchsorted(bounds, end + due_in).clip(first_bucket, buckets)
    bucket, week = unroll(first_bucket, end_bucket)

    rows = weeks.demand[week]
    due = np.stack([bounds[bucket], bounds[bucket + 1]])
    placed = (due - due_in[week]).clip(start[week], end[week])
    units = (1 - weeks.left[week]) * outlook.mean.between(rows, *placed)
    return _by_period(weights, rows, bucket, units, buckets)


def _forecast_by_bucket(
    weights: SparseMatrix, forecast: ForecastSteps, demand: Demands, edges: Floats
) -> Floats:
    """Each step in the rate adds a ramp to the running total: change × (time − its start)."""
    ordered_from = forecast.date.clip(edges[0])
    starts = ordered_from + demand.due_in[forecast.demand]
    slopes = _by_bucket(weights, forecast.demand, starts, forecast.change, edges)
    offsets = _by_bucket(weights, forecast.demand, starts, forecast.change * starts, edges)
    so_far = slopes.cumsum(axis=1) * edges[1:] - offsets.cumsum(axis=1)
    return np.asarray(np.diff(so_far, axis=1, prepend=0))


def _by_pattern(weights: SparseMatrix, rates: Floats, pattern: Ints, courses: Floats) -> Floats:
    """Adds up each demand's rate times the course of its pattern over the periods.

    The rates of one pattern are added first, so that the work doesn't grow with rows × periods.
    """
    rate_by_pattern = sparse_matrix(
        rates, np.arange(len(rates)), pattern, (len(rates), len(courses))
    )
    return np.asarray((weights @ rate_by_pattern) @ courses)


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
    by_demand = sparse_matrix(
        units[within],
        rows=demands[within],
        columns=period[within].astype(int),
        shape=(weights.shape[1], periods),
    )
    return np.asarray((weights @ by_demand).toarray())


def sparse_matrix(
    values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]
) -> SparseMatrix:
    """A matrix with the sum of the `values` that each cell is given."""
    # SciPy is slow to import, and many models never need it.
    from scipy import sparse

    return sparse.csr_array((values, (rows, columns)), shape)
