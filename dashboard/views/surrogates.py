"""A surrogate's answers, and how far to trust them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Card, Findings, Listing, View
from twin import toolkit

_PREDICTED = ("predicted_mean", "predicted_p5", "predicted_p95")
_CURVES = ("fill_rate", "total_cost")


def _in_focus(table: pd.DataFrame, focus: Focus) -> pd.DataFrame:
    return table[table.kpi.isin(focus.kpis or toolkit.HEADLINE_KPIS)]


def _at(values: Mapping[str, float]) -> str:
    return ", ".join(f"{lever} {value:g}" for lever, value in values.items())


def accuracy(digest: Digest, focus: Focus) -> Findings:
    """How near a surrogate comes to simulation, at points that it wasn't learnt from."""
    study = digest.results
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "R²": lambda row: _r_squared(row.r2),
        "Linear R²": lambda row: _r_squared(row.linear_r2),
        "Error": lambda row: words.gap(row.kpi, row.error, row.error),
        "Noise": lambda row: words.gap(row.kpi, row.noise, row.error),
        "In band": lambda row: words.percent(row.coverage, 0),
    }
    listed = _in_focus(study.accuracy, focus)
    table = View(
        "Accuracy",
        "",
        listing=Listing.of(listed, columns, most=len(listed)),
        data=listed[["kpi", "r2", "linear_r2", "error", "noise", "coverage"]],
        note="Noise is the error of the check's own means. The band should hold nine runs in ten.",
    )
    kpi = study.objective().name
    checks = study.checks[study.checks.kpi == kpi]
    dots = View(
        words.label(kpi),
        "",
        lambda: figures.predicted_against_simulated(checks, kpi),
        data=checks,
        caption="On the line, it is right.",
    )
    learnt = words.count(study.manifest["study"]["points"], "point")
    checked = len(study.scenarios) - 1
    headline = (
        f"The surrogate learnt from {learnt}, and was checked at {checked} that it never saw."
    )
    return Findings("Surrogate", headline, [table, dots])


def _r_squared(value: float) -> str:
    """A KPI that never varies has none."""
    return f"{value:z.3f}" if value <= 1 else "flat"


def prediction(
    surrogate: scenarios.Surrogate, values: Mapping[str, float], focus: Focus
) -> Findings:
    """What a surrogate expects at the `values` of its levers."""
    errors = surrogate.accuracy.set_index("kpi").error
    answer = surrogate.predict(values).assign(error=errors).reset_index()
    listed = _in_focus(answer, focus)
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "Predicted": lambda row: words.plain_amount(row.kpi, row.mean),
        "Usually within": lambda row: words.gap(row.kpi, row.error, row.mean),
        "9 runs in 10": lambda row: words.span(row.kpi, row.p5, row.p95, row.mean),
    }
    table = View(
        "Predicted",
        "",
        listing=Listing.of(listed, columns, most=len(listed)),
        data=listed[["kpi", "mean", "error", "p5", "p95"]],
        note="Its usual error is that at the points where it was checked.",
    )
    currency = surrogate.results.manifest["currency"]
    cards = [_card(row, currency) for row in listed.dropna().itertuples()]
    headline = f"The surrogate's answer at {_at(surrogate.settled(values))}."
    return Findings("What if", headline, [table], cards=cards)


def _card(row: Any, currency: str) -> Card:
    return Card(
        words.label(row.kpi),
        words.plain_amount(row.kpi, row.mean),
        words.unit(row.kpi, currency),
        f"Usually within {words.gap(row.kpi, row.error, row.mean)}",
        f"9 runs in 10: {words.span(row.kpi, row.p5, row.p95, row.mean)}",
    )


def curves(surrogate: scenarios.Surrogate, values: Mapping[str, float], lever: str) -> list[View]:
    """Service and cost over the range of one lever, with the others at their `values`."""
    kpis = [kpi for kpi in surrogate.accuracy.kpi if kpi in _CURVES]
    return [_curve(surrogate, values, lever, kpi) for kpi in kpis]


def _curve(
    surrogate: scenarios.Surrogate, values: Mapping[str, float], lever: str, kpi: str
) -> View:
    course = surrogate.along(lever, values, kpi)
    chosen = surrogate.predict(values).loc[[kpi]].assign(value=values[lever])
    course = pd.concat([chosen, course]).drop_duplicates("value").sort_values("value")
    course = course.reset_index(drop=True)
    first, last = course["mean"].iloc[[0, -1]]
    return View(
        words.label(kpi),
        f"Over the range of {lever}, it goes from {words.span(kpi, first, last)}.",
        lambda: figures.lever_curve(course, lever, values[lever], kpi),
        data=_course_data(course, values, lever, kpi),
    )


def _course_data(
    course: pd.DataFrame, values: Mapping[str, float], lever: str, kpi: str
) -> pd.DataFrame:
    """Every lever's value, and the KPI with its band."""
    settings = pd.DataFrame({**values, lever: course.value})
    band = course[["mean", "p5", "p95"]].add_prefix(f"{kpi}_")
    return pd.concat([settings, band], axis=1)


def confirmation(digest: Digest, focus: Focus) -> Findings:
    """A surrogate's answer beside that of simulation."""
    study = digest.results
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "Predicted": lambda row: words.plain_amount(row.kpi, row.predicted_mean),
        "Simulated": lambda row: words.estimate(row.kpi, row.mean, row.low, row.high),
        "Predicted band": lambda row: words.span(row.kpi, row.predicted_p5, row.predicted_p95),
        "Simulated band": lambda row: words.span(row.kpi, row.p5, row.p95),
    }
    listed = _in_focus(study.confirmation, focus)
    table = View(
        "Confirmed by simulation",
        "",
        listing=Listing.of(listed, columns, most=len(listed)),
        data=listed[["kpi", *_PREDICTED, "mean", "low", "high", "p5", "p95"]],
        note="± is the 95% interval. A band holds nine runs in ten.",
        wide=True,
    )
    headline = f"Simulated at {_at(study.manifest['study']['values'])}."
    return Findings("What if", headline, [table])
