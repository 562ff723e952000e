"""Files and folders that appear whole or not at all, and never over the user's own."""

from twin.files.drafts import (
    check_new_file,
    creating,
    explaining_refusal,
    pending_path,
    publish,
    relative_name,
    remove_drafts,
    replacing,
    scratch_folder,
)
from twin.files.folders import (
    MODEL_AS_RUN,
    PREVIOUS,
    VERSIONS_BESIDE,
    VERSIONS_INSIDE,
    adding_files,
    check_new_folder,
    new_previous_folder,
    replace_files,
    undo_broken_save,
    write_folder,
)

__all__ = [
    "MODEL_AS_RUN",
    "PREVIOUS",
    "VERSIONS_BESIDE",
    "VERSIONS_INSIDE",
    "adding_files",
    "check_new_file",
    "check_new_folder",
    "creating",
    "explaining_refusal",
    "new_previous_folder",
    "pending_path",
    "publish",
    "relative_name",
    "remove_drafts",
    "replace_files",
    "replacing",
    "scratch_folder",
    "undo_broken_save",
    "write_folder",
]
