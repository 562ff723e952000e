"""Distributions that were fitted to past values."""

from dataclasses import replace

import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures
from twin import toolkit

MOST_GROUPS = 200
MOST_CHARTS = 8
LONGEST_CELL = 120
"""No family's cell is longer."""

FIT_COLUMNS: Columns = {
    "Distribution": lambda row: in_brief(row.distribution),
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


def in_brief(cell: str) -> str:
    """A distribution as a table has it: whole, unless it is a long list of values."""
    if len(cell) <= LONGEST_CELL:
        return cell
    return f"discrete, with {cell.count(':'):,} values"


def left_out(rows: toolkit.LeftOut) -> list[str]:
    """A warning for each reason that rows were left out."""
    return [f"Left out: {line}." for line in rows.lines()]


def findings(found: twin.Fitted) -> Findings:
    """The cell to put in a model, and how well it fits. Any groups come first, each charted."""
    warnings = left_out(found.left_out)
    if found.groups:
        views = [*_groups(found.groups), *of_group(found.overall, 0, "All together")]
        return Findings("Fit", _spread(found.groups.table), views, warnings)
    overall = found.overall.table.iloc[0]
    density, *others = of_group(found.overall, 0)
    if len(overall.distribution) > LONGEST_CELL:
        return Findings("Fit", density.finding, [replace(density, finding=""), *others], warnings)
    if overall.family != "empirical":
        density = replace(density, finding="It is the best of the families tried.")
    return Findings("Fit", _stated(overall), [density, *others], warnings)


def _stated(fit: pd.Series) -> str:
    return f"{fit['values']:,} values: {fit.distribution}"


def _spread(table: pd.DataFrame) -> str:
    subject = f"{table['values'].sum():,} values in {words.count(len(table), 'group')}"
    means = pd.Series(table["mean"].to_numpy(), group_names(table)).sort_values()
    ends = [f"{words.number(means.iloc[end])} ({means.index[end]})" for end in (0, -1)]
    if len(table) == 1:
        return f"{subject}, with a mean of {ends[0]}."
    return f"{subject}, with means from {ends[0]} to {ends[1]}."


def _keys(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:, : table.columns.get_loc("family")]


def group_names(table: pd.DataFrame) -> list[str]:
    """What each row in the `table` of a fit's groups is called, such as `Acme / Flour`."""
    rows = _keys(table).to_numpy().tolist()
    return [" / ".join(name or "(blank)" for name in row) for row in rows]


def of_group(fits: twin.Fits, group: int, name: str = "") -> list[View]:
    """The `group` of that number among the `fits`, over its data. Any `name` is in the titles."""
    views = [_density(fits, group), _quantiles(fits, group)]
    ranking = fits.ranking(group)
    if len(ranking):
        listing = Listing.of(ranking, _RANKING_COLUMNS, left=2, most=len(ranking))
        views.append(
            View(
                "Families tried", "A lower AIC is better.", listing=listing, data=ranking, wide=True
            )
        )
    return [replace(view, title=words.joined([view.title, name], ": ")) for view in views]


def _density(fits: twin.Fits, group: int) -> View:
    best = fits.table.iloc[group]
    finding = _stated(best)
    notes = []
    if best.family == "empirical":
        finding = f"No family fits, so the {best['values']:,} values are taken as they are."
    if best.open:
        notes.append(f"{best.open:,} are still open.")
    if best.pooled:
        notes.append("They are few, so the fit leans on their peers.")
    if best.family == "empirical":
        notes.append(f"As a cell: {best.distribution}")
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


def _groups(groups: twin.Fits) -> list[View]:
    """A table of them, and a chart of each of the largest."""
    names = group_names(groups.table)
    largest_first = groups.table.sort_values("values", ascending=False, kind="stable")
    columns = {" / ".join(_keys(groups.table)): lambda row: names[row.Index], **FIT_COLUMNS}
    table = View(
        "By group",
        f"{largest_first.pooled.sum():,} of {len(names):,} were pooled.",
        listing=Listing.of(largest_first, columns, left=2, most=MOST_GROUPS),
        data=largest_first,
        note=f"The {MOST_CHARTS} largest are charted." if len(names) > MOST_CHARTS else "",
        wide=True,
    )
    charted = largest_first.index[:MOST_CHARTS]
    return [table, *(replace(_density(groups, each), title=names[each]) for each in charted)]
