"""Reads a workbook's sheets as a person sees them."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import numpy as np
import python_calamine as calamine

from twin.faults import CellError, Findings, InputError
from twin.schema import Table
from twin.spelling import is_doubtful
from twin.tables.columns import from_grid
from twin.tables.headers import letters
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.markup import Markup, Place
from twin.tables.ods import Ods
from twin.tables.rows import Array
from twin.tables.sheets import Sheet, as_text
from twin.tables.xlsx import Xlsx

_DAMAGE = (
    calamine.CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)
"""zipfile raises RuntimeError for a password or an unknown compression."""


class Workbook:
    """`titles` are those of its worksheets, in order, and `shown` those of them that aren't hidden.

    Raises InputError if the file at `path` can't be read.
    """

    def __init__(self, path: Path) -> None:
        try:
            refuse_above(MAX_BYTES, path.stat().st_size, "bytes")
            content = path.read_bytes()
            self._xml = _open_xml(content)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        except _DAMAGE as error:
            raise InputError(f"{path}: the workbook can't be read: {error}") from error
        sheets = [
            sheet
            for sheet in self._book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        if not sheets:
            raise InputError(f"{path}: the workbook has no sheet of cells.")
        self._name = path.name
        self.titles = [sheet.name for sheet in sheets]
        self.shown = [
            sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]

    def read(self, title: str, table: Table, findings: Findings) -> Sheet:
        """The sheet with that `title` as that `table`.

        Raises CellError, and adds lesser faults to `findings`.
        """
        grid, stored = self.cells(title)
        distinct = {cell for row in stored for cell in row if isinstance(cell, str | float)}
        exact = {as_text(cell) for cell in distinct if isinstance(cell, float) and cell % 1}
        # A number that is stored as text may have either decimal mark.
        is_in_doubt = any(is_doubtful(cell.strip()) for cell in distinct if isinstance(cell, str))
        if is_in_doubt:
            _add_fourth_decimals(grid, stored)
            exact = {f"{text}0" if is_doubtful(text) else text for text in exact}
        sheet = from_grid(self.file(title), table, grid, findings, None if is_in_doubt else ".")
        return replace(sheet, exact=frozenset(exact))

    def read_top(self, title: str, table: Table, findings: Findings, rows: int) -> Sheet:
        """As `read`, but only the first `rows`, and without the slow search of the sheet's XML."""
        try:
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=not self._is_ods)
            last_column = sheet.end[1] if sheet.end else 0
            refuse_above(MAX_CELLS, rows * (last_column + 1), "cells")
            stored = sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)
        except _DAMAGE as error:
            raise _damaged(error) from error
        grid = _texts(stored)
        if grid.size and not self._is_ods:
            _fill_merges(grid, sheet.merged_cell_ranges)
        return from_grid(self.file(title), table, grid, findings, ".")

    @property
    def _is_ods(self) -> bool:
        return isinstance(self._xml, Ods)

    def is_empty(self, title: str) -> bool:
        """Whether the sheet with that `title` has no cells."""
        with suppress(CellError):
            return not self.cells(title)[0].size
        return False

    def file(self, title: str) -> str:
        """How a fault names the sheet with that `title`."""
        return f"{self._name}, sheet {title}"

    def cells(self, title: str) -> tuple[Array, list[list[Any]]]:
        """Those of the sheet with that `title`: as text, and as they are stored. Raises CellError.

        An error such as #N/A stays as text, to be refused: read as blank, it would take the
        column's default.
        """
        try:
            return self._cells(title)
        except CellError:
            raise
        except _DAMAGE as error:
            raise _damaged(error) from error

    def _cells(self, title: str) -> tuple[Array, list[list[Any]]]:
        markup = self._xml.markup(title) if self._xml else Markup()
        if markup.uncalculated:
            problem = f"the formula in {_reference(markup.uncalculated)} has never been calculated"
            raise CellError(problem, "Open the workbook and save it")
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=not self._is_ods)
        last_row, last_column = sheet.end or (0, 0)
        refuse_above(MAX_CELLS, (last_row + 1) * (last_column + 1), "cells")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = _texts(rows)
        if not grid.size:
            return grid, rows
        for place, text in markup.texts.items():
            grid[place] = text
        _fill_merges(grid, markup.merges if self._is_ods else sheet.merged_cell_ranges)
        return grid, rows


def _damaged(error: Exception) -> CellError:
    return CellError(f"it can't be read ({error})", "Save the workbook again")


def _texts(rows: list[list[Any]]) -> Array:
    return np.array([list(map(_cell_text, row)) for row in rows], object)


def _cell_text(cell: object) -> str:
    return str(cell.value) if isinstance(cell, calamine.CellError) else as_text(cell)


def _fill_merges(grid: Array, merges: Iterable[tuple[Place, Place]]) -> None:
    for (top, left), (bottom, right) in merges:
        # A merge along one row is a title.
        if top < bottom:
            grid[top : bottom + 1, left : right + 1] = grid[top : top + 1, left : left + 1]


def _add_fourth_decimals(grid: Array, stored: list[list[Any]]) -> None:
    """Sets the `stored` numbers in the `grid` apart from texts such as 1.200."""
    for row, cells in enumerate(stored):
        for column, cell in enumerate(cells):
            if isinstance(cell, float) and is_doubtful(grid[row, column]):
                grid[row, column] += "0"


def _open_xml(content: bytes) -> Xlsx | Ods | None:
    """By what the file holds, whatever it is called. The binary formats have none."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    refuse_above(
        4 * MAX_BYTES, sum(part.file_size for part in archive.infolist()), "bytes unpacked"
    )
    names = {name.lower() for name in archive.namelist()}
    if "content.xml" in names:
        return Ods(archive)
    return None if "xl/workbook.bin" in names else Xlsx(archive)


def _reference(place: Place) -> str:
    """Such as C2."""
    row, column = place
    return f"{letters(column)}{row + 1}"
