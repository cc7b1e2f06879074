"""Doing one task for every file of a listing, with results in the listing's order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Generic, TypeVar

from f2seal.archive.listing import Listing, cost
from f2seal.archive.walk import Entry
from f2seal.cores import usable_cores
from f2seal.errors import F2SealError
from f2seal.progress import Progress, unreported
from f2seal_formats import frozen

Result = TypeVar("Result")

WORKER_DIED = "the process that was reading it died. Try this file alone."


@frozen
class Task(Generic[Result]):
    stage: str
    do: Callable[[Entry, Progress], Result]
    failed: Callable[[Entry, str], Result]
    """The result for a file that `do` could not finish, given the reason."""
    repeatable: bool = True
    """Whether it does no harm to do a file twice, when a worker died before it reported."""

    def attempt(self, entry: Entry, progress: Progress = unreported) -> Result:
        try:
            return self.do(entry, progress)
        except ImportError:
            raise  # every other file would need that library too
        except Exception as error:
            return self.failed(entry, f"unexpected {type(error).__name__}: {error}.")

    def attempt_all(self, batch: list[Entry]) -> list[Result]:
        return [self.attempt(entry) for entry in batch]


def run(
    task: Task[Result], listing: Listing, jobs: int | None, progress: Progress
) -> Generator[Result, None, None]:
    """`jobs` is the number of processes, by default one for each core that may be used."""
    if jobs is not None and jobs < 1:
        raise F2SealError("jobs must be at least 1.")
    if len(listing) == 1:
        yield task.do(next(iter(listing)), progress)
        return
    workers = min(jobs or usable_cores(), len(listing))
    if workers <= 1:
        yield from reported(task.stage, listing, map(task.attempt, listing), progress)
        return
    from f2seal.archive.pool import on_processes

    with closing(on_processes(task, listing.batches(workers), workers)) as results:
        yield from reported(task.stage, listing, results, progress)


def reported(
    stage: str, listing: Listing, results: Iterable[Result], progress: Progress
) -> Iterator[Result]:
    stage, done = f"{stage} {len(listing):,} files", 0
    progress(stage, done, listing.cost)
    for entry, result in zip(listing, results, strict=True):
        yield result
        done += cost(entry)
        progress(stage, done, listing.cost)
