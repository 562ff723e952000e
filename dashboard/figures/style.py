"""What all figures share. The colours are Okabe and Ito's, for the colour-blind too."""

import html
from collections.abc import Iterable, Sized
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
PINK = "#cc79a7"
SKY = "#56b4e9"
RED = "#d55e00"
YELLOW = "#b8a800"
GREY = "#8a94a0"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY)
INK = "#1f2933"
RULE = "#e8ecf0"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
}
_AXIS = {
    "gridcolor": RULE,
    "zerolinecolor": "#c5ccd3",
    "automargin": True,
    "title": {"standoff": 8},
    "ticklabelstandoff": 6,
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "colorway": COLOURS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 16, "t": 28, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": "white", "namelength": -1},
    }
)


def plain(text: object, most: int = 200) -> str:
    """A name in which Plotly reads no tags or links, of at `most` so many letters.

    A long one loses its middle, since names often differ at the end.
    """
    written = str(text)
    if len(written) > most:
        start = written[: (most - 1) // 2]
        end = written[-(most // 2) :]
        written = f"{start}…{end}"
    return html.escape(written, quote=False)


def figure(traces: Iterable[Any], height: int = 300, **layout: Any) -> go.Figure:
    """A figure in the common style."""
    return go.Figure(list(traces), {"template": TEMPLATE, "height": height, **layout})


def line(x: Any, y: Any, name: str, ink: str, width: float = 2, **more: Any) -> go.Scatter:
    """A line without markers."""
    style = {"color": ink, "width": width}
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=style, **more)


def row_bars(values: Sized, **more: Any) -> go.Bar:
    """Horizontal bars in rows 0, 1, 2…, for a `names_axis`."""
    return go.Bar(x=values, y=np.arange(len(values)), orientation="h", **more)


def names_axis(names: Iterable[object]) -> dict[str, Any]:
    """Rows 0, 1, 2… from the top.

    Names as categories would merge when cut short, or be read as numbers or dates.
    """
    texts = [plain(name, 30) for name in names]
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "range": [len(texts) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


class _Obstacle(NamedTuple):
    """A point or a label, which keeps other labels `reach` of their width away."""

    x: float
    y: float
    reach: float

    def blocks(self, x: float, y: float, width: float, height: float) -> bool:
        is_beside = abs(x - self.x) > self.reach * width
        is_above_or_below = abs(y - self.y) > 0.9 * height
        return not (is_beside or is_above_or_below)


def place_labels(points: pd.DataFrame, width: float, height: float) -> pd.Series:
    """For each point in turn, a side where a label of that size is clear; else blank."""
    obstacles = [_Obstacle(point.x, point.y, 0.6) for point in points.itertuples()]
    sides = {}
    for point in points.itertuples():
        places = {"top center": point.y + height, "bottom center": point.y - height}
        for side, y in places.items():
            if not any(each.blocks(point.x, y, width, height) for each in obstacles):
                sides[point.Index] = side
                obstacles.append(_Obstacle(point.x, y, 1))
                break
    return pd.Series(sides, points.index, object)


def labels(names: pd.Series, sides: pd.Series, most: int) -> dict[str, pd.Series]:
    """The text of a trace's points, for those that `place_labels` gave a side."""
    sides = sides.reindex(names.index)
    texts = names.map(lambda name: plain(name, most))
    return {"text": texts.where(sides.notna(), ""), "textposition": sides.fillna("top center")}


def padded(values: pd.Series, margin: float) -> list[float]:
    """A range for an axis, with a `margin` at each end."""
    return [values.min() - margin, values.max() + margin]


def rows_height(count: int, each: int = 30, least: int = 160) -> int:
    """The height of a figure with so many rows, in pixels."""
    return max(80 + each * count, least)


def kpi_axis(kpi: str, title: str) -> dict[str, Any]:
    """An axis in the KPI's unit."""
    is_share = words.is_share(kpi)
    return {
        "title": plain(title),
        "tickformat": ".2~%" if is_share else "",
        "hoverformat": ".2%" if is_share else ",.4~r",
    }


def colour(place: int) -> str:
    """That of the series with this number."""
    return COLOURS[place % len(COLOURS)]


def faint(hex_colour: str, opacity: float) -> str:
    """The colour, partly transparent."""
    red, green, blue = bytes.fromhex(hex_colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"
