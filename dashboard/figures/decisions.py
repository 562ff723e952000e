"""Plans, and what searches found."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREEN,
    GREY,
    figure,
    kpi_axis,
    names_axis,
    place_labels,
    plain,
    rows_height,
)

MOST_LINES = 30


def line_load(load: pd.DataFrame) -> go.Figure:
    """From a plan's `load`: the share of each line's hours that each bucket takes."""
    shares = load.assign(
        share=load.planned_hours / load.available_hours.where(load.available_hours > 0)
    )
    shares = shares.pivot_table("share", "line", "start")
    shares = shares.loc[shares.mean(axis=1).nlargest(MOST_LINES).index].sort_index()
    cells = go.Heatmap(
        x=shares.columns,
        y=np.arange(len(shares)),
        z=shares.to_numpy("f4"),
        zmin=0,
        zmax=1,
        ygap=3,
        colorscale=["#f4f8fb", "#7db7dc", "#004770"],
        colorbar={"tickformat": ".0%", "thickness": 12, "outlinewidth": 0},
        hovertemplate="%{x|%e %b %Y}: %{z:.0%}<extra></extra>",
    )
    return figure(
        [cells],
        rows_height(len(shares), 26, 190),
        yaxis=names_axis(shares.index),
        xaxis={"showgrid": False},
    )


def loop_progress(rounds: pd.DataFrame) -> go.Figure:
    chosen = rounds[rounds.chosen]
    traces = [
        go.Scatter(
            x=rounds["round"],
            y=rounds.promised_fill_rate,
            name="Promised",
            line={"color": GREY, "dash": "dot"},
        ),
        go.Scatter(
            x=rounds["round"], y=rounds.simulated_fill_rate, name="Simulated", line={"color": BLUE}
        ),
        go.Scatter(
            x=chosen["round"],
            y=chosen.simulated_fill_rate,
            name="Chosen",
            mode="markers",
            marker={"color": GREEN, "size": 13},
        ),
    ]
    return figure(
        traces, 280, xaxis={"title": "Round", "dtick": 1}, yaxis=kpi_axis("fill_rate", "Fill rate")
    )


def frontier(choices: pd.DataFrame, currency: str = "") -> go.Figure:
    """From the `frontier` of a recommendation."""
    points = choices.assign(
        x=choices.fill_rate, y=choices.profit, name=choices.actions.replace("", "Nothing")
    ).sort_values("x")
    width, height = (
        max(np.ptp(points[axis]), 1e-3 * points[axis].abs().max(), 1e-9) for axis in "xy"
    )
    sides = place_labels(
        points.sort_values("recommended", ascending=False), 0.4 * width, 0.07 * height
    ).reindex(points.index)
    marks = go.Scatter(
        x=points.x,
        y=points.y,
        mode="markers+text",
        marker={"size": 13, "color": np.where(points.recommended, GREEN, BLUE)},
        text=points.name.map(lambda name: plain(name, 30)).where(sides.notna(), ""),
        textposition=sides.fillna("top center"),
        hovertext=points.name.map(plain),
        hoverinfo="text+x+y",
        cliponaxis=False,
    )
    xaxis = kpi_axis("fill_rate", "Fill rate") | {
        "range": [points.x.min() - 0.25 * width, points.x.max() + 0.25 * width]
    }
    yaxis = kpi_axis("profit", words.axis_title("profit", currency)) | {
        "range": [points.y.min() - 0.2 * height, points.y.max() + 0.2 * height]
    }
    return figure([marks], 320, xaxis=xaxis, yaxis=yaxis)
