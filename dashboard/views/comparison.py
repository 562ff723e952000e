"""Scenarios against each other."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import risk
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Columns, Findings, Listing, View

MOST_CURVES = 8
MOST_BARS = 30
_ALSO_AT_STAKE = ("otif", "profit", "cash_flow", "working_capital", "emissions")
_NEAR_CERTAIN = 1e-6
"""No number of runs makes it certain which is best."""


def findings(digest: Digest, focus: Focus) -> Findings:
    """Which scenario is best for each KPI in `focus`; by default, for the objective."""
    results = digest.results
    kpis = list(dict.fromkeys(focus.kpis)) or [results.objective().name]
    views = _views(digest, kpis[0], focus.level)
    for kpi in kpis[1:]:
        views.append(View("Verdict", _verdict(results, kpi), wide=True))
        views += _views(digest, kpi, focus.level)
    if len(results.scenarios) > 1:
        views.append(_service_and_cost(digest))
    if focus.targets:
        views += risk.views(results, replace(focus, kpis=()))
    return Findings("Scenarios", _verdict(results, kpis[0]), views)


def _verdict(results: scenarios.Results, kpi: str) -> str:
    """That of the results, with the KPI in words."""
    mention = rf"\b(for|on|a|same|verdict:) {kpi}\b"
    return re.sub(mention, rf"\1 {words.label(kpi).lower()}", results.verdict(kpi))


def _views(digest: Digest, kpi: str, level: float) -> list[View]:
    ranking = digest.results.ranking(kpi, level)
    if ranking["mean"].isna().all():
        return []
    return [
        _ranking(digest, ranking, kpi, level),
        _risk_profiles(digest, ranking, kpi),
        _gains(digest, ranking, kpi),
    ]


def _ranking(digest: Digest, ranking: pd.DataFrame, kpi: str, level: float) -> View:
    reference = digest.results.reference
    name = words.label(kpi).lower()
    size = ranking["mean"].abs().max()
    change_size = ranking.difference.abs().max()

    def against_reference(row: Any) -> str:
        if row.Index == reference:
            return ""
        return words.change_of(row, "difference", kpi, change_size)

    columns = {
        "Scenario": lambda row: row.Index,
        f"Mean {name}": lambda row: words.plain_amount(kpi, row.mean, size),
        f"Against {reference}": against_reference,
        "Chance it is best": lambda row: _chance(row.p_best),
        "Value at risk": lambda row: words.plain_amount(kpi, row.var, size),
        risk.tail_label(level): lambda row: words.plain_amount(kpi, row.cvar, size),
    }
    best = words.amount(kpi, ranking["mean"].iloc[0], digest.currency)
    tail = f"{100 * (1 - level):.3g}%"
    return View(
        "Ranking",
        f"{ranking.index[0]} has the best mean {name}, at {best}.",
        listing=Listing.of(ranking, columns, most=len(ranking)),
        data=ranking.assign(kpi=kpi),
        note=f"± is the 95% interval. {tail} of runs are worse than the value at risk.",
        wide=True,
    )


def _chance(p_best: float) -> str:
    return words.percent(np.clip(p_best, _NEAR_CERTAIN, 1 - _NEAR_CERTAIN))


def _risk_profiles(digest: Digest, ranking: pd.DataFrame, kpi: str) -> View:
    results = digest.results
    matrix = results.matrix(kpi)
    wanted = {results.reference, *ranking.index[: MOST_CURVES - 1]}
    drawn = [scenario for scenario in matrix if scenario in wanted]
    tails = (results.objective(kpi).sign * ranking.cvar).dropna()
    finding = "There are too few runs to show the risk."
    if len(tails):
        safest = tails.idxmax()
        tail = words.amount(kpi, ranking.cvar[safest], digest.currency)
        finding = f"{safest} does best in its worst runs, at {tail}."
    return View(
        "Risk profiles",
        finding,
        lambda: figures.risk_profile(matrix[drawn], kpi, digest.currency),
        data=matrix[drawn],
    )


def _gains(digest: Digest, ranking: pd.DataFrame, kpi: str) -> View:
    reference = digest.results.reference
    leader = ranking.iloc[0]
    finding = f"No scenario improves on {reference}."
    if leader.name != reference:
        change = words.change_of(leader, "difference", kpi)
        gain = words.joined([change, words.unit(kpi, digest.currency)])
        name = words.label(kpi).lower()
        finding = f"{leader.name} changes the {name} by {gain} against {reference}."
    others = ranking.drop(reference).head(MOST_BARS)
    return View(
        f"Against {reference}",
        finding,
        lambda: figures.gains(others, kpi, digest.currency),
        data=others[["difference", "difference_low", "difference_high"]].assign(kpi=kpi),
    )


def _service_and_cost(digest: Digest) -> View:
    """What each scenario costs in service, money and emissions, as far as the model has those."""
    reference = digest.results.reference
    means = digest.summary["mean"].fillna(0)
    measured = set(means[means != 0].index.get_level_values("kpi"))
    if "revenue" not in measured:
        measured.discard("profit")
    kpis = ["fill_rate", "total_cost", *(kpi for kpi in _ALSO_AT_STAKE if kpi in measured)]
    table = digest.summary["mean"].xs("fill_rate", level="kpi").to_frame("fill_rate")
    for kpi in kpis:
        changes = digest.differences.xs(kpi, level="kpi")
        table[f"{kpi}_change"] = changes.difference
        table[f"{kpi}_change_low"] = changes.low
        table[f"{kpi}_change_high"] = changes.high
    sizes = table.abs().max()

    def change(kpi: str, row: Any) -> str:
        column = f"{kpi}_change"
        return "" if row.Index == reference else words.change_of(row, column, kpi, sizes[column])

    columns: Columns = {
        "Scenario": lambda row: row.Index,
        "Fill rate": lambda row: words.amount("fill_rate", row.fill_rate),
        **{f"Change in {words.label(kpi).lower()}": partial(change, kpi) for kpi in kpis},
    }
    listing = Listing.of(table, columns, most=len(table))
    return View(f"Service and cost against {reference}", "", None, listing, table, wide=True)
