"""One for each server, and so shared by all its browser tabs."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import twin
from dashboard.workspace.archive import Archive, Run
from dashboard.workspace.desk import Desk
from dashboard.workspace.jobs import Job, Request
from dashboard.workspace.root import Root
from twin import toolkit

TABLES_KEPT = 200


class Workspace:
    """`path` is a model, results, or a folder that holds some of either. Hold `lock` to change the desk."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise twin.InputError(f"{path}: there is no such folder or workbook.")
        self.root = Root(path if path.is_dir() else path.parent)
        self.desk, self.archive, self.lock = Desk(self.root), Archive(self.root), threading.RLock()
        self.job: Job | None = None
        self.scenario = ""
        self.answered = 0.0
        """The share done of the analysis that a page is waiting for."""
        self._chosen: dict[str, str] = {}
        self._tables: OrderedDict[str, pd.DataFrame] = OrderedDict()
        if not path.is_dir() or "." in self.desk.models():
            self.desk.open("." if path.is_dir() else path.name)

    def report(self, done: int, planned: int) -> None:
        self.answered = done / planned

    def showing(self, kind: str = "run") -> Run | None:
        """The results chosen; else the newest of the open model as it is, or failing that, as it was."""
        runs = [run for run in self.archive.runs() if run.kind == kind]
        if chosen := next((run for run in runs if run.name == self._chosen.get(kind)), None):
            return chosen
        if not self.desk.is_open or (draft := self.desk.draft).faults:
            return runs[0] if runs and not self.desk.is_open else None
        own = [run for run in runs if _is_a_version_of(run, draft.model)]
        return next(
            (run for run in own if run.manifest["inputs"] == draft.model.table_digests),
            own[0] if own else None,
        )

    def show(self, run: Run | None = None) -> None:
        """Without a run, goes back to the newest of each kind."""
        self._chosen = self._chosen | {run.kind: run.name} if run else {}

    def replace_model(self, opening: Callable[..., None], *arguments: object) -> None:
        with self.lock:
            if self.desk.has_changes:
                raise twin.InputError("The open model has changes. Save or discard them first.")
            opening(*arguments)
            self.show()
            self.desk.table = ""

    def scenario_of(self, run: Run) -> str:
        return (
            self.scenario
            if self.scenario in run.manifest["scenarios"]
            else next(iter(run.manifest["scenarios"]))
        )

    def is_stale(self, run: Run) -> bool:
        """Whether the open model differs from the one that gave these results."""
        if not self.desk.is_open:
            return False
        if (draft := self.desk.draft).faults or run.manifest["inputs"] != draft.model.table_digests:
            return True
        then, now = (
            _named(written)
            for written in (self.archive.digest(run).written, draft.model.scenario_file.written)
        )
        used = {
            step["name"]
            for each in run.manifest["scenarios"].values()
            for step in each["steps"]
            if step.keys() == {"name"}
        }
        for _ in now:
            used |= {
                other
                for name in used
                if name in draft.model.scenarios
                for other in draft.model.scenario_file.scenarios[name].includes
            }
        return any(then.get(name) != now.get(name) for name in used)

    def start(self, request: Request) -> None:
        with self.lock:
            if self.job and self.job.is_running:
                raise twin.InputError(
                    f"{self.job.request.label} is still running. Wait for it, or cancel it."
                )
            if not request.results:
                self.model()
            files = {} if request.results else self.desk.draft.files()
            self.job = Job(request, files, self.archive.folder, self._show_result)

    def model(self) -> twin.Model:
        if not self.desk.is_open:
            raise twin.InputError("No model is open. Open one on the Model page.")
        if faults := self.desk.draft.faults:
            raise twin.InputError(
                f"The model has faults, which the Model page shows. The first is in {faults[0]}"
            )
        return self.desk.draft.model

    def _show_result(self, job: Job) -> None:
        for run in self.archive.runs():
            if job.result and self.root.path / run.name == Path(job.result):
                self.show(run)

    def offer(self, frame: pd.DataFrame) -> str:
        """Keeps a table for downloading, and returns its key."""
        with self.lock:
            self._tables[key := secrets.token_hex(8)] = frame
            if len(self._tables) > TABLES_KEPT:
                self._tables.popitem(last=False)
        return key

    def offered(self, key: str) -> pd.DataFrame:
        if (frame := self._tables.get(key)) is None:
            raise twin.InputError("This link is too old. Reload the page.")
        return frame

    def close(self) -> None:
        if self.job and self.job.is_running:
            self.job.cancel()


def _is_a_version_of(run: Run, model: twin.Model) -> bool:
    """By its name; or for a model without one, by its sites and products."""
    inputs = run.manifest["inputs"]
    has_same_parts = all(
        inputs.get(table) == model.table_digests[table] for table in ("sites", "products")
    )
    return bool(run.manifest["name"] == model.name and (model.name or has_same_parts))


def _named(written: object) -> dict[str, object]:
    parts = (
        {toolkit.keyword(key): value for key, value in written.items()}
        if isinstance(written, dict)
        else {}
    )
    return dict(parts.get("scenarios") or {})
