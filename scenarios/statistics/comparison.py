"""Scenarios side by side.

A *matrix* is one KPI, with a row for each replication and a column for each scenario.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import twin
from scenarios.statistics import estimates
from scenarios.statistics.estimates import ALPHA, Array
from scenarios.statistics.risk import TOLERANCE, measure_risk

DRAWS = 100_000


def gaps(one: ArrayLike, other: ArrayLike) -> Array:
    """Replication by replication, with rounding dust as 0."""
    gap = np.subtract(np.asarray(one, float), np.asarray(other, float))
    return estimates.known(np.where(np.abs(gap) <= TOLERANCE * np.abs(np.asarray(other)), 0, gap))


def _is_above_zero(gap: Array, chance: float) -> bool:
    return len(gap) > 1 and bool(
        gap.mean() > estimates.critical(len(gap), chance) * gap.std(ddof=1) / len(gap) ** 0.5
    )


def is_clear(gap: Array, tests: int) -> bool:
    """Whether the mean isn't 0, with Bonferroni's correction for so many tests."""
    return any(_is_above_zero(sign * gap, ALPHA / 2 / tests) for sign in (1, -1))


def differences(matrix: pd.DataFrame) -> dict[str, list[float | bool]]:
    """Each later scenario less the first, as the rows of `Results.differences`."""
    found = {}
    others = matrix.columns[1:]
    first = matrix.iloc[:, 0].to_numpy()
    for name in others:
        other = matrix[name].to_numpy()
        gap = gaps(other, first)
        apart = sum(estimates.mean(side).margin ** 2 for side in (first, other))
        paired = estimates.mean(gap)
        gain = apart / paired.margin**2 if paired.margin > 0 else math.nan
        found[name] = [*paired, is_clear(gap, len(others)), gain]
    return found


def _chances_of_best(merits: Array) -> Array:
    """Under the joint Student distribution of the means, so that they always sum to 1."""
    merits = estimates.complete(merits)
    count, scenarios = merits.shape
    if count < 2:
        return np.full(scenarios, np.nan)
    leader = merits[:, merits.mean(axis=0).argmax()]
    leads = np.column_stack([gaps(column, leader) for column in merits.T])
    # Scenarios with the same results share their chance.
    leads, group, group_sizes = np.unique(leads, axis=1, return_inverse=True, return_counts=True)
    draws = min(DRAWS, 10_000_000 // scenarios)
    winners = _plausible_means(leads, draws).argmax(axis=1)
    wins = np.bincount(winners, minlength=len(group_sizes))
    chances = wins / draws / group_sizes
    return np.asarray(chances[group])


def _plausible_means(values: Array, draws: int) -> Array:
    """Draws of each column's true mean. They are the same every time."""
    count, width = values.shape
    random = np.random.default_rng(0)
    covariance = np.atleast_2d(np.cov(values, rowvar=False)) / count
    noise = random.multivariate_normal(
        np.zeros(width), covariance, draws, check_valid="ignore", method="eigh"
    )
    freedom = count - 1
    stretch = np.sqrt(freedom / random.chisquare(freedom, (draws, 1)))
    return np.asarray(values.mean(axis=0) + noise * stretch)


def ranking(matrix: pd.DataFrame, kpi: twin.Kpi, level: float) -> pd.DataFrame:
    """Best first. A scenario is a `contender` unless the leader is clearly better."""
    values = matrix.to_numpy()
    merits = kpi.sign * values
    risks = [measure_risk(column, kpi, level) for column in values.T]
    means = [risk["mean"] for risk in risks]
    demerits = [-kpi.sign * mean.value for mean in means]
    order = np.argsort(demerits, kind="stable")
    is_measured = ~np.isnan(values).all(axis=0)
    is_beaten = _is_beaten(merits, leader=order[0])

    table = pd.DataFrame(means, matrix.columns, ["mean", "low", "high"])
    _add_estimates(table, "difference", _less_the_first(values))
    table["p_best"] = np.nan
    if is_measured.any():
        chances = _chances_of_best(merits[:, is_measured])
        table.loc[is_measured, "p_best"] = chances
    table["contender"] = is_measured & ~is_beaten
    for name in ("var", "cvar"):
        _add_estimates(table, name, [risk[name] for risk in risks])
    return table.iloc[order]


def _add_estimates(table: pd.DataFrame, name: str, found: list[estimates.Estimate]) -> None:
    table[[name, f"{name}_low", f"{name}_high"]] = np.array(found)


def _less_the_first(values: Array) -> list[estimates.Estimate]:
    first = values[:, 0]
    return [estimates.mean(gaps(column, first)) for column in values.T]


def _is_beaten(merits: Array, leader: int) -> Array:
    """Whether the leader is clearly better than each scenario."""
    # Any of them might have led by luck, so each test has its share of ALPHA.
    chance = ALPHA / merits.shape[1]
    leads = [gaps(merits[:, leader], column) for column in merits.T]
    return np.array([_is_above_zero(lead, chance) for lead in leads])


def verdict(matrix: pd.DataFrame, kpi: twin.Kpi, currency: str = "") -> str:
    """Which scenario is best, in a sentence."""
    ranked = ranking(matrix, kpi, 0.95)
    contenders = ranked.index[ranked.contender].tolist()
    if ranked["mean"].count() < 2:
        return f"There is nothing to compare: fewer than two scenarios have a {kpi.name}."
    leader, second = ranked.index[:2]
    lead = estimates.mean(kpi.sign * gaps(matrix[leader].to_numpy(), matrix[second].to_numpy()))
    amount = kpi.spell(lead.value, difference=True)
    if len(matrix) < 2:
        return (
            f"Too close to call: {leader} leads on {kpi.name} by {amount}, "
            "but one replication can't show the noise."
        )
    amount = (
        f"{amount.removesuffix(' points')} ± {kpi.spell(lead.margin, lead.value, difference=True)}"
    )
    if kpi.unit == "money" and currency:
        amount += f" {currency}"
    if len(contenders) == 1:
        return f"{leader} is best for {kpi.name}: it beats the next, {second}, by {amount}."
    names = f"{', '.join(contenders[:-1])} and {contenders[-1]}"
    if not any(
        gaps(matrix[name].to_numpy(), matrix[leader].to_numpy()).any() for name in contenders
    ):
        return f"Too close to call: {names} have the same {kpi.name} in every replication."
    return (
        f"Too close to call between {names} on {kpi.name}. "
        f"{leader} leads {second} by {amount}, and is best with a "
        f"probability of {ranked.p_best[leader]:.0%}. More replications may tell."
    )
