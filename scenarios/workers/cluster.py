"""Runs chunks on a dask.distributed cluster."""

import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from functools import partial

import twin
from scenarios.workers.pools import Pools
from scenarios.workers.work import Done, Variant, Worker, versions

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 120
"""How long the cluster may be without workers."""


class Cluster(Pools):
    """Dask runs a lost worker's chunks again elsewhere. `most` caps the chunks that run at once."""

    def __init__(self, worker: Worker, most: int | None, address: str) -> None:
        super().__init__(worker, most)
        try:
            import distributed
        except ImportError as error:
            raise twin.InputError(
                "A cluster needs Dask. Install it with: pip install 'chaintwin[cluster]'"
            ) from error
        self._address = address
        self._most = most
        self._losses = CancelledError, distributed.KilledWorker
        try:
            self._client = self.enter_context(
                distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise twin.InputError(f"There is no Dask scheduler at {address} ({error}).") from error
        # As a task, not as scattered data, so that the scheduler can make it again if its holder
        # dies.
        self._remote = self._client.submit(
            partial(Worker, worker.work), key=f"twin-{self._client.id}"
        )
        self._executor = self._client.get_executor(pure=False)
        self._looked = -1.0
        self._staffed = time.monotonic()
        self._threads_seen = 0

    @property
    def count(self) -> int:
        """How many of the cluster's threads to use now, and at least one."""
        self.check()
        return max(min(self._threads_seen, self._most or self._threads_seen), 1)

    def check(self) -> None:
        """Raises if the scheduler has gone, or there have been no workers for too long."""
        now = time.monotonic()
        if now - self._looked > 1:
            if self._client.status != "running":
                raise self._lost("its scheduler has gone")
            self._looked = now
            self._threads_seen = sum(self._client.nthreads().values())
            self._staffed = now if self._threads_seen else self._staffed
        if now - self._staffed > PATIENCE_SECONDS:
            raise self._lost("it has no workers")

    def submit(self, variant: Variant, numbers: Sequence[int], runs_python: bool) -> Future[Done]:
        """Sends some replications of a variant to the cluster."""
        future: Future[Done] = self._executor.submit(
            partial(_do, variant, numbers, versions()), self._remote
        )
        return future

    def collect(self, future: Future[Done]) -> Done:
        """Waits for a chunk, and reports it if the cluster has lost it."""
        try:
            return future.result()
        except self._losses as error:
            raise self._lost(str(error) or "a chunk was cancelled") from error

    def _lost(self, cause: str) -> ConnectionError:
        return ConnectionError(f"The cluster at {self._address} can't go on: {cause}")


def _do(variant: Variant, numbers: Sequence[int], expected: dict[str, str], worker: Worker) -> Done:
    for name, found in versions().items():
        if found != expected[name]:
            raise twin.InputError(
                f"The cluster has {name} {found}, and this machine {expected[name]}. Use the same."
            )
    return worker.do(variant, numbers)
