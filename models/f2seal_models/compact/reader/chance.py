"""Random draws for inventing faces."""

import math
from functools import cache

import torch
from numpy.typing import ArrayLike
from torch import Tensor, randn

from f2seal_models.compact.reader.sight import RATE_HZ

TAKE_S = 6
SAMPLES = TAKE_S * RATE_HZ


def fixed(values: ArrayLike) -> Tensor:
    """Unlike `Tensor(values)`, on the default device."""
    return torch.tensor(values, dtype=torch.float32)


def between(low: float, high: float, *shape: int) -> Tensor:
    return torch.rand(shape) * (high - low) + low


def log_between(low: float, high: float, *shape: int) -> Tensor:
    return between(math.log(low), math.log(high), *shape).exp()


def happens(share: float | Tensor, *shape: int) -> Tensor:
    return torch.rand(shape) < share


def lessened(where: Tensor, low: float, high: float) -> Tensor:
    """A factor for each place, of at most 1, and 1 outside `where`."""
    return torch.where(where, between(low, high, *where.shape).clamp(max=1), 1)


def times_s() -> Tensor:
    return torch.arange(SAMPLES) / RATE_HZ


@cache
def to_slope() -> Tensor:
    """The matrix that takes a column of SAMPLES to its change in a second."""
    shifted = torch.arange(SAMPLES)[:, None] + torch.arange(-3, 4)
    weights = torch.tensor([-0.09, 0.32, -0.89, 0, 0.89, -0.32, 0.09]) * RATE_HZ
    matrix = torch.zeros(SAMPLES, SAMPLES)
    return matrix.scatter_add(1, shifted.clamp(0, SAMPLES - 1), weights.expand(SAMPLES, -1))


def wander(time_s: float, *shape: int) -> Tensor:
    """(*shape, SAMPLES): noise of unit SD that changes over about so many seconds."""
    return randn(*shape, len(_bells(time_s))) @ _bells(time_s)


@cache
def _bells(time_s: float) -> Tensor:
    centres_s = torch.arange(-2 * time_s, TAKE_S + 2 * time_s, time_s)
    bells = torch.exp(-0.5 * ((centres_s[:, None] - times_s()) / time_s) ** 2)
    normalised: Tensor = bells / bells.norm(dim=0)
    return normalised
