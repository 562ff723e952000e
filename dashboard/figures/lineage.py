"""What feeds what, in flows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import BLUE, GREY, RED, faint, figure, plain, rows_height


def lineage(nodes: pd.DataFrame, links: pd.DataFrame) -> go.Figure:
    """`nodes` have a `label`, a `note`, `is_step` and `stale`; `links` go from one's `source` place to a `target`."""
    depth = np.zeros(len(nodes), int)
    for _ in range(min(len(nodes), 60)):
        np.maximum.at(depth, links.target, depth[links.source] + 1)
    is_source = ~nodes.index.isin(links.target) & nodes.index.isin(links.source)
    depth[is_source] = (pd.Series(depth[links.target]).groupby(links.source.to_numpy()).min() - 1)[
        nodes.index[is_source]
    ]
    rows = nodes.assign(y=-depth).groupby("y")
    nodes = nodes.assign(
        y=-depth, x=rows.cumcount() - (rows.y.transform("size") - 1) / 2 + 0.25 * (depth // 2 % 2)
    )
    x, y = (
        np.column_stack(
            [nodes[axis][links.source], nodes[axis][links.target], np.full(len(links), np.nan)]
        ).ravel()
        for axis in "xy"
    )
    traces = [
        go.Scatter(
            x=x,
            y=y,
            mode="lines",
            line={"color": faint(GREY, 0.6)},
            hoverinfo="skip",
            showlegend=False,
        )
    ]
    for stale, own in nodes.groupby("stale"):
        marker = {
            "color": RED if stale else BLUE,
            "size": 13,
            "symbol": np.where(own.is_step, "square", "circle"),
        }
        texts = {
            "text": [plain(each, 34) for each in own.label],
            "textposition": "middle right",
            "hovertext": own.note.map(plain),
            "hoverinfo": "text",
        }
        traces.append(
            go.Scatter(
                x=own.x,
                y=own.y,
                name="Stale" if stale else "Up to date",
                mode="markers+text",
                marker=marker,
                **texts,
            )
        )
    xaxis = {"visible": False, "range": [nodes.x.min() - 0.5, nodes.x.max() + 1]}
    return figure(
        traces,
        rows_height(depth.max() + 1, 38),
        xaxis=xaxis,
        yaxis={"visible": False},
        showlegend=True,
        dragmode="pan",
    )
