"""Draws when a replication's disruptions happen, which doesn't depend on the state of the chain."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.distributions import Distribution
from twin.network import Disruption, Effect, Profile

NamedGenerator = Callable[..., np.random.Generator]
"""Takes some names, and returns the replication's generator that they key."""

_DRAWS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Episode:
    """One occurrence of one effect of a disruption.

    Attributes:
        name: The disruption's.
        effect: What it acts on.
        ticks: When its factor changes.
        factors: What to. The last is 1.
    """

    name: str
    effect: Effect
    ticks: list[int]
    factors: list[float]

    @classmethod
    def of(cls, name: str, effect: Effect, start: int, end: int) -> Self:
        """An episode from tick to tick, which then recovers in daily steps over its ramp."""
        changes = [start]
        factors = [effect.factor]
        days = math.ceil(effect.ramp)
        for day in range(days):
            recovered = (1 - effect.factor) * (day + 1) / (days + 1)
            changes.append(end + day * DAY)
            factors.append(effect.factor + recovered)
        changes.append(end + round(effect.ramp * DAY))
        factors.append(1.0)
        return cls(name, effect, changes, factors)

    def profile(self) -> Profile:
        """Its factor over all time."""
        all_ends = np.minimum([*self.ticks, NEVER], NEVER)
        ends, firsts = np.unique(all_ends, return_index=True)
        factors = np.array([1.0, *self.factors])
        return Profile(ends, factors[firsts])


def draw_episodes(
    disruptions: tuple[Disruption, ...], horizon: int, generator: NamedGenerator
) -> list[Episode]:
    """The episodes that begin before the tick `horizon`."""
    return [
        Episode.of(disruption.name, effect, start, end)
        for disruption in disruptions
        for start, end in _occurrences(disruption, horizon, generator)
        for effect in disruption.effects
    ]


def _draws(
    cell: Distribution | None, blank: int, generator: NamedGenerator, *names: str
) -> Iterator[int]:
    """A cell's times in ticks, without end."""
    if cell is None:
        yield from repeat(blank)
    elif cell.shape is None:
        yield from repeat(int(ticks(cell.shift)))
    else:
        source = generator("disruptions", *names)
        while True:
            yield from ticks(cell.draw(source, _DRAWS_AT_ONCE)).tolist()


def _occurrences(
    disruption: Disruption, horizon: int, generator: NamedGenerator
) -> Iterator[tuple[int, int]]:
    """The start and end of each time that the disruption happens."""
    name = disruption.name
    is_instant = all(effect.effect == "stock" for effect in disruption.effects)
    blank_duration = 0 if is_instant else NEVER
    starts = _draws(disruption.start, 0, generator, "start", name)
    gaps = _draws(disruption.every, NEVER, generator, "every", name)
    durations = _draws(disruption.duration, blank_duration, generator, "duration", name)
    luck = None
    if disruption.probability < 1:
        luck = generator("disruptions", "probability", name)

    begins_with_gap = disruption.every and not disruption.start
    start = next(gaps if begins_with_gap else starts)
    while start < horizon:
        end = start + next(durations)
        if luck is None or luck.random() < disruption.probability:
            yield start, end
            start = end
        start += next(gaps)
