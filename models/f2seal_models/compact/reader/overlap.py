"""A recording as overlapping seconds, one from each step, and sums over those seconds.

What the reader makes of a movement depends on where the seconds are cut. Overlap averages that out.
The sums take and give (1, moments, width).
"""

import torch
from torch import Tensor, nn

from f2seal.speaker.findings import STEPS_PER_BLOCK as STEPS


def by_second(signal: Tensor, step_samples: int) -> Tensor:
    """From (1, rows, samples), in whole blocks, to (1, seconds, samples, rows)."""
    steps = signal.transpose(1, 2).reshape(1, -1, step_samples, int(signal.shape[1]))
    return torch.cat([steps[:, step : step + 1 - STEPS or None] for step in range(STEPS)], dim=2)


def by_step(seconds: Tensor) -> Tensor:
    """From `by_second` to (1, steps, samples, rows), with every sample once."""
    return seconds[:, ::STEPS].reshape(1, -1, int(seconds.shape[2]) // STEPS, int(seconds.shape[3]))


def over_each_step(seconds: Tensor) -> Tensor:
    width = int(seconds.shape[2])
    ones = torch.ones(width, 1, STEPS)
    sums = nn.functional.conv1d(seconds.transpose(1, 2), ones, padding=STEPS - 1, groups=width)
    return sums.transpose(1, 2)


def around_each_block(seconds: Tensor, reach_s: int) -> Tensor:
    """Over those that lie wholly within reach, as if they did not overlap."""
    reach = reach_s * STEPS
    means = nn.functional.avg_pool1d(seconds.transpose(1, 2), 2 * reach + 1, STEPS, reach)
    return means.transpose(1, 2) * ((2 * reach + 1) / STEPS)


def around_each_step(seconds: Tensor, reach_s: int) -> Tensor:
    """The sum around its block."""
    sums = around_each_block(seconds, reach_s)
    return torch.cat([sums] * STEPS, dim=2).reshape(1, -1, int(seconds.shape[2]))
