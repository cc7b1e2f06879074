"""Sealing a recording: in place, into a new file, or in a sidecar."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from f2seal.checking.check import check_recording
from f2seal.checking.comparison import Comparison
from f2seal.checking.findings import TimeFinding
from f2seal.credentials.presence import holds_credentials
from f2seal.errors import AlreadySealed, F2SealError
from f2seal.hashing import stray_digest
from f2seal.keys.identity import Identity
from f2seal.keys.registration import Registration
from f2seal.keys.store import own_registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, reported_blocks, unreported
from f2seal.recording import Place, Recording, StrPath, errors_naming, open_recording, sidecar_of
from f2seal.sealing.attest import fill_draft
from f2seal.sealing.draft import Draft, spool
from f2seal.sealing.journal import Journal
from f2seal.sealing.placing import embed, refuse_to_break_credentials, require_new, write_sidecar
from f2seal.sealing.signing import authority_of, sign_draft, signing_registration
from f2seal.speaker.findings import SpeakerFinding
from f2seal.verdict import Verdict
from f2seal.wire import times
from f2seal.wire.cbor import Malformed
from f2seal.wire.statement import OPAQUE_KIND, Event, EventKind, Statement, require_notes
from f2seal.wire.stream import MAX_SEALS, read_seals
from f2seal_formats import (
    Audio,
    NotAudioError,
    NoteKind,
    UnsupportedError,
    lock,
    open_opaque,
)

if TYPE_CHECKING:
    from f2seal.credentials.signer import ContentSigner
    from f2seal.timestamps.authority import Authority


@dataclass(frozen=True)
class Sealed:
    """What was signed, and where the seal is."""

    path: Path
    """The file that holds the seal: the recording, its sealed copy or its sidecar."""
    seal_id: bytes
    registration: Registration
    duration_s: float | None
    """None for a file that was sealed as plain bytes."""
    speaker: SpeakerFinding
    remarks: tuple[str, ...]
    time: TimeFinding
    c2pa: bool
    """Whether a C2PA manifest was added."""
    events: tuple[Event, ...] = ()


def seal(
    path: StrPath,
    identity: Identity,
    *,
    out: StrPath | None = None,
    sidecar: bool = False,
    again: bool = False,
    notes: Iterable[str] = (),
    wearer: str | None = None,
    nonce: bytes | None = None,
    events: Iterable[Event] = (),
    tsa: str | Authority | None = None,
    c2pa: ContentSigner | None = None,
    progress: Progress = unreported,
) -> Sealed:
    """Seal `path` in place, unless `out` or `sidecar` is given, under the current registration.

    `nonce` and `events` are a recorder's. A take that `record` left unsealed gets its own, and
    its wearer and notes too. A file that has a seal raises `AlreadySealed`, unless `again`, which
    keeps the earlier seal. Whatever is raised, nothing was changed.
    If the timestamp authority `tsa` fails, the file is sealed all the same, and a remark says so.
    """
    if out is not None and sidecar:
        raise F2SealError("choose a new file or a sidecar, not both.")
    if c2pa and sidecar:
        raise F2SealError("a C2PA manifest goes into the file, so it cannot go with a sidecar.")
    authority = authority_of(tsa)
    trust = Trust(home=identity.home)
    signed_notes = require_notes(list(notes))
    registration = signing_registration(identity, wearer)
    with errors_naming(path), ExitStack() as resources:
        resources.enter_context(lock(path))
        recording = resources.enter_context(open_recording(path))
        audio = _audio_to_seal(recording, sidecar, resources)
        if recording.streams and not again:
            raise AlreadySealed("it is already sealed, and was left alone. --again adds a seal.")
        if out is not None:
            require_new(out)
        kept = _streams_to_keep(recording, out, sidecar)
        earlier = _newest_id(kept)
        remarks = [note.message for note in audio.notes] + _earlier_remarks(recording, trust)
        if not sidecar and not c2pa and out is None:
            refuse_to_break_credentials(path, "Use --sidecar, or --c2pa to carry them forward.")
        elif not sidecar and not c2pa and holds_credentials(path):
            remarks.append("its Content Credentials do not hold for the copy; --c2pa renews them")

        def new_draft() -> Draft:
            return Draft(audio.format, resources.enter_context(spool()))

        journal = None if recording.streams else Journal.of(Path(path), audio, identity.home)
        if journal:
            from f2seal.sealing.recovery import recover

            take = resources.enter_context(journal).take
            if wearer is None:
                registration = own_registration(take.registration_id, identity.home) or registration
            found = recover(audio, take, registration.model, new_draft, progress)
            draft, speaker, nonce = found.draft, found.speaker, take.nonce
            events, signed_notes = (*events, *found.events), (*take.notes, *signed_notes)
            remarks += found.remarks
        else:
            draft, nonce = new_draft(), nonce or _own_earlier_nonce(recording, audio, identity)
            blocks = reported_blocks(audio, "Sealing", progress)
            speaker = fill_draft(draft, blocks, registration.model, nonce)
            events = (*events, *_recovery(audio, draft.duration_s))
        if not draft.leaf_digests:
            raise F2SealError("the file has a header but no audio. Nothing was changed.")
        statement = Statement(
            registration_id=registration.id,
            time=times.now(),
            format=draft.format,
            leaf_digests=draft.leaf_digests,
            speaker=speaker.status,
            notes=signed_notes,
            nonce=nonce,
            events=events,
            earlier=earlier,
            stray=stray_digest(audio),
        )
        stream = resources.enter_context(spool())
        signed = sign_draft(draft, statement, identity, authority, trust, stream)
        for older in kept:
            older.seek(0)
            shutil.copyfileobj(older, stream)

        if sidecar:
            target = sidecar_of(path)
            write_sidecar(path, stream, overwrite=bool(kept))
        else:
            target = Path(path if out is None else out)
            verify = partial(require_match, progress=progress)
            embed(path, stream, out=out, verify=verify, c2pa=c2pa, spans=speaker.spans)
        if journal and out is None:
            journal.discard()
    duration_s = None if audio.format.sample_kind == OPAQUE_KIND else draft.duration_s
    return Sealed(
        target,
        signed.seal_id,
        registration,
        duration_s,
        speaker,
        (*remarks, *signed.remarks),
        signed.time,
        bool(c2pa),
        statement.events,
    )


def require_match(written: Audio, *, progress: Progress = unreported) -> None:
    """Hold a file that was just written against its own newest seal, as a checker will."""
    stream = written.open_seal()
    newest = next(read_seals(stream)).verify_signature() if stream else None
    if not newest or not Comparison(written, newest, progress).matches():
        raise F2SealError("the written file does not match its seal. Nothing was changed.")


def _own_earlier_nonce(recording: Recording, audio: Audio, identity: Identity) -> bytes | None:
    """Only one's own seal, over this very audio, vouches that its probe's code was fresh."""
    for stream in recording.streams.values():
        with suppress(F2SealError):
            for found in read_seals(stream):
                earlier = found.verify_signature()
                own = earlier.public_key == identity.public_key and earlier.statement.nonce
                if own and Comparison(audio, earlier).matches():
                    return earlier.statement.nonce
    return None


def _audio_to_seal(recording: Recording, sidecar: bool, resources: ExitStack) -> Audio:
    if isinstance(recording.parsed, (NotAudioError, UnsupportedError)):
        if sidecar:
            return resources.enter_context(open_opaque(recording.path))
        if isinstance(recording.parsed, UnsupportedError):
            raise F2SealError(f"{recording.parsed}. --sidecar can seal its bytes.")
    return recording.audio


def _streams_to_keep(recording: Recording, out: StrPath | None, sidecar: bool) -> list[BinaryIO]:
    """The earlier seals that the new stream replaces, or that a new file would leave behind."""
    place = Place.SIDECAR if sidecar else Place.EMBEDDED
    return [stream for at, stream in recording.streams.items() if at is place or out is not None]


def _newest_id(streams: list[BinaryIO]) -> bytes | None:
    try:
        ids = [found.envelope.digest for stream in streams for found in read_seals(stream)]
    except Malformed as error:
        raise F2SealError(
            f"its earlier seal is damaged ({error}), so no seal can follow it. Nothing was changed."
        ) from error
    if len(ids) >= MAX_SEALS:
        raise F2SealError(f"it has {MAX_SEALS} seals, which is the limit. Nothing was changed.")
    return ids[0] if ids else None


def _earlier_remarks(recording: Recording, trust: Trust) -> list[str]:
    if not recording.streams:
        return []
    earlier = check_recording(recording, trust, speaker=False)
    if earlier.verdict is Verdict.FAILED:
        return ["the earlier seal is kept and does not hold, so the file will check as failed"]
    return ["the earlier seal is kept"]


def _recovery(audio: Audio, duration_s: float) -> list[Event]:
    cut_short = any(n.kind in (NoteKind.UNFINISHED, NoteKind.TRUNCATED) for n in audio.notes)
    return [Event(EventKind.RECOVERED, duration_s, duration_s)] if cut_short else []
