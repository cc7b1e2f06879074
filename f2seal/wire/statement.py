"""The statement: everything that a seal's signature covers."""

from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar

from f2seal.speaker.findings import SpeakerStatus
from f2seal.verdict import Verdict
from f2seal.wire import cbor, times
from f2seal.wire.cbor import Malformed, expect, expect_bytes, expect_count, expect_map
from f2seal_formats import (
    MAX_CHANNELS,
    MAX_RATE_HZ,
    MAX_SECONDS,
    SAMPLE_BYTES,
    AudioFormat,
    frozen,
    unshown,
)

VERSION = 1
DIGEST_BYTES = 32
MAX_BLOCKS = MAX_SECONDS + 1
MAX_NOTES = 64
MAX_NOTE_CHARACTERS = 4096
MAX_EVENTS = 10_000
MAX_NONCE_BYTES = 64
OPAQUE_KIND = "bytes"

_KEYS = {"version", "registration", "time", "format", "leaves", "speaker"}
_OPTIONAL_KEYS = {"notes", "nonce", "events", "earlier", "parent", "stray"}
_FORMAT_KEYS = {"rate", "channels", "mask", "kind", "frames", "decoding"}
_PARENT_KEYS = {"seal", "verdict", "blocks", "first", "end", "withheld"}
_Word = TypeVar("_Word", bound=StrEnum)


class EventKind(StrEnum):
    """The kinds that f2seal writes. A reader shows any other kind as it is."""

    DROPOUT = "dropout"
    PROBE_LOST = "probe_lost"
    RECOVERED = "recovered"


@frozen
class Event:
    """Something that befell the recording, by the signer's account. Kept to the millisecond."""

    kind: str
    start_s: float
    end_s: float


@frozen
class Parent:
    """The recording that a derived copy was made from, and the blocks of it that the copy holds."""

    seal_id: bytes
    verdict: Verdict
    blocks: int
    kept: range
    withheld: tuple[range, ...] = ()


@frozen
class Statement:
    registration_id: bytes
    time: datetime
    format: AudioFormat
    leaf_digests: bytes = unshown()
    speaker: SpeakerStatus
    """Of the whole recording, so that an excerpt cannot outrank it."""
    notes: tuple[str, ...] = ()
    nonce: bytes | None = None
    events: tuple[Event, ...] = ()
    earlier: bytes | None = None
    """The id of the seal that follows this one in the same stream."""
    parent: Parent | None = None
    stray: bytes | None = None
    """The digest of the stray bytes that the file had, so that others are known to be new."""

    @property
    def blocks(self) -> int:
        return len(self.leaf_digests) // DIGEST_BYTES

    @property
    def frames(self) -> int:
        return self.format.frames or 0

    @property
    def lossless(self) -> bool:
        return self.format.sample_kind in SAMPLE_BYTES

    def frames_in(self, blocks: range) -> int:
        rate_hz = self.format.rate_hz
        end = self.frames if blocks.stop == self.blocks else blocks.stop * rate_hz
        return end - blocks.start * rate_hz

    def seconds_in(self, blocks: range) -> float:
        return self.frames_in(blocks) / self.format.rate_hz

    def leaf_digest(self, index: int) -> bytes:
        return self.leaf_digests[index * DIGEST_BYTES : (index + 1) * DIGEST_BYTES]

    def to_bytes(self) -> bytes:
        fields: dict[str, object] = {
            "version": VERSION,
            "registration": self.registration_id,
            "time": times.time_to_cbor(self.time),
            "format": {
                "rate": self.format.rate_hz,
                "channels": self.format.channels,
                "mask": self.format.channel_mask,
                "kind": self.format.sample_kind,
                "frames": self.format.frames,
                "decoding": self.format.decoding,
            },
            "leaves": self.leaf_digests,
            "speaker": self.speaker.value,
        }
        optional = {
            "notes": list(self.notes),
            "nonce": self.nonce,
            "events": [
                [str(event.kind), round(event.start_s * 1000), round(event.end_s * 1000)]
                for event in self.events
            ],
            "earlier": self.earlier,
            "parent": self.parent and _parent_to_cbor(self.parent),
            "stray": self.stray,
        }
        return cbor.encode(fields | {key: value for key, value in optional.items() if value})

    @classmethod
    def from_bytes(cls, payload: bytes) -> "Statement":
        fields = cbor.decode(payload)
        cbor.expect_version(fields, "the seal", version=VERSION)
        expect_map(fields, "the statement", keys=_KEYS | _OPTIONAL_KEYS)
        statement = cls(
            registration_id=_digest(fields.get("registration"), "the registration's id"),
            time=times.time_from_cbor(fields.get("time")),
            format=_format(fields.get("format")),
            leaf_digests=expect(fields.get("leaves"), bytes, "the list of leaves"),
            speaker=_word(fields.get("speaker"), SpeakerStatus, "the speaker status"),
            notes=require_notes(expect(fields.get("notes", []), list, "the notes")),
            nonce=_nonce(fields["nonce"]) if "nonce" in fields else None,
            events=_events(fields.get("events", [])),
            earlier=_digest(fields["earlier"], "the earlier seal") if "earlier" in fields else None,
            parent=_parent(fields["parent"]) if "parent" in fields else None,
            stray=_digest(fields["stray"], "the stray bytes' hash") if "stray" in fields else None,
        )
        blocks = expect_count(statement.blocks, "the number of leaves", least=1, most=MAX_BLOCKS)
        seconds = -(-statement.frames // statement.format.rate_hz)
        if len(statement.leaf_digests) % DIGEST_BYTES or blocks != seconds:
            raise Malformed("its leaves do not match its length")
        return statement


def require_notes(notes: list[Any]) -> tuple[str, ...]:
    expect_count(len(notes), "the number of notes", most=MAX_NOTES)
    for note in notes:
        text = expect(note, str, "a note")
        expect_count(len(text), "the length of a note", most=MAX_NOTE_CHARACTERS)
        if text != text.encode(errors="replace").decode():
            raise Malformed("a note is not valid Unicode text")
    return tuple(notes)


def _digest(value: object, what: str) -> bytes:
    return expect_bytes(value, what, size=DIGEST_BYTES)


def _word(value: object, words: type[_Word], what: str) -> _Word:
    try:
        return words(expect(value, str, what))
    except ValueError:
        raise Malformed(f"{what} is not one that the format knows") from None


def _nonce(value: object) -> bytes:
    nonce = expect(value, bytes, "the nonce")
    expect_count(len(nonce), "the length of the nonce", least=1, most=MAX_NONCE_BYTES)
    return nonce


def _format(value: object) -> AudioFormat:
    fields = expect_map(value, "the format", keys=_FORMAT_KEYS)
    kind = expect(fields.get("kind"), str, "the sample kind")
    expect_count(len(kind), "the length of the sample kind", least=1, most=64)
    return AudioFormat(
        rate_hz=expect_count(fields.get("rate"), "the rate", least=1, most=MAX_RATE_HZ),
        channels=expect_count(fields.get("channels"), "the channels", least=1, most=MAX_CHANNELS),
        channel_mask=expect_count(fields.get("mask"), "the channel mask", most=2**64 - 1),
        sample_kind=kind,
        frames=expect_count(fields.get("frames"), "the length", least=1, most=2**63),
        decoding=expect(fields.get("decoding"), bytes, "the decoding settings"),
    )


def _row(value: object, what: str, size: int) -> list[Any]:
    row = expect(value, list, what)
    expect_count(len(row), f"the number of parts of {what}", least=size, most=size)
    return row


def _events(value: object) -> tuple[Event, ...]:
    rows = expect(value, list, "the events")
    expect_count(len(rows), "the number of events", most=MAX_EVENTS)
    events = []
    for kind, start, end in (_row(row, "an event", 3) for row in rows):
        expect_count(len(expect(kind, str, "an event's kind")), "its length", least=1, most=64)
        expect_count(start, "an event's start", most=MAX_BLOCKS * 1000)
        expect_count(end, "an event's end", least=start, most=MAX_BLOCKS * 1000)
        events.append(Event(kind, start / 1000, end / 1000))
    return tuple(events)


def _blocks_within(first: object, end: object, outer: range) -> range:
    start = expect_count(first, "a first block", least=outer.start, most=outer.stop - 1)
    return range(start, expect_count(end, "a last block", least=start + 1, most=outer.stop))


def stretches_within(value: object, outer: range, what: str) -> tuple[range, ...]:
    """Runs of blocks, ascending and not overlapping."""
    stretches = []
    for row in expect(value, list, what):
        first, end = _row(row, "a stretch", 2)
        stretches.append(_blocks_within(first, end, outer))
        outer = range(end, outer.stop)
    return tuple(stretches)


def _parent(value: object) -> Parent:
    fields = expect_map(value, "the parent", keys=_PARENT_KEYS)
    blocks = expect_count(fields.get("blocks"), "the parent's length", least=1, most=MAX_BLOCKS)
    kept = _blocks_within(fields.get("first"), fields.get("end"), range(blocks))
    withheld = stretches_within(fields.get("withheld"), kept, "the withheld blocks")
    seal_id = _digest(fields.get("seal"), "the parent's seal")
    verdict = _word(fields.get("verdict"), Verdict, "the parent's verdict")
    return Parent(seal_id, verdict, blocks, kept, withheld)


def _parent_to_cbor(parent: Parent) -> dict[str, object]:
    return {
        "seal": parent.seal_id,
        "verdict": parent.verdict.value,
        "blocks": parent.blocks,
        "first": parent.kept.start,
        "end": parent.kept.stop,
        "withheld": [[blocks.start, blocks.stop] for blocks in parent.withheld],
    }
