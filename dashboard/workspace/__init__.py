"""What the server holds between requests: the open model, the results and the running task."""

from dashboard.workspace.archive import Archive, SavedRun
from dashboard.workspace.editor import ModelEditor
from dashboard.workspace.kept import Kept
from dashboard.workspace.model_files import read_upload
from dashboard.workspace.open_model import Edit, OpenModel
from dashboard.workspace.proposals import Proposal, Writing
from dashboard.workspace.root import Root
from dashboard.workspace.tasks import Task, TaskProcess
from dashboard.workspace.uploads import keep_upload
from dashboard.workspace.workspace import FILES, MODEL, Workspace, results_topic

__all__ = [
    "FILES",
    "MODEL",
    "Archive",
    "Edit",
    "Kept",
    "ModelEditor",
    "OpenModel",
    "Proposal",
    "Root",
    "SavedRun",
    "Task",
    "TaskProcess",
    "Workspace",
    "Writing",
    "keep_upload",
    "read_upload",
    "results_topic",
]
