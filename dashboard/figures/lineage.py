"""What feeds what, in flows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import BLUE, GREY, RED, faint, figure, plain, rows_height

MOST_DEPTH = 60
"""Flows that feed each other in a circle would otherwise sink without end."""


def lineage(nodes: pd.DataFrame, links: pd.DataFrame) -> go.Figure:
    """Draws steps and files, each below what feeds it.

    Args:
        nodes: Each with a `label`, a `note`, `is_step` and `stale`.
        links: Each from the row of its `source` to that of its `target`.

    Returns:
        The figure.
    """
    depth = _depths(nodes, links)
    placed = nodes.assign(x=_across(depth), y=-depth)
    traces = [_edges(placed, links)]
    traces += [_marks(own, is_stale) for is_stale, own in placed.groupby("stale")]
    return figure(
        traces,
        rows_height(depth.max() + 1, 38),
        xaxis={"visible": False, "range": [placed.x.min() - 0.5, placed.x.max() + 1]},
        yaxis={"visible": False},
        showlegend=True,
        dragmode="pan",
    )


def _depths(nodes: pd.DataFrame, links: pd.DataFrame) -> np.ndarray:
    depth = np.zeros(len(nodes), int)
    for _ in range(min(len(nodes), MOST_DEPTH)):
        np.maximum.at(depth, links.target, depth[links.source] + 1)
    # What nothing feeds sits just above the first step that reads it.
    reader_depth = pd.Series(depth[links.target], links.source)
    first_reader = reader_depth.groupby(level=0).min()
    unfed = first_reader[~first_reader.index.isin(links.target)]
    depth[unfed.index] = unfed - 1
    return depth


def _across(depth: np.ndarray) -> pd.Series:
    """Centres each level, and shifts every other pair of levels so that long edges show."""
    levels = pd.Series(depth).groupby(depth)
    middle = (levels.transform("size") - 1) / 2
    shift = 0.25 * (depth // 2 % 2)
    return levels.cumcount() - middle + shift


def _edges(nodes: pd.DataFrame, links: pd.DataFrame) -> go.Scatter:
    breaks = np.full(len(links), np.nan)
    x = np.column_stack([nodes.x[links.source], nodes.x[links.target], breaks])
    y = np.column_stack([nodes.y[links.source], nodes.y[links.target], breaks])
    return go.Scatter(
        x=x.ravel(),
        y=y.ravel(),
        mode="lines",
        line={"color": faint(GREY, 0.6)},
        hoverinfo="skip",
        showlegend=False,
    )


def _marks(nodes: pd.DataFrame, is_stale: bool) -> go.Scatter:
    return go.Scatter(
        x=nodes.x,
        y=nodes.y,
        name="Stale" if is_stale else "Up to date",
        mode="markers+text",
        marker={
            "color": RED if is_stale else BLUE,
            "size": 13,
            "symbol": np.where(nodes.is_step, "square", "circle"),
        },
        text=[plain(each, 34) for each in nodes.label],
        textposition="middle right",
        hovertext=nodes.note.map(plain),
        hoverinfo="text",
    )
