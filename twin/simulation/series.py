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
class Series:
    """The series of each source, site and overhead; and for each series its labels, and its group of sites."""

    of_source: Array
    of_site: Array
    of_overhead: Array
    labels: dict[str, Array]
    site_group: Array
    group_of_site: Array
    edges: Array
    """The ticks between which the days lie."""

    def __len__(self) -> int:
        return len(self.site_group)


def group_series(network: Network, by: tuple[str, ...]) -> Series:
    """`by` names columns of sites or products. What belongs to no site or product has a blank label there."""
    stocks = network.stocks
    supplies = network.supplies
    overheads = network.overheads
    storing = np.flatnonzero(np.isfinite(network.sites.storage))
    sites = np.concatenate(
        [stocks.site, supplies.supplier, storing, overheads.site, [-1] * (not len(stocks))]
    ).astype(int)
    products = np.append(stocks.product, supplies.product)
    products = np.append(products, np.full(len(sites) - len(products), -1))
    site_labels = [np.zeros(len(network.sites) + 1)]
    labels = {}
    factories = np.where(network.sites.kind == "factory", network.sites.site, "")
    site_columns = {"factory": factories} | network.selectors.sites.columns
    for name in map(spelling.keyword, by):
        if name in _TAKEN or name in KPIS:
            raise InputError(
                f"The daily series have a column {name!r} of their own. Rename the attribute to split by it."
            )
        if name in network.selectors.sites.columns or (
            name == "factory" and name not in network.products.columns
        ):
            site_labels.append(_labels(site_columns[name]))
            labels[name] = site_labels[-1][sites]
        elif name in network.selectors.products.columns:
            labels[name] = _labels(network.products.columns[name])[products]
        else:
            known = [*site_columns, *network.selectors.products.columns]
            raise InputError(
                f"Neither sites nor products has a column {name!r}. {spelling.advise(name, known)}"
            )
    series = groups(np.zeros(len(sites)), *labels.values())
    firsts = np.unique(series, return_index=True)[1]
    horizon = int(ticks(network.settings.horizon))
    edges = np.append(np.arange(midnight(network.settings), horizon, DAY), horizon).clip(0)
    if len(firsts) * len(edges) > MAX_DAY_ROWS:
        raise InputError(
            f"That is {len(firsts):,} daily series, and over {MAX_DAY_ROWS:,} rows a replication. Group by less."
        )
    of_source, of_storing, of_overhead, _ = np.split(
        series, np.cumsum([len(stocks) + len(supplies), len(storing), len(overheads)])
    )
    of_site = np.zeros(len(network.sites), int)
    of_site[storing] = of_storing
    group_of_site = groups(*site_labels)
    labels = {name: cells[firsts] for name, cells in labels.items()}
    return Series(
        of_source, of_site, of_overhead, labels, group_of_site[sites[firsts]], group_of_site, edges
    )


def _labels(cells: Array) -> Array:
    return np.array([*map(as_text, cells), ""], object)
