"""What the server holds between requests: the open model, the results and the running task."""

from dashboard.workspace.archive import Archive, SavedRun
from dashboard.workspace.editor import ModelEditor
from dashboard.workspace.model_files import MAX_UPLOAD
from dashboard.workspace.open_model import Edit, OpenModel
from dashboard.workspace.tasks import Task, TaskProcess
from dashboard.workspace.workspace import Workspace

__all__ = [
    "MAX_UPLOAD",
    "Archive",
    "Edit",
    "ModelEditor",
    "OpenModel",
    "SavedRun",
    "Task",
    "TaskProcess",
    "Workspace",
]
