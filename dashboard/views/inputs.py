"""What was made of the company's data, and how far to trust it."""

import numpy as np
import pandas as pd

import scenarios
import twin
from dashboard import figures, words
from dashboard.views.view import Listing, View
from twin import toolkit

MOST_CHARTS = 6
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


def validation_headline(results: scenarios.Results) -> str:
    wrong = results.validation[results.validation.verdict != "agrees"]
    if wrong.empty:
        return (
            f"The twin agrees with what happened, in {words.count(len(results.validation), 'KPI')}."
        )
    faults = (f"{row.verdict} in {words.label(row.kpi).lower()}" for row in wrong[:3].itertuples())
    return f"The twin is {', and '.join(faults)}."


def validation(results: scenarios.Results) -> list[View]:
    spelt = words.plain_amount
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        "The twin": lambda row: row.verdict,
        "Periods": lambda row: f"{row.periods:,}",
        "Actual": lambda row: spelt(row.kpi, row.actual),
        "Simulated": lambda row: spelt(row.kpi, row.simulated),
        "Bias, 95%": lambda row: (
            f"{spelt(row.kpi, row.bias_low)} to {spelt(row.kpi, row.bias_high)}"
        ),
        "In the 90% band": lambda row: f"{row.coverage:.0%}",
    }
    periods, listing = results.periods, Listing.of(results.validation, columns, 2, 30)
    departed = results.validation.dropna(subset="departs").itertuples()
    note = " ".join(
        f"Recalibrate: {words.label(row.kpi).lower()} has left it since about {words.day(row.departs)}."
        for row in departed
    )
    views = [
        View(
            "Validation",
            validation_headline(results),
            listing=listing,
            data=periods,
            note=note,
            wide=True,
        )
    ]
    series = (
        periods.groupby(["kpi", *results.manifest["daily_by"]], sort=False)
        if "date" in periods
        else ()
    )
    for (kpi, *names), rows in sorted(series, key=lambda each: each[1].inside.mean())[:MOST_CHARTS]:
        finding = f"{rows.inside.sum():,} of {len(rows):,} periods lie in the band."
        views.append(
            View(
                ", ".join([words.label(kpi), *names]),
                finding,
                figures.against_actual(rows.sort_values("date")),
                data=rows,
            )
        )
    return views


def uncertainty(results: scenarios.Results) -> list[View]:
    views, currency = [], results.manifest["currency"]
    for kpi in results.chief_kpis():
        if len(rows := results.uncertainty[results.uncertainty.kpi == kpi].dropna(subset="share")):
            whole = rows.iloc[0]
            margin = words.change(kpi, 2 * whole.data_sd, 0, 0).lstrip("+")
            note = (
                f"With other data, its mean of {words.amount(kpi, whole['mean'], currency)} "
                f"could be off by {margin}."
            )
            finding = f"Limited data explains {whole.share:.0%} of the variance in {words.label(kpi).lower()}."
            views.append(
                View(
                    "Input uncertainty",
                    finding,
                    figures.variance_shares(rows),
                    data=rows,
                    note=note,
                )
            )
    return views or [View("Input uncertainty", "Neither the data nor chance moves the main KPIs.")]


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
