"""What the recorder knows of a take that has no seal yet, so that `seal` can finish the job.

A journal lies in the signer's home, not beside the recording: it vouches that a nonce was fresh,
so it must not be something that another person can hand over with a file. It is one JSON object
to a line, and finds its recording by the first second of audio, which outlasts a rename.
The digests of the later seconds keep it from vouching for a copy that was edited since.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.wire.statement import MAX_BLOCKS, MAX_EVENTS, Event, EventKind, require_notes
from f2seal_formats import Audio, atomic_write

if TYPE_CHECKING:
    from f2seal.sealing.probe_events import ProbeEvents

FOLDER = "takes"
_SAME_EVENT_S = 0.5
_UNSYNCED_BLOCKS = 2  # after a power cut, the last of a file may not be what was written


@dataclass(frozen=True)
class Take:
    path: str
    registration_id: bytes
    nonce: bytes
    probe: Probe
    notes: tuple[str, ...]
    opening: str | None = None
    """The digest of the first block, unless that is silence, which any take may start with."""
    finished: bool = False
    events: tuple[Event, ...] = ()
    blocks: dict[int, str] = field(default_factory=dict)
    """Digests by index. A full disk or a power cut leaves some out."""

    def fits(self, audio: Audio) -> bool:
        """Whether the seconds that were noted are unchanged, as far as the file reaches."""
        changed_from = None
        for index, block in enumerate(audio.blocks()):
            digest = _digest(block.data)
            if changed_from is None and self.blocks.get(index, digest) != digest:
                changed_from = index
            if changed_from is not None and index - changed_from >= _UNSYNCED_BLOCKS:
                return False
        return True

    def signed_events(self, heard: ProbeEvents, duration_s: float) -> tuple[Event, ...]:
        events = [e for e in (*self.events, *heard.until(duration_s)) if e.start_s <= duration_s]
        gap_s = _SAME_EVENT_S
        while len(events := _merged(events, gap_s)) >= MAX_EVENTS:
            gap_s *= 2
        if not self.finished:
            events.append(Event(EventKind.RECOVERED, duration_s, duration_s))
        return tuple(events)


class Journal:
    """Locked for as long as it is open, which tells a take in progress from one that broke off."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("r+b", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise F2SealError("it is still being recorded. Nothing was changed.") from None
        self._take = _parse(self._file.read())
        self._events = list(self._take.events)
        self._blocks = 0

    @classmethod
    def begin(cls, take: Take, home: Path) -> Journal:
        """The nonce is on the disk when this returns."""
        first = {
            "path": take.path,
            "registration": take.registration_id.hex(),
            "nonce": take.nonce.hex(),
            "probe": asdict(take.probe),
            "notes": take.notes,
        }
        (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
        path = home / FOLDER / f"{take.nonce[:8].hex()}.jsonl"
        with atomic_write(path, mode=0o600) as file:
            file.write(json.dumps(first).encode() + b"\n")
        return cls(path)

    @classmethod
    def of(cls, path: Path, audio: Audio, home: Path) -> Journal | None:
        """The journal of this recording, if the recorder left one."""
        takes = []
        for file in (home / FOLDER).glob("*.jsonl"):
            # It may be sealed and gone by now, and one that is damaged is of no use.
            with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, F2SealError):
                takes.append((file.stat().st_mtime, file, _parse(file.read_bytes())))
        if not takes or not audio.lossless:
            return None
        first = audio.read_frames(0, audio.format.rate_hz)
        opening = _opening(first)
        # A recorder that is killed in its first second has not noted the opening yet.
        unnamed = opening is None or (audio.format.frames or 0) < 2 * audio.format.rate_hz
        for _, file, take in sorted(takes, key=lambda found: found[0], reverse=True):
            same_place = unnamed and take.path == os.path.realpath(path)
            begins_alike = same_place if take.opening is None else take.opening == opening
            if begins_alike and take.fits(audio):
                return cls(file)
        return None

    @property
    def take(self) -> Take:
        return replace(self._take, events=tuple(self._events))

    def add_block(self, data: bytes) -> None:
        if not self._blocks:
            self._append({"opening": _opening(data)}, sync=True)
        self._append({"block": [self._blocks, _digest(data)]})
        self._blocks += 1

    def add_event(self, event: Event) -> None:
        self._events.append(event)
        self._append({"event": [event.kind, event.start_s, event.end_s]})

    def finish(self) -> None:
        self._take = replace(self._take, finished=True)
        self._append({"finished": True})

    def _append(self, line: dict[str, object], *, sync: bool = False) -> None:
        with suppress(OSError):  # no room for a note must not end the take
            self._file.write(json.dumps(line).encode() + b"\n")
            if sync:
                os.fsync(self._file.fileno())

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _digest(block: bytes) -> str:
    return hashlib.sha256(block).hexdigest()


def _opening(first_block: bytes) -> str | None:
    return _digest(first_block) if any(first_block) else None


def _parse(data: bytes) -> Take:
    fields: dict[str, Any] = {}
    events, blocks = [], []
    for text in data.splitlines():
        # A line that a crash or a full disk cut short, or that decayed, costs only itself.
        with suppress(ValueError, RecursionError):
            line = json.loads(text)
            fields |= line
            if "event" in line:
                events.append(_event(*line["event"]))
            if "block" in line:
                blocks.append(line["block"])
    return Take(
        fields["path"],
        bytes.fromhex(fields["registration"]),
        bytes.fromhex(fields["nonce"]),
        Probe(**fields["probe"]),
        require_notes(list(fields["notes"])),
        fields.get("opening"),
        fields.get("finished", False),
        tuple(events),
        dict(blocks),
    )


def _event(kind: str, start_s: float, end_s: float) -> Event:
    if not 0 <= start_s <= end_s <= MAX_BLOCKS:
        raise ValueError("not a stretch of a recording")
    return Event(EventKind(kind), start_s, end_s)


def _merged(events: Iterable[Event], gap_s: float) -> list[Event]:
    """In order, with those of one kind that lie within `gap_s` of each other made one."""
    merged: list[Event] = []
    for event in sorted(events, key=lambda event: (event.kind, event.start_s)):
        if merged and merged[-1].kind == event.kind and event.start_s - merged[-1].end_s <= gap_s:
            merged[-1] = replace(merged[-1], end_s=max(merged[-1].end_s, event.end_s))
        else:
            merged.append(event)
    return sorted(merged, key=lambda event: event.start_s)
