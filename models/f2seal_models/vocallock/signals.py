"""This engine's time grid, and its own operations on signals of shape (batch, rows, slots)."""

import numpy as np
import torch
from scipy import fft
from torch import Tensor, nn

from f2seal.probe import PHONE_PROBE
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.spectrogram import BANDS
from f2seal_models.signals import blur

SLOTS_PER_S = PHONE_PROBE.sweeps_per_block
STEP_SLOTS = SLOTS_PER_S // STEPS_PER_BLOCK
SYLLABLE_SLOTS = (1.0, 6.0)  # as SDs of bells: what lies between them is about 2 to 7 Hz


def syllabic(signal: Tensor) -> Tensor:
    """What changes at the pace of syllables."""
    return blur(signal, SYLLABLE_SLOTS[0]) - blur(signal, SYLLABLE_SLOTS[1])


def delayed(signal: Tensor) -> Tensor:
    """By one slot."""
    return torch.cat([signal[:, :, :1], signal[:, :, :-1]], dim=2)


def by_step(signal: Tensor) -> Tensor:
    return nn.functional.avg_pool1d(signal, STEP_SLOTS)


def cosines(first: int, end: int) -> Tensor:
    """(end - first, BANDS): takes a log spectrum to these cepstral coefficients."""
    return torch.tensor(fft.dct(np.eye(BANDS), norm="ortho").T[first:end], dtype=torch.float32)
