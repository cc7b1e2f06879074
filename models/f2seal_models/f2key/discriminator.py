"""pix2pix's discriminator, which tells real from inferred speech patch by patch."""

import torch
from torch import Tensor, nn

from f2seal_models.f2key.norm import InstanceNorm
from f2seal_models.f2key.pictures import MEL_CLIPS


class Discriminator(nn.Module):
    """With three halvings, each of its logits sees 70 by 70 pixels."""

    def __init__(self, width: int, halvings: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(1 + len(MEL_CLIPS), width, 4, 2, 1), nn.LeakyReLU(0.2)
        )
        for stride in [2] * (halvings - 1) + [1]:
            self.layers.append(nn.Conv2d(width, 2 * width, 4, stride, 1, bias=False))
            width *= 2
            self.layers.extend([InstanceNorm(width), nn.LeakyReLU(0.2)])
        self.layers.append(nn.Conv2d(width, 1, 4, 1, 1))

    def forward(self, echo: Tensor, speech: Tensor) -> Tensor:
        logits: Tensor = self.layers(torch.cat([echo, speech], dim=1))
        return logits
