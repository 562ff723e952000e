"""Files and folders that appear whole or not at all, and never over the user's own."""

import datetime as dt
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from twin.faults import InputError

PREVIOUS = "previous-versions"


def check_new_file(file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} exists already. Remove it, or name another file.")


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something. Name a new or empty folder.")


def pending_path(path: Path) -> Path:
    """Readers of Parquet folders pass over names that start with a dot."""
    return path.with_name(f".{path.name}.draft")


def publish(path: Path, durable: bool = True) -> None:
    """Puts the pending file in place; if `durable`, only once it would survive a power cut."""
    if durable:
        with pending_path(path).open("rb+") as file:
            os.fsync(file.fileno())
    pending_path(path).replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the path to write to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield pending_path(path)
        publish(path)
    finally:
        pending_path(path).unlink(missing_ok=True)


def new_previous_folder(folder: Path) -> Path:
    """Makes a place for the files that are about to be replaced."""
    kept = folder / PREVIOUS / f"{dt.datetime.now():%Y-%m-%d %H.%M.%S.%f}"
    kept.mkdir(parents=True)
    return kept


def replace_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> Path | None:
    """Nothing is replaced until every new file, and a copy of every old one, is written."""
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
        for name, content in files:
            with Path(scratch, name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        new, kept = list(Path(scratch).iterdir()), None
        if old := [folder / file.name for file in new if (folder / file.name).exists()]:
            kept = new_previous_folder(folder)
            for each in old:
                shutil.copy2(each, kept)
                shutil.copymode(each, Path(scratch, each.name))
        for each in new:
            each.replace(folder / each.name)
    return kept


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """It appears whole or not at all. Raises InputError if the folder holds anything."""
    check_new_folder(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        replace_files(folder, files.items())
        return
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as scratch:
        Path(scratch, "model").mkdir()
        replace_files(Path(scratch, "model"), files.items())
        Path(scratch, "model").rename(folder)
