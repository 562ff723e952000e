"""Results in a folder, which a run that was cut off takes up again."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import twin
from scenarios.store.manifest import (
    MANIFEST,
    Manifest,
    difference,
    has_other_rules,
    read_manifest,
    replication_counts,
    write_manifest,
)
from scenarios.store.parts import Parts, PartWriter, opened, parquet_writer, table_folder
from twin import toolkit

MODEL_FOLDER = toolkit.MODEL_AS_RUN
KPI_ROW_GROUP = 5_000
_REMEDY = "Restore it from a copy, or run the study again."


class UnfinishedError(twin.InputError):
    """The results of a run that is under way, or was cut off."""


class Folder:
    """Reads them."""

    def __init__(self, path: Path, manifest: Manifest, needed: Sequence[str] = ("kpis",)) -> None:
        self.path = path
        self.manifest = manifest
        self._parts = Parts(path.resolve(), manifest["tables"])
        self._parts.find(needed)
        self.count = self._parts.count
        self.rows = self._parts.rows

    @classmethod
    def open(cls, path: Path) -> "Folder":
        """Opens saved results, and refuses those that are unfinished or lack KPI files."""
        folder = cls(path, manifest := read_manifest(path))
        remedy = "To complete it, run the same command that began it."
        if not manifest["replications"]:
            raise UnfinishedError(f"The run in {path} is unfinished. {remedy}")
        counts = enumerate(replication_counts(manifest))
        if any(folder.count(variant) < count for variant, count in counts):
            raise twin.InputError(
                f"The run in {path} lacks some of its files in kpis.parts. {remedy}"
            )
        return folder

    def blocks(self, table: str, variant: int, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        """Yields a variant's rows of a table, a row group at a time."""
        return self._parts.blocks(table, variant, columns)

    def finding(self, name: str) -> pd.DataFrame:
        """Reads a table that the study concluded with."""
        with opened(self._parts.folder / f"{name}.parquet", _REMEDY) as file:
            return file.read().to_pandas()

    def model(self) -> twin.Model:
        """Loads the model as it was run, and refuses it if a file is missing or has changed."""
        folder = self._parts.folder / MODEL_FOLDER
        # Results of 0.1.0 have no hashes of these files.
        hashes = dict.fromkeys(
            ["scenarios.yaml", *(f"{table}.parquet" for table in self.manifest["inputs"])]
        )
        for name, digest in (hashes | self.manifest.get("model_files", {})).items():
            if not (folder / name).is_file():
                raise twin.InputError(f"{folder / name} is missing. {_REMEDY}")
            content = (folder / name).read_bytes()
            if not content or (digest and _hash(content) != digest):
                raise twin.InputError(f"{folder / name} is damaged, or has been edited. {_REMEDY}")
        load = toolkit.load_as_run if has_other_rules(self.manifest) else twin.load
        try:
            model = load(folder)
        except twin.ModelError as error:
            raise twin.InputError(f"{folder} can't be read. {error.faults[0]}") from error
        if model.tolerated and model.table_digests != self.manifest["inputs"]:
            raise twin.InputError(f"{folder} can't be read. {model.tolerated[0]}")
        return model


class FolderStore(Folder):
    """Writes them. Raises InputError rather than touch another run's results, or a user's files."""

    def __init__(
        self, folder: str | os.PathLike[str], manifest: Manifest, model: twin.Model
    ) -> None:
        from filelock import FileLock, Timeout

        path = Path(folder)
        _refuse_others(path, manifest)
        with ExitStack() as stack:
            try:
                path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(path / ".lock", timeout=0))
            except Timeout:
                raise twin.InputError(
                    f"Another run is writing to {path}. Wait for it, or name a new folder."
                ) from None
            except OSError as error:
                raise twin.InputError(
                    f"{path}: results can't be written here ({error.strerror})."
                ) from error
            if not _refuse_others(path, manifest):
                _start_afresh(path, manifest)
            manifest["model_files"] = _keep_model(path, model)
            super().__init__(path, manifest, manifest["tables"])
            self._writer = PartWriter(self._parts)
            stack.callback(self._writer.close)
            self.close = stack.pop_all().close
        self.flush = self._writer.flush
        self._is_growing = False

    def append(self, variant: int, name: str, places: range, chunk: Mapping[str, pa.Table]) -> None:
        """Saves a chunk of a variant's replications, and marks the run as unfinished."""
        if not self._is_growing:
            # Until it finishes, the folders of parts hold more than the manifest's replications.
            write_manifest(self.path, read_manifest(self.path) | {"finished": False})
            self._is_growing = True
        self._writer.append(variant, name, places, chunk)

    def finish(self, findings: Mapping[str, pd.DataFrame]) -> None:
        """Writes all the KPIs as one file, then the findings, and last the manifest."""
        variants = range(len(self.manifest["scenarios"]))
        schema = next(self.blocks("kpis", 0, None)).schema
        with (
            toolkit.replacing(self.path / "kpis.parquet") as draft,
            parquet_writer(draft, schema) as writer,
        ):
            waiting = list[pa.Table]()
            rows = 0
            for block in (
                block for variant in variants for block in self.blocks("kpis", variant, None)
            ):
                if rows >= KPI_ROW_GROUP:
                    writer.write_table(pa.concat_tables(waiting))
                    waiting = []
                    rows = 0
                waiting.append(block)
                rows += len(block)
            writer.write_table(pa.concat_tables(waiting))
        for name, frame in findings.items():
            with toolkit.replacing(self.path / f"{name}.parquet") as draft:
                pq.write_table(
                    pa.Table.from_pandas(frame, preserve_index=False),
                    draft,
                    write_page_checksum=True,
                )
        write_manifest(self.path, self.manifest)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _keep_model(path: Path, model: twin.Model) -> dict[str, str]:
    """Writes the model's files that are missing or damaged. Returns the hash of each."""
    folder = path / MODEL_FOLDER
    folder.mkdir(exist_ok=True)
    toolkit.undo_broken_save(folder)
    recorded = read_manifest(path).get("model_files", {})
    hashes = {}
    needed = {}
    for name, content in model.original_files().items():
        present = _hash((folder / name).read_bytes()) if (folder / name).exists() else None
        if present and present in (recorded.get(name), _hash(content)):
            hashes[name] = present
        else:
            hashes[name] = _hash(content)
            needed[name] = content
    if needed:
        toolkit.replace_files(folder, needed.items())
    return hashes


def _refuse_tables(path: Path, new: Manifest, own: Collection[str] = ()) -> None:
    """Raises InputError for any file, other than those that are our `own`, that the run might write
    over or hide.
    """
    wanted = {
        MODEL_FOLDER,
        "kpis.parts",
        *(f"{name}.{kind}" for name in new["tables"] for kind in ("csv", "tsv")),
    }
    for file in path.glob("*"):
        is_table = file.suffix.lower() == ".parquet" or toolkit.keyword(file.stem) in twin.TABLES
        if file.name not in own and (is_table or file.name.lower() in wanted):
            raise twin.InputError(
                f"{path} holds other tables, such as {file.name}. Name a new folder."
            )


def _refuse_others(path: Path, new: Manifest) -> bool:
    """Returns whether the folder holds replications of this run."""
    if not (path / MANIFEST).exists():
        _refuse_tables(path, new)
        return False
    old = read_manifest(path)
    if not old["replications"] and not any(path.glob("kpis.parts/*.parquet")):
        _refuse_tables(
            path, new, [MODEL_FOLDER, *(table_folder(path, table).name for table in old["tables"])]
        )
        return False
    if changed := difference(old, new):
        raise twin.InputError(
            f"{path} holds the results of another run, which differs in {changed}. "
            "Name a new folder."
        )
    return True


def _start_afresh(path: Path, manifest: Manifest) -> None:
    """A run that saved no replication gives way, so that a fault can be mended and the command
    repeated.
    """
    if (path / MANIFEST).exists():
        for name in (
            MODEL_FOLDER,
            *(f"{table}.parquet" for table in read_manifest(path)["tables"]),
        ):
            shutil.rmtree(path / name, ignore_errors=True)
    write_manifest(path, manifest)
