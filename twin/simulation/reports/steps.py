"""Reports the goods between steps under their product and the lines that they wait for."""

import numpy as np

from twin.kernel.codes import TraceEvent
from twin.network import Network, lookup
from twin.simulation.reports.ledger import Columns, sum_by
from twin.tables import Array

_WITH_WORK_IN_PROGRESS = ("destroyed_units", "holding_cost")
_OF_STOCKKEEPING = (
    TraceEvent.PRODUCTION_ORDER,
    TraceEvent.WITHDRAWN,
    TraceEvent.REROUTED,
    TraceEvent.RECEIVED,
    TraceEvent.CLOSED,
    TraceEvent.CONSUMED,
)
"""Between steps these are no events to a user, to whom the steps are one order."""


def by_finished_stock(network: Network, of_all: Columns) -> Columns:
    """The table `stocks`, from figures that have the work in progress apart."""
    stocks = network.stocks
    if not stocks.in_progress.any():
        return of_all | {"work_in_progress": np.zeros_like(of_all["on_hand"])}
    figures = of_all | {"work_in_progress": of_all["on_hand"] * stocks.in_progress}
    for name in ("work_in_progress", *_WITH_WORK_IN_PROGRESS):
        figures[name] = sum_by(stocks.finished, figures[name], len(stocks))
    return {name: values[:, ~stocks.in_progress] for name, values in figures.items()}


def waiting_by_line(network: Network, on_hand: Array, started: Array) -> Array:
    """The mean units before each line. A step's lines share them as they did its work.

    Args:
        network: What was simulated.
        on_hand: The mean units, by replication and stock.
        started: The units, by replication and routing.
    """
    routings = network.routings
    handovers = network.needs[network.needs.in_progress]
    if not len(handovers):
        return np.zeros((len(on_hand), len(network.lines)))
    count = len(network.stocks)
    waiting = sum_by(handovers.stock, on_hand[:, handovers.component_stock], count)
    is_idle = sum_by(routings.stock, started, count)[:, routings.stock] == 0
    weight = np.where(is_idle, 1, started)
    share = weight / sum_by(routings.stock, weight, count)[:, routings.stock]
    return sum_by(routings.line, waiting[:, routings.stock] * share, len(network.lines))


def steps_of_stocks(network: Network, count: int) -> Array:
    """The step whose output each of the kernel's `count` stocks holds; 0 if nothing makes it."""
    steps = np.zeros(count, np.int64)
    steps[network.routings.stock] = network.routings.step
    return steps


def as_one_order(network: Network, entries: Columns) -> Columns:
    """A trace in which the jobs of all steps belong to the order for the finished product."""
    stocks = network.stocks
    if not stocks.in_progress.any():
        return entries
    event = entries["happening"]
    order = entries["order"]
    parent = entries["parent"]
    stock = np.where(entries["stock"] < len(stocks), entries["stock"], -1)
    is_between = lookup(stocks.in_progress, stock, False)

    is_step_order = is_between & (event == TraceEvent.PRODUCTION_ORDER)
    served = np.arange(max(order.max(initial=0), parent.max(initial=0)) + 1, dtype=order.dtype)
    served[order[is_step_order]] = parent[is_step_order]
    while not np.array_equal(served, served[served]):
        served = served[served]
    renumbered = {
        "order": served[order],
        "parent": np.where(event == TraceEvent.DISRUPTION, parent, served[parent]),
    }
    is_shown = ~(is_between & np.isin(event, _OF_STOCKKEEPING))
    return {name: cells[is_shown] for name, cells in (entries | renumbered).items()}
