"""Shuts each part of the chain in turn."""

import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch, Options
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.studies.backups import Backups
from scenarios.studies.outages import list_outages, read_start
from scenarios.studies.survival import Twin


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
    cases = [(outage.name, days, outage.variant(model, begins, days)) for outage in outages for days in durations]
    study = {"kind": "stress", "start": begins, "durations": durations, "targets": [each.name for each in outages]}
    with Batch(model, study, ["misses", "days", "lanes", "lines"], **options) as batch:
        results = batch.simulate([batch.baseline, *(variant for _, _, variant in cases)], replications)
        undisturbed, backups, profit = Twin(model, results), Backups(model, results), results.matrix("profit")
        rows, curves = [], []
        for target, days, variant in cases:
            impact = undisturbed.impact(variant.name)
            short = impact.curve.short.to_numpy()
            time_to_recover, relapses = undisturbed.recovery(short, begins + days)
            unfilled = estimates.mean(impact.unfilled)
            survives, at_least = (undisturbed.time_to_survive(each, begins) for each in (short, impact.suspect))
            notes = {
                "the run ends before it is seen to recover": math.isnan(time_to_recover),
                "it is short again after it recovers": relapses,
                f"it may be short after {at_least:g} days, which more replications would tell": at_least + 7
                <= survives,
                "units go unfilled, but too thinly or noisily to make a short day": unfilled.is_positive
                and not short.any(),
            }
            rows.append(
                {
                    "target": target,
                    "duration": days,
                    "time_to_survive": survives,
                    "time_to_survive_low": at_least,
                    "time_to_recover": time_to_recover,
                    **unfilled.named("unfilled_units"),
                    **estimates.mean(gaps(profit.iloc[:, 0], profit[variant.name])).named("profit_loss"),
                    "products_short": int(impact.short.any(axis=0).sum()),
                    "recovered": not math.isnan(time_to_recover),
                    "unlimited_backups": ", ".join(backups.leant_on(variant.name, days)),
                    "note": "; ".join(note for note, holds in notes.items() if holds),
                    "scenario": variant.name,
                }
            )
            curves.append(_labelled(impact.curve, target=target, duration=days))
        ranked = pd.DataFrame(rows).sort_values(["unfilled_units", "profit_loss"], ascending=False, kind="stable")
        return batch.finish(stress=ranked.reset_index(drop=True), service_curves=pd.concat(curves, ignore_index=True))


def _labelled(frame: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    return frame.assign(**labels)[[*labels, *frame]]
