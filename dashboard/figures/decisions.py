"""Plans, and what searches found."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, GREEN, GREY

MOST_LINES = 30


def line_load(load: pd.DataFrame) -> go.Figure:
    """Draws the share of each line's hours that each bucket takes.

    Args:
        load: A plan's `load`.

    Returns:
        A heat map of the 30 fullest lines.
    """
    available = load.available_hours.where(load.available_hours > 0)
    shares = load.assign(share=load.planned_hours / available).pivot_table("share", "line", "start")
    fullest = shares.mean(axis=1).nlargest(MOST_LINES).index
    shares = shares.loc[fullest].sort_index()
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
    return style.figure(
        [cells],
        style.rows_height(len(shares), 26, 190),
        yaxis=style.names_axis(shares.index),
        xaxis={"showgrid": False},
    )


def loop_progress(rounds: pd.DataFrame) -> go.Figure:
    """Draws the fill rate that each round of planning promised, and that it simulated at.

    Args:
        rounds: A plan's `rounds`.

    Returns:
        Two lines, with the chosen round marked.
    """
    chosen = rounds[rounds.chosen]
    promised = go.Scatter(
        x=rounds["round"],
        y=rounds.promised_fill_rate,
        name="Promised",
        line={"color": GREY, "dash": "dot"},
    )
    simulated = go.Scatter(
        x=rounds["round"], y=rounds.simulated_fill_rate, name="Simulated", line={"color": BLUE}
    )
    mark = go.Scatter(
        x=chosen["round"],
        y=chosen.simulated_fill_rate,
        name="Chosen",
        mode="markers",
        marker={"color": GREEN, "size": 13},
    )
    return style.figure(
        [promised, simulated, mark],
        280,
        xaxis={"title": "Round", "dtick": 1},
        yaxis=style.kpi_axis("fill_rate", "Fill rate"),
    )


def _extent(values: pd.Series) -> float:
    """Never 0, so that a single point has room around it."""
    return float(max(np.ptp(values), 1e-3 * values.abs().max(), 1e-9))


def frontier(choices: pd.DataFrame, currency: str = "") -> go.Figure:
    """Draws profit against service, for each combination of actions that no other beats.

    Args:
        choices: A recommendation's `frontier`.
        currency: For the title of the axis.

    Returns:
        A dot for each, with the recommended one in green.
    """
    points = choices.assign(x=choices.fill_rate, y=choices.profit).sort_values("x")
    names = points.actions.replace("", "Nothing")
    width = _extent(points.x)
    height = _extent(points.y)
    recommended_first = points.sort_values("recommended", ascending=False)
    sides = style.place_labels(recommended_first, 0.4 * width, 0.07 * height)
    dots = go.Scatter(
        x=points.x,
        y=points.y,
        mode="markers+text",
        marker={"size": 13, "color": np.where(points.recommended, GREEN, BLUE)},
        hovertext=names.map(style.plain),
        hoverinfo="text+x+y",
        cliponaxis=False,
        **style.labels(names, sides, 30),
    )
    xaxis = style.kpi_axis("fill_rate", "Fill rate")
    xaxis["range"] = style.padded(points.x, 0.25 * width)
    yaxis = style.kpi_axis("profit", words.axis_title("profit", currency))
    yaxis["range"] = style.padded(points.y, 0.2 * height)
    return style.figure([dots], 320, xaxis=xaxis, yaxis=yaxis)
