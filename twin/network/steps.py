"""Turns the steps of a routing into stocks of work in progress.

Each step but the last puts its output into a stock of its own, which is replenished on demand and
which the next step takes as a component. That stock has the site and the product of the finished
one, so selectors reach it, and it follows that in every table.

A row's `stage` is how many rows after the finished stock its own lies: 0 for the last step, and
1, 2, ... for the others from the first on.
"""

import numpy as np

from twin.network.arrays import find, groups, lookup, pair, spans
from twin.network.tables import Bools, Ints
from twin.schema import TABLES
from twin.tables import Rows, default_rows


def with_stages(routings: Rows) -> Rows:
    """Adds `stage` to expanded routings."""
    step = np.nan_to_num(routings.step, nan=1)
    operation = groups(routings.key, step)
    maker = groups(routings.key)
    first = np.full(len(routings), len(routings))
    last = np.zeros(len(routings), np.int64)
    np.minimum.at(first, maker, operation)
    np.maximum.at(last, maker, operation)
    stage = np.where(operation == last[maker], 0, 1 + operation - first[maker])
    return routings.assign(step=step, stage=stage)


def _operations(routings: Rows) -> Rows:
    """One of the routings of each step, in order of site, product and step."""
    _, firsts = np.unique(groups(routings.key, routings.step), return_index=True)
    return routings[firsts]


def at_steps(bom: Rows, routings: Rows) -> Rows:
    """Fills each blank `step` of an expanded BOM, and adds `stage`: -1 if there is no such step."""
    operations = _operations(routings)
    first = find(operations.key, pair(bom.site, bom.product))
    step = np.where(np.isnan(bom.step), lookup(operations.step, first, 1), bom.step)
    _, rank = np.unique(np.append(operations.step, step), return_inverse=True)
    of_operations, of_bom = np.split(rank, [len(operations)])
    maker, _ = spans(operations.key, operations.key)
    operation = find(pair(maker, of_operations), pair(first.clip(0), of_bom))
    stage = lookup(operations.stage, np.where(first < 0, -1, operation), -1)
    return bom.assign(step=step, stage=stage)


def with_handovers(bom: Rows, routings: Rows) -> Rows:
    """The BOM's rows that some step takes, after one for each step that follows another.

    Adds `component_stage`, which is 0 but in those.
    """
    bom = bom[bom.stage >= 0]
    bom = bom.assign(component_stage=np.zeros(len(bom), np.int64))
    if not routings.stage.any():
        return bom
    operations = _operations(routings)
    earlier = np.flatnonzero(operations.stage)
    later = operations[earlier + 1]
    blanks = {name: np.zeros(len(later), cells.dtype) for name, cells in bom.columns.items()}
    handovers = Rows(np.zeros(len(later), np.int64), **blanks).assign(
        **later.pick("site", "product", "step", "stage"),
        component=later.product,
        component_stage=operations.stage[earlier],
        quantity=np.ones(len(later)),
    )
    return handovers + bom


def with_work_in_progress(stocks: Rows, routings: Rows) -> Rows:
    """Adds `stage` to the stocks, and after each that is made in steps those between them."""
    stocks = stocks.assign(stage=np.zeros(len(stocks), np.int64))
    operations = _operations(routings[routings.stage > 0])
    finished = find(stocks.key, operations.key)
    is_made = lookup(stocks.replenished, finished, False)
    if not is_made.any():
        return stocks
    copies = stocks[finished[is_made]]
    count = len(copies)
    between = copies.assign(**default_rows(TABLES["inventory"], count).columns).assign(
        **copies.pick("site", "product"),
        policy=np.full(count, "on_demand", object),
        first=np.full(count, -np.inf),
        initial=np.zeros(count),
        named=np.zeros(count, bool),
        stage=operations.stage[is_made],
    )
    return (stocks + between).sorted_by("key", "stage")


def stock_at(stocks: Rows, keys: Ints, stages: Ints) -> Ints:
    """The stock of each key and stage, or -1."""
    finished, end = spans(stocks.key, keys)
    is_there: Bools = finished + stages < end
    return np.where(is_there, finished + stages, -1)
