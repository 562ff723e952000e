"""Changes a YAML file only where its values change, so that other spellings and comments stay."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from twin.faults import Findings, InputError, ModelError
from twin.model.outline import Written, read_outline, read_plain
from twin.model.yaml_text import Plain, emit, yaml_library

_COLON = re.compile(r"\s*:")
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

    @property
    def is_empty(self) -> bool:
        return self.start == self.end


class _Splice(NamedTuple):
    """The `text` that takes the place of what is from `start` to `end`."""

    start: int
    end: int
    text: str


def rewritten(file: Written, document: dict[str, Any]) -> str:
    """Changes a file's text as little as it can.

    Args:
        file: The YAML as it is.
        document: What it should read as. New keys come last in their mapping, unless one only
            renames the key in its place.

    Returns:
        The new text.

    Raises:
        InputError: The file is no YAML, or is laid out so that the result would read otherwise.
    """
    old = read_plain(file)
    new = read_outline(document, Findings()).plain()
    root = _spans(file.text)
    # An alias would follow a change to its anchor's value. Only then are aliases written out.
    for expands_aliases in (False, True):
        text = _Splicer(file.text, expands_aliases).apply(root, old, new)
        with suppress(ModelError):
            if read_plain(Written(file.name, text)) == new:
                return text
    raise InputError(
        f"{file.name} is laid out in a way that can't be changed safely from here. Edit its text."
    )


def _spans(text: str) -> _Span:
    """Where the document's outermost value is written, with all its parts."""
    from ruamel.yaml import events

    stream = _Span(0, 0, 0)
    open_spans = [stream]
    for event in yaml_library().parse(io.StringIO(text)):
        if isinstance(event, events.CollectionEndEvent):
            span = open_spans.pop()
            span.end = span.parts[-1].end if span.is_block else event.end_mark.index
        elif isinstance(event, events.NodeEvent):
            start = event.start_mark
            span = _Span(start.index, event.end_mark.index, start.column)
            siblings = open_spans[-1].parts
            if isinstance(event, events.CollectionStartEvent):
                span.is_block = not event.flow_style
                open_spans.append(span)
            elif isinstance(event, events.AliasEvent):
                span.is_alias = True
            else:
                _tighten(span, siblings, text)
            siblings.append(span)
    return stream.parts[0] if stream.parts else stream


def _tighten(scalar: _Span, siblings: list[_Span], text: str) -> None:
    """Corrects where the parser says that a single value is."""
    colon = _COLON.match(text, siblings[-1].end) if siblings else None
    if scalar.is_empty and colon:
        # A value that is left out is put at whatever follows it.
        scalar.start = scalar.end = colon.end()
    else:
        # A block of text runs on over the blank lines after it.
        written = text[scalar.start : scalar.end]
        scalar.end = scalar.start + len(written.rstrip())


def _inline(value: Plain) -> str:
    """The value as it is written between brackets."""
    return _unbracketed(emit([value], is_inline=True).strip())


def _unbracketed(text: str) -> str:
    return text[1:-1]


def _block(collection: Plain, indent: str) -> list[str]:
    """Its lines. Each item of a list has one, as the manual writes edits."""
    if isinstance(collection, list):
        return [f"{indent}- {_inline(item)}" for item in collection]
    lines = []
    for key, value in collection.items():
        if _is_nested(value):
            lines.append(f"{indent}{_inline(key)}:")
            lines += _block(value, indent + _INDENT)
        else:
            lines.append(f"{indent}{_inline(key)}: {_inline(value)}")
    return lines


def _is_nested(value: Plain) -> bool:
    parts = value.values() if isinstance(value, dict) else value
    return any(isinstance(part, dict | list) for part in parts)


def _renamed(old: dict[str, Plain], new: dict[str, Plain]) -> dict[str, str]:
    """The new name of each key whose value keeps its place."""
    return {
        before: after
        for before, after in zip(old, new, strict=False)
        if before not in new and after not in old and old[before] == new[after]
    }


def _common_end(old: list[Plain], new: list[Plain]) -> int:
    """How many items two lists end with alike, beyond those that they start with alike."""
    start = sum(takewhile(bool, map(eq, old, new)))
    return sum(takewhile(bool, map(eq, reversed(old[start:]), reversed(new[start:]))))


class _Splicer:
    """Compares the old and new values of each span, and changes the text where they differ."""

    def __init__(self, text: str, expands_aliases: bool) -> None:
        self._text = text
        self._expands_aliases = expands_aliases
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def apply(self, root: _Span, old: Plain, new: dict[str, Plain]) -> str:
        if not root.parts:
            return self._written_afresh(root, new)
        # The sort is stable, so where collections end together, the inner one's additions lead.
        splices = sorted(self._changes(root, old, new), key=lambda splice: splice.start)
        pieces = []
        place = 0
        for splice in splices:
            pieces.append(self._text[place : splice.start])
            pieces.append(splice.text)
            place = max(place, splice.end)
        pieces.append(self._text[place:])
        return "".join(pieces)

    def _written_afresh(self, root: _Span, new: dict[str, Plain]) -> str:
        """For a file that has no entry, though it may have comments."""
        comments = (self._text[: root.start] + self._text[root.end :]).rstrip()
        lines = [comments] if comments else []
        lines += _block(new, "")
        return "".join(line + self._newline for line in lines)

    def _changes(
        self, span: _Span, old: Plain, new: Plain, key: _Span | None = None
    ) -> Iterator[_Splice]:
        """`key` is given for the value of a block mapping, which may take further lines."""
        may_hold_alias = span.is_alias or bool(span.parts)
        if old == new and not (self._expands_aliases and may_hold_alias):
            return
        keeps_kind = bool(span.parts) and type(old) is type(new)
        if keeps_kind and isinstance(new, dict) and (old.keys() & new.keys() or _renamed(old, new)):
            yield from self._mapping_changes(span, old, new)
        elif keeps_kind and isinstance(new, list) and new:
            yield from self._list_changes(span, old, new)
        else:
            yield from self._replacement(span, new, key)

    def _replacement(self, span: _Span, new: Plain, key: _Span | None) -> Iterator[_Splice]:
        if key is None:
            gap = " " if span.is_empty else ""
            yield _Splice(span.start, span.end, gap + _inline(new))
        elif _is_nested(new) and not span.is_block:
            indent = " " * key.column + _INDENT
            yield _Splice(key.end, span.end, ":")
            yield self._lines_after(span, _block(new, indent))
        else:
            yield _Splice(key.end, span.end, f": {_inline(new)}")

    def _mapping_changes(
        self, span: _Span, old: dict[str, Plain], new: dict[str, Plain]
    ) -> Iterator[_Splice]:
        keys = span.parts[::2]
        values = span.parts[1::2]
        renamed = _renamed(old, new)
        names = [renamed.get(name, name) for name in old]
        last_kept = values[-1]
        for before, name, key, value in zip(old, names, keys, values, strict=True):
            if name != before:
                yield _Splice(key.start, key.end, _inline(name))
            if name in new:
                last_kept = value
                block_key = key if span.is_block else None
                yield from self._changes(value, old[before], new[name], block_key)
        entries = [(key.start, value.end) for key, value in zip(keys, values, strict=True)]
        yield from self._removals(span, entries, [name in new for name in names])
        added = {name: value for name, value in new.items() if name not in names}
        if added:
            yield self._addition(span, last_kept, added, keys[0].column)

    def _list_changes(self, span: _Span, old: list[Plain], new: list[Plain]) -> Iterator[_Splice]:
        """The items that both lists end with stay, and those before them are compared in turn."""
        tail = _common_end(old, new)
        head = min(len(old), len(new)) - tail
        if not head and len(new) > len(old):
            # New items go after an old one.
            head = 1
            tail -= 1
        pairs = [*enumerate(new[:head]), *enumerate(new[len(new) - tail :], len(old) - tail)]
        for place, item in pairs:
            yield from self._changes(span.parts[place], old[place], item)
        entries = [(self._item_start(span, item), item.end) for item in span.parts]
        kept = dict(pairs)
        yield from self._removals(span, entries, [place in kept for place in range(len(old))])
        if added := new[head : len(new) - tail]:
            dash = entries[0][0]
            yield self._addition(span, span.parts[head - 1], added, dash - self._line_start(dash))

    def _item_start(self, span: _Span, item: _Span) -> int:
        """In a block, that of its dash."""
        return self._text.rfind("-", 0, item.start) if span.is_block else item.start

    def _removals(
        self, span: _Span, entries: list[tuple[int, int]], are_kept: list[bool]
    ) -> Iterator[_Splice]:
        """Of some of a collection's `entries`, each from its start to its end. One is kept."""
        first_kept = are_kept.index(True)
        opening = entries[0][0]
        shares_line = bool(self._text[self._line_start(opening) : opening].strip())
        for place, (start, end) in enumerate(entries):
            if are_kept[place]:
                continue
            if place < first_kept and (shares_line or not span.is_block):
                yield _Splice(start, entries[place + 1][0], "")
            elif span.is_block:
                yield self._without_lines(start, end)
            else:
                yield _Splice(entries[place - 1][1], end, "")

    def _addition(self, span: _Span, after: _Span, added: Plain, column: int) -> _Splice:
        if span.is_block:
            return self._lines_after(after, _block(added, " " * column))
        gap = " " if after.is_empty else ""
        return _Splice(after.end, after.end, f"{gap}, {_unbracketed(_inline(added))}")

    def _lines_after(self, span: _Span, lines: list[str]) -> _Splice:
        end = self._line_end(span.end)
        return _Splice(end, end, "".join(self._newline + line for line in lines))

    def _without_lines(self, first: int, last: int) -> _Splice:
        start = self._line_start(first)
        end = self._line_end(last)
        if start:
            return _Splice(start - len(self._newline), end, "")
        return _Splice(0, end + len(self._newline), "")

    def _line_start(self, place: int) -> int:
        return self._text.rfind("\n", 0, place) + 1

    def _line_end(self, place: int) -> int:
        rest = _REST_OF_LINE.match(self._text, place)
        return rest.end() if rest else place
