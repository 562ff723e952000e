"""A regression's coefficients, and the checks of its assumptions."""

import pandas as pd

import analytics
from dashboard import words
from dashboard.views import Columns, Findings, Listing, View, figures

MOST_DRAWN = 40

_COEFFICIENTS: Columns = {
    "Term": lambda row: row.term,
    "Estimate": lambda row: words.number(row.estimate),
    "95%": lambda row: interval(row.low, row.high) if row.se >= 0 else words.BLANK,
    "p": lambda row: words.p_value(row.p_value),
}
_GRANGER: Columns = {
    "The past of": lambda row: row.cause,
    "Helps to predict": lambda row: row.effect,
    "p": lambda row: words.p_value(row.p_value),
}
_CHECKS: Columns = {
    "Assumption": lambda row: row.assumption,
    "Finding": lambda row: row.advice or "It holds well enough.",
    "p": lambda row: words.p_value(row.p_value),
}


def interval(low: float, high: float) -> str:
    """Such as `1.5 to 2.25`."""
    return f"{words.number(low)} to {words.number(high)}"


def findings(found: analytics.Regression, advice: analytics.Advice | None = None) -> Findings:
    """With the `advice` that chose its family, if any did."""
    family = found.family.replace("_", " ")
    headline = f"A regression on {found.statistics['rows']:,} rows: {family}."
    views = [_coefficients(found)]
    if "granger" in found.tables:
        tests = found.tables["granger"]
        views.append(_table("Granger tests", "A low p says that it does help.", tests, _GRANGER))
    if advice:
        headline = advice.headline
        views.append(_table("Assumptions", advice.reason, advice.checks, _CHECKS))
    return Findings("Regression", headline, views, list(found.notes))


def advised(advice: analytics.Advice) -> Findings:
    """The regression that the adviser chose."""
    return findings(advice.regression, advice)


def _coefficients(found: analytics.Regression) -> View:
    table = found.coefficients
    slopes = table[table.term != "intercept"].head(MOST_DRAWN)
    statistics = [f"{name} {words.number(value)}" for name, value in found.statistics.items()]
    return View(
        "Coefficients",
        f"{words.label(found.family)}, with {', '.join(statistics)}.",
        draw=lambda: figures.estimates(slopes),
        listing=Listing.of(table, _COEFFICIENTS, most=len(table)),
        data=table,
        wide=True,
        caption="With 95% intervals.",
    )


def _table(title: str, finding: str, table: pd.DataFrame, columns: Columns) -> View:
    listing = Listing.of(table, columns, left=2, most=len(table))
    return View(title, finding, listing=listing, data=table, wide=True)
