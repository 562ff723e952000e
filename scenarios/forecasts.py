"""How well the runs forecast their demand, and how much their orders swung, over replications."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import twin
from scenarios.attributes import check_customer_split
from scenarios.reader import ResultTables
from scenarios.statistics.moments import Moments, or_blank

_KEYS = ["customer", "product"]
_UNITS = ["actual_units", "forecast_units", "absolute_error"]
_SWINGS = ["demand_cv", "order_cv", "bullwhip"]


def has_rows(results: ResultTables, table: str) -> bool:
    """Whether the `results` kept the `table` `accuracy` or `bullwhip`, and it has any rows."""
    if table not in results.manifest["tables"]:
        return False
    return any(len(_first_replication(results, table, name)) for name in results.scenarios)


def _first_replication(results: ResultTables, table: str, scenario: str) -> pd.DataFrame:
    return next(results.scan(table, scenario, size=1)).to_pandas()


def _of_scenarios(tables: dict[str, pd.DataFrame | None]) -> pd.DataFrame:
    measured = {name: table for name, table in tables.items() if table is not None}
    if not measured:
        raise twin.InputError(
            "These results have no weeks of forecasts. That takes a stock with the policy mrp or "
            "days_of_cover, and two whole weeks after the warm-up."
        )
    return pd.concat(measured, names=["scenario"])


def accuracy(results: ResultTables, by: str | Sequence[str]) -> pd.DataFrame:
    """As `Results.forecast_accuracy`."""
    table = _of_scenarios({name: _accuracy(results, name, by) for name in results.scenarios})
    return table if len(by) else table.droplevel(1)


def _accuracy(results: ResultTables, scenario: str, by: str | Sequence[str]) -> pd.DataFrame | None:
    rows = _first_replication(results, "accuracy", scenario)[_KEYS].astype("str")
    if rows.empty:
        return None
    cells = {"all": pd.Series("", rows.index)}
    if len(by):
        splits = check_customer_split(results.model(scenario), by)
        cells = {name: rows[split.index.name].map(split) for name, split in splits.items()}
    labels = pd.MultiIndex.from_frame(pd.DataFrame(cells, dtype="str"))
    groups = labels.unique()
    group = groups.get_indexer(labels)

    moments = {name: Moments() for name in ("wape", "bias", *_UNITS[:2])}
    for window in results.scan("accuracy", scenario, _UNITS):
        replications = len(window) // len(group)
        places = (len(groups) * np.arange(replications)[:, None] + group).ravel()
        actual, forecast, error = (
            np.bincount(places, window[name].to_numpy()).reshape(replications, -1)
            for name in _UNITS
        )
        moments["wape"].add(error / or_blank(actual))
        moments["bias"].add((forecast - actual) / or_blank(actual))
        moments["actual_units"].add(actual)
        moments["forecast_units"].add(forecast)
    columns = moments["wape"].named("wape") | moments["bias"].named("bias")
    columns["wape_low"] = columns["wape_low"].clip(0)
    return pd.DataFrame(columns | {name: moments[name].mean for name in _UNITS[:2]}, groups)


def bullwhip(results: ResultTables) -> pd.DataFrame:
    """As `Results.bullwhip_by_tier`."""
    return _of_scenarios({name: _bullwhip(results, name) for name in results.scenarios})


def _bullwhip(results: ResultTables, scenario: str) -> pd.DataFrame | None:
    tiers = _first_replication(results, "bullwhip", scenario).set_index("tier")[["stocks"]]
    if tiers.empty:
        return None
    moments = {name: Moments() for name in _SWINGS}
    for window in results.scan("bullwhip", scenario, _SWINGS):
        for name, each in moments.items():
            each.add(window[name].to_numpy().reshape(-1, len(tiers)))
    columns = {name: moments[name].mean for name in _SWINGS[:2]}
    columns |= moments["bullwhip"].named("bullwhip")
    columns["bullwhip_low"] = columns["bullwhip_low"].clip(0)
    return tiers.assign(**columns)
