"""Cuts jobs into chunks, keeps the workers busy, and yields the chunks in order."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple

import numpy as np

from scenarios.workers.pools import Pools
from scenarios.workers.work import Chunk, Done, Variant

CHUNK_SECONDS = 0.2
"""Long enough to spread the cost of a chunk's accounts, and short enough for a lively progress bar.
"""
CHUNK_BYTES = 4_000_000
"""Small enough to be worked on in the processor's cache, in memory that the last chunk used."""
SPAWN_SECONDS = 8
"""So much Python work is worth starting processes for."""


class ReplicationJob(NamedTuple):
    """Some replications of one variant, and whether SimPy processes run in them."""

    variant: Variant
    numbers: Sequence[int]
    runs_python: bool


def run_jobs(
    pools: Pools, jobs: Iterable[ReplicationJob]
) -> Generator[tuple[ReplicationJob, Chunk], None, None]:
    """Yields each chunk in order, with the part of its job that it holds."""
    waiting = deque(job for job in jobs if job.numbers)
    pending: deque[tuple[ReplicationJob, Future[Done]]] = deque()
    left = sum(len(job.numbers) for job in waiting)
    size = 1
    mostly_python = False
    # Once it has freed a block this large, glibc keeps each chunk's memory for the next. Handing
    # it back would interrupt every other thread.
    np.empty(30_000_000, np.uint8)
    while waiting or pending:
        workers = pools.count
        most_pending = 1 if workers == 1 else 2 * workers
        while waiting and len(pending) < most_pending:
            # Chunks shrink towards the end, so that the workers finish together.
            even_share = math.ceil(left / (2 * workers - 1))
            job = _take(waiting, min(size, max(even_share, size // 6)))
            future = pools.submit(job.variant, job.numbers, job.runs_python or mostly_python)
            pending.append((job, future))
            left -= len(job.numbers)
        job, future = pending.popleft()
        done = _collect(pools, future)
        size = _next_size(done, len(job.numbers))
        mostly_python |= _is_held_up_by_building(done, len(job.numbers), waiting, workers)
        yield job, done.chunk


def _take(waiting: deque[ReplicationJob], length: int) -> ReplicationJob:
    """So many replications from the front of the first job."""
    job = waiting.popleft()
    if rest := job.numbers[length:]:
        waiting.appendleft(job._replace(numbers=rest))
    return job._replace(numbers=job.numbers[:length])


def _collect(pools: Pools, future: Future[Done]) -> Done:
    # On Windows, Ctrl-C can't interrupt a wait without a time limit.
    while not wait([future], timeout=0.2).done and not future.cancelled():
        pools.check()
    return pools.collect(future)


def _next_size(done: Done, length: int) -> int:
    growth = min(CHUNK_SECONDS / done.seconds, CHUNK_BYTES / done.size, 20)
    return int(growth * length) + 1


def _is_held_up_by_building(
    done: Done, length: int, waiting: deque[ReplicationJob], workers: int
) -> bool:
    """Whether making the variants, which holds the GIL, is worth starting processes for."""
    if not waiting:
        return False
    simulating = done.seconds / length * len(waiting[-1].numbers) / workers
    return done.building > simulating and done.building * len(waiting) > SPAWN_SECONDS
