"""Checking on Dask distributed. Workers only read; this process alone writes the log."""

import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from copy import copy
from functools import partial

from distributed import Client, Future, KilledWorker, get_worker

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
    try:
        client = _Client(address, timeout=CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise F2SealError(f"no Dask scheduler can be used at {address}: {error}") from error
    with client:
        try:
            yield from reported(
                "Auditing", listing, _Cluster(client, order).results(listing), progress
            )
        except (CancelledError, OSError) as error:
            raise F2SealError(f"the scheduler at {address} was lost. {_RESUME}") from error


def _audit_batch(order: Order, batch: list[Entry]) -> Results:
    return carry_out(order, batch, get_worker().local_directory)


class _Client(Client):
    def start(self, **options: object) -> None:
        # Left open after a failure, it would stall this program's exit and print a traceback.
        try:
            super().start(**options)  # type: ignore[no-untyped-call]
        except BaseException:
            self.close()  # type: ignore[no-untyped-call]
            raise


class _Cluster:
    def __init__(self, client: Client, order: Order) -> None:
        self._client, self._order = client, order
        self._shared = self._share()
        self._pending: deque[tuple[list[Entry], Future[Results]]] = deque()

    def results(self, listing: Listing) -> Iterator[Observation | Skipped]:
        # Each batch is taken once from its own future, however often a worker began it.
        threads = self._wait_for_threads()
        for batch in listing.batches(threads, _BATCH_COST_BYTES):
            self._pending.append((batch, self._submit(batch, self._shared)))
            while len(self._pending) > threads * _BATCHES_AHEAD:
                yield from self._collect(*self._pending.popleft())
                threads = self._wait_for_threads()  # workers may join and leave
        while self._pending:
            yield from self._collect(*self._pending.popleft())

    def _share(self) -> Future[Order]:
        # A task and not scattered data, so that it is made again if its holder is killed.
        return self._client.submit(partial(copy, self._order), pure=False)

    def _submit(self, batch: list[Entry], order: Future[Order]) -> Future[Results]:
        # As an argument, Dask would search the batch, entry by entry, for other tasks.
        return self._client.submit(partial(_audit_batch, batch=batch), order, pure=False)

    def _collect(self, batch: list[Entry], future: Future[Results]) -> Results:
        with suppress(KilledWorker):
            return self._result(future)
        # Dask gives up on every task that was queued on a worker which keeps dying. Before any
        # file is blamed, let the cluster fall quiet.
        for _, other in self._pending:
            with suppress(KilledWorker):
                self._result(other)
        return self._alone(batch)

    def _alone(self, batch: list[Entry]) -> Results:
        self._shared = self._share()  # the last one may have been given up on too
        with suppress(KilledWorker):
            return self._result(self._submit(batch, self._shared))
        if len(batch) == 1:
            return [unobserved(batch[0], WORKER_DIED)]
        return self._alone(batch[: len(batch) // 2]) + self._alone(batch[len(batch) // 2 :])

    def _result(self, future: Future[Results]) -> Results:
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=_POLL_S)
            self._wait_for_threads()

    def _wait_for_threads(self) -> int:
        deadline = time.monotonic() + NO_WORKERS_S
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise F2SealError(f"the cluster has had no workers for {NO_WORKERS_S} s. {_RESUME}")
            time.sleep(0.1)
        return int(threads)
