"""A wearer's own coordinates, in which the comparator is shown each wearing and each window."""

from dataclasses import dataclass

import torch
from torch import Tensor

from f2seal.echo.cir import COLOUR_BANDS
from f2seal_models.compact.layout import FACE_PARTS, GAIN, PARTS
from f2seal_models.compact.moments import CHANNELS, GUIDES, Moments

_PAIRS = torch.triu_indices(CHANNELS, CHANNELS, 1)
_FACE_ALONE = [GUIDES + part for part in FACE_PARTS]
QUALITIES = 2  # the last of the marks: how much a window holds, and how noisy it is
MARKS = _PAIRS.shape[1] + CHANNELS + COLOUR_BANDS + QUALITIES
TRAITS = 3
RIDGE = 0.012
AMPLE_WEIGHT = 400.0  # about 15 s of talk; more tells no more of one wearing


@dataclass(frozen=True)
class Signature:
    """Of a batch of wearers. Every tensor is (batch, 1, ...), to broadcast over windows."""

    scaling: Tensor  # to guides in order of use, and an echo of standard size
    colour: Tensor
    log_noise: Tensor
    traits: Tensor

    @classmethod
    def of(cls, wearings: Moments) -> "Signature":
        usual = wearings.covariance.mean(dim=1, keepdim=True)
        power = usual.diagonal(dim1=2, dim2=3)[..., _FACE_ALONE].sum(dim=2, keepdim=True) + 1e-9
        scaling = torch.zeros_like(usual)
        scaling[..., :GUIDES, :GUIDES] = _ordered_guides(usual)
        scaling[..., GUIDES:, GUIDES:] = torch.eye(PARTS) * (3 / power[..., None]).sqrt()
        log_noise = wearings.noise.log().mean(dim=1, keepdim=True)[..., None]
        traits = [
            (power.log() + 5) / 2,
            (power.log() - log_noise - 3) / 2,
            torch.full_like(power, wearings.noise.shape[1]).log() - 1,
        ]
        return cls(scaling, wearings.colour.mean(1, keepdim=True), log_noise, torch.cat(traits, 2))

    def marks(self, windows: Moments) -> Tensor:
        """(batch, windows, MARKS): correlations, log variances, colouring, and the QUALITIES.

        Only a change in the colouring is shown, since most of the colouring is the headset's.
        """
        batch = int(self.colour.shape[0])
        scaled = self.scaling @ windows.covariance @ self.scaling.transpose(2, 3)
        cells = (scaled + RIDGE * torch.eye(CHANNELS)).reshape(batch, -1, CHANNELS**2)
        variances = cells[:, :, torch.arange(CHANNELS) * (CHANNELS + 1)]
        sizes = torch.sqrt(variances[:, :, _PAIRS[0]] * variances[:, :, _PAIRS[1]])
        change = windows.colour - self.colour
        marks = [
            2 * cells[:, :, _PAIRS[0] * CHANNELS + _PAIRS[1]] / sizes,
            0.7 * variances.log(),
            3 * (change - change.mean(dim=2, keepdim=True)),
            windows.weight.clamp(max=AMPLE_WEIGHT).reshape(batch, -1, 1).log() - 5,
            windows.noise.reshape(batch, -1, 1).log() - self.log_noise,
        ]
        return torch.cat(marks, dim=2)


def _ordered_guides(covariance: Tensor) -> Tensor:
    """Makes the guides uncorrelated, with the one that explains most of the echo first."""
    own = covariance[..., :GUIDES, :GUIDES] + 1e-6 * torch.eye(GUIDES)
    unmix = torch.linalg.inv(torch.linalg.cholesky(own))
    explained = unmix @ covariance[..., :GUIDES, _FACE_ALONE]
    order = torch.linalg.eigh(explained @ explained.mT).eigenvectors.flip(-1).mT
    signs = torch.where(
        order @ unmix @ covariance[..., :GUIDES, GUIDES + GAIN + 1, None] < 0, -1, 1
    )
    ordered: Tensor = order @ unmix * signs
    return ordered
