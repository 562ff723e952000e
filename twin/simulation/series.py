"""Which stocks, sites and overheads share a daily series."""

from dataclasses import dataclass

import numpy as np

from twin import spelling
from twin.clock import DAY, ticks
from twin.faults import InputError
from twin.kpis import KPIS
from twin.network import Network, groups, midnight
from twin.tables import Array, as_text

MAX_DAY_ROWS = 20_000_000
_TAKEN = ("scenario", "replication", "day", "date", "due_units", "missed_units", "scheduled_hours")


@dataclass(frozen=True)
class DailySeries:
    """The daily series, and what is posted to each.

    Attributes:
        of_source: The series of each stock, and then of each supply.
        of_site: The series of each site's overflow, if its storage is limited.
        of_overhead: The series of each overhead.
        labels: For each column that splits the series, each series' cell.
        site_group: For each series, the group of sites that its labels pick.
        group_of_site: That group for each site, and last for no site.
        edges: The ticks between which the days lie.
    """

    of_source: Array
    of_site: Array
    of_overhead: Array
    labels: dict[str, Array]
    site_group: Array
    group_of_site: Array
    edges: Array

    def __len__(self) -> int:
        return len(self.site_group)


def group_series(network: Network, by: tuple[str, ...]) -> DailySeries:
    """Splits the series by columns of sites or products. What has neither gets a blank label."""
    storing = np.flatnonzero(np.isfinite(network.sites.storage))
    sites, products = _cost_centres(network, storing)
    labels = {}
    site_labels = [np.zeros(len(network.sites) + 1)]
    for name in map(spelling.keyword, by):
        cells, is_of_sites = _labels(network, name)
        labels[name] = cells[sites if is_of_sites else products]
        if is_of_sites:
            site_labels.append(cells)
    series = groups(np.zeros(len(sites)), *labels.values())
    _, firsts = np.unique(series, return_index=True)
    edges = _day_edges(network)
    if len(firsts) * len(edges) > MAX_DAY_ROWS:
        raise InputError(
            f"That is {len(firsts):,} daily series, and over {MAX_DAY_ROWS:,} rows a replication. "
            "Group by less."
        )

    counts = [len(network.stocks) + len(network.supplies), len(storing), len(network.overheads)]
    of_source, of_storing, of_overhead, _ = np.split(series, np.cumsum(counts))
    of_site = np.zeros(len(network.sites), int)
    of_site[storing] = of_storing
    group_of_site = groups(*site_labels)
    return DailySeries(
        of_source=of_source,
        of_site=of_site,
        of_overhead=of_overhead,
        labels={name: cells[firsts] for name, cells in labels.items()},
        site_group=group_of_site[sites[firsts]],
        group_of_site=group_of_site,
        edges=edges,
    )


def _cost_centres(network: Network, storing: Array) -> tuple[Array, Array]:
    """The site and product, or -1, of all that posts: stocks, supplies, storage and overheads."""
    parts = [network.stocks.site, network.supplies.supplier, storing, network.overheads.site]
    if not len(network.stocks):
        # Even an empty model has a series.
        parts.append(np.array([-1]))
    sites = np.concatenate(parts).astype(int)
    of_sources = np.append(network.stocks.product, network.supplies.product)
    products = np.full(len(sites), -1)
    products[: len(of_sources)] = of_sources
    return sites, products


def _day_edges(network: Network) -> Array:
    horizon = int(ticks(network.settings.horizon))
    midnights = np.arange(midnight(network.settings), horizon, DAY)
    return np.asarray(np.append(midnights, horizon).clip(0))


def _labels(network: Network, name: str) -> tuple[Array, bool]:
    """A column as text, with a blank at its end; and whether it is of sites, not of products."""
    if name in _TAKEN or name in KPIS:
        raise InputError(
            f"The daily series have a column {name!r} of their own. "
            "Rename the attribute to split by it."
        )
    of_sites = network.selectors.sites.columns
    of_products = network.selectors.products.columns
    if name in of_sites:
        return _as_texts(of_sites[name]), True
    if name == "factory" and name not in network.products.columns:
        is_factory = network.sites.kind == "factory"
        return _as_texts(np.where(is_factory, network.sites.site, "")), True
    if name in of_products:
        return _as_texts(network.products.columns[name]), False
    advice = spelling.advise(name, [*dict.fromkeys(["factory", *of_sites]), *of_products])
    raise InputError(f"Neither sites nor products has a column {name!r}. {advice}")


def _as_texts(cells: Array) -> Array:
    return np.array([*map(as_text, cells), ""], object)
