"""How the pages call the arguments of Python's functions."""

from collections.abc import Mapping
from functools import partial

from twin import toolkit

READING = "How to read the file"
"""The title of the folded fields."""
_ROLES = ("date", "product", "customer", "quantity")
"""These arguments name a column."""
LABELS = {
    "count": "Demand is",
    "day_first": "Dates",
    "decimal": "Decimal mark",
    "fill_rate": "Least fill rate",
    "prices": "Prices of suggested actions",
    "sign": "Demand is",
    "skip": "Pass over",
    "targets": "Least fill rate",
    "time_limit": "Seconds a round",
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


def label_of(name: str, labels: Mapping[str, str]) -> str:
    """That of the field for the argument of that `name`. A form's own `labels` go first."""
    if name in labels:
        return labels[name]
    if name in _ROLES:
        return column_label(name)
    return LABELS.get(name, _in_words(name))


def column_label(role: str) -> str:
    """That of the field that names the column with a `role`, such as `stock.quantity`."""
    return f"{_in_words(role)} column"


def _in_words(name: str) -> str:
    return name.replace("_", " ").replace(".", " ").capitalize()


def as_field(name: str, value: object) -> str:
    """The field for the argument of that `name`, with its `value` unless that is None."""
    return _spell({}, name, value)


def on_form(labels: Mapping[str, str]) -> toolkit.Speller:
    """As `as_field`, for a form that has its own `labels`, by argument."""
    return partial(_spell, labels)


def names_a_field(message: str) -> bool:
    """Whether a `message` points to a field."""
    return "“" in message


def _spell(labels: Mapping[str, str], name: str, value: object) -> str:
    if name == "columns" and isinstance(value, Mapping):
        return " and ".join(_column_field(role, title) for role, title in value.items())
    label = label_of(name, labels)
    if isinstance(value, Mapping):
        value = "; ".join(f"{key}={each}" for key, each in value.items())
    if value is None:
        return f"the field “{label}”"
    return f"“{label}: {CHOICES.get((name, value), value)}”"


def _column_field(role: str, title: str) -> str:
    """A message has NAME and TITLE for what it doesn't know."""
    if role == "NAME":
        return f"the fields under “{READING}”"
    label = column_label(role)
    return f"the field “{label}”" if title == "TITLE" else f"“{label}: {title}”"
