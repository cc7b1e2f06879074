"""Auditing a folder: check what is due, log it, and tell what differs from the last audit."""

import os
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path

from f2seal.archive.census import Census
from f2seal.archive.listing import Listing
from f2seal.archive.log import Log, LoggedCheck, Run
from f2seal.archive.observation import Observation, observe, stamp_of, unobserved
from f2seal.archive.packed import PackedRows
from f2seal.archive.report import AuditReport, Tally
from f2seal.archive.run import Task, run
from f2seal.archive.schema import open_database
from f2seal.archive.skipping import Skipped, SkipReason
from f2seal.archive.walk import Entry, walk
from f2seal.errors import F2SealError
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recording import StrPath
from f2seal.wire import times


@contextmanager
def audit(
    folder: StrPath,
    *,
    log: StrPath,
    registrations: Iterable[Registration | StrPath] = (),
    speaker: bool = True,
    md5: bool = False,
    older_than: timedelta | None = None,
    stop_after: timedelta | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    home: StrPath | None = None,
    progress: Progress = unreported,
) -> Iterator[AuditReport]:
    """Audit `folder` against the SQLite file `log`, resuming a run that was cut short.

    What differs counts as told once the block ends without an error. Until then, later audits
    tell it again. `cluster` is the address of a Dask scheduler.
    """
    deadline = None if stop_after is None else time.monotonic() + stop_after.total_seconds()
    given = [r if isinstance(r, Registration) else Registration.load(r) for r in registrations]
    root = Path(folder).resolve(strict=True)
    os.scandir(folder).close()  # a folder that cannot be read must not log a million losses
    with open_database(log, create=True) as database:
        book = Log(database)
        earlier = book.runs()
        resumed = bool(earlier) and not earlier[-1].finished
        current = earlier[-1] if resumed else book.start_run(str(root), version("f2seal"))
        census = Census(book, current, os.path.join(root, ""))  # noqa: PTH118
        cutoff = None if older_than is None else times.time_to_json(times.now() - older_than)
        still_counts = partial(_still_counts, current, cutoff, speaker, md5)
        usual = book.last_folder_with_recordings()
        census.take(_entries(root, Path(log).resolve(), progress), still_counts)
        # An archive may be mounted elsewhere, but a mistyped folder must not log it all as lost.
        if usual not in (None, str(root)) and census.shares_no_path_with_log():
            raise F2SealError(
                f"{log} is the log of {usual}, and none of its recordings is in {root}. "
                "Give each archive its own log. Nothing was changed."
            )

        listing = Listing(census.due(), progress)
        if cluster is None:
            do = partial(observe, trust=Trust(given, home=home), speaker=speaker, md5=md5)
            results = run(Task("Auditing", do, unobserved), listing, jobs, progress)
        else:
            from f2seal.archive.cluster import on_cluster
            from f2seal.archive.order import Order

            order = Order.of(root, given, home, speaker=speaker, md5=md5)
            results = on_cluster(cluster, order, listing, progress)
        tally = _log_results(census, listing, results, deadline)
        census.settle_absences()
        book.finish_run(current)
        yield AuditReport(book, book.first_unreported(), resumed, tally)
        book.mark_reported()


@contextmanager
def audit_history(log: StrPath) -> Iterator[AuditReport]:
    """Every check in a log. It reads no recording."""
    with open_database(log, create=False) as database:
        yield AuditReport(Log(database), first_run=1)


def _entries(root: Path, log: Path, progress: Progress) -> Iterator[Entry]:
    # Closing any descriptor of the log would release SQLite's lock on it.
    own = {f"{log}{suffix}" for suffix in ("", "-journal")}
    for count, entry in enumerate(walk([root]), 1):
        progress("Finding files", count, None)
        if entry.path not in own:
            yield entry


def _still_counts(
    run: Run, cutoff: str | None, speaker: bool, md5: bool, last: LoggedCheck
) -> bool:
    found = last.found
    if (speaker and not found.speaker_asked) or (md5 and found.md5 is None):
        return False
    return last.run == run.id or (cutoff is not None and found.at > cutoff and not found.broken)


def _log_results(
    census: Census,
    listing: Listing,
    results: Generator[Observation | Skipped, None, None],
    deadline: float | None,
) -> Tally:
    log, entries, links, not_audio = census.log, iter(listing), PackedRows(), 0
    with closing(results):
        for result, entry in zip(results, entries, strict=False):
            path = census.relative(entry)
            if isinstance(result, Observation):
                log.record(census.run, path, result)
                if deadline is not None and time.monotonic() > deadline:
                    break
            elif result.reason is SkipReason.LINK:
                links.append((path,))
            else:
                log.forget(path)  # it could not be read before, and proves to be no recording
                not_audio += 1
    postponed = unknown = 0
    for entry in entries:
        postponed += 1
        known = log.known(census.relative(entry))
        unknown += known is None or known.latest.found.stamp != stamp_of(entry.path)
    return Tally(not_audio, links, postponed, unknown)
