"""The stored form of nets and monitors: JSON, with its kind and the version of its format.

The keys are the names of the fields of what is saved, so renaming a field changes the format.
"""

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
_SIGNS_OF_DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    IndexError,
    ArithmeticError,
    RecursionError,
)


def _plain(part: object) -> object:
    """What JSON can hold of an array, a NumPy number or a dataclass. NaN in an array is null."""
    if isinstance(part, np.ndarray):
        is_nan = part != part
        return np.where(is_nan, np.array(None), part).tolist()
    if isinstance(part, np.generic):
        return part.tolist()
    return vars(part)


def as_json(kind: str, parts: Mapping[str, object]) -> str:
    """The text of a saved thing of this `kind`. Its `parts` may hold arrays and dataclasses."""
    return json.dumps({"format": FORMAT, "kind": kind, **parts}, default=_plain)


def check_save(file: str | os.PathLike[str], kind: str) -> None:
    """Checks, before any long work, that saving would overwrite nothing else.

    Args:
        file: Where it is to be saved.
        kind: `net` or `score store`.

    Raises:
        InputError: If the file exists, and is no earlier one of this kind.
    """
    if os.path.lexists(file):
        with opening(file, kind):
            pass


def save(file: str | os.PathLike[str], kind: str, parts: Mapping[str, object]) -> None:
    """Writes the `parts` in one step. It replaces nothing but an earlier file of its `kind`."""
    path = Path(file)
    check_save(path, kind)
    with toolkit.replacing(path) as pending:
        pending.write_text(as_json(kind, parts), encoding="utf-8")


@contextmanager
def restoring(kind: str, text: str | bytes, origin: object) -> Iterator[dict[str, Any]]:
    """Gives the parts in `text`. Whatever then goes wrong with them is an InputError."""
    try:
        parts = json.loads(text)
        if parts.pop("kind") != kind:
            raise ValueError(kind)
        if parts.pop("format") > FORMAT:
            raise twin.InputError(f"{origin} was saved by a newer chaintwin. Upgrade to open it.")
        yield parts
    except twin.InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise twin.InputError(
            f"{origin} is no {kind}, or is damaged. Name another file, or make it again."
        ) from error


def opening(file: str | os.PathLike[str], kind: str) -> AbstractContextManager[dict[str, Any]]:
    """As `restoring`, from a `file`."""
    path = Path(file)
    if not path.exists():
        raise twin.InputError(f"{path}: there is no such file.")
    is_plausible = path.is_file() and path.stat().st_size <= MOST_BYTES
    text = path.read_bytes() if is_plausible else b""
    return restoring(kind, text, path)
