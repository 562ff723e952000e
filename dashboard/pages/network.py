"""The chain as a picture."""

from functools import lru_cache
from typing import Any

from dashboard.digest import Digest
from dashboard.frame import Tab, panel
from dashboard.pages import choice, forms, parts
from dashboard.views.network import SiteGraph

TITLE = "Network"
_MEASURES = ("fill_rate", "utilization")
_LAYOUTS = ("Map", "Tiers")


@lru_cache(2)
def _site_graph(digest: Digest, scenario: str, layout: str) -> SiteGraph:
    return SiteGraph(digest, scenario, by_tier=layout == "Tiers")


def _graph(tab: Tab) -> SiteGraph:
    return _site_graph(*choice.current(tab), tab.choice("layout", _LAYOUTS))


@panel
def _site(tab: Tab) -> list[Any]:
    graph = _graph(tab)
    nodes = graph.nodes.sort_values(["tier", "name"])
    names = nodes.name.where(nodes.sites == 1, nodes.name + ", such as " + nodes.site)
    options = dict(zip(nodes.index.astype(str), names, strict=True))
    node = tab.choice("site", options, str(graph.weakest))
    label = "Site: click one above, or choose"
    picker = forms.select(tab, "site", label, options.items(), node, 290)
    details = parts.views(tab, graph.details(int(node)), asked=choice.asked(tab))
    return [parts.controls(picker), details]


def layout(tab: Tab) -> list[Any]:
    """The sites and flows of one scenario, and the details of one site."""
    run = tab.showing()
    if run is None:
        return choice.no_results(tab, "its flows, and which sites struggle")
    if not tab.digest(run).has("stocks", "lines", "lanes"):
        return choice.lacks_detail(tab, run)
    graph = _graph(tab)
    measure = tab.choice("colour", _MEASURES)
    layouts = _LAYOUTS if graph.can_map else _LAYOUTS[1:]
    pickers = [
        forms.select(tab, "colour", "Colour by", forms.labelled(_MEASURES), measure, 130),
        # Sites are grouped, and so numbered, differently in each.
        forms.select(tab, "layout", "Layout", layouts, layouts[0], 100, clears=["site"]),
    ]
    return [
        *choice.toolbar(tab, run, *pickers),
        parts.headline(graph.headline()),
        parts.request(choice.asked(tab)),
        parts.views(tab, [graph.picture(measure)], picks="site", asked=choice.asked(tab)),
        parts.views(tab, graph.by_mode(), asked=choice.asked(tab)),
        _site(tab),
    ]
