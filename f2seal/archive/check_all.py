"""Checking files and folders."""

import os
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from f2seal.archive.listing import Listing
from f2seal.archive.run import Task, run
from f2seal.archive.skipping import Skipped, SkipReason, should_be_audio
from f2seal.archive.walk import Entry, Kind, walk
from f2seal.checking.check import check
from f2seal.checking.findings import Finding
from f2seal.checking.problems import Code, Problem
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recording import StrPath


def check_all(
    paths: Iterable[StrPath],
    *,
    registrations: Iterable[Registration | StrPath] | Trust = (),
    home: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress = unreported,
    **options: Any,
) -> Generator[Finding | Skipped, None, None]:
    """Check files, and all that is under folders, in a stable order. `options` go to `check`.

    One bad file never stops the run. `jobs` processes are forked, by default one for each core.
    """
    trust = registrations if isinstance(registrations, Trust) else Trust(registrations, home=home)
    task = Task("Checking", partial(check_entry, registrations=trust, **options), unreadable)
    return run(task, Listing(walk(paths), progress), jobs, progress)


def check_entry(entry: Entry, progress: Progress, **options: Any) -> Finding | Skipped:
    if entry.kind is Kind.FOLDER_LINK:
        return Skipped(Path(entry.path), SkipReason.LINK)
    if entry.kind is Kind.UNREADABLE:
        return unreadable(entry, entry.reason)
    if entry.kind is Kind.ORPHAN:
        return unreadable(entry, "the recording is missing: only its sidecar is here.")
    finding = check(entry.path, progress=progress, **options)
    if entry.kind is Kind.NAMED or finding.seal:
        return finding
    dangling = entry.kind is Kind.FILE_LINK and not os.path.exists(entry.path)  # noqa: PTH110
    no_audio = any(problem.code is Code.FILE_NOT_AUDIO for problem in finding.problems)
    if (dangling or no_audio) and not should_be_audio(finding.path):
        return Skipped(finding.path, SkipReason.LINK if dangling else SkipReason.NOT_AUDIO)
    return finding


def unreadable(entry: Entry, reason: str) -> Finding:
    return Finding(Path(entry.path), problems=(Problem(Code.FILE_UNREADABLE, reason),))
