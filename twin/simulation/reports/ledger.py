"""What a replication leaves behind, and the arithmetic on stacks of those."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twin.clock import DAY
from twin.network import Network, total
from twin.tables import Array

Columns = dict[str, Array]
"""Each column has a row for each replication."""


class Surcharge(NamedTuple):
    """From a `tick` on, the factors on some `overheads` are higher by `rise`."""

    tick: int
    overheads: Array
    rise: Array


@dataclass(frozen=True)
class RunLedger:
    """What one replication leaves for the reports.

    Attributes:
        replication: Its number.
        opening: The kernel's snapshot at the end of the warm-up.
        closing: Its snapshot at the horizon.
        days: Its daily totals.
        blames: Its missed units, by month and reason.
        misses: Its missed units, by day and stock.
        weekly: Its record of orders and forecasts by week.
        entries: The columns of its trace, if it kept one.
        surcharges: What disruptions did to the overheads.
        disruptions: The names of the disruptions that the trace numbers.
    """

    replication: int
    opening: Array
    closing: Array
    days: Array
    blames: Array
    misses: Array
    weekly: Array
    entries: Columns | None
    surcharges: list[Surcharge]
    disruptions: list[str]


@dataclass(frozen=True)
class Counters:
    """One table of several ledgers. Indexing gives what a field gained after the warm-up."""

    opening: Array
    closing: Array
    window: Array

    def __getitem__(self, field: str) -> Array:
        return np.asarray(self.closing[field] - self.opening[field])

    def areas(self, level: str) -> tuple[Array, Array]:
        """A level's integral over ticks, up to each end of the window."""
        start, end = self.window
        return _area_until(self.opening[level], start), _area_until(self.closing[level], end)

    def days(self, level: str) -> Array:
        """A level's integral over the window, in days."""
        opening, closing = self.areas(level)
        return np.asarray((closing - opening) / DAY)


def _area_until(levels: Array, tick: int) -> Array:
    return np.asarray(levels["area"] + levels["amount"] * (tick - levels["since"]))


def stack(tables: list[Array]) -> Array:
    """Copies as bytes, which is many times faster than NumPy's copy field by field."""
    if len(tables) == 1:
        return np.asarray(tables[0][None])
    as_bytes = [rows.view(np.uint8) for rows in tables]
    return np.asarray(np.stack(as_bytes).view(tables[0].dtype))


def sum_by(group: Array, amounts: Array, count: int) -> Array:
    """Sums each replication's amounts by group, of which there are `count`."""
    replications = len(amounts)
    cells = np.arange(replications)[:, None] * count + group
    sums = total(cells.ravel(), amounts.ravel(), replications * count)
    return sums.reshape(replications, count)


def sum_all(amounts: Array) -> Array:
    """Sums each replication's amounts."""
    # NumPy's order of adding depends on the layout, and so on how many replications there are.
    return np.asarray(np.ascontiguousarray(amounts).sum(axis=1))


def ratio(part: ArrayLike, whole: ArrayLike) -> Array:
    """Blank where the whole is 0 or infinite."""
    is_usable = np.greater(whole, 0) & np.isfinite(whole)
    return np.asarray(np.divide(part, np.where(is_usable, whole, np.nan)))


def _accrued(network: Network, edges: Array, since: int) -> Array:
    """What each accrual builds up between each two edges, counting from the tick `since`."""
    counted = np.maximum(edges, since)
    return np.diff([accrual.until(counted) for accrual in network.accruals])


def share(part: Array, whole: ArrayLike) -> Array:
    """A ratio that rounding error can't leave a hair away from 1."""
    found = ratio(part, whole)
    return np.where(np.abs(found - 1) < 1e-12, 1.0, found)


def overheads(network: Network, edges: Array, surcharges: list[Surcharge]) -> Array:
    """Each overhead's cost between each two edges."""
    rows = network.overheads
    accrued = _accrued(network, edges, 0)[rows.accrual]
    for tick, chosen, rise in surcharges:
        since_then = _accrued(network, edges, tick)[rows.accrual[chosen]]
        accrued[chosen] += rise[:, None] * since_then
    return np.asarray(accrued * rows.rate[:, None])
