"""What a treatment does, and for whom."""

from dataclasses import replace

import numpy as np
import pandas as pd

import analytics
from dashboard import words
from dashboard.views import Bar, Columns, Findings, Listing, View, figures
from dashboard.views.analysis.regression import interval

MOST_COVARIATES_DRAWN = 20
MOST_COVARIATES_LISTED = 8
_INTERVALS = "With 95% intervals."
_BALANCE: Columns = {
    "Imbalance, in sd": lambda row: row.covariate,
    "As it is": lambda row: f"{row.before:.2f}",
    "Weighted": lambda row: f"{row.after:.2f}",
}


def effects(found: analytics.Effects) -> Findings:
    """The effects, and whether the arms can be compared."""
    summary = found.summary
    estimates = _estimates(
        "Effects", f"On the treated it is {found.att}.", summary.quantity, summary
    )
    views = [replace(estimates, note=found.assumption), _overlap(found), _balance(found.balance)]
    return Findings("Causal effect", found.headline, views, found.notes)


def inquiry(found: analytics.Inquiry) -> Findings:
    """The effects, and whichever further questions were asked."""
    overall = effects(found.effects)
    views = list(overall.views)
    groups = found.groups
    if len(groups):
        names = groups.column + ": " + groups.group
        views.append(_estimates("By group", _INTERVALS, names, groups))
    if len(found.values):
        views.append(_estimates("Policies", _INTERVALS, found.values.quantity, found.values))
    if len(found.mediation):
        finding = "From linear models, with 95% intervals."
        views.append(_estimates("Mediation", finding, found.mediation.quantity, found.mediation))
    if found.policy:
        views.append(_policy(found.policy))
    return replace(overall, views=views, warnings=found.notes)


def _policy(policy: analytics.Policy) -> View:
    gains = policy.gains
    view = _estimates("A learnt policy", policy.headline, "Over " + gains.over, gains)
    return replace(view, note="Its gains, on rows that it wasn't learnt from.")


def _estimates(title: str, finding: str, names: pd.Series, table: pd.DataFrame) -> View:
    named = table.assign(term=names)[["term", "estimate", "low", "high"]]
    least = min(table.low.min(), 0)
    most = max(table.high.max(), 0)
    columns: Columns = {
        "": lambda row: row.term,
        "Estimate": lambda row: words.number(row.estimate),
        "95%": lambda row: interval(row.low, row.high) if row.low <= row.high else "too few rows",
    }
    listing = Listing.of(
        named, columns, most=len(named), mark=lambda row: Bar(row.low, row.high, least, most)
    )
    return View(title, finding, lambda: figures.estimates(named), listing, data=named)


def _overlap(found: analytics.Effects) -> View:
    is_treated = found.cases.is_treated
    edges = np.linspace(0, 1, 26)
    bins = pd.DataFrame(
        {
            "chance": (edges[:-1] + edges[1:]) / 2,
            "untreated": np.histogram(found.propensities[~is_treated], edges)[0],
            "treated": np.histogram(found.propensities[is_treated], edges)[0],
        }
    )
    return View(
        "Overlap",
        f"{is_treated.mean():.0%} of {words.count(len(is_treated), 'row')} were treated.",
        draw=lambda: figures.propensities(bins),
        data=bins,
    )


def _balance(balance: pd.DataFrame) -> View:
    drawn = balance.head(MOST_COVARIATES_DRAWN)
    sides = {"As it is": drawn.before, "Weighted": drawn.after}
    axis = "Difference between the arms, in sd"
    return View(
        "Balance",
        "Weighting should bring every covariate near 0.",
        draw=lambda: figures.side_by_side(drawn.covariate, sides, axis),
        listing=Listing.of(balance, _BALANCE, most=MOST_COVARIATES_LISTED),
        data=balance,
    )
