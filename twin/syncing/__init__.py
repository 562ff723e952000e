"""Keeps a model in step with the real chain."""

from twin.syncing.versions import Synced, sync, versions_folder

__all__ = ["Synced", "sync", "versions_folder"]
