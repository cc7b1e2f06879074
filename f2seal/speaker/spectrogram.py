"""The speech band: a mel spectrogram on the CIR's time grid, with its levels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Samples, pieces, power
from f2seal.echo.cir import with_margins
from f2seal.echo.context import with_neighbours
from f2seal.speaker.levels import GROUPS, SILENT_POWER, Levels, Values

BANDS = 40
BAND_RANGE_HZ = (80.0, 7600.0)  # far below the probe, so that no echo reaches the speech side
WINDOW_S = 0.05
RANGE_DB = 60.0  # kept below the loudest speech nearby
LEVEL_BLOCKS = 2
_TO_GROUPS = np.eye(GROUPS, dtype=np.float32).repeat(BANDS // GROUPS, axis=0)


@dataclass(frozen=True)
class Scale:
    """BANDS bands, evenly spaced below `knee_hz` and logarithmically above it."""

    low_hz: float
    high_hz: float
    knee_hz: float
    range_db: float


MEL = Scale(*BAND_RANGE_HZ, knee_hz=700.0, range_db=RANGE_DB)


@dataclass(frozen=True)
class Spectrogram:
    """One block.

    mel: float32 (channels, slots, BANDS), from 0 (`range_db` down) to 1 (the loudest slot nearby).
    """

    mel: Values
    levels: Levels


def spectrograms(
    blocks: Iterable[Samples], rate_hz: int, slots: int, scale: Scale = MEL
) -> Iterator[Spectrogram]:
    length = max(round(WINDOW_S * rate_hz), 2)
    window = np.hanning(length + 2)[1:-1].astype(np.float32)
    filters = _mel_filters(np.fft.rfftfreq(length, 1 / rate_hz), scale)
    starts = np.rint((np.arange(slots) + 0.5) * rate_hz / slots + length / 2).astype(np.intp)

    def band_power(block: Samples, around: list[Samples | None]) -> Values:
        channels = []
        for channel in range(block.shape[1]):
            samples = with_margins(around, channel, rate_hz, length)
            frames = pieces(samples, starts, length)
            frames *= window
            spectra = np.fft.rfft(frames, norm="forward")[:, : len(filters)]
            channels.append(power(spectra.astype(np.complex64, copy=False)) @ filters)
        heard = max(-(-len(block) * slots // rate_hz), 1)  # the last block can be short
        return np.stack(channels)[:, :heard] + np.float32(SILENT_POWER)

    powers = (band_power(block, around) for block, around in with_neighbours(blocks, 1))
    for centre, around in with_neighbours(powers, LEVEL_BLOCKS):
        yield _against_surroundings(centre, around, slots, scale.range_db)


def _against_surroundings(
    centre: Values, around: list[Values | None], slots: int, range_db: float
) -> Spectrogram:
    channels, heard, _ = centre.shape
    groups = np.concatenate([block for block in around if block is not None], axis=1) @ _TO_GROUPS
    first = slots * sum(block is not None for block in around[:LEVEL_BLOCKS])
    levels = Levels.of(groups, range(first, first + heard), slots)
    mel = np.zeros((channels, slots, BANDS), np.float32)
    below_db = levels.peak_db[:, :heard, None] - 10 * np.log10(centre)
    mel[:, :heard] = np.maximum(1 - below_db / range_db, 0)
    return Spectrogram(mel, levels)


def _mel_filters(hz: NDArray[np.floating], scale: Scale) -> Values:
    """Triangles, float32 (bins, BANDS), over the bins up to the top of the speech band."""
    low, high = (np.log1p(edge / scale.knee_hz) for edge in (scale.low_hz, scale.high_hz))
    place = (np.log1p(hz[hz <= scale.high_hz] / scale.knee_hz) - low) / (high - low) * (BANDS + 1)
    triangles = np.maximum(1 - np.abs(place[:, None] - np.arange(1, BANDS + 1)), 0)
    return np.asarray(triangles, np.float32)
