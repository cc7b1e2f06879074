"""A linear guess, from the speech alone, at how one wearer's echo moves."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.compact.layout import GAIN, NEAR
from f2seal_models.compact.reader.moments import GUIDES, Swing
from f2seal_models.compact.reader.sight import RATE_HZ
from f2seal_models.signals import blur

COARSE_BANDS = 10
LAGS = 9
TREND_SAMPLES = 5
RIDGE = 2e-3
FOLLOWED = [part for part in range(NEAR.start, NEAR.stop) if part != GAIN]
_POOLING = (
    torch.eye(COARSE_BANDS).repeat_interleave(BANDS // COARSE_BANDS, 1) * COARSE_BANDS / BANDS
)


def fit_guide(mels: Sequence[Tensor], swings: Sequence[Swing]) -> Tensor:
    """The filter (GUIDES, COARSE_BANDS, LAGS) of the directions that speech predicts best.

    The best comes first, and rises with the loudness, as the mouth's opening does.
    """
    every_lag = torch.eye(COARSE_BANDS * LAGS).reshape(-1, COARSE_BANDS, LAGS)
    lagged = torch.cat([guides(mel, every_lag) for mel in mels], dim=1).flatten(0, 2).double()
    echo = Swing(*(torch.cat(rows, dim=1) for rows in zip(*swings, strict=True)))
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


def guides(mel: Tensor, filters: Tensor) -> Tensor:
    """From one recording's (1, BANDS, slots) to (1, seconds, RATE_HZ, guides)."""
    loudness = torch.exp(4 * (mel - 0.7)) / 3  # unlike decibels, it hardly shows a background
    coarse = nn.functional.avg_pool1d(nn.functional.conv1d(loudness, _POOLING[..., None]), 2)
    guessed = nn.functional.conv1d(coarse - blur(coarse, TREND_SAMPLES), filters, padding=LAGS // 2)
    return guessed.transpose(1, 2).reshape(1, -1, RATE_HZ, len(filters))
