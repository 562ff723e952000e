"""A finding, with the picture or table that shows it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

Columns = Mapping[str, Callable[[Any], object]]
"""Each heading, and how to spell its cell from a row."""


class Card(NamedTuple):
    """One KPI."""

    label: str
    value: str
    unit: str
    interval: str
    spread: str


@dataclass(frozen=True)
class Listing:
    """A table for reading: text under headings. The first `left` columns are names, and the rest figures."""

    headings: list[str]
    rows: list[list[str]]
    left: int
    total: int

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Columns, left: int = 1, most: int = 10) -> "Listing":
        rows = [
            [str(spell(row)) for spell in columns.values()] for row in frame.head(most).itertuples()
        ]
        return cls(list(columns), rows, left, len(frame))


@dataclass(frozen=True)
class View:
    """`data` is all that lies behind it, for downloading."""

    title: str
    finding: str
    figure: Any = None
    listing: Listing | None = None
    data: pd.DataFrame | None = None
    note: str = ""
    wide: bool = False

    @property
    def remark(self) -> str:
        listing = self.listing
        cut = (
            f"The first {len(listing.rows):,} of {listing.total:,} rows."
            if listing and listing.total > len(listing.rows)
            else ""
        )
        return f"{self.note} {cut}".strip()
