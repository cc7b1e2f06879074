"""Worker processes on this machine.

They are forked: they start in a millisecond, with the registrations loaded and the key unlocked,
and neither passes through a pipe.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn

from f2seal.archive.run import WORKER_DIED, Result, Task
from f2seal.archive.threads import use_one_thread
from f2seal.archive.walk import Entry
from f2seal.keys.registration import Registration

_BATCHES_AHEAD = 16  # per worker, so that one long recording does not leave the others idle

_task: Task[Any]  # set in workers only


def on_processes(
    task: Task[Result], batches: Iterator[list[Entry]], workers: int
) -> Generator[Result, None, None]:
    waiting: deque[list[Entry]] = deque()
    while True:
        try:
            with _pool(task, workers) as submit:
                futures: deque[Future[list[Result]]] = deque()
                for batch in chain(batches, [None]):
                    if batch:
                        waiting.append(batch)
                        futures.append(submit(batch))
                    while len(futures) > (workers * _BATCHES_AHEAD if batch else 0):
                        yield from futures.popleft().result()
                        waiting.popleft()
            return
        except BrokenExecutor:
            yield from _one_by_one(task, deque(chain.from_iterable(waiting)))
            waiting.clear()


def _one_by_one(task: Task[Result], entries: deque[Entry]) -> Iterator[Result]:
    """A death loses every batch in flight. Alone, only the file that causes it is lost."""
    while entries and task.repeatable:
        try:
            with _pool(task, 1) as submit:
                while entries:
                    yield from submit([entries[0]]).result()
                    entries.popleft()
        except BrokenExecutor:
            yield task.failed(entries.popleft(), WORKER_DIED)
    for entry in entries:
        yield task.failed(entry, "a worker process died, so this may or may not have been done.")


@contextmanager
def _pool(
    task: Task[Result], workers: int
) -> Iterator[Callable[[list[Entry]], Future[list[Result]]]]:
    # Only this process holds the pipe open, so the workers stop however it ends, even by SIGKILL.
    watched, lifeline = os.pipe()
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (task, watched, lifeline))
    try:
        yield lambda batch: pool.submit(_work, batch)
    finally:
        os.close(lifeline)
        os.close(watched)
        pool.shutdown()


def _start_worker(task: Task[Any], watched: int, lifeline: int) -> None:
    global _task
    _task = task
    os.close(lifeline)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_with_parent, args=(watched,), daemon=True).start()
    ForkingPickler.register(Registration, lambda found: (_registration, (found.encoded,)))
    use_one_thread()


def _stop_with_parent(watched: int) -> None:
    os.read(watched, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _work(batch: list[Entry]) -> list[Any]:
    # Stopping by an exception lets a write in progress remove its temporary file.
    try:
        signal.signal(signal.SIGTERM, _unwind)
        try:
            return _task.attempt_all(batch)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
    except SystemExit:
        os._exit(1)


def _unwind(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


@lru_cache(maxsize=32)
def _registration(encoded: bytes) -> Registration:
    """Results name registrations by their bytes, since a loaded model cannot be sent."""
    return Registration.from_bytes(encoded)
