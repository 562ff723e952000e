"""Walks a YAML document, keeping every value as text and every line number for the faults.

YAML's own typing would read `16:00` as 960 and `no` as false.
"""

import io
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from twin import spelling
from twin.faults import CellError, Findings
from twin.tables import as_text, read_text, refuse_above

MAX_BYTES = 5_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 20
_NEED_QUOTES = ("", "~", "null", "Null", "NULL", "<<")


class Written(NamedTuple):
    """A file's text that isn't in the file yet."""

    name: str
    text: str


Document = str | os.PathLike[str] | Mapping[str, Any] | Written


@dataclass(frozen=True)
class Outline:
    """A value in the document. Asking for the wrong kind of value is a fault, and gives an empty one."""

    content: "str | list[Outline] | dict[str, Outline]"
    file: str
    line: int | None
    findings: Findings

    def fault(self, problem: str, remedy: str) -> None:
        self.findings.fault(self.file, self.line, None, problem, remedy)

    def text(self) -> str:
        if not isinstance(self.content, str):
            self.fault(
                "a single value belongs here", "Put quotes round text that holds a colon or a comma"
            )
            return ""
        return self.content

    def number(
        self, read: Callable[[str], float] = spelling.number, positive: bool = False
    ) -> float:
        try:
            if (value := read(self.text())) <= 0 and positive:
                raise CellError(f"{value:g} is not above 0", "Write more than 0")
        except CellError as error:
            self.fault(error.problem, error.remedy)
            return 1.0
        return value

    def plain(self) -> Any:
        """The value as text, lists and dicts."""
        if isinstance(self.content, dict):
            return {key: value.plain() for key, value in self.content.items()}
        return (
            [item.plain() for item in self.content]
            if isinstance(self.content, list)
            else self.content
        )

    def items(self) -> "list[Outline]":
        """A lone value counts as a list of one."""
        return self.content if isinstance(self.content, list) else [self] if self.content else []

    def entries(self, known: Collection[str] = ()) -> "dict[str, Outline]":
        """With `known`, the keys are keywords, and any other is a fault."""
        if not isinstance(self.content, dict):
            if self.content:
                self.fault("names with values belong here", "Write them like {name: value}")
            return {}
        if not known:
            return self.content
        for key, value in self.content.items():
            if spelling.keyword(key) not in known:
                value.fault(f"{spelling.quote(key)} is unknown here", spelling.suggest(key, known))
        return {
            spelling.keyword(key): value
            for key, value in self.content.items()
            if spelling.keyword(key) in known
        }


def yaml_library() -> Any:
    """A reader and writer for one use. It is imported late, since many models have no YAML."""
    from ruamel.yaml import YAML

    # Its optional C parser reads some files otherwise.
    library = YAML(typ="safe", pure=True)
    library.width = sys.maxsize
    library.composer.warn_double_anchors = False
    return library


def read_outline(source: Document, findings: Findings) -> Outline:
    """Reads a file, its text or a mapping. What is wrong with it goes to `findings`."""
    import ruamel.yaml as yaml

    file = (
        "scenarios"
        if isinstance(source, Mapping)
        else source.name
        if isinstance(source, Written)
        else Path(source).name
    )
    budget = MAX_VALUES

    def walk(node: Any, depth: int, line: int | None) -> Outline:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_DEPTH:
            raise CellError(
                f"it has over {MAX_VALUES:,} values, or over {MAX_DEPTH} levels", "Simplify it"
            )
        if isinstance(node, yaml.Node) and str(node.tag).startswith("!"):
            raise CellError(
                f"line {node.start_mark.line + 1} has a value that starts with !",
                "Put quotes round it",
            )
        if isinstance(node, yaml.MappingNode):
            entries = {}
            for key, value in node.value:
                if (
                    node.flow_style
                    and isinstance(key, yaml.ScalarNode)
                    and not key.style
                    and value.value == ""
                ):
                    # In {name:} the library takes the colon for part of the name.
                    key.value = key.value.removesuffix(":")
                name = walk(key, depth + 1, None)
                if name.text() in entries:
                    name.fault(f"{name.text()!r} appears twice", "Keep one of them")
                entries[name.text()] = walk(value, depth + 1, name.line)
            return Outline(entries, file, line or node.start_mark.line + 1, findings)
        if isinstance(node, yaml.Node):
            line, is_null = line or node.start_mark.line + 1, str(node.tag).endswith(":null")
            return walk("" if is_null else node.value, depth, line)
        if isinstance(node, Mapping):
            return Outline(
                {str(key): walk(value, depth + 1, None) for key, value in node.items()},
                file,
                line,
                findings,
            )
        if isinstance(node, list | tuple):
            return Outline([walk(item, depth + 1, None) for item in node], file, line, findings)
        return Outline(as_text(node).strip(), file, line, findings)

    try:
        if isinstance(source, Mapping):
            return walk(source, 0, None)
        text = source.text if isinstance(source, Written) else read_text(Path(source), MAX_BYTES)
        refuse_above(MAX_BYTES, len(text), "characters")
        return walk(yaml_library().compose(io.StringIO(text)), 0, None)
    except CellError as error:
        findings.fault(file, None, None, error.problem, error.remedy)
    # The library checks a %YAML line with an assertion, and an escape such as \U00110000 not at all.
    except (
        OSError,
        RecursionError,
        AssertionError,
        ValueError,
        OverflowError,
        yaml.error.YAMLError,
    ) as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or error,
        )
        remedy = "Check the indents and brackets, and put quotes round a value that starts with *"
        findings.fault(file, mark and mark.line + 1, None, f"it can't be read ({problem})", remedy)
    return Outline("", file, None, findings)


def as_yaml(document: Mapping[str, Any]) -> str:
    """With each innermost list or mapping on one line, and quotes only where a value needs them."""
    findings = Findings()
    plain = read_outline(document, findings).plain()
    findings.raise_faults()
    return emit(plain)


def emit(plain: Any, is_inline: bool = False) -> str:
    """YAML for text, lists and dicts; if `is_inline`, all on one line."""
    from ruamel.yaml import events
    from ruamel.yaml.tag import Tag

    text_tag = Tag(suffix="tag:yaml.org,2002:str")

    def walk(value: Any) -> Iterator[Any]:
        if isinstance(value, str):
            # Double quotes spell a line break as an escape.
            style = None if value.isprintable() else '"'
            may_be_bare = (
                value not in _NEED_QUOTES
                and not value.startswith(("?", ":"))
                and not value.endswith(":")
            )
            yield events.ScalarEvent(None, text_tag, (may_be_bare, True, True), value, style=style)
            return
        is_mapping = isinstance(value, dict)
        parts = [part for entry in value.items() for part in entry] if is_mapping else value
        is_innermost = all(isinstance(part, str) for part in parts)
        start = events.MappingStartEvent if is_mapping else events.SequenceStartEvent
        yield start(None, None, True, flow_style=is_inline or is_innermost)
        for part in parts:
            yield from walk(part)
        yield events.MappingEndEvent() if is_mapping else events.SequenceEndEvent()

    text = io.StringIO()
    opening = [events.StreamStartEvent(), events.DocumentStartEvent()]
    closing = [events.DocumentEndEvent(), events.StreamEndEvent()]
    yaml_library().emit([*opening, *walk(plain), *closing], text)
    return text.getvalue()
