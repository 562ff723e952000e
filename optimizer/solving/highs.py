"""Hands programs to HiGHS. No other module knows its interface."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import highspy
import numpy as np

import twin
from optimizer.solving.checking import check
from optimizer.solving.program import Inequalities, Program

NO_LIMIT = 2**31 - 1
"""On a count of nodes or iterations."""

_Settings = Mapping[str, bool | float | str]
_ALWAYS: _Settings = {"output_flag": False, "threads": 1}
_DEVEX = 1
_FOR_BRANCHING: _Settings = {"presolve": "off", "simplex_dual_edge_weight_strategy": _DEVEX}
_QUICK: _Settings = {
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


class Solution(NamedTuple):
    """The best that the solver found.

    Attributes:
        values: A value for each column. Those of integer columns are exactly whole.
        objective: What it costs.
        bound: No solution costs less than this.
    """

    values: np.ndarray
    objective: float
    bound: float


@contextmanager
def own_scheduler() -> Iterator[None]:
    """Keeps the solves inside apart from any others on this thread.

    HiGHS refuses a number of threads other than that of the last solve, whoever's that was.
    """
    highspy.Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        highspy.Highs.resetGlobalScheduler(True)


def _load(program: Program, settings: _Settings) -> highspy.Highs:
    """A solver that holds the program, with every column continuous."""
    matrix = program.matrix.tocsc()
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    lp.col_cost_ = program.cost
    lp.offset_ = program.offset
    lp.col_lower_ = program.low
    lp.col_upper_ = program.high
    lp.row_lower_ = program.row_low
    lp.row_upper_ = program.row_high
    lp.a_matrix_.start_ = matrix.indptr
    lp.a_matrix_.index_ = matrix.indices
    lp.a_matrix_.value_ = matrix.data

    highs = highspy.Highs()
    for name, value in {**_ALWAYS, **settings}.items():
        if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
            raise ValueError(f"HiGHS refuses its option {name}={value}.")
    if highs.passModel(lp) == highspy.HighsStatus.kError:
        raise twin.InputError(
            "The solver refuses this model's figures. Look for one that is far too large."
        )
    return highs


class Relaxation:
    """A program with every column continuous. Each solve starts from where the last one ended.

    Args:
        program: The program to relax.
        for_branching: Whether it is small, and will be solved often with other bounds. Presolve
            and exact pricing then cost more than they save.
    """

    def __init__(self, program: Program, *, for_branching: bool = False) -> None:
        self._highs = _load(program, _FOR_BRANCHING if for_branching else {})

    def solve(self) -> np.ndarray | None:
        """The optimum, or None if there is none."""
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return np.array(self._highs.getSolution().col_value)

    def solve_within(
        self, *, seconds: float = math.inf, iterations: int = NO_LIMIT
    ) -> np.ndarray | None:
        """The optimum, or None if it isn't found in so many seconds and simplex iterations."""
        # The solver's clock runs on from one solve to the next.
        self._limit(self._highs.getRunTime() + seconds, iterations)
        values = self.solve()
        self._limit(math.inf, NO_LIMIT)
        return values

    def _limit(self, seconds: float, iterations: int) -> None:
        self._highs.setOptionValue("time_limit", seconds)
        self._highs.setOptionValue("simplex_iteration_limit", iterations)

    def set_cutoff(self, objective: float) -> None:
        """Lets a solve give up once its optimum is known to cost more than this."""
        self._highs.setOptionValue("objective_bound", objective)

    def set_bounds(self, columns: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        """Gives the columns of those numbers new bounds."""
        numbers = columns.astype(np.int32, copy=False)
        self._highs.changeColsBounds(len(numbers), numbers, low, high)

    def add_cuts(self, cuts: Inequalities) -> None:
        """Adds rows, which the next solve must meet."""
        matrix, low = cuts
        high = np.full(len(low), np.inf)
        starts = matrix.indptr[:-1]
        self._highs.addRows(len(low), low, high, matrix.nnz, starts, matrix.indices, matrix.data)


def branch_and_cut(
    program: Program,
    *,
    seconds: float = math.inf,
    nodes: int = NO_LIMIT,
    gap: float = 0.0,
    absolute_gap: float = 0.0,
    start: np.ndarray | None = None,
    quick: bool = False,
) -> Solution | None:
    """Runs HiGHS's own search, until the first of its limits.

    Args:
        program: What to solve.
        seconds: The most time to take.
        nodes: The most nodes to explore.
        gap: Stop this near the bound, as a share of the objective.
        absolute_gap: Stop this near the bound, in the objective's units.
        start: A solution to improve on.
        quick: Whether to skip the work that pays only in a long search.

    Returns:
        The best solution found, unchecked; or None if none was.
    """
    limits = {
        "time_limit": float(seconds),
        "mip_max_nodes": nodes,
        "mip_rel_gap": float(gap),
        "mip_abs_gap": float(absolute_gap),
    }
    highs = _load(program, {**limits, **_QUICK} if quick else limits)
    integers = np.flatnonzero(program.is_integer).astype(np.int32)
    as_integer = np.ones(len(integers), np.uint8)
    highs.changeColsIntegrality(len(integers), integers, as_integer)
    if start is not None:
        known = highspy.HighsSolution()
        known.col_value = start
        highs.setSolution(known)
    highs.run()

    info = highs.getInfo()
    if info.primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        return None
    values = program.rounded(np.array(highs.getSolution().col_value))
    return Solution(values, program.objective(values), info.mip_dual_bound)


@own_scheduler()
def solve(program: Program, seconds: float = math.inf, gap: float = 1e-4) -> Solution | None:
    """Solves a whole program, and checks the answer against every row.

    Args:
        program: What to solve. It need have no integer column.
        seconds: The most time to take.
        gap: Stop this near the bound, as a share of the objective.

    Returns:
        The best solution found. None if there is none, or none was found in time.

    Raises:
        InputError: If the solver refuses the program's figures, or its answer breaks a row.
    """
    if program.is_integer.any():
        solution = branch_and_cut(program, seconds=seconds, gap=gap)
    else:
        solution = _solve_linear(program, seconds)
    if solution is not None:
        check(program, solution.values)
    return solution


def _solve_linear(program: Program, seconds: float) -> Solution | None:
    values = Relaxation(program).solve_within(seconds=seconds)
    if values is None:
        return None
    objective = program.objective(values)
    return Solution(values, objective, bound=objective)
