"""Plays a playbook, as SimPy processes."""

import math
from collections.abc import Generator
from typing import Any

import simpy

from twin.model import Boost, Order, Playbook
from twin.simulation.chain import RunningChain, Site, Stock

Steps = Generator[simpy.Event, Any, None]


def play(chain: RunningChain, playbook: Playbook) -> Steps:
    """Watches each stock or site that the playbook picks, and responds when it is triggered."""
    player = _Player(chain, playbook)
    if playbook.trigger == "falls_below":
        stocks = chain.stocks(playbook.site, playbook.product)
        watchers = [player.watch_stock(stock) for stock in stocks]
    else:
        watchers = [player.watch_site(site) for site in chain.sites(playbook.site)]
    yield chain.env.all_of([chain.env.process(watcher) for watcher in watchers])


class _Player:
    """One playbook in one replication."""

    def __init__(self, chain: RunningChain, playbook: Playbook) -> None:
        self._chain = chain
        self._env = chain.env
        self._playbook = playbook
        self._repeats = playbook.every < math.inf
        self._boosted_until: dict[int, float] = {}
        """By the boost's place among the actions."""

    def watch_stock(self, stock: Stock) -> Steps:
        """Responds each time that the stock falls low, and `every` so often while it stays low."""
        level = self._playbook.level
        if self._playbook.level_in_days:
            level *= stock.daily_demand
        if stock.on_hand >= level:
            yield stock.falls_below(level)
        while True:
            self._env.process(self._respond(stock))
            falls_again = stock.falls_below(level)
            while self._repeats and not falls_again.triggered:
                yield falls_again | self._env.timeout(self._playbook.every)
                if stock.on_hand >= level:
                    break
                if not falls_again.triggered:
                    self._env.process(self._respond(stock))
            yield falls_again

    def watch_site(self, site: Site) -> Steps:
        """Responds when the site reopens; or when it shuts, and `every` so often until then."""
        while True:
            if not site.is_shut:
                yield site.shuts()
            reopening = site.reopens()
            if self._playbook.trigger == "reopens":
                yield reopening
                self._env.process(self._respond(None))
                continue
            while not reopening.triggered:
                self._env.process(self._respond(None))
                if self._repeats:
                    yield reopening | self._env.timeout(self._playbook.every)
                else:
                    yield reopening

    def _respond(self, low: Stock | None) -> Steps:
        """Takes the actions. `low` is the stock that set them off, if one did."""
        if self._playbook.after:
            yield self._env.timeout(self._playbook.after)
        if self._env.now >= self._env.horizon:
            return
        for place, action in enumerate(self._playbook.actions):
            if isinstance(action, Boost):
                self._prolong(place, action)
            else:
                self._order(action, low)

    def _order(self, order: Order, low: Stock | None) -> None:
        site = order.site or (low.site.name if low else "*")
        product = order.product or (low.product if low else "*")
        for stock in self._chain.stocks(site, product):
            units = order.amount * stock.daily_demand if order.in_days else order.amount
            stock.order(units, order.source or None, order.mode or None)

    def _prolong(self, place: int, boost: Boost) -> None:
        """A boost that is still in force is prolonged, not multiplied."""
        start = max(self._boosted_until.get(place, 0), self._env.now)
        end = self._env.now + boost.duration
        self._boosted_until[place] = end
        self._env.process(self._boost(boost, start, end))

    def _boost(self, boost: Boost, start: float, end: float) -> Steps:
        if start >= min(end, self._env.horizon):
            return
        if start > self._env.now:
            yield self._env.timeout(start - self._env.now)
        self._chain.disrupt(boost.target, boost.factor, end - start)
