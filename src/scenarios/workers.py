"""Spreads one model's replications over the cores, and yields their tables in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

import twin

CHUNK_SECONDS = 0.2
"""Long enough to spread the cost of a chunk's accounts, and short enough for a lively progress bar."""
CHUNK_BYTES = 4_000_000
"""Small enough to be worked on in the processor's cache, in memory that the last chunk used."""

Chunk = dict[str, pa.Table]
Timed = tuple[Chunk, float]
Submit = Callable[[range], Future[Timed]]


@dataclass(frozen=True)
class Work:
    model: twin.Model
    seed: int
    options: Mapping[str, Any]

    def do(self, numbers: range, heartbeat: Callable[[], None] = lambda: None) -> Timed:
        started = time.perf_counter()
        chunk = twin.replicate(self.model, numbers, self.seed, heartbeat=heartbeat, **self.options)
        return chunk, time.perf_counter() - started


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_chunks(work: Work, numbers: range, workers: int) -> Generator[Chunk, None, None]:
    """The kernel releases the GIL, so workers are threads, unless SimPy processes would have them queue for it."""
    runs_python = twin.prepare(work.model, work.options.get("daily_by", ()), work.options.get("processes"))
    workers = min(workers, len(numbers))
    # Once it has freed a block this large, glibc keeps each chunk's memory for the next instead of handing it back,
    # which would interrupt every other thread.
    np.empty(30_000_000, np.uint8)
    with (
        _here(work)
        if workers <= 1
        else _in_processes(work, workers)
        if runs_python
        else _in_threads(work, workers) as submit
    ):
        pending: deque[Future[Timed]] = deque()
        size = 1
        while numbers or pending:
            while numbers and len(pending) < 2 * workers - (workers == 1):
                # Chunks shrink towards the end, so that the workers finish together.
                length = min(size, max(-(-len(numbers) // (2 * workers - 1)), size // 6))
                pending.append(submit(numbers[:length]))
                numbers = numbers[length:]
            # On Windows, Ctrl-C can't interrupt a wait without a time limit.
            while not wait([pending[0]], timeout=0.2).done:
                pass
            chunk, seconds = pending.popleft().result()
            room = min(
                CHUNK_SECONDS / seconds,
                CHUNK_BYTES / sum(table.get_total_buffer_size() for table in chunk.values()),
                20,
            )
            size = int(room * len(chunk["kpis"])) + 1
            yield chunk


@contextmanager
def _here(work: Work) -> Iterator[Submit]:
    def submit(numbers: range) -> Future[Timed]:
        future: Future[Timed] = Future()
        future.set_result(work.do(numbers))
        return future

    yield submit


@contextmanager
def _in_threads(work: Work, workers: int) -> Iterator[Submit]:
    stop = threading.Event()

    def heartbeat() -> None:
        if stop.is_set():
            raise CancelledError

    with ThreadPoolExecutor(workers) as pool:
        try:
            yield lambda numbers: pool.submit(work.do, numbers, heartbeat)
        finally:
            stop.set()


_received: list[Work] = []


def _receive(work: Work) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _received.append(work)


def _do_received(numbers: range) -> Timed:
    return _received[0].do(numbers)


@contextmanager
def _in_processes(work: Work, workers: int) -> Iterator[Submit]:
    """Loky spawns its workers, and can send them a function that was defined in a notebook."""
    import loky

    pool = loky.ProcessPoolExecutor(workers, initializer=_receive, initargs=(work,))
    try:
        yield lambda numbers: pool.submit(_do_received, numbers)
    finally:
        pool.shutdown(kill_workers=True)
