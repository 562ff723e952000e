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
_NUMERIC = re.compile(r"(\d{1,2})([./ -]) ?(\d{1,2})[./ -] ?(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(
    r"(\d{1,2})(?:[:.]([0-5]\d))?(?::([0-5]\d))?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE
)
_NAMES = date_parser.parserinfo()
_SETS = {
    "all": 0b1111111,
    "daily": 0b1111111,
    "weekdays": 0b0011111,
    "weekend": 0b1100000,
    "weekends": 0b1100000,
}


def looks_like_date(text: str) -> bool:
    if len(text) == 8 and text.isdigit():
        return True
    return not spelling.readings(spelling.split_unit(text)[0]) and not re.fullmatch(
        r"[\d:]+(\.\d+)?", text
    )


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
                date_parser.parse(
                    text, default=default, dayfirst=day_first and not year_first, tzinfos=_any_zone
                )
                for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 3))
            )
            if one == other:
                found[day_first] = one
    # dateutil swaps day and month rather than fail, as in 25/01/2027: only one order is then possible.
    leading = _NUMERIC.match(text)
    if leading and max(int(leading[1]), int(leading[3])) > 12:
        found.pop(int(leading[1]) <= 12, None)
    return found


def _any_zone(name: str | None, offset: int | None) -> dt.tzinfo | None:
    return dt.UTC if name or offset is not None else None


def date(text: str, day_first: bool | None) -> dt.datetime:
    found = _readings(text)
    if not found:
        raise CellError(
            f"{spelling.quote(text)} is not a date", "Write it like 2027-03-25 or 2027-03-25 14:00"
        )
    if any(reading.tzinfo for reading in found.values()):
        raise CellError(f"{spelling.quote(text)} has a time zone", "Write the clock time alone")
    if day_first is None and len(set(found.values())) > 1:
        options = " or ".join(f"{reading:%d %B %Y}" for reading in found.values())
        raise AmbiguityError(
            f"{spelling.quote(text)} could be {options}",
            "Write it as year-month-day, like 2027-03-25",
        )
    return found.get(bool(day_first), next(iter(found.values())))


def is_date(text: str) -> bool:
    """Whether it is one under either order of day and month. Digits alone don't count."""
    return (
        len(text) < 100 and not text.isdigit() and looks_like_date(text) and bool(_readings(text))
    )


def day_first(texts: Collection[str]) -> bool | None:
    """Whether a file's dates put the day before the month, if any of them shows it.

    12/25/2027 shows nothing about 01.02.2027, which another system wrote.
    """
    numeric = [(found[2], _readings(text)) for text in texts if (found := _NUMERIC.match(text))]
    telling = {(sign, next(iter(possible))) for sign, possible in numeric if len(possible) == 1}
    doubtful = {sign for sign, possible in numeric if len(set(possible.values())) > 1}
    orders = {order for _, order in telling}
    if len(orders) != 1 or (orders == {False} and "." in doubtful - {sign for sign, _ in telling}):
        return None
    return orders.pop()


def check_spellings(texts: Collection[str], day_first: bool | None) -> None:
    """Raises AmbiguityError if a column's distinct `texts` are each a date, but together show a misreading."""
    if not (numeric := [found for text in texts if (found := _NUMERIC.match(text))]):
        return
    firsts = {int(found[1]) for found in numeric}
    lasts = {int(found[4]) for found in numeric}
    is_few_years = (
        min(firsts) > 12 and max(firsts) < 28 and max(firsts) - min(firsts) < len(lasts) / 4
    )
    if day_first is None and is_few_years and len(lasts) > 4 and max(lasts) <= 31:
        raise AmbiguityError(
            f"{numeric[0][0]!r} may have its year first", "Write the years in full"
        )
    # A spreadsheet converts the dates that it can read in its own order, wrongly, and leaves the others as text.
    if not all(max(int(found[1]), int(found[3])) > 12 for found in numeric):
        return
    others = {text: _readings(text) for text in texts if not _NUMERIC.match(text) and is_date(text)}
    converted = [next(iter(possible.values())) for possible in others.values()]
    years = {last % 100 + step for last in lasts for step in (-1, 0, 1)}
    are_swapped = all(each.day <= 12 for each in converted)
    are_rotated = all(each.year % 100 <= 12 and each.day in years for each in converted)
    chance = 0.4 ** len(converted) * 0.6 ** len(numeric)
    if converted and (are_swapped or are_rotated) and chance < 0.05:
        problem = (
            f"dates such as {next(iter(others))!r} and {numeric[0][0]!r} disagree, "
            "as if a spreadsheet had mixed up the day and the month of the first kind"
        )
        raise AmbiguityError(problem, "Export them again, as year-month-day")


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
            raise CellError(
                f"{spelling.quote(text)} is not a set of weekdays",
                "Write it like Mon-Fri or Sat Sun",
            )
    return days


def month(text: str) -> int | None:
    return _NAMES.month(text)


def time_of_day(text: str) -> float:
    """As a share of the day. A bare number is refused, since it could be hours or, from a spreadsheet, days."""
    hours = -1.0
    if (clock := _CLOCK.fullmatch(text)) and (":" in text or clock[4]):
        hours = (
            int(clock[1]) % 12 + 12 * (clock[4] in "pP")
            if clock[4] and int(clock[1]) <= 12
            else int(clock[1])
        )
        hours += int(clock[2] or 0) / 60 + int(clock[3] or 0) / 3600
    elif spelling.split_unit(text)[1]:
        hours = 24 * spelling.duration(text)
    if not 0 <= hours <= 24:
        raise CellError(
            f"{spelling.quote(text)} is not a time of day",
            "Write it like 06:00, from 00:00 to 24:00",
        )
    return hours / 24
