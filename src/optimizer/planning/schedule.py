"""Turns the buckets' amounts into a plan table: jobs in sequence on their machines, and dated orders."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

import twin
from optimizer.planning.problem import Problem

COLUMNS = ["product", "start", "quantity", "line", "origin", "destination", "mode", "end"]
_LINKS = ["stock", "routing", "route", "good_units"]


class _Sequencer:
    """Components go first, then whatever is quickest to change over to, then whatever runs out soonest."""

    def __init__(self, problem: Problem, held: np.ndarray) -> None:
        network, routings, changeovers = problem.network, problem.network.routings, problem.network.changeovers
        self._problem, self._usual = problem, twin.means(routings.setup_time)
        times = zip(
            changeovers.last.tolist(), changeovers.next.tolist(), twin.means(changeovers.time).tolist(), strict=True
        )
        self._changeovers = {(last, following): days for last, following, days in times if days == days}
        opening = np.hstack([problem.position.on_hand[:, None], held[:, :-1]])
        self._cover = opening / np.maximum(problem.gross, 1e-9)
        self._depth = np.zeros(len(network.stocks), int)
        inner = problem.routes[problem.routes.source < len(network.stocks)]
        sources, users = (
            np.append(network.needs.component_stock, inner.source),
            np.append(network.needs.stock, inner.buyer),
        )
        while (self._depth[users] < (below := self._depth[sources] + network.stocks.made[sources])).any():
            np.maximum.at(self._depth, users, below)

    def setup_time(self, last: int, routing: int) -> float:
        return 0.0 if last == routing else self._changeovers.get((last, routing), float(self._usual[routing]))

    def next_job(self, waiting: list[int], last: int, bucket: int) -> int:
        def turn(routing: int) -> tuple[float, ...]:
            stock = self._problem.routings.stock[routing]
            cover = self._cover[stock, bucket]
            saving = self.setup_time(last, routing) - self._usual[routing]
            return self._depth[stock], cover >= 1, saving, cover

        return min(waiting, key=turn)


def _line_jobs(
    problem: Problem, sequencer: _Sequencer, line: int, made: np.ndarray
) -> list[tuple[int, float, float, float]]:
    """Each job's routing, units, start and end. Machines are followed in the line's own working days."""
    routings, lines, pace = problem.routings, problem.network.lines, problem.pace[line]
    own, accrual = np.flatnonzero(routings.line == line), problem.network.accruals[lines.calendar[line]]
    opens = problem.open_days(lines.calendar[line], problem.edges)
    machines = int(min(lines.machines[line], 1000))
    free, last, jobs = np.full(machines, opens[0] + problem.queued[line] / pace / machines), np.full(machines, -1), []
    for bucket in np.flatnonzero(made[own].any(axis=0)).tolist():
        waiting, free = own[made[own, bucket] > 0].tolist(), np.maximum(free, opens[bucket])
        while waiting:
            waiting.remove(routing := sequencer.next_job(waiting, int(last[free.argmin()]), bucket))
            for units in _batches(
                problem, routing, made[routing, bucket], (opens[bucket + 1] - opens[bucket]) * pace, machines
            ):
                machine = int(np.lexsort([last != routing, free])[0])
                work = (
                    sequencer.setup_time(int(last[machine]), routing)
                    + routings.batch_time[routing]
                    + units * routings.unit_time[routing]
                )
                jobs.append((routing, units, free[machine], free[machine] + work / pace, bucket))
                free[machine], last[machine] = free[machine] + work / pace, routing
    # Where the line is closed, its working time stands still: a job starts after such a stretch, and ends before it.
    return [
        (
            routing,
            units,
            max(np.interp(start + 1e-9, accrual.totals, accrual.ticks) / twin.DAY - 1e-9, problem.edges[bucket]),
            np.interp(end - 1e-9, accrual.totals, accrual.ticks) / twin.DAY + 1e-9,
        )
        for routing, units, start, end, bucket in jobs
    ]


def _batches(problem: Problem, routing: int, units: float, days: float, machines: int) -> list[float]:
    """Equal jobs, as few as `max_batch` and the length of the bucket allow."""
    routings = problem.routings
    count = max(np.ceil(units / routings.max_batch[routing] - 1e-6), 1)
    spread = min(
        np.ceil(units * routings.unit_time[routing] / max(days, 1e-9) - 1e-6),
        machines,
        units // max(routings.min_batch[routing], 1e-9),
    )
    count = int(max(count, spread))
    return [min(units / count, routings.max_batch[routing])] * count


def schedule(problem: Problem, made: np.ndarray, moved: np.ndarray, held: np.ndarray) -> pd.DataFrame:
    """For the planned stocks, in order of start. Times are days."""
    network, routings, routes = problem.network, problem.routings, problem.routes
    sites, products, rows = network.sites.site, network.products.product, defaultdict[str, list[Any]](list)
    made, sequencer = made * problem.planned[routings.stock, None], _Sequencer(problem, held)

    def add(**cells: Any) -> None:
        for name in (*COLUMNS, *_LINKS):
            rows[name].append(cells.get(name, ""))

    for number, bucket in zip(*np.nonzero(moved * routes.planned[:, None]), strict=True):
        route, arrives = routes[np.array([number])], problem.edges[bucket]
        ends = {"origin": sites[route.origin[0]], "destination": sites[route.destination[0]], "mode": route.mode[0]}
        add(
            product=products[route.product[0]],
            start=arrives - route.lead_time[0],
            quantity=moved[number, bucket],
            end=arrives,
            **ends,
            stock=route.buyer[0],
            routing=-1,
            route=route.number[0],
            good_units=moved[number, bucket] * route.good_share[0],
        )
    for line in np.unique(routings.line[made.any(axis=1)]):
        if routings.is_endless[np.argmax(routings.line == line)]:
            ready = [
                (number, made[number, bucket], problem.edges[bucket + routings.lag[number]])
                for number, bucket in zip(*np.nonzero(made * (routings.line == line)[:, None]), strict=True)
            ]
            jobs = [
                (number, units, end - routings.waiting[number], end - routings.hold[number])
                for number, units, end in ready
            ]
        else:
            jobs = _line_jobs(problem, sequencer, line, made)
        for number, units, start, end in jobs:
            add(
                product=products[routings.product[number]],
                start=start,
                quantity=units,
                line=network.lines.line[line],
                end=max(end, start),
                stock=routings.stock[number],
                routing=number,
                route=-1,
                good_units=units * routings.columns["yield"][number],
            )
    table = pd.DataFrame({name: rows[name] for name in (*COLUMNS, *_LINKS)}).astype(
        dict.fromkeys(["start", "quantity", "end"], float)
    )
    return table.assign(start=table.start.clip(problem.position.now)).sort_values(
        "start", kind="stable", ignore_index=True
    )
