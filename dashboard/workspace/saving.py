"""Writes a model to its own files, or to a new folder where that would lose something."""

import itertools
import os
from pathlib import Path

from dashboard.workspace.open_model import OpenModel
from dashboard.workspace.root import RUNS, UPLOADS, Root
from twin import toolkit


def save(opened: OpenModel, root: Root) -> tuple[Path, str]:
    """Saves the model `opened` under the `root`. Returns its source, and says what was done."""
    source = opened.source
    if source is None:
        return _save_as_new(opened, root, "")
    edited = opened.files.draft.with_parts_of(opened.draft, opened.changed)
    if not source.exists():
        return _save_as_new(opened, root, f"; {source.name} is no longer there")
    if opened.conflicts & opened.changed or edited.reading_faults:
        reason = f"; {source.name} has changed meanwhile, so it is left as it is"
        return _save_as_new(opened, root, reason)
    if not edited.can_save(source):
        reason = f"; {source.name} may hold formulas, so it is left as it was"
        return _save_as_new(opened, root, reason)
    root.inside((source if source.is_dir() else source.parent) / toolkit.PREVIOUS)
    if previous := edited.save(source):
        return source, f"Saved. The previous version is in {root.name(previous)}."
    return source, "Saved."


def _save_as_new(opened: OpenModel, root: Root, reason: str) -> tuple[Path, str]:
    folder = _free_folder(root, opened.stem)
    toolkit.write_folder(folder, opened.draft.files())
    return folder, f"Saved as the new folder {folder.name}{reason}."


def _free_folder(root: Root, stem: str) -> Path:
    folder = root.path / stem
    numbers = itertools.count(2)
    while os.path.lexists(folder) or folder.name in (RUNS, UPLOADS, toolkit.PREVIOUS):
        folder = root.path / f"{stem}-{next(numbers)}"
    return folder
