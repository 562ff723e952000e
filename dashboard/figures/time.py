"""Service and shortage over time."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, GREY, ORANGE

MOST_CAUSES = 4
LEAST_CAUSE = 0.005
LEAST_COVERED = 0.8
"""Causes are told apart by site only if the largest few then hold this share of the shortage."""


def band(x: Any, low: Any, high: Any, fill: str, name: str = "", **more: Any) -> go.Scatter:
    """The area from `low` to `high`. It is in the legend if it has a `name`."""
    return go.Scatter(
        x=np.append(x, x[::-1]),
        y=np.append(low, high[::-1]),
        line={"width": 0},
        mode="lines",
        fill="toself",
        fillcolor=fill,
        hoverinfo="skip",
        name=name,
        showlegend=bool(name),
        **more,
    )


def fan(bands: pd.DataFrame, kpi: str = "fill_rate") -> go.Figure:
    """Draws how a KPI spreads over the replications, in each period.

    Args:
        bands: A `date`, and the percentiles `p5`, `p25`, `p50`, `p75` and `p95`, as one measure's
            rows of a digest's `series` have them.
        kpi: The KPI's name.

    Returns:
        The median, in bands that hold half of the runs and nine in ten.
    """
    traces = [
        style.line(bands.date, bands.p50, "Median", BLUE),
        band(bands.date, bands.p25, bands.p75, style.faint(BLUE, 0.25), "Half of the runs"),
        band(bands.date, bands.p5, bands.p95, style.faint(BLUE, 0.13), "Nine runs in ten"),
    ]
    return style.figure(traces, yaxis=style.kpi_axis(kpi, words.axis_title(kpi, "")), hovermode="x")


def _axis_number(panel: int) -> str:
    """Plotly's axes are y, y2, y3…"""
    return str(panel + 1) if panel else ""


def _panel_axes(measures: list[str]) -> dict[str, Any]:
    axes = {}
    for panel, measure in enumerate(measures):
        title = "Stock, units" if measure == "on_hand" else words.label(measure)
        axis = style.kpi_axis(measure, title)
        top = 1 - panel / len(measures)
        axis["domain"] = [top - 0.88 / len(measures), top]
        axes[f"yaxis{_axis_number(panel)}"] = axis
    return axes


def timeline(series: pd.DataFrame) -> go.Figure:
    """Draws service, stock and utilisation on one time axis.

    Args:
        series: A digest's `series`.

    Returns:
        A panel for each `measure`, with a median and a band for each `group`.
    """
    measures = list(series.measure.unique())
    groups = list(series.group.unique())
    traces = []
    in_legend = set()
    for (measure, group), rows in series.groupby(["measure", "group"], sort=False):
        ink = style.colour(groups.index(group))
        place: dict[str, Any] = {
            "yaxis": f"y{_axis_number(measures.index(measure))}",
            "legendgroup": group,
        }
        median = style.line(rows.date, rows.p50, style.plain(group, 30), ink, **place)
        median.showlegend = group not in in_legend
        in_legend.add(group)
        traces.append(band(rows.date, rows.p5, rows.p95, style.faint(ink, 0.15), **place))
        traces.append(median)
    return style.figure(
        traces,
        60 + 140 * len(measures),
        xaxis={"anchor": f"y{_axis_number(max(len(measures) - 1, 0))}"},
        hovermode="x unified",
        hoversubplots="axis",
        **_panel_axes(measures),
    )


def _cause_names(causes: pd.DataFrame) -> pd.Series:
    alone = causes.cause.map(words.cause)
    with_site = alone + " at " + causes.site
    largest = causes.units.groupby(with_site).sum().nlargest(MOST_CAUSES)
    return alone if largest.sum() < LEAST_COVERED * causes.units.sum() else with_site


def causes_by_month(causes: pd.DataFrame) -> go.Figure:
    """Draws the units that were late or lost in each month, by their cause.

    Args:
        causes: What `Results.causes` gives by month, cause and site, with those as columns.

    Returns:
        Stacked bars: the largest four causes, and the others together.
    """
    causes = causes.groupby(["month", "cause", "site"], as_index=False).units.sum()
    names = _cause_names(causes)
    largest = causes.units.groupby(names).sum().nlargest(MOST_CAUSES)
    named = largest.index[largest >= LEAST_CAUSE * causes.units.sum()]
    inks = {name: style.colour(place) for place, name in enumerate(named)} | {"Others": GREY}
    names = names.where(names.isin(named), "Others")
    months = causes.units.groupby([names, causes.month]).sum()
    bars = [
        go.Bar(
            x=months[name].index,
            y=months[name],
            name=style.plain(name, 44),
            marker_color=ink,
            xperiod="M1",
        )
        for name, ink in inks.items()
        if name in months.index
    ]
    return style.figure(
        bars,
        320,
        barmode="stack",
        showlegend=True,
        yaxis={"title": "Units late or lost", "hoverformat": ",.0f"},
        xaxis={"hoverformat": "%b %Y", "ticklabelmode": "period"},
    )


def weekly_shortage(forecast: pd.DataFrame) -> go.Figure:
    """Draws the units that are expected to be short in each week.

    Args:
        forecast: Rows of `Results.shortage_forecast`.

    Returns:
        Bars; and for one product at one site, a line with the chance of a shortage.
    """
    by_week = forecast.groupby("week")
    weeks = by_week.agg(units=("expected_units", "sum"), chance=("probability", "max"))
    weeks = weeks.asfreq("7D", fill_value=0)
    traces = [go.Bar(x=weeks.index, y=weeks.units, name="Expected units short", marker_color=BLUE)]
    if forecast["product"].nunique() == forecast.site.nunique() == 1:
        name = "Chance of a shortage"
        traces.append(style.line(weeks.index, weeks.chance, name, ORANGE, yaxis="y2"))
    chance_axis = {
        "overlaying": "y",
        "side": "right",
        "tickformat": ".0%",
        "range": [0, 1.02],
        "showgrid": False,
        "tickmode": "auto",
    }
    return style.figure(
        traces,
        270,
        yaxis={"title": "Units a week", "hoverformat": ",.3~r"},
        yaxis2=chance_axis,
        showlegend=True,
        hovermode="x unified",
    )
