"""What is wrong with a model: where, why, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

IDLE_ROW = "The row has no effect"
"""The remedy of a warning about a row that nothing uses."""


class CellError(ValueError):
    """A cell that can't be read. Whoever catches it knows where the cell is."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem}. {remedy}.")
        self.problem = problem
        self.remedy = remedy


class AmbiguityError(CellError):
    """What could be read two ways, which is never passed over as merely unreadable.

    `text` is the cell's, unless the doubt is about a whole column.
    """

    def __init__(self, problem: str, remedy: str, text: str | None = None) -> None:
        super().__init__(problem, remedy)
        self.text = text


@dataclass(frozen=True)
class Fault:
    """An error or a warning. `str` gives it as one sentence.

    Attributes:
        file: The file, or the workbook and its sheet.
        row: As a spreadsheet numbers it, or the line of a YAML file; None for the whole file.
        column: Its title; None for the whole row.
        problem: What is wrong.
        remedy: What to do about it.
    """

    file: str
    row: int | None
    column: str | None
    problem: str
    remedy: str

    def __str__(self) -> str:
        place = [self.file]
        if self.row:
            is_yaml = self.file.endswith((".yaml", ".yml"))
            place.append(f"line {self.row}" if is_yaml else f"row {self.row}")
        if self.column:
            place.append(f"column {self.column}")
        stop = "" if self.remedy.endswith("?") else "."
        return f"{', '.join(place)}: {self.problem}. {self.remedy}{stop}"


class InputError(ValueError):
    """Input that the user has to mend; the message says how."""


class ModelError(InputError):
    """Every fault found in a model or a table. `str` lists them, one a line.

    Attributes:
        faults: The errors, each a `Fault`.
        warnings: What was doubtful besides.
    """

    def __init__(self, faults: Iterable[Fault], warnings: Iterable[Fault] = ()) -> None:
        self.faults = tuple(faults)
        self.warnings = tuple(warnings)
        super().__init__(self.faults, self.warnings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class OutsideRunError(ModelError):
    """A scenario is sound, but its disruption can't occur in the run."""


class OverError(OutsideRunError):
    """The reason is that the model's start has moved past it."""


@dataclass
class Findings:
    """Collects faults, so that one pass reports them all.

    A cell keeps its first fault: later ones follow from it.
    """

    files: dict[str, str] = field(default_factory=dict)
    origins: dict[tuple[str, int | None, str | None], tuple[str, int | None]] = field(
        default_factory=dict
    )
    """The file and line of the edit that wrote a cell, or a whole row."""
    is_tolerant: bool = False
    """Whether faults stop nothing, as in a model that an earlier release ran."""
    is_for_sync: bool = False
    """Whether the model is read only to be moved to a later start."""
    _faults: dict[object, Fault] = field(default_factory=dict)
    _warnings: dict[object, Fault] = field(default_factory=dict)

    def fault(
        self, table: str, row: int | None, column: str | None, problem: str, remedy: str
    ) -> None:
        """Notes an error in that `table`, `row` and `column`."""
        self._add(self._faults, table, row, column, problem, remedy)

    def warn(
        self, table: str, row: int | None, column: str | None, problem: str, remedy: str
    ) -> None:
        """Notes a doubt, which stops nothing."""
        self._add(self._warnings, table, row, column, problem, remedy)

    def _add(
        self,
        found: dict[object, Fault],
        table: str,
        row: int | None,
        column: str | None,
        problem: str,
        remedy: str,
    ) -> None:
        edit = self.origins.get((table, row, column)) or self.origins.get((table, row, None))
        if edit:
            fault = Fault(*edit, column, f"in {table}, {problem}", remedy)
        else:
            file = self.files.get(table, table)
            fault = Fault(file, int(row) if row else None, column, problem, remedy)
        is_of_a_cell = row and column
        found.setdefault((table, row, column) if is_of_a_cell else fault, fault)

    @property
    def faults(self) -> tuple[Fault, ...]:
        return _in_reading_order(self._faults.values())

    @property
    def warnings(self) -> tuple[Fault, ...]:
        return _in_reading_order(self._warnings.values())

    def raise_faults(self, error: type[ModelError] = ModelError) -> None:
        """Raises that `error` if there are any."""
        if self._faults and not self.is_tolerant:
            raise error(self.faults, self.warnings)


def _in_reading_order(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    return tuple(sorted(faults, key=lambda fault: (fault.file, fault.row or 0)))
