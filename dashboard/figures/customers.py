"""How well customers are served, and what that costs."""

import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.money import stacked_rows


def customer_service(customers: pd.DataFrame) -> go.Figure:
    """Draws the service that each customer gets.

    Args:
        customers: Rows of one scenario's `Results.by_customer`.

    Returns:
        A row for each, with its fill rate, line fill rate and OTIF, and their 95% intervals.
    """
    symbols = {"fill_rate": "circle", "line_fill_rate": "square", "otif": "diamond"}
    traces = [
        go.Scatter(
            x=customers[kpi],
            y=[row + 0.22 * (place - 1) for row in range(len(customers))],
            name=words.label(kpi),
            mode="markers",
            marker={"symbol": symbol, "size": 7, "color": style.colour(place)},
            error_x={
                "array": (customers[f"{kpi}_high"] - customers[kpi]).fillna(0),
                "arrayminus": (customers[kpi] - customers[f"{kpi}_low"]).fillna(0),
                "thickness": 1,
                "width": 0,
            },
            hoverinfo="x+name",
        )
        for place, (kpi, symbol) in enumerate(symbols.items())
    ]
    return style.figure(
        traces,
        style.rows_height(len(customers)),
        xaxis=style.kpi_axis("fill_rate", "On time"),
        yaxis=style.names_axis(customers.index),
    )


def cost_to_serve(parts: pd.DataFrame, revenue: pd.Series, currency: str = "") -> go.Figure:
    """Draws what each customer costs.

    Args:
        parts: A row for each customer, and a column for each part of its cost.
        revenue: That of each.
        currency: For the title of the axis.

    Returns:
        Stacked bars: as shares of revenue if each has some, and else as money.
    """
    has_revenue = bool((revenue > 0).all())
    axis = style.kpi_axis("total_cost", words.joined(["Cost to serve", currency], ", "))
    if has_revenue:
        parts = parts.div(revenue, axis=0)
        axis = style.kpi_axis("fill_rate", "Cost to serve, as a share of revenue")
    figure = stacked_rows(parts, axis)
    if has_revenue:
        figure.add_vline(1, line={"color": style.INK, "width": 1, "dash": "dot"})
    return figure
