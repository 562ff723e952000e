"""Checks that need only the cells of one row."""

from collections.abc import Iterator, Mapping

import numpy as np

from twin.faults import Findings
from twin.tables import Array, Rows

POLICY_NEEDS = {
    "base_stock": ("order_up_to",),
    "min_max": ("reorder_point", "order_up_to"),
    "reorder_quantity": ("reorder_point", "order_quantity"),
}

Rule = tuple[str, Array, str, str, str]
"""A table, the rows that break the rule, the column to blame, the problem and the remedy."""


def check_rows(tables: Mapping[str, Rows], findings: Findings) -> None:
    for table, broken, column, problem, remedy in _rules(tables):
        for row in tables[table].row[broken]:
            findings.fault(table, row, column, problem, remedy)


def _rules(tables: Mapping[str, Rows]) -> Iterator[Rule]:
    inventory, routings, demand, orders = (tables[name] for name in ("inventory", "routings", "demand", "orders"))
    for policy, columns in POLICY_NEEDS.items():
        for column in columns:
            lacking = (inventory.policy == policy) & np.isnan(inventory.columns[column])
            yield "inventory", lacking, column, f"{policy} needs {column}", "Fill it in"
    inverted = (inventory.policy == "min_max") & (inventory.reorder_point > inventory.order_up_to)
    yield "inventory", inverted, "reorder_point", "it is above order_up_to", "Lower it, or raise order_up_to"
    inverted = routings.min_batch > routings.max_batch
    yield "routings", inverted, "min_batch", "it is above max_batch", "Lower it, or raise max_batch"
    yield "demand", demand.first > demand.last, "last", "it is before first", "Correct one of them"
    yield "orders", orders.due < orders.date, "due", "the order is due before it is placed", "Correct due or date"
