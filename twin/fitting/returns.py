"""What a negative quantity means: a reversed order, a return, or demand itself in a ledger of stock movements."""

import numpy as np
import pandas as pd

from twin.faults import Fault, InputError, ModelError
from twin.fitting.layouts import Entries
from twin.tables import Array

SIGNS = ("positive", "negative")
REVERSAL_DAYS = 92
"""How long after an order a row may still reverse it."""
_LEDGER_SHARE = 0.8
"""Of the rows. No file of sales has so many returns."""
_MOST_RETURNS = 0.25
"""Of the rows, or of the units."""
_FEW_LARGE = 20


def is_ledger(units: Array) -> bool:
    """Whether nearly all of the `units` that aren't 0 are negative, as goods that leave a stock are."""
    negative = (units < 0).sum()
    return bool(negative and negative >= _LEDGER_SHARE * (negative + (units > 0).sum()))


def net_units(entries: Entries, series: Array, sign: str | None) -> Array:
    """The units of demand in each of the `entries`. Its sieve loses the rows that are no demand.

    `series` numbers each entry's names. `sign` is that of demand, if the user has said.
    """
    if sign not in (None, *SIGNS):
        raise InputError(f"The sign of demand is {sign!r}. Give positive or negative.")
    sieve = entries.sieve
    is_negative = sign == "negative" if sign else is_ledger(entries.units[sieve.kept])
    units = -entries.units if is_negative else entries.units.copy()
    opposed = (units < 0) & sieve.kept
    are_many = opposed.sum() > max(2, _MOST_RETURNS * ((np.abs(units) > 0) & sieve.kept).sum())
    if entries.is_long and opposed.any() and not are_many:
        days = np.floor(entries.days)
        sieve.drop(
            _reversed(series, days, units, sieve.kept),
            "an order and its reversal cancel out",
            is_meant=True,
        )
        if not is_negative:
            _net_corrections(series, days, units, sieve.kept)
        sieve.drop(opposed & (units == 0), "an earlier order is reduced", is_meant=True)
    opposed = (units < 0) & sieve.kept
    if is_negative:
        if not sign:
            entries.notes.append(
                (
                    "nearly all quantities are negative, as issues of stock are",
                    "Those are the demand",
                )
            )
        sieve.drop(opposed, "the quantity is positive, as a receipt is", is_meant=True)
        return units
    if not sign and (
        are_many or -units[opposed].sum() > _MOST_RETURNS * np.nansum(units[sieve.kept & ~opposed])
    ):
        problem = f"{opposed.sum():,} rows, with {-units[opposed].sum():,.6g} units, are negative: too much for returns"
        remedy = (
            "Keep only the demand, or say which rows it is, with --sign positive or --sign negative"
        )
        raise ModelError([Fault(sieve.file, None, entries.titles.get("quantity"), problem, remedy)])
    sieve.drop(opposed, "the quantity is negative, as a return is", is_meant=True)
    return units


def _reversed(series: Array, days: Array, units: Array, kept: Array) -> Array:
    """Each negative row that undoes an order of its size, and the latest such order."""
    rows = pd.DataFrame({"series": series, "size": np.abs(units), "day": days, "undoes": units < 0})
    rows = rows[kept & (np.abs(units) > 0)]
    kind = rows.groupby(["series", "size"]).ngroup()
    rows = rows.assign(kind=kind)[kind.isin(kind[rows.undoes])].sort_values(
        ["kind", "day", "undoes"], kind="stable"
    )
    found = np.zeros(len(units), bool)
    standing: list[tuple[int, float, int]] = []
    for place, own, day, undoes in zip(rows.index, rows.kind, rows.day, rows.undoes, strict=True):
        if not undoes:
            standing.append((own, day, place))
        elif standing and standing[-1][0] == own and day - standing[-1][1] <= REVERSAL_DAYS:
            found[[place, standing.pop()[2]]] = True
    return found


def _net_corrections(series: Array, days: Array, units: Array, kept: Array) -> None:
    """Where only one recent order is large enough for a negative row, moves the row's `units` into that order."""
    orders = np.flatnonzero(kept & (units > 0))
    orders = orders[np.lexsort([-units[orders], series[orders]])]
    negatives = np.flatnonzero(kept & (units < 0))
    firsts, ends = (
        np.searchsorted(series[orders], series[negatives], side) for side in ("left", "right")
    )
    for place, first, end in zip(negatives.tolist(), firsts, ends, strict=True):
        largest = orders[first : min(end, first + _FEW_LARGE)]
        large = largest[units[largest] >= -units[place]]
        age = days[place] - days[large]
        recent = large[(age >= 0) & (age <= REVERSAL_DAYS)]
        if len(large) < _FEW_LARGE and len(recent) == 1:
            units[recent] += units[place]
            units[place] = 0
