"""Results that needn't outlive the program."""

import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

import twin
from scenarios.store.manifest import Manifest
from scenarios.store.parts import Parts, PartWriter, labelled

MAX_BYTES = 32_000_000
LOOSE_CHUNKS = 32


class MemoryStore:
    """What doesn't fit in MAX_BYTES goes to a temporary folder."""

    def __init__(self, manifest: Manifest, model: twin.Model) -> None:
        self.manifest = manifest
        self._model = model.original
        self._size = 0
        self._chunks: dict[int, list[tuple[str, Mapping[str, pa.Table]]]] = defaultdict(list)
        self._counts: dict[int, int] = defaultdict(int)
        self._packed: dict[int, int] = defaultdict(int)
        self._findings: Mapping[str, pd.DataFrame] = {}
        self._overflow = Parts(Path(), manifest["tables"])
        self._writer: PartWriter | None = None

    def count(self, variant: int) -> int:
        """How many replications of a variant it holds."""
        return self._counts[variant]

    def append(self, variant: int, name: str, places: range, chunk: Mapping[str, pa.Table]) -> None:
        """Keeps a chunk in memory or, once `MAX_BYTES` are held, in a temporary folder."""
        self._counts[variant] = places.stop
        if self._size < MAX_BYTES:
            self._chunks[variant].append((name, chunk))
            self._pack(variant)
            self._size += sum(rows.get_total_buffer_size() for rows in chunk.values())
            return
        if self._writer is None:
            self._overflow.folder = Path(tempfile.mkdtemp(prefix="chaintwin-"))
            weakref.finalize(self, shutil.rmtree, self._overflow.folder, ignore_errors=True)
            self._writer = PartWriter(self._overflow, durable=False)
        self._writer.append(variant, name, places, chunk)

    def _pack(self, variant: int) -> None:
        """Thousands of small arrays would keep several times their size from being freed."""
        chunks = self._chunks[variant]
        if len(chunks) - self._packed[variant] >= LOOSE_CHUNKS:
            (name, first) = chunks[-1]
            loose = [chunk for _, chunk in chunks[-LOOSE_CHUNKS:]]
            joined = {
                table: pa.concat_tables(each[table] for each in loose).combine_chunks()
                for table in first
            }
            chunks[-LOOSE_CHUNKS:] = [(name, joined)]
            self._packed[variant] = self._packed[variant] + 1

    def flush(self) -> None:
        """Waits until the chunks that overflowed are on disk."""
        if self._writer:
            self._writer.flush()

    def finish(self, findings: Mapping[str, pd.DataFrame]) -> None:
        """Keeps the tables that the study concluded with."""
        self._findings = findings

    def close(self) -> None:
        """Stops writing to the temporary folder. What it holds can still be read."""
        if self._writer:
            self._writer.close()
            self._writer = None

    def rows(self, table: str, variant: int) -> int:
        """How many rows of a table a variant has."""
        return sum(len(chunk[table]) for _, chunk in self._chunks[variant]) + self._overflow.rows(
            table, variant
        )

    def blocks(self, table: str, variant: int, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        """Yields a variant's rows of a table: those in memory, then those that overflowed."""
        if chunks := self._chunks[variant]:
            rows = labelled(
                table, pa.concat_tables(chunk[table] for _, chunk in chunks), chunks[0][0]
            )
            yield rows.select(columns) if columns else rows
        yield from self._overflow.blocks(table, variant, columns)

    def finding(self, name: str) -> pd.DataFrame:
        """A table that the study concluded with."""
        return self._findings[name]

    def model(self) -> twin.Model:
        """The model as it was run."""
        return self._model
