"""What was made of the company's data, and how far to trust it."""

import numpy as np
import pandas as pd

import scenarios
import twin
from dashboard import figures, words
from dashboard.views.view import Findings, Listing, View
from twin import toolkit

_FIT_COLUMNS = {
    "Distribution": lambda row: _short(row.distribution),
    "Values": lambda row: f"{row.values:,}{' (pooled)' * row.pooled}",
    "Mean": lambda row: words.number(row.mean),
    "Sd": lambda row: words.number(row.sd),
}


def _short(cell: str) -> str:
    return cell if len(cell) <= 64 else f"{cell[:63]}…"


def headline(inputs: pd.DataFrame) -> str:
    pooled = f"; {words.count(inputs.pooled.sum(), 'thin group')} borrowed from their peers" * int(
        inputs.pooled.any()
    )
    return (
        f"{words.count(len(inputs), 'input')} of the model "
        f"come{'s' * (len(inputs) == 1)} from its histories{pooled}."
    )


def all_inputs(inputs: pd.DataFrame) -> View:
    columns = {"Input": lambda row: row.input, "Group": lambda row: row.group} | _FIT_COLUMNS
    listing = Listing.of(inputs.sort_values("values", kind="stable"), columns, 3)
    return View(
        "All inputs",
        "Those with the least data come first.",
        listing=listing,
        data=inputs,
        wide=True,
    )


def _groups(table: pd.DataFrame) -> View:
    keys = table.columns[: table.columns.get_loc("family")]
    named = table.assign(name=table[keys].agg(" / ".join, axis=1)).sort_values(
        "values", ascending=False, kind="stable"
    )
    listing = Listing.of(named, {" / ".join(keys): lambda row: row.name} | _FIT_COLUMNS, 2, 200)
    return View(
        "By group",
        f"{table.pooled.sum():,} of {len(table):,} were pooled.",
        listing=listing,
        wide=True,
    )


def fit(fits: twin.Fits, group: int = 0) -> list[View]:
    best, ranking, bands, quantiles = (
        fits.table.iloc[group],
        fits.ranking(group),
        fits.density(group),
        fits.quantiles(group),
    )
    finding = (
        f"{best['values']:,} values, taken as they are."
        if best.family == "empirical"
        else f"{best['values']:,} values: {best.distribution}"
    )
    note = f"{best.open:,} are still open. " * int(
        best.open > 0
    ) + "They are few, so the fit leans on their peers." * int(best.pooled)
    views = [
        View("The fit over its data", finding, figures.density(bands), data=bands, note=note),
        View(
            "Q-Q plot",
            "The nearer the points lie to the line, the better.",
            figures.quantile_plot(quantiles),
            data=quantiles,
        ),
    ]
    columns = {
        "Distribution": lambda row: row.distribution,
        "Verdict": lambda row: "Chosen" if row.chosen else "Fits" if row.fits else "Doesn't fit",
        "AIC": lambda row: f"{row.aic:,.1f}",
        "KS distance": lambda row: f"{row.distance:.3f}",
        "p": lambda row: f"{row.p_value:.3f}",
    }
    tried = View(
        "Families tried",
        "A lower AIC is better.",
        listing=Listing.of(ranking, columns, 2, 6),
        data=ranking,
        wide=True,
    )
    return views + [tried] * (not ranking.empty)


def fitted(found: twin.Fitted) -> list[View]:
    return fit(found.overall) + ([_groups(found.groups.table)] if found.groups else [])


def one_input(source: twin.Input, name: str) -> list[View]:
    fits, number = source.groups[name]
    if fits:
        return fit(fits, number)
    assert source.resampler
    history, seasons, mean = (
        source.resampler.history,
        source.resampler.seasons.of_one(number),
        source.resampler.means[number],
    )
    course = pd.DataFrame(
        {"date": toolkit.as_dates(history.days), "observed": history.units[:, number]}
    )
    course["expected"] = mean * seasons.at(history.middles)[:, 0]
    if is_weekly := history.period == 1 and len(course) > 400:
        course = course[len(course) % 7 :].resample("7D", on="date").sum(min_count=7).reset_index()
    swings = {"by weekday": np.ptp(seasons.weekdays), "by month": np.ptp(seasons.months)}
    found = [f"swings {swing:.0%} {when}" for when, swing in swings.items() if swing]
    found += [
        f"{'grows' if slope > 0 else 'falls'} {abs(slope) * 365.25:.0%} a year"
        for slope in seasons.slope
        if slope
    ]
    finding = (
        f"Demand {', and '.join(found)}."
        if found
        else "No weekday profile, season or trend stands out from the noise."
    )
    note = f"Runs draw blocks of {source.resampler.block * history.period:.0f} days from it."
    note += " Shown by week." * is_weekly
    return [
        View(
            "Past demand", finding, figures.demand_course(course), data=course, note=note, wide=True
        )
    ]


def validation(results: "scenarios.Results") -> list[View]:
    """To go: `dashboard.views.validation.findings` replaces it."""
    from dashboard.views.validation import findings

    return _with_headline(findings(results))


def uncertainty(results: "scenarios.Results") -> list[View]:
    """To go: `dashboard.views.uncertainty.findings` replaces it."""
    from dashboard.views.uncertainty import findings

    return _with_headline(findings(results))


def _with_headline(found: Findings) -> list[View]:
    return [View(found.title, found.headline, wide=True), *found.views]


def warmup(study: scenarios.Results) -> list[View]:
    def finding(days: float) -> str:
        if np.isnan(days):
            return "It doesn't settle in the first half of the run."
        return f"It needs a warm-up of {words.days(days)}." if days else "It needs no warm-up."

    levels, note = study.weekly_levels, "Without profiles and disruptions."
    return [
        View(
            words.label(level),
            finding(days),
            figures.settling(levels, level),
            data=levels,
            note=note,
        )
        for level, days in study.warmup.itertuples(index=False)
    ]


def demand(history: twin.DemandHistory) -> list[View]:
    summary = (
        history.summary()
        .assign(name=history.labels)
        .sort_values("mean", ascending=False, kind="stable")
    )
    columns = {
        "Series": lambda row: row.name,
        "Pattern": lambda row: row.pattern,
        "Distribution": lambda row: _short(row.distribution),
        "Mean": lambda row: words.number(row.mean),
        "Zeros": lambda row: f"{row.zeros:.0%}",
    }
    read = f"Read from: {'; '.join(f'{role} = {title}' for role, title in history.titles.items())}."
    listing = Listing.of(summary, columns, 3)
    return [
        View(
            "Past demand", history.headline, None, listing, summary.drop(columns="name"), read, True
        )
    ]


def changes(synced: twin.Synced) -> list[View]:
    columns = {
        "What": lambda row: words.label(row.what),
        "Of": lambda row: row.name,
        "Before": lambda row: words.number(row.before),
        "After": lambda row: words.number(row.after),
    }
    listing = Listing.of(synced.changes, columns, 2, 20)
    return [
        View("Changes", "Against the version before.", None, listing, synced.changes, wide=True)
    ]
