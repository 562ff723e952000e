"""Finds the replications that earlier results hold, so that a run needn't simulate them again."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import pyarrow as pa

import twin
from scenarios.reader import ResultTables
from scenarios.store import Folder, Manifest
from scenarios.workers.work import Chunk

Folders = Iterable[str | os.PathLike[str]]

WINDOW = 25
"""The replications that are copied at a time."""
_SHARED: tuple[Literal["inputs", "seed", "daily_by", "versions"], ...] = (
    "inputs",
    "seed",
    "daily_by",
    "versions",
)


def open_like(folders: Folders, manifest: Manifest) -> list[ResultTables]:
    """The finished runs among the `folders` that were simulated as the new one will be."""
    found = []
    for path in folders:
        with suppress(twin.InputError):
            folder = Folder.open(Path(path))
            if _is_like(folder.manifest, manifest):
                found.append(ResultTables(folder, folder.manifest))
    return sorted(found, key=lambda results: results.replications, reverse=True)


def _is_like(old: Manifest, new: Manifest) -> bool:
    shared_processes = old["processes"].keys() & new["processes"].keys()
    return (
        old["study"]["kind"] == "run"
        and all(old[key] == new[key] for key in _SHARED)
        and set(old["tables"]) >= set(new["tables"])
        and all(_is_same_code(old, new, process) for process in shared_processes)
    )


def _is_same_code(old: Manifest, new: Manifest, process: str) -> bool:
    fingerprint = new["processes"][process]
    return fingerprint is not None and old["processes"][process] == fingerprint


def holding(earlier: Iterable[ResultTables], digest: str) -> Iterator[ResultTables]:
    """Each of the results that has the scenario with that digest, under any name, and only it."""
    for results in earlier:
        names = [name for name, each in results.manifest["digests"].items() if each == digest]
        if names:
            yield results.only(names[0])


def chunks(results: ResultTables, like: Chunk, numbers: range) -> Iterator[tuple[range, Chunk]]:
    """Those replications of their one scenario, a few at a time, in the types of `like`."""
    scans = {table: results.scan(table, results.reference, size=WINDOW) for table in like}
    for start in range(0, numbers.stop, WINDOW):
        windows = {table: next(scan) for table, scan in scans.items()}
        wanted = range(max(start, numbers.start), min(start + WINDOW, numbers.stop))
        if wanted:
            yield wanted, {table: _rows(windows[table], wanted, like[table]) for table in like}


def _rows(window: pa.Table, numbers: range, like: pa.Table) -> pa.Table:
    start, stop = window["replication"].to_numpy().searchsorted([numbers.start, numbers.stop])
    return window[start:stop].select(like.column_names).cast(like.schema)
