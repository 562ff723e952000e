"""Turns the buckets' lots into jobs, in sequence on their machines. Times are days."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

import twin
from optimizer.planning.problem import Problem
from optimizer.planning.sequencing import NOTHING, Sequencer
from optimizer.planning.sources import components_by_stock

MOST_AT_ONCE = 1000
"""The most machines of a line, or teams of a crew, that are followed."""


def spell_units(units: float) -> str:
    """A quantity as the plan table has it."""
    return f"{units:.13g}"


class ScheduledJob(NamedTuple):
    """So many units of a routing's lot in a bucket, and when they are made."""

    routing: int
    bucket: int
    units: float
    start: float
    end: float


class _Machines:
    """Those of one line.

    Attributes:
        free: When each is next free.
        last: The routing that each ran last.
        drift: The ticks by which the engine's rounding has made each late, since it last stood.
    """

    def __init__(self, problem: Problem, line: int) -> None:
        network = problem.network
        self._calendar = network.accruals[network.lines.calendar[line]]
        self._pace = problem.capacity.pace[line]
        count = int(min(network.lines.machines[line], MOST_AT_ONCE))
        queued = problem.capacity.queued[line] / count
        self.free = np.full(count, self.end_of_work(problem.position.now, queued))
        self.last = np.full(count, NOTHING)
        self.drift = np.zeros(count)

    def first_free(self, routing: int, earliest: float) -> int:
        """The one that can start soonest; of equals, one that is set up for the routing."""
        needs_setup = self.last != routing
        start = np.maximum(self.free, earliest)
        return int(np.lexsort([needs_setup, start])[0])

    def next_open(self, moment: float) -> float:
        """The moment itself, if the line is open then."""
        return self.end_of_work(moment, 0)

    def end_of_work(self, start: float, work: float) -> float:
        """When so much work ends, given the line's calendar and pace."""
        ticks = self._calendar.ticks
        open_days = self._calendar.totals
        # While the line is closed its working time stands still. A job starts after such a
        # stretch, and ends before it.
        nudge = -1e-9 if work else 1e-9
        at_start = np.interp(start * twin.DAY, ticks, open_days)
        at_end = at_start + work / self._pace + nudge
        tick = float(np.interp(at_end, open_days, ticks))
        return max(tick / twin.DAY - nudge, start)

    def units_within_hours(self, machine: int, units: float, unit_time: float, end: float) -> float:
        """The units to write for a job: a hair fewer, if it ends at closing time.

        The engine rounds each job to a tick, and one tick too many would end after the weekend.
        """
        unit_ticks = unit_time * twin.DAY
        written = float(spell_units(units))
        self.drift[machine] += round(written * unit_ticks) - units * unit_ticks
        if unit_ticks and self.next_open(end) > end + 1e-7:
            excess_ticks = np.ceil(self.drift[machine] - 0.4).clip(0)
            written -= excess_ticks / unit_ticks
            self.drift[machine] = 0
        return written


class _Components:
    """Tells when a job has its components, where jobs of the same bucket make them."""

    def __init__(self, problem: Problem, moved: np.ndarray, held: np.ndarray) -> None:
        routes = problem.routes
        self._needs = components_by_stock(problem.network)
        self._at_hand = problem.arriving.copy()
        carried_over = held[:, :-1]
        self._at_hand[:, 1:] += carried_over
        received = moved * routes.good_share[:, None]
        np.add.at(self._at_hand, routes.buyer, received)
        self._being_made: dict[int, deque[tuple[float, float]]] = defaultdict(deque)

    def start_bucket(self) -> None:
        """What earlier buckets made is among the stock carried over."""
        self._being_made.clear()

    def expect(self, stock: int, end: float, units: float) -> None:
        """Notes the output of a job."""
        self._being_made[stock].append((end, units))

    def take(self, stock: int, bucket: int, units: float) -> float:
        """Uses up the components of a job, and returns when the last of them is made."""
        at_hand = self._at_hand[:, bucket]
        ready = 0.0
        for component, quantity in self._needs[stock]:
            at_hand[component] -= quantity * units
            jobs = self._being_made[component]
            while jobs and at_hand[component] < -1e-6 * units:
                end, output = jobs.popleft()
                at_hand[component] += output
                ready = max(ready, end)
        return ready


def _teams(problem: Problem, crew: int) -> np.ndarray:
    """When each of a crew's teams is next free. They are as small as its lines allow."""
    lines = problem.network.lines
    size = problem.network.crews.size[crew]
    smallest = lines.crew_size[lines.crew == crew].min(initial=size)
    count = np.clip(size / smallest + 1e-9, 1, MOST_AT_ONCE)
    return np.full(int(count), problem.position.now)


class JobScheduler:
    """Starts each job as soon as its machine, team and components are free.

    Args:
        problem: What was planned.
        moved: What arrives by each route in each bucket, before yield.
        held: What each stock closes each bucket with.
    """

    def __init__(self, problem: Problem, moved: np.ndarray, held: np.ndarray) -> None:
        network = problem.network
        self._problem = problem
        self._routings = problem.routings
        self._is_whole = problem.whole[problem.routings.stock]
        sites = network.lines.site[problem.routings.line]
        self._is_capped = np.isfinite(network.sites.max_output[sites])
        self._sequencer = Sequencer(problem, held)
        self._components = _Components(problem, moved, held)
        self._machines = [_Machines(problem, line) for line in range(len(network.lines))]
        self._teams = [_teams(problem, crew) for crew in range(len(network.crews))]

    def jobs(self, made: np.ndarray) -> list[ScheduledJob]:
        """Those that make so many units on each routing in each bucket."""
        jobs = []
        for bucket, lots in enumerate(made.T):
            self._components.start_bucket()
            for line, waiting in self._sequencer.queues(lots):
                jobs += self._work_off(self._machines[line], waiting, bucket, lots)
        return jobs

    def _work_off(
        self, machines: _Machines, waiting: list[int], bucket: int, lots: np.ndarray
    ) -> list[ScheduledJob]:
        jobs = []
        while waiting:
            last = int(machines.last[machines.free.argmin()])
            routing = self._sequencer.next_lot(waiting, last, bucket)
            waiting.remove(routing)
            count = self._count_jobs(routing, bucket, lots[routing])
            for units in self._split(routing, lots[routing], count):
                jobs.append(self._schedule(routing, bucket, units))
        return jobs

    def _split(self, routing: int, units: float, count: int) -> list[float]:
        """A lot as so many jobs, as equal as can be."""
        if not self._is_whole[routing]:
            return [min(units / count, self._routings.max_batch[routing])] * count
        each, left_over = divmod(round(units), count)
        return [float(each + (job < left_over)) for job in range(count)]

    def _count_jobs(self, routing: int, bucket: int, units: float) -> int:
        """As few as `max_batch` and the length of the bucket allow."""
        routings = self._routings
        line = routings.line[routing]
        room = self._problem.capacity.machine_days[line, bucket]
        if not routings.is_unlimited[routing]:
            room -= routings.setup_time[routing] + routings.batch_time[routing]
        unit_time = routings.unit_time[routing]
        if self._is_whole[routing] and unit_time:
            room = unit_time * np.floor(room / unit_time + 1e-6)
        machines_needed = np.ceil(units * unit_time / max(room, 1e-9) - 1e-6)
        most_batches = units // max(routings.least_job[routing], 1e-9)
        side_by_side = min(machines_needed, len(self._machines[line].free), most_batches)
        fewest_batches = np.ceil(units / routings.max_batch[routing] - 1e-6)
        return int(max(fewest_batches, side_by_side, 1))

    def _schedule(self, routing: int, bucket: int, units: float) -> ScheduledJob:
        routings = self._routings
        line = routings.line[routing]
        stock = routings.stock[routing]
        unit_time = routings.unit_time[routing]
        machines = self._machines[line]
        teams = self._teams_of(line)

        has_components = self._components.take(stock, bucket, units)
        start = max(self._problem.edges[bucket], has_components)
        machine = machines.first_free(routing, start)
        if routings.is_unlimited[routing]:
            # Under a max_output, the lot may need the allowance of all its bucket's days.
            if not self._is_capped[routing]:
                start = max(start, self._just_in_time(routing, bucket, units))
            setup = routings.setup_time[routing]
        else:
            start = max(start, machines.free[machine], teams.min())
            setup = self._sequencer.setup_time(machines.last[machine], routing)
        if start > machines.free[machine]:
            machines.drift[machine] = 0

        start = machines.next_open(start)
        work = setup + routings.batch_time[routing] + units * unit_time
        end = machines.end_of_work(start, work)
        machines.free[machine] = end
        machines.last[machine] = routing
        teams[teams.argmin()] = end
        within_hours = machines.units_within_hours(machine, units, unit_time, end)
        written = units if self._is_whole[routing] else within_hours
        self._components.expect(stock, end, written * routings.good_share[routing])
        return ScheduledJob(routing, bucket, written, start, end)

    def _teams_of(self, line: int) -> np.ndarray:
        """A line without a crew has a new team for each job."""
        crew = int(self._problem.network.lines.crew[line])
        return self._teams[crew] if crew >= 0 else np.zeros(1)

    def _just_in_time(self, routing: int, bucket: int, units: float) -> float:
        """With machines to spare, a job is timed to be ready as a bucket starts."""
        routings = self._routings
        due = self._problem.edges[bucket + routings.lag[routing]]
        work = units * routings.unit_time[routing]
        return float(due - work - routings.lead_time[routing])
