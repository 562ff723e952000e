"""What is made: lots, their setups and batches, and the time of lines and crews."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.var import VarData

from optimizer.planning.milp.model import Expression, Milp, PlannedLot, Terms
from optimizer.planning.sources import MeanRoutings, components_by_stock


class _Routing(NamedTuple):
    """A row of MeanRoutings as Python's numbers, which Pyomo takes far faster than NumPy's."""

    number: int
    line: int
    product: int
    stock: int
    stage: int
    usual_share: float
    min_batch: float
    max_batch: float
    unit_time: float
    batch_time: float
    setup_time: float
    unit_cost: float
    batch_cost: float
    setup_cost: float
    good_share: float
    is_unlimited: bool
    lag: int

    @property
    def counts_batches(self) -> bool:
        """Whether the number of jobs matters."""
        takes_time = self.batch_time > 0 and not self.is_unlimited
        return bool(self.min_batch or self.batch_cost or takes_time)

    @property
    def counts_setups(self) -> bool:
        """Whether it matters if there is any job at all."""
        takes_time = self.setup_time > 0 and not self.is_unlimited
        return bool(self.counts_batches or self.setup_cost or takes_time)


class _Team(NamedTuple):
    """So many people, who run a line for so many machine days."""

    people: float
    days: Expression


def _each(routings: MeanRoutings) -> Iterator[_Routing]:
    rows = routings.each(*_Routing._fields[1:])
    for number, (_, *cells) in enumerate(rows):
        yield _Routing(number, *cells)


def add_production(milp: Milp) -> None:
    """Adds a lot for each routing and each bucket in which it could run."""
    problem = milp.problem
    components = components_by_stock(problem.network)
    work: Terms = defaultdict(list)
    for routing in _each(problem.routings):
        if not (problem.planned[routing.stock] or routing.usual_share):
            continue
        first = problem.first_free if problem.planned[routing.stock] else 0
        for bucket in range(first, problem.buckets - routing.lag):
            most = _largest_lot(milp, routing, bucket)
            if not most:
                continue
            units = _add_output(milp, routing, bucket, most)
            for component, quantity in components[routing.stock]:
                milp.flows[component, bucket].append(-quantity * units)
            days = work[routing.line, bucket]
            days.append(routing.unit_time * units)
            if routing.counts_setups:
                days += _add_setup(milp, routing, bucket, units)
    milp.limit(work, problem.capacity.available)
    _limit_crews(milp, work)


def _largest_lot(milp: Milp, routing: _Routing, bucket: int) -> float:
    """As much as could be needed and fits on the line; 0 if no job does."""
    capacity = milp.problem.capacity
    available = np.inf if routing.is_unlimited else capacity.available[routing.line, bucket]
    room = available - routing.setup_time - routing.batch_time
    if room < 0 or capacity.machine_days[routing.line, bucket] <= 0:
        return 0.0
    most = float(milp.ceilings[routing.product, bucket + routing.lag])
    if routing.unit_time:
        most = min(most, room / routing.unit_time)
    return most if most > 1e-9 and most >= routing.min_batch else 0.0


def _variable(milp: Milp, family: pyo.Var, routing: _Routing, bucket: int, most: float) -> VarData:
    return milp.variable(family, routing.number, bucket, routing.product, most, routing.line)


def _add_output(milp: Milp, routing: _Routing, bucket: int, most: float) -> VarData:
    units = _variable(milp, milp.model.make, routing, bucket, most)
    milp.charge("production_cost", routing.unit_cost, units)
    arrival = bucket + routing.lag
    output = routing.good_share * units
    milp.flows[routing.stock, arrival].append(output)
    if routing.stage == 0:
        milp.supplies[routing.product, arrival].append(output)
    return units


def _add_setup(milp: Milp, routing: _Routing, bucket: int, units: VarData) -> list[Expression]:
    """Adds a lot's setup and batches, and returns the time that they take."""
    is_made = _variable(milp, milp.model.setup, routing, bucket, most=1)
    milp.require(units <= units.ub * is_made)
    milp.charge("setup_cost", routing.setup_cost, is_made)
    if routing.stage == 0:
        arrival = bucket + routing.lag
        milp.lots.append(PlannedLot(routing.product, arrival, units, is_made, routing.good_share))

    jobs = _add_batches(milp, routing, bucket, units, is_made)
    machines = _machines_used(milp, routing, bucket, units, is_made, jobs)
    return [routing.setup_time * machines, routing.batch_time * jobs]


def _add_batches(
    milp: Milp, routing: _Routing, bucket: int, units: VarData, is_made: VarData
) -> VarData:
    """Returns the number of the lot's jobs. Without a `max_batch` that is one, if any."""
    jobs = is_made
    if routing.counts_batches and routing.max_batch < np.inf:
        most = math.ceil(units.ub / routing.max_batch)
        jobs = _variable(milp, milp.model.batches, routing, bucket, most)
        milp.require(units <= routing.max_batch * jobs)
    if routing.min_batch:
        milp.require(units >= routing.min_batch * jobs)
    milp.charge("production_cost", routing.batch_cost, jobs)
    return jobs


def _machines_used(
    milp: Milp, routing: _Routing, bucket: int, units: VarData, is_made: VarData, jobs: VarData
) -> Expression:
    """A lot that is too long for one machine takes the time of a setup on each."""
    problem = milp.problem
    machines = problem.network.lines.machines[routing.line]
    room = float(problem.capacity.machine_days[routing.line, bucket]) - routing.setup_time
    longest = routing.unit_time * units.ub + routing.batch_time * jobs.ub
    may_spread = 1 < machines < np.inf and longest > room
    if not (may_spread and routing.setup_time):
        return is_made
    further = _variable(milp, milp.model.further_machines, routing, bucket, machines - 1)
    work = routing.unit_time * units + routing.batch_time * jobs
    milp.require(work <= room * (is_made + further))
    return is_made + further


def _limit_crews(milp: Milp, work: Terms) -> None:
    problem = milp.problem
    lines = problem.network.lines
    teams = defaultdict(list)
    for (line, bucket), terms in work.items():
        crew = lines.crew[line]
        if crew >= 0:
            days = pyo.quicksum(terms) / float(problem.capacity.pace[line])
            people = float(lines.crew_size[line])
            teams[crew, bucket].append(_Team(people, days))
    for (crew, bucket), at_work in teams.items():
        size = float(problem.network.crews.size[crew])
        days = float(problem.capacity.crew_days[crew, bucket])
        _limit_crew(milp, at_work, size, days)


def _limit_crew(milp: Milp, teams: list[_Team], size: float, days: float) -> None:
    person_days = pyo.quicksum(team.people * team.days for team in teams)
    milp.require(person_days <= size * days)
    # Only whole teams can work: three people run one machine that takes two.
    uneven = {team.people for team in teams if size / team.people % 1 > 1e-9}
    for people in uneven:
        team_days = [_whole_teams(team.people, people) * team.days for team in teams]
        milp.require(pyo.quicksum(team_days) <= _whole_teams(size, people) * days)


def _whole_teams(people: float, team_size: float) -> float:
    return float(np.floor(people / team_size + 1e-9))
