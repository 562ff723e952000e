"""Shuts each part of the chain in turn."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.statistics.estimates import Estimate
from scenarios.studies.backups import Backups
from scenarios.studies.impacts import Impact, Impacts
from scenarios.studies.outages import list_outages, read_start
from scenarios.studies.short_days import WEEK
from scenarios.studies.survival import Times
from twin import toolkit

ROUNDS = (100, 250, 500, 1000)
"""The replications that an outage is brought up to in turn, until its times are tight."""
POOR_SERVICE = 0.5


@recorded()
def stress(
    model: twin.Model,
    duration: float | str | Sequence[float | str],
    start: object = None,
    replications: int | None = None,
    *,
    shut: str | Sequence[str] = "sites",
    **options: Unpack[Options],
) -> Results:
    """Shuts each part of the chain in turn, and holds that against the undisturbed run.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        duration: How long each outage lasts, such as 14 or "2 w"; or several such.
        start: When each outage begins, as a day or a date; by default, at the end of the warm-up.
        replications: How many of each outage. By default each has 100, and then more until the
            intervals of its times are tight, up to 1,000.
        shut: Any of sites, suppliers, factories, warehouses, lines, lanes and pairs; a column of
            sites, such as region; or targets as the disruptions table has them. Join targets
            with ` + ` to shut them together.
        options: Those of every study.

    Returns:
        Results with two findings. `stress` has each `target` and `duration`, worst first, with its
        `time_to_survive`, `time_to_recover`, extra `unfilled_units` and `profit_loss`, each from
        `_low` to `_high`; its `replications`, the `unlimited_backups` that it leant on, and a
        `note` of any doubts. `service_curves` has each outage's fill rate and unfilled units by
        day.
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
        first_count = ROUNDS[0] if replications is None else replications
        is_fixed = replications is not None
        results = batch.simulate([batch.baseline, *variants], first_count, last=is_fixed)
        impacts = Impacts(model, begins, is_random=first_count == 1 and batch.is_random())
        lengths = {variant.name: days for variant, (_, days) in zip(variants, cases, strict=True)}
        found = _measure(impacts, results, lengths)
        while not is_fixed and (counts := _next_counts(batch, results, found)):
            results = batch.extend(counts)
            extended = {name: days for name, days in lengths.items() if name in counts}
            found |= _measure(impacts, results, extended)

        backups = Backups(model)
        rows = []
        curves = []
        for (outage, days), (name, impact) in zip(cases, found.items(), strict=True):
            pair = results.only(batch.baseline.name, name)
            curve = impacts.curve(pair, impact)
            profit = pair.matrix("profit")
            loss = gaps(profit.iloc[:, 0], profit[name])
            rows.append(
                {
                    "target": outage.name,
                    "duration": days,
                    **_time_columns(impact.times),
                    "products_short": impact.products_short,
                    "note": "; ".join(_notes(impact, curve, begins + days)),
                    **impact.unfilled.named("unfilled_units"),
                    **estimates.mean(loss).named("profit_loss"),
                    "unlimited_backups": ", ".join(backups.leant_on(pair, days)),
                    "replications": pair.replications,
                    "scenario": name,
                }
            )
            curves.append(_labelled(curve, target=outage.name, duration=days))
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


def _measure(
    impacts: Impacts, results: Results, durations: Mapping[str, float]
) -> dict[str, Impact]:
    """Of the scenarios that are named, each with all of its replications."""
    undisturbed = results.scenarios[0]
    return {
        name: impacts.measure(results.only(undisturbed, name), days)
        for name, days in durations.items()
    }


def _next_counts(batch: Batch, results: Results, found: Mapping[str, Impact]) -> dict[str, int]:
    """The replications of the scenarios that need more; none once the study is done.

    Each count follows from the replications before it, so a resumed study stops at the same.
    """
    have = {name: results.only(name).replications for name in results.scenarios}
    counts = {}
    for name, impact in found.items():
        if have[name] < ROUNDS[-1] and not impact.times.is_tight:
            counts[name] = min(count for count in ROUNDS if count > have[name])
    if not counts:
        # An earlier run in the same folder may have been asked for more.
        counts = {name: batch.saved(name) for name in have if batch.saved(name) > have[name]}
    if counts:
        undisturbed = results.scenarios[0]
        counts[undisturbed] = max(have[undisturbed], *counts.values())
    return counts


def _time_columns(times: Times) -> dict[str, Any]:
    """A time that doesn't come within the run is blank, and so is a recovery that is in doubt."""
    recover = times.recover
    if recover.value == 0 and (times.is_shortage_in_doubt or not times.is_recovery_tight):
        recover = recover._replace(value=math.inf)
    recovered = math.isfinite(recover.value)
    is_unseen = math.isinf(times.survive.value) and not recovered
    return {
        **_blank_if_never(times.survive).named("time_to_survive"),
        **_blank_if_never(recover).named("time_to_recover"),
        "recovered": recovered,
        "in_doubt": times.is_shortage_in_doubt or is_unseen,
        "tight": times.is_tight,
    }


def _blank_if_never(time: Estimate) -> Estimate:
    return Estimate(*(days if math.isfinite(days) else math.nan for days in time))


def _in_days(days: float) -> str:
    number = f"{days:g}"
    return "1 day" if number == "1" else f"{number} days"


def _notes(impact: Impact, curve: pd.DataFrame, reopening: float) -> list[str]:
    times = impact.times
    notes = []
    if math.isinf(times.recover.value):
        notes.append("the run ends before it is seen to recover")
    if times.relapses:
        notes.append("it is short again after it recovers")
    if times.is_shortage_in_doubt:
        soonest = _in_days(times.survive.low)
        notes.append(f"it may be short after {soonest}, or never, which more replications may tell")
    elif not times.is_tight:
        notes.append("its times are loose, and more replications may narrow them")
    elif impact.unfilled.is_positive and math.isinf(times.survive.value):
        notes.append("units go unfilled, but too thinly to make a short day")
    recovery = reopening + times.recover.value
    return notes + _overload_notes(curve, impact.unfilled.value, reopening, recovery)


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
    is_just_after = curve.day.between(recovery, recovery + WEEK)
    usual = curve.undisturbed_fill_rate[is_just_after].mean()
    if usual < POOR_SERVICE:
        notes.append(
            f"it recovers only to the {usual:.0%} fill rate that the chain has by then anyway"
        )
    return notes


def _labelled(frame: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    return frame.assign(**labels)[[*labels, *frame]]
