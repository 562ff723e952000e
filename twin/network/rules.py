"""Checks that need only the cells of one row."""

from collections.abc import Iterator, Mapping

import numpy as np

from twin.distributions import means
from twin.faults import Findings
from twin.tables import Array, Rows

POLICY_NEEDS = {
    "base_stock": ("order_up_to",),
    "min_max": ("reorder_point", "order_up_to"),
    "reorder_quantity": ("reorder_point", "order_quantity"),
    "days_of_cover": ("cover",),
}

Rule = tuple[str, Array, str, str, str]
"""A table, the rows that break the rule, the column to blame, the problem and the remedy."""


def check_rows(tables: Mapping[str, Rows], findings: Findings) -> None:
    for table, broken, column, problem, remedy in _rules(tables):
        for row in tables[table].row[broken]:
            findings.fault(table, row, column, problem, remedy)


def _rules(tables: Mapping[str, Rows]) -> Iterator[Rule]:
    inventory, routings, demand, orders = (
        tables[name] for name in ("inventory", "routings", "demand", "orders")
    )
    for policy, columns in POLICY_NEEDS.items():
        for column in columns:
            lacking = (inventory.policy == policy) & np.isnan(inventory.columns[column])
            yield "inventory", lacking, column, f"{policy} needs {column}", "Fill it in"
    inverted = (inventory.policy == "min_max") & (inventory.reorder_point > inventory.order_up_to)
    yield (
        "inventory",
        inverted,
        "reorder_point",
        "it is above order_up_to",
        "Lower it, or raise order_up_to",
    )
    inverted = routings.min_batch > routings.max_batch
    yield "routings", inverted, "min_batch", "it is above max_batch", "Lower it, or raise max_batch"
    yield "demand", demand.first > demand.last, "last", "it is before first", "Correct one of them"
    yield (
        "orders",
        orders.due < orders.date,
        "due",
        "the order is due before it is placed",
        "Correct due or date",
    )
    yield (
        "replay",
        tables["replay"].due < tables["replay"].date,
        "due",
        "it is before the date",
        "Correct one of them",
    )
    yield from _rules_of_the_physical_world(tables)


def _rules_of_the_physical_world(tables: Mapping[str, Rows]) -> Iterator[Rule]:
    lanes, lines, plan, fleets = (tables[name] for name in ("lanes", "lines", "plan", "fleets"))
    calendars, disruptions = tables["calendars"], tables["disruptions"]
    waits_unbounded = (lanes.min_load > 0) & np.isnan(lanes.max_wait)
    yield (
        "lanes",
        waits_unbounded,
        "max_wait",
        "min_load needs max_wait",
        "Fill it in, or write forever",
    )
    failing, repaired = (
        ~np.isnan(means(lines.columns[name])) for name in ("time_between_failures", "repair_time")
    )
    yield (
        "lines",
        failing & ~repaired,
        "repair_time",
        "a line that fails needs repair_time",
        "Fill it in",
    )
    yield (
        "lines",
        repaired & ~failing,
        "time_between_failures",
        "repair_time needs this",
        "Fill it in",
    )
    countless = np.isinf(fleets.vehicles) & (fleets.daily_cost > 0)
    yield "fleets", countless, "vehicles", "daily_cost is charged for each vehicle", "Give a number"
    for table, column in (
        ("calendars", "calendar"),
        ("profiles", "profile"),
        ("disruptions", "disruption"),
    ):
        # Rows are grouped by these names, so a slip in one would quietly split it off.
        names, first = tables[table].columns[column], dict[str, str]()
        respelt = np.array(
            [first.setdefault(name.casefold(), name) != name for name in names], bool
        )
        yield (
            table,
            respelt,
            column,
            "an earlier row spells this name in another letter case",
            "Spell them alike",
        )
    yield (
        "calendars",
        calendars.first > calendars.last,
        "last",
        "it is before first",
        "Correct one of them",
    )
    has_ends = (plan.origin != "") & (plan.destination != "")
    unclear = np.where(plan.line != "", plan.origin != "", ~has_ends)
    yield (
        "plan",
        unclear,
        "line",
        "the row is neither just a job nor just a move",
        "Give a line, or origin and destination",
    )
    unsized = np.isnan(disruptions.factor) & np.isin(disruptions.effect, ["time", "demand", "cost"])
    yield "disruptions", unsized, "factor", "this effect needs a factor", "Fill it in"
