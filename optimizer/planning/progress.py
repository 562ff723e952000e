"""How far a search for a plan has come, and when it must stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import twin
from optimizer import solving
from twin.toolkit import option

Watch = Callable[[float, float, float], None]
"""Is told the seconds spent, the best objective so far and the bound."""


def unwatched(seconds: float, objective: float, bound: float) -> None:
    """The Watch that does nothing."""


@dataclass(frozen=True)
class SearchLimits:
    """The search ends at whichever comes first.

    Attributes:
        seconds: Without this limit, the same problem always gives the same plan.
        gap: How near the bound is near enough, as a share of the plan's cost.
        steps: The most neighbourhoods to hand to the solver.
    """

    seconds: float = math.inf
    gap: float = 1e-4
    steps: float = math.inf

    @classmethod
    def checked(cls, time_limit: float, gap: float) -> "SearchLimits":
        """The limits that a user gave. Raises InputError if a search can't keep them."""
        if not 0 < time_limit < math.inf:
            raise twin.InputError(f"Give {option('time_limit')} as a number of seconds above 0.")
        if not 0 <= gap < 1:
            raise twin.InputError(f"Give {option('gap')} as a share, such as 0.01.")
        return cls(time_limit, gap)


class Progress:
    """The best plan so far and the bound, against the limits.

    Args:
        program: The MILP.
        penalties: The part of each column's cost that steers the plan, but isn't money.
        limits: When to stop.
        started: When the time began to count, by `time.monotonic`.
        watch: Is told of each step.

    Attributes:
        incumbent: The best solution so far, if there is one.
        objective: Its objective.
        bound: No solution has a lower objective.
    """

    def __init__(
        self,
        program: solving.Program,
        penalties: np.ndarray,
        limits: SearchLimits,
        started: float,
        watch: Watch,
    ) -> None:
        self._program = program
        self._penalties = penalties
        self._started = started
        self._watch = watch
        self.limits = limits
        self.incumbent: np.ndarray | None = None
        self.objective = math.inf
        self.bound = -math.inf

    @property
    def seconds_left(self) -> float:
        """Below 0 once the time limit has passed."""
        return self.limits.seconds - self._seconds_spent

    @property
    def _seconds_spent(self) -> float:
        return time.monotonic() - self._started

    @property
    def gap(self) -> float:
        """That of the best solution so far."""
        return math.inf if self.incumbent is None else self.gap_of(self.incumbent)

    def gap_of(self, values: np.ndarray) -> float:
        """How far above the least possible a solution may be, as a share of its real cost."""
        objective = self._program.objective(values)
        excess = objective - self.bound
        real_cost = abs(objective - self.penalty(values))
        return excess / max(real_cost, 1e-9) if excess > 1e-7 else 0.0

    def penalty(self, values: np.ndarray) -> float:
        """The part of a solution's objective that isn't money."""
        return float(self._penalties @ values)

    def may_go_on(self, steps: int) -> bool:
        """Whether no limit has been reached, after so many steps."""
        limits = self.limits
        return self.gap > limits.gap and self.seconds_left > 0 and steps < limits.steps

    def report(self) -> None:
        """Tells the watcher how things stand."""
        self._watch(self._seconds_spent, self.objective, self.bound)

    def offer(self, values: np.ndarray | None) -> bool:
        """Keeps a solution if it is the best so far, and returns whether it is."""
        is_better = False
        if values is not None:
            values = self._program.rounded(values).clip(0)
            objective = self._program.objective(values)
            is_better = objective < self.objective - 1e-9 * abs(objective)
            if is_better:
                self.incumbent = values
                self.objective = objective
        self.report()
        return is_better
