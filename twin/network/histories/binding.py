"""Replaces each reference to a history, once its row's names are known."""

from collections.abc import Iterator, Mapping

import numpy as np

from twin.distributions import Reference
from twin.faults import CellError, ModelError
from twin.network.histories.cache import Histories
from twin.network.histories.cells import Cells, Input
from twin.network.histories.fitted import fit_cells
from twin.network.histories.resampled import resample_cells
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Distributions, Ints, Texts
from twin.schema import TABLES, Column
from twin.tables import Array, Rows, Settings, as_days


class Binder:
    """Gives the cells that refer to a history their distributions.

    Attributes:
        profiles: The model's own, and then the seasons of resampled demand, over so many `days`.
        inputs: What has been bound so far.
    """

    def __init__(
        self,
        histories: Histories,
        tables: Mapping[str, Rows],
        settings: Settings,
        selectors: Selectors,
        profiles: list[Profile],
        days: float,
    ) -> None:
        self._histories = histories
        self._written = tables
        self._settings = settings
        self._selectors = selectors
        self._days = days
        self.profiles = profiles
        self.inputs: list[Input] = []

    def bind(self, table: str, rows: Rows, lines: Rows | None = None) -> Rows:
        """A table's expanded `rows`, with each reference replaced or else reported.

        If their column `line` holds positions, `lines` is the table that those refer to.
        """
        findings = self._selectors.findings
        for cells, places in list(self._references(table, rows, lines)):
            try:
                changes, found = self._read_history(cells, rows[places])
            except CellError as error:
                cells.report_all(error.problem, error.remedy)
            except ModelError as error:
                fault = error.faults[0]
                history = cells.reference.table
                findings.fault(history, fault.row, fault.column, fault.problem, fault.remedy)
            else:
                self.inputs.append(found)
                rows = _with_cells(rows, places, changes)
        return rows

    def _references(
        self, table: str, rows: Rows, lines: Rows | None
    ) -> Iterator[tuple[Cells, Ints]]:
        """Each set of cells that use one history in one way, and their places among the rows."""
        for column in self._columns_with_references(table):
            references = rows.columns[column.name]
            for places in _alike(references):
                users = rows[places]
                names = self._names(table, users, lines)
                cells = Cells(
                    table=table,
                    column=column,
                    reference=references[places[0]],
                    rows=users.row,
                    scales=np.array([cell.scale for cell in references[places]]),
                    names=names,
                    is_named=self._are_spelt_out(table, users, names),
                    findings=self._selectors.findings,
                )
                yield cells, places

    def _columns_with_references(self, table: str) -> Iterator[Column]:
        """Looks at the rows as written, which are far fewer than the expanded ones."""
        for column in TABLES[table].declared:
            if not column.is_random:
                continue
            written = self._written[table].columns[column.name]
            if any(isinstance(cell, Reference) for cell in written.tolist()):
                yield column

    def _names(self, table: str, rows: Rows, lines: Rows | None) -> dict[str, Texts]:
        """The cells of each key column, as names."""
        names = {}
        for key in TABLES[table].naming:
            column = TABLES[table].columns[key]
            cells = rows.columns[key]
            if column.takes_selectors:
                cells = self._selectors.names[column.names][cells]
            elif key == "line" and lines is not None:
                cells = lines.line[cells]
            elif key == "step":
                if len(np.unique(self._written[table].step)) == 1:
                    continue
                cells = _as_names(cells)
            names[key] = cells
        return names

    def _are_spelt_out(self, table: str, rows: Rows, names: dict[str, Texts]) -> dict[str, Bools]:
        """Whether the file has each name itself, rather than a selector."""
        written = self._written[table]
        by_row = np.argsort(written.row)
        ranks = np.searchsorted(written.row, rows.row, sorter=by_row)
        source = by_row[ranks]
        are_spelt_out = {}
        for key, expanded in names.items():
            cells = written.columns[key][source]
            are_spelt_out[key] = (_as_names(cells) if key == "step" else cells) == expanded
        return are_spelt_out

    def _read_history(self, cells: Cells, rows: Rows) -> tuple[dict[str, Array], Input]:
        """The rows' new cells by column, and where they came from."""
        history = cells.reference.table
        if history not in self._histories.sheets:
            remedy = "Add it as a file or sheet of that name"
            if history in TABLES:
                remedy = "Give the history another name"
            raise CellError(f"the model has no history {history!r}", remedy)
        if cells.reference.method == "resample":
            return resample_cells(
                cells,
                rows,
                self._histories,
                self._settings,
                self._selectors,
                self.profiles,
                self._days,
            )
        fitted, found = fit_cells(cells, self._histories, as_days(self._settings.start))
        return {cells.column.name: fitted}, found


def _as_names(steps: Array) -> Texts:
    return np.array([f"{step:.0f}" for step in steps.tolist()], object)


def _alike(cells: Distributions) -> list[Ints]:
    """The places of the references, in sets that differ at most in their scale."""
    places: dict[tuple[object, ...], list[int]] = {}
    for place, cell in enumerate(cells):
        if isinstance(cell, Reference):
            places.setdefault(cell.unscaled_law, []).append(place)
    return [np.array(alike) for alike in places.values()]


def _with_cells(rows: Rows, places: Ints, changes: dict[str, Array]) -> Rows:
    """Sets some rows' cells. In the other rows, a new column holds None or 0."""
    changed = {}
    for name, cells in changes.items():
        if name in rows.columns:
            column = rows.columns[name].copy()
        else:
            blank = None if cells.dtype == object else 0
            column = np.full(len(rows), blank, cells.dtype)
        column[places] = cells
        changed[name] = column
    return rows.assign(**changed)
