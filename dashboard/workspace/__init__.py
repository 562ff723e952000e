"""What the server holds between requests: the open model, the results and the job that is running."""

from dashboard.workspace.archive import Archive, Run
from dashboard.workspace.desk import MAX_UPLOAD, Desk
from dashboard.workspace.jobs import Job, Request
from dashboard.workspace.workspace import Workspace

__all__ = ["MAX_UPLOAD", "Archive", "Desk", "Job", "Request", "Run", "Workspace"]
