"""The one face that every kind of table shows: a text file, a sheet, Parquet or a DataFrame."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from twin import spelling
from twin.faults import Findings
from twin.schema import Table
from twin.tables.columns import from_frame
from twin.tables.delimited import read_delimited
from twin.tables.parquet import load_parquet
from twin.tables.sheets import Sheet
from twin.tables.workbooks import Workbook


@dataclass(frozen=True)
class Reader(ABC):
    """What may be a table. Nothing is read until it is asked for.

    Attributes:
        title: What it is called, without a file's ending.
        file: How a fault names it.
    """

    title: str
    file: str

    @property
    def name(self) -> str:
        """Its title as a keyword."""
        return spelling.keyword(self.title)

    @property
    def is_hidden(self) -> bool:
        """Whether a person who opens the file doesn't see it."""
        return False

    @abstractmethod
    def read(self, table: Table, findings: Findings) -> Sheet:
        """Reads it as that `table`. Raises CellError, and adds lesser faults to `findings`."""

    def read_top(self, table: Table, findings: Findings, rows: int) -> Sheet:
        """As `read`, but it may stop after so many `rows`."""
        return self.read(table, findings)


@dataclass(frozen=True)
class TextReader(Reader):
    """A file with a separator between its cells."""

    path: Path

    def read(self, table: Table, findings: Findings) -> Sheet:
        return read_delimited(self.path, table, findings)

    def read_top(self, table: Table, findings: Findings, rows: int) -> Sheet:
        return read_delimited(self.path, table, findings, rows)


@dataclass(frozen=True)
class SheetReader(Reader):
    """The `sheet` of that title in a `workbook`."""

    workbook: Workbook
    sheet: str

    @property
    def is_hidden(self) -> bool:
        return self.sheet not in self.workbook.shown

    def read(self, table: Table, findings: Findings) -> Sheet:
        return self.workbook.read(self.sheet, table, findings)

    def read_top(self, table: Table, findings: Findings, rows: int) -> Sheet:
        return self.workbook.read_top(self.sheet, table, findings, rows)


@dataclass(frozen=True)
class TypedReader(Reader):
    """A source with titles and types of its own, which are kept."""

    @abstractmethod
    def load(self) -> pd.DataFrame:
        """All of it. Raises CellError."""

    def read(self, table: Table, findings: Findings) -> Sheet:
        return from_frame(self.file, table, self.load(), findings)


@dataclass(frozen=True)
class FrameReader(TypedReader):
    """A DataFrame, or what pandas makes one of."""

    frame: Any

    def load(self) -> pd.DataFrame:
        return pd.DataFrame(self.frame)


@dataclass(frozen=True)
class ParquetReader(TypedReader):
    """A Parquet file, or a folder of its parts."""

    path: Path

    def load(self) -> pd.DataFrame:
        return load_parquet(self.path)

    def read_top(self, table: Table, findings: Findings, rows: int) -> Sheet:
        return from_frame(self.file, table, load_parquet(self.path, rows), findings)
