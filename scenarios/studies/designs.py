"""Runs the model at many values of its levers."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import MAX_VARIANTS, Options, check_count, seed_of
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array
from scenarios.workers import Variant
from twin import toolkit

DESIGNS = ("grid", "lhs", "sobol")
Levers = Mapping[str, twin.Lever]


def choose_levers(model: twin.Model, names: str | Sequence[str]) -> Levers:
    """The model's levers with those `names`, or all. Raises InputError if any has a fault."""
    chosen = [names] if isinstance(names, str) else list(names or model.levers)
    if not chosen:
        raise twin.InputError("The model has no levers. Add `levers` to scenarios.yaml.")
    model.check_levers(chosen)
    return {name: model.levers[name] for name in chosen}


def _opposed_ends(levers: Levers) -> list[list[float]]:
    """The points where one lever is at one end of its range, and the rest are at the other."""
    if len(levers) < 2:
        return []
    lows = [lever.low for lever in levers.values()]
    highs = [lever.snap(lever.high) for lever in levers.values()]
    one_high = np.eye(len(levers), dtype=bool)
    one_low = ~one_high
    choices = np.unique(np.vstack([one_high, one_low]), axis=0)
    return [np.where(is_high, highs, lows).tolist() for is_high in choices]


def check_together(model: twin.Model, levers: Levers) -> None:
    """Tries each lever against the others' ends.

    Ranges may clash, as a reorder point does with a top level.
    """
    for values in _opposed_ends(levers):
        try:
            model.after(at_values("levers", levers, values).steps)
        except twin.ModelError as error:
            where = ", ".join(
                f"{name} = {value:g}" for name, value in zip(levers, values, strict=True)
            )
            raise twin.InputError(
                f"At {where}, {error.faults[0].problem}. Narrow the levers' ranges."
            ) from error


def describe(levers: Levers) -> dict[str, Any]:
    """For a manifest."""
    return {
        name: {"low": each.at(each.low), "high": each.high, "step": each.step}
        for name, each in levers.items()
    }


def at_values(name: str, levers: Levers, values: Iterable[float], first: int = 0) -> Variant:
    """The variant that sets each lever to its value."""
    return Variant.edited(
        name,
        *(lever.at(value) for lever, value in zip(levers.values(), values, strict=True)),
        first=first,
    )


def unit_sample(design: str, count: int, width: int, seed: int) -> Array:
    """Points in the unit cube. A Sobol sequence is rounded up to a power of 2, to be balanced."""
    from scipy.stats import qmc

    random = np.random.default_rng(seed % 2**64)
    if design == "sobol":
        return np.asarray(qmc.Sobol(width, rng=random).random_base2(math.ceil(math.log2(count))))
    return np.asarray(qmc.LatinHypercube(width, rng=random).random(count))


def to_values(levers: Levers, shares: Array) -> list[tuple[float, ...]]:
    """Each step of a lever gets an equal part of the unit interval, its ends too."""

    def value(lever: twin.Lever, share: float) -> float:
        half = (lever.step or 0) / 2
        top = lever.snap(lever.high)
        return lever.snap(lever.low - half + share * (top - lever.low + 2 * half))

    return [tuple(map(value, levers.values(), row)) for row in shares.tolist()]


def _points(levers: Levers, design: str, count: int | None, seed: int) -> list[tuple[float, ...]]:
    if design != "grid":
        return to_values(levers, unit_sample(design, count or 32, len(levers), seed))
    axes = [
        dict.fromkeys(map(each.snap, np.linspace(each.low, each.high, count or 5).tolist()))
        for each in levers.values()
    ]
    check_count("The number of points", math.prod(map(len, axes)), most=MAX_VARIANTS)
    return list(itertools.product(*axes))


@recorded()
def sweep(
    model: twin.Model,
    design: str = "grid",
    points: int | None = None,
    replications: int = 20,
    *,
    levers: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Results:
    """Runs the model at many values of its levers, on the same random numbers.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        design: `grid`, `lhs` for a Latin hypercube, or `sobol`.
        points: For a grid, how many along each lever (5); otherwise how many in all (32).
        replications: How many at each point.
        levers: The names of some levers in scenarios.yaml; by default all.
        options: Those of every study.

    Returns:
        Results with the finding `points`: the levers' values, and each KPI's mean and interval.
    """
    design = {"latin_hypercube": "lhs"}.get(toolkit.keyword(design), toolkit.keyword(design))
    if design not in DESIGNS:
        raise twin.InputError(f"There is no design {design!r}. {toolkit.advise(design, DESIGNS)}")
    if points is not None:
        check_count("points", points, 2, MAX_VARIANTS)
    chosen = choose_levers(model, levers)
    check_together(model, chosen)
    values = list(dict.fromkeys(_points(chosen, design, points, seed_of(options))))
    variants = [at_values(f"point {number}", chosen, each) for number, each in enumerate(values, 1)]
    study = {
        "kind": "sweep",
        "design": design,
        "points": len(values),
        "levers": describe(chosen),
        "values": values,
    }
    with Batch(model, study, **options) as batch:
        results = batch.simulate(variants, replications)
        figures: dict[str, Array] = {}
        for kpi in twin.KPIS:
            means = np.array(
                [estimates.mean(column) for column in results.matrix(kpi).to_numpy().T]
            )
            figures |= dict(zip((kpi, f"{kpi}_low", f"{kpi}_high"), means.T, strict=True))
        names = [f"{name} (lever)" if name in (*figures, "scenario") else name for name in chosen]
        table = pd.concat(
            [
                pd.DataFrame({"scenario": results.scenarios}),
                pd.DataFrame(values, columns=names),
                pd.DataFrame(figures),
            ],
            axis=1,
        )
        return batch.finish(points=table)
