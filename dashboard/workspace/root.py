"""The folder that the dashboard was started on, beyond which it reads nothing."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

import twin
from twin import toolkit

RUNS = "dashboard-runs"
UPLOADS = "uploads"
MOST_DEPTH = 3
MOST_FOLDERS = 5000
_PASSED_OVER = ("model-as-run", toolkit.PREVIOUS, "node_modules", "__pycache__", "site-packages")
_DATA_FILES = (*toolkit.TABLE_FILES, *toolkit.WORKBOOKS)
EXPORTS = (*_DATA_FILES, ".txt")
"""The endings of an upload. Elsewhere, a text file is seldom a table."""


def is_hidden(name: str) -> bool:
    """Whether a file is hidden, or is the lock that Excel puts beside a workbook."""
    return name.startswith((".", "~$"))


def _is_worth_entering(name: str) -> bool:
    is_table = name.endswith((".parquet", ".parts"))
    return not (is_table or name.startswith(".") or name in _PASSED_OVER)


def _table_name(file: str) -> str:
    return toolkit.keyword(Path(file).stem)


def _is_sites_table(path: Path) -> bool:
    """Results have a table of that name too, which is no model's."""
    is_named_so = path.stem.lower() == "sites" and path.suffix.lower() in toolkit.TABLE_FILES
    return is_named_so and not path.with_name("manifest.json").exists()


@lru_cache(MOST_FOLDERS)
def _has_sites(workbook: Path, changed_at: float) -> bool:
    """It is read again only when it has changed."""
    names = map(toolkit.keyword, toolkit.sheet_titles(workbook))
    return "sites" in map(toolkit.table_meant, names)


class Root:
    """Finds what lies in a folder, and refuses any path that leads out of it."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def inside(self, name: str | Path, contents: str = "") -> Path:
        """The path of that name, with its links followed.

        Args:
            name: A file or folder, from the root.
            contents: A glob of what else to check, in the folder or beside the file.

        Raises:
            InputError: If it, or a link among the `contents`, leads outside.
        """
        path = (self.path / name).resolve()
        self._check(path, name)
        if contents:
            folder = path if path.is_dir() else path.parent
            for link in filter(Path.is_symlink, folder.glob(contents)):
                self._check(link, link.relative_to(self.path))
        return path

    def holds(self, name: str | Path, contents: str = "") -> bool:
        """Whether `inside` allows that `name` and those `contents`."""
        try:
            self.inside(name, contents)
        except twin.InputError:
            return False
        return True

    def _check(self, path: Path, shown: str | Path) -> None:
        if not path.resolve().is_relative_to(self.path):
            raise twin.InputError(
                f"{shown} leads outside the folder that the dashboard was started on."
            )

    def name(self, path: Path) -> str:
        """The path from the root, with slashes."""
        return path.relative_to(self.path).as_posix()

    def walk(self) -> Iterator[tuple[Path, list[str]]]:
        """The folders near the top, with their files."""
        for count, (folder, below, files) in enumerate(os.walk(self.path)):
            path = Path(folder)
            # A Parquet folder is one table.
            files += [name for name in below if name.endswith(".parquet")]
            depth = len(path.relative_to(self.path).parts)
            if depth >= MOST_DEPTH or count > MOST_FOLDERS:
                below.clear()
            below[:] = sorted(filter(_is_worth_entering, below))
            yield path, files

    def models(self) -> list[str]:
        """The folders and workbooks that could be opened."""
        found = []
        for folder, files in self.walk():
            paths = [folder / name for name in sorted(files) if not is_hidden(name)]
            if folder != self.path / UPLOADS and any(map(_is_sites_table, paths)):
                found.append(folder)
            found += filter(self._is_model_workbook, paths)
        return [self.name(path) for path in found]

    def _is_model_workbook(self, path: Path) -> bool:
        try:
            return toolkit.is_workbook(path) and _has_sites(self.inside(path), path.stat().st_mtime)
        except (twin.InputError, OSError):
            return False

    def model_at(self, path: Path) -> str:
        """The name of the model at `path`, which is the root or a workbook in it; else blank."""
        if not path.is_dir():
            return path.name
        return "." if any(map(_is_sites_table, path.iterdir())) else ""

    def data_files(self) -> list[str]:
        """The tables that are neither a model's own, nor results."""
        found = []
        for folder, files in self.walk():
            if "manifest.json" in files:
                continue
            are_uploads = folder == self.path / UPLOADS
            is_model = "sites.csv" in files and not are_uploads
            endings = EXPORTS if are_uploads else _DATA_FILES
            for name in sorted(files):
                is_data = Path(name).suffix.lower() in endings and not is_hidden(name)
                if is_data and not (is_model and _table_name(name) in twin.TABLES):
                    found.append(self.name(folder / name))
        return found

    def snapshots(self, model: Path) -> list[str]:
        """The folders with stock but no sites, and the workbooks other than the model."""
        found = []
        for folder, files in self.walk():
            tables = set(map(_table_name, files))
            if "stock" in tables and "sites" not in tables:
                found.append(self.name(folder))
        workbooks = [name for name in self.data_files() if name.endswith(".xlsx")]
        return found + [name for name in workbooks if self.path / name != model]

    def flow_files(self) -> list[str]:
        """By their names, such as flow.yaml or weekly-flow.yml."""
        return [
            self.name(folder / name)
            for folder, files in self.walk()
            for name in sorted(files)
            if fnmatch(name.lower(), "[!.]*.y*ml") and "flow" in name.lower()
        ]
