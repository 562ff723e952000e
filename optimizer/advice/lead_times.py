"""When orders would be usable, as the simulation times them with all the others placed too."""

import numpy as np

import twin
from optimizer.advice.rhythms import Rhythms
from optimizer.advice.sources import Sources
from twin import toolkit
from twin.toolkit import Floats, Ints

MOST_TRIALS = 200
MOST_ORDERS = 100_000
"""In all the trials of one review."""
LEAST_TRIALS = 20
LONGEST_WAIT = 730.0


class LeadTimes:
    """Each stock's next two orders are timed, and one that meets no disruption, for all the rest.

    There are no more trials than `paths`, if that is given.

    Attributes:
        can_come: Whether each stock's next order arrives in most trials.
        first: For each trial and stock, when its next order is usable.
        shortest: For each stock, the days that nine in ten later orders take at least.
    """

    def __init__(
        self,
        model: twin.Model,
        rehearsal: toolkit.Rehearsal,
        sources: Sources,
        rhythms: Rhythms,
        paths: int | None,
    ) -> None:
        self._network = network = model.network
        self._rehearsal = rehearsal
        self._sources = sources
        asking = np.flatnonzero(sources.orders)
        wanted = np.maximum(rhythms.rate * rhythms.cycle, sources.mean_yield)[asking]
        is_random = rehearsal.is_disrupted or _has_random_times(network)
        self._distinct = min(paths or MOST_TRIALS, MOST_TRIALS) if is_random else 1
        self._longest = float(network.routes.mean_lead_time.max(initial=0))

        def leads(of: toolkit.Rehearsal, days: Floats) -> Floats:
            return self._leads(of, toolkit.TrialOrders(asking, wanted, days[asking]), MOST_TRIALS)

        second_review = rhythms.first + rhythms.period
        first = leads(rehearsal, rhythms.first)
        self.can_come = np.isfinite(first).mean(axis=0) > 0.5
        self.first = rhythms.first + first.clip(max=LONGEST_WAIT)
        second = leads(rehearsal, second_review).clip(max=LONGEST_WAIT)
        self._second = second_review + second
        self._later = (first.clip(max=LONGEST_WAIT), second)
        self._held_until = np.zeros(len(network.stocks))
        if rehearsal.is_disrupted:
            usual = leads(rehearsal.undisrupted(), second_review)
            usual = np.where(np.isfinite(usual), usual, second)
            self._later = (usual, usual)
            self._held_until = self._second.mean(axis=0) - usual.mean(axis=0)
        self.shortest = np.quantile(np.vstack(self._later), 0.1, axis=0)

    def likely_arrivals(self, orders: toolkit.TrialOrders) -> Floats:
        """The median day on which each of these very `orders` is usable."""
        leads = self._leads(self._rehearsal, orders, LEAST_TRIALS).clip(max=LONGEST_WAIT)
        return np.asarray(orders.day + np.median(leads, axis=0)[orders.stock])

    def _leads(
        self, rehearsal: toolkit.Rehearsal, orders: toolkit.TrialOrders, trials: int
    ) -> Floats:
        """The days that the `orders` take: a row for each trial, and a column for each stock."""
        affordable = max(MOST_ORDERS // max(len(orders.stock), 1), LEAST_TRIALS)
        timed = self._time(rehearsal, orders, min(trials, affordable, self._distinct))
        leads = np.zeros((trials, len(self._network.stocks)))
        leads[:, orders.stock] = timed[np.arange(trials) % len(timed)] - orders.day
        return _with_waits(leads, self._network, self._sources)

    def _time(
        self, rehearsal: toolkit.Rehearsal, orders: toolkit.TrialOrders, trials: int
    ) -> Floats:
        """The trials run for longer while some orders don't arrive."""
        if not len(orders.stock):
            return np.zeros((1, 0))
        latest = orders.day.max()
        days = 2 * self._longest + 14
        while True:
            time = rehearsal.timer(latest + days)
            timed = np.array([time(orders, trial) for trial in range(trials)])
            if np.isfinite(timed).all() or days >= LONGEST_WAIT:
                return timed
            days = min(4 * days, LONGEST_WAIT)

    def arrivals(self, stock: int, reviews: Floats, paths: int) -> Floats:
        """For each of so many `paths`, when the order of each of a stock's `reviews` is usable."""
        path = np.arange(paths)[:, None]
        number = np.arange(len(reviews))
        # Each review goes through the trials at a pace of its own, so that their times don't agree.
        lap = path // MOST_TRIALS + 1
        trial = (path * _strides(len(reviews)) + 37 * lap * number) % MOST_TRIALS
        of_even, of_odd = (each[:, stock][trial] for each in self._later)
        released = np.maximum(reviews, self._held_until[stock])
        arrivals = released + np.where(number % 2, of_odd, of_even)
        arrivals[:, 0] = self.first[trial[:, 0], stock]
        arrivals[:, 1] = self._second[trial[:, 1], stock]
        return np.asarray(arrivals)


def _has_random_times(network: twin.Network) -> bool:
    """Orders that compete for anything are served in a drawn order."""
    routes = network.routes[network.routes.to_stock]
    cells = {*routes.transit_time, *network.supplies.lead_time}
    is_drawn = any(cell is not None and cell.shape is not None for cell in cells)
    limits = np.append(network.supplies.capacity, network.sites.throughput)
    competes = len(network.routings) or np.isfinite(limits).any() or routes.shared.any()
    return bool(is_drawn or competes)


def _strides(count: int) -> Ints:
    """Numbers that have no factor in common with the number of trials."""
    coprime = np.flatnonzero(np.gcd(np.arange(MOST_TRIALS), MOST_TRIALS) == 1)
    return coprime[np.arange(count) * 7 % len(coprime)]


def _with_waits(leads: Floats, network: twin.Network, sources: Sources) -> Floats:
    """An order also waits for the slowest of its sources that hold nothing."""
    graph = sources.graph
    is_to_order = network.stocks.policy[graph.sources] == "on_demand"
    users = graph.users[is_to_order]
    if not len(users):
        return leads
    whole = leads
    for _ in range(network.stocks.tier.max()):
        waits = np.zeros_like(leads.T)
        np.maximum.at(waits, users, whole.T[graph.sources[is_to_order]])
        whole = leads + waits.T
    return whole
