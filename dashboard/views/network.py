"""The chain as a picture, and one of its sites."""

from dataclasses import replace

import pandas as pd

from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views.view import Columns, Listing, View


class Chain:
    """One scenario's sites, merged into as many nodes as can be read."""

    def __init__(self, digest: Digest, scenario: str, by_tier: bool = False) -> None:
        self._tables = tables = digest.tables(scenario)
        self.can_map = figures.has_coordinates(tables["sites"])
        self._on_map = self.can_map and not by_tier
        self.nodes, self._flows, self._node_of = figures.group_sites(
            tables["sites"], tables["lanes"], self._on_map
        )

    @property
    def weakest(self) -> int:
        """The node with the most units late or lost."""
        return int(
            (self.nodes.ordered_units - self.nodes.filled + 1e-12 * self.nodes.on_hand).idxmax()
        )

    def headline(self) -> str:
        counts = self._tables["sites"].kind.value_counts()
        kinds = [kind for kind in ("supplier", "factory", "warehouse") if kind in counts]
        listed = [
            words.count(counts[kind], kind).replace("factorys", "factories") for kind in kinds
        ]
        sources = " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]])) or "No sites"
        verb = "serves" if counts[kinds].sum() == 1 else "serve"
        return f"{sources} {verb} {words.count(counts.get('customer', 0), 'customer')}."

    def picture(self, measure: str) -> View:
        sites = self._tables["sites"]
        part, whole = (
            ("filled", "ordered_units") if measure == "fill_rate" else ("busy", "scheduled")
        )
        shares = (sites[part] / sites[whole].where(sites[whole] > 0)).set_axis(sites.site).dropna()
        if shares.empty:
            finding = (
                "No site serves customers from stock."
                if measure == "fill_rate"
                else "No line has a limited number of machines."
            )
        elif measure == "fill_rate":
            finding = (
                f"{shares.idxmin()} serves its customers worst, with a fill rate of "
                f"{words.percent(shares.min())}."
            )
            finding = (
                "Every site serves its customers in full." if shares.min() > 1 - 1e-9 else finding
            )
        else:
            finding = f"{shares.idxmax()} is the busiest, with its lines at {words.percent(shares.max())} utilisation."
        note = f"Size and width show volume. Grey sites have no {words.label(measure).lower()} of their own."
        note += " Sites that are alike are grouped." * (len(self.nodes) < len(sites))
        picture = figures.network(self.nodes, self._flows, measure, self._on_map)
        return View(
            "Sites and flows", finding, picture, data=self._tables["lanes"], note=note, wide=True
        )

    def details(self, node: int) -> list[View]:
        name, members = self.nodes.name[node], self._node_of.index[self._node_of == node]
        stocks, lines, lanes = (self._tables[table] for table in ("stocks", "lines", "lanes"))
        where: Columns = {"Site": lambda row: row.site} if len(members) > 1 else {}
        found = [
            _stocks(name, stocks[stocks.site.isin(members)], where),
            _lines(name, lines[lines.site.isin(members)], where),
            _lanes(name, lanes[lanes.origin.isin(members) | lanes.destination.isin(members)]),
        ]
        shown = [view for view in found if view]
        return [*shown[:-1], replace(shown[-1], wide=len(shown) % 2 == 1)] if shown else []


def _stocks(name: str, stocks: pd.DataFrame, where: Columns) -> View | None:
    if stocks.empty:
        return None
    stocks = stocks.assign(missed=stocks.ordered_units - stocks.filled).round({"missed": 6})
    stocks = stocks.sort_values(["missed", "on_hand"], ascending=False)
    finding = f"It holds {words.number(stocks.on_hand.sum())} units on average"
    finding += (
        f", and is shortest of {stocks['product'].iloc[0]}." if stocks.missed.iloc[0] > 0 else "."
    )
    columns = dict(where) | {
        "Product": lambda row: row.product,
        "Mean stock, units": lambda row: words.number(row.on_hand),
        "Cover, days": lambda row: words.number(row.cover),
        "Fill rate": lambda row: words.percent(row.fill_rate),
    }
    return View(
        f"Stock at {name}",
        finding,
        listing=Listing.of(stocks, columns, 1 + len(where)),
        data=stocks.drop(columns=["filled", "missed"]),
    )


def _lines(name: str, lines: pd.DataFrame, where: Columns) -> View | None:
    if lines.empty:
        return None
    lines = lines.sort_values(["utilization", "produced_units"], ascending=False)
    top = lines.iloc[0]
    finding = (
        f"{top.line} is the busiest, at {words.percent(top.utilization)}."
        if top.utilization >= 0
        else "Its lines have unlimited machines."
    )
    columns = dict(where) | {
        "Line": lambda row: row.line,
        "Output, units": lambda row: words.number(row.produced_units),
        "Utilisation": lambda row: words.percent(row.utilization),
        "Setups, h": lambda row: words.number(row.setup_hours),
        "Down, h": lambda row: words.number(row.down_hours),
    }
    return View(
        f"Lines at {name}",
        finding,
        listing=Listing.of(lines, columns, 1 + len(where)),
        data=lines.drop(columns=["busy", "scheduled"]),
    )


def _lanes(name: str, lanes: pd.DataFrame) -> View | None:
    if lanes.empty:
        return None
    lanes = lanes.sort_values("units", ascending=False)
    columns = {
        "From": lambda row: row.origin,
        "To": lambda row: row.destination,
        "Units": lambda row: words.number(row.units),
        "Shipments": lambda row: words.number(row.shipments),
    }
    finding = f"The largest flow is from {lanes.origin.iloc[0]} to {lanes.destination.iloc[0]}."
    return View(f"Lanes of {name}", finding, listing=Listing.of(lanes, columns, 2), data=lanes)
