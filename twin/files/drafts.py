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
_ANY_TOKEN = "[0-9a-f]" * (2 * _TOKEN_BYTES)


def check_new_file(file: Path) -> None:
    """Makes sure that a file can be made without replacing anything.

    Args:
        file: Its path.

    Raises:
        InputError: Something has that name, even a link to nowhere.
    """
    if os.path.lexists(file):
        raise InputError(f"{file} exists already. Remove it, or name another file.")


def relative_name(path: Path, start: Path) -> str:
    """Spells a path so that it means the same on any system.

    Args:
        path: What to name.
        start: The folder to name it from.

    Returns:
        The way there, with forward slashes. On another drive there is none, so the whole path.
    """
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return path.as_posix()


@contextmanager
def explaining_refusal(path: Path) -> Iterator[None]:
    """Says why a file can't be written. Of one that is open, Windows says only "access denied".

    Args:
        path: The file that the block writes.

    Raises:
        InputError: In place of the block's PermissionError.
    """
    try:
        yield
    except PermissionError as error:
        raise InputError(
            f"{path} can't be written: it is open in another program, such as Excel, or it is "
            "read-only. Close it, and try again."
        ) from error


def flush_to_disk(file: Path) -> None:
    """Returns once the file would survive a power cut."""
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())


def pending_path(path: Path) -> Path:
    """Names the draft of a writer that holds a lock, and so needs no name of its own.

    Args:
        path: Where `publish` will put the file.

    Returns:
        A path beside that. It starts with a dot, so readers of Parquet folders pass over it.
    """
    return path.with_name(f".{path.name}.draft")


def publish(path: Path, durable: bool = True) -> None:
    """Puts the file at `pending_path` in place, in one step.

    Args:
        path: Its place.
        durable: Whether to wait first until its content would survive a power cut.
    """
    draft = pending_path(path)
    if durable:
        flush_to_disk(draft)
    draft.replace(path)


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
    token = os.urandom(_TOKEN_BYTES).hex()
    draft = path.with_name(f".{path.name}.{token}.draft")
    try:
        yield draft
    finally:
        _remove(draft)


def remove_drafts(path: Path, older_than: float | None = None) -> None:
    """Removes the drafts that other writers have left, as a killed one does.

    Args:
        path: The file or folder that they were writing.
        older_than: Spares those changed within so many seconds, whose writers may be at work.
    """
    pattern = f".{glob.escape(path.name)}.{_ANY_TOKEN}.draft"
    for draft in path.parent.glob(pattern):
        with suppress(OSError):
            if older_than is None or _age_in_seconds(draft) > older_than:
                _remove(draft)


def _age_in_seconds(path: Path) -> float:
    return time.time() - path.stat().st_mtime


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """Gives a hidden folder for making things that will be moved out of it, and then removes it.

    `tempfile` makes folders for their owner alone, and on Windows a moved file keeps those rights.

    Args:
        beside: A path in the folder where it is to be.

    Yields:
        The new, empty folder.
    """
    with own_draft(beside) as folder:
        folder.mkdir()
        yield folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Replaces a file in one step when the block ends, unless that fails.

    Args:
        path: The file, which need not exist. The caller has made sure that it is ours to replace.

    Yields:
        The path to write to.

    Raises:
        InputError: The file is read-only, or open in another program.
    """
    with own_draft(path) as draft, explaining_refusal(path):
        yield draft
        flush_to_disk(draft)
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    remove_drafts(path, ABANDONED_AFTER_SECONDS)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Makes a new file appear whole when the block ends, unless that fails.

    Args:
        path: The file.

    Yields:
        The path to write to.

    Raises:
        InputError: The file exists, or has appeared by the end.
    """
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
    """A link is refused if the name is taken, whereas a rename may replace the file."""
    try:
        os.link(draft, path)
    except OSError:
        # Not every file system has links.
        check_new_file(path)
        draft.rename(path)
