"""Changes a YAML file's text only where its values change, so that every other spelling and comment stays."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from twin.faults import Findings, InputError, ModelError
from twin.model.outline import Written, emit, read_outline, yaml_library

_COLON = re.compile(r"\s*:")
_COMMA = re.compile(r"\s*,[ \t]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_INDENT = "  "


@dataclass
class _Span:
    """Where a value is written. A mapping's `parts` are its keys and values in turn."""

    start: int
    end: int
    column: int
    is_alias: bool = False
    is_block: bool = False
    parts: "list[_Span]" = field(default_factory=list)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def read_plain(file: Written) -> Any:
    """The document as text, lists and dicts. Raises ModelError if it is no YAML."""
    findings = Findings()
    document = read_outline(file, findings).plain()
    findings.raise_faults()
    return document


def rewritten(file: Written, document: dict[str, Any]) -> str:
    """The file's text, changed so that it reads as `document`. New keys and items come last in their collection."""
    old = read_plain(file)
    new = read_outline(document, Findings()).plain()
    root = _spans(file.text)
    # An alias would follow a change to the value that it stands for. Only then are aliases written out.
    for expands_aliases in (False, True):
        text = _Splicer(file.text, expands_aliases).apply(root, old, new)
        try:
            if read_plain(Written(file.name, text)) == new:
                return text
        except ModelError:
            continue
    raise InputError(
        f"{file.name} is laid out in a way that can't be changed safely from here. Edit its text."
    )


def _spans(text: str) -> _Span:
    from ruamel.yaml import events

    stream = _Span(0, 0, 0)
    open_spans = [stream]
    for event in yaml_library().parse(io.StringIO(text)):
        if isinstance(event, events.CollectionEndEvent):
            span = open_spans.pop()
            span.end = span.parts[-1].end if span.is_block else event.end_mark.index
        elif isinstance(event, events.NodeEvent):
            span = _Span(event.start_mark.index, event.end_mark.index, event.start_mark.column)
            siblings = open_spans[-1].parts
            if isinstance(event, events.CollectionStartEvent):
                span.is_block = not event.flow_style
                open_spans.append(span)
            elif isinstance(event, events.AliasEvent):
                span.is_alias = True
            elif (
                span.start == span.end
                and siblings
                and (colon := _COLON.match(text, siblings[-1].end))
            ):
                # The parser puts a value that is left out at whatever follows it.
                span.start = span.end = colon.end()
            else:
                # A block of text runs on over the blank lines after it.
                span.end = span.start + len(text[span.start : span.end].rstrip())
            siblings.append(span)
    return stream.parts[0] if stream.parts else stream


def _inline(value: Any) -> str:
    return emit([value], is_inline=True).strip()[1:-1]


def _block(collection: Any, indent: str) -> list[str]:
    """Its lines. Each item of a list has one, as the manual writes edits."""
    if isinstance(collection, list):
        return [f"{indent}- {_inline(item)}" for item in collection]
    lines = []
    for key, value in collection.items():
        if _is_nested(value):
            lines += [f"{indent}{_inline(key)}:", *_block(value, indent + _INDENT)]
        else:
            lines.append(f"{indent}{_inline(key)}: {_inline(value)}")
    return lines


def _is_nested(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value
    return any(isinstance(part, dict | list) for part in parts)


class _Splicer:
    def __init__(self, text: str, expands_aliases: bool) -> None:
        self._text = text
        self._expands_aliases = expands_aliases
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def apply(self, root: _Span, old: Any, new: dict[str, Any]) -> str:
        if root.parts:
            splices = list(self._changes(root, old, new))
        else:
            before = self._text[: root.start] + self._text[root.end :]
            lines = [before.rstrip()] if before.strip() else []
            return self._newline.join([*lines, *_block(new, ""), ""])
        pieces = []
        place = 0
        # The sort is stable, so where collections end together, the inner one's additions come first.
        for splice in sorted(splices, key=lambda splice: splice.start):
            pieces += [self._text[place : splice.start], splice.text]
            place = max(place, splice.end)
        return "".join([*pieces, self._text[place:]])

    def _changes(
        self, span: _Span, old: Any, new: Any, key: _Span | None = None
    ) -> Iterator[_Splice]:
        """`key` is given for the value of a block mapping, which may take further lines."""
        if old == new and not (self._expands_aliases and (span.is_alias or span.parts)):
            return
        has_parts = bool(span.parts) and type(old) is type(new)
        if has_parts and isinstance(new, dict) and old.keys() & new.keys():
            yield from self._mapping_changes(span, old, new)
        elif has_parts and isinstance(new, list) and len(new) >= len(old):
            yield from self._list_changes(span, old, new)
        elif key is None:
            gap = " " if span.start == span.end else ""
            yield _Splice(span.start, span.end, gap + _inline(new))
        elif _is_nested(new) and not span.is_block:
            yield _Splice(key.end, span.end, ":")
            yield self._lines_after(span, _block(new, " " * key.column + _INDENT))
        else:
            yield _Splice(key.end, span.end, f": {_inline(new)}")

    def _mapping_changes(
        self, span: _Span, old: dict[str, Any], new: dict[str, Any]
    ) -> Iterator[_Splice]:
        last_kept = span.parts[-1]
        for name, key, value in zip(old, span.parts[::2], span.parts[1::2], strict=True):
            if name in new:
                last_kept = value
                yield from self._changes(
                    value, old[name], new[name], key if span.is_block else None
                )
            elif span.is_block:
                yield self._without_lines(key, value)
            else:
                comma = _COMMA.match(self._text, value.end)
                yield _Splice(key.start, comma.end() if comma else value.end, "")
        if added := {name: value for name, value in new.items() if name not in old}:
            yield self._addition(span, last_kept, added, span.parts[0].column)

    def _list_changes(self, span: _Span, old: list[Any], new: list[Any]) -> Iterator[_Splice]:
        for item, before, after in zip(span.parts, old, new, strict=False):
            yield from self._changes(item, before, after)
        if added := new[len(old) :]:
            dash = self._text.rfind("-", 0, span.parts[0].start)
            yield self._addition(span, span.parts[-1], added, dash - self._line_start(dash))

    def _addition(self, span: _Span, after: _Span, added: Any, column: int) -> _Splice:
        if span.is_block:
            return self._lines_after(after, _block(added, " " * column))
        gap = " " if after.start == after.end else ""
        return _Splice(after.end, after.end, f"{gap}, {_inline(added)[1:-1]}")

    def _lines_after(self, span: _Span, lines: list[str]) -> _Splice:
        end = self._line_end(span.end)
        return _Splice(end, end, "".join(self._newline + line for line in lines))

    def _without_lines(self, key: _Span, value: _Span) -> _Splice:
        start = self._line_start(key.start)
        end = self._line_end(value.end)
        if start:
            return _Splice(start - len(self._newline), end, "")
        return _Splice(0, end + len(self._newline), "")

    def _line_start(self, place: int) -> int:
        return self._text.rfind("\n", 0, place) + 1

    def _line_end(self, place: int) -> int:
        rest = _REST_OF_LINE.match(self._text, place)
        return rest.end() if rest else place
