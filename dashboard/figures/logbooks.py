"""Vehicles on the map, and risk by site."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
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

FRAMES = 96
MOST_VEHICLES = 100
MOST_POINTS = 30_000
MOST_HOT_SPOTS = 200
MOST_STOPS = 500
MOST_SITES = 25
_JUMP = {
    "frame": {"duration": 120, "redraw": False},
    "transition": {"duration": 0},
    "mode": "immediate",
    "fromcurrent": True,
}
_PLAY_AND_PAUSE = {
    "type": "buttons",
    "direction": "left",
    "buttons": [
        {"label": "Play", "method": "animate", "args": [None, _JUMP]},
        {"label": "Pause", "method": "animate", "args": [[None], _JUMP]},
    ],
    "x": 0,
    "y": -0.06,
    "xanchor": "left",
    "showactive": False,
}


def track_map(
    pings: pd.DataFrame,
    sites: pd.DataFrame,
    hot_spots: pd.DataFrame,
    flags: pd.DataFrame,
    start: pd.Timestamp,
) -> go.Figure:
    """Draws a week of pings on the map, and plays its first two days.

    Args:
        pings: The table of that name, from `logbooks.tracks`.
        sites: Likewise.
        hot_spots: Likewise.
        flags: Likewise. Its unusual stops are marked.
        start: Of the week.

    Returns:
        The figure.
    """
    week = _week(pings, start)
    moments = pd.date_range(start, periods=FRAMES, freq="30min")
    labels = [f"{each:%d %b %H:%M}" for each in moments]
    x, y = _positions(week, moments)
    background = [borders(sites), _trails(week), *_places(sites, hot_spots, flags)]
    vehicles = go.Scatter(
        x=x[0],
        y=y[0],
        name="Vehicles",
        mode="markers",
        marker={"color": GREEN, "size": 10},
        hovertext=[plain(each) for each in week.vehicle.unique()],
        hoverinfo="text",
    )
    east, north = _extent(week)
    picture = figure(
        [*background, vehicles],
        620,
        xaxis={"visible": False, "range": east},
        yaxis={"visible": False, "range": north, "scaleanchor": "x"},
        updatemenus=[_PLAY_AND_PAUSE],
        sliders=[_slider(labels, start)],
        dragmode="pan",
    )
    picture.frames = [
        _frame(label, x[moment], y[moment], trace=len(background))
        for moment, label in enumerate(labels)
    ]
    return picture


def _week(pings: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    """With the two hours before it, so that vehicles have a place in the first frame."""
    first = start - pd.Timedelta(hours=2)
    last = start + pd.Timedelta(days=7)
    week = pings[pings.time.between(first, last)]
    drawn = week.vehicle.unique()[:MOST_VEHICLES]
    return week[week.vehicle.isin(drawn)]


def _positions(pings: pd.DataFrame, moments: pd.DatetimeIndex) -> tuple[np.ndarray, np.ndarray]:
    """The x and the y, by moment and vehicle; blank outside a vehicle's pings."""
    seconds = moments.as_unit("s").asi8
    x = []
    y = []
    for _, own in pings.groupby("vehicle", observed=True):
        heard = own.time.astype("int64")
        x.append(np.interp(seconds, heard, own.longitude, np.nan, np.nan))
        y.append(np.interp(seconds, heard, mercator(own.latitude), np.nan, np.nan))
    return np.array(x, "f4").T, np.array(y, "f4").T


def _trails(pings: pd.DataFrame) -> go.Scatter:
    moving = pings[pings.km_per_hour > 2]
    stride = len(moving) // MOST_POINTS + 1
    drawn = moving[::stride]
    return go.Scatter(
        x=drawn.longitude.astype("f4"),
        y=mercator(drawn.latitude).astype("f4"),
        name="Pings",
        mode="markers",
        marker={"color": faint(BLUE, 0.35), "size": 2},
        hoverinfo="skip",
    )


def _places(sites: pd.DataFrame, hot_spots: pd.DataFrame, flags: pd.DataFrame) -> list[go.Scatter]:
    spots = hot_spots.head(MOST_HOT_SPOTS)
    spot_texts = spots.stops.map("{:,} stops".format)
    stops = flags[flags.kind == "stop"].head(MOST_STOPS)
    stop_texts = stops.vehicle + " " + stops.detail
    return [
        _dots(sites, "Sites", sites.site, color=INK, symbol="square", size=6),
        _dots(spots, "Hot spots", spot_texts, color=ORANGE, size=11),
        _dots(stops, "Unusual stops", stop_texts, color=RED, symbol="x", size=8),
    ]


def _dots(table: pd.DataFrame, name: str, texts: pd.Series, **marker: object) -> go.Scatter:
    return go.Scatter(
        x=table.longitude,
        y=mercator(table.latitude),
        name=name,
        mode="markers",
        marker=marker,
        hovertext=texts.map(plain),
        hoverinfo="text",
    )


def _extent(pings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The range of each axis, without the wildest pings."""
    east = np.nanquantile(pings.longitude, [0.001, 0.999])
    north = np.nanquantile(mercator(pings.latitude), [0.001, 0.999])
    margin = 0.08 * max(np.ptp(east), np.ptp(north), 0.05)
    outwards = np.array([-margin, margin])
    return east + outwards, north + outwards


def _slider(labels: list[str], start: pd.Timestamp) -> dict[str, object]:
    steps = [{"label": each, "method": "animate", "args": [[each], _JUMP]} for each in labels]
    return {
        "steps": steps,
        "currentvalue": {"prefix": f"The week from {words.day(start)}: "},
        "x": 0.16,
        "len": 0.82,
        "minorticklen": 0,
    }


def _frame(label: str, x: np.ndarray, y: np.ndarray, trace: int) -> dict[str, object]:
    return {"name": label, "data": [{"type": "scatter", "x": x, "y": y}], "traces": [trace]}


def risk_by_site(risk: pd.DataFrame) -> go.Figure:
    """A heat map of the riskiest sites by month, from the `risk` of `logbooks.incidents`."""
    months = pd.date_range(risk.month.min(), risk.month.max(), freq="MS")
    scores = risk.pivot(index="site", columns="month", values="score")
    scores = scores.reindex(columns=months).fillna(0)
    riskiest = scores.sum(axis=1).nlargest(MOST_SITES).index
    cells = go.Heatmap(
        x=months,
        z=scores.loc[riskiest].to_numpy(),
        colorscale=["#fafbfc", ORANGE, "#b2182b"],
        colorbar={"thickness": 12},
        name="",
    )
    return figure([cells], rows_height(len(riskiest), 24), yaxis=names_axis(riskiest))
