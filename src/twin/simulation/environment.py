"""A SimPy environment whose calendar is merged with the kernel's."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import simpy
from simpy.core import EmptySchedule
from simpy.events import NORMAL, EventPriority

from twin.clock import DAY, NEVER
from twin.kernel import Engine
from twin.kernel.codes import PHASE_BITS, Phase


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

    def schedule(self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0) -> None:
        # SimPy's only urgent event with a delay is the end of run(until=...), which comes before all else.
        ticks = round(min(delay * DAY, NEVER))
        self._schedule_at(
            event, self.tick + ticks, Phase.PROCESS if ticks and priority == NORMAL else Phase.OPENING, priority
        )

    def at(self, tick: int, phase: Phase, priority: int = NORMAL) -> simpy.Event:
        """An event for a phase of a tick. If that has passed, the event is next."""
        event = simpy.Event(self)
        event._ok, event._value = True, None
        self._schedule_at(event, tick, phase, priority)
        return event

    def _schedule_at(self, event: simpy.Event, tick: int, phase: Phase, priority: int) -> None:
        moment = max((int(tick) << PHASE_BITS) + phase, self._moment)
        heapq.heappush(self._queue, (moment, EventPriority(priority), next(self._eid), event))

    def act(self) -> None:
        """Has the kernel carry out the commands queued for it."""
        self.engine.obey()
        if self.engine.clock["notices"]:
            self.on_notices()

    def peek(self) -> float:
        moment = min(int(self.engine.clock["upcoming"]), self._next_moment())
        return (moment >> PHASE_BITS) / DAY if moment < self._end or self._next_moment() == self._end else math.inf

    def step(self) -> None:
        """Handles one event, whether the kernel's or SimPy's. Under `run`, the kernel goes on to SimPy's next."""
        moment, clock = self._next_moment(), self.engine.clock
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
                raise ValueError(f"until ({self._until}) doesn't come before the model's horizon ({self.horizon:g})")
            raise EmptySchedule

    def run(self, until: float | simpy.Event | None = None) -> Any:
        is_time = until is not None and not isinstance(until, simpy.Event)
        if is_time and round(min(until * DAY, NEVER)) > self._end >> PHASE_BITS:  # type: ignore[operator]
            raise ValueError(f"until ({until}) lies beyond the model's horizon ({self.horizon:g})")
        self._running, self._until = True, until
        try:
            return super().run(until)
        finally:
            self._running, self._until = False, None

    def _next_moment(self) -> int:
        return int(self._queue[0][0]) if self._queue else self._end + 1

    def _move_to(self, moment: int) -> None:
        tick = moment >> PHASE_BITS
        self._moment, self._now = moment, tick / DAY
        self.engine.clock["moment"], self.engine.clock["now"] = moment, tick
