"""Names for the kernel's row numbers, as Arrow dictionaries, and the tables that are lists of records."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa

from twin.clock import DAY, NEVER
from twin.kernel.codes import Cause, TraceEvent
from twin.network import Network
from twin.simulation.reports.ledger import Columns, Ledger
from twin.tables import Array

_ARRIVING = (TraceEvent.SHIPPED, TraceEvent.VEHICLE_LEFT, TraceEvent.PIPELINE)


class Names:
    """A name for each row of a table. Row -1, and a blank name, give a null."""

    def __init__(self, names: Array | Sequence[str]) -> None:
        self._codes, distinct = pd.factorize(
            np.array([name or None for name in (*names, "")], object)
        )
        self._codes = self._codes.astype(np.min_scalar_type(-len(distinct) - 1))
        self._dictionary = pa.array(distinct, pa.string())

    @classmethod
    def of(cls, codes: type[IntEnum]) -> "Names":
        return cls([code.name.lower() for code in codes])

    def __getitem__(self, rows: Array) -> pa.DictionaryArray:
        codes = (
            self._codes.take(rows)
            if len(self._dictionary)
            else np.full(len(rows), -1, self._codes.dtype)
        )
        return pa.DictionaryArray.from_arrays(
            _blank_unless(codes >= 0, codes), self._dictionary, safe=False
        )


def _blank_unless(given: Array, values: Array) -> pa.Array:
    bits = pa.py_buffer(np.packbits(given, bitorder="little"))
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [bits, pa.py_buffer(values)]
    )


def _joined(ledgers: Sequence[Ledger], tables: list[Array]) -> tuple[pa.Array, Array]:
    numbers = np.repeat([ledger.replication for ledger in ledgers], [len(rows) for rows in tables])
    return pa.array(numbers), np.concatenate([rows.view(np.uint8) for rows in tables]).view(
        tables[0].dtype
    )


class Places:
    def __init__(self, network: Network, inlets: Array) -> None:
        sites = network.sites.site
        routes = network.routes
        lanes = network.lanes
        lines = network.lines
        served = network.demand[inlets >= 0]
        self._site = Names(
            sites[np.concatenate([network.stocks.site, network.supplies.supplier, served.customer])]
        )
        self._product = Names(
            network.products.product[
                np.concatenate([network.stocks.product, network.supplies.product, served.product])
            ]
        )
        self._line = Names(lines.line)
        self._crew = Names(np.append(network.crews.crew, "")[lines.crew])
        self._fleet = Names(np.append(network.fleets.fleet, "")[routes.fleet])
        self._mode = Names(routes.mode)
        self._origin = Names(sites[routes.origin])
        self._destination = Names(sites[routes.destination])
        self._lane = Names(sites[lanes.origin] + ">" + sites[lanes.destination])
        self._causes = Names.of(Cause)
        self._happenings = Names.of(TraceEvent)

    def misses(self, ledgers: Sequence[Ledger]) -> dict[str, pa.Array]:
        replication, rows = _joined(ledgers, [ledger.misses for ledger in ledgers])
        return {
            "replication": replication,
            "day": pa.array(rows["day"]),
            "site": self._site[rows["stock"]],
            "product": self._product[rows["stock"]],
            "units": pa.array(rows["units"]),
        }

    def shortages(self, ledgers: Sequence[Ledger]) -> dict[str, pa.Array]:
        replication, rows = _joined(ledgers, [ledger.blames for ledger in ledgers])
        reason = rows["reason"]
        month = rows["month"]
        units = rows["units"]
        cause = reason & 255
        stock = reason >> 8 & 16777215
        resource = (reason >> 32) - 1
        return {
            "replication": replication,
            "month": pa.array(
                month.astype("datetime64[M]").astype("datetime64[s]"), pa.timestamp("ms")
            ),
            "cause": self._causes[cause],
            "site": self._site[stock],
            "product": self._product[stock],
            "line": self._line[np.maximum(resource, -1)],
            "lane": self._lane[np.maximum(-2 - resource, -1)],
            "units": pa.array(units),
        }

    def events(self, ledger: Ledger, entries: Columns) -> dict[str, pa.Array]:
        time, until, units, cost, happening, stock, order, parent, task, route, line, machine = (
            entries.values()
        )
        is_note = happening == TraceEvent.DISRUPTION
        is_job = (line >= 0) | (route < 0)
        is_arrival = np.logical_or.reduce([happening == kind for kind in _ARRIVING])
        has_until = until < NEVER / DAY
        return {
            "replication": pa.repeat(ledger.replication, len(time)),
            "time": pa.array(time),
            "event": self._happenings[happening],
            "site": self._site[stock],
            "product": self._product[stock],
            "quantity": pa.array(units),
            "cost": pa.array(cost),
            "order": _blank_unless(order > 0, order),
            "parent": _blank_unless((parent > 0) & ~is_note, parent),
            "job": _blank_unless(is_job & (task > 0), task),
            "shipment": _blank_unless(~is_job & (task > 0), task),
            "due": _blank_unless(has_until & ~is_arrival, until),
            "arrives": _blank_unless(has_until & is_arrival, until),
            "origin": self._origin[route],
            "destination": self._destination[route],
            "mode": self._mode[route],
            "fleet": self._fleet[route],
            "line": self._line[line],
            "machine": _blank_unless(machine >= 0, machine),
            "crew": self._crew[line],
            "disruption": Names(ledger.disruptions)[np.where(is_note, parent, -1)],
        }
