"""A stock's course ahead, by the advice or by MRP; and how orders swing from tier to tier."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.figures.style import BLUE, GREEN, GREY, ORANGE, RED
from dashboard.figures.time import band

_UNITS = {"title": "Units", "hoverformat": ",.4~r", "rangemode": "tozero"}


def projected_level(levels: pd.DataFrame, arrives: pd.Timestamp | None = None) -> go.Figure:
    """Draws where a stock is heading.

    Args:
        levels: One stock's rows of `Advice.levels`.
        arrives: When today's order should come, if there is one.

    Returns:
        The mean level in a band that holds nine futures in ten, and the level with no more orders.
    """
    # A backlog that grows without end would flatten the rest.
    floor = min(levels.low.min(), -0.25 * levels.high.max())
    is_shown = (levels.unordered >= floor).shift(fill_value=True).cummin()
    unordered = style.line(levels.date, levels.unordered.where(is_shown), "With no order", ORANGE)
    unordered.line.dash = "dash"
    traces = [
        style.line(levels.date, levels["mean"], "With today's and later orders", BLUE),
        band(levels.date, levels.low, levels.high, style.faint(BLUE, 0.13), "Nine futures in ten"),
        unordered,
    ]
    figure = style.figure(traces, yaxis=_UNITS, hovermode="x")
    if arrives is not None:
        day = arrives.normalize()
        figure.add_shape(
            type="line", x0=day, x1=day, y0=0, y1=1, yref="paper", line={"color": GREY, "width": 1}
        )
        figure.add_annotation(
            x=day, y=1, yref="paper", text="Today's order", showarrow=False, xanchor="left"
        )
    return figure


def mrp_course(table: pd.DataFrame) -> go.Figure:
    """Draws one stock's rows of `twin.mrp_table`: what comes and goes, and what that leaves."""

    def bars(units: pd.Series, name: str, ink: str) -> go.Bar:
        return go.Bar(x=table.date, y=units, name=name, marker_color=style.faint(ink, 0.7))

    safety = style.line(table.date, table.safety_stock, "Safety stock", RED, 1)
    safety.line.dash = "dot"
    placed = table[table.planned_orders > 0]
    traces = [
        bars(-table.gross_requirements, "Requirements", GREY),
        bars(table.scheduled_receipts, "Scheduled receipts", GREEN),
        bars(table.planned_receipts, "Planned receipts", ORANGE),
        style.line(table.date, table.projected_stock, "Projected stock", BLUE),
        go.Scatter(
            x=placed.date,
            y=placed.planned_orders,
            name="Planned orders",
            mode="markers",
            marker={"symbol": "triangle-up", "color": style.INK, "size": 8},
        ),
        *([safety] if table.safety_stock.any() else []),
    ]
    return style.figure(traces, 340, yaxis=_UNITS, barmode="relative", hovermode="x unified")


def bullwhip_by_tier(tiers: pd.DataFrame) -> go.Figure:
    """Draws one scenario's rows of `Results.bullwhip_by_tier`, with their intervals."""
    margins = {
        "array": tiers.bullwhip_high - tiers.bullwhip,
        "arrayminus": tiers.bullwhip - tiers.bullwhip_low,
        "color": style.INK,
        "thickness": 1,
    }
    bars = style.row_bars(tiers.bullwhip, marker_color=BLUE, error_x=margins, hoverinfo="x")
    figure = style.figure(
        [bars],
        style.rows_height(len(tiers), 40),
        xaxis={"title": "Variance of orders ÷ that of demand", "hoverformat": ".2f"},
        yaxis=style.names_axis(f"Tier {tier}" for tier in tiers.tier),
    )
    return figure.add_vline(1, line={"color": GREY, "width": 1, "dash": "dash"})
