"""The rows of an export that its own columns of status or type mark as something else than an
order.
"""

import re

from twin.tables.headers import squeezed
from twin.tables.records import Records
from twin.tables.rows import Array
from twin.tables.sieve import Sieve

_CANCELLED = r"(?:cancell?ed|cancell?ation|void(?:ed)?|deleted|storn\w*)\b.*"
_STATUS = re.compile(r".*(status|type)|state")
_FLAG = re.compile(r"(is)?(cancell?ed|void(ed)?|deleted|storniert)(flag)?")
_YES = r"y|yes|true|1|x|ja"


def is_status(title: str) -> bool:
    """Whether a column of that `title` says what kind of row each is."""
    return bool(_STATUS.fullmatch(squeezed(title)) or _FLAG.fullmatch(squeezed(title)))


def _says(records: Records, title: str, words: str) -> Array:
    return records.distinct(title).matching(f"(?i)(?:{words})")


def drop_marked(records: Records, sieve: Sieve, words: str, meaning: str) -> None:
    """Leaves out the `records` whose status or type is one of the `words`, a pattern with that
    `meaning`.
    """
    for title in (each for each in records.titles if _STATUS.fullmatch(squeezed(each))):
        sieve.drop(_says(records, title, words), f"{title} says that it {meaning}", is_meant=True)


def drop_cancelled(records: Records, sieve: Sieve) -> None:
    """Leaves the cancelled `records` out of the `sieve`."""
    drop_marked(records, sieve, _CANCELLED, "was cancelled")
    for title in (each for each in records.titles if _FLAG.fullmatch(squeezed(each))):
        sieve.drop(
            _says(records, title, _YES), f"{title} says that it was cancelled", is_meant=True
        )
