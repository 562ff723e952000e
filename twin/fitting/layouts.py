"""Turns a file of demand, long or wide, into entries. Where it would have to guess, it asks."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import AmbiguityError
from twin.fitting import roles
from twin.fitting.roles import listed
from twin.tables import (
    TOTAL,
    Array,
    Records,
    Sieve,
    drop_cancelled,
    drop_marked,
    in_one_case,
    is_period,
    is_status,
    squeezed,
    totals,
)

Note = tuple[str, str]
"""What was noticed, and what follows."""
ROLES = ("date", "product", "customer", "quantity")
_DASHES = ("-", "–")
_NO_SALE = (
    r"((sales|customer) )?return|credit (note|memo)|scrap(ped|ping)?|write.?off|retoure|gutschrift"
)
_MEASURE = r"(base|sales|order)?(uom|unit|unitofmeasure|einheit)"


@dataclass(frozen=True)
class Entries:
    """One for each row or cell. NaN `units` mark a period as unrecorded. `titles` are the columns used."""

    days: Array
    keys: Mapping[str, Array]
    units: Array
    sieve: Sieve
    titles: Mapping[str, str]
    notes: list[Note] = field(default_factory=list)

    @property
    def is_long(self) -> bool:
        """Whether each is a row, which may be one order."""
        return "quantity" in self.titles


def _units(records: Records, columns: Sequence[str], sieve: Sieve) -> Array:
    reading = records.numbers(*columns)
    values = np.where(pd.Series(reading.texts, dtype=object).isin(_DASHES), 0, reading.values)
    sieve.weigh(values)
    return sieve.require(reading._replace(values=values), may_be_blank=True)


def long_entries(
    records: Records, date: str, quantity: str | None, keys: Mapping[str, str]
) -> Entries:
    """A row for each order, or for each period and series. Without a `quantity`, each row is one unit."""
    sieve = records.sieve()
    names = {name: records.names(title) for name, title in keys.items()}
    drop_cancelled(records, sieve)
    drop_marked(records, sieve, _NO_SALE, "is no sale")
    days = sieve.require(records.dates(date)[0])
    units = _units(records, [quantity], sieve) if quantity else np.ones(len(records))
    for name, cells in names.items():
        sieve.drop(cells == "", f"{records.title(keys[name])} is blank")
    return Entries(
        days, names, units, sieve, {"date": date, **keys, "quantity": quantity or "one a row"}
    )


def blank_notes(units: Array, sieve: Sieve) -> list[Note]:
    """On the rows that the `sieve` keeps, but that have no `units`."""
    if not (count := (np.isnan(units) & sieve.kept).sum()):
        return []
    return [
        (
            f"{count:,} of {len(units):,} rows have no quantity",
            "A period with no other row counts as unrecorded",
        )
    ]


def _total_columns(records: Records, columns: Sequence[str], rows: Array) -> Array:
    """Which of the `columns` add up others, in those `rows`."""
    titles = np.array(columns, object)
    if not (is_label := totals.are_labels(titles)).any():
        return is_label
    amounts = records.numbers(*columns).values.reshape(len(columns), -1)[:, rows]
    candidates = totals.Candidates(
        np.where(is_label, titles, ""), titles, amounts, np.zeros(len(columns), bool)
    )
    try:
        return candidates.totals()
    except AmbiguityError as error:
        raise records.fault(
            columns[-1], error.problem, f"{error.remedy}, or pass it over with --skip"
        ) from None


def _wide_entries(
    records: Records,
    columns: list[str],
    days: Array,
    keys: Mapping[str, Array],
    titles: Mapping[str, str],
) -> Entries:
    """Cells come a column at a time. A pivot table leaves its zeros blank, and other files what they don't know."""
    is_by_product = "products" in titles
    rows = records.sieve()
    if not is_by_product:
        amounts = records.numbers(*columns).values.reshape(len(columns), -1).T
        are_heads = np.zeros(len(records), bool)
        are_heads[rows.kept] = totals.group_heads(amounts[rows.kept])
        rows.drop(are_heads, TOTAL)
    sieve = Sieve(len(days), records.sheet.file, "cells")
    sieve.drop(~np.tile(rows.kept, len(columns)), TOTAL, is_meant=True)
    if is_by_product:
        sieve.drop(
            np.repeat(_total_columns(records, columns, rows.kept), len(records)),
            TOTAL,
            is_meant=True,
        )
    sieve.drop(np.isnan(days), "the date is blank or unreadable")
    for name, cells in keys.items():
        sieve.drop(cells == "", f"the {name} is blank")
    units = _units(records, columns, sieve)
    is_blank = (np.isnan(units) & sieve.kept).reshape(len(columns), -1)
    if not is_blank.any():
        return Entries(days, keys, units, sieve, titles)
    time_axis = 1 if is_by_product else 0
    seen = (~np.isnan(units) & sieve.kept).reshape(is_blank.shape).cumsum(axis=time_axis)
    between = is_blank & (seen > 0) & (seen < seen.max(axis=time_axis, keepdims=True))
    are_zeros = between.sum() >= (units == 0).sum()
    note = (
        f"{is_blank.sum():,} cells are blank",
        "They count as 0" if are_zeros else "They count as unrecorded",
    )
    return Entries(days, keys, np.nan_to_num(units) if are_zeros else units, sieve, titles, [note])


def _is_numeric(texts: Array) -> bool:
    filled = [text for text in texts[:: len(texts) // 200 + 1] if text not in ("", *_DASHES)]
    return 2 * sum(bool(spelling.readings(text)) for text in filled) >= len(filled)


def _could_name_products(records: Records, title: str) -> bool:
    """Whether nearly every row has one of a few names there."""
    texts = records.texts(title)
    distinct = pd.Series(pd.unique(texts), dtype="str")
    if not 2 <= (distinct != "").sum() <= len(texts) / 2 or (texts == "").mean() > 0.1:
        return False
    are_times = (
        distinct.str.contains(r"\d:\d\d").any() or records.share_of_dates(title, slice(50)) > 0.8
    )
    is_amount = _is_numeric(texts) and (
        roles.is_money(records, title) or distinct.str.contains("[.,]").any()
    )
    return not (are_times or is_amount or roles.is_calendar(title) or is_status(title))


def _dates_repeat(records: Records, titles: Sequence[str]) -> bool:
    return bool(records.sheet.cells.duplicated(list(titles)).mean() > 0.1)


def _by_product(
    records: Records, date: str, keys: Mapping[str, str], skip: Collection[str]
) -> Entries:
    others = [title for title in records.titles if title not in (date, *keys.values(), *skip)]
    columns = [
        each for each in others if not roles.is_calendar(each) and _is_numeric(records.texts(each))
    ]
    rest = [title for title in others if title not in columns]
    doubts = [title for title in columns if roles.is_money(records, title)]
    doubts += [title for title in rest if _could_name_products(records, title)]
    if doubts or not columns or _dates_repeat(records, [date, *keys.values()]):
        remedy = f"Name one of {listed(others)} with --quantity" if others else "Add one"
        remedy += ", or give --count if each row is one unit"
        if doubts and len(columns) > 1:
            remedy += f". If each column is a product, pass over {listed(doubts)} with --skip"
        raise records.fault(None, "no column is plainly the quantity", remedy)
    names = {name: np.tile(records.names(title), len(columns)) for name, title in keys.items()}
    names["product"] = np.repeat(np.array(columns, object), len(records))
    days = np.tile(records.dates(date)[0].values, len(columns))
    entries = _wide_entries(
        records, columns, days, names, {"date": date, **keys, "products": listed(columns)}
    )
    if rest:
        entries.notes.append(
            (f"these columns don't seem to be products: {listed(rest)}", "They are ignored")
        )
    if twice := [
        each
        for each in columns
        if (stem := re.sub(r"\.1$| \(\d+\)$", "", each)) != each and stem in columns
    ]:
        entries.notes.append(
            (f"{listed(twice)} may repeat an earlier column", "It counts as a product of its own")
        )
    return entries


def _by_date(
    records: Records, dates: Array, keys: Mapping[str, str], skip: Collection[str]
) -> Entries:
    dated = {
        title: day for title, day in zip(records.titles, dates, strict=True) if not np.isnan(day)
    }
    columns = [title for title in dated if title not in skip] or list(dated)
    labels = [
        each
        for each in records.titles[: records.titles.index(columns[0])]
        if each not in (*keys.values(), *skip)
    ]
    if "product" not in keys:
        if len(labels) != 1:
            raise records.fault(None, "no column is plainly the product", "Name it with --product")
        keys = {**keys, "product": labels.pop()}
    among_dates = records.titles[
        records.titles.index(columns[0]) : records.titles.index(columns[-1])
    ]
    undated = np.array(
        [
            each
            for each in among_dates
            if each not in dated and each not in skip and not is_period(each)
        ],
        object,
    )
    if len(undated) and len(unread := undated[~totals.are_labels(undated)]):
        remedy = "Write it like 2027-03, or pass it over with --skip"
        raise records.fault(
            unread[0], "this title stands among dates, and can't be read as one", remedy
        )
    names = {name: pd.Series(records.names(title), dtype=object) for name, title in keys.items()}
    if "customer" in names:
        names["customer"] = names["customer"].where(names["customer"] != "").ffill().fillna("")
    # Rows of one product may be its regions, which add up, or its sales and its forecast, which don't.
    if labels and pd.DataFrame(names)[records.sieve().kept].duplicated().mean() > 0.1:
        remedy = "Keep one row each, name the --customer, or pass the column over with --skip to add them up"
        raise records.fault(
            None, f"a product has several rows, which differ in {listed(labels)}", remedy
        )
    tiled = {name: np.tile(cells.to_numpy(object), len(columns)) for name, cells in names.items()}
    days = np.repeat([dated[title] for title in columns], len(records))
    entries = _wide_entries(
        records, columns, days, tiled, {**keys, "dates": f"{columns[0]} to {columns[-1]}"}
    )
    used = {*dated, *labels, *keys.values(), *skip}
    if rest := [each for each in records.titles if each not in used]:
        entries.notes.append((f"these columns aren't dates: {listed(rest)}", "They are ignored"))
    return entries


def _adds_up_products(records: Records, date: str) -> bool:
    """Whether a title such as `Total units` heads the sum of a wide file's other columns."""
    quantities = np.array(roles.usual_titles(records, "quantity"), object)
    if (
        len(quantities) != 1
        or roles.usual_titles(records, "product")
        or not totals.are_labels(quantities)[0]
    ):
        return False
    others = (each for each in records.titles if each != date and not roles.is_calendar(each))
    columns = [title for title in others if _is_numeric(records.texts(title))]
    return bool(_total_columns(records, columns, records.sieve().kept).any())


def _check_one_product(records: Records, used: Sequence[str], series: Sequence[str]) -> None:
    """Rows that share their `series` and date are added up, which is wrong if a column tells products apart."""
    if _dates_repeat(records, series):
        others = [title for title in records.titles[:100] if title not in used]
        if found := [title for title in others if _could_name_products(records, title)]:
            remedy = "Name it with --product, or pass those over with --skip to add all up"
            raise records.fault(None, f"the product could be {' or '.join(found[:8])}", remedy)


def _check_one_unit(records: Records, entries: Entries, skip: Collection[str]) -> None:
    for title in (
        each
        for each in records.titles
        if re.fullmatch(_MEASURE, squeezed(each)) and each not in skip
    ):
        rows = pd.DataFrame(
            {"product": entries.keys.get("product", ""), "unit": in_one_case(records.texts(title))}
        )
        pairs = rows[entries.sieve.kept & (rows.unit != "")].drop_duplicates()
        if (
            len(mixed := pairs[pairs["product"].duplicated(keep=False)])
            and title not in entries.titles.values()
        ):
            own = mixed[mixed["product"] == mixed["product"].iloc[0]]
            problem = f"{own['product'].iloc[0] or 'the product'} is counted in {' and '.join(own.unit[:3])}"
            raise records.fault(
                title, problem, "Convert them to one unit, or pass the column over with --skip"
            )


def read_entries(
    records: Records, given: Mapping[str, str | None], skip: Sequence[str] = (), count: bool = False
) -> Entries:
    """`given` has the titles that the user has named, and `skip` those to pass over. To `count`, each row is a unit."""
    found = {role: records.title(title) for role, title in given.items() if title}
    skip = list(map(records.title, skip))
    if not (records.sheet.has_header or "date" in found):
        remedy = (
            f"Add one, or name its columns {listed(records.titles)} with --date, "
            "--product, and --quantity or --count"
        )
        raise records.fault(None, "there is no header", remedy)

    def with_roles(*wanted: str) -> dict[str, str]:
        for role in wanted:
            if role not in found and (
                title := roles.find_role(records, role, [*found.values(), *skip])
            ):
                found[role] = title
        return {role: found[role] for role in ("customer", "product") if role in found}

    if not (count or found.keys() & {"date", "quantity"}):
        header = records.with_cells(
            pd.DataFrame({"title": records.titles}, [0] * len(records.titles), dtype=object)
        )
        dated_titles = header.dates("title", are_certain=False)[0].values
        if np.isfinite(dated_titles).mean() >= 0.5:
            return _by_date(records, dated_titles, with_roles("customer", "product"), skip)
    records, date = (
        roles.with_named_dates(records, found["date"])
        if "date" in found
        else roles.with_dates(records)
    )
    found["date"] = date
    if not (count or "quantity" in found or _adds_up_products(records, date)):
        with_roles("quantity")
        if "quantity" in found and roles.has_currency(records, found["quantity"]):
            raise records.fault(
                found["quantity"], "this is money", "Name the column of units with --quantity"
            )
    if count or "quantity" in found:
        keys = with_roles("customer", "product")
        if "product" not in keys:
            _check_one_product(records, [*found.values(), *skip], [date, *keys.values()])
        entries = long_entries(records, date, found.get("quantity"), keys)
        _check_one_unit(records, entries, skip)
        entries.notes.extend(blank_notes(entries.units, entries.sieve))
        return entries
    if "product" in with_roles("product"):
        remedy = "Name it with --quantity, or give --count if each row is one unit"
        raise records.fault(None, "no column is plainly the quantity", remedy)
    return _by_product(records, date, with_roles("customer"), skip)
