"""Service, stock and utilisation over time, as percentiles of the replications."""

import math
import warnings
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

import scenarios
import twin
from twin import toolkit

MOST_DAYS = 120
"""A longer run is shown by the week, or by several."""
MOST_PERIODS = 260
MOST_GROUPS = 6
PERCENTILES = (5, 25, 50, 75, 95)
_ALL = "All sites"
_COLUMNS = ["day", "due_units", "missed_units", "on_hand", "utilization", "scheduled_hours"]


class Periods(NamedTuple):
    """The `days` of a run, cut after the warm-up into periods of `step` days from `starts`."""

    days: int
    step: int
    starts: np.ndarray

    def total(self, daily: np.ndarray) -> np.ndarray:
        """From replication × day × series to replication × period × series."""
        return np.add.reduceat(daily, self.starts, axis=1)


def periods_of(days: int, warmup: float) -> Periods:
    """The periods that a run of so many days is shown in."""
    first = math.ceil(warmup)
    measured = days - first
    step = 1 if measured <= MOST_DAYS else 7 * math.ceil(measured / 7 / MOST_PERIODS)
    return Periods(days, step, np.arange(min(first, days - 1), days, step))


def _groups(model: twin.Model, series: pd.DataFrame) -> pd.Series:
    """The factory or factories that each series belongs to; or all, if the results don't tell."""
    sites = model.network.sites
    factories = sites.site[sites.kind == "factory"]
    together = pd.Series("Factories", series.index)
    for column in ("factory", "site"):
        if column in series and series[column].isin(factories).any():
            names = series[column].astype(object)
            groups = names if len(factories) <= MOST_GROUPS else together
            return groups.where(names.isin(factories))
    if "kind" in series and len(factories):
        return together.where(series.kind == "factory")
    return pd.Series(_ALL, series.index)


def _is_first_of_site(model: twin.Model, series: pd.DataFrame, labels: list[str]) -> np.ndarray:
    """Every series of a site but its customers' carries its machines, so only one may count."""
    of_sites = ["factory", *model.network.selectors.sites.columns]
    site_labels = [name for name in labels if name in of_sites]
    return np.asarray(~series.duplicated([*site_labels, "scheduled_hours"]))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _measures(
    window: pa.Table, periods: Periods, membership: np.ndarray, counts_hours: np.ndarray
) -> dict[str, np.ndarray]:
    """Each by replication × period × group. `membership` is series × group."""

    def daily(column: str) -> np.ndarray:
        return np.asarray(window[column].to_numpy().reshape(-1, periods.days, len(membership)))

    due = periods.total(daily("due_units")).sum(axis=2, keepdims=True)
    missed = periods.total(daily("missed_units")).sum(axis=2, keepdims=True)
    stock_days = periods.total(daily("on_hand")) @ membership
    lengths = np.diff(periods.starts, append=periods.days)
    hours = daily("scheduled_hours")
    busy = periods.total(np.nan_to_num(daily("utilization")) * hours) @ membership
    scheduled = (periods.total(hours) * counts_hours) @ membership
    return {
        "fill_rate": 1 - _ratio(missed, due),
        "on_hand": stock_days / lengths[:, None],
        "utilization": _ratio(busy, scheduled),
    }


def percentiles(values: np.ndarray) -> dict[str, np.ndarray]:
    """Over the replications. NumPy would warn of a period that is blank in them all."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = np.nanpercentile(values, PERCENTILES, axis=0)
    return {f"p{percent}": row for percent, row in zip(PERCENTILES, found, strict=True)}


def _first_replication(results: scenarios.Results, labels: list[str]) -> pd.DataFrame:
    """Its days and series, which every other replication has too."""
    [scenario] = results.scenarios
    windows = results.scan("days", scenario, ["day", "scheduled_hours", *labels], 1)
    return next(windows).to_pandas()


def _samples(
    results: scenarios.Results, periods: Periods, membership: np.ndarray, counts_hours: np.ndarray
) -> dict[str, np.ndarray]:
    """The `_measures` of all replications, which are read a window at a time."""
    [scenario] = results.scenarios
    pieces = defaultdict(list)
    for window in results.scan("days", scenario, _COLUMNS):
        measures = _measures(window, periods, membership, counts_hours)
        for name, values in measures.items():
            pieces[name].append(values)
    return {name: np.concatenate(pieces.pop(name)).clip(0) for name in list(pieces)}


def bands(results: scenarios.Results, model: twin.Model) -> pd.DataFrame:
    """A row for each measure, group and period after the warm-up, for one scenario's results."""
    settings = model.network.settings
    labels = list(map(toolkit.keyword, results.manifest["daily_by"]))
    first = _first_replication(results, labels)
    periods = periods_of(first.day.nunique(), settings.warmup)
    hours = first.scheduled_hours.to_numpy().reshape(periods.days, -1).sum(axis=0)
    series = first[first.day == 0].assign(scheduled_hours=hours)
    membership = pd.get_dummies(_groups(model, series), dtype=float)
    counts_hours = _is_first_of_site(model, series, labels)
    samples = _samples(results, periods, membership.to_numpy(), counts_hours)

    day_zero = pd.Timestamp(settings.start.date())
    dates = day_zero + pd.to_timedelta(periods.starts, "D")
    frames = []
    for measure, values in samples.items():
        groups = [_ALL] if measure == "fill_rate" else membership.columns
        for place, group in enumerate(groups):
            columns = {
                "measure": measure,
                "group": group,
                "date": dates,
                "days": periods.step,
                **percentiles(values[:, :, place]),
            }
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True).dropna(subset="p50")
