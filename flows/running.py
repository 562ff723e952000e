"""Runs the steps that are out of date. Each works in a scratch folder, and its outputs are put in place at the end."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

import analytics
import scenarios
import twin
from flows import tables
from flows.ledger import FOLDER, Hashes, Ledger, files_of
from flows.steps import PLACEHOLDER, Flow, Step
from twin import toolkit

SCRATCH = "step"


def _command(step: Step, drafts: dict[str, Path], scratch: Path) -> list[str]:
    """Returns its warnings."""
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
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        raise twin.InputError(
            " ".join(errors[:5] or lines[-1:]) or f"It ended with status {done.returncode}."
        )
    return [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]


def _gather(step: Step, folder: Path) -> None:
    """A file is the table of its input's name. From folders after the first, only a model's own tables are taken."""
    chosen: dict[str, tuple[Path, str]] = {}
    for place, name in enumerate(step.action):
        if (source := step.inputs[name]).is_dir():
            own = (file for file in files_of(source) if file.parent == source)
            chosen |= {
                toolkit.keyword(file.stem): (file, file.name)
                for file in own
                if not place or toolkit.keyword(file.stem) in twin.TABLES
            }
        elif (
            place
            and name.isidentifier()
            and source.suffix.lower() in (".csv", ".tsv", ".parquet", ".yaml")
        ):
            chosen[toolkit.keyword(name)] = source, name + source.suffix
        else:
            raise twin.InputError(
                f"It gathers a model's folder, then folders or tables with plain names. {name} is none."
            )
    folder.mkdir()
    for file, name in chosen.values():
        shutil.copyfile(file, folder / name)


def _make(step: Step, drafts: dict[str, Path], scratch: Path) -> list[str]:
    """Returns its warnings."""
    if step.kind == "twin":
        return _command(step, drafts, scratch)
    if step.kind == "gather":
        _gather(step, *drafts.values())
        return []
    warnings = []
    if step.kind == "python":
        inputs = {
            name: analytics.as_frame(path, is_verbatim=True)
            for name, path in step.inputs.items()
            if name
        }
        warnings += [
            f"{name}: {note}" for name, frame in inputs.items() for note in frame.attrs["notes"]
        ]
        made = tables.called(step.inputs[""], step.action, inputs, list(drafts))
    else:
        first, *others = map(analytics.as_written, step.inputs.values())
        made = [
            tables.join(first, others[0], step.action)
            if others
            else tables.kept(first, step.action)
        ]
    for table, draft in zip(made, drafts.values(), strict=True):
        try:
            is_labelled = table.index.dtype.kind != "i" and not any(table.index.names)
            frame = analytics.as_frame(table.rename_axis("row") if is_labelled else table)
            scenarios.export_frames({"table": frame}, draft)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise twin.InputError(f"Its table can't be saved as {draft.name}: {error}") from error
    empty = [
        draft.name for table, draft in zip(made, drafts.values(), strict=True) if not len(table)
    ]
    return warnings + [f"{name} has no rows." for name in empty]


def _run(flow: Flow, step: Step, ledger: Ledger) -> list[str]:
    if absent := [path for path in step.inputs.values() if not path.exists()]:
        raise twin.InputError(f"There is no {flow.named(absent[0])}.")
    if foreign := [
        path for path in step.outputs.values() if path.exists() and not ledger.has_made(path)
    ]:
        raise twin.InputError(
            f"{flow.named(foreign[0])} exists already, and this flow didn't make it. Move it away."
        )
    inputs = ledger.hashes(*step.inputs.values())
    with toolkit.scratch_folder(ledger.file.with_name(SCRATCH)) as scratch:
        drafts = {
            name: scratch / f".{place}" / path.name
            for place, (name, path) in enumerate(step.outputs.items())
        }
        for draft in drafts.values():
            draft.parent.mkdir()
        warnings = _make(step, drafts, scratch)
        if unmade := [name for name, draft in drafts.items() if not draft.exists()]:
            raise twin.InputError(
                f"It made no {unmade[0]}. Pass that to the command, as in --out {{{unmade[0]}}}."
            )
        return warnings + _put_in_place(flow, step, ledger, inputs, drafts)


def _put_in_place(
    flow: Flow, step: Step, ledger: Ledger, inputs: Hashes, drafts: dict[str, Path]
) -> list[str]:
    """Moves every output, or after an error none. Returns its warnings."""
    warnings = []
    with ExitStack() as undo:

        def move(source: Path, target: Path, output: Path) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            with toolkit.explaining_refusal(output):
                source.rename(target)
            undo.callback(target.rename, source)

        for name, output in step.outputs.items():
            if not output.exists():
                continue
            if ledger.is_as_made(output):
                move(output, drafts[name].with_name(".old"), output)
            else:
                kept = toolkit.new_previous_folder(flow.file.parent) / output.name
                move(output, kept, output)
                warnings.append(
                    f"{flow.named(output)} had been changed, and is kept as {flow.named(kept)}."
                )
        undo.callback(ledger.note(step, inputs, drafts))
        for name, output in step.outputs.items():
            move(drafts[name], output, output)
        undo.pop_all()
    return warnings


def run(
    file: str | os.PathLike[str],
    *,
    allow_python: bool = False,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> pd.DataFrame:
    """Returns for each `step` whether it `ran`, the `reason`, its `seconds` and `warnings`.

    A step that fails raises InputError, and leaves every output as it was.
    """
    from filelock import FileLock, Timeout

    flow, rows = Flow.read(file), []
    if (risky := next((step for step in flow.steps if step.runs_code), None)) and not allow_python:
        raise twin.InputError(
            f"The step {risky.name} runs code or uses a cluster. If you trust it, add --allow-python."
        )
    (flow.file.parent / FOLDER).mkdir(exist_ok=True)
    try:
        with FileLock(flow.file.parent / FOLDER / "lock", timeout=0):
            ledger = Ledger(flow)
            toolkit.remove_drafts(ledger.file.with_name(SCRATCH))
            for done, step in enumerate(flow.steps):
                progress(done, len(flow.steps))
                started, reason = time.monotonic(), ledger.reason(step)
                try:
                    warnings = _run(flow, step, ledger) if reason else []
                except twin.InputError as error:
                    raise twin.InputError(
                        f"The step {step.name} failed, and the outputs so far are kept. {error}"
                    ) from error
                rows.append((step.name, bool(reason), reason, time.monotonic() - started, warnings))
    except Timeout:
        raise twin.InputError(
            f"Another flow is running in {flow.file.parent}. Wait for it."
        ) from None
    return pd.DataFrame(rows, columns=["step", "ran", "reason", "seconds", "warnings"])
