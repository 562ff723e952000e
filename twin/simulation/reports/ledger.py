"""What a replication leaves behind, and the arithmetic on stacks of those."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from twin.clock import DAY
from twin.network import Network, total
from twin.simulation.conditions import Surcharge
from twin.tables import Array

Columns = dict[str, Array]
"""Each column has a row for each replication."""


@dataclass(frozen=True)
class Ledger:
    """`opening` and `closing` are the kernel's snapshots at the end of the warm-up and at the horizon."""

    replication: int
    opening: Array
    closing: Array
    days: Array
    blames: Array
    misses: Array
    entries: Columns | None
    surcharges: list[Surcharge]
    disruptions: list[str]


@dataclass(frozen=True)
class Counters:
    """One table of several ledgers. Indexing gives what a field gained over the measured window."""

    opening: Array
    closing: Array
    window: Array

    def __getitem__(self, field: str) -> Array:
        return np.asarray(self.closing[field] - self.opening[field])

    def areas(self, level: str) -> list[Array]:
        """A level's integral over ticks, up to each end of the window."""
        sides = zip((self.opening[level], self.closing[level]), self.window, strict=True)
        return [side["area"] + side["amount"] * (tick - side["since"]) for side, tick in sides]

    def days(self, level: str) -> Array:
        opening, closing = self.areas(level)
        return np.asarray((closing - opening) / DAY)


def stack(tables: list[Array]) -> Array:
    """Copies as bytes, which is many times faster than NumPy's copy field by field."""
    return (
        tables[0][None]
        if len(tables) == 1
        else np.stack([rows.view(np.uint8) for rows in tables]).view(tables[0].dtype)
    )


def sum_by(group: Array, amounts: Array, count: int) -> Array:
    """Sums each replication's amounts by group."""
    cells = (np.arange(len(amounts))[:, None] * count + group).ravel()
    return total(cells, amounts.ravel(), len(amounts) * count).reshape(len(amounts), count)


def sum_all(amounts: Array) -> Array:
    # NumPy adds in an order that depends on the memory layout, and so on how many replications share the array.
    return np.asarray(np.ascontiguousarray(amounts).sum(axis=1))


def ratio(part: ArrayLike, whole: ArrayLike) -> Array:
    """Blank where there is nothing, or no end, under the line."""
    return np.asarray(
        np.divide(part, np.where(np.greater(whole, 0) & np.isfinite(whole), whole, np.nan))
    )


def share(part: Array, whole: ArrayLike) -> Array:
    """A ratio that rounding tolerance can't leave a hair away from 1."""
    found = ratio(part, whole)
    return np.where(np.abs(found - 1) < 1e-12, 1.0, found)


def overheads(network: Network, edges: Array, surcharges: list[Surcharge]) -> Array:
    """Each overhead's cost between each two edges."""
    rows = network.overheads

    def accrued(since: int) -> Array:
        return np.diff([accrual.until(np.maximum(edges, since)) for accrual in network.accruals])

    costs = accrued(0)[rows.accrual]
    for tick, chosen, rise in surcharges:
        costs[chosen] += rise[:, None] * accrued(tick)[rows.accrual[chosen]]
    return np.asarray(costs * rows.rate[:, None])
