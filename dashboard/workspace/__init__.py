"""What the server holds between requests: the open model, the results and the running task."""

from dashboard.workspace.archive import Archive, SavedRun
from dashboard.workspace.editor import MAX_UPLOAD, ModelEditor
from dashboard.workspace.tasks import Task, TaskProcess
from dashboard.workspace.workspace import Workspace

__all__ = [
    "MAX_UPLOAD",
    "Archive",
    "ModelEditor",
    "SavedRun",
    "Task",
    "TaskProcess",
    "Workspace",
]
