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
from twin.tables.statuses import drop_cancelled, drop_held, drop_marked, is_status

_NAMING = "(?:code|id|no|nr|num|number)?"
_PLACE = f"(?:site|location|loc|warehouse|whse|plant|facility|depot|dc){_NAMING}"
COUNT = "(?:quantity|qty|units)"
_OPEN = "(?:outstanding|remaining)"
OPEN_COUNT = f"(?:open|balance|{_OPEN}){COUNT}|{COUNT}(?:open|{_OPEN})|{_OPEN}"
"""The titles of what is left of an order's quantity."""
_USUAL = {
    "site": _PLACE,
    "destination": f"(?:to|shipto|receiving)?{_PLACE}|to|shipto",
    "product": f"(?:product|item|sku|part|article|material){_NAMING}|stockcode",
    "customer": f"(?:customer|client|cust){_NAMING}",
    "quantity": f"(?:open|outstanding|remaining)?{COUNT}(?:open|outstanding|remaining)?",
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
_OF_ORDERS = {
    "order": f"(?:order|salesorder|so|salesdocument){_NAMING}"
    f"|(?P<vague>(?:order)?(?:reference|ref){_NAMING})",
    "price": "unit(?:sales|selling|net)?price|price(?:perunit|each)",
}
_ASKED = "(?:requested|req|required|promised?|confirmed|planned|scheduled|expected)"
_IF_OPEN = {
    "quantity": f"{OPEN_COUNT}|(?P<vague>(?:order|ordered|po)?{COUNT}|{COUNT}ordered)",
    "due": f"duedate|(?P<vague>{_ASKED}?(?:ship|shipping|d[ie]spatch|delivery)date"
    f"|{_ASKED}(?:date|delivery)|(?:ship|deliver|need|required)by(?:date)?)",
}
"""In a record of the past, such a date may be when an order did ship."""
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
_STOCK = f"{COUNT}?(?:onhand|instock){COUNT}?|stock(?:onhand)?{COUNT}?|soh|{COUNT}"


def as_export(table: Table, named: Mapping[str, str], is_open: bool = False) -> Table:
    """The `table`, to be read with usual titles and with those `named` by the user.

    If it `is_open`, it lists orders that are still to be met.
    """
    patterns = _USUAL | _IF_OPEN if is_open else _USUAL
    usual = {name: pattern for name, pattern in patterns.items() if name in table.columns}
    if table.name == "orders":
        usual |= _OF_ORDERS
    if table.name == "stock":
        usual["quantity"] = _STOCK
    if table.name == "pipeline":
        usual |= _OF_PIPELINE
    own = {name: title for name, title in named.items() if spelling.keyword(name) in table.columns}
    return replace(table, usual=usual, named=own)


def rows_that_count(table: Table, sheet: Sheet, findings: Findings, is_open: bool) -> Sheet:
    """A `sheet` that was read `as_export`, without totals, cancelled rows and held stock.

    If it `is_open`, closed rows go too. `findings` are told, under the `table`'s name.
    """
    if sheet.cells.empty:
        return sheet
    sieve = _sift(table, Records.of_export(sheet), is_open)
    if sieve.left_out:
        problem = f"rows are left out: {describe_left_out(sieve.left_out)}"
        findings.warn(table.name, None, None, problem, "The rest are used")
    return replace(sheet, cells=sheet.cells[sieve.kept])


def own_columns(table: Table, sheet: Sheet, findings: Findings) -> Sheet:
    """A `sheet` that was read `as_export`, with only the `table`'s columns. `findings` are told."""
    cells = sheet.cells
    others = [title for title in cells if title not in table.columns]
    for title in others:
        dates_stock = table.name == "stock" and re.fullmatch(_AS_OF, title)
        if dates_stock and cells[title].nunique() > 1:
            problem = "the stock is of several days"
            findings.fault(table.name, None, title, problem, "Keep only the snapshot's own")
        elif not is_status(title):
            findings.warn(table.name, None, title, "this column is unknown", "It is ignored")
    return replace(sheet, cells=cells.drop(columns=others))


def _sift(table: Table, records: Records, is_open: bool) -> Sieve:
    sieve = records.sieve()
    if records.find("quantity"):
        # A doubt about the mark is raised later, with its cell.
        mark = records.decimal or records.sheet.mark or "."
        sieve.weigh(replace(records, decimal=mark).numbers("quantity").values)
    drop_cancelled(records, sieve)
    if table.name == "stock":
        drop_held(records, sieve)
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
