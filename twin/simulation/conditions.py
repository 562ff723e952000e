"""The SimPy processes that change a replication's conditions: disruptions and dated policies."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import simpy

from twin.clock import DAY, ticks
from twin.kernel import NONE, TOLERANCE
from twin.kernel.codes import Phase, Verb
from twin.network import Channel, Network, PolicyRows, find, mask_of
from twin.simulation.environment import Environment
from twin.simulation.layout import (
    has_choice,
    limited_sites,
    outlets,
    policy_fields,
    schedule_fields,
    tariff_fields,
)
from twin.simulation.reports import Surcharge
from twin.simulation.surges import note_surge
from twin.simulation.timeline import Episode
from twin.tables import Array

Process = Generator[simpy.Event, Any, None]

_PLAIN_COMMANDS = {
    Channel.STOCK_CAPACITY: Verb.SET_STOCK_CAPACITY,
    Channel.ROUTE_CAPACITY: Verb.SET_ROUTE_CAPACITY,
    Channel.LINE_SPEED: Verb.SET_LINE_SPEED,
    Channel.ROUTING_SPEED: Verb.SET_ROUTING_SPEED,
    Channel.SUPPLY_SPEED: Verb.SET_SUPPLY_SPEED,
}
"""The channels whose factor the kernel must act on."""
_PLAIN_FIELDS = {
    Channel.LEAD_TIME: ("supplies", "slowdown"),
    Channel.TRANSIT_TIME: ("routes", "slowdown"),
    Channel.REPAIR_TIME: ("lines", "slowdown"),
    Channel.ROUTING_COST: ("routings", "cost_factor"),
    Channel.RECEIVING_COST: ("landings", "cost_factor"),
}
"""Those whose factor it only reads, from a table and a field."""


class _FactorChange(NamedTuple):
    """An episode moves on to one of its steps."""

    tick: int
    episode: Episode
    step: int


_by_tick = attrgetter("tick")


class Conditions:
    """Keeps the factors in force, and tells the kernel when they change. Overlaps multiply.

    Attributes:
        surcharges: The changes so far in the factors on overheads.
        trace_numbers: The number by which the trace knows each disruption's name.
        shut_sites: The sites that have no capacity now.
        on_switch: Called with a site and whether it is shut, when that changes.
    """

    def __init__(self, env: Environment, network: Network, inlets: Array) -> None:
        self._env = env
        self._engine = env.engine
        self._network = network
        self._inlets = inlets
        self._active: dict[Episode, float] = {}
        self._holding_costs = network.stocks.holding_cost
        self._overhead_factors = np.ones(len(network.overheads))
        self.surcharges: list[Surcharge] = []
        self.trace_numbers: dict[str, int] = {}
        self.shut_sites: set[int] = set()
        self.on_switch: Callable[[int, bool], object] = lambda site, shut: None

    @cached_property
    def _has_choice(self) -> Array:
        return has_choice(self._network)

    def disrupt(self, episodes: Iterable[Episode]) -> simpy.Process:
        """Starts a process that ends with the episodes' last change.

        What has begun by now takes effect at once, whatever the phase.
        """
        due_now = []
        to_come = []
        for episode in episodes:
            for step, tick in enumerate(episode.ticks):
                change = _FactorChange(tick, episode, step)
                if tick <= self._env.tick:
                    due_now.append(change)
                else:
                    to_come.append(change)
        self._make(due_now)
        return self._env.process(self._follow(sorted(to_come, key=_by_tick)))

    def _follow(self, changes: list[_FactorChange]) -> Process:
        for tick, together in groupby(changes, _by_tick):
            yield self._env.at(tick, Phase.DISRUPTION)
            self._make(together)

    def _make(self, changes: Iterable[_FactorChange]) -> None:
        """Makes the changes of one moment, and tells the kernel of each channel once."""
        touched = defaultdict(list)
        for _, episode, step in changes:
            reach = episode.effect.reach
            # Stock is lost once, and what was lost before the start is no longer there to lose.
            if Channel.STOCK in reach and (step > 0 or episode.ticks[0] < 0):
                continue
            self._move_on(episode, step)
            for channel, rows in reach.items():
                touched[channel].append(rows)
        for channel in sorted(touched, key=attrgetter("value")):
            self._apply(channel, np.unique(np.concatenate(touched[channel])))
        if self._has_choice.any():
            self._engine.queue(Verb.REVISIT, self._with_changed_sources(touched))
        self._env.act()

    def _with_changed_sources(self, touched: Mapping[Channel, list[Array]]) -> Array:
        """The stocks that choose whether to make, and whose lines or routes were touched."""
        network = self._network
        routings = network.routings

        def rows(channel: Channel) -> Array:
            return np.concatenate([np.zeros(0, int), *touched.get(channel, [])])

        is_changed = np.isin(routings.line, rows(Channel.LINE_SPEED))
        is_changed |= np.isin(network.lines.crew[routings.line], rows(Channel.CREW_SIZE))
        is_changed[rows(Channel.ROUTING_SPEED)] = True
        buyers = network.routes.buyer_stock[rows(Channel.ROUTE_CAPACITY)]
        makers = network.stocks.finished[routings.stock[is_changed]]
        is_touched = mask_of(np.append(makers, buyers), len(network.stocks))
        return np.flatnonzero(is_touched & self._has_choice)

    def _move_on(self, episode: Episode, step: int) -> None:
        reach = episode.effect.reach
        factor = episode.factors[step]
        if Channel.STOCK in reach:
            self._engine.queue(Verb.KEEP_SHARE, reach[Channel.STOCK], factor)
        elif step + 1 < len(episode.factors):
            self._active[episode] = factor
        else:
            self._active.pop(episode, None)
        if Channel.DEMAND in reach and step == 0 and factor > 1:
            note_surge(self._engine, self._network, episode, self._env.tick)
        if self._engine.clock["tracing"]:
            number = self.trace_numbers.setdefault(episode.name, len(self.trace_numbers))
            self._engine.queue(Verb.NOTE, number, factor)

    def _factors(self, channel: Channel, rows: Array) -> Array:
        """The factor in force on each of some sorted rows."""
        factors = np.ones(len(rows))
        for episode, factor in self._active.items():
            reach = episode.effect.reach
            if channel in reach:
                is_touched = np.isin(rows, reach[channel], assume_unique=True)
                factors[is_touched] *= factor
        return factors

    def _apply(self, channel: Channel, rows: Array) -> None:
        """Gives the kernel the factors now in force on some rows of a channel."""
        network = self._network
        engine = self._engine
        factors = self._factors(channel, rows)
        if channel in _PLAIN_COMMANDS:
            engine.queue(_PLAIN_COMMANDS[channel], rows, factors)
        if channel in _PLAIN_FIELDS:
            table, field = _PLAIN_FIELDS[channel]
            engine[table][field][rows] = factors
        match channel:
            case Channel.SUPPLY_SPEED:
                engine.queue(Verb.SET_STOCK_CAPACITY, outlets(network)[rows], factors)
            case Channel.GATE_CAPACITY:
                self._set_gates(rows, factors)
            case Channel.SITE_CAPACITY:
                self._set_sites(rows, factors)
            case Channel.VEHICLES:
                self._set_vehicles(rows, factors)
            case Channel.CREW_SIZE:
                people = network.crews.size[rows] * factors
                engine.queue(Verb.SET_CREW_SIZE, rows, people, other=factors)
            case Channel.PURCHASE_COST:
                costs = network.supplies.unit_cost[rows] * factors
                engine["supplies"]["unit_cost"][rows] = costs
            case Channel.LANE_COST | Channel.HANDLING_COST:
                self._set_tariffs(rows)
            case Channel.HOLDING_COST:
                daily = self._holding_costs[rows] * factors
                engine.queue(Verb.SET_HOLDING_COST, rows, daily / DAY)
            case Channel.HOURLY_COST:
                daily = network.lines.hourly_cost[rows] * factors * 24
                engine.queue(Verb.SET_HOURLY_COST, rows, daily / DAY)
            case Channel.OVERHEAD:
                self._set_overheads(rows, factors)

    def _set_gates(self, demands: Array, factors: Array) -> None:
        inlets = self._inlets[demands]
        has_inlet = inlets != NONE
        self._engine.queue(Verb.SET_STOCK_CAPACITY, inlets[has_inlet], factors[has_inlet])

    def _set_sites(self, sites: Array, factors: Array) -> None:
        usual = self._network.sites.throughput[sites]
        is_limited = np.isfinite(usual)
        on_limits = factors[is_limited]
        throughput = usual[is_limited] * on_limits
        self._engine.queue(Verb.SET_THROUGHPUT, sites[is_limited], throughput, other=on_limits)
        self._set_max_output(sites, factors)
        for site, factor in zip(sites.tolist(), factors.tolist(), strict=True):
            is_shut = factor == 0
            if is_shut != (site in self.shut_sites):
                self.shut_sites ^= {site}
                self.on_switch(site, is_shut)

    def _set_max_output(self, sites: Array, factors: Array) -> None:
        limit = find(limited_sites(self._network), sites)
        on_limits = factors[limit >= 0]
        daily = self._network.sites.max_output[sites[limit >= 0]] * on_limits
        self._engine.queue(Verb.SET_MAX_OUTPUT, limit[limit >= 0], daily, other=on_limits)

    def _set_vehicles(self, fleets: Array, factors: Array) -> None:
        # An unlimited fleet times 0 would be NaN.
        usual = np.where(factors > 0, self._network.fleets.vehicles[fleets], 0)
        vehicles = np.floor(usual * factors * (1 + TOLERANCE))
        self._engine.queue(Verb.SET_VEHICLES, fleets, vehicles, other=factors)

    def _set_tariffs(self, routes: Array) -> None:
        usual = self._network.tariffs(self._network.routes[routes])
        on_lane = self._factors(Channel.LANE_COST, routes)
        tariffs = usual.scaled(on_lane, self._factors(Channel.HANDLING_COST, routes))
        if len(self._engine["freight"]):
            self._engine["freight"]["factor"][routes] = on_lane
        if len(self._engine["merits"]):
            units = self._network.routes.usual_units[routes]
            self._engine["merits"]["carriage"][routes] = tariffs.carriage(units)
        for field, values in tariff_fields(tariffs).items():
            self._engine["routes"][field][routes] = values

    def _set_overheads(self, overheads: Array, factors: Array) -> None:
        rise = factors - self._overhead_factors[overheads]
        self.surcharges.append(Surcharge(self._env.tick, overheads, rise))
        self._overhead_factors[overheads] = factors

    def follow_dated_policies(self) -> Process:
        """Has each dated row of `inventory` take over at its moment."""
        later = self._network.later_policies
        self._holding_costs = self._holding_costs.copy()
        moments, firsts = np.unique(ticks(later.first), return_index=True)
        places_by_moment = np.split(np.arange(len(later)), firsts[1:])
        for tick, places in zip(moments, places_by_moment, strict=True):
            rows = later[places].sorted_by("stock")
            yield self._env.at(tick, Phase.CALENDAR)
            self._set_policies(rows)

    def _set_policies(self, rows: PolicyRows) -> None:
        for field, values in policy_fields(rows, self._network).items():
            self._engine["stocks"][field][rows.stock] = values
        if self._network.has_mrp:
            for field, values in schedule_fields(rows, self._network).items():
                self._engine["schedules"][field][rows.stock] = values
        self._holding_costs[rows.stock] = rows.holding_cost
        self._apply(Channel.HOLDING_COST, rows.stock)
        self._engine.queue(Verb.NEW_POLICY, rows.stock)
        is_continuous = rows.review_period == 0
        self._engine.queue(Verb.REVIEW, rows.stock[is_continuous])
        self._env.act()
