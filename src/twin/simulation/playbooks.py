"""Plays a playbook, as SimPy processes."""

import math
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import simpy

from twin.model import Boost, Playbook
from twin.simulation.chain import Stock

if TYPE_CHECKING:
    from twin.simulation.simulation import Simulation

Steps = Generator[simpy.Event, Any, None]


def play(sim: "Simulation", playbook: Playbook) -> Steps:
    if playbook.trigger == "falls_below":
        watchers = [_watch_stock(sim, playbook, stock) for stock in sim.stocks(playbook.site, playbook.product)]
    else:
        watchers = [_watch_site(sim, playbook, site) for site in sim.sites(playbook.site)]
    yield sim.env.all_of([sim.env.process(watcher) for watcher in watchers])


def _watch_stock(sim: "Simulation", playbook: Playbook, stock: Stock) -> Steps:
    level = playbook.level * (stock.daily_demand if playbook.level_in_days else 1)
    if stock.on_hand >= level:
        yield stock.falls_below(level)
    while True:
        sim.env.process(_respond(sim, playbook, stock))
        again = stock.falls_below(level)
        while playbook.every < math.inf and not again.triggered:
            yield again | sim.env.timeout(playbook.every)
            if stock.on_hand >= level:
                break
            if not again.triggered:
                sim.env.process(_respond(sim, playbook, stock))
        yield again


def _watch_site(sim: "Simulation", playbook: Playbook, site: Any) -> Steps:
    while True:
        if not site.is_shut:
            yield site.shuts()
        reopening = site.reopens()
        while playbook.trigger == "shuts" and not reopening.triggered:
            sim.env.process(_respond(sim, playbook, None))
            yield reopening | sim.env.timeout(playbook.every) if playbook.every < math.inf else reopening
        if playbook.trigger == "reopens":
            yield reopening
            sim.env.process(_respond(sim, playbook, None))


def _respond(sim: "Simulation", playbook: Playbook, low: Stock | None) -> Steps:
    if playbook.after:
        yield sim.env.timeout(playbook.after)
    for action in playbook.actions if sim.env.now < sim.env.horizon else ():
        if isinstance(action, Boost):
            sim.disrupt(action.target, action.factor, action.duration)
            continue
        site, product = (low.site.name, low.product) if low else ("*", "*")
        for stock in sim.stocks(action.site or site, action.product or product):
            units = action.amount * (stock.daily_demand if action.in_days else 1)
            stock.order(units, action.source or None, action.mode or None)
