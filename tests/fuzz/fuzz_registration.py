"""Fuzz the readers of registrations and revocations, as given and with the input signed."""

import atheris
from harness import KEY, VECTORS, fuzz, model_without_networks
from mutating import in_cbor

with atheris.instrument_imports(include=["f2seal"]):
    from f2seal.errors import F2SealError
    from f2seal.keys import registration, revocation
    from f2seal.keys.lookalike import look_alike
    from f2seal.speaker.model import SpeakerModel
    from f2seal.wire.cose import Envelope
    from f2seal.wording.text import quoted

KINDS = (
    (registration.Registration, registration.CONTENT_TYPE),
    (revocation.Revocation, revocation.CONTENT_TYPE),
)
SIGN = 2


def exercise(data):
    """Any file is refused with an `F2SealError`, or has a name and a model that can be used."""
    options, data = sum(data[:1]), data[1:]
    kind, content_type = KINDS[options & 1]
    if options & SIGN:
        data = Envelope.sign(data, content_type=content_type, key=KEY).to_bytes()
    try:
        found = kind.from_bytes(data)
    except F2SealError:
        return
    assert not {"\x1b", "\n", "\u202e"} & set(quoted(found.name))
    look_alike(found.name, "Desk")
    if model := getattr(found, "model", None):
        assert SpeakerModel.from_cbor(model.to_cbor()) == model


def seeds():
    enrolled = registration.Registration.sign("Desk", model_without_networks(), KEY).encoded
    for options, data in (
        (0, enrolled),
        (0, (VECTORS / "desk.f2reg").read_bytes()),
        (1, (VECTORS / "desk.f2rev").read_bytes()),
    ):
        envelope = Envelope.from_bytes(data, content_type=KINDS[options][1])
        yield bytes([options]) + data
        yield bytes([options | SIGN]) + envelope.unverified_payload


if __name__ == "__main__":
    fuzz(
        exercise,
        seeds,
        max_len=1500,
        mutate=lambda data, random: data[:1] + in_cbor(data[1:], random),
    )
