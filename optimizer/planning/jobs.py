"""Turns the buckets' lots into jobs, in sequence on their machines."""

from collections import defaultdict, deque
from itertools import groupby

import numpy as np

import twin
from optimizer.planning.problem import Problem

Job = tuple[int, int, float, float, float]
"""Its routing, bucket, units, start and end."""
MOST_MACHINES = 1000
spell_units = "{:.13g}".format


class _Sequencer:
    """Components go first, then whatever is quickest to change over to, then whatever runs out soonest."""

    def __init__(self, problem: Problem, held: np.ndarray) -> None:
        network, routings, changeovers = (
            problem.network,
            problem.network.routings,
            problem.network.changeovers,
        )
        self._problem, self._usual = problem, twin.means(routings.setup_time)
        times = zip(
            changeovers.last.tolist(),
            changeovers.next.tolist(),
            twin.means(changeovers.time).tolist(),
            strict=True,
        )
        self._changeovers = {
            (last, following): days for last, following, days in times if days == days
        }
        opening = np.hstack([problem.position.on_hand[:, None], held[:, :-1]])
        self._cover = opening / np.maximum(problem.gross, 1e-9)
        self.depth = np.zeros(len(network.stocks), int)
        inner = problem.routes[problem.routes.source < len(network.stocks)]
        sources, users = (
            np.append(network.needs.component_stock, inner.source),
            np.append(network.needs.stock, inner.buyer),
        )
        while (
            self.depth[users] < (below := self.depth[sources] + network.stocks.made[sources])
        ).any():
            np.maximum.at(self.depth, users, below)

    def setup_time(self, last: int, routing: int) -> float:
        return (
            0.0
            if last == routing
            else self._changeovers.get((last, routing), float(self._usual[routing]))
        )

    def next_job(self, waiting: list[int], last: int, bucket: int) -> int:
        def turn(routing: int) -> tuple[float, ...]:
            stock = self._problem.routings.stock[routing]
            cover = self._cover[stock, bucket]
            saving = self.setup_time(last, routing) - self._usual[routing]
            return cover >= 1, saving, cover

        return min(waiting, key=turn)


class Shop:
    """Follows when each machine, team and component is next free, in days."""

    def __init__(self, problem: Problem, moved: np.ndarray, held: np.ndarray) -> None:
        network, lines = problem.network, problem.network.lines
        self._problem, self._sequencer = problem, _Sequencer(problem, held)
        machines, now = np.minimum(lines.machines, MOST_MACHINES).astype(int), problem.position.now
        self._free = [
            np.full(count, self._after(line, now, problem.queued[line] / count))
            for line, count in enumerate(machines)
        ]
        self._last = [np.full(count, -1) for count in machines]
        self._drift = [np.zeros(count) for count in machines]
        self._teams = [
            np.full(
                int(
                    np.clip(
                        size / lines.crew_size[lines.crew == crew].min(initial=size) + 1e-9, 1, 1000
                    )
                ),
                now,
            )
            for crew, size in enumerate(network.crews.columns["size"])
        ]
        self._needs = defaultdict(list)
        for _, stock, component, quantity in network.needs.each(
            "stock", "component_stock", "quantity"
        ):
            self._needs[stock].append((component, quantity))
        self._at_hand = problem.arriving + np.pad(held[:, :-1], ((0, 0), (1, 0)))
        np.add.at(self._at_hand, problem.routes.buyer, moved * problem.routes.good_share[:, None])
        self._coming: dict[int, deque[tuple[float, float]]] = defaultdict(deque)

    def _after(self, line: int, start: float, work: float) -> float:
        """When so much work ends; with none, when the line is next open."""
        accrual = self._problem.network.accruals[self._problem.network.lines.calendar[line]]
        # Where the line is closed its working time stands still: a job starts after such a stretch, and ends before it.
        nudge, opened = (
            -1e-9 if work else 1e-9,
            np.interp(start * twin.DAY, accrual.ticks, accrual.totals),
        )
        tick = np.interp(
            opened + work / self._problem.pace[line] + nudge, accrual.totals, accrual.ticks
        )
        return max(float(tick) / twin.DAY - nudge, start)

    def jobs(self, made: np.ndarray) -> list[Job]:
        routings, jobs = self._problem.routings, []
        turn = list(
            zip(self._sequencer.depth[routings.stock].tolist(), routings.line.tolist(), strict=True)
        )
        for bucket, lots in enumerate(made.T):
            self._coming.clear()
            for (_, line), own in groupby(
                sorted(np.flatnonzero(lots).tolist(), key=turn.__getitem__), turn.__getitem__
            ):
                waiting = list(own)
                while waiting:
                    last = int(self._last[line][self._free[line].argmin()])
                    waiting.remove(routing := self._sequencer.next_job(waiting, last, bucket))
                    jobs += [
                        self._run(routing, bucket, units)
                        for units in self._split(routing, bucket, lots[routing])
                    ]
        return jobs

    def _split(self, routing: int, bucket: int, units: float) -> list[float]:
        """Equal jobs, as few as `max_batch` and the length of the bucket allow."""
        routings, line = self._problem.routings, self._problem.routings.line[routing]
        room = self._problem.machine_days[line, bucket]
        room -= (routings.setup_time[routing] + routings.batch_time[routing]) * (
            not routings.is_endless[routing]
        )
        spread = np.ceil(units * routings.unit_time[routing] / max(room, 1e-9) - 1e-6)
        spread = min(spread, len(self._free[line]), units // max(routings.min_batch[routing], 1e-9))
        count = int(max(np.ceil(units / routings.max_batch[routing] - 1e-6), spread, 1))
        return [min(units / count, routings.max_batch[routing])] * count

    def _supplied(self, stock: int, bucket: int, units: float) -> float:
        """When the components are there, where the same bucket makes them."""
        ready = 0.0
        for component, quantity in self._needs[stock]:
            self._at_hand[component, bucket] -= quantity * units
            while self._at_hand[component, bucket] < -1e-6 * units and self._coming[component]:
                end, output = self._coming[component].popleft()
                self._at_hand[component, bucket] += output
                ready = max(ready, end)
        return ready

    def _within_hours(self, routing: int, machine: int, units: float, end: float) -> float:
        """The engine rounds each job to a tick, and one tick past closing time would end after the weekend."""
        line, pace = (
            self._problem.routings.line[routing],
            self._problem.routings.unit_time[routing] * twin.DAY,
        )
        drift, written = self._drift[line], float(spell_units(units))
        drift[machine] += round(written * pace) - units * pace
        if pace and self._after(line, end, 0) > end + 1e-7:
            written -= np.ceil(drift[machine] - 0.4).clip(0) / pace
            drift[machine] = 0
        return written

    def _run(self, routing: int, bucket: int, units: float) -> Job:
        problem, routings = self._problem, self._problem.routings
        line, stock = routings.line[routing], routings.stock[routing]
        free, last, crew = self._free[line], self._last[line], problem.network.lines.crew[line]
        start = max(problem.edges[bucket], self._supplied(stock, bucket, units))
        machine = int(np.lexsort([last != routing, np.maximum(free, start)])[0])
        teams = self._teams[crew] if crew >= 0 else np.zeros(1)
        if routings.is_endless[routing]:
            # With machines to spare, it is timed to be ready as a bucket starts.
            ready = (
                problem.edges[bucket + routings.lag[routing]] - units * routings.unit_time[routing]
            )
            start, setup = (
                max(start, ready - routings.waiting[routing]),
                routings.setup_time[routing],
            )
        else:
            start, setup = (
                max(start, free[machine], teams.min()),
                self._sequencer.setup_time(last[machine], routing),
            )
        self._drift[line][machine] *= start <= free[machine]
        start = self._after(line, start, 0)
        work = setup + routings.batch_time[routing] + units * routings.unit_time[routing]
        free[machine] = teams[teams.argmin()] = end = self._after(line, start, work)
        last[machine], units = routing, self._within_hours(routing, machine, units, end)
        self._coming[stock].append((end, units * routings.columns["yield"][routing]))
        return routing, bucket, units, start, end
