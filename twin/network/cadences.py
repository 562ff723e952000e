"""When the rows of `demand` order, and which of them order together.

A *cadence* is a sequence of moments. A customer's random rows with one `order` label share one, and
every other row has its own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.clock import DAY, NEVER, ticks
from twin.distributions import means
from twin.network.arrays import first_of_each, groups, total
from twin.network.profiles import Profile
from twin.network.tables import Bools, Demands, Floats, Ints


def with_cadences(demand: Demands) -> Demands:
    """Adds the columns `cadence` and `paced`."""
    is_shared = demand.random & (demand.order != "")
    own_number = np.where(is_shared, -1, np.arange(len(demand)))
    cadence = groups(own_number, demand.customer, demand.order)
    demand = demand.with_columns(cadence=cadence)
    return demand.with_columns(paced=sets_pace(demand, demand.profile))


def sets_pace(demand: Demands, factor: Ints | Bools) -> Bools:
    """The rows where a factor on demand multiplies the order rate, and not the quantity.

    That takes a random interval, and the same factor on all the lines of an order, which would
    otherwise drift apart.

    Args:
        demand: With its cadences.
        factor: For each row, a number or a flag that tells which factor it has.
    """
    cadence = demand.cadence
    of_first_line = factor[first_of_each(cadence)][cadence]
    is_uniform = total(cadence, factor != of_first_line)[cadence] == 0
    return np.asarray(is_uniform & ~demand.steady)


def first_orders(demand: Demands) -> Floats:
    """Each row's `first`. A blank stays so only where the interval is random."""
    is_implied = np.isnan(demand.first) & demand.steady
    return np.where(is_implied, means(demand.interval), demand.first)


@dataclass(frozen=True)
class OrderPattern:
    """How a row's mean demand is spread over time.

    Attributes:
        profile: The factor on it.
        interval: In days, if it is steady. Otherwise it is 0, and demand is an even flow.
        first: The tick of its first order, or at which the flow begins.
        end: The first tick that is too late for an order.
    """

    profile: Profile
    interval: float
    first: int
    end: int

    @classmethod
    def of(cls, profile: Profile, interval: float, first: float, last: float) -> Self:
        """From times in days, where `first` and `last` may be blank."""
        begins = ticks(interval if np.isnan(first) else first)
        end = NEVER if np.isnan(last) else ticks(last) + bool(interval)
        return cls(profile, interval, int(begins), int(end))

    def days_before(self, moments: Ints) -> Floats:
        """How many days' worth of the mean is ordered from time 0 until just before these ticks."""
        changes = self.profile.ends[:-1]
        factors = self.profile.factors
        at_starts = self._without_profile(np.append(0, changes))
        so_far = np.append(0, np.cumsum(np.diff(at_starts) * factors[:-1]))
        step = np.searchsorted(changes, moments, side="right")
        within_step = self._without_profile(moments) - at_starts[step]
        return np.asarray(so_far[step] + factors[step] * within_step)

    def _without_profile(self, moments: Ints) -> Floats:
        """Likewise, but for a constant."""
        active_until = np.minimum(np.maximum(moments, max(self.first, 0)), self.end)
        beat = round(self.interval * DAY)
        if not beat:
            return np.asarray(active_until / DAY)
        orders = -((self.first - active_until) // beat)
        return np.asarray(orders * self.interval)
