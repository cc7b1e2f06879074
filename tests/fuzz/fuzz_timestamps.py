"""Fuzz the verification of timestamp tokens, and the reader of an authority's response."""

from contextlib import suppress

import atheris
from harness import VECTORS, fuzz

with atheris.instrument_imports(include=["f2seal", "rfc3161_client"]):
    from f2seal.timestamps.der import token_in
    from f2seal.timestamps.token import BadToken, verify_token

from f2seal import F2SealError, read_roots
from f2seal.recording import Place, open_recording
from f2seal.wire.attachments import stamped_message, tokens_of
from f2seal.wire.stream import read_seals


def envelope_of(path):
    with open_recording(path) as recording:
        return next(read_seals(recording.streams[Place.EMBEDDED])).envelope


ROOTS = read_roots(VECTORS / "root.pem")
STAMPED = envelope_of(VECTORS / "time-stamped.wav")
MESSAGE = stamped_message(STAMPED, [])


def seeds():
    for path in sorted(VECTORS.glob("time-*.wav")):
        with suppress(F2SealError):
            yield from tokens_of(envelope_of(path))


def trusted_time(token):
    with suppress(BadToken):
        found = verify_token(token, MESSAGE, ROOTS)
        return found.at if found.root else None


HONEST_TIMES = {None, *map(trusted_time, seeds())}


def exercise(data):
    """Any token is refused with `BadToken`, untrusted, or gives a time that was truly signed."""
    with suppress(ValueError):
        token_in(data)
    assert trusted_time(data) in HONEST_TIMES


if __name__ == "__main__":
    fuzz(exercise, seeds, max_len=2500)
