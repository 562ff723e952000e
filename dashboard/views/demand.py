"""The pattern of demand in past orders or sales."""

import numpy as np
import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, fits

MOST_SERIES = 25


def findings(history: twin.DemandHistory) -> Findings:
    """The largest series, each with its pattern."""
    summary = history.summary().sort_values("mean", ascending=False, kind="stable")
    patterns = [f"{count:,} {name}" for name, count in summary.pattern.value_counts().items()]
    titles = [f"{role} = {title}" for role, title in history.titles.items()]
    view = View(
        "Patterns",
        f"{', '.join(patterns)}.",
        listing=_listing(history, summary),
        data=summary,
        note=f"Read from: {'; '.join(titles)}.",
        wide=True,
    )
    doubts = [f"{words.capitalised(problem)}. {remedy}." for problem, remedy in history.doubts()]
    warnings = [*fits.left_out(history.left_out), *doubts]
    return Findings("Past demand", history.headline, [view], warnings)


def _listing(history: twin.DemandHistory, summary: pd.DataFrame) -> Listing:
    labels = history.labels
    columns: Columns = {
        "Series": lambda row: labels[row.Index],
        "Pattern": lambda row: row.pattern,
        "Distribution": lambda row: fits.in_brief(row.distribution),
        f"Mean a {history.unit}": lambda row: words.number(row.mean),
        "Zeros": lambda row: f"{row.zeros:.0%}",
        "Swing by weekday": lambda row: _unless_zero(row.weekday_swing, ".0%"),
        "By month": lambda row: _unless_zero(row.month_swing, ".0%"),
        "Trend a year": lambda row: _unless_zero(row.yearly_trend, "+.0%"),
    }
    return Listing.of(
        summary,
        columns,
        left=3,
        most=MOST_SERIES,
        mark=lambda row: _course(history.units[:, row.Index]),
        mark_heading="Course",
    )


def _unless_zero(share: float, style: str) -> str:
    return format(share, style) if share else ""


def _course(units: np.ndarray) -> Sparkline:
    """The means of equal spans, which an axis up to the largest single period would flatten."""
    spans = np.array_split(units, min(24, len(units)))
    means = [pd.Series(span).mean() for span in spans]
    return Sparkline(means, 0, float(np.nanmax(means)))
