"""The model that is open, and its way to and from the user's files."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import twin
from dashboard.workspace.root import RUNS, Root
from twin import toolkit

MAX_UPLOAD = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLE_FILES = (".csv", ".tsv", ".parquet")
_YAML = (".yaml", ".yml")


class Desk:
    """`source` is None for a model that has no files here yet."""

    def __init__(self, root: Root) -> None:
        self._root, self._draft, self._stamp = root, toolkit.Draft(), dict[str, tuple[int, int]]()
        self.source: Path | None = None
        self.title = ""
        self.table = ""
        """The one being edited."""

    def models(self) -> list[str]:
        found = []
        for folder, files in self._root.walk():
            paths = [folder / name for name in sorted(files) if not name.startswith((".", "~$"))]
            if any(
                path.stem.lower() == "sites" and path.suffix.lower() in _TABLE_FILES
                for path in paths
            ):
                found.append(folder)
            found += [path for path in paths if path.suffix.lower() in WORKBOOKS]
        return [self._root.name(path) for path in found]

    def _read_stamp(self, source: Path) -> dict[str, tuple[int, int]]:
        files = (
            source.iterdir() if source.is_dir() else [source, *source.parent.glob("scenarios.y*ml")]
        )
        own = (
            file
            for file in files
            if file == source or file.suffix.lower() in (*_TABLE_FILES, *_YAML)
        )
        return {
            file.name: (file.stat().st_mtime_ns, file.stat().st_size)
            for file in own
            if file.is_file()
        }

    def open(self, name: str) -> None:
        source = self._root.inside(name, "*.*")
        if not source.exists():
            raise twin.InputError(f"There is no folder or workbook {name}.")
        toolkit.undo_broken_save(source)
        stamp = self._read_stamp(source)
        self._draft = toolkit.Draft.open(source)
        self.source, self._stamp, self.title = source, stamp, source.name

    @staticmethod
    def check_upload(size: float) -> None:
        if size > MAX_UPLOAD:
            raise twin.InputError(
                f"That is {size / 1e6:,.1f} MB, and an upload may have {MAX_UPLOAD // 10**6} MB."
            )

    def adopt(self, files: Mapping[str, bytes], title: str = "") -> None:
        """Opens files that come from elsewhere: a workbook or tables, with or without scenarios."""
        self.check_upload(sum(map(len, files.values())))
        named = {PureWindowsPath(name).name: content for name, content in files.items()}
        for name in named:
            if Path(name).suffix.lower() not in (*WORKBOOKS, *_TABLE_FILES, *_YAML):
                raise twin.InputError(
                    f"{name} is not a workbook, a CSV, TSV or Parquet file, or scenarios.yaml."
                )
        books = [name for name in named if Path(name).suffix.lower() in WORKBOOKS]
        if books and sum(Path(name).suffix.lower() not in _YAML for name in named) > 1:
            raise twin.InputError("Upload either one workbook or a file for each table.")
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in named.items():
                Path(
                    scratch, "scenarios.yaml" if Path(name).suffix.lower() in _YAML else name
                ).write_bytes(content)
            try:
                draft = toolkit.Draft.open(Path(scratch, *books))
            except twin.InputError as error:
                hidden = (
                    str(error)
                    .replace(str(Path(scratch, "x"))[:-1], "")
                    .replace(Path(scratch).name, "The upload")
                )
                raise twin.InputError(hidden) from error
        self._draft, self.source, self.title = (
            draft,
            None,
            title or (Path(books[0]).stem if books else "upload"),
        )

    @property
    def draft(self) -> toolkit.Draft:
        """Follows the files, unless it has changes of its own."""
        if (
            self.source
            and not self._draft.changed
            and self.source.exists()
            and self._has_moved(self.source)
        ):
            self.open(self._root.name(self.source))
        return self._draft

    @draft.setter
    def draft(self, draft: toolkit.Draft) -> None:
        self._draft = draft

    def _has_moved(self, source: Path) -> bool:
        return self._read_stamp(source) != self._stamp

    @property
    def is_open(self) -> bool:
        return bool(self._draft.sheets)

    @property
    def has_changes(self) -> bool:
        return bool(self._draft.changed)

    @property
    def is_unsaved(self) -> bool:
        return self.has_changes or (self.is_open and self.source is None)

    def discard(self) -> None:
        if self.source is None:
            self._draft, self.title = toolkit.Draft(), ""
        else:
            self.open(self._root.name(self.source))

    def save(self) -> str:
        """Says what it did. It never writes over a workbook, or over files that were edited meanwhile."""
        draft, source = self._draft, self.source
        if not self.is_unsaved:
            return "There is nothing to save."
        if source and source.exists() and not self._has_moved(source):
            if draft.can_save(source):
                self._root.inside(source, toolkit.PREVIOUS)
                kept = draft.save(source)
                self._draft, self._stamp = (
                    replace(draft, changed=frozenset()),
                    self._read_stamp(source),
                )
                return "Saved." + (
                    f" The previous version is in {self._root.name(kept)}." if kept else ""
                )
            why = f"{source.name} may hold formulas, so it is left as it was"
        else:
            why = f"{source.name} has changed meanwhile, so it is left as it is" if source else ""
        folder = self._save_as_new(draft)
        self.open(self._root.name(folder))
        return "; ".join(filter(None, [f"Saved as the new folder {folder.name}", why])) + "."

    def _save_as_new(self, draft: toolkit.Draft) -> Path:
        stem = Path(self.title).stem.strip(". ") or "model"
        names = (
            self._root.path / (f"{stem}-{number}" if number > 1 else stem)
            for number in range(1, 10_000)
        )
        folder = next(
            path for path in names if not (path.exists() or path.is_symlink() or path.name == RUNS)
        )
        toolkit.write_folder(folder, draft.files())
        return folder
