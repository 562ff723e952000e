"""Searches the lot-sizing MILP for a good plan.

1. The relaxation and its cuts give a bound.
2. Relax-and-fix turns the relaxation's optimum into a first plan.
3. Fix-and-optimise improves that plan, a neighbourhood at a time: first by short depth-first
   searches, then with HiGHS. The neighbourhoods grow whenever they stop helping, so a small problem
   ends by being solved whole.
"""

import math

import numpy as np

from optimizer import solving
from optimizer.planning.columns import PlanColumns
from optimizer.planning.cuts import Cuts
from optimizer.planning.milp import PENALTY, Milp
from optimizer.planning.neighbourhoods import Neighbourhoods
from optimizer.planning.progress import Progress, SearchLimits, Watch
from optimizer.planning.root import RootNode, solve_root

NEAR_ENOUGH = 0.02
"""A large problem gets no cuts if its rounded relaxation is within this gap."""
LAST_SHARE = 0.15
"""With this share of the time left and no plan yet, a large problem is simply rounded."""
FIXED_TOGETHER = 80
"""The fractional choices that relax-and-fix can settle in one step."""
RIVAL_BUCKETS = 4
"""Within so many buckets, one choice for a product can replace another."""

# A neighbourhood's size is its number of choices.
DEPTH_FIRST_SIZE = 20.0
DEPTH_FIRST_LARGEST = 70.0
DEPTH_FIRST_NODES = 40
DEPTH_FIRST_A_STEP = 10
"""So many depth-first searches count as one step towards `SearchLimits.steps`."""
SOLVER_SIZE = 30.0
SOLVER_NODES = 100
WHOLE_NODES = 200
"""For the whole problem, when steps are limited."""


class PlanSearch:
    """One search of one MILP.

    Attributes:
        columns: Where the MILP's variables are in a solution.
        progress: The best solution and the bound.
    """

    def __init__(self, milp: Milp, limits: SearchLimits, started: float, watch: Watch) -> None:
        self.columns = columns = PlanColumns(milp)
        penalties = columns.weights(milp.costs[PENALTY])
        self.progress = Progress(columns.program, penalties, limits, started, watch)
        self._milp = milp
        self._program = columns.program
        self._choices = int(columns.program.is_integer.sum())
        self._neighbourhoods = Neighbourhoods(milp.problem, columns)
        self._random = np.random.default_rng(0)
        model = milp.model
        is_lost = columns.mask(model.lost.values())
        is_late = columns.mask(model.late.values())
        self._is_unmet_demand = is_lost | is_late
        self._is_below_floor = columns.mask(model.below.values())

    @solving.own_scheduler()
    def run(self) -> np.ndarray | None:
        """The best solution found, if any was."""
        if self._neighbourhoods.is_small or not self._rounding_comes_near():
            cuts = Cuts(self._milp, self.columns)
            root = solve_root(self._program, cuts, self.progress)
            if root is None:
                return None
            self._program = root.program
            self.progress.offer(self._relax_and_fix(root))
            if self.progress.incumbent is None:
                self._solve_whole(root.values)
            # These searches need the cuts, without which every choice is fractional.
            self._improve_depth_first(root.values)
        self._improve_with_solver()
        return self.progress.incumbent

    # The first plan

    def _rounding_comes_near(self) -> bool:
        """It does where setups are a small part of the cost. Cuts would take long for little."""
        values = solving.Relaxation(self._program).solve()
        if values is not None:
            self.progress.bound = self._program.objective(values)
            self.progress.offer(solving.round_and_refit(self._program, values))
        return self.progress.gap <= NEAR_ENOUGH

    def _relax_and_fix(self, root: RootNode) -> np.ndarray | None:
        """Settles the fractional choices some at a time, or failing that rounds them all."""
        if self._neighbourhoods.is_small:
            values = self._dive(root)
            settle = self._settle_all
        else:
            values = root.values
            settle = self._settle_earliest
        fractional = self._program.fractional(values)
        while len(fractional):
            settled = settle(fractional, values)
            if settled is None:
                return solving.round_and_refit(self._program, values)
            values = settled
            fractional = self._program.fractional(values)
            self.progress.report()
        return values

    def _dive(self, root: RootNode) -> np.ndarray:
        """Rounds the surest choices, until few enough are left to settle together."""
        columns = self.columns
        period = columns.bucket // RIVAL_BUCKETS
        rivals = columns.product * self._milp.problem.buckets + period
        return solving.dive(root.program, root.relaxation, root.values, rivals, FIXED_TOGETHER)

    def _settle_all(self, fractional: np.ndarray, values: np.ndarray) -> np.ndarray | None:
        free = ~self._program.is_integer
        free[fractional] = True
        settled = self._depth_first(free, values, nodes=len(fractional) + 10)
        if settled is None:
            settled = self._branch_and_cut(free, values, nodes=1)
        return settled

    def _settle_earliest(self, fractional: np.ndarray, values: np.ndarray) -> np.ndarray | None:
        progress = self.progress
        if progress.seconds_left < LAST_SHARE * progress.limits.seconds:
            return None
        free = self._neighbourhoods.earliest(fractional, FIXED_TOGETHER // 3)
        narrower = self._without_new_shortage(free, values)
        settled = self._branch_and_cut(narrower, values, nodes=1)
        if settled is None:
            settled = self._branch_and_cut(free, values, nodes=1)
        return settled

    # Better plans

    def _improve_depth_first(self, relaxed: np.ndarray) -> None:
        """Searches where the plan and the relaxation disagree, for as long as that helps."""
        progress = self.progress
        patience = np.clip(self._choices / 7, 2, 25)
        size = DEPTH_FIRST_SIZE
        searches = 0
        failures = 0
        while progress.incumbent is not None and failures < patience:
            if not progress.may_go_on(searches // DEPTH_FIRST_A_STEP):
                return
            searches += 1
            disagreement = np.abs(relaxed - progress.incumbent)
            free = self._neighbourhoods.disputed(int(size), disagreement)
            found = self._depth_first(free, progress.incumbent, DEPTH_FIRST_NODES)
            if progress.offer(found):
                failures = 0
            else:
                failures += 1
                size = min(1.04 * size, DEPTH_FIRST_LARGEST)

    def _improve_with_solver(self) -> None:
        """Hands HiGHS ever larger neighbourhoods, and in the end the whole problem."""
        progress = self.progress
        size = SOLVER_SIZE
        steps = 0
        failures = 0
        while progress.incumbent is not None and progress.may_go_on(steps):
            plan = progress.incumbent
            if self._is_better_solved_whole(size):
                self._solve_whole(plan)
                return
            steps += 1
            free = self._neighbourhoods.at_random(size)
            if not _is_any_used(plan, self._is_unmet_demand):
                free = self._without_new_shortage(free, plan)
            found = self._branch_and_cut(free, plan, SOLVER_NODES)
            failures = 0 if progress.offer(found) else failures + 1
            # A size is used up after twelve failures, or enough to cover the problem well.
            if failures * size >= min(1.5 * self._choices, 12 * size):
                size *= 1.4
                failures = 0

    def _is_better_solved_whole(self, size: float) -> bool:
        if size >= 0.7 * self._choices:
            return True
        has_few_choices = self._choices <= 4 * SOLVER_SIZE
        return has_few_choices and self.progress.limits.steps == math.inf

    def _solve_whole(self, values: np.ndarray) -> None:
        counts_steps = self.progress.limits.steps < math.inf
        nodes = WHOLE_NODES if counts_steps else solving.NO_LIMIT
        everything = np.ones(len(values), bool)
        self.progress.offer(self._branch_and_cut(everything, values, nodes))

    # One neighbourhood: the `free` columns may change, and the others keep their `values`

    def _without_new_shortage(self, free: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Where nothing is short, a part is solved several times faster without the means to be."""
        for is_shortage in (self._is_unmet_demand, self._is_below_floor):
            if not _is_any_used(values, is_shortage & free):
                free = free & ~is_shortage
        return free

    def _depth_first(self, free: np.ndarray, values: np.ndarray, nodes: int) -> np.ndarray | None:
        free = self._without_new_shortage(free, values)
        if not free.any():
            return None
        cutoff = math.inf
        if values is self.progress.incumbent:
            objective = self.progress.objective
            cutoff = objective - 1e-9 * abs(objective)
        part = self._program.part(free, values)
        found = solving.depth_first(part, cutoff, nodes, self._random)
        if found is None:
            return None
        return self._program.with_part(free, values, found)

    def _branch_and_cut(
        self, free: np.ndarray, values: np.ndarray, nodes: int
    ) -> np.ndarray | None:
        if not free.any():
            return None
        progress = self.progress
        is_whole_problem = bool(free.all())
        is_improving = values is progress.incumbent
        # A step of relax-and-fix is never cut short, since there would be no plan.
        seconds = self._seconds_allowed() if is_improving or is_whole_problem else math.inf
        solution = solving.branch_and_cut(
            self._program.part(free, values),
            seconds=seconds,
            nodes=nodes,
            absolute_gap=self._allowed_gap(free, values),
            start=values[free] if is_improving else None,
            quick=not is_whole_problem,
        )
        if solution is None:
            return None
        if is_whole_problem:
            progress.bound = max(progress.bound, solution.bound)
        return self._program.with_part(free, values, solution.values)

    def _seconds_allowed(self) -> float:
        """While there is no plan at all, the solver may run past the time limit."""
        least = 10 if self.progress.incumbent is None else 0.01
        return max(self.progress.seconds_left, least)

    def _allowed_gap(self, free: np.ndarray, values: np.ndarray) -> float:
        """In money: some of the gap that was asked for, by the neighbourhood's share of choices."""
        progress = self.progress
        free_choices = int((free & self._program.is_integer).sum())
        share = free_choices / max(self._choices, 1)
        real_cost = abs(progress.bound - progress.penalty(values))
        if self._milp.minimums:
            # The penalty of one that is missed may dwarf both the bound and the real cost.
            spent = self._program.objective(values) - progress.penalty(values)
            real_cost = min(real_cost, abs(spent))
        return 0.3 * progress.limits.gap * real_cost * share


def _is_any_used(values: np.ndarray, among: np.ndarray) -> bool:
    return bool(values[among].max(initial=0) > solving.TOLERANCE)
