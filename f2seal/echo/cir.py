"""The moving part of the channel impulse response (CIR), sweep by sweep.

Each sweep's response is divided by the mean response of the three seconds around it. That
cancels the loudspeaker, the microphone and the still scene, and leaves what moved, as a share
of the direct sound. Every step is continuous in the samples, so that two machines agree to
within rounding.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Band, Samples, Spectra, power
from f2seal.echo.context import with_neighbours
from f2seal.echo.tracker import Lock
from f2seal.probe import sweep_signs

FACE_TAPS = range(-2, 6)  # in cells after the direct path; 7.6 cm each for the default probe
REFERENCE_REACH_S = 1.5
REFERENCE_BLOCKS = 2
NOISE_TAPS = 24
COLOUR_BANDS = 8
WEAK_BIN_FLOOR = 0.02  # keeps a notch in the response from amplifying noise
CLEAN_NOISE = 1e-3  # sweeps cleaner than this weigh alike in the reference
TINY = 1e-18


@dataclass(frozen=True)
class Cir:
    """One block of the CIR.

    taps: complex64 (slots, taps). Gain is divided out of each sweep, and the real part of tap 0,
        which that empties, holds the natural log of the gain instead.
    noise: float32 (slots,). The power in one empty tap, from 0 to 1; 1 where there is no sweep.
        Speech that leaks into the band fills every tap, a face only the near ones.
    colour: float32 (slots,). That of the mean response that was divided out: the log of one
        band's power over that of all. The slots take the COLOUR_BANDS in turn, from the lowest.
    """

    lock: Lock
    taps: Spectra
    noise: NDArray[np.float32]
    colour: NDArray[np.float32]


@dataclass(frozen=True)
class _Sweeps:
    lock: Lock
    spectra: Spectra  # (slots, cells), at unit gain
    log_gain: NDArray[np.float32]
    weight: NDArray[np.float32]
    breaks: NDArray[np.bool_]  # True where a slot does not continue the one before


def derive_cir(
    locked: Iterable[tuple[Samples, Lock]],
    band: Band,
    nonce: bytes | None = None,
    taps: range = FACE_TAPS,
) -> Iterator[Cir]:
    """The CIR of each block. `taps` must include 0, the direct path."""
    # Half a period from the direct path, the room has died away.
    empty = band.cells // 2 + np.arange(min(NOISE_TAPS, band.cells // 3))
    to_taps = band.to_taps(np.concatenate([np.array(taps), empty]))
    near_and_empty = band.to_taps(np.concatenate([[-1, 0, 1], empty]))
    sweeps = (
        _cut(
            lock,
            [None if item is None else item[0] for item in around],
            band,
            nonce,
            near_and_empty,
        )
        for (_, lock), around in with_neighbours(locked, 1)
    )
    for centre, around in with_neighbours(sweeps, REFERENCE_BLOCKS):
        yield _against_reference(centre, around, to_taps, taps)


def _cut(
    lock: Lock,
    around: list[Samples | None],
    band: Band,
    nonce: bytes | None,
    near_and_empty: Spectra,
) -> _Sweeps:
    spectra, breaks = locked_spectra(lock, around, band, nonce)
    heard = power(spectra @ near_and_empty)
    direct = heard[:, :3].sum(axis=1) + TINY
    weight = 1 / (CLEAN_NOISE + (heard[:, 3:].mean(axis=1) + TINY) / direct)
    gain = np.sqrt(direct)
    return _Sweeps(lock, spectra * (1 / gain)[:, None], np.log(gain), weight, breaks)


def locked_spectra(
    lock: Lock, around: list[Samples | None], band: Band, nonce: bytes | None
) -> tuple[Spectra, NDArray[np.bool_]]:
    """The response in each slot of the middle of three blocks, and the slots that follow a gap."""
    slots, margin = band.probe.sweeps_per_block, 2 * band.length
    spectra = np.zeros((slots, band.cells), np.complex64)
    breaks = np.ones(slots, bool)
    if lock.stretches:
        samples = with_margins(around, lock.channel, band.rate_hz, margin)
    for stretch in lock.stretches:
        filled = slice(stretch.slot, stretch.slot + stretch.count)
        starts = margin + stretch.start + np.arange(stretch.count) * stretch.period
        signs = sweep_signs(nonce, stretch.sweep, stretch.count)
        spectra[filled] = band.spectra(samples, starts) * signs[:, None]
        breaks[filled] = False
        breaks[stretch.slot] = not stretch.continues
    return spectra, breaks


def with_margins(around: list[Samples | None], channel: int, rate_hz: int, margin: int) -> Samples:
    """One channel of the middle of three blocks, `margin` samples of each neighbour beside it."""
    before, block, after = around
    samples = np.zeros(rate_hz + 2 * margin, np.float32)
    if before is not None:
        samples[:margin] = before[-margin:, channel]
    if block is not None:
        samples[margin : margin + len(block)] = block[:, channel]
    if after is not None:
        head = after[:margin, channel]
        samples[margin + rate_hz :][: len(head)] = head
    return samples


@lru_cache(maxsize=32)
def _within_reach(first: int, slots: int, total: int) -> NDArray[np.float32]:
    distance = np.abs(np.arange(total) - np.arange(first, first + slots)[:, None])
    return np.asarray(distance <= REFERENCE_REACH_S * slots, np.float32)


@lru_cache(maxsize=4)
def _bands_in_turn(slots: int, cells: int) -> NDArray[np.float32]:
    within = np.arange(cells) * COLOUR_BANDS // cells == np.arange(slots)[:, None] % COLOUR_BANDS
    return np.asarray(within / np.maximum(within.sum(axis=1, keepdims=True), 1), np.float32)


def _against_reference(
    centre: _Sweeps, around: list[_Sweeps | None], to_taps: Spectra, taps: range
) -> Cir:
    slots = len(centre.weight)
    if not centre.lock.stretches:
        silent = np.zeros((slots, len(taps)), np.complex64)
        return Cir(centre.lock, silent, np.ones(slots, np.float32), np.zeros(slots, np.float32))

    present = [block for block in around if block is not None]
    first = slots * sum(block is not None for block in around[:REFERENCE_BLOCKS])
    breaks = np.concatenate([block.breaks for block in present])
    shares = _within_reach(first, slots, len(breaks))
    if breaks[1:].any():
        runs = np.cumsum(breaks)
        shares = shares * (runs == runs[first : first + slots, None])
    weight = np.concatenate([block.weight for block in present])
    mix = shares * weight
    mix *= 1 / (shares @ weight)[:, None]
    spectra = np.concatenate([block.spectra for block in present])
    reference = (mix @ spectra.view(np.float32)).view(np.complex64)
    usual_log_gain = mix @ np.concatenate([block.log_gain for block in present])

    level = power(reference)
    mean_level = level.mean(axis=1)
    inverse = 1 / (level + (WEAK_BIN_FLOOR * mean_level[:, None] + TINY))
    now = (centre.spectra * reference.conj() * inverse) @ to_taps
    still = ((level * inverse) @ to_taps.view(np.float32)).view(np.complex64)
    direct = taps.index(0)
    unit = still[:, direct].real + 1e-6
    gain = now[:, direct].real / unit
    moved = (now * (1 / np.maximum(gain, 0.1))[:, None] - still) * (1 / unit)[:, None]

    # A sweep with the wrong sign, or a reference that cancelled itself, is not this probe.
    misfit = np.maximum(0.5 - gain, 0) ** 2 + np.maximum(0.5 - mean_level, 0) ** 2
    noise = np.minimum(power(moved[:, len(taps) :]).mean(axis=1) + 4 * misfit, 1)
    face = moved[:, : len(taps)]
    face[:, direct].real = np.log(np.maximum(gain, 0.1)) + centre.log_gain - usual_log_gain
    face *= (1 - noise[:, None]) ** 2
    in_band = np.vecdot(level, _bands_in_turn(*level.shape))
    colour = np.log(in_band / (mean_level + 1e-6) + WEAK_BIN_FLOOR)
    return Cir(centre.lock, face.astype(np.complex64), noise.astype(np.float32), colour)
