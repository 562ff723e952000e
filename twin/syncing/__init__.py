"""Keeps a model in step with the real chain."""

from twin.syncing.archive import versions_folder
from twin.syncing.versions import Synced, sync

__all__ = ["Synced", "sync", "versions_folder"]
