"""One plan: what to make and move, and what that promises."""

import time
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import twin
from optimizer.goal import Goal
from optimizer.inventory import replacement_edits, restocked
from optimizer.planning.caveats import caveats, check_plannable
from optimizer.planning.jobs import spell_units
from optimizer.planning.milp import COSTS, Milp
from optimizer.planning.problem import Allowances, Problem
from optimizer.planning.schedule import schedule
from optimizer.planning.search import Limits, Search

COLUMNS = ["product", "start", "quantity", "line", "origin", "destination", "mode", "end"]
Watch = Callable[[float, float, float], None]
"""Is told the seconds spent, the best objective so far and the bound."""


@dataclass(frozen=True)
class Plan:
    """`status` is optimal, if `gap` is within what was asked for, or else feasible. `rows` has its times in days."""

    problem: Problem
    status: str
    gap: float
    costs: dict[str, float]
    promised: dict[str, float]
    rows: pd.DataFrame
    load: pd.DataFrame
    """For each line and bucket, the hours planned and the hours it has."""
    warnings: list[str]
    given_up: frozenset[tuple[int, int]]

    def __repr__(self) -> str:
        return f"<Plan of {len(self.rows):,} rows: cost {self.cost:,.0f}, gap {self.gap:.2%}; see table and promised>"

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def table(self) -> pd.DataFrame:
        """The `plan` table, as text."""
        start = pd.Timestamp(self.problem.network.settings.start)
        moments = {
            name: start + pd.to_timedelta((self.rows[name] * 86400).round(3) // 1, "s")
            for name in ("start", "end")
        }
        texts = {name: each.dt.strftime("%Y-%m-%d %H:%M:%S") for name, each in moments.items()}
        table = (
            self.rows[COLUMNS]
            .assign(**texts, quantity=self.rows.quantity.map(spell_units))
            .astype(object)
        )
        return table[
            [
                name
                for name in table
                if name in ("product", "start", "quantity") or (table[name] != "").any()
            ]
        ]

    @property
    def inventory(self) -> pd.DataFrame:
        """The `inventory` table, with the planned stocks under the policy `plan`."""
        stocks, later = self.problem.network.stocks, self.problem.network.later_policies
        switched = stocks.stock[
            self.problem.planned & ((stocks.policy != "plan") | np.isin(stocks.stock, later.stock))
        ]
        blank = dict.fromkeys(["reorder_point", "order_up_to", "order_quantity", "cover"], "")
        return restocked(
            self.problem.model, dict.fromkeys(switched.tolist(), {"policy": "plan"} | blank)
        )

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Those that make the model execute it, as `Model.edited` takes them."""
        model = self.problem.model
        return [
            *replacement_edits(model, "inventory", self.inventory),
            *replacement_edits(model, "plan", self.table),
        ]

    def findings(self) -> dict[str, pd.DataFrame]:
        """All of it, as tables."""
        about = {
            "status": self.status,
            "gap": self.gap,
            "cost": self.cost,
            **self.costs,
            **self.promised,
        }
        model = self.problem.model
        about |= {
            "scenario": model.applied.name,
            "inventory_digest": model.table_digests["inventory"],
        }
        return {
            "outcome": pd.DataFrame([about]),
            "plan": self.table,
            "inventory": self.inventory,
            "load": self.load,
        }


def solve(
    problem: Problem,
    limits: Limits,
    watch: Watch = lambda *progress: None,
    started: float | None = None,
) -> Plan:
    started = time.monotonic() if started is None else started
    if plan := _search(problem, limits, watch, started):
        return plan
    if problem.fill_rate is None:
        raise twin.InputError(
            "No plan was found in the time allowed. Give a longer time limit, or a longer bucket."
        )
    best = _best_service(problem, limits)
    if best.promised["fill_rate"] >= problem.fill_rate - 1e-9 and (
        plan := _search(replace(problem, given_up=best.given_up), limits, watch, time.monotonic())
    ):
        return plan
    raise twin.InputError(_why_out_of_reach(best, problem.fill_rate))


def _search(problem: Problem, limits: Limits, watch: Watch, started: float) -> Plan | None:
    milp = Milp(problem)
    search = Search(milp, limits, started, watch)
    if (values := search.run()) is None:
        return None
    columns, stocks, classes = search.columns, problem.network.stocks, problem.demand.stock
    sizes: dict[str, Sized] = {
        "make": problem.routings,
        "move": problem.routes,
        "hold": stocks,
        "below": stocks,
    }
    made, moved, held, below, lost, late = (
        columns.table(getattr(milp.model, name), values, len(rows))
        for name, rows in (sizes | {"lost": classes, "late": classes}).items()
    )
    rows, short = schedule(problem, made, moved, held), lost + late
    return Plan(
        problem,
        status="optimal" if search.gap <= limits.gap else "feasible",
        gap=search.gap,
        costs={
            name: float(columns.weights(milp.costs[name]) @ values) + milp.fixed_costs.get(name, 0)
            for name in COSTS
        },
        promised=_promises(problem, made, held, short),
        rows=rows,
        load=_load(problem, made),
        warnings=list(caveats(problem, rows, below)),
        given_up=frozenset(zip(*np.nonzero(short >= problem.demand.timely - 1e-6), strict=True)),
    )


def _promises(
    problem: Problem, made: np.ndarray, held: np.ndarray, short: np.ndarray
) -> dict[str, float]:
    """A bucket counts by its share after the warm-up."""
    demand, warmup = problem.demand, problem.network.settings.warmup
    measured = np.diff(problem.edges.clip(warmup)) / np.diff(problem.edges)
    overdue = demand.overdue.sum() * (warmup == 0)
    ordered, unfilled = (
        each.sum(axis=0) @ measured + overdue
        for each in (demand.timely, short.clip(0, demand.timely))
    )
    promised = {
        "fill_rate": 1 - unfilled / ordered if ordered else np.nan,
        "unfilled_units": unfilled,
        "produced_units": problem.routings.columns["yield"] @ made @ measured,
        "on_hand": np.average(
            np.maximum(held, problem.beyond_the_plan).sum(axis=0),
            weights=measured * np.diff(problem.edges),
        )
        if measured.any()
        else np.nan,
    }
    return {name: float(each) for name, each in promised.items()}


def _load(problem: Problem, made: np.ndarray) -> pd.DataFrame:
    routings, network = problem.routings, problem.network
    batches = np.maximum(np.ceil(made / routings.max_batch[:, None] - 1e-6), made > 0)
    days = np.zeros(problem.capacity.shape)
    np.add.at(
        days,
        routings.line,
        made * routings.unit_time[:, None]
        + batches * routings.batch_time[:, None]
        + (made > 0) * routings.setup_time[:, None],
    )
    line, bucket = np.indices(days.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "line": pd.Series(network.lines.line[line], dtype="str"),
            "site": pd.Series(network.sites.site[network.lines.site[line]], dtype="str"),
            "start": pd.Timestamp(network.settings.start)
            + pd.to_timedelta(problem.edges[bucket], "D").round("s"),
            "planned_hours": 24 * days.ravel(),
            "available_hours": 24
            * np.where(np.isfinite(problem.capacity), problem.capacity, np.nan).ravel(),
        }
    )


def _best_service(problem: Problem, limits: Limits) -> Plan:
    free = replace(problem, fill_rate=None)
    none = np.zeros(len(free.demand.stock))
    urge = none + 1e3 * free.demand.worth.max()
    free.demand = replace(
        free.demand, price=none, lost_cost=none, late_cost=none, lost_urge=urge, late_urge=urge
    )
    return solve(free, replace(limits, gap=0.01, parts=20))


def _why_out_of_reach(best: Plan, floor: float) -> str:
    spell, buckets = twin.KPIS["fill_rate"].spell, best.problem.buckets
    load = best.load[
        (best.load.planned_hours >= 0.98 * best.load.available_hours)
        & (best.load.available_hours > 0)
    ]
    full = [
        f"{line} is full in {len(rows):,} of {buckets:,} buckets"
        for line, rows in load.groupby("line")
    ]
    cause = (
        "; ".join(full[:5])
        or "No line is full, so lead times, supply or the opening state are the limit"
    )
    reached = spell(best.promised["fill_rate"])
    return f"No plan was found with a fill rate of {spell(floor)}: the best found has {reached}. {cause}."


def pose(
    model: twin.Model, bucket: float | str, fill_rate: float | str | None, safety_time: float | str
) -> Problem:
    """The problem for the whole horizon, from the opening state."""
    days, spare = model.duration(bucket), model.duration(safety_time)
    if days <= 0 or spare < 0:
        raise twin.InputError(
            "A bucket must be longer than 0, such as 1 or 1 w, and a safety time can't be below 0."
        )
    floor = Goal.of(
        model, "profit", {} if fill_rate is None else {"fill_rate": fill_rate}
    ).targets.get("fill_rate")
    check_plannable(model.network)
    return Problem(
        model,
        twin.Position.opening(model.network),
        days,
        model.network.settings.horizon,
        Allowances(spare),
        floor,
    )


def plan(
    model: twin.Model,
    bucket: float | str,
    time_limit: float = 30,
    *,
    gap: float = 1e-4,
    fill_rate: float | str | None = None,
    safety_time: float | str = 0,
    watch: Watch = lambda *progress: None,
) -> Plan:
    """The cheapest plan for mean demand and times that is found in `time_limit` seconds, or proven within `gap`.

    `fill_rate` is a floor on service. `safety_time` is how many days ahead of its demand supply should be in stock.
    """
    started = time.monotonic()
    return solve(
        pose(model, bucket, fill_rate, safety_time), Limits.checked(time_limit, gap), watch, started
    )
