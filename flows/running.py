"""Runs the steps that are out of date, each in a scratch folder, and puts outputs in place."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import twin
from flows import actions
from flows.ledger import FOLDER, Hashes, Ledger
from flows.steps import Flow, Step
from twin import toolkit

SCRATCH = "step"


class _StepReport(NamedTuple):
    step: str
    ran: bool
    reason: str
    seconds: float
    warnings: list[str]


def run(
    file: str | os.PathLike[str],
    *,
    allow_python: bool = False,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> pd.DataFrame:
    """Runs the steps of a flow that are out of date.

    Args:
        file: The flow's YAML.
        allow_python: Lets steps run code or use a cluster. Give it only for a flow you trust.
        progress: Called with the steps done and planned.

    Returns:
        For each `step`, whether it `ran`, the `reason`, its `seconds` and its `warnings`.

    Raises:
        InputError: The flow has faults, or a step failed. That step's outputs are as they were.
    """
    from filelock import FileLock, Timeout

    flow = Flow.read(file)
    if not allow_python:
        _refuse_code(flow)
    folder = flow.file.parent
    (folder / FOLDER).mkdir(exist_ok=True)
    reports = []
    try:
        with FileLock(folder / FOLDER / "lock", timeout=0):
            ledger = Ledger(flow)
            toolkit.remove_drafts(ledger.file.with_name(SCRATCH))
            for done, step in enumerate(flow.steps):
                progress(done, len(flow.steps))
                reports.append(_bring_up_to_date(flow, step, ledger))
    except Timeout:
        raise twin.InputError(f"Another flow is running in {folder}. Wait for it.") from None
    return pd.DataFrame(reports)


def _refuse_code(flow: Flow) -> None:
    for step in flow.steps:
        if step.runs_code:
            raise twin.InputError(
                f"The step {step.name} runs code or uses a cluster. "
                f"If you trust it, add {toolkit.option('allow_python', True)}."
            )


def _bring_up_to_date(flow: Flow, step: Step, ledger: Ledger) -> _StepReport:
    started = time.monotonic()
    reason = ledger.reason(step)
    try:
        warnings = _run_step(flow, step, ledger) if reason else []
    except twin.InputError as error:
        # Read afresh, since a run that was taken back is still in this ledger's memory.
        Ledger(flow).note_failure(step, str(error))
        raise twin.InputError(
            f"The step {step.name} failed, and the outputs so far are kept. {error}"
        ) from error
    seconds = time.monotonic() - started
    return _StepReport(step.name, bool(reason), reason, seconds, warnings)


def _run_step(flow: Flow, step: Step, ledger: Ledger) -> list[str]:
    """Returns its warnings."""
    _check_files(flow, step, ledger)
    inputs = ledger.input_hashes(step)
    with toolkit.scratch_folder(ledger.file.with_name(SCRATCH)) as scratch:
        drafts = _draft_paths(step, scratch)
        warnings = actions.make(step, drafts, scratch)
        for name, draft in drafts.items():
            if not draft.exists():
                raise twin.InputError(
                    f"It made no {name}. Pass that to the command, as in --out {{{name}}}."
                )
        return warnings + _put_in_place(flow, step, ledger, inputs, drafts)


def _check_files(flow: Flow, step: Step, ledger: Ledger) -> None:
    for path in step.inputs.values():
        if not path.exists():
            raise twin.InputError(f"There is no {flow.named(path)}.")
    for path in step.outputs.values():
        if path.exists() and not ledger.has_made(path):
            raise twin.InputError(
                f"{flow.named(path)} exists already, and this flow didn't make it. Move it away."
            )


def _draft_paths(step: Step, scratch: Path) -> dict[str, Path]:
    """Each in a new folder of its own, since two outputs may have one name."""
    drafts = {}
    for place, (name, output) in enumerate(step.outputs.items()):
        folder = scratch / f".{place}"
        folder.mkdir()
        drafts[name] = folder / output.name
    return drafts


def _put_in_place(
    flow: Flow, step: Step, ledger: Ledger, inputs: Hashes, drafts: dict[str, Path]
) -> list[str]:
    """Moves every output, or after an error none. Returns its warnings."""
    warnings = []
    with ExitStack() as undo:
        for name, output in step.outputs.items():
            if not output.exists():
                continue
            if ledger.is_as_made(output):
                aside = drafts[name].with_name(".old")
            else:
                aside = toolkit.new_previous_folder(flow.file.parent) / output.name
                warnings.append(
                    f"{flow.named(output)} had been changed, and is kept as {flow.named(aside)}."
                )
            _move(output, aside, output, undo)
        take_back = ledger.note(step, inputs, drafts)
        undo.callback(take_back)
        for name, output in step.outputs.items():
            _move(drafts[name], output, output, undo)
        undo.pop_all()
    return warnings


def _move(source: Path, target: Path, output: Path, undo: ExitStack) -> None:
    """A refusal is told as one to write that `output`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with toolkit.explaining_refusal(output):
        source.rename(target)
    undo.callback(target.rename, source)
