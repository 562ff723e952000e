"""Measures what a search found, on replications that it never saw."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import pandas as pd

import scenarios
import twin

SHOWN = ("profit", "total_cost", "fill_rate", "holding_cost", "action_cost")
"""The KPIs of every table of gains."""


def open_batch(
    model: twin.Model, study: Mapping[str, object], **options: Unpack[scenarios.Options]
) -> scenarios.Batch:
    """Open it before the search, so that a folder which can't be used is refused at once."""
    return scenarios.Batch(model, study, ["shortages"], **options)


def gains(results: scenarios.Results, scenario: str, kpis: Sequence[str] = ()) -> pd.DataFrame:
    """What a scenario gains over the first one of the results.

    Args:
        results: Of both, on the same replications.
        scenario: The one that was found.
        kpis: Those to show before the usual ones.

    Returns:
        For each `kpi`, its mean `before` and `after`, and the paired `change`. The last two have
        95% intervals, in columns that end in `_low` and `_high`.
    """
    summary = results.summary()
    differences = results.differences()
    first = results.scenarios[0]
    no_change = pd.Series(0.0, differences.columns)
    rows = []
    for kpi in dict.fromkeys([*kpis, *SHOWN]):
        before = summary.loc[first, kpi]
        after = summary.loc[scenario, kpi]
        change = no_change if scenario == first else differences.loc[scenario, kpi]
        row = {
            "kpi": kpi,
            "before": before["mean"],
            "after": after["mean"],
            "after_low": after.low,
            "after_high": after.high,
            "change": change.difference,
            "change_low": change.low,
            "change_high": change.high,
        }
        rows.append(row)
    return pd.DataFrame(rows)


def unmet(gains: pd.DataFrame, targets: Mapping[str, float]) -> list[str]:
    """Warnings for the targets that even the better end of their interval misses."""
    warnings = []
    for row in gains[gains.kpi.isin(targets)].itertuples():
        kpi = twin.KPIS[row.kpi]
        target = targets[row.kpi]
        at_best = row.after
        has_interval = row.after_high >= row.after_low
        if has_interval:
            at_best = row.after_high if kpi.sign > 0 else row.after_low
        may_be_met = kpi.sign * (at_best - target) >= -1e-9 * abs(target)
        if not may_be_met:
            warnings.append(
                f"The target for {kpi.name}, {kpi.spell(target)}, isn't met: "
                f"the best found has {kpi.spell(row.after)}."
            )
    return warnings
