"""What the levers do, and how a run settles."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    ORANGE,
    faint,
    figure,
    kpi_axis,
    names_axis,
    plain,
    rows_height,
)


def _margins(table: pd.DataFrame, column: str) -> dict[str, object]:
    above, below = table[f"{column}_high"] - table[column], table[column] - table[f"{column}_low"]
    return {"array": above.fillna(0), "arrayminus": below.fillna(0), "thickness": 1, "width": 2}


def _paired_bars(
    table: pd.DataFrame, columns: dict[str, str], axis: dict[str, object]
) -> go.Figure:
    bars = (
        go.Bar(
            x=table[column],
            y=np.arange(len(table)),
            orientation="h",
            name=name,
            marker_color=ink,
            error_x=_margins(table, column),
            hoverinfo="x+name",
        )
        for (column, name), ink in zip(columns.items(), (ORANGE, BLUE), strict=True)
    )
    return figure(bars, rows_height(len(table), 44, 220), xaxis=axis, yaxis=names_axis(table.lever))


def tornado(ends: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """From the `tornado` rows of one KPI."""
    axis = kpi_axis(kpi, f"{words.axis_title(kpi, currency)}: change from the model as it is")
    return _paired_bars(ends, {"at_min": "At its low end", "at_max": "At its high end"}, axis)


def sobol_shares(indices: pd.DataFrame) -> go.Figure:
    """From the `sobol` rows of one KPI."""
    axis: dict[str, object] = {
        "title": "Share of the variance",
        "tickformat": ".0%",
        "range": [0, 1],
    }
    return _paired_bars(indices, {"first_order": "Alone", "total": "With interactions"}, axis)


def sweep_points(points: pd.DataFrame, lever: str, kpi: str, currency: str = "") -> go.Figure:
    """From a sweep's `points`."""
    dots = go.Scatter(
        x=points[lever],
        y=points[kpi],
        mode="markers",
        marker={"color": BLUE, "size": 7},
        error_y=_margins(points, kpi) | {"color": faint(BLUE, 0.4)},
        name="",
    )
    return figure(
        [dots],
        xaxis={"title": plain(lever, 40)},
        yaxis=kpi_axis(kpi, words.axis_title(kpi, currency)),
    )


def settling(levels: pd.DataFrame, level: str) -> go.Figure:
    """From a warm-up study's `weekly_levels`."""
    line = go.Scatter(x=levels.day, y=levels[level], mode="lines", line={"color": BLUE}, name="")
    return figure([line], xaxis={"title": "Day"}, yaxis={"title": "Units", "rangemode": "tozero"})
