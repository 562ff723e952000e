"""Learns whom to treat on half of the rows, and judges that rule on the other half."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.causality.estimates import mean_of
from analytics.frames import is_date
from analytics.neural.coding import Coding, as_numbers
from analytics.neural.training import folds

GOALS = {"most": 1, "least": -1}


def value_of(scores: np.ndarray, decisions: Any) -> np.ndarray:
    return np.asarray(scores[:, 0] + decisions * (scores[:, 1] - scores[:, 0]))


@dataclass(frozen=True)
class Policy:
    """`gains` are over three other policies, net of cost, on rows that the rule wasn't learnt from."""

    rule: str
    gains: pd.DataFrame
    treats: pd.Series = field(repr=False)

    @property
    def headline(self) -> str:
        return f"Treat {self.rule}: {self.treats.mean():.0%} of the rows."


def _features(cases: Cases) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """In their own units, with each one's column and label."""
    parts, names = [np.zeros((len(cases.y), 0))], []
    for name in cases.covariates:
        coding = Coding.of(cases.rows, name)
        parts.append(
            coding(cases.rows)
            if coding.levels
            else as_numbers(cases.rows, name, coding.is_date)[:, None]
        )
        names += [(name, level) for level in coding.levels or [""]]
    return np.hstack(parts), names


def _branches(
    tree: Any, node: int, cases: Cases, names: list[tuple[str, str]]
) -> Iterator[list[str]]:
    """The conditions on each way to a leaf where treating pays. Leaves that agree are joined."""
    if tree.children_left[node] < 0:
        yield from [[]] * bool(tree.value[node].item() > 0)
        return
    (name, level), cut = names[tree.feature[node]], tree.threshold[node]
    column = cases.rows[name]
    edge = (
        f"{pd.Timestamp(cut, unit='D'):%Y-%m-%d}"
        if is_date(column) and np.isfinite(cut)
        else f"{cut:.5g}"
    )
    sides = (
        [f"{name} ≠ {level}", f"{name} = {level}"]
        if level
        else [f"{name} ≤ {edge}", f"{name} > {edge}"]
    )
    if not level and column.isna().any():
        blank = int(not tree.missing_go_to_left[node])
        sides = sides if np.isfinite(cut) else [f"{name} isn't blank", ""]
        sides[blank] = f"({sides[blank]} or blank)" if sides[blank] else f"{name} is blank"
    below = [
        list(_branches(tree, each[node], cases, names))
        for each in (tree.children_left, tree.children_right)
    ]
    if below == [[[]], [[]]]:
        yield []
    else:
        for side, found in zip(sides, below, strict=True):
            # Of two limits on one side of a column, the later is the tighter.
            same = side.rpartition(" ")[0] if side.startswith((f"{name} ≤", f"{name} >")) else "\0"
            yield from (
                [side] * (not any(each.startswith(same) for each in rest)) + rest for rest in found
            )


def learn_policy(cases: Cases, scores: np.ndarray, goal: str, cost: float, seed: int) -> Policy:
    from sklearn.tree import DecisionTreeRegressor

    if goal not in GOALS or not np.isfinite(cost) or not cases.covariates:
        raise twin.InputError(
            "A policy needs covariates, a cost that is a number, and the goal most or least."
        )
    merits, (x, names) = GOALS[goal] * scores - [0, cost], _features(cases)
    is_held = folds(cases.clusters, 2, np.random.default_rng(abs(seed)), cases.is_treated) == 1
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=0.1, random_state=0)
    treats = tree.fit(x[~is_held], merits[~is_held] @ [-1, 1]).predict(x) > 0
    branches = [" and ".join(each) for each in _branches(tree.tree_, 0, cases, names)]
    rule = "none" if not branches else "all" if treats.all() else f"where {'; or '.join(branches)}"
    own, clusters = value_of(merits, treats), cases.clusters[is_held]
    others = {"treating none": merits[:, 0], "treating all": merits[:, 1]}
    others["what was done"] = GOALS[goal] * cases.y - cost * cases.is_treated
    gains = [
        {"over": name} | mean_of((own - each)[is_held], clusters)._asdict()
        for name, each in others.items()
    ]
    return Policy(rule, pd.DataFrame(gains), pd.Series(treats, cases.rows.index))
