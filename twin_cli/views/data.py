"""Fits, demand, syncs and validation."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from twin_cli.views.parts import cut_short, figure, say, sparkline, table

if TYPE_CHECKING:
    import pandas as pd

    import twin
    from twin import toolkit

MOST_ROWS = 25


def _short(cell: str) -> str:
    return cell if len(cell) <= 70 else f"{cell[:67]}..."


def _left_out(left_out: "toolkit.LeftOut") -> None:
    for line in left_out.lines():
        say(f"Left out: {line}.")


def _fit_cells(row: Any) -> list[str]:
    return [
        f"{row['values']:,}{' (pooled)' * row['pooled']}",
        figure(row["mean"]),
        figure(row["sd"]),
        _short(row["distribution"]),
    ]


def show_fit(found: "twin.Fitted") -> None:
    best, density, ranking = (
        found.overall.table.iloc[0],
        found.overall.density(),
        found.overall.ranking(),
    )
    say(found.distribution, "bold")
    how = (
        "No family fits, so these are" if best.family == "empirical" else "This is the best fit to"
    )
    say(
        f"{how} the {best['values']:,} values{f', of which {best.open:,} are still open' * int(best.open > 0)}."
    )
    _left_out(found.left_out)
    top, ends = (
        max(density.observed.max(), density.fitted.max()),
        (max(density.low.iloc[0], 0), density.high.iloc[-1]),
    )
    shapes = (
        [name, sparkline(density[name].tolist(), 0, top, len(density))]
        for name in ("observed", "fitted")
    )
    table(["", " to ".join(map(figure, ends))], shapes, left=(0, 1))
    rows = [
        [
            row.distribution,
            f"{row.aic:,.1f}",
            f"{row.distance:.3f}",
            f"{row.p_value:.3f}",
            "chosen" if row.chosen else "fits" * row.fits,
        ]
        for row in ranking.itertuples()
    ]
    if rows:
        table(["tried", "AIC", "KS distance", "p", ""], rows, left=(0, 4))
    if found.groups:
        groups = found.groups.table.sort_values("values", ascending=False, kind="stable")
        keys = list(groups.columns[: groups.columns.get_loc("family")])
        rows = [[*row[keys], *_fit_cells(row)] for _, row in groups.head(MOST_ROWS).iterrows()]
        table(
            [*keys, "values", "mean", "sd", "distribution"],
            rows,
            left=[*range(len(keys)), len(keys) + 3],
        )
        cut_short(len(groups), MOST_ROWS)


def show_demand(history: "twin.DemandHistory", summary: "pd.DataFrame") -> None:
    patterns = ", ".join(
        f"{count:,} {name}" for name, count in summary.pattern.value_counts().items()
    )
    say(f"{history.headline[:-1]}: {patterns}.", "bold")
    say(f"Read from: {'; '.join(f'{role} = {title}' for role, title in history.titles.items())}.")
    _left_out(history.left_out)
    rows, keys = [], list(history.names)
    for place, row in summary.nlargest(MOST_ROWS, "mean").iterrows():
        units = history.units[:, place].tolist()
        swings = (f"{row[name]:.0%}" * bool(row[name]) for name in ("weekday_swing", "month_swing"))
        trend = f"{row.yearly_trend:+.0%}" * bool(row.yearly_trend)
        rows.append(
            [
                *row[keys],
                row.pattern,
                figure(row["mean"]),
                f"{row.zeros:.0%}",
                *swings,
                trend,
                _course(units),
            ]
        )
    headings = [
        *keys,
        "pattern",
        f"a {history.unit}",
        "zeros",
        "by weekday",
        "by month",
        "a year",
        "course",
    ]
    table(headings, rows, left=[*range(len(keys) + 1), len(headings) - 1])
    cut_short(len(summary), MOST_ROWS)


def _course(values: Sequence[float]) -> str:
    import numpy as np

    spans = (
        span[~np.isnan(span)] for span in np.array_split(np.array(values), min(24, len(values)))
    )
    means = [span.mean() if len(span) else math.nan for span in spans]
    return sparkline(means, 0, float(np.nanmax(means)))


def show_inputs(inputs: "pd.DataFrame") -> None:
    if inputs.empty:
        say("No cell of the model uses a history.")
    for name, groups in inputs.groupby("input", sort=False):
        say(name, "bold")
        rows = [[row.group, *_fit_cells(row)] for _, row in groups.head(MOST_ROWS).iterrows()]
        table(["group", "values", "mean", "sd", "distribution"], rows, left=(0, 4))
        cut_short(len(groups), MOST_ROWS)


def show_sync(synced: "twin.Synced") -> None:
    if not synced.is_new:
        say(f"Nothing has changed since {synced.folder}.", "bold")
        return
    say(
        f"The start moves from {synced.previous_start:%Y-%m-%d} to {synced.model.network.settings.start:%Y-%m-%d}.",
        "bold",
    )
    changes, rows = synced.changes, []
    size = (changes.after.fillna(0) - changes.before.fillna(0)).abs()
    for what, own in changes.iloc[(-size).argsort(kind="stable")].groupby("what", sort=False):
        rows += [
            [what, row.name, figure(row.before), figure(row.after)]
            for row in own.head(8).itertuples()
        ]
        rows += [[what, f"and {len(own) - 8:,} more", "", ""]] * (len(own) > 8)
    if rows:
        table(["", "", "before", "after"], rows, left=(0, 1))
    say(f"Saved as {synced.folder}.")
