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


@recorded()
def tornado(
    model: twin.Model,
    replications: int = REPLICATIONS,
    *,
    levers: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Results:
    """Moves each lever to each end of its range, with the rest of the model as it is.

    The finding is `tornado`: for each KPI and lever, the paired change at each end and the `swing` between them.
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
        results, tables = batch.simulate([batch.baseline, *variants], replications), []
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
    """Splits the variance of each KPI's mean among the levers, with `points` × (levers + 2) variants.

    The finding is `sobol`: each lever's share alone (`first_order`) and with its interactions (`total`). `noise` is the
    share of one replication's variance that no lever explains.
    """
    check_count("replications", replications, 2)
    chosen = choose_levers(model, levers)
    check_together(model, chosen)
    width = len(chosen)
    check_count("points", points, 8, MAX_VARIANTS // (2 * width + 4))
    sample = unit_sample("sobol", points, 2 * width, seed_of(options))
    one, other = sample[:, :width], sample[:, width:]
    mixed = [
        one,
        other,
        *(np.where(np.arange(width) == place, other, one) for place in range(width)),
    ]
    # The variants of a point share their random numbers, and no two points do, so that points are independent.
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
        results, tables = batch.simulate(variants, replications), []
        for kpi in twin.KPIS:
            indices = sobol_indices(
                results.matrix(kpi).to_numpy().T.reshape(len(sample), width + 2, replications)
            )
            table = pd.DataFrame({"kpi": kpi, "lever": list(chosen)} | indices)
            tables.append(table.sort_values("total", ascending=False, kind="stable"))
        return batch.finish(sobol=pd.concat(tables, ignore_index=True))


def sobol_indices(values: Array) -> dict[str, Array]:
    """Jansen's estimators. `values` is by point, variant (A, B, then A with each lever from B) and replication.

    The indices are blank unless the levers together have an effect beyond noise.
    """
    values = values[~np.isnan(values).any(axis=(1, 2))]
    count, blank = len(values), np.full(values.shape[1] - 2, np.nan)
    found = dict.fromkeys(
        [f"{name}{end}" for name in ("first_order", "total") for end in ("", "_low", "_high")],
        blank,
    )
    if count < 2 or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return found | {"noise": blank}
    one, other, mixed = values[:, :1], values[:, 1:2], values[:, 2:]
    variance = estimates.across(one - other, one - other) / 2
    noise = values.var(axis=2, ddof=1).mean()
    if estimates.mean(variance[:, 0]).low > 0:
        # Every term is a difference within one replication, so the noise that the variants share drops out.
        total, rest = (estimates.across(mixed - side, mixed - side) / 2 for side in (one, other))
        parts = {"first_order": variance - rest, "total": total}
        for name, part in parts.items():
            index = part.mean(axis=0) / variance.mean()
            margin = (
                estimates.critical(count)
                * (part - index * variance).std(axis=0, ddof=1)
                / count**0.5
                / variance.mean()
            )
            found |= {
                name: index.clip(0, 1),
                f"{name}_low": (index - margin).clip(0, 1),
                f"{name}_high": (index + margin).clip(0, 1),
            }
    return found | {"noise": np.full(len(blank), noise / (noise + max(variance.mean(), 0)))}
