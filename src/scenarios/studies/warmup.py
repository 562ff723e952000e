"""Suggests a warm-up."""

from typing import Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch, Options
from scenarios.results import Results
from scenarios.statistics.settling import WATCHED, settles_after
from scenarios.workers import Variant

FEWEST_WEEKS = 8


def warmup(model: twin.Model, replications: int = 30, **options: Unpack[Options]) -> Results:
    """Finds when stock and backlog forget the opening state. Profiles and disruptions would hide that, so they are off.

    The finding `warmup` has the days that each level needs, or a blank if it doesn't settle in the first half of the
    run; take the longest. `weekly_levels` has the means behind it.
    """
    if (weeks := int(model.network.settings.horizon // 7)) < FEWEST_WEEKS:
        raise twin.InputError(f"The horizon is too short to show a warm-up. Give it {7 * FEWEST_WEEKS} days or more.")
    edits: list[dict[str, object]] = [{"table": "disruptions", "remove": True}] * bool(model.disruptions)
    edits += [{"table": "demand", "set": {"profile": ""}}] * bool((model.network.demand.profile >= 0).any())
    with Batch(model, {"kind": "warm-up"}, ["days"], **options) as batch:
        results, sums = (
            batch.simulate([Variant.edited("steady", *edits)], replications),
            np.zeros((len(WATCHED), weeks)),
        )
        for window in results.scan("days", "steady", ["day", *WATCHED]):
            week = window["day"].to_numpy() // 7
            sums += [np.bincount(week, window[name].to_numpy())[:weeks] for name in WATCHED]
        levels = pd.DataFrame(sums.T / (7 * replications), columns=WATCHED)
        needed = pd.Series([settles_after(levels[name].to_numpy()) for name in WATCHED], dtype=float)
        levels.insert(0, "day", 7 * levels.index)
        return batch.finish(warmup=pd.DataFrame({"level": WATCHED, "days": 7 * needed}), weekly_levels=levels)
