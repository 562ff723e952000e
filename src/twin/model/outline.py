"""Walks a YAML document, keeping every value as text and every line number for the faults.

YAML's own typing would read `16:00` as 960 and `no` as false.
"""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from twin import spelling
from twin.faults import CellError, Findings
from twin.tables import as_text, read_text, refuse_above

MAX_BYTES = 5_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 20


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
            self.fault("a single value belongs here", "Put quotes round text that holds a colon or a comma")
            return ""
        return self.content

    def number(self, read: Callable[[str], float] = spelling.number, positive: bool = False) -> float:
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
        return [item.plain() for item in self.content] if isinstance(self.content, list) else self.content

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
        return {spelling.keyword(key): value for key, value in self.content.items() if spelling.keyword(key) in known}


def read_outline(source: Document, findings: Findings) -> Outline:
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
            raise CellError(f"it has over {MAX_VALUES:,} values, or over {MAX_DEPTH} levels", "Simplify it")
        if isinstance(node, yaml.Node) and node.tag.startswith("!"):
            raise CellError(f"line {node.start_mark.line + 1} has a value that starts with !", "Put quotes round it")
        if isinstance(node, yaml.MappingNode):
            entries = {}
            for key, value in node.value:
                name = walk(key, depth + 1, None)
                if name.text() in entries:
                    name.fault(f"{name.text()!r} appears twice", "Keep one of them")
                entries[name.text()] = walk(value, depth + 1, name.line)
            return Outline(entries, file, line or node.start_mark.line + 1, findings)
        if isinstance(node, yaml.Node):
            line, is_null = line or node.start_mark.line + 1, node.tag.endswith(":null")
            return walk("" if is_null else node.value, depth, line)
        if isinstance(node, Mapping):
            return Outline(
                {str(key): walk(value, depth + 1, None) for key, value in node.items()}, file, line, findings
            )
        if isinstance(node, list | tuple):
            return Outline([walk(item, depth + 1, None) for item in node], file, line, findings)
        return Outline(as_text(node).strip(), file, line, findings)

    try:
        if isinstance(source, Mapping):
            return walk(source, 0, None)
        text = source.text if isinstance(source, Written) else read_text(Path(source), MAX_BYTES)
        refuse_above(MAX_BYTES, len(text), "characters")
        return walk(yaml.compose(text, yaml.SafeLoader), 0, None)
    except CellError as error:
        findings.fault(file, None, None, error.problem, error.remedy)
    except (OSError, RecursionError, yaml.YAMLError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        remedy = "Check the indents and brackets, and put quotes round a value that starts with *"
        findings.fault(file, mark and mark.line + 1, None, f"it can't be read ({problem})", remedy)
    return Outline("", file, None, findings)


def as_yaml(document: Mapping[str, Any]) -> str:
    """With each innermost list or mapping on one line, and quotes only where a value needs them."""

    class Dumper(yaml.SafeDumper):
        def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
            tag = super().resolve(kind, value, implicit)
            return tag if kind is not yaml.ScalarNode or tag.endswith((":null", ":merge")) else self.DEFAULT_SCALAR_TAG

    findings = Findings()
    text = read_outline(document, findings).plain()
    findings.raise_faults()
    return yaml.dump(text, Dumper=Dumper, sort_keys=False, default_flow_style=None, width=1000, allow_unicode=True)
