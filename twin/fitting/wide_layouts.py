"""Reads demand that has a column for each product, or for each date.

Each cell is an entry, and they come a column at a time.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from twin.faults import AmbiguityError
from twin.fitting import roles
from twin.fitting.date_columns import filled_down
from twin.fitting.entries import Entries, read_units
from twin.fitting.wording import Note, listed, naming_remedy, or_count, or_skip, remedy_for
from twin.options import option
from twin.tables import TOTAL, Array, Records, Sieve, is_period, totals

_COPY_SUFFIX = re.compile(r"\.1$| \(\d+\)$")
"""What is added to a title that appears twice."""


def entries_by_product(
    records: Records, date: str, keys: Mapping[str, str], skip: Collection[str]
) -> Entries:
    """Reads a column for each product. `keys` has the customer's title, if there is one."""
    series = [date, *keys.values()]
    others = _without(records.titles, [*series, *skip])
    columns = _numeric_columns(records, others)
    _check_are_products(records, series, others, columns)

    names = {role: np.tile(records.names(title), len(columns)) for role, title in keys.items()}
    names["product"] = np.repeat(np.array(columns, object), len(records))
    (dates,) = records.dates(date)
    days = np.tile(dates.values, len(columns))

    rows = records.sieve().kept
    sieve = _sieve_of_cells(records, columns, rows)
    is_total = _are_totals(records, columns, rows)
    sieve.drop(np.repeat(is_total, len(records)), TOTAL, is_meant=True)

    entries = Entries(
        days=days,
        keys=names,
        units=_read_cells(records, columns, days, names, sieve),
        sieve=sieve,
        titles={"date": date, **keys, "products": listed(columns)},
    )
    entries = _with_blanks_settled(entries, len(columns), time_axis=1)
    entries.notes.extend(_product_notes(columns, ignored=_without(others, columns)))
    return entries


def has_total_of_products(records: Records, date: str) -> bool:
    """Whether a title such as `Total units` heads the sum of the other columns."""
    quantities = np.array(roles.usual_titles(records, "quantity"), object)
    if len(quantities) != 1 or roles.usual_titles(records, "product"):
        return False
    if not totals.are_labels(quantities)[0]:
        return False
    columns = _numeric_columns(records, _without(records.titles, [date]))
    return bool(_are_totals(records, columns, records.sieve().kept).any())


def _numeric_columns(records: Records, titles: Sequence[str]) -> list[str]:
    return [
        title
        for title in titles
        if not roles.is_calendar(title) and roles.is_numeric(records.texts(title))
    ]


def _check_are_products(
    records: Records, series: list[str], others: list[str], columns: list[str]
) -> None:
    """Refuses what may be a long table whose quantity has an unusual title."""
    texts = _without(others, columns)
    doubtful = [title for title in columns if roles.is_money(records, title)]
    doubtful += [title for title in texts if roles.could_name_products(records, title)]
    if columns and not doubtful and not roles.rows_repeat(records, series):
        return
    naming = f"Name one of {listed(others)} with {option('quantity')}" if others else "Add one"
    remedy = or_count(records, naming)
    if doubtful and len(columns) > 1:
        remedy += ". If each column is a product, " + remedy_for(
            records,
            by_option=f"pass over {listed(doubtful)} with {option('skip')}",
            in_file=f"remove {listed(doubtful)}",
        )
    raise records.fault(None, "no column is plainly the quantity", remedy)


def _are_totals(records: Records, columns: Sequence[str], rows: Array) -> Array:
    """Which of the `columns` add up others, in those `rows`."""
    titles = np.array(columns, object)
    is_label = totals.are_labels(titles)
    if not is_label.any():
        return is_label
    labels = np.where(is_label, titles, "")
    amounts = _amounts(records, columns)[:, rows]
    has_gap = np.zeros(len(columns), bool)
    try:
        return totals.Candidates(labels, titles, amounts, has_gap).totals()
    except AmbiguityError as error:
        raise records.fault(columns[-1], error.problem, or_skip(records, error.remedy)) from None


def _product_notes(columns: list[str], ignored: list[str]) -> list[Note]:
    notes = []
    if ignored:
        problem = f"these columns don't seem to be products: {listed(ignored)}"
        notes.append((problem, "They are ignored"))
    suffixed = filter(_COPY_SUFFIX.search, columns)
    copies = [title for title in suffixed if _COPY_SUFFIX.sub("", title) in columns]
    if copies:
        problem = f"{listed(copies)} may repeat an earlier column"
        notes.append((problem, "It counts as a product of its own"))
    return notes


def dated_titles(records: Records) -> dict[str, float]:
    """The titles that plainly are dates, each with its day from 1970."""
    rows = np.zeros(len(records.titles), int)
    header = pd.DataFrame({"title": records.titles}, rows, dtype=object)
    (dates,) = records.with_cells(header).dates("title", are_certain=False)
    days = zip(records.titles, dates.values, strict=True)
    return {title: day for title, day in days if not np.isnan(day)}


def entries_by_date(
    records: Records, dated: Mapping[str, float], keys: Mapping[str, str], skip: Collection[str]
) -> Entries:
    """Reads a column for each of the `dated` titles. `keys` are the titles that have a role."""
    columns = _without(list(dated), skip) or list(dated)
    keys, labels = _keys_and_labels(records, columns, keys, skip)
    _check_undated(records, columns, {*dated, *skip})
    names = _names_of_cells(records, keys, labels, len(columns))
    days = np.repeat([dated[title] for title in columns], len(records))
    rows = _rows_without_subtotals(records, columns)
    sieve = _sieve_of_cells(records, columns, rows)
    entries = Entries(
        days=days,
        keys=names,
        units=_read_cells(records, columns, days, names, sieve),
        sieve=sieve,
        titles={**keys, "dates": f"{columns[0]} to {columns[-1]}"},
    )
    entries = _with_blanks_settled(entries, len(columns), time_axis=0)
    used = [*dated, *labels, *keys.values(), *skip]
    entries.notes.extend(_date_notes(ignored=_without(records.titles, used)))
    return entries


def _keys_and_labels(
    records: Records, columns: list[str], keys: Mapping[str, str], skip: Collection[str]
) -> tuple[Mapping[str, str], list[str]]:
    """The keys, and the other titles before the dates. A lone one of those may be the product."""
    first = records.titles.index(columns[0])
    labels = _without(records.titles[:first], [*keys.values(), *skip])
    if "product" in keys:
        return keys, labels
    if len(labels) != 1:
        remedy = naming_remedy(records, "product")
        raise records.fault(None, "no column is plainly the product", remedy)
    return {**keys, "product": labels[0]}, []


def _date_notes(ignored: list[str]) -> list[Note]:
    if not ignored:
        return []
    return [(f"these columns aren't dates: {listed(ignored)}", "They are ignored")]


def _check_undated(records: Records, columns: list[str], known: Collection[str]) -> None:
    """Among the dates, any other title must be that of a longer period or a total."""
    first = records.titles.index(columns[0])
    last = records.titles.index(columns[-1])
    titles = _without(records.titles[first:last], known)
    others = np.array([title for title in titles if not is_period(title)], object)
    if not len(others):
        return
    unread = others[~totals.are_labels(others)]
    if len(unread):
        problem = "this title stands among dates, and can't be read as one"
        raise records.fault(unread[0], problem, or_skip(records, "Write it like 2027-03"))


def _names_of_cells(
    records: Records, keys: Mapping[str, str], labels: list[str], column_count: int
) -> dict[str, Array]:
    rows = _names_of_rows(records, keys, labels)
    return {role: np.tile(rows[role].to_numpy(object), column_count) for role in keys}


def _names_of_rows(records: Records, keys: Mapping[str, str], labels: list[str]) -> pd.DataFrame:
    """A column for each key. `labels` are the other columns before the dates."""
    columns = {role: records.names(title) for role, title in keys.items()}
    names = pd.DataFrame(columns, dtype=object)
    if "customer" in names:
        names["customer"] = filled_down(names["customer"])
    # A product's rows may be its regions, which add up, or its sales and forecast, which don't.
    if labels and names[records.sieve().kept].duplicated().mean() > 0.1:
        problem = f"a product has several rows, which differ in {listed(labels)}"
        remedy = remedy_for(
            records,
            by_option=(
                f"Keep one row each, name the customer with {option('customer')}, "
                f"or pass the column over with {option('skip')} to add them up"
            ),
            in_file="Keep one row each, call the column customer, or remove it to add them up",
        )
        raise records.fault(None, problem, remedy)
    return names


def _rows_without_subtotals(records: Records, columns: Sequence[str]) -> Array:
    """A pivot table may head each group of rows with their sum, and not say so."""
    rows = records.sieve().kept
    amounts = _amounts(records, columns).T
    is_subtotal = np.zeros(len(records), bool)
    is_subtotal[rows] = totals.group_heads(amounts[rows])
    return np.asarray(rows & ~is_subtotal)


def _without(titles: Sequence[str], unwanted: Collection[str]) -> list[str]:
    dropped = set(unwanted)
    return [title for title in titles if title not in dropped]


def _amounts(records: Records, columns: Sequence[str]) -> Array:
    """A row of numbers for each of the `columns`."""
    return records.numbers(*columns).values.reshape(len(columns), -1)


def _sieve_of_cells(records: Records, columns: Sequence[str], rows: Array) -> Sieve:
    """It keeps the cells of those `rows`. The others are totals."""
    sieve = Sieve(len(columns) * len(records), records.sheet.file, "cells")
    sieve.drop(~np.tile(rows, len(columns)), TOTAL, is_meant=True)
    return sieve


def _read_cells(
    records: Records, columns: Sequence[str], days: Array, names: Mapping[str, Array], sieve: Sieve
) -> Array:
    """Each cell's units. The `sieve` loses those that have no date or name."""
    sieve.drop(np.isnan(days), "the date is blank or unreadable")
    for role, cells in names.items():
        sieve.drop(cells == "", f"the {role} is blank")
    return read_units(records, columns, sieve)


def _with_blanks_settled(entries: Entries, column_count: int, time_axis: int) -> Entries:
    """A pivot table leaves its zeros blank, and other files what they don't know.

    So blanks are zeros if a file has no more written zeros than blanks amid its series.
    `time_axis` is 0 if time runs from column to column, and 1 if it runs down each.
    """
    kept = entries.sieve.kept.reshape(column_count, -1)
    is_blank = np.isnan(entries.units).reshape(kept.shape) & kept
    if not is_blank.any():
        return entries
    is_amid = is_blank & _is_amid(kept & ~is_blank, time_axis)
    problem = f"{is_blank.sum():,} cells are blank"
    if is_amid.sum() < (entries.units == 0).sum():
        return replace(entries, notes=[(problem, "They count as unrecorded")])
    units = np.nan_to_num(entries.units)
    return replace(entries, units=units, notes=[(problem, "They count as 0")])


def _is_amid(is_filled: Array, time_axis: int) -> Array:
    """Whether each cell's series has begun, and has a filled cell still to come."""
    so_far = is_filled.cumsum(axis=time_axis)
    in_all = so_far.max(axis=time_axis, keepdims=True)
    return np.asarray((so_far > 0) & (so_far < in_all))
