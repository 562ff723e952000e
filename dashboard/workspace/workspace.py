"""One for each server, and so shared by all its browser tabs. It holds no tab's choices."""

import secrets
import threading
from collections import Counter
from pathlib import Path
from typing import Any

import scenarios
import twin
from dashboard import studies
from dashboard.workspace.archive import Archive, SavedRun
from dashboard.workspace.editor import ModelEditor
from dashboard.workspace.kept import Kept
from dashboard.workspace.open_model import OpenModel
from dashboard.workspace.proposals import Proposal, Writing
from dashboard.workspace.root import Root
from dashboard.workspace.tasks import Task, TaskProcess
from twin import toolkit

TABLES_KEPT = 400
PROPOSALS_KEPT = 8
ANSWERS_KEPT = 24
MODEL = "model"
"""The topic of the open model. A topic is something that panels may follow."""
FILES = "files"
"""The topic of the files in the folder."""


def results_topic(kind: str | None) -> str:
    """The topic of the results of that `kind`, or of any."""
    return f"results of {kind or 'any kind'}"


class Workspace:
    """The open model, the results, and the task that is running.

    Args:
        path: A model, results, or a folder that holds some of either.

    Attributes:
        identity: Tells this server from an earlier one at the same address.
        root: The folder that may be read.
        editor: The open model. Hold `lock` to change it.
        archive: The results under the root.
        process: That of the latest task, which is the last of `tasks_started`.
        tables: Those that pages offer for downloading.
        proposals: The changes of the model that wait for Apply.
        answers: Those that forms have had about files.
        writings: The files that steps have written, by the label of each step.
        shares_done: How far each slow action has got.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise twin.InputError(f"{path}: there is no such folder or workbook.")
        self.identity = secrets.token_hex(4)
        self.root = Root(path if path.is_dir() else path.parent)
        self.editor = ModelEditor(self.root, self.root.model_at(path))
        self.archive = Archive(self.root)
        self.lock = threading.RLock()
        self.process: TaskProcess | None = None
        self.tasks_started = 0
        self.tables: Kept[Any] = Kept(TABLES_KEPT)
        self.proposals: Kept[Proposal] = Kept(PROPOSALS_KEPT)
        self.answers: Kept[Any] = Kept(ANSWERS_KEPT)
        self.writings: dict[str, Writing] = {}
        self.shares_done: dict[str, float] = {}
        self._revisions: Counter[str] = Counter()

    def revision(self, topic: str) -> int:
        """A number that rises whenever that `topic` changes."""
        return self.editor.revision if topic == MODEL else self._revisions[topic]

    def revisions(self) -> dict[str, int]:
        """Those of all topics that have changed."""
        return {**self._revisions, MODEL: self.editor.revision}

    def changed(self, topic: str) -> None:
        """Has the panels that follow that `topic` drawn again, in every tab."""
        with self.lock:
            self._revisions[topic] += 1

    def undo(self) -> str:
        """Takes back the last step, with any files that it wrote, and returns its label."""
        with self.lock:
            if writing := self.writings.get(self.editor.undo_label):
                writing.undo()
                self.changed(FILES)
            return self.editor.undo()

    def redo(self) -> str:
        """Takes the last undone step again, with its files, and returns its label."""
        with self.lock:
            if writing := self.writings.get(self.editor.redo_label):
                writing.redo()
                self.changed(FILES)
            return self.editor.redo()

    def showing(self, kind: str = "run", chosen: str = "") -> SavedRun | None:
        """The results `chosen`; else the newest of the open model as it is, or else as it was."""
        runs = self.archive.runs(kind)
        candidates = [run for run in runs if run.name == chosen]
        if not candidates:
            candidates = self._of_open_model(runs) if self.editor.is_open else runs
        return candidates[0] if candidates else None

    def _of_open_model(self, runs: list[SavedRun]) -> list[SavedRun]:
        draft = self.editor.draft
        if draft.faults:
            return []
        own = [run for run in runs if _is_a_version_of(run, self.editor.opened)]
        current = [run for run in own if run.manifest["inputs"] == draft.model.table_digests]
        return current or own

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
        """Starts the `task`. Only one runs at a time."""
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
            title = self.editor.opened.stem
            self.process = TaskProcess(task, files, title, self.archive.folder, self._announce)
            self.tasks_started += 1

    def model(self) -> twin.Model:
        """The open model. Raises InputError if there is none, or it has faults."""
        if not self.editor.is_open:
            raise twin.InputError("No model is open. Open one on the Start page.")
        draft = self.editor.draft
        if draft.faults:
            raise twin.InputError(
                "The model has faults, which the Model page shows. "
                f"The first is in {draft.faults[0]}"
            )
        return draft.model

    def _announce(self, process: TaskProcess) -> None:
        if process.result:
            self.changed(results_topic(studies.find(process.task.study).kind))
            self.changed(results_topic(None))

    def folder_made_by(self, process: TaskProcess) -> str:
        """The name of the results that the `process` made. Blank if it made no folder."""
        result = Path(process.result)
        return self.root.name(result) if process.result and result.is_dir() else ""

    def close(self) -> None:
        """Cancels the task that is running, if there is one."""
        if self.process and self.process.is_running:
            self.process.cancel()


def _is_a_version_of(run: SavedRun, opened: OpenModel) -> bool:
    """By its name; or for a model without one, by that of its files, or its sites and products."""
    model = opened.draft.model
    if run.manifest["name"] != model.name:
        return False
    source = scenarios.read_request(run.manifest).model.source
    if model.name or source in (opened.title, opened.stem):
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
