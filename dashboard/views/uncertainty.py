"""How much of the KPIs' variance is owed to limited data, and to which inputs."""

from collections.abc import Sequence

import pandas as pd

import scenarios
from dashboard import words
from dashboard.views import Bar, Columns, Findings, Listing, View, figures

_COLUMNS: Columns = {
    "Owed to": lambda row: row.input,
    "Share of variance": lambda row: f"{row.share:.0%}",
    "95%": lambda row: f"{row.share_low:.0%} to {row.share_high:.0%}",
}


def findings(results: scenarios.Results, kpis: Sequence[str] = ()) -> Findings:
    """For those `kpis`, or else the chief ones."""
    known = results.uncertainty.dropna(subset="share")
    shares = {kpi: known[known.kpi == kpi] for kpi in kpis or results.chief_kpis()}
    views = [_view(results, kpi, rows) for kpi, rows in shares.items()]
    return Findings("Input uncertainty", _headline(shares), views)


def _headline(shares: dict[str, pd.DataFrame]) -> str:
    explained = [
        f"{rows.share.iloc[0]:.0%} of the variance in {words.label(kpi).lower()}"
        for kpi, rows in shares.items()
        if len(rows)
    ]
    if not explained:
        return "Neither the data nor chance moves these KPIs."
    return f"Limited data explains {', and '.join(explained)}."


def _view(results: scenarios.Results, kpi: str, shares: pd.DataFrame) -> View:
    if shares.empty:
        return View(words.label(kpi), "It doesn't vary.")
    all_data = shares.iloc[0]
    mean = words.amount(kpi, all_data["mean"], results.manifest["currency"])
    margin = words.gap(kpi, 2 * all_data.data_sd, all_data["mean"])
    samples = results.manifest["study"]["samples"]
    return View(
        words.label(kpi),
        f"With other data, its mean of {mean} could be off by {margin}.",
        draw=lambda: figures.variance_shares(shares),
        listing=Listing.of(shares, _COLUMNS, most=len(shares), mark=_bar),
        data=shares,
        note=f"From {samples:,} resamples of the model's histories.",
    )


def _bar(row: pd.Series) -> Bar:
    return Bar(0, row.share, 0, 1)
