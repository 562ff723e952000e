"""The stored form of nets and monitors: JSON, with its kind and the version of its format."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import twin
from twin import toolkit

FORMAT = 1
MOST_BYTES = 500_000_000


def _plain(part: Any) -> Any:
    if isinstance(part, np.ndarray):
        return np.where(part != part, np.array(None), part).tolist()
    return part.tolist() if isinstance(part, np.generic) else vars(part)


def as_json(kind: str, parts: Mapping[str, Any]) -> str:
    """A part may hold arrays and dataclasses."""
    return json.dumps({"format": FORMAT, "kind": kind, **parts}, default=_plain)


def check_save(file: str | os.PathLike[str], kind: str) -> None:
    """Raises InputError if `file` exists, and is no earlier one of this `kind`: "net" or "score store"."""
    if os.path.lexists(file):
        with opening(file, kind):
            pass


def save(file: str | os.PathLike[str], kind: str, parts: Mapping[str, Any]) -> None:
    """In one step. It replaces nothing but an earlier one of its kind."""
    path = Path(file)
    check_save(path, kind)
    with toolkit.replacing(path) as pending:
        pending.write_text(as_json(kind, parts), encoding="utf-8")


@contextmanager
def restoring(kind: str, text: str | bytes, origin: object) -> Iterator[dict[str, Any]]:
    """Gives the parts. Whatever then goes wrong with them is an InputError."""
    try:
        parts = json.loads(text)
        if parts.pop("kind") != kind:
            raise ValueError(kind)
        if parts.pop("format") > FORMAT:
            raise twin.InputError(f"{origin} was saved by a newer chaintwin. Upgrade to open it.")
        yield parts
    except twin.InputError:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        IndexError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise twin.InputError(
            f"{origin} is no {kind}, or is damaged. Name another file, or make it again."
        ) from error


def opening(file: str | os.PathLike[str], kind: str) -> AbstractContextManager[dict[str, Any]]:
    if not (path := Path(file)).exists():
        raise twin.InputError(f"{path}: there is no such file.")
    is_plausible = path.is_file() and path.stat().st_size <= MOST_BYTES
    return restoring(kind, path.read_bytes() if is_plausible else "", path)
