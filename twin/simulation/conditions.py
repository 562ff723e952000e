"""The SimPy processes that change a replication's conditions: disruptions, and dated inventory rows."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import simpy

from twin.clock import DAY, ticks
from twin.kernel import Engine
from twin.kernel.codes import Cause, Phase, Verb
from twin.network import FLAT, Channel, Effect, Network, Profile, groups
from twin.simulation.environment import Environment
from twin.simulation.layout import bundle_table, policy_fields, step_table
from twin.simulation.timeline import Episode
from twin.tables import Array

Process = Generator[simpy.Event, Any, None]
Surcharge = tuple[int, Array, Array]
"""A tick, some overheads, and the rise in their factors from then on."""

_PLAIN_COMMANDS = {
    Channel.STOCK_CAPACITY: Verb.SET_STOCK_CAPACITY,
    Channel.ROUTE_CAPACITY: Verb.SET_ROUTE_CAPACITY,
    Channel.LINE_SPEED: Verb.SET_LINE_SPEED,
    Channel.ROUTING_SPEED: Verb.SET_ROUTING_SPEED,
    Channel.SUPPLY_SPEED: Verb.SET_SUPPLY_SPEED,
}
_PLAIN_FIELDS = {
    Channel.LEAD_TIME: ("supplies", "slowdown"),
    Channel.TRANSIT_TIME: ("routes", "slowdown"),
    Channel.REPAIR_TIME: ("lines", "slowdown"),
    Channel.ROUTING_COST: ("routings", "cost_factor"),
}


def shape_demand(engine: Engine, network: Network, episodes: list[Episode]) -> None:
    """Demand is drawn ahead, so its disruptions become part of its profiles before the run."""
    surges: dict[Effect, Profile] = defaultdict(lambda: FLAT)
    for episode in episodes:
        if Channel.DEMAND in episode.effect.reach:
            surges[episode.effect] *= episode.profile()
    if not surges:
        return
    demand = network.demand
    listed = engine["listed"].copy()
    touched = {
        effect: np.isin(np.arange(len(demand)), effect.reach[Channel.DEMAND]) for effect in surges
    }
    kind = groups(demand.profile, *touched.values())
    profiles = []
    for row in np.unique(kind, return_index=True)[1]:
        profiles.append([*network.profiles, FLAT][demand.profile[row]])
        for effect in (effect for effect in surges if touched[effect][row]):
            profiles[-1] *= surges[effect]
    for effect, surge in surges.items():
        listed["units"] *= np.where(
            touched[effect][listed["demand"]] & (listed["placed"] >= 0),
            surge.at(listed["placed"]),
            1,
        )
    flat = np.array([profile is FLAT for profile in profiles])
    steps, engine["demand"]["step"], engine["cadences"]["step"] = step_table(
        network, profiles, np.where(flat[kind], -1, kind)
    )
    engine.replace("steps", steps)
    engine.replace("listed", listed)
    engine.replace("bundles", bundle_table(listed["bundle"], listed["units"]))


class Conditions:
    """Keeps the factors in force, and tells the kernel when they change. Factors that overlap multiply."""

    def __init__(self, env: Environment, network: Network, inlets: Array) -> None:
        self._env = env
        self._engine = env.engine
        self._network = network
        self._inlets = inlets
        self._active: dict[Episode, float] = {}
        self._holding_costs = network.stocks.holding_cost
        self._overhead_factors = np.ones(len(network.overheads))
        self.surcharges: list[Surcharge] = []
        self.noted: dict[str, int] = {}
        """The numbers by which the trace knows the disruptions."""
        self.shut_sites: set[int] = set()
        self.on_switch: Callable[[int, bool], object] = lambda site, shut: None

    def _factors(self, channel: Channel, rows: Array) -> Array:
        """`rows` are sorted."""
        factors = np.ones(len(rows))
        for episode, factor in self._active.items():
            if channel in episode.effect.reach:
                factors[np.isin(rows, episode.effect.reach[channel], assume_unique=True)] *= factor
        return factors

    def disrupt(self, episodes: Iterable[Episode]) -> simpy.Process:
        """What has begun by now takes effect at once, whatever the phase. The process ends with the last change."""
        now = self._env.tick
        changes = [
            (max(tick, now), episode, step)
            for episode in episodes
            for step, tick in enumerate(episode.ticks)
        ]
        self._change([(episode, step) for tick, episode, step in changes if tick == now])
        return self._env.process(
            self._follow(
                sorted((change for change in changes if change[0] > now), key=itemgetter(0))
            )
        )

    def _follow(self, changes: list[tuple[int, Episode, int]]) -> Process:
        for tick, together in groupby(changes, itemgetter(0)):
            yield self._env.at(tick, Phase.DISRUPTION)
            self._change([(episode, step) for _, episode, step in together])

    def _note_surge(self, episode: Episode) -> None:
        """For the causes of shortage, the extra demand is as good as stock that the disruption has destroyed."""
        network = self._network
        stocks = self._engine["stocks"]
        end = min(episode.ticks[-1], self._engine.clock["horizon"])
        routes = network.routes
        count = len(network.stocks)
        routes = routes[
            np.isin(routes.buyer - count, episode.effect.reach[Channel.DEMAND])
            & routes.first_choice
            & (routes.source < count)
        ]
        daily = routes.share * network.demand.rate[routes.buyer - count]
        np.add.at(
            stocks["loss"],
            routes.source,
            daily * (episode.effect.factor - 1) * max(end - self._env.tick, 0) / DAY,
        )
        stocks["loss_reason"][routes.source] = (routes.source << 8) + Cause.DISRUPTION
        stocks["loss_time"][routes.source] = end

    def _change(self, changes: list[tuple[Episode, int]]) -> None:
        """Moves each episode on to one of its steps."""
        touched = defaultdict(list)
        for episode, step in changes:
            reach = episode.effect.reach
            factor = episode.factors[step]
            if Channel.STOCK in reach:
                if step > 0 or episode.ticks[0] < 0:
                    continue
                self._engine.queue(Verb.KEEP_SHARE, reach[Channel.STOCK], factor)
            elif step + 1 < len(episode.factors):
                self._active[episode] = factor
            else:
                self._active.pop(episode, None)
            if Channel.DEMAND in reach and step == 0 and factor > 1:
                self._note_surge(episode)
            if self._engine.clock["tracing"]:
                self._engine.queue(
                    Verb.NOTE, self.noted.setdefault(episode.name, len(self.noted)), factor
                )
            for channel, rows in reach.items():
                touched[channel].append(rows)
        for channel in sorted(touched, key=lambda channel: channel.value):
            rows = np.unique(np.concatenate(touched[channel]))
            self._apply(channel, rows, self._factors(channel, rows))
        self._env.act()

    def _apply(self, channel: Channel, rows: Array, factors: Array) -> None:
        network = self._network
        engine = self._engine
        if channel in _PLAIN_COMMANDS:
            engine.queue(_PLAIN_COMMANDS[channel], rows, factors)
        if channel in _PLAIN_FIELDS:
            table, field = _PLAIN_FIELDS[channel]
            engine[table][field][rows] = factors
        match channel:
            case Channel.SUPPLY_SPEED:
                engine.queue(Verb.SET_STOCK_CAPACITY, len(network.stocks) + rows, factors)
            case Channel.GATE_CAPACITY:
                followed = self._inlets[rows] >= 0
                engine.queue(
                    Verb.SET_STOCK_CAPACITY, self._inlets[rows][followed], factors[followed]
                )
            case Channel.SITE_CAPACITY:
                limited = np.isfinite(network.sites.throughput[rows])
                throughput = network.sites.throughput[rows][limited] * factors[limited]
                engine.queue(Verb.SET_THROUGHPUT, rows[limited], throughput, other=factors[limited])
                for site, shut in zip(rows.tolist(), (factors == 0).tolist(), strict=True):
                    if shut != (site in self.shut_sites):
                        self.shut_sites ^= {site}
                        self.on_switch(site, shut)
            case Channel.VEHICLES:
                vehicles = np.where(factors > 0, network.fleets.vehicles[rows], 0) * factors
                engine.queue(
                    Verb.SET_VEHICLES, rows, np.floor(vehicles * (1 + 1e-9)), other=factors
                )
            case Channel.CREW_SIZE:
                engine.queue(
                    Verb.SET_CREW_SIZE,
                    rows,
                    network.crews.columns["size"][rows] * factors,
                    other=factors,
                )
            case Channel.PURCHASE_COST:
                engine["supplies"]["unit_cost"][rows] = network.supplies.unit_cost[rows] * factors
            case Channel.LANE_COST | Channel.HANDLING_COST:
                routes = network.routes[rows]
                on_lane = self._factors(Channel.LANE_COST, rows)
                handling = network.sites.handling_cost[routes.origin] * self._factors(
                    Channel.HANDLING_COST, rows
                )
                engine["routes"]["unit_cost"][rows] = routes.unit_cost * on_lane + handling
                engine["routes"]["shipment_cost"][rows] = routes.shipment_cost * on_lane
            case Channel.HOLDING_COST:
                engine.queue(Verb.SET_HOLDING_COST, rows, self._holding_costs[rows] * factors / DAY)
            case Channel.HOURLY_COST:
                engine.queue(
                    Verb.SET_HOURLY_COST, rows, network.lines.hourly_cost[rows] * factors * 24 / DAY
                )
            case Channel.OVERHEAD:
                self.surcharges.append(
                    (self._env.tick, rows, factors - self._overhead_factors[rows])
                )
                self._overhead_factors[rows] = factors

    def follow_dated_policies(self) -> Process:
        later = self._network.later_policies
        engine = self._engine
        self._holding_costs = self._holding_costs.copy()
        moments, firsts = np.unique(ticks(later.first), return_index=True)
        for tick, places in zip(moments, np.split(np.arange(len(later)), firsts[1:]), strict=True):
            rows = later[places].sorted_by("stock")
            yield self._env.at(tick, Phase.CALENDAR)
            for field, values in policy_fields(rows, self._network).items():
                engine["stocks"][field][rows.stock] = values
            self._holding_costs[rows.stock] = rows.holding_cost
            self._apply(
                Channel.HOLDING_COST, rows.stock, self._factors(Channel.HOLDING_COST, rows.stock)
            )
            engine.queue(Verb.NEW_POLICY, rows.stock)
            self._env.act()
            yield self._env.at(tick, Phase.REVIEW)
            engine.queue(Verb.REVIEW, rows.stock[rows.review_period == 0])
            self._env.act()
