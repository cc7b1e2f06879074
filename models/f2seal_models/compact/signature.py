"""A wearer's signature, and how a window of a recording departs from it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from f2seal_models.compact.moments import CHANNELS, ECHO_CHANNELS, GUIDES, Moments

_PAIRS = torch.triu_indices(CHANNELS, CHANNELS, 1)
_ECHO_ROWS = torch.tril_indices(CHANNELS, CHANNELS)[:, GUIDES * (GUIDES + 1) // 2 :]
SHAPE = _PAIRS.shape[1] + CHANNELS
TRAITS = _ECHO_ROWS.shape[1] + SHAPE + 3
DEPARTURES = 2 * SHAPE + 4
RIDGE = 0.01


@dataclass(frozen=True)
class Signature:
    """Of a batch of wearers. Every tensor is (batch, 1, ...), to broadcast over windows."""

    ridge: Tensor
    scaling: Tensor  # to guides in order of use, and an echo of standard size
    whitening: Tensor  # on from there, to the identity
    mean: Tensor
    spread: Tensor
    log_noise: Tensor
    traits: Tensor  # (batch, 1, TRAITS): what kind of signature this is

    @classmethod
    def of(cls, enrolled: Moments, wearings: int) -> "Signature":
        share = enrolled.weight / enrolled.weight.sum(dim=1, keepdim=True)
        # Lively windows would otherwise drown out calm ones.
        levelled = share * (_echo_power(enrolled.covariance) + 1e-5).rsqrt()
        levelled /= levelled.sum(dim=1, keepdim=True)
        usual = (enrolled.covariance * levelled[..., None, None]).sum(dim=1, keepdim=True)
        power = _echo_power(usual)[..., None] + 1e-9
        guide_power = usual.diagonal(dim1=2, dim2=3)[..., :GUIDES] + 1e-6
        ridge = RIDGE * torch.diag_embed(
            torch.cat([guide_power, power.expand(-1, 1, ECHO_CHANNELS)], 2)
        )
        usual = usual + ridge

        scaling = torch.zeros_like(usual)
        scaling[..., :GUIDES, :GUIDES] = _ordered_guides(usual)
        scaling[..., GUIDES:, GUIDES:] = torch.eye(ECHO_CHANNELS) * (3 / power[..., None]).sqrt()
        root = torch.linalg.cholesky(scaling @ usual @ scaling.mT)
        whitening = torch.linalg.solve_triangular(root, scaling, upper=False)

        shapes = _shapes(enrolled.covariance + ridge, scaling, whitening)
        mean = (shapes * share[..., None]).sum(dim=1, keepdim=True)
        spread = (((shapes - mean) ** 2 * share[..., None]).sum(dim=1, keepdim=True) + 0.03).sqrt()
        log_noise = (enrolled.noise.log() * share).sum(dim=1, keepdim=True)[..., None]
        traits = [
            2 * root[..., _ECHO_ROWS[0], _ECHO_ROWS[1]],
            spread[..., :SHAPE].log() + 1,
            (power.log() + 5) / 2,
            (power.log() - log_noise - 3) / 2,
            torch.full_like(power, min(wearings, 5)).log() - 1,
        ]
        return cls(ridge, scaling, whitening, mean, spread, log_noise, torch.cat(traits, dim=2))

    def departures(self, windows: Moments) -> Tensor:
        """(batch, windows, DEPARTURES)."""
        batch = int(self.mean.shape[0])
        change = _shapes(windows.covariance + self.ridge, self.scaling, self.whitening) - self.mean
        surprise = change / self.spread
        surprise = surprise * surprise
        overall = [
            windows.weight.reshape(batch, -1, 1).log() - 4,
            windows.noise.reshape(batch, -1, 1).log() - self.log_noise,
            2 * surprise[:, :, :SHAPE].mean(dim=2, keepdim=True).log(),
            2 * surprise[:, :, SHAPE : 2 * SHAPE].mean(dim=2, keepdim=True).log(),
        ]
        return torch.cat([change, *overall], dim=2)


def _echo_power(covariance: Tensor) -> Tensor:
    return covariance.diagonal(dim1=2, dim2=3)[..., GUIDES:-1].sum(dim=2)


def _ordered_guides(covariance: Tensor) -> Tensor:
    """Makes the guides uncorrelated, with the one that explains most of the echo first."""
    unmix = torch.linalg.inv(torch.linalg.cholesky(covariance[..., :GUIDES, :GUIDES]))
    explained = unmix @ covariance[..., :GUIDES, GUIDES:-1]
    order = torch.linalg.eigh(explained @ explained.mT).eigenvectors.flip(-1).mT
    signs = torch.where((order @ explained)[..., :1] < 0, -1.0, 1.0)
    ordered: Tensor = order @ unmix * signs
    return ordered


def _shapes(covariance: Tensor, scaling: Tensor, whitening: Tensor) -> Tensor:
    """Correlations and log variances, in both sets of coordinates: (batch, windows, 2 * SHAPE)."""
    shapes = []
    for basis in (whitening, scaling):
        moved = basis @ covariance @ basis.transpose(2, 3)
        cells = moved.reshape(int(basis.shape[0]), -1, CHANNELS**2)
        variances = cells[:, :, torch.arange(CHANNELS) * (CHANNELS + 1)]
        sizes = torch.sqrt(variances[:, :, _PAIRS[0]] * variances[:, :, _PAIRS[1]])
        shapes += [2 * cells[:, :, _PAIRS[0] * CHANNELS + _PAIRS[1]] / sizes, 0.7 * variances.log()]
    return torch.cat(shapes, dim=2)
