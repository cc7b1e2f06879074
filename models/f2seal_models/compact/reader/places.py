"""A window of echo, or a whole wearing, as one point for the comparator."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from f2seal.echo.cir import COLOUR_BANDS
from f2seal_models.compact.reader.layers import WIDTH, Gated
from f2seal_models.compact.reader.moments import CELLS, GUIDED_CELLS, guided_marks, marks
from f2seal_models.compact.reader.seconds import Seconds

AMPLE_S = 15.0  # more tells no more of one wearing

Pool = Callable[[Tensor], Tensor]  # from (wearers, seconds, ...) to the sums over some windows


class Places(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_guided, self.follow = nn.Linear(GUIDED_CELLS, WIDTH, bias=False), Gated()
        self.to_heed = nn.Linear(WIDTH, 1)
        self.from_marks = nn.Linear(CELLS, WIDTH)
        self.from_rest = nn.Linear(GUIDED_CELLS + COLOUR_BANDS + 3, WIDTH, bias=False)
        self.settle = Gated()

    def forward(self, recalled: Seconds, guided: Tensor, pool: Pool) -> Tensor:
        """(wearers, windows, WIDTH). A second in which the face keeps still is heeded little."""
        following = self.from_guided(guided_marks(guided, recalled.covariance))
        features = self.follow(recalled.features + following)
        heed = recalled.weight * torch.sigmoid(self.to_heed(features))
        heeded, weight = pool(heed) + 0.01, pool(recalled.weight) + 0.02
        covariance, guided, colour = (
            pool(rows * recalled.weight) / weight
            for rows in (recalled.covariance, guided, recalled.colour)
        )
        length = (weight.clamp(max=AMPLE_S) + 0.1).log() - 1.5
        rest = [guided_marks(guided, covariance), colour, length, length * length, heeded / weight]
        places = pool(features * heed) / heeded + self.from_marks(marks(covariance))
        settled: Tensor = self.settle(places + self.from_rest(torch.cat(rest, dim=2)))
        return settled
