"""Puts a chunk of replications' figures into Arrow tables, with their labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from twin.kernel import OpeningState
from twin.network import Network
from twin.simulation.reports.accounts import Accounts
from twin.simulation.reports.daily import Daily
from twin.simulation.reports.labels import RowLabels, as_labels
from twin.simulation.reports.ledger import Columns, RunLedger
from twin.simulation.reports.listings import Listings
from twin.simulation.series import DailySeries
from twin.tables import Array


class Reporter:
    """Makes the tables of results for one model, from any of its replications' ledgers."""

    def __init__(
        self, network: Network, opening: OpeningState, series: DailySeries, inlets: Array
    ) -> None:
        self._network = network
        self._opening = opening
        self._inlets = inlets
        self._daily = Daily(network, series)
        self._labels = _labels_of_detail(network)
        self._labels["days"] = _labels_of_days(network, series)

    @cached_property
    def _listings(self) -> Listings:
        return Listings(self._network, self._inlets)

    def tables(self, ledgers: Sequence[RunLedger]) -> dict[str, pa.Table]:
        """Every table by name, with the replications in the ledgers' order."""
        numbers = [ledger.replication for ledger in ledgers]
        figures = Accounts(self._network, self._opening, ledgers).tables()
        figures["days"] = self._daily.columns(ledgers)
        tables = {name: self._labelled(name, columns, numbers) for name, columns in figures.items()}
        tables["shortages"] = self._listings.shortages(ledgers)
        tables["misses"] = self._listings.misses(ledgers)
        traces = [
            self._listings.events(ledger, ledger.entries)
            for ledger in ledgers
            if ledger.entries is not None
        ]
        if traces:
            tables["events"] = pa.concat_tables(traces)
        return tables

    def _labelled(self, name: str, figures: Columns, replications: list[int]) -> pa.Table:
        any_figure = next(iter(figures.values()))
        count = any_figure[0].size
        rows = pa.array(np.tile(np.arange(count), len(replications)))
        columns = {"replication": np.repeat(replications, count)}
        for column, labels in self._labels[name].items():
            columns[column] = labels.take(rows)
        for column, values in figures.items():
            columns[column] = pa.array(values.ravel())
        return pa.table(columns)


def _labels_of_detail(network: Network) -> dict[str, dict[str, pa.Array]]:
    """For each table of the accounts, the columns that name one replication's rows."""
    site_names = network.sites.site
    sites = RowLabels(site_names)
    products = RowLabels(network.products.product)
    stocks = network.stocks
    lanes = network.lanes
    lines = network.lines
    has_storage = np.isfinite(network.sites.storage)
    referenced = network.pipeline[network.pipeline.order != ""]
    return {
        "kpis": {},
        "stocks": {"site": sites[stocks.site], "product": products[stocks.product]},
        "lanes": {
            "origin": sites[lanes.origin],
            "destination": sites[lanes.destination],
            "mode": as_labels(lanes.mode),
        },
        "lines": {"line": as_labels(lines.line), "site": as_labels(site_names[lines.site])},
        "fleets": {"fleet": as_labels(network.fleets.fleet)},
        "crews": {"crew": as_labels(network.crews.crew)},
        "sites": {"site": as_labels(site_names[has_storage])},
        "pipeline": {
            "order": as_labels(referenced.order),
            "origin": sites[referenced.origin],
            "destination": sites[referenced.destination],
            "product": products[referenced.product],
        },
    }


def _labels_of_days(network: Network, series: DailySeries) -> dict[str, pa.Array]:
    days = len(series.edges) - 1
    day, of_series = np.divmod(np.arange(days * len(series)), len(series))
    date = np.datetime64(network.settings.start.date()) + day
    columns = {"day": pa.array(day, pa.int32()), "date": pa.array(date.astype("datetime64[ms]"))}
    for name, labels in series.labels.items():
        columns[name] = RowLabels(labels)[of_series]
    return columns
