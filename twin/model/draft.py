"""A model being edited: its tables and scenarios as text, faults and all."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import CellError, Fault, Findings, InputError, ModelError
from twin.files import replace_files, undo_broken_save
from twin.model.loading import name_of_source, scenario_path
from twin.model.model import Model, build
from twin.model.outline import MAX_BYTES, Written
from twin.model.scenario_file import read_scenarios
from twin.schema import NEW_TABLES, TABLES, Table
from twin.tables import (
    FIRST_ROW,
    SCENARIO_FILES,
    TABLE_FILES,
    Sheet,
    Texts,
    as_delimited,
    as_parquet,
    as_written,
    match_columns,
    plain_cells,
    read_sheets,
    read_text,
    referred_to,
    table_meant,
)

SCENARIOS = SCENARIO_FILES[0]
_UNFIT_FOR_FILES = re.compile(r'^\.|[\x00-\x1f<>:"/\\|?*]')


@dataclass(frozen=True, eq=False)
class Draft:
    """A model's tables and scenarios, which may have faults. Each edit gives a new draft.

    Its faults name the table, not the file, and count the table's rows from 2.

    Attributes:
        sheets: The tables as text, by name.
        scenarios: The text of scenarios.yaml.
        changed: The names of the tables that have been edited, and scenarios.yaml if that has.
        source_name: The name of the folder or workbook that it was opened from.
        stored: The file, or the workbook's sheet, that holds each table there.
        reading_faults: What is wrong with those files, and doesn't show in the tables.
    """

    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    scenarios: str = ""
    changed: frozenset[str] = frozenset()
    source_name: str = ""
    stored: Mapping[str, str] = field(default_factory=dict)
    reading_faults: tuple[Fault, ...] = ()

    @classmethod
    def open(cls, path: Path) -> "Draft":
        """Reads a model without checking it, with the columns and tables that don't belong in it.

        Args:
            path: A folder or a workbook.

        Raises:
            InputError: A file can't be read, or none is a model's table.
        """
        draft = cls.read(path)
        if not any(map(table_meant, draft.sheets)):
            raise InputError(f"{path.name} holds no table of a model, such as sites or products.")
        return draft

    @classmethod
    def read(cls, path: Path) -> "Draft":
        """As `open`, for a `path` that may hold any part of a model, such as only a history."""
        undo_broken_save(path)
        findings = Findings()
        scenarios = _scenario_text(path, findings)
        sheets = read_sheets(path, findings, scenarios, everything=True)
        findings.raise_faults()
        renumbered = {name: _with_cells(sheet, sheet.cells) for name, sheet in sheets.items()}
        stored = {name: sheet.file for name, sheet in sheets.items()}
        return cls(renumbered, scenarios, source_name=name_of_source(path), stored=stored)

    def table(self, name: str) -> pd.DataFrame:
        """That table's cells with every declared column, whether the model has the table or not."""
        cells = self._sheet(name).cells
        lacking = [column for column in _table(name).columns if column not in cells]
        return cells.reindex(columns=[*cells, *lacking], fill_value="").astype(object)

    def plain_table(self, name: str) -> pd.DataFrame:
        """That table with decimal points and year-first dates, which mean the same in any file."""
        return plain_cells(name, self._sheet(name))

    def plain_tables(self) -> dict[str, pd.DataFrame]:
        """The `plain_table` of each that it has, by name."""
        return {name: self.plain_table(name) for name in self.sheets}

    def with_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        """With a table's `cells` replaced. Optional columns that are new and blank are left out."""
        sheet = self._sheet(name)
        optional = {each.name for each in _table(name).declared if not each.required}
        kept = [
            column
            for column in cells
            if column in sheet.cells or column not in optional or (cells[column] != "").any()
        ]
        return self._with_sheet(name, _with_cells(sheet, cells[kept]))

    def with_plain_table(self, name: str, cells: pd.DataFrame) -> "Draft":
        """With a table or history added or replaced, whatever decimal mark it had.

        Args:
            name: In small letters, with underscores for spaces, as cells refer to it.
            cells: Numbers, times, or texts with decimal points.
        """
        texts = {str(title): Texts.of(column).cells for title, column in cells.items()}
        plain = pd.DataFrame(texts, dtype=object)
        return self._with_sheet(name, Sheet(self._sheet(name).file, plain))

    def with_table_renamed(self, name: str, new_name: str) -> "Draft":
        """With the table of that `name` under a `new_name`. Raises InputError if that is taken."""
        if len(self._sheet(new_name).cells):
            raise InputError(f"There is a table {new_name} already.")
        sheet = self.sheets[name]
        if new_name in TABLES:
            table = replace(TABLES[new_name], has_attributes=True, keeps_all=True)
            sheet = _with_cells(sheet, _matched_cells(table, sheet, Findings()))
        return self.without_table(name)._with_sheet(new_name, sheet)

    def without_table(self, name: str) -> "Draft":
        """Without the table or history of that `name`."""
        sheets = {other: sheet for other, sheet in self.sheets.items() if other != name}
        return replace(self, sheets=sheets, changed=self.changed | {name})

    def with_scenarios(self, text: str) -> "Draft":
        """With another `text` for scenarios.yaml."""
        return replace(self, scenarios=text, changed=self.changed | {SCENARIOS})

    def differences(self, other: "Draft") -> frozenset[str]:
        """The names of the tables that differ in the `other`, and scenarios.yaml if that does."""
        names = {
            name
            for name in self.sheets.keys() | other.sheets.keys()
            if not _are_alike(self.sheets.get(name), other.sheets.get(name))
        }
        if self.scenarios != other.scenarios:
            names.add(SCENARIOS)
        return frozenset(names)

    def with_parts_of(self, other: "Draft", names: Collection[str]) -> "Draft":
        """With what the `other` has, or lacks, under those `names` that `differences` gives."""
        draft = self
        for name in sorted(names):
            if name == SCENARIOS:
                draft = draft.with_scenarios(other.scenarios)
            elif name in other.sheets:
                draft = draft._with_sheet(name, other.sheets[name])
            else:
                draft = draft.without_table(name)
        return draft

    def _sheet(self, name: str) -> Sheet:
        if name in self.sheets:
            return self.sheets[name]
        if not name or name != spelling.keyword(name) or _UNFIT_FOR_FILES.search(name):
            raise InputError(f"{name!r} can't name a table. Use small letters, digits and _.")
        return Sheet(_new_file(name), pd.DataFrame())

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
    def histories(self) -> frozenset[str]:
        """The names of the user's own tables that a cell or a scenario refers to."""
        mentioned = referred_to(self.sheets, self.scenarios)
        return frozenset(mentioned.keys() & self.sheets.keys() - TABLES.keys())

    @property
    def misnamed(self) -> dict[str, str]:
        """The table that is probably meant, by the name of each unused one that misspells it."""
        unused = sorted(self.sheets.keys() - TABLES.keys() - self.histories)
        return {name: meant for name in unused if (meant := table_meant(name))}

    @cached_property
    def _checked(self) -> Model | ModelError:
        findings = Findings()
        for fault in self.reading_faults:
            findings.fault(fault.file, fault.row, fault.column, fault.problem, fault.remedy)
        for name, meant in self.misnamed.items():
            findings.fault(name, None, None, "this is not a table", f"Did you mean {meant!r}?")
        if not self.sheets.keys() >= set(self.misnamed.values()):
            # Without that table, every later check would mislead.
            return ModelError(findings.faults)
        for name in self.histories:
            if "" in map(as_written, self.sheets[name].cells):
                _matched(name, self.sheets[name], findings)
        sheets = {}
        mentioned = referred_to(self.sheets, self.scenarios).keys() & NEW_TABLES
        for name, sheet in self.sheets.items():
            try:
                is_declared = name in TABLES and name not in mentioned
                sheets[name] = (
                    _matched(name, sheet, findings) if is_declared else _placed(name, sheet)
                )
            except CellError as error:
                findings.fault(name, None, None, error.problem, error.remedy)
        try:
            scenarios = read_scenarios(Written(SCENARIOS, self.scenarios), findings)
            return build(sheets, scenarios, findings, self.source_name)
        except ModelError as error:
            return error

    def files(self) -> dict[str, bytes]:
        """A folder of CSV files that holds all of it, as each one's content by its name."""
        files = {_new_file(name): self._content(name, ".csv") for name in self.sheets}
        if self.scenarios:
            files[SCENARIOS] = self.scenarios.encode()
        return files

    def can_save(self, path: Path) -> bool:
        """Whether every edited table is a file of its own in the folder `path`."""
        files = [path / self.file_of(name) for name in self._changed_tables]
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
        removed = []
        for name in self._changed_tables:
            file = self.file_of(name)
            if name in self.sheets:
                files[file] = self._content(name, Path(file).suffix.lower())
            elif name in self.stored:
                removed.append(file)
        if SCENARIOS in self.changed:
            present = scenario_path(path)
            if self.scenarios:
                files[present.name if present else SCENARIOS] = self.scenarios.encode()
            elif present:
                removed.append(present.name)
        folder = path if path.is_dir() else path.parent
        return replace_files(folder, files.items(), removed)

    def file_of(self, name: str) -> str:
        """The file of a folder that holds, or would hold, the table or scenarios of that `name`."""
        if name == SCENARIOS:
            return name
        return (
            _new_file(name) if name in self._displaced else self.stored.get(name, _new_file(name))
        )

    @property
    def _displaced(self) -> set[str]:
        """The user's own tables whose file, such as rates.csv, a model's table now needs."""
        needed = {_new_file(name) for name in self.sheets if name not in self.stored}
        return {name for name in self.sheets if self.stored.get(name, "").lower() in needed}

    @property
    def _changed_tables(self) -> frozenset[str]:
        return (self.changed | self._displaced) - {SCENARIOS}

    def _content(self, name: str, suffix: str) -> bytes:
        sheet = self.sheets[name]
        if suffix == ".parquet":
            return as_parquet(sheet.cells)
        return as_delimited(TABLES.get(name), sheet, has_tabs=suffix == ".tsv")


def _table(name: str) -> Table:
    return TABLES.get(name) or Table.free(name)


def _new_file(name: str) -> str:
    """A workbook's sheet may have a title that no file can."""
    return f"{_UNFIT_FOR_FILES.sub('_', name)}.csv"


def _are_alike(one: Sheet | None, other: Sheet | None) -> bool:
    if one is other or one is None or other is None:
        return one is other
    if one.mark != other.mark or list(one.cells) != list(other.cells):
        return False
    return np.array_equal(one.cells.to_numpy(), other.cells.to_numpy())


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


def _placed(name: str, history: Sheet) -> Sheet:
    """Named and numbered as its faults should be."""
    cells = history.cells.set_axis(history.cells.index + FIRST_ROW)
    return replace(history, file=name, cells=cells)


def _matched(name: str, sheet: Sheet, findings: Findings) -> Sheet:
    """With its columns matched to the table's, as reading a file does."""
    return Sheet(name, _matched_cells(_table(name), sheet, findings), sheet.mark, exact=sheet.exact)


def _matched_cells(table: Table, sheet: Sheet, findings: Findings) -> pd.DataFrame:
    columns = [(as_written(str(title)), cells) for title, cells in sheet.cells.items()]
    return match_columns(table, columns, FIRST_ROW, findings)


def _is_writable(file: Path) -> bool:
    return file.suffix.lower() in TABLE_FILES and not file.is_dir()
