"""A batch of spectrograms, (batch, BANDS, slots), as they might be heard on another day."""

import math

import torch
from torch import Tensor

from f2seal.speaker.spectrogram import BANDS, RANGE_DB

COSINES = torch.cos(torch.outer(torch.arange(BANDS), (torch.arange(BANDS) + 0.5) * math.pi / BANDS))
NEPERS = RANGE_DB * math.log(10) / 10  # of power, in one unit of the spectrogram
BACKGROUND_BELOW = (0.1, 0.8)  # in those units
NOTE_SLOTS = 12
EFFORT_SPREAD = 0.05


def stretched(mel: Tensor, by: Tensor, rng: torch.Generator) -> Tensor:
    """As if from a longer or shorter throat, at another pitch. by: (batch, 1)."""
    bands = torch.arange(BANDS)
    source = bands * (1 + by) + 0.45 * torch.randn(by.shape, generator=rng)
    return (1 - (source.clamp(0, BANDS - 1)[..., None] - bands).abs()).relu() @ mel


def with_other_effort(mel: Tensor, rng: torch.Generator) -> Tensor:
    """As if shouted or murmured, which tilts the spectrum. Silence stays silent."""
    tilt = EFFORT_SPREAD * torch.randn(len(mel), 4, generator=rng) @ COSINES[:4]
    return (mel + tilt[..., None] * (3 * mel.mean(dim=1, keepdim=True)).clamp(max=1)).relu()


def in_a_din(mel: Tensor, rng: torch.Generator) -> Tensor:
    """Through another microphone, with talk, held notes or steady noise in the background."""
    items, _, slots = mel.shape

    def colour(spread: float) -> Tensor:
        return (spread * torch.randn(items, 6, generator=rng) @ COSINES[:6])[..., None]

    talk = mel.roll(2, 0).flip(2)
    notes = talk[..., torch.arange(slots) // NOTE_SLOTS * NOTE_SLOTS]
    steady = talk.mean(dim=2, keepdim=True) + 0.1 + 0.03 * torch.randn(mel.shape, generator=rng)
    kind, faintness = torch.rand(2, items, 1, 1, generator=rng)
    least, most = BACKGROUND_BELOW
    background = torch.where(kind < 0.5, talk, torch.where(kind < 0.75, notes, steady))
    background = background + colour(0.05) - least - (most - least) * faintness
    return torch.logaddexp((mel + colour(0.02)) * NEPERS, background * NEPERS) / NEPERS
