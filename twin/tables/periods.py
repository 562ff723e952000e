"""How people spell whole weeks, months and quarters, such as `2027-W05`, `Jan-98` and `Q1 2027`."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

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
}
_GERMAN_MONTHS |= {"okt": 10, "oktober": 10, "dez": 12, "dezember": 12}
_PIECES = re.compile(r"\d+|[^\W\d_]+")
_SHAPE = re.compile(r"[0-9A-Za-zäÄ '’./_-]{4,20}")


class _Period(NamedTuple):
    """`unit` is blank where a bare number could count weeks or months."""

    year: int
    number: int
    unit: str
    has_short_year: bool = False

    def start(self, unit: str) -> dt.datetime | None:
        with suppress(ValueError):
            if (self.unit or unit) == "week":
                return dt.datetime.fromisocalendar(self.year, self.number, 1)
            return dt.datetime(
                self.year, 3 * self.number - 2 if self.unit == "quarter" else self.number, 1
            )
        return None


def unit_of(title: str) -> str:
    """The week, month or quarter that a column's `title` speaks of; else blank."""
    words = _PIECES.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold())
    units = {_UNITS.get(word.removeprefix("year"), "") for word in words if len(word) > 1} - {""}
    return units.pop() if len(units) == 1 else ""


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year


def _read(text: str, takes_numbers: bool) -> _Period | None:
    pieces = _PIECES.findall(text.casefold()) if _SHAPE.fullmatch(text) else []
    numbers = [piece for piece in pieces if piece.isdigit()]
    words = [piece for piece in pieces if not piece.isdigit()]
    if not (words or takes_numbers) and re.fullmatch(r"\d+(\.\d+)?", text):
        return None
    if not words and len(numbers) == 1 and len(numbers[0]) == 6:
        numbers = [numbers[0][:4], numbers[0][4:]]
    if (
        len(words) == 1
        and len(numbers) == 1
        and (month := dates.month(words[0]) or _GERMAN_MONTHS.get(words[0]))
    ):
        is_year = len(numbers[0]) == 4 or (len(numbers[0]) == 2 and pieces[0] == words[0])
        return _Period(_year(numbers[0]), month, "month", len(numbers[0]) == 2) if is_year else None
    if len(numbers) != 2 or len(words) > 1 or (words and words[0] not in _UNITS):
        return None
    # The number follows its letter; without one, the year is the longer.
    follows_letter = words and pieces[0] == words[0] and len(numbers[0]) < 4
    number, year = numbers if follows_letter or len(numbers[1]) == 4 else numbers[::-1]
    if len(number) > 2 or len(year) not in ((2, 4) if words else (4,)):
        return None
    return _Period(_year(year), int(number), _UNITS[words[0]] if words else "")


def period_starts(
    texts: Sequence[str], title: str, takes_numbers: bool
) -> list[dt.datetime | None]:
    """The first day of the period that each of a column's distinct `texts` names, if it does.

    The column's `title` may say what a bare number counts. `202701` and `01.2027` are periods only if it
    `takes_numbers`. Raises AmbiguityError.
    """
    periods = [_read(text, takes_numbers) for text in texts]
    short = [period for period in periods if period and period.has_short_year]
    same_month = sum(one.number == other.number for one, other in pairwise(short))
    if len(short) > 2 and same_month > len(short) / 2:
        example = texts[periods.index(short[0])]
        raise AmbiguityError(
            f"{example!r} could be a month, or a day without its year", "Write the year in full"
        )
    has_weeks = (
        sum(12 < period.number <= 53 for period in periods if period and not period.unit) > 1
    )
    unit = "week" if has_weeks else unit_of(title)
    # A quarter among months, or a month among days, is their subtotal.
    ranks = [_RANKS.index(each.unit or unit or "month") if each else 0 for each in periods]
    if not any(ranks):
        return [None] * len(texts)
    counts = Counter(
        rank for rank, text in zip(ranks, texts, strict=True) if rank or dates.is_date(text)
    )
    usual = max(counts, key=counts.__getitem__, default=0)
    return [
        each.start(unit) if each and rank <= usual else None
        for each, rank in zip(periods, ranks, strict=True)
    ]


def is_period(text: str) -> bool:
    """Whether it names a whole week, month, quarter, half or year."""
    return bool(
        _read(text, False)
        or re.fullmatch(r"(?i)(fy|[hq]\d)?[ -]?((19|20)?\d\d)?[ -]?(h\d|ytd)?", text)
    )
