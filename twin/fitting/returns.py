"""What a negative quantity means: a reversed order, a return, or demand in a stock's ledger."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from twin.faults import InputError
from twin.fitting.entries import Entries
from twin.fitting.wording import remedy_for
from twin.options import option
from twin.tables import Array, Records, Sieve

SIGNS = ("positive", "negative")
"""Which rows of a file may be said to be its demand."""
REVERSAL_DAYS = 92
"""How long after an order a row may still reverse it."""
_LEDGER_SHARE = 0.8
"""Of the rows. No file of sales has so many returns."""
_MOST_RETURNS = 0.25
"""Of the rows, or of the units."""
_FEW_LARGE = 20
"""A negative row that so many orders could absorb corrects none of them."""


def check_sign(sign: str | None) -> None:
    """Raises InputError unless the user's `sign` of demand is one, or None."""
    if sign not in (None, *SIGNS):
        raise InputError(f"The sign of demand is {sign!r}. Give positive or negative.")


def is_ledger(units: Array) -> bool:
    """Whether nearly all the `units` that aren't 0 are negative, as goods leaving a stock are."""
    negative = (units < 0).sum()
    positive = (units > 0).sum()
    return bool(negative and negative >= _LEDGER_SHARE * (negative + positive))


def net_units(records: Records, entries: Entries, series: Array, sign: str | None) -> Array:
    """The units of demand in each entry. The entries' sieve loses those that are no demand.

    Args:
        records: The table that the entries came from.
        entries: Its rows or cells.
        series: A number for each entry's names.
        sign: That of demand, if the user has said.

    Raises:
        InputError: There is too much of both signs to tell which is the demand.
    """
    check_sign(sign)
    sieve = entries.sieve
    demand_is_negative = sign == "negative" if sign else is_ledger(entries.units[sieve.kept])
    units = -entries.units if demand_is_negative else entries.units.copy()

    is_opposed = (units < 0) & sieve.kept
    filled_count = ((np.abs(units) > 0) & sieve.kept).sum()
    are_many = is_opposed.sum() > max(2, _MOST_RETURNS * filled_count)
    if entries.is_long and is_opposed.any() and not are_many:
        rows = _OrderRows(series, np.floor(entries.days), units, sieve)
        rows.drop_reversals()
        if not demand_is_negative:
            rows.net_corrections()
        is_opposed &= sieve.kept

    if demand_is_negative:
        if not sign:
            problem = "nearly all quantities are negative, as issues of stock are"
            entries.notes.append((problem, "Those are the demand"))
        sieve.drop(is_opposed, "the quantity is positive, as a receipt is", is_meant=True)
    else:
        if not sign:
            _check_are_returns(records, entries, units, are_many)
        sieve.drop(is_opposed, "the quantity is negative, as a return is", is_meant=True)
    return units


def _check_are_returns(records: Records, entries: Entries, units: Array, are_many: bool) -> None:
    kept = units[entries.sieve.kept]
    is_negative = kept < 0
    returned = -kept[is_negative].sum()
    sold = np.nansum(kept[~is_negative])
    if not are_many and returned <= _MOST_RETURNS * sold:
        return
    problem = (
        f"{is_negative.sum():,} rows, with {returned:,.6g} units, are negative: "
        "too much for returns"
    )
    either_sign = " or ".join(option("sign", sign) for sign in SIGNS)
    remedy = remedy_for(
        records,
        by_option=f"Keep only the demand, or say which rows it is, with {either_sign}",
        in_file="Keep only the rows that are demand",
    )
    raise records.fault(entries.titles.get("quantity"), problem, remedy)


class _StandingOrder(NamedTuple):
    """`kind` numbers its series and size."""

    row: int
    kind: int
    day: float


class _OrderRows:
    """Rows of orders, a few of which are negative. Its methods change the units and the sieve."""

    def __init__(self, series: Array, days: Array, units: Array, sieve: Sieve) -> None:
        self._series = series
        self._days = days
        self._units = units
        self._sieve = sieve

    def drop_reversals(self) -> None:
        """Drops each negative row that undoes an order of its size, and the latest such order."""
        rows = self._rows_of_sizes_reversed()
        cancels_out = np.zeros(len(self._units), bool)
        standing: list[_StandingOrder] = []
        for row, kind, day, is_negative in rows.itertuples(name=None):
            if not is_negative:
                standing.append(_StandingOrder(row, kind, day))
            elif standing:
                latest = standing[-1]
                if latest.kind == kind and day - latest.day <= REVERSAL_DAYS:
                    cancels_out[[row, latest.row]] = True
                    standing.pop()
        self._sieve.drop(cancels_out, "an order and its reversal cancel out", is_meant=True)

    def _rows_of_sizes_reversed(self) -> pd.DataFrame:
        """The rows whose series has a negative row of their size, by that `kind` and `day`."""
        sizes = np.abs(self._units)
        columns = {
            "series": self._series,
            "size": sizes,
            "day": self._days,
            "is_negative": self._units < 0,
        }
        rows = pd.DataFrame(columns)[self._sieve.kept & (sizes > 0)]
        kind = rows.groupby(["series", "size"]).ngroup()
        has_negative = kind.isin(kind[rows.is_negative])
        order = ["kind", "day", "is_negative"]
        return rows.assign(kind=kind).loc[has_negative, order].sort_values(order, kind="stable")

    def net_corrections(self) -> None:
        """Takes a negative row off an order, where only one recent order is large enough."""
        units = self._units
        is_negative = self._sieve.kept & (units < 0)
        negatives = np.flatnonzero(is_negative)
        orders = self._orders_by_series_and_size()
        order_series = self._series[orders]
        own_series = self._series[negatives]
        starts = order_series.searchsorted(own_series, "left")
        ends = order_series.searchsorted(own_series, "right")
        for row, start, end in zip(negatives.tolist(), starts, ends, strict=True):
            self._net_correction(row, orders[start:end][:_FEW_LARGE])
        is_netted = is_negative & (units == 0)
        self._sieve.drop(is_netted, "an earlier order is reduced", is_meant=True)

    def _orders_by_series_and_size(self) -> Array:
        """The positive rows, with each series' largest first."""
        orders = np.flatnonzero(self._sieve.kept & (self._units > 0))
        return orders[np.lexsort([-self._units[orders], self._series[orders]])]

    def _net_correction(self, row: int, largest_orders: Array) -> None:
        units = self._units
        large_enough = largest_orders[units[largest_orders] >= -units[row]]
        age = self._days[row] - self._days[large_enough]
        recent = large_enough[(age >= 0) & (age <= REVERSAL_DAYS)]
        if len(large_enough) < _FEW_LARGE and len(recent) == 1:
            units[recent] += units[row]
            units[row] = 0
