"""The solver on problems that have nothing to do with lot sizing."""

import itertools
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyomo.core as pyo
import pytest

import twin
from optimizer import solving

OPENING = [10, 11, 12, 30]
SERVING = np.array([[1, 2, 20], [20, 1, 2], [2, 20, 1], [1, 1, 1]])
"""By site and customer. Each cheap site suits two customers, so the relaxation opens half of each."""
BEST = 10 + 11 + 1 + 1 + 2


def facility_location():
    sites, customers = map(range, SERVING.shape)
    model = pyo.ConcreteModel()
    model.is_open = pyo.Var(sites, within=pyo.Binary)
    model.share = pyo.Var(sites, customers, bounds=(0, 1))
    model.served = pyo.Constraint(customers, rule=lambda m, to: sum(m.share[:, to]) == 1)
    model.only_if_open = pyo.Constraint(sites, customers, rule=lambda m, at, to: m.share[at, to] <= m.is_open[at])
    opening = sum(OPENING[at] * model.is_open[at] for at in sites)
    serving = sum(int(SERVING[place]) * model.share[place] for place in model.share)
    model.cost = pyo.Objective(expr=opening + serving)
    compiled = solving.CompiledModel(model)
    return compiled.program, [compiled.number(model.is_open[at]) for at in sites]


def test_facility_location_gets_the_optimum_that_enumeration_does():
    costs = {
        chosen: sum(OPENING[at] for at in chosen) + SERVING[list(chosen)].min(axis=0).sum()
        for count in range(1, 5)
        for chosen in itertools.combinations(range(4), count)
    }
    assert min(costs, key=costs.get) == (0, 1) and costs[0, 1] == BEST

    program, sites = facility_location()
    solution = solving.solve(program, gap=0)
    assert solution.values[sites].tolist() == [1, 1, 0, 0]
    assert [solution.objective, solution.bound] == pytest.approx([BEST, BEST])


@solving.own_scheduler()
def test_branching_on_the_relaxation_finds_whole_solutions():
    program, sites = facility_location()
    relaxation = solving.Relaxation(program)
    relaxed = relaxation.solve()
    assert relaxed[sites] == pytest.approx([0.5, 0.5, 0.5, 0])
    assert {each.kind for each in solving.violations(program, relaxed)} == {"integrality"}

    random = np.random.default_rng(0)
    searched = solving.depth_first(program, math.inf, 50, random)
    rounded = solving.round_and_refit(program, relaxed)
    dived = solving.dive(program, relaxation, relaxed, groups=np.arange(len(relaxed)), leave=0)
    assert program.objective(searched) == pytest.approx(BEST)
    assert program.objective(rounded) == pytest.approx(10 + 11 + 12 + 3)
    assert not any(solving.violations(program, each) for each in (searched, rounded, dived))
    assert solving.depth_first(program, BEST - 0.5, 50, random) is None


def test_a_part_keeps_the_other_columns_and_their_cost():
    program, sites = facility_location()
    values, free = np.zeros(len(program.cost)), np.ones(len(program.cost), bool)
    values[sites[3]], free[sites[3]] = 1, False
    part = solving.solve(program.part(free, values))
    whole = program.with_part(free, values, part.values)
    assert whole[sites].tolist() == [0, 0, 0, 1] and part.objective == pytest.approx(30 + 3)
    solving.check(program, whole)


def test_every_row_and_bound_of_a_solution_is_checked():
    program, sites = facility_location()
    best = solving.solve(program).values
    closed, doubled, unknown = best.copy(), best.copy(), best.copy()
    closed[sites[0]], doubled[sites[0]], unknown[sites[3]] = 0, 2, np.nan
    assert [(each.kind, each.amount) for each in solving.violations(program, closed)] == [("row", 1)]
    assert solving.violations(program, doubled) == [("bound", sites[0], 1)]
    assert solving.violations(program, unknown)
    assert solving.solve(replace(program, high=np.zeros(len(best)))) is None


@pytest.mark.parametrize("coefficient", [1e-6, 1e-10])
def test_a_coefficient_that_the_solver_drops_is_caught(coefficient):
    model = pyo.ConcreteModel()
    model.grams = pyo.Var(bounds=(100 / coefficient, None))
    model.balance = pyo.Var()
    model.rule = pyo.Constraint(expr=model.balance + coefficient * model.grams <= 0)
    model.goal = pyo.Objective(expr=model.balance, sense=pyo.maximize)
    program = solving.CompiledModel(model).program
    if coefficient > 1e-9:
        assert solving.solve(program).objective == pytest.approx(100)
    else:
        with pytest.raises(twin.InputError, match="breaks 1 of the model's limits, by up to 100"):
            solving.solve(program)


def test_solving_loads_nothing_of_planning():
    script = "import sys, optimizer.solving; print([name for name in sys.modules if 'optimizer.planning' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
