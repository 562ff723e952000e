"""The root of the search: the MILP's relaxation, tightened by rounds of cuts."""

import math
from typing import NamedTuple

import numpy as np

from optimizer import solving
from optimizer.planning.cuts import Cuts
from optimizer.planning.progress import Progress

MOST_ROUNDS = 30
TIME_SHARE = 0.35
"""Cuts can make a relaxation many times slower, so they get only this share of the time limit."""
ITERATIONS_A_ROW = 5
"""What a round gets instead, when there is no time limit."""
LEAST_GAIN = 2e-4
"""A round that raises the bound by a smaller share is the last."""


class RootNode(NamedTuple):
    """A solved relaxation.

    Attributes:
        program: The MILP, with the cuts that bind.
        relaxation: Its relaxation, with all the cuts.
        values: The relaxation's optimum.
    """

    program: solving.Program
    relaxation: solving.Relaxation
    values: np.ndarray


def solve_root(plain: solving.Program, cuts: Cuts, progress: Progress) -> RootNode | None:
    """Solves the relaxation, and sets the bound of `progress`. None if it has no solution."""
    return _with_cuts(plain, cuts, progress) or _without_cuts(plain, progress)


def _with_cuts(plain: solving.Program, cuts: Cuts, progress: Progress) -> RootNode | None:
    """Adds cuts for as long as they raise the bound. None if not even one round is solved."""
    program = plain.with_cuts(cuts.usual())
    relaxation = solving.Relaxation(program)
    least_gain = max(LEAST_GAIN, progress.limits.gap / 8)
    root = None
    bound = -math.inf
    for _ in range(MOST_ROUNDS):
        binding = root.program if root else plain
        values = _solve_within_budget(relaxation, binding, progress)
        if values is None:
            break
        root = RootNode(program.without_slack_cuts(values), relaxation, values)
        gain = program.objective(values) - bound
        progress.bound = bound = program.objective(values)
        progress.report()

        violated = cuts.violated(values)
        if not len(violated.low) or gain < least_gain * abs(bound):
            break
        relaxation.add_cuts(violated)
        program = program.with_cuts(violated)
    return root


def _solve_within_budget(
    relaxation: solving.Relaxation, program: solving.Program, progress: Progress
) -> np.ndarray | None:
    time_limit = progress.limits.seconds
    if time_limit == math.inf:
        return relaxation.solve_within(iterations=ITERATIONS_A_ROW * len(program.row_low))
    spare = progress.seconds_left - (1 - TIME_SHARE) * time_limit
    return relaxation.solve_within(seconds=max(spare, 0.5))


def _without_cuts(plain: solving.Program, progress: Progress) -> RootNode | None:
    relaxation = solving.Relaxation(plain)
    values = relaxation.solve()
    if values is None:
        return None
    progress.bound = plain.objective(values)
    return RootNode(plain, relaxation, values)
