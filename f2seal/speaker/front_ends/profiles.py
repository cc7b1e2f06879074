"""The `f2key` engine's evidence: the CIR profiles of F²Key's Algorithm 1, and its fine mel.

The probe is periodic, so the correlation at any delay is one matrix product away from a sweep's
spectrum. The algorithm's last line, which clips, needs a whole picture: the generator does it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Band, Samples, Spectra, pieces, power
from f2seal.echo.cir import locked_spectra, with_margins
from f2seal.echo.context import with_neighbours
from f2seal.echo.evidence import Evidence
from f2seal.echo.tracker import Lock
from f2seal.speaker.front_end import FrontEnd, Inputs, Locked, Signal

CHANNEL_S = 1 / 48_000
CHANNELS = range(-50, 50)  # about the highest peak
KEPT = CHANNELS[::3]  # the band resolves ten channels as one, so the rest can be interpolated
DIRECT = np.arange(-5, 6)  # in kept channels, three to a range cell; the gain is read here
SAVITZKY_GOLAY = np.array([-2, 3, 6, 7, 6, 3, -2]) / 21  # quadratic, over 21 channels
PEAK_SHARPNESS = 64  # the peak is a centroid, so that rounding cannot make it jump
MEAN_REACH_S = 1.5
MEAN_BLOCKS = 2
CLEAN_NOISE = 1e-3  # sweeps cleaner than this weigh alike in a mean
KNEE = 0.02  # profiles are linear below this and logarithmic above
STEPS_PER_NEPER = 24
TINY = 1e-18

MEL_BANDS = 256  # F²Key §6.2, as are the next two
MEL_TOP_HZ = 8000.0
MEL_WINDOW_S = 0.1


@dataclass(frozen=True)
class _Sweeps:
    lock: Lock
    spectra: Spectra  # (slots, cells), at unit gain
    full_view: Signal  # (slots, delays): magnitudes over the whole period
    noise: Signal  # (slots,)
    breaks: NDArray[np.bool_]  # True where a slot does not continue the one before


def derive(locked: Locked, band: Band, nonce: bytes | None) -> Iterator[Evidence]:
    cells_in_channel = CHANNEL_S * band.rate_hz / band.cell
    half = round(band.cells / 2 / cells_in_channel / KEPT.step)
    delays = np.arange(-half, half) * KEPT.step * cells_in_channel
    to_view, to_area = band.to_taps(delays), band.to_taps(np.array(KEPT) * cells_in_channel)
    sweeps = (
        _cut(lock, [None if item is None else item[0] for item in around], band, nonce, to_view)
        for (_, lock), around in with_neighbours(locked, 1)
    )
    for centre, around in with_neighbours(sweeps, MEAN_BLOCKS):
        if not centre.lock.stretches:
            yield Evidence.absent(len(centre.noise), len(KEPT) + 1)
            continue
        near = [block for block in around if block is not None]
        mix = _running_mean(near, sum(block is not None for block in around[:MEAN_BLOCKS]))
        curve = mix.mean(axis=0) @ np.concatenate([block.full_view for block in near])
        to_peak = band.to_taps(np.array([_highest_peak(curve, delays)])) * np.float32(band.cells)
        area = np.concatenate([block.spectra for block in near]) @ (to_peak * to_area)
        own = centre.spectra @ (to_peak * to_area)
        yield _quantise(centre, own, area, mix)


def _cut(
    lock: Lock, around: list[Samples | None], band: Band, nonce: bytes | None, to_view: Spectra
) -> _Sweeps:
    spectra, breaks = locked_spectra(lock, around, band, nonce)

    # Automatic gain follows any speech, live or not, and would pass for a mouth. It is read near
    # the direct path, because speech that leaks into the band adds to the power at every delay.
    view = power(spectra @ to_view)
    direct = view[:, view.shape[1] // 2 + DIRECT].sum(axis=1, keepdims=True) / 3 + TINY
    spectra, view = spectra / np.sqrt(direct), view / direct
    eighth = view.shape[1] // 8  # half a period from the direct path, the room has died away
    noise = (view[:, :eighth].mean(axis=1) + view[:, -eighth:].mean(axis=1)) / 2
    return _Sweeps(lock, spectra, np.sqrt(view), noise, breaks)


def _running_mean(near: list[_Sweeps], centre: int) -> Signal:
    """float32 (slots, sweeps in `near`): each one's share of the mean about each slot."""
    slots = len(near[centre].noise)
    own = np.arange(slots) + centre * slots
    runs = np.cumsum(np.concatenate([block.breaks for block in near]))
    within = np.abs(np.arange(len(runs)) - own[:, None]) <= MEAN_REACH_S * slots
    weight = 1 / (CLEAN_NOISE + np.concatenate([block.noise for block in near]))
    mix = (within & (runs == runs[own, None])) * weight
    return np.asarray(mix / mix.sum(axis=1, keepdims=True), np.float32)


def _highest_peak(curve: Signal, delays: NDArray[np.floating]) -> float:
    smooth = np.maximum(np.convolve(curve, SAVITZKY_GOLAY, "same"), TINY)
    share = (smooth / smooth.max()) ** PEAK_SHARPNESS
    return float(share @ delays / share.sum())


def _quantise(centre: _Sweeps, own: Spectra, area: Spectra, mix: Signal) -> Evidence:
    # Magnitudes lose the probe's code. A sweep with the wrong sign is not this probe.
    usual = (mix @ area.view(np.float32)).view(np.complex64)
    fit = (own * usual.conj()).real.sum(axis=1) / (power(own).sum(axis=1) + 1e-3)
    noise = np.clip(centre.noise + 4 * np.maximum(0.5 - fit, 0) ** 2, 1e-6, 1)
    moved = (np.abs(own) - mix @ np.abs(area)) * (1 - noise[:, None]) ** 2
    columns = [np.arcsinh(moved / KNEE) * STEPS_PER_NEPER, -10 * np.log10(noise)]
    codes = np.clip(np.rint(np.column_stack(columns)), -127, 127)
    return Evidence(centre.lock, codes.astype(np.int8))


def echo_inputs(evidence: Evidence) -> Inputs:
    codes = evidence.codes.T.astype(np.float32)
    profiles = np.asarray(np.sinh(codes[:-1] / STEPS_PER_NEPER) * KNEE, np.float32)
    return {"profiles": profiles, "snr_db": codes[-1:]}


def speech_inputs(blocks: Iterable[Samples], band: Band) -> Iterator[Inputs]:
    """Mel power. The bins up to 8 kHz are those of the paper's 1600-point FFT at 16 kHz."""
    rate_hz, slots = band.rate_hz, band.probe.sweeps_per_block
    length = max(round(MEL_WINDOW_S * rate_hz), 2)
    window = np.hanning(length + 1)[:-1].astype(np.float32)
    filters = _mel_filters(np.fft.rfftfreq(length, 1 / rate_hz))
    starts = np.rint((np.arange(slots) + 0.5) * rate_hz / slots + length / 2).astype(np.intp)

    def mel(around: list[Samples | None], channel: int) -> Signal:
        frames = pieces(with_margins(around, channel, rate_hz, length), starts, length)
        spectra = np.fft.rfft(frames * window, norm="forward")[:, : filters.shape[1]]
        return filters @ power(spectra.astype(np.complex64)).T

    for block, around in with_neighbours(blocks, 1):
        yield {"fine_mel": np.stack([mel(around, channel) for channel in range(block.shape[1])])}


def mel_edges_hz() -> NDArray[np.float64]:
    """(MEL_BANDS + 2,), on Slaney's scale: linear below 1 kHz and logarithmic above."""
    mels_per_neper = 27 / np.log(6.4)
    mels = np.linspace(0, 15 + mels_per_neper * np.log(MEL_TOP_HZ / 1000), MEL_BANDS + 2)
    return np.where(mels < 15, mels / 15, np.exp((mels - 15) / mels_per_neper)) * 1000


def _mel_filters(hz: NDArray[np.floating]) -> Signal:
    """Triangles of equal area, float32 (MEL_BANDS, bins)."""
    edges, hz = mel_edges_hz()[:, None], hz[hz <= MEL_TOP_HZ]
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hz - low) / (middle - low), (high - hz) / (high - middle))
    return np.asarray(np.maximum(triangles, 0) * 2 / (high - low), np.float32)


FRONT_END = FrontEnd(
    columns=len(KEPT) + 1,
    derive=derive,
    echo_rows={"profiles": len(KEPT), "snr_db": 1},
    echo_inputs=echo_inputs,
    speech_rows={"fine_mel": MEL_BANDS},
    speech_inputs=speech_inputs,
    most_batch_blocks=2,
)
