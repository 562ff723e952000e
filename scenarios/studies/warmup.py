"""Suggests a warm-up."""

from typing import Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import ALPHA, Array
from scenarios.statistics.settling import WATCHED, settles_after
from scenarios.workers import Variant

FEWEST_WEEKS = 8


@recorded()
def warmup(model: twin.Model, replications: int = 30, **options: Unpack[Options]) -> Results:
    """Finds when stock and backlog forget the opening state.

    Profiles and disruptions would hide that, so they are off.

    Args:
        model: One whose horizon is at least 8 weeks.
        replications: How many to average.
        options: Those of every study.

    Returns:
        Results with two findings. `warmup` has the `days` that each `level` needs, or a blank if
        it doesn't settle in the first half of the run; take the longest. A model that starts from
        the real state needs none, and `settles_after` has the days that it takes all the same.
        `weekly_levels` has the means behind that.
    """
    weeks = int(model.network.settings.horizon // 7)
    if weeks < FEWEST_WEEKS:
        raise twin.InputError(
            f"The horizon is too short to show a warm-up. Give it {7 * FEWEST_WEEKS} days or more."
        )
    with Batch(model, {"kind": "warm-up"}, ["days"], **options) as batch:
        results = batch.simulate([_steady(model)], replications)
        means, noise = _weekly_levels(results, weeks)
        weeks_needed = pd.Series(map(settles_after, means, noise), dtype=float)
        settling = 7 * weeks_needed
        days = 0.0 if model.network.starts_from_real_state else settling
        needed = pd.DataFrame({"level": WATCHED, "days": days, "settles_after": settling})
        levels = pd.DataFrame(means.T, columns=WATCHED)
        levels.insert(0, "day", 7 * levels.index)
        return batch.finish(warmup=needed, weekly_levels=levels)


def _steady(model: twin.Model) -> Variant:
    edits: list[dict[str, object]] = []
    if model.disruptions:
        edits.append({"table": "disruptions", "remove": True})
    if (model.network.demand.profile >= 0).any():
        edits.append({"table": "demand", "set": {"profile": ""}})
    return Variant.edited("steady", *edits)


def _weekly_levels(results: Results, weeks: int) -> tuple[Array, Array]:
    """The mean of each level in each week, and how far noise alone could move it."""
    count = results.replications
    sums = np.zeros((len(WATCHED), weeks))
    squares = np.zeros_like(sums)
    for window in results.scan("days", "steady", ["day", *WATCHED]):
        weekly = _weekly_means(window, weeks)
        sums += _sum_by_week(weekly)
        squares += _sum_by_week(weekly**2)
    errors = estimates.standard_errors(sums, squares, count)
    chance = ALPHA / 10 / weeks
    noise = estimates.critical(count, chance) * errors
    return sums / count, np.nan_to_num(noise)


def _weekly_means(window: pa.Table, weeks: int) -> pd.DataFrame:
    """Each level's mean, by replication and whole week."""
    in_whole_week = window["day"].to_numpy() < 7 * weeks
    days = window.filter(in_whole_week).to_pandas()
    week = (days.day // 7).rename("week")
    by_week = days.groupby([days.replication, week])
    return by_week[list(WATCHED)].sum() / 7


def _sum_by_week(weekly: pd.DataFrame) -> Array:
    """Sums over the replications, with a row for each level and a column for each week."""
    sums = weekly.groupby("week").sum()
    return np.asarray(sums.T)
