"""Draws when a replication's disruptions happen. They don't depend on the state of the chain, so this comes first."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.distributions import Distribution
from twin.network import Disruption, Effect, Profile

_BLOCK = 32


@dataclass(frozen=True, eq=False)
class Episode:
    """One occurrence of one effect: the ticks at which its factor changes, and what to. The last is 1."""

    name: str
    effect: Effect
    ticks: list[int]
    factors: list[float]

    @classmethod
    def of(cls, name: str, effect: Effect, start: int, end: int) -> "Episode":
        days = math.ceil(effect.ramp)
        recovery = [
            effect.factor + (1 - effect.factor) * (day + 1) / (days + 1) for day in range(days)
        ]
        changes = [start, *(end + day * DAY for day in range(days)), end + round(effect.ramp * DAY)]
        return cls(name, effect, changes, [effect.factor, *recovery, 1.0])

    def profile(self) -> Profile:
        ends, firsts = np.unique(np.minimum([*self.ticks, NEVER], NEVER), return_index=True)
        return Profile(ends, np.array([1.0, *self.factors])[firsts])


def draw_episodes(
    disruptions: tuple[Disruption, ...], horizon: int, generator: Callable[..., np.random.Generator]
) -> list[Episode]:
    return [
        Episode.of(disruption.name, effect, start, end)
        for disruption in disruptions
        for start, end in _occurrences(disruption, horizon, generator)
        for effect in disruption.effects
    ]


def _occurrences(
    disruption: Disruption, horizon: int, generator: Callable[..., np.random.Generator]
) -> Iterator[tuple[int, int]]:
    def draws(column: str, cell: Distribution | None, blank: int) -> Iterator[int]:
        if cell is None or cell.shape is None:
            yield from repeat(int(ticks(cell.shift)) if cell else blank)
        else:
            source = generator("disruptions", column, disruption.name)
            while True:
                yield from ticks(cell.draw(source, _BLOCK)).tolist()

    is_instant = all(effect.effect == "stock" for effect in disruption.effects)
    gaps = draws("every", disruption.every, NEVER)
    durations = draws("duration", disruption.duration, 0 if is_instant else NEVER)
    luck = (
        generator("disruptions", "probability", disruption.name)
        if disruption.probability < 1
        else None
    )
    start = (
        next(gaps)
        if disruption.every and not disruption.start
        else next(draws("start", disruption.start, 0))
    )
    while start < horizon:
        end = start + next(durations)
        if luck is None or luck.random() < disruption.probability:
            yield start, end
            start = end
        start += next(gaps)
