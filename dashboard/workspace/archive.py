"""The results under the root."""

import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import scenarios
import twin
from dashboard import studies, words
from dashboard.digest import Digest
from dashboard.running import CACHE
from dashboard.views import request
from dashboard.workspace.root import RUNS, Root

DIGESTS_KEPT = 6


@dataclass(frozen=True, eq=False)
class SavedRun:
    """A folder with the results of any study.

    Attributes:
        name: Its path from the root.
        saved: When it was last changed.
        manifest: What it holds.
    """

    name: str
    saved: dt.datetime
    manifest: scenarios.Manifest

    @property
    def kind(self) -> str:
        """What its manifest calls it."""
        return str(self.manifest["study"]["kind"])

    @cached_property
    def study(self) -> studies.Study:
        """The study that made it."""
        return studies.of(self.manifest)

    @cached_property
    def label(self) -> str:
        """What tells it from others of its kind: scenarios, replications, options and time."""
        subject = request.scenario_names(self.manifest)
        count = len(self.manifest["scenarios"])
        if self.kind == "run" and count > 2:
            subject = words.count(count, "scenario")
        options = request.chosen_options(scenarios.read_request(self.manifest), self.study.options)
        seed = f"seed {self.manifest['seed']}" if self.manifest["seed"] else ""
        saved = f"{self.saved.day} {self.saved:%b %H:%M}"
        size = f"{subject} × {request.replications(self.manifest)}"
        return words.joined([size, *options, seed, saved], "; ")


class _Version(NamedTuple):
    """A folder as it was when its manifest was last changed."""

    folder: Path
    changed_ns: int


class Archive:
    """Finds the folders of results, reading each manifest once, and keeps the latest open."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._known: dict[_Version, SavedRun | None] = {}
        self._faults: dict[_Version, str] = {}
        self._digest = lru_cache(DIGESTS_KEPT)(self._open)

    @property
    def folder(self) -> Path:
        """Where the dashboard's own runs go."""
        return self._root.inside(RUNS)

    @property
    def cache(self) -> Path:
        """Where digests are kept."""
        return self._root.inside(f"{RUNS}/{CACHE}")

    def _versions(self) -> Iterator[_Version]:
        """Each folder that has a manifest, which is read if it is new."""
        for folder, files in self._root.walk():
            manifest = folder / "manifest.json"
            if manifest.name not in files or manifest.is_symlink():
                continue
            with suppress(OSError):
                version = _Version(folder, manifest.stat().st_mtime_ns)
                if version not in self._known:
                    self._known[version] = self._read(version)
                yield version

    def runs(self, kind: str | None = None) -> list[SavedRun]:
        """The finished ones of that kind, or of any, newest first."""
        found = []
        for version in self._versions():
            run = self._known[version]
            if run and kind in (None, run.kind):
                found.append(run)
        return sorted(found, key=lambda run: run.saved, reverse=True)

    def faults(self) -> dict[str, str]:
        """What is wrong with each folder that is damaged, and so isn't among the `runs`."""
        return {
            self._root.name(version.folder): self._faults[version]
            for version in self._versions()
            if version in self._faults
        }

    def _read(self, version: _Version) -> SavedRun | None:
        try:
            manifest = scenarios.Results.open(version.folder).manifest
        except scenarios.UnfinishedError:
            return None
        except twin.InputError as error:
            # Other programs have manifests, too.
            if (version.folder / "model-as-run").is_dir():
                self._faults[version] = str(error)
            return None
        saved = dt.datetime.fromtimestamp(version.changed_ns / 1e9)
        return SavedRun(self._root.name(version.folder), saved, manifest)

    def find(self, name: str) -> SavedRun:
        """The results in the folder of that name. Raises InputError if there are none."""
        for run in self.runs():
            if run.name == name:
                return run
        raise twin.InputError(self.faults().get(name, f"There are no results in {name}."))

    def path(self, run: SavedRun) -> Path:
        """Its folder. Raises InputError if a link in it leads outside the root."""
        return self._root.inside(run.name, "**/*")

    def digest(self, run: SavedRun) -> Digest:
        """Its results, opened."""
        with self._lock:
            return self._digest(run)

    def _open(self, run: SavedRun) -> Digest:
        self._root.inside(self.cache, "**/*")
        return Digest(scenarios.Results.open(self.path(run)), self.cache)
