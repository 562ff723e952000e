"""Sets every stock's level for a fill rate at the least holding cost.

At the optimum, a last unit of money buys the same service at every stock. The simulation says how much shortage each
stock is to blame for, so one run moves all the levels towards that balance, however many there are.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Unpack

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer import evidence
from optimizer.goal import Goal
from optimizer.inventory import replacement_edits, restocked

ROUNDS = 40
FINAL_ROUNDS = 6
_TUNED = ("base_stock", "min_max", "reorder_quantity", "days_of_cover")


@dataclass(frozen=True)
class _Trial:
    shift: np.ndarray
    kpis: pd.DataFrame
    stocks: pd.DataFrame
    blame: np.ndarray


class _Levels:
    """The stocks that have a level, each of which can be shifted by some units."""

    def __init__(self, model: twin.Model) -> None:
        network, self._model = model.network, model
        stocks = network.stocks
        self.rows = stocks[
            np.isin(stocks.policy, _TUNED)
            & (stocks.demand_rate > 0)
            & ~np.isin(stocks.stock, network.later_policies.stock)
        ]
        if not len(self.rows):
            raise twin.InputError(
                f"No stock has a level to tune: an undated policy of {', '.join(_TUNED)}, and demand."
            )
        if not self.rows.holding_cost.any():
            raise twin.InputError(
                "Stock costs nothing to hold in this model. Give holding_cost, or holding_rate and values."
            )
        self.names = pd.MultiIndex.from_arrays(
            [network.sites.site[self.rows.site], network.products.product[self.rows.product]],
            names=["site", "product"],
        )
        self.top = self.rows.top_level + np.nan_to_num(self.rows.cover) * self.rows.demand_rate * (
            self.rows.policy == "days_of_cover"
        )

    def table(self, shift: np.ndarray) -> pd.DataFrame:
        changes = {}
        columns = (
            "stock",
            "policy",
            "reorder_point",
            "order_up_to",
            "safety_stock",
            "cover",
            "demand_rate",
        )
        for (_, stock, policy, point, top, safety, cover, rate), units in zip(
            self.rows.each(*columns), shift.tolist(), strict=True
        ):
            changes[stock] = {
                "base_stock": {"order_up_to": max(top + units, 0.0)},
                "min_max": {"reorder_point": point + units, "order_up_to": max(top + units, 0.0)},
                "reorder_quantity": {"reorder_point": point + units},
                # Cover follows the seasons, so it takes the change before a fixed safety stock does.
                "days_of_cover": {
                    "cover": max(cover + units / rate, 0.0),
                    "safety_stock": max(safety + min(cover * rate + units, 0), 0.0),
                },
            }[policy]
        return restocked(self._model, changes)

    def variant(self, name: str, shift: np.ndarray) -> scenarios.Variant:
        return scenarios.Variant.edited(
            name, *replacement_edits(self._model, "inventory", self.table(shift))
        )


def _final_replications(count: int) -> range:
    """Five times a round's, and after all of theirs."""
    return range((ROUNDS + 1) * 5 * count, (ROUNDS + 2) * 5 * count)


class _Balancer:
    def __init__(self, sampler: scenarios.Sampler, levels: _Levels, goal: Goal) -> None:
        self._sampler, self._levels, self._goal = sampler, levels, goal
        self._leader: tuple[tuple[float, float], np.ndarray] = (
            (-np.inf, -np.inf),
            np.zeros(len(levels.rows)),
        )
        self.history: list[dict[str, float]] = []

    def _try(self, shift: np.ndarray, numbers: range) -> _Trial:
        variant, names = (
            self._levels.variant(f"round {len(self.history)}", shift),
            self._levels.names,
        )
        kpis, stocks, causes = (
            self._sampler.table(name, variant, numbers) for name in ("kpis", "stocks", "shortages")
        )
        self._sampler.forget(variant)
        self._leader = max(self._leader, (self._goal.rank(kpis), shift), key=itemgetter(0))
        by_stock = stocks.groupby(["site", "product"], observed=True).agg(
            on_hand=("on_hand", "mean"), spread=("closing_on_hand", "std")
        )
        blame = causes.groupby(["site", "product"], observed=True).units.sum() / len(numbers)
        self.history.append(
            {
                "round": len(self.history),
                "fill_rate": kpis.fill_rate.mean(),
                "holding_cost": kpis.holding_cost.mean(),
            }
        )
        return _Trial(
            shift, kpis, by_stock.reindex(names), blame.reindex(names, fill_value=0).to_numpy()
        )

    def _settled(self, shift: np.ndarray) -> np.ndarray:
        """Whole units where demand is counted in many, and never below a top level of 0."""
        step = np.where(self._levels.rows.demand_rate >= 1, 1, 0.01)
        return np.asarray(np.maximum(np.round(shift / step) * step, -self._levels.top))

    def run(self, count: int) -> np.ndarray:
        rows, target = self._levels.rows, self._goal.targets["fill_rate"]
        trial = self._try(np.zeros(len(rows)), range(count))
        # How many units it takes to change a stock's shortage by a good part.
        scale = np.fmax(trial.stocks.spread.to_numpy(), 0.5 * rows.demand_rate)
        cost = (
            np.maximum(rows.holding_cost, 1e-3 * rows.holding_cost[rows.holding_cost > 0].min())
            * scale
        )
        shift, pace, direction, settled = (
            trial.shift,
            np.full(len(rows), 0.3),
            np.zeros(len(rows)),
            [],
        )
        for number in range(1, ROUNDS + 1):
            allowed = max((1 - target) * trial.kpis.ordered_units.mean(), 1e-9)
            # Holding one unit more costs only while there is stock.
            weight = cost * (trial.stocks.on_hand.to_numpy() / scale).clip(0.05, 1)
            fair = allowed * weight / weight.sum()
            pull = np.log((trial.blame + 0.3 * fair) / (1.3 * fair)).clip(-1.5, 1.5)
            pull += np.clip(np.log(max(trial.blame.sum(), 1e-9) / allowed), -1, 1)
            pace = (pace * np.where(pull * direction < 0, 0.7, 1.1)).clip(0.03, 0.6)
            shift, direction = np.maximum(shift + pace * scale * pull, -self._levels.top), pull
            trial = self._try(self._settled(shift), range(number * count, (number + 1) * count))
            settled.append(shift)
        numbers = _final_replications(count)
        movable = scale * (trial.stocks.on_hand.to_numpy() > 0)
        balanced = self._on_target(np.mean(settled[-ROUNDS // 4 :], axis=0), movable, numbers)
        # More stock can harm service, as on a full line, so the end of the search may not be its best.
        rivals = balanced, self._leader[1], np.zeros(len(rows))
        return max(rivals, key=lambda each: self._goal.rank(self._try(each, numbers).kpis))

    def _on_target(self, shift: np.ndarray, scale: np.ndarray, numbers: range) -> np.ndarray:
        """Moves all the levels together until the target is just met."""
        tried, move = dict[float, float](), 0.0
        for _ in range(FINAL_ROUNDS):
            tried[move] = room = self._goal.room(
                self._try(self._settled(shift + move * scale), numbers).kpis
            )["fill_rate"]
            short = max((each for each in tried if tried[each] < 0), default=None)
            ample = min((each for each in tried if tried[each] >= 0), default=None)
            if short is None or ample is None:
                move += (0.05 if room < 0 else -0.05) * 2 ** len(tried)
            else:
                move = short + (ample - short) * float(
                    np.clip(1.05 * tried[short] / (tried[short] - tried[ample]), 0.1, 0.9)
                )
        meeting = [each for each, room in tried.items() if room >= 0]
        return self._settled(
            shift + (min(meeting) if meeting else max(tried, key=tried.__getitem__)) * scale
        )


def tune_stock(
    model: twin.Model,
    fill_rate: float | str | None = None,
    replications: int = 100,
    **options: Unpack[scenarios.Options],
) -> scenarios.Results:
    """Moves every stock's level, to meet a fill rate at the least holding cost. By default that is the present one.

    The findings are the new `inventory` table, its `levels`, the `gains` in fresh `replications`, and the `search`.
    """
    levels, count = _Levels(model), max(replications // 5, 4)
    study = {
        "kind": "tune stock",
        "fill_rate": fill_rate and str(fill_rate),
        "replications": int(replications),
    }
    with evidence.open_batch(model, study, **options) as batch:
        planned = count * (ROUNDS + 21 + 5 * FINAL_ROUNDS)
        with scenarios.Sampler(model, planned, ["stocks", "shortages"], **options) as sampler:
            if fill_rate is None:
                numbers = _final_replications(count)
                fill_rate = sampler.kpis([batch.baseline], numbers)[0].fill_rate.mean()
            goal = Goal.of(model, "holding_cost", {"fill_rate": fill_rate})
            balancer = _Balancer(sampler, levels, goal)
            shift = balancer.run(count)
        results = batch.simulate([batch.baseline, levels.variant("tuned", shift)], replications)
        gains = evidence.gains(results, "tuned", ["holding_cost", "fill_rate", "on_hand"])
        batch.warnings += evidence.unmet(gains, goal.targets)
        moved = levels.names.to_frame(index=False).assign(
            before=levels.top, after=levels.top + shift
        )
        moved = moved.iloc[
            np.argsort(-np.abs(shift * levels.rows.holding_cost), kind="stable")
        ].reset_index(drop=True)
        return batch.finish(
            inventory=levels.table(shift),
            levels=moved,
            gains=gains,
            search=pd.DataFrame(balancer.history),
        )
