"""Keeps a model in step with the real chain."""

from twin.syncing.archive import is_version, version_folders, versions_in
from twin.syncing.snapshot import snapshot_tables
from twin.syncing.versions import PendingSync, Synced, prepare_sync, sync

__all__ = [
    "PendingSync",
    "Synced",
    "is_version",
    "prepare_sync",
    "snapshot_tables",
    "sync",
    "version_folders",
    "versions_in",
]
