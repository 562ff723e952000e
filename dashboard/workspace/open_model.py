"""A model at one moment of its editing, beside the files that it stems from."""

import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import twin
from dashboard.workspace.model_files import ModelFiles
from dashboard.workspace.root import Root
from twin import toolkit

Edit = Callable[[toolkit.Draft], toolkit.Draft]


@dataclass(frozen=True, eq=False)
class OpenModel:
    """It never changes, and making one opens nothing. `OpenModel()` is no model at all.

    Attributes:
        draft: Its tables and scenarios, with the edits that aren't saved.
        files: What its files held when they were last read.
        conflicts: The edited tables that have been changed in the files too.
        identity: What all versions of one model share: its source, if it has one.
    """

    draft: toolkit.Draft = field(default_factory=toolkit.Draft)
    files: ModelFiles = field(default_factory=ModelFiles)
    conflicts: frozenset[str] = frozenset()
    identity: object = None

    @classmethod
    def read(cls, root: Root, name: str) -> "OpenModel":
        """The folder or workbook of that `name` under the `root`. Raises InputError."""
        files = ModelFiles.read(root, name)
        return cls(files.draft, files, identity=files.source)

    @classmethod
    def from_files(cls, contents: Mapping[str, bytes], title: str = "") -> "OpenModel":
        """A model from elsewhere, which has no files under the root until it is saved.

        Args:
            contents: A workbook or tables by file name, with or without scenarios.yaml.
            title: What to call it; by default, what the workbook is called.

        Raises:
            InputError: The files are no model.
        """
        files = ModelFiles.receive(contents, title)
        return cls(files.draft, files, identity=object())

    @classmethod
    def written_by(cls, write: Callable[[Path], object], title: str) -> "OpenModel":
        """The model that `write` puts in the empty folder that it is given, with that `title`."""
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch))
            contents = {file.name: file.read_bytes() for file in Path(scratch).glob("*.*")}
        return cls.from_files(contents, title)

    @classmethod
    def example(cls) -> "OpenModel":
        """The example with factories."""
        return cls.written_by(twin.copy_example, "example")

    @classmethod
    def importer(cls) -> "OpenModel":
        """The example of distribution."""
        return cls.written_by(lambda folder: twin.copy_example(folder, "distribution"), "importer")

    @property
    def source(self) -> Path | None:
        """Its folder or workbook; None if it has no files under the root yet."""
        return self.files.source

    @property
    def title(self) -> str:
        """What to call it."""
        return self.files.draft.source_name

    @property
    def stem(self) -> str:
        """What to call a folder or a download that holds it."""
        title = Path(self.title).stem if toolkit.is_workbook(Path(self.title)) else self.title
        return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", title).strip(". ") or "model"

    @property
    def is_open(self) -> bool:
        """Whether it is a model at all."""
        return self.identity is not None

    @cached_property
    def changed(self) -> frozenset[str]:
        """The names of the tables that differ from the files, and scenarios.yaml if that does."""
        return self.draft.differences(self.files.draft)

    @property
    def is_unsaved(self) -> bool:
        """Whether it has changes, or no files."""
        has_files = self.source is not None and self.source.exists()
        return self.is_open and (bool(self.changed) or not has_files)

    def is_version_of(self, other: "OpenModel") -> bool:
        """Whether the `other` is the same model, however either has been edited."""
        return self.identity == other.identity

    def edited(self, edit: Edit) -> "OpenModel":
        """With the draft that `edit` makes of its own. Raises InputError if it is no model."""
        if not self.is_open:
            raise twin.InputError("No model is open. Open one on the Start page.")
        return replace(self, draft=edit(self.draft))

    def discarded(self) -> "OpenModel":
        """As its files are; or no model, if it has none."""
        if self.source is None:
            return OpenModel()
        return replace(self, draft=self.files.draft, conflicts=frozenset())

    def following(self, files: ModelFiles) -> "OpenModel":
        """With a later reading of its `files`, in every table but those that it has edited."""
        if files is self.files:
            return self
        moved = self.files.draft.differences(files.draft)
        conflicts = (self.conflicts | moved) & self.changed
        draft = files.draft.with_parts_of(self.draft, self.changed)
        return replace(self, draft=draft, files=files, conflicts=conflicts)

    def after_saving(self, saved: "OpenModel", files: ModelFiles) -> "OpenModel":
        """As it stands once a version of it has been `saved` in those `files`.

        What differs from that version is then unsaved, so an Undo reaches across a Save.
        """
        own = self.following(saved.files)
        unsaved = own.draft.differences(saved.draft)
        conflicts = own.conflicts & unsaved if files.source == saved.source else frozenset()
        draft = files.draft.with_parts_of(own.draft, unsaved)
        return OpenModel(draft, files, conflicts, identity=files.source)
