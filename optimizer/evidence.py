"""Measures what a search found, on replications that it never saw."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

import scenarios
import twin

SHOWN = ("profit", "total_cost", "fill_rate", "holding_cost", "action_cost")


def gains(results: scenarios.Results, scenario: str, kpis: Sequence[str] = ()) -> pd.DataFrame:
    """Each KPI before and after, and the paired gain with its 95% interval."""
    summary, changes, rows = results.summary(), results.differences(), []
    for kpi in dict.fromkeys([*kpis, *SHOWN]):
        after = summary.loc[scenario, kpi]
        change = (
            changes.loc[scenario, kpi]
            if scenario != results.scenarios[0]
            else pd.Series(0.0, changes.columns)
        )
        rows.append(
            {"kpi": kpi, "before": summary.loc[(results.scenarios[0], kpi), "mean"]}
            | {"after": after["mean"], "after_low": after.low, "after_high": after.high}
            | {"change": change.difference, "change_low": change.low, "change_high": change.high}
        )
    return pd.DataFrame(rows)


def unmet(table: pd.DataFrame, targets: Mapping[str, float]) -> list[str]:
    """Warnings for the targets that the fresh replications clearly miss."""
    warnings = []
    for row in table[table.kpi.isin(targets)].itertuples():
        kpi, target = twin.KPIS[row.kpi], targets[row.kpi]
        best = (
            (row.after_high if kpi.sign > 0 else row.after_low)
            if row.after_high >= row.after_low
            else row.after
        )
        if not kpi.sign * (best - target) >= -1e-9 * abs(target):
            warnings.append(
                f"The target for {kpi.name}, {kpi.spell(target)}, isn't met: the best found has {kpi.spell(row.after)}."
            )
    return warnings


def open_batch(
    model: twin.Model, study: Mapping[str, Any], **options: Unpack[scenarios.Options]
) -> scenarios.Batch:
    """Opened before the search, so that a folder which can't be used is refused at once."""
    return scenarios.Batch(model, study, ["shortages"], **options)
