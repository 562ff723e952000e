"""A model being edited: its tables and scenarios as text, faults and all."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from twin.faults import CellError, Fault, Findings, InputError, ModelError
from twin.files import replace_files, undo_broken_save
from twin.model.model import Model, build, name_of_source, read_scenarios, scenario_path
from twin.model.outline import MAX_BYTES, Written
from twin.schema import TABLES
from twin.tables import (
    SCENARIO_FILES,
    Sheet,
    as_delimited,
    as_parquet,
    match_columns,
    plain_cells,
    read_sheets,
    read_text,
)

SCENARIOS = SCENARIO_FILES[0]
_WRITTEN = (".csv", ".tsv", ".parquet")


@dataclass(frozen=True, eq=False)
class Draft:
    """It never changes: each edit gives a new one. Faults name the table, and count its rows from 2."""

    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    scenarios: str = ""
    changed: frozenset[str] = frozenset()
    """The tables that have been edited, and SCENARIOS."""
    source_name: str = ""

    @classmethod
    def open(cls, path: Path) -> "Draft":
        """Keeps the columns and tables that a model would ignore. Raises InputError only if a file can't be read."""
        undo_broken_save(path)
        findings, text = Findings(), ""
        try:
            text = (
                read_text(file, MAX_BYTES)
                if path.exists() and (file := scenario_path(path))
                else ""
            )
        except CellError as error:
            findings.fault(SCENARIOS, None, None, error.problem, error.remedy)
        sheets = read_sheets(path, findings, text, everything=True)
        findings.raise_faults()
        if not sheets.keys() & TABLES.keys():
            raise InputError(f"{path.name} holds no table of a model, such as sites or products.")
        return cls(
            {
                name: replace(each, cells=each.cells.reset_index(drop=True))
                for name, each in sheets.items()
            },
            text,
            source_name=name_of_source(path),
        )

    def table(self, name: str) -> pd.DataFrame:
        """With every declared column, whether the model has the table or not."""
        cells = self.sheets[name].cells if name in self.sheets else pd.DataFrame()
        return cells.reindex(
            columns=list(dict.fromkeys([*cells, *TABLES[name].columns])), fill_value=""
        ).astype(object)

    def with_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        sheet, declared = (
            self.sheets.get(name, Sheet(f"{name}.csv", pd.DataFrame())),
            TABLES[name].columns,
        )
        kept = [
            each
            for each in cells
            if each in sheet.cells or declared[each].required or (cells[each] != "").any()
        ]
        sheets = {**self.sheets, name: replace(sheet, cells=cells[kept].reset_index(drop=True))}
        return replace(self, sheets=sheets, changed=self.changed | {name})

    def with_plain_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        """With decimal points, whatever the table had."""
        sheet = Sheet(
            self.sheets[name].file if name in self.sheets else f"{name}.csv", cells.astype(object)
        )
        return replace(self, sheets={**self.sheets, name: sheet}, changed=self.changed | {name})

    def with_scenarios(self, text: str) -> "Draft":
        return replace(self, scenarios=text, changed=self.changed | {SCENARIOS})

    def plain_tables(self) -> dict[str, pd.DataFrame]:
        """With decimal points and year-first dates, so that each cell means the same in any kind of file."""
        return {name: plain_cells(name, sheet) for name, sheet in self.sheets.items()}

    @cached_property
    def _checked(self) -> Model | ModelError:
        findings, sheets = Findings(), dict(self.sheets)
        for name, sheet in ((name, sheet) for name, sheet in self.sheets.items() if name in TABLES):
            try:
                cells = match_columns(TABLES[name], list(sheet.cells.items()), 2, findings)
                sheets[name] = Sheet(name, cells, sheet.mark, exact=sheet.exact)
            except CellError as error:
                findings.fault(name, None, None, error.problem, error.remedy)
                del sheets[name]
        try:
            scenarios = read_scenarios(Written(SCENARIOS, self.scenarios), findings)
            return build(sheets, scenarios, findings, self.source_name)
        except ModelError as error:
            return error

    @property
    def model(self) -> Model:
        """Raises ModelError if it has faults."""
        if isinstance(self._checked, ModelError):
            raise ModelError(self._checked.faults, self._checked.warnings)
        return self._checked

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self._checked.faults if isinstance(self._checked, ModelError) else ()

    @property
    def warnings(self) -> tuple[Fault, ...]:
        return self._checked.warnings

    def _file(self, name: str, own_kind: bool) -> tuple[str, bytes]:
        if name == SCENARIOS:
            return name, self.scenarios.encode()
        sheet = self.sheets[name]
        file = sheet.file if own_kind else f"{name}.csv"
        if file.lower().endswith(".parquet"):
            return file, as_parquet(sheet.cells)
        return file, as_delimited(TABLES.get(name), sheet, has_tabs=file.lower().endswith(".tsv"))

    def files(self) -> dict[str, bytes]:
        """A folder of CSV files that holds all of it."""
        return dict(
            self._file(name, own_kind=False)
            for name in [*self.sheets, *[SCENARIOS] * bool(self.scenarios)]
        )

    def can_save(self, path: Path) -> bool:
        """Whether every edited table is a file of its own in the folder `path`. A workbook is never written over."""
        files = [path / self.sheets[name].file for name in self.changed - {SCENARIOS}]
        return all(
            path.is_dir() and file.suffix.lower() in _WRITTEN and not file.is_dir()
            for file in files
        )

    def save(self, path: Path) -> Path | None:
        """Writes all that has changed, or nothing, to where it came from. Returns where the previous versions are."""
        if not self.can_save(path):
            raise InputError(
                f"{path.name} may hold formulas and formats, so it isn't written over. Save to a folder."
            )
        files = dict(self._file(name, own_kind=True) for name in self.changed)
        if SCENARIOS in files and (own := scenario_path(path)):
            files[own.name] = files.pop(SCENARIOS)
        return replace_files(path if path.is_dir() else path.parent, files.items())
