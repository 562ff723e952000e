"""What outages would do."""

import math
from typing import Any

import pandas as pd

import scenarios
from dashboard import figures, words
from dashboard.views.view import Listing, View


def headline(study: scenarios.Results) -> str:
    worst = study.stress.iloc[0]
    if not worst.unfilled_units > 0:
        return "The chain rides out every one of these outages."
    days, units = words.days(worst.duration), words.number(worst.unfilled_units)
    return f"Losing {words.target(worst.target)} for {days} hurts most: {units} more units ship late or are lost."


def _notes(row: Any) -> str:
    backups = (
        f"it rests on {row.unlimited_backups}, with unlimited capacity"
        if row.unlimited_backups
        else ""
    )
    text = "; ".join(filter(None, [backups, row.note]))
    return text[:1].upper() + text[1:]


def _survival(row: Any) -> str:
    if not math.isnan(row.time_to_survive):
        return words.days(row.time_to_survive)
    return "In doubt" if row.in_doubt else "Throughout"


def _recovery(row: Any) -> str:
    if not row.recovered or row.in_doubt:
        return "Not seen"
    if math.isnan(row.time_to_recover_high):
        return f"{words.days(row.time_to_recover)} or more"
    least = f"{row.time_to_recover:,.4g} to " * bool(row.time_to_recover_high > row.time_to_recover)
    return f"{least}{words.days(max(row.time_to_recover, row.time_to_recover_high))}"


def views(study: scenarios.Results) -> list[View]:
    stress, currency = study.stress, study.manifest["currency"]
    named = stress.assign(outage=figures.outage_names(stress))
    short = named[named.time_to_survive.notna()]
    times = "No outage makes a day short beyond noise."
    if len(short):
        first, last = (
            short.loc[short.time_to_survive.idxmin()],
            short.loc[short.time_to_recover.fillna(math.inf).idxmax()],
        )
        slowest = (
            f"takes longest to recover, at {_recovery(last)}"
            if last.recovered
            else "isn't seen to recover"
        )
        times = f"{first.outage} is felt first, after {words.days(first.time_to_survive)}; {last.outage} {slowest}."
    columns = {
        "Shut": lambda row: row.outage,
        "Note": _notes,
        "Survives": _survival,
        "Recovers in": _recovery,
        "Unfilled units": lambda row: words.number(row.unfilled_units),
        ", ".join(filter(None, ["Profit lost", currency])): lambda row: words.number(
            row.profit_loss
        ),
    }
    backed = int((stress.unlimited_backups != "").sum())
    listed = (
        f"{words.count(len(stress), 'outage')} from day {study.manifest['study']['start']:g}, "
        f"each against {words.count(study.replications, 'undisturbed run')}."
    )
    listed += f" In {backed:,}, the result rests on a backup with unlimited capacity." * bool(
        backed
    )
    note = "Survival runs from the shutdown to the first short day, and recovery from the reopening to a clear week."
    return [
        View(
            "Ranking",
            f"{len(short):,} of the {words.count(len(stress), 'outage')} leave some product short.",
            figures.stress_ranking(stress),
            data=stress,
        ),
        View(
            "Survival against recovery",
            times,
            figures.survival_against_recovery(stress),
            data=stress,
        ),
        View(
            "Every outage",
            listed,
            listing=Listing.of(named, columns, 2, 25),
            data=stress,
            note=note,
            wide=True,
        ),
    ]


def curve(study: scenarios.Results, rank: int) -> View:
    row, curves, start = (
        study.stress.iloc[rank],
        study.service_curves,
        study.manifest["study"]["start"],
    )
    whole = curves[(curves.target == row.target) & (curves.duration == row.duration)]
    last = max(start + row.duration, whole.day[whole.short].max() if whole.short.any() else 0)
    shown = whole[whole.day.between(start - 14, last + 28)]
    drop = (shown.undisturbed_fill_rate - shown.fill_rate).fillna(0)
    finding = "The fill rate hardly moves."
    if drop.max() >= 0.005:
        worst = shown.loc[drop.idxmax()]
        shut, usual = words.percent(worst.fill_rate), words.percent(worst.undisturbed_fill_rate)
        finding = (
            f"At worst, on {words.day(worst.date)}, the fill rate is {shut} instead of {usual}."
        )
    began = pd.Timestamp(study.manifest["scenarios"][row.scenario]["start"]) + pd.Timedelta(
        days=start
    )
    figure = figures.service_curve(
        shown, began, min(began + pd.Timedelta(days=row.duration), whole.date.max())
    )
    return View(
        f"Service while {words.target(row.target)} is shut for {words.days(row.duration)}",
        finding,
        figure,
        data=whole,
        wide=True,
    )


def reverse(study: scenarios.Results) -> list[View]:
    outages, ((kpi, target),) = study.reverse_stress, study.manifest["study"]["target"].items()
    currency, first = study.manifest["currency"], outages.iloc[0]
    limit = f"the mean {words.label(kpi).lower()} past {words.amount(kpi, target, currency)}"
    if math.isnan(first.duration):
        return [
            View(
                "Shortest outages",
                f"None of these outages takes {limit}, however long.",
                data=outages,
            )
        ]
    columns = {
        "Shut": lambda row: words.target(row.target),
        "For": lambda row: words.days(row.duration) if row.duration > 0 else "Any time",
        words.label(kpi): lambda row: words.amount(kpi, getattr(row, kpi), currency),
    }
    finding = (
        f"Shutting {words.target(first.target)} for {words.days(first.duration)} takes {limit}."
    )
    return [
        View("Shortest outages", finding, figures.breaking_durations(outages), data=outages),
        View(
            "Each of them",
            "The most fragile comes first.",
            listing=Listing.of(outages, columns, most=25),
        ),
    ]
