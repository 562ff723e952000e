"""Puts a chunk of replications' figures into Arrow tables, with their labels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from twin.kernel import OpeningState
from twin.network import Network
from twin.simulation.reports.accounts import Accounts
from twin.simulation.reports.daily import Daily
from twin.simulation.reports.ledger import Columns, Ledger
from twin.simulation.reports.places import Names, Places
from twin.simulation.series import Series
from twin.tables import Array


class Reporter:
    def __init__(
        self, network: Network, image: OpeningState, series: Series, inlets: Array
    ) -> None:
        self._network = network
        self._image = image
        self._inlets = inlets
        self._daily = Daily(network, series)
        sites = Names(network.sites.site)
        products = Names(network.products.product)
        stocks = network.stocks
        lanes = network.lanes
        lines = network.lines
        day, each = np.divmod(np.arange((len(series.edges) - 1) * len(series)), len(series))

        def own(names: Array) -> pa.DictionaryArray:
            return Names(names)[np.arange(len(names))]

        self._labels = {
            "kpis": {},
            "stocks": {"site": sites[stocks.site], "product": products[stocks.product]},
            "lanes": {
                "origin": sites[lanes.origin],
                "destination": sites[lanes.destination],
                "mode": own(lanes.mode),
            },
            "lines": {"line": own(lines.line), "site": own(network.sites.site[lines.site])},
            "fleets": {"fleet": own(network.fleets.fleet)},
            "crews": {"crew": own(network.crews.crew)},
            "sites": {"site": own(network.sites.site[np.isfinite(network.sites.storage)])},
            "days": {
                "day": pa.array(day, pa.int32()),
                "date": pa.array(
                    (np.datetime64(network.settings.start.date()) + day).astype("datetime64[ms]")
                ),
                **{name: Names(labels)[each] for name, labels in series.labels.items()},
            },
        }

    @cached_property
    def _places(self) -> Places:
        return Places(self._network, self._inlets)

    def tables(self, ledgers: Sequence[Ledger]) -> dict[str, pa.Table]:
        numbers = [ledger.replication for ledger in ledgers]
        figures = Accounts(self._network, self._image, ledgers).tables() | {
            "days": self._daily.columns(ledgers)
        }
        tables = {name: self._labelled(name, columns, numbers) for name, columns in figures.items()}
        tables["shortages"] = pa.table(self._places.shortages(ledgers))
        tables["misses"] = pa.table(self._places.misses(ledgers))
        if traces := [
            pa.table(self._places.events(each, each.entries))
            for each in ledgers
            if each.entries is not None
        ]:
            tables["events"] = pa.concat_tables(traces)
        return tables

    def _labelled(self, name: str, columns: Columns, replications: list[int]) -> pa.Table:
        rows = next(iter(columns.values()))[0].size
        each_row = pa.array(np.tile(np.arange(rows), len(replications)))
        labels = {label: names.take(each_row) for label, names in self._labels[name].items()}
        figures = {column: pa.array(values.ravel()) for column, values in columns.items()}
        return pa.table({"replication": np.repeat(replications, rows)} | labels | figures)
