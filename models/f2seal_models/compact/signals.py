"""Operations on signals of shape (batch, channels, slots) that the networks share."""

import math

import torch
from torch import Tensor, nn

SLOTS_PER_S = 40
NEAR = slice(2, 10)  # the evidence's real and imaginary parts of taps -1 to 2
PARTS = 8
GAIN = 2  # among those, the real part of tap 0: the microphone's gain as much as the face


def smooth(signal: Tensor, kernel: Tensor) -> Tensor:
    """Each channel convolved with one odd-length `kernel`, with zeros beyond the ends."""
    channels = int(signal.shape[1])
    weight = torch.cat([kernel[None, None]] * channels)
    return nn.functional.conv1d(signal, weight, padding=len(kernel) // 2, groups=channels)


def bell(sigma_slots: float) -> Tensor:
    reach = math.ceil(2 * sigma_slots)
    shape = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / sigma_slots) ** 2)
    return shape / shape.sum()


def noise_power(snr_db: Tensor) -> Tensor:
    return torch.exp(snr_db * (-math.log(10) / 10))
