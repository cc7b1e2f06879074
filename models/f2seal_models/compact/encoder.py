"""The small dilated network that reads either the echo or the speech."""

import torch
from torch import Tensor, nn

WIDTH = 32
MOVEMENT = 16  # the dimensions in which echo and speech are compared
DILATIONS = (1, 2, 4)  # 0.8 s of context


class Encoder(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(channels, WIDTH, 4, stride=2, padding=1)
        self.rest = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=dilation, dilation=dilation)
            for dilation in DILATIONS
        )

    def forward(self, signal: Tensor) -> Tensor:
        """(batch, channels, slots) to (batch, WIDTH, slots / 2)."""
        hidden = self.first(signal)
        for layer in self.rest:
            hidden = hidden + layer(nn.functional.silu(hidden))
        return nn.functional.silu(hidden)


def as_movement(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """From MOVEMENT + 1 rows: a movement, and how readily it matches whatever it meets.

    The movement is shorter than 1. Unlike a unit vector, one that knows nothing can stay near zero.
    """
    vectors, readiness = outputs[:, :MOVEMENT], outputs[:, MOVEMENT : MOVEMENT + 1]
    return vectors / torch.sqrt(1 + (vectors * vectors).sum(dim=1, keepdim=True)), 3 * readiness
