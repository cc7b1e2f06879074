"""What the reader's networks are built from, in operators that a checker allows."""

import torch
from torch import Tensor, nn

WIDTH = 192
HIDDEN = 256


class Gated(nn.Module):
    """A residual layer whose hidden units multiply in pairs, as phasors do."""

    def __init__(self) -> None:
        super().__init__()
        self.gate, self.value = nn.Linear(WIDTH, HIDDEN), nn.Linear(WIDTH, HIDDEN, bias=False)
        self.out = nn.Linear(HIDDEN, WIDTH, bias=False)

    def forward(self, rows: Tensor) -> Tensor:
        even = evened(rows)
        added: Tensor = self.out(nn.functional.silu(self.gate(even)) * self.value(even))
        return rows + added


def evened(rows: Tensor) -> Tensor:
    return rows * (1 / torch.sqrt((rows * rows).mean(dim=-1, keepdim=True) + 0.01))


def dot(one: Tensor, other: Tensor) -> Tensor:
    return (one * other).sum(dim=-1, keepdim=True)
