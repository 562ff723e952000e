"""The lot-sizing MILP, in Pyomo: one module for each family of constraints."""

from optimizer.planning.milp.balances import add_balances, add_totals
from optimizer.planning.milp.limits import add_limits
from optimizer.planning.milp.model import COSTS, PENALTY, Milp
from optimizer.planning.milp.production import add_production
from optimizer.planning.milp.service import add_service
from optimizer.planning.milp.transport import add_transport
from optimizer.planning.problem import Problem

__all__ = ["COSTS", "PENALTY", "Milp", "build_milp"]


def build_milp(problem: Problem) -> Milp:
    """The whole MILP."""
    milp = Milp(problem)
    add_production(milp)
    add_transport(milp)
    add_service(milp)
    # These constrain the sums of the terms that the families above have added.
    milp.limit(milp.loads, problem.throughput)
    add_limits(milp)
    add_balances(milp)
    add_totals(milp)
    milp.set_objective()
    return milp
