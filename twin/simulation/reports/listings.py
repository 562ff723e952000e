"""The tables that are lists of records: misses, shortages and the trace."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from twin.clock import DAY, NEVER
from twin.kernel import concatenate, unpack_reasons
from twin.kernel.codes import Cause, TraceEvent
from twin.network import Network, lookup
from twin.simulation.layout import known_lines, sites_and_products
from twin.simulation.reports import steps
from twin.simulation.reports.emissions import emissions_of
from twin.simulation.reports.labels import RowLabels, blank_unless
from twin.simulation.reports.ledger import Columns, RunLedger
from twin.tables import Array

_WITH_ARRIVAL = (TraceEvent.SHIPPED, TraceEvent.VEHICLE_LEFT, TraceEvent.PIPELINE)
_LABELLED = (TraceEvent.CUSTOMER_ORDER, TraceEvent.PIPELINE)
"""The rows whose `task` and `machine` hold an order's labels."""


def _of_each_order(order: Array, is_labelled: Array, labels: Array) -> Array:
    """Passes a label from the row that places an order to all of its rows. The others get -1."""
    by_order = np.full(order.max(initial=0) + 1, -1, labels.dtype)
    by_order[order[is_labelled]] = labels[is_labelled]
    return by_order.take(order)


def _joined(ledgers: Sequence[RunLedger], tables: list[Array]) -> tuple[pa.Array, Array]:
    """The replication of each row of the ledgers' tables, and those rows."""
    numbers = [ledger.replication for ledger in ledgers]
    lengths = [len(rows) for rows in tables]
    return pa.array(np.repeat(numbers, lengths)), concatenate(tables)


class Listings:
    """Writes the kernel's records as tables, with names in place of row numbers."""

    def __init__(self, network: Network, inlets: Array) -> None:
        self._network = network
        sites = network.sites.site
        routes = network.routes
        lanes = network.docks
        site, product = sites_and_products(network, inlets)
        self._network = network
        self._step = steps.steps_of_stocks(network, len(site))
        self._site = RowLabels(sites[site])
        self._product = RowLabels(network.products.product[product])
        self._line = RowLabels(network.lines.line)
        self._crew = RowLabels(lookup(network.crews.crew, network.lines.crew, ""))
        self._fleet = RowLabels(lookup(network.fleets.fleet, routes.fleet, ""))
        self._mode = RowLabels(routes.mode)
        self._lateral = routes.lateral
        self._origin = RowLabels(sites[routes.origin])
        self._destination = RowLabels(sites[routes.destination])
        self._lane = RowLabels(sites[lanes.origin] + ">" + sites[lanes.destination])
        self._reference = RowLabels(np.append(known_lines(network).order, network.pipeline.order))
        self._cause = RowLabels.of(Cause)
        self._event = RowLabels.of(TraceEvent)

    def misses(self, ledgers: Sequence[RunLedger]) -> pa.Table:
        """The units that missed their due moment, by day and stock."""
        replication, rows = _joined(ledgers, [ledger.misses for ledger in ledgers])
        columns = {
            "replication": replication,
            "day": pa.array(rows["day"]),
            "site": self._site[rows["stock"]],
            "product": self._product[rows["stock"]],
            "units": pa.array(rows["units"]),
        }
        return pa.table(columns)

    def shortages(self, ledgers: Sequence[RunLedger]) -> pa.Table:
        """The same units, by month and cause."""
        replication, rows = _joined(ledgers, [ledger.blames for ledger in ledgers])
        cause, stock, line, lane = unpack_reasons(rows["reason"])
        month = rows["month"].astype("datetime64[M]").astype("datetime64[s]")
        columns = {
            "replication": replication,
            "month": pa.array(month, pa.timestamp("ms")),
            "cause": self._cause[cause],
            "site": self._site[stock],
            "product": self._product[stock],
            "line": self._line[line],
            "lane": self._lane[lane],
            "units": pa.array(rows["units"]),
        }
        return pa.table(columns)

    def _steps(self, event: Array, stock: Array, line: Array) -> pa.Array:
        """That of a machine's job, or the last that goods between steps have been through."""
        stocks = self._network.stocks
        if not len(self._network.routings):
            return pa.nulls(len(event), pa.int64())
        has_step = (line >= 0) & (event != TraceEvent.CONSUMED)
        if stocks.in_progress.any():
            has_step |= np.isin(stock, stocks.stock[stocks.in_progress])
        return blank_unless(has_step, self._step[stock])

    def events(self, ledger: RunLedger, entries: Columns) -> pa.Table:
        """One replication's trace. The kernel uses some columns for two things, parted here."""
        entries = steps.as_one_order(self._network, entries)
        event = entries["happening"]
        stock = entries["stock"]
        order = entries["order"]
        parent = entries["parent"]
        task = entries["task"]
        until = entries["until"]
        route = entries["route"]
        line = entries["line"]
        machine = entries["machine"]
        is_disruption = event == TraceEvent.DISRUPTION
        is_job = (line >= 0) | (route < 0)
        is_arrival = np.logical_or.reduce([event == kind for kind in _WITH_ARRIVAL])
        is_labelled = np.logical_or.reduce([event == kind for kind in _LABELLED])
        has_task = (task > 0) & ~is_labelled
        customer_order = _of_each_order(order, is_labelled, task)
        reference = _of_each_order(order, is_labelled, machine)
        has_until = until < NEVER / DAY
        disruption = np.where(is_disruption, parent, -1)
        columns = {
            "replication": pa.repeat(ledger.replication, len(event)),
            "time": pa.array(entries["time"]),
            "event": self._event[event],
            "site": self._site[stock],
            "product": self._product[stock],
            "quantity": pa.array(entries["units"]),
            "cost": pa.array(entries["cost"]),
            "order": blank_unless(order > 0, order),
            "parent": blank_unless((parent > 0) & ~is_disruption, parent),
            "job": blank_unless(has_task & is_job, task),
            "shipment": blank_unless(has_task & ~is_job, task),
            "due": blank_unless(has_until & ~is_arrival, until),
            "arrives": blank_unless(has_until & is_arrival, until),
            "origin": self._origin[route],
            "destination": self._destination[route],
            "mode": self._mode[route],
            "fleet": self._fleet[route],
            "line": self._line[line],
            "machine": blank_unless(line >= 0, machine),
            "crew": self._crew[line],
            "disruption": RowLabels(ledger.disruptions)[disruption],
            "customer_order": blank_unless(customer_order > 0, customer_order),
            "reference": self._reference[reference],
            "emissions": pa.array(emissions_of(entries, self._network)),
            "step": self._steps(event, stock, line),
            "lateral": pa.array(lookup(self._lateral, route, False)),
        }
        return pa.table(columns)
