"""Turns a solution in continuous quantities into one in whole units, with its true cost."""

import math
from dataclasses import replace

import numpy as np

from optimizer import solving
from optimizer.planning.columns import PlanColumns
from optimizer.planning.milp import Milp
from optimizer.planning.netting import Netting
from optimizer.planning.progress import Progress

MOST_REPAIRED = 300
"""The most integer columns, lots included, that are searched to undo a shortage."""
REPAIR_NODES = 100
REPAIR_SECONDS = 2
"""A repair may run so far past the time limit."""


@solving.own_scheduler()
def in_whole_units(
    milp: Milp, columns: PlanColumns, solved: np.ndarray, progress: Progress
) -> np.ndarray | None:
    """Rounds the lots of the planned stocks whose products are whole.

    Args:
        milp: The problem.
        columns: Where its variables are in a solution.
        solved: The best solution of the search.
        progress: The limits of that search.

    Returns:
        A solution whose stocks, shortages and setups are those of the rounded lots, or None if
        none was found.
    """
    is_whole_lot = _whole_lots(milp, columns)
    nearest = np.where(is_whole_lot, solved.round(), solved)
    is_off = np.abs(nearest - solved) > solving.TOLERANCE
    has_several_machines = (milp.problem.network.lines.machines > 1).any()
    if not (is_off.any() or (is_whole_lot.any() and has_several_machines)):
        return nearest

    netting = Netting(milp, columns, solved)
    netted = netting.run()
    if np.abs(netted - solved).max() <= solving.TOLERANCE:
        return nearest

    program = columns.program
    is_free = ~program.is_integer | _choices_of(netting.in_steps, milp, columns)
    is_free &= ~netting.in_steps
    rounded = _refitted(program, is_free, netted)
    if rounded is None and milp.problem.fill_rate is not None:
        rounded = _refitted(_with_soft_floor(milp, columns), is_free, netted)

    whole = replace(program, is_integer=program.is_integer | is_whole_lot, high=netting.most)
    if rounded is None:
        return _search(whole, np.ones(len(columns), bool), solved, None, progress)
    # The rolling planner soon plans again.
    if progress.limits.steps < math.inf:
        return rounded
    return _repaired(whole, milp, columns, solved, rounded, progress)


def _whole_lots(milp: Milp, columns: PlanColumns) -> np.ndarray:
    problem = milp.problem
    is_whole_job = problem.whole[problem.routings.stock]
    is_whole_order = problem.whole[problem.routes.buyer]
    jobs = [units for (row, _), units in milp.model.make.items() if is_whole_job[row]]
    orders = [units for (row, _), units in milp.model.move.items() if is_whole_order[row]]
    return columns.mask(jobs + orders)


def _choices_of(is_lot: np.ndarray, milp: Milp, columns: PlanColumns) -> np.ndarray:
    """The setups, batches and the like of some lots. Those follow from the lots' units."""
    model = milp.model
    families = [
        (model.make, (model.setup, model.batches, model.further_machines)),
        (model.move, (model.order, model.multiples)),
    ]
    return columns.mask(
        choice
        for lots, choices in families
        for family in choices
        for index, choice in family.items()
        if is_lot[columns.number(lots[index])]
    )


def _refitted(program: solving.Program, free: np.ndarray, values: np.ndarray) -> np.ndarray | None:
    """The values, with the free ones at their best for the others."""
    solution = solving.branch_and_cut(program.part(free, values), gap=1e-6, quick=True)
    if solution is None:
        return None
    return program.with_part(free, values, solution.values)


def _with_soft_floor(milp: Milp, columns: PlanColumns) -> solving.Program:
    """The program that comes as near to the floor on service as it can."""
    program = columns.program
    is_spare = columns.mask(milp.model.spare.values())
    reward = milp.problem.demand.prohibitive_cost.max()
    return replace(
        program,
        low=np.where(is_spare, -np.inf, program.low),
        cost=np.where(is_spare, -reward, program.cost),
    )


def _repaired(
    whole: solving.Program,
    milp: Milp,
    columns: PlanColumns,
    solved: np.ndarray,
    rounded: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Where the lots had no room for a last unit, other lots or a further setup may serve it."""
    model = milp.model
    shortages = (model.lost, model.late, model.below, model.under)
    is_shortage = columns.mask(each for family in shortages for each in family.values())
    growth = np.bincount(columns.product, (rounded - solved) * is_shortage)
    is_shorter = (growth > 10 * solving.TOLERANCE)[columns.product]
    if not is_shorter.any():
        return rounded

    everything = np.ones(len(columns), bool)
    for free in (everything, is_shorter | ~whole.is_integer):
        if (free & whole.is_integer).sum() <= MOST_REPAIRED:
            found = _search(whole, free, rounded, rounded[free], progress)
            return rounded if found is None else found
    return rounded


def _search(
    whole: solving.Program,
    free: np.ndarray,
    values: np.ndarray,
    start: np.ndarray | None,
    progress: Progress,
) -> np.ndarray | None:
    """A short search in whole units, of the free columns."""
    solution = solving.branch_and_cut(
        whole.part(free, values),
        seconds=max(progress.seconds_left, 0) + REPAIR_SECONDS,
        nodes=REPAIR_NODES,
        gap=progress.limits.gap,
        start=start,
        quick=start is not None,
    )
    if solution is None:
        return None
    return whole.with_part(free, values, solution.values)
