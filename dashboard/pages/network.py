"""The chain as a picture."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard import words
from dashboard.pages import choice, parts
from dashboard.views.network import Chain
from dashboard.workspace import Workspace

TITLE = "Network"
_MEASURES = ("fill_rate", "utilization")


def _picture(workspace: Workspace, chain: Chain, measure: str) -> list[Any]:
    nodes = chain.nodes.sort_values(["tier", "name"])
    names = nodes.name.where(nodes.sites == 1, nodes.name + ", such as " + nodes.site)
    return [
        parts.views(workspace, [chain.picture(measure)], "network-graph"),
        parts.controls(
            parts.select(
                "site",
                "Site: click one above, or choose",
                zip(nodes.index.astype(str), names, strict=True),
                str(chain.weakest),
                290,
            )
        ),
        html.Div(parts.views(workspace, chain.details(chain.weakest)), id="site-details"),
    ]


def layout(workspace: Workspace) -> list[Any]:
    if (run := workspace.showing()) is None:
        return choice.no_results(workspace, "its flows, and which sites struggle")
    digest, scenario = choice.current(workspace)
    if not digest.has("stocks", "lines", "lanes"):
        return choice.lacks_detail(workspace, run)
    chain = Chain(digest, scenario)
    measure = parts.select(
        "measure", "Colour by", ((each, words.label(each)) for each in _MEASURES), _MEASURES[0], 130
    )
    arrangement = parts.select(
        "arrangement",
        "Layout",
        ["Map", "Tiers"],
        "Map" if chain.can_map else "Tiers",
        100,
        disabled=not chain.can_map,
    )
    return [
        *choice.toolbar(workspace, run, measure, arrangement),
        parts.headline(chain.headline()),
        html.Div(_picture(workspace, chain, _MEASURES[0]), id="network"),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    def chain(arrangement: str) -> Chain:
        return Chain(*choice.current(workspace), by_tier=arrangement == "Tiers")

    @app.callback(
        Output("network", "children"),
        Input("measure", "value"),
        Input("arrangement", "value"),
        prevent_initial_call=True,
    )
    def redraw(measure: str, arrangement: str) -> list[Any]:
        return _picture(workspace, chain(arrangement), measure)

    @app.callback(
        Output("site", "value"), Input("network-graph", "clickData"), prevent_initial_call=True
    )
    def click(data: dict[str, Any] | None) -> Any:
        node = data and data["points"][0].get("customdata")
        return no_update if node is None else str(node)

    @app.callback(
        Output("site-details", "children"),
        Input("site", "value"),
        State("arrangement", "value"),
        prevent_initial_call=True,
    )
    def show_site(node: str, arrangement: str) -> Any:
        return parts.views(workspace, chain(arrangement).details(int(node)))
