"""The parts from which notes and remedies about an export are made."""

from collections.abc import Sequence

from twin.options import option
from twin.tables import Array, Records

Note = tuple[str, str]
"""What was noticed, and what follows from it."""
_MOST_LISTED = 5


def listed(names: Sequence[str] | Array) -> str:
    """Joins the first few `names` with commas, and counts the rest."""
    shown = ", ".join(names[:_MOST_LISTED])
    rest = len(names) - _MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def remedy_for(records: Records, by_option: str, in_file: str) -> str:
    """The remedy that the reader can follow. A history inside a model takes no options."""
    return by_option if records.has_options else in_file


def naming_remedy(records: Records, role: str) -> str:
    """How to say which column has a role."""
    return remedy_for(records, f"Name it with {option(role)}", f"Call that column {role}")


def or_skip(records: Records, remedy: str, what: str = "it") -> str:
    """The `remedy`, and that a column may be passed over instead."""
    return remedy_for(records, f"{remedy}, or pass {what} over with {option('skip')}", remedy)


def or_count(records: Records, remedy: str) -> str:
    """The `remedy` for having no column of quantities, and that rows may be counted instead."""
    return remedy_for(
        records,
        by_option=f"{remedy}, or give {option('count', True)} if each row is one unit",
        in_file="Give it a column called quantity",
    )
