"""What outages would do, and how long an outage must last to break a target."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Bar, Findings, Listing, Sparkline, View

MOST_OUTAGES = 40
MOST_CURVES = 4
LEAST_DROP = 0.005
"""A fill rate that drops less than this hardly moves."""


def findings(digest: Digest, focus: Focus) -> Findings:
    """Those of a stress test: which outage hurts most, how soon, and for how long."""
    study = digest.results
    outages = study.stress.assign(outage=words.outage_names(study.stress))
    short = outages.dropna(subset="time_to_survive")
    views = [
        View(
            "Ranking",
            f"{len(short):,} of the {words.count(len(outages), 'outage')} "
            "leave some product short.",
            lambda: figures.stress_ranking(study.stress),
            data=study.stress,
        ),
        View(
            "Survival against recovery",
            _extremes(short),
            lambda: figures.survival_against_recovery(study.stress),
            data=study.stress,
        ),
        _every_outage(study, outages),
        *_notes(outages),
    ]
    return Findings("Stress test", _headline(outages.iloc[0]), views)


def _headline(worst: pd.Series) -> str:
    if not worst.unfilled_units > 0:
        return "The chain rides out every one of these outages."
    return (
        f"Losing {words.target(worst.target)} for {words.days(worst.duration)} hurts most: "
        f"{words.quantity(worst.unfilled_units)} more units ship late or are lost."
    )


def survival(outage: Any) -> str:
    """How long after the shutdown the first short day comes."""
    if not math.isnan(outage.time_to_survive):
        return words.days(outage.time_to_survive)
    return "In doubt" if outage.in_doubt else "Throughout"


def recovery(outage: Any) -> str:
    """How long after the reopening a clear week begins.

    With no short day the table has 0 days, which is no measure of a recovery: either there was
    nothing to recover from, or noise hides what there was.
    """
    if not outage.recovered:
        return "Not seen"
    if outage.in_doubt:
        has_bound = not math.isnan(outage.time_to_recover_high)
        return f"{_recovery_days(outage)}, if short" if has_bound else "In doubt"
    if math.isnan(outage.time_to_survive):
        return "No short day"
    return _recovery_days(outage)


def _recovery_days(outage: Any) -> str:
    least = outage.time_to_recover
    most = outage.time_to_recover_high
    if math.isnan(most):
        return f"{words.days(least)} or more"
    if most > least:
        return f"{words.number(least)} to {words.days(most)}"
    return words.days(least)


def _extremes(short: pd.DataFrame) -> str:
    if short.empty:
        return "No outage makes a day short beyond noise."
    first = short.loc[short.time_to_survive.idxmin()]
    slowest = short.loc[short.time_to_recover.fillna(math.inf).idxmax()]
    felt = f"{first.outage} is felt first, after {survival(first)}"
    if not slowest.recovered:
        return f"{felt}; {slowest.outage} isn't seen to recover."
    return f"{felt}; {slowest.outage} takes longest to recover, at {recovery(slowest)}."


def _every_outage(study: scenarios.Results, outages: pd.DataFrame) -> View:
    units = outages.unfilled_units.abs().max()
    money = outages.profit_loss.abs().max()
    columns = {
        "Shut": lambda row: f"{row.outage} *" if row.unlimited_backups else row.outage,
        "Survives": survival,
        "Recovers in": recovery,
        "Unfilled units": lambda row: words.estimate_of(row, "unfilled_units", "lost_units", units),
        "Profit lost": lambda row: words.estimate_of(row, "profit_loss", "profit", money),
    }
    mark = _service_marks(study, outages.head(MOST_OUTAGES))
    listing = Listing.of(outages, columns, most=MOST_OUTAGES, mark=mark, mark_heading="Service")
    note = (
        "Survival runs from the shutdown to the first short day, and recovery from the reopening "
        "to a clear week. ± is the 95% interval."
    )
    finding = _scope(study, outages)
    return View("Every outage", finding, None, listing, study.stress, note, wide=True)


def _scope(study: scenarios.Results, outages: pd.DataFrame) -> str:
    listed = words.count(len(outages), "outage")
    if outages.duration.nunique() == 1:
        listed += f" of {words.days(outages.duration.iloc[0])}"
    start = study.manifest["study"]["start"]
    runs = words.count(study.replications, "undisturbed run")
    scope = f"{listed} from day {start:g}, each against {runs}."
    backed = (outages.unlimited_backups != "").sum()
    if backed:
        scope += f" In {backed:,}, marked *, the result rests on a backup with unlimited capacity."
    return scope


def _service_marks(study: scenarios.Results, outages: pd.DataFrame) -> Callable[[Any], Sparkline]:
    """Draws the drop in an outage's fill rate, on one scale for them all."""
    start = study.manifest["study"]["start"]
    longest = (outages.duration + outages.time_to_recover.fillna(math.inf)).max()
    curves = study.service_curves
    curves = curves[curves.day.between(start - 1, start + longest + 7)]
    drops = (curves.fill_rate - curves.undisturbed_fill_rate).clip(upper=0)
    deepest = drops.min() if drops.min() < 0 else -1
    by_outage = drops.groupby([curves.target, curves.duration])

    def mark(outage: Any) -> Sparkline:
        values = by_outage.get_group((outage.target, outage.duration)).tolist()
        return Sparkline(values, deepest, 0, width=12, summary="min")

    return mark


def _notes(outages: pd.DataFrame) -> list[View]:
    listed = outages.head(MOST_OUTAGES)
    noted = listed[(listed.note != "") | (listed.unlimited_backups != "")]
    if noted.empty:
        return []
    columns = {"Shut": lambda row: row.outage, "Note": _note}
    listing = Listing.of(noted, columns, left=2, most=MOST_OUTAGES)
    return [View("Notes on the outages", "", listing=listing, wide=True)]


def _note(outage: Any) -> str:
    backups = ""
    if outage.unlimited_backups:
        backups = f"it rests on {outage.unlimited_backups}, with unlimited capacity"
    return words.capitalised(words.joined([backups, outage.note], "; ")) + "."


def curves(digest: Digest, focus: Focus) -> list[Findings]:
    """The service curves of the worst outages."""
    ranks = range(min(MOST_CURVES, len(digest.results.stress)))
    return [Findings("The worst outages", "", [curve(digest.results, rank) for rank in ranks])]


def curve(study: scenarios.Results, rank: int) -> View:
    """The daily fill rate around one outage. Rank 0 is the worst."""
    outage = study.stress.iloc[rank]
    days = study.service_curves
    whole = days[(days.target == outage.target) & (days.duration == outage.duration)]
    start = study.manifest["study"]["start"]
    last = max([start + outage.duration, *whole.day[whole.short]])
    drawn = whole[whole.day.between(start - 14, last + 28)]

    day_zero = pd.Timestamp(study.manifest["scenarios"][outage.scenario]["start"])
    shutdown = day_zero + pd.Timedelta(days=start)
    reopening = min(shutdown + pd.Timedelta(days=outage.duration), whole.date.max())
    return View(
        f"Service while {words.target(outage.target)} is shut for {words.days(outage.duration)}",
        _deepest_drop(drawn),
        lambda: figures.service_curve(drawn, shutdown, reopening),
        data=whole,
        wide=True,
    )


def _deepest_drop(days: pd.DataFrame) -> str:
    drops = (days.undisturbed_fill_rate - days.fill_rate).fillna(0)
    if not drops.max() >= LEAST_DROP:
        return "The fill rate hardly moves."
    worst = days.loc[drops.idxmax()]
    return (
        f"At worst, on {words.day(worst.date)}, the fill rate is {words.percent(worst.fill_rate)} "
        f"instead of {words.percent(worst.undisturbed_fill_rate)}."
    )


def reverse(digest: Digest, focus: Focus) -> Findings:
    """Those of a reverse stress test: the shortest outage of each target that breaks a KPI."""
    study = digest.results
    outages = study.reverse_stress
    [(kpi, target)] = study.manifest["study"]["target"].items()
    limit = f"the mean {words.label(kpi).lower()} past {words.amount(kpi, target, digest.currency)}"
    first = outages.iloc[0]
    any_breaks = not math.isnan(first.duration)
    headline = f"None of these outages takes {limit}, however long."
    if any_breaks:
        shut = words.target(first.target)
        headline = f"Shutting {shut} for {words.days(first.duration)} takes {limit}."
    view = View(
        "Shortest outages",
        f"Each starts on day {study.manifest['study']['start']:g}. The most fragile comes first.",
        (lambda: figures.breaking_durations(outages)) if any_breaks else None,
        _shortest_outages(outages, kpi),
        outages,
        note="± is the 95% interval. Where the target holds, the outage lasts to the horizon.",
        wide=True,
    )
    return Findings("Reverse stress test", headline, [view])


def _shortest_outages(outages: pd.DataFrame, kpi: str) -> Listing:
    columns = {
        "Shut": lambda row: words.target(row.target),
        "For": lambda row: "It holds" if math.isnan(row.duration) else words.days(row.duration),
        words.label(kpi): lambda row: words.estimate_of(row, kpi, kpi),
    }
    longest = outages.duration.max()
    return Listing.of(
        outages, columns, most=MOST_OUTAGES, mark=lambda row: Bar(0, row.duration, 0, longest)
    )
