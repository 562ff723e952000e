"""The groups of lines that share a queue, and the stocks that choose among their sources."""

import numpy as np

from twin.clock import ticks
from twin.kernel import records, table
from twin.network import Network, first_of_each, lookup, mask_of
from twin.simulation.layout.fields import Tables, span
from twin.tables import Array


def has_choice(network: Network) -> Array:
    """Whether each stock is made, and has routes too, or backup lines at one of its steps."""
    stocks = network.stocks
    routes = network.routes
    routings = network.routings
    with_backup = routings.stock[~routings.first_choice]
    choosing = [with_backup, stocks.finished[with_backup], routes.buyer_stock[routes.draws]]
    is_made = mask_of(routings.stock, len(stocks))
    return np.asarray(is_made & mask_of(np.concatenate(choosing), len(stocks)))


def group_table(network: Network) -> Array:
    """The kernel's `groups`."""
    routings = network.routings
    first = first_of_each(routings.group)
    is_planner = routings.min_batch == routings.min_batch[first][routings.group]
    return table(
        records.LineGroup,
        len(first),
        planners=np.bincount(routings.group[is_planner]),
        priority=routings.priority[first],
        share=routings.share[first],
        usual_share=routings.usual_share[first],
        **span("routing", routings.group, np.arange(len(first))),
    )


def made_fields(network: Network, made_stocks: Array) -> Tables:
    """Those of the kernel's `made`, for these stocks."""
    routings = network.routings
    of_groups = routings.stock[first_of_each(routings.group)]
    return {"has_choice": has_choice(network)[made_stocks], **span("group", of_groups, made_stocks)}


def routing_fields(network: Network) -> Tables:
    """Those of the kernel's `routings`."""
    routings = network.routings
    is_watched = np.isin(routings.line, routings.line[np.isfinite(routings.max_queue)])
    return {
        "group": routings.group,
        "is_backup": ~routings.usual,
        "max_queue": ticks(routings.max_queue),
        "counts_work": np.isin(routings.group, routings.group[is_watched]),
    }


def staffed_machines(network: Network) -> Array:
    """How many machines of each line its crew could run at once."""
    lines = network.lines
    teams = lookup(network.crews.size, lines.crew, np.inf) / lines.crew_size
    return np.asarray(np.minimum(lines.machines, np.floor(teams * (1 + 1e-9))))
