"""Which stocks, routes, sites and overheads share a daily series."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from twin import spelling
from twin.clock import DAY, ticks
from twin.faults import InputError
from twin.kpis import KPIS
from twin.network import Network, groups, lookup, midnight
from twin.tables import Array, as_text

MAX_DAY_ROWS = 20_000_000
_TAKEN = (
    "scenario",
    "replication",
    "day",
    "date",
    "due_units",
    "missed_units",
    "due_lines",
    "scheduled_hours",
    "receivables",
    "payables",
)
_OF_CUSTOMER = "customer_"


class _Split(NamedTuple):
    """A column as text, with a blank at its end, and `whose` rows it has."""

    cells: Array
    whose: Literal["site", "product", "customer"]


@dataclass(frozen=True)
class DailySeries:
    """The daily series, and what is posted to each.

    Attributes:
        of_source: The series of each stock, and then of each supply.
        of_route: The series of each route's sales and transport.
        of_site: The series of each site's overflow, if its storage is limited.
        of_overhead: The series of each overhead.
        labels: For each column that splits the series, each series' cell.
        site_group: For each series, the group of sites that its labels pick; -1 if it is
            one of customers, which has no machines.
        group_of_site: That group for each site, and last for no site.
        edges: The ticks between which the days lie.
    """

    of_source: Array
    of_route: Array
    of_site: Array
    of_overhead: Array
    labels: dict[str, Array]
    site_group: Array
    group_of_site: Array
    edges: Array

    def __len__(self) -> int:
        return len(self.site_group)


def group_series(network: Network, by: tuple[str, ...]) -> DailySeries:
    """Splits the series by sites, products or customers. What has none gets a blank label."""
    splits = {name: _split(network, name) for name in map(spelling.keyword, by)}
    routes = network.routes
    storing = np.flatnonzero(np.isfinite(network.sites.storage))
    by_customer = any(split.whose == "customer" for split in splits.values())
    apart = np.flatnonzero(routes.to_customer & by_customer)
    centres = _cost_centres(network, storing, apart)
    labels = {name: cells[centres[whose]] for name, (cells, whose) in splits.items()}
    series = groups(np.zeros(len(centres["site"])), *labels.values())
    _, firsts = np.unique(series, return_index=True)
    edges = _day_edges(network)
    if len(firsts) * len(edges) > MAX_DAY_ROWS:
        raise InputError(
            f"That is {len(firsts):,} daily series, and over {MAX_DAY_ROWS:,} rows a replication. "
            "Group by less."
        )

    sources = len(network.stocks) + len(network.supplies)
    ends = np.cumsum([sources, len(apart), len(storing), len(network.overheads)])
    of_source, of_apart, of_storing, of_overhead, _ = np.split(series, ends)
    of_route = of_source[routes.source]
    of_route[apart] = of_apart
    of_site = np.zeros(len(network.sites), int)
    of_site[storing] = of_storing

    labels = {name: cells[firsts] for name, cells in labels.items()}
    site_labels = [cells for cells, whose in splits.values() if whose == "site"]
    group_of_site = groups(np.zeros(len(network.sites) + 1), *site_labels)
    site_group = group_of_site[centres["site"][firsts]]
    for name, split in splits.items():
        if split.whose == "customer":
            site_group[labels[name] != ""] = -1
    return DailySeries(
        of_source=of_source,
        of_route=of_route,
        of_site=of_site,
        of_overhead=of_overhead,
        labels=labels,
        site_group=site_group,
        group_of_site=group_of_site,
        edges=edges,
    )


def _cost_centres(network: Network, storing: Array, apart: Array) -> dict[str, Array]:
    """The site, product and customer, or -1, of all that posts.

    Those are the stocks, the supplies, the routes that post `apart` from their sources, the sites
    that are `storing`, and the overheads.
    """
    routes = network.routes
    of_sources = np.append(network.stocks.site, network.supplies.supplier)
    parts = [of_sources, routes.origin[apart], storing, network.overheads.site]
    if not len(network.stocks):
        # Even an empty model has a series.
        parts.append(np.array([-1]))
    sites = np.concatenate(parts).astype(int)

    of_goods = [network.stocks.product, network.supplies.product, routes.product[apart]]
    known_products = np.concatenate(of_goods)
    products = np.full(len(sites), -1)
    products[: len(known_products)] = known_products

    is_customer = lookup(network.sites.kind == "customer", sites, False)
    customers = np.where(is_customer, sites, -1)
    customers[len(of_sources) : len(known_products)] = routes.destination[apart]
    return {"site": sites, "product": products, "customer": customers}


def _day_edges(network: Network) -> Array:
    horizon = int(ticks(network.settings.horizon))
    midnights = np.arange(midnight(network.settings), horizon, DAY)
    return np.asarray(np.append(midnights, horizon).clip(0))


def _split(network: Network, name: str) -> _Split:
    """The model's own columns come first, so that no new name takes one's place."""
    if name in _TAKEN or name in KPIS:
        raise InputError(
            f"The daily series have a column {name!r} of their own. "
            "Rename the attribute to split by it."
        )
    sites = network.sites
    of_sites = network.selectors.sites.columns
    of_products = network.selectors.products.columns
    if name in of_sites:
        cells = _as_texts(of_sites[name])
        kinds_that_have_it = set(sites.kind[cells[:-1] != ""])
        return _Split(cells, "customer" if kinds_that_have_it == {"customer"} else "site")
    if name == "factory" and name not in network.products.columns:
        return _Split(_as_texts(np.where(sites.kind == "factory", sites.site, "")), "site")
    if name in of_products:
        return _Split(_as_texts(network.products.columns[name]), "product")
    of_customers = {_OF_CUSTOMER + column: cells for column, cells in of_sites.items()}
    of_customers["customer"] = sites.site
    if name in of_customers:
        return _Split(_as_texts(of_customers[name]), "customer")
    known = dict.fromkeys(["factory", "customer", *of_sites, *of_products])
    advice = spelling.advise(name, of_customers if name.startswith(_OF_CUSTOMER) else known)
    raise InputError(f"Neither sites nor products has a column {name!r}. {advice}")


def _as_texts(cells: Array) -> Array:
    return np.array([*map(as_text, cells), ""], object)
