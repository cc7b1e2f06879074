"""The `vocallock` engine's evidence: what moves in each dechirped sweep, by beat frequency.

An echo that is late by one tap beats with the sweep at about 55 Hz more, so the CIR's taps are
the spectrum of the dechirped signal (VocalLock §5.2).
"""

from collections.abc import Iterable, Iterator

import numpy as np

from f2seal.echo.band import Band, Samples
from f2seal.echo.cir import derive_cir, with_margins
from f2seal.echo.context import with_neighbours
from f2seal.echo.evidence import Evidence
from f2seal.speaker.front_end import FrontEnd, Inputs, Locked
from f2seal.speaker.front_ends import taps
from f2seal.speaker.spectrogram import BANDS, Scale, spectrograms

TAPS = range(-2, 14)  # 2.4 cm further from the phone with each
FILTER_REACH_S = 0.0005
CUTOFF_SHARE = 0.85  # of the probe's lowest frequency
# Voices differ most, and vary least with mood, above the formants. A derived copy keeps 13 kHz.
VOICE = Scale(100.0, 12_500.0, knee_hz=6000.0, range_db=72.0)


def derive(locked: Locked, band: Band, nonce: bytes | None) -> Iterator[Evidence]:
    return map(taps.quantise, derive_cir(_without_speech(locked, band), band, nonce, TAPS))


def _without_speech(locked: Locked, band: Band) -> Locked:
    """Cut unfiltered, a loud vowel leaves a step at each end of a sweep, and that beats too."""
    reach = max(round(FILTER_REACH_S * band.rate_hz), 1)
    cutoff = 2 * CUTOFF_SHARE * band.probe.low_hz / band.rate_hz
    lowpass = np.sinc(cutoff * np.arange(-reach, reach + 1)) * np.kaiser(2 * reach + 1, 7)
    highpass = (-lowpass / lowpass.sum()).astype(np.float32)
    highpass[reach] += 1
    for (block, lock), around in with_neighbours(locked, 1):
        blocks = [None if item is None else item[0] for item in around]
        channels = (with_margins(blocks, c, band.rate_hz, reach) for c in range(block.shape[1]))
        filtered = [np.convolve(samples, highpass, "valid")[: len(block)] for samples in channels]
        yield np.stack(filtered, axis=1), lock


def voice(blocks: Iterable[Samples], band: Band) -> Iterator[Inputs]:
    for heard in spectrograms(blocks, band.rate_hz, band.probe.sweeps_per_block, VOICE):
        yield {"voice": heard.mel.transpose(0, 2, 1)}


FRONT_END = FrontEnd(
    columns=sum(taps.rows_of(TAPS).values()),
    derive=derive,
    echo_rows=taps.rows_of(TAPS),
    echo_inputs=taps.inputs,
    speech_rows={"voice": BANDS},
    speech_inputs=voice,
)
