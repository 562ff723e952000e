"""How much of a KPI's variance is owed to having only so much data."""

from typing import Unpack

import numpy as np
import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options, check_count, seed_of
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array
from scenarios.workers import Variant

ALL = "all inputs"
MOST_PARTS = 10


def _parts(model: twin.Model) -> dict[str, list[str]]:
    """What to resample at a time: everything; then each group, or if those are many, each input."""
    inputs = model.network.inputs
    if not inputs:
        raise twin.InputError(
            "No cell of the model uses a history. "
            "Write some as fit(...), empirical(...) or resample(...)."
        )
    names = [
        f"{each.label}: {group}" if len(each.groups) > 1 else each.label
        for each in inputs
        for group in each.groups
    ]
    labels = list(dict.fromkeys(each.label for each in inputs))
    names = list(dict.fromkeys(names)) if len(names) <= MOST_PARTS else labels
    return {ALL: labels} | {name: [name] for name in names if len(names) > 1}


def _shares(values: Array) -> dict[str, Array]:
    """`values` is by sample, variant (the model itself, then each part) and replication."""
    values = estimates.complete(values)
    count = len(values)
    part_count = values.shape[1] - 1
    if count < 2 or estimates.is_constant(values):
        columns = ["share", "share_low", "share_high", "data_sd", "chance_sd"]
        return dict.fromkeys(columns, np.full(part_count, np.nan))

    moves = values[:, 1:] - values[:, :1]
    moves -= moves.mean(axis=(0, 2), keepdims=True)
    by_sample = estimates.across(moves, moves) * count / (count - 1)
    data_variance = by_sample.mean(axis=0)
    margin = estimates.critical(count) * by_sample.std(axis=0, ddof=1) / count**0.5
    chance_variance = values[:, 0].var(ddof=1)

    own = data_variance.clip(0)
    # The first part is all the inputs together.
    of_other_inputs = (own[0] - own).clip(0)
    rest = chance_variance + of_other_inputs
    return {
        "share": _share(own, rest),
        "share_low": _share(data_variance - margin, rest),
        "share_high": _share(data_variance + margin, rest),
        "data_sd": np.sqrt(own),
        "chance_sd": np.full(part_count, np.sqrt(chance_variance)),
    }


def _share(variance: Array, rest: Array) -> Array:
    variance = variance.clip(0)
    return np.asarray(variance / np.maximum(variance + rest, 1e-300))


def _resampled(name: str, bootstrap: int, inputs: list[str], first: int) -> Variant:
    """With no inputs, the model as it is."""
    if not inputs:
        return Variant(name, first=first)
    return Variant(name, ({"bootstrap": bootstrap, "inputs": inputs},), first)


@recorded()
def input_uncertainty(
    model: twin.Model, samples: int = 40, replications: int = 4, **options: Unpack[Options]
) -> Results:
    """Refits the model's inputs to resamples of its histories, and simulates each.

    Args:
        model: One with cells such as `fit(...)`, `empirical(...)` or `resample(...)`.
        samples: How many bootstrap resamples; at least 8.
        replications: How many of each; at least 2.
        options: Those of every study.

    Returns:
        Results with the finding `uncertainty`. For each KPI it has the `share` of a run's variance
        that is owed to all inputs, and to each; `data_sd`, by which the mean could differ with
        other data; and `chance_sd`, by which runs differ anyway.
    """
    check_count("samples", samples, 8, 5000)
    check_count("replications", replications, 2)
    parts = _parts(model)
    offset = abs(seed_of(options)) * 5000
    # A sample's variants share their random numbers, so that only the data makes them differ.
    variants = [
        _resampled(f"sample {number + 1}.{place}", offset + number, inputs, number * replications)
        for number in range(samples)
        for place, inputs in enumerate([[], *parts.values()])
    ]
    study = {"kind": "uncertainty", "samples": int(samples), "replications": int(replications)}
    with Batch(model, study, **options) as batch:
        results = batch.simulate(variants, replications)
        tables = []
        for kpi in twin.KPIS:
            values = results.matrix(kpi).to_numpy().T.reshape(samples, len(parts) + 1, replications)
            table = pd.DataFrame(
                {"kpi": kpi, "input": list(parts), "mean": values[:, 0].mean()} | _shares(values)
            )
            tables += [table[:1], table[1:].sort_values("share", ascending=False, kind="stable")]
        return batch.finish(uncertainty=pd.concat(tables, ignore_index=True))
