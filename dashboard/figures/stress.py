"""Outages side by side, from the `stress` table."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    figure,
    names_axis,
    place_labels,
    plain,
    rows_height,
)

MOST_BARS = 15
MOST_POINTS = 500
MOST_LABELS = 15


def outage_names(stress: pd.DataFrame) -> pd.Series:
    several = stress.duration.nunique() > 1
    return stress.target.map(words.target) + (
        ", " + stress.duration.map(words.days) if several else ""
    )


def stress_ranking(stress: pd.DataFrame) -> go.Figure:
    names, worst = outage_names(stress).head(MOST_BARS), stress.head(MOST_BARS)
    margin = {
        "array": (worst.unfilled_units_high - worst.unfilled_units).fillna(0),
        "thickness": 1.2,
    }
    bars = go.Bar(
        x=worst.unfilled_units,
        y=np.arange(len(worst)),
        orientation="h",
        width=0.6,
        marker_color=BLUE,
        error_x=margin,
        hoverinfo="x",
    )
    axis = {"title": "Extra units late or lost", "hoverformat": ",.0f"}
    return figure([bars], rows_height(len(worst), 24, 360), xaxis=axis, yaxis=names_axis(names))


def survival_against_recovery(stress: pd.DataFrame) -> go.Figure:
    """Outages that are never short stand at the right edge, and those that never recover at the top."""
    shown = stress.assign(name=outage_names(stress)).head(MOST_POINTS)
    right, top = (
        1.15 * shown[column].fillna(0).max() + 2
        for column in ("time_to_survive", "time_to_recover")
    )
    right = max(right, 1.15 * shown.duration.max()) if shown.time_to_survive.isna().all() else right
    shown = shown.assign(x=shown.time_to_survive.fillna(right), y=shown.time_to_recover.fillna(top))
    sides = place_labels(shown.head(MOST_LABELS), 0.2 * right, 0.06 * top).reindex(shown.index)
    labels = shown.name.map(lambda name: plain(name, 20)).where(sides.notna(), "")
    size = 8 + 16 * np.sqrt(shown.unfilled_units.clip(0) / max(shown.unfilled_units.max(), 1e-9))
    survived = shown.time_to_survive.isna()
    kinds = (
        ("Runs short", ~survived & shown.recovered, BLUE, "circle"),
        ("In doubt", survived & shown.in_doubt, GREY, "triangle-right"),
        ("Never short", survived & ~shown.in_doubt, GREEN, "triangle-right"),
        ("Not seen to recover", ~survived & ~shown.recovered, RED, "triangle-up"),
    )
    points = (
        go.Scatter(
            x=shown.x[chosen], y=shown.y[chosen], name=name, mode="markers+text", text=labels[chosen],
            textposition=sides[chosen].fillna("top center"), cliponaxis=False, hovertext=shown.name[chosen].map(plain),
            hoverinfo="text+x+y" if symbol == "circle" else "text+name",
            marker={"size": size[chosen], "color": ink, "symbol": symbol, "opacity": 0.75},
        )
        for name, chosen, ink, symbol in kinds
        if chosen.any()
    )  # fmt: skip
    edge = {
        "x": right,
        "y": 1,
        "yref": "paper",
        "text": "Never",
        "showarrow": False,
        "font": {"color": GREEN},
    }
    never = [edge] if survived.any() else []
    axes = {
        "xaxis": {"title": "Time to survive, days", "range": [-0.1 * right, 1.1 * right]},
        "yaxis": {"title": "Time to recover, days", "range": [-0.13 * top, 1.1 * top]},
    }
    return figure(
        points,
        rows_height(min(len(stress), MOST_BARS), 24, 360),
        showlegend=True,
        annotations=never,
        **axes,
    )


def breaking_durations(outages: pd.DataFrame) -> go.Figure:
    """From `reverse_stress`."""
    shown = outages.dropna(subset="duration").head(MOST_BARS)
    bars = go.Bar(
        x=shown.duration,
        y=np.arange(len(shown)),
        orientation="h",
        width=0.6,
        marker_color=BLUE,
        hoverinfo="x",
    )
    axes = {"xaxis": {"title": "Days shut"}, "yaxis": names_axis(shown.target.map(words.target))}
    return figure([bars], rows_height(len(shown), 24, 220), **axes)
