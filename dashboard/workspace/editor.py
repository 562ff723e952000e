"""The model that is open, and its way to and from the user's files."""

import itertools
import os
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import twin
from dashboard.workspace.root import RUNS, Root, is_hidden
from twin import toolkit

MAX_UPLOAD = 20_000_000
_YAML = (".yaml", ".yml")

_Stamps = dict[str, tuple[int, int]]
"""When each of a model's files was last changed, and its size."""


def _suffix(name: str | Path) -> str:
    return Path(name).suffix.lower()


def _is_sites_table(path: Path) -> bool:
    return path.stem.lower() == "sites" and _suffix(path) in toolkit.TABLE_FILES


def _read_stamps(source: Path) -> _Stamps:
    if source.is_dir():
        files = [
            file for file in source.iterdir() if _suffix(file) in (*toolkit.TABLE_FILES, *_YAML)
        ]
    else:
        beside = source.parent.glob("scenarios.y*ml")
        files = [source, *(file for file in beside if _suffix(file) in _YAML)]
    statuses = {file.name: file.stat() for file in files if file.is_file()}
    return {name: (each.st_mtime_ns, each.st_size) for name, each in statuses.items()}


def _uploaded_workbook(names: Collection[str]) -> str:
    """Its name, or blank if the tables come as files. Raises InputError if they are neither."""
    for name in names:
        if _suffix(name) not in (*toolkit.WORKBOOKS, *toolkit.TABLE_FILES, *_YAML):
            raise twin.InputError(
                f"{name} is not a workbook, a CSV, TSV or Parquet file, or scenarios.yaml."
            )
    tables = [name for name in names if _suffix(name) not in _YAML]
    books = [name for name in tables if _suffix(name) in toolkit.WORKBOOKS]
    if books and len(tables) > 1:
        raise twin.InputError("Upload either one workbook or a file for each table.")
    return books[0] if books else ""


def _read_upload(files: Mapping[str, bytes], workbook: str) -> toolkit.Draft:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in files.items():
            saved_as = "scenarios.yaml" if _suffix(name) in _YAML else name
            (folder / saved_as).write_bytes(content)
        try:
            return toolkit.Draft.open(folder / workbook)
        except twin.InputError as error:
            # The temporary folder means nothing to the user.
            message = str(error).replace(f"{folder}{os.sep}", "")
            raise twin.InputError(message.replace(folder.name, "The upload")) from error


class ModelEditor:
    """The open model, with the edits that aren't saved yet.

    Attributes:
        source: Its folder or workbook; None if it has no files here yet.
        title: What to call it.
        table: The name of the table that is being edited.
    """

    def __init__(self, root: Root) -> None:
        self.source: Path | None = None
        self.title = ""
        self.table = ""
        self._root = root
        self._draft = toolkit.Draft()
        self._stamps: _Stamps = {}

    def models(self) -> list[str]:
        """The folders and workbooks that could be opened."""
        found = []
        for folder, files in self._root.walk():
            paths = [folder / name for name in sorted(files) if not is_hidden(name)]
            if any(map(_is_sites_table, paths)):
                found.append(folder)
            found += [path for path in paths if _suffix(path) in toolkit.WORKBOOKS]
        return [self._root.name(path) for path in found]

    def open(self, name: str) -> None:
        """Opens one of the `models`."""
        source = self._root.inside(name, "*.*")
        if not source.exists():
            raise twin.InputError(f"There is no folder or workbook {name}.")
        toolkit.undo_broken_save(source)
        # Taken first, so that a change during the reading is noticed.
        stamps = _read_stamps(source)
        self._draft = toolkit.Draft.open(source)
        self._stamps = stamps
        self.source = source
        self.title = source.name

    @staticmethod
    def check_upload(size: float) -> None:
        """Raises InputError if so many bytes are too many."""
        if size > MAX_UPLOAD:
            raise twin.InputError(
                f"That is {size / 1e6:,.1f} MB, and an upload may have {MAX_UPLOAD // 10**6} MB."
            )

    def adopt(self, files: Mapping[str, bytes], title: str = "") -> None:
        """Opens files from elsewhere: a workbook or tables, with or without scenarios."""
        self.check_upload(sum(map(len, files.values())))
        named = {PureWindowsPath(name).name: content for name, content in files.items()}
        workbook = _uploaded_workbook(named)
        self._draft = _read_upload(named, workbook)
        self.source = None
        self.title = title or Path(workbook).stem or "upload"

    @property
    def draft(self) -> toolkit.Draft:
        """The model's tables and scenarios. It follows the files, unless it has edits."""
        source = self.source
        if source and not self.has_changes and source.exists() and self._has_changed(source):
            self.open(self._root.name(source))
        return self._draft

    @draft.setter
    def draft(self, draft: toolkit.Draft) -> None:
        self._draft = draft

    def _has_changed(self, source: Path) -> bool:
        return _read_stamps(source) != self._stamps

    @property
    def is_open(self) -> bool:
        """Whether there is a model at all."""
        return bool(self._draft.sheets)

    @property
    def has_changes(self) -> bool:
        """Whether it was edited since it was opened or saved."""
        return bool(self._draft.changed)

    @property
    def is_unsaved(self) -> bool:
        """Whether it has changes, or no files yet."""
        return self.has_changes or (self.is_open and self.source is None)

    def discard(self) -> None:
        """Goes back to the files, or to no model if there are none."""
        if self.source:
            self.open(self._root.name(self.source))
        else:
            self._draft = toolkit.Draft()
            self.title = ""

    def save(self) -> str:
        """Says what it did. It never writes over a workbook, or files that changed meanwhile."""
        source = self.source
        if not self.is_unsaved:
            return "There is nothing to save."
        if source is None:
            return f"{self._save_as_new()}."
        if not source.exists() or self._has_changed(source):
            reason = f"{source.name} has changed meanwhile, so it is left as it is"
        elif not self._draft.can_save(source):
            reason = f"{source.name} may hold formulas, so it is left as it was"
        else:
            return self._save_in_place(source)
        return f"{self._save_as_new()}; {reason}."

    def _save_in_place(self, source: Path) -> str:
        self._root.inside(source, toolkit.PREVIOUS)
        previous = self._draft.save(source)
        self._draft = replace(self._draft, changed=frozenset())
        self._stamps = _read_stamps(source)
        if previous:
            return f"Saved. The previous version is in {self._root.name(previous)}."
        return "Saved."

    def _save_as_new(self) -> str:
        folder = self._free_folder()
        toolkit.write_folder(folder, self._draft.files())
        self.open(self._root.name(folder))
        return f"Saved as the new folder {folder.name}"

    def _free_folder(self) -> Path:
        stem = Path(self.title).stem.strip(". ") or "model"
        folder = self._root.path / stem
        numbers = itertools.count(2)
        while os.path.lexists(folder) or folder.name == RUNS:
            folder = self._root.path / f"{stem}-{next(numbers)}"
        return folder
