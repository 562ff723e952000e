"""The sales orders and open purchases that have a number, over the replications and in dates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from scenarios.reader import ResultTables
from scenarios.statistics.estimates import Array
from scenarios.store import ScenarioEntry

MOST_EXPORTED = 10_000
"""An export has so many of each scenario's worst orders."""
_ALL = 1 - 1e-9
"""The share of a quantity that counts as all of it."""
_DAY = pd.Timedelta(days=1)


class _Lines(NamedTuple):
    """What became of some lines of orders. Days are whole, and count from the start's date.

    Attributes:
        due: The day on which it is due, or blank.
        done: The day on which it was complete, or infinity if it wasn't within the run.
        is_on_time: Whether it was complete when due.
        is_late: Whether it wasn't. A line that isn't due within the run may be neither.
    """

    due: Array
    done: Array
    is_on_time: Array
    is_late: Array


class _Kind(NamedTuple):
    """The `table` that has the lines, the `keys` of an order, and the names of its two dates."""

    table: str
    keys: list[str]
    due: str
    done: str
    judge: Callable[[pa.Table, ScenarioEntry], _Lines]


def _column(window: pa.Table, name: str) -> Array:
    return np.asarray(window[name].to_numpy())


def _day_of(times: Array | float, timing: ScenarioEntry) -> Array:
    start = pd.Timestamp(timing["start"])
    since_midnight = (start - start.normalize()) / _DAY
    return np.asarray(np.floor(np.round(times + since_midnight, 9)))


def _judge_sales(window: pa.Table, timing: ScenarioEntry) -> _Lines:
    due = _column(window, "due")
    enough = _ALL * _column(window, "ordered_units")
    has_shipped = _column(window, "shipped_units") >= enough
    falls_due = due < timing["horizon"]
    is_on_time = np.where(falls_due, _column(window, "on_time_units") >= enough, has_shipped)
    is_settled = falls_due | (_column(window, "lost_units") > 0)
    # A line for nothing has no last unit, and holds up no order.
    left = np.nan_to_num(_day_of(_column(window, "last_shipped"), timing))
    shipped = np.where(has_shipped, left, np.inf)
    return _Lines(_day_of(due, timing), shipped, is_on_time, is_settled & ~is_on_time)


def _judge_purchases(window: pa.Table, timing: ScenarioEntry) -> _Lines:
    """A promise is of a date, so any hour of that day keeps it."""
    promised = _day_of(_column(window, "promised"), timing)
    arrived = np.nan_to_num(_day_of(_column(window, "arrived"), timing), nan=np.inf)
    is_on_time = arrived <= promised
    is_settled = promised < _day_of(timing["horizon"], timing)
    return _Lines(promised, arrived, is_on_time, is_settled & ~is_on_time)


SALES = _Kind("known_orders", ["order", "customer"], "due", "shipped", _judge_sales)
PURCHASES = _Kind(
    "pipeline", ["order", "origin", "destination"], "promised", "arrived", _judge_purchases
)


def has_any(results: ResultTables, kind: _Kind) -> bool:
    """Whether the results kept the lines, and some scenario has one."""
    if kind.table not in results.manifest["tables"]:
        return False
    return any(len(_keys(results, scenario, kind)) for scenario in results.scenarios)


def _keys(results: ResultTables, scenario: str, kind: _Kind) -> pa.Table:
    """Those of each line of a replication. Every replication has the same lines."""
    return next(results.scan(kind.table, scenario, kind.keys, 1)).select(kind.keys)


def summarise(results: ResultTables, kind: _Kind) -> pd.DataFrame:
    """As `Results.sales_orders` or `Results.open_purchases`."""
    tables = [_summarise(results.only(name), name, kind) for name in results.scenarios]
    return pd.concat(tables, ignore_index=True)


def worst(results: ResultTables, kind: _Kind) -> pd.DataFrame:
    """As many of them as an export has."""
    return summarise(results, kind).groupby("scenario").head(MOST_EXPORTED)


def _summarise(results: ResultTables, scenario: str, kind: _Kind) -> pd.DataFrame:
    timing = results.manifest["scenarios"][scenario]
    keys = _keys(results, scenario, kind).to_pandas().astype("str").fillna("")
    orders = keys.drop_duplicates(ignore_index=True)
    order_of_line = keys.groupby(kind.keys, sort=False).ngroup().to_numpy()
    due, done, on_time = _over_replications(results, scenario, kind, order_of_line)
    midnight = pd.Timestamp(timing["start"]).normalize()

    def dates(days: Array) -> pd.DatetimeIndex:
        return midnight + pd.to_timedelta(np.where(np.isfinite(days), days, np.nan), "D")

    orders.insert(0, "scenario", scenario)
    orders[kind.due] = dates(due)
    orders["on_time"] = on_time
    orders[kind.done] = dates(done)
    ranks = orders.assign(days_early=due - done)
    ranks = ranks.sort_values(["on_time", "days_early", kind.due, *kind.keys])
    return orders.loc[ranks.index]


def _over_replications(
    results: ResultTables, scenario: str, kind: _Kind, order_of_line: Array
) -> tuple[Array, Array, Array]:
    """Each order's median days of being due and complete, and its share of runs on time."""
    if not len(order_of_line):
        return np.zeros(0), np.zeros(0), np.zeros(0)
    by_order = np.argsort(order_of_line, kind="stable")
    firsts = np.flatnonzero(np.diff(order_of_line[by_order], prepend=-1))

    def of_orders(combine: np.ufunc, of_lines: Array) -> Array:
        by_replication = of_lines.reshape(-1, len(by_order))[:, by_order]
        return np.asarray(combine.reduceat(by_replication, firsts, axis=1))

    due = []
    done = []
    runs_on_time = np.zeros(len(firsts))
    for window in results.scan(kind.table, scenario):
        lines = kind.judge(window, results.manifest["scenarios"][scenario])
        due.append(of_orders(np.fmax, lines.due).astype(np.float32))
        done.append(of_orders(np.maximum, lines.done).astype(np.float32))
        is_on_time = of_orders(np.logical_and, lines.is_on_time)
        is_late = of_orders(np.logical_or, lines.is_late)
        # To leave out the runs that end before it is settled would flatter an order.
        runs_on_time += np.where(is_on_time | is_late, is_on_time, np.nan).sum(axis=0)
    return _median(due), _median(done), runs_on_time / results.replications


def _median(windows: list[Array]) -> Array:
    """The later of the middle two, so that it is a day that some run had."""
    days = np.concatenate(windows)
    middle = len(days) // 2
    days.partition(middle, axis=0)
    return np.array(days[middle], float)
