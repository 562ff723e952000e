"""The chain on a map, or by tier."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard import words
from dashboard.figures import style

MOST_FLOWS = 600
MOST_MAP_LABELS = 24
FLOW_WIDTHS = 7
_SYMBOLS = {
    "supplier": "triangle-up",
    "factory": "square",
    "warehouse": "diamond",
    "customer": "circle",
}
_BAD_TO_GOOD = ["#b2182b", "#f4a582", "#f7f0d8", "#92c5de", "#2166ac"]
_UNMEASURED = "#dde2e7"
_LATERAL = "rgba(123, 50, 148, 0.75)"
_FLOW = "#546880"


def mercator(latitude: Any) -> Any:
    """The height of a latitude on the map, in degrees of longitude."""
    radians = np.radians(np.clip(latitude, -84, 84))
    return np.degrees(np.arcsinh(np.tan(radians)))


def _outer_rings(geometry: dict[str, Any]) -> list[np.ndarray]:
    polygons = geometry["coordinates"]
    if geometry["type"] == "Polygon":
        polygons = [polygons]
    return [np.array(outer, float) for outer, *_holes in polygons]


@cache
def _outlines() -> list[np.ndarray]:
    import countryinfo

    rings = []
    for country in countryinfo.all_countries():
        shapes = country.geo_json() or {}
        for feature in shapes.get("features", ()):
            rings += _outer_rings(feature["geometry"])
    return rings


def borders(nodes: pd.DataFrame) -> go.Scatter:
    """The countries around some places. Plotly's own maps fetch theirs from the internet."""
    places = nodes[["longitude", "latitude"]].to_numpy()
    margin = 2 * np.ptp(places, axis=0).max() + 10
    low = places.min(axis=0) - margin
    high = places.max(axis=0) + margin
    pieces = [np.empty((0, 2))]
    once_round = [ring + np.array([360, 0]) for ring in _outlines() if high[0] > 180]
    for ring in [*_outlines(), *once_round]:
        is_near = (ring.max(axis=0) > low) & (ring.min(axis=0) < high)
        if is_near.all():
            # A blank point lifts the pen.
            pieces += [ring, np.full((1, 2), np.nan)]
    longitude, latitude = np.concatenate(pieces).astype("f4").T
    return go.Scatter(
        x=longitude,
        y=mercator(latitude),
        mode="lines",
        hoverinfo="skip",
        showlegend=False,
        line={"color": "#d3d9df", "width": 1},
    )


def _spread_evenly(heights: pd.Series, tiers: pd.Series) -> pd.Series:
    """Each tier's nodes in the same order, at even steps between 0 and 1."""
    by_tier = heights.groupby(tiers)
    return (by_tier.rank(method="first") - 0.5) / by_tier.transform("size")


def _towards_neighbours(heights: pd.Series, flows: pd.DataFrame, own: str) -> pd.Series:
    """Moves each node that is the `own` end of some flows to the mean of their other ends."""
    other = "origin" if own == "destination" else "destination"
    weighted = flows[other].map(heights) * flows.units
    means = weighted.groupby(flows[own]).sum() / flows.units.groupby(flows[own]).sum()
    return means.reindex(heights.index).fillna(heights)


def _placed_by_tier(nodes: pd.DataFrame, flows: pd.DataFrame) -> pd.DataFrame:
    """The barycentre method: sweeps down and up the chain, so that few flows cross."""
    flows = flows.assign(units=flows.units - flows.lateral_units).query("units > 0")
    heights = _spread_evenly(nodes.groupby("tier").cumcount(), nodes.tier)
    for own in ("destination", "origin", "destination", "origin", "destination"):
        heights = _spread_evenly(_towards_neighbours(heights, flows, own), nodes.tier)
    letters = np.clip(140 // nodes.tier.nunique(), 8, 24)
    return nodes.assign(
        x=nodes.tier.rank(method="dense"),
        y=1 - heights,
        **style.labels(nodes.name, pd.Series("top center", nodes.index), letters),
    )


def _by_shortest_way(nodes: pd.DataFrame) -> pd.DataFrame:
    """The map's edge goes in the widest gap, so that Asia's ships reach America by the Pacific."""
    in_order = np.sort(nodes.longitude.to_numpy())
    gaps = np.diff(in_order, prepend=in_order[-1] - 360)
    western_edge = in_order[gaps.argmax()]
    return nodes.assign(longitude=nodes.longitude + 360 * (nodes.longitude < western_edge))


def _placed_on_map(nodes: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Where labels would overlap, the sites that are lowest in the `measure` keep theirs."""
    nodes = nodes.assign(x=nodes.longitude, y=mercator(nodes.latitude))
    span = max(np.ptp(nodes.x) / 1.6, np.ptp(nodes.y), 1e-9)
    own_sites = nodes[nodes.kind != "customer"]
    ranked = own_sites.sort_values([measure, "shipped_units"], ascending=[True, False])
    sides = style.place_labels(ranked.head(MOST_MAP_LABELS), 0.16 * span, 0.045 * span)
    return nodes.assign(**style.labels(nodes.name, sides, 20))


def _segments(places: pd.Series, flows: pd.DataFrame) -> np.ndarray:
    """One coordinate of each flow's two ends, followed by a blank that lifts the pen."""
    blanks = np.full(len(flows), np.nan)
    return np.column_stack([places[flows.origin], places[flows.destination], blanks]).ravel()


def _widths(units: pd.Series, flows: pd.DataFrame) -> pd.Series:
    return np.ceil(FLOW_WIDTHS * np.sqrt(units.clip(0) / flows.units.max()))


def _lateral_flows(nodes: pd.DataFrame, flows: pd.DataFrame) -> list[go.Scatter]:
    """Each bows to its right, to clear the flow the other way and the sites in between."""
    widths = _widths(flows.lateral_units, flows).nlargest(MOST_FLOWS)
    traces: list[go.Scatter] = []
    for width, rows in flows.groupby(widths[widths > 0]):
        # As complex numbers, so that a factor of -1j turns right.
        places = nodes.x + 1j * nodes.y
        starts = places[rows.origin].to_numpy()
        ends = places[rows.destination].to_numpy()
        middles = (starts + ends) / 2 - 0.15j * (ends - starts)
        blanks = np.full(len(rows), complex(np.nan, np.nan))
        points = np.column_stack([starts, middles, ends, blanks]).ravel()
        line = {"width": 0.5 * width + 0.7, "color": _LATERAL, "dash": "dash", "shape": "spline"}
        traces.append(
            go.Scatter(
                x=points.real,
                y=points.imag,
                mode="lines",
                line=line,
                name="Lateral",
                hoverinfo="skip",
                showlegend=not traces,
            )
        )
    return traces


def _colours_of_modes(flows: pd.DataFrame) -> dict[str, str]:
    """For those that carry most, as far as the colours go."""
    if "mode" not in flows:
        return {}
    carried = flows.units.groupby(flows["mode"]).sum().drop("", errors="ignore")
    largest = carried.nlargest(len(style.COLOURS) - 1).index.sort_values()
    return dict(zip(largest, style.COLOURS, strict=False))


def _mode_entry(mode: str, colour: str) -> go.Scatter:
    line = {"color": colour, "width": 3}
    return go.Scatter(x=[None], y=[None], mode="lines", name=style.plain(mode), line=line)


def _flows(nodes: pd.DataFrame, flows: pd.DataFrame) -> list[go.Scatter]:
    """One trace for each width and mode, as a trace for each flow would be slow."""
    flows = flows.nlargest(MOST_FLOWS, "units")
    widths = _widths(flows.units - flows.lateral_units, flows)
    is_crowded = len(flows) >= 100
    colours = _colours_of_modes(flows)
    traces = [_mode_entry(mode, colour) for mode, colour in colours.items()]
    flows = flows.assign(colour=flows["mode"].map(colours).fillna(_FLOW) if colours else _FLOW)
    for (width, colour), rows in flows[widths > 0].groupby([widths, "colour"]):
        opacity = 0.1 + 0.03 * width if is_crowded else 0.3
        traces.append(
            go.Scatter(
                x=_segments(nodes.x, rows),
                y=_segments(nodes.y, rows),
                mode="lines",
                line={"width": 1.1 * width - 0.3, "color": colour},
                opacity=opacity if colour == _FLOW else 2 * opacity,
                hoverinfo="skip",
                showlegend=False,
            )
        )
    return traces


def _hover_text(node: Any) -> str:
    lines = [f"<b>{style.plain(node.name)}</b>", f"{words.quantity(node.volume)} units moved"]
    if node.fill_rate >= 0:
        lines.append(f"Fill rate {words.percent(node.fill_rate)}")
    if node.utilization >= 0:
        lines.append(f"Utilisation {words.percent(node.utilization)}")
    return "<br>".join(lines)


def _shape(kind: str) -> dict[str, Any]:
    return {"symbol": _SYMBOLS[kind], "line": {"color": style.INK, "width": 0.8}}


def _legend_entry(kind: str) -> go.Scatter:
    return go.Scatter(
        x=[None],
        y=[None],
        mode="markers",
        name=kind.title(),
        marker=_shape(kind) | {"color": "white", "size": 10},
        legendrank=list(_SYMBOLS).index(kind),
    )


def _markers(nodes: pd.DataFrame, marker: dict[str, Any], on_map: bool) -> go.Scatter:
    return go.Scatter(
        x=nodes.x,
        y=nodes.y,
        mode="markers+text",
        marker=marker | {"size": nodes["size"], "opacity": 1},
        text=nodes.text,
        textposition=nodes.textposition,
        textfont={"size": 11, "shadow": "0 0 3px white, 0 0 3px white, 0 0 3px white"},
        customdata=nodes.index.tolist(),
        hovertext=[_hover_text(node) for node in nodes.itertuples()],
        hoverinfo="text",
        showlegend=False,
        cliponaxis=on_map,
    )


def _sites(nodes: pd.DataFrame, measure: str, on_map: bool) -> list[go.Scatter]:
    """Customers come first, so that the chain's own sites are drawn over them."""
    traces = []
    for kind in reversed(_SYMBOLS):
        own = nodes[nodes.kind == kind]
        if len(own):
            traces.append(_legend_entry(kind))
        for is_measured, rows in own.groupby(own[measure].notna()):
            paint = {"color": _UNMEASURED}
            if is_measured:
                paint = {"color": rows[measure], "coloraxis": "coloraxis"}
            traces.append(_markers(rows, _shape(kind) | paint, on_map))
    return traces


def _colour_axis(values: pd.Series, measure: str) -> dict[str, Any]:
    is_service = measure == "fill_rate"
    lowest = np.nan_to_num(values.min(), nan=1) // 0.05 * 0.05
    return {
        "cmin": min(lowest, 0.9 if is_service else 0.5),
        "cmax": 1,
        "colorscale": _BAD_TO_GOOD,
        "reversescale": not is_service,
        "colorbar": {
            "title": {"text": words.label(measure)},
            "tickformat": ".0%",
            "thickness": 12,
            "len": 0.5,
            "outlinewidth": 0,
        },
    }


def _map_layout(nodes: pd.DataFrame) -> dict[str, Any]:
    margin = 0.08 * max(np.ptp(nodes.x), np.ptp(nodes.y), 2)
    return {
        "xaxis": {"visible": False, "range": style.padded(nodes.x, margin)},
        "yaxis": {"visible": False, "range": style.padded(nodes.y, margin), "scaleanchor": "x"},
        "plot_bgcolor": "#fafbfc",
    }


def _tier_layout(nodes: pd.DataFrame) -> dict[str, Any]:
    return {
        "xaxis": {"visible": False, "range": style.padded(nodes.x, 0.55)},
        "yaxis": {"visible": False, "range": [-0.02, 1.04]},
        "plot_bgcolor": "white",
    }


def network(
    nodes: pd.DataFrame, flows: pd.DataFrame, measure: str = "fill_rate", on_map: bool = False
) -> go.Figure:
    """Draws the sites and the flows between them.

    Args:
        nodes: The first table that `group_sites` gives.
        flows: The second.
        measure: What colour shows: `fill_rate` or `utilization`.
        on_map: Whether to place the sites by their coordinates, or else by tier.

    Returns:
        A figure in which size and width show volume.
    """
    volume = np.maximum(nodes.shipped_units, nodes.received_units)
    share = volume / max(volume.max(), 1e-9)
    nodes = nodes.assign(volume=volume, size=9 + 17 * np.sqrt(share))
    if on_map:
        nodes = _placed_on_map(_by_shortest_way(nodes), measure)
        background = [borders(nodes)]
        layout = _map_layout(nodes)
    else:
        nodes = _placed_by_tier(nodes, flows)
        background = []
        layout = _tier_layout(nodes)
    lines = [*_flows(nodes, flows), *_lateral_flows(nodes, flows)]
    return style.figure(
        [*background, *lines, *_sites(nodes, measure, on_map)],
        600,
        coloraxis=_colour_axis(nodes[measure], measure),
        showlegend=True,
        dragmode="pan",
        legend={"itemclick": False, "itemdoubleclick": False},
        **layout,
    )
