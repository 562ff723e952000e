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
_YES = r"y|yes|true|x|ja"
HELD = (
    r"blocked|(?:in ?)?quarantined?|(?:on|qa|qc|quality)?[ -]?hold|held|restricted|damaged|expired"
    r"|(?:in ?)?(?:quality ?)?inspection|qi|rejected|scrap(?:ped)?|unavailable|not ?available"
    r"|gesperrt"
)
"""What is said of stock that can't be used, in a cell or a title."""
USABLE = (
    r"unrestricted(?:[ -]use)?(?: stock)?|available|released|approved|ok|good|active|free|frei"
    r"|normal|usable|sal(?:e)?able|sellable|on[ -]?hand|in stock|reserved|allocated|picked"
)
"""What is promised to an order is still there, and the order is still open."""
_HELD_FLAG = re.compile(f"(is)?({HELD})(flag)?")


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
    _drop_flagged(records, sieve, _FLAG, f"{_YES}|1", "was cancelled")


def drop_held(records: Records, sieve: Sieve) -> None:
    """Leaves the `records` of stock that can't be used out of the `sieve`."""
    drop_marked(records, sieve, rf"(?:{HELD})\b.*", "can't be used")
    # Under such a title, a 1 may be a quantity.
    _drop_flagged(records, sieve, _HELD_FLAG, _YES, "can't be used")


def _drop_flagged(
    records: Records, sieve: Sieve, flag: re.Pattern[str], yes: str, meaning: str
) -> None:
    for title in (each for each in records.titles if flag.fullmatch(squeezed(each))):
        sieve.drop(_says(records, title, yes), f"{title} says that it {meaning}", is_meant=True)
