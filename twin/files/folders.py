"""Several files are saved together: all of them, or none.

A new folder is made beside its place, and renamed. A folder that exists can't change in one step,
so the save keeps in `.twin-saving` the `new` files, a copy of the `old` ones, and a journal of the
new ones' hashes. It has happened once `old` is gone. Until then it is undone: at once after an
error, and after a kill by whoever next uses the folder.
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

VERSIONS_BESIDE = "-versions"
"""Ends the name of the folder beside a model that holds its synced versions."""
VERSIONS_INSIDE = "synced-versions"
"""That folder within the model's own, for whoever may not write beside it."""
MODEL_AS_RUN = "model-as-run"
"""The folder in which results keep their model."""
PREVIOUS = "previous-versions"
"""The folder in which replaced files are kept."""
WAIT_SECONDS = 10
_WORK = ".twin-saving"
_LOCK = ".twin-saving.lock"
_NEW = f"{_WORK}/new"
_OLD = f"{_WORK}/old"
_JOURNAL = f"{_WORK}/journal.json"


def check_new_folder(folder: Path) -> None:
    """Makes sure that a folder can be filled without replacing anything.

    Args:
        folder: Its path. It need not exist.

    Raises:
        InputError: It holds something, or is a file.
    """
    undo_broken_save(folder)
    if folder.exists() and not _is_empty_folder(folder):
        raise InputError(f"{folder} already holds something. Name a new or empty folder.")


def _is_empty_folder(path: Path) -> bool:
    """What a save under way has put there doesn't count."""
    return path.is_dir() and all(each.name in (_WORK, _LOCK) for each in path.iterdir())


def new_previous_folder(folder: Path) -> Path:
    """Names a folder for files that are about to be replaced, by the date and time.

    Args:
        folder: Where those files are.

    Returns:
        A free path under its `previous-versions`. Only the parent of that path is made.
    """
    parent = folder / PREVIOUS
    parent.mkdir(exist_ok=True)
    moment = dt.datetime.now()
    while True:
        path = parent / f"{moment:%Y-%m-%d %H.%M.%S.%f}"
        if not path.exists():
            return path
        moment += dt.timedelta(microseconds=1)


def replace_files(
    folder: Path, files: Iterable[tuple[str, bytes]], removed: Collection[str] = ()
) -> Path | None:
    """Saves several files, or none, and keeps those that they replace.

    Args:
        folder: One that exists.
        files: Each one's name and content.
        removed: The names of files that go in the same save. They are kept as replaced ones are.

    Returns:
        The folder that has the previous versions, if any file was replaced.

    Raises:
        InputError: A file can't be written, or another program is saving there.
    """
    with _saving(folder) as new:
        for name, content in files:
            (new / name).write_bytes(content)
        return _put_in_place(folder, removed)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Makes a folder with all of its files, or with none.

    Args:
        folder: A new or empty one.
        files: Each one's content by its name.

    Raises:
        InputError: The folder holds something.
    """
    with _adding(folder, partial(check_new_folder, folder)) as new:
        for name, content in files.items():
            (new / name).write_bytes(content)


@contextmanager
def adding_files(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Adds several files to a folder when the block ends, or none if that fails.

    Args:
        folder: Where they go. It need not exist.
        names: Those of the files that the block will write.

    Yields:
        The folder to write them in meanwhile.

    Raises:
        InputError: The folder has one of them, or has got one by the end.
    """
    with _adding(folder, partial(_check_new_files, folder, names)) as new:
        yield new


def _check_new_files(folder: Path, names: Collection[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    for name in names:
        check_new_file(folder / name)


def undo_broken_save(folder: Path) -> None:
    """Waits for a save that is under way, and undoes one that was killed. Call it before reading.

    Args:
        folder: The one to be read.

    Raises:
        InputError: The save takes too long, or can't be undone.
    """
    if (folder / _JOURNAL).exists():
        with _locked(folder):
            _undo(folder)


@contextmanager
def _adding(folder: Path, check: Callable[[], None]) -> Iterator[Path]:
    """Gives the folder for the new files. `check` is repeated, as others may write meanwhile."""
    undo_broken_save(folder)
    check()
    if folder.exists():
        with _saving(folder) as new:
            check()
            yield new
            check()
            _put_in_place(folder)
    else:
        with _making(folder) as new:
            yield new


@contextmanager
def _making(folder: Path) -> Iterator[Path]:
    """Gives a folder that is renamed to `folder` at the end."""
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


def _put_in_place(folder: Path, removed: Collection[str] = ()) -> Path | None:
    """Moves the new files in. Returns where those that they replaced are kept, if any were."""
    new_files = sorted((folder / _NEW).iterdir())
    old = folder / _OLD
    old.mkdir()
    for file in new_files:
        flush_to_disk(file)
        present = folder / file.name
        if present.exists():
            _copy_durably(present, old / file.name)
            shutil.copymode(present, file)
    for name in removed:
        _copy_durably(folder / name, old / name)
    _write_journal(folder, new_files, removed)

    for name in removed:
        with explaining_refusal(folder / name):
            (folder / name).unlink()
    for file in new_files:
        place = folder / file.name
        with explaining_refusal(place):
            file.replace(place)
    if not any(old.iterdir()):
        old.rmdir()
        return None
    return old.rename(new_previous_folder(folder))


def _copy_durably(file: Path, copy: Path) -> None:
    with explaining_refusal(file):
        shutil.copyfile(file, copy)
    # A read-only copy couldn't be flushed, so its rights come after.
    flush_to_disk(copy)
    shutil.copystat(file, copy)


def _write_journal(folder: Path, new_files: list[Path], removed: Collection[str]) -> None:
    """Lists each file's name, its hash unless it is removed, and whether it replaces one."""
    entries = [(name, "", True) for name in removed]
    for file in new_files:
        had_old = (folder / _OLD / file.name).exists()
        entries.append((file.name, _hash(file), had_old))
    draft = folder / _WORK / "journal.draft"
    draft.write_text(json.dumps(entries), encoding="utf-8")
    flush_to_disk(draft)
    draft.replace(folder / _JOURNAL)


def _undo(folder: Path) -> None:
    """Clears the work away. If the save hadn't happened, first puts back what the journal lists."""
    work = folder / _WORK
    old = folder / _OLD
    journal = folder / _JOURNAL
    if not os.path.lexists(work):
        return
    try:
        if work.is_symlink() or old.is_symlink():
            raise ValueError("it holds a link")
        if journal.exists() and old.exists():
            for entry in json.loads(journal.read_bytes()):
                _put_back(folder, *entry)
        journal.unlink(missing_ok=True)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"A save in {folder} was cut off, and can't be undone ({error}). "
            "Close any file there that is open, and try again. "
            f"Or copy back the files in {old}, and remove {work}."
        ) from error
    shutil.rmtree(work, ignore_errors=True)


def _put_back(folder: Path, name: str, digest: str, had_old: bool) -> None:
    """A file that the save never reached, or that has been edited since, is left as it is."""
    if Path(name).name != name:
        raise ValueError(f"{name} is no file's name")
    present = folder / name
    previous = folder / _OLD / name
    was_moved = not (folder / _NEW / name).exists()
    if digest:
        is_ours = was_moved and present.is_file() and _hash(present) == digest
    else:
        is_ours = not os.path.lexists(present)
    if is_ours and not had_old:
        present.unlink()
    elif is_ours and previous.exists():
        previous.replace(present)
