"""Reads one cell as its column declares it."""

import datetime as dt
import math
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from dateutil import parser as date_parser

from twin import distributions, spelling
from twin.clock import DAY
from twin.faults import CellError
from twin.schema import Column, Kind

MAX_LENGTH = 20_000
_FLAGS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)
_ENDLESS = ("unlimited", "forever", "never", "inf", "infinite", "infinity")
_YEAR_FIRST = re.compile(r"\d{4}\D")


@dataclass(frozen=True)
class Habits:
    """What a file as a whole shows about cells that could be read two ways; None where it shows nothing."""

    start: dt.datetime
    mark: str | None = "."
    day_first: bool | None = None


def read(column: Column, text: str, habits: Habits) -> object:
    """Durations come back as days, and moments as days since the start."""
    if len(text) > MAX_LENGTH:
        raise CellError(f"the cell is over {MAX_LENGTH:,} characters long", "Shorten it")
    match column.kind:
        case Kind.TEXT | Kind.NAME:
            return text
        case Kind.KEYWORD:
            return _keyword(column, text)
        case Kind.FLAG:
            if text.casefold() not in _FLAGS:
                raise CellError(f"{spelling.quote(text)} is neither yes nor no", "Write yes or no")
            return _FLAGS[text.casefold()]
        case Kind.DATE:
            return _date(text, habits.day_first)
        case Kind.RANDOM | Kind.RANDOM_DURATION:
            distribution = distributions.parse(text, column.kind is Kind.RANDOM_DURATION, habits.mark)
            _check_range(column, text, distribution.stated_mean)
            return distribution
    if column.endless and text.casefold() in _ENDLESS:
        return math.inf
    value = _amount(column, text, habits)
    _check_range(column, text, value)
    return value


def _amount(column: Column, text: str, habits: Habits) -> float:
    if column.kind is Kind.MOMENT and looks_like_date(text):
        return (_date(text, habits.day_first) - habits.start) / dt.timedelta(days=1)
    if column.kind in (Kind.DURATION, Kind.MOMENT):
        return 0.0 if text.casefold() == column.default == "continuous" else spelling.duration(text, habits.mark)
    value = spelling.number(text, habits.mark)
    if column.kind is Kind.COUNT and not value.is_integer():
        raise CellError(f"{spelling.quote(text)} is not a whole number", "Round it")
    return value


def _keyword(column: Column, text: str) -> str:
    word = spelling.keyword(text)
    if word not in column.choices:
        raise CellError(f"{spelling.quote(text)} is unknown", spelling.suggest(word, column.choices))
    if word in column.unbuilt_choices:
        built = [choice for choice in column.choices if choice not in column.unbuilt_choices]
        raise CellError(f"{word} is not supported yet", f"Use one of {', '.join(built)}")
    return word


def _check_range(column: Column, text: str, value: float) -> None:
    is_time = column.kind in (Kind.DURATION, Kind.RANDOM_DURATION)
    if column.positive and (value <= 0 or (is_time and value < 1 / DAY)):
        blank = f", or leave it blank for {column.default}" if column.default else ""
        raise CellError(f"{spelling.quote(text)} is not above 0", f"Write more than 0{blank}")
    if value < column.low:
        raise CellError(f"{spelling.quote(text)} is below {column.low:g}", f"Write {column.low:g} or more")
    if value > column.high:
        percent = ", or add a % sign" if column.high <= 10 else ""
        raise CellError(f"{spelling.quote(text)} is above {column.high:g}", f"Write {column.high:g} or less{percent}")


def looks_like_date(text: str) -> bool:
    if len(text) == 8 and text.isdigit():
        return True
    return not spelling.readings(spelling.split_unit(text)[0]) and not re.fullmatch(r"[\d:]+(\.\d+)?", text)


def date_readings(text: str) -> dict[bool, dt.datetime]:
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


def _date(text: str, day_first: bool | None) -> dt.datetime:
    found = date_readings(text)
    if not found:
        raise CellError(f"{spelling.quote(text)} is not a date", "Write it like 2027-03-25 or 2027-03-25 14:00")
    if any(date.tzinfo for date in found.values()):
        raise CellError(f"{spelling.quote(text)} has a time zone", "Write the clock time alone")
    if day_first is None and len(set(found.values())) > 1:
        options = " or ".join(f"{date:%d %B %Y}" for date in found.values())
        raise CellError(f"{spelling.quote(text)} could be {options}", "Write it as year-month-day, like 2027-03-25")
    return found.get(bool(day_first), next(iter(found.values())))


def decimal_mark(texts: Collection[str], implied: str | None) -> str | None:
    """The decimal mark that a file's numbers show, failing that the one its kind implies."""
    if implied and not any("," in text for text in texts if "(" not in text):
        return implied
    shown = [spelling.readings(spelling.split_unit(text)[0]).keys() for text in texts]
    marks = {mark for possible in shown if len(possible) == 1 for mark in possible}
    return marks.pop() if len(marks) == 1 else None


def day_first(texts: Collection[str]) -> bool | None:
    """Whether a file's dates put the day before the month, if any of them shows it."""
    shown = [date_readings(text).keys() for text in texts if not _YEAR_FIRST.match(text) and looks_like_date(text)]
    orders = {order for possible in shown if len(possible) == 1 for order in possible}
    return orders.pop() if len(orders) == 1 else None
