"""Vehicles on the map, and risk by site."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.network import borders, mercator
from dashboard.figures.style import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    RED,
    faint,
    figure,
    names_axis,
    plain,
    rows_height,
)

FRAMES, MOST_VEHICLES, MOST_POINTS = 96, 100, 30_000


def _dots(table: pd.DataFrame, name: str, texts: pd.Series, **marker: object) -> go.Scatter:
    where = {"x": table.longitude, "y": mercator(table.latitude)}
    return go.Scatter(
        **where,
        name=name,
        mode="markers",
        marker=marker,
        hovertext=texts.map(plain),
        hoverinfo="text",
    )


def _positions(pings: pd.DataFrame, moments: pd.DatetimeIndex) -> np.ndarray:
    """By axis, moment and vehicle; blank outside a vehicle's pings."""
    seconds = moments.as_unit("s").asi8
    return np.array(
        [
            [
                np.interp(seconds, own.time.astype("int64"), axis, np.nan, np.nan)
                for axis in (own.longitude, mercator(own.latitude))
            ]
            for _, own in pings.groupby("vehicle", observed=True)
        ],
        "f4",
    ).transpose(1, 2, 0)


def track_map(
    pings: pd.DataFrame,
    sites: pd.DataFrame,
    hot_spots: pd.DataFrame,
    flags: pd.DataFrame,
    start: pd.Timestamp,
) -> go.Figure:
    """From the tables of `logbooks.tracks`. It draws a week from `start`, and plays its first two days."""
    week = pings[pings.time.between(start - pd.Timedelta(hours=2), start + pd.Timedelta(days=7))]
    week = week[week.vehicle.isin(week.vehicle.unique()[:MOST_VEHICLES])]
    moving = week[week.km_per_hour > 2]
    drawn, moments = (
        moving[:: len(moving) // MOST_POINTS + 1],
        pd.date_range(start, periods=FRAMES, freq="30min"),
    )
    x, y = _positions(week, moments)
    stops = flags[flags.kind == "stop"][:500]
    names = [plain(each) for each in week.vehicle.unique()]
    traces = [
        borders(sites),
        go.Scatter(
            x=drawn.longitude.astype("f4"),
            y=mercator(drawn.latitude).astype("f4"),
            name="Pings",
            mode="markers",
            marker={"color": faint(BLUE, 0.35), "size": 2},
            hoverinfo="skip",
        ),
        _dots(sites, "Sites", sites.site, color=INK, symbol="square", size=6),
        _dots(
            hot_spots[:200],
            "Hot spots",
            hot_spots.stops[:200].map("{:,} stops".format),
            color=ORANGE,
            size=11,
        ),
        _dots(
            stops,
            "Unusual stops",
            stops.vehicle + " " + stops.detail,
            color=RED,
            symbol="x",
            size=8,
        ),
        go.Scatter(
            x=x[0],
            y=y[0],
            name="Vehicles",
            mode="markers",
            marker={"color": GREEN, "size": 10},
            hovertext=names,
            hoverinfo="text",
        ),
    ]
    jump = {
        "frame": {"duration": 120, "redraw": False},
        "transition": {"duration": 0},
        "mode": "immediate",
        "fromcurrent": True,
    }
    labels = [f"{each:%d %b %H:%M}" for each in moments]
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, jump]},
        {"label": "Pause", "method": "animate", "args": [[None], jump]},
    ]
    east, north = (
        np.nanquantile(each, [0.001, 0.999]) for each in (week.longitude, mercator(week.latitude))
    )
    pad = np.array([-1, 1]) * 0.08 * max(np.ptp(east), np.ptp(north), 0.05)
    picture = figure(
        traces,
        620,
        xaxis={"visible": False, "range": east + pad},
        yaxis={"visible": False, "range": north + pad, "scaleanchor": "x"},
        updatemenus=[
            {
                "type": "buttons",
                "direction": "left",
                "buttons": buttons,
                "x": 0,
                "y": -0.06,
                "xanchor": "left",
                "showactive": False,
            }
        ],
        sliders=[
            {
                "steps": [
                    {"label": each, "method": "animate", "args": [[each], jump]} for each in labels
                ],
                "x": 0.16,
                "len": 0.82,
                "minorticklen": 0,
            }
        ],
        dragmode="pan",
    )
    picture.frames = [
        {
            "name": each,
            "data": [{"type": "scatter", "x": x[place], "y": y[place]}],
            "traces": [len(traces) - 1],
        }
        for place, each in enumerate(labels)
    ]
    return picture


def risk_by_site(risk: pd.DataFrame) -> go.Figure:
    """From the `risk` of `logbooks.incidents`."""
    table = (
        risk.pivot(index="site", columns="month", values="score")
        .reindex(columns=pd.date_range(risk.month.min(), risk.month.max(), freq="MS"))
        .fillna(0)
    )
    table = table.loc[table.sum(axis=1).nlargest(25).index]
    cells = go.Heatmap(
        x=table.columns,
        z=table.to_numpy(),
        colorscale=["#fafbfc", ORANGE, "#b2182b"],
        colorbar={"thickness": 12},
        name="",
    )
    return figure([cells], rows_height(len(table), 24), yaxis=names_axis(table.index))
