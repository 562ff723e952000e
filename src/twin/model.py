"""A model: its tables as given, checked and resolved."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from twin.faults import Fault, Findings
from twin.network import Network, resolve
from twin.tables import Sheet, Source, read_sheets, type_tables


@dataclass(frozen=True, eq=False)
class Model:
    """A checked supply chain. It never changes; to vary one, edit its `tables` and load those."""

    sheets: Mapping[str, Sheet] = field(repr=False)
    network: Network = field(repr=False)
    warnings: tuple[Fault, ...] = field(repr=False)

    @property
    def name(self) -> str:
        return self.network.settings.name

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A copy of every table, with its cells as text."""
        return {name: sheet.cells.reset_index(drop=True) for name, sheet in self.sheets.items()}

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the cells, whatever file they came from."""
        digest = hashlib.sha256()
        for name, sheet in sorted(self.sheets.items()):
            for column in sorted(sheet.cells):
                digest.update("\0".join([name, column, *sheet.cells[column].tolist(), ""]).encode())
        return digest.hexdigest()

    def sizes(self) -> dict[str, int]:
        """How many of each thing the model has, once selectors are expanded."""
        names = ("sites", "products", "stocks", "lanes", "lines", "demand", "orders")
        return {name: len(getattr(self.network, name)) for name in names}


def load(source: Source) -> Model:
    """Reads a folder of CSV, TSV or Parquet files, a workbook, or a dict of DataFrames.

    Raises ModelError with every fault in it.
    """
    findings = Findings()
    sheets = read_sheets(source, findings)
    network = resolve(*type_tables(sheets, findings), findings)
    return Model(sheets, network, findings.warnings)
