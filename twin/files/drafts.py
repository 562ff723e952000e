"""One file is written as a hidden draft beside its place, and put there in one step."""

import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from twin.faults import InputError

ABANDONED_AFTER_SECONDS = 86_400
_TOKEN_BYTES = 6


def check_new_file(file: Path) -> None:
    """Raises InputError if anything has that name, even a link to nowhere."""
    if os.path.lexists(file):
        raise InputError(f"{file} exists already. Remove it, or name another file.")


def relative_name(path: Path, start: Path) -> str:
    """The path from `start`, with forward slashes. On another drive there is none, so it is given whole."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return path.as_posix()


@contextmanager
def explaining_refusal(path: Path) -> Iterator[None]:
    """Windows refuses to replace a file that a program has open, and says only that access is denied."""
    try:
        yield
    except PermissionError as error:
        raise InputError(
            f"{path} can't be written: it is open in another program, such as Excel, or it is read-only. "
            "Close it, and try again."
        ) from error


def flush_to_disk(file: Path) -> None:
    """Returns once the file would survive a power cut."""
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())


def pending_path(path: Path) -> Path:
    """The draft of a writer that holds a lock. Readers of Parquet folders pass over names that start with a dot."""
    return path.with_name(f".{path.name}.draft")


def publish(path: Path, durable: bool = True) -> None:
    """Puts the file at `pending_path` in place; if `durable`, only once it would survive a power cut."""
    if durable:
        flush_to_disk(pending_path(path))
    pending_path(path).replace(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


@contextmanager
def own_draft(path: Path) -> Iterator[Path]:
    """A name beside `path` that no other writer has. What is left there at the end is removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(_TOKEN_BYTES).hex()}.draft")
    try:
        yield draft
    finally:
        _remove(draft)


def remove_drafts(path: Path, older_than: float | None = None) -> None:
    """Those of other writers, such as a killed one. `older_than` is in seconds."""
    for draft in path.parent.glob(
        f".{glob.escape(path.name)}.{'[0-9a-f]' * 2 * _TOKEN_BYTES}.draft"
    ):
        with suppress(OSError):
            if older_than is None or time.time() - draft.stat().st_mtime > older_than:
                _remove(draft)


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A hidden folder for making things that will be moved out of it.

    `tempfile` makes folders for their owner alone, and on Windows a file keeps those rights when it is moved.
    """
    with own_draft(beside) as folder:
        folder.mkdir()
        yield folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the path to write to. The caller has made sure that whatever is at `path` is ours to replace."""
    with own_draft(path) as draft, explaining_refusal(path):
        yield draft
        flush_to_disk(draft)
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    remove_drafts(path, ABANDONED_AFTER_SECONDS)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Gives the path to write to. Raises InputError if `path` exists, or has appeared by the end."""
    check_new_file(path)
    with own_draft(path) as draft:
        try:
            yield draft
            flush_to_disk(draft)
            _take_name(draft, path)
        except OSError:
            check_new_file(path)
            raise
    # Any writer that is still at work has lost the name.
    remove_drafts(path)


def _take_name(draft: Path, path: Path) -> None:
    """A link is refused if the name is taken, whereas a rename would replace the file, except on Windows."""
    try:
        os.link(draft, path)
    except OSError:
        # Not every file system has links.
        check_new_file(path)
        draft.rename(path)
