"""Whether a run has settled by the end of its warm-up, and when it does."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

import twin
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array

WATCHED = ("on_hand", "backlog")
NOTABLE = 0.1
"""The least drift worth a warning, as a share of the level."""
NEGLIGIBLE = 0.01
OVERDUE_DAYS = 3
"""Of demand. Where the model changes over time, a smaller backlog may be a season's."""


def drift_table(model: twin.Model, days: pa.Table, numbers: Sequence[int]) -> pa.Table:
    """Each replication's mean levels in the first and the last fifth of the measured days."""
    network = model.network
    first = math.ceil(network.settings.warmup)
    end = int(network.settings.horizon)
    fifth = (end - first) // 5
    length = days["day"][-1].as_py() + 1
    numbers = range(0) if fifth < 7 else numbers
    columns = {"replication": np.array(numbers, np.int64)}
    for name in (*WATCHED, "due_units"):
        levels = (
            days[name].to_numpy().reshape(len(numbers), length, -1)
            if numbers
            else np.zeros((0, length, 1))
        )
        for when, start in (("early", first), ("late", end - fifth)):
            columns[f"{when}_{name}"] = levels[:, start : start + fifth].sum(axis=2).sum(
                axis=1
            ) / max(fifth, 1)
    return pa.table(columns)


def drift_warnings(model: twin.Model, scenario: str, drift: pa.Table) -> list[str]:
    """Where the model itself changes over time, or starts from the real state, so should its stock.

    A mounting backlog is still worth a word.
    """
    network = model.network
    warnings = []
    is_dated = len(network.later_policies) or len(network.plan)
    changes = network.profiles or model.disruptions or is_dated or network.starts_from_real_state
    for name in WATCHED if len(drift) > 1 else ():
        early, late = (drift[f"{when}_{name}"].to_numpy() for when in ("early", "late"))
        noise = (
            estimates.critical(len(drift), 0.0005) * (late - early).std(ddof=1) / len(drift) ** 0.5
        )
        growth = late.mean() - early.mean()
        course = f"from {early.mean():,.4g} to {late.mean():,.4g}"
        if abs(growth) <= NOTABLE * max(early.mean(), late.mean()) + noise + 1e-9:
            continue
        if not changes:
            warnings.append(
                f"In {scenario}, {name} drifts {course} after the warm-up. "
                "Lengthen the warm-up (`twin warmup` suggests one), "
                "or look for a capacity that is below its demand."
            )
        elif (
            name == "backlog" and growth > OVERDUE_DAYS * drift["late_due_units"].to_numpy().mean()
        ):
            warnings.append(
                f"In {scenario}, backlog grows {course}, and the run ends before it clears. "
                "Lengthen the horizon, or look for a capacity that is below its demand."
            )
    return warnings


def settles_after(weekly: Array, noise: Array) -> int | None:
    """The weeks to cut from a series of `weekly` levels; None if that is over half of them.

    It follows White's MSER rule. But no more is cut than differs from the final level by more than
    each week's `noise`, and more than a trifle.
    """
    if estimates.is_constant(weekly):
        return 0
    half = len(weekly) // 2
    final_level = weekly[half:].mean()
    deviations = weekly - final_level

    late_noise = np.sqrt(np.mean(noise[half:] ** 2))
    allowed = np.maximum(noise, late_noise) + NEGLIGIBLE * abs(final_level)
    astray = np.flatnonzero(np.abs(deviations) > allowed)
    if not len(astray):
        return 0
    cut = min(_least_error_cut(deviations), int(astray[-1]) + 1)
    return cut if cut <= half else None


def _least_error_cut(series: Array) -> int:
    """How many values to drop from the front, so that the mean of the rest has the least error."""
    kept = np.arange(len(series), 0, -1)
    sums = _sums_to_end(series)
    squares = _sums_to_end(series**2)
    errors = (squares - sums**2 / kept) / kept**2
    # The last few weeks agree with each other by luck too often.
    candidates = max(len(series) * 3 // 4, 1)
    return int(errors[:candidates].round(12).argmin())


def _sums_to_end(series: Array) -> Array:
    return np.cumsum(series[::-1])[::-1]
