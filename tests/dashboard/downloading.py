"""Holds a view's Download against what the view shows."""

import base64
import re

import numpy as np
import pandas as pd

_FIGURE = re.compile(r"(?<![\w.-])-?(\d[\d,]*(?:\.(\d+))?)(M|bn)?(?![\w-])")
_DATE = re.compile(r"\b(\d{1,2} )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* \d{4}|\d\d:\d\d")
_SCALES = {"": 1, "M": 1e6, "bn": 1e9}
TELLS_TO_LEAVE = re.compile(
    r"(?<![\w-])--[a-z]|`twin |command line|\bterminal\b|\bPython\b|\b(copy|put|place) (it|them|the file|a file|\S+\.\w+) (in|into|to|beside) (the|this|your|a) (?!model\b)",
    re.IGNORECASE,
)


def _numbers(table):
    return table.select_dtypes(["number", "bool"]).astype(float)


def _candidates(row):
    """A row's numbers as a cell may spell them: as they are, in percent, or as half an interval."""
    margins = [
        (row[name] - row[low]) / 2 for name in row.index if (low := name.replace("high", "low")) != name and low in row
    ]
    sizes = np.abs([*row, *margins])
    return np.concatenate([sizes, 100 * sizes])


def _listing_faults(listing, table):
    if listing.total != len(table):
        yield f"it has {listing.total} rows, and its Download {len(table)}"
        return
    numbers = _numbers(table)
    for place, cells in enumerate(listing.rows):
        held = _candidates(numbers.iloc[place])
        texts = " ".join(map(str, table.iloc[place]))
        for cell in cells[listing.left :]:
            for digits, decimals, scale in _FIGURE.findall(_DATE.sub("", cell)):
                step = 10.0 ** -len(decimals) * _SCALES[scale]
                shown = float(digits.replace(",", "")) * _SCALES[scale]
                room = step * (1.01 if cell[0] in "<>" else 0.51)
                if not (np.abs(held - shown) <= room).any() and cell not in texts:
                    yield f"{digits} of {cell!r} isn't in row {place + 1} of its Download"


def _values(axis):
    if isinstance(axis, dict):
        axis = np.frombuffer(base64.b64decode(axis["bdata"]), axis["dtype"])
    values = pd.Series(list(np.ravel(axis)), dtype=object).dropna()
    is_number = values.map(lambda each: isinstance(each, int | float | np.number))
    return values.to_numpy(float) if len(values) and is_number.all() else None


def _are_among(values, held):
    held = np.abs(np.concatenate([[0], held, np.multiply(held, 100)]))
    return all(np.isclose(held, abs(value), rtol=1e-5).any() for value in values[np.isfinite(values)])


def _axes(trace, is_map):
    """On a map, or any picture without axes, a place is no figure, but a colour is."""
    axes = [getattr(trace, name, None) for name in ("x", "y", "z", "median")]
    if is_map:
        axes = [trace.marker.color]
    return [values for axis in axes if axis is not None and (values := _values(axis)) is not None]


def _blanks(figure):
    """The places on its axes where what has no figure is drawn."""
    for axis in (figure.layout.xaxis, figure.layout.yaxis):
        if axis.tickvals is not None and axis.ticktext is not None:
            yield from (place for place, text in zip(axis.tickvals, axis.ticktext, strict=True) if text == "Not seen")


def _figure_faults(figure, table):
    """Each trace has an axis of the table's figures, and no row is left over. Or else the traces
    are the percentiles of its columns, or bars that add up to one.
    """
    numbers = _numbers(table)
    is_map = figure.layout.xaxis.visible is False and figure.layout.yaxis.visible is False
    traces = [(trace, axes) for trace in figure.data if trace.hoverinfo != "skip" and (axes := _axes(trace, is_map))]
    percentiles = numbers.quantile(np.linspace(0, 1, 101)).to_numpy().ravel()
    is_spread = [trace.type == "box" or len(axes[0]) == 101 for trace, axes in traces]
    has_one_each = traces and all(is_spread) and len(traces) == numbers.shape[1] - ("replication" in numbers)
    if has_one_each and all(any(_are_among(values, percentiles) for values in axes) for _, axes in traces):
        return
    total = sum(np.nansum(axes[0]) for trace, axes in traces if trace.type == "bar")
    if total and np.isclose(numbers.sum(), total).any():
        return
    for trace, axes in traces:
        if not any(_are_among(values, [*numbers.to_numpy().ravel(), *_blanks(figure)]) for values in axes):
            yield f"its Download lacks the figures of the {trace.type} {trace.name or ''}"
    points = sum(max(map(len, axes)) for _, axes in traces)
    if len(table) > points and not is_map:
        yield f"it draws {points} points, and its Download has {len(table)} rows"


def faults_of(view):
    """How its data differs from its table, or from its figure where that shows more rows."""
    if not (view.listing or view.draw):
        return []
    if view.data is None:
        return [f"{view.title}: it has no Download"]
    table = view.data.reset_index(drop=not any(view.data.index.names)).rename(columns=str)
    is_drawn = not view.listing or (view.draw and len(table) > view.listing.total)
    faults = _figure_faults(view.figure, table) if is_drawn else _listing_faults(view.listing, table)
    return [f"{view.title}: {fault}" for fault in faults]
