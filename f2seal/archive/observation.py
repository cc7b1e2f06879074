"""One fixity check, as the audit log keeps it: plain text and numbers, which any release reads."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from f2seal.archive.check_all import check_entry, unreadable
from f2seal.archive.fadgi import audio_md5
from f2seal.archive.skipping import Skipped
from f2seal.archive.walk import Entry
from f2seal.checking.findings import AudioStatus, Finding, TimeFinding
from f2seal.keys.trust import Trust
from f2seal.progress import Progress
from f2seal.recording import SIDECAR_SUFFIX, reason
from f2seal.verdict import Verdict
from f2seal.wire import times

MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Observation:
    """The statuses and codes are those of `check --json`."""

    at: str
    verdict: str
    """A verdict, or "missing"."""
    audio: str | None = None
    signer: str | None = None
    signer_name: str | None = None
    fingerprint: str | None = None
    time: str | None = None
    speaker: str | None = None
    problems: str = ""
    """Codes, with spaces between."""
    message: str = ""
    edits: str = ""
    """Where the audio differs: a JSON list of `audio.changes`, if there are any."""
    seals: str = ""
    """The ids of the seals whose signatures hold, sorted, with spaces between."""
    size: int | None = None
    sha256: str | None = None
    """Of the whole file, taken only where no seal vouches for the audio."""
    md5: str | None = None
    """Of the audio alone. None if it was not asked for, and empty if the file has none."""
    speaker_asked: bool = False
    stamp: str = ""
    additions: str = ""
    """A mark for each timestamp and countersignature, with spaces between."""

    @property
    def broken(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.ERROR)

    @property
    def content(self) -> str | None:
        """What the recording is known by, wherever it is moved to."""
        return self.seals or self.sha256


def observe(
    entry: Entry, progress: Progress, *, trust: Trust, speaker: bool, md5: bool
) -> Observation | Skipped:
    stamp = stamp_of(entry.path)  # first, so that a write during the check makes it due again
    finding = check_entry(entry, progress, registrations=trust, speaker=speaker, replay=False)
    if isinstance(finding, Skipped):
        return finding
    found = replace(_describe(finding), size=entry.size, speaker_asked=speaker, stamp=stamp)
    try:
        unvouched = finding.audio.status in (AudioStatus.UNKNOWN, AudioStatus.ALTERED)
        if unvouched and os.path.isfile(entry.path):  # noqa: PTH113
            with finding.path.open("rb") as file:
                found = replace(found, sha256=hashlib.file_digest(file, "sha256").hexdigest())
        return replace(found, md5=audio_md5(entry.path) or "") if md5 else found
    except OSError as error:
        return found if found.broken else unobserved(entry, reason(error))


def unobserved(entry: Entry, why: str) -> Observation:
    return _describe(unreadable(entry, why))


def missing(message: str) -> Observation:
    return Observation(times.time_to_json(times.now()), MISSING, message=message)


def stamp_of(path: str) -> str:
    """Changes when a program writes to the file or its sidecar. Decay leaves it as it is."""
    parts = []
    for name in (path, path + SIDECAR_SUFFIX):
        with suppress(OSError):
            status = os.stat(name)  # noqa: PTH116
            parts.append(f"{status.st_size}@{status.st_mtime_ns}")
    return " ".join(parts)


def _describe(finding: Finding) -> Observation:
    every = (finding, *finding.other_seals)
    message = " ".join(problem.message for problem in finding.problems)
    edits = [
        {
            "kind": change.kind.value,
            "start": round(change.start_s, 3),
            "end": round(change.end_s, 3),
            "sealed_start": round(change.sealed_start_s, 3),
            "sealed_end": round(change.sealed_end_s, 3),
        }
        for change in finding.audio.changes
    ]
    return Observation(
        at=times.time_to_json(times.now()),
        verdict=finding.verdict.value,
        audio=finding.audio.status.value,
        signer=finding.signer.status.value,
        signer_name=finding.signer.name,
        fingerprint=finding.signer.fingerprint,
        time=finding.time.status.value,
        speaker=finding.speaker.status.value,
        problems=" ".join(problem.code.value for problem in finding.problems),
        message=message.encode(errors="backslashreplace").decode(),
        edits=json.dumps(edits) if edits else "",
        seals=" ".join(sorted({each.seal.id.hex() for each in every if each.seal})),
        additions=" ".join(sorted({mark for each in every for mark in _additions(each)})),
    )


def _additions(finding: Finding) -> Iterator[str]:
    """The seal's signature does not cover these, so only the log can show that one has gone."""
    seal_id = finding.seal.id.hex() if finding.seal else None
    signatures: list[tuple[object, TimeFinding]] = [(None, finding.time)]
    for number, each in enumerate(finding.countersignatures):
        said = [number, each.signer.fingerprint, each.time.claimed, each.notes]
        signatures.append((said, each.time))
        yield _mark(seal_id, said)
    for signature, time in signatures:
        yield from (_mark(seal_id, signature, stamp.at, stamp.authority) for stamp in time.stamps)


def _mark(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=times.time_to_json).encode()).hexdigest()[:32]
