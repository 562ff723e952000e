"""Traces and runs the flows under the root, as far as they stay within it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import flows
import twin
from dashboard.workspace.open_model import OpenModel
from dashboard.workspace.root import Root


def trace(root: Root, opened: OpenModel) -> tuple[pd.DataFrame, dict[str, str]]:
    """Finds the state of all flows under the `root`, with the edits of the model `opened`.

    Returns:
        The steps, as `flows.lineage` gives them; and the first fault of each flow that has any.
    """
    files = []
    faults = {}
    for name in root.flow_files():
        try:
            file = _file(root, name)
            # Alone first, so that a fault of one flow or its record doesn't hide the others.
            flows.lineage(file, lambda path: False)
            files.append(file)
        except twin.InputError as error:
            faults[f"The flow {name}"] = str(error).partition("\n")[0]
    return flows.lineage(files, partial(_may_read, root), _unsaved_files(opened)), faults


def run(
    root: Root, name: str, opened: OpenModel, progress: Callable[[int, int], None]
) -> pd.DataFrame:
    """Runs the flow of that `name` under the `root`, as `flows.run` does with its `progress`.

    Raises:
        InputError: If it fails, runs code, reaches outside, or would miss the edits of the model
            `opened`.
    """
    file = _file(root, name)
    unsaved = _unsaved_files(opened)
    for step in flows.Flow.read(file).steps:
        paths = [*step.inputs.values(), *step.outputs.values()]
        if not all(_may_read(root, path) for path in paths):
            raise twin.InputError(
                f"The step {step.name} reaches outside the dashboard's folder, so it isn't run."
            )
        if step.runs_code:
            raise twin.InputError(
                f"The step {step.name} runs code or uses a cluster, which the dashboard never does."
            )
        if any(map(step.reads, unsaved)):
            raise twin.InputError(
                f"The step {step.name} reads the model's files. Save or discard your edits first."
            )
    return flows.run(file, progress=progress)


def _file(root: Root, name: str) -> Path:
    root.inside(Path(name).parent / ".flow", "**/*")
    return root.inside(name)


def _may_read(root: Root, path: Path) -> bool:
    return root.holds(path, "**/*" if path.is_dir() else "scenarios.y*ml")


def _unsaved_files(opened: OpenModel) -> list[Path]:
    """Those that a Save would write, or that lack the edits."""
    source = opened.source
    if source is None or not opened.changed:
        return []
    if not source.is_dir():
        return [source]
    return [source / opened.draft.file_of(name) for name in sorted(opened.changed)]
