"""Learns whom to treat on half of the rows, and judges that rule on the other half.

The rule is a regression tree of depth two, fitted to each row's doubly robust gain from treatment.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.causality.estimates import estimates_table, mean_of, treated_less_untreated
from analytics.frames import is_date
from analytics.neural.coding import Coding, as_numbers
from analytics.neural.training import folds

GOALS = {"most": 1, "least": -1}
Conditions = list[str]
"""Those on the way to one leaf. An empty list holds for every row."""


def value_of(scores: np.ndarray, decisions: np.ndarray) -> np.ndarray:
    """By row, its score under the `decisions`, which are chances of treatment."""
    untreated, treated = scores.T
    return np.asarray(untreated + decisions * (treated - untreated))


@dataclass(frozen=True)
class Policy:
    """A rule for whom to treat, from `Effects.policy`.

    Attributes:
        rule: In words: `none`, `all`, or such as `where risk > 0.2 and mode = sea`.
        gains: What it gains for each row `over` treating none, treating all and what was done,
            net of cost, with intervals. They come from rows that it wasn't learnt from.
        treats: By row, whether the rule treats it.
    """

    rule: str
    gains: pd.DataFrame
    treats: pd.Series = field(repr=False)

    @property
    def headline(self) -> str:
        """The rule, and the share of rows that it treats."""
        return f"Treat {self.rule}: {self.treats.mean():.0%} of the rows."


def learn_policy(cases: Cases, scores: np.ndarray, goal: str, cost: float, seed: int) -> Policy:
    """As `Effects.policy`, from the doubly robust `scores` by row and arm."""
    from sklearn.tree import DecisionTreeRegressor

    if goal not in GOALS or not np.isfinite(cost) or not cases.covariates:
        raise twin.InputError(
            "A policy needs covariates, a cost that is a number, and the goal most or least."
        )
    sign = GOALS[goal]
    rewards = sign * scores - [0, cost]
    x, inputs = _tree_inputs(cases)
    random = np.random.default_rng(abs(seed))
    is_held_out = folds(cases.clusters, 2, random, cases.is_treated) == 1
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=0.1, random_state=0)
    tree.fit(x[~is_held_out], treated_less_untreated(rewards[~is_held_out]))
    treats = tree.predict(x) > 0

    own_rewards = value_of(rewards, treats)
    alternatives = {
        "treating none": rewards[:, 0],
        "treating all": rewards[:, 1],
        "what was done": sign * cases.y - cost * cases.is_treated,
    }
    clusters = cases.clusters[is_held_out]
    gains = {}
    for name, other_rewards in alternatives.items():
        differences = own_rewards - other_rewards
        gains[name] = mean_of(differences[is_held_out], clusters)
    return Policy(
        rule=_in_words(_paying_leaves(tree.tree_, 0, inputs), treats),
        gains=estimates_table(gains, "over"),
        treats=pd.Series(treats, cases.rows.index),
    )


class _TreeInput(NamedTuple):
    """A covariate's `column`; for text, the one `level` that the input flags."""

    column: pd.Series
    level: str = ""


def _tree_inputs(cases: Cases) -> tuple[np.ndarray, list[_TreeInput]]:
    """By row and input, in their own units; and what each input is."""
    rows = cases.rows
    parts = [np.zeros((len(rows), 0))]
    inputs = []
    for name in cases.covariates:
        coding = Coding.of(rows, name)
        if coding.levels:
            parts.append(coding(rows))
            inputs += [_TreeInput(rows[name], level) for level in coding.levels]
        else:
            parts.append(as_numbers(rows, name, coding.is_date)[:, None])
            inputs.append(_TreeInput(rows[name]))
    return np.hstack(parts), inputs


def _in_words(leaves: list[Conditions], treats: np.ndarray) -> str:
    if not leaves:
        return "none"
    if treats.all():
        return "all"
    return "where " + "; or ".join(" and ".join(conditions) for conditions in leaves)


def _paying_leaves(tree: Any, node: int, inputs: list[_TreeInput]) -> list[Conditions]:
    """The ways from a `node` to each leaf where treating pays. Leaves that agree are joined."""
    everyone: list[Conditions] = [[]]
    is_leaf = tree.children_left[node] < 0
    if is_leaf:
        return everyone if tree.value[node].item() > 0 else []
    left = _paying_leaves(tree, tree.children_left[node], inputs)
    right = _paying_leaves(tree, tree.children_right[node], inputs)
    if left == right == everyone:
        return everyone
    split_input = inputs[tree.feature[node]]
    goes_left, goes_right = _sides(split_input, tree.threshold[node], tree.missing_go_to_left[node])
    name = str(split_input.column.name)
    leaves = [_prefixed(goes_left, name, later) for later in left]
    leaves += [_prefixed(goes_right, name, later) for later in right]
    return leaves


def _sides(split_input: _TreeInput, cut: float, blanks_go_left: bool) -> tuple[str, str]:
    """The conditions for going left and right at a `cut`."""
    column, level = split_input
    name = column.name
    if level:
        return f"{name} ≠ {level}", f"{name} = {level}"
    # scikit-learn parts the blanks from all others by a cut at infinity.
    if not np.isfinite(cut):
        return f"{name} isn't blank", f"{name} is blank"
    edge = f"{pd.Timestamp(cut, unit='D'):%Y-%m-%d}" if is_date(column) else f"{cut:.5g}"
    left = f"{name} ≤ {edge}"
    right = f"{name} > {edge}"
    if not column.isna().any():
        return left, right
    if blanks_go_left:
        return f"({left} or blank)", right
    return left, f"({right} or blank)"


def _prefixed(condition: str, name: str, later: Conditions) -> Conditions:
    """Of two limits on one side of the column `name`, only the `later`, which is the tighter."""
    for limit in (f"{name} ≤", f"{name} >"):
        if condition.startswith(limit) and any(each.startswith(limit) for each in later):
            return later
    return [condition, *later]
