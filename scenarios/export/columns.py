"""Brings any column to one of the types that a spreadsheet has: text, number, yes or no, date and
time.
"""

from collections.abc import Callable, Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Source = Callable[[], Iterable[pa.Table]]
"""Gives a table, some rows at a time."""

_PER_DAY = {"s": 86_400.0, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def from_frame(frame: pd.DataFrame) -> pa.Table:
    """An index with a name becomes a column."""
    frame = frame.reset_index(drop=not any(frame.index.names))
    return pa.table(
        [_from_series(column) for _, column in frame.items()], list(map(str, frame.columns))
    )


def _from_series(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        # Older versions of Arrow ask for zoned values in a way that pandas warns of.
        in_utc = pa.array(column.dt.tz_convert(None), from_pandas=True)
        return in_utc.cast(pa.timestamp(column.dt.unit, column.dt.tz))
    # Arrow would give moments of several zones, or of none, the zone of the first.
    has_zones = column.dtype == object and any(getattr(cell, "tzinfo", None) for cell in column)
    if not has_zones:
        try:
            values = pa.array(column, from_pandas=True)
            if not isinstance(values.type, pa.BaseExtensionType) and not pa.types.is_nested(
                values.type
            ):
                return values
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return pa.array(
        [None if blank else str(cell) for cell, blank in zip(column, column.isna(), strict=True)],
        "string",
    )


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A length of time becomes days.

    A time with a zone becomes text that shows its offset, which no cell can hold.
    """
    kind = column.type
    if pa.types.is_dictionary(kind):
        return plain(column.cast(kind.value_type))
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return column.cast(pa.string())
    if pa.types.is_duration(kind):
        return pc.divide(
            column.cast(pa.int64()).cast(pa.float64(), safe=False), _PER_DAY[kind.unit]
        )
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_timestamp(kind) and not kind.tz:
        has_times = pc.any(pc.not_equal(column, pc.floor_temporal(column, unit="day"))).as_py()
        return column.cast(pa.timestamp("s") if has_times else pa.date32(), safe=False)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind) or "binary" in str(kind):
        return pa.chunked_array(
            [[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string()
        )
    return column
