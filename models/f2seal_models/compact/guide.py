"""A linear guess, from the speech alone, at how one wearer's echo moves."""

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.compact.layout import GAIN, NEAR
from f2seal_models.compact.reader.moments import GUIDES, Swing
from f2seal_models.compact.reader.overlap import by_second
from f2seal_models.compact.reader.sight import RATE_HZ, STEP_SAMPLES
from f2seal_models.signals import blur

COARSE_BANDS = 10
LAGS = 9
TREND_SAMPLES = 5
RIDGE = 2e-3
FOLLOWED = [part for part in range(NEAR.start, NEAR.stop) if part != GAIN]
_POOLING = (
    torch.eye(COARSE_BANDS).repeat_interleave(BANDS // COARSE_BANDS, 1) * COARSE_BANDS / BANDS
)
_NEARBY = blur(torch.eye(RATE_HZ)[None], TREND_SAMPLES)[0]
_WITHOUT_TREND = torch.eye(RATE_HZ) - _NEARBY / _NEARBY.sum(dim=0)


def loudness_swings(mel: Tensor) -> Tensor:
    """From one recording's (1, BANDS, slots) to (1, seconds, COARSE_BANDS, RATE_HZ)."""
    loudness = torch.exp(4 * (mel - 0.7)) / 3  # unlike decibels, it hardly shows a background
    coarse = nn.functional.avg_pool1d(nn.functional.conv1d(loudness, _POOLING[..., None]), 2)
    return by_second(coarse, STEP_SAMPLES).transpose(2, 3) @ _WITHOUT_TREND


def fit_guide(heard: Tensor, echo: Swing) -> Tensor:
    """The filter (GUIDES, COARSE_BANDS, LAGS) of the directions that speech predicts best.

    The best comes first, and rises with the loudness, as the mouth's opening does.
    """
    every_lag = torch.eye(COARSE_BANDS * LAGS).reshape(-1, COARSE_BANDS, LAGS)
    lagged = guides(heard, every_lag).flatten(0, 2).double()
    moved = echo.path[..., FOLLOWED].flatten(0, 2).double()
    weight = (echo.share * echo.weight[..., None] * RATE_HZ).flatten(0, 2).double()
    gram = (lagged * weight).T @ lagged + torch.eye(len(every_lag)) * (weight.sum() + 1) * RIDGE
    regression = torch.linalg.solve(gram, (lagged * weight).T @ moved)
    predicted = lagged @ regression
    filters = (
        regression @ torch.linalg.eigh(predicted.T @ predicted).eigenvectors.flip(1)[:, :GUIDES]
    )
    guessed = lagged @ filters
    loudness = lagged[:, LAGS // 2 :: LAGS].sum(dim=1)
    filters *= torch.where(loudness @ guessed < 0, -1, 1) / (guessed.std(dim=0) + 1e-12)
    fitted: Tensor = filters.T.reshape(GUIDES, COARSE_BANDS, LAGS).float()
    return fitted


def guides(heard: Tensor, filters: Tensor) -> Tensor:
    """From `loudness_swings` to (1, seconds, RATE_HZ, guides). None looks beyond its second."""
    seconds = heard.reshape(-1, COARSE_BANDS, RATE_HZ)
    guessed = nn.functional.conv1d(seconds, filters, padding=LAGS // 2)
    return guessed.transpose(1, 2).reshape(1, -1, RATE_HZ, len(filters))
