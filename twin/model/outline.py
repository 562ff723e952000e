"""Walks a YAML document, keeping every value as text and every line number for the faults.

YAML's own typing would read `16:00` as 960 and `no` as false.
"""

import io
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from twin import spelling
from twin.faults import CellError, Findings
from twin.model.yaml_text import Plain, emit, yaml_library
from twin.tables import as_text, read_text, refuse_above

MAX_BYTES = 5_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 20
_UNREADABLE = (OSError, RecursionError, AssertionError, ValueError, OverflowError)
"""The library checks a %YAML line with an assertion, and an escape beyond Unicode not at all."""


class Written(NamedTuple):
    """A file's text that isn't in the file yet.

    Attributes:
        name: The file's, for faults.
        text: Its content.
    """

    name: str
    text: str


Document = str | os.PathLike[str] | Mapping[str, Any] | Written
"""A YAML file, its content as a dict, or its text."""


@dataclass(frozen=True)
class Outline:
    """A value in a document. Asking for the wrong kind is a fault, and gives an empty one.

    Attributes:
        content: Text, a list of values, or values by name.
        file: How a fault names the document.
        line: Where the value or its name is written, if it came from text.
        findings: Takes the faults.
    """

    content: "str | list[Outline] | dict[str, Outline]"
    file: str
    line: int | None
    findings: Findings

    def fault(self, problem: str, remedy: str) -> None:
        """Records a fault at this value's line."""
        self.findings.fault(self.file, self.line, None, problem, remedy)

    def text(self) -> str:
        """The value as one text."""
        if isinstance(self.content, str):
            return self.content
        remedy = "Put quotes round text that holds a colon or a comma"
        self.fault("a single value belongs here", remedy)
        return ""

    def number(
        self, read: Callable[[str], float] = spelling.number, positive: bool = False
    ) -> float:
        """The number that `read` makes of it, which may have to be `positive`; 1 after a fault."""
        try:
            value = read(self.text())
        except CellError as error:
            self.fault(error.problem, error.remedy)
            return 1.0
        if positive and value <= 0:
            self.fault(f"{value:g} is not above 0", "Write more than 0")
            return 1.0
        return value

    def plain(self) -> Plain:
        """The value as text, lists and dicts."""
        if isinstance(self.content, dict):
            return {key: value.plain() for key, value in self.content.items()}
        if isinstance(self.content, list):
            return [item.plain() for item in self.content]
        return self.content

    def items(self) -> "list[Outline]":
        """The values of a list. A lone value counts as a list of one."""
        if isinstance(self.content, list):
            return self.content
        return [self] if self.content else []

    def entries(self, known: Collection[str] = ()) -> "dict[str, Outline]":
        """The values by name. With `known`, the names are keywords, and any other is a fault."""
        if not isinstance(self.content, dict):
            if self.content:
                self.fault("names with values belong here", "Write them like {name: value}")
            return {}
        if not known:
            return self.content
        entries = {}
        for key, value in self.content.items():
            keyword = spelling.keyword(key)
            if keyword in known:
                entries[keyword] = value
            else:
                value.fault(f"{spelling.quote(key)} is unknown here", spelling.suggest(key, known))
        return entries

    def sections(self, known: Collection[str]) -> "dict[str, Outline]":
        """As `entries`, with an empty value for each of the `known` that is left out."""
        empty = Outline("", self.file, None, self.findings)
        return dict.fromkeys(known, empty) | self.entries(known)


def read_outline(source: Document, findings: Findings) -> Outline:
    """Reads a document without giving its values any type.

    Args:
        source: A YAML file, its text, or a mapping.
        findings: Takes what is wrong with it, now and as its values are asked for.

    Returns:
        Its outermost value, which is empty if it can't be read.
    """
    from ruamel.yaml.error import YAMLError

    file = _file_name(source)
    try:
        root = source if isinstance(source, Mapping) else _compose(source)
        return _Outliner(file, findings).outline(root)
    except CellError as error:
        findings.fault(file, None, None, error.problem, error.remedy)
    except (*_UNREADABLE, YAMLError) as error:
        _report_unreadable(error, file, findings)
    return Outline("", file, None, findings)


def as_yaml(document: Mapping[str, Any]) -> str:
    """Writes YAML that reads back as the same texts.

    Args:
        document: Values, lists and mappings.

    Returns:
        Text with each innermost list or mapping on one line, and quotes only where needed.

    Raises:
        ModelError: The document is too large or too deep.
    """
    return emit(read_plain(document))


def read_plain(file: Document) -> Plain:
    """Reads a document as text, lists and dicts.

    Args:
        file: A YAML file, its text, or a mapping.

    Returns:
        Its content, with every value as text.

    Raises:
        ModelError: It is no YAML.
    """
    findings = Findings()
    document = read_outline(file, findings).plain()
    findings.raise_faults()
    return document


def _file_name(source: Document) -> str:
    if isinstance(source, Mapping):
        return "scenarios"
    return source.name if isinstance(source, Written) else Path(source).name


def _compose(source: str | os.PathLike[str] | Written) -> object:
    """The library's tree of nodes."""
    text = source.text if isinstance(source, Written) else read_text(Path(source), MAX_BYTES)
    refuse_above(MAX_BYTES, len(text), "characters")
    return yaml_library().compose(io.StringIO(text))


def _report_unreadable(error: BaseException, file: str, findings: Findings) -> None:
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else None
    cause = getattr(error, "problem", None) or error
    remedy = "Check the indents and brackets, and put quotes round a value that starts with *"
    findings.fault(file, line, None, f"it can't be read ({cause})", remedy)


class _Outliner:
    """Outlines the library's nodes, or Python's values. It counts them, since aliases multiply."""

    def __init__(self, file: str, findings: Findings) -> None:
        from ruamel.yaml import nodes

        self._nodes = nodes
        self._file = file
        self._findings = findings
        self._count = 0

    def outline(self, value: object, depth: int = 0, line: int | None = None) -> Outline:
        self._count += 1
        if self._count > MAX_VALUES or depth > MAX_DEPTH:
            problem = f"it has over {MAX_VALUES:,} values, or over {MAX_DEPTH} levels"
            raise CellError(problem, "Simplify it")
        if isinstance(value, self._nodes.Node):
            return self._of_node(value, depth, line)
        return Outline(self._content(value, depth + 1), self._file, line, self._findings)

    def _content(self, value: object, depth: int) -> str | list[Outline] | dict[str, Outline]:
        if isinstance(value, Mapping):
            return {str(key): self.outline(each, depth) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.outline(item, depth) for item in value]
        return as_text(value).strip()

    def _of_node(self, node: Any, depth: int, line: int | None) -> Outline:
        own_line = node.start_mark.line + 1
        tag = str(node.tag)
        if tag.startswith("!"):
            problem = f"line {own_line} has a value that starts with !"
            raise CellError(problem, "Put quotes round it")
        line = line or own_line
        if isinstance(node, self._nodes.MappingNode):
            return Outline(self._entries(node, depth + 1), self._file, line, self._findings)
        value = "" if tag.endswith(":null") else node.value
        return self.outline(value, depth, line)

    def _entries(self, mapping: Any, depth: int) -> dict[str, Outline]:
        entries = {}
        for key, value in mapping.value:
            is_bare_key = isinstance(key, self._nodes.ScalarNode) and not key.style
            if mapping.flow_style and is_bare_key and value.value == "":
                # In {name:} the library takes the colon for part of the name.
                key.value = key.value.removesuffix(":")
            key_outline = self.outline(key, depth)
            name = key_outline.text()
            if name in entries:
                key_outline.fault(f"{name!r} appears twice", "Keep one of them")
            entries[name] = self.outline(value, depth, key_outline.line)
        return entries
