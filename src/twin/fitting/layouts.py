"""Finds the dates, names and quantities in a file of demand, long or wide. Where it would have to guess, it asks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import Array, Records, Sieve

Note = tuple[str, str]
"""What was noticed, and what follows."""
TITLES = {
    "date": ("date", "ordered", "day", "week", "month", "period"),
    "product": ("product", "item", "sku", "part", "article", "material"),
    "customer": ("customer", "store", "client"),
    "quantity": ("quantity", "qty", "units", "demand"),
}
_CALENDAR = re.compile(
    r"(year|quarter|month|week|weekday|day|hour)(_(no|nr|number|name|of_week))?|id|index|sum|.*total.*"
)


@dataclass(frozen=True)
class Entries:
    """One for each row or cell. NaN `units` mark a period as unrecorded. `titles` are the columns used."""

    days: Array
    keys: Mapping[str, Array]
    units: Array
    sieve: Sieve
    titles: Mapping[str, str]
    notes: list[Note] = field(default_factory=list)


def listed(names: Sequence[str] | Array) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold())


def find_role(records: Records, role: str, others: Sequence[str] = ()) -> str | None:
    """The column with a usual word in its title. Several that agree, as a code and its name do, count as one."""
    titles = [each for each in records.titles if each not in others and not _CALENDAR.fullmatch(spelling.keyword(each))]
    found = [title for title in titles if set(_words(title)) & set(TITLES[role])]
    if exact := [title for title in found if spelling.keyword(title) == role]:
        return exact[0]
    cells = records.sheet.cells[found]
    if len(found) > 1 and (role == "quantity" or len(cells.drop_duplicates()) > cells.nunique().min()):
        raise records.fault(None, f"the {role} could be {' or '.join(found[:4])}", f"Name it with --{role}")
    return next(iter(found), None)


def _units(records: Records, columns: Sequence[str], sieve: Sieve) -> Array:
    reading = records.numbers(*columns)
    is_dash = np.isin(reading.texts, ["-", "–"])
    return sieve.require(reading._replace(values=np.where(is_dash, 0, reading.values)), may_be_blank=True)


def long_entries(records: Records, date: str, quantity: str, keys: Mapping[str, str]) -> Entries:
    """A row for each order, or for each period and series."""
    sieve, names = records.sieve(), {name: records.texts(title) for name, title in keys.items()}
    days, units = sieve.require(records.dates(date)[0]), _units(records, [quantity], sieve)
    for name, cells in names.items():
        sieve.drop(cells == "", f"{records.title(keys[name])} is blank")
    return Entries(days, names, units, sieve, {"date": date, **keys, "quantity": quantity})


def _wide_entries(
    records: Records,
    columns: list[str],
    days: Array,
    keys: Mapping[str, Array],
    titles: Mapping[str, str],
    time_axis: int,
) -> Entries:
    """Cells come a column at a time. A pivot table leaves its zeros blank, and other files what they don't know."""
    sieve = Sieve(len(days))
    sieve.drop(~np.tile(records.sieve().kept, len(columns)), "the cell is in a row of totals")
    sieve.drop(np.isnan(days), "the date is blank or unreadable")
    sieve.drop(
        pd.Series(keys["product"], dtype="str").str.fullmatch(r"(?i)(grand |sub)?total|").to_numpy(), "it is a total"
    )
    units, notes = _units(records, columns, sieve), []
    is_blank = (np.isnan(units) & sieve.kept).reshape(len(columns), -1)
    seen = (~np.isnan(units) & sieve.kept).reshape(is_blank.shape).cumsum(axis=time_axis)
    between = is_blank & (seen > 0) & (seen < seen.max(axis=time_axis, keepdims=True))
    if is_blank.any():
        are_zeros = between.sum() >= (units == 0).sum()
        notes.append(
            (f"{is_blank.sum():,} cells are blank", "They count as 0" if are_zeros else "They count as unrecorded")
        )
        units = np.nan_to_num(units) if are_zeros else units
    return Entries(days, keys, units, sieve, titles, notes)


def _is_numeric(texts: Array) -> bool:
    filled = [text for text in texts[:: len(texts) // 200 + 1] if text not in ("", "-", "–")]
    return 2 * sum(bool(spelling.readings(text)) for text in filled) >= len(filled)


def _by_product(records: Records, date: str, keys: Mapping[str, str], skip: Sequence[str]) -> Entries:
    others = [title for title in records.titles if title not in (date, *keys.values(), *skip)]
    columns = [
        each for each in others if not _CALENDAR.fullmatch(spelling.keyword(each)) and _is_numeric(records.texts(each))
    ]
    repeats = records.sheet.cells.duplicated([date, *keys.values()]).mean() > 0.1
    if not columns or (repeats and len(others) > 1):
        raise records.fault(None, "no column is plainly the quantity", f"Name one of {listed(others)} with --quantity")
    names = {name: np.tile(records.texts(title), len(columns)) for name, title in keys.items()}
    names["product"] = np.repeat(np.array(columns, object), len(records))
    days, titles = (
        np.tile(records.dates(date)[0].values, len(columns)),
        {"date": date, **keys, "products": listed(columns)},
    )
    entries = _wide_entries(records, columns, days, names, titles, 1)
    if rest := [title for title in others if title not in columns]:
        entries.notes.append((f"these columns don't seem to be products: {listed(rest)}", "They are ignored"))
    if twice := [each for each in columns if (stem := re.sub(r"\.1$| \(\d+\)$", "", each)) != each and stem in columns]:
        entries.notes.append((f"{listed(twice)} may repeat an earlier column", "It counts as a product of its own"))
    return entries


def _by_date(records: Records, dates: Array, keys: Mapping[str, str]) -> Entries:
    columns = [title for title, day in zip(records.titles, dates, strict=True) if not np.isnan(day)]
    labels = [each for each in records.titles[: records.titles.index(columns[0])] if each not in keys.values()]
    if "product" not in keys and len(labels) != 1:
        raise records.fault(None, "no column is plainly the product", "Name it with --product")
    keys = {**keys, "product": keys.get("product") or labels[0]}
    names = {name: pd.Series(records.texts(title)) for name, title in keys.items()}
    if "customer" in names:
        names["customer"] = names["customer"].where(names["customer"] != "").ffill().fillna("")
    tiled = {name: np.tile(cells.to_numpy(object), len(columns)) for name, cells in names.items()}
    days, titles = np.repeat(dates[~np.isnan(dates)], len(records)), {**keys, "dates": f"{columns[0]} to {columns[-1]}"}
    return _wide_entries(records, columns, days, tiled, titles, 0)


def date_column(records: Records) -> str:
    """The one called date or order date; else the only one that holds dates."""
    if title := records.find("date", "order date", "ordered"):
        return title
    found = []
    for title in records.titles[:30]:
        sample = replace(records, sheet=replace(records.sheet, cells=records.sheet.cells[[title]][:50]), day_first=True)
        found += [title] * bool(np.isfinite(sample.dates(title, are_certain=False)[0].values).mean() > 0.8)
    if len(found) != 1:
        problem = (
            f"the date could be {' or '.join(found[:4])}"
            if found
            else "no column holds dates, and the titles aren't dates"
        )
        raise records.fault(None, problem, "Name it with --date")
    return found[0]


def read_entries(records: Records, given: Mapping[str, str | None], skip: Sequence[str] = ()) -> Entries:
    """`given` has the titles that the user has named."""
    found = {role: records.title(title) for role, title in given.items() if title}
    skip = list(map(records.title, skip))

    def with_roles(*roles: str) -> dict[str, str]:
        for role in roles:
            if role not in found and (title := find_role(records, role, [*found.values(), *skip])):
                found[role] = title
        return {role: found[role] for role in ("customer", "product") if role in found}

    dated_titles = records.transposed_titles().dates("title", are_certain=False)[0].values
    if not found.keys() & {"date", "quantity"} and np.isfinite(dated_titles).mean() >= 0.5:
        return _by_date(records, dated_titles, with_roles("customer", "product"))
    found["date"] = found.get("date") or date_column(records)
    with_roles("quantity")
    if (
        "quantity" not in found
        and (sales := records.find("sales"))
        and not re.search("[$€£¥]", "".join(records.texts(sales)[:50]))
    ):
        found["quantity"] = sales
    if "quantity" in found:
        return long_entries(records, found["date"], found["quantity"], with_roles("customer", "product"))
    if "product" in found or records.find(*TITLES["product"]):
        raise records.fault(None, "no column is plainly the quantity", "Name it with --quantity")
    customer = found.get("customer") or records.find(*TITLES["customer"])
    return _by_product(records, found["date"], {"customer": customer} if customer else {}, skip)
