"""How the pages call the arguments of Python's functions."""

from collections.abc import Callable, Mapping

_TITLED = ("date", "product", "customer", "quantity")
"""These name a column, which a page takes among its columns."""
_ON_EVERY_FORM = ("columns", "day_first", "decimal", *_TITLED)
_ON_READING = ("columns", "day_first", "decimal", "sign", "skip")
"""The fields that lie folded under "How to read the file"."""
LABELS = {
    "columns": "Columns",
    "count": "Demand is",
    "day_first": "Dates",
    "decimal": "Decimal mark",
    "fill_rate": "Least fill rate",
    "prices": "Prices of suggested actions",
    "sheet": "File",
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


def as_field(name: str, value: object) -> str:
    """The field for the argument of that `name`, with its `value` unless that is None."""
    if name in _TITLED:
        return as_field("columns", {name: value or "TITLE"})
    label = LABELS.get(name, name.replace("_", " ").capitalize())
    return _labelled(label, name, value)


def on_form(labels: Mapping[str, str]) -> Callable[[str, object], str]:
    """A speller for a form that reads a file, and has those `labels` by argument besides.

    Of any other option it says that the page lacks it.
    """

    def spell(name: str, value: object) -> str:
        if name in labels:
            return _labelled(labels[name], name, value)
        if name in _ON_EVERY_FORM:
            return as_field(name, value)
        in_words = name.replace("_", " ")
        return f"the option “{in_words}” (this page lacks it: use the command line or Python)"

    return spell


def names_a_reading_field(message: str) -> bool:
    """Whether a message names a field that lies under "How to read the file"."""
    labels = [LABELS[name] for name in _ON_READING]
    return any(f"“{label}”" in message or f"“{label}:" in message for label in labels)


def _labelled(label: str, name: str, value: object) -> str:
    if value is None:
        return f"the field “{label}”"
    if isinstance(value, Mapping):
        entry = "; ".join(f"{key}={each}" for key, each in value.items())
    else:
        entry = CHOICES.get((name, value), str(value))
    return f"“{label}: {entry}”"
