"""Which levers matter, apart from the noise of the simulation."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import MAX_VARIANTS, Options, check_count, seed_of
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps, is_clear
from scenarios.statistics.estimates import Array
from scenarios.studies.designs import (
    at_values,
    check_together,
    choose_levers,
    describe,
    to_values,
    unit_sample,
)
from scenarios.workers import Variant

_INDEX_COLUMNS = (
    "first_order",
    "first_order_low",
    "first_order_high",
    "total",
    "total_low",
    "total_high",
    "noise",
)


@recorded()
def tornado(
    model: twin.Model,
    replications: int = REPLICATIONS,
    *,
    levers: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Results:
    """Moves each lever to each end of its range, with the rest of the model as it is.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        replications: How many at each end.
        levers: The names of some levers in scenarios.yaml; by default all.
        options: Those of every study.

    Returns:
        Results with the finding `tornado`. For each KPI and lever it has the paired change
        `at_min` and `at_max`, the `swing` between them, and whether that is `clear` of noise.
    """
    chosen = choose_levers(model, levers)
    ends = {
        name: {"min": lever.low, "max": lever.snap(lever.high)} for name, lever in chosen.items()
    }
    variants = [
        Variant.edited(f"{name} at {end}", chosen[name].at(value))
        for name in chosen
        for end, value in ends[name].items()
    ]
    with Batch(model, {"kind": "tornado", "levers": describe(chosen)}, **options) as batch:
        results = batch.simulate([batch.baseline, *variants], replications)
        tables = []
        for kpi in twin.KPIS:
            usual, *moved = results.matrix(kpi).to_numpy().T
            rows = []
            for name, at_min, at_max in zip(chosen, moved[::2], moved[1::2], strict=True):
                swing = gaps(at_max, at_min)
                rows.append(
                    {"kpi": kpi, "lever": name, **ends[name]}
                    | estimates.mean(gaps(at_min, usual)).named("at_min")
                    | estimates.mean(gaps(at_max, usual)).named("at_max")
                    | estimates.mean(swing).named("swing")
                    | {"clear": is_clear(swing, len(chosen))}
                )
            tables.append(
                pd.DataFrame(rows).sort_values("swing", key=abs, ascending=False, kind="stable")
            )
        return batch.finish(tornado=pd.concat(tables, ignore_index=True))


@recorded()
def sobol(
    model: twin.Model,
    points: int = 64,
    replications: int = 2,
    *,
    levers: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Results:
    """Splits the variance of each KPI's mean among the levers.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        points: Rounded up to a power of 2. It runs `points` × (levers + 2) variants.
        replications: How many of each variant; at least 2, to tell noise from effect.
        levers: The names of some levers in scenarios.yaml; by default all.
        options: Those of every study.

    Returns:
        Results with the finding `sobol`: each lever's share alone (`first_order`) and with its
        interactions (`total`). `noise` is the share of one replication's variance that no lever
        explains.
    """
    check_count("replications", replications, 2)
    chosen = choose_levers(model, levers)
    check_together(model, chosen)
    width = len(chosen)
    check_count("points", points, 8, MAX_VARIANTS // (2 * width + 4))
    sample = unit_sample("sobol", points, 2 * width, seed_of(options))
    one = sample[:, :width]
    other = sample[:, width:]
    mixed = [
        one,
        other,
        *(np.where(np.arange(width) == place, other, one) for place in range(width)),
    ]
    # A point's variants share their random numbers. No two points do, so they are independent.
    variants = [
        at_values(f"point {point + 1}.{place + 1}", chosen, values, first=point * replications)
        for point, shares in enumerate(np.stack(mixed, axis=1))
        for place, values in enumerate(to_values(chosen, shares))
    ]
    study = {
        "kind": "sobol",
        "points": len(sample),
        "replications": int(replications),
        "levers": describe(chosen),
    }
    with Batch(model, study, **options) as batch:
        results = batch.simulate(variants, replications)
        tables = []
        for kpi in twin.KPIS:
            indices = sobol_indices(
                results.matrix(kpi).to_numpy().T.reshape(len(sample), width + 2, replications)
            )
            table = pd.DataFrame({"kpi": kpi, "lever": list(chosen)} | indices)
            tables.append(table.sort_values("total", ascending=False, kind="stable"))
        return batch.finish(sobol=pd.concat(tables, ignore_index=True))


def sobol_indices(values: Array) -> dict[str, Array]:
    """Jansen's estimators, which are blank unless the levers have an effect beyond noise.

    `values` is by point, variant (A, B, then A with each lever from B) and replication.
    """
    values = estimates.complete(values)
    lever_count = values.shape[1] - 2
    blank = np.full(lever_count, np.nan)
    found = dict.fromkeys(_INDEX_COLUMNS, blank)
    if len(values) < 2 or estimates.is_constant(values):
        return found

    at_a = values[:, :1]
    at_b = values[:, 1:2]
    mixed = values[:, 2:]
    variance = _half_square(at_a - at_b)
    if estimates.mean(variance[:, 0]).low > 0:
        # Each term is a difference within a replication, so the noise they share drops out.
        of_other_levers = _half_square(mixed - at_b)
        found |= _index("first_order", variance - of_other_levers, variance)
        found |= _index("total", _half_square(mixed - at_a), variance)
    noise = values.var(axis=2, ddof=1).mean()
    explained = max(variance.mean(), 0)
    found["noise"] = np.full(lever_count, noise / (noise + explained))
    return found


def _half_square(differences: Array) -> Array:
    return estimates.across(differences, differences) / 2


def _index(name: str, part: Array, variance: Array) -> dict[str, Array]:
    """The ratio of two means over the points, with its interval by the delta method."""
    count = len(part)
    index = part.mean(axis=0) / variance.mean()
    spread = (part - index * variance).std(axis=0, ddof=1)
    margin = estimates.critical(count) * spread / count**0.5 / variance.mean()
    return {
        name: index.clip(0, 1),
        f"{name}_low": (index - margin).clip(0, 1),
        f"{name}_high": (index + margin).clip(0, 1),
    }
