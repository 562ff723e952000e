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


@dataclass
class _Watch:
    """Waits for `sign` × a reading to cross `sign` × `level` downwards, so it must first be above."""

    gauge: str
    sign: int
    level: float
    event: simpy.Event
    primed: bool = False


class Signals:
    def __init__(self, env: Environment, conditions: Conditions) -> None:
        self._env = env
        self._engine = env.engine
        self._watches: dict[int, list[_Watch]] = defaultdict(list)
        self._waiting: dict[tuple[object, int], list[simpy.Event]] = defaultdict(list)
        self._reviews: dict[int, dict[float, simpy.Event]] = defaultdict(dict)
        self._unanswered = set(np.flatnonzero(self._engine["lines"]["asked"]).tolist())
        conditions.on_switch = lambda site, shut: self._fire("shuts" if shut else "reopens", site)
        env.on_notices = self._read_notices

    def crossing(self, stock: int, gauge: str, sign: int, level: float) -> simpy.Event:
        """Equal watches share an event, so that those which lose a race with a timeout don't pile up."""
        for watch in self._watches[stock]:
            if (watch.gauge, watch.sign, watch.level) == (gauge, sign, level):
                return watch.event
        self._watches[stock].append(watch := _Watch(gauge, sign, level, self._env.event()))
        self._arm(stock)
        return watch.event

    def _arm(self, number: int) -> None:
        """Sets each gauge's band to the nearest levels either side of its reading."""
        stock = self._engine.row("stocks", number)
        for name, reading in _readings(stock).items():
            low = -math.inf
            high = math.inf
            for watch in self._watches[number]:
                if watch.gauge == name:
                    watch.primed = watch.sign * reading >= watch.sign * watch.level
                    if watch.primed == (watch.sign > 0):
                        low = max(
                            low,
                            watch.level if watch.primed else math.nextafter(watch.level, math.inf),
                        )
                    else:
                        high = min(
                            high,
                            watch.level if watch.primed else math.nextafter(watch.level, -math.inf),
                        )
            stock[name] = low, high, reading, reading
        stock["watched"] = bool(self._watches[number])
        stock["special"] = True
        stock["alerted"] = False

    def _check_watches(self, number: int) -> None:
        stock = self._engine.row("stocks", number)
        waiting = []
        for watch in self._watches[number]:
            low, high = sorted(
                watch.sign * stock[watch.gauge][end] for end in ("lowest", "highest")
            )
            level = watch.sign * watch.level
            now = watch.sign * _readings(stock)[watch.gauge]
            if low < level if watch.primed else now < level <= high:
                watch.event.succeed()
            else:
                waiting.append(watch)
        self._watches[number] = waiting
        self._arm(number)

    def wait(self, kind: object, subject: int) -> simpy.Event:
        self._waiting[kind, subject].append(event := self._env.event())
        return event

    def review(self, stock: int, level: float) -> simpy.Event:
        """The kernel pauses at the highest level that anyone waits for."""
        event = self._reviews[stock].setdefault(min(level, NEVER), self._env.event())
        row = self._engine.row("stocks", stock)
        highest = max(self._reviews[stock])
        if highest != row["reorder_point"]:
            row["reorder_point"] = highest
            self._engine.queue(Verb.NEW_POLICY, stock)
            self._env.act()
        return event

    def _fire_reviews(self, stock: int) -> None:
        row = self._engine.row("stocks", stock)
        waiting = self._reviews[stock]
        for level in [
            level
            for level in waiting
            if row["position"] <= level + (TOLERANCE * abs(level) + row["tolerance"])
        ]:
            waiting.pop(level).succeed()

    def dispatch(self, line: int) -> simpy.Event:
        """A line that asked while nobody was waiting asks again."""
        event = self.wait(Alert.DISPATCH, line)
        if line in self._unanswered:
            self._unanswered.remove(line)
            self._engine.queue(Verb.ASK_AGAIN, line)
            self._env.act()
        return event

    def _fire(self, kind: object, subject: int) -> bool:
        events = self._waiting.pop((kind, subject), [])
        for event in events:
            event.succeed()
        return any(event.callbacks for event in events)

    def _read_notices(self) -> None:
        for alert, subject in self._engine.take_notices():
            if alert == Alert.GAUGE:
                self._check_watches(subject)
            elif alert == Alert.REVIEW:
                self._fire_reviews(subject)
            elif not self._fire(Alert.DISPATCH, subject):
                self._unanswered.add(subject)


def _readings(stock: Any) -> dict[str, float]:
    return {"on_hand_gauge": stock["on_hand"]["amount"], "position_gauge": stock["position"]}


def with_tolerance(level: float, sign: int) -> float:
    level = as_number("level", level)
    if math.isinf(level):
        return level
    return level + sign * (TOLERANCE * abs(level) + 1e-12)
