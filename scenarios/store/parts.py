"""Each table as a folder of Parquet files.

A *part* is one file of each table, for some replications of one variant. The KPIs' file is put in
place last, so a part counts once that is there.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import twin
from twin import toolkit

ROW_GROUP = 30_000
_REPEATING = ("scenario", "replication", "day", "date", "month", "machine", "scheduled_hours")
_REMEDY = "Delete it, and repeat the command that made these results."
_NAME = re.compile(r"(\d{6})-(\d{9})-(\d{9})\.parquet")


def table_folder(folder: Path, table: str) -> Path:
    """`kpis.parquet` is the one file that its parts are joined into."""
    return folder / (f"{table}.parts" if table == "kpis" else f"{table}.parquet")


def _file_name(variant: int, places: range) -> str:
    return f"{variant:06}-{places.start:09}-{places.stop:09}.parquet"


def labelled(table: str, rows: pa.Table, scenario: str) -> pa.Table:
    """With its scenario, and with dictionaries of one width in every variant."""
    label = pa.DictionaryArray.from_arrays(
        pa.repeat(pa.scalar(0, pa.int32()), len(rows)), [scenario]
    )
    columns = {
        name: column.cast(label.type) if pa.types.is_dictionary(column.type) else column
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    }
    return pa.table({"scenario": label.dictionary_decode() if table == "kpis" else label} | columns)


class Parts:
    """Variants go by number, and replications by their place in the variant."""

    def __init__(self, folder: Path, tables: Sequence[str]) -> None:
        self.folder = folder
        self.tables = tables
        self.held: dict[int, list[range]] = defaultdict(list)

    def find(self, tables: Sequence[str]) -> None:
        """Takes up each variant's parts, as far as the first that one of these tables lacks."""
        present = [
            {file.name for file in table_folder(self.folder, table).glob("*")} for table in tables
        ]
        for name in filter(None, map(_NAME.fullmatch, sorted(set.intersection(*present)))):
            variant, start, stop = map(int, name.groups())
            if start == self.count(variant):
                self.held[variant].append(range(start, stop))

    def count(self, variant: int) -> int:
        """How many replications of a variant the files hold."""
        return self.held[variant][-1].stop if self.held[variant] else 0

    def paths(self, table: str, variant: int) -> list[Path]:
        """The files of a variant's table, in order of replication."""
        return [
            table_folder(self.folder, table) / _file_name(variant, places)
            for places in self.held[variant]
        ]

    def rows(self, table: str, variant: int) -> int:
        """How many rows of a table a variant has, from the files' metadata."""
        count = 0
        for path in self.paths(table, variant):
            with opened(path, _REMEDY) as file:
                count += file.metadata.num_rows
        return count

    def blocks(self, table: str, variant: int, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        """Yields a variant's rows of a table, a row group at a time."""
        for path in self.paths(table, variant):
            with opened(path, _REMEDY) as file:
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group, columns, use_threads=False)


@contextmanager
def opened(path: Path, remedy: str) -> Iterator[pq.ParquetFile]:
    """If it is damaged, even in a page that is read later, the InputError names it and gives the
    `remedy`.
    """
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            _check_footer(file)
            yield file
    except FileNotFoundError as error:
        raise twin.InputError(
            f"{path} is missing. Repeat the command that made these results."
        ) from error
    except (PermissionError, MemoryError):
        raise
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise twin.InputError(f"{path} is damaged. {remedy}") from error


def _check_footer(file: pq.ParquetFile) -> None:
    """It has no checksum, but it holds each column's name and the count of rows twice."""
    groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
    if sum(group.num_rows for group in groups) != file.metadata.num_rows:
        raise ValueError("the counts of rows differ")
    for group in groups[:1]:
        if any(
            group.column(place).path_in_schema != column.path
            for place, column in enumerate(file.schema)
        ):
            raise ValueError("the names of columns differ")


class PartWriter:
    """Ends a part at each change of variant, and every so often: a twentieth of the time so far,
    from 1 s to 60 s.
    """

    def __init__(self, parts: Parts, durable: bool = True) -> None:
        self._parts = parts
        self._durable = durable
        self._started = time.monotonic()
        self._open: _OpenPart | None = None
        # Waiting for the disk is no work, so it needn't hold up the simulation.
        self._publisher = ThreadPoolExecutor(1)
        self._published = list[Future[None]]()
        self._remove_strays()

    def _remove_strays(self) -> None:
        parts = self._parts
        for table in parts.tables:
            table_folder(parts.folder, table).mkdir(exist_ok=True)
            whole = {path for variant in parts.held for path in parts.paths(table, variant)}
            for file in table_folder(parts.folder, table).iterdir():
                if file not in whole and (_NAME.fullmatch(file.name) or file.suffix == ".draft"):
                    file.unlink()

    def append(self, variant: int, name: str, places: range, chunk: Mapping[str, pa.Table]) -> None:
        """Adds a chunk to the variant's open part, and commits a part that is old enough."""
        if self._open and self._open.variant != variant:
            self._commit()
        part = self._open = self._open or _OpenPart(self._parts.folder, variant, name, places.start)
        part.append(chunk)
        if time.monotonic() - part.begun > min(max((part.begun - self._started) / 20, 1), 60):
            self._commit()

    def _commit(self) -> None:
        if part := self._open:
            paths = part.seal()
            self._open = None
            self._wait()
            self._published.append(self._publisher.submit(_publish_all, paths, self._durable))
            self._parts.held[part.variant].append(part.places)

    def _wait(self) -> None:
        while self._published:
            self._published.pop().result()

    def flush(self) -> None:
        """Commits the open part, and waits until it is written."""
        self._commit()
        self._wait()

    def close(self) -> None:
        """Keeps what an interrupted run has finished, if that can still be written."""
        with self._publisher, suppress(OSError):
            if self._open and self._open.is_whole:
                self.flush()
        if self._open:
            self._open.abandon()
        with suppress(OSError):
            self._remove_strays()


def _publish_all(paths: list[Path], durable: bool) -> None:
    for path in paths:
        toolkit.publish(path, durable)


class _OpenPart:
    def __init__(self, folder: Path, variant: int, name: str, start: int) -> None:
        self._folder = folder
        self.variant = variant
        self._name = name
        self.begun = time.monotonic()
        self.places = range(start, start)
        self.is_whole = False
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._waiting: dict[str, list[pa.Table]] = defaultdict(list)

    def append(self, chunk: Mapping[str, pa.Table]) -> None:
        """Buffers a chunk, and writes each table that has enough rows or chunks waiting."""
        self.is_whole = False
        for table, rows in chunk.items():
            self._waiting[table].append(rows)
            if sum(map(len, self._waiting[table])) >= ROW_GROUP or len(self._waiting[table]) > 100:
                self._write(table)
        self.places = range(self.places.start, self.places.stop + len(chunk["kpis"]))
        self.is_whole = True

    def _scratch(self, table: str) -> Path:
        return toolkit.pending_path(table_folder(self._folder, table) / "open")

    def _write(self, table: str) -> None:
        rows = labelled(table, pa.concat_tables(self._waiting.pop(table)), self._name)
        if table not in self._writers:
            self._writers[table] = parquet_writer(self._scratch(table), rows.schema)
        self._writers[table].write_table(rows)

    def seal(self) -> list[Path]:
        """Leaves a draft of each file. Returns their paths, the KPIs' last."""
        self.is_whole = False
        paths = []
        for table in list(self._waiting):
            self._write(table)
        for table in sorted(self._writers, key=lambda table: table == "kpis"):
            self._writers[table].close()
            paths.append(table_folder(self._folder, table) / _file_name(self.variant, self.places))
            self._scratch(table).replace(toolkit.pending_path(paths[-1]))
        return paths

    def abandon(self) -> None:
        """Closes its files without committing them, even if closing fails."""
        for writer in self._writers.values():
            with suppress(OSError):
                writer.close()
            # After a failed close, it would try again when it is collected.
            writer.is_open = False


def parquet_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """A writer with page checksums, and dictionaries only for columns that repeat."""
    # Trying a dictionary on figures and ids, which rarely repeat, would take most of the time.
    labels = [
        field.name
        for field in schema
        if field.name in _REPEATING or pa.types.is_dictionary(field.type)
    ]
    return pq.ParquetWriter(
        path, schema, use_dictionary=labels, write_statistics=labels[:2], write_page_checksum=True
    )
