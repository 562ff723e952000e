"""Cuts jobs into chunks, keeps the workers busy, and yields the chunks in order."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple

import numpy as np

from scenarios.workers.pools import Pools
from scenarios.workers.work import Chunk, Done, Variant

CHUNK_SECONDS = 0.2
"""Long enough to spread the cost of a chunk's accounts, and short enough for a lively progress bar."""
CHUNK_BYTES = 4_000_000
"""Small enough to be worked on in the processor's cache, in memory that the last chunk used."""
SPAWN_SECONDS = 8
"""So much Python work is worth starting processes for."""


class Job(NamedTuple):
    variant: Variant
    numbers: Sequence[int]
    runs_python: bool


def run_jobs(pools: Pools, jobs: Iterable[Job]) -> Generator[tuple[Job, Chunk], None, None]:
    waiting = deque(job for job in jobs if job.numbers)
    pending: deque[tuple[Job, Future[Done]]] = deque()
    left, size, mostly_python = sum(len(job.numbers) for job in waiting), 1, False
    # Once it has freed a block this large, glibc keeps each chunk's memory for the next instead of handing it back,
    # which would interrupt every other thread.
    np.empty(30_000_000, np.uint8)
    while waiting or pending:
        workers = pools.count
        while waiting and len(pending) < 2 * workers - (workers == 1):
            # Chunks shrink towards the end, so that the workers finish together.
            length = min(size, max(-(-left // (2 * workers - 1)), size // 6))
            job = waiting.popleft()
            if rest := job.numbers[length:]:
                waiting.appendleft(job._replace(numbers=rest))
            job = job._replace(numbers=job.numbers[:length])
            pending.append(
                (job, pools.submit(job.variant, job.numbers, job.runs_python or mostly_python))
            )
            left -= len(job.numbers)
        job, future = pending.popleft()
        # On Windows, Ctrl-C can't interrupt a wait without a time limit.
        while not wait([future], timeout=0.2).done and not future.cancelled():
            pools.check()
        done = pools.collect(future)
        size = (
            int(min(CHUNK_SECONDS / done.seconds, CHUNK_BYTES / done.size, 20) * len(job.numbers))
            + 1
        )
        if (
            waiting
            and done.building > done.seconds / len(job.numbers) * len(waiting[-1].numbers) / workers
        ):
            mostly_python |= done.building * len(waiting) > SPAWN_SECONDS
        yield job, done.chunk
