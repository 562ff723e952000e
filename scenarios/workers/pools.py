"""Where a chunk runs."""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scenarios.workers.work import Done, Variant, Work, Worker

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def _cores() -> int:
    """Those that this process may use, within a container's quota."""
    import loky

    return int(loky.cpu_count())


@contextmanager
def _reporting_lost_workers() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise ChildProcessError(
            "A worker process ended unexpectedly. It may have run out of memory."
        ) from error


class Pools(ExitStack):
    """The kernel releases the GIL, so workers are threads, unless SimPy processes would have them
    queue for it.
    """

    def __init__(self, worker: Worker, count: int | None) -> None:
        super().__init__()
        self._worker = worker
        self._count = count or _cores()
        self._stopped = threading.Event()

    @property
    def count(self) -> int:
        """How many chunks can run at once."""
        return self._count

    def submit(self, variant: Variant, numbers: Sequence[int], runs_python: bool) -> Future[Done]:
        """Runs replications on a thread, or a process if `runs_python`; with one worker, here."""
        if self._count == 1:
            future: Future[Done] = Future()
            future.set_result(self._worker.do(variant, numbers))
            return future
        if runs_python:
            with _reporting_lost_workers():
                return self._processes.submit(_do_received, variant, numbers)
        return self._threads.submit(self._worker.do, variant, numbers, self._heartbeat)

    def check(self) -> None:
        """Raises if waiting any longer is pointless."""

    def collect(self, future: Future[Done]) -> Done:
        """Waits for a chunk, and reports it if its worker has been lost."""
        with _reporting_lost_workers():
            return future.result()

    def _heartbeat(self) -> None:
        if self._stopped.is_set():
            raise CancelledError

    @cached_property
    def _threads(self) -> Executor:
        pool = ThreadPoolExecutor(self._count)
        self.callback(pool.shutdown, cancel_futures=True)
        self.callback(self._stopped.set)
        return pool

    @cached_property
    def _processes(self) -> Executor:
        """Loky spawns its workers, and can send them a function that was defined in a notebook."""
        import multiprocessing

        import loky

        lifeline, own_end = multiprocessing.Pipe(duplex=False)
        self.enter_context(lifeline)
        self.enter_context(own_end)
        pool: Any = loky.ProcessPoolExecutor(
            self._count, initializer=_receive, initargs=(self._worker.work, lifeline)
        )
        # A worker that is killed leaves its libraries' locks behind, and Python warns of those.
        self.push(lambda failure, *_: pool.shutdown(kill_workers=failure is not None))
        executor: Executor = pool
        return executor


_received: list[Worker] = []


def _receive(work: Work, lifeline: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    _received.append(Worker(work))


def _end_with(lifeline: "Connection") -> None:
    """A batch that is killed can't dismiss its workers, but every system closes its end of a pipe.

    The parent's id would not tell: on Windows it stays the same.
    """
    with suppress(OSError):
        lifeline.poll(None)
    os._exit(1)


def _do_received(variant: Variant, numbers: Sequence[int]) -> Done:
    return _received[0].do(variant, numbers)
