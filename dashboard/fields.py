"""How the pages call the arguments of Python's functions."""

from collections.abc import Mapping

_TITLED = ("date", "product", "customer", "quantity")
"""These name a column, which a page takes among its columns."""
LABELS = {
    "columns": "Columns",
    "count": "Demand is",
    "day_first": "Dates",
    "decimal": "Decimal mark",
    "sheet": "File",
    "sign": "Demand is",
    "skip": "Pass over",
    "trim": "Without overlap",
}
"""Those that aren't the argument's name in words."""
CHOICES: dict[tuple[str, object], str] = {
    ("count", True): "One unit a row",
    ("day_first", True): "Day first",
    ("day_first", False): "Month first",
    ("decimal", "."): "Point",
    ("decimal", ","): "Comma",
    ("sign", "positive"): "The positive rows",
    ("sign", "negative"): "The negative rows",
    ("trim", True): "Trim",
}


def as_field(name: str, value: object) -> str:
    """The field for the argument of that `name`, with its `value` unless that is None."""
    if name in _TITLED:
        return as_field("columns", {name: value or "TITLE"})
    label = LABELS.get(name, name.replace("_", " ").capitalize())
    if value is None:
        return f"the field “{label}”"
    if isinstance(value, Mapping):
        entry = "; ".join(f"{key}={each}" for key, each in value.items())
    else:
        entry = CHOICES.get((name, value), str(value))
    return f"“{label}: {entry}”"
