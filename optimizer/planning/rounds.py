"""One round of the closed loop: a plan, how it fared, and what the next should allow for."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import scenarios
from optimizer.planning.allowances import Allowances
from optimizer.planning.plans import Plan

LEAST_EFFICIENCY = 0.8
LINE_BLAME = 0.05
"""A line that causes more than this share of the shortage gets less capacity."""
LANE_BLAME = 0.002
"""A product gets longer lead times if supply leaves more than this share of its demand short."""
_LINE_CAUSES = ("line_capacity", "changeover", "breakdown", "crew")
_LANE_CAUSES = ("supplier", "transport", "throughput")


class Boldness(NamedTuple):
    """How much a revision adds: for `timing` safety time and delay, and for `drift` buffer."""

    timing: float
    drift: float


class SimulatedPlan:
    """A plan, and its simulation.

    Attributes:
        plan: The plan.
        variant: The model that executes it.
    """

    def __init__(
        self, number: int, plan: Plan, sampler: scenarios.Sampler, replications: int
    ) -> None:
        self.plan = plan
        self.variant = scenarios.Variant.edited(f"round {number}", *plan.edits)
        self._number = number
        self._problem = plan.problem
        numbers = range(replications)
        self._kpis = kpis = sampler.table("kpis", self.variant, numbers)
        self._lines = sampler.table("lines", self.variant, numbers)
        shortages = sampler.table("shortages", self.variant, numbers)
        self._shortages = shortages.assign(units=shortages.units / replications)
        unfilled = kpis.ordered_units * (1 - kpis.fill_rate)
        self._unfilled = float(unfilled.mean())

    @property
    def breaks_its_promise(self) -> bool:
        """Whether more went unfilled than the plan foresaw."""
        return self._unfilled > self.plan.promised["unfilled_units"] * 1.001 + 1e-6

    def summary(self) -> dict[str, float]:
        """Its row of the table `rounds`."""
        promised = self.plan.promised
        means = self._kpis.mean()
        return {
            "round": self._number,
            "cost": self.plan.cost,
            "gap": self.plan.gap,
            "promised_fill_rate": promised["fill_rate"],
            "simulated_fill_rate": means.fill_rate,
            "promised_unfilled_units": promised["unfilled_units"],
            "simulated_unfilled_units": self._unfilled,
            "promised_produced_units": promised["produced_units"],
            "simulated_produced_units": means.produced_units,
            "simulated_total_cost": means.total_cost,
            "simulated_profit": means.profit,
        }

    def beats(self, other: "SimulatedPlan") -> bool:
        """On a floor for service, if either misses it; then on profit."""
        return self._rank() > other._rank()

    def _rank(self) -> tuple[float, float]:
        floor = self._problem.fill_rate or 0
        fill_rate = float(np.nan_to_num(self._kpis.fill_rate.mean()))
        return min(fill_rate - floor, 0), float(self._kpis.profit.mean())

    def revised_allowances(self, boldness: Boldness) -> Allowances:
        """The plan's own, with more wherever its simulation ran short."""
        problem = self._problem
        network = problem.network
        before = problem.allowances
        # A tail thins out: a tenth of the shortage calls for a third of the stock.
        need = np.sqrt(self._shares_short(self._shortages))
        safety_time = need * boldness.timing * 2 * problem.bucket
        buffer = need * boldness.drift * 3 * np.sqrt(network.settings.horizon)
        usual_delay = np.maximum(0.25 * network.routes.mean_lead_time, 0.5)
        delay = np.where(self._is_route_blamed(), boldness.timing * usual_delay, 0)
        return Allowances(
            safety_time=before.safety_time + safety_time,
            buffer=before.buffer + buffer,
            efficiency=np.where(self._is_line_blamed(), self._efficiency(), before.efficiency),
            delay=before.delay + delay,
            outage=before.outage,
        )

    def _caused_by(self, causes: tuple[str, ...]) -> pd.DataFrame:
        return self._shortages[self._shortages.cause.isin(causes)]

    def _is_route_blamed(self) -> np.ndarray:
        routes = self._problem.network.routes
        shares_short = self._shares_short(self._caused_by(_LANE_CAUSES))
        is_stock_late = self._problem.planned & (shares_short > LANE_BLAME)
        return np.isin(routes.buyer, np.flatnonzero(is_stock_late))

    def _is_line_blamed(self) -> np.ndarray:
        lines = self._problem.network.lines.line
        units = _units_by("line", lines, self._caused_by(_LINE_CAUSES))
        return np.asarray(units > LINE_BLAME * self._shortages.units.sum())

    def _shares_short(self, shortages: pd.DataFrame) -> np.ndarray:
        """For each stock, the share of its product's demand that went unfilled unforeseen."""
        network = self._problem.network
        foreseen = self.plan.promised["unfilled_units"] / max(self._unfilled, 1e-9)
        unforeseen = 1 - min(foreseen, 1)
        units = _units_by("product", network.products.product, shortages)
        shares = unforeseen * units / np.maximum(self._product_demand(), 1e-9)
        return np.asarray(shares[network.stocks.product].clip(0, 1))

    def _product_demand(self) -> np.ndarray:
        """That of its customers or of its busiest stock, whichever is more."""
        problem = self._problem
        product = problem.network.stocks.product
        count = len(problem.network.products)
        at_busiest = np.zeros(count)
        np.maximum.at(at_busiest, product, problem.gross.sum(axis=1))
        demand = problem.demand
        by_class = demand.units.sum(axis=1)
        of_customers = np.bincount(product[demand.stock], by_class, count)
        return np.asarray(np.maximum(at_busiest, of_customers))

    def _efficiency(self) -> np.ndarray:
        """For each line, the hours that the plan gave its work ÷ the hours that it took."""
        taken = self._hours_taken()
        is_used = taken > 0
        ratio = np.ones(len(taken))
        ratio[is_used] = self._hours_given()[is_used] / taken[is_used]
        return ratio.clip(LEAST_EFFICIENCY, 1)

    def _hours_taken(self) -> np.ndarray:
        lines = self._lines
        busy = lines.running_hours + lines.setup_hours + lines.down_hours
        by_replication = busy.to_numpy().reshape(len(self._kpis), -1)
        return np.asarray(by_replication.mean(axis=0))

    def _hours_given(self) -> np.ndarray:
        """After the warm-up, with the time for breakdowns but without the allowance."""
        problem = self._problem
        planned = self.plan.load.planned_hours.to_numpy()
        by_bucket = planned.reshape(-1, problem.buckets)
        is_measured = problem.edges[1:] > problem.network.settings.warmup
        work = by_bucket[:, is_measured].sum(axis=1)
        return np.asarray(work / problem.capacity.pace * problem.allowances.efficiency)


def _units_by(column: str, names: np.ndarray, shortages: pd.DataFrame) -> np.ndarray:
    """The units short for each of the names in that column."""
    units = shortages.groupby(column, observed=True).units.sum()
    return np.asarray(units.reindex(names, fill_value=0))
