"""Gantt charts: what machines did, and what lines are to do."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style
from dashboard.figures.style import BLUE, ORANGE, RED

_STATES = {"Running": BLUE, "Setting up": ORANGE, "Under repair": RED}


def _spans(spells: pd.DataFrame, **more: Any) -> go.Bar:
    """Bars from `start` to `end`, in their `row`. On a date axis, lengths are in milliseconds."""
    length = (spells.end - spells.start).dt.total_seconds() * 1000
    return go.Bar(base=spells.start, x=length, y=spells.row, orientation="h", **more)


def _machine_names(spells: pd.DataFrame) -> pd.Series:
    has_several = spells.groupby("line").machine.transform("max") > 1
    number = " #" + spells.machine.fillna(0).astype(int).astype(str)
    return spells.line + number.where(has_several, "")


def _made(spell: Any) -> str:
    if pd.isna(spell.product):
        return ""
    return f"{style.plain(spell.product)}, {words.quantity(spell.quantity)} units"


def gantt(spells: pd.DataFrame) -> go.Figure:
    """Draws when each machine ran, was set up or was under repair.

    Args:
        spells: Rows of `dashboard.digest.line_spells`.

    Returns:
        A row of bars for each machine.
    """
    rows, names = pd.factorize(_machine_names(spells), sort=True)
    spells = spells.assign(row=rows)
    bars = []
    for state, ink in _STATES.items():
        chosen = spells[spells.state == state]
        bars.append(
            _spans(
                chosen,
                width=0.6,
                name=state,
                marker={"color": ink, "line": {"width": 0}},
                hovertext=[_made(spell) for spell in chosen.itertuples()],
                hoverinfo="text+name",
            )
        )
    return style.figure(
        bars,
        style.rows_height(len(names), 34),
        barmode="overlay",
        xaxis={"type": "date"},
        yaxis=style.names_axis(names),
    )


def planned_jobs(jobs: pd.DataFrame) -> go.Figure:
    """Draws a plan's jobs.

    Args:
        jobs: The rows of a plan that name a line, with `start` and `end` as dates.

    Returns:
        A row of bars for each line, with a colour for each product.
    """
    rows, names = pd.factorize(jobs.line, sort=True)
    products, _ = pd.factorize(jobs["product"], sort=True)
    inks = [style.faint(style.colour(product), 0.55) for product in products]
    bars = _spans(
        jobs.assign(row=rows),
        width=0.7,
        marker={"color": inks, "line": {"color": "white", "width": 1}},
        text=jobs["product"].map(style.plain),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        hoverinfo="text",
        hovertext=[f"{_made(job)}, {job.start:%a %H:%M}" for job in jobs.itertuples()],
    )
    return style.figure(
        [bars],
        style.rows_height(len(names), 38),
        xaxis={"type": "date"},
        yaxis=style.names_axis(names),
        uniformtext={"mode": "hide", "minsize": 10},
    )
