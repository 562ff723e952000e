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
    first, end = math.ceil(network.settings.warmup), int(network.settings.horizon)
    fifth, length = (end - first) // 5, days["day"][-1].as_py() + 1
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
    """Where the model itself changes over time, so should its stock. A mounting backlog is still worth a word."""
    network, warnings = model.network, []
    changes = (
        network.profiles or model.disruptions or len(network.later_policies) or len(network.plan)
    )
    for name in WATCHED if len(drift) > 1 else ():
        early, late = (drift[f"{when}_{name}"].to_numpy() for when in ("early", "late"))
        noise = (
            estimates.critical(len(drift), 0.0005) * (late - early).std(ddof=1) / len(drift) ** 0.5
        )
        growth, course = (
            late.mean() - early.mean(),
            f"from {early.mean():,.4g} to {late.mean():,.4g}",
        )
        if abs(growth) <= NOTABLE * max(early.mean(), late.mean()) + noise + 1e-9:
            continue
        if not changes:
            warnings.append(
                f"In {scenario}, {name} drifts {course} after the warm-up. "
                "Lengthen the warm-up (`twin warmup` suggests one), or look for a capacity that is below its demand."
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
    """The weeks to cut by White's MSER rule, which leaves the mean with the least error; None if that is over half.

    No more is cut than differs from the final level by more than each week's `noise`, and more than a trifle.
    """
    if np.ptp(weekly) <= 1e-9 * np.abs(weekly).max():
        return 0
    left = np.arange(len(weekly), 0, -1)
    centred = weekly - weekly[len(weekly) // 2 :].mean()
    sums, squares = (np.cumsum(each[::-1])[::-1] for each in (centred, centred**2))
    # The last few weeks agree with each other by luck too often.
    cut = int(
        ((squares - sums**2 / left) / left**2)[: max(len(weekly) * 3 // 4, 1)].round(12).argmin()
    )
    late = slice(len(weekly) // 2, None)
    allowed = np.maximum(noise, np.sqrt(np.mean(noise[late] ** 2))) + NEGLIGIBLE * abs(
        weekly[late].mean()
    )
    astray = np.flatnonzero(np.abs(centred) > allowed)
    cut = min(cut, int(astray[-1]) + 1 if len(astray) else 0)
    return cut if cut <= len(weekly) // 2 else None
