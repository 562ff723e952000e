"""How bad a KPI can get."""

from collections.abc import Iterable, Mapping

import numpy as np

import twin
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array, Estimate
from twin import toolkit

TOLERANCE = 1e-9


def check_risk(
    kpis: Iterable[str], level: float, targets: Mapping[str, float | str]
) -> dict[str, float]:
    """Checks the arguments of `Results.risk` before a run.

    Args:
        kpis: The names of the KPIs.
        level: The share of the replications that the tail leaves out, such as 0.95.
        targets: The least or the most that is wanted of some KPIs.

    Returns:
        The targets as numbers.

    Raises:
        InputError: If `Results.risk` would refuse them.
    """
    for name in kpis:
        twin.find_kpi(name)
    if not 0.5 <= level < 1:
        raise twin.InputError(
            f"The level of risk is {level:g}. Give 0.5 or more and less than 1, such as 0.95."
        )
    return read_targets(targets)


def read_targets(targets: Mapping[str, float | str]) -> dict[str, float]:
    """By KPI, as numbers."""
    found = {}
    for name, written in targets.items():
        kpi = twin.find_kpi(name)
        target = toolkit.read_number(written)
        if kpi.unit == "share" and not 0 <= target <= 1:
            raise twin.InputError(
                f"The target for {kpi.name} is {target:g}. Give a share, such as 0.95 or 95%."
            )
        found[kpi.name] = target
    return found


def shortfall(values: Array | float, kpi: twin.Kpi, target: float) -> Array:
    """Above 0 where the target is missed by more than rounding dust."""
    return np.asarray(kpi.sign * (target - values) - TOLERANCE * abs(target))


def measure_risk(
    values: Array, kpi: twin.Kpi, level: float, target: float | None = None
) -> dict[str, Estimate]:
    """`var` is the value that only 1 − `level` of the replications are worse than, and `cvar` the
    mean of those.
    """
    values = estimates.known(values)
    measures = {
        "mean": estimates.mean(values),
        **{f"p{percent}": estimates.quantile(values, percent / 100) for percent in (5, 50, 95)},
        "var": estimates.quantile(-kpi.sign * values, level).times(-kpi.sign),
        "cvar": estimates.tail_mean(-kpi.sign * values, level).times(-kpi.sign),
    }
    if target is not None:
        misses = (shortfall(values, kpi, target) > 0).sum()
        measures["miss_probability"] = Estimate(*map(float, estimates.chance(misses, len(values))))
    if kpi.unit == "share":
        return {name: Estimate(*np.clip(each, 0, 1)) for name, each in measures.items()}
    return measures
