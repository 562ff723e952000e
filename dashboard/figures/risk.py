"""How a KPI spreads over the replications. A *matrix* is what `Results.matrix` gives."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import twin
from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    colour,
    faint,
    figure,
    kpi_axis,
    names_axis,
    plain,
    rows_height,
)


def box_plot(matrix: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """The box holds half of the replications, and the whiskers nine in ten."""
    boxes = []
    for place, (name, values) in enumerate(matrix.items()):
        low, q1, median, q3, high = (
            [each] for each in values.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
        )
        style = {
            "line": {"color": colour(place), "width": 1.5},
            "fillcolor": faint(colour(place), 0.25),
            "width": 0.55,
        }
        boxes.append(
            go.Box(
                y=[place],
                q1=q1,
                median=median,
                q3=q3,
                lowerfence=low,
                upperfence=high,
                orientation="h",
                name=plain(name),
                hoverinfo="x",
                **style,
            )
        )
    axes = {
        "xaxis": kpi_axis(kpi, words.axis_title(kpi, currency)),
        "yaxis": names_axis(matrix.columns),
    }
    return figure(boxes, rows_height(len(boxes), least=200), showlegend=False, **axes)


def risk_profile(matrix: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """For each value of the KPI, the chance of doing worse."""
    levels = np.linspace(0, 1, 101)
    worse = levels if twin.KPIS[kpi].sign > 0 else 1 - levels
    curves = (
        go.Scatter(
            x=values.quantile(levels),
            y=worse,
            name=plain(name, 30),
            mode="lines",
            line={"color": colour(place), "width": 2.5},
        )
        for place, (name, values) in enumerate(matrix.items())
    )
    chance = {"title": "Chance of doing worse", "tickformat": ".0%", "range": [-0.02, 1.02]}
    return figure(
        curves,
        340,
        xaxis=kpi_axis(kpi, words.axis_title(kpi, currency)),
        yaxis=chance,
        showlegend=True,
    )


def gains(ranking: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """Each scenario's paired difference, with its interval, from `Results.ranking`."""
    better = twin.KPIS[kpi].sign * ranking.difference
    bars = go.Bar(
        x=ranking.difference,
        y=np.arange(len(ranking)),
        orientation="h",
        width=0.55,
        marker_color=np.where(better > 0, GREEN, np.where(better < 0, RED, GREY)),
        error_x={
            "array": (ranking.difference_high - ranking.difference).fillna(0),
            "thickness": 1.2,
        },
        hoverinfo="x",
    )
    title = f"Change in {words.axis_title(kpi, currency)[0].lower()}{words.axis_title(kpi, currency)[1:]}"
    return figure(
        [bars],
        rows_height(len(ranking), 50),
        xaxis=kpi_axis(kpi, title),
        yaxis=names_axis(ranking.index),
    )


def cost_breakdown(summary: pd.DataFrame, currency: str = "") -> go.Figure:
    """From one scenario's rows of `Results.summary`."""
    costs = summary["mean"][list(twin.COSTS)]
    costs = costs[costs != 0].sort_values(ascending=False)
    bars = go.Bar(
        x=costs, y=np.arange(len(costs)), orientation="h", width=0.6, marker_color=BLUE, hoverinfo="x",
        text=list(map(words.number, costs)), textposition="outside", cliponaxis=False,
    )  # fmt: skip
    reach = (
        [min(costs.min(), 0) * 1.2 - 0.24 * costs.max() * (costs.min() < 0), costs.max() * 1.18]
        if len(costs)
        else None
    )
    axis = kpi_axis("total_cost", ", ".join(filter(None, ["Mean cost", currency]))) | {
        "range": reach
    }
    return figure(
        [bars],
        rows_height(len(costs), least=300),
        xaxis=axis,
        yaxis=names_axis(map(words.label, costs.index)),
    )
