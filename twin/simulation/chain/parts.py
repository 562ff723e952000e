"""What all the chain's objects have in common."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import simpy

from twin import spelling
from twin.clock import MAX_DAYS
from twin.faults import CellError, InputError
from twin.kernel.codes import Verb
from twin.network import Effect, Network, Target, find_reach, find_target
from twin.simulation.arguments import as_amount
from twin.simulation.conditions import Conditions
from twin.simulation.environment import Environment
from twin.simulation.signals import Signals
from twin.simulation.timeline import Episode
from twin.tables import Array

_EFFECTS = ("capacity", "stock", "time", "cost")


class RunContext:
    """What the objects of one replication share. Each part is made when it is first needed."""

    def __init__(self, env: Environment, network: Network, inlets: Array) -> None:
        self.env = env
        self.network = network
        self._inlets = inlets

    @cached_property
    def conditions(self) -> Conditions:
        """The disruptions and dated policies in force."""
        return Conditions(self.env, self.network, self._inlets)

    @property
    def has_conditions(self) -> bool:
        """Whether anything has needed `conditions`."""
        return "conditions" in vars(self)

    @cached_property
    def signals(self) -> Signals:
        """The events that processes wait for."""
        return Signals(self.env, self.conditions)

    def number(self, table: str, name: str) -> int:
        """The row of a name in `sites` or `products`. An unknown one is an InputError."""
        names = self.network.selectors.names[table]
        place = int(np.searchsorted(names, name))
        if place == len(names) or names[place] != name:
            remedy = spelling.suggest(name, names.tolist(), "Check the name.")
            raise InputError(f"{name!r} is not in {table}. {remedy}")
        return place


class Part:
    """A row of one of the network's tables, in one replication."""

    _table: ClassVar[str]

    def __init__(self, context: RunContext, number: int, name: str) -> None:
        self.name = name
        self._context = context
        self._number = int(number)
        self._env = context.env
        self._network = context.network

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def _row(self) -> Any:
        return self._env.engine.row(self._table, self._number)

    def _is_in_hours(self) -> bool:
        calendar = self._env.engine.row("calendars", self._row["calendar"])
        return bool(calendar["is_open"])

    def _require_time(self) -> None:
        if self._env.now >= self._env.horizon:
            raise InputError("The run has reached its horizon, so nothing more can be done in it.")

    def _tick_after(self, name: str, days: float) -> int:
        delay = self._env.as_delay(name, days)
        if delay < 0:
            raise InputError(f"{name} is {days}. Give a number from 0 up.")
        return self._env.tick_after(delay)

    def _act(self, verb: Verb, subject: int, amount: float = 0.0, time: int = 0) -> None:
        self._require_time()
        self._env.engine.queue(verb, subject, amount, time)
        self._env.act()


class Disruptable(Part):
    """A part of the chain that a disruption can have as its target."""

    def _target(self) -> Target:
        raise NotImplementedError

    def disrupt(
        self,
        factor: float = 0.0,
        duration: float = math.inf,
        effect: str = "capacity",
        product: str = "*",
        ramp: float = 0.0,
    ) -> simpy.Process:
        """Starts a disruption now, as a row of the `disruptions` table would.

        Args:
            factor: What the effect multiplies by. For capacity, 0 shuts and above 1 boosts. For
                stock, it is the share that is kept.
            duration: How many days it lasts; by default to the horizon. A loss of stock takes none.
            effect: What is multiplied: `capacity`, `stock`, `time` or `cost`.
            product: A selector of the products that it touches.
            ramp: The days after `duration` over which the factor returns to 1.

        Returns:
            A process. Yield it to wait until the disruption has ended.

        Raises:
            InputError: If the effect doesn't apply here, a number is out of range, or the run has
                reached its horizon.
        """
        if effect not in _EFFECTS:
            raise InputError(
                f"A process can disrupt capacity, stock, time or cost, not {effect!r}."
            )
        factor = as_amount("factor", factor)
        ramp = as_amount("ramp", ramp, most=MAX_DAYS)
        try:
            reach = find_reach(self._network, self._target(), product, effect, factor)
        except CellError as error:
            raise InputError(f"{self.name}: {error}") from None
        self._require_time()
        end = self._tick_after("duration", 0 if effect == "stock" else duration)
        change = Effect(self.name, effect, factor, ramp, reach)
        episode = Episode.of(self.name, change, self._env.tick, end)
        return self._context.conditions.disrupt([episode])


class NamedTarget(Disruptable):
    """Whatever a disruption's target names."""

    def __init__(self, context: RunContext, target: str) -> None:
        super().__init__(context, 0, target)

    def _target(self) -> Target:
        return find_target(self._network, self.name)
