"""What a sync changes, and what it must not lose unnoticed."""

import datetime as dt
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from twin.faults import Findings, InputError
from twin.fitting import listed
from twin.model import Model
from twin.options import option
from twin.schema import TABLES
from twin.syncing.snapshot import IN_PROGRESS


def _figures(model: Model) -> Iterator[tuple[str, str, float]]:
    network = model.network
    yield "total", "stock", network.stocks.initial.sum()
    yield "total", "under way", network.pipeline.quantity.sum()
    yield "total", "backlog", network.orders.quantity[network.orders.date < 0].sum()
    yield "total", "orders to come", network.orders.quantity[network.orders.date >= 0].sum()
    is_consumed = network.demand.random & network.demand.consumed
    yield "demand", "rows consumed by known orders", is_consumed.sum()
    for name, sheet in model.histories.sheets.items():
        yield "history rows", name, len(sheet.cells)
    for row in model.inputs().itertuples():
        yield from (
            (what, f"{row.input}: {row.group}", getattr(row, what)) for what in ("mean", "sd")
        )
    for _, stock, units in network.stocks.without_steps().each("stock", "initial"):
        yield "stock", network.stock_name(stock), units


def changes(before: Model, after: Model) -> pd.DataFrame:
    """The figures that differ, each with `what` it is and its `name`."""
    both = pd.concat({"after": _series(after), "before": _series(before)}, axis=1, sort=False)
    table = both.rename_axis(["what", "name"]).reset_index()
    is_same = (table.after - table.before).abs() <= 1e-9 * table.before.abs()
    return table.loc[~is_same, ["what", "name", "before", "after"]].reset_index(drop=True)


def _series(model: Model) -> pd.Series:
    return pd.Series({(what, name): value for what, name, value in _figures(model)}, dtype=float)


def check_nothing_is_lost(
    before: Model, after: Model, tables: Collection[str], findings: Findings
) -> None:
    """Raises InputError if a snapshot with those `tables` is silent on what was still to come."""
    old = before.network
    new = after.network
    elapsed = (new.settings.start - old.settings.start) / dt.timedelta(days=1)
    arriving = old.pipeline.quantity[old.pipeline.mean_arrivals > elapsed].sum()
    if arriving and "pipeline" not in tables and IN_PROGRESS.name not in tables:
        problem = f"The snapshot has no pipeline, yet {arriving:,.0f} units were still to arrive."
        raise InputError(f"{problem} Add it, or {_or_none('pipeline')}.")
    lost = old.orders.quantity[old.orders.due > elapsed].sum() - new.orders.quantity.sum()
    if lost > 1e-6 and "orders" not in tables:
        problem = f"The snapshot has no orders, yet {lost:,.0f} units were still due."
        raise InputError(f"{problem} Add them, or {_or_none('orders')}.")
    stocked = old.sites.site[np.unique(old.stocks.site[old.stocks.initial > 0])]
    absent = stocked[~np.isin(stocked, after.sheets["stock"].cells["site"].unique())]
    if len(absent):
        problem = f"it has no row for {listed(absent)}, where there was stock"
        remedy = "All starts empty there; add the rows if that is wrong"
        findings.warn("stock", None, None, problem, remedy)


def warn_of_closed_sites(model: Model, findings: Findings) -> None:
    """The state of a site that isn't open is left out of the synced `model`, though it is real."""
    closed = model.network.selectors.closed_sites.site
    for name in sorted(model.sheets.keys() & {"stock", "orders", "pipeline"}):
        cells = model.sheets[name].cells
        for column in TABLES[name].declared:
            if column.names != "sites" or column.name not in cells:
                continue
            names = cells[column.name][cells[column.name].isin(closed)]
            if len(names):
                problem = f"{listed(names.unique())} isn't open in the model"
                remedy = f"Its rows, {len(names):,} here, are left out unless a scenario opens it"
                findings.warn(name, None, column.name, problem, remedy)


def _or_none(table: str) -> str:
    return f"say that nothing is open with {option('none_open', table)}"
