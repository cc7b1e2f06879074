"""Sound along paths whose length changes, at delays finer than a sample."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from f2seal_models.simulator.speech import HOP

HALF_KERNEL = 16
PHASES = 1024
CHUNK_STEPS = 1000


def _kernels(half: int) -> NDArray[np.float32]:
    """Row p interpolates p/PHASES of a sample after tap `half` - 1."""
    offsets = np.arange(2 * half) - half + 1 - np.arange(PHASES + 1)[:, None] / PHASES
    windowed = np.sinc(offsets) * np.i0(7 * np.sqrt(1 - (offsets / half) ** 2)) / np.i0(7)
    return np.asarray(windowed, np.float32)


KERNELS = _kernels(HALF_KERNEL)  # flat to 20.5 kHz at 48 kHz
WIDE_KERNELS = _kernels(4 * HALF_KERNEL)  # and to 23.1 kHz


def through_paths(
    played: NDArray[np.float32],
    delays: NDArray[np.float64],
    amplitudes: NDArray[np.float64],
    kernels: NDArray[np.float32] = KERNELS,
) -> NDArray[np.float32]:
    """The sum over paths of `played`, delayed and scaled.

    delays (in samples) and amplitudes: (steps, paths), one row per HOP samples. The impulse
    response glides from each row to the next.
    """
    steps, width = len(delays), kernels.shape[1]
    whole = np.floor(delays).astype(np.intp)
    phases = np.rint((delays - whole) * PHASES).astype(np.intp)
    taps = int(whole.max()) + width
    responses = np.zeros((steps + 1, taps), np.float32)
    rows, kernel = np.arange(steps)[:, None], np.arange(width)
    for path in range(delays.shape[1]):
        pulses = kernels[phases[:, path]] * amplitudes[:, path, None].astype(np.float32)
        responses[rows, whole[:, path, None] + kernel] += pulses
    responses[-1] = responses[-2]

    size = 1 << (HOP + taps).bit_length()
    padded = np.concatenate([np.zeros(size - HOP, np.float32), played[: steps * HOP]])
    glide = np.arange(HOP, dtype=np.float32) / HOP
    heard = np.empty((steps, HOP), np.float32)
    for first in range(0, steps, CHUNK_STEPS):
        last = min(first + CHUNK_STEPS, steps)
        sound = np.fft.rfft(sliding_window_view(padded, size)[first * HOP : last * HOP : HOP])
        filters = np.fft.rfft(responses[first : last + 1], size)
        now = np.fft.irfft(sound * filters[:-1])[:, -HOP:]
        heard[first:last] = now + glide * (np.fft.irfft(sound * filters[1:])[:, -HOP:] - now)
    return heard.ravel()


def on_another_clock(
    played: NDArray[np.float32],
    frames: int,
    *,
    offset: float,
    drift: float,
    kernels: NDArray[np.float32] = KERNELS,
) -> NDArray[np.float32]:
    """`played` read at `offset + n * (1 + drift)`. It must reach a kernel and HOP further."""
    piece = 24  # at 100 ppm, the delay moves by a four-hundredth of a sample in one piece
    at = offset + np.arange(0, frames, piece) * (1 + drift)
    whole = np.floor(at).astype(np.intp)
    width, chosen = kernels.shape[1], kernels[np.rint((at - whole) * PHASES).astype(np.intp)]
    pieces = sliding_window_view(played, piece + width - 1)[whole]
    windows = sliding_window_view(pieces, width, axis=1)
    return np.asarray(np.einsum("pnk,pk->pn", windows, chosen).ravel()[:frames], np.float32)
