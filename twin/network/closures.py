"""Leaves out the sites that aren't open, with all that is there only for them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from twin.faults import CellError, Findings
from twin.network.arrays import mask_of
from twin.network.flows import Flows
from twin.network.overheads import ActionCost
from twin.network.selectors import ClosedError, Selectors, is_open
from twin.network.tables import Bools, Sites, Texts
from twin.schema import TABLES, Column
from twin.tables import Rows

MOST_NAMED = 5
_BELONGINGS = (
    ("line", "lines", ("routings", "changeovers", "plan")),
    ("crew", "lines", ("crews",)),
    ("fleet", "lanes", ("fleets",)),
)
"""A column, the table whose rows give its names a use, and the tables that go when none does."""


@dataclass(frozen=True)
class Remainder:
    """The `tables` without the closed sites' rows, and the lines, crews and fleets `left_out`."""

    tables: Mapping[str, Rows]
    left_out: Mapping[str, Texts]


def without_closed(tables: Mapping[str, Rows], selectors: Selectors) -> Remainder:
    """Drops each row that names a closed site, or has a filter that picks only such sites."""
    if not len(selectors.closed_sites):
        return Remainder(tables, {})
    kept = {name: _at_open_sites(name, rows, selectors) for name, rows in tables.items()}
    left_out = {}
    for column, users, dependants in _BELONGINGS:
        in_use = np.append(kept[users].columns[column], "")
        names = np.setdiff1d(tables[users].columns[column], in_use)
        left_out[column] = names
        for name in dependants:
            kept[name] = kept[name][~np.isin(kept[name].columns[column], names)]
    return Remainder(kept, left_out)


def _at_open_sites(table: str, rows: Rows, selectors: Selectors) -> Rows:
    if table == "sites":
        return rows[is_open(rows)]
    for column in TABLES[table].declared:
        if column.names == "sites":
            rows = rows[~_are_closed(rows.columns[column.name], column, selectors)]
    return rows


def _are_closed(cells: Texts, column: Column, selectors: Selectors) -> Bools:
    codes, texts = pd.factorize(cells)
    is_closed = pd.Index(texts, dtype=object).isin(selectors.closed_sites.site)
    for code in np.flatnonzero(["=" in text for text in texts]):
        try:
            selectors.pick("sites", texts[code], column.sites)
        except CellError as error:
            is_closed[code] |= isinstance(error, ClosedError)
    return np.asarray(is_closed[codes])


def reopened(tables: Mapping[str, Rows]) -> Mapping[str, Rows]:
    """The tables as they would be if no site had been closed. Candidates stay out."""
    sites = tables["sites"]
    status = np.where(sites.status == "closed", "open", sites.status)
    return {**tables, "sites": sites.assign(status=status)}


def refuse_stranded(
    flows: Flows, selectors: Selectors, if_open: Flows, selectors_if_open: Selectors
) -> None:
    """Raises ModelError if closing sites has left an open customer's demand without a source.

    The fault stands alone, since all the others that the tracing has found follow from it.
    """
    stranded = _served(if_open, selectors_if_open) - _served(flows, selectors)
    customers = set(selectors.names["sites"])
    pairs = sorted(each for each in stranded if each[0] in customers)
    if not pairs:
        return
    closed = selectors.closed_sites[selectors.closed_sites.status == "closed"]
    customer, product = pairs[0]
    names = ", ".join(map(repr, closed.site[:MOST_NAMED]))
    problem = f"without {names}, nothing can supply {product!r} to {customer!r}"
    if len(pairs) > 1:
        problem += f", or {len(pairs) - 1:,} more such pairs"
    remedy = (
        "Give them a backup lane or routing. To lose those sales, shut the site by a disruption"
    )
    alone = Findings(selectors.findings.files, selectors.findings.origins)
    alone.fault("sites", closed.row[0], "status", problem, remedy)
    if not selectors.findings.is_tolerant:
        alone.raise_faults()


def _served(flows: Flows, selectors: Selectors) -> set[tuple[str, str]]:
    """The names of each customer and product that has both orders and a route."""
    has_orders = flows.demand.random | mask_of(flows.orders.demand, len(flows.demand))
    has_route = mask_of(flows.routes.demand[flows.routes.to_customer], len(flows.demand))
    served = flows.demand[has_orders & has_route]
    customers = selectors.names["sites"][served.customer]
    return set(zip(customers, selectors.names["products"][served.product], strict=True))


def costs_of_status(at_first: Sites, sites: Rows) -> tuple[ActionCost, ...]:
    """What it costs to open and close sites, so as to get from those open `at_first` to `sites`."""
    opens = is_open(sites)
    was_open = pd.Index(sites.site, dtype=object).isin(at_first.site)
    once = sites.opening_cost[opens & ~was_open].sum() + sites.closing_cost[was_open & ~opens].sum()
    return (ActionCost(once=float(once)),) if once > 0 else ()
