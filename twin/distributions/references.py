"""Cells that point to a history, such as `fit(receipts.days)`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from twin import spelling
from twin.distributions.distribution import Distribution
from twin.faults import CellError

METHODS = ("fit", "empirical", "resample")
_MENTION = re.compile(
    rf"\b(?:{'|'.join(METHODS)}) *\(([^.()\n]{{1,200}})\.([^,;()\n]{{0,200}})", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Reference(Distribution):
    """Stands in for a distribution until its row's names are known.

    Its `scale` is the cell's factor and unit.

    Attributes:
        method: `fit`, `empirical` or `resample`.
        table: The history.
        column: Its column of values.
        since: If given, the values are the days from this column's date to that of `column`.
        actual: If given, `column` holds past forecasts, and this one what was then ordered.
        block: The days that are resampled together; None for the usual number.
        seasons: Whether resampling takes the seasons out, and puts them back.
    """

    method: str = ""
    table: str = ""
    column: str = ""
    since: str = ""
    actual: str = ""
    block: float | None = None
    seasons: bool = True

    @property
    def unscaled_law(self) -> tuple[object, ...]:
        """Equal for cells that differ at most in their scale."""
        values = (self.table, self.column, self.since, self.actual)
        return self.method, values, self.block, self.seasons, self.shift, self.in_working_days

    @property
    def law(self) -> tuple[object, ...]:
        """Equal for cells that draw alike."""
        return self.unscaled_law, self.scale

    def __str__(self) -> str:
        values = f"{self.table}.{self.column}"
        if self.since:
            values += f" - {self.table}.{self.since}"
        if self.actual:
            values += f" / {self.table}.{self.actual}"
        return f"{self.method}({values})"


def mentioned(text: str) -> Iterator[tuple[str, str]]:
    """The table and the first column of each reference in any text."""
    for table, columns in _MENTION.findall(text):
        first_column = re.split(" [-/÷] ", columns)[0]
        yield spelling.keyword(table), spelling.keyword(first_column)


def read_reference(method: str, arguments: list[str]) -> Reference:
    """Reads the arguments of one of the METHODS. Raises CellError if they make no sense."""
    values, *options = arguments
    table, column, since = _read_values(method, values)
    column, actual = _read_ratio(method, table, column)
    block, seasons = _read_options(method, options)
    return Reference(
        stated_mean=1.0,
        method=method,
        table=spelling.keyword(table),
        column=column,
        since=since,
        actual=actual,
        block=block,
        seasons=seasons,
    )


def _read_values(method: str, text: str) -> tuple[str, str, str]:
    """The table, column and `since` of `receipts.days` or `receipts.arrived - receipts.sent`."""
    table, _, columns = (part.strip() for part in text.partition("."))
    if not table or not columns:
        problem = f"{method} takes a column of a history"
        raise CellError(problem, f"Write it like {method}(receipts.days)")
    minus = re.search(rf"\s*[-−–]\s*{re.escape(table)}\.", columns, re.IGNORECASE)
    if not minus:
        return table, columns, ""
    if method == "resample":
        problem = "resample takes one column of quantities"
        raise CellError(problem, "Write it like resample(sales.quantity)")
    return table, columns[: minus.start()], columns[minus.end() :]


def _read_ratio(method: str, table: str, columns: str) -> tuple[str, str]:
    """The two columns of `forecast / past.actual`. Without a division, the second is blank."""
    division = re.search(rf"\s*[/÷]\s*{re.escape(table)}\.", columns, re.IGNORECASE)
    if not division:
        return columns, ""
    if method != "fit":
        raise CellError("only fit takes a ratio", "Write it like fit(past.forecast / past.actual)")
    return columns[: division.start()], columns[division.end() :]


def _read_options(method: str, arguments: list[str]) -> tuple[float | None, bool]:
    """`block` and `seasons`."""
    given = {}
    for argument in arguments:
        label, _, value = argument.partition("=")
        given[spelling.keyword(label)] = value.strip()
    allowed = ("block", "seasons") if method == "resample" else ()
    if given.keys() - allowed:
        raise CellError(f"{method} has no such option", "Only resample has any: block and seasons")

    block = spelling.duration(given["block"]) if "block" in given else None
    seasons = given.get("seasons", "yes").casefold()
    block_is_empty = block is not None and block <= 0
    if block_is_empty or seasons not in ("yes", "no"):
        raise CellError("block is a length of time, and seasons is yes or no", "Correct it")
    return block, seasons == "yes"
