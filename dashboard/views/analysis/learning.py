"""Classifiers, tests for luck, nets and synthetic rows."""

import numpy as np
import pandas as pd

import analytics
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures
from dashboard.views.analysis.regression import interval

MOST_PREDICTIONS = 20
MOST_MARGINALS = 20
SAMPLE_ROWS = 8
_FLAGGED_SHARES = [0.01, 0.05, 0.1, 0.2, 0.5]
"""A cut-off is listed for flagging each of these shares of the rows."""

_PERIODS: Columns = {
    "From": lambda row: analytics.spell_time(row.time),
    "Drifts most": lambda row: row.input,
    "PSI": lambda row: f"{row.psi:.2f}",
    "AUC": lambda row: words.number(row.auc),
    "Accuracy": lambda row: f"{row.accuracy:.0%}",
}
_FIDELITY: Columns = {
    "Measure": lambda row: words.capitalised(row.measure),
    "Synthetic": lambda row: words.percent(row.synthetic),
    "Gaussian copula": lambda row: words.percent(row.copula),
    "Other real rows": lambda row: words.percent(row.real),
}


def shuffled(found: analytics.Shuffled) -> Findings:
    """The model's errors, beside those on shuffled targets."""
    errors = found.shuffles
    columns: Columns = {
        words.capitalised(found.measure): lambda row: _error_name(row.kind),
        "The model": lambda row: words.number(getattr(found, row.kind)),
        "On shuffled targets": lambda row: interval(errors[row.kind].min(), errors[row.kind].max()),
    }
    listing = Listing.of(
        pd.DataFrame({"kind": errors.columns}),
        columns,
        mark=lambda row: _histogram(errors[row.kind]),
        mark_heading="Their histogram",
    )
    measure = found.measure if found.misranked is None else "pairs ranked wrongly"
    own_error = getattr(found, found.judged_by)
    view = View(
        "Target shuffling",
        f"It is judged by {measure}.",
        draw=lambda: figures.shuffled_errors(errors[found.judged_by], own_error),
        listing=listing,
        data=errors,
        wide=True,
    )
    return Findings("Test for luck", found.headline, [view], list(found.notes))


def _error_name(kind: str) -> str:
    return "misranked (1 − AUC)" if kind == "misranked" else kind


def _histogram(errors: pd.Series) -> Sparkline:
    counts, _ = np.histogram(errors, 20)
    return Sparkline(counts.tolist(), 0, counts.max())


def classification(found: analytics.Classification) -> Findings:
    """How well it sorts rows that it never saw, at which cut-offs, and whether that lasts."""
    views = [*_curves(found), _confusion(found), _cutoffs(found)]
    if len(found.periods):
        views.append(_over_time(found))
    return Findings("Classifier", found.headline, views, list(found.notes))


def _curves(found: analytics.Classification) -> list[View]:
    test = found.test
    cutoffs = test.cutoffs
    tenth = cutoffs.iloc[cutoffs.flagged.searchsorted(0.1)]
    roc = View(
        "ROC",
        f"AUC is {test.auc:.3f}, and KS {test.ks:.2f}.",
        lambda: figures.cutoff_curve(cutoffs, "false_alarms", "gain", ("False alarms", "Caught")),
        data=cutoffs,
    )
    gain = View(
        "Gain",
        f"The top {tenth.flagged:.0%} of rows hold {tenth.gain:.0%} of the cases.",
        lambda: figures.cutoff_curve(cutoffs, "flagged", "gain", ("Flagged", "Caught")),
    )
    lift = View(
        "Lift",
        f"There, cases are {tenth.lift:.1f} times as common.",
        lambda: figures.cutoff_curve(cutoffs, "flagged", "lift", ("Flagged", "Lift")),
    )
    return [roc, gain, lift]


def _confusion(found: analytics.Classification) -> View:
    best = found.test.best
    counts = [
        ["Flagged", f"{best.true_yes:,.0f}", f"{best.false_yes:,.0f}"],
        ["Not flagged", f"{best.false_no:,.0f}", f"{best.true_no:,.0f}"],
    ]
    return View(
        "Confusion matrix",
        f"At a cut-off of {words.number(best.cutoff)}, it catches {best.gain:.0%}.",
        listing=Listing(["", "Is a case", "Isn't"], counts, left=1, total=2),
        data=found.balance,
        note=found.fairness,
    )


def _cutoffs(found: analytics.Classification) -> View:
    cutoffs = found.test.cutoffs
    best_row = found.test.best.name
    rows = sorted({*cutoffs.flagged.searchsorted(_FLAGGED_SHARES), best_row})
    columns: Columns = {
        "Cut-off": lambda row: _cutoff_name(row.cutoff, row.Index == best_row),
        "Flags": lambda row: f"{row.flagged:.0%}",
        "Catches": lambda row: f"{row.gain:.0%}",
        "Is right": lambda row: f"{row.precision:.0%}",
        "Lift": lambda row: f"{row.lift:.1f}",
        "True yes": lambda row: f"{row.true_yes:,}",
        "False yes": lambda row: f"{row.false_yes:,}",
        "False no": lambda row: f"{row.false_no:,}",
        "True no": lambda row: f"{row.true_no:,}",
    }
    listing = Listing.of(cutoffs.iloc[rows], columns)
    finding = "A lower one catches more, and is right less often."
    return View("Cut-offs", finding, listing=listing, wide=True)


def _cutoff_name(cutoff: float, is_best: bool) -> str:
    return f"{words.number(cutoff)} (best)" if is_best else words.number(cutoff)


def _over_time(found: analytics.Classification) -> View:
    periods = found.periods
    return View(
        "Over time",
        found.advice,
        draw=lambda: figures.accuracy_course(periods),
        listing=Listing.of(periods, _PERIODS, left=2, most=len(periods)),
        data=periods,
        wide=True,
    )


def net(found: analytics.Net) -> Findings:
    """Its error, and how its training went."""
    curve = found.curve
    losses = curve.validation
    course = Sparkline(losses.tolist(), losses.min(), losses.max(), width=40, summary="min")
    view = View(
        "Learning curve",
        f"Of {curve.step.max():,} steps, each member keeps the weights "
        "from where its validation loss was least.",
        draw=lambda: figures.learning_curve(curve),
        data=curve,
        wide=True,
        marks={"Validation loss": course},
    )
    return Findings("Net", found.headline, [view], list(found.notes))


def predictions(found: pd.Series) -> Findings:
    """From `Net.predict`."""
    table = pd.DataFrame({"row": range(1, len(found) + 1), "value": found.to_numpy()})
    columns: Columns = {
        "Row": lambda row: row.row,
        str(found.name): lambda row: words.number(row.value),
    }
    listing = Listing.of(table, columns, most=MOST_PREDICTIONS)
    view = View("Predictions", "", listing=listing, data=table)
    headline = f"Predicted {words.count(len(found), 'row')}."
    return Findings("Predictions", headline, [view], found.attrs["notes"])


def synthesis(found: analytics.Synthesis) -> Findings:
    """How like the real rows the synthetic ones are."""
    fidelity = View(
        "Fidelity",
        "Against real rows that it never saw.",
        listing=Listing.of(found.fidelity, _FIDELITY, most=len(found.fidelity)),
        data=found.fidelity,
        note=found.CAUTION,
    )
    views = [fidelity, _marginals(found.marginals), _sample(found.rows)]
    return Findings("Synthetic rows", found.headline, views, list(found.notes))


def _marginals(marginals: pd.DataFrame) -> View:
    worst = marginals.sort_values("synthetic").head(MOST_MARGINALS)
    sides = {
        "Synthetic": worst.synthetic,
        "Gaussian copula": worst.copula,
        "Other real rows": worst.real,
    }
    return View(
        "Marginals",
        f"{worst.column.iloc[0]} is the least alike.",
        draw=lambda: figures.side_by_side(worst.column, sides, "Likeness"),
        data=marginals,
    )


def _sample(rows: pd.DataFrame) -> View:
    first = rows.head(SAMPLE_ROWS).astype("str").fillna("")
    cells = first.to_numpy().tolist()
    return View(
        "Synthetic rows",
        f"The first {len(first):,} of {len(rows):,}.",
        listing=Listing(list(first), cells, left=first.shape[1], total=len(first)),
        data=rows,
        wide=True,
    )
