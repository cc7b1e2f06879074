"""The `vocallock` engine's evidence: what moves in each dechirped sweep, by beat frequency.

An echo that is late by one tap beats with the sweep at about 55 Hz more, so the CIR's taps are
the spectrum of the dechirped signal (VocalLock §5.2).
"""

from collections.abc import Iterable, Iterator

from f2seal.echo.band import Band, Samples
from f2seal.echo.cir import derive_cir
from f2seal.echo.evidence import Evidence
from f2seal.speaker.front_end import FrontEnd, Inputs, Locked
from f2seal.speaker.front_ends import taps
from f2seal.speaker.spectrogram import BANDS, Scale, spectrograms

TAPS = range(-2, 14)  # 2.4 cm further from the phone with each
# Voices differ most, and vary least with mood, above the formants. A derived copy keeps 13 kHz.
VOICE = Scale(100.0, 12_500.0, knee_hz=6000.0, range_db=72.0)


def derive(locked: Locked, band: Band, nonce: bytes | None) -> Iterator[Evidence]:
    return map(taps.quantise, derive_cir(locked, band, nonce, TAPS))


def voice(blocks: Iterable[Samples], band: Band) -> Iterator[Inputs]:
    for heard in spectrograms(blocks, band.rate_hz, band.probe.sweeps_per_block, VOICE):
        yield {"voice": heard.mel.transpose(0, 2, 1)}


FRONT_END = FrontEnd(
    columns=2 * len(TAPS) + 1,
    derive=derive,
    echo_rows={"echo": 2 * len(TAPS), "snr_db": 1},
    echo_inputs=taps.inputs,
    speech_rows={"voice": BANDS},
    speech_inputs=voice,
)
