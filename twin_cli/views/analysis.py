"""Regressions, explanations, monitors and classifiers."""

from typing import TYPE_CHECKING

from twin_cli.terminal import print_warnings
from twin_cli.views.parts import bar, figure, say, sparkline, table

if TYPE_CHECKING:
    import pandas as pd

    import analytics

MOST_ROWS = 40


def _chance(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}" * (p_value <= 1)


def show_regression(found: "analytics.Regression", advice: "analytics.Advice | None") -> None:
    say(
        f"{found.family}: {', '.join(f'{name} {figure(value)}' for name, value in found.statistics.items())}",
        "bold",
    )
    rows = [
        [
            row.term,
            figure(row.estimate),
            f"{figure(row.low)} to {figure(row.high)}" * (row.se >= 0),
            _chance(row.p_value),
        ]
        for row in found.coefficients.itertuples()
    ]
    table(["term", "estimate", "95%", "p"], rows)
    if "granger" in found.tables:
        tests = found.tables["granger"].itertuples()
        table(
            ["the past of", "helps to predict", "p"],
            ([row.cause, row.effect, _chance(row.p_value)] for row in tests),
            (0, 1),
        )
    if advice:
        say(advice.reason)
        checks = (
            [row.assumption, _chance(row.p_value), row.advice or "It holds well enough."]
            for row in advice.checks.itertuples()
        )
        table(["assumption", "p", ""], checks, left=(0, 2))


def show_explanation(found: "analytics.Explanation") -> None:
    say(found.headline, "bold")
    parts = found.subgroups.part
    least, most = min(parts.min(), 0), max(parts.max(), 0)
    rows = [
        [
            *(row.description, row.kind, f"{row.share_before:.1%} > {row.share_after:.1%}"),
            *(
                f"{figure(row.before)} > {figure(row.after)}",
                figure(row.part),
                f"{row.z:.1f}",
                _chance(row.p_value),
            ),
            bar(min(row.part, 0), max(row.part, 0), least, most, 12),
        ]
        for row in found.subgroups.itertuples()
    ]
    if rows:
        table(["where", "change of", "share", found.kpi, "part", "Z", "p", ""], rows, left=(0, 1))
    say(
        f"{found.tried:,} subgroups were searched, and p allows for that. Unexplained: {figure(found.unexplained)}."
    )


def show_shuffles(found: "analytics.Shuffled") -> None:
    import numpy as np

    say(found.headline, "bold")
    rows = []
    for name in found.shuffles:
        errors, own = found.shuffles[name], getattr(found, name)
        counts = np.histogram(errors, 20)[0].tolist()
        rows.append(
            [
                name.replace("misranked", "misranked (1 − AUC)"),
                figure(own),
                f"{figure(errors.min())} to {figure(errors.max())}",
                sparkline(counts, 0, max(counts)),
            ]
        )
    table([found.measure, "the model", "on shuffled targets", "their histogram"], rows, left=(0, 3))


def show_classification(found: "analytics.Classification") -> None:
    import analytics

    say(found.headline, "bold")
    cutoffs, best = found.test.cutoffs, found.test.best
    shown = cutoffs.iloc[
        sorted({*cutoffs.flagged.searchsorted([0.01, 0.05, 0.1, 0.2, 0.5]), best.name})
    ]
    rows = [
        [
            *(
                figure(row.cutoff) + " (best)" * (row.Index == best.name),
                f"{row.flagged:.0%}",
                f"{row.gain:.0%}",
            ),
            *(
                f"{row.precision:.0%}",
                f"{row.lift:.1f}",
                *(f"{each:,}" for each in (row.true_yes, row.false_yes, row.false_no, row.true_no)),
            ),
        ]
        for row in shown.itertuples()
    ]
    table(
        [
            "cut-off",
            "flags",
            "catches",
            "is right",
            "lift",
            "true yes",
            "false yes",
            "false no",
            "true no",
        ],
        rows,
    )
    say(found.fairness)
    if len(found.periods):
        rows = [
            [
                analytics.spell_time(row.time),
                figure(row.auc),
                f"{row.accuracy:.0%}",
                row.input,
                f"{row.psi:.2f}",
            ]
            for row in found.periods.itertuples()
        ]
        table(["from", "AUC", "accuracy", "drifts most", "PSI"], rows, left=(0, 3))
        say(found.advice)


def show_scores(found: "analytics.Scores") -> None:
    import analytics

    say(found.headline, "bold")
    rows = [
        [analytics.spell_time(row.time), row.series, row.kind, f"{row.z:.1f}", figure(row.size)]
        for row in found.shocks[:MOST_ROWS].itertuples()
    ]
    if rows:
        table(["time", "series", "kind", "Z", "size"], rows, left=(0, 1, 2))
    for name, points in found.points.dropna(subset="value").groupby("series", sort=False):
        say(
            f"{name}  {sparkline(points.value.tolist(), points.value.min(), points.value.max(), 60)}"
        )


def show_forecast(found: "pd.DataFrame") -> None:
    import analytics

    print_warnings(found.attrs.get("notes", ()))
    rows = (
        [
            analytics.spell_time(row.time),
            row.series,
            figure(row.expected),
            f"{figure(row.low)} to {figure(row.high)}",
        ]
        for row in found.itertuples()
    )
    table(["time", "series", "expected", "90%"], rows, left=(0, 1))
