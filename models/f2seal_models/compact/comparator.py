"""The comparator: is this window a new wearing of the enrolled face, or another face?

A few wearings cannot show how a fit varies, and no user can supply other faces. Both follow from
how sound travels, so this one network is trained beforehand, on simulated faces (`pretrain`).
"""

from importlib.resources import as_file, files
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from f2seal_models.compact.signature import MARKS, QUALITIES, TRAITS

WIDTH = 160
WEIGHTS = "comparator.npz"
STIFFNESS = (-3.0, -1.0, 1.0)  # logs of the cost of reaching along the wearings' differences
UNIT = 20.0  # of squared distance
NEAR_ENOUGH = 0.01  # in those units
SHARPNESS = 4  # of the soft minimum
BLEND_SHARE = 0.7


class Expectations(NamedTuple):
    """What a batch of wearers' enrolled wearings say of a new one. Each is (batch, ...)."""

    centre: Tensor
    gains: tuple[Tensor, Tensor]  # which departures from the centre matter, for this face
    slope: Tensor
    wearings: Tensor  # (batch, wearings, WIDTH): their own departures
    sizes: Tensor
    solvers: list[Tensor]  # from overlaps with the wearings to a blend of them, by STIFFNESS


class Comparator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.straight, self.bent = nn.Linear(MARKS, WIDTH), _layers(MARKS, WIDTH)
        self.spread = _layers(2 * WIDTH, WIDTH)
        self.expect = _layers(2 * WIDTH + TRAITS, 3 * WIDTH)
        self.first, self.second = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
        self.stiffness = nn.Parameter(torch.tensor(STIFFNESS))
        self.decide = _layers(WIDTH + 2 * len(STIFFNESS) + 2 + QUALITIES, 1)

    @classmethod
    def pretrained(cls) -> "Comparator":
        comparator = cls()
        with (
            as_file(files(__package__) / WEIGHTS) as path,
            np.load(path, allow_pickle=False) as npz,
        ):
            comparator.load_state_dict({name: torch.tensor(npz[name]).float() for name in npz})
        return comparator.requires_grad_(False)

    def expectations(self, marks: Tensor, traits: Tensor) -> Expectations:
        """marks: (batch, wearings, MARKS), in any order."""
        places = self._place(marks)
        centre = places.mean(dim=1, keepdim=True)
        spread = self.spread(torch.cat([places - centre, centre.expand_as(places)], dim=2))
        known = torch.cat([centre, spread.mean(dim=1, keepdim=True), traits], dim=2)
        first_gain, second_gain, slope = self.expect(known).chunk(3, dim=2)
        gains = 1 + first_gain, second_gain
        wearings = self._departure(places - centre, gains)
        gram = wearings @ wearings.mT / UNIT
        solvers = [
            torch.linalg.inv(gram + cost * torch.eye(gram.shape[1]))
            for cost in self.stiffness.exp()
        ]
        sizes = gram.diagonal(dim1=1, dim2=2)[:, None]
        return Expectations(centre, gains, slope, wearings, sizes, solvers)

    def forward(self, marks: Tensor, expected: Expectations) -> Tensor:
        """The log-likelihood ratio of the same face against another: (batch, windows, 1).

        A fit has few ways to vary, so a new wearing lies near some blend of the enrolled ones.
        """
        departure = self._departure(self._place(marks) - expected.centre, expected.gains)
        overlaps = departure @ expected.wearings.transpose(1, 2) / UNIT
        size = _dot(departure, departure) / UNIT
        distances = []
        for solver in expected.solvers:
            blend = overlaps @ solver
            distances += [size - _dot(blend, overlaps), _dot(blend, blend)]
        to_each = (torch.relu(size - 2 * overlaps + expected.sizes) + NEAR_ENOUGH).log()
        to_nearest = -(-SHARPNESS * to_each).exp().mean(dim=2, keepdim=True).log() / SHARPNESS
        unexplained = departure - BLEND_SHARE * blend @ expected.wearings  # the stiffest blend
        evidence = [
            torch.log(1 + unexplained * unexplained) + unexplained * expected.slope,
            (torch.relu(torch.cat(distances, dim=2)) + NEAR_ENOUGH).log(),
            to_each.mean(dim=2, keepdim=True),
            to_nearest,
            marks[:, :, -QUALITIES:],
        ]
        ratio: Tensor = self.decide(torch.cat(evidence, dim=2))
        return ratio

    def _place(self, marks: Tensor) -> Tensor:
        place: Tensor = self.straight(marks) + self.bent(marks)
        return place

    def _departure(self, change: Tensor, gains: tuple[Tensor, Tensor]) -> Tensor:
        departure: Tensor = self.first(change) * gains[0] + self.second(change) * gains[1]
        return departure


def _layers(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, outputs),
    )


def _dot(one: Tensor, other: Tensor) -> Tensor:
    return (one * other).sum(dim=2, keepdim=True)
