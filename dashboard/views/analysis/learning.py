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

_ERRORS = {"misranked": "misranked (1 − AUC)", "deviance": "share of the deviance left"}
_JUDGED_BY = {"misranked": "pairs ranked wrongly", "deviance": "the share of the deviance left"}
_CUTOFFS = [
    "cutoff",
    "flagged",
    "gain",
    "precision",
    "lift",
    "true_yes",
    "false_yes",
    "false_no",
    "true_no",
]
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
    views = [_shuffles(found), _errors(found)]
    return Findings("Test for luck", found.headline, views, list(found.notes))


def _shuffles(found: analytics.Shuffled) -> View:
    measure = _JUDGED_BY.get(found.judged_by, f"cross-validated {found.measure}")
    counts, edges = np.histogram(found.shuffles[found.judged_by], 20)
    own = getattr(found, found.judged_by)
    bins = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "shuffles": counts})
    return View(
        "Target shuffling",
        f"It is judged by {measure}.",
        draw=lambda: figures.shuffled_errors(bins, own, words.capitalised(measure)),
        data=bins.assign(model=own),
    )


def _errors(found: analytics.Shuffled) -> View:
    errors = found.shuffles
    table = pd.DataFrame(
        {
            "kind": errors.columns,
            "model": [getattr(found, kind) for kind in errors],
            "least": errors.min().to_numpy(),
            "most": errors.max().to_numpy(),
        }
    )
    columns: Columns = {
        "Error": lambda row: _ERRORS.get(row.kind, row.kind),
        "The model": lambda row: words.number(row.model),
        "On shuffled targets": lambda row: interval(row.least, row.most),
    }
    listing = Listing.of(
        table,
        columns,
        mark=lambda row: _histogram(errors[row.kind]),
        mark_heading="Their histogram",
    )
    finding = f"In training and validated, the error is the {found.measure}."
    return View("Errors", finding, listing=listing, data=table)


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
        data=cutoffs[["cutoff", "false_alarms", "gain"]],
    )
    gain = View(
        "Gain",
        f"The top {tenth.flagged:.0%} of rows hold {tenth.gain:.0%} of the cases.",
        lambda: figures.cutoff_curve(cutoffs, "flagged", "gain", ("Flagged", "Caught")),
        data=cutoffs[["cutoff", "flagged", "gain"]],
    )
    lift = View(
        "Lift",
        f"There, cases are {tenth.lift:.1f} times as common.",
        lambda: figures.cutoff_curve(cutoffs, "flagged", "lift", ("Flagged", "Lift")),
        data=cutoffs[["cutoff", "flagged", "lift"]],
    )
    return [roc, gain, lift]


def _confusion(found: analytics.Classification) -> View:
    best = found.test.best
    counts = pd.DataFrame(
        {
            "verdict": ["Flagged", "Not flagged"],
            "cases": [int(best.true_yes), int(best.false_no)],
            "others": [int(best.false_yes), int(best.true_no)],
        }
    )
    columns: Columns = {
        "": lambda row: row.verdict,
        "Is a case": lambda row: f"{row.cases:,}",
        "Isn't": lambda row: f"{row.others:,}",
    }
    return View(
        "Confusion matrix",
        f"At a cut-off of {words.number(best.cutoff)}, it catches {best.gain:.0%}.",
        listing=Listing.of(counts, columns),
        data=counts,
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
    table = cutoffs.iloc[rows][_CUTOFFS]
    finding = "A lower one catches more, and is right less often."
    return View("Cut-offs", finding, listing=Listing.of(table, columns), data=table, wide=True)


def _cutoff_name(cutoff: float, is_best: bool) -> str:
    return f"{words.number(cutoff)} (best)" if is_best else words.number(cutoff)


def _over_time(found: analytics.Classification) -> View:
    periods = found.periods
    return View(
        "Over time",
        found.advice,
        draw=lambda: figures.accuracy_course(periods),
        listing=Listing.of(periods, _PERIODS, left=2, most=len(periods)),
        data=periods[["time", "input", "psi", "auc", "auc_se", "accuracy"]],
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
    views = [fidelity, _marginals(found.marginals), first_rows("Synthetic rows", found.rows)]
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
        data=worst,
    )


def first_rows(title: str, rows: pd.DataFrame) -> View:
    """The start of a table that is there to be downloaded."""
    first = rows.head(SAMPLE_ROWS).astype("str").fillna("")
    cells = first.to_numpy().tolist()
    return View(
        title,
        f"There are {words.count(len(rows), 'row')}.",
        listing=Listing(list(first), cells, left=first.shape[1], total=len(rows)),
        data=rows,
        wide=True,
    )
