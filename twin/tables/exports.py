"""Other systems' exports of stock, orders and goods under way: their titles, and the rows that
don't count.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from twin import spelling
from twin.faults import Findings
from twin.schema import Table
from twin.tables.records import Records
from twin.tables.sheets import Sheet
from twin.tables.sieve import Sieve, describe_left_out
from twin.tables.statuses import drop_cancelled, drop_marked, is_status

_NAMING = "(?:code|id|no|nr|num|number)?"
_PLACE = f"(?:site|location|loc|warehouse|whse|plant|facility|depot|dc){_NAMING}"
_COUNT = "(?:quantity|qty|units)"
_USUAL = {
    "site": _PLACE,
    "destination": f"(?:to|shipto|receiving)?{_PLACE}|to|shipto",
    "product": f"(?:product|item|sku|part|article|material){_NAMING}|stockcode",
    "customer": f"(?:customer|client|cust){_NAMING}",
    "quantity": f"(?:open|outstanding|remaining)?{_COUNT}(?:open|outstanding|remaining)?",
    "date": "orderdate|ordered",
    "due": "duedate",
    "arrives": "eta|arrival|arrivaldate|expectedarrival"
    "|(?P<vague>(?:expected|promised|confirmed|planned)?(?:delivery|due)(?:date)?"
    "|(?:expected|promised?|confirmed)date|promised)",
    "expires": "(?:expiry|expiration|exp|bestbefore|bestby|useby)(?:date|end)?"
    "|bbd|sled|sledbbd|shelflifeexp(?:iration|iry)?date",
}
"""Only titles that can mean nothing else: `Available` leaves out what is promised, and `Ordered`
may be shipped. A `vague` one counts only if there is no other.
"""
_OF_PIPELINE = {
    "origin": f"(?:supplier|vendor){_NAMING}|(?:from|shipfrom|supplying|sending){_PLACE}"
    "|shipfrom|(?P<vague>from|source|(?:supplier|vendor)name)",
    "order": f"(?:po|purchaseorder|purchasingdocument|transferorder){_NAMING}"
    f"|(?P<vague>(?:order|reference|ref){_NAMING})",
    "placed": "(?:order|po|purchaseorder)date|dateordered|(?:ordered|placed)on"
    "|(?P<vague>(?:document|created|creation)date|createdon)",
    "shipped": "isshipped|hasshipped|isintransit",
}
_AS_OF = r"((snapshot|stock|report|balance)_?)?(date|day)|as_?of(_?date)?"
_STOCK = f"{_COUNT}?(?:onhand|instock){_COUNT}?|stock(?:onhand)?{_COUNT}?|soh|{_COUNT}"


def as_export(table: Table, named: Mapping[str, str]) -> Table:
    """The `table`, to be read with usual titles and with those `named` by the user."""
    usual = {name: pattern for name, pattern in _USUAL.items() if name in table.columns}
    if table.name == "stock":
        usual["quantity"] = _STOCK
    if table.name == "pipeline":
        usual |= _OF_PIPELINE
    own = {name: title for name, title in named.items() if spelling.keyword(name) in table.columns}
    return replace(table, usual=usual, named=own)


def tidy_export(table: Table, sheet: Sheet, findings: Findings, is_open: bool) -> Sheet:
    """A `sheet` that was read `as_export`, with only the `table`'s columns and rows that count.

    Totals and cancelled rows go; if it `is_open`, closed ones too. `findings` are told.
    """
    cells = sheet.cells
    if not cells.empty:
        sieve = _sift(Records(sheet), is_open)
        if sieve.left_out:
            problem = f"rows are left out: {describe_left_out(sieve.left_out)}"
            findings.warn(table.name, None, None, problem, "The rest are used")
        cells = cells[sieve.kept]
    others = [title for title in cells if title not in table.columns]
    for title in others:
        dates_stock = table.name == "stock" and re.fullmatch(_AS_OF, title)
        if dates_stock and cells[title].nunique() > 1:
            problem = "the stock is of several days"
            findings.fault(table.name, None, title, problem, "Keep only the snapshot's own")
        elif not is_status(title):
            findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
    return replace(sheet, cells=cells.drop(columns=others))


def _sift(records: Records, is_open: bool) -> Sieve:
    sieve = records.sieve()
    if records.find("quantity"):
        # A doubt about the mark is raised later, with its cell.
        sieve.weigh(replace(records, decimal=records.sheet.mark or ".").numbers("quantity").values)
    drop_cancelled(records, sieve)
    if is_open:
        drop_marked(records, sieve, "closed|completed?|delivered|received", "is closed")
    return sieve


def titles_for(table: str, columns: Mapping[str, str]) -> dict[str, str]:
    """The user's `columns` for one `table`: those for all, and those such as `stock.quantity`."""
    shared = {}
    own = {}
    for written, title in columns.items():
        prefix, _, name = written.rpartition(".")
        if not prefix:
            shared[name] = title
        elif spelling.keyword(prefix) == table:
            own[name] = title
    return shared | own
