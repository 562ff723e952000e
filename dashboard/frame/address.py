"""A page, and all that is chosen or typed on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlencode, urlsplit

Value = str | float | Sequence[str]
"""What a field holds."""

Texts = list[str]
"""A value as an address has it: a text for each item, and one blank for none."""


@dataclass(frozen=True)
class Address:
    """What a browser tab shows.

    Attributes:
        path: The page's.
        choices: The values of fields, by their keys. A field that was never touched has none.
    """

    path: str = "/"
    choices: Mapping[str, Texts] = field(default_factory=dict)

    @classmethod
    def parse(cls, href: str) -> "Address":
        """From a link such as `/stress?duration=14`."""
        parts = urlsplit(href)
        return cls(parts.path or "/", parse_qs(parts.query, keep_blank_values=True))


def as_texts(value: Value) -> Texts:
    """The `value` as an address has it."""
    if isinstance(value, str | int | float):
        return [str(value)]
    return list(value) or [""]


def link(path: str, choices: Mapping[str, Value] | None = None) -> str:
    """The link to the page at `path`, with those `choices` made on it."""
    texts = {key: as_texts(value) for key, value in (choices or {}).items()}
    return f"{path}?{urlencode(texts, doseq=True)}" if texts else path


def results_key(kind: str) -> str:
    """The key that chooses among results of that `kind`. Such keys go along from page to page."""
    return "results" if kind == "run" else f"{kind.replace(' ', '-')}-results"
