"""A model being edited: its tables and scenarios as text, faults and all."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from twin.faults import CellError, Fault, Findings, InputError, ModelError
from twin.files import replace_files, undo_broken_save
from twin.model.loading import name_of_source, scenario_path
from twin.model.model import Model, build
from twin.model.outline import MAX_BYTES, Written
from twin.model.scenario_file import read_scenarios
from twin.schema import TABLES
from twin.tables import (
    SCENARIO_FILES,
    TABLE_FILES,
    Sheet,
    as_delimited,
    as_parquet,
    match_columns,
    plain_cells,
    read_sheets,
    read_text,
)

SCENARIOS = SCENARIO_FILES[0]
_FIRST_ROW = 2
"""As a spreadsheet numbers the row under the header."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A model's tables and scenarios, which may have faults. Each edit gives a new draft.

    Its faults name the table, not the file, and count the table's rows from 2.

    Attributes:
        sheets: The tables as text, by name.
        scenarios: The text of scenarios.yaml.
        changed: The names of the tables that have been edited, and scenarios.yaml if that has.
        source_name: The name of the folder or workbook that it was opened from.
    """

    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    scenarios: str = ""
    changed: frozenset[str] = frozenset()
    source_name: str = ""

    @classmethod
    def open(cls, path: Path) -> "Draft":
        """Reads a model without checking it, and keeps the columns and tables that it would ignore.

        Args:
            path: A folder or a workbook.

        Raises:
            InputError: A file can't be read, or none is a model's table.
        """
        undo_broken_save(path)
        findings = Findings()
        scenarios = _scenario_text(path, findings)
        sheets = read_sheets(path, findings, scenarios, everything=True)
        findings.raise_faults()
        if sheets.keys().isdisjoint(TABLES):
            raise InputError(f"{path.name} holds no table of a model, such as sites or products.")
        renumbered = {name: _with_cells(sheet, sheet.cells) for name, sheet in sheets.items()}
        return cls(renumbered, scenarios, source_name=name_of_source(path))

    def table(self, name: str) -> pd.DataFrame:
        """That table's cells with every declared column, whether the model has the table or not."""
        cells = self._sheet(name).cells
        lacking = [column for column in TABLES[name].columns if column not in cells]
        return cells.reindex(columns=[*cells, *lacking], fill_value="").astype(object)

    def plain_tables(self) -> dict[str, pd.DataFrame]:
        """All tables with decimal points and year-first dates, which mean the same in any file."""
        return {name: plain_cells(name, sheet) for name, sheet in self.sheets.items()}

    def with_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        """With a table's `cells` replaced. Optional columns that are new and blank are left out."""
        sheet = self._sheet(name)
        declared = TABLES[name].columns
        kept = [
            column
            for column in cells
            if column in sheet.cells or declared[column].required or (cells[column] != "").any()
        ]
        return self._with_sheet(name, _with_cells(sheet, cells[kept]))

    def with_plain_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        """With a table's `cells` replaced by ones that have decimal points, whatever it had."""
        file = self._sheet(name).file
        return self._with_sheet(name, Sheet(file, cells.astype(object)))

    def with_scenarios(self, text: str) -> "Draft":
        """With another `text` for scenarios.yaml."""
        return replace(self, scenarios=text, changed=self.changed | {SCENARIOS})

    def _sheet(self, name: str) -> Sheet:
        if name in self.sheets:
            return self.sheets[name]
        return Sheet(f"{name}.csv", pd.DataFrame())

    def _with_sheet(self, name: str, sheet: Sheet) -> "Draft":
        sheets = {**self.sheets, name: sheet}
        return replace(self, sheets=sheets, changed=self.changed | {name})

    @property
    def model(self) -> Model:
        """The checked model. Raises ModelError if it has faults."""
        if isinstance(self._checked, ModelError):
            raise ModelError(self._checked.faults, self._checked.warnings)
        return self._checked

    @property
    def faults(self) -> tuple[Fault, ...]:
        """What keeps it from being a model."""
        return self._checked.faults if isinstance(self._checked, ModelError) else ()

    @property
    def warnings(self) -> tuple[Fault, ...]:
        """What is allowed but looks wrong."""
        return self._checked.warnings

    @cached_property
    def _checked(self) -> Model | ModelError:
        findings = Findings()
        sheets = {}
        for name, sheet in self.sheets.items():
            try:
                sheets[name] = _matched(name, sheet, findings) if name in TABLES else sheet
            except CellError as error:
                findings.fault(name, None, None, error.problem, error.remedy)
        try:
            scenarios = read_scenarios(Written(SCENARIOS, self.scenarios), findings)
            return build(sheets, scenarios, findings, self.source_name)
        except ModelError as error:
            return error

    def files(self) -> dict[str, bytes]:
        """A folder of CSV files that holds all of it, as each one's content by its name."""
        files = {f"{name}.csv": self._content(name, ".csv") for name in self.sheets}
        if self.scenarios:
            files[SCENARIOS] = self.scenarios.encode()
        return files

    def can_save(self, path: Path) -> bool:
        """Whether every edited table is a file of its own in the folder `path`."""
        files = [path / self.sheets[name].file for name in self._changed_tables]
        return all(path.is_dir() and _is_writable(file) for file in files)

    def save(self, path: Path) -> Path | None:
        """Writes all that has changed, or nothing, to where it came from.

        Args:
            path: The folder; or the workbook, if only the scenarios beside it have changed.

        Returns:
            The folder that has the previous versions, if any file was replaced.

        Raises:
            InputError: It would write over a workbook, or a file is in use.
        """
        if not self.can_save(path):
            raise InputError(
                f"{path.name} may hold formulas and formats, so it isn't written over. "
                "Save to a folder."
            )
        files = {}
        for name in self._changed_tables:
            file = self.sheets[name].file
            files[file] = self._content(name, Path(file).suffix.lower())
        if SCENARIOS in self.changed:
            present = scenario_path(path)
            files[present.name if present else SCENARIOS] = self.scenarios.encode()
        folder = path if path.is_dir() else path.parent
        return replace_files(folder, files.items())

    @property
    def _changed_tables(self) -> frozenset[str]:
        return self.changed - {SCENARIOS}

    def _content(self, name: str, suffix: str) -> bytes:
        sheet = self.sheets[name]
        if suffix == ".parquet":
            return as_parquet(sheet.cells)
        return as_delimited(TABLES.get(name), sheet, has_tabs=suffix == ".tsv")


def _scenario_text(path: Path, findings: Findings) -> str:
    file = scenario_path(path)
    try:
        return read_text(file, MAX_BYTES) if file else ""
    except CellError as error:
        findings.fault(SCENARIOS, None, None, error.problem, error.remedy)
        return ""


def _with_cells(sheet: Sheet, cells: pd.DataFrame) -> Sheet:
    """With rows numbered from 0."""
    return replace(sheet, cells=cells.reset_index(drop=True))


def _matched(name: str, sheet: Sheet, findings: Findings) -> Sheet:
    """With its columns matched to the table's, as reading a file does."""
    columns = list(sheet.cells.items())
    cells = match_columns(TABLES[name], columns, _FIRST_ROW, findings)
    return Sheet(name, cells, sheet.mark, exact=sheet.exact)


def _is_writable(file: Path) -> bool:
    return file.suffix.lower() in TABLE_FILES and not file.is_dir()
