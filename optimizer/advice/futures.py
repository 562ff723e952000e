"""Draws the demand and the open supply of every stock, once for all the orders that are tried."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import twin
from optimizer.advice.stakes import Stakes
from twin import toolkit
from twin.toolkit import Floats, Ints

MOST_PATHS = 600
ENOUGH_PATHS = 100
LEAST_PATHS = 20
USUAL_LINES = 4_000_000
USUAL_STOCKS = 400_000
"""In all paths together. A larger model has fewer paths, down to enough."""
MOST_LINES = 30_000_000
"""What memory allows. A model that has more with enough paths has fewer still."""


class Amounts(NamedTuple):
    """Units that come or go, each on a `path` at a `time`."""

    path: Ints
    time: Floats
    units: Floats

    @classmethod
    def joined(cls, *parts: "Amounts") -> "Amounts":
        """All the `parts`, one after another."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: toolkit.Bools) -> "Amounts":
        """Those that a mask picks."""
        return Amounts(self.path[chosen], self.time[chosen], self.units[chosen])


class Dated(NamedTuple):
    """Units that come or go on every path, at a `time`."""

    time: Floats
    units: Floats


class _ByStock:
    """Columns whose rows are looked up by stock."""

    def __init__(self, stock: Ints, count: int, *columns: np.ndarray) -> None:
        # NumPy sorts small integers by their digits, many times faster.
        order = np.argsort(stock.astype(np.min_scalar_type(count)), kind="stable")
        self._bounds = np.append(0, np.bincount(stock, minlength=count).cumsum())
        self._columns = [column[order] for column in columns]

    def __getitem__(self, stock: int) -> list[np.ndarray]:
        rows = slice(self._bounds[stock], self._bounds[stock + 1])
        return [column[rows] for column in self._columns]


class Futures:
    """A customer's line is dated by when it falls due, less its stock's `notice`.

    At a stock that holds nothing, a known order counts as soon as it is placed.

    Args:
        rehearsal: What draws them.
        stakes: Gives the notice.
        days: How far to draw.
        paths: How many futures, or None for as many as the model's size allows.
        progress: Is told how many are drawn, and how many are planned.

    Attributes:
        paths: How many there are.
    """

    def __init__(
        self,
        rehearsal: toolkit.Rehearsal,
        stakes: Stakes,
        days: float,
        paths: int | None,
        progress: Callable[[int, int], None],
    ) -> None:
        draw = rehearsal.futures(days)
        drawn = [draw(0)]
        network = rehearsal.network(days)
        self.paths = paths or _affordable(len(drawn[0][0].units), len(network.stocks))
        for number in range(1, self.paths):
            progress(number, self.paths)
            drawn.append(draw(number))

        routes = network.routes
        count = len(network.stocks)
        lines, arrivals = zip(*drawn, strict=True)
        path, route, placed, units = _stacked(lines)
        del drawn, lines
        delay = routes.of_demand(network.demand.due_in, 0) - routes.of_source_stock(
            stakes.notice, 0
        )
        # What a supplier ships straight to a customer goes to a stock that isn't there.
        stock = np.where(routes.from_stock, routes.source, count)[route]
        self._lines = _ByStock(stock, count + 1, path, placed + delay[route], units)

        path, stock, row, usable, units = _stacked(arrivals)
        self._receipts = _ByStock(stock, count, path, usable, units, row)
        stock, time, units = _commitments(network, stakes)
        self._known = _ByStock(stock, count, time.clip(0), units)
        self._expires = network.pipeline.expires

    def demand(self, stock: int) -> Amounts:
        """The random lines of a stock's customers."""
        return Amounts(*self._lines[stock])

    def known(self, stock: int) -> Dated:
        """What a stock must give to known orders, open transfers and the plan."""
        return Dated(*self._known[stock])

    def receipts(self, stock: int) -> tuple[Amounts, Floats]:
        """What it gets from the pipeline and the plan, and when each expires if its row says."""
        path, usable, units, row = self._receipts[stock]
        return Amounts(path, usable, units), toolkit.lookup(self._expires, row, np.nan)


def _affordable(lines: int, stocks: int) -> int:
    """The number of paths for a model with so many `stocks`, and so many `lines` on a path."""
    usual = min(USUAL_LINES // max(lines, 1), USUAL_STOCKS // max(stocks, 1), MOST_PATHS)
    return max(usual, min(MOST_LINES // max(lines, 1), ENOUGH_PATHS), LEAST_PATHS)


def _stacked(tables: tuple[tuple[np.ndarray, ...], ...]) -> list[np.ndarray]:
    """The columns of a table for each path, after a column that numbers the paths."""
    path = np.repeat(np.arange(len(tables), dtype=np.int32), [len(each[0]) for each in tables])
    return [path, *map(np.concatenate, zip(*tables, strict=True))]


def _commitments(network: twin.Network, stakes: Stakes) -> tuple[Ints, Floats, Floats]:
    """The stock, time and units of each."""
    routes = network.routes
    orders = network.raised_orders
    due = orders.due_dates(network.demand)
    is_waiting = due + network.demand.patience[orders.demand] >= 0
    route, line = toolkit.unroll(*toolkit.spans(routes.buyer, len(network.stocks) + orders.demand))
    shares = routes.share[route] * (routes.first_choice & routes.from_stock)[route]
    shipper = routes.source_stock[route]
    counts_from = due[line] - toolkit.lookup(stakes.notice, shipper, 0)
    is_to_order = toolkit.lookup(network.stocks.policy == "on_demand", shipper, False)
    counts_from = np.where(is_to_order, np.minimum(counts_from, orders.date[line]), counts_from)

    transfers = twin.Position.opening(network).transfers
    plan = network.plan
    needs = network.planned_needs
    parts = [
        (shipper, counts_from, (orders.quantity * is_waiting)[line] * shares),
        (transfers.stock, transfers.due, transfers.units),
        (toolkit.lookup(routes.source_stock, plan.route, -1), plan.start, plan.quantity),
        (needs.stock, needs.due, needs.units),
    ]
    stock, time, units = map(np.concatenate, zip(*parts, strict=True))
    counts = (stock >= 0) & (units > 0)
    return stock[counts], time[counts], units[counts]
