"""Finds the columns of dates, names and quantities in an export. Where a title could mean something else, it asks."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from twin import spelling
from twin.tables import Array, Records, squeezed

TITLES = {
    "date": ("date", "ordered", "day", "week", "month", "period"),
    "product": ("product", "item", "sku", "part", "article", "material"),
    "customer": ("customer", "store", "client"),
    "supplier": ("supplier", "vendor"),
    "quantity": ("quantity", "qty", "units", "demand"),
}
_NAMING = "(?:code|id|no|nr|num|nbr|number|name|description|desc|key|ref)?"
_SOLD = (
    "(?:order|ordered|sales?|sold|ship|shipped|invoiced?|billed|delivered|requested|total|net|line|item|product"
    "|customer|actual|daily|weekly|monthly|number|no|of|in|base|unit|units|ea|pcs|cases|kg){0,3}"
)
PATTERNS = {
    "product": f"(?:{'|'.join(TITLES['product'])}){{1,2}}{_NAMING}|stockcode|matnr|(?:artikel|material)(?:nr|nummer)?",
    "customer": f"(?:{'|'.join(TITLES['customer'])}|cust){_NAMING}|kunde|kunden(?:nr|nummer)",
    "supplier": f"(?:{'|'.join(TITLES['supplier'])}){_NAMING}|lieferant",
    "quantity": f"{_SOLD}(?:{'|'.join(TITLES['quantity'])}|pieces|pcs){_SOLD}|menge",
}
"""Whole titles, in small letters and digits alone. `Units in stock` has the word, but not the role."""
_CALENDAR = re.compile(
    r"(year|quarter|month|week|weekday|day|hour|time)(no|nr|number|name|ofweek|ofday)?|id|index"
)
_MONEY = re.compile(
    r"(?:^|_)(price|cost|revenue|sales|amount|value|turnover|margin|profit|discount|tax|umsatz|preis|usd|eur|gbp)"
    r"(?:$|_|each)|unitprice|unitcost"
)
_PARTS = {
    "year": r"year|yr|jahr",
    "month": r"month(no|nr|number|name)?|monat",
    "day": r"day(ofmonth)?|tag",
    "week": r"(iso|calendar)?week(no|nr|number|ofyear)?|wk|cw|kw",
    "quarter": r"quarter|qtr",
}


def listed(names: Sequence[str] | Array) -> str:
    """The first few `names`."""
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(names[:5]) + more


def is_calendar(title: str) -> bool:
    """Whether a column of that `title` only repeats part of the date, or numbers the rows."""
    return bool(_CALENDAR.fullmatch(squeezed(title)))


def is_money(records: Records, title: str) -> bool:
    """Whether a column's `title`, or the signs in its first cells, say so."""
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold())
    return bool(_MONEY.search(words)) or has_currency(records, title)


def has_currency(records: Records, title: str) -> bool:
    """Whether the first cells of the column with that `title` have a currency's sign."""
    return any(sign in text for text in records.texts(title)[:50] for sign in spelling.CURRENCIES)


def usual_titles(records: Records, role: str) -> list[str]:
    """The titles that plainly have that `role`."""
    return [
        title
        for title in records.titles
        if role in PATTERNS and re.fullmatch(PATTERNS[role], squeezed(title))
    ]


def find_role(records: Records, role: str, others: Collection[str] = ()) -> str | None:
    """The column with that `role`, apart from the `others`. Several that agree, as a code and its name do, are one."""
    found = [title for title in usual_titles(records, role) if title not in others]
    if exact := [title for title in found if spelling.keyword(title) == role]:
        return exact[0]
    cells = records.sheet.cells[found]
    if len(found) > 1 and (
        role == "quantity" or len(cells.drop_duplicates()) > cells.nunique().min()
    ):
        raise records.fault(
            None, f"the {role} could be {' or '.join(found[:4])}", f"Name it with --{role}"
        )
    return next(iter(found), None)


def with_dates(records: Records) -> tuple[Records, str]:
    """The `records` with one column of dates, and its title.

    That is the one called date or order date; else the only one that holds dates; else a year and its month, week
    or quarter, joined.
    """
    if title := records.find("date", "order date", "orderdate", "ordered"):
        return records, title
    found = [
        title for title in records.titles[:30] if records.share_of_dates(title, slice(50)) > 0.8
    ]
    if len(found) > 1:
        raise records.fault(
            None, f"the date could be {' or '.join(found[:4])}", "Name it with --date"
        )
    if found:
        return records, found[0]
    if joined := _joined_parts(records):
        return joined
    if title := records.find(
        "year month", "yearmonth", "year week", "yearweek", "month", "week", "period"
    ):
        return records, title
    raise records.fault(
        None, "no column holds dates, and the titles aren't dates", "Name it with --date"
    )


def with_named_dates(records: Records, title: str) -> tuple[Records, str]:
    """As `with_dates`, where the user has given the `title`. A month or week without its year gets that."""
    is_part = any(re.fullmatch(pattern, squeezed(title)) for pattern in _PARTS.values())
    if is_part and not np.isfinite(records.dates(title)[0].values).any():
        return _joined_parts(records) or (records, title)
    return records, title


def _joined_parts(records: Records) -> tuple[Records, str] | None:
    titles = {
        part: title
        for part, pattern in _PARTS.items()
        for title in records.titles
        if re.fullmatch(pattern, squeezed(title))
    }
    parts = {part: pd.Series(records.texts(title), dtype="str") for part, title in titles.items()}
    if "year" not in parts or not parts.keys() & {"month", "week", "quarter"}:
        return None
    # A pivot table has each year only once.
    year = parts["year"].where(parts["year"] != "").ffill().fillna("")
    if {"month", "day"} <= parts.keys() and parts["day"].str.fullmatch(r"\d{0,2}").all():
        used = ["month", "day"]
        texts = year + "-" + parts["month"] + "-" + parts["day"]
    else:
        used = [next(part for part in ("week", "month", "quarter") if part in parts)]
        own = parts[used[0]]
        texts = year + " " + own.where(~own.str.isdigit(), used[0][0] + own)
    title = " and ".join(titles[part] for part in ("year", *used))
    rest = records.sheet.cells.drop(columns=list(titles.values()))
    rest.insert(0, title, texts.to_numpy(object))
    return records.with_cells(rest), title
