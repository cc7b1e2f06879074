"""Sealing files and folders."""

import os
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from f2seal.archive.listing import Listing
from f2seal.archive.run import Task, run
from f2seal.archive.skipping import Skipped, SkipReason, should_be_audio
from f2seal.archive.walk import Entry, Kind, walk
from f2seal.errors import AlreadySealed, F2SealError
from f2seal.keys.identity import Identity
from f2seal.keys.store import current_registration
from f2seal.progress import Progress, unreported
from f2seal.recording import SIDECAR_SUFFIX, StrPath, errors_naming, sidecar_of
from f2seal.sealing.seal import Sealed, seal
from f2seal.wire.statement import require_notes
from f2seal_formats import FormatError, NotAudioError, open_audio


@dataclass(frozen=True)
class Sealing:
    """What became of one recording. An `AlreadySealed` error means that it was left alone."""

    path: Path
    outcome: Sealed | F2SealError


def seal_all(
    paths: Iterable[StrPath],
    identity: Identity,
    *,
    in_place: bool = False,
    jobs: int | None = None,
    progress: Progress = unreported,
    **options: Any,
) -> Generator[Sealing | Skipped, None, None]:
    """Seal files, and the recordings under folders, in a stable order. `options` go to `seal`.

    A folder needs `sidecar=True` or `in_place=True`. One bad file never stops the run. `jobs`
    processes are forked, by default one for each core.
    """
    paths = list(paths)
    require_placement(paths, in_place=in_place, **options)
    # Refused once here, rather than once for each of a million files.
    options["notes"] = require_notes(list(options.get("notes", ())))
    current_registration(wearer=options.get("wearer"), home=identity.home)
    do = partial(_seal_entry, identity=identity, **options)
    task = Task("Sealing", do, _refused, repeatable=not options.get("again"))
    return run(task, Listing(walk(paths), progress), jobs, progress)


def require_placement(
    paths: list[StrPath],
    *,
    in_place: bool = False,
    sidecar: bool = False,
    out: StrPath | None = None,
    **_: object,
) -> None:
    if (out is not None) + sidecar + in_place > 1:
        raise F2SealError("Choose one of -o, --sidecar and --in-place.")
    folder = next(filter(os.path.isdir, paths), None)
    if out is not None and (len(paths) > 1 or folder is not None):
        raise F2SealError("-o takes one recording.")
    if folder is not None and not (sidecar or in_place):
        raise F2SealError(
            f"{folder} is a folder. Choose --sidecar, which changes no recording, or --in-place, "
            "which changes the checksum of each."
        )


def _seal_entry(entry: Entry, progress: Progress, **options: Any) -> Sealing | Skipped:
    path = Path(entry.path)
    # Through a link, sealing in place would rewrite a file outside the folder that was named.
    leads_away = entry.kind is Kind.FILE_LINK and not options.get("sidecar")
    if entry.kind is Kind.FOLDER_LINK or leads_away:
        return Skipped(path, SkipReason.LINK)
    if entry.kind is Kind.UNREADABLE:
        return _refused(entry, entry.reason)
    if entry.kind is Kind.ORPHAN:
        return _refused(entry, "the recording is missing: only its sidecar is here.")
    if entry.kind is Kind.NAMED and path.suffix == SIDECAR_SUFFIX:
        return _refused(entry, "it is a sidecar. Name the recording that it lies beside.")
    try:
        if entry.kind is not Kind.NAMED and (skipped := _skip_unless_audio(path)):
            return skipped
        return Sealing(path, seal(entry.path, progress=progress, **options))
    except AlreadySealed as error:
        copy_wanted = options.get("out") is not None
        return Sealing(path, F2SealError(str(error)) if copy_wanted else error)
    except F2SealError as error:
        return Sealing(path, error)


def _skip_unless_audio(path: Path) -> Skipped | None:
    """`seal` would give any file a sidecar, and so bless a recording that has lost its audio."""
    with errors_naming(path):
        if path.is_symlink() and not path.exists() and not should_be_audio(path):
            return Skipped(path, SkipReason.LINK)
        try:
            open_audio(path).close()
        except NotAudioError:
            if not should_be_audio(path):
                return Skipped(path, SkipReason.NOT_AUDIO)
            if not sidecar_of(path).exists():
                raise
        except FormatError:
            pass  # `seal` words the refusal, or seals the bytes of an unsupported kind
    return None


def _refused(entry: Entry, reason: str) -> Sealing:
    return Sealing(Path(entry.path), F2SealError(f"{entry.path}: {reason}"))
