"""Nelder and Mead's search, on many small problems in step. SciPy's takes one problem at a time."""

from collections.abc import Callable

import numpy as np

from twin.tables import Array

STEP = 0.25
MOST_STEPS = 500
Cost = Callable[[Array], Array]


def minimise(cost_of: Callable[[Array], Cost], count: int, size: int) -> tuple[Array, Array]:
    """The best point and cost of each problem, from a start at 0. `cost_of` makes the cost for some of the problems."""
    points = np.tile(STEP * np.eye(size + 1, size, -1), (count, 1, 1))
    active, cost = np.arange(count), cost_of(np.arange(count))
    costs = np.column_stack([cost(points[:, corner]) for corner in range(size + 1)])
    for _ in range(MOST_STEPS):
        order = np.argsort(costs[active], axis=1)
        corners, heights = points[active[:, None], order], costs[active[:, None], order]
        is_open = (np.ptp(heights, axis=1) > 1e-6) | (np.ptp(corners, axis=1).max(axis=1) > 0.02)
        if not is_open.any():
            break
        if is_open.mean() < 0.7:
            active, corners, heights = active[is_open], corners[is_open], heights[is_open]
            cost = cost_of(active)
        points[active], costs[active] = _step(cost, corners, heights)
    best = costs.argmin(axis=1)
    return points[np.arange(count), best], costs.min(axis=1)


def _step(cost: Cost, corners: Array, heights: Array) -> tuple[Array, Array]:
    """Moves the worst corner, which is the last, through the others; or failing that, shrinks them towards the best."""
    centre = corners[:, :-1].mean(axis=1)
    away = centre - corners[:, -1]
    mirrored = cost(centre + away)
    reach = np.where(mirrored < heights[:, 0], 2, np.where(mirrored < heights[:, -1], 0.5, -0.5))
    other = cost(centre + reach[:, None] * away)
    keeps_mirrored = (mirrored < heights[:, -2]) & (mirrored <= other)
    moves = keeps_mirrored | (other < np.minimum(mirrored, heights[:, -1]))
    corners[moves, -1] = (centre + np.where(keeps_mirrored, 1, reach)[:, None] * away)[moves]
    heights[moves, -1] = np.where(keeps_mirrored, mirrored, other)[moves]
    for corner in range(1, corners.shape[1]) if not moves.all() else ():
        corners[~moves, corner] = (corners[~moves, corner] + corners[~moves, 0]) / 2
        heights[~moves, corner] = cost(corners[:, corner])[~moves]
    return corners, heights
