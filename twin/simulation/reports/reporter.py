"""Puts a chunk of replications' figures into Arrow tables, with their labels."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from twin.kernel import OpeningState
from twin.network import Network
from twin.simulation.layout import known_lines
from twin.simulation.reports import customers
from twin.simulation.reports.accounts import Accounts
from twin.simulation.reports.capital import Capital
from twin.simulation.reports.cost_to_serve import CostToServe
from twin.simulation.reports.daily import Daily
from twin.simulation.reports.forecasts import WeeklyRecord
from twin.simulation.reports.labels import RowLabels, as_labels
from twin.simulation.reports.ledger import Columns, RunLedger, stack
from twin.simulation.reports.listings import Listings
from twin.simulation.series import DailySeries
from twin.tables import Array

ON_REQUEST = ("customers", "known_orders", "limits", "accuracy", "bullwhip")
"""The tables that no KPI needs, and so are made only if they are wanted."""


class Reporter:
    """Makes the tables of results for one model, from any of its replications' ledgers."""

    def __init__(
        self, network: Network, opening: OpeningState, series: DailySeries, inlets: Array
    ) -> None:
        self._network = network
        self._opening = opening
        self._inlets = inlets
        self._capital = Capital(network, series)
        self._daily = Daily(network, series, self._capital)
        self._labels = _labels_of_detail(network)
        self._labels["days"] = _labels_of_days(network, series)

    @cached_property
    def _listings(self) -> Listings:
        return Listings(self._network, self._inlets)

    @cached_property
    def _cost_to_serve(self) -> CostToServe:
        return CostToServe(self._network)

    @cached_property
    def _weekly(self) -> WeeklyRecord:
        weekly = WeeklyRecord(self._network, self._opening.tables["forecasters"]["demand"])
        self._labels |= weekly.labels()
        return weekly

    @cached_property
    def _known_lines(self) -> tuple[Array, pa.Table]:
        """A mask of the kernel's known lines that a run places, and the columns that name those."""
        network = self._network
        lines = known_lines(network)
        is_placed = lines.date < network.settings.horizon
        lines = lines[is_placed]
        columns = {
            # As a dictionary, all the references would be written with every group of rows.
            "order": pa.array(lines.order, pa.string()),
            "customer": as_labels(network.sites.site[lines.customer]),
            "product": as_labels(network.products.product[lines.product]),
        }
        return is_placed, pa.table(columns)

    def _known_orders(self, ledgers: Sequence[RunLedger]) -> pa.Table:
        is_placed, labels = self._known_lines
        if not len(labels):
            ledgers = ledgers[:1]
        # The replications share one copy of the labels.
        table = pa.concat_tables([labels] * len(ledgers))
        numbers = np.repeat([ledger.replication for ledger in ledgers], len(labels))
        table = table.add_column(0, "replication", pa.array(numbers))
        known = stack([self._opening.table("known", ledger.closing) for ledger in ledgers])
        for column, values in customers.by_known_line(known).items():
            table = table.append_column(column, pa.array(values[:, is_placed].ravel()))
        return table

    def tables(
        self, ledgers: Sequence[RunLedger], wanted: Collection[str] = ON_REQUEST
    ) -> dict[str, pa.Table]:
        """The tables by name, with the replications in the ledgers' order.

        Of those `ON_REQUEST`, only the `wanted` are there.
        """
        numbers = [ledger.replication for ledger in ledgers]
        accounts = Accounts(self._network, self._opening, ledgers, self._capital)
        figures = accounts.tables()
        if "customers" in wanted:
            figures["customers"] = accounts.by_customer(self._cost_to_serve)
        if "limits" in wanted:
            figures["limits"] = accounts.by_limit()
        if "accuracy" in wanted:
            figures["accuracy"] = self._weekly.accuracy(ledgers)
        if "bullwhip" in wanted:
            figures["bullwhip"] = self._weekly.bullwhip(ledgers)
        figures["days"] = self._daily.columns(ledgers)
        tables = {name: self._labelled(name, columns, numbers) for name, columns in figures.items()}
        tables["shortages"] = self._listings.shortages(ledgers)
        tables["misses"] = self._listings.misses(ledgers)
        if "known_orders" in wanted:
            tables["known_orders"] = self._known_orders(ledgers)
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
    stocks = network.stocks.without_steps()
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
        "customers": {
            "customer": sites[np.append(network.demand.customer, -1)],
            "product": products[np.append(network.demand.product, -1)],
        },
        "limits": {"limit": as_labels(network.limits.name)},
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
