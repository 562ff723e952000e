"""Finds whole-number solutions by branching on a warm relaxation.

HiGHS spends most of a second on cuts and heuristics before it branches, however small the program.
Early in a search, when better solutions are easy to find, twenty of these searches fit in that.
"""

from typing import NamedTuple

import numpy as np

from optimizer.solving.highs import Relaxation
from optimizer.solving.program import TOLERANCE, Program

NOISE = 0.3
"""Up to so much is added to each fraction, so that searches of one program differ."""
UP_FIRST = 0.3
"""A fraction above this is rounded up before it is rounded down."""


class _Bounds(NamedTuple):
    low: np.ndarray
    high: np.ndarray


def depth_first(
    program: Program, cutoff: float, nodes: int, random: np.random.Generator
) -> np.ndarray | None:
    """Branches and bounds for a few nodes, on the largest fractions first.

    Args:
        program: What to solve.
        cutoff: Only a solution that costs less than this is of use.
        nodes: The most relaxations to solve.
        random: Varies the column that is branched on.

    Returns:
        The best solution found, or None.
    """
    relaxation = Relaxation(program, for_branching=True)
    integers = np.flatnonzero(program.is_integer).astype(np.int32)
    open_nodes = [_Bounds(program.low[integers], program.high[integers])]
    best = None
    for _ in range(nodes):
        if not open_nodes:
            break
        node = open_nodes.pop()
        relaxation.set_bounds(integers, node.low, node.high)
        relaxation.set_cutoff(cutoff)
        values = relaxation.solve()
        if values is None or program.objective(values) >= cutoff:
            continue
        children = _branch(node, values[integers], random)
        open_nodes += children
        if not children:
            best = values
            cutoff = program.objective(values)
    return best


def _branch(node: _Bounds, values: np.ndarray, random: np.random.Generator) -> list[_Bounds]:
    """The node's children, unless all values are whole. The last is to be tried first."""
    fractions = values - np.floor(values + TOLERANCE)
    candidates = np.flatnonzero(fractions > TOLERANCE)
    if not len(candidates):
        return []
    scores = fractions[candidates] + NOISE * random.random(len(candidates))
    column = candidates[scores.argmax()]

    up = _Bounds(node.low.copy(), node.high)
    up.low[column] = np.ceil(values[column])
    down = _Bounds(node.low, node.high.copy())
    down.high[column] = np.floor(values[column])
    return [down, up] if fractions[column] > UP_FIRST else [up, down]


def dive(
    program: Program, relaxation: Relaxation, values: np.ndarray, groups: np.ndarray, leave: int
) -> np.ndarray:
    """Rounds up the largest fractions, a quarter of them at a time, and solves again.

    A step that leaves no solution is rounded down instead. If that fails too, the dive ends.

    Args:
        program: What to solve.
        relaxation: Its relaxation, which is left with the bounds of the dive.
        values: The relaxation's optimum.
        groups: A label for each column. Columns with one label can replace each other, so only one
            of them is rounded in a step.
        leave: Stop when no more than so many columns are fractional.

    Returns:
        The last optimum of the relaxation.
    """
    low = program.low.copy()
    high = program.high.copy()
    fractional = program.fractional(values)
    while len(fractional) > leave:
        chosen = _largest_fractions(fractional, values, groups)
        up = _Bounds(np.ceil(values[chosen]), high[chosen])
        down = _Bounds(low[chosen], np.floor(values[chosen]))
        for bounds in (up, down):
            relaxation.set_bounds(chosen, bounds.low, bounds.high)
            found = relaxation.solve()
            if found is not None:
                break
        if found is None:
            break
        low[chosen], high[chosen] = bounds
        values = found
        fractional = program.fractional(values)
    return values


def _largest_fractions(
    fractional: np.ndarray, values: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Up to a quarter of the fractional columns, and no two of one group."""
    fractions = values[fractional] % 1
    ranked = fractional[np.argsort(-fractions, kind="stable")]
    _, first_of_group = np.unique(groups[ranked], return_index=True)
    leaders: np.ndarray = ranked[np.sort(first_of_group)]
    return leaders[: max(len(fractional) // 4, 1)]


def round_and_refit(program: Program, values: np.ndarray) -> np.ndarray | None:
    """Rounds every integer column up, or failing that down, and solves for the others.

    Args:
        program: What to solve.
        values: An optimum of its relaxation.

    Returns:
        A solution, or None. As in `Program.part`, rows of integer columns alone go unchecked.
    """
    is_continuous = ~program.is_integer
    up = np.ceil(values - TOLERANCE)
    down = np.floor(values + TOLERANCE)
    for rounded in (up, down):
        amounts = Relaxation(program.part(is_continuous, rounded)).solve()
        if amounts is not None:
            return program.with_part(is_continuous, rounded, amounts)
    return None
