"""What each second of echo shows, whoever's it is. Nothing here looks beyond that second."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal.echo.cir import COLOUR_BANDS
from f2seal_models.compact.layout import PARTS
from f2seal_models.compact.reader.layers import WIDTH, Gated
from f2seal_models.compact.reader.moments import CELLS, CHANNELS, Swing, face_size, marks
from f2seal_models.compact.reader.sight import Sight

SHAPES = WIDTH // 3
QUALITIES = 4


class Seconds(NamedTuple):
    """Each is (wearers, seconds, ...)."""

    features: Tensor
    weight: Tensor
    covariance: Tensor
    colour: Tensor


class Shapes(nn.Module):
    """A covariance does not show how the path curves. These learnt moments do."""

    def __init__(self) -> None:
        super().__init__()
        self.bend, self.slant = nn.Linear(CHANNELS, SHAPES), nn.Linear(CHANNELS, SHAPES)
        self.mix = nn.Linear(SHAPES, SHAPES)

    def forward(self, path: Tensor, share: Tensor) -> Tensor:
        shapes = nn.functional.silu(self.bend(path)) * self.slant(path)
        shapes = shapes + nn.functional.silu(self.mix(shapes))
        moments: Tensor = 4 * (share * shapes).sum(dim=2)
        return moments


class SecondsEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shapes = Shapes()
        self.from_shapes = nn.Linear(SHAPES, WIDTH, bias=False)
        self.from_marks = nn.Linear(CELLS + PARTS + COLOUR_BANDS + QUALITIES, WIDTH)
        self.layers = nn.Sequential(Gated(), Gated())

    def forward(self, sight: Sight, swing: Swing) -> Seconds:
        covariance, weight = swing.covariance(), swing.weight
        size, log_noise = face_size(covariance), (sight.noise.log() * swing.share).sum(dim=2)
        qualities = [log_noise / 2 + 4, size.log() + 2, weight, weight.sqrt()]
        plain = [marks(covariance), _squeezed(10 * swing.mean), sight.colour, *qualities]
        path = _squeezed(swing.path * (2 / size.reshape(int(size.shape[0]), -1, 1, 1)))
        shapes = self.shapes(path, swing.share)
        features = self.from_marks(torch.cat(plain, dim=2)) + self.from_shapes(shapes)
        return Seconds(self.layers(features), weight, covariance, sight.colour)


def _squeezed(values: Tensor) -> Tensor:
    return values / torch.sqrt(torch.sqrt(1 + values * values / 4))
