"""Costs and emissions by lane and line, and cash and working capital over time."""

import math

import numpy as np
import pandas as pd

import scenarios
from dashboard.digest import series
from dashboard.digest.cache import Tables
from dashboard.digest.places import mean_rows

_OF_LANES = ["units", "shipments", "transport_cost", "duty_cost", "emissions"]
_BALANCES = ["stock_value", "receivables", "payables", "working_capital"]


def tables(results: scenarios.Results) -> Tables:
    """Of one scenario's results, as far as they kept the detail. `Digest.money` describes them."""
    kept = results.manifest["tables"]
    found = {}
    if "lanes" in kept:
        names = ["origin", "destination", "mode"]
        figures = [name for name in _OF_LANES if name in results.columns("lanes")]
        lanes = mean_rows(results, "lanes", names, figures).fillna({"mode": ""})
        found["lanes"] = lanes.groupby(names, as_index=False).sum()
    if "lines" in kept:
        found["lines"] = mean_rows(results, "lines", ["line", "site"], ["emissions"])
    if "days" in kept and "cash_flow" in results.columns("days"):
        found |= _over_time(results)
    return found


def _over_time(results: scenarios.Results) -> Tables:
    [(scenario, timing)] = results.manifest["scenarios"].items()
    dates = next(results.scan("days", scenario, ["date"], 1))["date"].unique().to_numpy()
    # A scenario is paid for as the warm-up ends, so that day counts, though it be only a part.
    first = min(math.floor(timing["warmup"]), len(dates) - 1)
    periods = series.periods_of(len(dates), first)
    last_days = np.append(periods.starts[1:], len(dates)) - 1

    closes: dict[str, list[np.ndarray]] = {name: [] for name in ["cash", *_BALANCES]}
    lowest = []
    for window in results.scan("days", scenario, ["cash_flow", *_BALANCES]):
        shape = (len(window["replication"].unique()), len(dates), -1)
        daily = {
            name: window[name].to_numpy().reshape(shape).sum(axis=2)
            for name in ["cash_flow", *_BALANCES]
        }
        daily["cash_flow"][:, :first] = 0
        daily["cash"] = daily["cash_flow"].cumsum(axis=1)
        lowest.append(daily["cash"].min(axis=1).clip(max=0))
        for name, pieces in closes.items():
            pieces.append(daily[name][:, last_days])

    bands = []
    for name, pieces in closes.items():
        spread = series.percentiles(np.concatenate(pieces))
        bands.append(pd.DataFrame({"measure": name, "date": dates[last_days], **spread}))
    return {
        "course": pd.concat(bands, ignore_index=True),
        "lowest": pd.DataFrame({"cash": np.concatenate(lowest)}),
    }
