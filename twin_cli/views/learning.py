"""Causal effects, nets, synthetic rows and surrogates."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from twin_cli.terminal import print_warnings
from twin_cli.views.parts import bar, cut_short, figure, say, sparkline, table, title

if TYPE_CHECKING:
    import pandas as pd

    import analytics
    import scenarios
    import twin


def _estimates(heading: str, names: "pd.Series", found: "pd.DataFrame") -> None:
    least, most = min(found.low.min(), 0), max(found.high.max(), 0)
    rows = (
        [
            name,
            figure(row.estimate),
            f"{figure(row.low)} to {figure(row.high)}" if row.se >= 0 else "too few rows",
            bar(row.low, row.high, least, most),
        ]
        for name, row in zip(names, found.itertuples(), strict=True)
    )
    table([heading, "estimate", "95%", ""], rows)


def show_inquiry(found: "analytics.Inquiry") -> None:
    say(found.headline, "bold")
    for heading, each in (
        ("", found.effects.summary),
        ("policy", found.values),
        ("mediation, linear", found.mediation),
    ):
        if len(each):
            _estimates(heading, each.quantity, each)
    if len(found.groups):
        _estimates("where", found.groups.column + ": " + found.groups.group, found.groups)
    if found.policy:
        say(found.policy.headline, "bold")
        _estimates("its gain on other rows, over", found.policy.gains.over, found.policy.gains)
    if len(balance := found.effects.balance[:8]):
        rows = (
            [row.covariate, f"{row.before:.2f}", f"{row.after:.2f}"] for row in balance.itertuples()
        )
        table(["imbalance, in sd", "as it is", "weighted"], rows)
    say(found.effects.assumption)


def show_net(found: "analytics.Net") -> None:
    say(found.headline, "bold")
    losses = found.curve.validation
    course = sparkline(losses.tolist(), losses.min(), losses.max(), 40)
    say(f"Validation loss over {found.curve.step.max():,} steps: {course}")


def show_predictions(found: "pd.Series") -> None:
    print_warnings(found.attrs["notes"], None)
    table(
        ["row", str(found.name)],
        ([str(place), figure(each)] for place, each in enumerate(found[:20], 1)),
    )
    cut_short(len(found), 20)


def show_synthesis(found: "analytics.Synthesis") -> None:
    say(found.headline, "bold")
    rows = (
        [name, *("" if math.isnan(each) else f"{each:z.1%}" for each in figures)]
        for name, *figures in found.fidelity.itertuples(index=False)
    )
    table(["", "synthetic", "a Gaussian copula", "other real rows"], rows)
    say(found.CAUTION)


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
