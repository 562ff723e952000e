"""Explanations, monitors, regressions and classifiers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    colour,
    faint,
    figure,
    names_axis,
    plain,
    rows_height,
)
from dashboard.figures.time import band

_DOTTED = {"color": GREY, "dash": "dot", "width": 1.5}
_SHARE = {"tickformat": ".0%"}


def _upright_line(x: object) -> dict[str, object]:
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": _DOTTED}


def change_parts(subgroups: pd.DataFrame) -> go.Figure:
    """From an explanation's `subgroups`."""
    colours = subgroups.kind.map({"rate": BLUE, "mix": ORANGE, "everywhere": GREY})
    hover = {
        "hovertext": (subgroups.kind + ": " + subgroups.description).map(plain),
        "hoverinfo": "text+x",
    }
    bars = go.Bar(
        x=subgroups.part,
        y=np.arange(len(subgroups)),
        orientation="h",
        marker_color=colours,
        **hover,
    )
    return figure(
        [bars],
        rows_height(len(subgroups), least=300),
        yaxis=names_axis(subgroups.description),
        xaxis={"title": "Part of the change"},
    )


def change_course(course: pd.DataFrame, change: object) -> go.Figure:
    """From an explanation's `course`."""
    whole, *groups = course.columns[1:]
    colours = {whole: INK} | {name: colour(place) for place, name in enumerate(groups)}
    lines = [
        go.Scatter(
            x=course.time, y=course[name], name=plain(name, 30), mode="lines", line={"color": ink}
        )
        for name, ink in colours.items()
    ]
    return figure(lines, shapes=[_upright_line(change)], hovermode="x", showlegend=True)


def scored(points: pd.DataFrame, shocks: pd.DataFrame) -> go.Figure:
    """From a monitor's `points` and `shocks` of one series. Rows that were fitted lack a band."""
    flagged = points.merge(shocks, on="time") if len(shocks) else points[:0].assign(kind="")
    judged = points.dropna(subset="low")
    traces = [
        band(
            judged.time, judged.low, judged.high, faint(BLUE, 0.16), "Expected, nine times in ten"
        ),
        go.Scatter(
            x=points.time,
            y=points.value,
            name="Actual",
            mode="lines+markers",
            line={"color": INK, "width": 1},
            marker={"size": 4},
        ),
        go.Scatter(
            x=flagged.time,
            y=flagged.value,
            name="Flagged",
            mode="markers",
            marker={"color": RED, "size": 10},
            text=flagged.kind,
        ),
    ]
    shifts = shocks.time[shocks.kind == "level shift"]
    return figure(traces, shapes=[_upright_line(time) for time in shifts], hovermode="x")


def estimates(coefficients: pd.DataFrame, title: str = "") -> go.Figure:
    """From a regression's `coefficients`, on an axis with that `title`."""
    return _dots(coefficients, {"title": plain(title, 50), "rangemode": "tozero"})


def ratios(table: pd.DataFrame, title: str) -> go.Figure:
    """From a regression's `ratios`, on a logarithmic axis with that `title`."""
    axis: dict[str, object] = {
        "title": plain(title, 50),
        "type": "log",
        "tickprefix": "×",
        "minorloglabels": "complete",
    }
    drawn = _dots(table.rename(columns={"ratio": "estimate"}), axis)
    # A trace, unlike a shape, keeps no change within the axis's range.
    no_change = go.Scatter(
        x=[1, 1], y=[-0.5, len(table) - 0.5], mode="lines", line=_DOTTED, hoverinfo="skip"
    )
    return drawn.add_trace(no_change).update_layout(showlegend=False)


def _dots(coefficients: pd.DataFrame, axis: dict[str, object]) -> go.Figure:
    margins = {
        "array": (coefficients.high - coefficients.estimate).fillna(0),
        "arrayminus": (coefficients.estimate - coefficients.low).fillna(0),
        "color": BLUE,
        "thickness": 1.5,
        "width": 0,
    }
    dots = go.Scatter(
        x=coefficients.estimate,
        y=np.arange(len(coefficients)),
        mode="markers",
        error_x=margins,
        name="",
    )
    return figure(
        [dots],
        rows_height(len(coefficients), 24),
        yaxis=names_axis(coefficients.term),
        xaxis=axis,
    )


def shuffled_errors(bins: pd.DataFrame, own: float, title: str) -> go.Figure:
    """The `shuffles` with an error from `low` to `high`, and the model's `own`, under a `title`."""
    traces = [
        go.Bar(
            x=(bins.low + bins.high) / 2,
            y=bins.shuffles,
            width=bins.high - bins.low,
            name="Shuffled targets",
            marker_color=GREY,
        ),
        go.Scatter(
            x=[own, own],
            y=[0, bins.shuffles.max()],
            name="The model",
            mode="lines",
            line={"color": RED, "width": 3},
        ),
    ]
    return figure(traces, xaxis={"title": title}, yaxis={"title": "Shuffles"})


def cutoff_curve(cutoffs: pd.DataFrame, x: str, y: str, titles: tuple[str, str]) -> go.Figure:
    """Two columns of a classifier's `cutoffs`, beside what chance gives."""
    is_lift = y == "lift"
    by_chance = [1, 1] if is_lift else [0, 1]
    x_title, y_title = titles
    traces = [
        go.Scatter(x=[0, 1], y=by_chance, mode="lines", line=_DOTTED, hoverinfo="skip"),
        go.Scatter(
            x=cutoffs[x],
            y=cutoffs[y],
            mode="lines",
            line={"color": BLUE},
            text=cutoffs.cutoff.map("cut-off {:.3g}".format),
            name="",
        ),
    ]
    return figure(
        traces,
        showlegend=False,
        xaxis={"title": x_title} | _SHARE,
        yaxis={"title": y_title} | ({} if is_lift else _SHARE),
    )


def accuracy_course(periods: pd.DataFrame) -> go.Figure:
    """From a classifier's `periods`."""
    traces = [
        go.Scatter(
            x=periods.time,
            y=periods.auc,
            name="AUC",
            error_y={"array": 2 * periods.auc_se, "thickness": 1, "width": 0},
        ),
        go.Scatter(
            x=periods.time,
            y=periods.psi,
            name="Largest drift of an input (PSI)",
            text=periods.input.map(plain),
        ),
    ]
    return figure(traces, yaxis={"rangemode": "tozero"})
