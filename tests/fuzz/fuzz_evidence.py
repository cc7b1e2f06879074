"""Fuzz the reader of echo evidence, and the front end that is steered by what it read."""

import atheris
import numpy as np
from harness import fuzz

with atheris.instrument_imports(include=["f2seal"]):
    from f2seal.echo.band import Band
    from f2seal.echo.tracker import track
    from f2seal.errors import F2SealError
    from f2seal.probe import Probe
    from f2seal.speaker.front_ends.taps import FRONT_END

PROBE, NONCE = Probe(), b"nonce"
BAND = Band(PROBE, PROBE.rate_hz)
BLOCKS = 0.1 * PROBE.signal(0, 3 * PROBE.rate_hz, nonce=NONCE).reshape(3, -1, 1)
CODES = bytes(PROBE.sweeps_per_block * FRONT_END.columns)


def exercise(data):
    """Any evidence is refused with an `F2SealError`, or can be held against the audio."""
    try:
        # The codes are any bytes of the right length, so the input is what comes before them.
        evidence = FRONT_END.parse(data + CODES, BAND, channels=1)
    except F2SealError:
        return
    assert FRONT_END.parse(evidence.to_bytes(), BAND, channels=1).lock == evidence.lock
    with np.errstate(invalid="raise"):
        (fresh,) = FRONT_END.derive([(BLOCKS[1], evidence.lock)], BAND, NONCE)
    fresh.differs_from(evidence)


def seeds():
    for evidence in FRONT_END.derive(track(iter(BLOCKS), BAND, NONCE), BAND, NONCE):
        yield evidence.to_bytes()[: -len(CODES)]


if __name__ == "__main__":
    fuzz(exercise, seeds, max_len=200)
