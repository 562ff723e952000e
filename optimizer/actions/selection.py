"""Ranking and selection: spends replications only on the combinations that may still be best."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

import scenarios
from optimizer.goal import Goal

MOST_COMBINATIONS = 256
BEAM = 4
STAGES = ((0.06, 0.16), (0.3, 0.04))
"""For each screening stage, its share of the replications, and the share of the combinations that go on."""
FEWEST_KEPT = 4
_JUDGED = ["profit", "total_cost", "fill_rate", "action_cost"]
Choice = frozenset[str]


class Selection:
    """A combination is tried on a few *typical* replications, chosen to span those of the baseline, rare ones included.

    Each action alone has all the replications, so the typical ones need only show how actions interact. Each other
    replication is taken to do so as its nearest typical one does, which gives a full sample for any goal.
    """

    def __init__(
        self,
        sampler: scenarios.Sampler,
        goal: Goal,
        count: int,
        variant: Callable[[Choice], scenarios.Variant],
    ) -> None:
        self._sampler, self._goal, self._count, self._variant = sampler, goal, count, variant
        self._columns = list(dict.fromkeys([*_JUDGED, goal.kpi.name, *goal.targets]))
        self._usual = sampler.kpis([variant(Choice())], range(count))[0][self._columns]
        watched = self._usual[[goal.kpi.name, "fill_rate"]].to_numpy()
        watched = np.nan_to_num(
            (watched - watched.min(axis=0))
            / np.where(np.ptp(watched, axis=0) > 0, np.ptp(watched, axis=0), 1)
        )
        ranks = (
            self._usual[goal.kpi.name].rank(method="first", na_option="bottom").to_numpy() / count
        )
        self._places = np.column_stack([watched, ranks])
        self._order = self._spanning_order()
        self._alone: dict[str, pd.DataFrame] = {}
        self.estimates: dict[Choice, pd.DataFrame] = {}

    def _spanning_order(self) -> list[int]:
        """From the middle, each next the farthest from those before."""
        order = [int(np.abs(self._places[:, -1] - 0.5).argmin())]
        distance = np.full(self._count, np.inf)
        while len(order) < self._count:
            distance = np.minimum(
                distance, np.abs(self._places - self._places[order[-1]]).sum(axis=1)
            )
            order.append(int(distance.argmax()))
        return order

    def _estimate(self, choices: Sequence[Choice], share: float) -> list[Choice]:
        """Returns them, best first."""
        typical = self._order[: max(round(share * self._count), min(3, self._count))]
        nearest = (
            np.abs(self._places[:, None] - self._places[typical]).sum(axis=2).argmin(axis=1)
            if share < 1
            else np.argsort(typical)
        )
        for choice, kpis in zip(
            choices, self._sampler.kpis(list(map(self._variant, choices)), typical), strict=True
        ):
            added = sum((self._alone[action] for action in sorted(choice)), self._usual)
            found = added + (kpis[self._columns] - added.loc[typical]).to_numpy()[nearest]
            self.estimates[choice] = found.assign(fill_rate=found.fill_rate.clip(0, 1))
        # Of equals, the one with fewer actions.
        return sorted(
            choices,
            key=lambda choice: (*self._goal.rank(self.estimates[choice]), -len(choice)),
            reverse=True,
        )

    def _explore(
        self, actions: Sequence[str], is_allowed: Callable[[Choice], bool]
    ) -> list[Choice]:
        """All combinations if they are few; else those a step away from the best so far, until those stay the best."""
        choices = [Choice()]
        for action in actions:
            choices += [larger for choice in choices if is_allowed(larger := choice | {action})]
            if len(choices) > MOST_COMBINATIONS:
                break
        else:
            return self._estimate(choices, STAGES[0][0])
        ranked, expanded = [Choice()], set[Choice]()
        while leaders := [choice for choice in ranked[:BEAM] if choice not in expanded]:
            expanded.update(leaders)
            near = (choice ^ {action} for choice in leaders for action in actions)
            ranked = self._estimate(
                [each for each in dict.fromkeys([*ranked, *near]) if is_allowed(each)], STAGES[0][0]
            )
        return ranked

    def best(self, actions: Sequence[str], is_allowed: Callable[[Choice], bool]) -> Choice:
        actions = [action for action in actions if is_allowed(Choice({action}))]
        singles = self._sampler.kpis(
            [self._variant(Choice({action})) for action in actions], range(self._count)
        )
        self._alone = {
            action: kpis[self._columns] - self._usual
            for action, kpis in zip(actions, singles, strict=True)
        }
        ranked = self._explore(actions, is_allowed)
        total = len(ranked)
        for (_, kept), (share, _) in zip(STAGES, [*STAGES[1:], (1.0, 0.0)], strict=True):
            room = max(round(kept * total), FEWEST_KEPT)
            ranked = self._estimate(
                list(dict.fromkeys([*ranked[:room], *self._near_misses(ranked, room // 2)])), share
            )
        return ranked[0]

    def _near_misses(self, ranked: Sequence[Choice], most: int) -> list[Choice]:
        """Those better than the leader that seem to miss a target, but by the least."""
        ranks = {choice: self._goal.rank(self.estimates[choice]) for choice in ranked}
        return [
            choice
            for choice in ranked
            if ranks[choice][0] < 0 and ranks[choice][1] > ranks[ranked[0]][1]
        ][:most]

    def frontier(self, most: int) -> list[Choice]:
        """Those that no other beats on both profit and fill rate, from the most profitable on."""
        means = {choice: kpis.mean() for choice, kpis in self.estimates.items()}
        found: list[Choice] = []
        for choice in sorted(means, key=lambda each: -means[each].profit):
            if not found or means[choice].fill_rate > means[found[-1]].fill_rate + 1e-4:
                found.append(choice)
        return [
            found[place]
            for place in np.unique(np.linspace(0, len(found) - 1, most).round().astype(int))
        ]
