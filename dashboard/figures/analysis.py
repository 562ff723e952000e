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
    """From a monitor's `points` and `shocks` of one series."""
    flagged = points.merge(shocks, on="time") if len(shocks) else points[:0].assign(kind="")
    traces = [
        band(
            points.time, points.low, points.high, faint(BLUE, 0.16), "Expected, nine times in ten"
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


def estimates(coefficients: pd.DataFrame) -> go.Figure:
    """From a regression's `coefficients`."""
    margins = {
        "array": (coefficients.high - coefficients.estimate).fillna(0),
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
        xaxis={"rangemode": "tozero"},
    )


def shuffled_errors(errors: pd.Series, own: float) -> go.Figure:
    """A histogram of the `errors` on shuffled targets, and the model's `own`."""
    counts, edges = np.histogram(errors, 20)
    traces = [
        go.Bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=counts,
            width=np.diff(edges),
            name="Shuffled targets",
            marker_color=GREY,
        ),
        go.Scatter(
            x=[own, own],
            y=[0, counts.max()],
            name="The model",
            mode="lines",
            line={"color": RED, "width": 3},
        ),
    ]
    return figure(traces, xaxis={"title": "Cross-validated error"}, yaxis={"title": "Shuffles"})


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
