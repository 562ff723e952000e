"""Turns the kernel's notices into the SimPy events that processes wait for."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import simpy

from twin.clock import NEVER
from twin.kernel import TOLERANCE
from twin.kernel.codes import Alert, Verb
from twin.simulation.arguments import as_number
from twin.simulation.conditions import Conditions
from twin.simulation.environment import Environment

ON_HAND = "on_hand_gauge"
POSITION = "position_gauge"


@dataclass
class _Watch:
    """Waits for the reading of a stock's gauge to cross a level.

    It is `primed` while the reading is on the side that it must cross from, or at the level.
    """

    gauge: str
    is_falling: bool
    level: float
    event: simpy.Event
    primed: bool = False

    def narrow(self, reading: float, low: float, high: float) -> tuple[float, float]:
        """Primes the watch, and narrows a band so that the reading leaves it when that matters."""
        if self.is_falling:
            self.primed = reading >= self.level
            if self.primed:
                return max(low, self.level), high
            return low, min(high, math.nextafter(self.level, -math.inf))
        self.primed = reading <= self.level
        if self.primed:
            return low, min(high, self.level)
        return max(low, math.nextafter(self.level, math.inf)), high

    def has_crossed(self, reading: float, lowest: float, highest: float) -> bool:
        """Judges by the extremes since `narrow`, as the reading may have come and gone."""
        if self.is_falling:
            return lowest < self.level if self.primed else reading < self.level <= highest
        return highest > self.level if self.primed else reading > self.level >= lowest


class Signals:
    """The events that one replication's processes wait for."""

    def __init__(self, env: Environment, conditions: Conditions) -> None:
        self._env = env
        self._engine = env.engine
        self._watches: dict[int, list[_Watch]] = defaultdict(list)
        self._reviews: dict[int, dict[float, simpy.Event]] = defaultdict(dict)
        self._switches: dict[tuple[int, bool], list[simpy.Event]] = defaultdict(list)
        self._dispatches: dict[int, list[simpy.Event]] = defaultdict(list)
        self._unanswered = set(np.flatnonzero(self._engine["lines"]["asked"]).tolist())
        conditions.on_switch = self._fire_switches
        env.on_notices = self._read_notices

    def falling(self, stock: int, gauge: str, level: float) -> simpy.Event:
        """When a stock's ON_HAND or POSITION next goes from the level or more to less."""
        return self._crossing(stock, gauge, True, level)

    def rising(self, stock: int, gauge: str, level: float) -> simpy.Event:
        """When it next goes from the level or less to more."""
        return self._crossing(stock, gauge, False, level)

    def _crossing(self, stock: int, gauge: str, is_falling: bool, level: float) -> simpy.Event:
        """Equal watches share an event, so those that lose a race with a timeout don't pile up."""
        for watch in self._watches[stock]:
            if (watch.gauge, watch.is_falling, watch.level) == (gauge, is_falling, level):
                return watch.event
        watch = _Watch(gauge, is_falling, level, self._env.event())
        self._watches[stock].append(watch)
        self._arm(stock)
        return watch.event

    def _arm(self, number: int) -> None:
        """Sets each gauge's band to the nearest levels either side of its reading."""
        stock = self._engine.row("stocks", number)
        watches = self._watches[number]
        for gauge in (ON_HAND, POSITION):
            reading = _reading(stock, gauge)
            low = -math.inf
            high = math.inf
            for watch in watches:
                if watch.gauge == gauge:
                    low, high = watch.narrow(reading, low, high)
            stock[gauge] = (low, high, reading, reading)
        stock["watched"] = bool(watches)
        stock["special"] = True
        stock["alerted"] = False

    def _check_watches(self, number: int) -> None:
        stock = self._engine.row("stocks", number)
        still_waiting = []
        for watch in self._watches[number]:
            gauge = stock[watch.gauge]
            reading = _reading(stock, watch.gauge)
            if watch.has_crossed(reading, gauge["lowest"], gauge["highest"]):
                watch.event.succeed()
            else:
                still_waiting.append(watch)
        self._watches[number] = still_waiting
        self._arm(number)

    def review(self, stock: int, level: float) -> simpy.Event:
        """The next review of a stock that finds its position at or below the level."""
        waiting = self._reviews[stock]
        event = waiting.setdefault(min(level, NEVER), self._env.event())
        # The kernel pauses at the highest level that anyone waits for.
        highest = max(waiting)
        row = self._engine.row("stocks", stock)
        if highest != row["reorder_point"]:
            row["reorder_point"] = highest
            self._engine.queue(Verb.NEW_POLICY, stock)
            self._env.act()
        return event

    def _fire_reviews(self, stock: int) -> None:
        row = self._engine.row("stocks", stock)
        waiting = self._reviews[stock]
        for level in list(waiting):
            slack = TOLERANCE * abs(level) + row["tolerance"]
            if row["position"] <= level + slack:
                waiting.pop(level).succeed()

    def switch(self, site: int, shut: bool) -> simpy.Event:
        """When a site next shuts, or if not `shut`, reopens."""
        event = self._env.event()
        self._switches[site, shut].append(event)
        return event

    def _fire_switches(self, site: int, shut: bool) -> None:
        for event in self._switches.pop((site, shut), []):
            event.succeed()

    def dispatch(self, line: int) -> simpy.Event:
        """When a line next asks for a job. One that asked while nobody was waiting asks again."""
        event = self._env.event()
        self._dispatches[line].append(event)
        if line in self._unanswered:
            self._unanswered.remove(line)
            self._engine.queue(Verb.ASK_AGAIN, line)
            self._env.act()
        return event

    def _fire_dispatches(self, line: int) -> None:
        events = self._dispatches.pop(line, [])
        for event in events:
            event.succeed()
        if not any(event.callbacks for event in events):
            self._unanswered.add(line)

    def _read_notices(self) -> None:
        for alert, subject in self._engine.take_notices():
            if alert == Alert.GAUGE:
                self._check_watches(subject)
            elif alert == Alert.REVIEW:
                self._fire_reviews(subject)
            else:
                self._fire_dispatches(subject)


def _reading(stock: Any, gauge: str) -> float:
    return float(stock["on_hand"]["amount"] if gauge == ON_HAND else stock["position"])


def _rounding_error(level: float) -> float:
    return 0.0 if math.isinf(level) else TOLERANCE * abs(level) + 1e-12


def just_below(level: float) -> float:
    """A process's level, lowered so that rounding error alone can't take a reading under it."""
    level = as_number("level", level)
    return level - _rounding_error(level)


def just_above(level: float) -> float:
    """A process's level, raised so that rounding error alone can't take a reading over it."""
    level = as_number("level", level)
    return level + _rounding_error(level)
