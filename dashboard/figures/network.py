"""The chain on a map, or by tier."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures.style import INK, figure, place_labels, plain

MOST_FLOWS = 600
MOST_MAP_LABELS = 24
_SYMBOLS = {
    "supplier": "triangle-up",
    "factory": "square",
    "warehouse": "diamond",
    "customer": "circle",
}
_BAD_TO_GOOD = ["#b2182b", "#f4a582", "#f7f0d8", "#92c5de", "#2166ac"]


def mercator(latitude: Any) -> Any:
    return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(latitude, -84, 84)))))


@cache
def _outlines() -> list[np.ndarray]:
    import countryinfo

    features = (
        feature
        for country in countryinfo.all_countries()
        for feature in (country.geo_json() or {}).get("features", ())
    )
    shapes = (feature["geometry"] for feature in features)
    polygons = (
        each
        for shape in shapes
        for each in ([shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"])
    )
    return [np.array(polygon[0], float) for polygon in polygons]


def borders(nodes: pd.DataFrame) -> go.Scatter:
    """Plotly's own maps fetch their outlines from the internet."""
    places = nodes[["longitude", "latitude"]].to_numpy()
    margin = 2 * np.ptp(places, axis=0).max() + 10
    low, high = places.min(axis=0) - margin, places.max(axis=0) + margin
    near = [
        ring
        for ring in _outlines()
        if (ring.max(axis=0) > low).all() and (ring.min(axis=0) < high).all()
    ]
    points = np.concatenate(
        [np.vstack([ring, [np.nan, np.nan]]) for ring in near] or [np.empty((0, 2))]
    ).astype("f4")
    style = {"line": {"color": "#d3d9df", "width": 1}}
    return go.Scatter(
        x=points[:, 0],
        y=mercator(points[:, 1]),
        mode="lines",
        hoverinfo="skip",
        showlegend=False,
        **style,
    )


def _by_tier(nodes: pd.DataFrame, flows: pd.DataFrame) -> pd.DataFrame:
    """Each node stands near the mean of its neighbours, so that few flows cross."""
    y = nodes.groupby("tier").cumcount().astype(float)
    for own, other in [("destination", "origin"), ("origin", "destination")] * 2 + [
        ("destination", "origin")
    ]:
        y = (y.groupby(nodes.tier).rank(method="first") - 0.5) / nodes.groupby(
            "tier"
        ).tier.transform("size")
        pull = (flows[other].map(y) * flows.units).groupby(flows[own]).sum() / flows.units.groupby(
            flows[own]
        ).sum()
        y = pull.reindex(nodes.index).fillna(y)
    place = (y.groupby(nodes.tier).rank(method="first") - 0.5) / nodes.groupby(
        "tier"
    ).tier.transform("size")
    return nodes.assign(x=nodes.tier.rank(method="dense"), y=1 - place)


def _flows(nodes: pd.DataFrame, flows: pd.DataFrame) -> list[go.Scatter]:
    """One trace for each width, as a trace for each flow would be slow."""
    flows = flows.nlargest(MOST_FLOWS, "units")
    traces = []
    for width, rows in flows.groupby(np.ceil(7 * np.sqrt(flows.units / flows.units.max()))):
        x, y = (
            np.column_stack(
                [
                    nodes[axis][rows.origin],
                    nodes[axis][rows.destination],
                    np.full(len(rows), np.nan),
                ]
            ).ravel()
            for axis in "xy"
        )
        line = {
            "width": 1.1 * width - 0.3,
            "color": f"rgba(84, 104, 128, {0.3 if len(flows) < 100 else 0.1 + 0.03 * width:.2f})",
        }
        traces.append(
            go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
        )
    return traces


def _note(row: Any) -> str:
    lines = [
        f"<b>{plain(row.name)}</b>",
        f"{words.number(max(row.shipped_units, row.received_units))} units moved",
    ]
    shares = (("Fill rate", row.fill_rate), ("Utilisation", row.utilization))
    return "<br>".join(
        lines + [f"{name} {words.percent(value)}" for name, value in shares if value >= 0]
    )


def _markers(rows: pd.DataFrame, style: dict[str, Any], clipped: bool) -> go.Scatter:
    return go.Scatter(
        x=rows.x,
        y=rows.y,
        mode="markers+text",
        marker=style | {"size": rows["size"], "opacity": 1},
        text=rows.label,
        textposition=rows.side,
        textfont={"size": 11, "shadow": "0 0 3px white, 0 0 3px white, 0 0 3px white"},
        customdata=rows.index.tolist(),
        hovertext=[_note(row) for row in rows.itertuples()],
        hoverinfo="text",
        showlegend=False,
        cliponaxis=clipped,
    )


def network(
    nodes: pd.DataFrame, flows: pd.DataFrame, measure: str = "fill_rate", on_map: bool = False
) -> go.Figure:
    """From `group_sites`. Size and width show volume, and colour shows `fill_rate` or `utilization`."""
    nodes = (
        nodes.assign(x=nodes.longitude, y=mercator(nodes.latitude))
        if on_map
        else _by_tier(nodes, flows)
    )
    volume = np.maximum(nodes.shipped_units, nodes.received_units)
    sides = pd.Series("top center", nodes.index)
    if on_map:
        span = max(np.ptp(nodes.x) / 1.6, np.ptp(nodes.y), 1e-9)
        ranked = nodes[nodes.kind != "customer"].sort_values(
            [measure, "shipped_units"], ascending=[True, False]
        )
        sides = place_labels(ranked.head(MOST_MAP_LABELS), 0.16 * span, 0.045 * span).reindex(
            nodes.index
        )
    nodes = nodes.assign(
        size=9 + 17 * np.sqrt(volume / max(volume.max(), 1e-9)),
        label=nodes.name.map(
            lambda name: plain(name, 20 if on_map else min(max(140 // nodes.tier.nunique(), 8), 24))
        ).where(sides.notna(), ""),
        side=sides.fillna("top center"),
    )
    traces = [borders(nodes)] if on_map else []
    traces += _flows(nodes, flows)
    for kind in [kind for kind in reversed(_SYMBOLS) if (nodes.kind == kind).any()]:
        marker = {"symbol": _SYMBOLS[kind], "line": {"color": INK, "width": 0.8}}
        traces.append(
            go.Scatter(
                x=[None],
                y=[None],
                mode="markers",
                name=kind.title(),
                marker=marker | {"color": "white", "size": 10},
                legendrank=list(_SYMBOLS).index(kind),
            )
        )
        for is_measured, rows in nodes[nodes.kind == kind].groupby(nodes[measure].notna()):
            paint = (
                {"color": rows[measure], "coloraxis": "coloraxis"}
                if is_measured
                else {"color": "#dde2e7"}
            )
            traces.append(_markers(rows, marker | paint, on_map))
    is_service = measure == "fill_rate"
    least = min(
        np.nan_to_num(nodes[measure].min(), nan=1) // 0.05 * 0.05, 0.9 if is_service else 0.5
    )
    scale = {"cmin": least, "cmax": 1, "colorscale": _BAD_TO_GOOD, "reversescale": not is_service}
    scale["colorbar"] = {
        "title": {"text": words.label(measure)},
        "tickformat": ".0%",
        "thickness": 12,
        "len": 0.5,
        "outlinewidth": 0,
    }
    pad = 0.08 * max(np.ptp(nodes.x), np.ptp(nodes.y), 2) if on_map else 0.55
    xaxis = {"visible": False, "range": [nodes.x.min() - pad, nodes.x.max() + pad]}
    yaxis = (
        {"range": [nodes.y.min() - pad, nodes.y.max() + pad], "scaleanchor": "x"}
        if on_map
        else {"range": [-0.02, 1.04]}
    )
    ground = {
        "plot_bgcolor": "#fafbfc" if on_map else "white",
        "dragmode": "pan",
        "legend": {"itemclick": False, "itemdoubleclick": False},
    }
    return figure(
        traces,
        600,
        xaxis=xaxis,
        yaxis=yaxis | {"visible": False},
        coloraxis=scale,
        showlegend=True,
        **ground,
    )
