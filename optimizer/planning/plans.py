"""One plan: what to make and move, and what that promises."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optimizer.editing import Edit, changed_inventory, replacement_edits
from optimizer.planning.caveats import caveats, cost_of_rounding, missed_floor
from optimizer.planning.columns import PlanColumns
from optimizer.planning.jobs import spell_units
from optimizer.planning.limit_caveats import limit_caveats
from optimizer.planning.milp import COSTS, Milp
from optimizer.planning.problem import Problem
from optimizer.planning.progress import Progress
from optimizer.planning.schedule import schedule

_REQUIRED_COLUMNS = ["product", "start", "quantity"]
_OPTIONAL_COLUMNS = ["line", "step", "origin", "destination", "mode", "end"]
_AS_PLANNED = {
    "policy": "plan",
    "reorder_point": "",
    "order_up_to": "",
    "order_quantity": "",
    "cover": "",
    "lead_time": "",
    "safety_time": "",
}


@dataclass(frozen=True)
class Plan:
    """What `optimizer.plan` found. `model.edited(*plan.edits)` executes it.

    Attributes:
        problem: What was planned. Its `model` is the model.
        status: "optimal" if `gap` is within what was asked for, or else "feasible".
        gap: How far above the least possible `cost` may be, as a share of it. What rounding to
            whole units costs is a part of it.
        costs: Each kind of cost, by the name of its KPI, warm-up included.
        promised: The `fill_rate`, `unfilled_units`, `produced_units` and `on_hand` after the
            warm-up, if all goes by the means.
        rows: The jobs and orders in order of `start`, with times in days. See also `table`.
        load: For each line and bucket, its `planned_hours` and `available_hours`.
        warnings: Where the plan falls short of what was asked.
        given_up: Each class of demand and bucket of which nothing is filled in time.
    """

    problem: Problem
    status: str
    gap: float
    costs: dict[str, float]
    promised: dict[str, float]
    rows: pd.DataFrame
    load: pd.DataFrame
    warnings: list[str]
    given_up: frozenset[tuple[int, int]]

    def __repr__(self) -> str:
        return (
            f"<Plan of {len(self.rows):,} rows: cost {self.cost:,.0f}, gap {self.gap:.2%}; "
            "see table and promised>"
        )

    @property
    def cost(self) -> float:
        """The sum of `costs`."""
        return sum(self.costs.values())

    @property
    def table(self) -> pd.DataFrame:
        """The model's `plan` table, as text."""
        table = self.rows.assign(
            start=self._as_dates(self.rows.start),
            end=self._as_dates(self.rows.end),
            quantity=self.rows.quantity.map(spell_units),
        )
        in_use = [name for name in _OPTIONAL_COLUMNS if (table[name] != "").any()]
        return table[_REQUIRED_COLUMNS + in_use].astype(object)

    def _as_dates(self, days: pd.Series) -> pd.Series:
        """Rounded down to the second."""
        seconds = (days * 86400).round(3) // 1
        start = pd.Timestamp(self.problem.network.settings.start)
        moments = start + pd.to_timedelta(seconds, "s")
        return moments.dt.strftime("%Y-%m-%d %H:%M:%S")

    @property
    def inventory(self) -> pd.DataFrame:
        """The model's `inventory` table, with the planned stocks under the policy `plan`."""
        network = self.problem.network
        stocks = network.stocks
        changes_later = np.isin(stocks.stock, network.later_policies.stock)
        has_other_policy = (stocks.policy != "plan") | changes_later
        switched = np.flatnonzero(self.problem.planned & has_other_policy & ~stocks.in_progress)
        return changed_inventory(self.problem.model, dict.fromkeys(switched.tolist(), _AS_PLANNED))

    @property
    def edits(self) -> list[Edit]:
        """Those that make the model execute the plan, as `Model.edited` takes them."""
        model = self.problem.model
        return [
            *replacement_edits(model, "inventory", self.inventory),
            *replacement_edits(model, "plan", self.table),
        ]

    def findings(self) -> dict[str, pd.DataFrame]:
        """All of the plan as tables, as `write_plan` takes them.

        Returns:
            The tables `plan`, `inventory` and `load`; and `outcome`, one row with the status, the
            gap, the costs, the promises, and what the plan was made for.
        """
        model = self.problem.model
        outcome = {
            "status": self.status,
            "gap": self.gap,
            "cost": self.cost,
            **self.costs,
            **self.promised,
            "scenario": model.applied.name,
            "inventory_digest": model.table_digests["inventory"],
        }
        return {
            "outcome": pd.DataFrame([outcome]),
            "plan": self.table,
            "inventory": self.inventory,
            "load": self.load,
        }


def read_plan(
    milp: Milp, columns: PlanColumns, solved: np.ndarray, values: np.ndarray, progress: Progress
) -> Plan:
    """The plan that a solution of the MILP stands for.

    Args:
        milp: The problem.
        columns: Where its variables are in a solution.
        solved: The best solution of the search, in continuous quantities.
        values: The same in whole units.
        progress: The search's bound and limits.
    """
    problem = milp.problem
    model = milp.model
    stocks = len(problem.network.stocks)
    made = columns.table(model.make, values, len(problem.routings))
    moved = columns.table(model.move, values, len(problem.routes))
    held = columns.table(model.hold, values, stocks)
    below_floor = columns.table(model.below, values, stocks)
    short = _shortages(milp, columns, values)

    costs = {}
    for name in COSTS:
        variable_cost = float(columns.weights(milp.costs[name]) @ values)
        costs[name] = variable_cost + milp.fixed_costs.get(name, 0)
    rows = schedule(problem, made, moved, held)
    promised = _promises(problem, made, held, short)
    warnings = [
        *caveats(problem, rows, below_floor, short),
        *limit_caveats(problem, rows, made, moved, held),
        *cost_of_rounding(problem, _shortages(milp, columns, solved), short),
        *missed_floor(problem, promised["fill_rate"]),
    ]
    # What rounding takes off a minimum is no cost, and has its warning.
    is_under = columns.mask(model.under.values())
    gap = progress.gap_of(np.where(is_under, solved, values))
    is_given_up = short >= problem.demand.timely - 1e-6
    return Plan(
        problem,
        status="optimal" if gap <= progress.limits.gap else "feasible",
        gap=gap,
        costs=costs,
        promised=promised,
        rows=rows,
        load=_load(problem, made),
        warnings=warnings,
        given_up=frozenset(zip(*np.nonzero(is_given_up), strict=True)),
    )


def _shortages(milp: Milp, columns: PlanColumns, values: np.ndarray) -> np.ndarray:
    """What each class of demand has lost or late in each bucket."""
    classes = len(milp.problem.demand.stock)
    lost = columns.table(milp.model.lost, values, classes)
    late = columns.table(milp.model.late, values, classes)
    return np.asarray(lost + late)


def _promises(
    problem: Problem, made: np.ndarray, held: np.ndarray, short: np.ndarray
) -> dict[str, float]:
    """A bucket counts by its share after the warm-up."""
    demand = problem.demand
    warmup = problem.network.settings.warmup
    lengths = np.diff(problem.edges)
    measured = np.diff(problem.edges.clip(warmup)) / lengths

    overdue = 0 if warmup else demand.overdue.sum()
    ordered = demand.timely.sum(axis=0) @ measured + overdue
    not_in_time = short.clip(0, demand.timely)
    unfilled = not_in_time.sum(axis=0) @ measured + overdue
    is_finished = ~problem.network.stocks.in_progress
    finished_share = problem.routings.good_share * is_finished[problem.routings.stock]
    on_hand = np.nan
    if measured.any():
        closing = np.maximum(held, problem.upstream_stock)[is_finished].sum(axis=0)
        on_hand = np.average(closing, weights=measured * lengths)
    return {
        "fill_rate": float(1 - unfilled / ordered) if ordered else np.nan,
        "unfilled_units": float(unfilled),
        "produced_units": float(finished_share @ made @ measured),
        "on_hand": float(on_hand),
    }


def _work(problem: Problem, made: np.ndarray) -> np.ndarray:
    """The days of work on each line in each bucket."""
    routings = problem.routings
    is_made = made > 0
    batches = np.ceil(made / routings.max_batch[:, None] - 1e-6)
    batches = np.maximum(batches, is_made)
    for_units = made * routings.unit_time[:, None]
    for_batches = batches * routings.batch_time[:, None]
    for_setups = is_made * routings.setup_time[:, None]
    days = np.zeros(problem.capacity.available.shape)
    np.add.at(days, routings.line, for_units + for_batches + for_setups)
    return days


def _load(problem: Problem, made: np.ndarray) -> pd.DataFrame:
    network = problem.network
    available = problem.capacity.available
    line, bucket = np.indices(available.shape).reshape(2, -1)
    site = network.lines.site[line]
    since_start = pd.to_timedelta(problem.edges[bucket], "D").round("s")
    return pd.DataFrame(
        {
            "line": pd.Series(network.lines.line[line], dtype="str"),
            "site": pd.Series(network.sites.site[site], dtype="str"),
            "start": pd.Timestamp(network.settings.start) + since_start,
            "planned_hours": 24 * _work(problem, made).ravel(),
            "available_hours": 24 * np.where(np.isinf(available), np.nan, available).ravel(),
        }
    )
