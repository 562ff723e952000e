"""Replaces each reference to a history, once its row's names are known."""

from collections.abc import Iterator, Mapping

import numpy as np

from twin.distributions import Reference
from twin.faults import CellError, ModelError
from twin.network.histories.cells import Cells, Input
from twin.network.histories.fitted import fit_cells
from twin.network.histories.resampled import resample_cells
from twin.network.histories.shelf import Histories
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.schema import TABLES
from twin.tables import Array, Rows, Settings, as_days


class Binder:
    """`profiles` gains the seasons of resampled demand, over so many `days`."""

    def __init__(
        self,
        histories: Histories,
        tables: Mapping[str, Rows],
        settings: Settings,
        selectors: Selectors,
        profiles: list[Profile],
        days: float,
    ) -> None:
        self._histories, self._tables, self._settings, self._selectors = (
            histories,
            tables,
            settings,
            selectors,
        )
        self.profiles, self._days = profiles, days
        self.inputs: list[Input] = []

    def _names(
        self, table: str, rows: Rows, lines: Rows | None
    ) -> tuple[dict[str, Array], dict[str, Array]]:
        written, names, is_named = self._tables[table], {}, {}
        for key in TABLES[table].key or ("disruption",):
            column, names[key] = TABLES[table].columns[key], rows.columns[key]
            if column.takes_selectors:
                names[key] = self._selectors.names[column.names][names[key]]
            elif key == "line" and lines is not None:
                names[key] = lines.line[names[key]]
            order = np.argsort(written.row)
            is_named[key] = (
                written.columns[key][order[np.searchsorted(written.row, rows.row, sorter=order)]]
                == names[key]
            )
        return names, is_named

    def _cells(self, table: str, rows: Rows, lines: Rows | None) -> Iterator[tuple[Cells, Array]]:
        for column in (each for each in TABLES[table].declared if each.is_random):
            if not any(
                isinstance(cell, Reference)
                for cell in self._tables[table].columns[column.name].tolist()
            ):
                continue
            alike: dict[tuple[object, ...], list[int]] = {}
            for place, cell in enumerate(written := rows.columns[column.name]):
                if isinstance(cell, Reference):
                    alike.setdefault(cell.law[:-1], []).append(place)
            for places in map(np.array, alike.values()):
                own, scales = rows[places], np.array([cell.scale for cell in written[places]])
                names = self._names(table, own, lines)
                yield (
                    Cells(
                        table,
                        column,
                        written[places[0]],
                        own.row,
                        scales,
                        *names,
                        self._selectors.findings,
                    ),
                    places,
                )

    def bind(self, table: str, rows: Rows, lines: Rows | None = None) -> Rows:
        """`lines` are those that the rows' `line` numbers."""
        for cells, places in list(self._cells(table, rows, lines)):
            try:
                changed, found = self._bound(cells, rows[places])
            except CellError as error:
                cells.report(places >= 0, lambda _, problem=error.problem: problem, error.remedy)  # type: ignore[misc]
            except ModelError as error:
                fault = error.faults[0]
                cells.findings.fault(
                    cells.reference.table, fault.row, fault.column, fault.problem, fault.remedy
                )
            else:
                self.inputs.append(found)
                for name, values in changed.items():
                    column = rows.columns.get(
                        name,
                        np.full(len(rows), None if values.dtype == object else 0, values.dtype),
                    ).copy()
                    column[places] = values
                    rows = rows.assign(**{name: column})
        return rows

    def _bound(self, cells: Cells, rows: Rows) -> tuple[dict[str, Array], Input]:
        if (history := cells.reference.table) not in self._histories.sheets:
            remedy = (
                "Give the history another name"
                if history in TABLES
                else "Add it as a file or sheet of that name"
            )
            raise CellError(f"the model has no history {history!r}", remedy)
        if cells.reference.method == "resample":
            return resample_cells(
                cells, rows, self._histories, self._settings, self.profiles, self._days
            )
        laws, found = fit_cells(cells, self._histories, as_days(self._settings.start))
        return {cells.column.name: laws}, found
