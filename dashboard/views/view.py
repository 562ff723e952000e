"""Findings, and the views, tables and cards that they are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Columns = Mapping[str, Callable[[Any], object]]
"""Each heading, and how to spell its cell from a row of `DataFrame.itertuples`."""


class Bar(NamedTuple):
    """A bar from `low` to `high`, on an axis from `least` to `most`."""

    low: float
    high: float
    least: float
    most: float


class Sparkline(NamedTuple):
    """A series on an axis from `low` to `high`, in at most `width` characters.

    Where one character stands for several values, it shows their `summary`.
    """

    values: Sequence[float]
    low: float
    high: float
    width: int = 24
    summary: Literal["min", "max", "mean"] = "max"


Mark = Bar | Sparkline
"""The numbers for a small picture, which the terminal draws where a page has a figure."""


class Card(NamedTuple):
    """One KPI, set large."""

    label: str
    value: str
    unit: str
    interval: str
    spread: str


@dataclass(frozen=True)
class Listing:
    """A table as text.

    Attributes:
        headings: One for each column.
        rows: The cells of the rows that are shown.
        left: How many columns, from the first, hold names. The rest hold figures.
        total: How many rows there are, shown or not.
        marks: Nothing, or for each row what the terminal draws after it.
        mark_heading: What stands over the marks.
    """

    headings: list[str]
    rows: list[list[str]]
    left: int
    total: int
    marks: Sequence[Mark | None] = ()
    mark_heading: str = ""

    @classmethod
    def of(
        cls,
        frame: "pd.DataFrame",
        columns: Columns,
        left: int = 1,
        most: int = 10,
        *,
        mark: Callable[[Any], Mark | None] | None = None,
        mark_heading: str = "",
    ) -> "Listing":
        """Spells the `columns` of the first `most` rows, and makes the `mark` of each."""
        shown = list(frame.head(most).itertuples())
        rows = [_cells(row, columns) for row in shown]
        marks = [mark(row) for row in shown] if mark else []
        return cls(list(columns), rows, left, len(frame), marks, mark_heading)

    @property
    def is_cut_short(self) -> bool:
        """Whether there are more rows than it shows."""
        return self.total > len(self.rows)


def _cells(row: object, columns: Columns) -> list[str]:
    return [str(spell(row)) for spell in columns.values()]


@dataclass(frozen=True)
class View:
    """One finding, with the figure or table that shows it.

    Attributes:
        title: What it is about, in a few words.
        finding: What it shows, in a sentence. Blank where the headline has said it.
        draw: Makes the figure.
        listing: The table.
        data: All that lies behind it, for downloading.
        note: How to read it.
        wide: Whether it takes the whole width of a page.
        caption: How to read the figure. It is left out where the figure is.
        marks: What the terminal draws in place of the figure, each under its label.
    """

    title: str
    finding: str
    draw: "Callable[[], Figure] | None" = None
    listing: Listing | None = None
    data: "pd.DataFrame | None" = None
    note: str = ""
    wide: bool = False
    caption: str = ""
    marks: Mapping[str, Mark] = field(default_factory=dict)

    @cached_property
    def figure(self) -> "Figure | None":
        """The figure, which is drawn when it is first asked for."""
        return self.draw() if callable(self.draw) else self.draw

    @property
    def remark(self) -> str:
        """The note, and how much of the table is shown."""
        if not (self.listing and self.listing.is_cut_short):
            return self.note
        shown = f"The first {len(self.listing.rows):,} of {self.listing.total:,} rows."
        return f"{self.note} {shown}".strip()

    @property
    def footnote(self) -> str:
        """The caption and the remark, for wherever the figure is shown."""
        return f"{self.caption} {self.remark}".strip()


@dataclass(frozen=True)
class Findings:
    """All that is said about one subject.

    Attributes:
        title: The subject, in a few words.
        headline: The answer, in a sentence.
        views: What bears it out.
        warnings: Reasons to doubt it. The terminal prints them to standard error.
        cards: The chief figures of a table, set large. The terminal has only the table.
        request: What was asked, in a line.
    """

    title: str
    headline: str
    views: Sequence[View] = ()
    warnings: Sequence[str] = ()
    cards: Sequence[Card] = ()
    request: str = ""

    @classmethod
    def led_by_first(cls, title: str, views: Sequence[View]) -> "Findings":
        """Findings whose headline is the first view's finding, which then doesn't repeat it."""
        first, *others = views
        return cls(title, first.finding, [replace(first, finding=""), *others])
