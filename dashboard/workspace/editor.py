"""The model that is open, and the one way in which it changes."""

import threading
from pathlib import Path

import twin
from dashboard.workspace import saving
from dashboard.workspace.model_files import ModelFiles
from dashboard.workspace.open_model import OpenModel
from dashboard.workspace.root import Root
from dashboard.workspace.steps import Steps
from twin import toolkit


class ModelEditor:
    """The open model, and the steps that led to it.

    Args:
        root: The folder that may be read and written.
        first: The name of the folder or workbook there that is open at the start, if one is.

    Attributes:
        steps: Those done and undone. Only the editor changes them.
    """

    def __init__(self, root: Root, first: str = "") -> None:
        self.steps = Steps()
        self._root = root
        self._opened = OpenModel.read(root, first) if first else OpenModel()
        self._revision = 0
        self._lock = threading.RLock()

    @property
    def opened(self) -> OpenModel:
        """The model as it is now. The tables that have no unsaved edits follow the files."""
        with self._lock:
            self._follow_files()
            return self._opened

    def _follow_files(self) -> None:
        self._hold(self._opened.following(self._opened.files.now(self._root)))

    def _hold(self, opened: OpenModel) -> None:
        if opened is not self._opened:
            self._opened = opened
            self._revision += 1

    @property
    def revision(self) -> int:
        """Rises whenever anything about the open model changes."""
        with self._lock:
            self._follow_files()
            return self._revision

    @property
    def draft(self) -> toolkit.Draft:
        """The model's tables and scenarios."""
        return self.opened.draft

    @property
    def title(self) -> str:
        """What to call it."""
        return self._opened.title

    @property
    def source(self) -> Path | None:
        """Its folder or workbook; None if it has no files under the root yet."""
        return self._opened.source

    @property
    def is_open(self) -> bool:
        """Whether there is a model at all."""
        return self._opened.is_open

    @property
    def has_changes(self) -> bool:
        """Whether it differs from its files, or from what was uploaded."""
        return bool(self.opened.changed)

    @property
    def is_unsaved(self) -> bool:
        """Whether it has changes, or no files."""
        return self.opened.is_unsaved

    @property
    def undo_label(self) -> str:
        """That of the step which `undo` would take back; blank if there is none."""
        with self._lock:
            return self.steps.done[-1].label if self.steps.done else ""

    @property
    def redo_label(self) -> str:
        """That of the step which `redo` would take again; blank if there is none."""
        with self._lock:
            return self.steps.undone[-1].label if self.steps.undone else ""

    def apply(self, label: str, opened: OpenModel) -> bool:
        """Takes a step.

        Args:
            label: What the step does, such as "Delete 2 rows of lanes".
            opened: An edited version of the open model, or another model.

        Returns:
            Whether anything changed. If not, there is no step to undo.
        """
        with self._lock:
            before = self.opened
            if opened.is_version_of(before) and not opened.draft.differences(before.draft):
                return False
            self.steps.add(label, before)
            self._hold(opened)
            return True

    def undo(self) -> str:
        """Takes back the last step, and returns its label. Raises InputError if there is none."""
        with self._lock:
            if not self.steps.done:
                raise twin.InputError("There is nothing to undo.")
            step = self.steps.undo(self.opened)
            self._hold(step.opened)
            return step.label

    def redo(self) -> str:
        """Takes the last undone step again, and returns its label. Raises InputError if none."""
        with self._lock:
            if not self.steps.undone:
                raise twin.InputError("There is nothing to redo.")
            step = self.steps.redo(self.opened)
            self._hold(step.opened)
            return step.label

    def discard(self) -> None:
        """Goes back to the files, or to no model if there are none. It is a step like any other."""
        with self._lock:
            opened = self.opened
            label = "Discard the changes" if opened.source else f"Discard {opened.title}"
            self.apply(label, opened.discarded())

    def save(self) -> str:
        """Says what it did. It never writes over a workbook, or a table that changed meanwhile."""
        with self._lock:
            saved = self.opened
            if not saved.is_unsaved:
                return "There is nothing to save."
            source, report = saving.save(saved, self._root)
            files = ModelFiles.read(self._root, source)
            self.steps.revise(saved, lambda version: version.after_saving(saved, files))
            self._hold(saved.after_saving(saved, files))
            return report
