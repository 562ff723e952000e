"""What a browser tab asks for to keep up: what has changed, and how the task stands."""

from typing import Any

from dashboard import studies
from dashboard.frame.address import results_key
from dashboard.workspace import TaskProcess, Workspace

MAX_REQUEST = 500_000_000
"""The bytes of one action, with its uploads."""


def status(workspace: Workspace) -> dict[str, Any]:
    """The state of the `workspace`, as assets/frame.js reads it."""
    with workspace.lock:
        process = workspace.process
        number = workspace.tasks_started
    # Before the revisions, so that a task that has ended is counted in them.
    task = {"number": number, **_task(workspace, process)} if process else None
    return {
        "server": workspace.identity,
        "task": task,
        "revisions": workspace.revisions(),
        "shares": dict(workspace.shares_done),
        "limit": MAX_REQUEST,
    }


def _task(workspace: Workspace, process: TaskProcess) -> dict[str, Any]:
    label = process.task.label
    if process.is_running:
        text = f"{label}: {process.stage.lower()}"
        if process.planned:
            text += f", {process.done:,} of {process.planned:,}"
        return {"state": "running", "text": text, "share": process.done / (process.planned or 1)}
    if process.error:
        state = "dismissed" if process.is_dismissed else "failed"
        return {"state": state, "text": f"{label} failed. {process.error}"}
    if not process.result:
        text = f"{label} was cancelled. Running it again goes on from there."
        return {"state": "cancelled", "text": text}
    study = studies.find(process.task.study)
    choices = {}
    if folder := workspace.folder_made_by(process):
        choices[results_key(study.kind)] = [folder]
    return {"state": "done", "text": f"{label} is done.", "choices": choices}
