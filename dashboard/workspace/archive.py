"""The results under the root."""

import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import scenarios
import twin
from dashboard import words
from dashboard.digest import Digest
from dashboard.workspace.root import RUNS, Root


@dataclass(frozen=True, eq=False)
class Run:
    """A folder of results. `name` is its path from the root."""

    name: str
    saved: dt.datetime
    manifest: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self.manifest["study"]["kind"])

    @property
    def subject(self) -> str:
        names, study = list(self.manifest["scenarios"]), self.manifest["study"]
        if self.kind == "run":
            return names[0] if len(names) == 1 else words.count(len(names), "scenario")
        if self.kind == "stress":
            return (
                f"{words.count(len(study['targets']), 'target')} for "
                f"{', '.join(map(words.days, study['durations']))}"
            )
        return f"{self.kind} of {names[0]}" if self.kind in ("bottlenecks", "replay") else self.kind

    @property
    def label(self) -> str:
        return f"{self.subject} × {self.manifest['replications']:,}, {self.saved.day} {self.saved:%b %H:%M}"


class Archive:
    def __init__(self, root: Root) -> None:
        self._root, self._lock = root, threading.Lock()
        self._known: dict[tuple[Path, int], Run | None] = {}
        self._faults: dict[tuple[Path, int], str] = {}
        self._digest = lru_cache(6)(self._open)

    @property
    def folder(self) -> Path:
        """Where the dashboard's own runs go."""
        return self._root.inside(RUNS)

    @property
    def cache(self) -> Path:
        return self._root.inside(f"{RUNS}/.cache")

    def _manifests(self) -> Iterator[tuple[Path, int]]:
        """Each folder that has one, and when it was changed."""
        for folder, files in self._root.walk():
            if "manifest.json" in files and not (folder / "manifest.json").is_symlink():
                with suppress(OSError):
                    key = folder, (folder / "manifest.json").stat().st_mtime_ns
                    if key not in self._known:
                        self._known[key] = self._read(*key)
                    yield key

    def runs(self) -> list[Run]:
        """The finished ones, newest first."""
        found = [self._known[key] for key in self._manifests()]
        return sorted(filter(None, found), key=lambda run: run.saved, reverse=True)

    def faults(self) -> dict[str, str]:
        """What is wrong with each folder of results that is damaged, and so isn't among the `runs`."""
        return {
            self._root.name(key[0]): self._faults[key]
            for key in self._manifests()
            if key in self._faults
        }

    def _read(self, folder: Path, changed: int) -> Run | None:
        try:
            manifest = scenarios.Results.open(folder).manifest
        except scenarios.UnfinishedError:
            return None
        except twin.InputError as error:
            # Other programs have manifests, too.
            if (folder / "model-as-run").is_dir():
                self._faults[folder, changed] = str(error)
            return None
        return Run(self._root.name(folder), dt.datetime.fromtimestamp(changed / 1e9), {**manifest})

    def find(self, name: str) -> Run:
        if (run := next((run for run in self.runs() if run.name == name), None)) is None:
            raise twin.InputError(self.faults().get(name, f"There are no results in {name}."))
        return run

    def path(self, run: Run) -> Path:
        return self._root.inside(run.name, "**/*")

    def digest(self, run: Run) -> Digest:
        with self._lock:
            return self._digest(run)

    def _open(self, run: Run) -> Digest:
        self._root.inside(self.cache, "**/*")
        return Digest(scenarios.Results.open(self.path(run)), self.cache)
