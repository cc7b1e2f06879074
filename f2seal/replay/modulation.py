"""The amplitude and frequency modulation in each channel of a filter bank."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from f2seal.replay.cochlea import Hertz, Responses
from f2seal.replay.pieces import LEAD_S, Piece

Frames = NDArray[np.float32]

FRAMES_PER_S = 200  # each is two steps long: 10 ms
NEGLIGIBLE_GAIN = 1e-3
DEVIATION_SCALE = 0.05  # of the centre frequency: about half a channel's bandwidth
SILENT_AMPLITUDE = 1e-9
_STEP_SAMPLES = (1, 2, 3, 5, 10, 20, 40)


class FilterBank:
    """Filters by multiplying spectra, and runs each channel no faster than its cut-off needs."""

    def __init__(self, channels: Callable[[Hertz], Responses], top_hz: int, window_s: float):
        hz = np.arange(round(top_hz * window_s)) / window_s
        responses = channels(hz)
        gains = np.abs(responses)
        peaks = gains.max(axis=1, keepdims=True)
        self._centres_hz = hz[gains.argmax(axis=1), None].astype(np.float32)
        self._steps = round(window_s * FRAMES_PER_S)
        needed = len(hz) - (gains > NEGLIGIBLE_GAIN * peaks)[:, ::-1].argmax(axis=1)
        sizes = self._steps * np.array(_STEP_SAMPLES)
        sizes = sizes[np.searchsorted(sizes, needed)]
        scaled = (responses / peaks).astype(np.complex64)
        self._groups = [
            scaled[list(members), :size]
            for size, members in groupby(range(len(sizes)), key=lambda k: int(sizes[k]))
        ]

    def modulation(self, piece: Piece) -> tuple[Frames, Frames]:
        """AM, the envelope, and FM, the bounded deviation from the centre: (frames, channels)."""
        first = round(LEAD_S * FRAMES_PER_S)
        steps = slice(first, first + int((piece.end_s - piece.start_s) * FRAMES_PER_S))
        envelopes, turns, rates_hz = [], [], []
        for responses in self._groups:
            count, size = responses.shape
            analytic = np.fft.ifft(responses * piece.spectrum[:size]) * np.float32(size)
            width = size // self._steps
            shape = (count, -1, width)
            now = analytic[:, steps.start * width : steps.stop * width].reshape(shape)
            last = analytic[:, steps.start * width - 1 : steps.stop * width - 1].reshape(shape)
            envelopes.append(np.einsum("csw->cs", np.abs(now)) / np.float32(width))
            # The angle of this sum is the instantaneous frequency, weighted by power.
            turns.append(np.einsum("csw->cs", now * last.conj()))
            rates_hz += [width * FRAMES_PER_S] * count
        envelope, turn = np.vstack(envelopes), np.vstack(turns)
        centre = 2 * np.pi * self._centres_hz / np.array(rates_hz, np.float32)[:, None]
        deviation = np.angle((turn[:, 1:] + turn[:, :-1]) * np.exp(-1j * centre)) / centre
        am = (envelope[:, 1:] + envelope[:, :-1]) / 2 + np.float32(SILENT_AMPLITUDE)
        return am.T, np.tanh(deviation / DEVIATION_SCALE).T
