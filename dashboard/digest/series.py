"""Service, stock and utilisation over time, as percentiles of the replications."""

import math
import warnings

import numpy as np
import pandas as pd

import scenarios
import twin
from twin import toolkit

MOST_DAYS = 120
"""A longer run is shown by the week, or by several."""
MOST_PERIODS = 260
MOST_GROUPS = 6
PERCENTILES = (5, 25, 50, 75, 95)
_COLUMNS = ["day", "due_units", "missed_units", "on_hand", "utilization", "scheduled_hours"]


def _groups(model: twin.Model, days: pd.DataFrame) -> pd.Series:
    """The factory, or factories, that each series belongs to; or everything, if the results don't tell."""
    sites = model.network.sites
    factories = sites.site[sites.kind == "factory"]
    for column in ("factory", "site"):
        if column in days and days[column].isin(factories).any():
            names = days[column].astype(object)
            return (
                names if len(factories) <= MOST_GROUPS else pd.Series("Factories", days.index)
            ).where(names.isin(factories))
    if "kind" in days and len(factories):
        return pd.Series("Factories", days.index).where(days.kind == "factory")
    return pd.Series("All sites", days.index)


def bands(results: scenarios.Results, model: twin.Model) -> pd.DataFrame:
    """A row for each measure, group and period after the warm-up."""
    (scenario,), settings = results.scenarios, model.network.settings
    labels = [toolkit.keyword(name) for name in results.manifest["daily_by"]]
    one = next(results.scan("days", scenario, ["day", *labels], 1)).to_pandas()
    length, first = int(one.day.max()) + 1, math.ceil(settings.warmup)
    step = 1 if length - first <= MOST_DAYS else 7 * math.ceil((length - first) / 7 / MOST_PERIODS)
    starts = np.arange(min(first, length - 1), length, step)
    one = one[one.day == 0]
    member = pd.get_dummies(_groups(model, one)).astype(float)
    # Every series of a site carries that site's machines, so they count once.
    by_site = [
        name
        for name in labels
        if name == "factory" or name in model.network.selectors.sites.columns
    ]
    once = ~one.duplicated(by_site or ["day"]).to_numpy()
    samples: dict[str, list[np.ndarray]] = {"fill_rate": [], "on_hand": [], "utilization": []}
    for window in results.scan("days", scenario, _COLUMNS):
        due, missed, stock, share, hours = (
            window[name].to_numpy().reshape(-1, length, len(one)) for name in _COLUMNS[1:]
        )
        due, missed, stock, busy, hours = (
            np.add.reduceat(each, starts, axis=1)
            for each in (due, missed, stock, np.nan_to_num(share) * hours, hours)
        )
        samples["fill_rate"].append(
            1 - _ratio(missed.sum(axis=2, keepdims=True), due.sum(axis=2, keepdims=True))
        )
        samples["on_hand"].append(
            stock @ member.to_numpy() / np.diff(starts, append=length)[:, None]
        )
        samples["utilization"].append(
            _ratio(busy @ member.to_numpy(), (hours * once) @ member.to_numpy())
        )
    dates, frames = pd.Timestamp(settings.start.date()) + pd.to_timedelta(starts, "D"), []
    for measure, windows in samples.items():
        values = np.concatenate(windows).clip(0)
        for place, group in enumerate(["All sites"] if measure == "fill_rate" else member.columns):
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                found = np.nanpercentile(values[:, :, place], PERCENTILES, axis=0)
            columns = {f"p{percent}": row for percent, row in zip(PERCENTILES, found, strict=True)}
            frames.append(
                pd.DataFrame(
                    {"measure": measure, "group": group, "date": dates, "days": step, **columns}
                )
            )
    return pd.concat(frames, ignore_index=True).dropna(subset="p50")


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))
