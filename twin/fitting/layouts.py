"""Works out which layout a file of demand has. Where it would have to guess, it asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from twin.fitting import long_layout, roles, wide_layouts
from twin.fitting.date_columns import with_dates, with_named_dates
from twin.fitting.entries import Entries
from twin.fitting.wording import listed, or_count, remedy_for
from twin.options import option
from twin.tables import Records

_KEYS = ("customer", "product")


@dataclass
class _ChosenColumns:
    """The `titles` that have a role so far, and those to `skip`."""

    titles: dict[str, str]
    skip: list[str]

    @property
    def used(self) -> list[str]:
        return [*self.titles.values(), *self.skip]

    def find(self, records: Records, role: str) -> str | None:
        """The title that has a `role`, which is spoken for from then on."""
        if role not in self.titles:
            title = roles.find_role(records, role, self.used)
            if title:
                self.titles[role] = title
        return self.titles.get(role)

    def find_keys(self, records: Records) -> dict[str, str]:
        """The titles of the customer and the product, where there are any."""
        found = {role: self.find(records, role) for role in _KEYS}
        return {role: title for role, title in found.items() if title}


def read_entries(
    records: Records, given: Mapping[str, str | None], skip: Sequence[str] = (), count: bool = False
) -> Entries:
    """Reads demand with a column for each date, a row for each order, or a column for each product.

    Args:
        records: The table.
        given: The titles that the user has named, by their roles.
        skip: Titles to pass over.
        count: Whether each row is one unit.

    Returns:
        An entry for each row or cell.

    Raises:
        ModelError: The layout, or the role of a column, isn't plain.
    """
    columns = _ChosenColumns(
        titles={role: records.title(title) for role, title in given.items() if title},
        skip=[records.title(title) for title in skip],
    )
    named_date = columns.titles.get("date")
    if not (records.sheet.has_header or named_date):
        raise records.fault(None, "there is no header", _header_remedy(records))
    is_said_to_be_long = count or "quantity" in columns.titles

    if not (is_said_to_be_long or named_date):
        dated = wide_layouts.dated_titles(records)
        if len(dated) >= len(records.titles) / 2:
            keys = columns.find_keys(records)
            return wide_layouts.entries_by_date(records, dated, keys, columns.skip)

    records, date = with_named_dates(records, named_date) if named_date else with_dates(records)
    columns.titles["date"] = date
    if is_said_to_be_long or _finds_quantity(records, columns):
        return _read_long(records, columns)

    if columns.find(records, "product"):
        remedy = or_count(records, f"Name it with {option('quantity')}")
        raise records.fault(None, "no column is plainly the quantity", remedy)
    return wide_layouts.entries_by_product(records, date, columns.find_keys(records), columns.skip)


def _header_remedy(records: Records) -> str:
    by_option = (
        f"Add one, or name its columns {listed(records.titles)} with {option('date')}, "
        f"{option('product')}, and {option('quantity')} or {option('count', True)}"
    )
    return remedy_for(records, by_option, in_file="Add one")


def _finds_quantity(records: Records, columns: _ChosenColumns) -> bool:
    if wide_layouts.has_total_of_products(records, columns.titles["date"]):
        return False
    title = columns.find(records, "quantity")
    if title and roles.has_currency(records, title):
        remedy = remedy_for(
            records,
            by_option=f"Name the column of units with {option('quantity')}",
            in_file="Give the units in its place",
        )
        raise records.fault(title, "this is money", remedy)
    return title is not None


def _read_long(records: Records, columns: _ChosenColumns) -> Entries:
    date = columns.titles["date"]
    keys = columns.find_keys(records)
    if "product" not in keys:
        long_layout.check_one_product(records, columns.used, [date, *keys.values()])
    entries = long_layout.long_entries(records, date, columns.titles.get("quantity"), keys)
    long_layout.check_one_unit(records, entries, columns.skip)
    entries.notes.extend(long_layout.blank_notes(entries.units, entries.sieve))
    return entries
