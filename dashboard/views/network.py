"""The chain as a picture, and one of its sites."""

from dataclasses import replace

import pandas as pd

from dashboard import words
from dashboard.digest import Digest, group_sites, has_coordinates
from dashboard.views import modes
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Columns, Findings, Listing, View

_SOURCES = {"supplier": "suppliers", "factory": "factories", "warehouse": "warehouses"}


class SiteGraph:
    """One scenario's sites, merged into as many nodes as can be read.

    Attributes:
        can_map: Whether every site has coordinates.
        nodes: A row for each node, as `group_sites` gives them.
    """

    def __init__(self, digest: Digest, scenario: str, by_tier: bool = False) -> None:
        self._tables = digest.tables(scenario)
        self._sites = self._tables["sites"]
        self.can_map = has_coordinates(self._sites)
        self._on_map = self.can_map and not by_tier
        grouped = group_sites(self._sites, self._tables["lanes"], self._on_map)
        self.nodes, self._flows, self._node_of = grouped
        self._flows = modes.with_main_modes(self._flows, self._tables["modes"], self._node_of)

    @property
    def weakest(self) -> int:
        """The node with the lowest fill rate; among equals, that with the most stock."""
        fill_rates = (self.nodes.filled / self.nodes.ordered_units).fillna(1.0).round(9)
        return int(self.nodes.on_hand[fill_rates == fill_rates.min()].idxmax())

    def headline(self) -> str:
        """How many sites of each kind there are."""
        counts = self._sites.kind.value_counts()
        kinds = [kind for kind in _SOURCES if kind in counts]
        listed = [words.count(counts[kind], kind, _SOURCES[kind]) for kind in kinds]
        sources = words.joined([", ".join(listed[:-1]), *listed[-1:]], " and ") or "No sites"
        verb = "serves" if counts[kinds].sum() == 1 else "serve"
        return f"{sources} {verb} {words.count(counts.get('customer', 0), 'customer')}."

    def picture(self, measure: str) -> View:
        """The sites and flows, coloured by `fill_rate` or `utilization`."""
        caption = (
            "Size and width show volume. "
            f"Grey sites have no {words.label(measure).lower()} of their own."
        )
        lateral_units = self._flows.lateral_units.sum()
        if lateral_units > 0:
            caption += f" Dashed lines carry {words.quantity(lateral_units)} units laterally."
        if len(self.nodes) < len(self._sites):
            caption += " Sites that are alike are grouped."
        sites = self._sites.set_index("site")
        return View(
            "Sites and flows",
            _worst_service(sites) if measure == "fill_rate" else _busiest(sites),
            lambda: figures.network(self.nodes, self._flows, measure, self._on_map),
            data=self._drawn(measure),
            caption=caption,
            wide=True,
        )

    def by_mode(self) -> list[View]:
        """What each mode of transport carried, if lanes have modes."""
        return modes.by_mode(self._tables["modes"])

    def _drawn(self, measure: str) -> pd.DataFrame:
        """A row for each node, and then one for each flow from a `site` `to` another."""
        names = self.nodes.name
        nodes = self.nodes[["kind", "shipped_units", "received_units", measure]]
        flows = {
            "site": self._flows.origin.map(names),
            "to": self._flows.destination.map(names),
            "kind": "flow",
            "shipped_units": self._flows.units,
        }
        columns = ["site", "to", *nodes]
        if self._flows.lateral_units.any():
            flows["lateral_units"] = self._flows.lateral_units
            columns.append("lateral_units")
        rows = pd.concat([nodes.assign(site=names), pd.DataFrame(flows)], ignore_index=True)
        return rows[columns]

    def details(self, node: int) -> list[View]:
        """The stock, lines and lanes of one node."""
        name = self.nodes.name[node]
        members = self._node_of.index[self._node_of == node]
        where: Columns = {"Site": lambda row: row.site} if len(members) > 1 else {}
        stocks = self._tables["stocks"]
        lines = self._tables["lines"]
        lanes = self._tables["modes"]
        touches = lanes.origin.isin(members) | lanes.destination.isin(members)
        views = [
            *_stocks(name, stocks[stocks.site.isin(members)], where),
            *_lines(name, lines[lines.site.isin(members)], where),
            *_lanes(name, lanes[touches]),
        ]
        if len(views) % 2:
            views[-1] = replace(views[-1], wide=True)
        return views


def if_kept(digest: Digest, focus: Focus) -> list[Findings]:
    """The picture of the fill rate, if the results kept the detail that it needs."""
    if not digest.has("stocks", "lines", "lanes"):
        return []
    graph = SiteGraph(digest, focus.scenario_of(digest.results))
    return [Findings("Network", graph.headline(), [graph.picture("fill_rate"), *graph.by_mode()])]


def _worst_service(sites: pd.DataFrame) -> str:
    serving = sites[sites.ordered_units > 0]
    if serving.empty:
        return "No site serves customers from stock."
    fill_rates = serving.filled / serving.ordered_units
    if fill_rates.min() > 1 - 1e-9:
        return "Every site serves its customers in full."
    worst = words.percent(fill_rates.min())
    return f"{fill_rates.idxmin()} serves its customers worst, with a fill rate of {worst}."


def _busiest(sites: pd.DataFrame) -> str:
    limited = sites[sites.scheduled > 0]
    if limited.empty:
        return "No line has a limited number of machines."
    shares = limited.busy / limited.scheduled
    most = words.percent(shares.max())
    return f"{shares.idxmax()} is the busiest, with its lines at {most} utilisation."


def _stocks(name: str, stocks: pd.DataFrame, where: Columns) -> list[View]:
    if stocks.empty:
        return []
    missed = (stocks.ordered_units - stocks.filled).round(6)
    stocks = stocks.assign(missed=missed).sort_values(["missed", "on_hand"], ascending=False)
    finding = f"It holds {words.quantity(stocks.on_hand.sum())} units on average"
    if missed.max() > 0:
        finding += f", and is shortest of {stocks['product'].iloc[0]}"
    columns = {
        **where,
        "Product": lambda row: row.product,
        "Mean stock, units": lambda row: words.quantity(row.on_hand),
        "Cover, days": lambda row: words.quantity(row.cover),
        "Fill rate": lambda row: words.percent(row.fill_rate),
    }
    listing = Listing.of(stocks, columns, left=1 + len(where))
    data = stocks.drop(columns=["filled", "missed"])
    return [View(f"Stock at {name}", f"{finding}.", listing=listing, data=data)]


def _lines(name: str, lines: pd.DataFrame, where: Columns) -> list[View]:
    if lines.empty:
        return []
    lines = lines.sort_values(["utilization", "produced_units"], ascending=False)
    busiest = lines.iloc[0]
    finding = "Its lines have unlimited machines."
    if busiest.utilization >= 0:
        finding = f"{busiest.line} is the busiest, at {words.percent(busiest.utilization)}."
    columns = {
        **where,
        "Line": lambda row: row.line,
        "Output, units": lambda row: words.quantity(row.produced_units),
        "Utilisation": lambda row: words.percent(row.utilization),
        "Setups, h": lambda row: words.quantity(row.setup_hours),
        "Down, h": lambda row: words.quantity(row.down_hours),
    }
    if "work_in_progress" in lines:
        columns["Output, units"] = lambda row: words.quantity(row.processed_units)
        columns["Waiting, units"] = lambda row: words.quantity(row.work_in_progress)
    listing = Listing.of(lines, columns, left=1 + len(where))
    data = lines.drop(columns=["busy", "scheduled"])
    return [View(f"Lines at {name}", finding, listing=listing, data=data)]


def _lanes(name: str, lanes: pd.DataFrame) -> list[View]:
    if lanes.empty:
        return []
    lanes = lanes.sort_values("units", ascending=False)
    how: Columns = {"Mode": lambda row: row.mode} if (lanes["mode"] != "").any() else {}
    columns = {
        "From": lambda row: row.origin,
        "To": lambda row: row.destination,
        **how,
        "Units": lambda row: words.quantity(row.units),
        "Shipments": lambda row: words.quantity(row.shipments),
    }
    if "lateral_units" in lanes:
        columns["Lateral units"] = lambda row: words.quantity(row.lateral_units)
    largest = lanes.iloc[0]
    finding = f"The largest flow is from {largest.origin} to {largest.destination}."
    listing = Listing.of(lanes, columns, left=2 + len(how))
    return [View(f"Lanes of {name}", finding, listing=listing, data=lanes)]
