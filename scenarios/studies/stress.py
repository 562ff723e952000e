"""Shuts each part of the chain in turn."""

import itertools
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
from twin import toolkit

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
    """Shuts each part of the chain in turn, and holds that against the undisturbed run.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        duration: How long each outage lasts, such as 14 or "2 w"; or several such.
        start: When each outage begins, as a day or a date; by default, at the end of the warm-up.
        replications: How many of each outage.
        shut: Any of sites, suppliers, factories, warehouses, lines, lanes and pairs; a column of
            sites, such as region; or targets as the disruptions table has them. Join targets
            with ` + ` to shut them together.
        options: Those of every study.

    Returns:
        Results with two findings. `stress` has each `target` and `duration`, worst first, with its
        `time_to_survive`, `time_to_recover`, extra `unfilled_units` and `profit_loss`, the
        `unlimited_backups` that it leant on, and a `note` of any doubts. `service_curves` has each
        outage's fill rate and unfilled units by day.
    """
    durations = _read_durations(model, duration)
    begins = read_start(model, start)
    outages = list_outages(model, shut)
    cases = list(itertools.product(outages, durations))
    variants = [outage.variant(model, begins, days) for outage, days in cases]
    study = {
        "kind": "stress",
        "start": begins,
        "durations": durations,
        "targets": [outage.name for outage in outages],
    }
    with Batch(model, study, ["misses", "days", "lanes", "lines"], **options) as batch:
        results = batch.simulate([batch.baseline, *variants], replications)
        undisturbed = Undisturbed(model, results)
        backups = Backups(model, results)
        profit = results.matrix("profit")
        rows = []
        curves = []
        for (outage, days), variant in zip(cases, variants, strict=True):
            impact = undisturbed.impact(variant.name)
            loss = gaps(profit.iloc[:, 0], profit[variant.name])
            rows.append(
                {
                    "target": outage.name,
                    "duration": days,
                    **_times(undisturbed, impact, begins, begins + days),
                    **estimates.mean(impact.unfilled).named("unfilled_units"),
                    **estimates.mean(loss).named("profit_loss"),
                    "unlimited_backups": ", ".join(backups.leant_on(variant.name, days)),
                    "scenario": variant.name,
                }
            )
            curves.append(_labelled(impact.curve, target=outage.name, duration=days))
        ranked = pd.DataFrame(rows).sort_values(
            ["unfilled_units", "profit_loss"], ascending=False, kind="stable", ignore_index=True
        )
        return batch.finish(stress=ranked, service_curves=pd.concat(curves, ignore_index=True))


def _read_durations(model: twin.Model, duration: object) -> list[float]:
    written = duration if pd.api.types.is_list_like(duration) else [duration]
    with toolkit.reading_option("duration"):
        durations = sorted({model.duration(each) for each in np.asarray(written, object)})
    if not durations or durations[0] <= 0:
        raise twin.InputError("An outage needs a duration of more than 0, such as 14 or 2 w.")
    return durations


def _in_days(days: float) -> str:
    number = f"{days:g}"
    return "1 day" if number == "1" else f"{number} days"


def _times(
    undisturbed: Undisturbed, impact: Impact, start: float, reopening: float
) -> dict[str, Any]:
    """The times to survive and recover. The suspect days give the worst that each may be."""
    short = impact.curve.short.to_numpy()
    survives = undisturbed.time_to_survive(short, start)
    survives_low = undisturbed.time_to_survive(impact.suspect, start)
    recovers, relapses = undisturbed.recovery(short, reopening)
    recovers_high, _ = undisturbed.recovery(impact.suspect, reopening)
    recovered = not math.isnan(recovers)
    unfilled = estimates.mean(impact.unfilled)
    loses_units = unfilled.value > 0

    doubts = []
    if loses_units and impact.suspect.any() and not survives < survives_low + CLEAR_DAYS:
        doubts.append(f"be short after {_in_days(survives_low)}")
    if loses_units and recovered and not recovers_high < recovers + CLEAR_DAYS:
        if math.isnan(recovers_high):
            doubts.append("not recover in the run")
        else:
            doubts.append(f"take {_in_days(recovers_high)} to recover")

    notes = []
    if not recovered:
        notes.append("the run ends before it is seen to recover")
    if relapses:
        notes.append("it is short again after it recovers")
    if doubts:
        notes.append(f"it may {' and '.join(doubts)}, which more replications would tell")
    elif unfilled.is_positive and not short.any():
        notes.append("units go unfilled, but too thinly or noisily to make a short day")
    notes += _overload_notes(impact.curve, unfilled.value, reopening, reopening + recovers)

    may_be_short = not recovered or (loses_units and survives_low >= 0)
    return {
        "time_to_survive": survives,
        "time_to_survive_low": survives_low,
        "time_to_recover": recovers,
        "time_to_recover_high": recovers_high,
        "recovered": recovered,
        "in_doubt": bool(math.isnan(survives) and may_be_short),
        "products_short": int(impact.short.any(axis=0).sum()),
        "note": "; ".join(notes),
    }


def _overload_notes(
    curve: pd.DataFrame, unfilled: float, reopening: float, recovery: float
) -> list[str]:
    """Where the chain is in trouble anyway, an outage's figures can mislead."""
    notes = []
    meanwhile = curve.unfilled_units[curve.day < reopening].sum()
    if meanwhile > 0 > unfilled:
        notes.append(
            f"{meanwhile:,.0f} more units miss while it is shut, "
            "but fewer later, as that eases an overload"
        )
    is_just_after = curve.day.between(recovery, recovery + CLEAR_DAYS)
    usual = curve.undisturbed_fill_rate[is_just_after].mean()
    if usual < POOR_SERVICE:
        notes.append(
            f"it recovers only to the {usual:.0%} fill rate that the chain has by then anyway"
        )
    return notes


def _labelled(frame: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    return frame.assign(**labels)[[*labels, *frame]]
