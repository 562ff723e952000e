"""What each kind of step does. It writes to drafts, which the runner then puts in place."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

import analytics
import scenarios
import twin
from flows import tables
from flows.steps import CODE_FILE, PLACEHOLDER, Step, files_read
from twin import toolkit

_MODEL_FILES = (*toolkit.TABLE_FILES, ".yaml")


def make(step: Step, drafts: dict[str, Path], scratch: Path) -> list[str]:
    """Writes the draft of each output, by name. Returns the step's warnings."""
    if step.kind == "twin":
        return _run_command(step, drafts, scratch)
    if step.kind == "python":
        return _call_function(step, drafts)
    (draft,) = drafts.values()
    if step.kind == "gather":
        _gather(step, draft)
        return []
    inputs = [analytics.as_written(path) for path in step.inputs.values()]
    if step.kind == "join":
        left, right = inputs
        return _save(tables.join(left, right, step.action), draft)
    return _save(tables.kept(inputs[0], step.action), draft)


def _run_command(step: Step, drafts: dict[str, Path], scratch: Path) -> list[str]:
    paths = {**step.inputs, **drafts}
    words = [PLACEHOLDER.sub(lambda found: str(paths[found[1]]), word) for word in step.action]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "twin_cli", *words],
        cwd=scratch,
        # Windows would give a pipe its own code page, which lacks most of the world's letters.
        env=os.environ | {"PYTHONIOENCODING": "utf-8:backslashreplace"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    lines = done.stderr.splitlines()
    if done.returncode:
        errors = _marked(lines, "error: ")[:5] or lines[-1:]
        raise twin.InputError(" ".join(errors) or f"It ended with status {done.returncode}.")
    return _marked(lines, "warning: ")


def _marked(lines: list[str], mark: str) -> list[str]:
    return [line.removeprefix(mark) for line in lines if line.startswith(mark)]


def _call_function(step: Step, drafts: dict[str, Path]) -> list[str]:
    warnings = []
    inputs = {}
    for name, path in step.inputs.items():
        if name != CODE_FILE:
            inputs[name] = analytics.as_frame(path, is_verbatim=True)
            warnings += [f"{name}: {note}" for note in inputs[name].attrs["notes"]]
    made = tables.called(step.inputs[CODE_FILE], step.action, inputs, list(drafts))
    for table, draft in zip(made, drafts.values(), strict=True):
        warnings += _save(table, draft)
    return warnings


def _save(table: pd.DataFrame, draft: Path) -> list[str]:
    has_unnamed_labels = table.index.dtype.kind != "i" and not any(table.index.names)
    try:
        if has_unnamed_labels:
            table = table.rename_axis("row")
        scenarios.export_frames({"table": analytics.as_frame(table)}, draft)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise twin.InputError(f"Its table can't be saved as {draft.name}: {error}") from error
    return [] if len(table) else [f"{draft.name} has no rows."]


def _gather(step: Step, folder: Path) -> None:
    """Copies a model's folder, with the tables of each later input in place of its own."""
    chosen: dict[str, tuple[Path, str]] = {}
    for place, name in enumerate(step.action):
        offered = _offered(name, step.inputs[name], is_first=place == 0)
        for file, new_name in offered.items():
            chosen[toolkit.keyword(Path(new_name).stem)] = file, new_name
    folder.mkdir()
    for file, new_name in chosen.values():
        shutil.copyfile(file, folder / new_name)


def _offered(name: str, source: Path, is_first: bool) -> dict[Path, str]:
    """An input's files, with their names in the gathered folder.

    A file is the table of its input's name. A later folder gives only a model's own tables.
    """
    if source.is_dir():
        files = [file for file in files_read(source) if file.parent == source]
        if not is_first:
            files = [file for file in files if toolkit.keyword(file.stem) in twin.TABLES]
        return {file: file.name for file in files}
    is_table = name.isidentifier() and source.suffix.lower() in _MODEL_FILES
    if is_first or not is_table:
        raise twin.InputError(
            f"It gathers a model's folder, then folders or tables with plain names. {name} is none."
        )
    return {source: name + source.suffix}
