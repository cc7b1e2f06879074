"""Looking into seals without believing them, and moving them in and out of recordings."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from f2seal.checking.comparison import Comparison
from f2seal.errors import F2SealError
from f2seal.keys.registration import fingerprint_of
from f2seal.recording import (
    Place,
    StrPath,
    errors_naming,
    is_seal_file,
    open_given_seal,
    open_recording,
)
from f2seal.wire import attachments
from f2seal.wire.cbor import Malformed
from f2seal.wire.cose import Envelope
from f2seal.wire.leaf import Leaf
from f2seal.wire.statement import Statement
from f2seal.wire.stream import UnverifiedSeal, read_seals
from f2seal.wire.times import time_to_json
from f2seal_formats import Audio


@dataclass(frozen=True)
class UnverifiedClaims:
    """What a seal says of itself, as JSON values for display. Nothing was checked."""

    place: Place
    claims: dict[str, object]


def inspect(path: StrPath) -> list[UnverifiedClaims]:
    """The contents of each seal of a recording, or of a sidecar."""
    with errors_naming(path), _open_streams(path) as streams, _naming_damage():
        return [
            UnverifiedClaims(place, _claims(seal))
            for place, stream in streams.items()
            for seal in read_seals(stream)
        ]


def extract_seal(path: StrPath, out: StrPath) -> None:
    """Copy a recording's seals, unchanged, into the new file `out`, which can be a sidecar."""
    from f2seal_formats import atomic_write

    with errors_naming(path), _open_streams(path) as streams, atomic_write(out) as file:
        for stream in streams.values():
            shutil.copyfileobj(stream, file)


def attach_seal(path: StrPath, seal: StrPath) -> None:
    """Embed the seals of the sidecar or recording `seal` in `path`, if they fit its audio."""
    from f2seal.sealing.placing import refuse_to_break_credentials
    from f2seal_formats import lock, write_seal

    def require_fit(written: Audio) -> None:
        for found in read_seals(stream):
            if not Comparison(written, found.verify_signature()).matches():
                raise F2SealError(
                    "its audio is not what that seal covers; `f2seal check --seal` shows where "
                    "it differs. Nothing was changed."
                )

    with errors_naming(path), lock(path), open_given_seal(seal) as stream, _naming_damage():
        with open_recording(path) as recording:
            if recording.audio.open_seal():
                raise F2SealError("it already holds a seal. Nothing was changed.")
        refuse_to_break_credentials(path, "Keep the seal as a sidecar.")
        write_seal(path, stream, verify=require_fit)


def write_signed_parts(path: StrPath, folder: StrPath) -> list[Path]:
    """Write, into the new `folder`, what other tools need to verify each seal. None is checked."""
    with errors_naming(path), _open_streams(path) as streams, _naming_damage():
        seals = [seal for stream in streams.values() for seal in read_seals(stream)]
        files = {
            Path(folder, str(number), name): data
            for number, seal in enumerate(seals, 1)
            for name, data in _signed_parts(seal.envelope).items()
        }
        Path(folder).mkdir(parents=True)
        for target, data in files.items():
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(data)
    return list(files)


def _signed_parts(envelope: Envelope) -> dict[str, bytes]:
    key = Ed25519PublicKey.from_public_bytes(envelope.public_key)
    parts = {
        "seal.cose": envelope.to_bytes(),
        "signed.bin": envelope.signed_bytes,
        "signature.bin": envelope.signature,
        "key.pem": key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
    }
    with suppress(Malformed):  # damaged timestamps do not keep the signature from being examined
        tokens = attachments.tokens_of(envelope)
        for index, token in enumerate(tokens):
            parts[f"stamp-{index + 1}.tst"] = token
            parts[f"stamp-{index + 1}.bin"] = attachments.stamped_message(envelope, tokens[:index])
    return parts


@contextmanager
def _open_streams(path: StrPath) -> Iterator[dict[Place, BinaryIO]]:
    if is_seal_file(path):
        with open_given_seal(path) as stream:
            yield {Place.SIDECAR: stream}
        return
    with open_recording(path) as recording:
        if not recording.streams:
            _ = recording.audio  # a file that cannot be read says why
            raise F2SealError("it has no seal.")
        yield recording.streams


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise F2SealError(f"the seal is damaged: {error}.") from error


def _claims(seal: UnverifiedSeal) -> dict[str, object]:
    statement = Statement.from_bytes(seal.envelope.unverified_payload)
    present = evidence_bytes = 0
    for data in filter(None, seal.stored_leaves()):
        present += 1
        evidence_bytes += len(Leaf.from_bytes(data).attestation.evidence)
    format, parent = statement.format, statement.parent
    return {
        "id": seal.envelope.digest.hex(),
        "public_key": seal.envelope.public_key.hex(),
        "registration": fingerprint_of(statement.registration_id),
        "time": time_to_json(statement.time),
        "sample_kind": format.sample_kind,
        "rate": format.rate_hz,
        "channels": format.channels,
        "channel_mask": format.channel_mask,
        "frames": format.frames,
        "leaves_signed": statement.blocks,
        "leaves_present": present,
        "first_block": seal.held.start,
        "end_block": seal.held.stop,
        "evidence_bytes": evidence_bytes,
        "speaker": statement.speaker.value,
        "nonce": statement.nonce and statement.nonce.hex(),
        "notes": list(statement.notes),
        "events": [[event.kind, event.start_s, event.end_s] for event in statement.events],
        "earlier_seal": statement.earlier and statement.earlier.hex(),
        "parent_seal": parent and parent.seal_id.hex(),
        "timestamps": len(attachments.tokens_of(seal.envelope)),
        "countersigned": len(attachments.countersignatures_of(seal.envelope)),
        "attachments": sorted(seal.envelope.attachments),
    }
