"""From audio to what the back ends read: the moments of normalised AM and FM cepstra."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.context import on_one_thread
from f2seal.replay.cochlea import Cochlea
from f2seal.replay.modulation import FRAMES_PER_S, FilterBank, Frames
from f2seal.replay.pieces import Piece, Samples, pieces

RANGE_DB = 40.0  # frames further below the piece's loudest are left out
SILENCE_DB = -90.0
MIN_SPEECH_S = 0.2
MIN_CONTRAST_DB = 2.0  # twice what steady noise rises and falls by
CONTRAST_FRAMES = 10


@dataclass(frozen=True)
class Features:
    """A piece with speech in it. moments: (kinds of feature, the upper triangle of a matrix)."""

    start_s: float
    end_s: float
    moments: NDArray[np.float32]


def speech_features(blocks: Iterable[Samples], rate_hz: int, top_hz: int) -> Iterator[Features]:
    """AM and FM, for each piece that holds speech. blocks: one second each, (frames, channels)."""
    return filter(None, on_one_thread(map(cochlear_features, pieces(blocks, rate_hz, top_hz))))


def cochlear_features(piece: Piece) -> Features | None:
    return modulation_features(piece, _cochlear_bank(piece.top_hz, piece.window_s))


def modulation_features(piece: Piece, bank: FilterBank) -> Features | None:
    if piece.end_s - piece.start_s < MIN_SPEECH_S:
        return None
    am, fm = bank.modulation(piece)
    speech = speech_frames(am)
    if not speech.any():
        return None
    moments = [normalised_moments(cepstra(frames[speech])) for frames in (np.log(am), fm)]
    return Features(piece.start_s, piece.end_s, np.stack(moments))


def speech_frames(amplitudes: Frames) -> NDArray[np.bool_]:
    """Which frames count: none, if the piece is silent, steady or too short."""
    level_db = 10 * np.log10(np.square(amplitudes).sum(axis=1))
    heard: NDArray[np.bool_] = level_db > max(level_db.max() - RANGE_DB, SILENCE_DB)
    if heard.sum() >= MIN_SPEECH_S * FRAMES_PER_S:
        typical_db = 20 * np.log10(amplitudes[heard]).mean(axis=1)
        smooth_db = np.convolve(typical_db, np.ones(CONTRAST_FRAMES) / CONTRAST_FRAMES, "valid")
        if np.ptp(np.percentile(smooth_db, [10, 90])) >= MIN_CONTRAST_DB:
            return heard
    return np.zeros_like(heard)


def cepstra(frames: Frames) -> Frames:
    """The cosine transform across channels, with every coefficient kept."""
    return frames @ _cosines(frames.shape[1])


def normalised_moments(frames: Frames) -> NDArray[np.float32]:
    """The second moments after each coefficient is brought to mean 0 and variance 1.

    That takes out the level and any fixed colouring. A Gaussian's mean log-likelihood over the
    frames is linear in these moments, so the frames themselves need not be kept.
    """
    centred = frames - frames.mean(axis=0)
    scaled = centred / np.maximum(centred.std(axis=0), np.float32(1e-6))
    return np.asarray((scaled.T @ scaled)[triangle(frames.shape[1])] / len(frames), np.float32)


@cache
def triangle(size: int) -> NDArray[np.bool_]:
    return np.triu(np.ones((size, size), np.bool_))


@cache
def _cosines(size: int) -> Frames:
    angles = np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(size))
    return np.asarray(np.cos(angles), np.float32)


@lru_cache(maxsize=4)
def _cochlear_bank(top_hz: int, window_s: float) -> FilterBank:
    return FilterBank(Cochlea(top_hz).channels, top_hz, window_s)
