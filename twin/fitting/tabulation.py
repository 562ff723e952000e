"""From an export's entries to a history of demand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting.demand import FEWEST_PERIODS, DemandHistory, ZeroRuns
from twin.fitting.entries import Entries
from twin.fitting.layouts import read_entries
from twin.fitting.periods import Periods, are_strays, find_periods, lone_gap
from twin.fitting.returns import net_units
from twin.fitting.roles import ROLES, TITLES
from twin.fitting.samples import snapped_to_whole
from twin.fitting.wording import Note, listed
from twin.options import reading_option
from twin.tables import (
    Array,
    Records,
    Spelling,
    TableSource,
    as_dates,
    as_days,
    describe_left_out,
    in_one_case,
    read_date,
)

MOST_CELLS = 100_000_000
"""Of periods times series."""
_USUAL_TITLES = tuple(title for titles in TITLES.values() for title in titles)


def read_demand(
    source: TableSource,
    *,
    date: str | None = None,
    product: str | None = None,
    customer: str | None = None,
    quantity: str | None = None,
    count: bool = False,
    sign: str | None = None,
    skip: Sequence[str] = (),
    until: object = None,
    **how: Unpack[Spelling],
) -> DemandHistory:
    """Reads past orders or sales, and adds them up by day, week or month.

    The table may have a row for each order, a column for each product, or a column for each date.
    Columns with usual titles are found by themselves. Totals, cancelled orders and returns are
    left out, and counted.

    Args:
        source: A file or DataFrame.
        date: The title of the column of dates.
        product: That of the products. Without such a column, all is one product.
        customer: That of the customers. Without such a column, all is one customer's.
        quantity: That of the units.
        count: Whether each row is one unit, so that there is no `quantity`.
        sign: Whether demand is the `positive` or the `negative` rows, where there are many of both.
        skip: The titles of columns to pass over.
        until: Only what came before this date is read.
        sheet: The sheet to read, in a workbook.
        day_first: Whether 01/02/2027 is in February, where no date in the file settles that.
        decimal: The decimal mark, `.` or `,`, where no number in the file settles that.
        columns: Another way to give the four titles, such as `{"quantity": "Shipped"}`.

    Returns:
        The history. See its `summary()` and `doubts()`, or give it to `twin.write_starter`.

    Raises:
        InputError: The table could be read in more than one way, most of it can't be used, or it
            has under 8 periods. The message says what would settle it.

    Example:
        twin.read_demand("sales.xlsx", quantity="Shipped", until="2027-01-01").summary()
    """
    given = {"customer": customer, "product": product, "date": date, "quantity": quantity}
    given |= _by_role(how.pop("columns", None) or {})
    if count and given["quantity"]:
        raise InputError("Either name the quantity or count the rows.")
    records = Records.read(source, [*given.values(), *_USUAL_TITLES], **how)
    entries = read_entries(records, given, skip, count)
    if until is not None:
        with reading_option("until"):
            is_late = entries.days >= as_days(read_date(until))
        entries.sieve.drop(is_late, "the date is too late", is_meant=True)
    keys = {role: in_one_case(names) for role, names in entries.keys.items()}
    return tabulate(records, replace(entries, keys=keys), sign)


def _by_role(columns: Mapping[str, str]) -> dict[str, str]:
    for role in columns:
        if spelling.keyword(role) not in ROLES:
            raise InputError(f"Demand has no column {role!r}. {spelling.advise(role, ROLES)}")
    return {spelling.keyword(role): title for role, title in columns.items()}


def tabulate(records: Records, entries: Entries, sign: str | None = None) -> DemandHistory:
    """Adds entries up by period and series.

    Args:
        records: The table that the entries came from.
        entries: Its rows or cells. Their sieve loses those that turn out to be no demand.
        sign: That of demand, if the user has said.

    Returns:
        The history.

    Raises:
        InputError: Too little can be used, or the history would be too short or too large.
    """
    sieve = entries.sieve
    if sieve.kept.any():
        sieve.refuse_most()
    series = _number_series(entries)
    entries = replace(entries, units=net_units(records, entries, series, sign))
    if not (entries.units[sieve.kept] > 0).any():
        cause = describe_left_out(sieve.left_out) or "all is 0 or blank"
        raise records.fault(None, f"no demand could be read: {cause}", "Check the columns")
    sieve.drop(are_strays(entries.days, sieve.kept), "the date is far from all the others")

    periods = find_periods(np.floor(entries.days[sieve.kept]))
    names = _names_of_columns(entries, series)
    column = _column_of_entries(entries, series)
    _check_size(records, len(periods.starts), len(names))
    table = _add_up(entries, periods, column, len(names))
    _blank_unreadable(table, entries, periods, column)
    notes = entries.notes + _settle_periods(table, periods)
    sold_out = _mark_sellouts(table, entries, periods, column)

    history = DemandHistory(
        period=periods.length,
        days=periods.starts,
        names=names,
        units=table,
        left_out=sieve.left_out,
        titles=entries.titles,
        spans=periods.spans,
        sold_out=sold_out,
    )
    notes += _settle_launches_and_ends(history)
    return _without_unrecorded_series(replace(history, notes=tuple(notes)))


def _number_series(entries: Entries) -> Array:
    """Each entry's series, numbered in the order of their names."""
    if not entries.keys:
        return np.zeros(len(entries.days), int)
    names = pd.DataFrame(dict(entries.keys), dtype="str")
    return np.asarray(names.groupby(list(names)).ngroup().to_numpy())


def _names_of_columns(entries: Entries, series: Array) -> pd.DataFrame:
    """A row for each series that has an entry kept, and so gets a column of the history."""
    kept = np.flatnonzero(entries.sieve.kept)
    _, firsts = np.unique(series[kept], return_index=True)
    examples = kept[firsts]
    keys = {role: names[examples] for role, names in entries.keys.items()}
    return pd.DataFrame(keys, range(len(examples)), dtype="str")


def _column_of_entries(entries: Entries, series: Array) -> Array:
    """Each entry's column of the history, or -1 if its series has none."""
    has_column = np.zeros(series.max() + 1, bool)
    has_column[series[entries.sieve.kept]] = True
    column = has_column.cumsum() - 1
    column[~has_column] = -1
    return np.asarray(column[series])


def _check_size(records: Records, periods: int, series: int) -> None:
    if periods < FEWEST_PERIODS or periods * series > MOST_CELLS:
        problem = f"it has {periods:,} periods of {series:,} series"
        remedy = f"Give {FEWEST_PERIODS} periods or more, and up to {MOST_CELLS:,} in all"
        raise records.fault(None, problem, remedy)


def _add_up(entries: Entries, periods: Periods, column: Array, width: int) -> Array:
    """The units of each period and series: 0 without an entry, and NaN with only blank ones."""
    kept = entries.sieve.kept
    # An entry is spread evenly over the periods that it spans.
    rows = np.add.outer(np.arange(periods.spans), periods.place)
    cells = (rows * width + column[kept]).ravel()
    units = np.tile(entries.units[kept] / periods.spans, periods.spans)

    size = len(periods.starts) * width
    table = snapped_to_whole(np.bincount(cells, np.nan_to_num(units), size))
    is_blank = np.isnan(units)
    has_number = np.zeros(size, bool)
    has_number[cells[~is_blank]] = True
    blank_cells = cells[is_blank]
    table[blank_cells[~has_number[blank_cells]]] = np.nan

    table = table.reshape(-1, width)
    if periods.length == 1:
        _zero_closed_weekdays(table)
    return table


def _zero_closed_weekdays(table: Array) -> None:
    """A weekday on which a series never has a record is a closed one."""
    has_records = ~np.isnan(table).all(axis=0)
    for weekday in range(7):
        days = table[weekday::7]
        is_closed = np.isnan(days).all(axis=0) & has_records
        days[:, is_closed] = 0


def _blank_unreadable(table: Array, entries: Entries, periods: Periods, column: Array) -> None:
    """A quantity that couldn't be read was no 0, so a period with nothing else is unrecorded."""
    is_unreadable = np.isnan(entries.units) & ~entries.sieve.kept
    has_cell = periods.cover(entries.days) & (column >= 0)
    matters = is_unreadable & has_cell

    rows = periods.containing(entries.days[matters])
    columns = column[matters]
    is_zero = table[rows, columns] == 0
    table[rows[is_zero], columns[is_zero]] = np.nan


def _mark_sellouts(table: Array, entries: Entries, periods: Periods, column: Array) -> Array | None:
    """Finds the periods that ran out of stock. One that sold nothing says nothing of demand."""
    kept = entries.sieve.kept
    if entries.sold_out is None or not entries.sold_out[kept].any():
        return None
    is_marked = entries.sold_out[kept]
    rows = np.add.outer(np.arange(periods.spans), periods.place[is_marked])
    sold_out = np.zeros(table.shape, bool)
    sold_out[rows, column[kept][is_marked]] = True
    table[sold_out & (table == 0)] = np.nan
    # A series whose first row had nothing to sell wasn't on sale before either.
    series = np.arange(table.shape[1])
    first = np.full(len(series), len(table) - 1)
    np.minimum.at(first, column[kept], periods.place)
    is_launch = sold_out[first, series] & np.isnan(table[first, series])
    table[is_launch & (np.arange(len(table))[:, None] < first)] = np.nan
    return sold_out


def _settle_periods(table: Array, periods: Periods) -> list[Note]:
    """Marks a lone gap as unrecorded. Returns a note on that, or on rows that span months."""
    if periods.spans > 1:
        problem = f"each row is the total of {periods.spans} months"
        return [(problem, "It is spread evenly over them")]
    gap = lone_gap(periods)
    if gap is None:
        return []
    table[gap] = np.nan
    dates = np.datetime_as_string(as_dates(periods.starts[gap]), "D")
    problem = f"there is no row from {dates[0]} to {dates[-1]}"
    return [(problem, "That time isn't counted; add a row of 0 in it if it should be")]


def _settle_launches_and_ends(history: DemandHistory) -> list[Note]:
    """Marks the time before a launch as unrecorded. Returns notes on what starts late or stops."""
    runs = ZeroRuns(history.units)
    before_launch = runs.before_launch()
    history.units[before_launch] = np.nan
    starts_late = before_launch.any(axis=0)
    may_be_resting = runs.has_stopped() & ~history.is_discontinued
    cases = (
        (starts_late, "sales start late", "The time before isn't counted"),
        (history.is_discontinued, "sales have ended", "None are simulated"),
        (
            may_be_resting,
            "sales have ended, or are out of season,",
            "Hardly any are simulated, unless the cell has seasons=no",
        ),
    )
    return [
        (f"{problem} for {listed(history.labels[series])}", outcome)
        for series, problem, outcome in cases
        if series.any()
    ]


def _without_unrecorded_series(history: DemandHistory) -> DemandHistory:
    has_records = ~np.isnan(history.units).all(axis=0)
    if history.sold_out is not None:
        # What was never in stock is still to be launched.
        has_records |= history.sold_out.any(axis=0)
        history = replace(history, sold_out=history.sold_out[:, has_records])
    names = history.names[has_records].reset_index(drop=True)
    return replace(history, names=names, units=history.units[:, has_records])
