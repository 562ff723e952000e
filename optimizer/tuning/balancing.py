"""Moves every stock's level towards a fill rate at the least holding cost.

At the optimum, a last unit of money buys the same service at every stock. The simulation says how
much shortage each stock is to blame for, so one run moves all the levels towards that balance,
however many there are.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import scenarios
from optimizer.goal import Rank, SearchGoal
from optimizer.tuning.levels import StockLevels

ROUNDS = 40
AVERAGED_ROUNDS = 10
"""The last so many are averaged, to even out their noise."""
FINAL_ROUNDS = 6
"""Those that move all the levels together, onto the target."""
FINAL_SAMPLE = 5
"""A final round has so many times the replications of another."""

# A step is a share of its stock's scale. It shrinks when it turns round, and otherwise grows.
FIRST_STEP = 0.3
SHORTEST_STEP = 0.03
LONGEST_STEP = 0.6
SHRINK = 0.7
GROW = 1.1


def final_replications(count: int) -> range:
    """The numbers of the final rounds' replications, if each other round has `count`."""
    size = FINAL_SAMPLE * count
    first = (ROUNDS + 1) * size
    return range(first, first + size)


def effort(count: int) -> int:
    """About so many replications will the balancing take, if a round has `count`."""
    # Besides the rounds: the start, the present fill rate, and three finalists.
    return count * (ROUNDS + 1 + FINAL_SAMPLE * (FINAL_ROUNDS + 4))


@dataclass(frozen=True)
class _StockTrial:
    """What some levels gave. The arrays are by stock."""

    kpis: pd.DataFrame
    on_hand: np.ndarray
    deviation: np.ndarray
    """The standard deviation of the closing stock."""
    blame: np.ndarray
    """The units short in a replication that the stock was the cause of."""


class Balancer:
    """One search for the levels. A *shift* is the units to add to each.

    Attributes:
        history: The fill rate and holding cost of each round.
    """

    def __init__(self, sampler: scenarios.Sampler, levels: StockLevels, goal: SearchGoal) -> None:
        self._sampler = sampler
        self._levels = levels
        self._goal = goal
        self._no_shift = np.zeros(len(levels.top))
        self._best_rank = Rank(-np.inf, -np.inf, -np.inf)
        self._best_shift = self._no_shift
        self.history: list[dict[str, float]] = []

    def run(self, count: int) -> np.ndarray:
        """The best shift found, with so many replications a round."""
        first = self._simulate(self._no_shift, range(count))
        # The units that it takes to change a stock's shortage by a good part.
        scale = np.fmax(first.deviation, 0.5 * self._levels.demand_rate)
        shift, last = self._balance(first, scale, count)

        numbers = final_replications(count)
        is_held = last.on_hand > 0
        on_target = self._onto_target(shift, scale * is_held, numbers)
        # More stock can harm service, as on a full line, so the search's end may not be its best.
        finalists = on_target, self._best_shift, self._no_shift
        return max(finalists, key=lambda each: self._rank(each, numbers))

    def _balance(
        self, trial: _StockTrial, scale: np.ndarray, count: int
    ) -> tuple[np.ndarray, _StockTrial]:
        """The shift that the rounds settle on, and the last round's trial."""
        levels = self._levels
        shift = self._no_shift
        step = np.full(len(shift), FIRST_STEP)
        last_pull = np.zeros(len(shift))
        shifts = []
        for number in range(1, ROUNDS + 1):
            pull = self._pull(trial, scale)
            has_turned = pull * last_pull < 0
            step = step * np.where(has_turned, SHRINK, GROW)
            step = step.clip(SHORTEST_STEP, LONGEST_STEP)
            shift = np.maximum(shift + step * scale * pull, -levels.top)
            shifts.append(shift)
            last_pull = pull

            fresh = range(number * count, (number + 1) * count)
            trial = self._simulate(levels.rounded(shift), fresh)
        return np.mean(shifts[-AVERAGED_ROUNDS:], axis=0), trial

    def _pull(self, trial: _StockTrial, scale: np.ndarray) -> np.ndarray:
        """Above 0 for a stock that causes more than its share of the shortage that is allowed."""
        unfilled_share = 1 - self._goal.targets["fill_rate"]
        allowed = max(unfilled_share * trial.kpis.ordered_units.mean(), 1e-9)

        # A stock that is dear to raise may cause more. It costs only while there is some on hand.
        time_in_stock = (trial.on_hand / scale).clip(0.05, 1)
        cost = self._levels.holding_cost * scale * time_in_stock
        fair = allowed * cost / cost.sum()
        # Some of the fair share goes on both sides, so that no blame at all is a finite pull.
        own = np.log((trial.blame + 0.3 * fair) / (1.3 * fair))
        common = np.log(max(trial.blame.sum(), 1e-9) / allowed)
        return np.asarray(own.clip(-1.5, 1.5) + np.clip(common, -1, 1))

    def _onto_target(self, shift: np.ndarray, scale: np.ndarray, numbers: range) -> np.ndarray:
        """Moves all the levels together, by a multiple of `scale`, until the target is just met."""
        slacks: dict[float, float] = {}
        move = 0.0
        for _ in range(FINAL_ROUNDS):
            moved = self._levels.rounded(shift + move * scale)
            trial = self._simulate(moved, numbers)
            slacks[move] = self._goal.slacks(trial.kpis)["fill_rate"]
            move = _next_move(slacks, move)
        enough = [move for move, slack in slacks.items() if slack >= 0]
        best = min(enough) if enough else max(slacks, key=slacks.__getitem__)
        return self._levels.rounded(shift + best * scale)

    def _rank(self, shift: np.ndarray, numbers: range) -> Rank:
        return self._goal.rank(self._simulate(shift, numbers).kpis)

    def _simulate(self, shift: np.ndarray, numbers: range) -> _StockTrial:
        variant = self._levels.variant(f"round {len(self.history)}", shift)
        kpis = self._sampler.table("kpis", variant, numbers)
        stocks = self._sampler.table("stocks", variant, numbers)
        shortages = self._sampler.table("shortages", variant, numbers)
        self._sampler.forget(variant)
        self._record(shift, kpis)

        names = self._levels.names
        by_stock = stocks.groupby(["site", "product"], observed=True)
        short = shortages.groupby(["site", "product"], observed=True).units.sum()
        return _StockTrial(
            kpis,
            on_hand=by_stock.on_hand.mean().reindex(names).to_numpy(),
            deviation=by_stock.closing_on_hand.std().reindex(names).to_numpy(),
            blame=short.reindex(names, fill_value=0).to_numpy() / len(numbers),
        )

    def _record(self, shift: np.ndarray, kpis: pd.DataFrame) -> None:
        rank = self._goal.rank(kpis)
        if rank > self._best_rank:
            self._best_rank = rank
            self._best_shift = shift
        row = {
            "round": len(self.history),
            "fill_rate": kpis.fill_rate.mean(),
            "holding_cost": kpis.holding_cost.mean(),
        }
        self.history.append(row)


def _next_move(slacks: dict[float, float], last: float) -> float:
    """Doubles its stride until the target lies between two moves, and then interpolates."""
    too_small = [move for move, slack in slacks.items() if slack < 0]
    enough = [move for move, slack in slacks.items() if slack >= 0]
    if not (too_small and enough):
        stride: float = 0.05 * 2 ** len(slacks)
        return last + stride if too_small else last - stride
    low = max(too_small)
    high = min(enough)
    # It aims a little past the target, since only a move that meets it is of use.
    share = 1.05 * slacks[low] / (slacks[low] - slacks[high])
    return low + (high - low) * float(np.clip(share, 0.1, 0.9))
