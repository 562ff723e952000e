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
            "No cell of the model uses a history. Write some as fit(...), empirical(...) or resample(...)."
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
    values = values[~np.isnan(values).any(axis=(1, 2))]
    count, blank = len(values), np.full(values.shape[1] - 1, np.nan)
    if count < 2 or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return dict.fromkeys(["share", "share_low", "share_high", "data_sd", "chance_sd"], blank)
    moves = values[:, 1:] - values[:, :1]
    moves -= moves.mean(axis=(0, 2), keepdims=True)
    terms, chance = estimates.across(moves, moves) * count / (count - 1), values[:, 0].var(ddof=1)
    data, margin = (
        terms.mean(axis=0),
        estimates.critical(count) * terms.std(axis=0, ddof=1) / count**0.5,
    )
    others = chance + (max(data[0], 0) - data.clip(0)).clip(0)
    ends = {
        "share": data.clip(0),
        "share_low": (data - margin).clip(0),
        "share_high": (data + margin).clip(0),
    }
    shares = {name: each / np.maximum(each + others, 1e-300) for name, each in ends.items()}
    return shares | {
        "data_sd": np.sqrt(ends["share"]),
        "chance_sd": np.full(len(data), np.sqrt(chance)),
    }


@recorded()
def input_uncertainty(
    model: twin.Model, samples: int = 40, replications: int = 4, **options: Unpack[Options]
) -> Results:
    """Refits the model's inputs to so many bootstrap `samples` of its histories, and simulates each.

    The finding is `uncertainty`: for each KPI, the `share` of a run's variance that is owed to all inputs, and to
    each; `data_sd`, by which the KPI's mean could differ with other data; and `chance_sd`, by which runs differ anyway.
    """
    check_count("samples", samples, 8, 5000)
    check_count("replications", replications, 2)
    parts, offset = _parts(model), abs(seed_of(options)) * 5000
    # The variants of a sample share their random numbers, so that a difference between them is the data's doing.
    variants = [
        Variant(
            f"sample {number + 1}.{place}",
            ({"bootstrap": offset + number, "inputs": inputs},) * bool(inputs),
            number * replications,
        )
        for number in range(samples)
        for place, inputs in enumerate([[], *parts.values()])
    ]
    study = {"kind": "uncertainty", "samples": int(samples), "replications": int(replications)}
    with Batch(model, study, **options) as batch:
        results, tables = batch.simulate(variants, replications), []
        for kpi in twin.KPIS:
            values = results.matrix(kpi).to_numpy().T.reshape(samples, len(parts) + 1, replications)
            table = pd.DataFrame(
                {"kpi": kpi, "input": list(parts), "mean": values[:, 0].mean()} | _shares(values)
            )
            tables += [table[:1], table[1:].sort_values("share", ascending=False, kind="stable")]
        return batch.finish(uncertainty=pd.concat(tables, ignore_index=True))
