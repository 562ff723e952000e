"""What the analytics found."""

from functools import singledispatch

import pandas as pd

import analytics
import logbooks
from dashboard import figures, words
from dashboard.views import logbooks as logbook_views
from dashboard.views.view import Listing, View


def figure(value: float) -> str:
    return words.number(value) if abs(value) >= 100 or value != value else f"{value:z.4g}"


@singledispatch
def views(found: object) -> list[View]:
    raise TypeError(f"There is no picture of a {type(found).__name__}.")


views.register(logbooks.Tracks, logbook_views.tracks)
views.register(logbooks.Incidents, logbook_views.incidents)


@views.register
def _explanation(found: analytics.Explanation) -> list[View]:
    groups, shown = found.subgroups, []
    if len(found.course):
        finding = f"The change is at {analytics.spell_time(found.change)}."
        shown.append(
            View(
                "Over time",
                finding,
                figures.change_course(found.course, found.change),
                data=found.course,
            )
        )
    if groups.empty:
        return [
            *shown,
            View("Subgroups", f"None of the {found.tried:,} searched stands out from chance."),
        ]
    columns = {
        "Where": lambda row: row.description,
        "Change of": lambda row: row.kind,
        "Share before": lambda row: words.percent(row.share_before),
        "Share after": lambda row: words.percent(row.share_after),
        "Before": lambda row: figure(row.before),
        "After": lambda row: figure(row.after),
        "Part": lambda row: figure(row.part),
        "Z": lambda row: f"{row.z:.1f}",
    }
    note = f"Each is clear of chance, even among the {found.tried:,} that were searched."
    return [
        *shown,
        View(
            "Parts of the change",
            f"{figure(found.unexplained)} is unexplained.",
            figures.change_parts(groups),
            note="Blue is a rate, and orange the mix.",
        ),
        View(
            "Subgroups",
            "Each leaves out the rows of those above it.",
            None,
            Listing.of(groups, columns, 2, 30),
            groups.drop(columns="conditions"),
            note,
            True,
        ),
    ]


@views.register
def _scores(found: analytics.Scores) -> list[View]:
    shown = []
    for name, points in found.points.groupby("series", sort=False):
        own = found.shocks[found.shocks.series == name]
        finding = f"{words.count(len(own), 'shock')} in {words.count(len(points), 'step')}."
        shown.append(
            View(words.label(name), finding, figures.scored(points, own), data=points, wide=True)
        )
    columns = {
        "Time": lambda row: analytics.spell_time(row.time),
        "Series": lambda row: row.series,
        "Kind": lambda row: row.kind,
        "Z": lambda row: f"{row.z:.1f}",
        "Size": lambda row: figure(row.size),
    }
    listing = Listing.of(found.shocks, columns, 3, 20)
    return shown + [
        View(
            "Shocks",
            "An outlier passes; a level shift stays.",
            None,
            listing,
            found.shocks,
            wide=True,
        )
    ] * bool(len(found.shocks))


@views.register
def _regression(found: analytics.Regression) -> list[View]:
    slopes = found.coefficients[found.coefficients.term != "intercept"][:40]
    finding = (
        f"{words.label(found.family)}, on {found.statistics['rows']:,} rows, with 95% intervals."
    )
    return [
        View("Coefficients", finding, figures.estimates(slopes), data=found.coefficients, wide=True)
    ]


@views.register
def _advice(found: analytics.Advice) -> list[View]:
    columns = {
        "Assumption": lambda row: row.assumption,
        "Finding": lambda row: row.advice or "It holds well enough.",
    }
    checks = View(
        "Assumptions",
        found.reason,
        None,
        Listing.of(found.checks, columns, 2),
        found.checks,
        wide=True,
    )
    return [*views(found.regression), checks]


@views.register
def _shuffled(found: analytics.Shuffled) -> list[View]:
    picture = figures.shuffled_errors(
        found.shuffles[found.judged_by], getattr(found, found.judged_by)
    )
    measure = found.measure if found.misranked is None else "pairs ranked wrongly"
    return [View("Target shuffling", words.label(measure), picture, data=found.shuffles, wide=True)]


@views.register
def _classification(found: analytics.Classification) -> list[View]:
    test, best, cutoffs = found.test, found.test.best, found.test.cutoffs
    tenth = cutoffs.iloc[cutoffs.flagged.searchsorted(0.1)]
    counts = [["Flagged", *(f"{each:,.0f}" for each in (best.true_yes, best.false_yes))]]
    counts.append(["Not flagged", *(f"{each:,.0f}" for each in (best.false_no, best.true_no))])
    shown = [
        View(
            "ROC",
            f"AUC is {test.auc:.3f}, and KS {test.ks:.2f}.",
            figures.cutoff_curve(cutoffs, "false_alarms", "gain", ("False alarms", "Caught")),
            data=cutoffs,
        ),
        View(
            "Gain",
            f"The top {tenth.flagged:.0%} of rows hold {tenth.gain:.0%} of the cases.",
            figures.cutoff_curve(cutoffs, "flagged", "gain", ("Flagged", "Caught")),
        ),
        View(
            "Lift",
            f"There, cases are {tenth.lift:.1f} times as common.",
            figures.cutoff_curve(cutoffs, "flagged", "lift", ("Flagged", "Lift")),
        ),
        View(
            "Confusion matrix",
            f"At a cut-off of {best.cutoff:.3g}, it catches {best.gain:.0%}.",
            listing=Listing(["", "Is a case", "Isn't"], counts, 1, 2),
            data=found.balance,
            note=found.fairness,
        ),
    ]
    if len(found.periods):
        shown.append(
            View(
                "Over time",
                found.advice,
                figures.accuracy_course(found.periods),
                data=found.periods,
                wide=True,
            )
        )
    return shown


def _estimates(
    title: str, finding: str, names: pd.Series, found: pd.DataFrame, note: str = ""
) -> View:
    return View(title, finding, figures.estimates(found.assign(term=names)), data=found, note=note)


@views.register
def _effects(found: analytics.Effects) -> list[View]:
    summary, balance, rows = found.summary, found.balance, found.individual
    sides = {"As it is": balance.before[:20], "Weighted": balance.after[:20]}
    return [
        _estimates(
            "Effects",
            f"On the treated it is {found.att}.",
            summary.quantity,
            summary,
            found.assumption,
        ),
        View(
            "Overlap",
            f"{found.cases.is_treated.mean():.0%} of {words.count(len(rows), 'row')} were treated.",
            figures.propensities(found.propensities, found.cases.is_treated),
            data=rows.reset_index(names="row"),
        ),
        View(
            "Balance",
            "Weighting should bring every covariate near 0.",
            figures.side_by_side(
                balance.covariate[:20], sides, "Difference between the arms, in sd"
            ),
            data=balance,
        ),
    ]


@views.register
def _inquiry(found: analytics.Inquiry) -> list[View]:
    shown, groups = views(found.effects), found.groups
    if len(groups):
        shown.append(
            _estimates(
                "By group", "With 95% intervals.", groups.column + ": " + groups.group, groups
            )
        )
    for title, table in (("Policies", found.values), ("Mediation", found.mediation)):
        shown += (
            [_estimates(title, "With 95% intervals.", table.quantity, table)] if len(table) else []
        )
    if policy := found.policy:
        note = "Its gains, on rows that it wasn't learnt from."
        shown.append(
            _estimates(
                "A learnt policy", policy.headline, "Over " + policy.gains.over, policy.gains, note
            )
        )
    return shown


@views.register
def _net(found: analytics.Net) -> list[View]:
    finding = "Each member keeps its weights from where its validation loss was least."
    return [
        View(
            "Learning curve",
            finding,
            figures.learning_curve(found.curve),
            data=found.curve,
            wide=True,
        )
    ]


@views.register
def _synthesis(found: analytics.Synthesis) -> list[View]:
    kinds = {"Synthetic": "synthetic", "Gaussian copula": "copula", "Other real rows": "real"}
    figures_of = {
        label: lambda row, name=name: words.percent(getattr(row, name))
        for label, name in kinds.items()
    }
    listing = Listing.of(
        found.fidelity, {"Measure": lambda row: words.label(row.measure), **figures_of}
    )
    worst = found.marginals.sort_values("synthetic")[:20]
    picture = figures.side_by_side(
        worst.column, {label: worst[name] for label, name in kinds.items()}, "Likeness"
    )
    first = found.rows[:8].astype("str").fillna("")
    rows = Listing(list(first), first.to_numpy().tolist(), first.shape[1], len(found.rows))
    return [
        View(
            "Fidelity",
            "Against real rows that it never saw.",
            None,
            listing,
            found.fidelity,
            found.CAUTION,
        ),
        View(
            "Marginals",
            f"{worst.column.iloc[0]} is the least alike.",
            picture,
            data=found.marginals,
        ),
        View("Synthetic rows", "Download has them all.", None, rows, found.rows, wide=True),
    ]
