"""Finds the columns of names and quantities in an export. Where it would have to guess, it asks."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from twin import spelling
from twin.fitting.wording import naming_remedy
from twin.tables import Array, Records, is_status, squeezed

ROLES = ("date", "product", "customer", "quantity")
"""The columns of demand. `read_demand` has an option that names each."""
TITLES = {
    "date": ("date", "ordered", "day", "week", "month", "period"),
    "product": ("product", "item", "sku", "part", "article", "material"),
    "customer": ("customer", "store", "client"),
    "supplier": ("supplier", "vendor"),
    "quantity": ("quantity", "qty", "units", "demand"),
}
"""The usual words for each role."""
DASHES = ("-", "–")
"""How accountants write 0."""

_WORDS = {role: "|".join(titles) for role, titles in TITLES.items()}
_NAMING = "(?:code|id|no|nr|num|nbr|number|name|description|desc|key|ref)?"
_SOLD = (
    "(?:order|ordered|sales?|sold|ship|shipped|invoiced?|billed|delivered|requested|total|net"
    "|line|item|product|customer|actual|daily|weekly|monthly|number|no|of|in|base|unit|units"
    "|ea|pcs|cases|kg){0,3}"
)
_PATTERNS = {
    "product": (
        f"(?:{_WORDS['product']}){{1,2}}{_NAMING}"
        "|stockcode|matnr|(?:artikel|material)(?:nr|nummer)?"
    ),
    "customer": f"(?:{_WORDS['customer']}|cust){_NAMING}|kunde|kunden(?:nr|nummer)|kunnr"
    f"|soldto(?:party)?{_NAMING}",
    "supplier": f"(?:{_WORDS['supplier']}){_NAMING}|lieferant",
    "quantity": f"{_SOLD}(?:{_WORDS['quantity']}|pieces|pcs){_SOLD}|menge",
}
"""Whole titles, in small letters and digits alone. `Units in stock` has the word, not the role."""
_CALENDAR = re.compile(
    r"(year|quarter|month|week|weekday|day|hour|time)(no|nr|number|name|ofweek|ofday)?|id|index"
)
_MONEY = re.compile(
    r"(?:^|_)(price|cost|revenue|sales|amount|value|turnover|margin|profit|discount|tax"
    r"|umsatz|preis|usd|eur|gbp)(?:$|_|each)|unitprice|unitcost"
)
_FIRST_ROWS = slice(50)
_SAMPLED_CELLS = 200


def usual_titles(records: Records, role: str) -> list[str]:
    """The titles of the `records` that plainly have a `role`, such as `Item no.` for product."""
    if role not in _PATTERNS:
        return []
    return [title for title in records.titles if re.fullmatch(_PATTERNS[role], squeezed(title))]


def find_role(records: Records, role: str, others: Collection[str] = ()) -> str | None:
    """Finds the column that has a role. Several that agree, as a code and its name do, are one.

    Args:
        records: The table.
        role: Such as `product` or `quantity`.
        others: Titles that are spoken for.

    Returns:
        Its title, or None.

    Raises:
        ModelError: It could be one of several.
    """
    found = [title for title in usual_titles(records, role) if title not in others]
    for title in found:
        if spelling.keyword(title) == role:
            return title
    if len(found) > 1 and (role == "quantity" or not _agree(records, found)):
        problem = f"the {role} could be {' or '.join(found[:4])}"
        remedy = naming_remedy(records, role) if role in ROLES else f"Call that column {role}"
        raise records.fault(None, problem, remedy)
    return found[0] if found else None


def _agree(records: Records, titles: list[str]) -> bool:
    """Whether those columns all tell the rows apart alike."""
    cells = records.sheet.cells[titles]
    return bool(len(cells.drop_duplicates()) <= cells.nunique().min())


def is_calendar(title: str) -> bool:
    """Whether a column of that `title` only repeats part of the date, or numbers the rows."""
    return bool(_CALENDAR.fullmatch(squeezed(title)))


def is_money(records: Records, title: str) -> bool:
    """Whether a column's `title`, or the signs in its first cells, say so."""
    words = "_".join(spelling.words(title))
    return bool(_MONEY.search(words)) or has_currency(records, title)


def has_currency(records: Records, title: str) -> bool:
    """Whether a column's first cells have a currency's sign."""
    texts = records.texts(title)[_FIRST_ROWS]
    return any(sign in text for text in texts for sign in spelling.CURRENCIES)


def holds_dates(records: Records, title: str) -> bool:
    """Whether most of a column's first cells plainly are dates."""
    return records.share_of_dates(title, _FIRST_ROWS) > 0.8


def is_numeric(texts: Array) -> bool:
    """Whether at least half of the filled cells, in a sample of the `texts`, are numbers."""
    stride = len(texts) // _SAMPLED_CELLS + 1
    filled = [text for text in texts[::stride] if text and text not in DASHES]
    numbers = [text for text in filled if spelling.readings(text)]
    return 2 * len(numbers) >= len(filled)


def could_name_products(records: Records, title: str) -> bool:
    """Whether nearly every row has one of a few names in that column."""
    texts = records.texts(title)
    distinct = pd.Series(pd.unique(texts), dtype="str")
    name_count = (distinct != "").sum()
    has_few_names = 2 <= name_count <= len(texts) / 2
    if not has_few_names or (texts == "").mean() > 0.1:
        return False
    if distinct.str.contains(r"\d:\d\d").any() or holds_dates(records, title):
        return False
    has_decimals = distinct.str.contains("[.,]").any()
    is_amount = is_numeric(texts) and (has_decimals or is_money(records, title))
    return not (is_amount or is_calendar(title) or is_status(title))


def rows_repeat(records: Records, titles: Sequence[str]) -> bool:
    """Whether more than a few rows are the same as an earlier one in those columns."""
    is_repeat = records.sheet.cells.duplicated(list(titles))
    return bool(is_repeat.mean() > 0.1)
