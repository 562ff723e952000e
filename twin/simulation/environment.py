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
    """A replication's SimPy environment, whose steps include the kernel's events.

    Time is in days, snapped to the microsecond, and ends at the model's horizon. A timeout wakes
    after its moment's orders, reviews and plan releases. What a process does then takes effect at
    once.

    Attributes:
        engine: The kernel's tables for this replication.
        on_notices: Called whenever the kernel has notices for Python.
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
        """The day on which the run ends."""
        return (self._end >> PHASE_BITS) / DAY

    @property
    def tick(self) -> int:
        """The kernel's time now, in whole microseconds."""
        return self._moment >> PHASE_BITS

    def timeout(self, delay: float = 0, value: Any = None) -> simpy.Timeout:
        """Waits for a time. A timeout that ends at the horizon, or beyond it, doesn't wake.

        Args:
            delay: In days, as a real number of any type.
            value: What yielding the event returns.

        Returns:
            An event to yield.

        Raises:
            InputError: If `delay` is no number.
            ValueError: If it is negative.
        """
        return simpy.Timeout(self, self.as_delay("delay", delay), value)

    def as_delay(self, name: str, days: Any) -> float:
        """`days` as a float. `t - env.now` is 0 if only rounding has carried the clock past `t`."""
        delay = as_number(name, days)
        if delay >= 0:
            return delay
        float_step = math.ulp(self._now)
        if isinstance(days, np.float32):
            float_step = self._now * _FLOAT32_STEP
        rounding = 1 / DAY + 4 * float_step
        return 0.0 if -delay <= rounding else delay

    def tick_after(self, delay: float) -> int:
        """The tick nearest to `delay` days from now."""
        into_tick = self._now - self.tick / DAY
        tick = self.tick + round(min((into_tick + delay) * DAY, NEVER))
        # After some 45 years a float of days is too coarse to name a tick, and `day - env.now`
        # would miss its day.
        doubt = round(2 * math.ulp(tick / DAY) * DAY)
        if doubt:
            horizon = self._end >> PHASE_BITS
            nearest_day = round(tick / DAY) * DAY
            for landmark in (horizon, nearest_day):
                if abs(tick - landmark) <= doubt:
                    return max(landmark, self.tick)
        return tick

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0
    ) -> None:
        """As SimPy's, but puts the event in the phase of its tick where processes wake."""
        tick = self.tick
        phase = Phase.OPENING
        if delay:
            delay = as_number("delay", delay)
            tick = self.tick_after(delay)
            if tick == self.tick:
                event.callbacks.insert(0, partial(self._creep_to, self._now + delay))
            elif priority == NORMAL:
                # The only urgent event with a delay ends run(until=...), and comes before all else.
                phase = Phase.PROCESS
        self._schedule_at(event, tick, phase, priority)

    def _creep_to(self, time: float, _: simpy.Event) -> None:
        """A wait of less than a tick still moves `now`, so that a loop on `now` ends."""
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
        """Looks ahead without moving on.

        Returns:
            The day of the next event, the chain's or SimPy's; infinity if the run has no more.
        """
        simpy_moment = self._next_moment()
        moment = min(int(self.engine.clock["upcoming"]), simpy_moment)
        if moment < self._end or simpy_moment == self._end:
            return max((moment >> PHASE_BITS) / DAY, self._now)
        return math.inf

    def step(self) -> None:
        """Handles one event, whether the chain's or SimPy's.

        Raises:
            EmptySchedule: If the run has reached its horizon.
        """
        moment = self._next_moment()
        limit = min(moment, self._end)
        if self.engine.clock["upcoming"] < limit:
            self._step_kernel(limit)
        elif moment <= self._end:
            self._move_to(moment)
            # SimPy takes its time from the first entry, which stays first: days are below moments.
            self._queue[0] = (self._now, *self._queue[0][1:])
            super().step()
        else:
            self._move_to(self._end)
            if isinstance(self._until, simpy.Event) and self._until.triggered:
                raise ValueError(
                    f"until ({self._until}) doesn't come before the model's horizon "
                    f"({self.horizon:g})"
                )
            raise EmptySchedule

    def _step_kernel(self, limit: int) -> None:
        clock = self.engine.clock
        if self._running:
            events = NEVER
        elif clock["interrupted"] and clock["tasks"]:
            # What an event set off, and a process interrupted, is a step of its own.
            events = 0
        else:
            events = 1
        self.engine.run(limit, events)
        self._move_to(int(clock["moment"]))
        if clock["notices"]:
            self.on_notices()

    def run(self, until: float | simpy.Event | None = None) -> Any:
        """Moves on in time.

        Args:
            until: A day, before whose events to stop; or an event to wait for. By default the run
                goes to the horizon.

        Returns:
            The event's value, if `until` is an event.

        Raises:
            ValueError: If the day isn't after now, or lies beyond the horizon.
        """
        if until is not None and not isinstance(until, simpy.Event):
            until = as_number("until", until)
            self._check_within_horizon(until)
        self._running = True
        self._until = until
        try:
            return super().run(until)
        finally:
            self._running = False
            self._until = None

    def _check_within_horizon(self, until: float) -> None:
        if until > self._now and self.tick_after(until - self._now) > self._end >> PHASE_BITS:
            raise ValueError(
                f"until ({until:.15g}) lies beyond the model's horizon ({self.horizon:g})"
            )

    def _next_moment(self) -> int:
        return int(self._queue[0][0]) if self._queue else self._end + 1

    def _move_to(self, moment: int) -> None:
        tick = moment >> PHASE_BITS
        self._moment = moment
        self._now = max(self._now, tick / DAY)
        self.engine.clock["moment"] = moment
        self.engine.clock["now"] = tick
