"""Reads demand that has a row for each order, or for each period and series."""

from collections.abc import Collection, Mapping

import numpy as np

from twin.fitting import roles
from twin.fitting.entries import Entries, read_units
from twin.fitting.sellouts import is_stock_flag, read_sellouts
from twin.fitting.wording import Note, or_skip, remedy_for
from twin.options import option
from twin.tables import (
    Array,
    Records,
    Sieve,
    drop_cancelled,
    drop_marked,
    is_unit_of_measure,
    mixed_units,
)

_NO_SALE = (
    r"((sales|customer) )?return|credit (note|memo)|scrap(ped|ping)?|write.?off|retoure|gutschrift"
)
_COLUMNS_SEARCHED = 100


def long_entries(
    records: Records, date: str, quantity: str | None, keys: Mapping[str, str]
) -> Entries:
    """Makes an entry of each row. Cancelled rows, returns and the like don't count.

    Args:
        records: The table.
        date: The title of the dates.
        quantity: The title of the quantities. Without one, each row is one unit.
        keys: The titles of the `product` and the `customer`, if there are any.

    Returns:
        The entries.
    """
    sieve = records.sieve()
    names = {role: records.names(title) for role, title in keys.items()}
    drop_cancelled(records, sieve)
    drop_marked(records, sieve, _NO_SALE, "is no sale")
    (dates,) = records.dates(date)
    days = sieve.require(dates)
    units = read_units(records, [quantity], sieve) if quantity else np.ones(len(records))
    for role, title in keys.items():
        sieve.drop(names[role] == "", f"{records.title(title)} is blank")
    titles = {"date": date, **keys, "quantity": quantity or "one a row"}
    sold_out = read_sellouts(records, sieve, quantity and records.title(quantity))
    return Entries(days, names, units, sieve, titles, sold_out=sold_out)


def blank_notes(units: Array, sieve: Sieve) -> list[Note]:
    """A note on the rows that the `sieve` keeps but that have no `units`, if there are any."""
    count = (np.isnan(units) & sieve.kept).sum()
    if not count:
        return []
    problem = f"{count:,} of {len(units):,} rows have no quantity"
    return [(problem, "A period with no other row counts as unrecorded")]


def check_one_product(records: Records, used: Collection[str], series: list[str]) -> None:
    """Refuses to add up rows that are alike in `series`, if an unused column may be the product."""
    if not roles.rows_repeat(records, series):
        return
    unused = [title for title in records.titles[:_COLUMNS_SEARCHED] if title not in used]
    unused = [title for title in unused if not is_stock_flag(title)]
    found = [title for title in unused if roles.could_name_products(records, title)]
    if found:
        remedy = remedy_for(
            records,
            by_option=(
                f"Name it with {option('product')}, "
                f"or pass those over with {option('skip')} to add all up"
            ),
            in_file="Call that column product, or remove those to add all up",
        )
        raise records.fault(None, f"the product could be {' or '.join(found[:8])}", remedy)


def check_one_unit(records: Records, entries: Entries, skip: Collection[str]) -> None:
    """Refuses to add up a product's rows if they have different units of measure."""
    for title in records.titles:
        is_unused = title not in skip and title not in entries.titles.values()
        if is_unused and is_unit_of_measure(title):
            _check_units_of_measure(records, entries, title)


def _check_units_of_measure(records: Records, entries: Entries, title: str) -> None:
    units = np.where(entries.sieve.kept, records.texts(title), "")
    if problem := mixed_units(entries.keys.get("product", ""), units):
        remedy = or_skip(records, "Convert them to one unit", "the column")
        raise records.fault(title, problem, remedy)
