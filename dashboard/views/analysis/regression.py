"""A regression's coefficients, and the checks of its assumptions."""

import math

import pandas as pd

import analytics
from dashboard import words
from dashboard.views import Columns, Findings, Listing, View, figures

MOST_DRAWN = 40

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
    kept = ["term", "estimate", "low", "high", "p_value", "inclusion"]
    table = found.coefficients.filter(kept)
    statistics = [
        f"{name.replace('_', ' ')} {words.number(value)}"
        for name, value in found.statistics.items()
    ]
    finding = f"{words.label(found.family)}, with {', '.join(statistics)}."
    if found.multiplied:
        return _ratios(found, table, finding)
    columns: Columns = {
        "Term": lambda row: row.term,
        "Estimate": lambda row: words.number(row.estimate),
        "95%": lambda row: words.BLANK if math.isnan(row.low) else interval(row.low, row.high),
        **_evidence(table),
    }
    return View(
        "Coefficients",
        finding,
        draw=lambda: figures.estimates(_slopes(table), f"Change in {found.response}"),
        listing=Listing.of(table, columns, most=len(table)),
        data=table,
        wide=True,
        caption="With 95% intervals.",
    )


def _ratios(found: analytics.Regression, coefficients: pd.DataFrame, finding: str) -> View:
    """Under a log or logit link, a term multiplies, and its coefficient is the logarithm."""
    logarithms = coefficients.drop(columns=["term", "low", "high"])
    table = found.ratios.join(logarithms.rename(columns={"estimate": "logarithm"}))
    subject = f"{found.multiplied} of {found.response}"
    columns: Columns = {
        "Term": lambda row: row.term,
        f"Multiplies the {found.multiplied} by": lambda row: _ratio(row.ratio),
        "95%": lambda row: f"{_ratio(row.low)} to {_ratio(row.high)}",
        "Its logarithm": lambda row: words.number(row.logarithm),
        **_evidence(table),
    }
    note = f"One more of a term multiplies the {subject}, so 1 is no effect."
    if "intercept" in set(table.term):
        note += f" The intercept is the {found.multiplied} where every term is 0."
    return View(
        "Coefficients",
        finding,
        draw=lambda: figures.ratios(_slopes(table), f"Ratio of the {subject}"),
        listing=Listing.of(table, columns, most=len(table)),
        data=table,
        note=note,
        wide=True,
        caption="With 95% intervals, on a logarithmic axis.",
    )


def _ratio(value: float) -> str:
    """One near 1 has the digits that show how far from it it lies."""
    distance = abs(value - 1)
    if 1e-12 < distance < 0.01:
        return f"{value:.{2 - math.floor(math.log10(distance))}f}"
    return f"{value:.4g}" if value >= 1e13 else words.number(value)


def _slopes(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.term != "intercept"].head(MOST_DRAWN)


def _evidence(table: pd.DataFrame) -> Columns:
    p_value: Columns = {"p": lambda row: words.p_value(row.p_value)}
    if "inclusion" not in table:
        return p_value
    return {**p_value, "Chance it belongs": lambda row: words.percent(row.inclusion)}


def _table(title: str, finding: str, table: pd.DataFrame, columns: Columns) -> View:
    listing = Listing.of(table, columns, left=2, most=len(table))
    return View(title, finding, listing=listing, data=table, wide=True)
