"""What the levers do, and how a run settles."""

import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, ORANGE


def _margins(table: pd.DataFrame, column: str) -> dict[str, object]:
    above = table[f"{column}_high"] - table[column]
    below = table[column] - table[f"{column}_low"]
    return {"array": above.fillna(0), "arrayminus": below.fillna(0), "thickness": 1, "width": 2}


def _bars(table: pd.DataFrame, column: str, name: str, ink: str) -> go.Bar:
    margins = _margins(table, column)
    return style.row_bars(
        table[column], name=name, marker_color=ink, error_x=margins, hoverinfo="x+name"
    )


def _by_lever(table: pd.DataFrame, bars: list[go.Bar], axis: dict[str, object]) -> go.Figure:
    height = style.rows_height(len(table), 44, 220)
    return style.figure(bars, height, xaxis=axis, yaxis=style.names_axis(table.lever))


def tornado(ends: pd.DataFrame, kpi: str, currency: str = "") -> go.Figure:
    """Draws what each lever changes at the ends of its range.

    Args:
        ends: The `tornado` rows of one KPI.
        kpi: Its name.
        currency: For the title of the axis.

    Returns:
        Two bars for each lever, with their 95% intervals.
    """
    title = f"{words.axis_title(kpi, currency)}: change from the model as it is"
    bars = [
        _bars(ends, "at_min", "At its low end", ORANGE),
        _bars(ends, "at_max", "At its high end", BLUE),
    ]
    return _by_lever(ends, bars, style.kpi_axis(kpi, title))


def sobol_shares(indices: pd.DataFrame) -> go.Figure:
    """Draws each lever's share of the variance, alone and with its interactions.

    Args:
        indices: The `sobol` rows of one KPI.

    Returns:
        Two bars for each lever, with their 95% intervals.
    """
    bars = [
        _bars(indices, "first_order", "Alone", ORANGE),
        _bars(indices, "total", "With interactions", BLUE),
    ]
    return _by_lever(
        indices, bars, {"title": "Share of the variance", "tickformat": ".0%", "range": [0, 1]}
    )


def sweep_points(points: pd.DataFrame, lever: str, kpi: str, currency: str = "") -> go.Figure:
    """Draws a KPI against one lever.

    Args:
        points: A sweep's `points`.
        lever: The lever's name.
        kpi: The KPI's name.
        currency: For the title of the axis.

    Returns:
        A dot for each point, with its 95% interval.
    """
    dots = go.Scatter(
        x=points[lever],
        y=points[kpi],
        mode="markers",
        marker={"color": BLUE, "size": 7},
        error_y=_margins(points, kpi) | {"color": style.faint(BLUE, 0.4)},
        name="",
    )
    return style.figure(
        [dots],
        xaxis={"title": style.plain(lever, 40)},
        yaxis=style.kpi_axis(kpi, words.axis_title(kpi, currency)),
    )


def settling(levels: pd.DataFrame, level: str) -> go.Figure:
    """Draws how a level settles.

    Args:
        levels: A warm-up study's `weekly_levels`.
        level: One of its columns, such as `on_hand`.

    Returns:
        A line over the days of the run.
    """
    return style.figure(
        [style.line(levels.day, levels[level], "", BLUE)],
        xaxis={"title": "Day"},
        yaxis={"title": "Units", "rangemode": "tozero"},
    )
