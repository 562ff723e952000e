"""The order in which a bucket's lots are made."""

import numpy as np

import twin
from optimizer.planning.problem import Problem
from optimizer.planning.sources import possible_draws

NOTHING = -1
"""What a machine made last, before its first job."""


class Sequencer:
    """Components go first, then what would run out, in the order of the quickest changeovers.

    Args:
        problem: What was planned.
        held: What each stock closes each bucket with.
    """

    def __init__(self, problem: Problem, held: np.ndarray) -> None:
        network = problem.network
        self._routings = problem.routings
        self._usual_setups = twin.means(network.routings.setup_time)
        self._changeovers = _changeover_times(network)
        self._tiers = _production_tiers(problem)[problem.routings.stock]
        opening = np.column_stack([problem.position.on_hand, held[:, :-1]])
        self._buckets_covered = opening / np.maximum(problem.gross, 1e-9)

    def queues(self, lots: np.ndarray) -> list[tuple[int, list[int]]]:
        """Lines, each with routings that have a lot. A line comes again for each higher tier."""
        queues: dict[tuple[int, int], list[int]] = {}
        for routing in np.flatnonzero(lots).tolist():
            tier = int(self._tiers[routing])
            line = int(self._routings.line[routing])
            queues.setdefault((tier, line), []).append(routing)
        return [(line, queues[tier, line]) for tier, line in sorted(queues)]

    def setup_time(self, last: int, routing: int) -> float:
        """The days that a machine takes to change from one routing to another."""
        if last == routing:
            return 0.0
        usual = float(self._usual_setups[routing])
        return self._changeovers.get((last, routing), usual)

    def next_lot(self, waiting: list[int], last: int, bucket: int) -> int:
        """Of the waiting routings, the one to run on a machine that has just run `last`."""
        return min(waiting, key=lambda routing: self._priority(routing, last, bucket))

    def _priority(self, routing: int, last: int, bucket: int) -> tuple[bool, float, float]:
        """The least goes first."""
        covered = self._buckets_covered[self._routings.stock[routing], bucket]
        can_wait = covered >= 1
        extra_setup = self.setup_time(last, routing) - self._usual_setups[routing]
        return can_wait, extra_setup, covered


def _changeover_times(network: twin.Network) -> dict[tuple[int, int], float]:
    """By the last routing and the next, where one is given."""
    changeovers = network.changeovers
    times = twin.means(changeovers.time)
    is_given = ~np.isnan(times)
    given = changeovers[is_given]
    pairs = zip(given.last.tolist(), given.next.tolist(), strict=True)
    return dict(zip(pairs, times[is_given].tolist(), strict=True))


def _production_tiers(problem: Problem) -> np.ndarray:
    """For each stock, the most stages of production that come before it."""
    graph = possible_draws(problem.network, problem.routes)
    is_source_made = problem.network.stocks.made[graph.sources]
    tiers = np.zeros(len(problem.network.stocks), int)
    while True:
        at_least = tiers[graph.sources] + is_source_made
        if (tiers[graph.users] >= at_least).all():
            return tiers
        np.maximum.at(tiers, graph.users, at_least)
