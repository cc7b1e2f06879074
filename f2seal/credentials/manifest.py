"""Writing a sealed recording with a C2PA manifest over it. C2PA hashes bytes, so it goes last."""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import c2pa

from f2seal.credentials.signer import ContentSigner
from f2seal.errors import F2SealError
from f2seal.keys.registration import fingerprint_of
from f2seal.recording import StrPath
from f2seal.speaker.findings import Span
from f2seal.wire.stream import Seal, read_seals
from f2seal.wire.times import time_to_json
from f2seal_formats import Audio, atomic_write, lock, open_audio, write_seal

LABEL = "org.f2seal.finding"

_MEDIA_TYPES = {"wav": "audio/wav", "flac": "audio/flac", "mp3": "audio/mpeg", "mp4": "audio/mp4"}
_MAX_SPANS = 10_000  # keeps a manifest well under 1 MiB
_SETTINGS = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "builder": {"thumbnail": {"enabled": False}},
}


def write_with_manifest(
    path: StrPath,
    stream: BinaryIO,
    *,
    out: StrPath | None,
    verify: Callable[[Audio], None],
    signer: ContentSigner,
    spans: Sequence[Span],
) -> None:
    """As `write_seal`. The file as it was becomes the manifest's parent, with any that it had."""
    with open_audio(path) as audio:
        media_type = _MEDIA_TYPES.get(audio.container)
    if media_type is None:
        raise F2SealError("C2PA goes only into plain WAV, FLAC, MP3 and M4A. Nothing was changed.")
    finding = _finding(next(read_seals(stream)).verify_signature(), spans)
    with lock(path) as held:
        target = held.path if out is None else Path(out)
        if out is None:
            if held.status.st_nlink > 1:
                raise F2SealError("the file has other hard links: use -o. Nothing was changed.")
            held.require_no_writer()
        with (
            tempfile.TemporaryDirectory(".tmp", ".f2seal-", target.parent) as folder,
            atomic_write(target, overwrite=out is None, mode=0o600) as file,
        ):
            sealed = Path(folder, "sealed")
            write_seal(path, stream, out=sealed, verify=lambda _: None)
            try:
                _sign(held.path, sealed, file, media_type, finding, signer)
            except c2pa.C2paError as error:
                raise F2SealError(
                    f"C2PA could not sign it ({error}). Nothing was changed."
                ) from error
            with open_audio(file.name) as written:
                _require_same_seal(written, stream)
                verify(written)
            with suppress(PermissionError):  # memory cards have neither owners nor modes
                shutil.copystat(sealed, file.name)
                if out is None:
                    os.fchown(file.fileno(), held.status.st_uid, held.status.st_gid)
            os.fsync(file.fileno())
            held.require_unchanged()


def _sign(
    original: Path,
    sealed: Path,
    out: BinaryIO,
    media_type: str,
    finding: dict[str, object],
    signer: ContentSigner,
) -> None:
    manifest = {
        "claim_generator_info": [{"name": "f2seal", "version": version("f2seal")}],
        "assertions": [{"label": LABEL, "data": finding}],
    }
    with c2pa.Context.from_dict(_SETTINGS) as context:
        with c2pa.Builder(manifest, context) as builder, signer.open() as key:
            builder.set_intent(c2pa.C2paBuilderIntent.EDIT)
            with original.open("rb") as parent, sealed.open("rb") as source:
                ingredient = {"title": "Before sealing", "relationship": "parentOf"}
                builder.add_ingredient(ingredient, media_type, parent)
                builder.sign(key, media_type, source, out)
        out.flush()
        out.seek(0)
        with c2pa.Reader(media_type, out, context=context) as reader:
            if reader.get_validation_state() not in ("Valid", "Trusted"):
                failures = reader.get_validation_results()["activeManifest"]["failure"]
                codes = ", ".join(sorted({failure["code"] for failure in failures}))
                raise F2SealError(
                    f"its manifest would not validate ({codes}). Nothing was changed."
                )


def _finding(seal: Seal, spans: Sequence[Span]) -> dict[str, object]:
    statement = seal.statement
    finding: dict[str, object] = {
        "seal": seal.id.hex(),
        "registration": fingerprint_of(statement.registration_id),
        "claimed_time": time_to_json(statement.time),
        "speaker": statement.speaker.value,
    }
    if 0 < len(spans) <= _MAX_SPANS:
        # As text: C2PA readers show a list of small numbers as if it were bytes.
        finding["spans"] = "; ".join(f"{s.start_s:.1f}-{s.end_s:.1f} {s.finding}" for s in spans)
    return finding


def _require_same_seal(written: Audio, stream: BinaryIO) -> None:
    kept = written.open_seal()
    stream.seek(0)
    parts = iter(lambda: stream.read(1 << 20), b"")
    if kept is None or any(kept.read(len(part)) != part for part in parts) or kept.read(1):
        raise F2SealError("C2PA did not keep the seal as it was. Nothing was changed.")
