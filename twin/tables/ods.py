"""Finds an .ods file's merged cells, formulas without a result, errors, long times and codes with
leading zeros.
"""

import re
import zipfile
from itertools import product

from twin.tables.limits import MAX_CELLS, refuse_above
from twin.tables.markup import Attributes, Markup, parse, stopwatch

_OFFICE = "urn:oasis:names:tc:opendocument:xmlns:office:1.0 "
_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
_PARAGRAPH = "urn:oasis:names:tc:opendocument:xmlns:text:1.0 p"
_CELLS = (_TABLE + "table-cell", _TABLE + "covered-table-cell")
_VALUES = [
    _OFFICE + name
    for name in ("value", "string-value", "date-value", "time-value", "boolean-value")
]
_DURATION = re.compile(
    r"(-?)P(?:0+Y)?(?:0+M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?"
)
_ERROR = re.compile(r"#[A-Z][A-Z/0]*[!?]?|Err:\d+")
_PADDED = re.compile(r"0\d{1,29}")


class Ods:
    """The XML of an .ods workbook, in that `archive`."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        scan = _Scan()
        parse(archive.read("content.xml"), scan.start, scan.end, scan.text)
        self._sheets = scan.sheets

    def markup(self, title: str) -> Markup:
        """What calamine misses in the sheet with that `title`."""
        return self._sheets[title]


def _count(attributes: Attributes, name: str) -> int:
    return max(1, int(attributes.get(_TABLE + name, 1)))


def _is_result(cell: Attributes, text: str | None) -> bool:
    """LibreOffice saves a formula that gives "" as an empty paragraph, with no type."""
    if any(name in cell for name in _VALUES):
        return any(cell.get(name) for name in _VALUES) or _OFFICE + "string-value" in cell
    kind = cell.get(_OFFICE + "value-type")
    return text is not None if kind == "string" else kind is None and text == ""


def _shown(cell: Attributes, text: str) -> str | None:
    """A cell's text, where calamine would give another."""
    if _TABLE + "formula" in cell and _ERROR.fullmatch(text):
        return text
    if (time := cell.get(_OFFICE + "time-value")) and (duration := _DURATION.fullmatch(time)):
        days, hours, minutes, seconds = map(float, duration.groups("0")[1:])
        total = ((24 * days + hours) * 60 + minutes) * 60 + seconds
        return stopwatch(-total if duration[1] else total)
    if _PADDED.fullmatch(text) and float(cell.get(_OFFICE + "value", "nan")) == int(text):
        return text
    return None


class _Scan:
    """Follows the cells of every sheet.

    What is nested in a cell, such as a comment, is passed over.
    """

    def __init__(self) -> None:
        self.sheets: dict[str, Markup] = {}
        self._markup = Markup()
        self._rows = range(0)
        self._columns = range(0)
        self._width = 0
        self._cell: Attributes = {}
        self._depth_in_cell = 0
        self._text: str | None = None
        self._is_in_paragraph = False

    def start(self, name: str, attributes: Attributes) -> None:
        if self._depth_in_cell:
            if self._depth_in_cell == 1 and name == _PARAGRAPH:
                self._text = self._text or ""
                self._is_in_paragraph = True
            self._depth_in_cell += 1
        elif name in _CELLS:
            first = self._columns.stop
            self._columns = range(first, first + _count(attributes, "number-columns-repeated"))
            self._cell = attributes
            self._text = None
            self._depth_in_cell = 1
        elif name == _TABLE + "table-row":
            self._rows = range(
                self._rows.stop, self._rows.stop + _count(attributes, "number-rows-repeated")
            )
            self._columns = range(0)
        elif name == _TABLE + "table":
            self._markup = self.sheets[attributes.get(_TABLE + "name", "")] = Markup()
            self._rows = range(0)
            self._width = 0

    def text(self, text: str) -> None:
        if self._is_in_paragraph:
            self._text = (self._text or "") + text

    def end(self, name: str) -> None:
        if not self._depth_in_cell:
            return
        self._depth_in_cell -= 1
        if self._depth_in_cell == 1:
            self._is_in_paragraph = False
        elif self._depth_in_cell == 0:
            self._finish_cell()

    def _finish_cell(self) -> None:
        cell = self._cell
        if _TABLE + "formula" in cell and not _is_result(cell, self._text):
            self._markup.uncalculated = self._markup.uncalculated or (
                self._rows.start,
                self._columns.start,
            )
        if not (self._text or _OFFICE + "value-type" in cell):
            return
        # A few bytes can repeat a cell without end, and calamine would make every copy.
        self._width = max(self._width, self._columns.stop)
        refuse_above(MAX_CELLS, self._rows.stop * self._width, "cells")
        if shown := _shown(cell, self._text or ""):
            self._markup.texts.update(dict.fromkeys(product(self._rows, self._columns), shown))
        if (height := _count(cell, "number-rows-spanned")) > 1:
            top = self._rows.start
            width = _count(cell, "number-columns-spanned")
            self._markup.merges += [
                ((top, left), (top + height - 1, left + width - 1)) for left in self._columns
            ]
