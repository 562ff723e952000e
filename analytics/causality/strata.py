"""The groups of rows that an effect is broken down by."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number, is_ordered

MOST_VALUES = 12
"""With more, numbers and dates are grouped by quartile."""
MOST_LABELS = 50


def strata(column: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """Each group's name, and the mask of its rows. Values that tie stay together."""
    if not is_ordered(column):
        column = column.astype("str")
    keys = column
    if is_ordered(column) and column.nunique() > MOST_VALUES:
        quarters = column.rank(pct=True) * 4
        keys = quarters.clip(upper=3.5) // 1
    commonest = keys.value_counts().index[:MOST_LABELS]
    for key in sorted(commonest):
        is_member = (keys == key).to_numpy(bool, na_value=False)
        yield _range_name(column[is_member]), is_member
    is_blank = column.isna()
    is_other = ~is_blank & ~keys.isin(commonest)
    if is_other.any():
        yield "all others", is_other.to_numpy()
    if is_blank.any():
        yield "blank", is_blank.to_numpy()


def _range_name(values: pd.Series) -> str:
    low = _spelt(values.min(), values)
    high = _spelt(values.max(), values)
    return low if low == high else f"{low} to {high}"


def _spelt(value: Any, column: pd.Series) -> str:
    if is_date(column):
        return f"{value:%Y-%m-%d}"
    if not is_number(column):
        return str(value)
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
