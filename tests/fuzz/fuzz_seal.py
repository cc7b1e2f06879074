"""Fuzz `check` with seal streams: the head, COSE, the statement, leaves and countersignatures.

An input is a byte of options, then either a whole stream or its parts. Parts are signed after
they were mutated, so that the code behind the signature is reached.
"""

import hashlib
import io
import json
import tempfile
import wave
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import atheris
from harness import KEY, VECTORS, fuzz, model_without_networks
from mutating import in_cbor, in_one_part

with atheris.instrument_imports(include=["f2seal"]):
    import f2seal.checking.to_json
    import f2seal.editmap.changes
    import f2seal.speaker.spans
    from f2seal.checking.check import check_recording
    from f2seal.wording.answers import answers, headline
    from f2seal.wording.timeline import audio_moments, span_moments

from f2seal import AudioStatus, F2SealError, Registration, SpeakerStatus, Trust
from f2seal.recording import Place, Recording
from f2seal.sealing.draft import Draft
from f2seal.speaker.findings import Attestation
from f2seal.wire import attachments, cbor, countersignature, times
from f2seal.wire.cose import Envelope
from f2seal.wire.statement import Event, Parent, Statement
from f2seal.wire.stream import CONTENT_TYPE, MAGIC, write_seal
from f2seal_formats.recognise import parse
from f2seal_formats.region import Region

SIGN, MEND_DIGESTS, ENROLLED, EXCERPT = 1, 2, 4, 8
BETWEEN = b"\xfe|\xfe"
RATE_HZ, SECONDS = 64, 4
SAMPLES = hashlib.shake_256(b"samples").digest(2 * RATE_HZ * SECONDS)
HOME = tempfile.TemporaryDirectory()
PLAIN, WITH_MODEL = (Registration.sign("Desk", m, KEY) for m in (None, model_without_networks()))
TRUST = Trust([PLAIN, WITH_MODEL, VECTORS / "desk.f2reg"], home=HOME.name)


def wav(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        writer.writeframes(samples)
    return parse(Region.of_bytes(file.getvalue()))


WHOLE, PART = wav(SAMPLES), wav(SAMPLES[2 * RATE_HZ :])


def mended(payload, **fields):
    """`payload` with those of `fields` that it has, and that no mutation would ever hit upon."""
    with suppress(F2SealError):
        found = cbor.expect(cbor.decode(payload), dict, "it")
        return cbor.encode(found | {key: value for key, value in fields.items() if key in found})
    return payload


def signed_stream(options, held=b"", payload=b"", custody=b"", *leaves):
    registration = (WITH_MODEL if options & ENROLLED else PLAIN).id
    if options & MEND_DIGESTS:
        digests = b"".join(hashlib.sha256(leaf).digest() for leaf in leaves)
        payload = mended(payload, registration=registration, leaves=digests)
    envelope = Envelope.sign(payload, content_type=CONTENT_TYPE, key=KEY)
    if custody:
        custody = mended(custody, registration=registration, seal=envelope.digest)
        counter = Envelope.sign(custody, content_type=countersignature.CONTENT_TYPE, key=KEY)
        envelope = attachments.with_countersignatures(envelope, [counter.to_bytes()])
    stream = io.BytesIO()
    write_seal(stream, envelope, range(*held[:2].ljust(2, b"\0")), leaves)
    return stream


def exercise(data):
    """Any seal gives a finding that can be shown, or an `F2SealError`."""
    options, data = sum(data[:1]), data[1:]
    stream = signed_stream(options, *data.split(BETWEEN)) if options & SIGN else io.BytesIO(data)
    audio = PART if options & EXCERPT else WHOLE
    try:
        finding = check_recording(
            Recording(Path("take.wav"), audio, {Place.EMBEDDED: stream}), TRUST, speaker=True
        )
    except F2SealError:
        return
    json.dumps(finding.to_json(), allow_nan=False)
    headline(finding), answers(finding), audio_moments(finding), span_moments(finding.speaker.spans)
    # Nothing that the vectors' keys signed is of this audio.
    assert options & SIGN or finding.audio.status in (AudioStatus.UNKNOWN, AudioStatus.ALTERED)


def seeds():
    for path in sorted(VECTORS.glob("*.wav")):
        data = path.read_bytes()
        if MAGIC in data and not path.name.startswith("time-"):
            yield b"\0" + data[data.index(MAGIC) :]
    yield from made_seeds(0, Attestation(), None)
    spoken = Attestation(b"echo", bytes([32, 230, 32, 20]) * 5)
    for attestation in (Attestation(), spoken):
        for parent in (None, Parent(bytes(32), f2seal.Verdict.VERIFIED, 9, range(2, 6))):
            yield from made_seeds(ENROLLED, attestation, parent)


def made_seeds(options, attestation, parent):
    draft = Draft(WHOLE.format, io.BytesIO())
    leaves = [
        replace(draft.describe(b), attestation=attestation).to_bytes() for b in WHOLE.blocks()
    ]
    statement = Statement(
        *(PLAIN.id, times.now(), draft.format, bytes(32 * SECONDS), SpeakerStatus.PARTLY_LIVE),
        *(("a note",), b"nonce", (Event("dropout", 1, 2),), None, parent),
    )
    custody = countersignature.Countersignature(
        PLAIN.id, times.now(), bytes(32), (range(SECONDS),), ("held",), None
    )
    options |= SIGN | MEND_DIGESTS
    for first, kept, more in ((0, leaves, 0), (1, [b"", *leaves[1:]], EXCERPT)):
        for extra in (b"", custody.to_bytes()):
            parts = [bytes([first, SECONDS]), statement.to_bytes(), extra, *kept]
            yield bytes([options | more]) + BETWEEN.join(parts)


if __name__ == "__main__":
    fuzz(exercise, seeds, max_len=3000, mutate=in_one_part(in_cbor, BETWEEN, head=1))
