"""Scenarios against each other."""

import numpy as np

from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views.view import Listing, View

MOST_CURVES = 8


def verdict(digest: Digest, kpi: str) -> str:
    return digest.results.verdict(kpi).replace(f" {kpi}", f" {words.label(kpi).lower()}")


def views(digest: Digest, kpi: str) -> list[View]:
    results, currency = digest.results, digest.currency
    ranking, first, name = results.ranking(kpi), results.scenarios[0], words.label(kpi).lower()
    if ranking["mean"].isna().all():
        return []
    matrix, leader = results.matrix(kpi), ranking.iloc[0]
    safest = (results.objective(kpi).sign * ranking.cvar).idxmax()
    service = digest.summary.xs("fill_rate", level="kpi")["mean"]

    def spell(value: float) -> str:
        return words.amount(kpi, value, currency)

    columns = {
        "Scenario": lambda row: row.Index,
        f"Mean {name}": lambda row: spell(row.mean),
        f"Against {first}": lambda row: (
            words.change(kpi, row.difference, row.difference_low, row.difference_high)
            * (row.Index != first)
        ),
        "Chance it is best": lambda row: words.percent(np.clip(row.p_best, 1e-6, 1 - 1e-6)),
        "Value at risk": lambda row: spell(row.var),
        "Mean of worst 5%": lambda row: spell(row.cvar),
    } | ({} if kpi == "fill_rate" else {"Fill rate": lambda row: words.percent(service[row.Index])})
    gain = words.change(kpi, leader.difference, leader.difference_low, leader.difference_high)
    gain = f"{gain} {words.unit(kpi, currency)}".removesuffix(" money").strip()
    curves = [each for each in matrix if each in {first, *ranking.index[: MOST_CURVES - 1]}]
    note = "± is the 95% interval. One run in twenty is worse than the value at risk."
    return [
        View(
            "Ranking",
            f"{leader.name} has the best mean {name}, at {spell(leader['mean'])}.",
            listing=Listing.of(ranking, columns, most=30),
            data=ranking,
            note=note,
            wide=True,
        ),
        View(
            "Risk profiles",
            f"{safest} does best in its worst runs, at {spell(ranking.cvar[safest])}.",
            figures.risk_profile(matrix[curves], kpi, currency),
            data=matrix,
        ),
        View(
            f"Against {first}",
            f"No scenario improves on {first}."
            if leader.name == first
            else f"{leader.name} changes the {name} by {gain}.",
            figures.gains(ranking.drop(first).head(30), kpi, currency),
            data=results.differences(),
        ),
    ]
