"""Distributions that were fitted to past values."""

import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures
from twin import toolkit

MOST_GROUPS = 200
LONGEST_CELL = 70

FIT_COLUMNS: Columns = {
    "Distribution": lambda row: shortened(row.distribution),
    "Values": lambda row: f"{row.values:,} (pooled)" if row.pooled else f"{row.values:,}",
    "Mean": lambda row: words.number(row.mean),
    "Sd": lambda row: words.number(row.sd),
}
_RANKING_COLUMNS: Columns = {
    "Distribution": lambda row: row.distribution,
    "Verdict": lambda row: _verdict(row.chosen, row.fits),
    "AIC": lambda row: f"{row.aic:,.1f}",
    "KS distance": lambda row: f"{row.distance:.3f}",
    "p": lambda row: words.p_value(row.p_value),
}


def shortened(cell: str) -> str:
    """A distribution's cell, cut to fit a table."""
    return cell if len(cell) <= LONGEST_CELL else f"{cell[: LONGEST_CELL - 3]}..."


def left_out(rows: toolkit.LeftOut) -> list[str]:
    """A warning for each reason that rows were left out."""
    return [f"Left out: {line}." for line in rows.lines()]


def findings(found: twin.Fitted) -> Findings:
    """The cell to put in a model, how well it fits, and the fit of each group."""
    views = of_group(found.overall, 0, names_it=False)
    if found.groups:
        views.append(_groups(found.groups.table))
    headline = f"{found.overall.table['values'].iloc[0]:,} values: {found.distribution}"
    return Findings("Fit", headline, views, left_out(found.left_out))


def of_group(fits: twin.Fits, group: int, names_it: bool = True) -> list[View]:
    """One group's fit over its data. It `names_it` unless a headline has."""
    views = [_density(fits, group, names_it), _quantiles(fits, group)]
    ranking = fits.ranking(group)
    if len(ranking):
        listing = Listing.of(ranking, _RANKING_COLUMNS, left=2, most=len(ranking))
        views.append(
            View(
                "Families tried", "A lower AIC is better.", listing=listing, data=ranking, wide=True
            )
        )
    return views


def _density(fits: twin.Fits, group: int, names_it: bool) -> View:
    best = fits.table.iloc[group]
    if best.family == "empirical":
        finding = f"No family fits, so the {best['values']:,} values are taken as they are."
    elif names_it:
        finding = f"{best['values']:,} values: {best.distribution}"
    else:
        finding = "It is the best of the families tried."
    notes = []
    if best.open:
        notes.append(f"{best.open:,} are still open.")
    if best.pooled:
        notes.append("They are few, so the fit leans on their peers.")
    bands = fits.density(group)
    return View(
        "The fit over its data",
        finding,
        draw=lambda: figures.density(bands),
        data=bands,
        note=" ".join(notes),
        marks=_shapes(bands),
    )


def _shapes(bands: pd.DataFrame) -> dict[str, Sparkline]:
    top = max(bands.observed.max(), bands.fitted.max())
    low = words.number(max(bands.low.iloc[0], 0))
    high = words.number(bands.high.iloc[-1])
    return {
        f"Observed, {low} to {high}": Sparkline(bands.observed.tolist(), 0, top, len(bands)),
        "Fitted": Sparkline(bands.fitted.tolist(), 0, top, len(bands)),
    }


def _quantiles(fits: twin.Fits, group: int) -> View:
    quantiles = fits.quantiles(group)
    return View(
        "Q-Q plot",
        "",
        draw=lambda: figures.quantile_plot(quantiles),
        data=quantiles,
        caption="The nearer the points lie to the line, the better.",
    )


def _verdict(is_chosen: bool, fits: bool) -> str:
    if is_chosen:
        return "Chosen"
    return "Fits" if fits else "Doesn't fit"


def _groups(table: pd.DataFrame) -> View:
    keys = table.columns[: table.columns.get_loc("family")]
    named = table.assign(name=table[keys].agg(" / ".join, axis=1))
    largest_first = named.sort_values("values", ascending=False, kind="stable")
    columns = {" / ".join(keys): lambda row: row.name, **FIT_COLUMNS}
    return View(
        "By group",
        f"{table.pooled.sum():,} of {len(table):,} were pooled.",
        listing=Listing.of(largest_first, columns, left=2, most=MOST_GROUPS),
        data=table,
        wide=True,
    )
