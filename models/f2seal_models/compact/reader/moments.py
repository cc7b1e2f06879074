"""How the parts of the echo vary together in each second, in which a face leaves its signature.

Two faces that make the same movements turn them into different mixtures of the taps, because each
reflector's phase is set by where it sits.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from f2seal_models.compact.layout import GAIN, NEAR, NEAR_PARTS, PARTS
from f2seal_models.compact.reader.sight import RATE_HZ, Sight

CHANNELS = PARTS + NEAR_PARTS
CELLS = CHANNELS * (CHANNELS + 1) // 2
GUIDES = 2  # movements predicted from the speech
GUIDED_CELLS = GUIDES * (CHANNELS + 1)
RIDGE = 1e-4
GUIDE_RIDGE = 0.02


class Swing(NamedTuple):
    """The echo about the mean of each second. Each is (wearers, seconds, ...)."""

    path: Tensor  # (..., RATE_HZ, CHANNELS): the parts, then the speeds of the NEAR ones
    share: Tensor  # (..., RATE_HZ, 1): of each sample in its second
    mean: Tensor
    weight: Tensor  # of the second, from 0 to 1

    @classmethod
    def of(cls, sight: Sight) -> "Swing":
        trust = sight.trust
        share = trust / (trust.sum(dim=2, keepdim=True) + 0.01)
        mean = (sight.parts * share).sum(dim=2, keepdim=True)
        parts = sight.parts - mean
        near, sure = parts[..., NEAR], trust.sqrt()
        speed = _to_speed() @ (near * sure) - near * (_to_speed() @ sure)
        return cls(torch.cat([parts, speed], dim=3), share, mean.sum(dim=2), trust.mean(dim=2))

    def covariance(self) -> Tensor:
        """CELLS of it, the diagonal first."""
        cells = (self.path * self.share).transpose(2, 3) @ self.path
        return cells.reshape(int(cells.shape[0]), -1, CHANNELS**2)[..., _cells()[2]].float()

    def with_guides(self, guides: Tensor) -> Tensor:
        """GUIDED_CELLS: the variances of guides (..., RATE_HZ, GUIDES), then the covariances."""
        guides = guides - (guides * self.share).sum(dim=2, keepdim=True)
        weighted = guides * self.share
        cells = [(weighted[..., g : g + 1] * self.path).sum(dim=2) for g in range(GUIDES)]
        return torch.cat([(weighted * guides).sum(dim=2), *cells], dim=2)


def marks(covariance: Tensor) -> Tensor:
    """Log variances and correlations."""
    rows, columns, _ = _cells()
    variances = covariance[..., :CHANNELS] + RIDGE
    inverse = 1 / variances.sqrt()
    correlations = covariance[..., CHANNELS:] * inverse[..., rows] * inverse[..., columns]
    return torch.cat([variances.log() + 7, 2 * correlations], dim=-1)


def guided_marks(guided: Tensor, covariance: Tensor) -> Tensor:
    """Unlike the echo's own correlations, these show which way it turns as the mouth opens."""
    own = torch.sqrt(guided[..., :GUIDES] + GUIDE_RIDGE)
    sizes = torch.sqrt(covariance[..., :CHANNELS] + RIDGE)
    sizes = torch.cat([sizes * own[..., guide : guide + 1] for guide in range(GUIDES)], dim=-1)
    return torch.cat([own, 4 * guided[..., GUIDES:] / sizes], dim=-1)


def face_size(covariance: Tensor) -> Tensor:
    """How far the echo swings, the gain left out."""
    total = covariance[..., :PARTS].sum(dim=-1, keepdim=True)
    return torch.sqrt(torch.relu(total - covariance[..., GAIN : GAIN + 1]) + 4 * RIDGE)


@cache
def _cells() -> tuple[Tensor, Tensor, Tensor]:
    rows, columns = torch.triu_indices(CHANNELS, CHANNELS, 1)
    diagonal = torch.arange(CHANNELS) * (CHANNELS + 1)
    return rows, columns, torch.cat([diagonal, rows * CHANNELS + columns])


@cache
def _to_speed() -> Tensor:
    later = torch.arange(RATE_HZ) - torch.arange(RATE_HZ)[:, None]
    return 0.7 * later * (later.abs() == 1)
