"""Outages side by side, and the service during one."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, GREEN, GREY, ORANGE, RED

MOST_BARS = 15
MOST_POINTS = 500
MOST_LABELS = 15
MOST_TICKS = 6


def _height(stress: pd.DataFrame) -> int:
    """The same for the two figures that stand side by side."""
    return style.rows_height(min(len(stress), MOST_BARS), 24, 360)


def stress_ranking(stress: pd.DataFrame) -> go.Figure:
    """Draws the extra units that each outage leaves late or lost.

    Args:
        stress: A stress test's `stress`.

    Returns:
        Bars for the worst 15, with their 95% intervals.
    """
    worst = stress.head(MOST_BARS)
    margin = (worst.unfilled_units_high - worst.unfilled_units).fillna(0)
    bars = style.row_bars(
        worst.unfilled_units,
        width=0.6,
        marker_color=BLUE,
        error_x={"array": margin, "thickness": 1.2},
        hoverinfo="x",
    )
    return style.figure(
        [bars],
        _height(stress),
        xaxis={"title": "Extra units late or lost", "hoverformat": ",.0f"},
        yaxis=style.names_axis(words.outage_names(stress).head(MOST_BARS)),
    )


def _beyond(times: pd.Series) -> float:
    """A place past the longest time, for those that never come."""
    return float(1.25 * times.fillna(0).max() + 2)


def _time_axis(title: str, times: pd.Series, beyond: float) -> dict[str, Any]:
    """Its days stop at the longest time, so that none can be read off for a blank one."""
    longest = times.fillna(0).max()
    steps = np.outer(10 ** np.arange(6), [1, 2, 5]).ravel()
    step = steps[np.searchsorted(steps, longest / MOST_TICKS)]
    ticks = {float(days): f"{days:,.0f}" for days in np.arange(longest // step + 1) * step}
    if times.isna().any():
        ticks[beyond] = "Not seen"
    return {
        "title": title,
        "range": [-0.12 * beyond, 1.12 * beyond],
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
    }


def _dots(points: pd.DataFrame, name: str, ink: str, symbol: str) -> go.Scatter:
    has_both_times = symbol == "circle"
    return go.Scatter(
        x=points.x,
        y=points.y,
        name=name,
        mode="markers+text",
        cliponaxis=False,
        hovertext=points.name.map(style.plain),
        hoverinfo="text+x+y" if has_both_times else "text+name",
        marker={"size": points["size"], "color": ink, "symbol": symbol, "opacity": 0.75},
        **style.labels(points.name, points.side, 20),
    )


def _dots_by_outcome(points: pd.DataFrame) -> list[go.Scatter]:
    runs_short = points.time_to_survive.notna() & ~points.in_doubt
    never_short = points.time_to_survive.isna() & ~points.in_doubt
    is_unrecovered = runs_short & ~points.recovered & points.time_to_recover_high.isna()
    recovers = runs_short & points.recovered
    outcomes = (
        (recovers, "Runs short", BLUE, "circle"),
        (~(recovers | never_short | is_unrecovered), "In doubt", GREY, "triangle-right"),
        (never_short, "Never short", GREEN, "triangle-right"),
        (is_unrecovered, "Not seen to recover", RED, "triangle-up"),
    )
    return [_dots(points[chosen], *look) for chosen, *look in outcomes if chosen.any()]


def survival_against_recovery(stress: pd.DataFrame) -> go.Figure:
    """Draws each outage's time to recover against its time to survive.

    Args:
        stress: A stress test's `stress`.

    Returns:
        Dots whose size shows the units unfilled. A time that doesn't come within the run stands
        past the days of its axis, at `Not seen`. A recovery in doubt stands at its upper end.
    """
    points = stress.assign(name=words.outage_names(stress)).head(MOST_POINTS).copy()
    right = _beyond(points.time_to_survive)
    recoveries = points.time_to_recover.fillna(points.time_to_recover_high)
    top = _beyond(recoveries)
    harm = points.unfilled_units.clip(0) / max(points.unfilled_units.max(), 1e-9)
    points["x"] = points.time_to_survive.fillna(right)
    points["y"] = recoveries.fillna(top)
    points["size"] = 8 + 16 * np.sqrt(harm)
    points["side"] = style.place_labels(points.head(MOST_LABELS), 0.2 * right, 0.06 * top)
    return style.figure(
        _dots_by_outcome(points),
        _height(stress),
        showlegend=True,
        xaxis=_time_axis("Time to survive, days", points.time_to_survive, right),
        yaxis=_time_axis("Time to recover, days", recoveries, top),
    )


def breaking_durations(outages: pd.DataFrame) -> go.Figure:
    """Draws the shortest outage of each target that breaks a KPI.

    Args:
        outages: A reverse stress test's `reverse_stress`.

    Returns:
        Bars for the 15 most fragile.
    """
    shown = outages.dropna(subset="duration").head(MOST_BARS)
    return style.figure(
        [style.row_bars(shown.duration, width=0.6, marker_color=BLUE, hoverinfo="x")],
        style.rows_height(len(shown), 24, 220),
        xaxis={"title": "Days shut"},
        yaxis=style.names_axis(shown.target.map(words.target)),
    )


def service_curve(curve: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> go.Figure:
    """Draws the daily fill rate with and without one outage.

    Args:
        curve: That outage's rows of `service_curves`.
        start: When it is shut.
        end: When it reopens.

    Returns:
        Two lines, with the short days marked and the outage shaded.
    """
    short = curve[curve.short]
    usual = curve.undisturbed_fill_rate
    traces = [
        style.line(curve.date, usual, "Undisturbed", GREY, 1.5, connectgaps=True),
        style.line(curve.date, curve.fill_rate, "With the outage", BLUE, connectgaps=True),
        go.Scatter(
            x=short.date,
            y=short.fill_rate,
            name="Short days",
            mode="markers",
            marker={"color": RED, "size": 5},
            hoverinfo="skip",
        ),
    ]
    shut = {
        "type": "rect",
        "x0": start,
        "x1": end,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "layer": "below",
        "line": {"width": 0},
        "fillcolor": style.faint(ORANGE, 0.18),
        "name": "Shut",
        "showlegend": True,
    }
    yaxis = style.kpi_axis("fill_rate", "Fill rate")
    return style.figure(traces, 320, shapes=[shut], yaxis=yaxis, hovermode="x unified")
