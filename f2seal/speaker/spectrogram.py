"""The speech band: a mel spectrogram on the CIR's time grid, and where there is speech in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Samples, pieces, power
from f2seal.echo.cir import with_margins
from f2seal.echo.context import with_neighbours

Levels = NDArray[np.float32]

BANDS = 40
BAND_RANGE_HZ = (80.0, 7600.0)  # far below the probe, so that no echo reaches the speech side
WINDOW_S = 0.05
RANGE_DB = 60.0  # kept below the loudest speech nearby
LEVEL_BLOCKS = 2
PEAK_REACH_S = 0.5
FADING_DB = 30.0  # a second beyond that
ABOVE_FLOOR_DB = 12.0  # speech stands this far above the quietest moment nearby,
BELOW_PEAK_DB = 30.0  # and is no further than this below the loudest, as breath and echo are
BACKGROUND_SHARE = 0.1  # of the slots nearby are no louder than the background
SILENT_POWER = 1e-13
GROUPS = 8  # of neighbouring bands
FAINTEST_GROUP = 10**-3.5  # of a slot's power
_TO_GROUPS = np.eye(GROUPS, dtype=np.float32).repeat(BANDS // GROUPS, axis=0)
# The whole band, then three parts of it: a hum hides a voice in the whole, and not from a listener.
_TO_PARTS = np.array(
    [[group in part for part in (range(8), (1, 2), (3, 4), (5, 6, 7))] for group in range(GROUPS)],
    np.float32,
)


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
    speech_db: float32 (channels, slots), above zero where there is speech.
    level_db: float32 (channels, slots), from full scale.
    contrast_db: float32 (channels, slots), from the background to the loudest slot nearby.
    variety_db: float32 (channels, slots), the SD of the spectrum's shape in the second around.
    """

    mel: Levels
    speech_db: Levels
    level_db: Levels
    contrast_db: Levels
    variety_db: Levels


def spectrograms(
    blocks: Iterable[Samples], rate_hz: int, slots: int, scale: Scale = MEL
) -> Iterator[Spectrogram]:
    length = max(round(WINDOW_S * rate_hz), 2)
    window = np.hanning(length + 2)[1:-1].astype(np.float32)
    filters = _mel_filters(np.fft.rfftfreq(length, 1 / rate_hz), scale)
    starts = np.rint((np.arange(slots) + 0.5) * rate_hz / slots + length / 2).astype(np.intp)

    def band_power(block: Samples, around: list[Samples | None]) -> Levels:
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
    centre: Levels, around: list[Levels | None], slots: int, range_db: float
) -> Spectrogram:
    channels, heard, _ = centre.shape
    groups = np.concatenate([block for block in around if block is not None], axis=1) @ _TO_GROUPS
    parts_db = 10 * np.log10(_TO_PARTS.T @ groups.mT)
    level_db = parts_db[:, 0]
    first = slots * sum(block is not None for block in around[:LEVEL_BLOCKS])
    fading_db = _fading_db(first, heard, level_db.shape[1], slots)
    peak_db = (level_db[:, None] - fading_db).max(axis=2)
    floor_db = parts_db.min(axis=2, keepdims=True)
    rank = int(BACKGROUND_SHARE * level_db.shape[1])
    background_db = np.partition(level_db, rank, axis=1)[:, rank, None]

    mel = np.zeros((channels, slots, BANDS), np.float32)
    mel[:, :heard] = np.maximum(1 + (10 * np.log10(centre) - peak_db[..., None]) / range_db, 0)
    own_db = parts_db[..., first : first + heard]
    threshold_db = np.maximum(floor_db + ABOVE_FLOOR_DB, peak_db[:, None] - BELOW_PEAK_DB)
    levels = np.full((4, channels, slots), 10 * np.log10(SILENT_POWER), np.float32)
    levels[..., :heard] = (
        (own_db - threshold_db).max(axis=1),
        own_db[:, 0],
        peak_db - background_db,
        _variety_db(groups, fading_db == 0),
    )
    return Spectrogram(mel, *levels)


def _variety_db(groups: Levels, near: NDArray[np.bool_]) -> Levels:
    """Each slot counts by its amplitude, so that pauses add nothing. near: (slots, all slots)."""
    total = groups.sum(axis=2, keepdims=True)
    shape_db = 10 * np.log10(groups / total + FAINTEST_GROUP)
    shares = near * np.sqrt(total).mT
    shares /= shares.sum(axis=2, keepdims=True)
    variance = (shares @ shape_db**2 - (shares @ shape_db) ** 2).mean(axis=2)
    return np.asarray(np.sqrt(np.maximum(variance, 0)), np.float32)


@lru_cache(maxsize=32)
def _fading_db(first: int, heard: int, total: int, slots: int) -> Levels:
    """Loud moments count for less with distance, so that the reference level has no steps."""
    distance_s = np.abs(np.arange(total) - np.arange(first, first + heard)[:, None]) / slots
    return np.asarray(FADING_DB * np.maximum(distance_s - PEAK_REACH_S, 0) ** 2, np.float32)


def _mel_filters(hz: NDArray[np.floating], scale: Scale) -> Levels:
    """Triangles, float32 (bins, BANDS), over the bins up to the top of the speech band."""
    low, high = (np.log1p(edge / scale.knee_hz) for edge in (scale.low_hz, scale.high_hz))
    place = (np.log1p(hz[hz <= scale.high_hz] / scale.knee_hz) - low) / (high - low) * (BANDS + 1)
    triangles = np.maximum(1 - np.abs(place[:, None] - np.arange(1, BANDS + 1)), 0)
    return np.asarray(triangles, np.float32)
