"""A monitor's shocks and forecasts."""

import pandas as pd

import analytics
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures
from dashboard.views.analysis.regression import interval

MOST_SHOCKS = 40

_SHOCKS: Columns = {
    "Time": lambda row: analytics.spell_time(row.time),
    "Series": lambda row: row.series,
    "Kind": lambda row: row.kind,
    "Z": lambda row: f"{row.z:.1f}",
    "Size": lambda row: words.number(row.size),
}
_FORECAST: Columns = {
    "Time": lambda row: analytics.spell_time(row.time),
    "Series": lambda row: row.series,
    "Expected": lambda row: words.number(row.expected),
    "90%": lambda row: interval(row.low, row.high),
}


def scores(found: analytics.Scores) -> Findings:
    """Each series beside what was expected of it, and the shocks."""
    shocks = found.shocks
    views = [
        _series(name, points, shocks[shocks.series == name])
        for name, points in found.points.groupby("series", sort=False)
    ]
    if len(shocks):
        listing = Listing.of(shocks, _SHOCKS, left=3, most=MOST_SHOCKS)
        finding = "An outlier passes; a level shift stays."
        views.append(View("Shocks", finding, listing=listing, data=shocks, wide=True))
    return Findings("Monitor", found.headline, views, found.notes)


def _series(name: str, points: pd.DataFrame, shocks: pd.DataFrame) -> View:
    values = points.value.dropna()
    course = Sparkline(values.tolist(), values.min(), values.max(), width=60, summary="min")
    return View(
        words.label(name),
        f"{words.count(len(shocks), 'shock')} in {words.count(len(points), 'step')}.",
        draw=lambda: figures.scored(points, shocks),
        data=points,
        wide=True,
        marks={"Course": course} if len(values) else {},
    )


def forecast(found: pd.DataFrame) -> Findings:
    """From `Monitor.forecast`."""
    listing = Listing.of(found, _FORECAST, left=2, most=len(found))
    view = View("Forecast", "", listing=listing, data=found, wide=True)
    steps = words.count(found.time.nunique(), "step")
    headline = f"A forecast of {', '.join(found.series.unique())}, for {steps}."
    return Findings("Forecast", headline, [view], found.attrs.get("notes", ()))
