"""A surrogate's answers, and how far to trust them."""

from collections.abc import Mapping

import scenarios
import twin
from dashboard import figures, words
from dashboard.views.view import Card, Listing, View
from twin import toolkit


def _span(kpi: str, low: float, high: float) -> str:
    return f"{words.plain_amount(kpi, low)} to {words.plain_amount(kpi, high)}"


def _gap(kpi: str, value: float) -> str:
    return f"{100 * value:.2g} points" if twin.KPIS[kpi].unit == "share" else words.number(value)


def cards(surrogate: scenarios.Surrogate, values: Mapping[str, float]) -> list[Card]:
    answer, errors = surrogate.predict(values), surrogate.accuracy.set_index("kpi").error
    return [
        Card(
            words.label(kpi),
            words.plain_amount(kpi, row["mean"]),
            words.unit(kpi, surrogate.results.manifest["currency"]).replace("money", ""),
            f"Usually within {_gap(kpi, errors[kpi])}",
            f"9 runs in 10: {_span(kpi, row.p5, row.p95)}",
        )
        for kpi, row in answer.reindex(toolkit.HEADLINE_KPIS).dropna().iterrows()
    ]


def curves(surrogate: scenarios.Surrogate, values: Mapping[str, float], lever: str) -> list[View]:
    shown = []
    for kpi in surrogate.accuracy.kpi[surrogate.accuracy.kpi.isin(("fill_rate", "total_cost"))]:
        course = surrogate.along(lever, values, kpi)
        ends = " to ".join(words.plain_amount(kpi, each) for each in course["mean"].iloc[[0, -1]])
        picture = figures.lever_curve(course, lever, values[lever], kpi)
        shown.append(
            View(words.label(kpi), f"Over the range of {lever}, it goes from {ends}.", picture)
        )
    return shown


def accuracy(study: scenarios.Results) -> list[View]:
    table, kpi = study.accuracy, study.objective().name
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "R²": lambda row: f"{row.r2:.3f}" if row.r2 <= 1 else "flat",
        "Linear R²": lambda row: f"{row.linear_r2:.3f}" if row.r2 <= 1 else "flat",
        "Error": lambda row: _gap(row.kpi, row.error),
        "Noise": lambda row: _gap(row.kpi, row.noise),
        "In band": lambda row: f"{row.coverage:.0%}",
    }
    checks = study.checks[study.checks.kpi == kpi]
    note = "Noise is the error of the check's own means. The band should hold nine runs in ten."
    finding = f"Checked at {len(study.scenarios) - 1} points that it never saw."
    return [
        View(
            "Accuracy",
            finding,
            None,
            Listing.of(table[table.kpi.isin(toolkit.HEADLINE_KPIS)], columns),
            table,
            note,
        ),
        View(
            words.label(kpi),
            "On the line, it is right.",
            figures.predicted_against_simulated(checks, kpi),
            data=study.checks,
        ),
    ]


def confirmation(study: scenarios.Results) -> View:
    table, values = study.confirmation, study.manifest["study"]["values"]
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "Predicted": lambda row: words.plain_amount(row.kpi, row.predicted_mean),
        "Simulated": lambda row: words.plain_amount(row.kpi, row.mean),
        "Its 95% interval": lambda row: _span(row.kpi, row.low, row.high),
        "Predicted band": lambda row: _span(row.kpi, row.predicted_p5, row.predicted_p95),
        "Simulated band": lambda row: _span(row.kpi, row.p5, row.p95),
    }
    finding = f"At {', '.join(f'{name} {value:g}' for name, value in values.items())}."
    return View(
        "Confirmed by simulation",
        finding,
        None,
        Listing.of(table[table.kpi.isin(toolkit.HEADLINE_KPIS)], columns),
        table,
        wide=True,
    )
