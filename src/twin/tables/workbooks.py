"""Reads a workbook's sheets as a person sees them."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import python_calamine as calamine
from numpy.typing import NDArray

from twin.faults import CellError, InputError
from twin.tables.limits import MAX_BYTES, MAX_CELLS, refuse_above
from twin.tables.sheets import as_text

_FORMULA = re.compile(rb'<c r="([A-Z]+\d+)"[^<>]*><f[ >]')


class Workbook:
    def __init__(self, path: Path) -> None:
        self._has_merges = path.suffix.lower() != ".ods"
        try:
            refuse_above(MAX_BYTES, path.stat().st_size, "bytes")
            content = path.read_bytes()
            self._uncalculated = _uncalculated(content) if zipfile.is_zipfile(path) else {}
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        except (OSError, calamine.CalamineError, CellError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: the workbook can't be read: {error}") from error
        self.titles = self._book.sheet_names

    def grid(self, title: str) -> NDArray[np.object_]:
        """An error such as #N/A stays as text, to be refused: read as blank, it would take the column's default."""
        if cell := self._uncalculated.get(self.titles.index(title) + 1):
            raise CellError(f"the formula in {cell} has never been calculated", "Open the workbook and save it")
        try:
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=self._has_merges)
        except calamine.CalamineError as error:
            raise CellError(f"it can't be read ({error})", "Save the workbook again") from error
        last_row, last_column = sheet.end or (0, 0)
        refuse_above(MAX_CELLS, (last_row + 1) * (last_column + 1), "cells")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = np.array(
            [[cell.value if isinstance(cell, calamine.CellError) else as_text(cell) for cell in row] for row in rows],
            object,
        )
        for (top, left), (bottom, right) in (sheet.merged_cell_ranges or ()) if self._has_merges and grid.size else ():
            # A merge along one row is a title.
            if top < bottom:
                grid[top : bottom + 1, left : right + 1] = grid[top : top + 1, left : left + 1]
        return grid


def _uncalculated(content: bytes) -> dict[int, str]:
    """The first formula on each sheet, if a program that doesn't calculate wrote them. Those leave a flag."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        refuse_above(4 * MAX_BYTES, sum(part.file_size for part in archive.infolist()), "bytes unpacked")
        names = archive.namelist()
        if "xl/workbook.xml" not in names or b'fullCalcOnLoad="1"' not in archive.read("xl/workbook.xml"):
            return {}
        sheets = filter(None, (re.fullmatch(r"xl/worksheets/sheet(\d+)\.xml", name) for name in names))
        return {
            int(sheet[1]): cell[1].decode() for sheet in sheets if (cell := _FORMULA.search(archive.read(sheet[0])))
        }
