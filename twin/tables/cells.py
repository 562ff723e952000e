"""Reads one cell as its column declares it."""

import datetime as dt
import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from twin import distributions, spelling
from twin.clock import DAY, MAX_DAYS
from twin.faults import AmbiguityError, CellError, InputError
from twin.options import option
from twin.schema import Column, Kind
from twin.tables import dates
from twin.tables.forecast_methods import read_method
from twin.tables.rows import Array
from twin.tables.sheets import as_text
from twin.tables.units import in_unit

MAX_LENGTH = 20_000
_LONGEST_VALUE = 100
_LARGEST_SHARE = 10
"""A column with no higher a limit holds shares or factors."""
_TICK = 1 / DAY
"""The clock's step, a microsecond, in days."""
_YES = ("yes", "y", "true", "1")
_NO = ("no", "n", "false", "0")
_ANCHOR = re.compile(r"(?i)start(?=$|\s*\+)|\d{4}-\d\d-\d\d(?: [\d:.]+)?(?= \+ )")
_ANSWERS = {"decimal": (".", ","), "day_first": (True, False)}
_ALIKE_DIGITS = str.maketrans("23456789", "1" * 8)
_ENDLESS = ("unlimited", "forever", "never", "inf", "infinite", "infinity")


@dataclass(frozen=True)
class Habits:
    """What a file as a whole shows about cells that could be read two ways; None where it shows
    nothing.
    """

    start: dt.datetime
    mark: str | None = "."
    day_first: bool | None = None
    exact: frozenset[str] = frozenset()
    """Texts that stand for typed numbers, whose point is a decimal one whatever the `mark`."""

    def for_cell(self, text: str) -> "Habits":
        """Those that hold for a cell with that `text`."""
        return replace(self, mark=".") if text in self.exact else self


_MEANS = {"nearest": "closest"}
"""Words that are spelt more like another keyword than the one that they mean."""


def read(column: Column, text: str, habits: Habits) -> object:
    """Reads the `text` as a cell of that `column`, in a file with those `habits`.

    Durations come back as days, and moments as days since the start. Raises CellError.
    """
    if len(text) > MAX_LENGTH:
        raise CellError(f"the cell is over {MAX_LENGTH:,} characters long", "Shorten it")
    habits = habits.for_cell(text)
    match column.kind:
        case Kind.TEXT | Kind.NAME:
            return text
        case Kind.KEYWORD:
            return _keyword(column, text)
        case Kind.FLAG:
            return _flag(text)
        case Kind.DATE:
            return dates.date(text, habits.day_first)
        case Kind.RANDOM | Kind.RANDOM_DURATION:
            return _random_amount(column, text, habits)
        case Kind.RANDOM_MOMENT:
            return _random_moment(text, habits)
        case Kind.FORECAST_METHOD:
            return read_method(text, habits.mark)
        case Kind.WEEKDAYS:
            return dates.weekdays(text)
        case Kind.TIME_OF_DAY:
            return dates.time_of_day(text)
        case Kind.WHEN:
            return _when(text, habits)
    if column.endless and column.kind is Kind.MOMENT and _is_never(text):
        return float(MAX_DAYS)
    if column.endless and text.casefold() in _ENDLESS:
        return math.inf
    value = _amount(column, text, habits)
    check_range(column, text, value)
    return value


def _is_never(text: str) -> bool:
    """Other systems write a date in the year 9999 for that."""
    is_last_year = "9999" in text and dates.looks_like_date(text) and dates.year(text) == 9999
    return is_last_year or text.casefold() in _ENDLESS


def _flag(text: str) -> bool:
    if text.casefold() not in _YES + _NO:
        raise CellError(f"{spelling.quote(text)} is neither yes nor no", "Write yes or no")
    return text.casefold() in _YES


def _random_amount(column: Column, text: str, habits: Habits) -> distributions.Distribution:
    is_time = column.kind is Kind.RANDOM_DURATION
    if column.takes_working_days:
        distribution = distributions.parse_lead_time(text, habits.mark)
    else:
        distribution = distributions.parse(text, is_time, habits.mark)
    if not isinstance(distribution, distributions.Reference):
        check_range(column, text, distribution.stated_mean)
    elif distribution.actual and column.name != "forecast_error":
        problem = "only forecast_error is fitted from a ratio"
        raise CellError(problem, "Give the history a column of the ratios")
    return replace(distribution, ceiling=1.0) if column.high == 1 else distribution


def _random_moment(text: str, habits: Habits) -> distributions.Distribution:
    if "(" not in text:
        return distributions.constant(_moment(text, habits))
    anchor = anchor_of(text)
    if not anchor:
        return distributions.parse(text, True, habits.mark)
    wait = distributions.parse(text.partition("+")[2].strip(), True, habits.mark)
    return wait.after(_moment(anchor, habits))


def _when(text: str, habits: Habits) -> tuple[str, float]:
    with suppress(CellError):
        return "weekday", dates.weekdays(text)
    if month := dates.month(text):
        return "month", month
    return "step", _moment(text, habits)


def say_which(answer: str) -> str:
    """The remedy for a doubt that the option `decimal` or `day_first` would `answer`."""
    return "Say which, with " + " or ".join(option(answer, each) for each in _ANSWERS[answer])


def read_each(texts: Array, read: Callable[[str], float]) -> Array:
    """What `read` makes of each of the `texts`, or NaN. Only an AmbiguityError gets through."""
    values = np.full(len(texts), np.nan)
    for place, text in enumerate(texts):
        try:
            if 0 < len(text) < _LONGEST_VALUE:
                values[place] = read(text)
        except AmbiguityError:
            raise
        except CellError:
            continue
    return values


def read_number(
    written: object, kind: Kind = Kind.NUMBER, start: dt.datetime = dt.datetime.min
) -> float:
    """Reads an option as a cell of that kind would be read. Raises InputError."""
    try:
        return _amount(Column("", kind, ""), as_text(written).strip(), Habits(start))
    except CellError as error:
        raise InputError(str(error)) from None


def read_date(written: object) -> dt.datetime:
    """Reads an option. Raises InputError."""
    try:
        return dates.date(as_text(written).strip(), None)
    except CellError as error:
        raise InputError(str(error)) from None


def anchor_of(text: str) -> str:
    """What a moment such as `start + 10` or `2027-01-04 + uniform(0, 9)` counts from, or blank."""
    found = _ANCHOR.match(text)
    return found[0].casefold() if found else ""


def _moment(text: str, habits: Habits) -> float:
    if anchor := anchor_of(text):
        days = 0.0 if anchor == "start" else _moment(anchor, habits)
        days += spelling.duration(text.partition("+")[2].strip() or "0", habits.mark)
    elif dates.looks_like_date(text):
        days = (dates.date(text, habits.day_first) - habits.start) / dt.timedelta(days=1)
    else:
        days = spelling.duration(text, habits.mark)
    if abs(days) > MAX_DAYS:
        raise CellError(
            f"{spelling.quote(text)} is over {MAX_DAYS:,} days from the start", "Correct it"
        )
    return days


def _amount(column: Column, text: str, habits: Habits) -> float:
    if column.of_percent and text.endswith("%"):
        raise CellError(f"{spelling.quote(text)} is a percentage", column.of_percent)
    if column.kind is Kind.MOMENT:
        return _moment(text, habits)
    if column.name == "payment_terms":
        text = re.sub(r"(?i)^net ?(?=\d)", "", text)
    if column.kind is Kind.DURATION:
        return (
            0.0
            if text.casefold() == column.default == "continuous"
            else spelling.duration(text, habits.mark)
        )
    if column.unit:
        return in_unit(text, column.unit, habits.mark)
    value = spelling.number(text, habits.mark)
    if column.kind is Kind.COUNT and not value.is_integer():
        raise CellError(f"{spelling.quote(text)} is not a whole number", "Round it")
    return value


def _keyword(column: Column, text: str) -> str:
    word = spelling.keyword(text)
    if word not in column.choices:
        raise CellError(
            f"{spelling.quote(text)} is unknown",
            spelling.suggest(_MEANS.get(word, word), column.choices),
        )
    return word


def check_range(column: Column, text: str, value: float) -> None:
    """Raises CellError unless the `value` of a cell's `text` is one that the `column` allows."""
    quoted = spelling.quote(text)
    is_time = column.kind in (Kind.DURATION, Kind.RANDOM_DURATION)
    is_under_a_tick = is_time and value < _TICK
    if column.positive and (value <= 0 or is_under_a_tick):
        blank = f", or leave it blank for {column.default}" if column.default else ""
        raise CellError(f"{quoted} is not above 0", f"Write more than 0{blank}")
    if value < column.low:
        raise CellError(f"{quoted} is below {column.low:g}", f"Write {column.low:g} or more")
    if value > column.high:
        may_be_percentage = column.high <= _LARGEST_SHARE
        percent = ", or add a % sign" if may_be_percentage else ""
        remedy = f"Write {column.high:g} or less{percent}"
        raise CellError(f"{quoted} is above {column.high:g}", remedy)


def decimal_mark(texts: Collection[str], implied: str | None) -> str | None:
    """The decimal mark that a file's `texts` show, failing that the one `implied` by its kind."""
    if implied and not any("," in text for text in texts if "(" not in text):
        return implied
    shown: set[str] = set()
    # Which marks fit doesn't depend on the digits, but for zeros. So few shapes stand for all.
    for shape in {text.translate(_ALIKE_DIGITS) for text in texts}:
        possible = spelling.readings(spelling.split_unit(shape)[0])
        if len(possible) == 1:
            shown.update(possible)
    return shown.pop() if len(shown) == 1 else None
