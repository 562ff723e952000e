"""Results in a folder, which a run that was cut off takes up again."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import twin
from scenarios.store.manifest import MANIFEST, Manifest, difference, read_manifest, write_manifest
from scenarios.store.parts import Parts, PartWriter, parquet_writer
from twin import toolkit

MODEL_FOLDER = "model-as-run"
KPI_ROW_GROUP = 5_000


class Folder:
    """Reads them."""

    def __init__(self, path: Path, manifest: Manifest, needed: Sequence[str] = ("kpis",)) -> None:
        self.path, self.manifest, self._parts = path, manifest, Parts(path.resolve(), manifest["tables"])
        self._parts.find(needed)
        self.count, self.rows = self._parts.count, self._parts.rows

    @classmethod
    def open(cls, path: Path) -> "Folder":
        folder = cls(path, manifest := read_manifest(path))
        counts = map(folder.count, range(len(manifest["scenarios"])))
        if not manifest["replications"] or any(count < manifest["replications"] for count in counts):
            problem = "lacks some of its files" if manifest["replications"] else "is unfinished"
            raise twin.InputError(f"The run in {path} {problem}. Run the same command again to complete it.")
        return folder

    def blocks(self, table: str, variant: int, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        return self._parts.blocks(table, variant, columns)

    def finding(self, name: str) -> pd.DataFrame:
        return pq.ParquetFile(self._parts.folder / f"{name}.parquet").read().to_pandas()

    def model(self) -> twin.Model:
        return twin.load(self._parts.folder / MODEL_FOLDER)


class FolderStore(Folder):
    """Writes them. Raises InputError rather than touch another run's results, or a user's files."""

    def __init__(self, folder: str | os.PathLike[str], manifest: Manifest, model: twin.Model) -> None:
        from filelock import FileLock, Timeout

        path = Path(folder)
        _refuse_others(path, manifest)
        with ExitStack() as stack:
            try:
                path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(path / ".lock", timeout=0))
            except Timeout:
                raise twin.InputError(f"Another run is writing to {path}. Wait for it, or name a new folder.") from None
            except OSError as error:
                raise twin.InputError(f"{path}: results can't be written here ({error.strerror}).") from error
            if not _refuse_others(path, manifest):
                _start_afresh(path, manifest)
            (path / MODEL_FOLDER).mkdir(exist_ok=True)
            for name, content in model.original_files().items():
                if not (path / MODEL_FOLDER / name).exists():
                    with toolkit.replacing(path / MODEL_FOLDER / name) as draft:
                        draft.write_bytes(content)
            super().__init__(path, manifest, manifest["tables"])
            self._writer = PartWriter(self._parts)
            stack.callback(self._writer.close)
            self.close = stack.pop_all().close
        self.flush, self._is_growing = self._writer.flush, False

    def append(self, variant: int, name: str, places: range, chunk: Mapping[str, pa.Table]) -> None:
        if not self._is_growing:
            # Until it finishes, the folders of parts hold more than the manifest's replications.
            write_manifest(self.path, read_manifest(self.path) | {"finished": False})
            self._is_growing = True
        self._writer.append(variant, name, places, chunk)

    def finish(self, findings: Mapping[str, pd.DataFrame]) -> None:
        variants, schema = range(len(self.manifest["scenarios"])), next(self.blocks("kpis", 0, None)).schema
        with toolkit.replacing(self.path / "kpis.parquet") as draft, parquet_writer(draft, schema) as writer:
            waiting, rows = list[pa.Table](), 0
            for block in (block for variant in variants for block in self.blocks("kpis", variant, None)):
                if rows >= KPI_ROW_GROUP:
                    writer.write_table(pa.concat_tables(waiting))
                    waiting, rows = [], 0
                waiting.append(block)
                rows += len(block)
            writer.write_table(pa.concat_tables(waiting))
        for name, frame in findings.items():
            with toolkit.replacing(self.path / f"{name}.parquet") as draft:
                pq.write_table(pa.Table.from_pandas(frame, preserve_index=False), draft)
        write_manifest(self.path, self.manifest)


def _refuse_others(path: Path, new: Manifest) -> bool:
    """Returns whether the folder holds replications of this run."""
    if not (path / MANIFEST).exists():
        ours = {MODEL_FOLDER, "kpis.parts", *(f"{name}.{kind}" for name in new["tables"] for kind in ("csv", "tsv"))}
        for file in path.glob("*"):
            if (
                file.name.lower() in ours
                or file.suffix.lower() == ".parquet"
                or toolkit.keyword(file.stem) in twin.TABLES
            ):
                raise twin.InputError(f"{path} holds other tables, such as {file.name}. Name a new folder.")
        return False
    old = read_manifest(path)
    if not old["replications"] and not any(path.glob("kpis.parts/*.parquet")):
        return False
    if changed := difference(old, new):
        raise twin.InputError(
            f"{path} holds the results of another run, which differs in {changed}. Name a new folder."
        )
    return True


def _start_afresh(path: Path, manifest: Manifest) -> None:
    """A run that saved no replication gives way, so that a fault can be mended and the command repeated."""
    if (path / MANIFEST).exists():
        for name in (MODEL_FOLDER, *(f"{table}.parquet" for table in read_manifest(path)["tables"])):
            shutil.rmtree(path / name, ignore_errors=True)
    write_manifest(path, manifest)
