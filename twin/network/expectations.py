"""What a planner would expect without seeing any draw: demand at each stock, and lead times."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.network.arrays import find, groups, total
from twin.network.flows import Flows
from twin.network.network import Network
from twin.network.profiles import FLAT, Profile
from twin.tables import Array, Rows


@dataclass(frozen=True)
class _Pulls:
    """Arcs along which a unit wanted by a buyer or a made stock calls for `units` of an upstream stock."""

    buyers: Array
    stocks: Array
    units: Array


def _pulls(flows: Flows) -> _Pulls:
    count, needs, routings = len(flows.stocks), flows.needs, flows.routings
    routes = flows.routes[
        flows.routes.draws & flows.routes.first_choice & (flows.routes.source < count)
    ]
    starts = total(routings.stock, 1 / means(routings.columns["yield"]), count)[needs.stock]
    starts /= np.bincount(routings.stock, minlength=count)[needs.stock]
    return _Pulls(
        np.append(routes.buyer, needs.stock),
        np.append(routes.source, needs.component_stock),
        np.append(routes.share, needs.quantity * starts),
    )


def mean_rates(flows: Flows, horizon: float) -> Array:
    """Each stock's demand a day, before profiles."""
    count, pulls, orders = len(flows.stocks), _pulls(flows), flows.orders
    listed = (
        total(orders.demand, orders.quantity * (orders.date < horizon), len(flows.demand)) / horizon
    )
    passing, rates = np.append(np.zeros(count), flows.demand.rate + listed), np.zeros(count)
    while passing.any():
        passing = total(pulls.stocks, passing[pulls.buyers] * pulls.units, len(passing))
        rates += passing[:count]
    return rates


def demand_curves(
    flows: Flows, stocks: Array, profiles: list[Profile], forecast: Rows, days: int, horizon: float
) -> Array:
    """For each of `stocks`, the demand expected from time 0 up to and including each whole day."""
    from scipy import sparse

    count, pulls, demand = len(flows.stocks), _pulls(flows), flows.demand
    nodes = count + len(demand)
    step = sparse.csr_array((pulls.units, (pulls.stocks, pulls.buyers)), (nodes, nodes))
    reach = passing = step[stocks]
    while (passing := passing @ step).nnz:
        reach = reach + passing
    reach = reach[:, count:]

    forecast = forecast.assign(demand=find(demand.key, forecast.key))
    forecast = forecast[forecast.demand >= 0]
    forecast_from = np.full(len(demand), np.inf)
    np.minimum.at(forecast_from, forecast.demand, forecast.date)
    orders = flows.orders[flows.orders.date < forecast_from[flows.orders.demand]]
    daily = _daily_demand(
        reach, demand.assign(last=np.fmin(demand.last, forecast_from)), orders, profiles, days
    )
    start, change = forecast.date.clip(0), rate_changes(forecast, horizon)
    rises = _by_day(reach, forecast.demand, start // 1, change * (1 - start % 1), days)
    daily += (
        rises + _by_day(reach, forecast.demand, start // 1 + 1, change * (start % 1), days)
    ).cumsum(axis=1)
    return np.hstack([np.zeros((len(stocks), 1)), daily.clip(0).cumsum(axis=1)])


def demand_by_product(network: Network) -> Array:
    """The units that customers should order of each product, on each day."""
    from scipy import sparse

    demand, rows = network.demand, np.arange(len(network.demand))
    reach = sparse.csr_array(
        (np.ones(len(rows)), (demand.product, rows)), (len(network.products), len(rows))
    )
    return _daily_demand(
        reach, demand, network.orders, network.profiles, math.ceil(network.settings.horizon)
    )


def _daily_demand(
    reach: Any, demand: Rows, orders: Rows, profiles: list[Profile], days: int
) -> Array:
    """The units expected on each day, for each row of `reach`: a sparse matrix that weighs the rows of `demand`."""
    from scipy import sparse

    # Rows of demand with the same shape over time are added up first, so that the work doesn't grow with rows × days.
    first = np.where(demand.steady, demand.first - means(demand.interval), demand.first)
    beat = np.where(demand.steady & (demand.profile >= 0), means(demand.interval), 0)
    kind = groups(demand.profile, beat, first, demand.last)
    shapes = [
        _shape(
            [*profiles, FLAT][demand.profile[row]], beat[row], first[row], demand.last[row], days
        )
        for row in np.unique(kind, return_index=True)[1]
    ]
    weights = sparse.csr_array(
        (demand.rate, (np.arange(len(demand)), kind)), (len(demand), len(shapes))
    )
    random = (reach @ weights) @ np.reshape(shapes, (len(shapes), days))
    return np.asarray(
        random
        + _by_day(reach, orders.demand, (ticks(orders.date) - 1) // DAY, orders.quantity, days)
    )


def _by_day(reach: Any, rows: Array, day: Array, units: Array, days: int) -> Array:
    from scipy import sparse

    within = (day >= 0) & (day < days)
    cells = sparse.csr_array(
        (units[within], (rows[within], day[within].astype(int))), (reach.shape[1], days)
    )
    return np.asarray((reach @ cells).toarray())


def _shape(profile: Profile, beat: float, first: float, last: float, days: int) -> Array:
    """The factor in each day. Orders on a steady `beat` take the factor at the end of their interval."""
    day = np.arange(days)
    active = (np.fmin(day + 1, last) - np.fmax(day, first)).clip(0)
    origin = np.nan_to_num(first)
    ordering = origin + np.ceil((day + 0.5 - origin) / beat) * beat if beat else day + 0.5
    return np.asarray(active * profile.at(ticks(ordering)))


def rate_changes(forecast: Rows, horizon: float) -> Array:
    """How each row changes the rate. The rows are in order of demand and date."""
    follows = np.diff(forecast.demand, prepend=-1) == 0
    since = np.where(follows, np.diff(forecast.date, prepend=0), horizon - forecast.date)
    length = np.where(np.roll(follows, -1), np.roll(since, -1), since)
    rates = forecast.quantity / np.where(length > 0, length, np.inf)
    return np.asarray(rates - np.where(follows, np.roll(rates, 1), 0))


def route_lead_times(routes: Rows, supplies: Rows, stocks: int) -> Array:
    """From order to receipt, when the source has the goods."""
    return np.asarray(
        means(routes.transit_time)
        + np.append(np.zeros(stocks), means(supplies.lead_time))[routes.source]
    )


def longest_lead_time(network: Network) -> float:
    """Along the slowest path of usual lanes and jobs from any source to a customer, without the wait for capacity."""
    count, needs, routings = len(network.stocks), network.needs, network.routings
    routes = network.routes[network.routes.draws & network.routes.first_choice]
    making = np.zeros(count)
    np.maximum.at(
        making,
        routings.stock,
        means(routings.setup_time) + means(routings.batch_time) + routings.hold,
    )
    reached, before = np.append(making, np.zeros(len(network.demand))), None
    while before is None or not np.array_equal(reached, before):
        before = reached.copy()
        upstream = np.append(before[:count], np.zeros(len(network.supplies)))
        np.maximum.at(reached, routes.buyer, upstream[routes.source] + routes.mean_lead_time)
        np.maximum.at(reached, needs.stock, before[needs.component_stock] + making[needs.stock])
    return float(reached.max(initial=0))


def stock_lead_times(flows: Flows, supplies: Rows) -> tuple[Array, Array]:
    """Each stock's mean time to replenish, with any stocks upstream that hold none; and the further time for a unit."""
    stocks, needs, routings, count = flows.stocks, flows.needs, flows.routings, len(flows.stocks)
    routes = flows.routes[
        flows.routes.draws & flows.routes.first_choice & (flows.routes.buyer < count)
    ]
    lines = np.maximum(np.bincount(routings.stock, minlength=count), 1)
    own = (
        total(
            routings.stock,
            means(routings.setup_time) + means(routings.batch_time) + routings.hold,
            count,
        )
        / lines
    )
    carried = route_lead_times(routes, supplies, count)
    lead, before = own, None
    while before is None or not np.array_equal(lead, before):
        waits = np.append(lead * (stocks.policy == "on_demand"), np.zeros(len(supplies)))
        slowest = np.zeros(count)
        np.maximum.at(slowest, needs.stock, waits[needs.component_stock])
        lead, before = (
            own
            + slowest
            + total(routes.buyer, routes.share * (carried + waits[routes.source]), count),
            lead,
        )
    return lead, total(
        routings.stock, means(routings.unit_time) / means(routings.columns["yield"]), count
    ) / lines
