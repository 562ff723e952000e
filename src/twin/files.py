"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def draft_of(path: Path) -> Path:
    """Readers of Parquet folders pass over names that start with a dot."""
    return path.with_name(f".{path.name}.draft")


def publish(path: Path, durable: bool = True) -> None:
    """Puts the draft in place; if `durable`, only once it would survive a power cut."""
    if durable:
        with draft_of(path).open("rb+") as file:
            os.fsync(file.fileno())
    draft_of(path).replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the path to write to."""
    try:
        yield draft_of(path)
        publish(path)
    finally:
        draft_of(path).unlink(missing_ok=True)
