"""Learns a surrogate of the model over its levers, and measures it on simulations that it never
saw.
"""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import MAX_VARIANTS, Options, check_count, progress_of, seed_of
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.sampler import Sampler
from scenarios.studies import designs
from scenarios.surrogates.emulator import Emulator

SHARES = (0.6, 0.2, 0.2)
"""Of the points: those that fill the space, and those of each round that goes where the nets
disagree.
"""
RUNS_A_POINT = 2
CHECK_POINTS = 24
WARNED_OF = ("fill_rate", "total_cost", "profit")


def _learn(
    sampler: Sampler, levers: designs.Levers, points: int, seed: int
) -> tuple[Emulator, pd.DataFrame]:
    """No two points share random numbers, so their luck averages out."""
    random = np.random.default_rng(seed % 2**64)
    runs = list[pd.DataFrame]()
    found = list[tuple[float, ...]]()
    emulator: Emulator | None = None
    for count in (round(share * points) for share in SHARES):
        shares = designs.unit_sample(
            "lhs", count * (20 if emulator else 1), len(levers), int(random.integers(2**63))
        )
        values = np.array(designs.to_values(levers, shares))
        if emulator:
            doubt = emulator.response.disagreement(emulator.shares(values)) + 1e-12
            values = random.choice(values, count, replace=False, p=doubt / doubt.sum())
        variants = [
            designs.at_values(f"point {number}", levers, each, number * RUNS_A_POINT)
            for number, each in enumerate(values.tolist(), len(found))
        ]
        runs += sampler.kpis(variants, range(RUNS_A_POINT))
        found += values.tolist()
        kpis = pd.concat(runs, ignore_index=True)[list(twin.KPIS)]
        emulator = Emulator.learn(
            levers, inputs := np.repeat(found, RUNS_A_POINT, axis=0), kpis, seed
        )
    assert emulator
    return emulator, kpis.assign(
        **{f"lever {name}": column for name, column in zip(levers, inputs.T, strict=True)}
    )


def _checks(
    emulator: Emulator, runs: pd.DataFrame, values: np.ndarray, results: Results
) -> pd.DataFrame:
    """A row for each KPI and check point. The linear fit is to the same runs as the nets'."""
    means = emulator.means(values)
    quantiles = emulator.quantiles(values)
    tables = []
    terms, own = (
        np.insert(emulator.shares(each), 0, 1, axis=1)
        for each in (runs.iloc[:, len(twin.KPIS) :], values)
    )
    for place, kpi in enumerate(emulator.kpis):
        simulated = results.matrix(kpi).iloc[:, 1:]
        is_known = runs[kpi].notna()
        slack = 1e-9 * simulated.abs().max()
        is_inside = (simulated >= quantiles[:, place, 0] - slack) & (
            simulated <= quantiles[:, place, 2] + slack
        )
        figures = {
            "simulated": simulated.mean(),
            "noise": simulated.sem(),
            "predicted": means[:, place],
        }
        figures["linear"] = own @ np.linalg.lstsq(terms[is_known], runs[kpi][is_known])[0]
        tables.append(
            pd.DataFrame({"kpi": kpi, **figures, "inside": is_inside.sum() / simulated.count()})
        )
    return pd.concat(tables).reset_index()


def _accuracy(checks: pd.DataFrame) -> pd.DataFrame:
    """R² is blank where the levers move a KPI by no more than its noise."""
    squares = pd.DataFrame(
        {
            "error": (checks.predicted - checks.simulated) ** 2,
            "linear_error": (checks.linear - checks.simulated) ** 2,
            "noise": checks.noise**2,
        }
    )
    table = np.sqrt(squares.groupby(checks.kpi, sort=False).mean())

    by_kpi = checks.groupby("kpi", sort=False)
    variance = by_kpi.simulated.var(ddof=0)
    rounding = 1e-18 * by_kpi.simulated.mean() ** 2
    is_moved = variance > np.maximum(2 * table.noise**2, rounding)
    variance = variance.where(is_moved)
    table["r2"] = 1 - table.error**2 / variance
    table["linear_r2"] = 1 - table.linear_error**2 / variance
    table["coverage"] = by_kpi.inside.mean()
    return table.reset_index()


@recorded()
def surrogate(
    model: twin.Model,
    points: int | None = None,
    replications: int = 20,
    *,
    levers: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Results:
    """Learns each KPI's mean and percentiles over the levers' ranges, for instant what-ifs.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        points: How many to learn from, with two runs at each. By default 75 for each lever, but
            from 200 to 1,500.
        replications: How many at each of 24 other points, on which it is judged.
        levers: The names of some levers in scenarios.yaml; by default all.
        options: Those of every study.

    Returns:
        Results to give to `Surrogate`. The finding `accuracy` has each KPI's `error`, `r2` and
        `coverage` beside those of a linear fit, `checks` has the 24 points, and `runs` what it
        learnt from.
    """
    chosen = designs.choose_levers(model, levers)
    seed = seed_of(options)
    points = int(np.clip(75 * len(chosen), 200, 1500)) if points is None else points
    check_count("points", points, 20, MAX_VARIANTS)
    check_count("replications", replications, 2, 1_000_000)
    designs.check_together(model, chosen)
    if any(lever.snap(lever.high) == lever.low for lever in chosen.values()):
        raise twin.InputError(
            "A lever's range allows only one value. Widen it, or leave that lever out."
        )
    values = designs.to_values(
        chosen, designs.unit_sample("lhs", CHECK_POINTS, len(chosen), seed + 1)
    )
    variants = [
        designs.at_values(f"check {number}", chosen, each, number * 1_000_000)
        for number, each in enumerate(values, 1)
    ]
    study = {"kind": "surrogate", "points": int(points), "levers": designs.describe(chosen)}
    report = progress_of(options)
    ahead = points * RUNS_A_POINT
    with Batch(model, study, **options) as batch:
        results = batch.simulate([batch.baseline, *variants], replications, ahead)
        before = len(results.scenarios) * replications
        options["progress"] = lambda done, planned: report(before + done, before + planned)
        with Sampler(model, ahead, **options) as sampler:
            emulator, runs = _learn(sampler, chosen, points, seed)
        checks = _checks(emulator, runs, np.array(values), results)
        accuracy = _accuracy(checks)
        batch.warnings += [
            f"The surrogate explains only {max(row.r2, 0):.0%} of how {row.kpi} varies. "
            "Give it more points."
            for row in accuracy.itertuples()
            if row.kpi in WARNED_OF and row.r2 < 0.9 and row.error > 1.5 * row.noise
        ]
        return batch.finish(accuracy=accuracy, checks=checks, runs=runs, nets=emulator.as_table())
