"""The evidence as the reader takes it: second by second, with the sweeps merged in pairs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal.echo.cir import COLOUR_BANDS
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal_models.compact.layout import SLOTS_PER_S, STEP_SLOTS
from f2seal_models.compact.reader.overlap import by_second
from f2seal_models.signals import noise_power

RATE_HZ = SLOTS_PER_S // 2
STEP_SAMPLES = STEP_SLOTS // 2
HALF_TRUSTED_NOISE = 2e-3


class Sight(NamedTuple):
    """Each tensor starts with the same axes, of which the last is of seconds."""

    parts: Tensor  # (..., RATE_HZ, PARTS)
    noise: Tensor  # (..., RATE_HZ, 1): a half where there is no sweep
    colour: Tensor  # (..., COLOUR_BANDS)

    @classmethod
    def of(cls, echo: Tensor, snr_db: Tensor, colour: Tensor) -> "Sight":
        """From one recording's evidence, each (1, rows, slots), to its overlapping seconds."""
        clean = 1 / noise_power(snr_db)
        share = nn.functional.avg_pool1d(clean, 2)
        parts = nn.functional.avg_pool1d(echo * clean, 2) / share
        swept = snr_db.clamp(0, 1)  # a slot with no sweep has no colour
        coloured, counted = (
            by_second(rows, STEP_SLOTS).reshape(1, -1, STEPS_PER_BLOCK, COLOUR_BANDS).sum(dim=2)
            for rows in (colour * swept, swept)
        )
        parts, noise = (by_second(rows, STEP_SAMPLES) for rows in (parts, 0.5 / share))
        return cls(parts, noise, coloured / (counted + 1e-3))

    @property
    def trust(self) -> Tensor:
        """Of each sample, from 0 to 1."""
        return torch.relu(1 - 2.1 * self.noise) / (1 + self.noise / HALF_TRUSTED_NOISE)
