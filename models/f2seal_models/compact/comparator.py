"""The comparator: is a departure from a signature a new wearing, or another face?

A few wearings cannot show how a fit varies, and no user can supply other faces. Both follow from
how sound travels, so this one network is trained beforehand, on simulated faces (`pretrain`).
"""

from importlib.resources import as_file, files

import numpy as np
import torch
from torch import Tensor, nn

from f2seal_models.compact.signature import DEPARTURES, TRAITS

WIDTH = 192
WEIGHTS = "comparator.npz"


class Comparator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.expect = nn.Sequential(
            nn.Linear(TRAITS, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, 4 * WIDTH),
        )
        self.first, self.second = nn.Linear(DEPARTURES, WIDTH), nn.Linear(DEPARTURES, WIDTH)
        self.refine = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH))
        self.decide = nn.Sequential(
            nn.Linear(WIDTH, WIDTH // 2), nn.SiLU(), nn.Linear(WIDTH // 2, 1)
        )

    @classmethod
    def pretrained(cls) -> "Comparator":
        comparator = cls()
        with (
            as_file(files(__package__) / WEIGHTS) as path,
            np.load(path, allow_pickle=False) as npz,
        ):
            comparator.load_state_dict({name: torch.tensor(npz[name]).float() for name in npz})
        return comparator.requires_grad_(False)

    def expectations(self, traits: Tensor) -> tuple[Tensor, ...]:
        """Which departures matter, for a signature of this kind."""
        return tuple(self.expect(traits).chunk(4, dim=2))

    def forward(self, departures: Tensor, expectations: tuple[Tensor, ...]) -> Tensor:
        """The log-likelihood ratio of the same face against another: (batch, windows, 1)."""
        first_gain, second_gain, offset, slope = expectations
        hidden = self.first(departures) * (1 + first_gain) + self.second(departures) * second_gain
        hidden = hidden + 0.3 * offset
        hidden = torch.log(1 + hidden * hidden) + hidden * slope
        ratio: Tensor = self.decide(hidden + self.refine(hidden))
        return ratio
