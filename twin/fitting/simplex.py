"""Nelder and Mead's search, on many small problems in step. SciPy's takes one problem at a time.

`corners` have the axes problem, corner and coordinate, and `costs` problem and corner.
"""

from collections.abc import Callable

import numpy as np

from twin.tables import Array

FIRST_STEP = 0.25
MOST_STEPS = 500
_COST_TOLERANCE = 1e-6
_POINT_TOLERANCE = 0.02
_LEAST_SHARE_UNSOLVED = 0.7
"""Below this, it pays to make a new cost function without the problems that are solved."""

# How far past the centre of the other corners the worst one moves, in its distances from there.
_REFLECTION = 1
_EXPANSION = 2
_OUTER_CONTRACTION = 0.5
_INNER_CONTRACTION = -0.5

Cost = Callable[[Array], Array]
"""Takes a point for each problem, and gives each one's cost."""


def minimise(cost_of: Callable[[Array], Cost], count: int, size: int) -> tuple[Array, Array]:
    """Searches from a start at 0.

    Args:
        cost_of: Makes the cost function for the problems of the given numbers.
        count: How many problems there are.
        size: How many coordinates a point has.

    Returns:
        Each problem's best point, and its cost there.
    """
    problems = np.arange(count)
    cost = cost_of(problems)
    first_simplex = FIRST_STEP * np.eye(size + 1, size, -1)
    all_corners = np.tile(first_simplex, (count, 1, 1))
    all_costs = np.empty((count, size + 1))
    for corner in range(size + 1):
        all_costs[:, corner] = cost(all_corners[:, corner])

    active = problems
    for _ in range(MOST_STEPS):
        best_first = active[:, None], np.argsort(all_costs[active], axis=1)
        corners = all_corners[best_first]
        costs = all_costs[best_first]
        is_unsolved = _is_unsolved(corners, costs)
        if not is_unsolved.any():
            break
        if is_unsolved.mean() < _LEAST_SHARE_UNSOLVED:
            active = active[is_unsolved]
            corners = corners[is_unsolved]
            costs = costs[is_unsolved]
            cost = cost_of(active)
        has_moved = _move_worst(cost, corners, costs)
        if not has_moved.all():
            _shrink(cost, corners, costs, ~has_moved)
        all_corners[active] = corners
        all_costs[active] = costs

    best = all_costs.argmin(axis=1)
    return all_corners[problems, best], all_costs.min(axis=1)


def _is_unsolved(corners: Array, costs: Array) -> Array:
    rise = np.ptp(costs, axis=1)
    width = np.ptp(corners, axis=1).max(axis=1)
    return np.asarray((rise > _COST_TOLERANCE) | (width > _POINT_TOLERANCE))


def _move_worst(cost: Cost, corners: Array, costs: Array) -> Array:
    """Moves each last corner through the others, in place. Returns where that lowered its cost."""
    best = costs[:, 0]
    second_worst = costs[:, -2]
    worst = costs[:, -1]
    centre = corners[:, :-1].mean(axis=1)
    direction = centre - corners[:, -1]
    reflected = cost(centre + direction)

    # Every problem tries a second point, since all are evaluated together.
    contraction = np.where(reflected < worst, _OUTER_CONTRACTION, _INNER_CONTRACTION)
    stride = np.where(reflected < best, _EXPANSION, contraction)
    other = cost(centre + stride[:, None] * direction)

    takes_reflection = (reflected < second_worst) & (reflected <= other)
    takes_other = other < np.minimum(reflected, worst)
    stride[takes_reflection] = _REFLECTION
    new_corner = centre + stride[:, None] * direction
    new_cost = np.where(takes_reflection, reflected, other)

    moves = takes_reflection | takes_other
    corners[moves, -1] = new_corner[moves]
    costs[moves, -1] = new_cost[moves]
    return np.asarray(moves)


def _shrink(cost: Cost, corners: Array, costs: Array, is_stuck: Array) -> None:
    """Moves the corners of those problems half way to their first, in place."""
    best = corners[is_stuck, 0]
    for corner in range(1, corners.shape[1]):
        corners[is_stuck, corner] = (corners[is_stuck, corner] + best) / 2
        costs[is_stuck, corner] = cost(corners[:, corner])[is_stuck]
