"""What a model made of its histories, as a table."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from twin.network import Input

COLUMNS = ["input", "group", "values", "open", "pooled", "family", "distribution", "mean", "sd"]
_Row = dict[str, object]


def describe_inputs(inputs: Iterable[Input]) -> pd.DataFrame:
    """A row for each group of each of the `inputs`, before the factor and unit of its cell."""
    rows = [row for each in inputs for row in _rows(each)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(source: Input) -> Iterator[_Row]:
    # Many groups share one table of fits, which is slow to take rows from one at a time.
    rows_of_fits: dict[int, list[_Row]] = {}
    for name, (fits, number) in source.groups.items():
        if fits is None:
            row = _resampled(source, number)
        else:
            if id(fits) not in rows_of_fits:
                rows_of_fits[id(fits)] = fits.table.to_dict("records")
            row = rows_of_fits[id(fits)][number]
        yield {"input": source.label, "group": name, **row}


def _resampled(source: Input, series: int) -> _Row:
    assert source.resampler
    history = source.resampler.history
    units = history.units[:, series]
    block_days = source.resampler.block * history.period
    return {
        "values": int((~np.isnan(units)).sum()),
        "open": 0,
        "pooled": False,
        "family": "resampled",
        "distribution": f"blocks of {block_days:.0f} days",
        "mean": np.nanmean(units),
        "sd": np.nanstd(units),
    }
