"""What a planner may know: the present state, and the demand to expect. Never a future draw or disruption."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.network.arrays import find, groups
from twin.network.expectations import rate_changes
from twin.network.network import Network
from twin.network.profiles import FLAT, Profile
from twin.tables import Array, Rows

MOST_BEATS = 100_000
"""A steady row with more orders than this counts as an even flow."""


@dataclass(frozen=True)
class Position:
    """The chain at the moment `now`. Times are days, and the arrays follow the Network's tables."""

    now: float
    on_hand: Array
    owed: Array
    """To waiting orders, and to jobs not yet started."""
    receipts: Rows
    """Open supply: its `stock`, `units` and the mean time it `arrives`; and its `routing` or `route`, or -1."""
    line_speed: Array
    route_is_shut: Array

    @classmethod
    def opening(cls, network: Network) -> "Position":
        pipeline, none = network.pipeline, np.full(len(network.pipeline), -1)
        receipts = Rows(
            pipeline.row,
            stock=pipeline.stock,
            units=pipeline.quantity,
            arrives=pipeline.arrives,
            routing=none,
            route=none,
        )
        stocks = network.stocks.initial
        return cls(
            0.0,
            stocks,
            np.zeros(len(stocks)),
            receipts,
            np.ones(len(network.lines)),
            np.zeros(len(network.routes), bool),
        )


def _integral(profile: Profile, days: Array) -> Array:
    """Of the factor, from 0 to each of `days`."""
    top = float(days.max(initial=0)) + 1
    knots = np.concatenate([[0], (profile.ends[:-1] / ticks(1.0)).clip(0, top), [top]])
    return np.asarray(
        np.interp(days, knots, np.append(0, (np.diff(knots) * profile.factors).cumsum()))
    )


def _by_bucket(reach: Any, rows: Array, due: Array, units: Array, edges: Array) -> Array:
    """What is overdue falls in the first bucket."""
    from scipy import sparse

    bucket = (np.searchsorted(ticks(edges), ticks(due), side="right") - 1).clip(0)
    within = bucket < len(edges) - 1
    cells = sparse.csr_array(
        (units[within], (rows[within], bucket[within])), (reach.shape[1], len(edges) - 1)
    )
    return np.asarray((reach @ cells).toarray())


def expected_due(network: Network, reach: Any, edges: Array) -> Array:
    """The units due between each two edges, of the orders still to be placed at the first.

    There is a row for each row of `reach`, a sparse matrix that weighs the rows of `demand`. At time 0 the opening
    backlog counts too.
    """
    from scipy import sparse

    demand, now = network.demand, edges[0]
    forecast = network.forecast.assign(demand=find(demand.key, network.forecast.key))
    forecast = forecast[forecast.demand >= 0]
    forecast_from = np.full(len(demand), np.inf)
    np.minimum.at(forecast_from, forecast.demand, forecast.date)
    beat = np.where(demand.steady, means(demand.interval), 0)
    last = np.fmin(demand.last, forecast_from - 1e-9)
    kind, shapes = groups(demand.profile, beat, demand.first, last, demand.due_in), []
    for row in np.unique(kind, return_index=True)[1]:
        profile, delay = [*network.profiles, FLAT][demand.profile[row]], demand.due_in[row]
        first = beat[row] if np.isnan(demand.first[row]) else demand.first[row]
        if beat[row] and (edges[-1] - first) / beat[row] < MOST_BEATS:
            placed = first + beat[row] * np.arange(max((edges[-1] - first) // beat[row] + 1, 0))
            placed = placed[
                ((ticks(placed) > ticks(now)) | (now == 0))
                & (ticks(placed) <= ticks(min(last[row], edges[-1])))
            ]
            units = beat[row] * profile.at(ticks(placed))
            shapes.append(
                _by_bucket(
                    sparse.eye_array(1), np.zeros(len(placed), int), placed + delay, units, edges
                )[0]
            )
        else:
            shapes.append(
                np.diff(
                    _integral(profile, np.minimum((edges - delay).clip(max(first, now)), last[row]))
                )
            )
    weights = sparse.csr_array(
        (demand.rate, (np.arange(len(demand)), kind)), (len(demand), len(shapes))
    )
    due = (reach @ weights) @ np.reshape(shapes, (len(shapes), len(edges) - 1))

    orders = network.orders
    orders = orders[
        ((ticks(orders.date) > ticks(now)) | (now == 0))
        & (orders.date < forecast_from[orders.demand])
    ]
    dates = np.where(np.isnan(orders.due), orders.date + demand.due_in[orders.demand], orders.due)
    due = due + _by_bucket(reach, orders.demand, dates, orders.quantity, edges)

    begins = forecast.date.clip(now) + demand.due_in[forecast.demand]
    change = rate_changes(forecast, network.settings.horizon)
    # Each change of rate adds a ramp to the running total.
    slope, offset = (
        _by_bucket(reach, forecast.demand, begins, each, edges).cumsum(axis=1)
        for each in (change, change * begins)
    )
    return np.asarray((due + np.diff(slope * edges[1:] - offset, axis=1, prepend=0)).clip(0))
