"""Taking the ultrasound out, without shifting the speech or touching its band."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from f2seal_formats import SAMPLE_BYTES

Samples = NDArray[np.floating]

_TRANSITION_HZ = 1500
_STOPBAND_DB = 120


def below(blocks: Iterable[Samples], stop_hz: float, rate_hz: int) -> Iterator[Samples]:
    """Blocks of (frames, channels), with nothing left from `stop_hz` up."""
    if stop_hz >= rate_hz / 2:
        yield from blocks
        return
    taps = _kaiser_taps(stop_hz, rate_hz)
    reach = len(taps) // 2
    size = 1 << (rate_hz + 2 * reach).bit_length()
    response = np.fft.rfft(taps, size)[:, None]
    before = block = None
    for after in chain(blocks, [None]):
        if block is not None:
            padded = np.zeros((len(block) + 2 * reach, block.shape[1]))
            padded[reach:-reach] = block
            if before is not None:
                padded[:reach] = before[-reach:]
            if after is not None:
                padded[-reach:][: len(after)] = after[:reach]
            np.nan_to_num(padded, copy=False, posinf=0, neginf=0)
            filtered = np.fft.irfft(np.fft.rfft(padded, size, axis=0) * response, size, axis=0)
            yield filtered[2 * reach : len(padded)]
        before, block = block, after


def _kaiser_taps(stop_hz: float, rate_hz: int) -> NDArray[np.float64]:
    width_hz = min(_TRANSITION_HZ, stop_hz / 2)
    reach = int((_STOPBAND_DB - 7.95) / (2.285 * 2 * np.pi * width_hz / rate_hz)) // 2 + 1
    taps = np.sinc((2 * stop_hz - width_hz) / rate_hz * np.arange(-reach, reach + 1))
    taps *= np.kaiser(len(taps), 0.1102 * (_STOPBAND_DB - 8.7))
    return np.asarray(taps / taps.sum())


def to_canonical(samples: Samples, sample_kind: str) -> bytes:
    width = SAMPLE_BYTES[sample_kind]
    if sample_kind.startswith("f"):
        return samples.astype(f"<f{width}").tobytes()
    scale = 2.0 ** (8 * width - 1)
    words = np.clip(np.rint(samples.astype(np.float64) * scale), -scale, scale - 1).astype("<i4")
    return words.reshape(-1, 1).view(np.uint8)[:, :width].tobytes()
