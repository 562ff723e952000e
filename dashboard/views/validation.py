"""How well the simulation agrees with what really happened."""

import pandas as pd

import scenarios
from dashboard import words
from dashboard.views import Columns, Findings, Listing, View, figures

MOST_CHARTS = 6
_COLUMNS: Columns = {
    "KPI": lambda row: words.label(row.kpi),
    "The twin": lambda row: row.verdict,
    "Periods": lambda row: f"{row.periods:,}",
    "Actual": lambda row: words.plain_amount(row.kpi, row.actual),
    "Simulated": lambda row: words.plain_amount(row.kpi, row.simulated),
    "Bias, 95%": lambda row: words.span(row.kpi, row.bias_low, row.bias_high),
    "In the 90% band": lambda row: words.percent(row.coverage, 0),
}


def findings(results: scenarios.Results) -> Findings:
    """The verdict on each KPI, and the series that agree least."""
    verdicts = results.validation
    summary = View(
        "Against what happened",
        _recalibration(verdicts),
        listing=Listing.of(verdicts, _COLUMNS, left=2, most=len(verdicts)),
        data=verdicts,
        wide=True,
    )
    return Findings("Validation", _headline(verdicts), [summary, *_worst_series(results)])


def _headline(verdicts: pd.DataFrame) -> str:
    wrong = verdicts[verdicts.verdict != "agrees"]
    if wrong.empty:
        return f"The twin agrees with what happened, in {words.count(len(verdicts), 'KPI')}."
    faults = [
        f"{row.verdict} in {words.label(row.kpi).lower()}" for row in wrong.head(3).itertuples()
    ]
    return f"The twin is {', and '.join(faults)}."


def _recalibration(verdicts: pd.DataFrame) -> str:
    return " ".join(
        f"Recalibrate: {words.label(row.kpi).lower()} has left the twin "
        f"since about {words.day(row.departs)}."
        for row in verdicts.dropna(subset="departs").itertuples()
    )


def _worst_series(results: scenarios.Results) -> list[View]:
    periods = results.periods
    if "date" not in periods:
        return []
    series = periods.groupby(["kpi", *results.manifest["daily_by"]], sort=False)
    worst_first = sorted(series, key=lambda group: group[1].inside.mean())
    return [_series(names, rows) for names, rows in worst_first[:MOST_CHARTS]]


def _series(names: tuple[str, ...], periods: pd.DataFrame) -> View:
    kpi, *parts = names
    return View(
        ", ".join([words.label(kpi), *parts]),
        f"{periods.inside.sum():,} of {len(periods):,} periods lie in the 90% band.",
        draw=lambda: figures.against_actual(periods.sort_values("date")),
        data=periods,
    )
