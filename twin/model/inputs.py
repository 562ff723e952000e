"""What a model made of its histories, as a table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from twin.network import Input

COLUMNS = ["input", "group", "values", "open", "pooled", "family", "distribution", "mean", "sd"]


def describe_inputs(inputs: Iterable[Input]) -> pd.DataFrame:
    """Before the factor and unit of the cell."""
    rows = []
    for each in inputs:
        tables = {
            id(fits): fits.table.to_dict("records")
            for fits in {id(f): f for f, _ in each.groups.values()}.values()
            if fits
        }
        for name, (fits, number) in each.groups.items():
            found = tables[id(fits)][number] if fits else _resampled(each, number)
            rows.append({"input": each.label, "group": name} | found)
    return pd.DataFrame(rows, columns=COLUMNS)


def _resampled(each: Input, series: int) -> dict[str, object]:
    assert each.resampler
    units, days = (
        each.resampler.history.units[:, series],
        each.resampler.block * each.resampler.history.period,
    )
    found = {
        "values": int((~np.isnan(units)).sum()),
        "mean": np.nanmean(units),
        "sd": np.nanstd(units),
    }
    return found | {
        "open": 0,
        "pooled": False,
        "family": "resampled",
        "distribution": f"blocks of {days:.0f} days",
    }
