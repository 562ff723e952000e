"""The titles that other systems' exports have for the columns of stock, orders and goods under way."""

from collections.abc import Mapping
from dataclasses import replace

from twin import spelling
from twin.schema import Table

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
    "arrives": "eta|arrival|arrivaldate|expectedarrival",
}
"""Only titles that can mean nothing else: `Available` leaves out what is promised, and `Ordered` may be shipped."""
_STOCK = f"{_COUNT}?(?:onhand|instock){_COUNT}?|stock(?:onhand)?{_COUNT}?|soh|{_COUNT}"


def as_export(table: Table, named: Mapping[str, str]) -> Table:
    """The `table`, to be read with usual titles and with those `named` by the user."""
    usual = {name: pattern for name, pattern in _USUAL.items() if name in table.columns}
    if table.name == "stock":
        usual["quantity"] = _STOCK
    own = {name: title for name, title in named.items() if spelling.keyword(name) in table.columns}
    return replace(table, usual=usual, named=own)


def titles_for(table: str, columns: Mapping[str, str]) -> dict[str, str]:
    """Of the user's `columns`, those for every table, and those such as `stock.quantity` that are for this `table`."""
    split = [(*name.rpartition(".")[::2], title) for name, title in columns.items()]
    shared = {name: title for prefix, name, title in split if not prefix}
    return shared | {name: title for prefix, name, title in split if spelling.keyword(prefix) == table}
