"""Operations on signals of shape (batch, rows, slots), in operators that a checker allows."""

import math

import torch
from torch import Tensor, nn


def smooth(signal: Tensor, kernel: Tensor) -> Tensor:
    """Each row convolved with one odd-length `kernel`, with zeros beyond the ends."""
    rows = int(signal.shape[1])
    weight = torch.cat([kernel[None, None]] * rows)
    return nn.functional.conv1d(signal, weight, padding=len(kernel) // 2, groups=rows)


def bell(sigma_slots: float) -> Tensor:
    """A kernel that reaches twice `sigma_slots`."""
    reach = math.ceil(2 * sigma_slots)
    shape = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / sigma_slots) ** 2)
    return shape / shape.sum()


def blur(signal: Tensor, sigma_slots: float) -> Tensor:
    return smooth(signal, bell(sigma_slots))


def noise_power(snr_db: Tensor) -> Tensor:
    return torch.exp(snr_db * (-math.log(10) / 10))
