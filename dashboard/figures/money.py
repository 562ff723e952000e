"""Money over time, and amounts by their parts."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.time import fan


def money_fan(bands: pd.DataFrame, name: str, currency: str = "") -> go.Figure:
    """Draws how a sum of money spreads over the replications, at the close of each period.

    Args:
        bands: As for `fan`.
        name: What the sum is, for the title of the axis.
        currency: Likewise.

    Returns:
        The median, in bands that hold half of the runs and nine in ten.
    """
    title = style.plain(words.joined([name, currency], ", "))
    return fan(bands, "cash_flow").update_yaxes(title_text=title, rangemode="tozero")


def parts_by_row(parts: pd.DataFrame, name: str, unit: str = "") -> go.Figure:
    """Draws some amounts, each as the sum of its parts.

    Args:
        parts: A row for each amount, and a column for each part.
        name: What the amounts are, for the title of the axis.
        unit: Likewise.

    Returns:
        Stacked bars.
    """
    return stacked_rows(parts, style.kpi_axis("total_cost", words.joined([name, unit], ", ")))


def stacked_rows(parts: pd.DataFrame, axis: dict[str, Any]) -> go.Figure:
    """A bar for each row of `parts`, stacked from its columns along that `axis`."""
    bars = [
        style.row_bars(values, name=name, width=0.6, hoverinfo="x+name")
        for name, values in parts.items()
    ]
    return style.figure(
        bars,
        style.rows_height(len(parts)),
        barmode="relative",
        showlegend=list(parts) != [axis["title"]],
        xaxis=axis,
        yaxis=style.names_axis(parts.index),
    )
