"""From an export's entries to a history of demand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting.demand import FEWEST_PERIODS, DemandHistory, runs_of_zeros
from twin.fitting.layouts import ROLES, Entries, Note, read_entries
from twin.fitting.periods import Periods, find_periods, lone_gap, strays
from twin.fitting.returns import net_units
from twin.fitting.roles import TITLES, listed
from twin.fitting.samples import without_dust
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
USUAL_TITLES = tuple(title for titles in TITLES.values() for title in titles)


def _table(periods: Periods, series: Array, units: Array, count: int) -> Array:
    shape = len(periods.starts), count
    cells = np.add.outer(np.arange(periods.spans), periods.place).ravel() * count + np.tile(
        series, periods.spans
    )
    units = np.tile(units / periods.spans, periods.spans)
    table, is_missing, is_given = (
        np.bincount(cells, each, shape[0] * shape[1]).reshape(shape)
        for each in (np.nan_to_num(units), np.isnan(units), ~np.isnan(units))
    )
    table = without_dust(table)
    table[(is_missing > 0) & (is_given == 0)] = np.nan
    # A weekday that never has a record is a closed one.
    for weekday in range(7) if periods.length == 1 else ():
        table[
            weekday::7, np.isnan(table[weekday::7]).all(axis=0) & ~np.isnan(table).all(axis=0)
        ] = 0
    return table


def _series(keys: Mapping[str, Array], rows: int) -> Array:
    """Numbered in the order of their names."""
    frame = pd.DataFrame(dict(keys), range(rows), dtype="str")
    return (
        np.asarray(frame.groupby(list(keys)).ngroup().to_numpy()) if keys else np.zeros(rows, int)
    )


def tabulate(records: Records, entries: Entries, sign: str | None = None) -> DemandHistory:
    """The history in the `entries` of those `records`. `sign` is that of demand, if the user has said."""
    sieve = entries.sieve
    if sieve.kept.any():
        sieve.refuse_most()
    series = _series(entries.keys, len(entries.days))
    units = net_units(entries, series, sign)
    if not (units[sieve.kept] > 0).any():
        cause = describe_left_out(sieve.left_out) or "all is 0 or blank"
        raise records.fault(None, f"no demand could be read: {cause}", "Check the columns")
    sieve.drop(strays(entries.days, sieve.kept), "the date is far from all the others")
    periods = find_periods(np.floor(entries.days[sieve.kept]))
    known, firsts, own = np.unique(series[sieve.kept], return_index=True, return_inverse=True)
    names = pd.DataFrame(
        {name: key[sieve.kept][firsts] for name, key in entries.keys.items()},
        range(len(firsts)),
        dtype="str",
    )
    if len(periods.starts) < FEWEST_PERIODS or len(periods.starts) * len(names) > MOST_CELLS:
        problem = f"it has {len(periods.starts):,} periods of {len(names):,} series"
        raise records.fault(
            None, problem, f"Give {FEWEST_PERIODS} periods or more, and up to {MOST_CELLS:,} in all"
        )
    table = _table(periods, own, units[sieve.kept], len(names))
    # What couldn't be read was no 0.
    is_within = (entries.days >= periods.starts[0]) & (
        entries.days < periods.starts[-1] + periods.length
    )
    is_unread = np.isnan(units) & ~sieve.kept & is_within & np.isin(series, known)
    cells = (
        periods.starts.searchsorted(entries.days[is_unread], "right") - 1,
        known.searchsorted(series[is_unread]),
    )
    table[cells] = np.where(table[cells] == 0, np.nan, table[cells])
    notes = [*entries.notes, *_rhythm_notes(periods, table)]
    whole = DemandHistory(
        periods.length,
        periods.starts,
        names,
        table,
        sieve.left_out,
        (),
        entries.titles,
        periods.spans,
    )
    notes += _life_notes(whole)
    is_known = ~np.isnan(table).all(axis=0)
    return replace(
        whole,
        names=names[is_known].reset_index(drop=True),
        units=table[:, is_known],
        notes=tuple(notes),
    )


def _rhythm_notes(periods: Periods, table: Array) -> list[Note]:
    """A lone gap in the `table` becomes unrecorded."""
    if periods.spans > 1:
        return [
            (f"each row is the total of {periods.spans} months", "It is spread evenly over them")
        ]
    if not (gap := lone_gap(periods.place, periods.length)):
        return []
    table[gap] = np.nan
    first, last = np.datetime_as_string(as_dates(periods.starts[gap][[0, -1]]), "D")
    remedy = "That time isn't counted; add a row of 0 in it if it should be"
    return [(f"there is no row from {first} to {last}", remedy)]


def _life_notes(history: DemandHistory) -> list[Note]:
    """The time before a launch becomes unrecorded."""
    unlaunched, has_ended = runs_of_zeros(history.units)
    history.units[unlaunched] = np.nan
    kinds = (
        (unlaunched.any(axis=0), "sales start late", "The time before isn't counted"),
        (history.is_discontinued, "sales have ended", "None are simulated"),
        (
            has_ended & ~history.is_discontinued,
            "sales have ended, or are out of season,",
            "They will go on, unless removed",
        ),
    )
    return [
        (f"{what} for {listed(history.labels[some])}", remedy)
        for some, what, remedy in kinds
        if some.any()
    ]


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
    """Reads orders or sales with a row for each, a column for each product, or a column for each date.

    Args:
        source: A file or DataFrame.
        date, product, customer, quantity: Their columns, unless those have usual titles.
        count: Each row is one unit.
        sign: Whether demand is the `positive` or the `negative` rows, where there are many of both.
        skip: Columns to pass over.
        until: Only what came before this date is read.
        how: The `sheet`, `day_first`, `decimal` and `columns` of `twin.Spelling`.
    """
    given = {"customer": customer, "product": product, "date": date, "quantity": quantity}
    for role, title in (how.pop("columns", None) or {}).items():
        if spelling.keyword(role) not in ROLES:
            raise InputError(f"Demand has no column {role!r}. {spelling.advise(role, ROLES)}")
        given[spelling.keyword(role)] = title
    if count and given["quantity"]:
        raise InputError("Either name the quantity or count the rows.")
    records = Records.read(source, [*given.values(), *USUAL_TITLES], **how)
    entries = read_entries(records, given, skip, count)
    if until is not None:
        entries.sieve.drop(
            entries.days >= as_days(read_date(until)), "the date is too late", is_meant=True
        )
    keys = {name: in_one_case(cells) for name, cells in entries.keys.items()}
    return tabulate(records, replace(entries, keys=keys), sign)
