"""How people spell dates, weekdays, months and times of day."""

import datetime as dt
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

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


class _Numeric(NamedTuple):
    """A date of three numbers that doesn't start with its year, such as 25.03.27."""

    text: str
    first: int
    sign: str
    second: int
    last: int

    @classmethod
    def of(cls, text: str) -> "_Numeric | None":
        found = _NUMERIC.match(text)
        if not found:
            return None
        first, sign, second, last = found.groups()
        return cls(text, int(first), sign, int(second), int(last))

    @property
    def shows_order(self) -> bool:
        return max(self.first, self.second) > 12


def looks_like_date(text: str) -> bool:
    """Whether it could be one, being no number, length of time or time of day."""
    if len(text) == 8 and text.isdigit():
        return True
    is_amount = spelling.readings(spelling.split_unit(text)[0])
    is_clock = re.fullmatch(r"[\d:]+(\.\d+)?", text)
    return not (is_amount or is_clock)


@lru_cache(1 << 16)
def _readings(text: str) -> dict[bool, dt.datetime]:
    """What a date means with the day first, and with the month first, where each is possible."""
    with suppress(ValueError):
        return dict.fromkeys((True, False), dt.datetime.fromisoformat(text))
    has_year_first = _YEAR_FIRST.match(text)
    found = {}
    for day_first in (True, False):
        if whole := _whole_date(text, day_first and not has_year_first):
            found[day_first] = whole
    # dateutil swaps day and month rather than fail, as in 25/01/2027.
    numeric = _Numeric.of(text)
    if numeric and numeric.shows_order:
        impossible_order = numeric.first <= 12
        found.pop(impossible_order, None)
    return found


def _whole_date(text: str, day_first: bool) -> dt.datetime | None:
    """dateutil fills a missing year, month or day from a default, so two defaults expose a gap."""
    parse = partial(date_parser.parse, text, dayfirst=day_first, tzinfos=_any_zone)
    with suppress(ValueError, ArithmeticError):
        one = parse(default=dt.datetime(2000, 1, 1))
        if one == parse(default=dt.datetime(2004, 3, 3)):
            return one
    return None


def _any_zone(name: str | None, offset: int | None) -> dt.tzinfo | None:
    return dt.UTC if name or offset is not None else None


def date(text: str, day_first: bool | None) -> dt.datetime:
    """Reads a date, in the order that `day_first` gives if it has two. Raises CellError."""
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
            text,
        )
    return found.get(bool(day_first), next(iter(found.values())))


def year(text: str) -> int | None:
    """That of a date, under either order of day and month."""
    return _first_reading(text).year if _readings(text) else None


def is_date(text: str) -> bool:
    """Whether it is one under either order of day and month. Digits alone don't count."""
    return (
        len(text) < 100 and not text.isdigit() and looks_like_date(text) and bool(_readings(text))
    )


def day_first(texts: Collection[str]) -> bool | None:
    """Whether a file's dates put the day before the month, if any of them shows it."""
    orders: set[bool] = set()
    telling_signs: set[str] = set()
    doubtful_signs: set[str] = set()
    for numeric in filter(None, map(_Numeric.of, texts)):
        possible = _readings(numeric.text)
        if len(possible) == 1:
            orders.update(possible)
            telling_signs.add(numeric.sign)
        elif len(set(possible.values())) > 1:
            doubtful_signs.add(numeric.sign)
    # 12/25/2027 shows nothing about 01.02.2027, which another system wrote.
    is_another_systems = orders == {False} and "." in doubtful_signs - telling_signs
    return orders.pop() if len(orders) == 1 and not is_another_systems else None


def check_spellings(texts: Collection[str], day_first: bool | None) -> None:
    """Raises AmbiguityError if a column's distinct `texts` are dates, but show a misreading."""
    numerics = list(filter(None, map(_Numeric.of, texts)))
    if not numerics:
        return
    example = numerics[0].text
    if day_first is None and _may_have_year_first(numerics):
        raise AmbiguityError(f"{example!r} may have its year first", "Write the years in full")
    if not all(each.shows_order for each in numerics):
        return
    others = [text for text in texts if not _NUMERIC.match(text) and is_date(text)]
    if others and _are_misconverted([_first_reading(text) for text in others], numerics):
        problem = (
            f"dates such as {others[0]!r} and {example!r} disagree, "
            "as if a spreadsheet had mixed up the day and the month of the first kind"
        )
        raise AmbiguityError(problem, "Export them again, as year-month-day")


def _first_reading(text: str) -> dt.datetime:
    return next(iter(_readings(text).values()))


def _may_have_year_first(numerics: Sequence[_Numeric]) -> bool:
    """Years are few and recent, and days many."""
    firsts = {each.first for each in numerics}
    lasts = {each.last for each in numerics}
    are_recent = min(firsts) > 12 and max(firsts) < 28
    are_few = max(firsts) - min(firsts) < len(lasts) / 4
    return are_recent and are_few and len(lasts) > 4 and max(lasts) <= 31


def _are_misconverted(converted: Sequence[dt.datetime], left: Sequence[_Numeric]) -> bool:
    """A spreadsheet converts the dates that fit its own order, wrongly. The rest are `left`."""
    years = {each.last % 100 + step for each in left for step in (-1, 0, 1)}
    are_swapped = all(each.day <= 12 for each in converted)
    are_rotated = all(each.year % 100 <= 12 and each.day in years for each in converted)
    # Two in five true dates have a day of 12 or less.
    chance = 0.4 ** len(converted) * 0.6 ** len(left)
    return (are_swapped or are_rotated) and chance < 0.05


def weekdays(text: str) -> int:
    """Reads a set of weekdays as a bit for each, Monday lowest. Raises CellError."""
    with_dashes = re.sub(r"\s*(?:[-–]|\bto\b)\s*", "-", text.casefold())
    days = 0
    for part in re.split(r"[\s,;/&+]+", with_dashes):
        own = _SETS.get(part) or _run_of_weekdays(part)
        if not own:
            problem = f"{spelling.quote(text)} is not a set of weekdays"
            raise CellError(problem, "Write it like Mon-Fri or Sat Sun")
        days |= own
    return days


def _run_of_weekdays(text: str) -> int:
    """Of `wed` or `fri-mon`; 0 if it is neither."""
    names = text.split("-")
    first = _NAMES.weekday(names[0])
    last = _NAMES.weekday(names[-1])
    if len(names) > 2 or first is None or last is None:
        return 0
    length = (last - first) % 7 + 1
    return sum(1 << (first + step) % 7 for step in range(length))


def month(text: str) -> int | None:
    """The number of the month with that English name, if there is one."""
    return _NAMES.month(text)


def time_of_day(text: str) -> float:
    """As a share of the day. Raises CellError.

    A bare number is refused, since it could be hours or, from a spreadsheet, days.
    """
    hours = _hours(text)
    if hours is None or not 0 <= hours <= 24:
        problem = f"{spelling.quote(text)} is not a time of day"
        raise CellError(problem, "Write it like 06:00, from 00:00 to 24:00")
    return hours / 24


def _hours(text: str) -> float | None:
    clock = _CLOCK.fullmatch(text)
    if not (clock and (":" in text or clock[4])):
        has_unit = spelling.split_unit(text)[1]
        return 24 * spelling.duration(text) if has_unit else None
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    half_of_day = clock[4]
    if half_of_day and hour <= 12:
        hour = hour % 12 + (12 if half_of_day in "pP" else 0)
    return hour + (minute / 60 + second / 3600)
