"""The folder that the dashboard was started on, beyond which it reads nothing."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import twin
from twin import toolkit

RUNS = "dashboard-runs"
MOST_DEPTH = 3
MOST_FOLDERS = 5000
_PASSED_OVER = ("model-as-run", toolkit.PREVIOUS, "node_modules", "__pycache__", "site-packages")


class Root:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def inside(self, name: str | Path, contents: str = "") -> Path:
        """Follows links, also among a folder's `contents` (a glob). Raises InputError if any leads outside."""
        path = (self.path / name).resolve()
        folder = path if path.is_dir() else path.parent
        for each in (
            path,
            *(folder.glob(contents) if contents and path.is_relative_to(self.path) else ()),
        ):
            if (each is path or each.is_symlink()) and not each.resolve().is_relative_to(self.path):
                shown = name if each is path else each.relative_to(self.path)
                raise twin.InputError(
                    f"{shown} leads outside the folder that the dashboard was started on."
                )
        return path

    def name(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def walk(self) -> Iterator[tuple[Path, list[str]]]:
        """The folders near the top, with their files."""
        for count, (folder, below, files) in enumerate(os.walk(self.path)):
            path = Path(folder)
            is_last = len(path.relative_to(self.path).parts) >= MOST_DEPTH or count > MOST_FOLDERS
            # A Parquet folder is one table.
            files += [name for name in below if name.endswith(".parquet")]
            below[:] = [
                name
                for name in sorted(below)
                if not (
                    is_last
                    or name.startswith(".")
                    or name.endswith((".parquet", ".parts"))
                    or name in _PASSED_OVER
                )
            ]
            yield path, files

    def data_files(self) -> list[str]:
        """The tables that are neither a model's own, nor results."""
        return [
            self.name(folder / name)
            for folder, files in self.walk()
            for name in sorted(files)
            if Path(name).suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx")
            and not name.startswith((".", "~$"))
            and "manifest.json" not in files
            and ("sites.csv" not in files or toolkit.keyword(Path(name).stem) not in twin.TABLES)
        ]

    def snapshots(self, model: Path) -> list[str]:
        """The folders with stock but no sites, and the workbooks other than the model."""
        found = []
        for folder, files in self.walk():
            tables = {toolkit.keyword(Path(name).stem) for name in files}
            found += [self.name(folder)] * ("stock" in tables and "sites" not in tables)
        return found + [
            name
            for name in self.data_files()
            if name.endswith(".xlsx") and self.path / name != model
        ]

    def flow_files(self) -> list[str]:
        """By their names, such as flow.yaml or weekly-flow.yml."""
        return [
            self.name(folder / name)
            for folder, files in self.walk()
            for name in sorted(files)
            if fnmatch(name.lower(), "[!.]*.y*ml") and "flow" in name.lower()
        ]
