"""Cells that point to a history, such as `fit(receipts.days)`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from twin import spelling
from twin.distributions.families import Distribution
from twin.faults import CellError

METHODS = ("fit", "empirical", "resample")
_MENTION = re.compile(
    rf"\b(?:{'|'.join(METHODS)}) *\(([^.()\n]{{1,200}})\.([^,;()\n]{{0,200}})", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Reference(Distribution):
    """Stands in until the row's names are known; its `scale` is the cell's factor and unit.

    With `since`, the values are the days from that column's date to `column`'s.
    """

    method: str = ""
    table: str = ""
    column: str = ""
    since: str = ""
    block: float | None = None
    seasons: bool = True

    @property
    def law(self) -> tuple[object, ...]:
        return (
            self.method,
            self.table,
            self.column,
            self.since,
            self.block,
            self.seasons,
            self.shift,
            self.scale,
        )

    def __str__(self) -> str:
        since = f" - {self.table}.{self.since}" * bool(self.since)
        return f"{self.method}({self.table}.{self.column}{since})"


def mentioned(text: str) -> Iterator[tuple[str, str]]:
    """The table and the first column of each reference in any text."""
    for table, column in _MENTION.findall(text):
        yield spelling.keyword(table), spelling.keyword(column.partition(" - ")[0])


def read_reference(method: str, arguments: list[str]) -> Reference:
    table, _, columns = (part.strip() for part in arguments[0].partition("."))
    if not (table and columns):
        raise CellError(
            f"{method} takes a column of a history", f"Write it like {method}(receipts.days)"
        )
    column, *since = re.split(
        rf"\s*[-−–]\s*{re.escape(table)}\.", columns, maxsplit=1, flags=re.IGNORECASE
    )
    options = {
        spelling.keyword(label): value.strip()
        for label, _, value in (a.partition("=") for a in arguments[1:])
    }
    if method == "resample" and since:
        raise CellError(
            "resample takes one column of quantities", "Write it like resample(sales.quantity)"
        )
    if options.keys() - ({"block", "seasons"} if method == "resample" else set()):
        raise CellError(f"{method} has no such option", "Only resample has any: block and seasons")
    block = spelling.duration(options["block"]) if "block" in options else None
    if (seasons := options.get("seasons", "yes").casefold()) not in ("yes", "no") or (
        block is not None and block <= 0
    ):
        raise CellError("block is a length of time, and seasons is yes or no", "Correct it")
    return Reference(
        1.0,
        method=method,
        table=spelling.keyword(table),
        column=column,
        since="".join(since),
        block=block,
        seasons=seasons == "yes",
    )
