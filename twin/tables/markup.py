"""What calamine doesn't tell of a sheet, and the XML parser with which we find it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from xml.parsers import expat

from twin.faults import CellError

Place = tuple[int, int]
"""A row and a column, from 0."""
Attributes = dict[str, str]


@dataclass
class Markup:
    """`merges` are pairs of corners, and `texts` the cells whose bare value isn't what a person
    sees.
    """

    uncalculated: Place | None = None
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    texts: dict[Place, str] = field(default_factory=dict)


def parse(
    xml: bytes,
    start: Callable[[str, Attributes], None],
    end: Callable[[str], None] | None = None,
    text: Callable[[str], None] | None = None,
) -> None:
    """Streams a document to the handlers. A name is its namespace, a space, and its local part."""
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


def _refuse_doctype(*_: object) -> None:
    """No spreadsheet writes one, and its entities could expand without bound."""
    raise CellError("its XML declares a document type", "Save the workbook again")


def local(name: str) -> str:
    return name.rpartition(" ")[2]


def stopwatch(seconds: float) -> str:
    """A time that may reach 24:00 or pass it."""
    milliseconds = round(seconds * 1000)
    if milliseconds < 0:
        return f"{milliseconds / 1000:.3f} s"
    minutes, rest = divmod(milliseconds, 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{rest / 1000:06.3f}".removesuffix(".000")
