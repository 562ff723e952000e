"""How people spell dates, weekdays, months and times of day."""

import datetime as dt
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

from dateutil import parser as date_parser

from twin import spelling
from twin.faults import AmbiguityError, CellError

_YEAR_FIRST = re.compile(r"\d{4}\D")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.]([0-5]\d))?(?::([0-5]\d))?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NAMES = date_parser.parserinfo()
_SETS = {"all": 0b1111111, "daily": 0b1111111, "weekdays": 0b0011111, "weekend": 0b1100000, "weekends": 0b1100000}


def looks_like_date(text: str) -> bool:
    if len(text) == 8 and text.isdigit():
        return True
    return not spelling.readings(spelling.split_unit(text)[0]) and not re.fullmatch(r"[\d:]+(\.\d+)?", text)


@lru_cache(1 << 16)
def _readings(text: str) -> dict[bool, dt.datetime]:
    """What a date means with the day before the month, and after it, as far as each is possible."""
    with suppress(ValueError):
        return dict.fromkeys((True, False), dt.datetime.fromisoformat(text))
    year_first = bool(_YEAR_FIRST.match(text))
    found = {}
    for day_first in (True, False):
        with suppress(ValueError, ArithmeticError):
            # dateutil fills a missing year, month or day from the default, so two defaults expose a gap.
            one, other = (
                date_parser.parse(text, default=default, dayfirst=day_first and not year_first, tzinfos=_any_zone)
                for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 3))
            )
            if one == other:
                found[day_first] = one
    # dateutil swaps day and month rather than fail, as in 25/01/2027: only one order is then possible.
    leading = re.match(r"(\d{1,2})[./-](\d{1,2})[./-]", text)
    if leading and max(map(int, leading.groups())) > 12:
        found.pop(int(leading[1]) <= 12, None)
    return found


def _any_zone(name: str | None, offset: int | None) -> dt.tzinfo | None:
    return dt.UTC if name or offset is not None else None


def date(text: str, day_first: bool | None) -> dt.datetime:
    found = _readings(text)
    if not found:
        raise CellError(f"{spelling.quote(text)} is not a date", "Write it like 2027-03-25 or 2027-03-25 14:00")
    if any(reading.tzinfo for reading in found.values()):
        raise CellError(f"{spelling.quote(text)} has a time zone", "Write the clock time alone")
    if day_first is None and len(set(found.values())) > 1:
        options = " or ".join(f"{reading:%d %B %Y}" for reading in found.values())
        raise AmbiguityError(
            f"{spelling.quote(text)} could be {options}", "Write it as year-month-day, like 2027-03-25"
        )
    return found.get(bool(day_first), next(iter(found.values())))


def whole_month(text: str) -> dt.datetime | None:
    """The first day of `Jan-98` or `1998-01`."""
    for form in ("%b %y", "%b %Y", "%B %y", "%B %Y", "%Y %m", "%m %Y", "%Y %b"):
        with suppress(ValueError):
            return dt.datetime.strptime(re.sub(r"[-/\s]+", " ", text), form)
    return None


def day_first(texts: Collection[str]) -> bool | None:
    """Whether a file's dates put the day before the month, if any of them shows it."""
    shown = [_readings(text).keys() for text in texts if not _YEAR_FIRST.match(text) and looks_like_date(text)]
    orders = {order for possible in shown if len(possible) == 1 for order in possible}
    return orders.pop() if len(orders) == 1 else None


def weekdays(text: str) -> int:
    """A bit for each day, Monday lowest."""
    days = 0
    for part in re.split(r"[\s,;/&+]+", re.sub(r"\s*(?:[-–]|\bto\b)\s*", "-", text.casefold())):
        ends = [_NAMES.weekday(name) for name in part.split("-")]
        if part in _SETS:
            days |= _SETS[part]
        elif len(ends) <= 2 and ends[0] is not None and ends[-1] is not None:
            days |= sum(1 << (ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
        else:
            raise CellError(f"{spelling.quote(text)} is not a set of weekdays", "Write it like Mon-Fri or Sat Sun")
    return days


def month(text: str) -> int | None:
    return _NAMES.month(text)


def time_of_day(text: str) -> float:
    """As a share of the day. A bare number is refused, since it could be hours or, from a spreadsheet, days."""
    hours = -1.0
    if (clock := _CLOCK.fullmatch(text)) and (":" in text or clock[4]):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] and int(clock[1]) <= 12 else int(clock[1])
        hours += int(clock[2] or 0) / 60 + int(clock[3] or 0) / 3600
    elif spelling.split_unit(text)[1]:
        hours = 24 * spelling.duration(text)
    if not 0 <= hours <= 24:
        raise CellError(f"{spelling.quote(text)} is not a time of day", "Write it like 06:00, from 00:00 to 24:00")
    return hours / 24
