"""Figures with time along the bottom."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    colour,
    faint,
    figure,
    kpi_axis,
    names_axis,
    plain,
    rows_height,
)  # fmt: skip

MOST_CAUSES = 4
_STATES = {"Running": BLUE, "Setting up": ORANGE, "Under repair": RED}


def band(x: Any, low: Any, high: Any, fill: str, name: str = "", **more: Any) -> go.Scatter:
    outline = {
        "x": np.append(x, x[::-1]),
        "y": np.append(low, high[::-1]),
        "line": {"width": 0},
        "mode": "lines",
    }
    return go.Scatter(
        **outline,
        fill="toself",
        fillcolor=fill,
        hoverinfo="skip",
        name=name,
        showlegend=bool(name),
        **more,
    )


def fan(bands: pd.DataFrame, kpi: str = "fill_rate") -> go.Figure:
    """From a `date`, and the percentiles `p5`, `p25`, `p50`, `p75` and `p95`."""
    traces = [
        go.Scatter(
            x=bands.date, y=bands.p50, name="Median", mode="lines", line={"color": BLUE, "width": 2}
        ),
        band(bands.date, bands.p25, bands.p75, faint(BLUE, 0.25), "Half of the runs"),
        band(bands.date, bands.p5, bands.p95, faint(BLUE, 0.13), "Nine runs in ten"),
    ]
    return figure(traces, yaxis=kpi_axis(kpi, words.axis_title(kpi, "")), hovermode="x")


def timeline(series: pd.DataFrame) -> go.Figure:
    """One panel for each `measure` on one time axis, with a median and a band for each `group`."""
    measures, groups = list(series.measure.unique()), list(series.group.unique())
    traces, layout, named = [], dict[str, Any](), set()
    for (measure, group), rows in series.groupby(["measure", "group"], sort=False):
        axis, ink = f"y{measures.index(measure) + 1}".removesuffix("1"), colour(groups.index(group))
        common = {"yaxis": axis, "legendgroup": group}
        line = {
            "name": plain(group, 30),
            "line": {"color": ink, "width": 2},
            "showlegend": group not in named,
        }
        traces.append(band(rows.date, rows.p5, rows.p95, faint(ink, 0.15), **common))
        traces.append(go.Scatter(x=rows.date, y=rows.p50, mode="lines", **line, **common))
        named.add(group)
    for place, measure in enumerate(measures):
        domain = [1 - (place + 0.88) / len(measures), 1 - place / len(measures)]
        title = "Stock, units" if measure == "on_hand" else words.label(measure)
        layout[f"yaxis{place + 1}".removesuffix("1")] = kpi_axis(measure, title) | {
            "domain": domain
        }
    xaxis = {"anchor": f"y{len(measures)}".removesuffix("1")}
    return figure(
        traces,
        60 + 140 * len(measures),
        xaxis=xaxis,
        hovermode="x unified",
        hoversubplots="axis",
        **layout,
    )


def causes_by_month(causes: pd.DataFrame) -> go.Figure:
    """From `Results.causes` by month, cause and site."""
    causes = causes.groupby(["month", "cause", "site"], as_index=False).units.sum()
    names = causes.cause.map(words.cause) + " at " + causes.site
    if causes.units.groupby(names).sum().nlargest(MOST_CAUSES).sum() < 0.8 * causes.units.sum():
        names = causes.cause.map(words.cause)
    order = list(
        causes.units.groupby(names)
        .sum()
        .nlargest(MOST_CAUSES)
        .loc[lambda units: units >= 0.005 * causes.units.sum()]
        .index
    )
    months = causes.units.groupby([names.where(names.isin(order), "Others"), causes.month]).sum()
    bars = (
        go.Bar(
            x=months[name].index,
            y=months[name],
            name=plain(name, 44),
            marker_color=colour(place) if name in order else GREY,
            xperiod="M1",
        )
        for place, name in enumerate([*order, "Others"])
        if name in months.index
    )
    yaxis = {"title": "Units late or lost", "hoverformat": ",.0f"}
    return figure(
        bars,
        320,
        barmode="stack",
        showlegend=True,
        yaxis=yaxis,
        xaxis={"hoverformat": "%b %Y", "ticklabelmode": "period"},
    )


def weekly_shortage(forecast: pd.DataFrame) -> go.Figure:
    """From rows of `Results.shortage_forecast`. For one product and site it shows the chance too."""
    weeks = forecast.groupby("week").agg(
        units=("expected_units", "sum"), chance=("probability", "max"), rows=("site", "size")
    )
    weeks = weeks.asfreq("7D", fill_value=0)
    traces = [go.Bar(x=weeks.index, y=weeks.units, name="Expected units short", marker_color=BLUE)]
    if forecast["product"].nunique() == forecast.site.nunique() == 1:
        traces.append(
            go.Scatter(
                x=weeks.index,
                y=weeks.chance,
                name="Chance of a shortage",
                yaxis="y2",
                mode="lines",
                line_color=ORANGE,
            )
        )
    chance = {
        "overlaying": "y",
        "side": "right",
        "tickformat": ".0%",
        "range": [0, 1.02],
        "showgrid": False,
        "tickmode": "auto",
    }
    yaxis = {"title": "Units a week", "hoverformat": ",.3~r"}
    return figure(traces, 270, yaxis=yaxis, yaxis2=chance, showlegend=True, hovermode="x unified")


def gantt(spells: pd.DataFrame) -> go.Figure:
    """From `line_spells`, with a row for each machine."""
    several = spells.groupby("line").machine.transform("max") > 1
    row, names = pd.factorize(
        spells.line + (" #" + spells.machine.fillna(0).astype(int).astype(str)).where(several, ""),
        sort=True,
    )
    bars = []
    for state, ink in _STATES.items():
        chosen = spells[spells.state == state]
        notes = [
            f"{plain(product)}, {words.number(units)} units" if product == product else ""
            for product, units in zip(chosen["product"], chosen.quantity, strict=True)
        ]
        length = (chosen.end - chosen.start).dt.total_seconds() * 1000
        bars.append(
            go.Bar(base=chosen.start, x=length, y=row[spells.state == state], orientation="h", width=0.6, name=state,
                   marker={"color": ink, "line": {"width": 0}}, hovertext=notes, hoverinfo="text+name")
        )  # fmt: skip
    return figure(
        bars,
        rows_height(len(names), 34),
        barmode="overlay",
        xaxis={"type": "date"},
        yaxis=names_axis(names),
    )


def planned_jobs(jobs: pd.DataFrame) -> go.Figure:
    """From the rows of a plan that name a line, with a colour for each product."""
    (row, names), product = (
        pd.factorize(jobs.line, sort=True),
        pd.factorize(jobs["product"], sort=True)[0],
    )
    bars = go.Bar(
        base=jobs.start,
        x=(jobs.end - jobs.start).dt.total_seconds() * 1000,
        y=row,
        orientation="h",
        width=0.7,
        marker={
            "color": [faint(colour(each), 0.55) for each in product],
            "line": {"color": "white", "width": 1},
        },
        text=jobs["product"].map(plain),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        hoverinfo="text",
        hovertext=jobs["product"].map(plain)
        + ", "
        + jobs.quantity.map(words.number)
        + jobs.start.dt.strftime(" units, %a %H:%M"),
    )
    text = {"mode": "hide", "minsize": 10}
    return figure(
        [bars],
        rows_height(len(names), 38),
        xaxis={"type": "date"},
        yaxis=names_axis(names),
        uniformtext=text,
    )


def service_curve(curve: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> go.Figure:
    """One outage's rows of `service_curves`, shut from `start` to `end`."""
    short = curve[curve.short]
    traces = [
        go.Scatter(
            x=curve.date,
            y=curve.undisturbed_fill_rate,
            name="Undisturbed",
            mode="lines",
            line={"color": GREY, "width": 1.5},
            connectgaps=True,
        ),
        go.Scatter(
            x=curve.date,
            y=curve.fill_rate,
            name="With the outage",
            mode="lines",
            line={"color": BLUE, "width": 2},
            connectgaps=True,
        ),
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
    }
    shut |= {"fillcolor": faint(ORANGE, 0.18), "name": "Shut", "showlegend": True}
    return figure(
        traces, 320, shapes=[shut], yaxis=kpi_axis("fill_rate", "Fill rate"), hovermode="x unified"
    )
