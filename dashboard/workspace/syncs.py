"""Syncs the open model within the root, in a way that Undo can take back."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import twin
from dashboard.workspace.open_model import OpenModel
from dashboard.workspace.root import Root
from twin import toolkit


def versions(root: Root, model: Path) -> list[Path]:
    """Those of the `model` under the `root`, oldest first."""
    return toolkit.versions_in(_folders(root, model))


def _folders(root: Root, model: Path) -> list[Path]:
    return toolkit.version_folders(model, partial(root.holds, contents="**/*"))


@dataclass(eq=False)
class Sync:
    """A sync of the model `before`, which is `pending` until it is written."""

    root: Root
    before: OpenModel
    pending: toolkit.PendingSync
    _is_written: bool = False
    _set_aside: Path | None = None

    @classmethod
    def prepare(
        cls,
        root: Root,
        opened: OpenModel,
        files: dict[str, toolkit.TableFile],
        date: str,
        reading: toolkit.SnapshotReading,
    ) -> "Sync":
        """Of the model `opened`, with the rest as `prepare_sync` takes it. Raises InputError."""
        if opened.source is None or opened.is_unsaved:
            raise twin.InputError("A sync starts from the model's files. Save the model first.")
        folders = _folders(root, opened.source)
        if not folders:
            raise twin.InputError("The model's versions lead outside the dashboard's folder.")
        return cls(root, opened, toolkit.prepare_sync(opened.source, files, folders, date, reading))

    @property
    def name(self) -> str:
        """That of the version, from the root."""
        return self.root.name(self.pending.synced.folder)

    @property
    def is_pending(self) -> bool:
        """Whether the version is yet to be written."""
        return self.pending.synced.is_new and not self._is_written

    def preview(self) -> OpenModel:
        """The version, written or not."""
        if not self.is_pending:
            return OpenModel.read(self.root, self.name)
        files = {name: each for name, each in self.pending.files.items() if name[0] != "."}
        return OpenModel.from_files(files, self.pending.synced.folder.name)

    def write(self, present: OpenModel) -> OpenModel:
        """The version, written. Raises InputError unless the `present` model is as it was."""
        self.check(present)
        self.pending.save()
        self._is_written = True
        return OpenModel.read(self.root, self.name)

    def check(self, present: OpenModel) -> None:
        """Raises InputError unless the `present` model is the one that was synced."""
        if not present.is_version_of(self.before) or present.draft.differences(self.before.draft):
            raise twin.InputError("The model has changed since this was worked out. Sync again.")

    def undo(self) -> None:
        """Sets the version aside, since later syncs would take in the rows that it received."""
        folder = self.pending.synced.folder
        if folder.exists():
            self.root.inside(folder.parent / toolkit.PREVIOUS)
            aside = toolkit.new_previous_folder(folder.parent)
            _move(folder, aside / folder.name)
            self._set_aside = aside / folder.name
        self._is_written = False

    def redo(self) -> None:
        """Puts the version back."""
        if self._set_aside:
            if self.pending.synced.folder.exists():
                raise twin.InputError(f"There is another {self.name} by now. Sync again.")
            _move(self._set_aside, self.pending.synced.folder)
            self._set_aside.parent.rmdir()
            self._set_aside = None
        self._is_written = True


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with toolkit.explaining_refusal(source):
        source.rename(target)
