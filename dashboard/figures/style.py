"""What all figures share. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import html
from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

import twin

BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY = COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a800", "#8a94a0",
)  # fmt: skip
INK, RULE = "#1f2933", "#e8ecf0"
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
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "colorway": COLOURS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 16, "t": 28, "b": 8},
        "xaxis": _AXIS | {"ticklabelstandoff": 6},
        "yaxis": _AXIS | {"ticklabelstandoff": 6},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": "white", "namelength": -1},
    }
)


def plain(text: object, most: int = 200) -> str:
    """Plotly would read tags and links in a name. A long one loses its middle, since names often differ at the end."""
    written = str(text)
    return html.escape(
        written
        if len(written) <= most
        else f"{written[: (most - 1) // 2]}…{written[-(most // 2) :]}",
        quote=False,
    )


def figure(traces: Iterable[Any], height: int = 300, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": TEMPLATE, "height": height, **layout})


def names_axis(names: Iterable[object]) -> dict[str, Any]:
    """Rows 0, 1, 2… from the top. Names as categories would merge when cut short, or be read as numbers or dates."""
    texts = [plain(name, 30) for name in names]
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "range": [len(texts) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def place_labels(points: pd.DataFrame, width: float, height: float) -> pd.Series:
    """A side for each point's label, in turn, where one of that size is clear of the others; else blank."""
    taken, sides = list(zip(points.x, points.y, [0.6] * len(points), strict=True)), {}
    for point in points.itertuples():
        for side, y in (("top center", point.y + height), ("bottom center", point.y - height)):
            if all(
                abs(point.x - x) > reach * width or abs(y - other) > 0.9 * height
                for x, other, reach in taken
            ):
                sides[point.Index] = side
                taken.append((point.x, y, 1))
                break
    return pd.Series(sides, points.index, object)


def rows_height(count: int, each: int = 30, least: int = 160) -> int:
    return max(80 + each * count, least)


def kpi_axis(kpi: str, title: str) -> dict[str, Any]:
    is_share = twin.KPIS[kpi].unit == "share"
    return {
        "title": plain(title),
        "tickformat": ".2~%" if is_share else "",
        "hoverformat": ".2%" if is_share else ",.4~r",
    }


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def faint(hex_colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(hex_colour[start : start + 2], 16)) for start in (1, 3, 5))}, {opacity})"
