"""Operations on signals of shape (batch, rows, slots), in operators that a checker allows."""

import math

import numpy as np
import torch
from scipy import fft
from torch import Tensor, nn

from f2seal.probe import PHONE_PROBE
from f2seal.speaker.model import STEPS_PER_BLOCK
from f2seal.speaker.spectrogram import BANDS

SLOTS_PER_S = PHONE_PROBE.sweeps_per_block
STEP_SLOTS = SLOTS_PER_S // STEPS_PER_BLOCK
SYLLABLE_SLOTS = (1.0, 6.0)  # as SDs of bells: what lies between them is about 2 to 7 Hz


def blur(signal: Tensor, sigma_slots: float) -> Tensor:
    """Each row under a bell that reaches twice `sigma_slots`, with zeros beyond the ends."""
    reach, rows = math.ceil(2 * sigma_slots), int(signal.shape[1])
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma_slots) ** 2)
    weight = torch.tensor(np.tile(bell / bell.sum(), (rows, 1, 1)), dtype=torch.float32)
    return nn.functional.conv1d(signal, weight, padding=reach, groups=rows)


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
