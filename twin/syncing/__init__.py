"""Keeps a model in step with the real chain."""

from twin.syncing.archive import is_version, version_folders, versions_in
from twin.syncing.reading import MAY_HAVE_NONE_OPEN, SnapshotReading, read_meanings
from twin.syncing.snapshot import snapshot_tables
from twin.syncing.versions import PendingSync, Synced, prepare_sync, sync

__all__ = [
    "MAY_HAVE_NONE_OPEN",
    "PendingSync",
    "SnapshotReading",
    "Synced",
    "is_version",
    "prepare_sync",
    "read_meanings",
    "snapshot_tables",
    "sync",
    "version_folders",
    "versions_in",
]
