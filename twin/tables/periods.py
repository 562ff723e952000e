"""How people spell whole weeks, months and quarters, such as `2027-W05`, `Jan-98` and `Q1 2027`."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from twin import spelling
from twin.faults import AmbiguityError
from twin.tables import dates

_UNITS = {
    **dict.fromkeys(["w", "wk", "week", "cw", "kw", "woche"], "week"),
    **dict.fromkeys(["m", "month", "monat"], "month"),
    **dict.fromkeys(["q", "qtr", "quarter", "quartal"], "quarter"),
}
_RANKS = ("day", "week", "month", "quarter")
_GERMAN_MONTHS = {
    "januar": 1,
    "februar": 2,
    "mrz": 3,
    "mär": 3,
    "märz": 3,
    "mai": 5,
    "juni": 6,
    "juli": 7,
    "okt": 10,
    "oktober": 10,
    "dez": 12,
    "dezember": 12,
}
_LONGER = re.compile(r"(?i)(fy|[hq]\d)?[ -]?((19|20)?\d\d)?[ -]?(h\d|ytd)?")
"""A half or a year."""
_PIECES = re.compile(r"\d+|[^\W\d_]+")
_SHAPE = re.compile(r"[0-9A-Za-zäÄ '’./_-]{4,20}")


class _Period(NamedTuple):
    """`unit` is blank where a bare number could count weeks or months."""

    year: int
    number: int
    unit: str
    has_short_year: bool = False

    def start(self, bare_unit: str) -> dt.datetime | None:
        unit = self.unit or bare_unit
        with suppress(ValueError):
            if unit == "week":
                return dt.datetime.fromisocalendar(self.year, self.number, 1)
            month = 3 * self.number - 2 if self.unit == "quarter" else self.number
            return dt.datetime(self.year, month, 1)
        return None


def _unit_of(title: str) -> str:
    """The week, month or quarter that a column's `title` speaks of; else blank."""
    words = [word.removeprefix("year") for word in spelling.words(title) if len(word) > 1]
    units = {_UNITS[word] for word in words if word in _UNITS}
    return units.pop() if len(units) == 1 else ""


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year


def _read(text: str, takes_numbers: bool) -> _Period | None:
    if not _SHAPE.fullmatch(text) or (not takes_numbers and re.fullmatch(r"\d+(\.\d+)?", text)):
        return None
    pieces = _PIECES.findall(text.casefold())
    numbers = [piece for piece in pieces if piece.isdigit()]
    words = [piece for piece in pieces if not piece.isdigit()]
    starts_with_word = bool(words) and pieces[0] == words[0]
    match words, numbers:
        case [], [digits] if len(digits) == 6:
            return _Period(int(digits[:4]), int(digits[4:]), "")
        case [], [one, other]:
            return _numbered(one, other, "", False)
        case [word], [year]:
            return _named_month(word, year, starts_with_word)
        case [word], [one, other] if word in _UNITS:
            return _numbered(one, other, _UNITS[word], starts_with_word)
    return None


def _named_month(name: str, year: str, name_is_first: bool) -> _Period | None:
    month = dates.month(name) or _GERMAN_MONTHS.get(name)
    # 25 Jan is a day.
    has_short_year = len(year) == 2 and name_is_first
    if month and (len(year) == 4 or has_short_year):
        return _Period(_year(year), month, "month", has_short_year)
    return None


def _numbered(one: str, other: str, unit: str, unit_is_first: bool) -> _Period | None:
    """The number follows its unit; without one, the year is the longer."""
    number_is_first = (unit_is_first and len(one) < 4) or len(other) == 4
    number, year = (one, other) if number_is_first else (other, one)
    is_year = len(year) == 4 or (len(year) == 2 and bool(unit))
    return _Period(_year(year), int(number), unit) if is_year and len(number) <= 2 else None


def period_starts(
    texts: Sequence[str], title: str, takes_numbers: bool
) -> list[dt.datetime | None]:
    """The first day of the period that each of a column's distinct `texts` names, if it does.

    The column's `title` may say what a bare number counts. `202701` and `01.2027` are periods only
    if it `takes_numbers`. Raises AmbiguityError.
    """
    periods = {text: period for text in texts if (period := _read(text, takes_numbers))}
    if not periods:
        return [None] * len(texts)
    _check_short_years(periods)
    bare_numbers = [period.number for period in periods.values() if not period.unit]
    has_weeks = sum(12 < number <= 53 for number in bare_numbers) > 1
    bare_unit = "week" if has_weeks else _unit_of(title) or "month"

    # A quarter among months, or a month among days, is their subtotal.
    units = {text: period.unit or bare_unit for text, period in periods.items()}
    counts = Counter(units.values())
    counts["day"] = sum(dates.is_date(text) for text in texts if text not in periods)
    usual = max(_RANKS, key=counts.__getitem__)
    wanted = _RANKS[: _RANKS.index(usual) + 1]
    return [periods[text].start(bare_unit) if units.get(text) in wanted else None for text in texts]


def _check_short_years(periods: Mapping[str, _Period]) -> None:
    """Months follow one another, so Jan-05 and Jan-06 in turn are days."""
    texts = [text for text, period in periods.items() if period.has_short_year]
    months = [periods[text].number for text in texts]
    repeats = sum(one == other for one, other in pairwise(months))
    if len(months) > 2 and repeats > len(months) / 2:
        problem = f"{texts[0]!r} could be a month, or a day without its year"
        raise AmbiguityError(problem, "Write the year in full")


def is_period(text: str) -> bool:
    """Whether it names a whole week, month, quarter, half or year."""
    return bool(_read(text, False) or _LONGER.fullmatch(text))
