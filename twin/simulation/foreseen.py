"""Makes drawn demand what a planner expects: scaled to the forecast, less what orders consume."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twin.clock import DAY, ticks
from twin.network import Floats, Ints, Network, lookup, members, spans, unroll
from twin.network.consumption import consume
from twin.network.mean_demand import MeanDemand

WEEK = 7.0


class CustomerLines(NamedTuple):
    """The random lines that customers place in one replication, each on its `route`."""

    route: Ints
    placed: Floats
    units: Floats


class ForeseenDemand:
    """Scales the draws of the rows that have a forecast, or that known orders consume.

    The draws keep their shape. Where a forecast stands and nothing is drawn, it comes evenly.

    Args:
        network: Whose demand is drawn.
        horizon: The model's own, which a lone row of the forecast lasts to.
        days: How far the draws go.
    """

    def __init__(self, network: Network, horizon: float, days: float) -> None:
        self._network = network
        demand = network.demand
        expected = MeanDemand(demand, network.profiles, network.forecast, horizon)
        self._weeks = consume(expected, network.raised_orders, network.settings)
        self._row, self._start, end = _periods(expected, days)

        # A row whose first order waits for its interval would seem to start with less.
        waits = (expected.beat > 0) & (demand.first <= expected.beat)
        first = np.where(waits, demand.first % np.where(waits, expected.beat, 1), demand.first)
        no_forecast = network.forecast[np.zeros(0, int)]
        drawn = MeanDemand(demand.with_columns(first=first), network.profiles, no_forecast, horizon)
        usual = drawn.between(self._row, ticks(self._start), ticks(end))
        wanted = expected.forecast.between(self._row, self._start, end)
        self._factor = wanted / np.where(usual > 0, usual, np.inf)
        undrawn = (usual <= 0) & (wanted > 0)
        self._even = _even_lines(
            network, self._row[undrawn], self._start[undrawn], end[undrawn], wanted[undrawn]
        )

    def adjust(
        self, drawn: CustomerLines, generator: Callable[[], np.random.Generator]
    ) -> CustomerLines:
        """The lines to expect in place of those `drawn`. The `generator` rounds whole units."""
        if not (len(self._row) or len(self._weeks.demand)):
            return drawn
        routes = self._network.routes
        period = _last_begun(self._row, self._start, routes.demand[drawn.route], drawn.placed)
        route = np.append(drawn.route, self._even.route)
        placed = np.append(drawn.placed, self._even.placed)
        units = np.append(drawn.units * lookup(self._factor, period, 1), self._even.units)

        weeks = self._weeks
        week = _last_begun(weeks.demand, weeks.start / DAY, routes.demand[route], placed)
        is_within = placed < lookup(weeks.end / DAY, week, 0)
        units = units * lookup(weeks.left, np.where(is_within, week, -1), 1)
        is_whole = self._network.products.whole[routes.product[route]]
        rounded = np.floor(units + generator().random(len(units)))
        return CustomerLines(route, placed, np.where(is_whole, rounded, units))


def _periods(expected: MeanDemand, days: float) -> tuple[Ints, Floats, Floats]:
    """The row, start and end of each span with one factor, in that order.

    A span is at most a week, and ends where a forecast changes. For a row that orders at a steady
    interval of over a day, it is that interval.
    """
    steps = expected.forecast
    found = [(np.zeros(0, int), np.zeros(0), np.zeros(0))]
    for own in members(steps.demand):
        row = steps.demand[own[0]]
        beat = expected.beat[row]
        dates = steps.date[own].clip(0)
        edges = np.arange(dates[0], days + max(beat, WEEK), beat if beat > 1 else WEEK)
        if beat <= 1:
            edges = np.union1d(edges, dates[dates < days])
        found.append((np.full(len(edges[1:]), row), edges[:-1], edges[1:]))
    rows, starts, ends = map(np.concatenate, zip(*found, strict=True))
    return rows, starts, ends


def _last_begun(rows: Ints, starts: Floats, row: Ints, day: Floats) -> Ints:
    """Of spans in order of row and start, the last of each `row` to begin by its `day`, or -1."""
    # Complex numbers sort by their real part first, so one search finds row and date.
    span = np.searchsorted(rows + 1j * starts, row + 1j * day, side="right") - 1
    return np.where(lookup(rows, span, -1) == row, span, -1)


def _even_lines(
    network: Network, rows: Ints, start: Floats, end: Floats, units: Floats
) -> CustomerLines:
    """A line in the middle of each day of each span, on each of its row's usual routes."""
    counts = np.ceil(end - start).astype(int)
    number, span = unroll(np.zeros_like(counts), counts)
    placed = start[span] + (number + 0.5) * ((end - start) / counts)[span]
    routes = network.routes
    route, line = unroll(*spans(routes.buyer, len(network.stocks) + rows[span]))
    shared = (units / counts)[span[line]] * routes.share[route] * routes.first_choice[route]
    return CustomerLines(route[shared > 0], placed[line][shared > 0], shared[shared > 0])
