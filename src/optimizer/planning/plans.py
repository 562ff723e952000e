"""One plan: what to make and move, and what that promises."""

import time
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import twin
from optimizer.goal import Goal
from optimizer.inventory import replacing, restocked
from optimizer.planning.milp import COSTS, Milp
from optimizer.planning.problem import Allowances, Problem, planned_stocks
from optimizer.planning.schedule import COLUMNS, schedule
from optimizer.planning.search import Limits, Search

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

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def table(self) -> pd.DataFrame:
        """The `plan` table, as text."""
        start = pd.Timestamp(self.problem.network.settings.start)
        moments = {
            name: start + pd.to_timedelta((self.rows[name] * 86400).round(3) // 1, "s") for name in ("start", "end")
        }
        texts = {name: each.dt.strftime("%Y-%m-%d %H:%M:%S") for name, each in moments.items()}
        table = self.rows[COLUMNS].assign(**texts, quantity=self.rows.quantity.map("{:.10g}".format)).astype(object)
        return table[[name for name in table if name in ("product", "start", "quantity") or (table[name] != "").any()]]

    @property
    def inventory(self) -> pd.DataFrame:
        """The `inventory` table, with the planned stocks under the policy `plan`."""
        stocks = self.problem.network.stocks
        switched = stocks.stock[self.problem.planned & (stocks.policy != "plan")]
        blank = dict.fromkeys(["reorder_point", "order_up_to", "order_quantity", "cover"], "")
        return restocked(self.problem.model, dict.fromkeys(switched.tolist(), {"policy": "plan"} | blank))

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Those that make the model execute it, as `Model.edited` takes them."""
        model = self.problem.model
        return [*replacing(model, "inventory", self.inventory), *replacing(model, "plan", self.table)]

    def findings(self) -> dict[str, pd.DataFrame]:
        """All of it, as tables."""
        about = {"status": self.status, "gap": self.gap, "cost": self.cost, **self.costs, **self.promised}
        return {"outcome": pd.DataFrame([about]), "plan": self.table, "inventory": self.inventory, "load": self.load}


def solve(
    problem: Problem, limits: Limits, watch: Watch = lambda *progress: None, started: float | None = None
) -> Plan:
    started = time.monotonic() if started is None else started
    milp = Milp(problem)
    search = Search(milp, limits, started, watch)
    if not search.run():
        raise twin.InputError(_why_infeasible(problem, limits))
    values, columns, network, demand = search.values, search.columns, problem.network, problem.demand
    assert values is not None
    sizes: dict[str, Sized] = {
        "make": problem.routings,
        "move": problem.routes,
        "hold": network.stocks,
        "short": demand.stock,
        "below": network.stocks,
    }
    made, moved, held, short, below = (
        columns.table(getattr(milp.model, name), values, len(rows)) for name, rows in sizes.items()
    )
    costs = {name: float(columns.weights(milp.costs[name]) @ values) for name in COSTS}
    costs["transport_cost"] += milp.delivery_cost

    measured = problem.edges[1:] > network.settings.warmup
    ordered, unfilled = demand.units[:, measured].sum(), np.minimum(short, demand.units)[:, measured].sum()
    lengths, good = np.diff(problem.edges), problem.routings.columns["yield"]
    promised = {
        "fill_rate": 1 - unfilled / ordered if ordered else np.nan,
        "unfilled_units": unfilled,
        "produced_units": (good @ made)[measured].sum(),
        "on_hand": np.average(held.sum(axis=0)[measured], weights=lengths[measured]) if measured.any() else np.nan,
    }
    status = "optimal" if search.gap <= limits.gap else "feasible"
    rows, load = schedule(problem, made, moved, held), _load(problem, made)
    return Plan(
        problem,
        status,
        search.gap,
        costs,
        {name: float(each) for name, each in promised.items()},
        rows,
        load,
        _warnings(problem, made, short, below),
    )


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
            "start": pd.Timestamp(network.settings.start) + pd.to_timedelta(problem.edges[bucket], "D").round("s"),
            "planned_hours": 24 * days.ravel(),
            "available_hours": 24 * np.where(np.isfinite(problem.capacity), problem.capacity, np.nan).ravel(),
        }
    )


def _name(problem: Problem, stock: int) -> str:
    network = problem.network
    return (
        f"{network.products.product[network.stocks.product[stock]]} at {network.sites.site[network.stocks.site[stock]]}"
    )


def _warnings(problem: Problem, made: np.ndarray, short: np.ndarray, below: np.ndarray) -> list[str]:
    warnings, routings = [], problem.routings
    too_long = ~routings.is_endless & (
        routings.setup_time + routings.batch_time + routings.min_batch * routings.unit_time
        > problem.machine_days[routings.line].max(axis=1, initial=0)
    )
    if too_long.any():
        warnings.append(
            f"One job of {_name(problem, routings.stock[too_long.argmax()])} doesn't fit in a bucket. Lengthen it."
        )
    lacking = (below - problem.floors + problem.network.stocks.safety_stock[:, None]) * problem.planned[:, None] > 1e-6
    if lacking.any():
        bucket = int(lacking.any(axis=0).argmax())
        warnings.append(
            f"Lead times or capacity keep {lacking.any(axis=1).sum():,} stocks below their safety stock for a time, "
            f"first {_name(problem, int(lacking[:, bucket].argmax()))} on day {problem.edges[bucket + 1]:g}."
        )
    return warnings


def _why_infeasible(problem: Problem, limits: Limits) -> str:
    """Only a floor on service can be out of reach, so this finds the best service there is."""
    if problem.fill_rate is None:
        return "No plan was found in the time allowed. Give a longer time limit, or a longer bucket."
    free = replace(problem, fill_rate=None)
    none = np.zeros(len(free.demand.urge))
    free.demand = replace(free.demand, price=none, short_cost=none, urge=none + 1e3 * free.demand.worth.max())
    best, spell = solve(free, replace(limits, gap=0.01, parts=20)), twin.KPIS["fill_rate"].spell
    load = best.load[(best.load.planned_hours >= 0.98 * best.load.available_hours) & (best.load.available_hours > 0)]
    full = [f"{line} is full in {len(rows):,} of {problem.buckets:,} buckets" for line, rows in load.groupby("line")]
    cause = "; ".join(full[:5]) or "No line is full, so lead times, supply or the opening stock are the limit"
    reached = spell(best.promised["fill_rate"])
    return f"No plan reaches a fill rate of {spell(problem.fill_rate)}: the best found has {reached}. {cause}."


def pose(model: twin.Model, bucket: float | str, fill_rate: float | str | None, safety_time: float | str) -> Problem:
    """The problem for the whole horizon, from the opening state."""
    days, spare = model.duration(bucket), model.duration(safety_time)
    if days <= 0 or spare < 0:
        raise twin.InputError("A bucket must be longer than 0, such as 1 or 1 w, and a safety time can't be below 0.")
    floor = Goal.of(model, "profit", {} if fill_rate is None else {"fill_rate": fill_rate}).targets.get("fill_rate")
    network = model.network
    names = network.lines.line[np.unique(network.routings.line[planned_stocks(network)[network.routings.stock]])]
    if shared := [name for name in names if (network.lines.line == name).sum() > 1]:
        raise twin.InputError(
            f"A plan names its lines, and {shared[0]!r} stands at several sites. Give each a name of its own."
        )
    return Problem(
        model, twin.Position.opening(model.network), days, model.network.settings.horizon, Allowances(spare), floor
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
    return solve(pose(model, bucket, fill_rate, safety_time), Limits.checked(time_limit, gap), watch, started)
