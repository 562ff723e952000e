"""Plays a playbook, as SimPy processes."""

import math
from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, Any

import simpy

from twin.model import Boost, Playbook
from twin.simulation.chain import Stock

if TYPE_CHECKING:
    from twin.simulation.simulation import Simulation

Steps = Generator[simpy.Event, Any, None]
Response = Callable[[Stock | None], Steps]


def play(sim: "Simulation", playbook: Playbook) -> Steps:
    respond = partial(_respond, sim, playbook, {})
    if playbook.trigger == "falls_below":
        watchers = [
            _watch_stock(sim, playbook, stock, respond)
            for stock in sim.stocks(playbook.site, playbook.product)
        ]
    else:
        watchers = [_watch_site(sim, playbook, site, respond) for site in sim.sites(playbook.site)]
    yield sim.env.all_of([sim.env.process(watcher) for watcher in watchers])


def _watch_stock(sim: "Simulation", playbook: Playbook, stock: Stock, respond: Response) -> Steps:
    level = playbook.level * (stock.daily_demand if playbook.level_in_days else 1)
    if stock.on_hand >= level:
        yield stock.falls_below(level)
    while True:
        sim.env.process(respond(stock))
        again = stock.falls_below(level)
        while playbook.every < math.inf and not again.triggered:
            yield again | sim.env.timeout(playbook.every)
            if stock.on_hand >= level:
                break
            if not again.triggered:
                sim.env.process(respond(stock))
        yield again


def _watch_site(sim: "Simulation", playbook: Playbook, site: Any, respond: Response) -> Steps:
    while True:
        if not site.is_shut:
            yield site.shuts()
        reopening = site.reopens()
        while playbook.trigger == "shuts" and not reopening.triggered:
            sim.env.process(respond(None))
            yield (
                reopening | sim.env.timeout(playbook.every)
                if playbook.every < math.inf
                else reopening
            )
        if playbook.trigger == "reopens":
            yield reopening
            sim.env.process(respond(None))


def _boost(sim: "Simulation", boost: Boost, start: float, end: float) -> Steps:
    """One that is still in force is prolonged, not multiplied."""
    if start < min(end, sim.env.horizon):
        if start > sim.env.now:
            yield sim.env.timeout(start - sim.env.now)
        sim.disrupt(boost.target, boost.factor, end - start)


def _respond(
    sim: "Simulation", playbook: Playbook, boosted_until: dict[int, float], low: Stock | None
) -> Steps:
    if playbook.after:
        yield sim.env.timeout(playbook.after)
    for place, action in enumerate(playbook.actions) if sim.env.now < sim.env.horizon else ():
        if isinstance(action, Boost):
            start = max(boosted_until.get(place, 0), sim.env.now)
            boosted_until[place] = sim.env.now + action.duration
            sim.env.process(_boost(sim, action, start, boosted_until[place]))
            continue
        site, product = (low.site.name, low.product) if low else ("*", "*")
        for stock in sim.stocks(action.site or site, action.product or product):
            units = action.amount * (stock.daily_demand if action.in_days else 1)
            stock.order(units, action.source or None, action.mode or None)
