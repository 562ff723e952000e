"""Solves mixed-integer linear programs, whatever they are about.

`CompiledModel` turns a Pyomo model into a `Program` of matrices. `solve` checks its own answer:

    compiled = CompiledModel(model)
    solution = solve(compiled.program, seconds=30, gap=0.01)
    is_open = solution.values[compiled.number(model.is_open["Leeds"])]

A search of your own can instead hand each `Program.part` to `branch_and_cut`, or branch on a
`Relaxation` with `dive` and `depth_first`. It runs inside `own_scheduler`, and should `check` what
it offers.
"""

from optimizer.solving.branching import depth_first, dive, round_and_refit
from optimizer.solving.checking import Violation, check, violations
from optimizer.solving.compiling import CompiledModel
from optimizer.solving.highs import (
    NO_LIMIT,
    Relaxation,
    Solution,
    branch_and_cut,
    own_scheduler,
    solve,
)
from optimizer.solving.program import TOLERANCE, Inequalities, Program

__all__ = [
    "NO_LIMIT",
    "TOLERANCE",
    "CompiledModel",
    "Inequalities",
    "Program",
    "Relaxation",
    "Solution",
    "Violation",
    "branch_and_cut",
    "check",
    "depth_first",
    "dive",
    "own_scheduler",
    "round_and_refit",
    "solve",
    "violations",
]
