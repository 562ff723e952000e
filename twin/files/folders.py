"""Several files are saved together: all of them, or none.

A new folder is made beside its place, and renamed. A folder that exists can't change in one step, so the save keeps
in `.twin-saving` the `new` files, a copy of the `old` ones, and a journal of the new ones' hashes. It has happened
once `old` is gone. Until then it is undone: at once after an error, and after a kill by whoever next uses the folder.
"""

import datetime as dt
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from twin.faults import InputError
from twin.files.drafts import (
    check_new_file,
    explaining_refusal,
    flush_to_disk,
    remove_drafts,
    scratch_folder,
)

PREVIOUS = "previous-versions"
WAIT_SECONDS = 10
_WORK = ".twin-saving"
_LOCK = ".twin-saving.lock"
_NEW = f"{_WORK}/new"
_OLD = f"{_WORK}/old"
_JOURNAL = f"{_WORK}/journal.json"


def check_new_folder(folder: Path) -> None:
    """Raises InputError unless the folder is empty, or isn't there."""
    undo_broken_save(folder)
    if folder.exists() and (
        not folder.is_dir() or any(each.name not in (_WORK, _LOCK) for each in folder.iterdir())
    ):
        raise InputError(f"{folder} already holds something. Name a new or empty folder.")


def new_previous_folder(folder: Path) -> Path:
    """A free name in `folder` for the files that are about to be replaced. Only its parent is made."""
    (folder / PREVIOUS).mkdir(exist_ok=True)
    moment = dt.datetime.now()
    while (kept := folder / PREVIOUS / f"{moment:%Y-%m-%d %H.%M.%S.%f}").exists():
        moment += dt.timedelta(microseconds=1)
    return kept


def replace_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> Path | None:
    """Saves each name's content in a folder that exists. Returns where the files that were replaced are kept."""
    with _saving(folder) as new:
        for name, content in files:
            (new / name).write_bytes(content)
        return _put_in_place(folder)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Saves each name's content. Raises InputError if the folder holds anything."""
    with _adding(folder, partial(check_new_folder, folder)) as new:
        for name, content in files.items():
            (new / name).write_bytes(content)


@contextmanager
def adding_files(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Gives a folder to write the files of these `names` in. Raises InputError if `folder` has one of them."""

    def check() -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.")
        for name in names:
            check_new_file(folder / name)

    with _adding(folder, check) as new:
        yield new


def undo_broken_save(folder: Path) -> None:
    """Call it before reading a folder. It waits for a save that is under way, and undoes one that was killed."""
    if (folder / _JOURNAL).exists():
        with _locked(folder):
            _undo(folder)


@contextmanager
def _adding(folder: Path, check: Callable[[], None]) -> Iterator[Path]:
    undo_broken_save(folder)
    check()
    if folder.exists():
        with _saving(folder) as new:
            check()
            yield new
            check()
            _put_in_place(folder)
        return
    with scratch_folder(folder) as new:
        try:
            yield new
            for file in new.iterdir():
                flush_to_disk(file)
            new.rename(folder)
        except OSError:
            check_new_folder(folder)
            raise
    remove_drafts(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            with explaining_refusal(folder):
                stack.enter_context(FileLock(folder / _LOCK, timeout=WAIT_SECONDS))
        except Timeout:
            raise InputError(f"Another program is saving in {folder}. Wait for it.") from None
        try:
            yield
        finally:
            # Windows refuses this, but there the lock removes its own file.
            with suppress(OSError):
                (folder / _LOCK).unlink()


@contextmanager
def _saving(folder: Path) -> Iterator[Path]:
    """Gives the folder for the new files."""
    with _locked(folder):
        _undo(folder)
        try:
            (folder / _NEW).mkdir(parents=True)
            yield folder / _NEW
        finally:
            _undo(folder)


def _hash(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _put_in_place(folder: Path) -> Path | None:
    new_files = sorted((folder / _NEW).iterdir())
    old = folder / _OLD
    old.mkdir()
    for file in new_files:
        flush_to_disk(file)
        if (present := folder / file.name).exists():
            with explaining_refusal(present):
                shutil.copyfile(present, old / file.name)
            flush_to_disk(old / file.name)
            shutil.copystat(present, old / file.name)
            shutil.copymode(present, file)

    journal = folder / _WORK / "journal.draft"
    entries = [(file.name, _hash(file), (old / file.name).exists()) for file in new_files]
    journal.write_text(json.dumps(entries), encoding="utf-8")
    flush_to_disk(journal)
    journal.replace(folder / _JOURNAL)

    for file in new_files:
        with explaining_refusal(folder / file.name):
            file.replace(folder / file.name)
    if not any(old.iterdir()):
        old.rmdir()
        return None
    return old.rename(new_previous_folder(folder))


def _undo(folder: Path) -> None:
    """Clears the work away. If the save hadn't happened, it first puts back what the journal lists."""
    if not os.path.lexists(folder / _WORK):
        return
    try:
        if (folder / _WORK).is_symlink() or (folder / _OLD).is_symlink():
            raise ValueError("it holds a link")
        if (folder / _JOURNAL).exists() and (folder / _OLD).exists():
            for entry in json.loads((folder / _JOURNAL).read_bytes()):
                _put_back(folder, *entry)
        (folder / _JOURNAL).unlink(missing_ok=True)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"A save in {folder} was cut off, and can't be undone ({error}). Close any file there that is open, and "
            f"try again. Or copy back the files in {folder / _OLD}, and remove {folder / _WORK}."
        ) from error
    shutil.rmtree(folder / _WORK, ignore_errors=True)


def _put_back(folder: Path, name: str, digest: str, had_old: bool) -> None:
    """A file that the save never reached, or that has been edited since, is left as it is."""
    if Path(name).name != name:
        raise ValueError(f"{name} is no file's name")
    present = folder / name
    was_moved = not (folder / _NEW / name).exists()
    if was_moved and present.is_file() and _hash(present) == digest:
        if not had_old:
            present.unlink()
        elif (folder / _OLD / name).exists():
            (folder / _OLD / name).replace(present)
