"""Finds an .xlsx file's formulas without a result, and the numbers that their format turns into
times or codes.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterable
from string import ascii_uppercase

from twin.tables.markup import Attributes, Markup, local, parse, stopwatch

_BUILT_IN_CLOCKS = dict.fromkeys(("18", "19", "20", "21", "45", "47"), "h:mm")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[\$[^\[\]]*\]|AM/PM|A/P', re.IGNORECASE)
_CLOCK = re.compile(r"[ m:]*[hs][hms:.,0 ]*(;@)?", re.IGNORECASE)
_PADDED = re.compile(r"0{2,30}")
_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")
_XLSXWRITER = "124519"
"""The version of the calculation engine that it claims."""
_LONGEST_TIME = 3650
"""In days. A larger number in a time's format is a date that shows only its time."""


class Xlsx:
    """The XML of an .xlsx workbook, in that `archive`."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        book = self._related("", "Type").get("officeDocument", "xl/workbook.xml")
        elements = self._elements(book)
        parts = self._related(book, "Id")
        self._sheets = {
            own["name"]: parts.get(own.get("id", ""), "") for tag, own in elements if tag == "sheet"
        }
        calculation = next((own for tag, own in elements if tag == "calcPr"), {})
        self._wants_calculating = calculation.get("fullCalcOnLoad") in ("1", "true")
        self._is_xlsxwriters = calculation.get("calcId") == _XLSXWRITER
        formats = self._formats(self._related(book, "Type").get("styles", "xl/styles.xml"))
        self._clocks = {
            style for style, code in formats.items() if _CLOCK.fullmatch(_LITERALS.sub("", code))
        }
        self._widths = {
            style: len(code) for style, code in formats.items() if _PADDED.fullmatch(code)
        }

    def markup(self, title: str) -> Markup:
        """What calamine misses in the sheet with that `title`."""
        xml = self._archive.read(self._names[self._sheets[title].lower()])
        if not self._needs_scan(xml):
            return Markup()
        scan = _Scan(self)
        parse(xml, scan.start, scan.end, scan.text)
        return scan.markup

    def is_result(self, kind: str, value: str | None) -> bool:
        """Whether a formula's saved value was calculated."""
        if value is None or (value == "" and kind not in ("str", "inlineStr")):
            return False
        if not self._wants_calculating:
            return True
        # XlsxWriter saves the result that it is given, or else 0. Other programs leave results from
        # before their edits.
        return self._is_xlsxwriters and not (kind == "n" and value == "0")

    def shown(self, style: str, value: str) -> str | None:
        """A number's text, where calamine would take a time for a date or lose a code's zeros."""
        if style in self._widths and float(value).is_integer() and 0 <= float(value) < 1e15:
            return str(int(float(value))).zfill(self._widths[style])
        if style in self._clocks and abs(float(value)) < _LONGEST_TIME:
            return stopwatch(float(value) * 86_400)
        return None

    def _needs_scan(self, xml: bytes) -> bool:
        """Parsing is slow, so a sheet is passed if its bytes show that there is nothing to find."""
        if _FORMULA_TAG.search(xml) or "0" in self._clocks or "0" in self._widths:
            return True
        if self._widths and re.search(_styled(self._widths), xml):
            return True
        empty_or_within_a_day = rb"[^<>]{0,40}(?:/>|><v>0(?:\.(?!9999)\d*)?<)"
        return bool(
            self._clocks
            and re.search(_styled(self._clocks) + b"(?!" + empty_or_within_a_day + b")", xml)
        )

    def _elements(self, part: str) -> list[tuple[str, Attributes]]:
        """Of a small part, without namespaces; none if it is absent."""
        found: list[tuple[str, Attributes]] = []

        def start(tag: str, attributes: Attributes) -> None:
            found.append((local(tag), {local(name): value for name, value in attributes.items()}))

        if part.lower() in self._names:
            parse(self._archive.read(self._names[part.lower()]), start)
        return found

    def _related(self, part: str, key: str) -> dict[str, str]:
        """The parts that one refers to, by their `Id` or the last word of their `Type`."""
        folder, name = posixpath.split(part)
        return {
            posixpath.basename(own[key]): posixpath.normpath(
                posixpath.join(folder, own["Target"])
            ).lstrip("/")
            for tag, own in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"))
            if tag == "Relationship"
        }

    def _formats(self, part: str) -> dict[str, str]:
        """Each cell style's number format."""
        codes = dict(_BUILT_IN_CLOCKS)
        styles: list[str] = []
        section = ""
        for tag, own in self._elements(part):
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif (section, tag) == ("numFmts", "numFmt"):
                codes[own["numFmtId"]] = own.get("formatCode", "")[:255]
            elif (section, tag) == ("cellXfs", "xf"):
                styles.append(own.get("numFmtId", "0"))
        return {str(style): codes[number] for style, number in enumerate(styles) if number in codes}


def _styled(styles: Iterable[str]) -> bytes:
    return rb"""s\s*=\s*["'](?:%b)["']""" % "|".join(styles).encode()


class _Scan:
    """Follows a sheet's cells. One without a reference comes after the one before."""

    def __init__(self, book: Xlsx) -> None:
        self.markup = Markup()
        self._book = book
        self._row = -1
        self._reference = ""
        self._past_reference = 0
        self._cell: Attributes = {}
        self._has_formula = False
        self._value: str | None = None
        self._is_in_value = False

    def start(self, name: str, attributes: Attributes) -> None:
        tag = local(name)
        if tag == "c":
            self._cell = attributes
            self._has_formula = False
            self._value = None
            self._past_reference += 1
            if "r" in attributes:
                self._reference = attributes["r"]
                self._past_reference = 0
        elif tag in ("v", "is"):
            self._value = ""
            self._is_in_value = True
        elif tag == "f":
            self._has_formula = True
        elif tag == "row":
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._row + 1
            self._reference = f"A{self._row + 1}"
            self._past_reference = -1

    def text(self, text: str) -> None:
        if self._is_in_value:
            self._value = (self._value or "") + text.strip()

    def end(self, name: str) -> None:
        self._is_in_value = False
        if not (name.endswith(" c") or name == "c"):
            return
        kind = self._cell.get("t", "n")
        if self._has_formula and not self._book.is_result(kind, self._value):
            self.markup.uncalculated = self.markup.uncalculated or self._place()
        elif (
            kind == "n"
            and self._value
            and (shown := self._book.shown(self._cell.get("s", "0"), self._value))
        ):
            self.markup.texts[self._place()] = shown

    def _place(self) -> tuple[int, int]:
        if not (reference := _REFERENCE.fullmatch(self._reference.upper())):
            raise ValueError(f"{self._reference[:20]!r} names no cell")
        column = 0
        for letter in reference[1]:
            column = 26 * column + ascii_uppercase.index(letter) + 1
        return int(reference[2]) - 1, column - 1 + self._past_reference
