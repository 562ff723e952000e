"""The risk in a KPI, in full: its percentiles, its tail and the chance of missing a target."""

import math
from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.views.focus import Focus
from dashboard.views.view import Listing, View


def views(results: scenarios.Results, focus: Focus) -> list[View]:
    """One for each KPI that the `focus` names or has a target for."""
    risk = results.risk(*focus.kpis, level=focus.level, targets=focus.targets).reset_index()
    return [_view(kpi, measures, focus) for kpi, measures in risk.groupby("kpi", sort=False)]


def tail_label(level: float) -> str:
    """What the conditional value at risk is called."""
    return f"Mean of worst {100 * (1 - level):.3g}%"


def _view(kpi: str, measures: pd.DataFrame, focus: Focus) -> View:
    size = measures.estimate.abs().max()
    target = words.plain_amount(kpi, focus.targets.get(kpi, 0))
    labels = {
        "var": f"Value at risk ({100 * focus.level:g}%)",
        "cvar": tail_label(focus.level),
        "miss_probability": f"Chance of missing {target}",
    }
    columns = {
        "Scenario": lambda row: row.scenario if row.measure == "mean" else "",
        "Measure": lambda row: labels.get(row.measure, row.measure.capitalize()),
        "Estimate": lambda row: _spell(row, row.estimate, size),
        "95% interval": lambda row: _interval(row, size),
    }
    return View(
        f"Risk in {words.label(kpi).lower()}, in full",
        "",
        listing=Listing.of(measures, columns, left=2, most=len(measures)),
        data=measures,
    )


def _spell(row: Any, value: float, size: float) -> str:
    if row.measure == "miss_probability":
        return words.percent(value, 2)
    return words.plain_amount(row.kpi, value, size)


def _interval(row: Any, size: float) -> str:
    if math.isnan(row.low) and math.isnan(row.high):
        return "Too few runs"
    low = "?" if math.isnan(row.low) else _spell(row, row.low, size)
    high = "?" if math.isnan(row.high) else _spell(row, row.high, size)
    return f"{low} to {high}"
