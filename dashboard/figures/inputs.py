"""Fits over their data, and the simulation beside what happened."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    faint,
    figure,
    names_axis,
    plain,
    rows_height,
)
from dashboard.figures.time import band


def density(bands: pd.DataFrame) -> go.Figure:
    """From `Fits.density`."""
    middle = (bands.low + bands.high) / 2
    traces = [
        go.Bar(
            x=middle,
            y=bands.observed,
            width=0.94 * (bands.high - bands.low),
            name="Observed",
            marker_color=faint(BLUE, 0.45),
        ),
        go.Scatter(
            x=middle,
            y=bands.fitted,
            name="Fitted",
            mode="lines+markers",
            line={"color": RED},
            marker={"size": 4},
        ),
    ]
    return figure(
        traces, yaxis={"title": "Share of values", "tickformat": ".2~%"}, xaxis={"showgrid": False}
    )


def quantile_plot(quantiles: pd.DataFrame) -> go.Figure:
    """From `Fits.quantiles`."""
    values = quantiles[["fitted", "observed"]].to_numpy()
    ends = [values.min(initial=np.inf), values.max(initial=0)]
    traces = [
        go.Scatter(
            x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dot"}, hoverinfo="skip"
        ),
        go.Scatter(
            x=quantiles.fitted,
            y=quantiles.observed,
            mode="markers",
            marker={"color": BLUE, "size": 5},
            name="",
        ),
    ]
    return figure(
        traces,
        showlegend=False,
        xaxis={"title": "Fitted quantile"},
        yaxis={"title": "Observed quantile"},
    )


def demand_course(course: pd.DataFrame) -> go.Figure:
    """A `date`, the `observed` demand and the `expected`."""
    traces = [
        go.Scatter(
            x=course.date,
            y=course.observed,
            name="Observed",
            mode="lines",
            line={"color": BLUE, "width": 1},
        ),
        go.Scatter(
            x=course.date,
            y=course.expected,
            name="Season and trend",
            mode="lines",
            line={"color": ORANGE},
        ),
    ]
    return figure(traces, yaxis={"title": "Units", "rangemode": "tozero"}, hovermode="x")


def against_actual(periods: pd.DataFrame) -> go.Figure:
    """From the `periods` of a validation, for one KPI and series."""
    traces = [
        band(periods.date, periods.low, periods.high, faint(BLUE, 0.16), "Nine runs in ten"),
        go.Scatter(
            x=periods.date,
            y=periods["mean"],
            name="Simulated mean",
            mode="lines",
            line={"color": BLUE},
        ),
        go.Scatter(
            x=periods.date,
            y=periods.actual,
            name="Actual",
            mode="markers",
            marker={"color": np.where(periods.inside, INK, RED)},
        ),
    ]
    is_rate = periods.kpi.map(words.is_share).all()
    return figure(traces, yaxis={"tickformat": ".1~%" if is_rate else ""}, hovermode="x")


def variance_shares(shares: pd.DataFrame) -> go.Figure:
    """From the `uncertainty` of one KPI."""
    margins = {
        "array": shares.share_high - shares.share,
        "arrayminus": shares.share - shares.share_low,
        "color": INK,
    }
    is_all_data = np.arange(len(shares)) == 0
    bars = go.Bar(
        x=shares.share,
        y=np.arange(len(shares)),
        orientation="h",
        marker_color=np.where(is_all_data, BLUE, faint(BLUE, 0.5)),
        error_x=margins | {"thickness": 1, "width": 3},
        hovertext=shares.input.map(plain),
        hoverinfo="text+x",
    )
    # `supply.lead_time = fit(receipts.days): A` becomes `supply.lead_time: A`.
    names = shares.input.str.replace(r" = .*\)(:?)", r"\1", regex=True)
    return figure(
        [bars],
        rows_height(len(shares)),
        yaxis=names_axis(names),
        xaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )
