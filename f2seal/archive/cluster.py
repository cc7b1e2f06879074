"""Checking on Dask distributed. Workers only read; this process alone writes the log."""

import logging
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from copy import copy
from dataclasses import dataclass
from functools import partial

from distributed import Client, Future, KilledWorker

from f2seal.archive.listing import Listing
from f2seal.archive.observation import Observation, unobserved
from f2seal.archive.order import Order, carry_out
from f2seal.archive.run import WORKER_DIED, reported
from f2seal.archive.skipping import Skipped
from f2seal.archive.walk import Entry
from f2seal.errors import F2SealError
from f2seal.progress import Progress

CONNECT_S = 10
NO_WORKERS_S = 60
_POLL_S = 2
_BATCH_COST_BYTES = 512 << 20  # a task costs Dask about 10 ms
_BATCHES_AHEAD = 8  # per thread
_RESUME = "Run the same command again to resume."

Results = list[Observation | Skipped]


def on_cluster(
    address: str, order: Order, listing: Listing, progress: Progress
) -> Generator[Observation | Skipped, None, None]:
    """TLS is set by Dask's own configuration, `distributed.comm.tls`."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks as it retries
    try:
        client = _Client(address, timeout=CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise F2SealError(f"no Dask scheduler can be used at {address}: {error}") from error
    with client:
        try:
            # A task and not scattered data, so that it is made again if its holder is killed.
            cluster = _Cluster(client, client.submit(copy, order, pure=False))
            yield from reported("Auditing", listing, cluster.results(listing), progress)
        except (CancelledError, OSError) as error:
            raise F2SealError(f"the scheduler at {address} was lost. {_RESUME}") from error


class _Client(Client):
    def start(self, **options: object) -> None:
        # Left open after a failure, it would stall this program's exit and print a traceback.
        try:
            super().start(**options)  # type: ignore[no-untyped-call]
        except BaseException:
            self.close()  # type: ignore[no-untyped-call]
            raise


@dataclass(frozen=True)
class _Cluster:
    client: Client
    order: Future[Order]

    def results(self, listing: Listing) -> Iterator[Observation | Skipped]:
        # Each batch is taken once from its own future, however often a worker began it.
        threads = self._wait_for_threads()
        pending: deque[tuple[list[Entry], Future[Results]]] = deque()
        for batch in listing.batches(threads, _BATCH_COST_BYTES):
            pending.append((batch, self._submit(batch)))
            while len(pending) > threads * _BATCHES_AHEAD:
                yield from self._collect(*pending.popleft())
                threads = self._wait_for_threads()  # workers may join and leave
        while pending:
            yield from self._collect(*pending.popleft())

    def _submit(self, batch: list[Entry]) -> Future[Results]:
        # As an argument, Dask would search the batch, entry by entry, for other tasks.
        task = partial(carry_out, batch=batch)
        return self.client.submit(task, self.order, pure=False)

    def _collect(self, batch: list[Entry], future: Future[Results]) -> Results:
        while True:
            try:
                return future.result(timeout=_POLL_S)
            except TimeoutError:
                self._wait_for_threads()
            except KilledWorker:
                return self._bisect(batch)

    def _bisect(self, batch: list[Entry]) -> Results:
        """Dask gives up on a batch that workers keep dying with. Find the file that does it."""
        if len(batch) == 1:
            return [unobserved(batch[0], WORKER_DIED)]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [result for half in halves for result in self._collect(half, self._submit(half))]

    def _wait_for_threads(self) -> int:
        deadline = time.monotonic() + NO_WORKERS_S
        while not (threads := sum(self.client.nthreads().values())):
            if time.monotonic() > deadline:
                raise F2SealError(f"the cluster has had no workers for {NO_WORKERS_S} s. {_RESUME}")
            time.sleep(0.1)
        return int(threads)
