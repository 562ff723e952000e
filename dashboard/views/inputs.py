"""What a model's `fit`, `empirical` and `resample` cells came to."""

import numpy as np
import pandas as pd

import twin
from dashboard import words
from dashboard.views import Findings, Listing, View, figures, fits
from twin import toolkit

MOST_GROUPS = 25
MOST_DAYS = 400
"""A longer daily history is drawn by week."""


def findings(inputs: pd.DataFrame) -> Findings:
    """From `Model.inputs`: a table for each cell that uses a history."""
    if inputs.empty:
        return Findings("Inputs", "No input comes from a history yet.")
    views = [_cell(name, groups) for name, groups in inputs.groupby("input", sort=False)]
    return Findings("Inputs", _headline(inputs), views)


def _headline(inputs: pd.DataFrame) -> str:
    verb = "comes" if len(inputs) == 1 else "come"
    said = f"{words.count(len(inputs), 'input')} of the model {verb} from its histories"
    if inputs.pooled.any():
        said += f"; {words.count(inputs.pooled.sum(), 'thin group')} borrowed from their peers"
    return f"{said}."


def _cell(name: str, groups: pd.DataFrame) -> View:
    columns = {"Group": lambda row: row.group, **fits.FIT_COLUMNS}
    thinnest_first = groups.sort_values("values", kind="stable")
    return View(
        "Input",
        name,
        listing=Listing.of(thinnest_first, columns, left=2, most=MOST_GROUPS),
        data=thinnest_first,
        note="Those with the least data come first." if len(groups) > 1 else "",
        wide=True,
    )


def one_input(source: twin.Input, group: str) -> list[View]:
    """One group of a cell, over its data."""
    fitted, number = source.groups[group]
    if fitted:
        return fits.of_group(fitted, number)
    return [_resampled(source, number)]


def _resampled(source: twin.Input, number: int) -> View:
    resampler = source.resampler
    assert resampler
    history = resampler.history
    seasons = resampler.seasons.of_one(number)
    expected = resampler.means[number] * seasons.at(history.middles)[:, 0]
    finding = _pattern(seasons.weekdays, seasons.months, seasons.slope[0])
    if resampler.moves[number]:
        expected = resampler.forecaster.course[:, number]
        finding = "Demand hasn't kept to one level, so runs follow its forecast."
    columns = {
        "date": toolkit.as_dates(history.days),
        "observed": history.units[:, number],
        "expected": expected,
    }
    course = pd.DataFrame(columns)
    note = f"Runs draw blocks of {resampler.block * history.period:.0f} days from it."
    if history.period == 1 and len(course) > MOST_DAYS:
        course = _by_week(course)
        note += " Shown by week."
    return View(
        "Past demand",
        finding,
        draw=lambda: figures.demand_course(course),
        data=course,
        note=note,
        wide=True,
    )


def _by_week(course: pd.DataFrame) -> pd.DataFrame:
    whole_weeks = course[len(course) % 7 :]
    return whole_weeks.resample("7D", on="date").sum(min_count=7).reset_index()


def _pattern(weekdays: np.ndarray, months: np.ndarray, daily_slope: float) -> str:
    found = []
    for factors, when in ((weekdays, "by weekday"), (months, "by month")):
        if swing := np.ptp(factors):
            found.append(f"swings {swing:.0%} {when}")
    if daily_slope:
        verb = "grows" if daily_slope > 0 else "falls"
        found.append(f"{verb} {abs(daily_slope) * 365.25:.0%} a year")
    if not found:
        return "No weekday profile, season or trend stands out from the noise."
    return f"Demand {', and '.join(found)}."
