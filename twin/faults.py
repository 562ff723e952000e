"""What is wrong with a model: where, why, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field


class CellError(ValueError):
    """A cell that can't be read. Whoever catches it knows where the cell is."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem}. {remedy}.")
        self.problem, self.remedy = problem, remedy


class AmbiguityError(CellError):
    """A cell that could be read two ways, which is never passed over as merely unreadable."""


@dataclass(frozen=True)
class Fault:
    """An error or a warning. Rows are numbered as a spreadsheet shows them."""

    file: str
    row: int | None
    column: str | None
    problem: str
    remedy: str

    def __str__(self) -> str:
        place = self.file + (
            f", {'line' if self.file.endswith(('.yaml', '.yml')) else 'row'} {self.row}"
            if self.row
            else ""
        )
        place += f", column {self.column}" if self.column else ""
        return f"{place}: {self.problem}. {self.remedy}{'' if self.remedy.endswith('?') else '.'}"


class InputError(ValueError):
    """Input that the user has to mend; the message says how."""


class ModelError(InputError):
    """Every fault found in a model."""

    def __init__(self, faults: Iterable[Fault], warnings: Iterable[Fault] = ()) -> None:
        self.faults, self.warnings = tuple(faults), tuple(warnings)
        super().__init__(self.faults, self.warnings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


@dataclass
class Findings:
    """Collects faults, so that one pass reports them all. A cell keeps its first fault: later ones follow from it."""

    files: dict[str, str] = field(default_factory=dict)
    origins: dict[tuple[str, int | None, str | None], tuple[str, int | None]] = field(
        default_factory=dict
    )
    """The file and line of the edit that wrote a cell, or a whole row."""
    _faults: dict[object, Fault] = field(default_factory=dict)
    _warnings: dict[object, Fault] = field(default_factory=dict)

    def fault(
        self, table: str, row: int | None, column: str | None, problem: str, remedy: str
    ) -> None:
        self._add(self._faults, table, row, column, problem, remedy)

    def warn(
        self, table: str, row: int | None, column: str | None, problem: str, remedy: str
    ) -> None:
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
        fault = Fault(
            self.files.get(table, table), int(row) if row else None, column, problem, remedy
        )
        if origin := self.origins.get((table, row, column)) or self.origins.get((table, row, None)):
            fault = Fault(*origin, column, f"in {table}, {problem}", remedy)
        found.setdefault((table, row, column) if row and column else fault, fault)

    @property
    def faults(self) -> tuple[Fault, ...]:
        return _in_reading_order(self._faults.values())

    @property
    def warnings(self) -> tuple[Fault, ...]:
        return _in_reading_order(self._warnings.values())

    def raise_faults(self) -> None:
        if self._faults:
            raise ModelError(self.faults, self.warnings)


def _in_reading_order(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    return tuple(sorted(faults, key=lambda fault: (fault.file, fault.row or 0)))
