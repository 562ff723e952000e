"""Surrogates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from twin_cli.views.parts import say, table, title

if TYPE_CHECKING:
    import pandas as pd

    import scenarios
    import twin


def _shown(rows: "pd.DataFrame", kpis: Sequence["twin.Kpi"]) -> "pd.DataFrame":
    from twin import toolkit

    return rows[rows.kpi.isin([each.name for each in kpis] or toolkit.HEADLINE_KPIS)]


def show_accuracy(results: "scenarios.Results", kpis: Sequence["twin.Kpi"]) -> None:
    import twin

    title(
        results,
        f"a surrogate from {results.manifest['study']['points']:,} points, checked at others",
    )
    rows = (
        [
            row.kpi,
            *(f"{each:.3f}" if each <= 1 else "flat" for each in (row.r2, row.linear_r2)),
            *(
                twin.KPIS[row.kpi].spell(each, row.error, difference=True)
                for each in (row.error, row.noise)
            ),
            f"{row.coverage:.0%}",
        ]
        for row in _shown(results.accuracy, kpis).itertuples()
    )
    table(
        ["KPI", "R²", "a linear fit's", "error", "the check's own noise", "runs in its 90% band"],
        rows,
    )


def show_what_if(answer: "pd.DataFrame", errors: "pd.Series", kpis: Sequence["twin.Kpi"]) -> None:
    """`answer` has the columns of a confirmation, or only the predicted ones."""
    import twin

    rows, is_confirmed = [], "low" in answer
    for row in _shown(answer, kpis).itertuples():
        kpi, size = twin.KPIS[row.kpi], row.predicted_mean
        figures = [(row.predicted_mean, errors[row.kpi], row.predicted_p5, row.predicted_p95)]
        figures += [(row.mean, (row.high - row.low) / 2, row.p5, row.p95)] if is_confirmed else []
        rows.append([row.kpi])
        for mean, margin, low, high in figures:
            rows[-1] += [
                f"{kpi.spell(mean)} ± {kpi.spell(margin, size).rstrip('%')}",
                f"{kpi.spell(low, size)} to {kpi.spell(high, size)}",
            ]
    table(["KPI", "predicted", "9 runs in 10", *["simulated", "9 runs in 10"] * is_confirmed], rows)
    say(
        "A prediction's ± is its usual error at the check points."
        + " A simulation's is its 95% interval." * is_confirmed
    )
