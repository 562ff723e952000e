"""The MILP's variables and objective, and the sums that its families of constraints share."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.var import VarData

from optimizer.planning.bounds import product_ceilings
from optimizer.planning.problem import Problem

COSTS = (
    "setup_cost",
    "production_cost",
    "purchase_cost",
    "transport_cost",
    "duty_cost",
    "holding_cost",
    "shortage_cost",
)
PENALTY = "penalty"
"""The part of the objective that steers the plan, but isn't money."""

# The families of variables, each indexed by a row of some table and a bucket
_AMOUNTS = (
    "make",  # routing: the units started
    "move",  # route: the units ordered, in the bucket that they arrive in
    "hold",  # stock: what it closes with
    "lost",  # class of demand: what is given up of the bucket's demand
    "late",  # class of demand: all that is still owed at the close
    "below",  # stock: how far below its floor it closes
    "under",  # limit: how far below its minimum a lane or a site is
    "spare",  # just one: the shortage that a floor on service allows and the plan doesn't use
    "supplied",  # product: all that is made, bought or given up so far
    "shortfall",  # product: all that is late or below a floor
)
_CHOICES = (
    "setup",  # routing: whether it runs
    "further_machines",  # routing: those that it runs on beyond the first
    "batches",  # routing: its jobs
    "order",  # route: whether it is used
    "multiples",  # route: the multiples ordered
)

Expression: TypeAlias = Any
"""A number, a variable, or a linear expression or relation of them. Pyomo has no type for it."""
Terms = defaultdict[tuple[int, int], list[Expression]]
"""Those of a sum, for each row of some table and each bucket."""


class PlannedLot(NamedTuple):
    """A supply that takes a yes or no: a job with a setup, or a purchase with a fixed charge.

    Attributes:
        product: What is supplied.
        bucket: When it arrives.
        units: How much is started or ordered.
        choice: Whether any is.
        good_share: The yield.
    """

    product: int
    bucket: int
    units: VarData
    choice: VarData
    good_share: float


class Minimum(NamedTuple):
    """The good `units` that some `lots` come to unless they are `under`."""

    units: float
    lots: list[VarData]
    under: VarData


class Milp:
    """The MILP, as `build_milp` fills it in.

    Attributes:
        problem: What it is built from.
        model: The Pyomo model.
        ceilings: The most that could be needed of each product from each bucket on.
        costs: The objective's rates and variables, for each of the `COSTS` and the `PENALTY`.
        fixed_costs: The parts of the `COSTS` that no variable changes.
        places: Each variable's product, bucket and line, by its id.
        lots: What the cuts are written for.
        minimums: Those of lanes and sites, which the rounding keeps to.
        flows: What each stock gains or loses, besides its demand and scheduled receipts.
        loads: What each site with a limited throughput ships.
        supplies: What counts towards each product's `supplied`.
        shortfalls: What counts towards each product's `shortfall`.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.model = model = pyo.ConcreteModel()
        model.rules = pyo.ConstraintList()
        for name in _AMOUNTS:
            model.add_component(name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeReals))
        for name in _CHOICES:
            model.add_component(name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeIntegers))

        self.ceilings = product_ceilings(problem)
        self.costs: dict[str, list[tuple[float, VarData]]] = {
            name: [] for name in (*COSTS, PENALTY)
        }
        self.fixed_costs: dict[str, float] = {}
        self.places: dict[int, tuple[int, int, int]] = {}
        self.lots: list[PlannedLot] = []
        self.minimums: list[Minimum] = []
        self.flows: Terms = defaultdict(list)
        self.loads: Terms = defaultdict(list)
        self.supplies: Terms = defaultdict(list)
        self.shortfalls: Terms = defaultdict(list)

    def variable(
        self,
        family: pyo.Var,
        row: int,
        bucket: int,
        product: int,
        most: float | None = None,
        line: int = -1,
    ) -> VarData:
        """A new one, from 0 to `most`. Its product and line place it in neighbourhoods."""
        variable = family[row, bucket]
        if most is not None:
            variable.setub(float(most))
        self.places[id(variable)] = product, bucket, line
        return variable

    def require(self, relation: Expression) -> None:
        """Adds a constraint."""
        self.model.rules.add(relation)

    def limit(self, sums: Terms, most: np.ndarray) -> None:
        """Caps each sum, where `most` is finite for its row and bucket."""
        for place, terms in sums.items():
            if np.isfinite(most[place]):
                self.require(pyo.quicksum(terms) <= float(most[place]))

    def charge(self, cost: str, rate: float, variable: VarData) -> None:
        """Adds rate × variable to the objective, as one of the `COSTS` or as the `PENALTY`."""
        if rate:
            self.costs[cost].append((float(rate), variable))

    def ship(self, site: int, product: int, bucket: int, units: Expression) -> None:
        """Counts units against a site's throughput."""
        network = self.problem.network
        if network.sites.throughput[site] == np.inf:
            return
        if load := float(network.products.load[product]):
            self.loads[site, bucket].append(load * units)

    def set_objective(self) -> None:
        """Minimises all that has been charged."""
        terms = (rate * variable for charges in self.costs.values() for rate, variable in charges)
        fixed = sum(self.fixed_costs.values())
        self.model.cost = pyo.Objective(expr=pyo.quicksum(terms) + fixed)
