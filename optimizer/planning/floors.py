"""The least that each stock should close each bucket with."""

import numpy as np

import twin
from optimizer.planning.allowances import Allowances
from optimizer.planning.sources import UsableRoutes, possible_draws
from twin import toolkit


def stock_floors(
    network: twin.Network,
    planned: np.ndarray,
    routes: UsableRoutes,
    gross: np.ndarray,
    edges: np.ndarray,
    bucket: float,
    allowances: Allowances,
) -> tuple[np.ndarray, np.ndarray]:
    """The floors, and what is held upstream of the plan; both by stock and bucket.

    A planned stock's floor is its safety stock and allowances. One that the plan only feeds should
    hold what its policy would. One that the plan only draws on has no floor.
    """
    is_last = _is_last_planned(network, planned, routes)
    safe = network.stocks.safety_stock[:, None]
    safe = safe + _demand_ahead(gross, edges, is_last * allowances.safety_time)
    safe += _buffers(gross, edges, is_last * allowances.buffer)

    by_policy = _held_by_policy(network.stocks, routes, gross, edges, bucket)
    is_fed = possible_draws(network, routes).downstream_of(planned)[:, None]
    floors = np.where(planned[:, None], safe, by_policy * is_fed)
    upstream = by_policy * ~is_fed
    return floors.clip(0).round(9), upstream.clip(0)


def _is_last_planned(
    network: twin.Network, planned: np.ndarray, routes: UsableRoutes
) -> np.ndarray:
    """Where the plan's control of a product ends, nearest the customers. Allowances go there."""
    stock = network.stocks.stock
    every_route = network.routes
    to_customers = every_route[every_route.to_customer & every_route.first_choice]
    serves_customers = np.isin(stock, to_customers.source_stock)
    serves_planned = np.isin(stock, routes.source_stock[routes.planned])
    return np.asarray(planned & ~network.stocks.in_progress & (serves_customers | ~serves_planned))


def _demand_ahead(gross: np.ndarray, edges: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Each stock's gross demand in its number of `days` after each bucket."""
    ends = edges[1:]
    ahead = np.zeros_like(gross)
    for stock, so_far in enumerate(gross.cumsum(axis=1)):
        by_edge = np.append(0, so_far)
        by_then = np.interp(ends + days[stock], edges, by_edge)
        ahead[stock] = by_then - so_far
    return ahead


def _buffers(gross: np.ndarray, edges: np.ndarray, days: np.ndarray) -> np.ndarray:
    """They grow with the root of time, to so many `days` of each stock's mean demand."""
    elapsed = edges[1:] - edges[0]
    length = elapsed[-1]
    growth = np.sqrt(elapsed / length)
    unit_days = days * gross.sum(axis=1)
    return np.asarray(unit_days[:, None] * growth / length)


def _held_by_policy(
    stocks: toolkit.Stocks,
    routes: UsableRoutes,
    gross: np.ndarray,
    edges: np.ndarray,
    bucket: float,
) -> np.ndarray:
    """A policy's mean position, less the demand until what it has ordered arrives."""
    midway = (stocks.reorder_point + stocks.top_level) / 2
    level = np.where(np.isnan(stocks.reorder_point), stocks.top_level, midway)
    weighted_lags = routes.share * routes.lag * bucket
    lead_time = np.bincount(routes.buyer, weighted_lags, len(stocks))
    wait = lead_time + stocks.review_period / 2

    # Beyond its lead time, mrp holds what is early and half of a lot.
    is_mrp = stocks.is_mrp
    planned_ahead = wait + stocks.safety_time + np.fmax(stocks.cover, stocks.review_period) / 2
    cover = np.select([stocks.covers_demand, is_mrp], [stocks.cover, planned_ahead])
    level = np.where(is_mrp, stocks.top_level + np.nan_to_num(stocks.order_quantity) / 2, level)
    position = level[:, None] + _demand_ahead(gross, edges, cover)
    position = np.minimum(position, stocks.max_stock[:, None])
    return np.asarray(position - _demand_ahead(gross, edges, wait))
