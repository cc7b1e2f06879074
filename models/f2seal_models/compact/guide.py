"""A linear guess, from the speech alone, at how the echo moves."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.compact.layout import FACE_PARTS
from f2seal_models.compact.moments import GUIDES, Movement, without_trend
from f2seal_models.signals import blur

COARSE_BANDS = 10
LAGS, LAG_SLOTS = 9, 2
RIDGE = 2e-3
_POOLING = (
    torch.eye(COARSE_BANDS).repeat_interleave(BANDS // COARSE_BANDS, 1) * COARSE_BANDS / BANDS
)


def fit_guide(mels: Sequence[Tensor], echoes: Sequence[Movement]) -> Tensor:
    """The filter (GUIDES, COARSE_BANDS, LAGS) of the directions that speech predicts best."""
    every_lag = torch.eye(COARSE_BANDS * LAGS).reshape(-1, COARSE_BANDS, LAGS)
    lagged = torch.cat([guides(mel, every_lag)[0] for mel in mels], dim=1).double()
    moved = torch.cat([echo.parts[0, FACE_PARTS] for echo in echoes], dim=1).double()
    weight = torch.cat([echo.weight[0] for echo in echoes], dim=1).double()
    gram = (lagged * weight) @ lagged.T + torch.eye(len(lagged)) * (weight.sum() + 1) * RIDGE
    regression = torch.linalg.solve(gram, (lagged * weight) @ moved.T)
    predicted = regression.T @ lagged
    filters = regression @ torch.linalg.eigh(predicted @ predicted.T).eigenvectors[:, -GUIDES:]
    filters /= (filters.T @ lagged).std(dim=1) + 1e-12
    fitted: Tensor = filters.T.reshape(GUIDES, COARSE_BANDS, LAGS).float()
    return fitted


def guides(mel: Tensor, filters: Tensor) -> Tensor:
    loudness = torch.exp(4 * (mel - 0.7)) / 3  # unlike decibels, it hardly shows a background
    coarse = without_trend(blur(nn.functional.conv1d(loudness, _POOLING[..., None]), 1))
    return nn.functional.conv1d(coarse, filters, padding=LAGS // 2 * LAG_SLOTS, dilation=LAG_SLOTS)
