"""A few steps of depth-first branching on a warm relaxation.

HiGHS spends most of a second on cuts and heuristics before it branches, however small the part. Early in a search,
when better plans are easy to find, twenty of these descents fit in that time.
"""

import numpy as np

from optimizer.planning.program import Program, optimum

_DEVEX = 1


def descend(
    program: Program, best: float, nodes: int, random: np.random.Generator
) -> np.ndarray | None:
    """The best solution found below `best` in so many relaxations. It rounds up the surest choices first."""
    lp = program.solver(relaxed=True, presolve="off", simplex_dual_edge_weight_strategy=_DEVEX)
    whole = np.flatnonzero(program.is_whole).astype(np.int32)
    branches, found = [(np.zeros(len(whole)), program.high[whole])], None
    for _ in range(nodes):
        if not branches:
            break
        low, high = branches.pop()
        lp.changeColsBounds(len(whole), whole, low, high)
        lp.setOptionValue("objective_bound", best)
        if (values := optimum(lp)) is None or program.objective(values) >= best:
            continue
        choices = values[whole]
        over = choices - np.floor(choices + 1e-6)
        if not len(fractional := np.flatnonzero(over > 1e-6)):
            found, best = values, program.objective(values)
            continue
        choice = fractional[(over[fractional] + 0.3 * random.random(len(fractional))).argmax()]
        raised, lowered = low.copy(), high.copy()
        raised[choice], lowered[choice] = np.ceil(choices[choice]), np.floor(choices[choice])
        branches += [(low, lowered), (raised, high)][:: 1 if over[choice] > 0.3 else -1]
    return found
