"""The comparator: is this window a new wearing of the enrolled face, or another face?"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal_models.compact.reader.layers import WIDTH, Gated, dot, evened

STIFFNESS = (-3.0, -1.0, 1.0)  # logs of the cost of reaching along the wearings' differences
UNIT = WIDTH / 4  # of squared distance
NEAR_ENOUGH = 0.01  # in those units
SHARPNESS = 4  # of the soft minimum
BLEND_SHARE = 0.7


class Expectations(NamedTuple):
    """What a batch of wearers' enrolled wearings say of a new one. Each is (wearers, ...)."""

    centre: Tensor
    gains: tuple[Tensor, Tensor]  # which departures from the centre matter, for this face
    known: Tensor
    wearings: Tensor  # (wearers, wearings, WIDTH): their own departures
    share: Tensor  # (wearers, 1, wearings): equal, or 0 where a wearer has fewer
    sizes: Tensor
    solvers: Tensor  # from overlaps with the wearings to a blend of them, for each STIFFNESS


class Comparator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_centre, self.from_count = nn.Linear(WIDTH, WIDTH), nn.Linear(1, WIDTH)
        self.spread, self.expect = Gated(), Gated()
        self.to_expected = nn.Linear(WIDTH, 3 * WIDTH)
        self.first, self.second = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
        self.stiffness = nn.Parameter(torch.tensor(STIFFNESS))
        self.from_miss, self.from_place = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(2))
        self.from_distances = nn.Linear(2 * len(STIFFNESS) + 2, WIDTH)
        self.decide = nn.Sequential(Gated(), Gated(), nn.Linear(WIDTH, 1))

    def expectations(self, places: Tensor, worn: Tensor) -> Expectations:
        """places: (wearers, wearings, WIDTH), in any order. worn: 1, or 0 for one to ignore."""
        count = worn.sum(dim=1, keepdim=True)
        share = (worn / count).mT
        centre = share @ places
        spread = share @ self.spread(places - centre + self.from_centre(centre))
        known = evened(self.expect(spread + self.from_count(count.log() - 1)))
        first_gain, second_gain, known = self.to_expected(known).chunk(3, dim=2)
        gains = 1 + first_gain / 2, second_gain / 2
        wearings = self._departure(places - centre, gains) * worn
        gram = wearings @ wearings.mT / UNIT
        stiff = gram[:, None] + self.stiffness.exp()[:, None, None] * torch.eye(gram.shape[1])
        sizes = gram.diagonal(dim1=1, dim2=2)[:, None]
        solvers = torch.linalg.inv_ex(stiff).inverse.movedim(1, 0)  # `inv` would wait for a GPU
        return Expectations(centre, gains, known, wearings, share, sizes, solvers)

    def forward(self, places: Tensor, expected: Expectations) -> Tensor:
        """The log-likelihood ratio of the same face against another: (wearers, windows, 1).

        A fit has few ways to vary, so a new wearing lies near some blend of the enrolled ones.
        """
        departure = self._departure(places - expected.centre, expected.gains)
        overlaps = departure @ expected.wearings.transpose(1, 2) / UNIT
        size = dot(departure, departure) / UNIT
        distances = []
        for solver in expected.solvers:
            blend = overlaps @ solver
            distances += [size - dot(blend, overlaps), dot(blend, blend)]
        to_each = (torch.relu(size - 2 * overlaps + expected.sizes) + NEAR_ENOUGH).log()
        to_nearest = -dot((-SHARPNESS * to_each).exp(), expected.share).log() / SHARPNESS
        logs = (torch.relu(torch.cat(distances, dim=2)) + NEAR_ENOUGH).log()
        logs = torch.cat([logs, dot(to_each, expected.share), to_nearest], dim=2)
        miss = departure - BLEND_SHARE * blend @ expected.wearings  # the stiffest blend
        evidence = self.from_miss(torch.log(1 + miss * miss)) + self.from_distances(logs)
        evidence = evidence + self.from_place(places - expected.centre) / 4 + expected.known / 2
        ratio: Tensor = self.decide(evidence)
        return ratio

    def _departure(self, change: Tensor, gains: tuple[Tensor, Tensor]) -> Tensor:
        departure: Tensor = self.first(change) * gains[0] + self.second(change) * gains[1]
        return departure
