"""Keeps a batch's tables as they come."""

from scenarios.store.folder import MODEL_FOLDER, Folder, FolderStore, UnfinishedError
from scenarios.store.manifest import (
    FORMAT,
    Manifest,
    RequestEntry,
    ScenarioEntry,
    StudyEntry,
    Timing,
    changed_keys,
    fingerprint,
    replication_counts,
)
from scenarios.store.memory import MemoryStore

Store = Folder | MemoryStore
"""What results are read from."""

__all__ = [
    "FORMAT",
    "MODEL_FOLDER",
    "Folder",
    "FolderStore",
    "Manifest",
    "MemoryStore",
    "RequestEntry",
    "ScenarioEntry",
    "Store",
    "StudyEntry",
    "Timing",
    "UnfinishedError",
    "changed_keys",
    "fingerprint",
    "replication_counts",
]
