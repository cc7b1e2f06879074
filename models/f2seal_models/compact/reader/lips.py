"""From the echo back to the movements of the mouth, alike in every wearing of one face.

How a movement turns the taps depends on the fit. For each moment, a network gives the matrix that
undoes this, and how that matrix changes along the echo's path.
"""

from functools import cache

import torch
from torch import Tensor, nn

from f2seal_models.compact.layout import GAIN, PARTS
from f2seal_models.compact.reader.layers import WIDTH, Gated, evened
from f2seal_models.compact.reader.moments import face_size
from f2seal_models.compact.reader.places import Pool
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.signals import smooth

MOVEMENTS = 4
BENDS = 3


class Lips(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_window = nn.Linear(WIDTH, WIDTH, bias=False)
        self.layers = nn.Sequential(Gated(), Gated())
        self.to_matrix = nn.Linear(WIDTH, PARTS * (1 + BENDS) * MOVEMENTS)
        self.to_bends = nn.Linear(WIDTH, PARTS * (1 + BENDS))

    def forward(
        self, parts: Tensor, trust: Tensor, features: Tensor, recalled: Seconds, pool: Pool
    ) -> Tensor:
        """From (takes, pieces, ...) to (takes, MOVEMENTS, samples).

        The pieces lie end to end, and `pool` gives each the window of `recalled` around it.
        """
        takes, samples = int(parts.shape[0]), int(parts.shape[2])
        weight = pool(recalled.weight) + 0.02
        window, variances = (
            pool(rows * recalled.weight) / weight
            for rows in (recalled.features, recalled.covariance[..., :PARTS])
        )
        size = face_size(variances)
        hidden = evened(self.layers(features + self.from_window(window)))
        matrix = self.to_matrix(hidden).reshape(takes, -1, PARTS, (1 + BENDS) * MOVEMENTS)
        to_bends = self.to_bends(hidden).reshape(takes, -1, PARTS, 1 + BENDS)
        parts, trust = (
            rows.reshape(takes, -1, int(rows.shape[3])).transpose(1, 2) for rows in (parts, trust)
        )
        bridge, step, _ = _kernels()
        nearby = smooth(trust, bridge)
        bridged = smooth(parts * trust, bridge) / (nearby + 1e-3) * _without_gain()
        speed = smooth(bridged, step) * torch.clamp(10 * nearby, max=1)
        place, speed = (
            rows.transpose(1, 2).reshape(takes, -1, samples, PARTS) / size.reshape(takes, -1, 1, 1)
            for rows in (bridged, speed)
        )
        bends = torch.tanh(place @ to_bends / 2 + _unbent())
        moved = (speed @ matrix).reshape(takes, -1, 1 + BENDS, MOVEMENTS)
        moved = (moved * bends.reshape(takes, -1, 1 + BENDS, 1)).sum(dim=2)
        return _summed(moved.transpose(1, 2))


def at_syllable_pace(movements: Tensor) -> Tensor:
    """Of true movements, the part that `Lips` gives."""
    return _summed(smooth(movements, _kernels()[1]))


def _summed(steps: Tensor) -> Tensor:
    """From steps to places, with a leak, so that errors do not build up."""
    return smooth(steps, _kernels()[2])


@cache
def _without_gain() -> Tensor:
    """An automatic gain follows any speech, live or replayed, and would pass for a mouth."""
    return (torch.arange(PARTS) != GAIN).float()[:, None]


@cache
def _unbent() -> Tensor:
    return 1.5 * torch.eye(1 + BENDS)[0]


@cache
def _kernels() -> tuple[Tensor, Tensor, Tensor]:
    ago = 0.5 - torch.arange(-6, 7)
    bridge = torch.tensor([0.004, 0.05, 1, 0.05, 0.004])  # over a sweep that noise has drowned
    return bridge, torch.tensor([-1.0, 1, 0]), ago.sign() * (-ago.abs() / 2.5).exp() / 2
