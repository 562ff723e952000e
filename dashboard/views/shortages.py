"""Which product will be short at which site, in which week."""

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, Sparkline, View

_UNITS = "lost_units"
"""A KPI that is counted in units, to spell shortages like."""


def findings(digest: Digest, focus: Focus) -> Findings:
    """The largest shortages to expect in the scenario in `focus`."""
    scenario = focus.scenario_of(digest.results)
    forecast = digest.forecast(scenario)
    title = f"Shortages in {scenario}"
    if forecast.empty:
        return Findings(title, "No unit missed its due moment in any run.")
    headline = _headline(forecast.iloc[0], digest.results.replications)
    return Findings(title, headline, [_largest(forecast, focus.top)])


def if_kept(digest: Digest, focus: Focus) -> list[Findings]:
    """The `findings`, if the results kept the detail that they need."""
    return [findings(digest, focus)] if digest.has("misses") else []


def _headline(largest: pd.Series, replications: int) -> str:
    place = f"{largest['product']} at {largest.site}"
    short_runs = round(largest.probability * replications)
    return (
        f"The largest shortage is of {place} in the week of {words.day(largest.week)}: "
        f"{words.quantity(largest.expected_units)} units expected, "
        f"and short in {short_runs:,} of {words.count(replications, 'run')}."
    )


def _largest(forecast: pd.DataFrame, top: int) -> View:
    size = forecast.expected_units.max()
    columns = {
        "Product": lambda row: row.product,
        "Site": lambda row: row.site,
        "Week of": lambda row: words.day(row.week),
        "Chance": lambda row: words.percent(row.probability),
        "Expected units": lambda row: words.estimate_of(row, "expected_units", _UNITS, size),
        "Units, if short": lambda row: words.number(row.units_if_short, size),
    }
    weekly = forecast.groupby("week").expected_units.sum().asfreq("7D", fill_value=0)
    weeks = f"{words.day(weekly.index[0])} to {words.day(weekly.index[-1])}"
    return View(
        "Shortages to expect",
        "",
        lambda: figures.weekly_shortage(forecast),
        Listing.of(forecast, columns, left=3, most=top),
        forecast,
        note="The largest come first, by the units expected to miss their due moment. "
        "± is the 95% interval.",
        wide=True,
        marks={weeks: Sparkline(weekly.tolist(), 0, weekly.max(), width=50)},
    )


def drill_down(digest: Digest, scenario: str, product: str | None, site: str | None) -> View:
    """The weeks of one product at one site. None stands for all."""
    rows = digest.forecast(scenario)
    if product:
        rows = rows[rows["product"] == product]
    rows = rows[rows.site == site] if site else rows.dropna(subset="site")
    title = f"Shortage of {product or 'all products'} at {site or 'all sites'}"
    if rows.empty:
        return View(title, "It was never short.", wide=True)
    weeks = rows.groupby("week").expected_units.sum()
    finding = (
        f"Expect {words.quantity(weeks.sum())} units late or lost, "
        f"most of all in the week of {words.day(weeks.idxmax())}."
    )
    is_one_stock = rows["product"].nunique() == rows.site.nunique() == 1
    drawn = rows.sort_values("week") if is_one_stock else weeks.to_frame()
    return View(title, finding, lambda: figures.weekly_shortage(rows), data=drawn, wide=True)
