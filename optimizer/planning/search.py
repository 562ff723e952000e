"""Solves the MILP: a bound from the relaxation and its cuts, a first plan by relax-and-fix, then fix-and-optimise.

The part that is optimised grows whenever it stops helping, so a small problem ends by being solved whole.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np

import twin
from optimizer.planning.cuts import Cuts
from optimizer.planning.descent import descend
from optimizer.planning.milp import Milp
from optimizer.planning.parts import SMALL, Parts
from optimizer.planning.program import Columns, optimum, own_scheduler

CUT_ROUNDS = 30
CUT_SHARE = 0.35
NEAR = 0.02
FIRST_SIZE = 30
"""Choices in a part."""
ROUNDED_TOGETHER = 80
DESCENT_SIZES, DESCENT_NODES = (20, 70), 40
_QUICK = {
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


@dataclass(frozen=True)
class Limits:
    """The search ends at whichever comes first. Without `seconds`, the same problem always gives the same plan."""

    seconds: float = math.inf
    gap: float = 1e-4
    parts: float = math.inf

    @classmethod
    def checked(cls, seconds: float, gap: float) -> "Limits":
        if not (0 < seconds < math.inf and 0 <= gap < 1):
            raise twin.InputError(
                "The time limit must be a number above 0, and the gap a share such as 0.01."
            )
        return cls(seconds, gap)


class Search:
    """`watch` is told the seconds spent, the best objective and the bound."""

    def __init__(
        self,
        milp: Milp,
        limits: Limits,
        started: float,
        watch: Callable[[float, float, float], None],
    ) -> None:
        self.columns, self._milp, self._limits, self._started, self._watch = (
            Columns(milp),
            milp,
            limits,
            started,
            watch,
        )
        self._program, self._parts = self.columns.program, Parts(milp.problem, self.columns)
        self._urges = self.columns.weights(milp.costs["urge"])
        families = [*milp.model.lost.values(), *milp.model.late.values()], milp.model.below.values()
        self._slacks = [
            self.columns.weights((1, each) for each in family) > 0 for family in families
        ]
        self._random = np.random.default_rng(0)
        self.values: np.ndarray | None = None
        self.best, self.bound = math.inf, -math.inf

    @property
    def _left(self) -> float:
        return self._limits.seconds - (time.monotonic() - self._started)

    @property
    def gap(self) -> float:
        """How far above the least possible the objective may be, as a share of the plan's real cost."""
        if self.values is None:
            return math.inf
        excess = self.best - self.bound
        return (
            float(excess / max(abs(self.best - self._urges @ self.values), 1e-9))
            if excess > 1e-7
            else 0.0
        )

    def _report(self) -> None:
        self._watch(time.monotonic() - self._started, self.best, self.bound)

    def _offer(self, values: np.ndarray | None) -> bool:
        """Returns whether it is the best so far."""
        is_better = False
        if values is not None:
            values = np.where(self._program.is_whole, values.round(), values).clip(0)
            if is_better := (objective := self._program.objective(values)) < self.best - 1e-9 * abs(
                objective
            ):
                self.best, self.values = objective, values
        self._report()
        return is_better

    def _within_budget(self, lp: Any) -> np.ndarray | None:
        """Cuts can make a relaxation many times slower, so they get a share of the time; or without one, of steps."""
        spare = self._left - (1 - CUT_SHARE) * self._limits.seconds
        if self._limits.seconds < math.inf:
            lp.setOptionValue("time_limit", lp.getRunTime() + max(spare, 0.5))
        else:
            lp.setOptionValue("simplex_iteration_limit", 5 * len(self._program.row_low))
        values = optimum(lp)
        lp.setOptionValue("time_limit", math.inf)
        lp.setOptionValue("simplex_iteration_limit", 2**31 - 1)
        return values

    def _tighten(self) -> tuple[Any, np.ndarray | None]:
        """The relaxation, with cuts for as long as they raise the bound. Those that bind join the program."""
        cuts, plain = Cuts(self._milp, self.columns), self._program
        program = plain.with_rows(*cuts.usual())
        lp, values = program.solver(relaxed=True), None
        for _ in range(CUT_ROUNDS):
            if (found := self._within_budget(lp)) is None:
                break
            values, before, self.bound = (
                found,
                self.bound if values is not None else -math.inf,
                program.objective(found),
            )
            loose = program.matrix @ values - program.row_low > 1e-6 * (1 + program.row_low)
            self._program = program.without_rows(
                len(plain.row_low) + np.flatnonzero(loose[len(plain.row_low) :])
            )
            self._report()
            rows, low = cuts.violated(values)
            if not len(low) or self.bound - before < max(2e-4, self._limits.gap / 8) * abs(
                self.bound
            ):
                break
            lp.addRows(
                len(low),
                low,
                np.full(len(low), np.inf),
                rows.nnz,
                rows.indptr[:-1],
                rows.indices,
                rows.data,
            )
            program = program.with_rows(rows, low)
        if values is None and (values := optimum(lp := plain.solver(relaxed=True))) is not None:
            self.bound = plain.objective(values)
        return lp, values

    def _fractional(self, values: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self._program.is_whole & (np.abs(values - values.round()) > 1e-6))

    def _dive(self, lp: Any, values: np.ndarray) -> np.ndarray:
        """Rounds up the surest choices, a quarter at a time, with the relaxation making room, until few are left."""
        low, high = np.zeros(len(values)), self._program.high.copy()
        while len(fractional := self._fractional(values)) > ROUNDED_TOGETHER:
            chosen = fractional[np.argsort(-(values[fractional] % 1), kind="stable")]
            # Choices for one product in nearby buckets are rivals, so they aren't rounded together.
            rivals = (
                self.columns.product[chosen] * self._milp.problem.buckets
                + self.columns.bucket[chosen] // 4
            )
            chosen = chosen[np.sort(np.unique(rivals, return_index=True)[1])][
                : len(fractional) // 4
            ].astype(np.int32)
            for bounds in (
                (np.ceil(values[chosen]), high[chosen]),
                (low[chosen], np.floor(values[chosen])),
            ):
                lp.changeColsBounds(len(chosen), chosen, *bounds)
                if (found := optimum(lp)) is not None:
                    values, (low[chosen], high[chosen]) = found, bounds
                    break
            else:
                break
        return values

    def _rounded(self, values: np.ndarray) -> np.ndarray | None:
        """A plan in one step: every choice rounded up, or failing that down, and the amounts fitted to them."""
        amounts = ~self._program.is_whole
        for choices in (np.ceil(values - 1e-6), np.floor(values + 1e-6)):
            if (
                found := optimum(self._program.part(amounts, choices).solver(relaxed=True))
            ) is not None:
                choices[amounts] = found
                return np.asarray(choices)
        return None

    def _first_plan(self, lp: Any, values: np.ndarray) -> np.ndarray | None:
        is_small = len(values) <= SMALL
        values = self._dive(lp, values) if is_small else values
        while len(fractional := self._fractional(values)):
            if self._left < 0.15 * self._limits.seconds and not is_small:
                return self._rounded(values)
            if is_small:
                free = ~self._program.is_whole | np.isin(np.arange(len(values)), fractional)
                found = self._descend(free, values, len(fractional) + 10)
            else:
                free = self._parts.around(fractional, ROUNDED_TOGETHER // 3)
                found = self._solve(self._without_slack(free, values), values, 1)
            if (found := self._solve(free, values, 1) if found is None else found) is None:
                return self._rounded(values)
            values = found
            self._report()
        return values

    def _without_slack(self, free: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Where nothing is short, a part is solved several times faster without the means to be."""
        for slack in self._slacks:
            free = free if values[slack & free].max(initial=0) > 1e-6 else free & ~slack
        return free

    def _descend(self, free: np.ndarray, values: np.ndarray, nodes: int) -> np.ndarray | None:
        free = self._without_slack(free, values)
        best = self.best - 1e-9 * abs(self.best) if values is self.values else math.inf
        if (
            not free.any()
            or (part := descend(self._program.part(free, values), best, nodes, self._random))
            is None
        ):
            return None
        return self._joined(values, free, part)

    def _joined(self, values: np.ndarray, free: np.ndarray, part: np.ndarray) -> np.ndarray:
        found = values.copy()
        found[free] = np.where(self._program.is_whole[free], part.round(), part)
        return found

    def _solve(self, free: np.ndarray, values: np.ndarray, nodes: int) -> np.ndarray | None:
        """The best that HiGHS finds for the free columns, with the others as they are."""
        if not free.any():
            return None
        is_all, share = (
            bool(free.all()),
            (free & self._program.is_whole).sum() / max(self._program.is_whole.sum(), 1),
        )
        tolerance = 0.3 * self._limits.gap * abs(self.bound - self._urges @ values) * share
        options: dict[str, Any] = {
            "mip_rel_gap": 0.0,
            "mip_abs_gap": tolerance,
            "mip_max_nodes": nodes,
        }
        if values is self.values or is_all:
            options["time_limit"] = max(self._left, 0.01 if self.values is not None else 10)
        highs = self._program.part(free, values).solver(
            relaxed=False, **options | ({} if is_all else _QUICK)
        )
        if values is self.values:
            start = highspy.HighsSolution()
            start.col_value = values[free]
            highs.setSolution(start)
        highs.run()
        if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
            return None
        if is_all:
            self.bound = max(self.bound, highs.getInfo().mip_dual_bound)
        return self._joined(values, free, np.array(highs.getSolution().col_value))

    def _solve_whole(self, values: np.ndarray) -> None:
        self._offer(
            self._solve(
                np.ones(len(values), bool),
                values,
                2**31 - 1 if self._limits.parts == math.inf else 200,
            )
        )

    def _is_open(self, parts: int) -> bool:
        return self.gap > self._limits.gap and self._left > 0 and parts < self._limits.parts

    def _descend_while_it_helps(self, relaxed: np.ndarray) -> None:
        """They need the cuts, without which every choice is fractional. Parts grow as they fail; ten count as one."""
        size, largest = map(float, DESCENT_SIZES)
        descents, idle, patience = 0, 0, np.clip(self._program.is_whole.sum() / 7, 2, 25)
        while self.values is not None and idle < patience and self._is_open(descents // 10):
            free = self._parts.disputed(int(size), np.abs(relaxed - self.values))
            descents, idle = (
                descents + 1,
                0 if self._offer(self._descend(free, self.values, DESCENT_NODES)) else idle + 1,
            )
            size = min(1.04 * size, largest) if idle else size

    def _improve(self) -> None:
        size, parts, idle, total = float(FIRST_SIZE), 0, 0, self._program.is_whole.sum()
        while self.values is not None and self._is_open(parts):
            parts += 1
            if size >= 0.7 * total or (total <= 4 * FIRST_SIZE and self._limits.parts == math.inf):
                self._solve_whole(self.values)
                return
            free = self._parts.any_of(size)
            free = (
                free
                if self.values[self._slacks[0]].max(initial=0) > 1e-6
                else self._without_slack(free, self.values)
            )
            idle = 0 if self._offer(self._solve(free, self.values, 100)) else idle + 1
            if idle * size >= min(1.5 * total, 12 * size):
                size, idle = 1.4 * size, 0

    def _is_near_at_once(self) -> bool:
        """Where setups are a small part of the cost, rounding comes near, and cuts would take long for little."""
        if (values := optimum(self._program.solver(relaxed=True))) is not None:
            self.bound = self._program.objective(values)
            self._offer(self._rounded(values))
        return self.gap <= NEAR

    @own_scheduler()
    def run(self) -> np.ndarray | None:
        """The best plan found."""
        if len(self._program.cost) <= SMALL or not self._is_near_at_once():
            lp, values = self._tighten()
            if values is None:
                return None
            self._offer(self._first_plan(lp, values))
            if self.values is None:
                self._solve_whole(values)
            self._descend_while_it_helps(values)
        self._improve()
        return self.values
