"""Keeps a batch's tables as they come."""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

import twin
from scenarios.results import FORMAT, MANIFEST, Results, read_manifest

_REPEATING = ("scenario", "replication", "day", "date", "month", "machine")
ROW_GROUP = 30_000


def describe_run(
    variants: list[twin.Model], replications: int, seed: int, detail: bool, options: Mapping[str, Any]
) -> dict[str, Any]:
    details = ["days", "stocks", "lanes", "lines", "fleets", "crews", "sites"]
    return {
        "format": FORMAT,
        "chaintwin": version("chaintwin"),
        "name": variants[0].name,
        "currency": variants[0].network.settings.currency,
        "scenarios": {variant.applied.name: variant.digest for variant in variants},
        "processes": sorted(options["processes"] or ()),
        "daily_by": options["daily_by"],
        "seed": int(seed),
        "replications": int(replications),
        "tables": ["kpis", "shortages", *details * detail, *["events"] * options["trace"]],
        "warnings": [],
    }


class MemoryStore:
    def __init__(self, manifest: dict[str, Any]) -> None:
        self._manifest = manifest
        self._chunks: dict[str, list[pa.Table]] = defaultdict(list)

    def append(self, name: str, chunk: pa.Table) -> None:
        self._chunks[name].append(chunk)

    def finish(self) -> Results:
        return Results(self._manifest, lambda name: pa.concat_tables(self._chunks[name]))

    def close(self) -> None:
        pass


class FolderStore:
    """Writes to a scratch folder inside `folder`, and moves the files into place once all are whole."""

    def __init__(self, folder: str | os.PathLike[str], manifest: dict[str, Any]) -> None:
        self._folder, self._manifest = Path(folder), manifest
        self._refuse_to_overwrite()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._scratch = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=self._folder)
        except OSError as error:
            raise twin.InputError(f"{self._folder}: results can't be written here ({error.strerror}).") from error
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._waiting: dict[str, list[pa.Table]] = defaultdict(list)

    def _refuse_to_overwrite(self) -> None:
        """Results may be replaced only by a run that repeats all of them."""
        new = self._manifest
        if (self._folder / MANIFEST).exists():
            old = read_manifest(self._folder)
            same = all(
                old.get(key) == new[key]
                for key in ("chaintwin", "scenarios", "processes", "daily_by", "seed", "tables")
            )
            # Nothing tells whether a process given by the user is still the same code.
            if new["processes"] or not (same and old["replications"] <= new["replications"]):
                raise twin.InputError(f"{self._folder} holds the results of another run. Name a new folder.")
        elif any(
            (self._folder / f"{name}.{kind}").exists() for name in new["tables"] for kind in ("parquet", "csv", "tsv")
        ):
            raise twin.InputError(
                f"{self._folder} holds other tables with the names of our results. Name a new folder."
            )

    def append(self, name: str, chunk: pa.Table) -> None:
        self._waiting[name].append(chunk)
        if sum(map(len, self._waiting[name])) >= ROW_GROUP:
            self._write(name)

    def _write(self, name: str) -> None:
        rows = pa.concat_tables(self._waiting.pop(name))
        if name not in self._writers:
            # Trying a dictionary on figures and ids, which rarely repeat, would take most of the time.
            labels = [
                field.name for field in rows.schema if field.name in _REPEATING or pa.types.is_dictionary(field.type)
            ]
            path = Path(self._scratch.name, f"{name}.parquet")
            self._writers[name] = pq.ParquetWriter(
                path, rows.schema, use_dictionary=labels, write_statistics=labels[:2]
            )
        self._writers[name].write_table(rows)

    def finish(self) -> Results:
        for name in list(self._waiting):
            self._write(name)
        self._close_writers()
        self._refuse_to_overwrite()
        scratch = Path(self._scratch.name)
        (scratch / MANIFEST).write_text(json.dumps(self._manifest, indent=2) + "\n", encoding="utf-8")
        for file in [*scratch.glob("*.parquet"), scratch / MANIFEST]:
            file.replace(self._folder / file.name)
        return Results.open(self._folder)

    def _close_writers(self) -> None:
        while self._writers:
            self._writers.popitem()[1].close()

    def close(self) -> None:
        with self._scratch:
            self._close_writers()
