"""What outages would do, and how long an outage must last to break a target."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import request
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
    outages = _with_intervals(study.stress).assign(outage=words.outage_names(study.stress))
    short = outages[outages.time_to_survive.notna() & ~outages.in_doubt]
    views = [
        View(
            "Ranking",
            _how_many_short(outages, short),
            lambda: figures.stress_ranking(study.stress),
            data=outages.filter(regex="^(target|duration|unfilled_units)"),
        ),
        View(
            "Survival against recovery",
            _extremes(short),
            lambda: figures.survival_against_recovery(outages),
            data=outages.filter(regex="^(target|duration|time_to_|in_doubt)"),
        ),
        _every_outage(study, outages),
        *_notes(outages),
    ]
    return Findings("Stress test", _headline(outages, short), views)


def _is_of_first_release(stress: pd.DataFrame) -> bool:
    return "time_to_survive_high" not in stress


def _with_intervals(stress: pd.DataFrame) -> pd.DataFrame:
    """Release 0.1.0 saved one end of each time, not always in order, and 0 days for a doubt."""
    if not _is_of_first_release(stress):
        return stress
    return stress.assign(
        time_to_survive_high=stress.time_to_survive,
        time_to_recover_low=stress.time_to_recover,
        time_to_recover_high=stress.time_to_recover_high.clip(lower=stress.time_to_recover),
        time_to_recover=stress.time_to_recover.mask(stress.in_doubt),
    )


def _how_many_short(outages: pd.DataFrame, short: pd.DataFrame) -> str:
    verb = "leaves" if len(short) == 1 else "leave"
    sure = f"{len(short):,} of the {words.count(len(outages), 'outage')} {verb} some product short"
    doubtful = outages.in_doubt.sum()
    return f"{sure}, and {doubtful:,} more may." if doubtful else f"{sure}."


def _headline(outages: pd.DataFrame, short: pd.DataFrame) -> str:
    # One replication gives no interval.
    harmful = outages[outages.unfilled_units_low.fillna(outages.unfilled_units) > 0]
    if len(harmful):
        worst = harmful.iloc[0]
        hurts = "hurts most" if worst.name == outages.index[0] else "clearly hurts"
        return (
            f"Losing {words.target(worst.target)} for {words.days(worst.duration)} {hurts}: "
            f"{words.quantity(worst.unfilled_units)} more units ship late or are lost."
        )
    unclear = "No outage clearly adds to the units that ship late or are lost"
    if len(short):
        return f"{unclear}, but losing {short.outage.iloc[0]} makes some days short."
    if doubtful := outages.in_doubt.sum():
        verb = "is" if doubtful == 1 else "are"
        return f"{unclear}, but {doubtful:,} of {len(outages):,} {verb} in doubt."
    if (outages.unfilled_units_high > 0).any():
        return f"{unclear}, and none makes a day short."
    return "The chain rides out every one of these outages."


def survival(outage: Any) -> str:
    """How long after the shutdown the first short day comes, with its interval."""
    return _time(outage, "time_to_survive", "In doubt" if outage.in_doubt else "Throughout")


def recovery(outage: Any) -> str:
    """How long after the reopening the short days end, with its interval."""
    if math.isnan(outage.time_to_survive) and not outage.in_doubt:
        return "No short day"
    return _time(outage, "time_to_recover", "Not seen")


def _time(row: Any, column: str, never: str) -> str:
    """Such as `31 days (29 to 36)`. What is blank doesn't come within the run, or is in doubt."""
    value = getattr(row, column)
    # Release 0.1.0 gave the duration of a reverse stress test no interval.
    low = getattr(row, f"{column}_low", value)
    high = getattr(row, f"{column}_high", value)
    if math.isnan(low) and math.isnan(value):
        return never
    text = "In doubt" if math.isnan(value) else words.days(value)
    if low == high:
        return text
    upwards = "or more" if math.isnan(high) else f"to {words.number(high)}"
    return f"{text} ({words.number(low)} {upwards})"


def _extremes(short: pd.DataFrame) -> str:
    if short.empty:
        return "No outage surely makes a day short."
    first = short.loc[short.time_to_survive.idxmin()]
    # A blank is a recovery that the run ends before, unless it has an upper end.
    recoveries = short.time_to_recover.fillna(short.time_to_recover_high).fillna(math.inf)
    slowest = short.loc[recoveries.idxmax()]
    felt = f"{first.outage} is felt first, after {survival(first)}"
    if math.isinf(recoveries.max()):
        return f"{felt}; {slowest.outage} isn't seen to recover."
    return f"{felt}; {slowest.outage} takes longest to recover: {recovery(slowest)}."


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
        "until no day is short for four weeks. Brackets and ± give 95% intervals."
    )
    if _is_of_first_release(study.stress):
        note = (
            "Release 0.1.0 saved these times, which depend on the number of replications. "
            "Run the study again for times that don't. ± is the 95% interval."
        )
    if (outages.profit_loss < 0).any() and study.model().lateness_is_free:
        note += (
            " Late orders cost nothing in this model, so an outage can raise its profit."
            " Give demand a patience, a backorder_cost or a fine."
        )
    finding = _scope(study, outages)
    table = outages.drop(columns=["scenario", "outage"])
    return View("Every outage", finding, None, listing, table, note, wide=True)


def _scope(study: scenarios.Results, outages: pd.DataFrame) -> str:
    listed = words.count(len(outages), "outage")
    if outages.duration.nunique() == 1:
        listed += f" of {words.days(outages.duration.iloc[0])}"
    start = study.manifest["study"]["start"]
    counts = request.replications(study.manifest)
    runs = "1 undisturbed run" if counts == "1" else f"{counts} undisturbed runs"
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
    table = noted[["target", "duration", "unlimited_backups", "note"]]
    return [View("Notes on the outages", "", None, listing, table, wide=True)]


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
        data=drawn,
        wide=True,
    )


def _deepest_drop(days: pd.DataFrame) -> str:
    drops = (days.undisturbed_fill_rate - days.fill_rate).fillna(0)
    if not drops.max() >= LEAST_DROP:
        return "The fill rate hardly moves."
    worst = days.loc[drops.idxmax()]
    return (
        f"The gap is widest on {words.day(worst.date)}, with a fill rate of "
        f"{words.percent(worst.fill_rate)} instead of {words.percent(worst.undisturbed_fill_rate)}."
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
    if "duration_low" in outages and outages.duration_low.notna().any():
        headline = f"None of these outages is seen to take {limit}, but some may."
    if any_breaks:
        shut = words.target(first.target)
        headline = f"Shutting {shut} for {_time(first, 'duration', '')} takes {limit}."
    view = View(
        "Shortest outages",
        f"Each starts on day {study.manifest['study']['start']:g}. The most fragile comes first.",
        (lambda: figures.breaking_durations(outages)) if any_breaks else None,
        _shortest_outages(outages, kpi),
        outages,
        note="Brackets and ± give 95% intervals. "
        "Where the target holds, the outage lasts to the horizon.",
        wide=True,
    )
    return Findings("Reverse stress test", headline, [view])


def _shortest_outages(outages: pd.DataFrame, kpi: str) -> Listing:
    columns = {
        "Shut": lambda row: words.target(row.target),
        "For": lambda row: _time(row, "duration", "It holds"),
        words.label(kpi): lambda row: words.estimate_of(row, kpi, kpi),
    }
    longest = outages.duration.max()
    return Listing.of(
        outages, columns, most=MOST_OUTAGES, mark=lambda row: Bar(0, row.duration, 0, longest)
    )
