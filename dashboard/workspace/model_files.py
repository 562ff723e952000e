"""What a model's files hold, and whether they have changed since they were read."""

import os
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import twin
from dashboard.workspace.root import Root
from twin import toolkit

_YAML = (".yaml", ".yml")

_Stamps = dict[str, tuple[int, int]]
"""When each of a model's files was last changed, and its size."""


@dataclass(frozen=True, eq=False)
class ModelFiles:
    """One reading of a model's files.

    Attributes:
        draft: What they held.
        source: Their folder or workbook under the root; None if they came from elsewhere.
        stamps: What tells whether they have changed since.
    """

    draft: toolkit.Draft = field(default_factory=toolkit.Draft)
    source: Path | None = None
    stamps: _Stamps = field(default_factory=dict)

    @classmethod
    def read(cls, root: Root, name: str | Path) -> "ModelFiles":
        """Reads the folder or workbook of that `name` under the `root`. Raises InputError."""
        source = root.inside(name, "*.*")
        if not source.exists():
            raise twin.InputError(f"There is no folder or workbook {name}.")
        toolkit.undo_broken_save(source)
        # Taken first, so that a change during the reading is noticed.
        stamps = _read_stamps(source)
        return cls(toolkit.Draft.open(source), source, stamps)

    @classmethod
    def receive(cls, contents: Mapping[str, bytes], title: str = "") -> "ModelFiles":
        """Reads files from elsewhere, given as their `contents` by name. Raises InputError.

        The draft is called by the `title`, or else after the workbook.
        """
        draft = read_upload(contents, toolkit.Draft.open)
        return cls(replace(draft, source_name=title or draft.source_name))

    def now(self, root: Root) -> "ModelFiles":
        """A new reading if they have changed. Files that can't be read give a fault."""
        source = self.source
        if source is None:
            return self
        if not source.exists():
            return replace(self, stamps={}) if self.stamps else self
        stamps = _read_stamps(source)
        if stamps == self.stamps:
            return self
        try:
            return ModelFiles.read(root, root.name(source))
        except twin.ModelError as error:
            faults = error.faults
        except (twin.InputError, OSError) as error:
            problem = f"it has changed, and can't be read ({str(error).rstrip('.')})"
            faults = (twin.Fault(source.name, None, None, problem, "Mend it, or open another"),)
        return ModelFiles(replace(self.draft, reading_faults=faults), source, stamps)


def _suffix(name: str | Path) -> str:
    return Path(name).suffix.lower()


def _read_stamps(source: Path) -> _Stamps:
    if source.is_dir():
        files = [file for file in source.glob("*") if _suffix(file) in toolkit.TABLE_FILES]
        folder = source
    else:
        files = [source]
        folder = source.parent
    files += [file for file in folder.glob("*") if file.name.lower() in toolkit.SCENARIO_FILES]
    stamps = {}
    for file in files:
        # Another program may be replacing it just now.
        with suppress(OSError):
            status = file.stat()
            stamps[file.name] = (status.st_mtime_ns, status.st_size)
    return stamps


def _workbook_among(names: Collection[str]) -> str:
    """Its name, or blank if the tables come as files. Raises InputError if they are neither."""
    for name in names:
        if _suffix(name) not in (*toolkit.WORKBOOKS, *toolkit.TABLE_FILES, *_YAML):
            raise twin.InputError(
                f"{name} is not a workbook, a CSV, TSV or Parquet file, or scenarios.yaml."
            )
    tables = [name for name in names if _suffix(name) not in _YAML]
    if len(names) > len(tables) + 1:
        raise twin.InputError("A model has one file of scenarios. Upload only that YAML file.")
    books = [name for name in tables if _suffix(name) in toolkit.WORKBOOKS]
    if books and len(tables) > 1:
        raise twin.InputError("Upload either one workbook or a file for each table.")
    return books[0] if books else ""


def read_upload(
    contents: Mapping[str, bytes], read: Callable[[Path], toolkit.Draft] = toolkit.Draft.read
) -> toolkit.Draft:
    """Reads files from elsewhere. The draft is called after the workbook, if there is one.

    Args:
        contents: A workbook or tables by file name, with or without scenarios.yaml.
        read: Takes their folder or workbook. By default, any part of a model will do.

    Raises:
        InputError: They can't be read.
    """
    named = {PureWindowsPath(name).name: content for name, content in contents.items()}
    workbook = _workbook_among(named)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in named.items():
            saved_as = "scenarios.yaml" if _suffix(name) in _YAML else name
            (folder / saved_as).write_bytes(content)
        try:
            draft = read(folder / workbook)
        except twin.InputError as error:
            # The temporary folder means nothing to the user.
            message = str(error).replace(f"{folder}{os.sep}", "")
            raise twin.InputError(message.replace(folder.name, "The upload")) from error
    return replace(draft, source_name=Path(workbook).stem or "upload")
