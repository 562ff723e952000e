"""A forecast over its history."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.figures.style import BLUE, INK, RED
from dashboard.figures.time import band


def forecast_fan(history: pd.DataFrame, periods: pd.DataFrame) -> go.Figure:
    """Draws one series, past and future.

    Args:
        history: Its rows of `Forecast.history`.
        periods: Its rows of `Forecast.periods`.

    Returns:
        What was sold, with the periods out of stock marked; and the mean forecast, in a band for
        each pair of quantiles.
    """
    quantiles = list(periods.filter(regex=r"^p\d"))
    traces = [
        style.line(history.date, history.quantity, "Sold", style.faint(INK, 0.7), 1.2),
        style.line(periods.date, periods["mean"], "Mean forecast", BLUE),
    ]
    for low, high in zip(quantiles[: len(quantiles) // 2], quantiles[::-1], strict=False):
        name = f"{low[1:]}% to {high[1:]}%"
        traces.append(
            band(periods.date, periods[low], periods[high], style.faint(BLUE, 0.15), name)
        )
    short = history[~history.in_stock]
    if len(short):
        marker = {"color": RED, "size": 6, "symbol": "circle-open"}
        name = "Wanted while out of stock"
        traces.append(
            go.Scatter(x=short.date, y=short.wanted, name=name, mode="markers", marker=marker)
        )
    units = {"title": "Units a period", "hoverformat": ",.4~r", "rangemode": "tozero"}
    return style.figure(traces, 340, yaxis=units, hovermode="x")
