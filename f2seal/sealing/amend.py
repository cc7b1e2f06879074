"""Adding timestamps and countersignatures to a sealed file. Its seals' ids stay the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from f2seal.checking.check import check, check_recording
from f2seal.checking.findings import Finding
from f2seal.checking.survey import present_blocks
from f2seal.errors import F2SealError, TimestampError
from f2seal.keys.identity import Identity
from f2seal.keys.store import current_registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recording import Place, StrPath, errors_naming, is_seal_file, open_recording
from f2seal.sealing.draft import spool
from f2seal.sealing.placing import embed, pending_sidecar, refuse_to_break_credentials
from f2seal.sealing.seal import require_match
from f2seal.timestamps.authority import Authority
from f2seal.verdict import Verdict
from f2seal.wire import attachments, times
from f2seal.wire.cose import Envelope
from f2seal.wire.countersignature import CONTENT_TYPE, Countersignature
from f2seal.wire.statement import require_notes
from f2seal.wire.stream import Seal, read_seals, write_seal
from f2seal_formats import lock

if TYPE_CHECKING:
    from f2seal.credentials.signer import ContentSigner


@dataclass(frozen=True)
class Countersigned:
    finding: Finding
    """Of the file afterwards, with the speaker left out."""
    unstamped: str | None
    """Why the timestamp that was asked for is missing."""


def stamp(
    path: StrPath,
    tsa: str | Authority,
    *,
    c2pa: ContentSigner | None = None,
    home: StrPath | None = None,
    progress: Progress = unreported,
) -> Finding:
    """Add a timestamp to every seal and countersignature of a file. It needs no key.

    Gives the file's finding, with the speaker left out. On `TimestampError`, nothing was changed.
    """
    authority = Authority.of(tsa)

    def stamped(seal: Seal) -> Envelope:
        envelope = authority.stamp(seal.stored.envelope)
        countersignatures = [
            authority.stamp(Envelope.from_bytes(data, content_type=CONTENT_TYPE)).to_bytes()
            for data in attachments.countersignatures_of(envelope)
        ]
        return attachments.with_countersignatures(envelope, countersignatures)

    return _amend(path, lambda seals: map(stamped, seals), Trust(home=home), c2pa, progress)


def countersign(
    path: StrPath,
    identity: Identity,
    *,
    notes: Iterable[str] = (),
    tsa: str | Authority | None = None,
    c2pa: ContentSigner | None = None,
    progress: Progress = unreported,
) -> Countersigned:
    """Sign that you held this recording under its newest seal. One that fails is refused."""
    signed_notes = require_notes(list(notes))
    registration = current_registration(home=identity.home)
    if registration.public_key != identity.public_key:
        raise F2SealError(f"the current registration in {identity.home} is for another key.")
    authority, unstamped = Authority.of(tsa) if tsa else None, None

    def countersigned(seals: list[Seal]) -> list[Envelope]:
        nonlocal unstamped
        newest, *older = (seal.stored.envelope for seal in seals)
        before = attachments.countersignatures_of(newest)
        if len(before) >= attachments.MAX_COUNTERSIGNATURES:
            raise F2SealError(f"it has {len(before)} countersignatures, which is the limit.")
        last = Envelope.from_bytes(before[-1], content_type=CONTENT_TYPE) if before else None
        said = Countersignature(
            registration_id=registration.id,
            time=times.now(),
            seal_id=newest.digest,
            held=present_blocks(seals[0]),
            notes=signed_notes,
            earlier=last.digest if last else None,
        )
        envelope = Envelope.sign(said.to_bytes(), content_type=CONTENT_TYPE, key=identity.key)
        try:
            envelope = authority.stamp(envelope) if authority else envelope
        except TimestampError as error:
            unstamped = str(error)
        return [attachments.with_countersignatures(newest, [*before, envelope.to_bytes()]), *older]

    finding = _amend(path, countersigned, Trust(home=identity.home), c2pa, progress)
    return Countersigned(finding, unstamped)


def _amend(
    path: StrPath,
    amended: Callable[[list[Seal]], Iterable[Envelope]],
    trust: Trust,
    c2pa: ContentSigner | None,
    progress: Progress,
) -> Finding:
    with errors_naming(path), ExitStack() as resources:
        if is_seal_file(path):
            raise F2SealError("it is a sidecar. Name the recording that it lies beside.")
        held = resources.enter_context(lock(path))
        recording = resources.enter_context(open_recording(path))
        _require_sound(check_recording(recording, trust, speaker=False, progress=progress))
        if Place.EMBEDDED not in recording.streams and c2pa:
            raise F2SealError("its seal is in a sidecar, so there is no C2PA manifest to renew.")
        if Place.EMBEDDED in recording.streams and not c2pa:
            refuse_to_break_credentials(path, "--c2pa renews them.")

        # All are made before any is written, so that a failing authority changes nothing.
        streams = {place: resources.enter_context(spool()) for place in recording.streams}
        for place, stream in streams.items():
            seals = [found.verify_signature() for found in read_seals(recording.streams[place])]
            for seal, envelope in zip(seals, amended(seals), strict=True):
                write_seal(stream, envelope, seal.held, seal.stored.stored_leaves())
            # Never write what a checker would refuse, such as an envelope past its limit.
            list(read_seals(stream))
        if Place.SIDECAR in streams:
            resources.enter_context(pending_sidecar(path, streams[Place.SIDECAR], overwrite=True))
        if Place.EMBEDDED in streams:
            verify = partial(require_match, progress=progress)
            embed(path, streams[Place.EMBEDDED], verify=verify, c2pa=c2pa)
        else:
            held.require_unchanged()
    return check(path, registrations=trust, speaker=False, progress=progress)


def _require_sound(finding: Finding) -> None:
    if finding.verdict is Verdict.FAILED:
        cause = next(p.message for p in finding.problems if p.code.allows is Verdict.FAILED)
        raise F2SealError(f"it fails its check. {cause} Nothing was changed.")
    if finding.seal is None:
        raise F2SealError("it has no seal. Seal it first.")
