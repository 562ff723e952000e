"""How a KPI spreads over the replications."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import twin
from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, GREEN, GREY, RED


def _box(place: int, values: pd.Series) -> go.Box:
    """Only five numbers go to the browser, however many replications there are."""
    low, q1, median, q3, high = values.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    ink = style.colour(place)
    return go.Box(
        y=[place],
        lowerfence=[low],
        q1=[q1],
        median=[median],
        q3=[q3],
        upperfence=[high],
        orientation="h",
        name=style.plain(values.name),
        hoverinfo="x",
        line={"color": ink, "width": 1.5},
        fillcolor=style.faint(ink, 0.25),
        width=0.55,
    )


def box_plot(matrix: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """Draws how a KPI spreads in each scenario.

    Args:
        matrix: What `Results.matrix` gives: a column for each scenario.
        kpi: The KPI's name.
        currency: For the title of the axis.

    Returns:
        Boxes that hold half of the replications, with whiskers that hold nine in ten.
    """
    boxes = [_box(place, matrix[name]) for place, name in enumerate(matrix)]
    return style.figure(
        boxes,
        style.rows_height(len(boxes), least=200),
        showlegend=False,
        xaxis=style.kpi_axis(kpi, words.axis_title(kpi, currency)),
        yaxis=style.names_axis(matrix.columns),
    )


def risk_profile(matrix: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """Draws, for each value of a KPI, the chance of doing worse.

    Args:
        matrix: What `Results.matrix` gives: a column for each scenario.
        kpi: The KPI's name.
        currency: For the title of the axis.

    Returns:
        A curve for each scenario.
    """
    levels = np.linspace(0, 1, 101)
    worse = levels if twin.KPIS[kpi].sign > 0 else 1 - levels
    curves = []
    for place, name in enumerate(matrix):
        values = matrix[name].quantile(levels)
        curves.append(style.line(values, worse, style.plain(name, 30), style.colour(place), 2.5))
    return style.figure(
        curves,
        340,
        xaxis=style.kpi_axis(kpi, words.axis_title(kpi, currency)),
        yaxis={"title": "Chance of doing worse", "tickformat": ".0%", "range": [-0.02, 1.02]},
        showlegend=True,
    )


def gains(ranking: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """Draws each scenario's paired difference from the reference.

    Args:
        ranking: Rows of `Results.ranking`.
        kpi: The KPI that they are ranked by.
        currency: For the title of the axis.

    Returns:
        Bars with their 95% intervals: green for better, and red for worse.
    """
    improvement = twin.KPIS[kpi].sign * ranking.difference
    margin = (ranking.difference_high - ranking.difference).fillna(0)
    bars = style.row_bars(
        ranking.difference,
        width=0.55,
        marker_color=np.select([improvement > 0, improvement < 0], [GREEN, RED], GREY),
        error_x={"array": margin, "thickness": 1.2},
        hoverinfo="x",
    )
    title = words.joined([f"Change in {words.label(kpi).lower()}", words.unit(kpi, currency)], ", ")
    return style.figure(
        [bars],
        style.rows_height(len(ranking), 50),
        xaxis=style.kpi_axis(kpi, title),
        yaxis=style.names_axis(ranking.index),
    )


def _room_for_labels(costs: pd.Series) -> list[float] | None:
    """A range that holds the figures written beyond the ends of the bars."""
    if costs.empty:
        return None
    left = 1.2 * costs.min() - 0.24 * costs.max() if costs.min() < 0 else 0
    return [left, 1.18 * costs.max()]


def cost_breakdown(summary: pd.DataFrame, currency: str = "") -> go.Figure:
    """Draws the mean of each cost that isn't 0.

    Args:
        summary: One scenario's rows of `Results.summary`.
        currency: For the title of the axis.

    Returns:
        Bars, with the largest on top.
    """
    costs = summary["mean"][list(twin.COSTS)].dropna()
    costs = costs[costs != 0].sort_values(ascending=False)
    bars = style.row_bars(
        costs,
        width=0.6,
        marker_color=BLUE,
        hoverinfo="x",
        text=list(map(words.money, costs)),
        textposition="auto",
        insidetextfont={"color": "white"},
        textangle=0,
        cliponaxis=False,
    )
    axis = style.kpi_axis("total_cost", words.joined(["Mean cost", currency], ", "))
    axis["range"] = _room_for_labels(costs)
    return style.figure(
        [bars],
        style.rows_height(len(costs), least=300),
        xaxis=axis,
        yaxis=style.names_axis(map(words.label, costs.index)),
    )
