"""The chain as a picture."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard import studies
from dashboard.pages import choice, parts
from dashboard.views.network import SiteGraph
from dashboard.workspace import Workspace

TITLE = "Network"
_MEASURES = ("fill_rate", "utilization")


def _site_picker(graph: SiteGraph) -> Any:
    nodes = graph.nodes.sort_values(["tier", "name"])
    names = nodes.name.where(nodes.sites == 1, nodes.name + ", such as " + nodes.site)
    options = zip(nodes.index.astype(str), names, strict=True)
    label = "Site: click one above, or choose"
    return parts.select("site", label, options, str(graph.weakest), 290)


def _picture(workspace: Workspace, graph: SiteGraph, measure: str) -> list[Any]:
    details = parts.views(workspace, graph.details(graph.weakest))
    return [
        parts.views(workspace, [graph.picture(measure)], "network-graph"),
        parts.controls(_site_picker(graph)),
        html.Div(details, id="site-details"),
    ]


def layout(workspace: Workspace) -> list[Any]:
    """The sites and flows of one scenario, and the details of one site."""
    run = workspace.showing()
    if run is None:
        return choice.no_results(workspace, "its flows, and which sites struggle")
    digest, scenario = choice.current(workspace)
    if not digest.has("stocks", "lines", "lanes"):
        return choice.lacks_detail(workspace, run)
    graph = SiteGraph(digest, scenario)
    measure = parts.select("measure", "Colour by", parts.labelled(_MEASURES), _MEASURES[0], 130)
    arrangement = parts.select(
        "arrangement",
        "Layout",
        ["Map", "Tiers"],
        "Map" if graph.can_map else "Tiers",
        100,
        disabled=not graph.can_map,
    )
    return [
        *choice.toolbar(workspace, run, measure, arrangement),
        parts.headline(graph.headline()),
        parts.request(studies.describe(run.manifest)),
        html.Div(_picture(workspace, graph, _MEASURES[0]), id="network"),
    ]


def _graph(workspace: Workspace, arrangement: str) -> SiteGraph:
    digest, scenario = choice.current(workspace)
    return SiteGraph(digest, scenario, by_tier=arrangement == "Tiers")


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @parts.on_change(app, "network", "measure", "arrangement")
    def redraw(measure: str, arrangement: str) -> list[Any]:
        return _picture(workspace, _graph(workspace, arrangement), measure)

    @app.callback(
        Output("site", "value"), Input("network-graph", "clickData"), prevent_initial_call=True
    )
    def click(data: dict[str, Any] | None) -> Any:
        node = data["points"][0].get("customdata") if data else None
        return no_update if node is None else str(node)

    @app.callback(
        Output("site-details", "children"),
        Input("site", "value"),
        State("arrangement", "value"),
        prevent_initial_call=True,
    )
    def show_site(node: str, arrangement: str) -> Any:
        return parts.views(workspace, _graph(workspace, arrangement).details(int(node)))
