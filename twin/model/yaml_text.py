"""The YAML library, and writing with it. It is imported late, since many models have no YAML."""

import io
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

Plain = Any
"""Text, or lists and dicts of the same."""
_NEED_QUOTES = ("", "~", "null", "Null", "NULL", "<<")


def yaml_library() -> Any:
    """A reader and writer for one use."""
    from ruamel.yaml import YAML

    # Its optional C parser reads some files otherwise.
    library = YAML(typ="safe", pure=True)
    library.width = sys.maxsize
    library.composer.warn_double_anchors = False
    return library


def emit(plain: Plain, is_inline: bool = False) -> str:
    """YAML with each innermost list or mapping on one line; or if `is_inline`, all of it."""
    from ruamel.yaml import events

    stream = [
        events.StreamStartEvent(),
        events.DocumentStartEvent(),
        *_events(plain, is_inline),
        events.DocumentEndEvent(),
        events.StreamEndEvent(),
    ]
    text = io.StringIO()
    yaml_library().emit(stream, text)
    return text.getvalue()


def _events(value: Plain, is_inline: bool) -> Iterator[object]:
    from ruamel.yaml import events

    if isinstance(value, str):
        yield _text_event(value)
        return
    is_mapping = isinstance(value, dict)
    parts = list(chain.from_iterable(value.items())) if is_mapping else value
    is_innermost = all(isinstance(part, str) for part in parts)
    start = events.MappingStartEvent if is_mapping else events.SequenceStartEvent
    end = events.MappingEndEvent if is_mapping else events.SequenceEndEvent

    yield start(anchor=None, tag=None, implicit=True, flow_style=is_inline or is_innermost)
    for part in parts:
        yield from _events(part, is_inline)
    yield end()


def _text_event(text: str) -> object:
    from ruamel.yaml import events, tag

    needs_quotes = text in _NEED_QUOTES or text.startswith(("?", ":")) or text.endswith(":")
    return events.ScalarEvent(
        anchor=None,
        tag=tag.Tag(suffix="tag:yaml.org,2002:str"),
        implicit=(not needs_quotes, True, True),
        value=text,
        # Double quotes spell a line break as an escape.
        style=None if text.isprintable() else '"',
    )
