"""Shuts each part of the chain in turn."""

import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.studies.backups import Backups
from scenarios.studies.outages import list_outages, read_start
from scenarios.studies.survival import CLEAR_DAYS, Impact, Undisturbed

POOR_SERVICE = 0.5


@recorded()
def stress(
    model: twin.Model,
    duration: float | str | Sequence[float | str],
    start: object = None,
    replications: int = REPLICATIONS,
    *,
    shut: str | Sequence[str] = "sites",
    **options: Unpack[Options],
) -> Results:
    """Shuts each target from `start`, by default the end of the warm-up, for each duration.

    `shut` takes sites, suppliers, factories, warehouses, lines, lanes, pairs, a column of sites such as region, or
    targets as the disruptions table has them. The findings are `stress`, worst first, and `service_curves`.
    """
    written = duration if pd.api.types.is_list_like(duration) else [duration]
    durations = sorted({model.duration(each) for each in np.asarray(written, object)})
    if not durations or durations[0] <= 0:
        raise twin.InputError("An outage needs a duration of more than 0, such as 14 or 2 w.")
    begins, outages = read_start(model, start), list_outages(model, shut)
    cases = [
        (outage.name, days, outage.variant(model, begins, days))
        for outage in outages
        for days in durations
    ]
    study = {
        "kind": "stress",
        "start": begins,
        "durations": durations,
        "targets": [each.name for each in outages],
    }
    with Batch(model, study, ["misses", "days", "lanes", "lines"], **options) as batch:
        results = batch.simulate(
            [batch.baseline, *(variant for _, _, variant in cases)], replications
        )
        undisturbed, backups, profit = (
            Undisturbed(model, results),
            Backups(model, results),
            results.matrix("profit"),
        )
        rows, curves = [], []
        for target, days, variant in cases:
            impact = undisturbed.impact(variant.name)
            rows.append(
                {"target": target, "duration": days}
                | _times(undisturbed, impact, begins, begins + days)
                | estimates.mean(impact.unfilled).named("unfilled_units")
                | estimates.mean(gaps(profit.iloc[:, 0], profit[variant.name])).named("profit_loss")
                | {
                    "unlimited_backups": ", ".join(backups.leant_on(variant.name, days)),
                    "scenario": variant.name,
                }
            )
            curves.append(_labelled(impact.curve, target=target, duration=days))
        ranked = pd.DataFrame(rows).sort_values(
            ["unfilled_units", "profit_loss"], ascending=False, kind="stable"
        )
        return batch.finish(
            stress=ranked.reset_index(drop=True),
            service_curves=pd.concat(curves, ignore_index=True),
        )


def _times(
    undisturbed: Undisturbed, impact: Impact, start: float, reopening: float
) -> dict[str, Any]:
    short = impact.curve.short.to_numpy()
    survives, survives_low = (
        undisturbed.time_to_survive(days, start) for days in (short, impact.suspect)
    )
    (recovers, relapses), (recovers_high, _) = (
        undisturbed.recovery(days, reopening) for days in (short, impact.suspect)
    )
    recovered, unfilled, notes = not math.isnan(recovers), estimates.mean(impact.unfilled), []
    if not recovered:
        notes.append("the run ends before it is seen to recover")
    if relapses:
        notes.append("it is short again after it recovers")
    doubts = []
    if unfilled.value > 0 and impact.suspect.any() and not survives < survives_low + CLEAR_DAYS:
        doubts.append(f"be short after {survives_low:g} days")
    if unfilled.value > 0 and recovered and not recovers_high < recovers + CLEAR_DAYS:
        doubts.append(
            "not recover in the run"
            if math.isnan(recovers_high)
            else f"take {recovers_high:g} days to recover"
        )
    if doubts:
        notes.append(f"it may {' and '.join(doubts)}, which more replications would tell")
    elif unfilled.is_positive and not short.any():
        notes.append("units go unfilled, but too thinly or noisily to make a short day")
    curve = impact.curve
    if (meanwhile := curve.unfilled_units[curve.day < reopening].sum()) > 0 > unfilled.value:
        notes.append(
            f"{meanwhile:,.0f} more units miss while it is shut, but fewer later, as that eases an overload"
        )
    usual = curve.undisturbed_fill_rate[
        curve.day.between(reopening + recovers, reopening + recovers + CLEAR_DAYS)
    ].mean()
    if usual < POOR_SERVICE:
        notes.append(
            f"it recovers only to the {usual:.0%} fill rate that the chain has by then anyway"
        )
    return {
        "time_to_survive": survives,
        "time_to_survive_low": survives_low,
        "time_to_recover": recovers,
        "time_to_recover_high": recovers_high,
        "recovered": recovered,
        "in_doubt": bool(
            math.isnan(survives) and (not recovered or (unfilled.value > 0 and survives_low >= 0))
        ),
        "products_short": int(impact.short.any(axis=0).sum()),
        "note": "; ".join(notes),
    }


def _labelled(frame: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    return frame.assign(**labels)[[*labels, *frame]]
