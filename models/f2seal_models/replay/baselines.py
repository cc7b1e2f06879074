"""The front ends that the cochlea is measured against. They share its back end."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from f2seal.replay.cochlea import APEX_HZ, BASE_SHARE, Hertz, Responses
from f2seal.replay.features import (
    Features,
    cepstra,
    modulation_features,
    normalised_moments,
    speech_frames,
)
from f2seal.replay.modulation import FRAMES_PER_S, SILENT_AMPLITUDE, FilterBank
from f2seal.replay.pieces import LEAD_S, Piece

LFCC_BANDS = 20
LFCC_WINDOW_S = 0.02
_ERB_CORNER_HZ = 1000 / 4.37  # Glasberg and Moore's scale


def gammatone(hz: Hertz, *, top_hz: int, count: int) -> Responses:
    """Fourth-order filters in parallel, evenly spaced in ERB over the cochlea's range."""
    ends = np.array([BASE_SHARE * top_hz, APEX_HZ]) + _ERB_CORNER_HZ
    centres_hz = np.geomspace(ends[0], ends[1], count)[:, None] - _ERB_CORNER_HZ
    widths_hz = 1.019 * 24.7 * (1 + centres_hz / _ERB_CORNER_HZ)
    return np.asarray((1 + 1j * (hz - centres_hz) / widths_hz) ** -4)


def gammatone_features(piece: Piece, *, count: int) -> Features | None:
    return modulation_features(piece, _gammatone_bank(piece.top_hz, piece.window_s, count))


def lfcc_features(piece: Piece) -> Features | None:
    """Linear-frequency cepstra, with their first and second differences."""
    rate_hz = 2 * piece.top_hz
    samples = np.fft.irfft(piece.spectrum, round(piece.window_s * rate_hz), norm="forward")
    heard = samples[round(LEAD_S * rate_hz) :][: round((piece.end_s - piece.start_s) * rate_hz)]
    length = round(LFCC_WINDOW_S * rate_hz)
    if len(heard) < length:
        return None
    frames = sliding_window_view(heard, length)[:: rate_hz // FRAMES_PER_S] * np.hamming(length)
    power = np.abs(np.fft.rfft(frames, norm="forward")) ** 2
    place = np.linspace(0, LFCC_BANDS + 1, power.shape[1])[:, None]
    triangles = np.maximum(1 - np.abs(place - np.arange(1, LFCC_BANDS + 1)), 0)
    amplitudes = np.sqrt(power @ triangles) + SILENT_AMPLITUDE
    if not (speech := speech_frames(amplitudes)).any():
        return None
    static = cepstra(np.log(amplitudes))
    deltas = np.gradient(static, axis=0)
    stacked = np.hstack([static, deltas, np.gradient(deltas, axis=0)])
    return Features(piece.start_s, piece.end_s, normalised_moments(stacked[speech])[None])


@cache
def _gammatone_bank(top_hz: int, window_s: float, count: int) -> FilterBank:
    return FilterBank(lambda hz: gammatone(hz, top_hz=top_hz, count=count), top_hz, window_s)
