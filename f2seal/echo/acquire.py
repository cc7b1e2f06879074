"""Finding the probe in a stretch of sound: where its sweeps start, and which sweeps they are."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from f2seal.echo.band import Band, Samples, Spectra, power
from f2seal.probe import sweep_signs

MIN_PEAK_RATIO = 8.0  # the direct path's power over the median delay's
FIRST_ARRIVAL_SHARE = 0.25  # a hand's echo can be stronger than the direct path, never earlier
FIRST_ARRIVAL_CELLS = 30
MIN_CODE_AGREEMENT = 0.8
CODE_SEARCH_S = 30.0  # latency and lost samples move the code against the file's clock


@dataclass(frozen=True)
class Sighting:
    start: float  # of the first whole sweep, in samples
    strength: float


def sight(band: Band, samples: Samples) -> Sighting | None:
    """The direct path: the earliest strong delay, in the median over the sweeps in `samples`."""
    sweeps = int(len(samples) / band.period) - 1
    if sweeps < 3:
        return None
    size = 1 << (len(samples) - 1).bit_length()
    in_band = slice(
        band.bins.start * size // band.length, (band.bins.stop - 1) * size // band.length
    )
    heard = np.fft.rfft(samples, size)[in_band]
    matched = heard * np.fft.rfft(band.waveform.astype(np.float32), size)[in_band].conj()
    points = 4 << (len(matched) - 1).bit_length()
    envelope = np.abs(np.fft.ifft(matched * np.hanning(len(matched)), points)) ** 2

    per_cell = 4
    delays = np.arange(band.cells * per_cell) * band.cell / per_cell
    at = np.arange(sweeps)[:, None] * band.period + delays
    profile = np.median(envelope[np.rint(at * points / size).astype(np.intp) % points], axis=0)
    peak = int(profile.argmax())
    floor = float(np.median(profile))
    if not profile[peak] > MIN_PEAK_RATIO * floor:
        return None

    reach = min(FIRST_ARRIVAL_CELLS, band.cells // 8) * per_cell
    lead = profile[np.arange(peak - reach - 1, peak + 2) % len(profile)]
    is_peak = (lead[1:-1] >= lead[:-2]) & (lead[1:-1] >= lead[2:])
    strong = lead[1:-1] >= max(FIRST_ARRIVAL_SHARE * profile[peak], MIN_PEAK_RATIO * floor)
    first = peak - reach + int(np.argmax(is_peak & strong))
    return Sighting(float(delays[first % len(delays)]), float(profile[peak]))


def number_sweeps(band: Band, spectra: Spectra, nonce: bytes, expected: int) -> int | None:
    """The place in the nonce's code of the first of `spectra`, or None if they do not fit it."""
    flips = np.sign((spectra[1:] * spectra[:-1].conj()).sum(axis=1).real)
    flips *= power(spectra[1:]).sum(axis=1) > 0
    reach = round(CODE_SEARCH_S / band.probe.period_s)
    first = max(expected - reach, 0)
    signs = sweep_signs(nonce, first, expected + reach + len(spectra) - first)
    agreement = sliding_window_view(signs[1:] * signs[:-1], len(flips)) @ flips / len(flips)
    best = int(agreement.argmax())
    return first + best if agreement[best] >= MIN_CODE_AGREEMENT else None
