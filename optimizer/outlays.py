"""What a change to a model lays out over the run, which a budget caps."""

import math

import numpy as np
import pandas as pd

import twin

OUTLAY = "outlay"


def check_budget(budget: float | None) -> None:
    """Raises InputError unless it is an amount, or None for no limit."""
    if budget is not None and not 0 <= budget < math.inf:
        raise twin.InputError(f"The budget is {budget:g}. Give 0 or more.")


def overheads(model: twin.Model) -> float:
    """What the model costs after its warm-up, whatever happens."""
    network = model.network
    window = twin.DAY * np.array([network.settings.warmup, network.settings.horizon])
    total = 0.0
    for _, rate, accrual in network.overheads.each("rate", "accrual"):
        start, end = network.accruals[accrual].until(window)
        total += rate * (end - start)
    return total


def outlays(
    before: twin.Model, after: twin.Model, held_before: pd.Series, held_after: pd.Series
) -> pd.Series:
    """For each replication, the rise in the overheads and in the holding cost, which is `held`."""
    return overheads(after) - overheads(before) + held_after - held_before
