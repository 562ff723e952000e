"""Lays out one stock's futures as events in order of time."""

import math
from typing import NamedTuple

import numpy as np

from optimizer.advice import course
from optimizer.advice.futures import Amounts, Dated
from twin import toolkit
from twin.toolkit import Floats

MOST_SLOTS = 96
MOST_SLOTS_A_PERIOD = 14
INSTANT = 1e-8
"""In days. It puts the events of one moment in their order."""


class Slots:
    """A stock's demand on each path, gathered in short spans that end at its reviews.

    What falls in one span counts as one line, at its mean time.

    Attributes:
        units: A row for each path, and a column for each span.
        time: Likewise; infinity where there are no units.
    """

    def __init__(
        self, lines: Amounts, paths: int, first: float, period: float, days: float
    ) -> None:
        in_period = np.clip(MOST_SLOTS // math.ceil(days / period), 1, MOST_SLOTS_A_PERIOD)
        self._width = period / in_period
        self._origin = first - self._width * math.ceil(first / self._width)
        count = int(self._slot(np.array(days))) + 1
        path, time, units = lines.where(lines.time <= days)
        cell = path * count + self._slot(time)
        self.units = toolkit.total(cell, units, paths * count).reshape(paths, count)
        moments = toolkit.total(cell, units * time, paths * count).reshape(paths, count)
        self.time = np.divide(
            moments, self.units, np.full_like(moments, np.inf), where=self.units > 0
        )
        self._before = self.units.cumsum(axis=1) - self.units

    def _slot(self, time: Floats) -> toolkit.Ints:
        return np.asarray(np.ceil((time - self._origin - INSTANT) / self._width).clip(0), int)

    def before(self, time: Floats) -> Floats:
        """The units before each `time`, which has a row for each path or one for all."""
        slot = self._slot(time).clip(max=self.units.shape[1] - 1)
        path = np.arange(len(self.units))[:, None]
        has_come = self.time[path, slot] < time - INSTANT
        return np.asarray(self._before[path, slot] + self.units[path, slot] * has_come)

    def through(self, time: Floats) -> Floats:
        """Likewise, with those at that very time."""
        return self.before(time + 2 * INSTANT)


class Block(NamedTuple):
    """Events of one `kind`, with a row for each path or one for all."""

    kind: int
    time: Floats
    amount: Floats | float


def on_every_path(dated: Dated, paths: int) -> Amounts:
    """What is `dated`, on each of so many `paths`."""
    time, moment = np.unique(dated.time, return_inverse=True)
    units = toolkit.total(moment, dated.units, len(time))
    path = np.repeat(np.arange(paths), len(time))
    return Amounts(path, np.tile(time, paths), np.tile(units, paths))


def by_path(path: toolkit.Ints, paths: int, *columns: Floats) -> list[Floats]:
    """The `columns`, whose rows are in order of `path`, with a row for each path. Gaps are NaN."""
    counts = np.bincount(path, minlength=paths)
    place = np.arange(len(path)) - (counts.cumsum() - counts)[path]
    tables = [np.full((paths, counts.max()), np.nan) for _ in columns]
    for table, column in zip(tables, columns, strict=True):
        table[path, place] = column
    return tables


def in_order(blocks: list[Block], paths: int, ends: float) -> course.Events:
    """The events that come before the time `ends`, and then the end."""
    times = [np.full((paths, 1), ends)]
    amounts = [np.zeros((paths, 1))]
    kinds = [np.full(1, course.END, np.int8)]
    reviews = [np.zeros(1, np.int16)]
    for block in blocks:
        time = np.broadcast_to(block.time, (paths, np.shape(block.time)[-1]))
        is_within = time < ends
        columns = np.flatnonzero(is_within.any(axis=0))
        times.append(np.where(is_within, time + INSTANT * block.kind, np.inf)[:, columns])
        amounts.append(np.broadcast_to(block.amount, time.shape)[:, columns])
        kinds.append(np.full(len(columns), block.kind, np.int8))
        reviews.append(columns.astype(np.int16))

    time = np.hstack(times)
    longest = (time <= ends).sum(axis=1).max()
    order = np.ascontiguousarray(np.argsort(time, axis=1)[:, :longest])
    cells = order + time.shape[1] * np.arange(paths)[:, None]
    return course.Events(
        time=time.ravel()[cells],
        kind=np.concatenate(kinds)[order],
        review=np.concatenate(reviews)[order],
        amount=np.hstack(amounts).ravel()[cells],
    )
