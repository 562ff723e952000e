"""Suggests a warm-up."""

from typing import Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import ALPHA
from scenarios.statistics.settling import WATCHED, settles_after
from scenarios.workers import Variant

FEWEST_WEEKS = 8


@recorded()
def warmup(model: twin.Model, replications: int = 30, **options: Unpack[Options]) -> Results:
    """Finds when stock and backlog forget the opening state. Profiles and disruptions would hide that, so they are off.

    The finding `warmup` has the days that each level needs, or a blank if it doesn't settle in the first half of the
    run; take the longest. `weekly_levels` has the means behind it.
    """
    if (weeks := int(model.network.settings.horizon // 7)) < FEWEST_WEEKS:
        raise twin.InputError(
            f"The horizon is too short to show a warm-up. Give it {7 * FEWEST_WEEKS} days or more."
        )
    edits: list[dict[str, object]] = [{"table": "disruptions", "remove": True}] * bool(
        model.disruptions
    )
    edits += [{"table": "demand", "set": {"profile": ""}}] * bool(
        (model.network.demand.profile >= 0).any()
    )
    with Batch(model, {"kind": "warm-up"}, ["days"], **options) as batch:
        results = batch.simulate([Variant.edited("steady", *edits)], replications)
        sums, squares = np.zeros((2, len(WATCHED), weeks))
        for window in results.scan("days", "steady", ["day", *WATCHED]):
            days = window.filter(window["day"].to_numpy() < 7 * weeks).to_pandas()
            weekly = days.groupby([days.replication, days.day // 7])[list(WATCHED)].sum() / 7
            sums += weekly.groupby("day").sum().T.to_numpy()
            squares += (weekly**2).groupby("day").sum().T.to_numpy()
        noise = estimates.critical(replications, ALPHA / 10 / weeks) * estimates.standard_errors(
            sums, squares, replications
        )
        levels = pd.DataFrame(sums.T / replications, columns=WATCHED)
        needed = pd.Series(
            map(settles_after, sums / replications, np.nan_to_num(noise)), dtype=float
        )
        levels.insert(0, "day", 7 * levels.index)
        return batch.finish(
            warmup=pd.DataFrame({"level": WATCHED, "days": 7 * needed}), weekly_levels=levels
        )
