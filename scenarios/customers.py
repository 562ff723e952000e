"""Each customer's service and cost to serve over the replications, and what scenarios change."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from scenarios.attributes import check_customer_split
from scenarios.reader import WINDOW_ROWS, ResultTables
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array
from scenarios.statistics.moments import Moments, or_blank

NO_CUSTOMER = "(no customer)"
"""Labels the costs that no customer caused."""
_BLANK = "(blank)"
_KEYS = ["customer", "product"]
_RATIOS = {
    "fill_rate": ("on_time_units", "ordered_units"),
    "line_fill_rate": ("on_time_lines", "order_lines"),
    "otif": ("otif_orders", "judged_orders"),
    "wait": ("days_waited", "completed_orders"),
}
_SHARES = ("fill_rate", "line_fill_rate", "otif")
_ESTIMATED = (*_RATIOS, "revenue", "cost_to_serve", "margin")
_AMOUNTS = (
    *("ordered_units", "on_time_units", "shipped_units", "lost_units", "order_lines", "orders"),
    *("purchase_cost", "production_cost", "stock_change_cost", "inbound_cost", "duty_cost"),
    *("holding_cost", "fixed_cost", "outbound_cost", "shortage_cost", "action_cost", "fines"),
)


def _labels(results: ResultTables, scenario: str, by: str | Sequence[str]) -> pd.MultiIndex:
    """The group of each row of a replication. Every replication has the same rows."""
    rows = next(results.scan("customers", scenario, _KEYS, 1)).to_pandas()[_KEYS].astype("str")
    if by == "customer":
        # This needs no model, which may be slow to load.
        labels = rows[["customer"]]
    else:
        splits = check_customer_split(results.model(scenario), by)
        cells = {name: rows[split.index.name].map(split) for name, split in splits.items()}
        labels = pd.DataFrame(cells, dtype="str").replace("", _BLANK)
    return pd.MultiIndex.from_frame(labels.fillna(NO_CUSTOMER))


def _figures(
    results: ResultTables, scenario: str, group: Array, count: int, names: Sequence[str], size: int
) -> Iterator[dict[str, Array]]:
    """For each window of `size` replications, these figures by replication and group."""
    summed = dict.fromkeys(part for name in names for part in _RATIOS.get(name, [name]))
    read = ["wait" if name == "days_waited" else name for name in summed]
    for window in results.scan("customers", scenario, read, size):
        replications = len(window) // len(group)
        cells = (count * np.arange(replications)[:, None] + group).ravel()
        figures: dict[str, Array] = {
            name: np.bincount(cells, _column(window, name), replications * count).reshape(-1, count)
            for name in summed
        }
        for name, (part, whole) in _RATIOS.items():
            figures[name] = figures[part] / or_blank(figures[whole])
        yield figures


def _column(window: pa.Table, name: str) -> Array:
    if name == "days_waited":
        wait = np.nan_to_num(_column(window, "wait"))
        return np.asarray(wait * _column(window, "completed_orders"))
    return np.asarray(window[name].to_numpy())


def _window_size(labels: pd.MultiIndex) -> int:
    return max(WINDOW_ROWS // len(labels), 1)


def _of_scenarios(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["scenario"])


def summarise(results: ResultTables, by: str | Sequence[str]) -> pd.DataFrame:
    """As `Results.by_customer`."""
    return _of_scenarios({name: _summarise(results, name, by) for name in results.scenarios})


def _summarise(results: ResultTables, scenario: str, by: str | Sequence[str]) -> pd.DataFrame:
    labels = _labels(results, scenario, by)
    groups = labels.unique()
    saved = results.columns("customers")
    amounts = [name for name in _AMOUNTS if name in saved]
    names = [*_ESTIMATED, *amounts]
    moments = {name: Moments() for name in names}
    group = groups.get_indexer(labels)
    for figures in _figures(results, scenario, group, len(groups), names, _window_size(labels)):
        for name in names:
            moments[name].add(figures[name])

    columns: dict[str, Array] = {}
    for name in _ESTIMATED:
        for column, values in moments[name].named(name).items():
            columns[column] = values.clip(0, 1) if name in _SHARES else values
    columns |= {name: moments[name].mean for name in amounts}
    return pd.DataFrame(columns, groups)


def differences(results: ResultTables, by: str | Sequence[str]) -> pd.DataFrame:
    """As `Results.customer_differences`."""
    reference = _labels(results, results.reference, by)
    others = results.scenarios[1:]
    if not others:
        return _of_scenarios({"": _differences(results, results.reference, reference, by)})[:0]
    return _of_scenarios({name: _differences(results, name, reference, by) for name in others})


def _differences(
    results: ResultTables, scenario: str, reference: pd.MultiIndex, by: str | Sequence[str]
) -> pd.DataFrame:
    """A customer that only one of the two has counts with no money and no service in the other."""
    labels = _labels(results, scenario, by)
    both = reference.append(labels)
    groups = both.unique()

    def windows(name: str, rows: pd.MultiIndex) -> Iterator[dict[str, Array]]:
        group = groups.get_indexer(rows)
        return _figures(results, name, group, len(groups), _ESTIMATED, _window_size(both))

    moments = {name: Moments() for name in _ESTIMATED}
    pairs = zip(windows(results.reference, reference), windows(scenario, labels), strict=True)
    for before, after in pairs:
        for name in _ESTIMATED:
            is_same = np.isclose(after[name], before[name], rtol=1e-9, atol=1e-12)
            moments[name].add(np.where(is_same, 0, after[name] - before[name]))

    # Among many customers, some would seem to be hurt by chance alone.
    chance = estimates.ALPHA / 2 / max(len(groups) - 1, 1)
    columns: dict[str, Array] = {}
    for name, each in moments.items():
        columns |= each.named(name)
        columns[f"{name}_clear"] = np.abs(each.mean) > each.margin(chance)
    return pd.DataFrame(columns, groups)
