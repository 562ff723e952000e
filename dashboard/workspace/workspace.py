"""One for each server, and so shared by all its browser tabs."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import twin
from dashboard.workspace.archive import Archive, SavedRun
from dashboard.workspace.editor import ModelEditor
from dashboard.workspace.root import Root
from dashboard.workspace.tasks import Task, TaskProcess
from twin import toolkit

TABLES_KEPT = 200


class Workspace:
    """The open model, the results on show, and the task that is running.

    Args:
        path: A model, results, or a folder that holds some of either.

    Attributes:
        root: The folder that may be read.
        editor: The open model. Hold `lock` to change it.
        archive: The results under the root.
        process: That of the latest task.
        scenario: The one chosen, which is shown wherever the results have it.
        answered: The share done of the analysis that a page is waiting for.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise twin.InputError(f"{path}: there is no such folder or workbook.")
        self.root = Root(path if path.is_dir() else path.parent)
        self.editor = ModelEditor(self.root, self.root.model_at(path))
        self.archive = Archive(self.root)
        self.lock = threading.RLock()
        self.process: TaskProcess | None = None
        self.scenario = ""
        self.answered = 0.0
        self._chosen: dict[str, str] = {}
        self._tables: OrderedDict[str, pd.DataFrame] = OrderedDict()

    def report(self, done: int, planned: int) -> None:
        """Takes the progress of the analysis that a page is waiting for."""
        self.answered = done / planned

    def showing(self, kind: str = "run") -> SavedRun | None:
        """The results chosen; else the newest of the open model as it is, or else as it was."""
        runs = self.archive.runs(kind)
        candidates = [run for run in runs if run.name == self._chosen.get(kind)]
        if not candidates:
            candidates = self._of_open_model(runs) if self.editor.is_open else runs
        return candidates[0] if candidates else None

    def _of_open_model(self, runs: list[SavedRun]) -> list[SavedRun]:
        draft = self.editor.draft
        if draft.faults:
            return []
        own = [run for run in runs if _is_a_version_of(run, draft.model)]
        current = [run for run in own if run.manifest["inputs"] == draft.model.table_digests]
        return current or own

    def show(self, run: SavedRun) -> None:
        """Chooses these results among those of their kind."""
        self._chosen[run.kind] = run.name

    def replace_model(self, opening: Callable[..., None], *arguments: object) -> None:
        """Calls one of the editor's ways of `opening`, unless that would lose changes."""
        with self.lock:
            if self.editor.has_changes:
                raise twin.InputError("The open model has changes. Save or discard them first.")
            opening(*arguments)
            self._chosen = {}
            self.editor.table = ""

    def scenario_of(self, run: SavedRun) -> str:
        """The scenario chosen, if the results have it, and else their first."""
        names = list(run.manifest["scenarios"])
        return self.scenario if self.scenario in names else names[0]

    def is_stale(self, run: SavedRun) -> bool:
        """Whether the open model differs from the one that gave these results."""
        if not self.editor.is_open:
            return False
        draft = self.editor.draft
        if draft.faults or run.manifest["inputs"] != draft.model.table_digests:
            return True
        then = _scenarios_in(self.archive.digest(run).written)
        now = _scenarios_in(draft.model.scenario_file.written)
        return any(then.get(name) != now.get(name) for name in _scenarios_used(run, draft.model))

    def start(self, task: Task) -> None:
        """Starts a task, whose results are shown when it ends. Only one runs at a time."""
        with self.lock:
            if self.process and self.process.is_running:
                raise twin.InputError(
                    f"{self.process.task.label} is still running. Wait for it, or cancel it."
                )
            files = {}
            if not task.results:
                # This raises if the model can't be run.
                self.model()
                files = self.editor.draft.files()
            self.process = TaskProcess(task, files, self.archive.folder, self._show_result)

    def model(self) -> twin.Model:
        """The open model. Raises InputError if there is none, or it has faults."""
        if not self.editor.is_open:
            raise twin.InputError("No model is open. Open one on the Model page.")
        draft = self.editor.draft
        if draft.faults:
            raise twin.InputError(
                "The model has faults, which the Model page shows. "
                f"The first is in {draft.faults[0]}"
            )
        return draft.model

    def _show_result(self, process: TaskProcess) -> None:
        for run in self.archive.runs():
            if process.result and self.root.path / run.name == Path(process.result):
                self.show(run)

    def offer(self, frame: pd.DataFrame) -> str:
        """Keeps a table for downloading, and returns its key."""
        key = secrets.token_hex(8)
        with self.lock:
            self._tables[key] = frame
            if len(self._tables) > TABLES_KEPT:
                self._tables.popitem(last=False)
        return key

    def offered(self, key: str) -> pd.DataFrame:
        """The table that `offer` kept. Raises InputError if it has made room for newer ones."""
        frame = self._tables.get(key)
        if frame is None:
            raise twin.InputError("This link is too old. Reload the page.")
        return frame

    def close(self) -> None:
        """Cancels the task that is running, if there is one."""
        if self.process and self.process.is_running:
            self.process.cancel()


def _is_a_version_of(run: SavedRun, model: twin.Model) -> bool:
    """By its name; or for a model without one, by its sites and products."""
    if run.manifest["name"] != model.name:
        return False
    if model.name:
        return True
    inputs = run.manifest["inputs"]
    return all(inputs.get(table) == model.table_digests[table] for table in ("sites", "products"))


def _scenarios_in(written: object) -> dict[str, object]:
    """Each scenario of a file, as it is written."""
    if not isinstance(written, dict):
        return {}
    sections = {toolkit.keyword(key): value for key, value in written.items()}
    return dict(sections.get("scenarios") or {})


def _scenarios_used(run: SavedRun, model: twin.Model) -> set[str]:
    """Those that the results name, and all that these include in the `model`."""
    waiting = []
    for variant in run.manifest["scenarios"].values():
        waiting += [step["name"] for step in variant["steps"] if step.keys() == {"name"}]
    defined = model.scenario_file.scenarios
    used = set()
    while waiting:
        name = waiting.pop()
        if name not in used and name in defined:
            waiting += defined[name].includes
        used.add(name)
    return used
