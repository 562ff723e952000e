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
    """The whole of each series beside what was expected of it, and the shocks."""
    shocks = found.shocks
    views = [
        _series(found, name, points) for name, points in found.points.groupby("series", sort=False)
    ]
    if len(shocks):
        views.append(_shocks(shocks))
    return Findings("Monitor", found.headline, views, found.notes)


def _shocks(shocks: pd.DataFrame) -> View:
    table = shocks.filter(["time", "last", "series", "kind", "z", "size"])
    columns = {"Time": _SHOCKS["Time"]}
    finding = "An outlier passes; a level shift stays."
    if "last" in table:
        columns["Until"] = lambda row: analytics.spell_time(row.last)
        finding = "An outlier passes; a level shift lasts three steps or more."
    listing = Listing.of(table, {**columns, **_SHOCKS}, left=len(columns) + 2, most=MOST_SHOCKS)
    return View("Shocks", finding, listing=listing, data=table, wide=True)


def _series(found: analytics.Scores, name: str, points: pd.DataFrame) -> View:
    shocks = found.shocks[found.shocks.series == name]
    whole = points
    if len(found.fitted):
        whole = pd.concat([found.fitted[found.fitted.series == name], points], ignore_index=True)
    values = whole.value.dropna()
    course = Sparkline(values.tolist(), values.min(), values.max(), width=60, summary="min")
    return View(
        words.label(name),
        f"{words.count(len(shocks), 'shock')} in {words.count(len(points), 'step')}.",
        draw=lambda: figures.scored(whole, shocks),
        data=whole,
        note=found.basis,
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
