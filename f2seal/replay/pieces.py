"""Cutting a stream of any rate and channel count into two-second spectra of one channel."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.context import with_neighbours

Samples = NDArray[np.float32]

PIECE_BLOCKS = 2
LEAD_S = 0.16  # the apex rings for about this long
TRAIL_S = 0.04
LOUDEST_SAMPLE = 100.0
RUMBLE_HZ = 60.0


@dataclass(frozen=True)
class Piece:
    """spectrum: of `window_s` seconds that begin `LEAD_S` before `start_s`, up to `top_hz`."""

    start_s: float
    end_s: float
    window_s: float
    top_hz: int
    spectrum: NDArray[np.complex64]


def pieces(blocks: Iterable[Samples], rate_hz: int, top_hz: int) -> Iterator[Piece]:
    """blocks: one second each, (frames, channels). The rate is at least twice `top_hz`."""
    lead = round(LEAD_S * rate_hz)
    for index, (samples, around) in enumerate(with_neighbours(_joined(blocks), 1)):
        before, _, after = around
        window_s = -(-len(samples) // rate_hz) + LEAD_S + TRAIL_S
        window = np.zeros((round(window_s * rate_hz), samples.shape[1]), np.float32)
        end = lead + len(samples)
        window[lead:end] = samples
        if before is not None:
            window[:lead] = before[-lead:]
        if after is not None:
            window[end:][: len(after)] = after[: len(window) - end]
        start_s = index * PIECE_BLOCKS
        spectrum = _loudest_spectrum(window, window_s, top_hz)
        yield Piece(start_s, start_s + len(samples) / rate_hz, window_s, top_hz, spectrum)


def _joined(blocks: Iterable[Samples]) -> Iterator[Samples]:
    source = iter(blocks)
    while group := list(islice(source, PIECE_BLOCKS)):
        samples = np.nan_to_num(np.concatenate(group), copy=False)
        yield samples.clip(-LOUDEST_SAMPLE, LOUDEST_SAMPLE, out=samples)


def _loudest_spectrum(window: Samples, window_s: float, top_hz: int) -> NDArray[np.complex64]:
    # A mix of two microphones is a comb filter, which is much what a loudspeaker in a room is.
    hz = np.arange(round(top_hz * window_s)) / window_s
    fade = np.minimum(hz / RUMBLE_HZ, (top_hz - hz) / (0.03 * top_hz)).clip(0, 1) ** 2
    spectra = (np.fft.rfft(channel, norm="forward")[: len(hz)] * fade for channel in window.T)
    return np.asarray(max(spectra, key=lambda s: float(np.linalg.norm(s))), np.complex64)
