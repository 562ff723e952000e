"""Writes one cell with another decimal mark, or with its day and month in another order."""

import re
from collections.abc import Callable
from contextlib import suppress

from twin import distributions, spelling
from twin.faults import AmbiguityError, CellError
from twin.schema import Column
from twin.tables import cells, dates
from twin.tables.cells import Habits

_CALL = re.compile(r"(?P<lead>[^(]*?)(?P<name>[A-Za-z][\w -]*)\((?P<arguments>.*)(?P<end>\).*)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?!\d)|\d\d?[./ -] ?\d\d?[./ -] ?(\d{4}|\d\d)(?!\d)")
_OTHER_MARK = {".": ",", ",": "."}

_Change = Callable[[str, str], str]
"""Takes a number, and what parts it from a distribution's other arguments, if it is one."""


def _change_numbers(text: str, mark: str | None, change: _Change) -> str:
    """Finds them in a cell such as `2.5 h`, `start + 2.5` or `1.2 * gamma(2, 0.5)`."""
    call = _CALL.fullmatch(text)
    lead = call["lead"] if call else text
    anchor = lead[: len(cells.anchor_of(lead))]
    lead = anchor + _change_amount(lead.removeprefix(anchor), "", change)
    if not call:
        return lead
    separator = distributions.separator(call["name"], call["arguments"], mark)
    pieces = re.split(f"([{separator}=:])", call["arguments"])
    arguments = "".join(_change_amount(piece, separator, change) for piece in pieces)
    return f"{lead}{call['name']}({arguments}{call['end']}"


def _change_amount(text: str, separator: str, change: _Change) -> str:
    amount, _ = spelling.split_unit(text.strip(" +*"))
    if not spelling.readings(amount):
        return text
    return text.replace(amount, change(amount, separator), 1)


def numbers_in(text: str) -> list[str]:
    """Those of a cell, as they are written."""
    found = []

    def note(number: str, _: str) -> str:
        found.append(number)
        return number

    _change_numbers(text, ",", note)
    return found


def has_two_readings(number: str) -> bool:
    """Whether the decimal marks disagree on it, as they do on 1.200 and on 1.200%."""
    return len(set(spelling.readings(number).values())) > 1


def is_unsettled(column: Column, text: str, habits: Habits) -> bool:
    """Whether a cell of that `column` could be read two ways, for all that the `habits` show."""
    try:
        cells.read(column, text, habits)
    except CellError as error:
        return isinstance(error, AmbiguityError)
    return False


def with_mark(text: str, read: str, write: str, is_pinned: bool = False) -> str:
    """A cell with another decimal mark, and without the other mark between its thousands.

    Args:
        text: The cell.
        read: The mark of those of its numbers that don't show theirs.
        write: The one to give them. Arguments that commas part always have points.
        is_pinned: Add a fourth decimal to a number such as 2.125, so that it has one reading.
    """

    def change(number: str, separator: str) -> str:
        possible = spelling.readings(number)
        mark = read if read in possible else next(iter(possible))
        wanted = "." if separator and ";" not in text else write
        written = number.replace(_OTHER_MARK[mark], "").replace(mark, wanted)
        if is_pinned and has_two_readings(written):
            return re.sub(r"[.,]\d{3}", r"\g<0>0", written)
        return written

    return _change_numbers(text, read, change)


def with_order(text: str, read: bool | None, form: str) -> str:
    """A cell with its date in another form. Any other cell stays as it is.

    Args:
        text: The cell.
        read: Whether the day comes first, if the date doesn't show it.
        form: As for `strftime`, without the time.

    Raises:
        AmbiguityError: If nothing settles the order.
    """
    found = _DAY.match(text)
    if not found or "+ " in text or not dates.is_date(found[0]):
        return text
    day = dates.date(found[0], read)
    clock = re.sub("^T", " ", text[found.end() :])
    return day.strftime(form) + clock


def respell(column: Column, text: str, may_be_date: bool, habits: Habits) -> str:
    """The cell as it would be written with decimal points and year-first dates."""
    habits = habits.for_cell(text)
    if _CALL.fullmatch(text) or "+ " in text:
        is_doubtful = any(map(has_two_readings, numbers_in(text)))
        if is_doubtful and is_unsettled(column, text, habits):
            return text
        return with_mark(text, habits.mark or ".", ".").replace(";", ",")
    with suppress(CellError):
        if may_be_date and text and dates.looks_like_date(text):
            return dates.date(text, habits.day_first).isoformat(" ").removesuffix(" 00:00:00")
        amount, unit = spelling.split_unit(text)
        if "," in text or habits.mark == ",":
            return f"{spelling.number(amount, habits.mark):.15g} {unit}".strip()
    return text
