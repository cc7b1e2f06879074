"""The verifier: how alike a real and an inferred picture of speech are. F²Key §7.2."""

import torch
from torch import Tensor, nn

from f2seal_models.f2key.presets import Preset
from f2seal_models.f2key.vit import ViT

TRIPLET_MARGIN = 3.0
HINGE_MARGIN = 0.2


class Siamese(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.backbone = ViT(preset)
        # From distance to similarity. Drawn at random, it would be upside down half the time.
        self.slope = nn.Parameter(torch.tensor(-0.5))
        self.intercept = nn.Parameter(torch.tensor(2.0))
        self.threshold = nn.Parameter(torch.tensor(0.5))

    def forward(self, real: Tensor, inferred: Tensor) -> Tensor:
        """(pictures, 1, 1): the log odds of the similarity, less those of the threshold."""
        distance = _distance(self.backbone(real), self.backbone(inferred))
        threshold = self.threshold.clamp(0.01, 0.99)
        return self._log_odds(distance) - (threshold / (1 - threshold)).log()

    def loss(self, anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        real, own, other = self.backbone(torch.cat([anchor, positive, negative])).chunk(3)
        near, far = _distance(real, own), _distance(real, other)
        triplet = (near - far + TRIPLET_MARGIN).relu()
        above, below = (self._log_odds(d).sigmoid() - self.threshold for d in (near, far))
        hinge = (HINGE_MARGIN - above).relu() + (HINGE_MARGIN + below).relu()
        return (triplet + hinge).sum()

    def _log_odds(self, distance: Tensor) -> Tensor:
        return self.slope * distance + self.intercept


def _distance(one: Tensor, other: Tensor) -> Tensor:
    apart = one - other
    return ((apart * apart).sum(dim=2, keepdim=True) + 1e-6).sqrt()
