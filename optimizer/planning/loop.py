"""Plans, simulates the plan, learns from where it broke, and plans again."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.planning.plans import Plan, pose, solve
from optimizer.planning.problem import Allowances, Problem
from optimizer.planning.search import Limits

TRIES = ((0.25, 0.6), (0.05, 0.2), (0.4, 0.05))
"""How boldly to add safety time and buffer: at first, and after each round that brings no gain."""
LEAST_EFFICIENCY = 0.8
_LINE_CAUSES = ("line_capacity", "changeover", "breakdown", "crew")
_LANE_CAUSES = ("supplier", "transport", "throughput")


class _Round:
    """A plan, and how it fared."""

    def __init__(self, number: int, plan: Plan, sampler: scenarios.Sampler, count: int) -> None:
        self.number, self.plan, self.variant = (
            number,
            plan,
            scenarios.Variant.edited(f"round {number}", *plan.edits),
        )
        self.kpis, self._causes, self._lines = (
            sampler.table(name, self.variant, range(count))
            for name in ("kpis", "shortages", "lines")
        )
        self._causes = self._causes.assign(units=self._causes.units / count)
        self.unfilled = float((self.kpis.ordered_units * (1 - self.kpis.fill_rate)).mean())

    def row(self) -> dict[str, Any]:
        plan, means = self.plan, self.kpis.mean()
        simulated = {
            "fill_rate": means.fill_rate,
            "unfilled_units": self.unfilled,
            "produced_units": means.produced_units,
        }
        figures = {
            f"{side}_{name}": values[name]
            for name in simulated
            for side, values in (("promised", plan.promised), ("simulated", simulated))
        }
        return {
            "round": self.number,
            "cost": plan.cost,
            "gap": plan.gap,
            **figures,
            "simulated_total_cost": means.total_cost,
            "simulated_profit": means.profit,
        }

    def beats(self, other: "_Round") -> bool:
        """On a floor for service, if one is missed; then on profit."""
        floor = self.plan.problem.fill_rate or 0
        own, others = (
            min(np.nan_to_num(each.kpis.fill_rate.mean()) - floor, 0) for each in (self, other)
        )
        if own != others:
            return bool(own > others)
        return bool(self.kpis.profit.mean() > other.kpis.profit.mean())

    def _shares_short(self, causes: pd.DataFrame) -> np.ndarray:
        """For each stock, the share of its product's demand that went unfilled, beyond what the plan foresaw."""
        problem, network = self.plan.problem, self.plan.problem.network
        units = (
            causes.groupby("product", observed=True)
            .units.sum()
            .reindex(network.products.product, fill_value=0)
            .to_numpy()
        )
        surprise = 1 - min(self.plan.promised["unfilled_units"] / max(self.unfilled, 1e-9), 1)
        # A product's demand is counted where most of it passes.
        demand = np.zeros(len(network.products))
        np.maximum.at(demand, network.stocks.product, problem.gross.sum(axis=1))
        np.maximum(
            demand,
            np.bincount(
                network.stocks.product[problem.demand.stock],
                problem.demand.units.sum(axis=1),
                len(demand),
            ),
            out=demand,
        )
        return np.asarray(
            (surprise * units / np.maximum(demand, 1e-9))[network.stocks.product].clip(0, 1)
        )

    def _efficiency(self) -> np.ndarray:
        """The hours that the plan gave a line's work ÷ the hours that it took."""
        problem, lines = self.plan.problem, self._lines
        taken = (
            (lines.running_hours + lines.setup_hours + lines.down_hours)
            .to_numpy()
            .reshape(len(self.kpis), -1)
            .mean(axis=0)
        )
        load = self.plan.load.planned_hours.to_numpy().reshape(len(taken), problem.buckets)
        given = (
            load[:, problem.edges[1:] > problem.network.settings.warmup].sum(axis=1)
            / problem.pace
            * problem.allowances.efficiency
        )
        return np.asarray(
            np.divide(given, taken, out=np.ones(len(taken)), where=taken > 0).clip(
                LEAST_EFFICIENCY, 1
            )
        )

    def lessons(self, for_timing: float, for_drift: float) -> Allowances:
        problem, causes = self.plan.problem, self._causes
        before, network = problem.allowances, problem.network
        # The root reflects how a tail thins out: a tenth of the shortage calls for a third of the stock.
        need = np.sqrt(self._shares_short(causes))
        late = self._shares_short(causes[causes.cause.isin(_LANE_CAUSES)])
        delayed = (
            np.append(late * problem.planned, np.zeros(len(network.demand)))[network.routes.buyer]
            > 0.002
        )
        blamed = causes[causes.cause.isin(_LINE_CAUSES)].groupby("line", observed=True).units.sum()
        is_blamed = (
            blamed.reindex(network.lines.line, fill_value=0).to_numpy() > 0.05 * causes.units.sum()
        )
        return replace(
            before,
            safety_time=before.safety_time + need * for_timing * 2 * problem.bucket,
            buffer=before.buffer + need * for_drift * 3 * np.sqrt(network.settings.horizon),
            efficiency=np.where(is_blamed, self._efficiency(), before.efficiency),
            delay=before.delay
            + delayed * for_timing * np.maximum(0.25 * network.routes.mean_lead_time, 0.5),
        )


def _improve(
    problem: Problem, limits: Limits, rounds: int, sampler: scenarios.Sampler, count: int
) -> tuple[list[_Round], _Round]:
    history = [best := _Round(1, solve(problem, limits), sampler, count)]
    failures = 0
    while (
        len(history) < rounds
        and failures < len(TRIES)
        and best.unfilled > best.plan.promised["unfilled_units"] * 1.001 + 1e-6
    ):
        allowances = best.lessons(*TRIES[failures])
        try:
            plan = solve(replace(problem, allowances=allowances), limits)
        except twin.InputError:
            failures += 1
            continue
        history.append(latest := _Round(len(history) + 1, plan, sampler, count))
        best, failures = (latest, 0) if latest.beats(best) else (best, failures + 1)
    return history, best


def closed_loop(
    model: twin.Model,
    bucket: float | str,
    time_limit: float = 30,
    rounds: int = 6,
    replications: int = 100,
    *,
    gap: float = 0.001,
    fill_rate: float | str | None = None,
    safety_time: float | str = 0,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Plans up to so many `rounds`, each within `time_limit`, and keeps the plan with the best simulated profit.

    The findings are `plan`, `inventory`, `load` and `outcome`; the `rounds`, promised against simulated; and the
    `gains` over the first plan, in fresh `replications`; `gains_over_model` is over the model as it stands.
    """
    problem, limits = pose(model, bucket, fill_rate, safety_time), Limits.checked(time_limit, gap)
    if rounds < 1:
        raise twin.InputError(f"rounds is {rounds}. Give 1 or more.")
    study = {
        "kind": "plan",
        "bucket": problem.bucket,
        "fill_rate": problem.fill_rate,
        "safety_time": model.duration(safety_time),
    }
    study |= {
        "time_limit": time_limit,
        "gap": gap,
        "rounds": rounds,
        "replications": int(replications),
    }
    count = max(replications // 2, min(replications, 8))
    with evidence.open_batch(model, study, **options) as batch:
        # A search against the clock may not find the same plans again, so it can't complete an earlier one's results.
        if batch.holds_some and (out := options.get("out")):
            with suppress(twin.InputError):
                return scenarios.Results.open(out)
            raise twin.InputError(
                f"{out} holds an unfinished check of other plans. Name a new folder."
            )
        with scenarios.Sampler(model, rounds * count, ["shortages", "lines"], **options) as sampler:
            history, best = _improve(problem, limits, rounds, sampler, count)
        first, last = (
            replace(each.variant, name=name)
            for each, name in ((history[0], "first plan"), (best, "best plan"))
        )
        runs_unplanned = (
            len(model.network.plan)
            or (model.network.stocks.policy[problem.planned] != "plan").all()
        )
        results = batch.simulate(
            [first, last, *[batch.baseline] * bool(runs_unplanned)], replications
        )
        gains = evidence.gains(results, last.name)
        batch.warnings += best.plan.warnings + evidence.unmet(
            gains, {} if problem.fill_rate is None else {"fill_rate": problem.fill_rate}
        )
        table = pd.DataFrame([each.row() | {"chosen": each is best} for each in history])
        findings = best.plan.findings() | {"rounds": table, "gains": gains}
        if runs_unplanned:
            findings["gains_over_model"] = evidence.gains(
                results.only(batch.baseline.name, last.name), last.name
            )
        return batch.finish(**findings)
