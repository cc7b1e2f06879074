"""The generator: pix2pix's U-Net, from a picture of the echo to one of the speech."""

import torch
from torch import Tensor, nn

from f2seal_models.f2key.norm import InstanceNorm
from f2seal_models.f2key.pictures import MEL_CLIPS

UNDROPPED_LEVELS = 4  # the outermost


class UNet(nn.Module):
    """Halves the picture down to one pixel, and doubles it back, with a skip at every level."""

    def __init__(self, side: int, width: int) -> None:
        super().__init__()
        levels = side.bit_length() - 1
        widths = [width * min(2**level, 8) for level in range(levels)]
        self.down = nn.ModuleList([nn.Conv2d(1, width, 4, 2, 1)])
        last = nn.ConvTranspose2d(2 * width, len(MEL_CLIPS), 4, 2, 1)
        self.up = nn.ModuleList([nn.Sequential(nn.ReLU(), last)])
        for level in range(1, levels):
            outer, inner, innermost = widths[level - 1], widths[level], level == levels - 1
            down = nn.Sequential(nn.LeakyReLU(0.2), nn.Conv2d(outer, inner, 4, 2, 1, bias=False))
            doubling = nn.ConvTranspose2d(inner * (2 - innermost), outer, 4, 2, 1, bias=False)
            up = nn.Sequential(nn.ReLU(), doubling, InstanceNorm(outer))
            if not innermost:
                down.append(InstanceNorm(inner))
                if level >= UNDROPPED_LEVELS:
                    up.append(nn.Dropout(0.5))
            self.down.append(down)
            self.up.append(up)

    def forward(self, picture: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for down in self.down:
            picture = down(picture)
            skips.append(picture)
        picture = self.up[-1](skips.pop())
        while skips:
            picture = self.up[len(skips) - 1](torch.cat([skips.pop(), picture], dim=1))
        return torch.tanh(picture)
