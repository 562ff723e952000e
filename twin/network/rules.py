"""Checks that need only the cells of one table, before anything is linked."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twin.clock import DAY
from twin.distributions import means
from twin.faults import Findings
from twin.network.batches import batch_limits
from twin.network.tables import Bools
from twin.schema import POLICIES, TABLES
from twin.tables import Rows


class _Breach(NamedTuple):
    """The rows of a table that break a rule, and the column to blame."""

    rows: Bools
    column: str
    problem: str
    remedy: str


def require_names(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Stops where a table's rows can't be told apart, since every later check would mislead."""
    empty = [name for name in ("sites", "products") if not len(tables[name])]
    for name in empty:
        remedy = f"Add a {name} table with at least one row"
        findings.fault(name, None, None, f"the model has no {name}", remedy)
    nameless = [name for name in tables if _lacks_names(name, tables[name])]
    if empty or nameless:
        findings.raise_faults()


def _lacks_names(name: str, rows: Rows) -> bool:
    """Whether a required column of the key is blank in every row."""
    table = TABLES[name]
    required = [key for key in table.key if table.columns[key].required]
    return len(rows) > 0 and any((rows.columns[key] == "").all() for key in required)


def check_rows(tables: Mapping[str, Rows], findings: Findings) -> None:
    """Reports the rows whose cells contradict each other, or leave something open."""
    for table, rules in _RULES.items():
        rows = tables[table]
        for breach in rules(rows):
            for row in rows.row[breach.rows]:
                findings.fault(table, row, breach.column, breach.problem, breach.remedy)


def _inventory(rows: Rows) -> Iterator[_Breach]:
    for policy in POLICIES.values():
        for column in policy.columns:
            if column in policy.optional:
                continue
            yield _Breach(
                (rows.policy == policy.name) & np.isnan(rows.columns[column]),
                column,
                f"{policy.name} needs {column}",
                "Fill it in",
            )
    yield _Breach(
        (rows.policy == "min_max") & (rows.reorder_point > rows.order_up_to),
        "reorder_point",
        "it is above order_up_to",
        "Lower it, or raise order_up_to",
    )
    yield _Breach(
        (rows.policy == "fixed") & (rows.review_period == 0),
        "review_period",
        "fixed orders at each review, so it needs a period",
        "Fill it in",
    )
    yield _Breach(
        (rows.policy == "mrp") & (rows.review_period > 0) & (rows.review_period < 1 / 24 - 1 / DAY),
        "review_period",
        "mrp plans at most once an hour",
        "Write 1 h or more, or leave it blank for a day",
    )
    yield _Breach(
        np.isin(rows.policy, ["reorder_quantity", "mrp"]) & (rows.order_quantity > rows.max_stock),
        "max_stock",
        "it is below order_quantity, so the stock could never be filled",
        "Raise it, or lower order_quantity",
    )


def _routings(rows: Rows) -> Iterator[_Breach]:
    inverted = rows.min_batch > rows.max_batch
    yield _Breach(inverted, "min_batch", "it is above max_batch", "Lower it, or raise max_batch")
    limits = batch_limits(rows)
    fits_none = ~inverted & (limits["min_batch"] > limits["max_batch"])
    problem = "no multiple of it lies between min_batch and max_batch"
    yield _Breach(fits_none, "multiple", problem, "Change one of the three")


def _bom(rows: Rows) -> Iterator[_Breach]:
    is_name = np.array([name != "*" and "=" not in name for name in rows.product], bool)
    is_own = is_name & (rows.product == rows.component) & (rows.quantity < 0)
    problem = "a product can't be its own by-product"
    yield _Breach(is_own, "component", problem, "Remove the row, and lower the other quantities")


def _demand(rows: Rows) -> Iterator[_Breach]:
    yield _ends_before_it_starts(rows)
    yield _respelt(rows, "order")
    yield _Breach(
        rows.due_in - rows.earliest > rows.deliver_in + 1 / DAY,
        "earliest",
        "an order may not ship until deliver_in has run out",
        "Raise it or deliver_in, or lower due_in",
    )


def _orders(rows: Rows) -> Iterator[_Breach]:
    problem = "the order is due before it is placed"
    yield _Breach(rows.due < rows.date, "due", problem, "Correct due or date")


def _replay(rows: Rows) -> Iterator[_Breach]:
    yield _Breach(rows.due < rows.date, "due", "it is before the date", "Correct one of them")


def _lanes(rows: Rows) -> Iterator[_Breach]:
    unbounded = (rows.min_load > 0) & np.isnan(rows.max_wait)
    yield _Breach(unbounded, "max_wait", "min_load needs max_wait", "Fill it in, or write forever")
    yield _above(rows, "min_flow", "max_flow")


def _sites(rows: Rows) -> Iterator[_Breach]:
    yield _above(rows, "min_output", "max_output")


def _above(rows: Rows, least: str, most: str) -> _Breach:
    is_above = rows.columns[least] > rows.columns[most]
    return _Breach(is_above, least, f"it is above {most}", f"Lower it, or raise {most}")


def _lines(rows: Rows) -> Iterator[_Breach]:
    fails = ~np.isnan(means(rows.time_between_failures))
    is_repaired = ~np.isnan(means(rows.repair_time))
    problem = "a line that fails needs repair_time"
    yield _Breach(fails & ~is_repaired, "repair_time", problem, "Fill it in")
    problem = "repair_time needs this"
    yield _Breach(is_repaired & ~fails, "time_between_failures", problem, "Fill it in")


def _fleets(rows: Rows) -> Iterator[_Breach]:
    costs_endlessly = np.isinf(rows.vehicles) & (rows.daily_cost > 0)
    problem = "daily_cost is charged for each vehicle"
    yield _Breach(costs_endlessly, "vehicles", problem, "Give a number")


def _calendars(rows: Rows) -> Iterator[_Breach]:
    yield _respelt(rows, "calendar")
    yield _ends_before_it_starts(rows)


def _profiles(rows: Rows) -> Iterator[_Breach]:
    yield _respelt(rows, "profile")


def _duties(rows: Rows) -> Iterator[_Breach]:
    yield _ends_before_it_starts(rows)


def _plan(rows: Rows) -> Iterator[_Breach]:
    has_line = rows.line != ""
    has_origin = rows.origin != ""
    has_destination = rows.destination != ""
    is_job = has_line & ~has_origin
    is_move = ~has_line & has_origin & has_destination
    yield _Breach(
        ~is_job & ~is_move,
        "line",
        "the row is neither just a job nor just a move",
        "Give a line, or origin and destination",
    )
    yield _Breach(is_move & (rows.step > 0), "step", "only a job has a step", "Leave it blank")


def _disruptions(rows: Rows) -> Iterator[_Breach]:
    yield _respelt(rows, "disruption")
    needs_factor = np.isin(rows.effect, ["time", "demand", "cost"])
    unsized = needs_factor & np.isnan(rows.factor)
    yield _Breach(unsized, "factor", "this effect needs a factor", "Fill it in")


def _ends_before_it_starts(rows: Rows) -> _Breach:
    return _Breach(rows.first > rows.last, "last", "it is before first", "Correct one of them")


def _respelt(rows: Rows, column: str) -> _Breach:
    """Rows are grouped by this name, so a slip in one would quietly split it off."""
    first_spellings: dict[str, str] = {}
    is_respelt = np.zeros(len(rows), bool)
    for place, name in enumerate(rows.columns[column]):
        first = first_spellings.setdefault(name.casefold(), name)
        is_respelt[place] = name != first
    problem = "an earlier row spells this name in another letter case"
    return _Breach(is_respelt, column, problem, "Spell them alike")


_RULES = {
    "sites": _sites,
    "inventory": _inventory,
    "routings": _routings,
    "bom": _bom,
    "demand": _demand,
    "orders": _orders,
    "replay": _replay,
    "lanes": _lanes,
    "lines": _lines,
    "fleets": _fleets,
    "calendars": _calendars,
    "profiles": _profiles,
    "duties": _duties,
    "plan": _plan,
    "disruptions": _disruptions,
}
