"""Runs replications on all cores."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing

import pyarrow as pa

import twin
from scenarios.results import Results
from scenarios.store import FolderStore, MemoryStore, describe_run

CHUNK_SECONDS = 0.1
"""Long enough to spread the cost of a chunk's accounts, and short enough for a lively progress bar."""
MAX_CHUNK = 1000

Chunk = dict[str, pa.Table]


def run(
    model: twin.Model,
    replications: int = 100,
    seed: int = 0,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    detail: bool = True,
    progress: Callable[[int], None] = lambda done: None,
) -> Results:
    """Simulates a model many times. The results don't depend on the number of workers.

    With `out`, tables go to that folder as they come instead of piling up in memory. `detail=False` keeps the KPIs
    alone. `progress` is told how many replications are done.
    """
    workers = _cores() if workers is None else workers
    for name, count in (("replications", replications), ("workers", workers)):
        if count < 1:
            raise twin.InputError(f"{name} is {count}. Give 1 or more.")
    manifest = describe_run(model, replications, seed, detail)
    store = MemoryStore(manifest) if out is None else FolderStore(out, manifest)
    with closing(store), closing(_chunks(model, replications, seed, workers)) as chunks:
        done = 0
        for chunk in chunks:
            for name in manifest["tables"]:
                labels = pa.repeat("baseline", len(chunk[name]))
                store.append(name, chunk[name].add_column(0, "scenario", labels))
            progress(done := done + len(chunk["kpis"]))
        return store.finish()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _chunks(model: twin.Model, replications: int, seed: int, workers: int) -> Generator[Chunk, None, None]:
    """Chunks in order of replication. The kernel releases the GIL, so the workers are threads."""
    twin.prepare(model)
    stop = threading.Event()
    size = 1

    def heartbeat() -> None:
        if stop.is_set():
            raise CancelledError

    def work(numbers: range) -> Chunk:
        nonlocal size
        started = time.perf_counter()
        chunk = twin.replicate(model, numbers, seed, heartbeat)
        size = min(int(CHUNK_SECONDS * len(numbers) / (time.perf_counter() - started)) + 1, MAX_CHUNK)
        return chunk

    def ranges() -> Iterator[range]:
        first = 0
        while first < replications:
            # Chunks shrink towards the end, so that the workers finish together.
            length = min(size, -(-(replications - first) // (2 * workers - 1)))
            yield range(first, first := first + length)

    if workers == 1:
        yield from map(work, ranges())
        return
    with ThreadPoolExecutor(workers) as pool:
        try:
            pending: deque[Future[Chunk]] = deque()
            for numbers in ranges():
                pending.append(pool.submit(work, numbers))
                if len(pending) >= 2 * workers:
                    yield _await(pending.popleft())
            yield from map(_await, pending)
        finally:
            stop.set()


def _await(future: Future[Chunk]) -> Chunk:
    # On Windows, Ctrl-C can't interrupt a wait without a time limit.
    while not wait([future], timeout=0.2).done:
        pass
    return future.result()
