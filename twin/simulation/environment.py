"""A SimPy environment whose calendar is merged with the kernel's."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import simpy
from simpy.core import EmptySchedule
from simpy.events import NORMAL, EventPriority

from twin.clock import DAY, NEVER
from twin.kernel import Engine
from twin.kernel.codes import PHASE_BITS, Phase
from twin.simulation.arguments import as_number

_FLOAT32_STEP = 2.0**-23


class Environment(simpy.Environment):
    """Time is in days, snapped to the microsecond, and ends at the model's horizon.

    A timeout wakes after its moment's orders, reviews and plan releases. What a process does then takes effect at once.
    """

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine = engine
        self.on_notices: Callable[[], object] = engine.take_notices
        self._moment = 0
        self._end = int(engine.clock["horizon"]) << PHASE_BITS
        self._running = False
        self._until: object = None

    @property
    def horizon(self) -> float:
        return (self._end >> PHASE_BITS) / DAY

    @property
    def tick(self) -> int:
        return self._moment >> PHASE_BITS

    def timeout(self, delay: float = 0, value: Any = None) -> simpy.Timeout:
        """An event that wakes with `value` after `delay` days, which may be a real number of any type."""
        return simpy.Timeout(self, self.as_delay("delay", delay), value)

    def as_delay(self, name: str, days: Any) -> float:
        """`days` as a float. `t - env.now` is 0 where only rounding has carried the clock past `t`."""
        delay = as_number(name, days)
        if delay >= 0:
            return delay
        float_step = (
            self._now * _FLOAT32_STEP if isinstance(days, np.float32) else math.ulp(self._now)
        )
        rounding = 1 / DAY + 4 * float_step
        return 0.0 if -delay <= rounding else delay

    def tick_after(self, delay: float) -> int:
        """The tick nearest to `delay` days from now."""
        into_tick = self._now - self.tick / DAY
        tick = self.tick + round(min((into_tick + delay) * DAY, NEVER))
        # After some 45 years a float of days is too coarse to name a tick, and `day - env.now` would miss its day.
        doubt = round(2 * math.ulp(tick / DAY) * DAY)
        if doubt:
            for landmark in (self._end >> PHASE_BITS, round(tick / DAY) * DAY):
                if abs(tick - landmark) <= doubt:
                    return max(landmark, self.tick)
        return tick

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0
    ) -> None:
        tick = self.tick
        phase = Phase.OPENING
        if delay:
            delay = as_number("delay", delay)
            tick = self.tick_after(delay)
            if tick == self.tick:
                event.callbacks.insert(0, partial(self._creep_to, self._now + delay))
            elif priority == NORMAL:
                # SimPy's only urgent event with a delay is the end of run(until=...), which comes before all else.
                phase = Phase.PROCESS
        self._schedule_at(event, tick, phase, priority)

    def _creep_to(self, time: float, _: simpy.Event) -> None:
        """A wait too short for the kernel's clock still moves `now`, or a loop that waits for a time would not end."""
        self._now = max(self._now, time)

    def at(self, tick: int, phase: Phase, priority: int = NORMAL) -> simpy.Event:
        """An event for a phase of a tick. If that has passed, the event is next."""
        event = simpy.Event(self)
        event._ok = True
        event._value = None
        self._schedule_at(event, tick, phase, priority)
        return event

    def _schedule_at(self, event: simpy.Event, tick: int, phase: Phase, priority: int) -> None:
        moment = max((int(tick) << PHASE_BITS) + phase, self._moment)
        heapq.heappush(self._queue, (moment, EventPriority(priority), next(self._eid), event))

    def act(self) -> None:
        """Has the kernel carry out the commands queued for it."""
        self.engine.execute()
        if self.engine.clock["notices"]:
            self.on_notices()

    def peek(self) -> float:
        moment = min(int(self.engine.clock["upcoming"]), self._next_moment())
        if moment < self._end or self._next_moment() == self._end:
            return max((moment >> PHASE_BITS) / DAY, self._now)
        return math.inf

    def step(self) -> None:
        """Handles one event, whether the kernel's or SimPy's. Under `run`, the kernel goes on to SimPy's next."""
        moment = self._next_moment()
        clock = self.engine.clock
        if clock["upcoming"] < min(moment, self._end):
            # What an event set off, and a process interrupted, is a step of its own.
            events = NEVER if self._running else 0 if clock["interrupted"] and clock["tasks"] else 1
            self.engine.run(min(moment, self._end), events)
            self._move_to(int(clock["moment"]))
            if clock["notices"]:
                self.on_notices()
        elif moment <= self._end:
            self._move_to(moment)
            # SimPy takes its time from the first entry, which stays first since days are fewer than moments.
            self._queue[0] = (self._now, *self._queue[0][1:])
            super().step()
        else:
            self._move_to(self._end)
            if isinstance(self._until, simpy.Event) and self._until.triggered:
                raise ValueError(
                    f"until ({self._until}) doesn't come before the model's horizon ({self.horizon:g})"
                )
            raise EmptySchedule

    def run(self, until: float | simpy.Event | None = None) -> Any:
        if until is not None and not isinstance(until, simpy.Event):
            until = as_number("until", until)
            if until > self._now and self.tick_after(until - self._now) > self._end >> PHASE_BITS:
                raise ValueError(
                    f"until ({until:.15g}) lies beyond the model's horizon ({self.horizon:g})"
                )
        self._running = True
        self._until = until
        try:
            return super().run(until)
        finally:
            self._running = False
            self._until = None

    def _next_moment(self) -> int:
        return int(self._queue[0][0]) if self._queue else self._end + 1

    def _move_to(self, moment: int) -> None:
        tick = moment >> PHASE_BITS
        self._moment = moment
        self._now = max(self._now, tick / DAY)
        self.engine.clock["moment"] = moment
        self.engine.clock["now"] = tick
