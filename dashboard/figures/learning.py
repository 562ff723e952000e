"""Surrogates, causal effects, nets and synthetic rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    faint,
    figure,
    kpi_axis,
    names_axis,
    plain,
    rows_height,
)
from dashboard.figures.time import band


def lever_curve(course: pd.DataFrame, lever: str, value: float, kpi: str) -> go.Figure:
    """From a surrogate's `along`."""
    traces = [
        band(course.value, course.p5, course.p95, faint(BLUE, 0.16), "Nine runs in ten"),
        go.Scatter(
            x=course.value, y=course["mean"], name="Mean", mode="lines", line={"color": BLUE}
        ),
        go.Scatter(
            x=[value],
            y=[np.interp(value, course.value, course["mean"])],
            name="Chosen",
            mode="markers",
            marker={"color": INK, "size": 9},
        ),
    ]
    return figure(
        traces, 260, xaxis={"title": plain(lever, 40)}, yaxis=kpi_axis(kpi, words.label(kpi))
    )


def predicted_against_simulated(checks: pd.DataFrame, kpi: str) -> go.Figure:
    """From a surrogate's `checks` of one KPI."""
    ends = [checks.simulated.min(), checks.simulated.max()]
    traces = [
        go.Scatter(
            x=ends,
            y=ends,
            mode="lines",
            line={"color": GREY, "width": 1},
            showlegend=False,
            hoverinfo="skip",
        ),
        go.Scatter(
            x=checks.simulated,
            y=checks.linear,
            name="A linear fit",
            mode="markers",
            marker={"color": ORANGE, "symbol": "x"},
        ),
        go.Scatter(
            x=checks.simulated,
            y=checks.predicted,
            name="The surrogate",
            mode="markers",
            marker={"color": BLUE},
        ),
    ]
    return figure(traces, xaxis=kpi_axis(kpi, "Simulated"), yaxis=kpi_axis(kpi, "Predicted"))


def propensities(bins: pd.DataFrame) -> go.Figure:
    """Histograms of the `chance` of treatment, with the rows `treated` and `untreated`."""
    bars = [
        go.Bar(x=bins.chance, y=bins[arm], name=arm.capitalize(), marker_color=faint(colour, 0.6))
        for arm, colour in [("untreated", ORANGE), ("treated", BLUE)]
    ]
    return figure(
        bars,
        barmode="overlay",
        bargap=0.05,
        xaxis={"title": "Chance of treatment", "tickformat": ".0%"},
        yaxis={"title": "Rows"},
    )


def side_by_side(names: pd.Series, columns: Mapping[str, pd.Series], title: str) -> go.Figure:
    """A row for each name, with a dot for each column."""
    dots = (
        go.Scatter(
            x=values, y=np.arange(len(names)), name=label, mode="markers", marker={"size": 8}
        )
        for label, values in columns.items()
    )
    return figure(
        dots, rows_height(len(names), 20, 300), yaxis=names_axis(names), xaxis={"title": title}
    )


def learning_curve(curve: pd.DataFrame) -> go.Figure:
    """From a net's `curve`."""
    lines = (
        go.Scatter(x=curve.step, y=curve[name], name=words.label(name), mode="lines")
        for name in ("training", "validation")
    )
    return figure(lines, xaxis={"title": "Steps"}, yaxis={"title": "Loss"})
